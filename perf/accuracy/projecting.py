"""Projects bones into three quarters of the teeth, and rewrites docs/projecting.md."""

import argparse
import shutil
import time
from collections import Counter
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from ..page import ROOT, markdown_table, processor, put_into_page
from .collection import FOLDERS, Collection, load_collection
from .program import Program, read_table
from .protocol import genus_hits, read_scores

KINDS = ["conformal", "area", "combined", "dense", "pseudolandmarks"]
FOREIGN = ["mouse_mandibles", "mouse_skulls", "human_tali", "finch_small"]


def write_copies(meshes: dict[str, Path], folder: Path) -> list[Path]:
    """Subdivided, turned and rescaled, and every other one mirrored."""
    random = np.random.default_rng(0)
    folder.mkdir(parents=True)
    for number, (name, file) in enumerate(meshes.items()):
        mesh = trimesh.load_mesh(file).subdivide()
        turn = Rotation.random(random_state=random).as_matrix() * (-1) ** number
        change = np.eye(4)
        change[:3, :3] = random.uniform(0.3, 3) * turn
        mesh.apply_transform(change).export(folder / f"copy_{name}.ply")
    return sorted(folder.iterdir())


def distances_to_members(run: Path, projected: Path, kind: str) -> dict[str, dict[str, float]]:
    """True distances, with what lies outside the components."""
    members, new = read_scores(run, kind), read_scores(projected, kind)
    outside = {row["specimen"]: float(row[kind]) for row in read_table(projected / "outside.csv")}
    within = cdist([*new.values()], [*members.values()])
    return {
        name: dict(zip(members, np.hypot(row, outside[name]), strict=True))
        for name, row in zip(new, within, strict=True)
    }


def copy_rows(run: Path, projected: Path) -> list[list[str]]:
    rows = []
    for kind in KINDS:
        ratios = [
            distances.pop(name.removeprefix("copy_")) / min(distances.values())
            for name, distances in distances_to_members(run, projected, kind).items()
        ]
        rows.append(
            [
                f"Copies, in `{kind}`",
                f"{sum(ratio < 1 for ratio in ratios)} of {len(ratios)} lie nearest to their "
                f"original, at {np.median(ratios):.2f} of the distance to the next in the median "
                f"and {max(ratios):.2f} at worst",
            ]
        )
    return rows


def left_out_rows(run: Path, projected: Path, members: Collection, teeth: Collection) -> list[str]:
    sizes = Counter(members.genera.values())
    said = {row["specimen"]: row for row in read_table(projected / "specimens.csv")}
    known = [name for name in said if sizes[teeth.genera.get(name, "")] > 1]
    distances = distances_to_members(run, projected, "conformal")
    nearest = [min(members.genera, key=distances[name].__getitem__) for name in known]
    right = sum(teeth.genera[a] == teeth.genera[b] for a, b in zip(known, nearest, strict=True))
    hits = genus_hits(read_scores(run, "conformal"), members)
    predicted = sum(said[name]["group"] == teeth.genera[name] for name in known)
    unusual = {name for name, row in said.items() if "unusual" in row["note"]}
    others = said.keys() - set(known)
    return [
        f"{sum(row['status'] == 'flagged' for row in said.values())} of {len(said)} are flagged",
        f"{predicted} of {len(known)} are assigned to their genus, and {right} lie nearest to one "
        f"of it in `conformal`, as {np.mean([*hits.values()]):.0%} of members do",
        f"{len(unusual & others)} of {len(others)} are noted as unusual, against "
        f"{len(unusual - others)} of the {len(known)}",
    ]


def measure(data: Path, work: Path, program: Program) -> list[list[str]]:
    teeth = load_collection("teeth", data, work, program)
    left_out = list(teeth.meshes)[3::4]
    members = teeth.without(left_out)
    run, groups = work / "run", data / FOLDERS["teeth"] / "groups.csv"
    program.call("run", *members.meshes.values(), "-o", run, "--groups", groups)

    def project(name: str, meshes: list[Path]) -> Path:
        program.call("project", run, *meshes, "-o", work / name, "--group-by", "genus")
        return work / name

    copies = write_copies(dict(list(members.meshes.items())[::2]), work / "copy_meshes")
    rows = copy_rows(run, project("copies", copies))
    others = project("left_out", [teeth.meshes[name] for name in left_out])
    titles = ["The other teeth", "Those whose genus has two members", "The rest of them"]
    rows += map(list, zip(titles, left_out_rows(run, others, members, teeth), strict=True))
    strangers = [min((data / folder / "meshes").iterdir()) for folder in FOREIGN]
    said = read_table(project("foreign", strangers) / "specimens.csv")
    flagged = sum(row["status"] == "flagged" and not row["group"] for row in said)
    rows.append(["A mandible, a mouse skull, a talus and a finch skull", f"{flagged} are flagged"])
    began = time.perf_counter()
    project("one", [teeth.meshes[left_out[0]]])
    seconds = time.perf_counter() - began
    return [*rows, ["One tooth, with its report", f"{seconds:.1f} s on 2 cores of {processor()}"]]


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python3 -m perf.accuracy.projecting", description=__doc__
    )
    add = parser.add_argument
    add("data", metavar="DATA", type=Path, help="the folder of the collections")
    add("work", metavar="WORK", type=Path, help="the folder for the run")
    add("--program", type=Path, default=ROOT / "build/morphvq")
    add("--page", type=Path, default=ROOT / "docs/projecting.md", help="where the table goes")
    options = parser.parse_args()
    work = options.work / "projecting"
    shutil.rmtree(work / "copy_meshes", ignore_errors=True)
    rows = measure(options.data, work, Program(options.program.resolve(), threads=2))
    table = markdown_table(["projected", "result"], rows)
    print(table, end="")
    put_into_page(table, options.page, "table")


if __name__ == "__main__":
    main()
