"""How a method is scored against manual landmarks and labels."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import pdist, squareform

from .collection import Collection
from .program import Landmarks, read_table

Transfer = Callable[[list[str], list[str]], Landmarks]
"""From the names of templates and of targets to the targets' estimated landmarks."""
BySpecimen = dict[str, list[float]]
"""A specimen's value in each draw that scored it. A figure is the mean of all values."""

TUTORIAL_TEMPLATES = ["B6129PF1", "FVB_NJ", "PERC", "SF", "SPRET"]
TUTORIAL_TARGETS = ["B6C3F1", "BALB_CJ", "CAST_EIJ", "NZO"]


def template_draws(collection: Collection) -> list[list[str]]:
    random, names = np.random.default_rng(0), sorted(collection.truth)
    return [[names[i] for i in random.choice(len(names), 5, replace=False)] for _ in range(5)]


def landmark_errors(
    transfer: Transfer, collection: Collection, templates: int, targets: list[str]
) -> BySpecimen:
    """Mean distances to the manual landmarks, from the first `templates` of each draw."""
    errors: BySpecimen = {}
    for draw in template_draws(collection):
        scored = [name for name in targets if name not in draw[:templates]]
        estimates = transfer(draw[:templates], scored)
        for name in scored:
            distances = np.linalg.norm(estimates[name] - collection.truth[name], axis=1)
            errors.setdefault(name, []).append(float(distances.mean()) / collection.units[name])
    return errors


def tutorial_rmse(transfer: Transfer, collection: Collection) -> BySpecimen:
    """The root mean square landmark distance of each target of SlicerMorph's MALPACA tutorial."""
    estimates = transfer(TUTORIAL_TEMPLATES, TUTORIAL_TARGETS)
    squares = {name: (estimates[name] - collection.truth[name]) ** 2 for name in TUTORIAL_TARGETS}
    return {name: [float(square.sum(axis=1).mean()) ** 0.5] for name, square in squares.items()}


def read_scores(run: Path, kind: str) -> dict[str, np.ndarray]:
    rows = [list(row.values()) for row in read_table(run / "scores" / f"{kind}.csv")]
    return {row[0]: np.array(row[1:], dtype=float) for row in rows}


def genus_hits(scores: dict[str, np.ndarray], collection: Collection) -> BySpecimen:
    """1 where the nearest other specimen is of the same genus, among genera of two or more."""
    genera = collection.genera
    sizes = Counter(genera.values())
    names = [name for name, genus in genera.items() if sizes[genus] > 1]
    if len({genera[name] for name in names}) < 2:
        return {}
    distances = squareform(pdist([scores[name] for name in names]))
    np.fill_diagonal(distances, np.inf)
    neighbours = zip(names, distances.argmin(axis=1), strict=True)
    return {name: [float(genera[name] == genera[names[other]])] for name, other in neighbours}


def procrustes_distances(configurations: list[np.ndarray]) -> np.ndarray:
    """After a generalised fit that may reflect, since a collection may hold both sides."""
    centred = [points - points.mean(axis=0) for points in configurations]
    shapes = [points / np.linalg.norm(points) for points in centred]
    mean = shapes[0]
    for _ in range(5):
        shapes = [shape @ orthogonal_procrustes(shape, mean)[0] for shape in shapes]
        mean = np.mean(shapes, axis=0)
    return pdist([shape.ravel() for shape in shapes])


def manual_correlation(scores: dict[str, np.ndarray], collection: Collection) -> float:
    """Pearson's r between the distances of the scores and those of the manual landmarks."""
    manual = procrustes_distances(list(collection.truth.values()))
    return float(np.corrcoef(pdist([scores[name] for name in collection.truth]), manual)[0, 1])
