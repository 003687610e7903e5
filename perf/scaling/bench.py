"""Makes the runs that the tables need, once each, and keeps their small files."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ..page import write_whole
from .timings import Timings, read_timings

AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


@dataclass(frozen=True)
class Work:
    """What is analysed, and how."""

    name: str
    meshes: Path | int
    """A folder, or a number of synthetic bones."""
    options: tuple[str, ...] = ()
    vertices: int = 0
    """Of a synthetic bone."""


def keep_small_files(run: Path, kept: Path) -> None:
    aside = kept.with_name(f".{kept.name}")
    shutil.rmtree(aside, ignore_errors=True)
    aside.mkdir(parents=True)
    for name in ("timings.csv", "settings.toml"):
        shutil.copy(run / name, aside)
    if (run / "scores").exists():
        shutil.copytree(run / "scores", aside / "scores")
    shutil.rmtree(kept, ignore_errors=True)
    aside.rename(kept)


@dataclass(frozen=True)
class Bench:
    program: Path
    folder: Path
    cores: int

    def kept(self, work: Work, ranks: int | None, copy: str = "") -> Path:
        """A finished run on ranks of one thread or, with None, on all cores without mpirun."""
        name = f"{work.name}-{'threads' if ranks is None else f'ranks{ranks}'}{copy}"
        kept, scratch = self.folder / "runs" / name, self.folder / "scratch" / name
        if not kept.exists():
            meshes = self.meshes(work)
            print(f"scaling: {name}", file=sys.stderr)
            shutil.rmtree(scratch, ignore_errors=True)  # A resumed run would be timed in part.
            self.call(ranks, "run", meshes, "-o", scratch, "--device", "cpu", *work.options)
            keep_small_files(scratch, kept)
            shutil.rmtree(scratch)
        return kept

    def timings(self, work: Work, ranks: int | None) -> Timings:
        return read_timings(self.kept(work, ranks))

    def side_by_side(self, work: Work) -> list[Timings]:
        """A run of one rank on each core at once: what they lose is the hardware's doing."""
        self.meshes(work)
        copies = [f"-copy{number}" for number in range(self.cores)]
        with ThreadPoolExecutor(self.cores) as pool:
            return list(pool.map(lambda copy: read_timings(self.kept(work, 1, copy)), copies))

    def meshes(self, work: Work) -> Path:
        if isinstance(work.meshes, Path):
            return work.meshes
        bones = self.folder / "scratch" / f"bones-{work.meshes}-{work.vertices}"
        if not (bones / "finished").exists():
            shutil.rmtree(bones, ignore_errors=True)
            self.call(None, "synth", "-n", work.meshes, "--vertices", work.vertices, "-o", bones)
            write_whole(bones / "finished", "")
        return bones / "meshes"

    def call(self, ranks: int | None, *words: object) -> None:
        command = [self.program, *words, "--threads", self.cores if ranks is None else 1]
        if ranks is not None and ranks > 1:
            sharing = int(ranks > self.cores)
            launch = f"mpirun -n {ranks} --oversubscribe --bind-to none"
            command = [*launch.split(), "--mca", "mpi_yield_when_idle", sharing, *command]
        done = subprocess.run(
            [str(word) for word in command],
            env=os.environ | AS_ROOT,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            raise SystemExit(f"morphvq {words[0]} failed:\n{done.stderr[-2000:]}")
