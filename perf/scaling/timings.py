"""What a finished run says of its own cost."""

import csv
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CRITICAL = "critical_cpu_seconds"


def read_rows(file: Path) -> list[dict[str, str]]:
    with file.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


@dataclass(frozen=True)
class Timings:
    specimens: int
    ranks: int
    threads: int
    stages: dict[str, dict[str, float]]
    """The columns of timings.csv, for each stage that ran."""
    settings: dict[str, Any]

    def of(self, stage: str, column: str = "seconds") -> float:
        return self.stages[stage][column] if stage in self.stages else 0

    def total(self, column: str = "seconds") -> float:
        return sum(row[column] for row in self.stages.values())

    def peak_mib(self) -> float:
        return max(row["peak_mib"] for row in self.stages.values())


def read_timings(run: Path) -> Timings:
    try:
        rows = read_rows(run / "timings.csv")
        stages = {row.pop("stage"): {name: float(row[name]) for name in row} for row in rows}
        [size] = {(row["specimens"], row["ranks"], row["threads"]) for row in stages.values()}
        settings = tomllib.loads((run / "settings.toml").read_text(encoding="utf-8"))
    except (OSError, KeyError, ValueError) as error:
        raise SystemExit(f"{run} does not hold the times of one whole job: {error}") from error
    specimens, ranks, threads = map(int, size)
    ran = {stage: row for stage, row in stages.items() if row["seconds"] > 0}
    return Timings(specimens, ranks, threads, ran, settings)


def read_runs(folders: list[Path]) -> list[Timings]:
    """Each folder is a run, or a study that holds several. They must share their settings."""
    runs = []
    for folder in folders:
        found = list(folder.glob("timings.csv")) or sorted(folder.glob("*/timings.csv"))
        if not found:
            raise SystemExit(f"Neither {folder} nor a folder in it has a timings.csv.")
        runs += [read_timings(file.parent) for file in found]
    require_same_settings(runs)
    return sorted(runs, key=lambda run: (run.ranks * run.threads, run.specimens))


def require_same_settings(runs: list[Timings]) -> None:
    first = runs[0].settings
    unlike = {name for run in runs for name in first if run.settings.get(name) != first[name]}
    if unlike:
        raise SystemExit(f"These runs cannot be compared: they differ in {sorted(unlike)}.")
