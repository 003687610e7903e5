"""What is kept of a finished row: one small file for each collection, method and seed."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..page import write_whole
from .protocol import BySpecimen


@dataclass
class Result:
    even: list[str]
    odd: list[str]
    figures: dict[str, BySpecimen] = field(default_factory=dict)
    correlations: dict[str, float] = field(default_factory=dict)
    maps: dict[str, float] = field(default_factory=dict)
    cpu_seconds: float = 0
    peak_mib: float = 0
    seconds_a_pair: float = 0


Row = dict[int, Result]
"""By seed."""


def result_file(work: Path, collection: str, method: str, seed: int) -> Path:
    return work / "results" / collection / method / f"{seed}.json"


def save_result(result: Result, file: Path) -> None:
    write_whole(file, json.dumps(asdict(result)))


def load_rows(work: Path) -> dict[str, dict[str, Row]]:
    """By collection and then by method."""
    rows: dict[str, dict[str, Row]] = {}
    for file in sorted(work.glob("results/*/*/*.json")):
        collection, method = file.parts[-3:-1]
        row = rows.setdefault(collection, {}).setdefault(method, {})
        row[int(file.stem)] = Result(**json.loads(file.read_text()))
    return rows
