// Hands tables, plots and views to the user as files.
"use strict";

/** The name may hold the user's words, so only letters and digits of it are kept. */
function save(name, extension, blob) {
  const stem = name.replace(/[^\p{L}\p{N}]+/gu, "_").replace(/^_|_$/g, "").slice(0, 80);
  const href = URL.createObjectURL(blob);
  html("a", { href, download: `${stem || "morphvq"}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** As the program's own CSV files: text that a spreadsheet would run gets an apostrophe. */
function csvCell(cell) {
  if (typeof cell !== "string") return cell ?? "";
  const text = /^[' \t\r\n]*[=+\-@]/.test(cell) ? `'${cell}` : cell;
  return /[,;\t"\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function saveCsv(name, rows) {
  const text = rows.map((row) => `${row.map(csvCell).join(",")}\n`).join("");
  save(name, "csv", new Blob([text], { type: "text/csv" }));
}

/** Without what only serves the pointer. */
function svgText(plot) {
  const copy = plot.cloneNode(true);
  for (const node of copy.querySelectorAll(".screen-only")) node.remove();
  return new XMLSerializer().serializeToString(copy);
}

function saveSvg(name, plot) {
  save(name, "svg", new Blob([svgText(plot)], { type: "image/svg+xml" }));
}

async function imageOf(plot) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svgText(plot))}`;
  await image.decode();
  return image;
}

/** The views side by side on white, large enough for print, above their legend if they have one. */
async function savePng(name, views, legend) {
  const side = 1600;
  const legendScale = 4;
  const key = legend && (await imageOf(legend));
  const canvas = html("canvas", {
    width: side * views.length,
    height: side + (key ? legendScale * key.height : 0),
  });
  const context = canvas.getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  for (const [i, view] of views.entries()) await view.drawOn(context, i * side, side);
  if (key) {
    const width = legendScale * key.width;
    context.drawImage(key, (canvas.width - width) / 2, side, width, legendScale * key.height);
  }
  canvas.toBlob((blob) => save(name, "png", blob));
}
