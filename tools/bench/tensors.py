"""The remap filter making a network's input, beside OpenCV and beside remap and scale."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from bench import cases
from bench.contenders import OPENCV, ffmpeg, opencv, program, race, source_input, without_avx512
from bench.table import Table
from project import Error, run

RESIZES = [
    ("1080p-nv12", cases.Picture("gbrpf32le", 640, 360), "linear"),
    ("1080p-nv12", cases.Picture("gbrpf32le", 640, 360), "cubic"),
    ("1080p-nv12", cases.Picture("gbrpf32le", 224, 224), "linear"),
    ("4k-nv12", cases.Picture("nv12", 1920, 1080), "linear"),
    ("1080p-nv12", cases.Picture("nv12", 3840, 2160), "linear"),
]


def main(folder: Path) -> None:
    headings = ["Source", "Ours", "No AVX-512", "remap, scale"]
    headings += [f"OpenCV {version}" for version in OPENCV]
    table = Table(
        "Milliseconds from NV12 through a lens to 640x640 floats, on one thread", headings
    )
    for name in ("1080p-nv12", "4k-nv12"):
        picture = cases.PICTURES[name]
        inputs = [source_input(folder, picture)]
        options = cases.tensor(picture)
        # This is spared the bars and the normalising.
        two_steps = f"remap={cases.calibration(picture, 'lens')},scale=640:360,format=gbrpf32le"
        ours = ffmpeg("our", f"remap={options}", inputs, folder / "ours")
        peers = [opencv(version, [name], "fixed", folder, "opencv_tensor") for version in OPENCV]
        older = without_avx512(f"remap={options}", inputs, folder / "older")
        others = [older, ffmpeg("our", two_steps, inputs, folder / "scaled"), *peers]
        race([ours, *others], rounds=20)

        for peer in peers:
            a, b = (np.fromfile(contender.output, np.float32) for contender in (ours, peer))
            if (mean := abs(a - b).mean()) > 0.06:
                raise Error(f"{peer.output.name} differs from ours, by {mean:.3f} on average")
        cells = (f"{c.time:.1f} ({c.time / ours.time:.1f})" for c in others)
        table.row([name, f"{ours.time:.1f}", *cells])


def resizing(folder: Path) -> None:
    """scale is given the same kernel."""
    headings = ["From", "To", "`interp`", "Ours", "`scale`", "`scale` / ours"]
    table = Table("Milliseconds for a plain resize, on one thread", headings)
    for name, output, method in RESIZES:
        inputs = [source_input(folder, cases.PICTURES[name])]
        options = f"size={output.size}:fit=stretch:interp={method}:out_format={output.format}"
        scale = f"scale={output.size}:flags=bi{method},format={output.format}"
        ours = ffmpeg("our", f"remap={options}", inputs, folder / "ours")
        race([ours, peer := ffmpeg("our", scale, inputs, folder / "scaled")], rounds=20)

        kind, top = ("float32", 1) if output.format == "gbrpf32le" else ("uint8", 255)
        a, b = (np.fromfile(contender.output, kind) / top for contender in (ours, peer))
        if (mean := abs(a - b).mean()) > 0.02:
            raise Error(f"scale differs from ours, by {mean:.3f} on average")
        times = (f"{time:.2f}" for time in (ours.time, peer.time, peer.time / ours.time))
        table.row([name, f"{output.size} {output.format}", method, *times])


def boxes(folder: Path) -> None:
    lens = cases.calibration(cases.PICTURES["1080p-nv12"], "lens")
    sources = {"as it is": "", "lens": f":{lens}", "fisheye": ":model=fisheye:fov=180:view_fov=90"}
    cells = ["size=224x224", "size=128x256:fit=letterbox", "size=64x64"]
    table = Table("Milliseconds on the host for 64 new boxes", ["Source", *cells])
    for name, source in sources.items():
        options = [f"{cell}:out_format=gbrpf32le{source}" for cell in cells]
        turns = [[float(run(program("time_boxes"), each)) for each in options] for _ in range(5)]
        table.row([name, *(f"{min(times):.2f}" for times in zip(*turns))])
