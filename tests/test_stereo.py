"""Stereo pairs, against OpenCV."""

import cv2
import numpy as np
import pytest

from harness import ffmpeg
from pictures import assert_near, positions
from test_calibration import FISHEYE, SIZE, K, storage

KS = [K, K + [[9, 0, -11], [0, 12, 6], [0, 0, 0]]]
DS = [np.array([[-0.28, 0.09, 0.001, -0.002, 0.01]]), np.array([[-0.2, 0.02, 0, 0.001, 0]])]
TURN = np.array([0.03, -0.06, 0.02])
R = cv2.Rodrigues(TURN)[0]
T = np.array([[-3.3], [0.1], [0.2]])
INTRINSICS = {"M1": KS[0], "D1": DS[0], "M2": KS[1], "D2": DS[1]}
R1, R2, P1, P2, *_ = cv2.stereoRectify(KS[0], DS[0], KS[1], DS[1], SIZE, R, T)
RECTIFIED = {"R1": R1, "R2": R2, "P1": P1, "P2": P2}


def graph_of(folder, options="", **files):
    for option, values in files.items():
        (folder / option).write_text(storage(".yml", **values))
        options = f"{option}={folder / option}:{options}"
    return f"remap={options}".rstrip(":")


def assert_rectified(folder, files, rectified, distortions=DS, model=cv2, options=""):
    for n in range(2):
        wanted = model.initUndistortRectifyMap(
            KS[n], distortions[n], rectified[n], rectified[n + 2], SIZE, cv2.CV_32FC1
        )
        found = positions(folder, graph_of(folder, f"camera={n}{options}", **files), SIZE)
        assert_near(found[0], *wanted, SIZE)


@pytest.mark.parametrize("shift", [T, -T, T[[1, 0, 2]]], ids=["right", "left", "below"])
def test_r_and_t_alone_are_rectified_as_by_opencv(tmp_path, shift):
    wanted = cv2.stereoRectify(KS[0], DS[0], KS[1], DS[1], SIZE, R, shift)
    assert_rectified(tmp_path, {"calibration": INTRINSICS | {"R": R, "T": shift}}, wanted)


def test_a_pair_of_fisheyes(tmp_path):
    ds = [np.array(FISHEYE), np.array(FISHEYE) / 2]
    wanted = cv2.fisheye.stereoRectify(
        KS[0], ds[0], KS[1], ds[1], SIZE, R, T, cv2.CALIB_ZERO_DISPARITY
    )
    files = {"calibration": INTRINSICS | {"D1": ds[0], "D2": ds[1], "R": R, "T": T}}
    assert_rectified(tmp_path, files, wanted, ds, cv2.fisheye, ":model=fisheye")


@pytest.mark.parametrize(
    "extrinsics", [{"R": R, "T": T}, {"R": TURN, "T": T.T}, {"R": R.T, "T": T} | RECTIFIED]
)
def test_intrinsics_and_extrinsics_in_two_files(tmp_path, extrinsics):
    files = {"calibration": INTRINSICS, "extrinsics": extrinsics}
    assert_rectified(tmp_path, files, (R1, R2, P1, P2))


def ros(n):
    rotation, projection = (R1, R2)[n], (P1, P2)[n]
    return {
        "K": KS[n],
        "D": DS[n],
        "rectification_matrix": rotation,
        "projection_matrix": projection,
    }


PAIRS = {
    "R1 and P1": lambda n: (f"camera={n}", {"calibration": INTRINSICS | RECTIFIED}),
    "R and T": lambda n: (f"camera={n}", {"calibration": INTRINSICS | {"R": R, "T": T}}),
    "a file each": lambda n: ("zoom=1", {"calibration": ros(n), "other_camera": ros(1 - n)}),
}


@pytest.mark.parametrize("alpha", [0, 0.5, 1])
@pytest.mark.parametrize("pair", PAIRS)
def test_with_alpha_a_point_is_in_the_same_row_of_both(tmp_path, pair, alpha):
    points = np.array([[-7.0, -8, 30], [9, 7, 25]])
    rows = []
    for n, pose in enumerate([(np.zeros(3), np.zeros(3)), (TURN, T)]):
        options, files = PAIRS[pair](n)
        x, y = positions(tmp_path, graph_of(tmp_path, f"{options}:alpha={alpha}", **files), SIZE)[0]
        assert alpha or not np.isnan(x).any()
        for u, v in cv2.projectPoints(points, *pose, KS[n], DS[n])[0][:, 0]:
            row, column = np.unravel_index(np.nanargmin(np.hypot(x - u, y - v)), x.shape)
            rows.append(row + (v - y[row, column]) / (y[row + 1, column] - y[row, column]))
    assert abs(np.subtract(rows[:2], rows[2:])).max() < 0.1


@pytest.mark.parametrize(
    "files, message",
    [
        ({"calibration": {"R": R, "T": T}}, "Give it as the option extrinsics"),
        ({"calibration": INTRINSICS | {"R": R}}, "T must be 3 numbers"),
        ({"calibration": INTRINSICS | {"R": R, "T": 0 * T}}, "not all 0"),
        ({"calibration": INTRINSICS | {"R": K, "T": T}}, "R must be a rotation"),
        ({"calibration": INTRINSICS | {"R": R, "T": T, "P1": P1}}, "projection matrix but no R1"),
        ({"calibration": {"M1": K, "D1": DS[0], "R": R, "T": T}}, "of both cameras"),
        ({"calibration": INTRINSICS, "extrinsics": INTRINSICS}, "neither R1 and P1, nor R and T"),
        ({"calibration": ros(0), "extrinsics": {"R": R, "T": T}}, "with M1, D1, M2 and D2"),
        ({"calibration": INTRINSICS, "other_camera": ros(0)}, "a file for each camera"),
    ],
)
def test_a_pair_that_cannot_be_rectified_is_refused(tmp_path, files, message):
    graph = f"nullsrc=d=0.04,{graph_of(tmp_path, **files)}"
    done = ffmpeg(["-lavfi", graph], "-f null -", check=False)
    assert done.returncode > 1 and message in done.log


@pytest.mark.parametrize("other, warned", [({}, True), ({"other_camera": ros(1)}, False)])
def test_alpha_for_half_of_a_pair_gets_a_warning(tmp_path, other, warned):
    graph = graph_of(tmp_path, "alpha=0", calibration=ros(0), **other)
    log = ffmpeg(["-lavfi", f"nullsrc=d=0.04,{graph}"], "-f null -").log
    assert ("option other_camera" in log) == warned
