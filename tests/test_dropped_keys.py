"""A key that is known to change the geometry is applied or refused, however it is marked."""

import json

import cv2
import numpy as np
import pytest

import spheres
from lenses import exported, try_graph
from pictures import assert_near, positions
from test_key_layouts import write

SIZE = (320, 240)
K = [[300, 0, 158], [0, 300, 116], [0, 0, 1]]
K2 = [[298, 0, 163], [0, 298, 124], [0, 0, 1]]
P = [[280, 0, 160], [0, 280, 120], [0, 0, 1]]
D, D2 = [-0.2, 0.05, 0.002, 0.001, 0.03], [-0.15, 0.02, 0, 0, 0]
R, R2 = (cv2.Rodrigues(np.array([0.01, yaw, -yaw]))[0].tolist() for yaw in (0.02, -0.03))
APART = {"fx": 300, "fy": 300, "cx": 158, "cy": 116}
TERMS = dict(zip(["k1", "k2", "p1", "p2", "k3"], D))
RECTIFIED = {"fx": 280, "fy": 280, "cx": 160, "cy": 120, "k1": 0, "k2": 0, "cols": 320, "rows": 240}
PAIR = {"K_left": K, "D_left": D, "R_left": R, "K_right": K2, "D_right": D2, "R_right": R2}
MONO = {"K": K, "D": D}


def marked(pattern, keys):
    return {pattern.format(key): value for key, value in keys.items()}


def assert_camera(folder, content, options, matrix=K, terms=D, rotation=None, view=None):
    arrays = [np.array(a, float) for a in (matrix, terms, rotation or np.eye(3), view or matrix)]
    graph = f"remap=calibration={write(folder, content)}:antialias=0{options}"
    wanted = cv2.initUndistortRectifyMap(*arrays, SIZE, cv2.CV_32FC1)
    assert_near(positions(folder, graph, SIZE)[0], *wanted, SIZE)


SHARED = {
    "stella_vslam": {"Camera": RECTIFIED, "StereoRectifier": PAIR},
    "OpenVSLAM": marked("Camera.{}", RECTIFIED) | marked("StereoRectifier.{}", PAIR),
    "beside them": RECTIFIED | PAIR,
    "a new matrix": PAIR | {"new_camera_matrix": P},
    "P": PAIR | {"P": P},
    "K_rect": {"K_rect": P} | PAIR,
    "numbered": {"K1": K, "D1": D, "R1": R, "K2": K2, "D2": D2, "R2": R2, "Camera": RECTIFIED},
    "nested": {"left": MONO | {"R": R}, "right": {"K": K2, "D": D2, "R": R2}, "new_K": P},
}


@pytest.mark.parametrize("name", SHARED)
def test_one_rectified_camera_serves_both_sides(tmp_path, name):
    assert_camera(tmp_path, SHARED[name], "", K, D, R, P)
    assert_camera(tmp_path, SHARED[name], ":camera=1", K2, D2, R2, P)


def test_with_no_rectified_camera_both_have_the_first_ones_matrix(tmp_path):
    assert_camera(tmp_path, PAIR, ":camera=left", K, D, R, K)
    assert_camera(tmp_path, PAIR, ":camera=right", K2, D2, R2, K)


