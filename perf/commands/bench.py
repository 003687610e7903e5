"""Runs programs under GNU time, and keeps what they cost."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..page import write_whole

Figures = dict[str, float]


class Outcome(NamedTuple):
    figures: Figures
    printed: str


def timed(*words: object) -> Outcome:
    """A child of Python would start with Python's peak memory, and one of `time` does not."""
    command = [str(word) for word in words]
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%U %S %M", "-o", usage.name, *command],
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise SystemExit(f"{' '.join(command[:3])} failed:\n{done.stderr[-2000:]}")
        user, system, kibibytes = map(float, usage.read().split())
    figures = {"seconds": seconds, "cpu_seconds": user + system, "peak_mib": kibibytes / 1024}
    return Outcome(figures, done.stdout)


@dataclass(frozen=True)
class Bench:
    work: Path
    build: Path

    @property
    def scratch(self) -> Path:
        return self.work / "scratch"

    @property
    def results(self) -> Path:
        return self.work / "results"

    def morphvq(self, *words: object) -> Figures:
        return timed(self.build / "morphvq", *words).figures

    def part(self, *words: object) -> Outcome:
        return timed(self.build / "perf/part_benchmark", *words)

    def kept(self, name: str, measure: Callable[[], Figures]) -> Figures:
        """Measures only what WORK lacks."""
        file = self.results / f"{name}.json"
        if not file.exists():
            print(f"measuring {name}", file=sys.stderr)
            write_whole(file, json.dumps(measure()))
        figures: Figures = json.loads(file.read_text())
        return figures
