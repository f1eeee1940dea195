"""The remap filter on one thread of the CPU."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import boxes, cases, corners, machine, maps, others, page, sweep
from bench.contenders import libraries
from bench.table import Table
from project import BUILD, Error

TABLES: dict[str, Callable[[Path], Table]] = {
    "others": others.main,
    "maps": maps.main,
    "corners": corners.main,
    "sweep": sweep.main,
    "starts": corners.starts,
    "boxes": boxes.main,
}


def main(words: list[str]) -> None:
    """A word is the name of a table, or else part of the names of cases with maps."""
    rest = [word for word in words if word not in TABLES]
    try:
        chosen = cases.chosen(rest)
    except Error as problem:
        raise Error(f"{problem}\nThe tables are: {' '.join(TABLES)}") from None
    description = machine.describe(libraries("ours"))
    print(f"\n{description}")
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        if rest:
            maps.main(Path(folder), chosen)
        tables = {n: run(Path(folder)) for n, run in TABLES.items() if n in words or not words}
    if not words:
        blocks = {"machine": description, "headline": others.headline(tables["others"]), **tables}
        page.write(blocks, maps.draw(tables["maps"]))
