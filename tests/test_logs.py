"""remap-calibration, on other programs' logs of a sensor's orientation."""

import re
import shlex
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import manual
import spheres
from harness import ffmpeg, run
from lenses import CONVERTER, convert, try_graph

TIMES = np.arange(0, 1.3, 0.25)
EPOCH = 1_600_000_000
# These take the camera's rays to the sensor's axes. A phone's z points out of its screen.
BACKWARDS = np.diag([1.0, -1, -1])
EUROC = [[0.0149, -0.9999, 0.0041], [0.9996, 0.0150, 0.0257], [-0.0258, 0.0038, 0.9997]]
TUM_ROW = "{clock:.4f} 1.2 0.6 1.5 {x} {y} {z} {w}"
LOGS = {
    "gyroflow": (
        "frame,timestamp_ms,org_pitch,org_quat_w,org_quat_x,org_quat_y,org_quat_z",
        "0,{ms},9,{w},{x},{y},{z}",
        BACKWARDS,
    ),
    "euroc": (
        "#timestamp, p_RS_R_x [m], q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z []",
        "{ns},4.6,{w},{x},{y},{z}",
        EUROC,
    ),
    "tum": ("# ground truth trajectory\n# timestamp tx ty tz qx qy qz qw", TUM_ROW, np.eye(3)),
    "tum-bare": ("", TUM_ROW, np.eye(3)),
    "phyphox": ('"Time (s)","w","x","y","z","Yaw (°)"', "{t:E},{w},{x},{y},{z},9", BACKWARDS),
    "sensor-logger": (
        "time,seconds_elapsed,yaw,qx,qz,roll,qw,qy,pitch",
        "{ns},{t},9,{x},{z},9,{w},{y},9",
        BACKWARDS,
    ),
}


def motion(time):
    return spheres.rotation(20 * time, 8 * time, -5 * time)


def log(header, row, mount):
    lines = [header]
    for t in TIMES:
        sensor = spheres.rotation(70, -40, 25) @ motion(t) @ np.transpose(mount)
        x, y, z, w = Rotation.from_matrix(sensor).as_quat().round(7)
        times = {"t": t, "ms": t * 1000, "clock": EPOCH + t, "ns": EPOCH * 10**9 + int(t * 1e9)}
        lines.append(row.format(w=w, x=x, y=y, z=z, **times))
    return "\n".join(lines) + "\n"


def assert_view(path, wanted):
    graph = f"color=s=64x32:r=2:d=1.5,remap=model=equirect:size=32x32:motion={path}"
    done = ffmpeg(["-lavfi", f"{graph},metadata=print:file=-"], "-f null -")
    found = [each.split("|") for each in re.findall(r"rotation=(\S+)", done.stdout.decode())]
    assert np.array(found, float).reshape(3, 3, 3) == pytest.approx(np.array(wanted), abs=1e-3)


@pytest.mark.parametrize("name", LOGS)
def test_the_view_follows_the_camera(tmp_path, name):
    (tmp_path / "log").write_text(log(*LOGS[name]), "utf-8")
    convert(tmp_path / "log", "-o", tmp_path / "motion.csv")
    assert_view(tmp_path / "motion.csv", [motion(t) for t in (0, 0.5, 1)])


@pytest.mark.parametrize("name", LOGS)
def test_the_filters_refusal_gives_the_command(tmp_path, name):
    (tmp_path / "my log.csv").write_text(log(*LOGS[name]), "utf-8")
    done = try_graph(f"remap=model=equirect:motion={tmp_path}/my log.csv")
    assert done.returncode and "Sensor Logger, convert it first" in done.log
    words = shlex.split(re.search(r"remap-calibration (.*)", done.log)[1])
    run([sys.executable, CONVERTER, *words], cwd=tmp_path)
    assert_view(tmp_path / words[-1], [motion(t) for t in (0, 0.5, 1)])


def test_steady_undoes_the_cameras_rotation(tmp_path):
    """It is phyphox's other export, with semicolons and decimal commas, and has a gap."""
    text = log(*LOGS["phyphox"]).replace(",", ";").replace(".", ",") + "2;NaN;NaN;NaN;NaN;NaN\n"
    (tmp_path / "Orientation.csv").write_text(text, "utf-8")
    command = shlex.split(manual.command("./remap-calibration Orientation.csv"))
    assert "left out: 1 row" in run([sys.executable, CONVERTER, *command[1:]], cwd=tmp_path).log
    assert_view(tmp_path / "steady.csv", [motion(t).T for t in (0, 0.5, 1)])


def test_a_phone_with_its_top_to_the_left(tmp_path):
    mount = np.transpose([[0, -1, 0], [-1, 0, 0], [0, 0, -1]])
    (tmp_path / "log").write_text(log(*LOGS["sensor-logger"][:2], mount))
    convert(tmp_path / "log", "--axes=-y,-x,-z", "-o", tmp_path / "motion.csv")
    assert_view(tmp_path / "motion.csv", [motion(t) for t in (0, 0.5, 1)])


@pytest.mark.parametrize(
    "rows, option, message",
    [
        ("", "--steady", "has no rows"),
        ("1,1,0,0,0\n0,1,0,0,0", "--steady", "goes back in line 3"),
        ("0,1,0,,0", "--steady", "line 2 has what is not a number"),
        ("0,1,0", "--steady", "line 2 has 3 values"),
        ("0,5,1,0,0,0", "--steady", "line 2 has 6 values"),
        ("0,9,0,0,0", "--steady", "length is not 1"),
        ("0,1,0,0,0", "--axes=x,y,-z", "right-handed"),
    ],
)
def test_a_bad_log_is_refused_by_its_line(tmp_path, rows, option, message):
    (tmp_path / "log").write_text(f"Time (s),w,x,y,z\n{rows}\n")
    done = convert(tmp_path / "log", option, check=False)
    assert done.returncode == 1 and message in done.log and not done.stdout
