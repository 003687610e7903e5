// Plots of the training and of the time that each stage took.
"use strict";

const lossNames = ["Bijectivity", "Orthogonality", "Laplacian", "Descriptor", "Teacher"];

/** A loss that the settings leave out is zero throughout. */
function trainingPlot() {
  const [width, bottom] = [540, 250];
  const curves = lossNames.map((text, i) => ({
    text,
    style: groupStyle(i, lossNames.length),
    points: results.training.map(({ step, losses }) => [step, losses[i]])
      .filter(([, loss]) => loss > 0),
  })).filter(({ points }) => points.length > 0);
  const losses = curves.flatMap(({ points }) => points.map(([, loss]) => loss));
  const x = linearScale([0, results.training.at(-1).step], [66, width - 16]);
  const y = logScale(extent(losses), [bottom, 10]);
  const lines = curves.map(({ style, points }) => {
    const path = points.map(([step, loss]) => [x(step), y(loss)]);
    return [line(path, style.colour, { "stroke-width": 1.5 }), marker(...path.at(-1), style)];
  });
  const legend = markerLegend(curves, 20, bottom + 48, width);
  return chart("Losses during training", width, bottom + 48 + legend.height,
    xAxis(x, y, "Step"), yAxis(x, y, "Weighted loss"), lines, legend.node);
}

function timingPlot(stages) {
  const width = 540;
  const names = stages.map(({ stage: name }) => name);
  const longest = extent(stages.map(({ seconds }) => seconds))[1];
  const x = linearScale([0, 1.12 * longest], [roomForNames(names) + 14, width - 16]);
  const y = bandScale(names, [10, Math.max(250, 22 * names.length)]);
  const bars = stages.map(({ seconds }, i) => [
    svg("rect", { x: x(0), y: y(i) - 8, width: x(seconds) - x(0), height: 16, fill: palette[0] }),
    label(significant(seconds), x(seconds) + 5, y(i), { anchor: "start", "font-size": 11 }),
  ]);
  return chart("Time of each stage", width, y.to + 48, xAxis(x, y, "Seconds"), bars, yAxis(x, y));
}

function runSection() {
  const stages = results.timings.filter(({ seconds }) => seconds > 0);
  const total = stages.reduce((sum, { seconds }) => sum + seconds, 0);
  const settings = html("details", { class: "card" },
    html("summary", {}, "All settings"), html("pre", {}, results.settings));
  return [
    box("row",
      results.training.length > 0 && plotCard("Training",
        "The losses of the network that describes each point.", trainingPlot()),
      stages.length > 0 &&
        plotCard("Time", `${significant(total)} seconds in all.`, timingPlot(stages))),
    settings,
  ];
}
