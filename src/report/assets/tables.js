// A table of results that sorts, folds and saves.
"use strict";

const foldedRows = 12;
const rowsPerUnfolding = 1000;

/** Numbers, then text, then empty cells, whichever the direction. */
function compareCells(a, b, direction) {
  const rank = (cell) => (typeof cell === "number" ? 0 : cell ? 1 : 2);
  if (rank(a) !== rank(b)) return rank(a) - rank(b);
  return direction * (rank(a) === 0 ? a - b : compareText(a ?? "", b ?? ""));
}

/** Roughly how wide a table is, to judge whether two fit side by side. */
function lettersAcross({ columns: names, rows }) {
  const widest = (c) => extent([names[c].length, ...rows.map((row) => row[c]?.length ?? 6)])[1];
  return names.reduce((sum, _, c) => sum + widest(c) + 3, 0);
}

class ResultTable {
  constructor(table) {
    this.table = table;
    this.rows = [...table.rows];
    this.limit = foldedRows;
    const cellsOf = (c) => table.rows.map((row) => row[c]);
    const positions = table.columns.map((_, c) => c);
    this.kindColumns = positions.filter(
      (c) => table.columns[c] === "variables" || cellsOf(c).every((cell) => kinds.includes(cell)),
    );
    this.formats = positions.map((c) => {
      const numbers = cellsOf(c).filter((cell) => typeof cell === "number");
      return numbers.length > 0 && formatFor(numbers);
    });
    this.headings = positions.map((c) =>
      html("th", { class: this.classOf(c) },
        button(columnHeading(table.columns[c]), () => this.sortBy(c))),
    );
    this.body = html("tbody");
    this.folding = box("buttons");
    const name = table.file.replace(/^.*\/|\.csv$/g, "");
    const isCut = table.rowsInFile > table.rows.length;
    const saveButton =
      !isCut && button("Save CSV", () => saveCsv(name, [table.columns, ...this.rows]));
    const cutNotice = isCut && html("p", { class: "notice" },
      `These are the first of ${counted(table.rowsInFile, "row")}; ${table.file} has all.`);
    const grid = html("table", {}, html("thead", {}, html("tr", {}, this.headings)), this.body);
    const className = lettersAcross(table) > 72 ? "whole" : "";
    this.node = card({ title: table.title, note: table.caption, buttons: saveButton, className },
      cutNotice, box("table", grid), this.folding);
    this.node.dataset.file = table.file;
  }

  classOf(column) {
    return this.formats[column] ? "number" : undefined;
  }

  sortBy(column) {
    const direction = this.headings[column].getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    this.headings[column].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    this.rows.sort((a, b) => compareCells(a[column], b[column], direction));
    this.draw();
  }

  /** Shows the rows of one kind of variable, or all if `kind` is undefined. */
  filter(kind) {
    this.kind = kind;
    this.draw();
  }

  unfoldTo(limit) {
    this.limit = limit;
    this.draw();
    if (limit === foldedRows) this.node.scrollIntoView({ block: "nearest" });
  }

  draw() {
    const isWanted = (row) => this.kindColumns.some((c) => row[c] === this.kind);
    const rows = this.kind && this.kindColumns.length > 0 ? this.rows.filter(isWanted) : this.rows;
    const cell = (value, c) =>
      html("td", { class: this.classOf(c) },
        typeof value === "number" ? this.formats[c](value) : value);
    fill(this.body, rows.slice(0, this.limit).map((row) => html("tr", {}, row.map(cell))));
    const rest = rows.length - this.limit;
    const more = rest > rowsPerUnfolding
      ? `Show ${rowsPerUnfolding} more of ${counted(rows.length, "row")}`
      : `Show all ${counted(rows.length, "row")}`;
    fill(this.folding,
      rest > 0 && button(more, () => this.unfoldTo(this.limit + rowsPerUnfolding)),
      this.limit > foldedRows && button("Fold", () => this.unfoldTo(foldedRows)));
    this.node.hidden = rows.length === 0;
  }
}
