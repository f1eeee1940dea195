"""What the host of remap_cuda works out for boxes that change on every frame."""

from __future__ import annotations

from pathlib import Path

from bench import cases
from bench.contenders import program
from bench.table import Table, bold_if, figure
from project import run

# The most milliseconds that a frame is to take
TARGET = 0.3


def main(_: Path) -> Table:
    lens = cases.calibration(cases.PICTURES["1080p-nv12"], "lens")
    sources = {"as it is": "", "lens": f":{lens}", "fisheye": ":model=fisheye:fov=180:view_fov=90"}
    cells = ["size=224x224", "size=128x256:fit=letterbox", "size=64x64"]
    headings = ["Source", *(f"`{cell}`" for cell in cells), "Target"]
    table = Table("Milliseconds on the host for 64 new boxes", headings)
    for name, source in sources.items():
        options = [f"{cell}:out_format=gbrpf32le{source}" for cell in cells]
        turns = [[float(run(program("time_boxes"), each)) for each in options] for _ in range(5)]
        least = map(min, zip(*turns))
        table.row([name, *(bold_if(time > TARGET, figure(time)) for time in least), TARGET])
    return table
