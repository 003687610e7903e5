// The morphospace, its controls, and the bone of the point that was clicked.
"use strict";

const sizeTitle = "Centroid size";

/** What each axis can show: a title, and a value for each of the space's specimens. */
async function axisChoices(space) {
  const scores = await Promise.all(space.components.map((pc) => unpackOnce(pc.scores)));
  const sizes = space.specimens.map((index) => specimens[index].size);
  return [
    { title: sizeTitle, values: sizes },
    ...scores.map((values, c) => ({ title: componentLabel(space, c), values, isScore: true })),
  ];
}

function colouringChoices() {
  const byProperty = (title, property) => ({
    title,
    make: () => numericColouring(title, specimens.map((specimen) => specimen[property])),
  });
  return [
    { title: "Nothing", make: plainColouring },
    ...[...columns.keys()].map((name) => ({ title: name, make: () => columnColouring(name) })),
    byProperty(sizeTitle, "size"),
    byProperty("Misfit", "misfit"),
  ];
}

function specimenFacts(specimen) {
  const facts = [
    ...(specimen.isNew ? projectedFacts(specimen) : []),
    ...[...columns].map(([name, values]) => [name, values[specimen.index]]),
    ["centroid size", significant(specimen.size)],
    ["misfit", specimen.misfit.toFixed(2)],
    ["mirrored", specimen.mirrored && "yes"],
    ["notes", specimen.notes.join("; ")],
  ];
  return facts.filter(([, value]) => value)
    .map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]);
}

function specimenPanel() {
  const view = new View();
  const heading = html("span");
  const saveButton = stage && button("Save PNG", () => savePng(panel.specimen.name, [view]));
  const buttons = box("", viewButtons());
  const facts = html("dl", { class: "facts" });
  const panel = {
    node: card({ title: heading, buttons: saveButton, className: "side" },
      view.node, buttons, facts),
    show(specimen) {
      panel.specimen = specimen;
      fill(heading, specimenLink(specimen), flagBadge(specimen));
      fill(facts, specimenFacts(specimen));
      view.node.hidden = buttons.hidden = !specimen.hasMesh;
      if (saveButton) saveButton.hidden = !specimen.hasMesh;
      if (specimen.hasMesh) view.show(specimen.name, () => specimenSurface(specimen));
    },
  };
  panel.show(newSpecimens[0] ?? bestFitting);
  return panel;
}

function morphospaceSection() {
  const holder = plotHolder();
  const panel = specimenPanel();
  const colourings = colouringChoices();
  const sizeNotice = html("p", { class: "notice", hidden: "" }, results.sizeProblem);
  let picked;

  const kindMenu = menuOf("variables", kinds.map(displayName), draw,
    kinds.indexOf(results.projection?.variables));
  const axisMenus = [menuOf("x-axis", [], draw), menuOf("y-axis", [], draw)];
  const recolour = () => {
    picked = undefined;
    draw();
  };
  const colourMenu = menuOf("colouring", colourings.map(({ title }) => title), recolour,
    colourings.findIndex(({ title }) => title === results.groupBy));
  const outlines = checkbox("outlines", "Outlines", true, draw);
  const names = checkbox("names", "Names", false, draw);
  const setAside = checkbox("set-aside", "Flagged or set aside", true, draw);
  setAside.node.hidden = !specimens.some(isSetAside);

  async function draw() {
    const space = results.morphospaces[kindMenu.selectedIndex];
    const choices = await axisChoices(space);
    if (space !== results.morphospaces[kindMenu.selectedIndex]) return;
    const [x, y] = axisMenus.map((menu, axis) => {
      setOptions(menu, choices.map(({ title }) => title), menu.length ? undefined : axis + 1);
      return choices[menu.selectedIndex];
    });
    const points = space.specimens
      .map((index, row) => ({ specimen: specimens[index], x: x.values[row], y: y.values[row] }));
    const colouring = colourings[colourMenu.selectedIndex];
    sizeNotice.hidden =
      !results.sizeProblem || ![x, y, colouring].some(({ title }) => title === sizeTitle);
    const sound = points.filter(({ specimen }) => !isSetAside(specimen));
    holder.show(`morphospace ${space.kind}`, scatterPlot({
      points: setAside.input.checked || sound.length === 0 ? points : sound,
      titles: [x, y].map(({ title, isScore }) =>
        isScore ? `${displayName(space.kind)} ${title}` : title),
      equal: x.isScore && y.isScore,
      colouring: colouring.make(),
      outlines: outlines.input.checked,
      names: names.input.checked,
      picked,
      chosen: panel.specimen,
    }));
  }

  holder.node.addEventListener("click", ({ target }) => {
    const { specimen, group } = target.closest("[data-specimen], [data-group]")?.dataset ?? {};
    if (specimen) panel.show(specimens[specimen]);
    else picked = group && Number(group) !== picked ? Number(group) : undefined;
    draw();
  });
  draw();

  const controls = box("controls",
    field("Variables", kindMenu), field("Across", axisMenus[0]), field("Up", axisMenus[1]),
    field("Colour by", colourMenu), box("buttons", holder.saveButton));
  const options = box("controls last", outlines.node, names.node, setAside.node);
  return box("row", box("card", controls, sizeNotice, holder.node, options), panel.node);
}
