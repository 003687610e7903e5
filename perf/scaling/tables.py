"""The measured tables."""

from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist

from ..page import ROOT, markdown_table
from .bench import Bench, Work
from .timings import Timings, read_rows, require_same_settings


def on_ranks(count: int) -> str:
    return f"{count:,} rank{'s' if count > 1 else ''}"


def stage_table(runs: dict[str, Timings], cell: str, last_rows: list[list[str]]) -> str:
    """Stages down, runs across. `cell` formats a stage's seconds, or its milliseconds a bone."""
    require_same_settings(list(runs.values()))

    def row(name: str, times: list[float]) -> list[str]:
        sizes = (run.specimens for run in runs.values())
        pairs = zip(times, sizes, strict=True)
        return [name, *(cell.format(seconds=t, each=1000 * t / n) for t, n in pairs)]

    stages = dict.fromkeys(stage for run in runs.values() for stage in run.stages)
    rows = [row(f"`{stage}`", [run.of(stage) for run in runs.values()]) for stage in stages]
    rows.append(row("all", [run.total() for run in runs.values()]))
    return markdown_table(["stage", *runs], rows + last_rows)


def layout_table(bench: Bench, work: Work) -> str:
    cores = bench.cores
    counts = sorted({2**power for power in range(cores.bit_length())} | {cores})
    runs = {on_ranks(count): bench.timings(work, count) for count in counts}
    runs[f"no mpirun, {cores} threads"] = bench.timings(work, None)
    alone = runs[on_ranks(1)]
    gains = [alone.total() / run.total() for run in runs.values()]
    shares = [
        gain / (run.ranks * run.threads) for gain, run in zip(gains, runs.values(), strict=True)
    ]
    last_rows = [
        ["speed-up", *(f"{gain:.2f}" for gain in gains)],
        ["efficiency", *(f"{share:.0%}" for share in shares)],
    ]
    ceiling = sum(alone.total() / run.total() for run in bench.side_by_side(work))
    return (
        f"**Ranks and threads.** Seconds for {alone.specimens} bones (`{work.name}`). "
        f"{cores} separate runs of one rank, all at once, get through {ceiling:.2f} times the "
        "work of one alone, which is the speed-up that the hardware allows.\n\n"
        + stage_table(runs, "{seconds:.1f}", last_rows)
    )


def size_table(bench: Bench, works: list[Work], title: str) -> str:
    runs = [bench.timings(work, bench.cores) for work in works]
    costs = [run.total() / run.specimens for run in runs]
    last_rows = [
        ["whole run, seconds", *(f"{run.total():,.0f}" for run in runs)],
        ["cost a bone, against the first", *(f"{cost / costs[0]:.2f}" for cost in costs)],
        ["peak MiB of the largest rank", *(f"{run.peak_mib():,.0f}" for run in runs)],
    ]
    settings = runs[0].settings
    return (
        f"**{title}** Milliseconds a synthetic bone of {settings['vertices']:,} vertices, under "
        f"`{settings['preset']}`, on {on_ranks(bench.cores)}.\n\n"
        + stage_table({f"{run.specimens:,} bones": run for run in runs}, "{each:.1f}", last_rows)
    )


def distances(scores: Path) -> np.ndarray:
    rows = sorted(read_rows(scores), key=lambda row: row["specimen"])
    return pdist([[float(row[name]) for name in row if name != "specimen"] for row in rows])


def least_correlation(run: Path, reference: Path) -> tuple[float, str]:
    """Of the distances between specimens, with the kind of variable that agrees worst."""
    return min(
        (np.corrcoef(distances(file), distances(run / "scores" / file.name))[0, 1], file.stem)
        for file in (reference / "scores").glob("*.csv")
    )


def agreement_table(bench: Bench, cases: list[tuple[Work, int]]) -> str:
    rows = []
    for work, ranks in cases:
        r, kind = least_correlation(bench.kept(work, ranks), bench.kept(work, 1))
        rows.append([str(work.meshes), str(ranks), f"{r:.6f}", f"`{kind}`"])
    return (
        "**Agreement with one rank.** The correlation of the distances between specimens, for the "
        "kind of variable that agrees worst. It should reach 0.998.\n\n"
        + markdown_table(["bones", "ranks", "r", "kind"], rows)
    )


def memory_table(bench: Bench, work: Work, counts: list[int]) -> str:
    runs = [bench.timings(work, count) for count in counts]
    rows = [
        [str(run.ranks), f"{run.of('zoomout', 'peak_mib'):,.0f}", f"{run.peak_mib():,.0f}"]
        for run in runs
    ]
    return (
        f"**All pairs.** Peak MiB of the largest rank, for {work.meshes} synthetic bones under "
        f"`{' '.join(work.options).replace(f'{ROOT}/', '')}`.\n\n"
        + markdown_table(["ranks", "up to the end of `zoomout`", "whole run"], rows)
    )
