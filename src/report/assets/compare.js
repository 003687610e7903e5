// Two specimens side by side, in corresponding colours.
"use strict";

function compareSection() {
  const choices = specimens.filter(({ hasMesh }) => hasMesh);
  const labels = choices.map(({ name, group, isNew }) =>
    (group || isNew ? `${name} (${group || "new"})` : name));
  const grid = checkbox("grid", "Grid", true, restyle);
  let spot;

  function restyle() {
    const paint = grid.input.checked ? Paint.placesAndGrid : Paint.places;
    for (const { view } of sides) view.restyle({ paint, spot });
  }

  function side(name, title, first) {
    const onPick = (place) => {
      spot = place;
      restyle();
    };
    const view = new View({ onPick });
    const note = caption();
    const menu = menuOf(name, labels, () => show(choices[menu.selectedIndex]));
    function show(specimen) {
      menu.selectedIndex = choices.indexOf(specimen);
      fill(note, `Misfit ${specimen.misfit.toFixed(2)}`, specimen.mirrored && " · mirrored",
        specimen.notes.map((text) => ` · ${text}`), flagBadge(specimen));
      view.show(specimen.name, () => specimenSurface(specimen));
    }
    show(first);
    return { view, menu, show, heading: html("div", {}, field(title, menu), note) };
  }

  const first = newSpecimens[0] ?? worstFirst[0];
  const partner = first.isNew ? nearestTo(first) : bestFitting;
  const sides = [side("left", "Left", partner), side("right", "Right", first)];
  const views = sides.map(({ view }) => view);
  const fileName = () => sides.map(({ menu }) => choices[menu.selectedIndex].name).join(" and ");
  restyle();
  addEventListener("compare", ({ detail: specimen }) => {
    if (specimen.isNew) sides[0].show(nearestTo(specimen));
    sides[1].show(specimen);
    document.getElementById("compare").scrollIntoView();
  });
  return box("card",
    box("pair", sides.map(({ heading }) => heading), views.map(({ node }) => node)),
    box("controls last", grid.node, viewButtons(() => savePng(fileName(), views))));
}
