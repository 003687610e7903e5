// Plots of the tables on classification and on landmark error.
"use strict";

const chanceStyle = { colour: "#7b858e", shape: "M-0.8,-4.5h1.6v9h-1.6z" };

/** A row for each category, and in it a mean ± sd for each series; values are not negative. */
function meansPlot(records, { title, width, ceiling = Infinity }) {
  const categories = distinct(records.map(({ category }) => category));
  const series = distinct(records.map((record) => record.series));
  const spacing = categories.length > 10 ? 10 : 15;
  const left = roomForNames(categories) + 14;
  const bottom = 6 + categories.length * (4 + spacing * series.length);
  const upper = ({ mean, sd }) => Math.min(ceiling, mean + sd);
  const top = Number.isFinite(ceiling) ? ceiling : extent(records.map(upper))[1];
  const x = linearScale([0, 1.02 * top], [left, width - 16]);
  const y = bandScale(categories, [6, bottom]);
  const styles = series.map((_, i) => ({ ...groupStyle(i, Infinity), size: 0.9 }));
  const marks = records.map((record) => {
    const { category, mean, sd, chance } = record;
    const s = series.indexOf(record.series);
    const at = y(categories.indexOf(category)) + 0.85 * spacing * (s - (series.length - 1) / 2);
    const ends = [Math.max(0, mean - sd), upper(record)];
    return [
      Number.isFinite(chance) && marker(x(chance), at, chanceStyle),
      line(ends.map((end) => [x(end), at]), styles[s].colour, { "stroke-width": 1.5 }),
      marker(x(mean), at, styles[s], tooltip(`${significant(mean)} ± ${significant(sd)}`)),
    ];
  });
  const stripe = { x: left, width: x.to - left, height: y.band, fill: "#f5f6f6" };
  const stripes = categories.map((_, i) =>
    i % 2 === 0 && svg("rect", { ...stripe, y: y(i - 0.5) }));
  const entries = series.map((text, i) => ({ text, style: styles[i] }));
  if (records.some(({ chance }) => Number.isFinite(chance))) {
    entries.push({ text: "Chance", style: chanceStyle });
  }
  const legend = markerLegend(entries, left, bottom + 48, width - left);
  return chart(title, width, bottom + 48 + legend.height,
    stripes, xAxis(x, y, title), yAxis(x, y), marks, legend.node);
}

function accuracyCard() {
  const records = recordsOf("classification.csv").map((row) => ({
    category: displayName(row.variables),
    series: displayName(row.classifier),
    mean: row.accuracy,
    sd: row.sd ?? 0,
    chance: row.chance,
  }));
  return records.length > 0 && plotCard(`How well shape predicts ${results.groupBy}`,
    "Mean and standard deviation over the folds of the cross-validation.",
    meansPlot(records, { title: "Accuracy", width: 540, ceiling: 1 }));
}

function landmarkErrorCard() {
  const records = recordsOf("statistics/landmark_errors.csv").map((row) => (
    { category: row.landmark, series: row.method, mean: row.mean, sd: row.sd ?? 0 }));
  return records.length > 0 && plotCard("Error of each carried landmark",
    "From the landmark placed by hand to the one carried from another specimen: mean and " +
      "standard deviation.",
    meansPlot(records, { title: "Error, as a share of √area", width: 800 }));
}

/** Rows are the true groups, and colour is the share of a row. */
function confusionPlot(records, title) {
  const named = new Set(records.flatMap(({ actual, predicted }) => [actual, predicted]));
  const groups = distinct([...results.groups, ...named]);
  const positions = new Map(groups.map((group, i) => [group, i]));
  const totals = groups.map(() => 0);
  for (const { actual, count } of records) totals[positions.get(actual)] += count;
  const side = groups.length * Math.min(70, Math.max(18, 340 / groups.length));
  const room = roomForNames(groups);
  const x = bandScale(groups, [room + 34, room + 34 + side]);
  const y = bandScale(groups, [4, 4 + side]);
  const cells = records.filter(({ count }) => count > 0).map(({ actual, predicted, count }) => {
    const [row, column] = [positions.get(actual), positions.get(predicted)];
    const share = count / totals[row];
    const square = { x: x(column - 0.5), y: y(row - 0.5), width: x.band, height: y.band };
    const text = { fill: share > 0.55 ? "white" : ink, "font-size": x.band < 26 ? 10 : 13 };
    return svg("g", {}, tooltip(`${actual} taken for ${predicted}: ${count} of ${totals[row]}`),
      svg("rect", { ...square, fill: cssColour(shareRamp(0.08 + 0.92 * share)) }),
      label(count, x(column), y(row), text));
  });
  const rules = Array.from({ length: groups.length + 1 }, (_, i) => [
    line([[x(i - 0.5), y.from], [x(i - 0.5), y.to]], ruleColour),
    line([[x.from, y(i - 0.5)], [x.to, y(i - 0.5)]], ruleColour),
  ]);
  const isUpright = room > x.band - 6;
  const [gap, turn] = isUpright ? [7, { angle: -90, anchor: "end" }] : [13, {}];
  const names = x.ticks.map(({ value, text }) => label(text, x(value), y.to + gap, turn));
  const bottom = y.to + (isUpright ? room + 24 : 34);
  return chart(title, x.to + 4, bottom + 12, cells, rules, yAxis(x, y, "Actual"), names,
    line([[x.from, y.to], [x.to, y.to]], ink),
    label("Predicted", (x.from + x.to) / 2, bottom, { "font-size": 13.5 }));
}

function confusionCard() {
  const records = recordsOf("statistics/confusion.csv");
  if (records.length === 0) return undefined;
  const holder = plotHolder();
  holder.node.classList.toggle("wide", results.groups.length > 50);
  const choices = ["variables", "classifier"].map((column) => {
    const values = distinct(records.map((record) => record[column]));
    return { column, values, menu: menuOf(`confusion-${column}`, values.map(displayName), draw) };
  });

  function draw() {
    const chosen = choices.map(({ values, menu }) => values[menu.selectedIndex]);
    const isChosen = (record) => choices.every(({ column }, i) => record[column] === chosen[i]);
    const name = `confusion ${chosen.join(" ")}`;
    holder.show(name, confusionPlot(records.filter(isChosen), name));
  }

  draw();
  const note = "Held-out specimens, counted by their actual and their predicted group.";
  return card({ title: "Confusion matrix", note, buttons: holder.saveButton },
    box("controls", field("Variables", choices[0].menu), field("Classifier", choices[1].menu)),
    holder.node);
}
