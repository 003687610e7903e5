"""Keeps the measured tables of the manual up to date."""

import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COARSE_CONFIG = ROOT / "perf/coarse.toml"
PERFORMANCE_PAGE = ROOT / "docs/performance.md"


def write_whole(path: Path, text: str) -> None:
    """Writes aside and renames, so that an interrupted measurement leaves no half of a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_suffix(".part")
    aside.write_text(text, encoding="utf-8")
    aside.replace(path)


def processor() -> str:
    """As lscpu names it. A virtual machine's name may be vague, so its widest vectors are added."""
    listing = subprocess.check_output(["lscpu"], text=True, env=os.environ | {"LC_ALL": "C"})
    facts = dict(re.findall(r"^\s*([^:]+): +(.+)$", listing, re.MULTILINE))
    flags = facts.get("Flags", "").split()
    vectors = " with AVX-512" if "avx512f" in flags else " with AVX2" if "avx2" in flags else ""
    return f"{facts['Model name']}{vectors}"


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def put_into_page(text: str, page: Path, name: str) -> None:
    """Replaces what lies between the lines <!-- NAME --> and <!-- end of NAME -->."""
    begin, end = f"<!-- {name} -->", f"<!-- end of {name} -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(begin)
    if end not in rest:
        raise SystemExit(f"{page} needs the lines {begin} and {end}, to put the table between")
    write_whole(page, f"{before}{begin}\n\n{text}\n{rest[rest.index(end) :]}")
