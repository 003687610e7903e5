// The page of `morphvq project`: new specimens among the members of a finished analysis.
"use strict";

const projectedRows = recordsOf("specimens.csv");
const projectedRow = ({ index }) => projectedRows[index - results.projection.firstNew];

/** Never 100%, which no finite collection can show. */
const probabilityText = (share) => (share < 0.001 ? "< 0.1%" : percent(Math.min(share, 0.999)));

function projectedFacts(specimen) {
  const { group, probability, typicality, nearest } = projectedRow(specimen);
  return [
    ["most like", group && `${group} (${probabilityText(probability)})`],
    ["typicality", group && typicality.toFixed(2)],
    ["nearest", nearest],
  ];
}

function likeliestGroups(specimen) {
  const chances = recordsOf("probabilities.csv").filter((row) => row.specimen === specimen.name);
  const rows = chances.slice(0, 3).map(({ group, probability, typicality }) => [
    html("span", {}, group),
    html("div", { class: "bar", style: `width: ${100 * probability}%` }),
    html("span", { class: "number" }, probabilityText(probability)),
    html("span", { class: "number" }, typicality.toFixed(2)),
  ]);
  const headings = [results.groupBy, " ", "probability", "typicality"].map((text) => caption(text));
  return rows.length > 0 && box("chances", headings, rows);
}

function newcomerCard(specimen) {
  const nearest = nearestTo(specimen);
  const views = [specimen, nearest].map((shown) => {
    const view = new View();
    view.show(shown.name, () => specimenSurface(shown));
    return view.node;
  });
  const names = [
    caption(specimen.mirrored ? "New, mirrored" : "New"),
    caption("Nearest: ", nearest.name, nearest.group && ` (${nearest.group})`),
  ];
  const title = [specimenLink(specimen), flagBadge(specimen)];
  return card({ title, note: specimen.notes.join("; ") },
    box("pair", stage && views, names), likeliestGroups(specimen));
}

function projectionSummary() {
  const mostCards = 6;
  const members = results.projection.firstNew;
  const title =
    `${counted(newSpecimens.length, "new specimen")} among ${counted(members, "member")}`;
  document.title = `${title} · morphvq`;
  const countOf = (property) => newSpecimens.filter((specimen) => specimen[property]).length;
  const grouping = results.groups.length > 0
    ? `Compared with ${results.groups.length} groups by ${results.groupBy}`
    : "No groups to predict: --groups gives them";
  const counts = [
    [newSpecimens.length, "new"], [countOf("mirrored"), "mirrored"], [countOf("flagged"), "flagged"],
  ];
  return [
    html("div", {},
      html("h1", {}, title),
      html("p", { class: "lead" }, `${grouping} · morphvq ${results.version}`),
      countsBox(counts)),
    box("row",
      card({ title: "What was found", className: "major found" }, sentenceList(results.headlines)),
      results.cautions.length > 0 &&
        card({ title: "What needs a look", className: "minor look" },
          sentenceList(results.cautions))),
    box("newcomers", newSpecimens.slice(0, mostCards).map(newcomerCard)),
  ];
}

function projectionGallery() {
  document.querySelector("#gallery h2").textContent = "The new specimens, aligned";
  return gallerySection();
}

function projectionTables() {
  const names = [
    "specimen", "status", "group", "probability", "typicality", "nearest", "distance", "misfit",
    "note",
  ];
  const overview = {
    file: "new_specimens.csv",
    title: "New specimens",
    caption: "A flagged specimen is given no group, and one with a typicality under 0.05 may be " +
      "of none.",
    columns: names,
    rows: projectedRows.map((row) => names.map((name) => row[name])),
  };
  const others = results.tables.filter(({ title, rows }) => title && rows.length > 0);
  const tables = [overview, ...others].map((table) => new ResultTable(table));
  for (const table of tables) table.draw();
  return box("row", tables.map(({ node }) => node));
}

const projectionSections = {
  summary: projectionSummary,
  morphospace: morphospaceSection,
  compare: compareSection,
  gallery: projectionGallery,
  statistics: projectionTables,
};
