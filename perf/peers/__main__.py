"""Measures the rows that WORK lacks, and puts all that it holds into docs/performance.md."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path

from threadpoolctl import threadpool_info, threadpool_limits

from ..page import PERFORMANCE_PAGE, ROOT, markdown_table, processor, put_into_page, write_whole
from . import auto3dgm, eigenpairs, kernels, mandibles, network, zoomout
from .bench import Bench, Line

ROWS: dict[str, Callable[[Bench], list[Line]]] = {
    "zoomout": zoomout.lines,
    "network": network.lines,
    "kernels": kernels.lines,
    "auto3dgm": auto3dgm.lines,
    "eigenpairs": eigenpairs.lines,
    "mandibles": mandibles.lines,
}
HEADINGS = ["work", "morphvq", "peer", "result", "target", "met"]


def parse_arguments(argv: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m perf.peers", description=__doc__)
    add = parser.add_argument
    add("data", metavar="DATA", type=Path, help="the folder of the collections")
    add("work", metavar="WORK", type=Path, help="the folder for runs and finished measurements")
    add("--build", type=Path, default=ROOT / "build", help="with morphvq and device_benchmark")
    add("--page", type=Path, default=PERFORMANCE_PAGE, help="where the table goes")
    add("--rows", nargs="*", default=list(ROWS), choices=list(ROWS))
    add("--cores", type=int, default=2, help="for both sides; a WORK serves one number of them")
    add("--whole", action="store_true", help="let slow peers do all their work, not extrapolate")
    add("--again", choices=["ours", "all"], help="measure anew; ours keeps the slow peers' times")
    add("--torch-python", default=sys.executable, help="a Python that has PyTorch and NumPy")
    return parser.parse_args(argv)


def forget(folder: Path, what: str) -> None:
    for file in folder.glob("*.json"):
        if what == "all" or not file.name.startswith("peer"):
            file.unlink()


def finished_table(work: Path) -> str:
    files = [work / row / "lines.json" for row in ROWS]
    rows = [json.loads(file.read_text()) for file in files if file.exists()]
    machines = " and ".join(sorted({row["machine"] for row in rows}))
    lines = [line for row in rows for line in row["lines"]]
    return f"On {machines}.\n\n{markdown_table(HEADINGS, lines)}"


def main(argv: list[str] | None = None) -> None:
    options = parse_arguments(argv)
    data, work, build = (path.resolve() for path in (options.data, options.work, options.build))
    bench = Bench(data, work, build, options.cores, options.whole, options.torch_python)
    for program in (build / "morphvq", build / "perf/device_benchmark"):
        if not program.exists():
            raise SystemExit(f"{program} is missing: run jobs/setup.sh morphvq device_benchmark")
    blas = next(pool for pool in threadpool_info() if pool["user_api"] == "blas")
    kind = blas.get("architecture", blas["internal_api"])
    machine = f"{options.cores} cores of {processor()}, with NumPy's {kind} kernels"
    with threadpool_limits(1):
        for row in options.rows:
            if options.again:
                forget(work / row, options.again)
            finished = {"machine": machine, "lines": ROWS[row](bench)}
            write_whole(work / row / "lines.json", json.dumps(finished))
    table = finished_table(work)
    print(table, end="")
    put_into_page(table, options.page, "peers")


if __name__ == "__main__":
    main()
