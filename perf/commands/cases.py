"""Takes a collection of synthetic bones through every command."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..page import COARSE_CONFIG, write_whole
from .bench import Bench, Figures

COARSE_SETTINGS = COARSE_CONFIG.read_text(encoding="utf-8")
SETTINGS = {"default": "", "fast": 'preset = "fast"\n', "coarse": COARSE_SETTINGS}
TEMPLATES = ("bone_0001", "bone_0002")


@dataclass(frozen=True)
class Case:
    bones: int
    vertices: int
    settings: str
    """A key of SETTINGS."""

    @property
    def name(self) -> str:
        return f"{self.bones}x{self.vertices}-{self.settings}"

    @property
    def projected(self) -> int:
        return max(1, self.bones // 10)


class Steps:
    """Each step starts afresh, and may use what the steps before it left."""

    def __init__(self, bench: Bench, case: Case) -> None:
        self.bench, self.case = bench, case
        self.folder = bench.scratch / case.name
        self.meshes = self.folder / "bones/meshes"
        self.groups = self.folder / "bones/groups.csv"
        self.analysis = self.folder / "run"

    def _emptied(self, name: str) -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.folder / name

    def _on_run(self, command: str, *words: object) -> Figures:
        output = self._emptied(command)
        figures = self.bench.morphvq(
            command, self.analysis, *words, "-o", output, "--device", "cpu"
        )
        self._emptied(command)
        return figures

    def _synthesise(self, name: str, count: int, seed: int) -> Figures:
        size = ("-n", count, "--vertices", self.case.vertices)
        return self.bench.morphvq("synth", *size, "--seed", seed, "-o", self._emptied(name))

    def synth(self) -> Figures:
        return self._synthesise("bones", self.case.bones, seed=0)

    def inspect(self) -> Figures:
        return self.bench.morphvq("inspect", self.meshes)

    def run(self) -> Figures:
        config = self.folder / "settings.toml"
        write_whole(config, SETTINGS[self.case.settings])
        options = ("--groups", self.groups, "--config", config, "--device", "cpu")
        return self.bench.morphvq("run", self.meshes, *options, "-o", self._emptied("run"))

    def stats(self) -> Figures:
        return self._on_run("stats", "--groups", self.groups)

    def report(self) -> Figures:
        page = self.folder / "report.html"
        printed = self.bench.part("report", self.analysis, page, self.groups).printed
        return {"seconds": float(printed), "bytes": (self.analysis / page.name).stat().st_size}

    def landmarks(self) -> Figures:
        header, *rows = (self.folder / "bones/landmarks.csv").read_text().splitlines(keepends=True)
        templates = self.folder / "templates.csv"
        write_whole(templates, header + "".join(r for r in rows if r.split(",")[0] in TEMPLATES))
        return self._on_run("landmarks", "--templates", templates)

    def map(self) -> Figures:
        return self._on_run("map", *TEMPLATES)

    def project(self) -> Figures:
        self._synthesise("new", self.case.projected, seed=1)
        meshes = self.folder / "new/meshes"
        for mesh in list(meshes.glob("*.ply")):
            mesh.rename(mesh.with_stem(f"new_{mesh.stem}"))
        return self._on_run("project", meshes)


STEPS: dict[str, Callable[[Steps], Figures]] = {
    "synth": Steps.synth,
    "inspect": Steps.inspect,
    "run": Steps.run,
    "stats": Steps.stats,
    "report": Steps.report,
    "landmarks": Steps.landmarks,
    "map": Steps.map,
    "project": Steps.project,
}


def measure_case(bench: Bench, case: Case) -> dict[str, Figures]:
    steps = Steps(bench, case)
    figures = {
        name: bench.kept(f"{case.name}/{name}", partial(step, steps))
        for name, step in STEPS.items()
    }
    shutil.rmtree(steps.folder, ignore_errors=True)
    return figures
