"""Calibration files and lens models, against OpenCV."""

import json
import os
import random
import re
import threading

import cv2
import numpy as np
import pytest

from harness import HWACCEL, PLAIN, ffmpeg, run
from pictures import assert_near, positions

SIZE = (320, 240)
K = np.array([[250, 0, 163.5], [0, 245, 117.25], [0, 0, 1]])
P = np.array([[200, 0, 150.5, -20], [0, 205, 125, 0], [0, 0, 1, 0]])
R = cv2.Rodrigues(np.array([0.02, -0.05, 0.03]))[0]
D = [-0.28, 0.09, 0.001, -0.002, 0.01, 0.02, -0.01, 0.003, 0.004, -0.001, 0.002, 0.001, 0.02, -0.03]
FISHEYE = [-0.04, 0.02, -0.026, 0.008]


def flat(matrix):
    return np.ravel(matrix).tolist()


def joined(values):
    return "|".join(map(str, flat(values)))


def opencv(coefficients, fisheye=False, rotation=None, view=K, size=SIZE):
    make = cv2.fisheye.initUndistortRectifyMap if fisheye else cv2.initUndistortRectifyMap
    rotation = np.eye(3) if rotation is None else rotation
    return make(K, np.array(coefficients, float), rotation, view, size, cv2.CV_32FC1)


def storage(suffix, **values):
    file = cv2.FileStorage(suffix, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    file.writeComment("Made for a test: 50% of it is 'made up'")
    for key, value in values.items():
        file.write(key, np.array(value, float) if isinstance(value, list) else value)
    return file.releaseAndGetString()


def ros(model, coefficients):
    matrices = {"camera_matrix": K, "distortion_coefficients": [coefficients]}
    matrices |= {"rectification_matrix": R, "projection_matrix": P}
    text = f"image_width: 320\nimage_height: 240\ncamera_name: narrow\n{model}\n"
    for key, matrix in matrices.items():
        rows, columns = np.shape(matrix)
        text += f"{key}:\n  rows: {rows}\n  cols: {columns}\n  data: {flat(matrix)}\n"
    return text


KALIBR = f"""cam0:
  camera_model: pinhole
  intrinsics: &same [250, 245, 163.5, 117.25]
  distortion_model: radtan
  distortion_coeffs: {D[:4]}
  resolution: [320, 240]
cam1:
  T_cn_cnm1:
  - [1, 0, 0, -0.1]
  - [0, 1, 0, 0]
  intrinsics: *same
  distortion_model: equidistant
  distortion_coeffs: {FISHEYE}
  resolution: [320, 240]
"""
EUROC = f"""%YAML:1.0 # a comment
sensor_type: camera
T_BS: {{cols: 1, rows: 1, data: [1.0]}}
resolution: [320, 240]
camera_model: pinhole
intrinsics: [250, 245, 163.5, 117.25] #fu, fv, cu, cv
distortion_model: radial-tangential
distortion_coefficients: {D[:4]}
"""
GYROFLOW = {
    "name": "Caméra \U0001f4f7 http://example",
    "calib_dimension": {"w": 320, "h": 240},
    "distortion_model": None,
    "fisheye_params": {"camera_matrix": K.tolist(), "distortion_coeffs": FISHEYE, "limit": None},
}
STEREO = {"M1": K * [[2], [2], [1]], "D1": D[:5], "M2": K, "D2": [D[:8]], "R2": R, "P2": P}
MONO = {
    "camera_matrix": K,
    "distortion_coefficients": D[:5],
    "image_width": 320,
    "image_height": 240,
}

# The text, further options, and OpenCV's maps.
FILES = {
    **{
        f"opencv{kind}": (storage(kind, **MONO), "", opencv(D[:5]))
        for kind in (".yml", ".xml", ".json")
    },
    "other keys": (storage(".yml", K=K, D=[D[:12]], R=R), "", opencv(D[:12])),
    "tilted": (storage(".xml", cameraMatrix=K, distCoeffs=D), "", opencv(D)),
    "no model": (
        storage(".yml", K=K, dist_coeffs=FISHEYE),
        ":model=fisheye",
        opencv(FISHEYE, True),
    ),
    "stereo": (
        storage(".yml", **STEREO).replace("---\n", ""),
        ":camera=1",
        opencv(D[:8], False, R, P),
    ),
    "plumb_bob": (ros("distortion_model: plumb_bob", D[:5]), "", opencv(D[:5], False, R, P)),
    "rational": (
        ros("distortion_model: rational_polynomial", D[:8]),
        "",
        opencv(D[:8], False, R, P),
    ),
    "equidistant": (ros("distortion_model: equidistant", FISHEYE), "", opencv(FISHEYE, True, R, P)),
    "camera_model": (ros("camera_model: fisheye", FISHEYE), "", opencv(FISHEYE, True, R, P)),
    "kalibr 0": (KALIBR, "", opencv(D[:4])),
    "kalibr 1": (KALIBR, ":camera=1", opencv(FISHEYE, True)),
    "euroc": (EUROC, "", opencv(D[:4])),
    "gyroflow": (json.dumps(GYROFLOW, indent="\t"), "", opencv(FISHEYE, True)),
}


def graph_for(folder, content, options=""):
    (folder / "FILE.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return f"remap=calibration={folder}/FILE.txt{options}"


@pytest.mark.parametrize("name", FILES)
def test_each_layout_agrees_with_opencv(tmp_path, name):
    text, options, wanted = FILES[name]
    assert_near(positions(tmp_path, graph_for(tmp_path, text, options), SIZE)[0], *wanted, SIZE)


SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "windows-1252": lambda text: re.sub("Made|Cam(?=.u00e9)", "Caméra’s", text).encode("cp1252"),
    "typeset minus": lambda text: text.replace("-0.", "\u22120."),
    "tabs": lambda text: text.replace("\n   ", "\n\t"),
    "blank lines": lambda text: f"\n\n{text}\n\n",
    "upper case": lambda text: re.sub("(camera_matrix|distortion_.)", lambda m: m[0].upper(), text),
}


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("name", ["opencv.yml", "opencv.xml", "gyroflow"])
def test_files_as_people_save_them(tmp_path, name, how):
    text, _, wanted = FILES[name]
    assert_near(positions(tmp_path, graph_for(tmp_path, SAVED[how](text)), SIZE)[0], *wanted, SIZE)


GOOD = FILES["plumb_bob"][0]
LAUGHS = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30))


