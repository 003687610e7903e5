"""Turns the finished rows into the table of docs/accuracy.md."""

import numpy as np

from ..page import markdown_table
from .results import Row

REFERENCE = "fast"
RESAMPLES = 10_000
HEADINGS = [
    "collection",
    "method",
    "one / five templates",
    "seeds: SD",
    "one, even",
    "one, odd",
    "five, even",
    "five, odd",
    "genus",
    "r",
    "coverage / cycle error",
    "tutorial RMSE",
    "CPU s",
]


def totals(row: Row, figure: str, names: list[str]) -> np.ndarray:
    """(specimens, 2): the sum and the number of each one's values, over draws and seeds."""
    values = [[v for result in row.values() for v in result.figures[figure][n]] for n in names]
    return np.array([(sum(some), len(some)) for some in values])


def pooled_mean(sums: np.ndarray) -> np.ndarray:
    return sums[..., 0].sum(axis=-1) / sums[..., 1].sum(axis=-1)


def paired_interval(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """The 95% bootstrap interval of the difference, with the same specimens drawn for both."""
    drawn = np.random.default_rng(0).integers(len(ours), size=(RESAMPLES, len(ours)))
    return np.percentile(pooled_mean(ours[drawn]) - pooled_mean(theirs[drawn]), [2.5, 97.5])


def scored(row: Row, figure: str) -> list[str]:
    return list(next(iter(row.values())).figures.get(figure, {}))


def compared(row: Row, reference: Row, figure: str, names: list[str], digits: int) -> str:
    """The mean and, in brackets, the interval of its excess over the reference at equal seeds."""
    if not names:
        return ""
    text = f"{pooled_mean(totals(row, figure, names)):.{digits}f}"
    seeds = row.keys() & reference.keys()
    if row is reference or not seeds:
        return text
    ours, theirs = (totals({s: r[s] for s in seeds}, figure, names) for r in (row, reference))
    low, high = paired_interval(ours, theirs)
    return f"{text} [{low:+.{digits}f}, {high:+.{digits}f}]"


def overall_cells(row: Row, digits: int) -> list[str]:
    by_seed = np.array(
        [
            [pooled_mean(totals({seed: row[seed]}, f, scored(row, f))) for f in ("one", "five")]
            for seed in row
        ]
    )
    means = " / ".join(f"{mean:.{digits}f}" for mean in by_seed.mean(axis=0))
    first, targets = next(iter(row.values())), len(scored(row, "one"))
    if targets < len(first.even) + len(first.odd):
        means += f" ({targets} targets)"
    if len(row) == 1:
        return [means, ""]
    spreads = " / ".join(f"{spread:.{digits}f}" for spread in by_seed.std(axis=0, ddof=1))
    return [means, f"{len(row)}: {spreads}"]


def rmse_cell(row: Row, reference: Row) -> str:
    names = scored(row, "rmse")
    each = " ".join(f"{pooled_mean(totals(row, 'rmse', [name])):.2f}" for name in names)
    return f"{compared(row, reference, 'rmse', names, 3)}: {each}" if names else ""


def cells(row: Row, reference: Row, digits: int) -> list[str]:
    results = list(row.values())
    first = results[0]
    halves = [
        compared(row, reference, figure, [n for n in scored(row, figure) if n in half], digits)
        for figure in ("one", "five")
        for half in (first.even, first.odd)
    ]
    correlations = [np.mean([r.correlations[k] for r in results]) for k in first.correlations]
    time = f"{np.mean([result.cpu_seconds for result in results]):.0f}"
    if first.seconds_a_pair >= 0.01:
        time += f" + {first.seconds_a_pair:.2f} a pair"
    return [
        *overall_cells(row, digits),
        *halves,
        compared(row, reference, "genus", scored(row, "genus"), 2),
        " / ".join(f"{r:.2f}" for r in correlations),
        " / ".join(f"{np.mean([r.maps[k] for r in results]):.3f}" for k in first.maps),
        rmse_cell(row, reference),
        time,
    ]


def markdown(rows: dict[str, dict[str, Row]], methods: list[str]) -> str:
    lines = []
    for collection, by_method in rows.items():
        digits = 4 if collection.startswith(("teeth", "synth")) else 3
        reference = by_method.get(REFERENCE, {})
        for method in filter(by_method.__contains__, methods):
            lines.append([collection, f"`{method}`", *cells(by_method[method], reference, digits)])
    return markdown_table(HEADINGS, lines)
