"""What every row of the table is given, and what it returns."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..accuracy.collection import Collection, load_collection
from ..accuracy.program import Program
from ..page import ROOT, write_whole
from . import BLAS_OVERRIDES

Figures = dict[str, float]


class Line(NamedTuple):
    work: str
    ours: str
    peer: str
    result: str
    target: str
    met: str


def verdict(met: bool) -> str:
    return "yes" if met else "**no**"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{1000 * seconds:.0f} ms"
    return f"{seconds:.{1 if seconds < 20 else 0}f} s"


def times(ratio: float) -> str:
    return f"{ratio:.{0 if ratio >= 20 else 1 if ratio >= 1 else 2}f} times"


def faster(work: str, ours: float, peer: str, theirs: float, target: float) -> Line:
    """`peer` has {} where its time goes."""
    return Line(
        work,
        duration(ours),
        peer.format(duration(theirs)),
        f"{times(theirs / ours)} as fast",
        f"{target} times",
        verdict(theirs >= target * ours),
    )


def require(what: str, error: float, allowed: float) -> None:
    if not error <= allowed:  # So that a NaN fails.
        raise SystemExit(f"{what}: {error:.3g}, where {allowed:.3g} is allowed")


def load(folder: Path, name: str) -> np.ndarray:
    array: np.ndarray = np.load(folder / f"{name}.npy")
    return array


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path
    build: Path
    cores: int
    whole: bool
    """Slow peers do all of their work, in place of a part to extrapolate from."""
    torch_python: str

    @property
    def program(self) -> Program:
        return Program(self.build / "morphvq", self.cores)

    @property
    def extent(self) -> str:
        return "whole" if self.whole else "part"

    def collection(self, name: str) -> Collection:
        return load_collection(name, self.data, self.work, self.program)

    def kept(self, row: str, side: str, measure: Callable[[], Figures]) -> Figures:
        """Measures only what WORK lacks. The names of slow peers' sides start with "peer"."""
        file = self.work / row / f"{side}.json"
        if not file.exists():
            print(f"{row}: measuring {side}", file=sys.stderr)
            write_whole(file, json.dumps(measure()))
        figures: Figures = json.loads(file.read_text())
        return figures

    def call(self, *words: Any, threads: int, without: tuple[str, ...] = ()) -> None:
        environment = {name: value for name, value in os.environ.items() if name not in without}
        environment["OMP_NUM_THREADS"] = str(threads)
        command = [str(word) for word in words]
        done = subprocess.run(
            command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            raise SystemExit(f"{' '.join(command[:4])} failed:\n{done.stderr[-2000:]}")

    def case_folder(self, name: str) -> Path:
        return self.work / "cases" / name

    def case(self, name: str, *meshes: Path, threads: int) -> Path:
        """Runs a case of device_benchmark afresh, and returns the folder of its arrays."""
        folder = self.case_folder(name)
        shutil.rmtree(folder, ignore_errors=True)
        program = self.build / "perf/device_benchmark"
        self.call(program, name, "cpu", folder, *meshes, threads=threads)
        return folder

    def beside_torch(self, name: str) -> Figures:
        """The figures of perf/baselines.py, which fails unless the results agree."""
        folder = self.case(name, threads=self.cores)
        command = (self.torch_python, "-m", "perf.baselines", name, "cpu", folder)
        self.call(*command, threads=self.cores, without=BLAS_OVERRIDES)
        figures: Figures = json.loads((folder / "figures.json").read_text())
        return figures
