"""The collections, their manual landmarks, and the halves that are reported apart."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import trimesh

from .program import Landmarks, Program, read_landmarks, read_table

FOLDERS = {"teeth": "boyer_teeth", "mandibles": "mouse_mandibles", "skulls": "mouse_skulls"}
SYNTHETIC_BONES = 30


@dataclass(frozen=True)
class Collection:
    name: str
    is_subset: bool
    meshes: dict[str, Path]
    truth: Landmarks
    genera: dict[str, str]
    even: list[str]
    """The landmarked specimens numbered 0, 2, 4, ... in the whole collection's order of names."""
    odd: list[str]

    @cached_property
    def units(self) -> dict[str, float]:
        """What errors are divided by: sqrt(area), but the mice keep their files' units."""
        if self.name.startswith(("mandibles", "skulls")):
            return dict.fromkeys(self.truth, 1.0)
        return {name: float(trimesh.load(self.meshes[name]).area) ** 0.5 for name in self.truth}

    def without(self, names: list[str]) -> "Collection":
        return replace(
            self,
            is_subset=True,
            meshes={name: mesh for name, mesh in self.meshes.items() if name not in names},
            truth={name: points for name, points in self.truth.items() if name not in names},
            genera={name: genus for name, genus in self.genera.items() if name not in names},
            even=[name for name in self.even if name not in names],
            odd=[name for name in self.odd if name not in names],
        )


def sample_of_halves(even: list[str], odd: list[str], count: int) -> list[str]:
    """As many from each half. A smaller sample is part of every larger one."""
    random = np.random.default_rng(0)
    shares = ((even, (count + 1) // 2), (odd, count // 2))
    return sorted(half[i] for half, share in shares for i in random.permutation(len(half))[:share])


def folder_of(name: str, data: Path, work: Path, program: Program) -> Path:
    if name != "synth":
        if name not in FOLDERS or not (data / FOLDERS[name]).is_dir():
            raise SystemExit(f"no collection {name} in {data}: give synth or one of {FOLDERS}")
        return data / FOLDERS[name]
    folder, aside = work / "synth", work / "synth.part"
    if not folder.exists():
        program.discard(aside)
        program.call("synth", "-n", SYNTHETIC_BONES, "-o", aside)
        aside.rename(folder)
    return folder


def read_genera(folder: Path) -> dict[str, str]:
    rows = read_table(folder / "groups.csv") if (folder / "groups.csv").exists() else []
    return {row["specimen"]: row["genus"] for row in rows if row.get("genus", "") not in ("", "NA")}


def load_collection(name: str, data: Path, work: Path, program: Program) -> Collection:
    """`name` is such as teeth, or teeth-8 for a fixed sample of eight of them."""
    whole, _, count = name.partition("-")
    if count and not (count.isdigit() and int(count) >= 6):
        raise SystemExit(f"{name}: a subset needs six or more specimens, as in teeth-8")
    folder = folder_of(whole, data, work, program)
    truth = read_landmarks(folder / "landmarks.csv")
    meshes = {path.stem: path for path in sorted((folder / "meshes").iterdir())}
    even, odd = list(truth)[0::2], list(truth)[1::2]
    collection = Collection(name, False, meshes, truth, read_genera(folder), even, odd)
    if not count:
        return collection
    sample = sample_of_halves(even, odd, int(count))
    return collection.without([name for name in meshes if name not in sample])
