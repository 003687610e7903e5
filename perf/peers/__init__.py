"""Measures morphvq's speed beside other programs: see docs/performance.md."""

import importlib
import os

BLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
"""A site may set these for an old OpenBLAS. They can halve the speed of the peers' new ones."""


def load_peers_blas() -> None:
    """A BLAS reads its settings as it loads. They then return, for morphvq's own."""
    overrides = {name: os.environ.pop(name) for name in BLAS_OVERRIDES if name in os.environ}
    importlib.import_module("scipy.linalg")
    os.environ.update(overrides)


load_peers_blas()
