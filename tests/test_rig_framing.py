"""A rig's own view: what is shown with no view_fov, and what alpha and fit do to that."""

import re

import numpy as np
import pytest

import spheres
from harness import ffmpeg
from lenses import try_graph
from test_rigs import rig_file


def flat(*angles, fov=60):
    return [dict(zip(("yaw", "pitch", "roll"), each), model="flat", fov=fov) for each in angles]


PAIR = flat((-20,), (25, 6, 3))
BEHIND = flat((150, -5), (-165, 0, 4))
RING = flat(*((yaw, yaw / 90) for yaw in range(-150, 180, 60)), fov=80)
ROUND = [{"model": "fisheye", "fov": 70, "circle": [79, 59, 55], "yaw": yaw} for yaw in (0, 40)]
EXPORT = "export=pixel:export_camera=0"


def graph(folder, cameras, options, pixels="gbrp", **keys):
    source = f"color=white:s=160x120:r=1:d=2,format={pixels},split={len(cameras)}"
    return f"{source},remap={rig_file(folder, cameras, **keys)}:{options}"


def seen(folder, cameras, options, pixels="gbrp", **keys):
    """Which pixels of the last frame show a camera, and their aspect ratio."""
    filters = graph(folder, cameras, options, pixels, **keys)
    done = ffmpeg(["-lavfi", filters], "-f rawvideo -")
    w, h, num, den = map(int, re.search(r"(\d+)x(\d+) \[SAR (\d+):(\d+)", done.log).groups())
    plane = np.frombuffer(done.stdout, "u1").reshape(2, -1)[1, : w * h]
    return plane.reshape(h, w) > 230, num / den


def margins(picture):
    """How many rows or columns show nothing at the top, the bottom, the left and the right."""
    rows, columns = picture.any(1), picture.any(0)
    return [int(each.argmax()) for each in (rows, rows[::-1], columns, columns[::-1])]


@pytest.mark.parametrize(
    "cameras, view",
    [
        (PAIR, "cylindrical"),
        (PAIR, "flat"),
        (PAIR, "pannini"),
        (BEHIND, "cylindrical"),
        (RING, "cylindrical"),
        (ROUND, "cylindrical"),
    ],
)
def test_the_view_frames_what_is_seen(tmp_path, cameras, view):
    picture, aspect = seen(tmp_path, cameras, f"view={view}")
    assert picture.mean() > 0.65 and max(margins(picture)) <= 2 and aspect == 1
    # Nothing lies beyond it.
    if cameras is not RING:
        wider, _ = seen(tmp_path, cameras, f"view={view}:zoom=0.5")
        assert 4 * wider.sum() == pytest.approx(picture.sum(), rel=0.015)


def test_the_view_is_as_sharp_as_the_cameras_and_is_not_bent(tmp_path):
    rays = [spheres.turned(spheres.flat(160, 120, 60), each["yaw"]) for each in flat((10,), (50,))]
    inputs = [spheres.video(tmp_path / str(i), 0.5 + 0.45 * each) for i, each in enumerate(rays)]
    remap = f"remap={rig_file(tmp_path, flat((10,), (50,)))}:view=cylindrical"
    x, y, z = spheres.filtered(inputs, remap, (242, 120))[0, :, 20:100, 2:-2] - 0.5
    rows, columns = np.mgrid[20:100, 2:240]
    focal = 80 / np.tan(np.radians(30))
    assert abs(np.arctan2(x, z) - np.radians(30) - (columns - 120.5) / focal).max() < 0.004
    assert abs(y / np.hypot(x, z) - (rows - 59.5) / focal).max() < 0.004


@pytest.mark.parametrize(
    "cameras, options, least",
    [
        (PAIR, "view=cylindrical", 200 * 80),
        (PAIR, "view=flat:size=90x90", 0),
        (PAIR, "view=cylindrical:roll_expr=9*n", 0),
        (PAIR, "view=cylindrical:view_fov=200:size=200x60", 0),
        (PAIR, "view=equirect:size=200x100", 0),
        (ROUND, "view=cylindrical", 120 * 50),
        (RING, "view=cylindrical", 560 * 70),
    ],
)
def test_alpha_0_leaves_no_fill_and_crops_no_more(tmp_path, cameras, options, least):
    picture, _ = seen(tmp_path, cameras, f"{options}:alpha=0", "yuv420p")
    assert picture.all() and picture.size > least
    assert not seen(tmp_path, cameras, f"{options}:alpha=0:zoom=0.92")[0].all()


