"""Times every command, each mesh reader and the report, and puts the tables into the manual.

It needs GNU time, the packages in perf/commands/requirements.txt, and 3 GB of room in WORK. What
WORK already holds is not measured again.
"""

import argparse
import shutil
from collections.abc import Sequence
from pathlib import Path

from ..page import PERFORMANCE_PAGE, ROOT, put_into_page
from .bench import Bench
from .cases import Case, measure_case
from .readers import MOST_VERTICES_FOR_PEER, measure_readers
from .tables import commands_table, readers_table

FEW_VERTICES = 2000


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m perf.commands", description=__doc__)
    add = parser.add_argument
    add("work", metavar="WORK", type=Path, help="the folder for scratch and finished figures")
    add("--build", type=Path, default=ROOT / "build", help="holds morphvq and perf/part_benchmark")
    add("--page", type=Path, default=PERFORMANCE_PAGE, help="where the tables go")
    add("--bones", type=int, default=1000, help="of the large collection")
    add("--vertices", type=int, default=2_000_000, help="of the large meshes")
    add("--full", action="store_true", help="many bones of 12,000 vertices under `default`")
    add("--again", action="store_true", help="forget the figures in WORK first")
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> None:
    options = parse_arguments(argv)
    bench = Bench(options.work.resolve(), options.build.resolve())
    if options.again:
        shutil.rmtree(bench.results, ignore_errors=True)
    vertices, settings = (12_000, "default") if options.full else (600, "coarse")
    cases = [
        Case(5, FEW_VERTICES, "default"),
        Case(options.bones, vertices, settings),
        Case(3, options.vertices, "fast"),
    ]
    start = bench.kept("start", lambda: bench.morphvq("--version"))
    commands = commands_table(start, {case: measure_case(bench, case) for case in cases})
    sizes = sorted({FEW_VERTICES, MOST_VERTICES_FOR_PEER, options.vertices})
    readers = readers_table({size: measure_readers(bench, size) for size in sizes})
    text = f"{commands}\n{readers}"
    print(text, end="")
    put_into_page(text, options.page, "commands")


if __name__ == "__main__":
    main()
