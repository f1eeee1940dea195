"""Where a lens model is valid, and how a view is framed."""

import cv2
import numpy as np
import pytest

from harness import ffmpeg
from pictures import assert_near, float_maps, positions, raw_input
from test_calibration import SIZE, D, K, by_options, opencv

ZOOM = 0.25
WIDE = np.array([[ZOOM, 0, 159.5 * (1 - ZOOM)], [0, ZOOM, 119.5 * (1 - ZOOM)], [0, 0, 1]]) @ K
ROWS, COLUMNS = np.indices(SIZE[::-1])
TANGENT = np.hypot((COLUMNS - WIDE[0, 2]) / WIDE[0, 0], (ROWS - WIDE[1, 2]) / WIDE[1, 1])


@pytest.mark.parametrize("border", ["fill", "wrap"])
@pytest.mark.parametrize(
    "coefficients, fisheye, fold",
    [
        # Where the derivative of r (1 + k1 r^2 + k2 r^4) is first 0, or the denominator is.
        ([-0.3, 0, 0, 0, 0], False, 0.9**-0.5),
        ([-0.4, 0.07, 0, 0, 0], False, 0.7**-0.5),
        ([-0.9, 0, 0, 0, 0, -0.5, 0, 0], False, (2.2 / 0.9 - 3.04**0.5 / 0.9) ** 0.5),
        ([0, 0, 0, 0, 0, -0.5, 0, 0], False, 2**0.5),
        ([-0.4, 0, 0, 0], True, np.tan(1.2**-0.5)),
    ],
)
def test_there_is_fill_beyond_the_fold(tmp_path, coefficients, fisheye, fold, border):
    options = f":zoom={ZOOM}:border={border}:antialias=0" + ":model=fisheye" * fisheye
    found = positions(tmp_path, by_options(options, coefficients), SIZE)[0]
    assert np.isnan(found[:, fold + 1e-4 < TANGENT]).all()

    wanted = np.array(opencv(coefficients, fisheye, view=WIDE))
    seen = (fold - 1e-4 > TANGENT) & (abs(wanted[0] - 159.5) < 159) & (abs(wanted[1] - 119.5) < 119)
    assert seen.sum() > 2000 and abs(found - wanted)[:, seen].max() <= 1 / 64


def test_tangential_terms_fold_too(tmp_path):
    # x + 3 p x^2 comes back to the middle of the picture 81 degrees to the left.
    graph = by_options(":yaw=-80:zoom=4", [0, 0, 0, 0.05, 0])
    assert np.isnan(positions(tmp_path, graph, SIZE)).all()


def test_a_pole_and_a_zero_that_cancel_do_not_end_the_picture(tmp_path):
    coefficients = [-4, 0, 0, 0, 0, -4.0001, 0, 0]
    found = positions(tmp_path, by_options("", coefficients), SIZE)[0]
    assert abs(found[:, 10, 10] - np.array(opencv(coefficients))[:, 10, 10]).max() <= 1 / 64


@pytest.mark.parametrize("angles", ["yaw=370:pitch=-725:roll=36003", "yaw=10:pitch=-5:roll=3"])
def test_angles_wrap(tmp_path, angles):
    roll, pitch, yaw = (cv2.Rodrigues(np.radians(v))[0] for v in np.diag([-5.0, 10, 3])[[2, 0, 1]])
    wanted = opencv(D[:5], rotation=(yaw @ pitch @ roll).T)
    assert_near(positions(tmp_path, by_options(f":{angles}"), SIZE)[0], *wanted, SIZE)


@pytest.mark.parametrize("turn", ["", ":roll=20", ":yaw=12:pitch=-7"])
@pytest.mark.parametrize("interp", ["near", "linear", "cubic", "lanczos"])
@pytest.mark.parametrize("pixels", ["yuv420p", "yuv444p"])
def test_alpha_0_leaves_no_trace_of_the_fill_colour(pixels, interp, turn):
    source = f"nullsrc=s=320x240:d=0.04,format={pixels},geq=200:200:200"
    graph = f"{source},{by_options(f':alpha=0:interp={interp}{turn}')}"
    assert set(ffmpeg(["-lavfi", graph], "-f rawvideo -").stdout) == {200}


@pytest.mark.parametrize("border", ["fill", "clamp", "reflect", "mirror", "wrap"])
@pytest.mark.parametrize("pixels, size", [("yuv420p", 108667), ("yuv410p", 81501)])
def test_an_ideal_lens_changes_nothing_of_an_odd_size(tmp_path, pixels, size, border):
    (tmp_path / "noise").write_bytes(noise := np.random.default_rng(1).bytes(size))
    source = ["-f", "rawvideo", "-pixel_format", pixels, "-s", "333x217", "-i", tmp_path / "noise"]
    graph = f"remap=camera_matrix=300|300|166|108:border={border}"
    assert ffmpeg(source, ["-vf", graph], "-f rawvideo -").stdout == noise


def test_all_that_the_lens_sees_has_its_chroma():
    source = "nullsrc=s=320x240:d=0.04,format=yuv420p,geq=200:200:200"
    graph = f"{source},{by_options(':zoom=0.5:border=clamp', [-0.5, 0, 0, 0, 0])}"
    samples = np.frombuffer(ffmpeg(["-lavfi", graph], "-f rawvideo -").stdout, np.uint8)
    seen = (samples[:76800].reshape(120, 2, 160, 2) == 200).any(axis=(1, 3))
    assert (
        0.2 < seen.mean() < 0.9 and (samples[76800:96000].reshape(120, 160)[seen] != 200).sum() < 9
    )


def test_alpha_0_crops_no_more_than_it_must_of_a_turned_view(tmp_path):
    x, y = positions(tmp_path, by_options(":alpha=0:roll=20:yaw=5"), SIZE)[0]
    assert 0 <= np.min([x, y, 319 - x, 239 - y]) < 0.1


@pytest.mark.parametrize("location", ["left", "center", "topleft"])
def test_chroma_reaches_the_sources_outline_as_with_maps(tmp_path, location):
    """There, chroma lies between one luma sample that is filled and one that is not."""
    lens = [0.15, 0, 0, 0, 0]
    planes = [np.full(SIZE[::-1], 200, "u1"), np.full((SIZE[1], SIZE[0] // 2), 230, "u1")]
    source = raw_input(tmp_path / "source", "yuv420p", *planes)
    start = f"[0]setparams=chroma_location={location}[v];[v]"

    def output(inputs, graph):
        done = ffmpeg(source, inputs, ["-lavfi", start + graph], "-f rawvideo -")
        return np.frombuffer(done.stdout, "u1").astype(int)

    by_maps = output(float_maps(tmp_path, *opencv(lens)), "[1][2]remap")
    assert (by_maps == 128).sum() > 500
    assert abs(output([], by_options("", lens)) - by_maps).max() <= 4
