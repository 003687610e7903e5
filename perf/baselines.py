"""Confirms the results of one case of device_benchmark, and times the same work in PyTorch.

    build/perf/device_benchmark CASE cpu|cuda FOLDER
    python3 -m perf.baselines CASE cpu|cuda FOLDER

If the results agree, it prints both sides' figures and writes them to FOLDER/figures.json;
otherwise it fails. It needs NumPy and PyTorch 2. Timed work is eager and in full single precision,
as ours is. Memory is the allocator's peak on a GPU, and that of the whole process on the CPU.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor

from . import hsn_torch
from .arrays import Arrays

Figures = dict[str, float]


def seconds_per_call(call: Callable[[], object], device: str) -> float:
    """After warming up, doubles the number of calls until they last long enough."""

    def seconds(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        if device == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter() - start

    seconds(3 if device == "cuda" else 1)
    calls = 1
    while (total := seconds(calls)) < 0.5:
        calls *= 2
    return total / calls


def peak_bytes(device: str) -> float:
    if device == "cuda":
        return float(torch.cuda.max_memory_allocated())
    # Unlike getrusage(), this leaves out the memory of the process that started this one.
    return 1024 * float(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


def relative_error(found: Tensor, expected: Tensor) -> float:
    return float((found - expected).norm() / expected.norm().clamp(min=1e-30))


def require(what: str, error: float, allowed: float) -> None:
    print(f"{what}: off by {error:.1e}, and {allowed:.1e} is allowed")
    if not error <= allowed:  # So that a NaN fails.
        sys.exit(f"error: {what} disagrees with PyTorch")


class Step:
    """The exported training step, in PyTorch."""

    def __init__(self, case: Arrays) -> None:
        self.settings = case.part("settings")
        self.batch = hsn_torch.Batch(case)
        self.network = hsn_torch.Network(self.settings, self.batch.inputs.shape[2])
        self.parameters = case.tensor("parameters").requires_grad_()

    def losses_and_gradient(self) -> tuple[Tensor, Tensor]:
        losses = hsn_torch.losses(self.network, self.parameters, self.batch, self.settings)
        return losses.detach(), torch.autograd.grad(losses.sum(), self.parameters)[0]


def time_step(case: Arrays) -> Figures:
    step = Step(case)
    # A rate of zero costs the same, and keeps every step on the weights that are checked.
    adam = torch.optim.Adam([step.parameters], lr=0, fused=True)

    def take_step() -> None:
        _, step.parameters.grad = step.losses_and_gradient()
        adam.step()

    if case.device == "cuda":
        torch.cuda.reset_peak_memory_stats()  # Building the graphs is no part of a step.
    return {
        "baseline_seconds": seconds_per_call(take_step, case.device),
        "baseline_bytes": peak_bytes(case.device),
    }


def check_step(case: Arrays) -> None:
    """Holds each loss, the gradient and each layer's part of it to double-precision autograd."""
    exact = Step(Arrays(case.folder, case.device, torch.float64))
    losses, gradient = exact.losses_and_gradient()
    for name, ours, expected in zip(hsn_torch.LOSSES, case.tensor("losses"), losses, strict=True):
        require(f"the {name} loss", relative_error(ours, expected), 1e-4)
    baseline = Step(case).losses_and_gradient()[1]
    require("PyTorch's single-precision gradient", relative_error(baseline, gradient), 1e-3)
    require("the gradient", relative_error(case.tensor("gradient"), gradient), 1e-3)
    found, layers = exact.network.split(case.tensor("gradient")), exact.network.split(gradient)
    errors = {name: relative_error(found[name], layer) for name, layer in layers.items()}
    worst = max(errors, key=errors.__getitem__)
    require(f"the gradient's worst part, {worst}", errors[worst], 1e-2)


def step(case: Arrays) -> Figures:
    figures = time_step(case)  # First, since the CPU's peak of memory cannot be reset.
    check_step(case)
    return figures | {"bytes": case.number("bytes"), "timed_steps": case.number("timed_steps")}


def network_pass(case: Arrays) -> Figures:
    """The descriptors, and the parameters' gradient for a given gradient of theirs."""
    parts, d_descriptors = Step(case), case.tensor("d_descriptors")[None]

    def gradient() -> Tensor:
        f = parts.network.descriptors(parts.network.split(parts.parameters), parts.batch)
        return torch.autograd.grad(f, parts.parameters, d_descriptors)[0]

    require("the gradient", relative_error(case.tensor("gradient"), gradient()), 2e-3)
    return {
        "baseline_seconds": seconds_per_call(gradient, case.device),
        "baseline_bytes": peak_bytes(case.device),
        "bytes": case.number("bytes"),
        "edges": sum(len(level.load("links")) for level in case.part("shapes/0").parts("levels")),
    }


def solves(case: Arrays) -> Figures:
    """The baseline is given its systems assembled, while ours assembles them as it goes."""
    if case.device == "cuda":
        # potrfBatched and, with one right-hand side, potrsBatched.
        torch.backends.cuda.preferred_linalg_library("cusolver")
    values = case.tensor("values")[None]
    size = values.shape[1]
    grams = case.tensor("grams").view(-1, size, size)
    gaps = hsn_torch.spectral_gaps(values, values)
    # They are symmetric, and transposed they are in the column order that cuSOLVER wants.
    systems = hsn_torch.map_systems(grams, gaps, case.part("settings")).flatten(0, 1).mT
    sides = case.tensor("sides")[..., None]

    def solve() -> Tensor:
        return torch.cholesky_solve(sides, torch.linalg.cholesky_ex(systems).L)

    require("the solution", relative_error(case.tensor("solutions"), solve()[..., 0]), 1e-5)
    return {"baseline_seconds": seconds_per_call(solve, case.device)}


def nearest(case: Arrays) -> Figures:
    """With norms for two more columns, one product (cuBLAS on a GPU) gives squared distances."""
    clouds = case.tensor("clouds").unflatten(0, (int(case.number("pairs")), 2, -1))
    norms = clouds.square().sum(-1, keepdim=True)
    ones = torch.ones_like(norms[:, 0])
    first = torch.cat([clouds[:, 0], norms[:, 0], ones], dim=-1)
    second = torch.cat([-2 * clouds[:, 1], ones, norms[:, 1]], dim=-1)

    def search() -> Tensor:
        squares = first @ second.mT
        return torch.stack([squares.argmin(2), squares.argmin(1)], dim=1)

    def distances(indices: Tensor) -> Tensor:
        """Near ties may go either way, so these are compared in place of the indices."""
        matched = clouds.flip(1).gather(2, indices[..., None].expand_as(clouds))
        return (matched - clouds).norm(dim=-1)

    ours = distances(case.tensor("nearest").view(clouds.shape[:3]))
    require("the worst distance", float((ours / distances(search()) - 1).abs().max()), 1e-4)
    return {"baseline_seconds": seconds_per_call(search, case.device)}


def main() -> None:
    cases = {
        "step_default": step,
        "step_paper": step,
        "pass_paper": network_pass,
        "solves": solves,
        "nearest_1000": nearest,
        "nearest_12000": nearest,
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("case", choices=cases)
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    torch.set_float32_matmul_precision("highest")
    case = Arrays(options.folder, options.device, torch.float32)
    figures = json.dumps({"seconds": case.number("seconds")} | cases[options.case](case))
    print(figures)
    (options.folder / "figures.json").write_text(figures)


if __name__ == "__main__":
    main()
