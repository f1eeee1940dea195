"""How close remap comes to interpolation in float64, and how much it aliases.

As a program, it prints the first for a picture and a lens of your own.
"""

from __future__ import annotations

import argparse
import math
import tempfile
from pathlib import Path

import numpy as np

from bench import commands, page, programs
from bench.cases import Array, Picture
from bench.table import Table
from demo.lens import Lens, write_maps
from project import BUILD, ROOT, run

FFMPEG = BUILD / "check/ffmpeg"
LENS = Lens(536, 536, 342, 236, -0.27, -0.04, 0.002, -0.0003, 0.24)


def sample(image: bytes, width: int, x: float, y: float) -> float:
    left, top = math.floor(x), math.floor(y)
    at = top * width + left
    upper = image[at] + (x - left) * (image[at + 1] - image[at])
    lower = image[at + width] + (x - left) * (image[at + width + 1] - image[at + width])
    return upper + (y - top) * (lower - upper)


def psnr(ffmpeg: Path, picture: Path, lens: Lens, options: str = "") -> float:
    """Over the output pixels whose four source pixels all exist."""
    read: list[str | Path] = [ffmpeg, "-nostdin", "-v", "error", "-i", picture]
    pgm = ["-frames:v", "1", "-c:v", "pgm", "-f", "image2", "-update", "1", "pipe:"]
    _, size, _, image = run(*read, "-vf", "format=gray", *pgm).split(b"\n", 3)
    width, height = map(int, size.split())
    with tempfile.TemporaryDirectory() as folder:
        xmap, ymap = write_maps(Path(folder), width, height, lens.distort)
        graph = f"[0]format=gray[v];[v][1][2]remap=format=gray:{options}"
        result = run(*read, "-i", xmap, "-i", ymap, "-lavfi", graph, *pgm)[-len(image) :]

    errors = []
    for index, value in enumerate(result):
        x, y = lens.distort(index % width, index // width)
        if 0 <= x < width - 1 and 0 <= y < height - 1:
            errors.append((value - sample(image, width, x, y)) ** 2)
    return 10 * math.log10(255**2 * len(errors) / sum(errors))


def plate(x: Array, y: Array) -> tuple[Array, Array]:
    """A 1080p zone plate, and its frequency in cycles a pixel once it is shrunk 6 times."""
    radius = np.hypot(x - 959.5, y - 539.5)
    return 100 * np.cos(np.pi * radius**2 / 2400), 6 * radius / 2400


def shrunk_plate(folder: Path, options: str, copies: int = 1) -> tuple[float, float]:
    """The RMS of what aliases, and the contrast. The map reaches over that many copies each way."""
    rows, columns = np.indices((1080, 1920))
    np.rint(128 + plate(columns, rows)[0]).astype(np.uint8).tofile(folder / "plate")
    inputs = commands.raw_input(folder / "plate", Picture("gray", 1920, 1080), 1)
    size = Picture("grayf32le", 320 * copies, 180 * copies)
    y, x = 6 * np.indices((size.height, size.width)) + 2.5
    for name, positions in (("x", x), ("y", y)):
        positions.astype("<f4").tofile(folder / name)
        inputs += commands.raw_input(folder / name, size, 1)
    raw = run(FFMPEG, "-v", "error", *inputs, "-lavfi", f"remap={options}", "-f", "rawvideo", "-")

    found = np.frombuffer(raw, np.uint8).reshape(x.shape)[:180, :320] - 128.0
    wanted, frequency = plate(x[:180, :320], y[:180, :320])
    band = (frequency > 0.2) & (frequency < 0.25)
    contrast = (found * wanted)[band].sum() / (wanted**2)[band].sum()
    return np.sqrt(np.mean(found[frequency > 1] ** 2)), contrast


def main(_: list[str]) -> None:
    programs.make("-C", ROOT, "simulator")
    with tempfile.TemporaryDirectory() as name:
        picture = Path(name, "picture.pgm")
        run(FFMPEG, *"-v error -f lavfi -i testsrc2=s=640x480 -frames:v 1".split(), picture)
        lens = Table("Against bilinear interpolation in float64", ["`interp`", "PSNR, dB"])
        for method in ("linear", "near"):
            lens.row([f"`{method}`", f"{psnr(FFMPEG, picture, LENS, f'interp={method}'):.1f}"])

        table = Table("Shrunk 6 times", ["Zone plate", "Aliasing", "Contrast"])
        for label, options, copies in [
            ("`antialias=0`", "antialias=0", 1),
            ("`antialias=1`", "antialias=1", 1),
            ("from a miniature", "antialias=1:border=wrap", 3),
        ]:
            aliasing, contrast = shrunk_plate(Path(name), options, copies)
            table.row([label, f"{aliasing:.1f}", f"{contrast:.0%}"])
    page.write({"accuracy": f"{lens}\n\n{table}"})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("lens", type=float, nargs=9, metavar="N", help="fx fy cx cy k1 k2 p1 p2 k3")
    given = parser.parse_args()
    for method in ("linear", "near"):
        figure = psnr(
            BUILD / "default/ffmpeg", given.picture, Lens(*given.lens), f"interp={method}"
        )
        print(f"{method}: {figure:.2f} dB")