@pytest.mark.parametrize(
    "text, options, message",
    [
        (FILES["no model"][0], "", "ambiguous. Give the option model="),
        (GOOD.replace("plumb_bob", "fov"), "", "distortion_model 'fov' is not known"),
        (KALIBR.replace("pinhole", "ocam"), "", "camera_model 'ocam' is not known"),
        (GOOD.replace("camera_matrix", "other"), "", "no camera matrix"),
        (GOOD.replace("distortion_coefficients", "other"), "", "no distortion coefficients"),
        (GOOD.replace("-0.28", ".nan"), "", "distortion_coefficients has '.nan', which is not"),
        (GOOD.replace("250.0", "1e999"), "", "camera_matrix has '1e999', which is not a finite"),
        (GOOD.replace("-0.28,", "-0.28, 0,"), "", "has 6 coefficients"),
        (GOOD.replace("image_height", "other"), "", "positive width and height"),
        (storage(".yml", K=K.T, D=D), "", "transposed"),
        (GOOD, ":camera=1", "no camera 1"),
        (GOOD, ":model=fisheye", "A fisheye has 4"),
        (GOOD, ":yaw=nan", "option 'yaw'"),
        (GOOD[:100] + "[", "", "not valid YAML or JSON, at line"),
        ("<a><b></a>", "", "not valid XML, at line 1"),
        ("", "", "is empty"),
        ("# nothing yet\n", "", "no camera matrix"),
        (GOOD.encode("utf-16-le").decode(), "", "is not text. Save it in UTF-8"),
        (GOOD.replace("250.0", "5k"), "", "camera_matrix has '5k', which is not a finite"),
        (GOOD, ":camera=1-1", "no camera 1-1"),
        (GOOD + "#" * 2**22, "", "larger than 4 MiB"),
        ("[" * 10**6, "", "nested more than 32"),
        ("<a>" * 40 + "</a>" * 40, "", "nested more than 32"),
        (LAUGHS + "K: *a30", "", "too many numbers"),
        (LAUGHS + "b: [*a1, *a1, *a1, *a1, *a1]", "", "more than 64 aliases"),
        ("a: &a [*a]", "", "refers to nothing"),
        ("[" + "1," * 2_000_000 + "1]", "", "more than 500000 keys and values"),
        ("<a>" + "<b/>" * 1_000_000 + "</a>", "", "more than 500000 keys and values"),
        ("[" + "&a 1," * 300_000 + "1]", "", "more than 500000 keys and values"),
        (
            "<a>" + "".join(f"<b{n}/>" for n in range(10**5)) + "</a>",
            "",
            "more than 20000 different names",
        ),
        (
            "<a>" + "".join(f"<?b{n}?>" for n in range(10**5)) + "</a>",
            "",
            "more than 20000 different names",
        ),
        ("<a" + "".join(f' b{n} = ""' for n in range(10**5)) + "/>", "", "more than 64 attributes"),
        ('<a xmlns:a="b" xmlns:b="b" xmlns:c="b">' * 30, "", "namespaces"),
        ("".join(f"%TAG !a{n}! b\n" for n in range(5000)), "", "1 KiB of %TAG directives"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "", "DOCTYPE"),
    ],
    ids=lambda value: value[:24].encode("unicode_escape").decode(),
)
def test_a_bad_file_is_refused_by_name(tmp_path, text, options, message):
    graph = f"nullsrc=d=0.04,{graph_for(tmp_path, text, options)}"
    done = ffmpeg(["-lavfi", graph], "-f null -", check=False)
    assert done.returncode > 1 and message in done.log


