"""Prints the table that ends perf/gpu.sh, and fails if one of its checks did.

python3 perf/summary.py cpu|cuda FOLDER
"""

import csv
import json
import math
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

PAPER_EPOCH_STEPS = 102 * 101 // 2
ACCURACY_TOLERANCE = 1.02


@dataclass
class Row:
    """Less is better, and NaN stands for a figure that is missing or unconfirmed."""

    name: str
    unit: str
    figure: float
    baseline: float
    against: str
    least_ratio: float = math.nan  # The target is this, for baseline / figure,
    most: float = math.nan  # or else this, for the figure.

    def is_met(self) -> bool:
        return self.baseline / self.figure >= self.least_ratio or self.figure <= self.most

    def cells(self, judged: bool) -> list[str]:
        def shown(value: float, unit: str) -> str:
            digits = f"{value:.3g}" if value < 100 else f"{value:,.0f}"
            return "-" if math.isnan(value) else f"{digits} {unit}".strip()

        target = f"ratio {self.least_ratio:.2g}" if math.isnan(self.most) else f"{self.most:g} s"
        return [
            self.name,
            shown(self.figure, self.unit),
            shown(self.baseline, self.unit),
            self.against,
            shown(self.baseline / self.figure, ""),
            target,
            ("met" if self.is_met() else "MISSED") if judged else "",
        ]


def read_table(file: Path) -> list[dict[str, str]]:
    with file.open(newline="") as lines:
        return list(csv.DictReader(lines))


def read_landmarks(file: Path) -> dict[tuple[str, str], list[float]]:
    return {
        (row["specimen"], row["landmark"]): [float(row[axis]) for axis in "xyz"]
        for row in read_table(file)
    }


class Results:
    """What perf/gpu.sh has left in a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.steps = {row["step"]: row for row in read_table(folder / "steps.csv")}

    def passed(self, step: str) -> bool:
        return self.steps[step]["outcome"] == "passed"

    def figure(self, case: str, name: str) -> float:
        if not self.passed(f"{case}_baseline"):
            return math.nan
        return float(json.loads((self.folder / case / "figures.json").read_text())[name])

    def both(self, case: str, name: str, scale: float) -> tuple[float, float]:
        return scale * self.figure(case, name), scale * self.figure(case, f"baseline_{name}")

    def run_seconds(self, side: str) -> float:
        step = self.steps[f"run_{side}"]
        return float(step["end"]) - float(step["start"]) if self.passed(step["step"]) else math.nan

    def landmark_error(self, side: str) -> float:
        """The mean over all bones but the templates, in per cent of √area."""
        if not self.passed(f"landmarks_{side}"):
            return math.nan
        specimens = read_table(self.folder / f"run_{side}/specimens.csv")
        size = {row["specimen"]: math.sqrt(float(row["area"])) for row in specimens}
        templates = read_landmarks(self.folder / "templates.csv")
        carried = read_landmarks(self.folder / f"landmarks_{side}/landmarks.csv")
        return 100 * statistics.fmean(
            math.dist(carried[key], true) / size[key[0]]
            for key, true in read_landmarks(self.folder / "bones/landmarks.csv").items()
            if key not in templates
        )


def benchmark_rows(results: Results, on_gpu: bool) -> list[Row]:
    rows = []
    for preset in ("default", "paper"):
        case, name = f"step_{preset}", f"{preset} training step"
        rows.append(Row(name, "ms", *results.both(case, "seconds", 1e3), "PyTorch", 3))
        rows.append(Row("  its memory", "MiB", *results.both(case, "bytes", 2**-20), "PyTorch", 3))
    solver, product = ("cuSOLVER", "cuBLAS, argmin") if on_gpu else ("PyTorch", "PyTorch")
    rows.append(Row("map solves, k = 70", "ms", *results.both("solves", "seconds", 1e3), solver, 2))
    for points in (1000, 12000):
        times = results.both(f"nearest_{points}", "seconds", 1e3)
        rows.append(Row(f"nearest of {points:,} points", "ms", *times, product, 3))
    epoch = results.both("step_paper", "seconds", PAPER_EPOCH_STEPS)
    return [*rows, Row("paper epoch, extrapolated", "s", *epoch, "PyTorch", most=180)]


def print_table(rows: list[Row], judged: bool) -> None:
    lines = [["", "figure", "baseline", "of", "ratio", "target", ""]]
    lines += [row.cells(judged) for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    on_gpu, results = sys.argv[1] == "cuda", Results(Path(sys.argv[2]))
    seconds = results.run_seconds("ours"), results.run_seconds("baseline")
    errors = results.landmark_error("ours"), results.landmark_error("baseline")
    run = Row("103 bones, default", "s", *seconds, "the CPU", most=20)
    accuracy = Row("  landmark error", "%", *errors, "the CPU", 1 / ACCURACY_TOLERANCE)

    if not on_gpu:
        print("A rehearsal on the CPU: sizes are smaller than named, and no figure is a GPU's.")
    print(
        f"Ratios are baseline / figure. The epoch is {PAPER_EPOCH_STEPS:,} times the mean of "
        f"{results.figure('step_paper', 'timed_steps'):g} steps on two bones.\n"
    )
    print_table([*benchmark_rows(results, on_gpu), run, accuracy], judged=on_gpu)

    allowed = {"passed"} if on_gpu else {"passed", "skipped"}
    failed = [name for name, step in results.steps.items() if step["outcome"] not in allowed]
    if not accuracy.is_met():
        failed.append("landmark error")
    if failed:
        print(f"\nFAILED: {', '.join(failed)}")
        sys.exit(1)


if __name__ == "__main__":
    main()
