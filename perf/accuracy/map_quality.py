"""How bijective and how consistent a run's functional maps are."""

import itertools
import math
from pathlib import Path

import h5py
import numpy as np

LEADING = 30
"""Round trips are judged on this many eigenfunctions: the last ones leak out of any finite map."""
MOST_CYCLES = 2000


def read_maps(analysis: h5py.File) -> dict[tuple[int, int], np.ndarray]:
    """By source and target."""
    maps = {}
    for number, specimen in analysis["specimens"].items():
        stored = specimen["maps"]
        for row, partner in enumerate(stored.get("partners", [])):
            size = math.isqrt(stored["to_partner"].shape[1])
            maps[int(number), int(partner)] = stored["to_partner"][row].reshape(size, size)
            maps[int(partner), int(number)] = stored["from_partner"][row].reshape(size, size)
    return maps


def cycle_error(maps: dict[tuple[int, int], np.ndarray]) -> float:
    """The mean of ‖C_ki C_jk C_ij - I‖ / ‖I‖ over the graph's triangles."""
    shapes = sorted({source for source, _ in maps})
    cycles = [(i, j, k) for i, j in maps for k in shapes if (j, k) in maps and (k, i) in maps]
    errors = [
        np.linalg.norm(
            maps[k, i][:LEADING] @ maps[j, k] @ maps[i, j][:, :LEADING] - np.eye(LEADING)
        )
        for i, j, k in itertools.islice(cycles, 0, None, 1 + len(cycles) // MOST_CYCLES)
    ]
    return float(np.mean(errors)) / math.sqrt(LEADING)


def map_quality(run: Path) -> dict[str, float]:
    with h5py.File(run / "analysis.h5") as analysis:
        coverage = float(np.mean(analysis["coverage/after"]))
        return {"coverage": coverage, "cycle error": cycle_error(read_maps(analysis))}
