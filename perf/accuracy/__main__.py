"""Measures the rows that WORK lacks, and puts all that it holds into docs/accuracy.md."""

import argparse
import itertools
import sys
from pathlib import Path

from threadpoolctl import threadpool_limits

from ..page import ROOT, put_into_page
from .collection import load_collection
from .methods import METHODS, measure
from .program import Program
from .results import load_rows, result_file, save_result
from .table import markdown

COLLECTIONS = ["teeth", "mandibles", "skulls", "synth", "teeth-8"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m perf.accuracy", description=__doc__)
    add = parser.add_argument
    add("data", metavar="DATA", type=Path, help="the folder of the collections")
    add("work", metavar="WORK", type=Path, help="the folder for runs and finished rows")
    add("--program", type=Path, default=ROOT / "build/morphvq")
    add("--page", type=Path, default=ROOT / "docs/accuracy.md", help="where the table goes")
    add("--collections", nargs="*", default=COLLECTIONS, help="teeth-8 is a sample of 8 teeth")
    add("--methods", nargs="*", default=list(METHODS), choices=list(METHODS))
    add("--seeds", nargs="+", type=int, default=[0, 1, 2], help="most methods take the first")
    add("--cpd-targets", type=int, default=20, help="how many specimens CPD is scored on")
    add("--again", action="store_true", help="measure the chosen rows even if they are finished")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    program, work = Program(options.program.resolve()), options.work
    threadpool_limits(1)
    collections = [load_collection(n, options.data, work, program) for n in options.collections]
    for collection, name in itertools.product(collections, options.methods):
        if METHODS[name].subsets_only and not collection.is_subset:
            continue
        for seed in options.seeds if METHODS[name].every_seed else options.seeds[:1]:
            file = result_file(work, collection.name, name, seed)
            if options.again or not file.exists():
                print(f"{collection.name}: {name}, seed {seed}", file=sys.stderr)
                result = measure(name, collection, seed, program, work, options.cpd_targets)
                save_result(result, file)
    table = markdown(load_rows(work), list(METHODS))
    print(table, end="")
    put_into_page(table, options.page, "table")


if __name__ == "__main__":
    main()
