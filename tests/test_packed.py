"""Packed 4:2:2 in remap, and 4:2:2 on its way to an encoder. See also cuda/camera-test.c."""

import numpy as np
import pytest

from harness import PLAIN, ffmpeg
from pictures import float_maps, raw_input, reference

W, H = 70, 38
RANDOM = np.random.default_rng(1)
Y, U, V = (RANDOM.integers(0, 256, (H, w), np.uint8) for w in (W, W // 2, W // 2))
LENS = "remap=camera_matrix=60|60|35|19:distortion=-0.3|0|0|0|0:zoom=0.8"


def source(folder, pixels):
    even, odd = Y[:, ::2], Y[:, 1::2]
    order = {"yuyv422": [even, U, odd, V], "uyvy422": [U, even, V, odd]}.get(pixels)
    planes = [np.dstack(order).reshape(H, W, 2)] if order else [Y, U, V]
    return raw_input(folder / pixels, pixels, *planes)


def output(inputs, graph, options="", **settings):
    return ffmpeg(inputs, ["-lavfi", graph], options, "-f rawvideo -", **settings).stdout


@pytest.mark.parametrize("pixels", ["yuyv422", "uyvy422"])
@pytest.mark.parametrize(
    "graph",
    [
        LENS,
        f"{LENS}:enable=0",
        "remap=size=20x12:fit=crop",
        "remap=size=64x64:out_format=gbrpf32le",
    ],
)
def test_it_is_taken_unconverted_and_gives_what_planar_does(tmp_path, pixels, graph):
    found = output(source(tmp_path, pixels), graph, "-noauto_conversion_filters")
    assert found == output(source(tmp_path, "yuv422p"), graph)


@pytest.mark.parametrize(
    "after", ["", ",format=yuv420p", ",null,format=yuyv422", ",format=yuv422p:color_ranges=pc"]
)
def test_its_siting_counts_whatever_follows(tmp_path, after):
    graph = f"setparams=chroma_location=left:range=tv,{LENS}"
    found = output(source(tmp_path, "yuyv422"), graph + after)
    assert found == output(source(tmp_path, "yuv422p"), f"{graph},format=yuv422p,scale{after}")
    assert found != output(source(tmp_path, "yuyv422"), f"setparams=range=tv,{LENS}{after}")


@pytest.mark.parametrize("site, across", [("left", 0), ("center", 0.5)])
@pytest.mark.parametrize("name, is_full", [("nv12", False), ("yuv420p", True), ("p010le", False)])
def test_it_becomes_420(tmp_path, name, is_full, site, across):
    def place(x, y):
        return x * 7 / 8 + y / 16 + 2, y * 3 / 4 + x / 32 + 3

    maps = float_maps(tmp_path, *place(*np.indices((H, W))[::-1]))
    graph = f"setparams=chroma_location={site}:range={'pc' if is_full else 'tv'}[v];[v][1][2]"
    graph += f"remap=antialias=0:out_format={name}"
    found = output([*source(tmp_path, "uyvy422"), *maps], graph)
    found = np.frombuffer(found, "<u2") / 256 if name == "p010le" else np.frombuffer(found, "u1")
    luma, chroma = np.split(found, [W * H])
    chroma = chroma.reshape(2, -1) if name == "yuv420p" else chroma.reshape(-1, 2).T

    wanted = reference(Y, *place(*np.indices((H, W))[::-1]), "linear", "clamp").ravel()
    assert abs(luma - (16 + wanted * 219 / 255 if is_full else wanted)).max() < 0.51
    rows, columns = np.indices((H // 2, W // 2))
    x, y = place(2 * columns + across, 2 * rows + 0.5)
    for plane, samples in zip((U, V), chroma):
        wanted = reference(plane, (x - across) / 2, y, "linear", "clamp").ravel() - 128
        assert abs(samples - (128 + wanted * (224 / 255 if is_full else 1))).max() < 0.51


def test_420_keeps_the_matrix(tmp_path):
    graph = "setparams=colorspace=smpte170m:range=pc,remap=fit=stretch:out_format=nv12,showinfo"
    log = ffmpeg(source(tmp_path, "yuyv422"), ["-vf", graph], "-f null -", build=PLAIN).log
    assert "color_range:tv color_space:smpte170m" in log


def test_gray_becomes_420(tmp_path):
    found = output(raw_input(tmp_path / "in", "gray", Y), "remap=fit=stretch:out_format=nv12")
    luma, chroma = np.split(np.frombuffer(found, "u1"), [W * H])
    assert abs(luma - (16 + Y.ravel() / 255 * 219)).max() < 0.51 and set(chroma) == {128}


def test_422_reaches_nvenc():
    graph = "testsrc2=s=320x240:d=0.12,format=yuv422p,setparams=colorspace=smpte170m,hwupload,"
    graph += "remap_cuda=size=160x120:out_format=nv12"
    done = ffmpeg("-init_hw_device cuda", ["-lavfi", graph], "-c:v h264_nvenc -f null -")
    assert "nv12(tv, smpte170m" in done.log and "frame=    3" in done.log
