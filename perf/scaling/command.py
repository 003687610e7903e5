"""Makes the runs that WORK lacks, and puts all its tables into docs/performance.md."""

import argparse
import math
import os
import shutil
import tomllib
from collections.abc import Callable
from pathlib import Path

from ..page import COARSE_CONFIG, PERFORMANCE_PAGE, ROOT, processor, put_into_page, write_whole
from . import tables
from .bench import Bench, Work, keep_small_files
from .model import Network
from .projection import projection
from .timings import read_runs, read_timings

USUAL_PARTS = ["layouts", "size", "agreement", "pairs", "model"]
PARTS = ["layouts", "size", "coarse", "agreement", "pairs", "model"]
COARSE_VERTICES = tomllib.loads(COARSE_CONFIG.read_text(encoding="utf-8"))["vertices"]
COARSE_BONES = 10_000


def parse_arguments(argv: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m perf.scaling", description=__doc__)
    add = parser.add_argument
    add("work", metavar="WORK", type=Path, help="the folder for runs and finished tables")
    add("--build", type=Path, default=ROOT / "build", help="the folder with morphvq")
    add("--page", type=Path, default=PERFORMANCE_PAGE, help="where the tables go")
    add("--parts", nargs="*", default=USUAL_PARTS, choices=PARTS, help="by default all but coarse")
    add("--meshes", type=Path, help="a folder for `layouts`, in place of synthetic bones")
    add("--cores", type=int, default=len(os.sched_getaffinity(0)), help="by default all")
    add("--sizes", nargs=2, type=int, default=[100, 1000], help="numbers of synthetic bones")
    add("--vertices", type=int, default=12_000, help="of a synthetic bone")
    add("--config", type=Path, help="other settings than the default; they need their own WORK")
    add("--again", action="store_true", help="forget the runs in WORK first")
    add("--take", nargs="+", type=Path, default=[], help="unbroken runs on synthetic bones, to use")
    add("--fit", nargs="+", type=Path, metavar="STUDY", help="fit the model to these studies")
    add("--latency", type=float, default=Network.latency, help="seconds a message")
    add("--bandwidth", type=float, default=Network.bandwidth, help="bytes a second and rank")
    return parser.parse_args(argv)


class Parts:
    """Each public method makes one part's text. They share what runs they can."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.bench = Bench(options.build.resolve() / "morphvq", options.work, options.cores)
        self.small, self.large = options.sizes
        self.config = ("--config", str(options.config)) if options.config else ()

    def _bones(self, count: int) -> Work:
        return Work(f"bones{count}", count, self.config, self.options.vertices)

    def _coarse(self, name: str, count: int, *options: str) -> Work:
        options = (*options, "--config", str(COARSE_CONFIG))
        return Work(f"{name}{count}", count, options, COARSE_VERTICES)

    def layouts(self) -> str:
        work = self._bones(self.small)
        if meshes := self.options.meshes:
            name = meshes.resolve().parent.name if meshes.name == "meshes" else meshes.name
            work = Work(name, meshes, self.config)
        return tables.layout_table(self.bench, work)

    def size(self) -> str:
        works = [self._bones(self.small), self._bones(self.large)]
        return tables.size_table(self.bench, works, "Larger collections.")

    def coarse(self) -> str:
        works = [self._coarse("coarse", count) for count in (self.small, COARSE_BONES)]
        return tables.size_table(self.bench, works, "Coarse shapes.")

    def agreement(self) -> str:
        some, few = self._bones(self.small), self._bones(5)
        return tables.agreement_table(self.bench, [(some, 7), (some, 64), (few, 7)])

    def pairs(self) -> str:
        work = self._coarse("pairs", 3 * self.small, "--pairs", "all")
        return tables.memory_table(self.bench, work, [1, 4, 16])

    def model(self) -> str:
        network, cores = Network(self.options.latency, self.options.bandwidth), self.bench.cores
        if self.options.fit:
            runs = read_runs(self.options.fit)
            return projection(runs, network, max(run.ranks for run in runs))
        # Serial work shows only on many ranks, and its growth only with several sizes.
        middle = round(math.sqrt(self.small * self.large))
        sizes = {(self.small, ranks) for ranks in (1, cores, 7, 64)}
        sizes |= {(middle, 16), (self.large, cores)}
        runs = [self.bench.timings(self._bones(count), ranks) for count, ranks in sorted(sizes)]
        return projection(runs, network, cores)


def take_run(run: Path, work: Path) -> None:
    timings = read_timings(run)
    if timings.threads > 1:
        raise SystemExit(f"{run} had {timings.threads} threads a rank, and the tables need one.")
    settings, name = timings.settings, "bones"
    if (settings["preset"], settings["vertices"]) == ("fast", COARSE_VERTICES):
        name = "pairs" if settings["pairs"] == "all" else "coarse"
    keep_small_files(run, work / "runs" / f"{name}{timings.specimens}-ranks{timings.ranks}")


def finished_text(work: Path) -> str:
    files = [work / f"{part}.md" for part in PARTS]
    return "\n".join(file.read_text(encoding="utf-8") for file in files if file.exists())


def main(argv: list[str] | None = None) -> None:
    options = parse_arguments(argv)
    parts = Parts(options)
    if not options.fit and not parts.bench.program.exists():
        raise SystemExit(f"{parts.bench.program} is missing: run jobs/setup.sh")
    if options.again:
        shutil.rmtree(options.work / "runs", ignore_errors=True)
    for run in options.take:
        take_run(run, options.work)
    if options.fit:
        print(parts.model(), end="")
        return
    for part in options.parts:
        measure: Callable[[], str] = getattr(parts, part)
        write_whole(options.work / f"{part}.md", measure())
    text = f"On {options.cores} cores of {processor()}.\n\n{finished_text(options.work)}"
    print(text, end="")
    put_into_page(text, options.page, "scaling")
