"""Times each mesh reader on a file in the cache, on one core."""

import math
import timeit
from functools import cache, partial

import trimesh

from .bench import Bench, Figures
from .formats import FORMATS, Format, Mesh

MOST_VERTICES_FOR_PEER = 100_000


def measure_reader(bench: Bench, mesh: Mesh, form: Format) -> Figures:
    file = bench.scratch / form.file
    bench.scratch.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as stream:
        stream.writelines(form.parts(mesh))
    outcome = bench.part("read", file)
    seconds, faces, corner_sum = map(float, outcome.printed.split())
    if faces != len(mesh.faces) or not math.isclose(corner_sum, mesh.corner_sum, rel_tol=1e-6):
        raise SystemExit(f"{file} was not read as it was written")
    figures = {
        "seconds": seconds,
        "bytes": file.stat().st_size,
        "vertices": len(mesh.vertices),
        "peak_mib": outcome.figures["peak_mib"],
    }
    if form.has_peer and len(mesh.vertices) <= MOST_VERTICES_FOR_PEER:
        load = partial(trimesh.load_mesh, file, process=False)
        figures["peer_seconds"] = min(timeit.repeat(load, number=1, repeat=2))
    file.unlink()
    return figures


def measure_readers(bench: Bench, vertices: int) -> dict[str, Figures]:
    """By the title of the format."""
    mesh = cache(partial(Mesh, vertices))

    def measure(form: Format) -> Figures:
        return measure_reader(bench, mesh(), form)

    return {
        form.title: bench.kept(f"read-{vertices}/{form.file}", partial(measure, form))
        for form in FORMATS
    }
