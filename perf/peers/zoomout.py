"""Consistent ZoomOut with cycle weights beside pyFM's, from the same maps and bases of 20 teeth."""

import contextlib
import io
import shutil
import time
from pathlib import Path

import numpy as np
from pyFM.FMN import FMN
from threadpoolctl import threadpool_limits

from ..accuracy import pyfm_check
from ..accuracy.program import read_table
from ..accuracy.pyfm_check import FIRST_SIZE, LAST_SIZE, LATENT_SHARE, SAMPLES, STEP
from ..page import write_whole
from .bench import Bench, Figures, Line, faster, require

LEVELS = range(FIRST_SIZE, LAST_SIZE, STEP)
CHECKED_SIZE = FIRST_SIZE + STEP
TIMED_SIZES = [FIRST_SIZE, (FIRST_SIZE + LAST_SIZE) // 2, LAST_SIZE]


def folder_of_size(bench: Bench, size: int) -> Path:
    return bench.work / "zoomout" / f"size_{size}"


def stored(bench: Bench, size: int) -> pyfm_check.Stored:
    return pyfm_check.read_run(folder_of_size(bench, size), size)


def check(bench: Bench) -> None:
    """Later levels magnify a few changed nearest neighbours, so one is compared."""
    theirs = pyfm_check.refine(stored(bench, FIRST_SIZE), pyfm_check.EQUIVALENT, CHECKED_SIZE)
    correlation, _ = pyfm_check.compare(stored(bench, CHECKED_SIZE).distances, theirs[CHECKED_SIZE])
    allowed = 1 - pyfm_check.LEAST_CORRELATION[CHECKED_SIZE]
    require("1 - r between our shape distances and pyFM's", 1 - correlation, allowed)


def ours(bench: Bench) -> Figures:
    """Each run redoes ZoomOut from its start, with the network that the first trained."""
    run, config = bench.work / "zoomout/run", bench.work / "zoomout/settings.toml"
    meshes = bench.collection("teeth-20").meshes.values()
    bench.program.discard(run)
    for size in sorted([CHECKED_SIZE, *TIMED_SIZES]):
        write_whole(config, f"{pyfm_check.SETTINGS}zoomout.last_size = {size}\n")
        bench.program.call("run", *meshes, "-o", run, "--config", config, "--device", "cpu")
        folder_of_size(bench, size).mkdir(exist_ok=True)
        shutil.copy(run / "analysis.h5", folder_of_size(bench, size))
    check(bench)
    seconds = {row["stage"]: float(row["seconds"]) for row in read_table(run / "timings.csv")}
    return {"seconds": seconds["zoomout"]}


def pyfm_seconds(bench: Bench, sizes: list[int]) -> float:
    """Of one level at each size, from our maps of the first."""
    start = stored(bench, sizes[0])
    with contextlib.redirect_stdout(io.StringIO()):
        network = FMN(start.meshes, start.maps)
    network.set_subsample(np.tile(np.arange(SAMPLES), (network.n_meshes, 1)))
    began = time.perf_counter()
    with threadpool_limits(bench.cores):
        for size in sizes:
            larger = min(size + STEP, LAST_SIZE)
            network.zoomout_iteration(
                int(LATENT_SHARE * size), size, larger, isometric=False, n_jobs=bench.cores
            )
    return time.perf_counter() - began


def peer(bench: Bench) -> Figures:
    if bench.whole:
        return {"seconds": pyfm_seconds(bench, list(LEVELS))}
    seconds = [pyfm_seconds(bench, [size]) for size in TIMED_SIZES]
    parabola = np.polynomial.Polynomial.fit(TIMED_SIZES, seconds, 2)
    return {"seconds": float(parabola(np.array(LEVELS)).sum())}


def lines(bench: Bench) -> list[Line]:
    mine = bench.kept("zoomout", "ours", lambda: ours(bench))
    theirs = bench.kept("zoomout", f"peer_{bench.extent}", lambda: peer(bench))
    note = "" if bench.whole else f", extrapolated from {len(TIMED_SIZES)} of {len(LEVELS)} levels"
    work = "Consistent ZoomOut: 20 teeth, 380 maps, k = 30 to 70 by 2, 1,000 samples, ICSM"
    return [faster(work, mine["seconds"], "pyFM: {}" + note, theirs["seconds"], 50)]