SPELLINGS = {
    "prefix and suffix": {"K_left": K, "left_D": D, "K_right": K2, "right_D": D2},
    "letter and word": {"mtxL": K, "dist_left": D, "mtxR": K2, "dist_right": D2},
    "number and word": {"K1": K, "D_left": D, "K2": K2, "D_right": D2},
    "two numbers": {"cam0_K": K, "D_00": D, "cam1_K": K2, "D_01": D2},
    "on the matrix alone": marked("Camera.{}", APART) | TERMS,
    "on the terms alone": APART | marked("dist_{}", TERMS),
    "two prefixes": marked("Camera.{}", APART) | marked("Distortion.{}", TERMS),
    "on one term": APART | {"k1": D[0], "k2": D[1], "p1": D[2], "p2": D[3], "lens_k3": D[4]},
    "on a list": {"camera_matrix": K, "cam_dist_coeffs": D},
    "in a named mapping": {"left": {"K": K, "D_left": D}, "right": {"K": K2, "D_right": D2}},
    "terms of a side": marked("{}_left", APART) | marked("l_{}", TERMS),
    "what is no key of it": MONO | {"fix_k3": 1, "k1_std": 0.1, "points_2D": [1, 2, 3, 4]},
    "no rotation": MONO | {"rotation": 0, "orientation": "landscape", "pixel_aspect": "1:1"},
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_an_affix_may_be_spelled_in_several_ways(tmp_path, name):
    assert_camera(tmp_path, SPELLINGS[name], "")


def test_a_rectification_may_be_marked_otherwise(tmp_path):
    keys = {"K_left": K, "D_left": D, "left_R": R, "P_l": P}
    keys |= {"K_right": K2, "D_right": D2, "RightR": R2, "P_R": P}
    assert_camera(tmp_path, keys, "", K, D, R, P)
    assert_camera(tmp_path, keys, ":camera=right", K2, D2, R2, P)


def test_a_pixel_aspect_gives_the_second_focal_length(tmp_path):
    matrix = [[300, 0, 158], [0, 330, 116], [0, 0, 1]]
    for keys in {"f": 300, "cx": 158, "cy": 116}, {"K": matrix}:
        assert_camera(tmp_path, keys | {"D": D, "pixel_aspect": 1.1}, "", matrix)


@pytest.mark.parametrize(
    "keys, name, option",
    [
        (MONO | {"rotation": 180}, "rotation", "camera_matrix"),
        ({"camera": MONO, "rotate": "ROTATE_90"}, "rotate", "camera_matrix"),
        (PAIR | {"left_rotation": 180}, "left_rotation", "camera_matrix"),
        (MONO | {"pixel_aspect": 2}, "pixel_aspect", "camera_matrix"),
        (APART | TERMS | {"cam_pixel_aspect": "4:3"}, "cam_pixel_aspect", "camera_matrix"),
        (MONO | {"skew": 2}, "skew", "camera_matrix"),
        ({"K": K, "front_dist": D}, "front_dist", "distortion"),
        ({"K": K, "mydistortion": D}, "mydistortion", "distortion"),
        (APART | {"k1": 0.1, "front_k2": 0.1}, "front_k2", "distortion"),
        (MONO | {"omni_xi": 0.9}, "omni_xi", "distortion"),
        ({"K1": K, "K2": K2, "dist": D}, "dist", "distortion"),
        (MONO | {"front_rectification": R}, "front_rectification", "rectification"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_in_doubt_is_refused_by_name(tmp_path, keys, name, option):
    graph = f"remap=calibration={write(tmp_path, keys)}"
    done = try_graph(graph, SIZE, "error")
    first = done.log.splitlines()[0]
    assert done.returncode > 1 and f" {name}" in first and f"option {option}" in first
    assert "0|0|0" not in done.log
    value = "|".join(map(str, np.ravel({"camera_matrix": K, "distortion": D}.get(option, R))))
    assert try_graph(f"{graph}:{option}={value}", SIZE).returncode == 0


def test_opencv_needs_no_space_after_a_colon(tmp_path):
    def matrix(key, value):
        rows, columns = np.atleast_2d(value).shape
        text = f"{key}: !!opencv-matrix\n   rows:{rows}\n   cols: {columns}\n   dt: d\n"
        return text + f"   data:{np.ravel(value).tolist()}\n"

    text = "%YAML:1.0\n\n# Note:this\nViewer.PointSize:2\n"
    text += "".join(f"Camera.{key}:{value}\n" for key, value in RECTIFIED.items())
    for side, values in ("LEFT", (K, D, R, P)), ("RIGHT", (K2, D2, R2, P)):
        text += "".join(matrix(f"{side}.{key}", value) for key, value in zip("KDRP", values))
    storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    assert storage.getNode("LEFT.K").mat().tolist() == K
    assert_camera(tmp_path, text, "", K, D, R, P)
    assert_camera(tmp_path, text, ":camera=right", K2, D2, R2, P)


def transform(rotation):
    matrix = np.eye(4)
    matrix[:3, :3] = rotation
    return matrix.tolist()


LENS = {"camera_model": "pinhole", "intrinsics": [300, 300, 158, 116], "resolution": SIZE}
IMU, POSE = spheres.rotation(80, -30, 100), spheres.rotation(10, 4, -6)


def camchain(folder, **second):
    first = {"T_cam_imu": transform(IMU)}
    (folder / "rig.json").write_text(json.dumps({"cam0": LENS | first, "cam1": LENS | second}))
    return f"split,remap=rig={folder}/rig.json:size=33x33:view_fov=20"


@pytest.mark.parametrize(
    "keys",
    [
        {"T_cam_imu": transform(POSE.T @ IMU)},
        {"T_imu_cam": transform(IMU.T @ POSE)},
        {"T_cam_imu": transform(POSE.T @ IMU), "T_cn_cnm1": transform(POSE.T)},
    ],
    ids=" and ".join,
)
def test_a_camchain_may_place_its_cameras_by_the_imu(tmp_path, keys):
    graph = f"{camchain(tmp_path, **keys)}:export=pixel:export_camera=1"
    pixel = K @ POSE.T @ [0, 0, 1]
    found = exported(graph, SIZE, (33, 33))[:2, 16, 16]
    assert found == pytest.approx(pixel[:2] / pixel[2], abs=0.05)


def test_poses_that_contradict_each_other_are_refused(tmp_path):
    keys = {"T_cam_imu": transform(IMU), "T_cn_cnm1": transform(spheres.rotation(60, 0, 0))}
    done = try_graph(camchain(tmp_path, **keys), SIZE)
    assert done.returncode > 1
    assert "T_cn_cnm1 and T_cam_imu contradict each other by 60.0 degrees" in done.log


@pytest.mark.parametrize("text", [None, "", "version: [", "a: *b", "<a><b></a>"])
def test_a_rig_file_is_called_a_rig(tmp_path, text):
    if text is not None:
        (tmp_path / "file.yaml").write_text(text)
    log = try_graph(f"remap=rig={tmp_path}/file.yaml", level="error").log
    assert "he rig " in log.splitlines()[0] and "he calibration" not in log
