// How numbers and the program's own names are written.
"use strict";

const compareText = new Intl.Collator("en", { numeric: true }).compare;
const withMinus = (text) => text.replaceAll("-", "−");
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const shortened = (text, most) =>
  [...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text;

/** Three significant digits, or all those before the point. */
function significant(value) {
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (size < 1e-4 || size >= 1e7) return withMinus(value.toExponential(2));
  return withMinus(size >= 100 ? value.toFixed(0) : value.toPrecision(3));
}

/** The same decimals for a whole column, except that no value is cut to under two digits. */
function formatFor(values) {
  if (values.every(Number.isInteger)) return (value) => withMinus(String(value));
  const sizes = values.map(Math.abs).filter((size) => size > 0).sort((a, b) => a - b);
  const typical = sizes[Math.floor(0.75 * sizes.length)];
  if (typical < 1e-4 || typical >= 1e7) return significant;
  const isExact = (value, decimals) => Number(value.toFixed(decimals)) === value;
  let decimals = Math.max(0, 2 - Math.floor(Math.log10(typical)));
  if (typical >= 0.01 && sizes.at(-1) <= 1) decimals = 3;
  while (decimals > 0 && sizes.every((size) => isExact(size, decimals - 1))) --decimals;
  return (value) => {
    const isCut = Math.abs(value) < 10 ** (1 - decimals) && !isExact(value, decimals);
    return withMinus(isCut ? value.toPrecision(2) : value.toFixed(decimals));
  };
}

const columnSymbols = new Map([["f", "F"], ["z", "Z"], ["r2", "R²"], ["ss", "SS"], ["ms", "MS"]]);
const columnHeading = (name) => columnSymbols.get(name) ?? name.replaceAll("_", " ");

const displayNames = new Map([
  ["conformal", "Conformal"],
  ["area", "Area-based"],
  ["combined", "Combined"],
  ["dense", "Dense points"],
  ["pseudolandmarks", "Pseudolandmarks"],
  ["manual", "Manual landmarks"],
  ["logistic", "Logistic regression"],
  ["lda", "Linear discriminant"],
  ["naive_bayes", "Naive Bayes"],
  ["kmeans", "k-means"],
]);

/** For a kind of variable or a classifier. */
const displayName = (name) => displayNames.get(name) ?? name;

const componentLabel = (space, c) => `PC${c + 1} (${percent(space.components[c].share)})`;
