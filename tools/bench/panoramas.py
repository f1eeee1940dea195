"""The remap filter with projections and a dual fisheye, beside v360 and OpenCV."""

from __future__ import annotations

from pathlib import Path

from bench import cases
from bench.contenders import (
    OPENCV,
    ffmpeg,
    opencv,
    program,
    race,
    require_agreement,
    source_input,
)
from bench.table import Table
from project import run

FLAT = "remap=model=equirect:view_fov=90:size=1920x1080"
V360 = "v360=e:flat:h_fov=90:v_fov=58.7155:w=1920:h=1080"


def looking_around(folder: Path) -> None:
    picture = cases.Picture("yuv420p", 3840, 1920)
    inputs = [source_input(folder, picture)]
    headings = ["View", "Ours", "antialias=1", "v360", "v360 / ours"]
    table = Table("Milliseconds a frame from equirect 4K to flat 1080p, on one thread", headings)
    for name, pitch in (("level", 0), ("30 degrees up", 30), ("at the pole", 90)):
        for is_moving in (False, True):
            ours = f"{FLAT}:pitch={pitch}" + ":yaw_expr=n" * is_moving
            # v360 moves only by commands, which add to its angles.
            peer = "sendcmd=c='0 [expr] v360 yaw 1'," * is_moving + f"{V360}:pitch={pitch}"
            three = [
                ffmpeg("our", f"{ours}:antialias=0", inputs, folder / "ours"),
                ffmpeg("our", ours, inputs, folder / "averaged"),
                ffmpeg("stock", peer, inputs, folder / "v360"),
            ]
            race(three, rounds=10)
            if not is_moving:
                require_agreement(picture, three[0], three[2], 28)
            times = [contender.time for contender in three]
            cells = (f"{n:.1f}" for n in (*times, times[2] / times[0]))
            table.row([f"{name}, {'moving' if is_moving else 'still'}", *cells])


def stitching(folder: Path) -> None:
    picture, stitch = cases.DUAL, f"remap={cases.STITCH}"
    inputs = [source_input(folder, picture)]
    turning = "remap=model=dfisheye:fov=200:size=1920x1080:antialias=0:yaw_expr=80+n"
    graphs = {
        "stitch": f"{stitch}:antialias=0",
        "stitch, match_exposure=1": f"{stitch}:antialias=0:match_exposure=1",
        "stitch, match_color=1": f"{stitch}:antialias=0:match_color=1",
        "stitch, antialias=1": stitch,
        "one fisheye to equirect": "remap=model=fisheye:fov=360:circle=2879.5|1439.5|1440:"
        "view=equirect:antialias=0",
        "one lens corrected": f"remap={cases.calibration(picture, 'lens')}",
        "one fisheye to flat": f"remap={cases.calibration(picture, 'fisheye')}",
        "a flat 1080p view of both, moving": turning,
    }
    all_of = {
        name: ffmpeg("our", g, inputs, folder / str(i))
        for i, (name, g) in enumerate(graphs.items())
    }
    peers = {f"OpenCV {v}": opencv(v, [], "fixed", folder, "opencv_stitch") for v in OPENCV}
    all_of |= peers
    race(list(all_of.values()), rounds=20)
    for peer in peers.values():
        require_agreement(picture, all_of["stitch"], peer, 40)

    table = Table(
        "Milliseconds a 5760x2880 frame, on one thread", ["Case", "Time", "That / stitch"], 36
    )
    for name, contender in all_of.items():
        table.row([name, f"{contender.time:.1f}", f"{contender.time / all_of['stitch'].time:.2f}"])


def reframing() -> None:
    headings = ["Source", "View", "Meshes", "Meshes, tiles and mix"]
    table = Table("Milliseconds for a new view of 5760x2880 NV12, on one thread", headings)
    for source, view in [
        ("dfisheye 200", "flat 90 1920 1080"),
        ("dfisheye 200", "flat 120 1920 1080"),
        ("dfisheye 200", "flat 90 3840 2160"),
        ("eac 0", "flat 90 1920 1080"),
        ("dfisheye 200", "equirect 0 3840 1920"),
    ]:
        times = run(program("time_rig"), *source.split(), *view.split()).split()
        table.row([source, view, *(f"{float(time):.2f}" for time in times)])


def main(folder: Path) -> None:
    looking_around(folder)
    stitching(folder)
    reframing()
