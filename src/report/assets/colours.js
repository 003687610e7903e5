// Colours and marker shapes that readers with any common colour blindness can tell apart.
"use strict";

const ink = "#1d2730";
const ruleColour = "#e7e9e9";
const neutralColour = "#b4bbc1";

/** Okabe and Ito's palette. */
const palette = [
  "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#33383d",
];

/** Outlines about the origin, of nearly equal area. */
const markerShapes = [
  "M-4.6,0a4.6,4.6 0 1,0 9.2,0a4.6,4.6 0 1,0 -9.2,0z",
  "M-4,-4h8v8h-8z",
  "M0,-6L5.6,4H-5.6z",
  "M0,-5.8L5.8,0L0,5.8L-5.8,0z",
  "M0,6L5.6,-4H-5.6z",
  "M-2,-5.4h4v3.4h3.4v4h-3.4v3.4h-4v-3.4h-3.4v-4h3.4z",
  "M0,-6.6L1.9,-2.4L6.3,-2L3,1L3.9,5.4L0,3.2L-3.9,5.4L-3,1L-6.3,-2L-1.9,-2.4z",
  "M6,0L-4,5.6V-5.6z",
];

const distinctStyles = palette.length * markerShapes.length;
const plainStyle = (colour) => ({ colour, shape: markerShapes[0] });

/** Three colours are told apart by anyone; more get shapes too, in pairings that never repeat. */
function groupStyle(position, groupCount) {
  const shape = groupCount <= 3 ? 0 : position + Math.floor(position / palette.length);
  return {
    colour: palette[position % palette.length],
    shape: markerShapes[shape % markerShapes.length],
  };
}

/** A function from [0, 1] to [red, green, blue] in [0, 1], through evenly spaced colours. */
function ramp(...stops) {
  const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) / 255);
  const colours = stops.map(channels);
  return (share) => {
    const place = Math.min(Math.max(share, 0), 1) * (colours.length - 1);
    const below = Math.min(Math.floor(place), colours.length - 2);
    return colours[below].map((low, c) => low + (place - below) * (colours[below + 1][c] - low));
  };
}

// Lightness changes steadily along each ramp, or away from its middle. The first follows viridis.
const risingRamp = ramp(
  "#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725",
);
const signedRamp =
  ramp("#1b5a9e", "#5a9fcc", "#b5d5e6", "#f7f5f0", "#f6c4a3", "#dd7a4f", "#a3271b");
const shareRamp = ramp("#ffffff", "#9cc8e4", "#2f84bd", "#0b4672");

const cssColour = (rgb) => `rgb(${rgb.map((channel) => Math.round(255 * channel)).join(",")})`;

/** Maps [low, high] onto a ramp. The values that it serves lie in [least, greatest]. */
function colourScale(colours, [low, high], [least, greatest] = [low, high]) {
  const of = (value) => colours((value - low) / (high - low || 1));
  return { colours, low, high, of, hasLower: least < low, hasHigher: greatest > high };
}

/** For a value at each vertex. The most extreme few would take the colours from all the rest. */
function fieldScale(values, signed) {
  const sizes = values.map(Math.abs).sort();
  const top = sizes[Math.floor(0.995 * (sizes.length - 1))] || sizes.at(-1) || 1;
  return colourScale(signed ? signedRamp : risingRamp, [signed ? -top : 0, top], extent(values));
}
