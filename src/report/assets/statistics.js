// The plots of the statistics, and all the tables under one filter.
"use strict";

function specimensTable() {
  const known = [...columns].map(([name, values]) => numbersOf(name) ?? values);
  const row = (specimen) => [
    specimen.name,
    ...known.map((values) => values[specimen.index]),
    specimen.flagged ? "flagged" : "ok",
    specimen.misfit,
    specimen.size,
    Number(specimen.mirrored),
    specimen.notes.join("; "),
  ];
  return {
    file: "specimens_by_misfit.csv",
    title: "Specimens",
    caption: "The worst fit first. Centroid size is in millimetres where the groups table has a " +
      "scale, and otherwise in the units of each file.",
    columns:
      ["specimen", ...columns.keys(), "status", "misfit", "centroid_size", "mirrored", "note"],
    rows: worstFirst.map(row),
  };
}

function statisticsSection() {
  const tables = [...results.tables.filter(({ title }) => title), specimensTable()]
    .map((table) => new ResultTable(table));
  const filter = tabs(["All variables", ...kinds.map(displayName)], (chosen) => {
    for (const table of tables) table.filter(kinds[chosen - 1]);
  });
  return [
    box("row", accuracyCard(), confusionCard()),
    landmarkErrorCard(),
    html("div", {}, box("filter", filter), box("row", tables.map(({ node }) => node))),
  ];
}
