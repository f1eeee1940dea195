"""Whole jobs of the remap filter, each beside the tool that a user would otherwise take."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench import cases
from bench.cases import Picture
from bench.contenders import (
    Contender,
    ffmpeg,
    map_inputs,
    opencv,
    race,
    require_agreement,
    source_input,
)
from bench.table import Table, at_least, figure, markdown

HD, UHD = cases.PICTURES["1080p-nv12"], cases.PICTURES["4k-nv12"]
OPENCV = "OpenCV 5.0"
V360 = "v360=e:flat:h_fov=90:v_fov=58.7155:w=1920:h=1080"
# The README has that many of the first rows.
NB_HEADLINES = 5


@dataclass(frozen=True)
class Comparison:
    job: str
    ours: Contender
    peer: str
    ways: list[Contender]
    """In which the peer can do it. The fastest counts."""
    format: str
    """Of the output."""
    db: float
    """The least PSNR between the two pictures."""
    target: float | None = None
    """How many times as long the peer is to take."""


def remap(folder: Path, picture: Picture, options: str) -> Contender:
    return ffmpeg(f"remap={options}", [source_input(folder, picture)], folder / "ours")


def stock(folder: Path, picture: Picture, graph: str) -> list[Contender]:
    return [ffmpeg(graph, [source_input(folder, picture)], folder / "stock", "stock")]


def headlines(folder: Path) -> Iterator[Comparison]:
    ours = remap(folder, HD, cases.calibration(HD, "lens"))
    ways = [opencv("5.0", ["1080p-nv12", "lens", "linear"], p, folder) for p in ("float", "fixed")]
    yield Comparison("correct a 1080p lens", ours, OPENCV, ways, "nv12", 40, 12)

    ours = remap(folder, cases.PANORAMA, cases.LEVEL)
    ways = stock(folder, cases.PANORAMA, V360)
    yield Comparison("a level 1080p view of a 4K panorama", ours, "`v360`", ways, "yuv420p", 28, 10)

    # v360 moves only by commands, which add to its angles. It gets two before its first frame.
    ours = remap(folder, cases.PANORAMA, f"{cases.LEVEL}:yaw_expr=n+2")
    ways = stock(folder, cases.PANORAMA, f"sendcmd=c='0 [expr] v360 yaw 1',{V360}")
    yield Comparison("the same, moving", ours, "`v360`", ways, "yuv420p", 28)

    ours = remap(folder, cases.DUAL, f"{cases.STITCH}:antialias=0")
    ways = [opencv("5.0", [], "fixed", folder, "opencv_stitch")]
    job = "stitch a 5760x2880 dual fisheye, `antialias=0`"
    yield Comparison(job, ours, OPENCV, ways, "yuv420p", 40)

    ours = remap(folder, HD, cases.tensor(HD))
    ways = [opencv("5.0", ["1080p-nv12"], "fixed", folder, "opencv_tensor")]
    job = "a 640x640 tensor from 1080p, through a lens"
    yield Comparison(job, ours, OPENCV, ways, "gbrpf32le", 24, 8)


def resizes(folder: Path) -> Iterator[Comparison]:
    """scale is given the same kernel."""
    for job, source, output, method, target in [
        ("resize 1080p to 640x360 floats", HD, Picture("gbrpf32le", 640, 360), "linear", 2),
        ("the same, `cubic`", HD, Picture("gbrpf32le", 640, 360), "cubic", 2),
        ("resize 4K to 1080p", UHD, HD, "linear", None),
    ]:
        options = f"size={output.size}:fit=stretch:interp={method}:out_format={output.format}"
        ours = remap(folder, source, options)
        ways = stock(folder, source, f"scale={output.size}:flags=bi{method},format={output.format}")
        yield Comparison(job, ours, "`scale`", ways, output.format, 34, target)


def shrinking(folder: Path) -> Iterator[Comparison]:
    lens = cases.calibration(UHD, "lens")
    for job, size in (("a 4K lens to 1080p", HD.size), ("the same to 320x180", "320x180")):
        ours = remap(folder, UHD, f"{lens}:size={size}")
        two = ffmpeg(f"remap={lens},scale={size}", [source_input(folder, UHD)], folder / "scaled")
        yield Comparison(job, ours, "`remap,scale`", [two], "nv12", 20)


def stock_filters(folder: Path) -> Iterator[Comparison]:
    picture = cases.PICTURES["1080p-yuv420p"]
    ours = remap(folder, picture, cases.calibration(picture, "lens"))
    # It has a lens model of its own, so any picture will do.
    ways = stock(folder, picture, "lenscorrection=k1=-0.13:i=bilinear")
    yield Comparison("a 1080p lens, `yuv420p`", ours, "`lenscorrection`", ways, "yuv420p", 0)

    whole = [np.rint(m).astype(np.uint16) for m in cases.maps(picture, "lens")]
    # Stock converts yuv420p to 4:4:4 and back.
    for job, layout, frames, db in [
        ("1080p `gray16` maps, `yuv420p`", "yuv420p", [whole], 40),
        ("changing ones, `yuv444p`", "yuv444p", [whole, [m + 1 for m in whole]], np.inf),
    ]:
        inputs = [source_input(folder, Picture(layout, 1920, 1080)), *map_inputs(folder, *frames)]
        graph = f"remap,format={layout}"
        ours, peer = (ffmpeg(graph, inputs, folder / build, build) for build in ("ours", "stock"))
        yield Comparison(job, ours, "stock `remap`", [peer], layout, db)


def main(folder: Path) -> Table:
    headings = ["Job", "`remap`, ms", "Peer".ljust(16), "Times as long", "Target"]
    table = Table("Beside other tools, on one thread", headings, 46)
    for group in (headlines, resizes, shrinking, stock_filters):
        for each in group(folder):
            race([each.ours, *each.ways])
            for way in each.ways:
                require_agreement(each.format, each.ours, way, each.db)
            ratio = min(way.time for way in each.ways) / each.ours.time
            table.row([each.job, figure(each.ours.time), each.peer, *at_least(ratio, each.target)])
    return table


def headline(table: Table) -> str:
    """It has no targets."""
    rows = table.rows[: 1 + NB_HEADLINES]
    return markdown([[cell.strip("*") for cell in row[:-1]] for row in rows])
