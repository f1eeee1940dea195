"""What lies at a picture's edges and beyond them, and in which colours."""

import json

import numpy as np
import pytest

from harness import ffmpeg

WIDE = "model=flat:fov=60:view_fov=120:size=64x48"


def made(graph, output="", dtype="u1"):
    done = ffmpeg("-init_hw_device cuda", ["-lavfi", graph], output, "-frames:v 1 -f rawvideo -")
    return np.frombuffer(done.stdout, dtype).astype(int)


def on_both(source, options, pixels, dtype="u1"):
    """What remap makes of a source, once remap_cuda has given the same."""
    cpu = made(f"{source},remap={options},format={pixels}", dtype=dtype)
    gpu = made(f"{source},hwupload,remap_cuda={options},hwdownload,format={pixels}", dtype=dtype)
    assert np.array_equal(cpu, gpu)
    return cpu


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv444p", "yuvj420p", "yuv420p10le"])
@pytest.mark.parametrize("option", ["", ":out_format=rgb24", ":out_format=bgr0"])
def test_fill_on_untagged_video_is_read_back_as_it_was_given(pixels, option):
    graph = f"color=s=64x48,format={pixels},remap={WIDE}:fill=0x20c040{option}"
    assert abs(made(graph, "-pix_fmt rgb24")[:3] - [0x20, 0xC0, 0x40]).max() <= 3


def test_fill_is_what_the_color_source_draws():
    found = on_both("color=red:s=64x48,format=nv12", f"{WIDE}:fill=red", "nv12")
    assert abs(found - made("color=red:s=64x48,format=nv12")).max() <= 1


def test_fill_in_ycgco():
    source = "color=s=64x48,format=yuv444p,setparams=colorspace=ycgco:range=pc"
    found = made(f"{source},remap={WIDE}:fill=0xc84028").reshape(3, -1)[:, 0]
    assert list(found) == [(200 + 128 + 40) / 4, 128 + (128 - 200 - 40) / 4, 128 + (200 - 40) / 2]


@pytest.mark.parametrize("pixels", ["yuv420p", "nv12", "p010le"])
def test_out_format_limits_the_range_of_a_source_in_that_format(pixels):
    dtype, unit = ("<u2", 256) if pixels == "p010le" else ("u1", 1)
    source = f"testsrc2=s=64x48,scale=out_range=pc,format={pixels}"
    options = f"fit=stretch:out_format={pixels}"
    full, found = made(source, dtype=dtype) / unit, on_both(source, options, pixels, dtype) / unit
    luma = np.arange(full.size) < 64 * 48
    wanted = np.where(luma, 16 + full * 219 / 255, 128 + (full - 128) * 224 / 255)
    assert abs(found - wanted).max() < 1
    graph = f"{source},remap={options},showinfo"
    assert "color_range:tv" in ffmpeg(["-lavfi", graph], "-frames:v 1 -f null -").log