def test_damaged_files_never_crash(tmp_path):
    generator = random.Random(1)
    for name in generator.choices(list(FILES), k=60):
        data = bytearray(FILES[name][0].encode())
        for _ in range(generator.randint(1, 3)):
            at = generator.randrange(len(data))
            data[at : at + generator.randint(0, 3)] = generator.choices(b'[]{}<>&*:-e90\n\0"', k=2)
        graph = f"nullsrc=s=40x20:d=0.04,{graph_for(tmp_path, bytes(data), ':alpha=0.5')}"
        done = ffmpeg(["-lavfi", graph], "-f null -", check=False)
        assert done.returncode not in (1, 134) and done.returncode >= 0, done.log


def by_options(extra="", coefficients=D[:5], matrix=K):
    return f"remap=camera_matrix={joined(matrix)}:distortion={joined(coefficients)}{extra}"


def test_values_as_options(tmp_path):
    graph = by_options(f":rectification={joined(R)}:projection={joined(P)}")
    assert_near(positions(tmp_path, graph, SIZE)[0], *opencv(D[:5], False, R, P), SIZE)


@pytest.mark.parametrize(
    "options, message",
    [
        ("distortion=0|0|0|0|0", "no camera matrix"),
        ("camera_matrix=1k|1k|9|9", "camera_matrix has '1k', which is not a finite number"),
        ("camera_matrix=9|9|9", "camera_matrix has 3 numbers"),
        ("camera_matrix=9|-9|9|9", "with positive fx and fy"),
        ("camera_matrix=9|9|9|9:distortion=2i|0|0|0|0", "distortion has '2i'"),
        ("camera_matrix=9|9|9|9:distortion=1|0|0|0", "ambiguous. Give the option model="),
        ("camera_matrix=9|9|9|9:distortion=1|2|3", "has 3 coefficients"),
        ("camera_matrix=9|9|9|9:model=mei", "A mei has 1, 5 or 6, of xi"),
        ("camera_matrix=9|9|9|9:model=eucm:distortion=2|1", "alpha must be from 0 to 1"),
        ("camera_matrix=9|9|9|9:projection=0|1|1|1", "projection cannot be inverted"),
    ],
)
def test_bad_options_are_refused_by_name(options, message):
    done = ffmpeg(["-lavfi", f"nullsrc=d=0.04,remap={options}"], "-f null -", check=False)
    assert done.returncode > 1 and message in done.log


def test_skew(tmp_path):
    # OpenCV's maps leave it out, but its projection of points does not.
    skewed = K + [[0, 7, 0], [0, 0, 0], [0, 0, 0]]
    rays = np.linalg.inv(skewed) @ np.insert(np.indices(SIZE[::-1])[::-1].reshape(2, -1), 2, 1, 0)
    points = cv2.fisheye.distortPoints(rays[:2].T[None].copy(), K, np.array(FISHEYE), alpha=7 / 250)
    found = positions(tmp_path, by_options(":model=fisheye", FISHEYE, skewed), SIZE)
    assert_near(found[0], *points[0].T.reshape(2, *SIZE[::-1]), SIZE)


def scaled(matrix, factor):
    return (
        np.array([[factor, 0, (factor - 1) / 2], [0, factor, (factor - 1) / 2], [0, 0, 1]]) @ matrix
    )


