"""With WRITE=1, put what a benchmark has measured into the manual.

A place is the text between the lines <!--name--> and <!--/name-->. A benchmark fills all of its
places at once, when it has run whole, so no table has figures from two runs.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

import project
from project import ROOT, Error, say

PLACES = {
    "headline": "README.md",
    **dict.fromkeys(
        (
            *("machine", "others", "maps", "corners", "sweep", "starts", "boxes"),
            *("reading", "accuracy", "counts", "calls", "imports", "times", "feeds"),
        ),
        "doc/performance.md",
    ),
}
CHART = "doc/performance.svg"
# With these, a run does not measure what the page says that it does.
NARROWING = ("CASES", "BENCH_CPUFLAGS")


def is_asked() -> bool:
    value = os.environ.get("WRITE") or "0"
    if value not in ("0", "1"):
        raise Error(f"WRITE is '{value}', and must be 0 or 1")
    if value == "1" and (given := [name for name in NARROWING if os.environ.get(name)]):
        raise Error(f"WRITE=1 writes only a benchmark's whole run; leave out {given[0]}")
    return value == "1"


def filled(blocks: Mapping[str, object]) -> dict[Path, str]:
    """The new text of each file that has one of these places."""
    texts: dict[Path, str] = {}
    for name, block in blocks.items():
        path, start, end = ROOT / PLACES[name], f"<!--{name}-->", f"<!--/{name}-->"
        text = texts.get(path) or path.read_text()
        place = re.search(f"{start}\n((?!<!--).*\n)*{end}", text)
        if not place or text.count(start) + text.count(end) != 2:
            raise Error(f"{PLACES[name]} must have one line {start}, and then one line {end}")
        texts[path] = text.replace(place[0], f"{start}\n\n{block}\n\n{end}")
    return texts


def check() -> None:
    """Fail now if a place is missing, and not after minutes of measuring."""
    filled(dict.fromkeys(PLACES, ""))


def write(blocks: Mapping[str, object], chart: str = "") -> None:
    """It does nothing without WRITE=1."""
    if is_asked():
        for path, text in (filled(blocks) | ({ROOT / CHART: chart} if chart else {})).items():
            project.write(path, text.encode())
            say(f"Wrote {path.relative_to(ROOT)}")
