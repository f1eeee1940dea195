"""remap-calibration, on more than the files that test_key_layouts.py gives it."""

import json
import pickle
import struct

import numpy as np
import pytest

import spheres
from lenses import FOLDER, as_read, convert, exported, try_graph
from project import ROOT
from test_key_layouts import SIZED, USUAL, D, K, assert_read


def converted(folder, *arguments):
    convert(*arguments, "-o", folder / "out.json")
    return folder / "out.json"


class Trap:
    """Unpickling it would make a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def unnamed(folder):
    np.savez_compressed(folder / "a.npz", 0.3, [D], K, np.zeros((999, 999)))
    return [folder / "a.npz"]


def apart(folder):
    np.save(folder / "k.npy", np.asfortranarray(K, ">f4"))
    np.savetxt(folder / "d.txt", [D], delimiter=",", header="k1 and so on")
    return [folder / "d.txt", folder / "k.npy"]


def ini(folder):
    text = (
        f"[intrinsics]\r\nFX = 900\r\nfy=910 # px\r\ncx='650'\r\ncy=350\r\n[lens]\r\ndist={D}\r\n"
    )
    (folder / "a.ini").write_bytes(text.encode("utf-16"))
    return [folder / "a.ini"]


@pytest.mark.parametrize("make", [unnamed, apart, ini])
def test_other_ways_to_save_a_camera(tmp_path, make):
    assert_read(as_read(converted(tmp_path, *make(tmp_path)))[1], USUAL | {"projection": K})


def test_colmaps_binary_file(tmp_path):
    cameras = [(7, 6, 900, 910, 650.5, 350.5, *D, 0, 0, 0), (2, 0, 500, 640, 360)]
    rows = [struct.pack(f"<IiQQ{len(v)}d", n, kind, 1280, 720, *v) for n, kind, *v in cameras]
    (tmp_path / "cameras.bin").write_bytes(struct.pack("<Q", 2) + b"".join(rows))
    path = converted(tmp_path, tmp_path / "cameras.bin")
    assert_read(as_read(path, ":camera=id7")[1], USUAL | SIZED | {"projection": K})
    path = converted(tmp_path, tmp_path / "cameras.bin", "--camera", 1)
    assert_read(as_read(path)[1], USUAL | SIZED | {"projection": K})


def test_it_never_unpickles(tmp_path):
    trap = np.array([Trap(tmp_path / "sprung")])
    np.savez(tmp_path / "a.npz", K=K, D=D, rvecs=trap)
    assert "left out: rvecs" in convert(tmp_path / "a.npz").log
    np.save(tmp_path / "b.npy", trap)
    np.savez(tmp_path / "c.npz", trap)
    (tmp_path / "d.dat").write_bytes(pickle.dumps(trap))
    for name in ("b.npy", "c.npz", "d.dat"):
        done = convert(tmp_path / name, check=False)
        assert done.returncode == 1 and "unpickling could run any code" in done.log
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("stored", [False, True])
def test_the_videos_size_picks_a_zeds_mode(tmp_path, stored):
    path = ROOT / "tests/stored/calibration-1.json"
    path = path if stored else converted(tmp_path, FOLDER / "zed.conf")
    for size, centre in [((1280, 720), (627.5, 371.75)), ((672, 376), (329.25, 193.375))]:
        graph = f"remap=calibration={path}:camera=right:view_fov=90:size=1x1:export=pixel"
        assert tuple(exported(graph, size, (1, 1))[:2, 0, 0]) == centre
    assert "a mode for each of 1280x720, 672x376" in try_graph(f"remap=calibration={path}").log


def test_a_stored_rectified_size_still_opens():
    done = try_graph(f"remap=calibration={ROOT}/tests/stored/calibration-1-kitti.json", (1280, 720))
    assert done.returncode == 0 and " 1200x640 " in done.log


def test_a_zeds_pair_is_rectified_on_request(tmp_path):
    keys = json.loads(convert(FOLDER / "zed.conf", "--size", "672x376", "--rectify").stdout)
    assert [(mode["R"], mode["T"]) for mode in keys["modes"]] == [([0, 0, 0], [-119.5, 0, 0])]
    assert "STEREO is left out" in convert(FOLDER / "zed.conf").log


PTO = """p f2 w360 h180 v360
i w400 h300 f0 v100 r0 p0 y0 a0.01 b-0.03 c0.02 d3 e-2 n"a b.jpg"
i w400 h300 f0 v=0 r10 p20 y270 a=0 b=0 c=0 d=0 e=0 S20,380,10,290 n"c.jpg"
k i1 t0 p"100 100 140 100 140 140 100 140"
"""


def test_a_hugin_project_becomes_a_rig(tmp_path):
    (tmp_path / "a.pto").write_text(PTO)
    graph = f"split,remap=rig={converted(tmp_path, tmp_path / 'a.pto')}:view=equirect:size=360x180"
    x, y, weight = exported(f"{graph}:export=pixel:export_camera=1", (400, 300), (360, 180))

    axes = spheres.turned(np.eye(3), 270, 20, 10)
    rays = np.tensordot(axes.T, spheres.equirect(360, 180), 1)[:, weight > 0]
    ideal = rays[:2] / rays[2] * 200 / np.tan(np.radians(50))
    wanted = ideal * np.polyval([0.01, -0.03, 0.02, 1], np.hypot(*ideal) / 150) + [[202.5], [147.5]]
    x, y = x[weight > 0], y[weight > 0]
    assert len(x) > 5000 and abs(wanted - [x, y]).max() < 1 / 256
    assert x.min() > 19 and y.max() < 290 and not ((abs(x - 120) < 19) & (abs(y - 120) < 19)).any()


def test_a_hugin_project_with_both_lenses_in_one_picture(tmp_path):
    (tmp_path / "a.pto").write_text(
        'i w512 h256 f2 v390 r0 p0 y0 d-128 e0 S0,256,0,256 n"frame.jpg"\n'
        'i w512 h256 f2 v390 r0 p0 y180 d128 e0 S256,512,0,256 n"frame.jpg"\n'
    )
    lens = spheres.fisheye(256, 256, 195)
    graph = f"remap=rig={converted(tmp_path, tmp_path / 'a.pto')}:view=equirect:size=128x64"
    rays = np.concatenate([lens, spheres.turned(lens, 180)], 2)
    found = spheres.through(tmp_path, rays, graph, (128, 64))
    assert abs(found - spheres.equirect(128, 64)).max() < 0.005


METASHAPE = (
    "<f>300</f><cx>3.5</cx><cy>-2.5</cy><b1>2</b1><b2>1</b2>"
    "<k1>-0.2</k1><k2>0.05</k2><k3>0.01</k3><k4>%g</k4><p1>0.004</p1><p2>-0.002</p2>"
)
EXPORT = "<calibration><projection>frame</projection><width>320</width><height>240</height>%s"
EXPORT = f'<?xml version="1.0"?>\n{EXPORT % METASHAPE}</calibration>'
PROJECT = f"""<document><chunk><sensors><sensor id="0" label="drone" type="frame">
<calibration type="frame" class="adjusted"><resolution width="320" height="240"/>{METASHAPE}
</calibration><calibration class="initial"><f>1</f></calibration></sensor></sensors></chunk>
</document>"""


def positions(folder, text):
    """Where a converted lens of 320x240 puts the points of the plane z = 1, and those."""
    (folder / "in").write_text(text)
    graph = f"remap=calibration={converted(folder, folder / 'in')}:view_fov=55:size=32x24"
    rays = spheres.flat(32, 24, 55)
    return exported(f"{graph}:export=pixel", (320, 240), (32, 24))[:2], rays[:2] / rays[2]


@pytest.mark.parametrize("text, k4", [(EXPORT, 0), (PROJECT, -0.05)], ids=["export", "project"])
def test_metashapes_formula(tmp_path, text, k4):
    found, (x, y) = positions(tmp_path, text % k4)
    square = x * x + y * y
    gain = np.polyval([k4, 0.01, 0.05, -0.2, 1], square)
    u = x * gain + 0.004 * (square + 2 * x * x) - 2 * 0.002 * x * y
    v = y * gain - 0.002 * (square + 2 * y * y) + 2 * 0.004 * x * y
    assert abs(found + 0.5 - [163.5 + 302 * u + v, 117.5 + 300 * v]).max() < 0.02


@pytest.mark.parametrize("kind", ["brown", "fisheye"])
def test_opensfms_formulas(tmp_path, kind):
    keys = {"projection_type": kind, "width": 320, "height": 240, "k1": -0.2, "k2": 0.05}
    if kind == "brown":
        keys |= {"focal_x": 0.9, "focal_y": 0.8, "c_x": 0.01, "c_y": -0.02, "p1": 0.004}
    else:
        keys |= {"focal": 0.9}
    found, (x, y) = positions(tmp_path, json.dumps([{"cameras": {"v2 a": keys}, "shots": {}}]))
    radius = np.hypot(x, y)
    ideal = radius if kind == "brown" else np.arctan(radius)
    u, v = np.array([x, y]) * ideal / radius * np.polyval([0.05, -0.2, 1], ideal**2)
    if kind == "brown":
        u, v = 0.9 * (u + 0.008 * x * y) + 0.01, 0.8 * (v + 0.004 * (radius**2 + 2 * y * y)) - 0.02
    else:
        u, v = 0.9 * u, 0.9 * v
    assert abs(found - [159.5 + 320 * u, 119.5 + 320 * v]).max() < 0.02


OPENSFM = {"projection_type": "perspective", "width": 320, "height": 240, "focal": 0.9, "k1": 0.1}


@pytest.mark.parametrize("option", ["calibration", "rig"])
@pytest.mark.parametrize(
    "name, text, program",
    [
        ("export.xml", EXPORT % 0, "Metashape"),
        ("project.XML", PROJECT % 0, "Metashape"),
        ("reconstruction.json", json.dumps([{"cameras": {"a": OPENSFM}}]), "OpenSfM"),
        ("camera_models.json", json.dumps({"a": OPENSFM}), "OpenSfM"),
        ("other.json", '{"fx": 300}', None),
        ("other.xml", "<camera><fx>300</fx></camera>", None),
    ],
)
def test_the_filter_says_which_files_to_convert(tmp_path, option, name, text, program):
    (tmp_path / name).write_text(text)
    done = try_graph(f"remap={option}={tmp_path / name}")
    assert done.returncode
    assert (f"remap-calibration '{tmp_path / name}'" in done.log) == bool(program)
    assert not program or f"a file of {program}" in done.log


@pytest.mark.parametrize(
    "text, message",
    [
        ("1 FOV 640 480 500 500 320 240 0.9", "camera 1 has the model FOV"),
        ("1 PINHOLE 640 480 500 320 240", "has 3 parameters"),
        (PTO.replace("r10", "g0.5"), "image 1 has g, which is not supported"),
        (PTO.replace("f0", "f4"), "has an image with f4"),
        (PTO.replace("v100", "v=1"), "go round in a circle"),
        (PTO.replace("t0", "t1"), "mask of type 1"),
        ("[a]\nfx=1\nfx=2\n", "is damaged"),
        (EXPORT.replace("frame", "spherical") % 0, "of the type spherical"),
        (EXPORT.replace("p2>", "p3>") % 0, "camera with p3"),
        (EXPORT[:-9], "is damaged"),
        ('{"a": {"projection_type": "dual"}}', "a is dual"),
        ('{"projection_type": "brown"}', "is damaged"),
        ("PK and no more", "is damaged"),
        ("1 0 0\n0 1 0\n0 0 1\n", "Give a file with each"),
        ('{"K": 1}', "The filter reads YAML, JSON and XML by itself"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, text, message):
    (tmp_path / "in").write_text(text)
    done = convert(tmp_path / "in", "-o", tmp_path / "out", check=False)
    assert done.returncode == 1 and message in done.log and not (tmp_path / "out").exists()


def test_the_input_is_not_overwritten(tmp_path):
    (path := tmp_path / "a.pto").write_text(PTO)
    assert "would replace it" in convert(path, "-o", path, check=False).log
    assert path.read_text() == PTO