def test_alpha_0_keeps_a_ring_whole(tmp_path):
    options = f"view=cylindrical:alpha=0:{EXPORT}"
    data = ffmpeg(["-lavfi", graph(tmp_path, RING, options)], "-frames:v 1 -f rawvideo -").stdout
    shape = seen(tmp_path, RING, "view=cylindrical:alpha=0")[0].shape
    x = np.frombuffer(data, "<f4").reshape(3, *shape)[2, shape[0] // 2]
    assert x[round(shape[1] / 12)] == pytest.approx(79.5, abs=1.5)


def test_alpha_1_loses_nothing_of_a_view_that_is_turned(tmp_path):
    options = "view=cylindrical:roll=20:alpha=1"
    picture, wider = (seen(tmp_path, PAIR, options + more)[0] for more in ("", ":zoom=0.5"))
    assert min(margins(picture)) <= 1
    assert 4 * wider.sum() == pytest.approx(picture.sum(), rel=0.015)


@pytest.mark.parametrize("view", ["flat", "cylindrical"])
def test_fit(tmp_path, view):
    own, _ = seen(tmp_path, PAIR, f"view={view}:alpha=0")
    shape = own.shape[1] / own.shape[0]
    boxed, stretched, cropped = (
        seen(tmp_path, PAIR, f"view={view}:alpha=0:size=100x100:fit={fit}")
        for fit in ("letterbox", "stretch", "crop")
    )
    top, bottom, *sides = margins(boxed[0])
    assert sides == [0, 0] and 0 <= bottom - top <= 1 and boxed[1] == 1
    assert boxed[0].sum() == 100 * (100 - top - bottom) == pytest.approx(10000 / shape, abs=100)
    assert stretched[0].all() and stretched[1] == pytest.approx(shape, rel=0.02)
    assert cropped[0].all() and cropped[1] == 1


def test_fit_takes_a_view_from_above(tmp_path):
    cameras = [{"homography": np.eye(3).tolist()}]
    picture, _ = seen(tmp_path, cameras, "size=80x80:fit=letterbox", size=[160, 80])
    assert margins(picture) == [20, 20, 0, 0]


def test_a_command_frames_the_view_anew(tmp_path):
    filters = graph(tmp_path, PAIR, "view=cylindrical:size=100x40")
    filters = filters.replace(",split", ",sendcmd='1 remap alpha 0',split")
    frames = np.frombuffer(ffmpeg(["-lavfi", filters], "-f rawvideo -").stdout, "u1").reshape(2, -1)
    assert not frames[0].all() and frames[1].all()


@pytest.mark.parametrize(
    "cameras, view, fov",
    [
        (PAIR, "equirect", 360),
        (RING, "flat", 90),
        ([{"model": "fisheye", "fov": 200, "yaw": yaw} for yaw in (0, 180)], "cylindrical", 360),
    ],
)
def test_other_views_stay_as_they_are_for_any_source(tmp_path, cameras, view, fov):
    def exported(more):
        filters = graph(tmp_path, cameras, f"view={view}:size=64x32:{EXPORT}{more}")
        return np.frombuffer(ffmpeg(["-lavfi", filters], "-f rawvideo -").stdout, "<f4")

    assert exported("") == pytest.approx(exported(f":view_fov={fov}"), abs=0.02, nan_ok=True)


@pytest.mark.parametrize(
    "options, message",
    [
        ("view=equirect:fit=crop", "view=equirect does not for this rig"),
        ("view_fov=80:fit=crop", "fills the size that it is given"),
        ("view=c3x2:alpha=0", "cannot be zoomed"),
    ],
)
def test_refusals(tmp_path, options, message):
    done = try_graph(f"split,remap={rig_file(tmp_path, PAIR)}:{options}")
    assert done.returncode and message in done.log
