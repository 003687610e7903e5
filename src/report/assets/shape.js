// The mean shape from both sides: along the components, as each group's mean, and under heat maps.
"use strict";

// Each mode has a title, its controls, and scene(), which resolves to what the views show:
// { name, displacement, colourOf, legend }, of which only the name is needed.

const movementTitle = "Distance from the mean, in % of √area";

/** Colours a displaced mean by how far its vertices move, on the scale of `reference`. */
function movementColours(displacement, reference) {
  const inPercent = (vectors) => lengthsOf(vectors).map((length) => 100 * length);
  const distances = inPercent(displacement);
  const scale = fieldScale(inPercent(reference), false);
  return { colourOf: (vertex) => scale.of(distances[vertex]), scale };
}

function componentsMode(update) {
  const { modes } = results.atlas;
  const kindMenu = menuOf("mode-variables", modes.map(({ kind }) => displayName(kind)), reset);
  const coloured = checkbox("mode-colours", "Colour by distance moved", false, update);
  const list = box("panel");
  const format = (value) => `${withMinus(value.toFixed(1))} SD`;
  let sliders;

  function buildSliders() {
    const { kind, displacements } = modes[kindMenu.selectedIndex];
    const space = results.morphospaces[kinds.indexOf(kind)];
    sliders = displacements.map((_, c) => slider(`pc${c + 1}`, componentLabel(space, c),
      { min: -3, max: 3, step: 0.1, value: 0, format }, update));
    fill(list, sliders.map(({ node }) => node));
  }

  function reset() {
    buildSliders();
    update();
  }

  async function scene() {
    const { kind, displacements } = modes[kindMenu.selectedIndex];
    const weights = sliders.map(({ input }) => input.valueAsNumber);
    const steps = weights.map((weight, c) =>
      weight && `PC${c + 1} ${weight > 0 ? "plus" : "minus"} ${Math.abs(weight)}`);
    if (!steps.some(Boolean)) return { name: "mean shape" };
    const name = `${kind} ${steps.filter(Boolean).join(" ")}`;
    const fields = await Promise.all(displacements.map(unpackOnce));
    const displacement = fields[0].map((_, i) =>
      fields.reduce((sum, values, c) => sum + weights[c] * values[i], 0));
    if (!coloured.input.checked) return { name, displacement };
    const { colourOf, scale } = movementColours(displacement, fields[0].map((value) => 3 * value));
    return { name, displacement, colourOf, legend: viewLegend(scale, movementTitle) };
  }

  buildSliders();
  const note = caption("Each slider moves the mean by standard deviations of that component.");
  const back = button("Back to the mean", reset);
  const controls = [field("Variables", kindMenu), list, coloured.node, back, note];
  return { title: "Components", controls, scene };
}

function groupMeansMode(update) {
  const groupMenu = menuOf("mean-group", results.groups, update);
  const gain = slider("exaggeration", "Exaggerate",
    { min: 0, max: 5, step: 0.1, value: 1, format: (value) => `× ${value.toFixed(1)}` }, update);
  const coloured = checkbox("mean-colours", "Colour by distance from the mean", true, update);

  async function scene() {
    const group = results.groups[groupMenu.selectedIndex];
    const factor = gain.input.valueAsNumber;
    const difference = await unpackOnce(results.atlas.groupDisplacements[groupMenu.selectedIndex]);
    const displacement = difference.map((value) => factor * value);
    const shown = { name: `mean of ${group}`, displacement };
    if (!coloured.input.checked) return shown;
    const { colourOf, scale } = movementColours(difference, difference);
    const exaggeration = factor === 1 ? "" : `, its difference × ${factor}`;
    const footnote = `The mean of ${shortened(group, 60)}${exaggeration}`;
    return { ...shown, colourOf, legend: viewLegend(scale, movementTitle, footnote) };
  }

  const note = caption("Exaggeration multiplies the group's difference from the mean of all. " +
    "The colours always give the true distance.");
  const controls = [field(results.groupBy, groupMenu), gain.node, coloured.node, note];
  return { title: "Group means", controls, scene };
}

function heatMapsMode(update) {
  const maps = results.atlas.heatMaps;
  const levels = [0.05, 0.01, 1];
  const mapMenu = menuOf("heat-map", maps.map(({ title }) => title), update);
  const levelMenu = menuOf("significance",
    levels.map((level) => (level < 1 ? `Where p ≤ ${level}` : "Everywhere")), update);
  const levelField = field("Show", levelMenu);
  const note = caption();

  async function scene() {
    const map = maps[mapMenu.selectedIndex];
    const isTested = map.pValues.rows > 0;
    const level = isTested ? levels[levelMenu.selectedIndex] : 1;
    levelField.hidden = !isTested;
    fill(note, map.caption);
    const [values, pValues] = await Promise.all([map.values, map.pValues].map(unpackOnce));
    const scale = fieldScale(values, map.signed);
    const isShown = (vertex) => level === 1 || pValues[vertex] <= Math.fround(level);
    const where = map.leastP <= level ? "Grey where" : "All grey, since everywhere";
    const footnote = level < 1 && `${where} p > ${level}, corrected for testing every vertex`;
    return {
      name: map.name,
      colourOf: (vertex) => (isShown(vertex) ? scale.of(values[vertex]) : maskedColour),
      legend: viewLegend(scale, map.title, footnote),
    };
  }

  return { title: "Heat maps", controls: [field("Map", mapMenu), levelField, note], scene };
}

function shapeSection() {
  const views = [new View(), new View({ fromBehind: true })];
  const legend = box("plot legend");
  const controls = box("panel");
  const { atlas } = results;
  const modes = [
    atlas.modes.length > 0 && componentsMode(update),
    atlas.groupDisplacements.length > 0 && groupMeansMode(update),
    atlas.heatMaps.length > 0 && heatMapsMode(update),
  ].filter(Boolean);
  let mode;
  let latest;
  let shown;

  async function update() {
    const request = (latest = mode.scene());
    const scene = await request;
    if (request !== latest) return;
    shown = scene;
    fill(legend, scene.legend);
    const paint = scene.colourOf ? Paint.vertexColours : Paint.bone;
    for (const view of views) view.show(scene.name, () => meanSurface(scene), { paint });
  }

  const modeTabs = tabs(modes.map(({ title }) => title), (chosen) => {
    mode = modes[chosen];
    fill(controls, mode.controls);
    update();
  });
  return box("row",
    box("card side stack", modeTabs, controls),
    box("card", box("pair", views.map(({ node }) => node)), legend,
      viewButtons(() => savePng(shown.name, views, shown.legend))));
}
