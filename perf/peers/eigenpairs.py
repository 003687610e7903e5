"""A mandible's eigenbasis beside ARPACK's, which is given its matrices ready made."""

import time

import numpy as np
from pyFM.mesh.laplacian import cotangent_weights, dia_area_mat
from scipy.sparse import diags_array
from scipy.sparse.linalg import eigsh

from .bench import Bench, Figures, Line, faster, load, require

TOLERANCE = 1e-6
"""Ours. SciPy's default is the machine's precision, which takes it longer."""
TRIES = 3


def both(bench: Bench) -> Figures:
    mesh = next(iter(bench.collection("mandibles").meshes.values()))
    folder = bench.case("eigenpairs", mesh, threads=1)
    vertices, faces = load(folder, "mesh/vertices"), load(folder, "mesh/faces")
    values, vectors = load(folder, "basis/values"), load(folder, "basis/vectors")
    mass = dia_area_mat(vertices, faces).diagonal()
    # The standard problem spares ARPACK its products with the mass matrix.
    scale = diags_array(mass**-0.5)
    matrix = (scale @ cotangent_weights(vertices, faces) @ scale).tocsc()
    began = time.process_time()
    for _ in range(TRIES):
        expected, modes = eigsh(matrix, len(values), sigma=-1 / mass.sum(), tol=TOLERANCE)
    seconds = (time.process_time() - began) / TRIES
    require("the error of an eigenvalue", np.abs(values - expected).max() / expected[-1], 1e-5)
    cosines = np.linalg.svd(modes.T @ (mass[:, None] ** 0.5 * vectors), compute_uv=False)
    require("the gap between the eigenspaces", np.abs(1 - cosines).max(), 1e-4)
    return {"seconds": float(load(folder, "cpu_seconds")), "peer_seconds": seconds}


def lines(bench: Bench) -> list[Line]:
    figures = bench.kept("eigenpairs", "both", lambda: both(bench))
    work = "100 eigenpairs of 12,000 vertices, on one core"
    peer = "SciPy's `eigsh`, shift and invert: {}"
    return [faster(work, figures["seconds"], peer, figures["peer_seconds"], 2)]
