"""The remap filter beside OpenCV and stock FFmpeg."""

from __future__ import annotations

import itertools
import tempfile
from pathlib import Path

import numpy as np

from bench import cases, chart, corners, panoramas, sweep, tensors, views
from bench.contenders import (
    OPENCV,
    ffmpeg,
    libraries,
    map_inputs,
    opencv,
    race,
    require_agreement,
    source_input,
    without_avx512,
)
from bench.table import Table
from project import BUILD, say

CHARTED = ("lens linear", "nv12 fisheye linear", "nv12 lens cubic")


def against_opencv(folder: Path, words: list[str]) -> None:
    chosen = cases.chosen(words)
    peers = [f"OpenCV {version}" for version in OPENCV]
    ratios = [f"{version} / ours" for version in OPENCV]
    headings = ["Case", "Ours", "No AVX-512", "Copy", *peers, *ratios]
    table = Table("Milliseconds a frame, on one thread", headings)
    bars = {}
    for case in chosen:
        picture, (_, kind, method) = cases.PICTURES[case[0]], case
        inputs = [source_input(folder, picture), *map_inputs(folder, cases.maps(picture, kind))]
        ours = ffmpeg("our", f"remap=interp={method}", inputs, folder / "ours")
        rivals = [[opencv(v, case, kind, folder) for kind in ("float", "fixed")] for v in OPENCV]
        older = without_avx512(f"remap=interp={method}", inputs, folder / "older")
        copy = ffmpeg("our", "copy", inputs[:1], folder / "copy")
        race([ours, older, copy, *itertools.chain(*rivals)])
        require_agreement(picture, ours, older, np.inf)

        # The mean of four random positions is not where we put chroma.
        if kind == "random" and picture.format != "rgba":
            size = cases.planes(picture)[0].nbytes
            for contender in (ours, *itertools.chain(*rivals)):
                contender.output.write_bytes(contender.output.read_bytes()[:size])
        for rival in itertools.chain(*rivals):
            require_agreement(picture, ours, rival, 45)

        times = [min(rival.time for rival in pair) for pair in rivals]
        name = " ".join(case)
        cells = [f"{time:.2f}" for time in (ours.time, older.time, copy.time, *times)]
        table.row([name, *cells, *(f"{time / ours.time:.1f}" for time in times)])
        if name.endswith(CHARTED):
            bars[name] = [ours.time, *times]

    if bars:
        title = "Milliseconds a frame, on one thread"
        (BUILD / "bench.svg").write_text(chart.draw(title, ["remap", *peers], bars))
        say("\nThe chart is in build/bench.svg.")


def against_stock(folder: Path) -> None:
    libraries("stock")
    headings = ["Case", "Ours", "Stock", "Stock / ours"]
    table = Table("Milliseconds a frame beside FFmpeg 9.0.2, at 1080p", headings, 44)
    for layout, changing in itertools.product(("yuv444p", "yuv420p"), (False, True)):
        picture = cases.Picture(layout, 1920, 1080)
        whole = [np.rint(m).astype(np.uint16) for m in cases.maps(picture, "lens")]
        frames = [whole, [m + 1 for m in whole]][: 1 + changing]
        inputs = [source_input(folder, picture), *map_inputs(folder, *frames)]
        pair = [ffmpeg(n, f"remap,format={layout}", inputs, folder / n) for n in ("our", "stock")]
        race(pair, rounds=25)
        require_agreement(picture, pair[0], pair[1], np.inf if layout == "yuv444p" else 40)
        name = f"remap, {layout}, {'changing' if changing else 'constant'} gray16 maps"
        ours, stock = (contender.time for contender in pair)
        table.row([name, f"{ours:.2f}", f"{stock:.2f}", f"{stock / ours:.1f}"])

    # These have lens models of their own, so their pictures are only similar to ours.
    inputs = [inputs[0], *map_inputs(folder, cases.maps(picture, "lens"))]
    for graph in ("lenscorrection=k1=-0.13:i=bilinear", "v360=flat:flat:w=1920:h=1080:yaw=1"):
        pair = [
            ffmpeg("our", "remap", inputs, folder / "ours"),
            ffmpeg("stock", graph, inputs[:1], folder / "stock"),
        ]
        race(pair)
        ours, stock = (contender.time for contender in pair)
        name = f"{graph.partition('=')[0]} and remap, yuv420p, linear"
        table.row([name, f"{ours:.2f}", f"{stock:.2f}", f"{stock / ours:.1f}"])


def scaling(folder: Path) -> None:
    headings = ["NV12, lens, linear", "1 thread", "2 threads", "Speed-up", "Peak MiB"]
    table = Table("Milliseconds a frame by size and threads", headings)
    for width, height in ((1216, 682), (1920, 1080), (3840, 2160)):
        picture = cases.Picture("nv12", width, height)
        inputs = [source_input(folder, picture), *map_inputs(folder, cases.maps(picture, "lens"))]
        one, two = (ffmpeg("our", "remap", inputs, folder / str(n), n) for n in (1, 2))
        race([one, two])
        require_agreement(picture, one, two, np.inf)
        figures = (one.time, two.time, one.time / two.time)
        table.row([f"{width}x{height}", *(f"{n:.2f}" for n in figures), f"{one.megabytes:.0f}"])


def compiling(folder: Path) -> None:
    picture = cases.PICTURES["4k-nv12"]
    source = source_input(folder, picture)
    headings = ["Map", *cases.METHODS]
    table = Table("Milliseconds more for the first 4K NV12 frame than for a later one", headings)
    options = {
        **dict.fromkeys(cases.MAPS, ""),
        "lens, from a 65x37 grid": ":size=3840x2160",
    }
    for name, option in options.items():
        inputs = [source]
        if name in cases.MAPS:
            inputs += map_inputs(folder, cases.maps(picture, name))
        elif "grid" in name:
            grid = np.ix_(*(np.linspace(0, n, k).astype(int) for n, k in ((2159, 37), (3839, 65))))
            inputs += map_inputs(folder, [m[grid] for m in cases.maps(picture, "lens")])
        cells = []
        for method in cases.METHODS:
            graph = f"remap=interp={method}{option}"
            runs = [ffmpeg("our", graph, inputs, folder / "ours") for _ in range(3)]
            for contender in runs:
                race([contender])
            cells.append(f"{np.median([c.first - c.median for c in runs]):.0f}")
        table.row([name, *cells])

    # The first frame also pays for fresh memory, which a random map needs much of.
    first = cases.maps(picture, "random")
    cells = []
    for method in cases.METHODS:
        medians = []
        for frames in ([first], [first, [m[::-1] for m in first]]):
            inputs = [source, *map_inputs(folder, *frames)]
            race([contender := ffmpeg("our", f"remap=interp={method}", inputs, folder / "ours")])
            medians.append(contender.median)
        cells.append(f"{medians[1] - medians[0]:.0f}")
    table.row(["random, replacing another", *cells])


def main(words: list[str]) -> None:
    """A word is the name of a table, or else part of the names of the first table's cases."""
    others = {"stock": against_stock, "scaling": scaling, "compile": compiling}
    others |= {"moving": views.moving, "shrinking": views.shrinking, "panoramas": panoramas.main}
    others |= {"tensors": tensors.main, "resizing": tensors.resizing, "boxes": tensors.boxes}
    others |= {"corners": corners.main, "sweep": sweep.main}
    rest = [word for word in words if word not in others]
    libraries("our")
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        if rest or not words:
            against_opencv(Path(folder), [word for word in rest if word != "opencv"])
        for name, function in others.items():
            if name in words or not words:
                function(Path(folder))
