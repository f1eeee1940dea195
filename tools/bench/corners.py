"""Jobs that are hard for the remap filter, each beside the plain job that is most like it."""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from bench import cases
from bench.cases import Picture
from bench.contenders import Contender, ffmpeg, map_inputs, race, source_input
from bench.table import Table, at_most, figure

HD, UHD = cases.PICTURES["1080p-nv12"], cases.PICTURES["4k-nv12"]
# Each frame has a new view, and all of them take about the same work.
SWAY = "yaw_expr=sin(n)"


@dataclass(frozen=True)
class Job:
    picture: Picture
    options: str

    def plus(self, options: str) -> Job:
        return replace(self, options=f"{self.options}:{options}")

    def contender(self, folder: Path, name: str) -> Contender:
        return ffmpeg(f"remap={self.options}", [source_input(folder, self.picture)], folder / name)


@dataclass(frozen=True)
class Corner:
    name: str
    job: Job
    against: str
    plain: Job
    target: float | None = None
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
    level = Job(cases.PANORAMA, cases.LEVEL)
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
        Corner("a 1080p view of a 4K panorama's pole", pole, "a level view", level, 6),
        Corner("the same, moving", pole.plus(SWAY), "a level, still view", level, 12),
        Corner("a 1080p lens with `roll=90`", lens.plus("roll=90"), "no roll", lens, 1.5),
        Corner("that lens, `p010` with `cubic`", deep, "`nv12`", cubic, 2),
        Corner("that lens, moving", lens.plus(SWAY), "still", lens),
        Corner("a moving view of a dual fisheye's seam", seam.plus(SWAY), "still", seam, 2),
        Corner("a moving rig, with masks of 100 points", masked, "no masks", bare, 2),
        Corner("720p, `border=reflect:yaw=60`", reflect, "`antialias=0`", plain_reflect, 10),
        Corner("720p, `border=wrap:zoom=0.01`", wrap, "`antialias=0`", plain_wrap, 10),
        Corner("a 5760x2880 dual fisheye, stitched", stitch, "one lens", mild, 2),
        Corner("with `match_exposure=1`", stitch.plus("match_exposure=1"), "without", stitch),
        Corner("with `match_color=1`", stitch.plus("match_color=1"), "without", stitch),
    ]


def main(folder: Path) -> Table:
    headings = ["Case", "ms", "Against".ljust(20), "Ratio", "Target"]
    table = Table("Hard jobs, on one thread", headings, 40)
    chosen = corners(folder)
    # A job that several rows have is timed once, so that they agree.
    jobs = dict.fromkeys(job for corner in chosen for job in (corner.job, corner.plain))
    timed = {job: job.contender(folder, str(i)) for i, job in enumerate(jobs)}
    race(list(timed.values()), rounds=25)
    for corner in chosen:
        time, plain = timed[corner.job].time, timed[corner.plain].time
        ratio = at_most(time / plain, corner.target)
        table.row([corner.name, figure(time), corner.against, *ratio])
    return table


def first_frame(contender: Contender) -> float:
    times = []
    for _ in range(3):
        race([contender], rounds=0)
        times.append(contender.first)
    return min(times)


def starts(folder: Path) -> Table:
    table = Table("The first frame, which compiles the map", ["At 4K", "ms", "Target"], 40)
    lens = Job(UHD, cases.calibration(UHD, "lens"))
    table.row(["the lens", figure(first_frame(lens.contender(folder, "first"))), ""])
    for kind in ("lens", "random"):
        inputs = [source_input(folder, UHD), *map_inputs(folder, cases.maps(UHD, kind))]
        time = first_frame(ffmpeg("remap", inputs, folder / "first"))
        table.row([f"{kind} maps", figure(time), ""])

    # As many cameras and points as a rig can have
    panorama = rig(folder, [45.0 * i for i in range(8)], 256).plus("view=equirect:size=3840x1920")
    time = first_frame(panorama.contender(folder, "first"))
    table.row(["8 cameras, with masks of 256 points", *at_most(time, 1000)])
    return table
