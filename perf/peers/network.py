"""The paper's network, forward and backward, beside PyTorch."""

from .bench import Bench, Line, duration, faster, times, verdict

MIB = 2**20
AUTHORS_SECONDS, AUTHORS_MIB = 29, 5 * 1024
"""Quoted, for two cores. The authors' code is no part of this project, and is not run."""


def lines(bench: Bench) -> list[Line]:
    figures = bench.kept("network", "both", lambda: bench.beside_torch("pass_paper"))
    seconds, mib = figures["seconds"], figures["bytes"] / MIB
    work = f"HSN forward and backward: 17 blocks, 2,000 points, {figures['edges']:,.0f} edges"
    ours = f"{duration(seconds)}, {mib:.0f} MiB"
    peer = f"our batched PyTorch version: {{}}, {figures['baseline_bytes'] / MIB:.0f} MiB"
    return [
        faster(work, seconds, peer, figures["baseline_seconds"], 3)._replace(ours=ours),
        Line(
            "The same",
            ours,
            f"the authors' code: {AUTHORS_SECONDS} s, {AUTHORS_MIB} MiB; quoted, not measured here",
            f"{times(AUTHORS_SECONDS / seconds)} as fast, in 1/{AUTHORS_MIB / mib:.0f} the memory",
            "100 times, in 1/20",
            verdict(100 * seconds <= AUTHORS_SECONDS and 20 * mib <= AUTHORS_MIB),
        ),
    ]
