// The opening: what was found, and what needs a look.
"use strict";

/** A list whose tail is folded away. */
function sentenceList(items) {
  const most = items.length > 12 ? 10 : items.length;
  const list = (part) =>
    html("ul", { class: "sentences" }, part.map((item) => html("li", {}, item)));
  const rest = items.slice(most);
  return [
    list(items.slice(0, most)),
    rest.length > 0 && html("details", {}, html("summary", {}, `${rest.length} more`), list(rest)),
  ];
}

/** Of [count, what] pairs, less any that are false. */
function countsBox(counts) {
  return box("counts", counts.filter(Boolean).map(([count, what]) =>
    html("div", {}, html("b", {}, count.toLocaleString("en")), what)));
}

function summaryCounts() {
  const countOf = (property) => specimens.filter((specimen) => specimen[property]).length;
  const counts = [
    [specimens.length, "specimens"],
    countOf("studied") < specimens.length && [countOf("studied"), "in the statistics"],
    results.groups.length > 0 && [results.groups.length, "groups compared"],
    [countOf("mirrored"), "mirrored"],
    [countOf("flagged"), "flagged"],
    results.excluded.length > 0 && [results.excluded.length, "excluded"],
  ];
  return countsBox(counts);
}

function thingsToCheck() {
  const flagged = worstFirst.filter((specimen) => specimen.flagged).map((specimen) =>
    [specimenLink(specimen), flagBadge(specimen), " ", specimen.notes.join("; ")]);
  const excluded = results.excluded.length > 0 ? [`Excluded: ${results.excluded.join(", ")}.`] : [];
  const cautions = [...results.cautions, ...excluded];
  return [
    flagged.length > 0 && sentenceList(flagged),
    cautions.length > 0 && sentenceList(cautions),
    flagged.length === 0 && caption(
      "No specimen is flagged. The one that fits worst is ", specimenLink(worstFirst[0]),
      `, with a misfit of ${worstFirst[0].misfit.toFixed(2)} where 1 is usual.`),
  ];
}

function summarySection() {
  const title = `Shape analysis of ${counted(specimens.length, "specimen")}`;
  document.title = `${title} · morphvq`;
  const grouping =
    results.groups.length > 0 ? `Compared by ${results.groupBy}` : "No groups compared";
  const mean = new View();
  mean.show("The mean shape", meanSurface);
  const heading = html("div", {},
    html("h1", {}, title),
    html("p", { class: "lead" }, `${grouping} · morphvq ${results.version}`),
    summaryCounts());
  const noGroups = columns.size === 0 &&
    caption("To compare groups, give a table of them: morphvq stats RUN --groups FILE");
  return [
    box("opening", heading, stage && mean.node),
    !stage && html("p", { class: "notice" },
      "This browser has no WebGL, so the 3D views are missing. Everything else works."),
    box("row",
      card({ title: "What was found", className: "major found" },
        sentenceList(results.headlines), noGroups),
      card({ title: "What needs a look", className: "minor look" }, thingsToCheck())),
  ];
}
