"""Measures all that WORK lacks of docs/performance.md, and rewrites the page's tables."""

import argparse
import importlib
from pathlib import Path

from .page import PERFORMANCE_PAGE


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python3 -m perf",
        description=__doc__,
        epilog="perf.peers, perf.commands and perf.scaling each run alone, with more options.",
    )
    parser.add_argument("data", metavar="DATA", help="the folder of the collections")
    parser.add_argument("work", metavar="WORK", type=Path, help="the folder for runs and results")
    parser.add_argument("--page", default=str(PERFORMANCE_PAGE), help="where the tables go")
    options = parser.parse_args()
    # The peers come first, since they must be the ones to load NumPy.
    for module, inputs in (
        ("peers.__main__", [options.data]),
        ("commands.__main__", []),
        ("scaling.command", []),
    ):
        work = options.work / module.partition(".")[0]
        importlib.import_module(f"perf.{module}").main([*inputs, str(work), "--page", options.page])


if __name__ == "__main__":
    main()
