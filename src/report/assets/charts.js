// The parts that all plots share. Style is in attributes, so that a saved SVG stands alone.
"use strict";

const chartFont = "Helvetica, Arial, sans-serif";
const textMeasure = html("canvas").getContext("2d");
textMeasure.font = `12px ${chartFont}`;

const widestOf = (texts) => extent(texts.map((text) => textMeasure.measureText(text).width))[1];
const rounded = (coordinate) => Math.round(100 * coordinate) / 100;

function chart(description, width, height, ...content) {
  const frame = { width, height, viewBox: `0 0 ${width} ${height}` };
  const style = { "font-family": chartFont, "font-size": 12, fill: ink };
  return svg("svg", { ...frame, ...style, role: "img", "aria-label": description }, content);
}

/** Centred on y. An angle turns the text about its anchor. */
function label(text, x, y, { anchor = "middle", angle, ...style } = {}) {
  const transform = angle && `rotate(${angle} ${rounded(x)} ${rounded(y)})`;
  const place = { x: rounded(x), y: rounded(y + 4), transform };
  return svg("text", { ...place, "text-anchor": anchor, ...style }, text);
}

function line(points, stroke, style = {}) {
  const path = points.map((point) => point.map(rounded).join(",")).join(" ");
  return svg("polyline", { points: path, fill: "none", stroke, ...style });
}

function marker(x, y, { colour, shape, hollow, size = 1 }, ...children) {
  const paint = hollow
    ? { fill: "white", stroke: colour, "stroke-width": 1.8 }
    : { fill: colour, stroke: ink, "stroke-width": 0.6, "stroke-opacity": 0.7 };
  const transform = `translate(${rounded(x)} ${rounded(y)}) scale(${size})`;
  return svg("path", { d: shape, transform, ...paint }, children);
}

const tooltip = (text) => svg("title", {}, text);

/** Round values in [low, high], about `count` of them. */
function roundTicks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => 1.4 * factor * power >= rough);
  const decimals = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const ticks = [];
  for (let i = Math.ceil(low / step); i * step <= high + 1e-9 * step; ++i) {
    const value = i * step;
    const text = decimals > 5 && i !== 0 ? significant(value) : withMinus(value.toFixed(decimals));
    ticks.push({ value, text });
  }
  return ticks;
}

/** A function from values to pixels, with its ends and its ticks. */
function linearScale([low, high], [from, to]) {
  if (!(high > low)) return linearScale([low - 1, low + 1], [from, to]);
  const scale = (value) => from + ((value - low) / (high - low)) * (to - from);
  const ticks = roundTicks(low, high, Math.abs(to - from) / 80);
  return Object.assign(scale, { from, to, ticks });
}

/** Widened to whole powers of ten. */
function logScale([low, high], pixels) {
  const powers = [Math.floor(Math.log10(low)), Math.floor(Math.log10(high)) + 1];
  const inner = linearScale(powers, pixels);
  const ticks = [];
  for (let power = powers[0]; power <= powers[1]; ++power) {
    const value = Number(`1e${power}`);
    ticks.push({ value, text: Math.abs(power) > 4 ? withMinus(`1e${power}`) : String(value) });
  }
  return Object.assign((value) => inner(Math.log10(value)), { ...inner, ticks });
}

/** Equal bands for named things; position i is the middle of band i. */
function bandScale(names, [from, to]) {
  const band = (to - from) / names.length;
  const ticks = names.map((name, value) => ({ value, text: shortened(String(name), 30) }));
  return Object.assign((i) => from + (i + 0.5) * band, { from, to, ticks, band });
}

/** The room that a band scale's names take. */
const roomForNames = (names) => widestOf(names.map((name) => shortened(String(name), 30)));

function xAxis(x, y, title) {
  const ticks = x.ticks.map(({ value, text }) => [
    line([[x(value), y.from], [x(value), y.to]], ruleColour),
    label(text, x(value), Math.max(y.from, y.to) + 13),
  ]);
  const bottom = Math.max(y.from, y.to);
  return svg("g", {}, ticks, line([[x.from, bottom], [x.to, bottom]], ink),
    label(title, (x.from + x.to) / 2, bottom + 34, { "font-size": 13.5 }));
}

/** Its title stands at the plot's left edge. */
function yAxis(x, y, title) {
  const ticks = y.ticks.map(({ value, text }) => [
    !y.band && line([[x.from, y(value)], [x.to, y(value)]], ruleColour),
    label(text, x.from - 7, y(value), { anchor: "end" }),
  ]);
  return svg("g", {}, ticks, line([[x.from, y.from], [x.from, y.to]], ink),
    title && label(title, 10, (y.from + y.to) / 2, { angle: -90, "font-size": 13.5 }));
}

/** Where a plot goes, and the button that saves whichever is there. */
function plotHolder() {
  const node = box("plot");
  let fileName;
  return {
    node,
    saveButton: button("Save SVG", () => saveSvg(fileName, node.firstChild)),
    show(name, plot) {
      fileName = name;
      fill(node, plot);
    },
  };
}

function plotCard(title, note, plot) {
  const holder = plotHolder();
  holder.show(title, plot);
  return card({ title, note, buttons: holder.saveButton }, holder.node);
}
