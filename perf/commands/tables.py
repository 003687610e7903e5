"""The figures as Markdown."""

import os

from ..page import markdown_table, processor
from .bench import Figures
from .cases import STEPS, Case

STEP_TITLES = {
    "report": "of which the report, and its size",
    "landmarks": "`landmarks`, from two templates",
    "map": "`map`, one pair",
    "project": "`project`, a tenth as many new bones, or one",
}


def seconds_text(seconds: float) -> str:
    return f"{seconds:.{2 if seconds < 1 else 1 if seconds < 20 else 0}f} s"


def cost_cell(figures: Figures) -> str:
    if "peak_mib" not in figures:
        return f"{seconds_text(figures['seconds'])}, {figures['bytes'] / 1e6:.1f} MB"
    return f"{seconds_text(figures['seconds'])}, {figures['peak_mib']:,.0f} MiB"


def commands_table(start: Figures, cases: dict[Case, dict[str, Figures]]) -> str:
    headings = [f"{c.bones:,} bones of {c.vertices:,} vertices, {c.settings}" for c in cases]
    rows = [
        [STEP_TITLES.get(step, f"`{step}`"), *(cost_cell(steps[step]) for steps in cases.values())]
        for step in STEPS
    ]
    return (
        f"Wall time and peak memory on {len(os.sched_getaffinity(0))} cores of {processor()}, "
        f"without mpirun. Starting and ending take {seconds_text(start['seconds'])} of each.\n\n"
        + markdown_table(["", *headings], rows)
    )


def reader_cell(figures: Figures) -> str:
    seconds = figures["seconds"]
    rates = f"{figures['bytes'] / seconds / 1e6:,.0f}, {figures['vertices'] / seconds / 1e6:.1f}"
    if "peer_seconds" in figures:
        return f"{rates} ({figures['peer_seconds'] / seconds:.1f} times)"
    return rates


def readers_table(by_size: dict[int, dict[str, Figures]]) -> str:
    largest = by_size[max(by_size)]
    rows = [
        [
            title,
            *(reader_cell(formats[title]) for formats in by_size.values()),
            f"{figures['peak_mib']:,.0f} MiB",
        ]
        for title, figures in largest.items()
    ]
    return (
        "Readers, on one core: MB a second, millions of vertices a second and, in brackets, the "
        "speed beside trimesh without its processing.\n\n"
        + markdown_table(["format", *(f"{n:,} vertices" for n in by_size), "peak memory"], rows)
    )
