// Keys to markers and to colour scales.
"use strict";

/** Entries of { text, style } in columns that fill `width`. Returns the node and its height. */
function markerLegend(entries, left, top, width) {
  const rowHeight = 19;
  const texts = entries.map(({ text }) => shortened(text, 32));
  const columnWidth = widestOf(texts) + 34;
  const rows = Math.ceil(entries.length / Math.max(1, Math.floor(width / columnWidth)));
  const nodes = entries.map(({ style, group }, i) => {
    const x = left + columnWidth * Math.floor(i / rows);
    const y = top + rowHeight * ((i % rows) + 0.5);
    const text = label(texts[i], x + 17, y, { anchor: "start" });
    return svg("g", { "data-group": group }, marker(x + 6, y, style), text);
  });
  return { node: svg("g", {}, nodes), height: rows * rowHeight + 4 };
}

const colourBarSize = { width: 300, height: 54 };

function colourBar(scale, title, left, top) {
  const { width, height } = colourBarSize;
  const slices = 100;
  const x = linearScale([scale.low, scale.high], [left, left + width]);
  // Slices, since a gradient needs an id, which would clash when figures are put together.
  const bar = Array.from({ length: slices }, (_, i) => {
    const place = { x: left + (i * width) / slices, y: top + 20, height: 12 };
    const colour = cssColour(scale.colours(i / (slices - 1)));
    return svg("rect", { ...place, width: width / slices + (i < slices - 1), fill: colour });
  });
  const ticks = x.ticks.map(({ value, text }) => [
    line([[x(value), top + 32], [x(value), top + 36]], ink),
    label(text, x(value), top + 44),
  ]);
  const arrow = (at, direction, share) => {
    const d = `M${at},${top + 20}l${9 * direction},6l${-9 * direction},6z`;
    return svg("path", { d, fill: cssColour(scale.colours(share)) });
  };
  const ends = [scale.hasLower && arrow(left, -1, 0), scale.hasHigher && arrow(left + width, 1, 1)];
  return { node: svg("g", {}, label(title, left + width / 2, top + 8), bar, ends, ticks), height };
}

/** A colour bar that stands alone, under a view. */
function viewLegend(scale, title, footnote) {
  const width = 760;
  const bar = colourBar(scale, shortened(title, 120), (width - colourBarSize.width) / 2, 2);
  const below = footnote && label(footnote, width / 2, bar.height + 10, { fill: "#5c6873" });
  return chart(title, width, bar.height + 22, bar.node, below);
}
