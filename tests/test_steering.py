"""The columns and times of motion files, and the commands that frame the view."""

import subprocess

import numpy as np
import pytest

from harness import PLAIN, environment, ffmpeg
from pictures import assert_near, positions
from test_calibration import SIZE, D, by_options, opencv
from test_motion import angles, assert_pose, graph_for, log_of

TURN = angles(0.6 * 20)
POSES = {
    "timestamp": ("timestamp,yaw\n0,0\n2,40\n", 0.6, TURN),
    "t": ("T (ms);yaw\n0;0\n2000;40\n", 0.6, TURN),
    "time comes first": ("t,timestamp,time,yaw\na,9,0,0\nb,9,2,40\n", 0.6, TURN),
    "a clock": ("time,yaw\n1600000000.5,0\n1600000002.5,40\n", 0.6, TURN),
    "a clock in ms": ("timestamp,yaw\n1600000000000,0\n1600000002000,40\n", 0.6, TURN),
    "a clock in ns": (f"timestamp,yaw\n{16 * 10**17},0\n{16 * 10**17 + 2 * 10**9},40\n", 0.6, TURN),
    "a slow pan": ("time,roll\n0,0\n10,359\n", 1, angles(roll=35.9)),
    "a quick pan": ("time,roll\n0,0\n1,359\n", 0.2, angles(roll=71.8)),
    "a pan back": ("time,roll\n0,175\n10,-175\n", 1, angles(roll=140)),
    "a pan after a rest": ("time,roll\n0,0\n4,0\n8,359\n12,359\n", 5, angles(roll=89.75)),
    "a compass": ("time,roll\n0,359\n1,359\n2,0\n3,0\n", 1.4, angles(roll=-0.6)),
    "a slow compass": ("time,roll\n0,340\n10,350\n20,0\n", 15, angles(roll=-5)),
}


@pytest.mark.parametrize("name", POSES)
def test_the_pose_at_a_time(tmp_path, name):
    assert_pose(tmp_path, *POSES[name])


@pytest.mark.parametrize("first", [7, 1600000000])
def test_motion_start_is_the_videos_zero(tmp_path, first):
    graph = graph_for(tmp_path, f"time,yaw\n{first},0\n{first + 2},20\n")
    found = positions(tmp_path, f"{graph}:motion_start={first + 0.5}", SIZE)[0]
    assert_near(found, *opencv(D[:5], rotation=angles(11).T), SIZE)


def flat_view(fov):
    focal = SIZE[0] / 2 / np.tan(np.radians(fov / 2))
    return np.array([[focal, 0, 159.5], [0, focal, 119.5], [0, 0, 1]])


@pytest.mark.parametrize("title", ["fov", "FOV (deg)", "view_fov"])
def test_a_column_sets_the_field_of_view(tmp_path, title):
    graph = graph_for(tmp_path, f"time,yaw,pitch,roll,{title}\n0,0,0,0,70\n2,0,0,0,30\n")
    assert_near(positions(tmp_path, graph, SIZE)[0], *opencv(D[:5], view=flat_view(58)), SIZE)


@pytest.mark.parametrize(
    "text, message",
    [
        ("Flight,3\nframe,yaw\n0,1\n", "Line 2 of the motion file has the columns 'frame,yaw'"),
        ("frame,yaw,note\n0,1,a\n", "'frame,yaw,note', but none is time"),
        ("time,heading\n0,1\n", "'time,heading', but none is yaw"),
        ("when,where\n0,1\n", "'when,where', but none is time"),
        ("time,fov\n0,0\n", "has a fov of 0"),
        ("time,fov\n0,60\n1,200\n", "fov goes up to 200, but view=flat"),
        ("time,yaw,pitch,roll,scale\n0,0,0,0,2\n", "column 'scale' is ignored"),
    ],
)
def test_a_message_names_the_column(tmp_path, text, message):
    assert message in log_of(tmp_path, text).log


def test_a_pipe_that_has_been_read_is_called_one():
    command = [PLAIN / "ffmpeg", "-nostdin", "-f", "lavfi", "-i", "nullsrc=d=0.04", "-vf"]
    command += ["remap=model=equirect:motion=/dev/stdin", "-f", "null", "-"]
    done = subprocess.run(
        command, input=b"time,yaw\n0,0\n", capture_output=True, env=environment(), timeout=60
    )
    assert b"The motion file '/dev/stdin' is a pipe" in done.stderr


def test_a_command_sets_the_field_of_view(tmp_path):
    graph = f"sendcmd=c='0 remap view_fov 40',{by_options(':antialias=0')}"
    found = positions(tmp_path, graph, SIZE, build=PLAIN)[0]
    assert_near(found, *opencv(D[:5], view=flat_view(40)), SIZE)


def last_frame(options, commands="", name="remap"):
    """The bytes of the third frame, and the log. The commands come before the second."""
    graph = "testsrc2=s=128x64:r=1:d=3,format=yuv420p,"
    if commands:
        graph += f"sendcmd=c='1 {name} " + commands.replace(",", f",{name} ") + "',"
    if name == "remap":
        graph += f"remap={options}"
    else:
        graph += f"hwupload,remap_cuda={options},hwdownload,format=yuv420p"
    device = "-init_hw_device cuda" * (name != "remap")
    done = ffmpeg(device, ["-lavfi", graph], "-f rawvideo -", build=PLAIN)
    return done.stdout[len(done.stdout) * 2 // 3 :], done.log


CORNERS = "10|8|100|4|110|60|4|50"


@pytest.mark.parametrize("name", ["remap", "remap_cuda"])
@pytest.mark.parametrize(
    "options, command",
    [
        ("model=equirect:view_fov=90", "view_fov 60"),
        ("model=dfisheye:fov=200", "view sg"),
        ("model=equirect:view=c3x2", "view flat"),
        ("model=fisheye:fov=180:view=equirect", "mount ceiling"),
        ("corners=0|0|127|0|127|63|0|63", f"corners {CORNERS}"),
        ("model=fisheye:fov=120", "corners 50|20|80|20|76|44|52|40"),
        ("fit=crop", "fit letterbox"),
    ],
)
def test_a_command_gives_what_the_option_does(options, command, name):
    options += ":size=48x32"
    wanted = last_frame(f"{options}:{command.replace(' ', '=')}")[0]
    assert last_frame(options, command, name)[0] == wanted != last_frame(options)[0]


def test_the_output_keeps_its_size():
    found = last_frame("model=equirect", "view_fov 150,view equirect")[0]
    assert len(found) == len(last_frame("model=equirect")[0])


@pytest.mark.parametrize(
    "options, command, message",
    [
        ("model=equirect", "view_fov 200", "view=flat takes 1 to"),
        ("model=equirect:zoom=2", "view c3x2", "cannot be zoomed"),
        ("fit=crop:size=32x32", "view_fov 60", "need a calibration"),
        ("fit=crop:size=32x32", f"corners {CORNERS}", "only if the filter has started"),
        (f"corners={CORNERS}", "corners 0|0|90|60|90|0|0|60", "convex"),
        ("model=equirect", "size 8x8", "size cannot be changed by a command"),
    ],
)
def test_a_refused_command_changes_nothing(options, command, message):
    found, log = last_frame(options, f"{command},yaw 0")
    assert message in log and found == last_frame(options)[0]


def test_a_file_for_other_times_names_motion_start(tmp_path):
    log = log_of(tmp_path, "time,yaw\n100,0\n109,5\n").log
    assert "runs from 100.000 to 109.000 s" in log and "motion_start" in log
