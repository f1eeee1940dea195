"""match_exposure and match_color, judged by the pixels on the two sides of each seam.

Four cameras stand in a ring. The light changes only from row to row, so with no feather, a seam's
step is the difference between two columns of the output.
"""

import numpy as np
import pytest

from harness import ffmpeg
from spheres import filtered, video
from test_rigs import PAIR, rig_file

ROWS = 48
LIGHT = np.linspace(0.04, 1, ROWS)
RING = [{"model": "equirect", "fov": 120, "yaw": yaw} for yaw in (-135, -45, 45, 135)]
LEVEL = 1 / 255


def developed(light):
    """As a camera would: with a shoulder, and clipped."""
    return np.minimum(1.08 * np.tanh(1.6 * light), 1)


def picture(left, right=None):
    """Its rows have these values, by channel or for all, in its left and its right half."""
    halves = [np.broadcast_to(each, (3, ROWS)) for each in (left, left if right is None else right)]
    return np.repeat(np.stack(halves, 2), 60, 2)


def stitched(folder, pictures, options="", pixels="gbrp16le"):
    inputs = [video(folder / str(i), each) for i, each in enumerate(pictures)]
    graph = "".join(f"[{i}]scale,format={pixels}[{i}c];" for i in range(4)) + "[0c][1c][2c][3c]"
    graph += f"remap={rig_file(folder, RING)}:view=equirect:view_fov=360:size=360x{ROWS}:feather=0"
    graph += f"{options},scale=flags=accurate_rnd+full_chroma_int,format=gbrp16le"
    return filtered(inputs, graph, (360, ROWS))[0]


def steps(panorama):
    """By channel, row and seam."""
    return abs(panorama[..., 84::90] - np.roll(panorama[..., 6::90], -1, 2))


@pytest.mark.parametrize("pixels", ["gbrp16le", "bgr0", "yuv420p", "p010le"])
def test_highlights_are_matched_and_kept(tmp_path, pixels):
    pictures = [picture(developed(LIGHT * exposure)) for exposure in (1.7, 1.2, 0.9, 1.3)]
    before, after = (stitched(tmp_path, pictures, o, pixels) for o in ("", ":match_exposure=1"))
    assert steps(after)[:, :16].mean() < steps(before)[:, :16].mean() / 4
    assert (steps(after)[:, 32:].mean((0, 1)) <= steps(before)[:, 32:].mean((0, 1)) + LEVEL).all()
    # What was white still is, and nothing else has become so.
    assert (before > 0.995).mean() > 0.1 and after[before > 0.995].min() > 0.985
    assert after[before < 0.96].max() < 0.99


def test_good_seams_do_not_pay_for_a_bad_one(tmp_path):
    """One side of one camera is in the shade, and no gains can mend that."""
    pictures = [picture(LIGHT * 0.8, LIGHT * 0.5)] + [picture(LIGHT * 0.8)] * 3
    found = steps(stitched(tmp_path, pictures, ":match_exposure=1")).mean((0, 1))
    assert found[0] <= 0.3 * LIGHT.mean() and found[1:].max() < 1.2 * LEVEL


@pytest.mark.parametrize("seed", range(6))
def test_no_seam_gets_worse(tmp_path, seed):
    random = np.random.default_rng(seed)
    exposures = random.uniform(0.7, 1.6, (4, 1)) * random.uniform(0.85, 1.15, (4, 2))
    gammas = random.uniform(0.85, 1.15, 4)
    pictures = [
        picture(*(developed(LIGHT * side) ** gamma for side in sides))
        for sides, gamma in zip(exposures, gammas)
    ]
    before, after = (
        steps(stitched(tmp_path, pictures, option)).mean((0, 1))
        for option in ("", ":match_exposure=1")
    )
    assert (after < before + LEVEL).all() and after.sum() < 0.9 * before.sum()


def test_something_that_only_one_camera_sees_is_ignored(tmp_path):
    near = np.where(np.arange(ROWS) < 10, 0.1, 0.5)
    found = stitched(tmp_path, [picture(0.5, near)] + [picture(0.5)] * 3, ":match_exposure=1")
    assert found[:, 12:] == pytest.approx(0.5, abs=LEVEL / 2)


@pytest.mark.parametrize(
    "pixels", ["gbrp16le", "gbrpf32le", "rgb24", "bgra", "yuv444p", "yuva420p", "nv12", "p010le"]
)
def test_a_tinted_camera_is_matched(tmp_path, pixels):
    light = 0.8 * LIGHT * (1 + 0.1 * np.sin(np.arange(ROWS) / 6 + np.c_[[0, 2, 4]]))
    light[:, :8] = 0
    pictures = [picture(light * np.c_[[0.85, 0.98, 1.05]])] + [picture(light)] * 3
    exposure, color = (
        stitched(tmp_path, pictures, f":match_{what}=1", pixels) for what in ("exposure", "color")
    )
    assert steps(exposure)[:, :, 0].mean() > 6 * LEVEL
    assert steps(color).mean((0, 1)).max() < 1.5 * LEVEL
    assert color[:, 0].max() < 3 * LEVEL


def test_cameras_that_agree_are_left_alone(tmp_path):
    pictures = [picture(LIGHT ** np.c_[[1, 0.6, 1.5]])] * 4
    plain = stitched(tmp_path, pictures, "", "yuv420p")
    assert (stitched(tmp_path, pictures, ":match_color=1", "yuv420p") == plain).all()


@pytest.mark.parametrize(
    "pixels, options",
    [
        ("nv12", ":match_color=1:eof_action=pass"),
        ("nv12", ":match_exposure=1:out_format=bgra"),
        ("yuv420p", ":match_color=1:out_format=gbrpf32:size=30x18"),
        ("yuv444p,setparams=field_mode=tff", ":match_color=1"),
        ("p010le", ":match_color=1:interp=cubic"),
        ("yuyv422", ":match_color=1:out_format=nv12"),
        ("bgr0", ":match_color=1"),
    ],
)
def test_both_engines_match_alike(tmp_path, pixels, options):
    cameras = [PAIR[0] | {"gain": 1.1, "region": [3, 5, 90, 60]}, PAIR[1], PAIR[1] | {"yaw": 70}]
    remap = f"={rig_file(tmp_path, cameras)}:view=cylindrical:size=70x30:match_time=0.1"
    sources = [
        f"nullsrc=s={size}:r=10:d={seconds},format=gbrp,"
        f"geq='min(300*Y/H*{red},255)':'min(30+(240+9*N)*Y/H,255)':'{blue}+X',"
        f"scale,format={pixels}"
        for size, seconds, red, blue in [
            ("100x70", 0.3, 1.2, 90),
            ("64x48", 0.3, 1, 120),
            ("66x46", 0.1, 0.8, 60),
        ]
    ]

    def rendered(upload, name, options):
        graph = "".join(f"{source}{upload}[{i}s];" for i, source in enumerate(sources))
        graph += f"[0s][1s][2s]{name}{remap}{options}"
        if upload:
            graph += f",hwdownload,format={options.partition('out_format=')[2].split(':')[0]}"
            graph += "" if "out_format" in options else pixels.split(",")[0]
        return ffmpeg("-init_hw_device cuda", ["-lavfi", graph], "-f rawvideo -").stdout

    found = rendered("", "remap", options)
    assert rendered(",hwupload", "remap_cuda", options) == found
    assert rendered("", "remap", options.replace("=1", "=0", 1)) != found
