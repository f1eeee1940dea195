"""Interlaced video is remapped by field."""

import cv2
import numpy as np
import pytest

from harness import PLAIN, ffmpeg
from pictures import float_maps, raw_input

LENS = "camera_matrix=50|50|31.5|23.5:distortion=-0.2|0|0|0|0:roll=20:border=clamp"


@pytest.mark.parametrize(
    "pixels, kind", [("gray", "u1"), ("gray16le", "<u2"), ("grayf32le", "<f4")]
)
def test_each_field_is_sampled_from_its_own(tmp_path, pixels, kind):
    picture = np.random.default_rng(0).integers(0, 256, (48, 64)).astype(kind)
    y, x = np.indices((48, 64), "f4")
    x, y = np.rint(8 * (6 + 0.7 * x + 0.1 * y)) / 8, np.rint(8 * (3 + 0.1 * x + 0.7 * y)) / 8
    inputs = raw_input(tmp_path / "in", pixels, picture), float_maps(tmp_path, x, y)
    graph = "[0]setparams=field_mode=tff[s];[s][1][2]remap"
    done = ffmpeg(*inputs, ["-lavfi", graph], "-f rawvideo -")
    found = np.frombuffer(done.stdout, kind).reshape(48, 64)
    for field in (0, 1):
        rows = np.s_[field::2]
        own = picture[rows].astype("f4")
        wanted = cv2.remap(own, x[rows], (y[rows] - field) / 2, cv2.INTER_LINEAR)
        assert abs(found[rows] - wanted).max() <= 1.01


@pytest.mark.parametrize("name", ["remap={}", "hwupload,remap_cuda={},hwdownload,format=yuv420p"])
@pytest.mark.parametrize("more", ["", ":interp=near", ":interp=lanczos", ":size=20x12"])
def test_no_field_leaks_into_the_other(tmp_path, name, more):
    def planes(w, h):
        sizes = [(h, w), (h // 2, w // 2), (h // 2, w // 2)]
        return [(40 + np.indices(size)[0] % 2 * 160).astype("u1") for size in sizes]

    source = raw_input(tmp_path / "in", "yuv420p", *planes(64, 48))
    graph = "setparams=field_mode=bff," + name.format(LENS + more)
    done = ffmpeg("-init_hw_device cuda", source, ["-vf", graph], "-f rawvideo -")
    wanted = planes(20, 12) if "size" in more else planes(64, 48)
    assert done.stdout == b"".join(plane.tobytes() for plane in wanted)
    assert "interlaced, and" not in done.log and "bottom" in done.log


@pytest.mark.parametrize(
    "pixels, options, output",
    [
        ("nv12", LENS, "nv12"),
        ("p010le", f"{LENS}:interp=cubic:size=62x38", "p010le"),
        ("yuyv422", LENS, "yuv422p"),
        ("bgr0", f"{LENS}:yaw_expr=9*n", "bgr0"),
        ("yuv420p", "size=32x31:out_format=gbrpf32le", "gbrpf32le"),
        ("yuv420p", "model=dfisheye:fov=200:view=equirect:match_exposure=1", "yuv420p"),
    ],
)
def test_both_filters_give_the_same_fields(pixels, options, output):
    source = f"testsrc2=s=64x48:d=0.12,format={pixels},setparams=field_mode=tff"
    cpu, gpu = (
        ffmpeg(
            "-init_hw_device cuda", ["-lavfi", f"{source},{each},format={output}"], "-f rawvideo -"
        )
        for each in (f"remap={options}", f"hwupload,remap_cuda={options},hwdownload")
    )
    assert cpu.stdout and cpu.stdout == gpu.stdout


@pytest.mark.parametrize("first", ["prog", "tff", "bff"])
def test_a_rig_takes_the_fields_of_one_moment(tmp_path, first):
    stripes = (40 + np.indices((32, 32))[0] % 2 * 160).astype("u1")
    source = raw_input(tmp_path / "in", "gray", stripes)
    graph = f"split[a][b];[a]setparams=field_mode={first}[c];[b]setparams=field_mode=tff[d];"
    graph += "[c][d]remap=model=dfisheye:fov=200:inputs=2:size=32x32:roll=30"
    found = ffmpeg(source, ["-lavfi", graph], "-f rawvideo -").stdout
    assert found == (stripes[::-1] if first == "bff" else stripes).tobytes()


@pytest.mark.parametrize("half, order", [(32, "tff"), (31, "bff")])
def test_the_lower_eye_keeps_its_fields(half, order):
    source = f"testsrc2=s=64x{2 * half}:d=0.04,format=yuv444p,setparams=field_mode=tff"
    view = "remap=model=equirect:yaw=30:size=32x24"
    cut = f"crop=64:{half}:0:{half},setparams=field_mode={order}"
    found, wanted = (
        ffmpeg(["-lavfi", f"{source},{each}"], "-f rawvideo -", build=PLAIN).stdout
        for each in (f"{view}:stereo=tb:eye=right", f"{cut},{view}")
    )
    assert found and found == wanted
