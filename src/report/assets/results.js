// The results that the program wrote into the page. src/report/report.cpp decides their form.
"use strict";

const results = JSON.parse(document.getElementById("results").textContent);
const specimens = results.specimens;
const columns = new Map(Object.entries(results.columns));
const kinds = results.morphospaces.map((space) => space.kind);

specimens.forEach((specimen, index) => {
  specimen.index = index;
  specimen.group = columns.get(results.groupBy)?.[index] ?? "";
  specimen.isNew = index >= (results.projection?.firstNew ?? Infinity);
  specimen.hasMesh = specimen.mesh.positions.rows > 0;
});

const newSpecimens = specimens.filter(({ isNew }) => isNew);
const nearestTo = ({ index }) =>
  specimens[results.projection.nearest[index - results.projection.firstNew]];
const worstFirst = results.worstFirst.map((index) => specimens[index]);
const bestFitting = worstFirst.at(-1);

/** A PackedArray (see packed_array.hpp) as its values, row by row. */
async function unpack({ rows, columns: width, step, text }) {
  const deflated = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const values = new Float32Array(rows * width);
  let next = 0;
  for (let column = 0; column < width; ++column) {
    let level = 0;
    for (let row = 0; row < rows; ++row) {
      let zigzag = 0;
      for (let shift = 0, byte = 128; byte >= 128; shift += 7) {
        byte = bytes[next++];
        zigzag |= (byte & 127) << shift;
      }
      level += (zigzag >>> 1) ^ -(zigzag & 1);
      values[row * width + column] = level * step;
    }
  }
  return values;
}

const keptArrays = new Map();

/** For the few arrays that a slider needs again and again. Callers leave the values as they are. */
function unpackOnce(packed) {
  if (!keptArrays.has(packed)) keptArrays.set(packed, unpack(packed));
  return keptArrays.get(packed);
}

/** A table's rows as objects keyed by column; none if the run has no such table. */
function recordsOf(file) {
  const table = results.tables.find((candidate) => candidate.file === file);
  const record = (row) => Object.fromEntries(table.columns.map((name, c) => [name, row[c]]));
  return table?.rows.map(record) ?? [];
}

/** A column of the groups table as numbers and nulls, unless it has words, or codes such as 007. */
function numbersOf(name) {
  const isNumber = (text) => /^[+-]?(0|[1-9]\d{0,14})([.,]\d+)?(e[+-]?\d\d?)?$/i.test(text);
  const values = columns.get(name);
  if (!values.every((text) => text === "" || isNumber(text))) return undefined;
  return values.map((text) => (text === "" ? null : Number(text.replace(",", "."))));
}

const distinct = (values) => [...new Set(values)];

/** [least, greatest]. Math.min(...values) would overflow the stack on a long array. */
function extent(values) {
  return values.reduce(
    ([low, high], value) => [Math.min(low, value), Math.max(high, value)],
    [Infinity, -Infinity],
  );
}
