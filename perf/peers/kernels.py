"""The two kernels that are matrix products at heart, beside the same cores' best SGEMM rate."""

import timeit

import numpy as np
from threadpoolctl import threadpool_limits

from .bench import Bench, Figures, Line, load, require, verdict

LEAST_SHARE = 0.7


def sgemm(bench: Bench) -> Figures:
    """The best of several sizes and tries, by NumPy's BLAS."""

    def rate(size: int) -> float:
        a, b, c = np.random.default_rng(0).random((3, size, size), dtype=np.float32)
        return 2 * size**3 / min(timeit.repeat(lambda: np.matmul(a, b, c), number=1, repeat=5))

    with threadpool_limits(bench.cores):
        return {"rate": max(rate(size) for size in (512, 1024, 2048, 3072))}


def nearest(bench: Bench) -> Figures:
    """The clouds are Gaussian in all of their dimensions, so no tile of distances is skipped."""
    seconds = bench.beside_torch("nearest_1000")["seconds"]
    folder = bench.case_folder("nearest_1000")
    pairs, (rows, dimensions) = int(load(folder, "pairs")), load(folder, "clouds").shape
    points = rows / (2 * pairs)
    return {"rate": 2 * pairs * points**2 * dimensions / seconds}


def products(bench: Bench) -> Figures:
    """Without neighbours, each pass multiplies a stream by its own filter of the innermost ring."""
    folder = bench.case("products", threads=bench.cores)
    x, d_x = load(folder, "x"), load(folder, "d_x")
    width = 2 * x.shape[1]
    filters = load(folder, "filter").reshape(2, 2, -1, width, width)[[0, 1], [0, 1], 0]
    expected = (x.reshape(-1, 2, width).swapaxes(0, 1) @ filters @ filters).swapaxes(0, 1)
    error = np.linalg.norm(d_x.ravel() - expected.ravel()) / np.linalg.norm(expected)
    require("the relative error of the convolution's products", float(error), 1e-5)
    return {"rate": float(load(folder, "flops") / load(folder, "seconds"))}


def lines(bench: Bench) -> list[Line]:
    best = bench.kept("kernels", "sgemm", lambda: sgemm(bench))["rate"]

    def line(work: str, figures: Figures) -> Line:
        return Line(
            work,
            f"{figures['rate'] / 1e9:.0f} GFLOP/s",
            f"SGEMM in NumPy: {best / 1e9:.0f} GFLOP/s",
            f"{figures['rate'] / best:.0%}",
            f"{LEAST_SHARE:.0%}",
            verdict(figures["rate"] >= LEAST_SHARE * best),
        )

    return [
        line(
            "Fused nearest neighbours, both ways: 1,000 points in 62 dimensions",
            bench.kept("kernels", "nearest", lambda: nearest(bench)),
        ),
        line(
            "The convolution's products, forward and backward: 16 channels",
            bench.kept("kernels", "products", lambda: products(bench)),
        ),
    ]
