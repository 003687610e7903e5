"""auto3dgm beside the same steps, starts and stopping rule over SciPy's assignment solver."""

import itertools
import math
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from .bench import Bench, Figures, Line, faster, load, require

MOST_ROUNDS, LEAST_GAIN, NEARLY_EQUAL = 50, 1e-3, 0.9
SIGNS = np.array(list(itertools.product((1.0, -1.0), repeat=3)))
TIMED_STRIDE, CHECKED_STRIDE = 10, 100


class Fit(NamedTuple):
    distance: float
    turn: np.ndarray


def refined(fixed: np.ndarray, moving: np.ndarray, start: np.ndarray) -> Fit:
    """Keeps the hand of `start`. The clouds have unit norm, so overlap gives distance."""
    hand, fit = np.linalg.det(start), Fit(math.inf, start)
    for _ in range(MOST_ROUNDS):
        _, partners = linear_sum_assignment(cdist(fixed, moving @ fit.turn, "sqeuclidean"))
        left, overlaps, right = np.linalg.svd(moving[partners].T @ fixed)
        turn = left @ right
        if hand * np.linalg.det(turn) < 0:
            turn -= 2 * np.outer(left[:, 2], right[2])
            overlaps[2] *= -1
        before, fit = fit.distance, Fit(math.sqrt(max(0, 2 - 2 * overlaps.sum())), turn)
        if fit.distance >= (1 - LEAST_GAIN) * before:
            break
    return fit


def coarse_fit(fixed: np.ndarray, moving: np.ndarray) -> Fit:
    _, lengths, (fixed_axes, moving_axes) = np.linalg.svd([fixed, moving], full_matrices=False)
    counts = np.where((lengths[:, 1:] / lengths[:, :-1]).max(axis=0) > NEARLY_EQUAL, 3, 1)
    angles = list(itertools.product(*(np.arange(count) * np.pi / count for count in counts)))
    fits = (
        refined(fixed, moving, moving_axes.T * signs @ turn @ fixed_axes)
        for turn in Rotation.from_euler("ZX", angles).as_matrix()
        for signs in SIGNS
    )
    return min(fits, key=lambda fit: fit.distance)


class Case:
    """The clouds, pairs and spanning tree that device_benchmark wrote."""

    def __init__(self, folder: Path) -> None:
        bones = sorted((folder / "bones").iterdir(), key=lambda bone: int(bone.name))
        self.coarse = np.array([load(bone, "coarse") for bone in bones], dtype=float)
        self.fine = np.array([load(bone, "fine") for bone in bones], dtype=float)
        self.pairs = np.array(list(itertools.combinations(range(len(bones)), 2)))
        self.tree = load(folder, "tree")

    def coarse_fits(self, places: Iterable[int]) -> list[Fit]:
        return [coarse_fit(*self.coarse[self.pairs[place]]) for place in places]

    def fine_fits(self, places: Iterable[int], starts: list[Fit]) -> list[Fit]:
        return [
            refined(self.fine[first], self.fine[second], start.turn)
            for (first, second), start in zip(self.pairs[list(places)], starts, strict=True)
        ]


def ours(bench: Bench) -> Figures:
    """Where axes are nearly equal the two sides' starts differ by signs, so a few fits may too."""
    folder = bench.case("auto3dgm", *bench.collection("teeth").meshes.values(), threads=1)
    case = Case(folder)
    places, links = range(0, len(case.pairs), CHECKED_STRIDE), case.tree[::TIMED_STRIDE]
    fits = case.coarse_fits(places) + case.fine_fits(links, case.coarse_fits(links))
    found = np.r_[
        load(folder, "coarse_distances")[::CHECKED_STRIDE],
        load(folder, "fine_distances")[::TIMED_STRIDE],
    ]
    gaps = np.abs(found / [fit.distance for fit in fits] - 1)
    require("the share of distances that differ from SciPy's", float(np.mean(gaps > 1e-3)), 0.1)
    return {"seconds": float(load(folder, "cpu_seconds")), "bones": len(case.coarse)}


def peer(bench: Bench) -> Figures:
    case, stride = Case(bench.case_folder("auto3dgm")), 1 if bench.whole else TIMED_STRIDE
    places, links = range(0, len(case.pairs), stride), case.tree[::stride]
    starts = case.coarse_fits(links)
    began = time.process_time()
    case.coarse_fits(places)
    between = time.process_time()
    case.fine_fits(links, starts)
    fine = (time.process_time() - between) * len(case.tree) / len(links)
    return {"seconds": (between - began) * len(case.pairs) / len(places) + fine}


def lines(bench: Bench) -> list[Line]:
    mine = bench.kept("auto3dgm", "ours", lambda: ours(bench))
    theirs = bench.kept("auto3dgm", f"peer_{bench.extent}", lambda: peer(bench))
    note = "" if bench.whole else f", extrapolated from one pair in {TIMED_STRIDE}"
    work = f"auto3dgm on one core: {mine['bones']} teeth, all pairs at 64 points, the tree at 256"
    name = "the same over SciPy's assignment solver: {}" + note
    return [faster(work, mine["seconds"], name, theirs["seconds"], 5)]
