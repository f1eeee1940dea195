"""Jobs that are hard for the remap filter, each beside the plain job that is most like it."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from bench import cases
from bench.cases import Picture
from bench.contenders import Contender, ffmpeg, race, raw_input
from bench.table import Table

HD = cases.PICTURES["1080p-nv12"]
# Each frame has a new view, and all of them take about the same work.
SWAY = "yaw_expr=sin(n)"


@dataclass(frozen=True)
class Job:
    picture: Picture
    options: str

    def plus(self, options: str) -> Job:
        return replace(self, options=f"{self.options}:{options}")

    def contender(self, folder: Path, name: str) -> Contender:
        frames = [cases.planes(self.picture)] * cases.RING
        source = raw_input(folder / f"{name}.source", self.picture, frames)
        contender = ffmpeg("rigs", f"remap={self.options}", [source], folder / name)
        contender.is_steady = True
        return contender


@dataclass(frozen=True)
class Corner:
    name: str
    job: Job
    against: str
    plain: Job
    target: float
    """How many times as long as the plain job it may take."""


def rig(folder: Path, yaws: list[float], nb_points: int) -> Job:
    """Fisheyes that all show the same picture, with an ellipse left out of each."""
    turns = np.linspace(0, 2 * np.pi, nb_points, endpoint=False)
    points = np.stack([960 + 300 * np.cos(turns), 900 + 200 * np.sin(turns)], 1)
    mask = {"mask": points.tolist()} if nb_points else {}
    cameras = [{"input": 0, "model": "fisheye", "fov": 120, "yaw": yaw, **mask} for yaw in yaws]
    path = folder / f"rig-{len(yaws)}-{nb_points}.json"
    path.write_text(json.dumps({"version": 1, "cameras": cameras}))
    return Job(HD, f"rig={path}")


def corners(folder: Path) -> list[Corner]:
    level = Job(Picture("yuv420p", 3840, 1920), "model=equirect:view_fov=90:size=1920x1080")
    pole = level.plus("pitch=90")
    lens = Job(HD, cases.calibration(HD, "lens"))
    cubic = lens.plus("interp=cubic")
    deep = replace(cubic, picture=replace(HD, format="p010le"))
    seam = Job(cases.DUAL, "model=dfisheye:fov=200:size=1920x1080:yaw=90")
    bare, masked = (rig(folder, [-35, 35], n).plus(f"size=1920x1080:{SWAY}") for n in (0, 100))
    flat = Job(Picture("yuv420p", 1280, 720), "model=flat:fov=90:size=1280x720")
    reflect, wrap = flat.plus("border=reflect:yaw=60"), flat.plus("border=wrap:zoom=0.01")
    plain_reflect, plain_wrap = (job.plus("antialias=0") for job in (reflect, wrap))
    stitch = Job(cases.DUAL, cases.STITCH)
    mild = Job(cases.DUAL, cases.calibration(cases.DUAL, "lens"))
    return [
        Corner("a panorama's pole", pole, "a level view", level, 6),
        Corner("the same, moving", pole.plus(SWAY), "a level, still view", level, 12),
        Corner("a lens with `roll=90`", lens.plus("roll=90"), "no roll", lens, 1.5),
        Corner("`p010` with `cubic`", deep, "`nv12`", cubic, 2),
        Corner("a moving view of a seam", seam.plus(SWAY), "a still one", seam, 2),
        Corner("a moving rig with masks", masked, "no masks", bare, 2),
        Corner("`border=reflect:yaw=60`", reflect, "`antialias=0`", plain_reflect, 10),
        Corner("`border=wrap:zoom=0.01`", wrap, "`antialias=0`", plain_wrap, 10),
        Corner("a dual fisheye, stitched", stitch, "one mild lens", mild, 2),
    ]


def masked_panorama(folder: Path) -> Job:
    """As many cameras and points as a rig can have."""
    return rig(folder, [45.0 * i for i in range(8)], 256).plus("view=equirect:size=3840x1920")


def main(folder: Path) -> None:
    headings = ["Case", "Time", "Against".ljust(20), "Its time", "Ratio", "Target"]
    table = Table("Milliseconds a frame for hard jobs, on one thread", headings)
    for corner in corners(folder):
        hard, plain = corner.job.contender(folder, "hard"), corner.plain.contender(folder, "plain")
        race([hard, plain], rounds=25)
        figures = (f"{plain.time:.2f}", f"{hard.time / plain.time:.1f}", corner.target)
        table.row([corner.name, f"{hard.time:.2f}", corner.against, *figures])

    firsts = [masked_panorama(folder).contender(folder, "first") for _ in range(3)]
    for contender in firsts:
        race([contender], rounds=0)
    least = min(contender.first for contender in firsts)
    print(f"\nThe first frame of a 4K panorama from 8 masked cameras takes {least:.0f} ms.")
