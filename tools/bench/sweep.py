"""Try seeded mixtures of the remap filter's options, and list those that are the slowest."""

from __future__ import annotations

import os
import random
import subprocess
from pathlib import Path

from bench import cases
from bench.cases import Picture
from bench.contenders import ffmpeg, raw_input
from bench.table import Table, figure

NB_JOBS, NB_LISTED, NB_FRAMES = 300, 15, 3
FORMATS = ("nv12", "yuv420p", "yuv444p", "p010le", "rgba")
SOURCE = (1024, 512)
SIZES = ((1024, 512), (640, 360), (128, 72))
LENSES = (
    *("model=flat:fov=90", "model=fisheye:fov=190", "model=dfisheye:fov=200"),
    *(cases.calibration(Picture("nv12", *SOURCE), kind) for kind in cases.LENSES),
)
SPHERES = (
    *("equirect", "cylindrical", "mercator", "c3x2", "eac"),
    *("barrel", "ball", "hammer", "sinusoidal", "octahedron"),
)
CHOICES: dict[str, tuple[object, ...]] = {
    "view": (*SPHERES, "fisheye", "stereographic", "pannini"),
    "yaw": (10, 60, 90, 180),
    "pitch": (-30, 60, 90),
    "roll": (5, 45, 90),
    "zoom": (0.01, 0.3, 0.7, 3, 50),
    "border": ("clamp", "reflect", "mirror", "wrap"),
    "interp": ("near", "cubic"),
    "out_format": ("rgb24", "nv12", "gbrpf32le"),
    "yaw_expr": ("sin(n)",),
}
"""Each of these options is given to a third of the jobs."""


def choose_options(dice: random.Random) -> str:
    source = dice.choice(LENSES) if dice.random() < 0.6 else f"model={dice.choice(SPHERES)}"
    others = [f"{name}={dice.choice(of)}" for name, of in CHOICES.items() if dice.random() < 1 / 3]
    return ":".join([source, *others])


def time(options: str, source: str, folder: Path) -> list[float]:
    """The milliseconds of each frame, or none if the options do not go together."""
    command = ffmpeg(f"remap={options}", [source], folder / "ours").command
    done = subprocess.run(command, input=b"\n" * NB_FRAMES, capture_output=True)
    if b"cannot set up the graph" in done.stderr:
        return []
    done.check_returncode()
    return [float(word) for word in done.stdout.split()]


def main(folder: Path) -> Table:
    seed = int(os.environ.get("SEED", "1"))
    dice = random.Random(seed)
    pictures = [Picture(name, *SOURCE) for name in FORMATS]
    sources = {p.format: raw_input(folder / p.format, p, [cases.planes(p)] * 2) for p in pictures}

    results = []
    for _ in range(NB_JOBS):
        name, (width, height) = dice.choice(FORMATS), dice.choice(SIZES)
        options = f"{choose_options(dice)}:size={width}x{height}"
        if times := time(options, sources[name], folder):
            unit = 1e6 / (SOURCE[0] * SOURCE[1] + width * height)
            results.append((min(times[1:]) * unit, times[0] * unit, f"{name} {options}"))

    results.sort(reverse=True)
    title = "Nanoseconds for each pixel of the source and the output"
    slowest = Table(title, ["Job", "A frame", "The first"], 130)
    for later, first, job in results[:NB_LISTED]:
        slowest.row([job, figure(later), figure(first)])

    table = Table(title, ["`SEED`", "Jobs", "Median", "Slowest"], 8)
    table.row([seed, len(results), figure(results[len(results) // 2][0]), figure(results[0][0])])
    return table
