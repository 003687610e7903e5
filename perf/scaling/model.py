"""The time of a run of n specimens on P ranks of one core each.

A stage's computing time is a sum of counts, each times a cost that is not negative. The counts
follow from how the stage divides its work. The costs are fitted to critical_cpu_seconds, which
holds even where the ranks shared cores. Collectives, and the busiest rank's bytes, are fitted in
the same way and priced for a stated network.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import nnls

from .timings import CRITICAL, Timings

Terms = dict[str, float]

WHOLE = "whole specimens a rank"
PAIRS = "pairs a rank"
BATCH = "the fixed training batch"
FIXED = "serial work of fixed size"
LINEAR = "serial work for each specimen"
COMPONENTS = "the eigenproblems of the principal components, each on one rank"
LATENCY = "the latency of collectives"
BYTES = "the busiest rank's bytes"

SPARSE_GRAPHS = {"align": (200, 40), "zoomout": (30, 6.5)}
"""Under `--pairs auto`: the most specimens that take all pairs, and then about how many pairs a
specimen has."""
WIDEST_TABLE = 3192
"""Of shape variables. Its eigenproblem grows with the specimens only until they are as many."""
AMONG_PARTNERS = {"register", "learn", "reregister", "zoomout"}
"""Their bulky traffic is with a rank's partners, and does not grow with the whole collection."""


@dataclass(frozen=True)
class Network:
    latency: float = 2e-6
    """Seconds a message."""
    bandwidth: float = 1e9
    """Bytes a second, for one rank."""

    def collective(self, ranks: int) -> float:
        """The ranks meet, swap sizes and then send: each up to log2(P) rounds. Half of the sizes
        travel in each round."""
        return math.log2(ranks) * (3 * self.latency + 4 * ranks / self.bandwidth)


def pair_count(stage: str, n: int, settings: dict[str, Any]) -> float:
    most_for_all, partners = SPARSE_GRAPHS[stage]
    return n * ((n - 1) / 2 if settings["pairs"] == "all" or n <= most_for_all else partners)


def training_groups(n: int, ranks: int, network: dict[str, int]) -> int:
    """How many groups the busiest rank takes in all steps, as TrainingSchedule lays them out."""
    groups = min(network["groups_per_step"], max(2, n // (2 * network["group_size"])))
    steps = min(network["steps"], math.ceil(n * (n - 1) / 2 * network["epochs"] / groups))
    return steps * math.ceil(groups / ranks)


def counts(stage: str, n: int, ranks: int, settings: dict[str, Any]) -> Terms:
    """Serial work is the root's alone, or is repeated by every rank: both take as long."""
    terms: Terms = {WHOLE: math.ceil(n / ranks), FIXED: 1, LINEAR: n}
    if stage in SPARSE_GRAPHS:
        terms[PAIRS] = math.ceil(pair_count(stage, n, settings) / ranks)
    if stage == "learn":
        terms[BATCH] = training_groups(n, ranks, settings["network"])
    if stage == "write":
        terms[COMPONENTS] = min(n, WIDEST_TABLE) ** 2
    return terms


def busiest_bytes(run: Timings, stage: str) -> float:
    return max(run.of(stage, "max_bytes_sent"), run.of(stage, "max_bytes_received"))


def fit_costs(terms: list[Terms], measured: list[float]) -> Terms:
    """Least squares of the relative errors, so that short runs count as much as long ones."""
    values = np.array(measured)
    weights = 1 / np.maximum(values, 1e-3)  # timings.csv is rounded to this.
    design = np.array([list(row.values()) for row in terms]) * weights[:, None]
    scales = np.linalg.norm(design, axis=0)
    costs = nnls(design / scales, values * weights, maxiter=1000)[0] / scales
    return dict(zip(terms[0], map(float, costs), strict=True))


class StageModel:
    def __init__(self, stage: str, runs: list[Timings]) -> None:
        self.stage, self.settings = stage, runs[0].settings

        def fit(some: list[Timings], measure: Callable[[Timings], float], *only: str) -> Terms:
            rows = [counts(stage, run.specimens, run.ranks, self.settings) for run in some]
            chosen = [{name: row[name] for name in row if name in only or not only} for row in rows]
            return fit_costs(chosen, [measure(run) for run in some])

        talking = [run for run in runs if run.ranks > 1]
        self.computing = fit(runs, lambda run: run.of(stage, CRITICAL))
        self.collectives = fit(talking, lambda run: run.of(stage, "collectives"), FIXED, LINEAR)
        # Two ranks already hold half of what they need, so their traffic is unlike that of many.
        many = [run for run in talking if run.ranks > 2] or talking
        growth = BATCH if stage in AMONG_PARTNERS else LINEAR
        self.traffic = fit(many, lambda run: busiest_bytes(run, stage), WHOLE, FIXED, growth)

    def priced(self, costs: Terms, n: int, ranks: int) -> Terms:
        terms = counts(self.stage, n, ranks, self.settings)
        return {name: cost * terms[name] for name, cost in costs.items()}

    def seconds(self, n: int, ranks: int, network: Network | None) -> Terms:
        """By cause. With no network, the computing alone."""
        causes = self.priced(self.computing, n, ranks)
        if network and ranks > 1:
            calls = sum(self.priced(self.collectives, n, ranks).values())
            causes[LATENCY] = calls * network.collective(ranks)
            causes[BYTES] = sum(self.priced(self.traffic, n, ranks).values()) / network.bandwidth
        return causes


class Model:
    def __init__(self, runs: list[Timings]) -> None:
        stages = dict.fromkeys(stage for run in runs for stage in run.stages)
        self.stages = [StageModel(stage, runs) for stage in stages]

    def causes(self, n: int, ranks: int, network: Network | None) -> dict[tuple[str, str], float]:
        """Seconds, by stage and cause."""
        return {
            (model.stage, cause): seconds
            for model in self.stages
            for cause, seconds in model.seconds(n, ranks, network).items()
        }

    def seconds(self, n: int, ranks: int, network: Network | None = None) -> float:
        return sum(self.causes(n, ranks, network).values())
