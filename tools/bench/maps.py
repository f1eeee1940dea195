"""The remap filter beside OpenCV's, with the same maps."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from pathlib import Path

from bench import cases, chart
from bench.contenders import (
    OPENCV,
    ffmpeg,
    map_inputs,
    opencv,
    race,
    require_agreement,
    source_input,
)
from bench.table import Table, figure

TITLE = "Milliseconds a frame, on one thread"
PEERS = [f"OpenCV {version}" for version in OPENCV]
# Those of the manual. CASES picks from all.
USUAL = (
    *(("4k-nv12", "lens", method) for method in cases.METHODS),
    ("4k-p010", "lens", "linear"),
    ("3024-rgba", "lens", "linear"),
    ("1080p-nv12", "fisheye", "linear"),
    ("1080p-nv12", "turn", "linear"),
    ("1080p-nv12", "random", "near"),
)


def main(folder: Path, chosen: Sequence[tuple[str, str, str]] = USUAL) -> Table:
    table = Table(TITLE, ["Picture, map and `interp`", "`remap`", *PEERS])
    for case in chosen:
        picture, (_, kind, method) = cases.PICTURES[case[0]], case
        inputs = [source_input(folder, picture), *map_inputs(folder, cases.maps(picture, kind))]
        ours = ffmpeg(f"remap=interp={method}", inputs, folder / "ours")
        pairs = [[opencv(v, case, each, folder) for each in ("float", "fixed")] for v in OPENCV]
        peers = list(itertools.chain(*pairs))
        race([ours, *peers])

        # The mean of four random positions is not where we put chroma.
        if kind == "random" and picture.format != "rgba":
            size = cases.planes(picture)[0].nbytes
            for contender in (ours, *peers):
                contender.output.write_bytes(contender.output.read_bytes()[:size])
        for peer in peers:
            require_agreement(picture.format, ours, peer, 45)

        times = [ours.time, *(min(peer.time for peer in pair) for pair in pairs)]
        table.row([" ".join(case), *map(figure, times)])
    return table


def draw(table: Table) -> str:
    bars = {name: list(map(float, times)) for name, *times in table.rows[1:]}
    return chart.draw(TITLE, ["remap", *PEERS], bars)
