"""What a command does follows from what it asks for, and not from which options it names."""

import re

import pytest

from harness import PLAIN, ffmpeg

SOURCE = "testsrc2=s=96x64:d=0.08,scale,format={},setparams=chroma_location=left"
MAPS = "null[v];nullsrc=s=40x24:d=0.04,format=gray16,split[a][b];[a]geq=3*X[x];[b]geq=2*Y[y];"
MAPS += "[v][x][y]remap=fill=teal"
JOBS = {
    "maps": MAPS,
    "lens": "remap=camera_matrix=80|80|47.5|31.5:distortion=-0.2|0|0|0|0:size=40x24",
    "resize": "remap=size=40x24:out_format=rgb24",
    "panorama": "remap=model=fisheye:fov=180:view=equirect",
}
NEUTRAL = """
interp=linear border=fill antialias=auto camera=0 model=auto alpha=-1 zoom=1 yaw=0 pitch=0 roll=0
yaw_expr=0 pitch_expr=0 roll_expr=0 zoom_expr=1 view=flat view_fov=0 mount=wall inputs=1 feather=5
match_exposure=0 max_delay=0 mean=0 std=1 inverse=0 export=none motion_start=0 motion_ease=0
source_yaw=0 source_pitch=0 source_roll=0 source_roll=auto stereo=auto stereo=mono eye=auto
match_color=0
""".split()  # noqa: SIM905


def run(pixels, job):
    """The pictures, and what the next filter is told of them."""
    graph = f"{SOURCE.format(pixels)},{job},showinfo"
    done = ffmpeg(["-lavfi", graph], "-f rawvideo -", build=PLAIN)
    return done.stdout, re.findall(r"\[Parsed_showinfo.*?\] (.*)", done.log)


@pytest.mark.parametrize("pixels", ["yuv420p", "yuyv422", "rgb48le"])
@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_an_option_at_its_neutral_value_changes_nothing(job, pixels):
    wanted = run(pixels, job)
    assert wanted[0] and wanted[1]
    for option in NEUTRAL:
        if not re.search(rf"[=:]{option.partition('=')[0]}=", job):
            assert run(pixels, f"{job}:{option}") == wanted, option


@pytest.mark.parametrize("pixels", ["yuv444p", "rgb48le"])
def test_the_fill_is_the_same_with_maps_as_with_a_lens(pixels):
    lens = JOBS["lens"] + ":zoom=0.1:fill=teal"
    assert run(pixels, MAPS)[0][-2:] == run(pixels, lens)[0][-2:]


def test_a_white_fill_is_white_at_any_depth():
    pictures = run("rgb48le", MAPS.replace("teal", "white"))[0]
    assert pictures[-6:] == b"\xff" * 6
