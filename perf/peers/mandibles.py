"""Whole runs on the mandibles, and their landmarks beside coherent point drift's."""

import functools
import time
from pathlib import Path

import numpy as np

from ..accuracy import rivals
from ..accuracy.collection import Collection, sample_of_halves
from ..accuracy.program import Landmarks, read_table
from ..accuracy.protocol import template_draws
from .bench import Bench, Figures, Line, duration, faster, require, verdict

MOST_SECONDS = {"default": 120, "fast": 60}
MOST_MIB = 1536
MOST_ERROR = 0.2
"""In file units: that of MALPACA's published estimates."""
CPD_POINTS = [1000, 5000]
CPD_TARGETS = 20


def run_folder(bench: Bench, preset: str) -> Path:
    return bench.work / "runs" / preset


def errors(estimates: Landmarks, collection: Collection) -> Figures:
    """The mean distance to the manual landmarks, for each specimen that is no template."""
    return {
        name: float(np.linalg.norm(points - collection.truth[name], axis=1).mean())
        for name, points in estimates.items()
        if name not in template_draws(collection)[0]
    }


def run_and_carry(bench: Bench, preset: str) -> Figures:
    """The times, the peak of memory, and each target's error as "error NAME"."""
    mandibles, run = bench.collection("mandibles"), run_folder(bench, preset)
    templates = {name: mandibles.truth[name] for name in template_draws(mandibles)[0]}
    bench.program.discard(run)
    began = time.perf_counter()
    meshes = mandibles.meshes.values()
    bench.program.call("run", *meshes, "-o", run, "--preset", preset, "--device", "cpu")
    between = time.perf_counter()
    estimates = bench.program.transfer(run, templates)
    ended = time.perf_counter()
    by_target = errors(estimates, mandibles)
    require(f"the landmark error of {preset}", float(np.mean([*by_target.values()])), MOST_ERROR)
    return {
        "run_seconds": between - began,
        "landmark_seconds": ended - between,
        "mib": max(float(row["peak_mib"]) for row in read_table(run / "timings.csv")),
    } | {f"error {name}": error for name, error in by_target.items()}


def ours(bench: Bench, preset: str) -> Figures:
    return bench.kept("mandibles", preset, lambda: run_and_carry(bench, preset))


def point_drift(bench: Bench, points: int) -> Figures:
    """It is handed our poses and even samples for nothing, and its pairs fill all cores."""
    mandibles = bench.collection("mandibles")
    templates = template_draws(mandibles)[0]
    even, odd = (
        [n for n in half if n not in templates] for half in (mandibles.even, mandibles.odd)
    )
    targets = even + odd if bench.whole else sample_of_halves(even, odd, CPD_TARGETS)
    carry = functools.partial(rivals.coherent_point_drift, count=points)
    rival = rivals.Rival(carry, run_folder(bench, "fast"), mandibles.truth)
    began = time.process_time()
    estimates = rival.transfer(templates, targets)
    seconds = (time.process_time() - began) * len(even + odd) / len(targets) / bench.cores
    by_target = errors(estimates, mandibles)
    return {"seconds": seconds} | {f"error {name}": error for name, error in by_target.items()}


def landmark_line(bench: Bench, points: int) -> Line:
    mine = ours(bench, "fast")
    side = f"peer_{points}_{bench.extent}"
    theirs = bench.kept("mandibles", side, lambda: point_drift(bench, points))
    shared = [key for key in theirs if key.startswith("error ")]
    our_error, their_error = (np.mean([side[key] for key in shared]) for side in (mine, theirs))
    note = "" if bench.whole else f", extrapolated from {len(shared)} targets"
    line = faster(
        "Landmarks on 98 mandibles from five templates, from raw files (`fast`)",
        mine["run_seconds"] + mine["landmark_seconds"],
        f"biocpd on {points:,} points: {{}}{note}; error {their_error:.3f}",
        theirs["seconds"],
        10,
    )
    return line._replace(ours=f"{line.ours}; error {our_error:.3f}")


def run_line(bench: Bench, preset: str) -> Line:
    figures = ours(bench, preset)
    seconds, mib = figures["run_seconds"], figures["mib"]
    return Line(
        f"The whole `{preset}` run on 103 mandibles",
        f"{duration(seconds)}, {mib:.0f} MiB",
        "the paper: 41 hours for 102 other bones, on its own hardware; quoted",
        "",
        f"{MOST_SECONDS[preset]} s, {MOST_MIB} MiB",
        verdict(seconds <= MOST_SECONDS[preset] and mib <= MOST_MIB),
    )


def lines(bench: Bench) -> list[Line]:
    return [
        *(landmark_line(bench, points) for points in CPD_POINTS),
        *(run_line(bench, preset) for preset in MOST_SECONDS),
    ]
