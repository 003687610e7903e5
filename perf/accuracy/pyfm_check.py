"""Checks the paper preset's Limit Shape, ICSM weights and shape differences against pyFM's.

Both start from the same maps and bases of a dozen teeth. Eigenvectors have no fixed sign, so it
compares the distances between specimens.
"""

import argparse
import contextlib
import io
import itertools
import tempfile
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import scipy.linalg
from pyFM.FMN import FMN
from pyFM.mesh import TriMesh
from scipy.spatial.distance import pdist

from .collection import load_collection
from .program import Program

FIRST_SIZE, LAST_SIZE, STEP, LATENT_SHARE, SAMPLES = 30, 70, 2, 0.9, 1000
# Any starting maps will do, so a small network makes them.
SETTINGS = """preset = "paper"
vertices = 3000
network.points = [600, 240, 60, 20]
network.widths = [16, 16, 16, 16]
network.neighbours = 32
network.vector_heat = false
network.commuted_descriptors = 4
"""
LEAST_CORRELATION = {FIRST_SIZE: 0.999, FIRST_SIZE + STEP: 0.99}
"""By size. Later steps magnify a few changed nearest neighbours, so they are only reported."""


@dataclass(frozen=True)
class Stored:
    meshes: list[TriMesh]
    maps: dict[tuple[int, int], np.ndarray]
    distances: list[np.ndarray]
    """Between the area operators, and between the conformal ones."""


@dataclass(frozen=True)
class Variant:
    name: str
    weights: str = "icsm"
    round_trips: bool = False
    """A cycle i, j, k costs C_ki C_jk C_ij - I. pyFM multiplies in the opposite order."""
    by_degree: bool = False
    """Solve W y = mu (degree x I) y, and then orthonormalise."""


EQUIVALENT = Variant("both departures", round_trips=True, by_degree=True)
VARIANTS = [
    Variant("pyFM as it is"),
    Variant("cycles as round trips", round_trips=True),
    Variant("scaled by degree", by_degree=True),
    EQUIVALENT,
    Variant("control: equal weights", weights="adjacency"),
]


def operator_distances(operators: list[tuple[np.ndarray, np.ndarray]]) -> list[np.ndarray]:
    return [pdist([pair[kind].ravel() for pair in operators]) for kind in (0, 1)]


def read_mesh(specimen: h5py.Group) -> TriMesh:
    mesh = TriMesh(specimen["surface/mesh/vertices"][()], specimen["surface/mesh/faces"][()])
    mesh.eigenvalues = specimen["basis/values"][()].ravel().astype(float)
    mesh.eigenvectors = specimen["basis/vectors"][()].astype(float)
    return mesh


def read_run(run: Path, size: int) -> Stored:
    with h5py.File(run / "analysis.h5") as analysis:
        specimens = [analysis[f"specimens/{i}"] for i in range(len(analysis["input/names"]))]
        maps = {}
        for i, stored in enumerate(specimen["maps"] for specimen in specimens):
            for row, j in enumerate(stored["partners"][()].tolist()):
                maps[i, j] = stored["to_partner"][row].reshape(size, size).astype(float)
                maps[j, i] = stored["from_partner"][row].reshape(size, size).astype(float)
        operators = [
            (s["variables/area_difference"][()], s["variables/conformal_difference"][()])
            for s in specimens
        ]
        return Stored([read_mesh(s) for s in specimens], maps, operator_distances(operators))


def find_limit_shape(network: FMN, variant: Variant) -> None:
    size, count = network.M, network.n_meshes
    latent_size = int(LATENT_SHARE * size)
    maps = network.maps
    if variant.round_trips:  # The product of the transposes is the transposed round trip.
        network.maps = {edge: fmap.T for edge, fmap in maps.items()}
    network.set_weights(weight_type=variant.weights)
    network.maps = maps
    network.compute_W()
    if variant.by_degree:
        weights = network.weights.toarray()
        degrees = np.diag(np.repeat(weights.sum(axis=0) + weights.sum(axis=1), size))
        lowest = scipy.linalg.eigh(
            network.W.toarray(), degrees, subset_by_index=(0, latent_size - 1)
        )[1]
        network.CLB = (count**0.5 * np.linalg.qr(lowest)[0]).reshape(count, size, latent_size)
    network.compute_CCLB(latent_size, verbose=False)
    network.cclb_eigenvalues[0] = 0  # Or pyFM would invert the constant's rounding error.


def refine(start: Stored, variant: Variant, last_size: int) -> dict[int, list[np.ndarray]]:
    """pyFM's steps, without the one that replaces a map of each pair by the other's transpose."""
    with contextlib.redirect_stdout(io.StringIO()):
        network = FMN(start.meshes, start.maps)
    network.set_subsample(np.tile(np.arange(SAMPLES), (network.n_meshes, 1)))
    distances = {}
    for size in range(FIRST_SIZE, last_size + 1, STEP):
        if size > FIRST_SIZE:
            network.compute_p2p(complete=False)
            network.compute_maps(size, complete=False)
        find_limit_shape(network, variant)
        distances[size] = operator_distances([network.get_CSD(i) for i in range(network.n_meshes)])
    return distances


def run_to_sizes(program: Program, meshes: list[Path], sizes: list[int]) -> dict[int, Stored]:
    """The runs share one folder, and with it one trained network."""
    stored = {}
    with tempfile.TemporaryDirectory() as scratch:
        run, config = Path(scratch) / "run", Path(scratch) / "settings.toml"
        for size in sizes:
            config.write_text(f"{SETTINGS}zoomout.last_size = {size}\n")
            program.call("run", *meshes, "-o", run, "--config", config)
            stored[size] = read_run(run, size)
    return stored


def compare(ours: list[np.ndarray], theirs: list[np.ndarray]) -> tuple[float, str]:
    """The lesser correlation, and for each operator "r, root mean square relative difference"."""
    pairs = list(zip(ours, theirs, strict=True))
    correlations = [float(np.corrcoef(a, b)[0, 1]) for a, b in pairs]
    gaps = [np.linalg.norm(a - b) / np.linalg.norm(b) for a, b in pairs]
    cells = (f"{r:.5f}, {gap:.2%}" for r, gap in zip(correlations, gaps, strict=True))
    return min(correlations), " | ".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", type=Path, help="the folder of the collections")
    parser.add_argument("--program", type=Path, default=Path("build/morphvq"))
    parser.add_argument("--whole", action="store_true", help="also the whole loop, which is slow")
    options = parser.parse_args()
    program = Program(options.program.resolve())
    teeth = load_collection("teeth-12", options.data, Path(), program)
    sizes = [*LEAST_CORRELATION, *([LAST_SIZE] if options.whole else [])]
    ours = run_to_sizes(program, list(teeth.meshes.values()), sizes)

    print("| size | pyFM with | area | conformal |\n|---|---|---|---|")
    theirs = {
        variant: refine(ours[FIRST_SIZE], variant, sizes[-1 if variant is EQUIVALENT else 1])
        for variant in VARIANTS
    }
    disagree = []
    for size, variant in itertools.product(sizes, VARIANTS):
        if size in theirs[variant]:
            correlation, cells = compare(ours[size].distances, theirs[variant][size])
            print(f"| {size} | {variant.name} | {cells} |")
            if variant is EQUIVALENT and not correlation >= LEAST_CORRELATION.get(size, -1):
                disagree.append(size)
    if disagree:
        raise SystemExit(f"morphvq and pyFM disagree at sizes {disagree}")


if __name__ == "__main__":
    main()
