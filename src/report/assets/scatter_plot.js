// The plot of a morphospace, and the ways to colour its points.
"use strict";

const scatterSize = { width: 800, left: 66, right: 788, top: 10, bottom: 470 };

// A colouring has styleOf(specimen), groupOf(specimen), and either `entries` or a `scale`.

function plainColouring() {
  return { styleOf: () => plainStyle(palette[0]), groupOf: () => undefined, entries: [] };
}

/** `values` has a number or null for each specimen. */
function numericColouring(title, values) {
  const scale = colourScale(risingRamp, extent(values.filter(Number.isFinite)));
  const colourOf = (value) => (Number.isFinite(value) ? cssColour(scale.of(value)) : neutralColour);
  const styleOf = ({ index }) => plainStyle(colourOf(values[index]));
  const entries = values.every(Number.isFinite)
    ? []
    : [{ text: "no value", style: plainStyle(neutralColour) }];
  return { ...plainColouring(), styleOf, scale, title, entries };
}

/** If there are more groups than styles, the largest get them. */
function groupColouring(values) {
  const counts = new Map();
  for (const value of values.filter(Boolean)) counts.set(value, (counts.get(value) ?? 0) + 1);
  const names = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a))
    .slice(0, distinctStyles).sort(compareText);
  const positions = new Map(names.map((name, position) => [name, position]));
  const entries = names.map((text, group) =>
    ({ text, group, style: groupStyle(group, names.length) }));
  const other = plainStyle(neutralColour);
  if (values.some((value, index) => !positions.has(value) && !specimens[index].isNew)) {
    entries.push({ text: counts.size > names.length ? "others" : "no value", style: other });
  }
  const groupOf = ({ index }) => positions.get(values[index]);
  return { entries, groupOf, styleOf: (specimen) => entries[groupOf(specimen)]?.style ?? other };
}

/** A column of many different numbers is a measurement, unless it names what is compared. */
function columnColouring(name) {
  const numbers = name !== results.groupBy && name !== "individual" && numbersOf(name);
  return numbers && distinct(numbers).length > palette.length
    ? numericColouring(name, numbers)
    : groupColouring(columns.get(name));
}

/** Andrew's monotone chain. */
function convexHull(points) {
  const sorted = [...points].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const turn = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  const half = (chain) => {
    const hull = [];
    for (const point of chain) {
      while (hull.length > 1 && turn(hull.at(-2), hull.at(-1), point) <= 0) hull.pop();
      hull.push(point);
    }
    return hull.slice(0, -1);
  };
  return [...half(sorted), ...half(sorted.reverse())];
}

/** With `equal`, a unit is as long on both axes, so that distances in the plot are true. */
function scatterScales(points, equal) {
  const { left, right, top, bottom } = scatterSize;
  const pixels = [right - left, bottom - top];
  const extents = [extent(points.map(({ x }) => x)), extent(points.map(({ y }) => y))];
  const units = extents.map(([low, high], axis) => (1.1 * (high - low)) / pixels[axis]);
  const [xs, ys] = extents.map(([low, high], axis) => {
    const reach = ((equal ? Math.max(...units) : units[axis]) * pixels[axis]) / 2;
    return [(low + high) / 2 - reach, (low + high) / 2 + reach];
  });
  return [linearScale(xs, [left, right]), linearScale(ys, [bottom, top])];
}

const isSetAside = (specimen) => specimen.flagged || !(specimen.studied || specimen.isNew);
const newStyle = { colour: ink, shape: "M0,-10L3,-3L10,0L3,3L0,10L-3,3L-10,0L-3,-3z" };
/** A white rim keeps a name legible among the members. */
const newName = {
  "font-size": 12, "font-weight": 600, stroke: "white", "stroke-width": 3, "paint-order": "stroke",
};

function scatterLegend(colouring, points) {
  const { left, right, bottom } = scatterSize;
  const entries = [...colouring.entries];
  if (newSpecimens.length > 0) entries.push({ text: "new", style: newStyle });
  if (points.some(({ specimen }) => isSetAside(specimen))) {
    entries.push({ text: "flagged or set aside", style: { ...plainStyle(ink), hollow: true } });
  }
  const top = bottom + 52;
  const bar = colouring.scale &&
    colourBar(colouring.scale, colouring.title, (left + right - colourBarSize.width) / 2, top);
  const below = top + (bar?.height ?? 0);
  const key = markerLegend(entries, left, below, right - left);
  return { nodes: [bar?.node, key.node], bottom: below + key.height };
}

/** Points are { specimen, x, y }. `picked` is a group to stand out; `chosen` a specimen to ring. */
function scatterPlot({ points, titles, equal, colouring, outlines, names, picked, chosen }) {
  const [x, y] = scatterScales(points, equal);
  const size = Math.min(1.1, Math.max(0.5, 14 / Math.sqrt(points.length)));
  const opacityOf = (group) => (picked === undefined || group === picked ? undefined : 0.15);
  const outline = ({ group, style }) => {
    const members = points.filter(({ specimen }) =>
      colouring.groupOf(specimen) === group && !isSetAside(specimen));
    const hull = convexHull(members.map((point) => [x(point.x), y(point.y)]));
    const paint = { fill: style.colour, "fill-opacity": 0.1, "stroke-opacity": 0.6 };
    return group !== undefined && hull.length > 1 &&
      line([...hull, hull[0]], style.colour, { ...paint, opacity: opacityOf(group) });
  };
  const ring = { r: 10, fill: "none", stroke: ink, "stroke-width": 1.6 };
  const dot = ({ specimen, ...at }) => {
    const opacity = specimen.isNew ? undefined : opacityOf(colouring.groupOf(specimen));
    const look = specimen.isNew ? newStyle : { ...colouring.styleOf(specimen), size };
    const style = { ...look, hollow: isSetAside(specimen) };
    const isNamed = names || (specimen.isNew && newSpecimens.length <= 12);
    const group = colouring.entries[colouring.groupOf(specimen)]?.text;
    const [cx, cy] = [x(at.x), y(at.y)];
    const side = cx > x.to - 100 ? -1 : 1;
    const text = { anchor: side > 0 ? "start" : "end", "font-size": 9.5 };
    if (specimen.isNew) Object.assign(text, newName);
    return svg("g", { "data-specimen": specimen.index, opacity },
      marker(cx, cy, style, tooltip(group ? `${specimen.name} (${group})` : specimen.name)),
      isNamed &&
        label(shortened(specimen.name, 30), cx + (specimen.isNew ? 12 : 8) * side, cy - 1, text),
      specimen === chosen && svg("circle", { class: "screen-only", cx, cy, ...ring }));
  };
  const legend = scatterLegend(colouring, points);
  return chart(`${titles[1]} against ${titles[0]}`, scatterSize.width, legend.bottom,
    xAxis(x, y, titles[0]), yAxis(x, y, titles[1]),
    outlines && colouring.entries.map(outline), points.map(dot), legend.nodes);
}
