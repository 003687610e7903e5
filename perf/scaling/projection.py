"""Checks the cost model against runs that it has not seen, and projects it to a large job."""

from ..page import markdown_table
from .model import Model, Network
from .timings import CRITICAL, Timings, require_same_settings

BONES = 10_000
RANKS = [16, 64, 256, 1024, 4096]
FEWEST_RUNS = 6


def require_enough(runs: list[Timings]) -> None:
    require_same_settings(runs)
    sizes, layouts = {run.specimens for run in runs}, {run.ranks for run in runs}
    if len(runs) < FEWEST_RUNS or min(len(sizes), len(layouts)) < 3:
        raise SystemExit(
            f"The model needs {FEWEST_RUNS} runs, of three sizes and on three numbers of ranks: "
            "a strong and a weak study, for example."
        )
    if any(run.threads > 1 for run in runs):
        raise SystemExit("The model needs runs with one thread a rank.")


def check_table(runs: list[Timings], blind: list[Model], network: Network, cores: int) -> str:
    alone = {run.specimens: run.total(CRITICAL) for run in runs if run.ranks == 1}
    rows = []
    for run, model in zip(runs, blind, strict=True):
        size = run.specimens, run.ranks
        measured, predicted = run.total(CRITICAL), model.seconds(*size)
        share = alone.get(run.specimens, 0) / (run.ranks * measured)
        walls = [f"{run.total():.1f}", f"{model.seconds(*size, network):.1f}"]
        rows.append(
            [
                *(f"{count:,}" for count in size),
                *(f"{measured:.1f}", f"{share:.0%}" if share else ""),
                *(f"{predicted:.1f}", f"{predicted / measured - 1:+.0%}"),
                *(walls if run.ranks <= cores else ["shared cores", ""]),
            ]
        )
    path = ["critical path, s", "its efficiency", "predicted", "error"]
    return markdown_table(["bones", "ranks", *path, "wall, s", "predicted"], rows)


def projected_table(model: Model, blind: list[Model], network: Network) -> str:
    rows = []
    for ranks in RANKS:
        causes = model.causes(BONES, ranks, network)
        seconds = sum(causes.values())
        others = [other.seconds(BONES, ranks, network) for other in blind]
        stage, cause = max(causes, key=causes.__getitem__)
        rows.append(
            [
                f"{ranks:,}",
                f"{seconds:,.0f}",
                f"{min(others):,.0f} to {max(others):,.0f}",
                f"{model.seconds(BONES, 1) / (ranks * seconds):.0%}",
                f"`{stage}`: {cause}",
            ]
        )
    headings = ["ranks", "projected s", "with any one run left out", "efficiency", "largest part"]
    return markdown_table(headings, rows)


def limits_table(model: Model, network: Network) -> str:
    causes = model.causes(BONES, RANKS[-1], network)
    largest = sorted(causes.items(), key=lambda item: -item[1])[:6]
    total = sum(causes.values())
    return markdown_table(
        ["stage", f"what limits it on {RANKS[-1]:,} ranks", "projected s", "share"],
        [[f"`{stage}`", cause, f"{t:.1f}", f"{t / total:.0%}"] for (stage, cause), t in largest],
    )


def projection(runs: list[Timings], network: Network, cores: int) -> str:
    """Runs on more ranks than `cores` had to share them."""
    require_enough(runs)
    model = Model(runs)
    blind = [Model([other for other in runs if other is not run]) for run in runs]
    return "\n".join(
        [
            "**The cost model's check.** Each run is predicted by a model that was fitted to the "
            "other runs alone. The critical path is the run's length with a core for each rank "
            "and a free network.\n",
            check_table(runs, blind, network, cores),
            f"**A projection, not a measurement:** {BONES:,} bones on ranks of one core each, with "
            f"a latency of {network.latency * 1e6:g} µs and {network.bandwidth / 1e9:g} GB/s a "
            "rank. It leaves out starting MPI and waiting for the file system.\n",
            projected_table(model, blind, network),
            limits_table(model, network),
        ]
    )
