"""Plots a strong or a weak scaling study, from the timings.csv of its runs."""

import argparse
from pathlib import Path

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, NullLocator, PercentFormatter

from ..page import markdown_table
from .timings import Timings, read_runs

SHARES = {
    "mean_seconds": "working",
    "waiting_seconds": "waiting for slower ranks",
    "communication_seconds": "communicating",
}


def cores_of(runs: list[Timings]) -> list[int]:
    return [run.ranks * run.threads for run in runs]


def ideal_seconds(runs: list[Timings]) -> list[float]:
    """If a specimen cost as many core-seconds as in the first run."""
    cores = cores_of(runs)
    cost = runs[0].total() * cores[0] / runs[0].specimens
    return [cost * run.specimens / count for run, count in zip(runs, cores, strict=True)]


def efficiencies(runs: list[Timings]) -> list[float]:
    return [ideal / run.total() for ideal, run in zip(ideal_seconds(runs), runs, strict=True)]


def title_of(runs: list[Timings]) -> str:
    cores = cores_of(runs)
    if len(set(cores)) < max(2, len(runs)):
        raise SystemExit("A study needs two runs or more, each on its own number of cores.")
    if len({run.specimens for run in runs}) == 1:
        return f"Strong scaling: {runs[0].specimens:,} specimens"
    loads = {run.specimens / count for run, count in zip(runs, cores, strict=True)}
    if len(loads) > 1:
        raise SystemExit("These runs have neither the same specimens, nor as many for each core.")
    return f"Weak scaling: {loads.pop():g} specimens a core"


def plot_times(axes: Axes, runs: list[Timings]) -> None:
    cores = cores_of(runs)
    axes.plot(cores, [run.total() for run in runs], "ko-", linewidth=2.5, label="whole run")
    axes.plot(cores, ideal_seconds(runs), "k:", label="ideal")
    colours = [*colormaps["tab20"].colors[::2], *colormaps["tab20"].colors[1::2]]
    for stage, colour in zip(runs[0].stages, colours, strict=False):
        axes.plot(cores, [run.of(stage) for run in runs], ".-", color=colour, label=stage)
    axes.set(title="Time", ylabel="seconds", yscale="log")
    axes.yaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize="small", frameon=False)


def plot_efficiency(axes: Axes, runs: list[Timings]) -> None:
    cores = cores_of(runs)
    axes.plot(cores, efficiencies(runs), "ko-")
    axes.axhline(1, color="k", linestyle=":")
    axes.set(title="Efficiency, against the first run", ylim=(0, 1.1 * max(efficiencies(runs))))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def plot_shares(axes: Axes, runs: list[Timings]) -> None:
    shares = [[run.total(column) / run.total() for run in runs] for column in SHARES]
    axes.stackplot(cores_of(runs), shares, labels=SHARES.values())
    axes.set(title="A rank's time, on average", ylim=(0, 1), xmargin=0)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="lower left", fontsize="small")


def plot_memory(axes: Axes, runs: list[Timings]) -> None:
    peaks = [run.peak_mib() for run in runs]
    axes.plot(cores_of(runs), peaks, "ko-")
    axes.set(title="Peak memory of the largest rank", ylabel="MiB", ylim=(0, 1.1 * max(peaks)))


def study_figure(runs: list[Timings]) -> Figure:
    figure = Figure(figsize=(11, 8), layout="constrained")
    figure.suptitle(f"{title_of(runs)}, preset {runs[0].settings['preset']}", fontsize="x-large")
    plots = [plot_times, plot_efficiency, plot_shares, plot_memory]
    for plot, axes in zip(plots, figure.subplots(2, 2).flat, strict=True):
        axes.set_xscale("log", base=2)
        plot(axes, runs)
        axes.set_xlabel("cores")
        axes.set_xticks(cores_of(runs), [f"{count:,}" for count in cores_of(runs)])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.grid(alpha=0.3)
    return figure


def study_table(runs: list[Timings]) -> str:
    rows = [
        [*map(str, (run.ranks, run.threads, run.specimens)), f"{run.total():.1f}", f"{share:.0%}"]
        for run, share in zip(runs, efficiencies(runs), strict=True)
    ]
    return markdown_table(["ranks", "threads", "specimens", "seconds", "efficiency"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m perf.scaling.plot", description=__doc__)
    add = parser.add_argument
    add("folders", metavar="STUDY", nargs="+", type=Path, help="a study's folder, or its runs")
    add("-o", "--output", type=Path, help="a .png, .pdf or .svg; STUDY/scaling.png by default")
    options = parser.parse_args()
    runs = read_runs(options.folders)
    picture = options.output or options.folders[0] / "scaling.png"
    study_figure(runs).savefig(picture, dpi=120)
    print(f"{study_table(runs)}\nThe plots are in {picture}")


if __name__ == "__main__":
    main()
