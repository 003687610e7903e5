"""Runs morphvq as its users do, and says what that cost."""

import csv
import json
import resource
import shutil
import subprocess
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..page import write_whole

Landmarks = dict[str, np.ndarray]
"""By specimen: (landmarks, 3), in its file's frame and the order of the landmarks' numbers."""


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    peak_mib: float


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_landmarks(path: Path) -> Landmarks:
    points: dict[str, list[list[float]]] = {}
    for row in sorted(read_table(path), key=lambda row: row["landmark"].zfill(9)):
        points.setdefault(row["specimen"], []).append([float(row[axis]) for axis in "xyz"])
    return {name: np.array(points[name]) for name in sorted(points)}


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass(frozen=True)
class Program:
    """One rank and, by default, one thread, since those that wait would count as CPU time."""

    path: Path
    threads: int = 1

    def call(self, *words: Any) -> None:
        command = [str(word) for word in (self.path, *words, "--threads", self.threads)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"morphvq {words[0]} failed:\n{done.stderr[-2000:]}")

    def run(self, meshes: list[Path], settings: str, folder: Path) -> Cost:
        """A finished run of these settings is kept. Any other starts afresh, to be timed whole."""
        run_file = folder.with_suffix(".json")
        request = [settings, *(mesh.name for mesh in meshes)]
        if folder.exists() and run_file.exists():
            finished = json.loads(run_file.read_text())
            if finished["request"] == request:
                return Cost(**finished["cost"])
        self.discard(folder)
        config = folder.with_suffix(".toml")
        write_whole(config, settings)
        start = children_cpu_seconds()
        self.call("run", *meshes, "-o", folder, "--config", config, "--device", "cpu")
        peak = max(float(row["peak_mib"]) for row in read_table(folder / "timings.csv"))
        cost = Cost(children_cpu_seconds() - start, peak)
        write_whole(run_file, json.dumps({"request": request, "cost": asdict(cost)}))
        return cost

    @staticmethod
    def discard(folder: Path) -> None:
        for suffix in (".json", ".toml"):
            folder.with_suffix(suffix).unlink(missing_ok=True)
        if folder.exists():
            shutil.rmtree(folder)

    def transfer(self, run: Path, templates: Landmarks) -> Landmarks:
        with tempfile.TemporaryDirectory() as scratch:
            given, carried = Path(scratch) / "templates.csv", Path(scratch) / "carried"
            with given.open("w", newline="", encoding="utf-8") as file:
                table = csv.writer(file)
                table.writerow(["specimen", "landmark", "x", "y", "z"])
                for name, points in sorted(templates.items()):
                    table.writerows([name, n, *point] for n, point in enumerate(points, 1))
            self.call("landmarks", run, "--templates", given, "-o", carried, "--device", "cpu")
            return read_landmarks(carried / "landmarks.csv")
