"""Landmarks by other methods than `morphvq landmarks`, from what a run has stored."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import h5py
import numpy as np
import trimesh
from biocpd import DeformableRegistration, RigidRegistration
from scipy.spatial import KDTree

from .program import Landmarks

CPD_POINTS = 5000
CPD_DIAGONAL = 25.0
CPD_ALPHA, CPD_BETA = 2.0, 7.0
"""The stiffness and the kernel's width, for clouds whose bounding box has that diagonal."""
CPD_FIRST_VARIANCE = 0.5
"""The clouds are already posed: the usual, far wider start lets a thin bone slide."""


@dataclass(frozen=True)
class Specimen:
    """All points are in the common frame, where the surface has unit area."""

    vertices: np.ndarray
    """Remeshed; any first rows are an even sample."""
    embedding: np.ndarray
    pseudolandmarks: np.ndarray
    triangles: np.ndarray
    to_file: np.ndarray
    centre: np.ndarray

    def from_file(self, points: np.ndarray) -> np.ndarray:
        return (points - self.centre) @ np.linalg.inv(self.to_file)

    @cached_property
    def centroids(self) -> KDTree:
        return KDTree(self.triangles.mean(axis=1))

    def onto_file_surface(self, points: np.ndarray) -> np.ndarray:
        """The closest points on the 32 nearest faces of the original mesh, in its file's frame."""
        near = self.centroids.query(points, k=32)[1]
        closest = trimesh.triangles.closest_point(
            self.triangles[near.ravel()], np.repeat(points, near.shape[1], axis=0)
        ).reshape(*near.shape, 3)
        best = np.nanargmin(np.linalg.norm(closest - points[:, None], axis=2), axis=1)
        return closest[np.arange(len(points)), best] @ self.to_file + self.centre


def read_specimen(stored: h5py.Group) -> Specimen:
    frame, original = stored["surface/frame"], stored["surface/original"]
    centre, to_file = frame["centre"][()].ravel(), frame["scale"][()] * frame["pose"][()].T
    vertices = (original["vertices"][()] - centre) @ np.linalg.inv(to_file)
    return Specimen(
        vertices=stored["surface/mesh/vertices"][()],
        embedding=stored["surface/embedding"][()],
        pseudolandmarks=stored["variables/pseudolandmarks"][()],
        triangles=vertices[original["faces"][()]],
        to_file=to_file,
        centre=centre,
    )


def read_specimens(run: Path) -> dict[str, Specimen]:
    with h5py.File(run / "analysis.h5") as analysis:
        names = analysis["input/names"].asstr()[()]
        return {name: read_specimen(analysis[f"specimens/{i}"]) for i, name in enumerate(names)}


Carry = Callable[[np.ndarray, Specimen, Specimen], np.ndarray]
"""Takes points of a template to near their places on a target."""


def rigid(points: np.ndarray, _template: Specimen, _target: Specimen) -> np.ndarray:
    return points


def auto3dgm(points: np.ndarray, template: Specimen, target: Specimen) -> np.ndarray:
    """A point moves as its 8 nearest pseudolandmarks do on average: one alone is too noisy."""
    near = KDTree(template.pseudolandmarks).query(points, k=8)[1]
    return points + (target.pseudolandmarks - template.pseudolandmarks)[near].mean(axis=1)


def nearest_rows(queries: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return (np.einsum("ij,ij->i", rows, rows) - 2 * queries @ rows.T).argmin(axis=1)


def point_map(points: np.ndarray, template: Specimen, target: Specimen) -> np.ndarray:
    """The run's own map between vertices, with none of the refinements of `morphvq landmarks`."""
    places = template.embedding[nearest_rows(points, template.vertices)]
    return target.vertices[nearest_rows(places, target.embedding)]


def coherent_point_drift(
    points: np.ndarray,
    template: Specimen,
    target: Specimen,
    count: int = CPD_POINTS,
    sparse: bool = True,
) -> np.ndarray:
    """A similarity and then a deformation, which the landmarks join as part of the cloud."""
    scale = CPD_DIAGONAL / np.linalg.norm(np.ptp(target.vertices, axis=0))
    fixed = scale * target.vertices[:count]
    moving = scale * np.vstack([template.vertices[:count], points])
    moving = RigidRegistration(X=fixed, Y=moving, max_iterations=10).register()[0]
    deformation = DeformableRegistration(
        X=fixed,
        Y=moving,
        alpha=CPD_ALPHA,
        beta=CPD_BETA,
        sigma2=CPD_FIRST_VARIANCE,
        use_kdtree=sparse,
        num_eig=100,
        low_rank_method="pivoted_cholesky",
    )
    return deformation.register()[0][-len(points) :] / scale


class Rival:
    """Carries each template alone and takes the median of each coordinate, as MALPACA does."""

    def __init__(self, carry: Carry, run: Path, truth: Landmarks) -> None:
        self.carry, self.specimens, self.truth = carry, read_specimens(run), truth
        self.estimates: dict[tuple[str, str], np.ndarray] = {}

    def estimate(self, template: str, target: str) -> np.ndarray:
        if (template, target) not in self.estimates:
            source, goal = self.specimens[template], self.specimens[target]
            carried = self.carry(source.from_file(self.truth[template]), source, goal)
            self.estimates[template, target] = goal.onto_file_surface(carried)
        return self.estimates[template, target]

    def transfer(self, templates: list[str], targets: list[str]) -> Landmarks:
        return {
            target: np.median([self.estimate(name, target) for name in templates], axis=0)
            for target in targets
        }
