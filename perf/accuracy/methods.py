"""The table's methods, and how one of them is measured on one collection with one seed."""

import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import protocol, rivals
from .collection import Collection, sample_of_halves
from .map_quality import map_quality
from .program import Landmarks, Program
from .results import Result

FAST = 'preset = "fast"\n'
DEFAULT = 'preset = "default"\n'
INTRINSIC = FAST + "anchored = false\n"
NO_LOOP = "zoomout.first_size = 70\n"
NO_BENDING = "registration.levels = 1\nregistration.stiffness = 1.0\n"
POSES_ONLY = (
    FAST + NO_BENDING + "eigenpairs = 20\npanel.members = 1\n"
    "zoomout.first_size = 10\nzoomout.last_size = 10\n"
)


@dataclass(frozen=True)
class Method:
    settings: str = POSES_ONLY
    carry: rivals.Carry | None = None
    """How a rival carries landmarks after the run. Without it, `morphvq landmarks` does."""
    variables: tuple[str, ...] = ("conformal", "dense")
    every_seed: bool = False
    subsets_only: bool = False
    samples_targets: bool = False


METHODS = {
    "rigid": Method(carry=rivals.rigid, variables=()),
    "auto3dgm": Method(carry=rivals.auto3dgm, variables=("pseudolandmarks",)),
    "wks": Method(INTRINSIC + 'fixed_descriptors = "wks"\n', carry=rivals.point_map),
    "cpd": Method(carry=rivals.coherent_point_drift, variables=(), samples_targets=True),
    "cpd-dense": Method(
        carry=partial(rivals.coherent_point_drift, count=1000, sparse=False),
        variables=(),
        samples_targets=True,
    ),
    "paper": Method('preset = "paper"\n', carry=rivals.point_map, subsets_only=True),
    "fast": Method(FAST, every_seed=True),
    "fast-no-bending": Method(FAST + NO_BENDING),
    "fast-no-zoomout": Method(FAST + NO_LOOP),
    "fast-panel-of-one": Method(FAST + "panel.members = 1\n"),
    "default": Method(DEFAULT, every_seed=True),
    "default-no-zoomout": Method(DEFAULT + NO_LOOP),
}


def score(
    method: Method, collection: Collection, run: Path, transfer: protocol.Transfer, sample: int
) -> Result:
    targets = list(collection.truth)
    if method.samples_targets:
        targets = sample_of_halves(collection.even, collection.odd, sample)
    result = Result(even=collection.even, odd=collection.odd)
    result.figures["one"] = protocol.landmark_errors(transfer, collection, 1, targets)
    result.figures["five"] = protocol.landmark_errors(transfer, collection, 5, targets)
    if collection.name == "skulls":
        result.figures["rmse"] = protocol.tutorial_rmse(transfer, collection)
    for kind in method.variables:
        scores = protocol.read_scores(run, kind)
        result.correlations[kind] = protocol.manual_correlation(scores, collection)
        if "genus" not in result.figures:
            result.figures["genus"] = protocol.genus_hits(scores, collection)
    return result


def measure(
    name: str, collection: Collection, seed: int, program: Program, work: Path, sample: int
) -> Result:
    """The run for poses is shared, and stays. The others are large, and go once scored."""
    method = METHODS[name]
    shared = method.settings == POSES_ONLY
    run = work / "runs" / f"{collection.name}_{'poses' if shared else name}_{seed}"
    cost = program.run(list(collection.meshes.values()), f"{method.settings}seed = {seed}\n", run)

    def by_program(templates: list[str], _targets: list[str]) -> Landmarks:
        return program.transfer(run, {given: collection.truth[given] for given in templates})

    if method.carry:
        rival = rivals.Rival(method.carry, run, collection.truth)
        start = time.process_time()
        result = score(method, collection, run, rival.transfer, sample)
        result.seconds_a_pair = (time.process_time() - start) / len(rival.estimates)
    else:
        result = score(method, collection, run, by_program, sample)
    if not shared:
        result.maps = map_quality(run)
        program.discard(run)
    result.cpu_seconds, result.peak_mib = cost.cpu_seconds, cost.peak_mib
    return result