def test_other_sizes_keep_pixel_centres(tmp_path):
    graph = by_options(":calibration_size=960x720:size=160x120:antialias=0", matrix=scaled(K, 3))
    wanted = opencv(D[:5], view=scaled(K, 0.5), size=(160, 120))
    assert_near(positions(tmp_path, graph, SIZE, (160, 120))[0], *wanted, SIZE)


def test_numbers_are_read_alike_in_a_german_host_program(tmp_path):
    run("localedef -i de_DE -f ISO-8859-1", tmp_path / "de_DE")
    (tmp_path / "host.c").write_text(
        "#include <locale.h>\n#include <stdlib.h>\n__attribute__((constructor)) void set(void)"
        '{ setlocale(LC_NUMERIC, "de_DE"); if (atof("0,5") != 0.5) abort(); }'
    )
    run("gcc -shared -fPIC -o host.so host.c", cwd=tmp_path)
    german = {"LD_PRELOAD": tmp_path / "host.so", "LOCPATH": tmp_path, "build": PLAIN}
    found = positions(tmp_path, graph_for(tmp_path, GOOD), SIZE, **german)
    assert_near(found[0], *FILES["plumb_bob"][2], SIZE)

    (tmp_path / "motion.csv").write_text("time;zoom\n0;1,5\n")
    graph = by_options(f":motion={tmp_path}/motion.csv")
    found = [positions(tmp_path, graph, SIZE, **how) for how in (german, {})]
    assert np.array_equal(*found, equal_nan=True)


@pytest.mark.parametrize("coefficients", [[-0.28, 0.09, 0, 0, 0], [0.2, 0, 0, 0, 0]])
def test_alpha_trades_cropping_against_black_corners(tmp_path, coefficients):
    def view(alpha):
        return positions(tmp_path, by_options(f":alpha={alpha}", coefficients), SIZE)[0]

    x, y = view(0)
    assert np.isnan(x).mean() < 0.001
    assert np.nanmin([x, y, 319 - x, 239 - y]) < 0.5

    x, y = view(1)
    assert np.isnan(x).any()
    for corner in [(0, 0), (319, 0), (0, 239), (319, 239), (160, 0), (0, 120)]:
        assert np.nanmin(np.hypot(x - corner[0], y - corner[1])) < 2


def test_the_view_can_be_changed_while_running(tmp_path):
    commands = "0.03 remap yaw 10;0.07 remap yaw 10;0.11 remap yaw 0, remap pitch 10;"
    commands += "0.15 remap pitch 0, remap roll 10, remap zoom 2"
    graph = f"loop=4:1,setpts=N,sendcmd=c='{commands}',{by_options()}"
    found = positions(tmp_path, graph, SIZE, build=PLAIN)
    zoomed = np.array([[2, 0, -159.5], [0, 2, -119.5], [0, 0, 1]]) @ K
    # The camera turns about y to the right, about x upwards and about z clockwise.
    turns = [(0, 0, 0), (0, 10, 0), (0, 10, 0), (10, 0, 0), (0, 0, 10)]
    for frame, turn, view in zip(found, turns, [K] * 4 + [zoomed]):
        assert_near(frame, *opencv(D[:5], False, cv2.Rodrigues(-np.radians(turn))[0], view), SIZE)
    assert len(found) == 5 and found[1, 0, 120, 160] > 190 and found[3, 1, 120, 160] < 90


def test_from_nvdec_to_nvenc_gives_the_bytes_of_the_cpu(clips, tmp_path):
    graph = graph_for(tmp_path, GOOD, ":interp=cubic")
    files = ["-i", clips["h264"], "-f", "rawvideo", "-vf"]
    on_gpu = ffmpeg(HWACCEL, files, graph.replace("remap=", "remap_cuda="), "-c:v hevc_nvenc -")
    assert on_gpu.stdout == ffmpeg(files, graph, "-pix_fmt nv12 -").stdout


def test_a_calibration_may_come_through_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[GOOD], daemon=True).start()

    def pictures(job):
        # The lavfi device makes its graph once. ffmpeg's own are made twice.
        return ffmpeg(f"-f lavfi -i testsrc2=d=0.04,{job} -f rawvideo -", timeout=60).stdout

    assert pictures(f"remap=calibration={tmp_path}/pipe") == pictures(graph_for(tmp_path, GOOD))
