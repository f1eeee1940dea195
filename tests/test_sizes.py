"""A picture that is larger, smaller, squeezed or turned, against what its values were given for."""

import json
import re
from fractions import Fraction

import cv2
import numpy as np
import pytest

import spheres
from harness import PLAIN, ffmpeg
from lenses import flat_rays, shrunk, to_pixels, try_graph
from pictures import assert_near, positions

FILTERS = ["remap={}", "format=bgr0,hwupload,remap_cuda={},hwdownload,format=bgr0"]
LENS = "camera_matrix=250|250|170|84:distortion=-0.1|0.02|0|0|0"


def plain(*arguments):
    return ffmpeg(*arguments, build=PLAIN)


def numbers(values):
    return "|".join(map(str, np.ravel(values)))


@pytest.mark.parametrize("size", [(160, 90), (240, 136), (480, 270), (640, 360)])
def test_a_calibration_that_cannot_be_for_the_video_is_refused(size):
    done = try_graph(f"remap={LENS}", size)
    assert done.returncode and "calibration_size" in done.log
    assert not try_graph(f"remap={LENS}:calibration_size=320x180", size).returncode


@pytest.mark.parametrize(
    "options",
    ["model=fisheye:fov=180:circle=160|120|118", "corners=20|20|300|20|300|220|20|220"],
)
def test_pixels_of_a_larger_picture_are_refused(options):
    done = try_graph(f"remap={options}", (160, 120))
    assert done.returncode and "calibration_size" in done.log


def test_the_circles_of_a_rig_may_share_a_picture(tmp_path):
    lens = {"input": 0, "model": "fisheye", "fov": 180}
    cameras = [lens | {"circle": [at, at, 30], "yaw": at} for at in (31.5, 95.5)]
    assert not try_graph(f"remap={rig(tmp_path, *cameras)}", (128, 128)).returncode


def ramps(path, size):
    """A picture whose red and green say how far across and down a pixel is."""
    y, x = (np.indices(size[::-1]) + 0.5) / np.reshape(size[::-1], (2, 1, 1))
    cv2.imwrite(str(path), np.dstack([0 * x + 1, y, x]).astype("f4"))


def rig(folder, *cameras, **keys):
    (folder / "rig.json").write_text(json.dumps({"version": 1, "cameras": cameras} | keys))
    return f"rig={folder}/rig.json"


FLAT = {"model": "flat", "fov": 90}
SIZELESS = {"camera_matrix": [200, 200, 165, 115], "dist_coeffs": [-0.1, 0, 0, 0, 0]}
SLANTED = [[0.3, 0.02, -20], [0, 0.3, -15], [0, 0.0003, 1]]
JOBS = {
    "circle": lambda _: "model=fisheye:fov=180:circle=150|125|100:view_fov=120",
    "two circles": lambda _: "model=dfisheye:fov=200:circle=75|125|70|85|115|72:yaw=40",
    "corners": lambda _: "corners=40|20|300|50|280|220|20|200",
    "lens": lambda _: "camera_matrix=200|200|165|115:view_fov=60",
    "region and mask": lambda folder: rig(
        folder, FLAT | {"region": [80, 40, 200, 160], "mask": [[0, 0], [120, 0], [0, 120]]}
    ),
    "circle of a lens": lambda folder: rig(
        folder, {"calibration": SIZELESS, "circle": [150, 125, 90]}
    ),
    "homography": lambda folder: rig(folder, {"homography": SLANTED}, size=[64, 48]),
    "homography of a lens": lambda folder: rig(
        folder, {"calibration": SIZELESS, "homography": SLANTED}, size=[64, 48]
    ),
}


def views(*arguments, **how):
    done = ffmpeg("-init_hw_device cuda", *arguments, "-f rawvideo -pix_fmt rgb24 -", **how)
    return np.frombuffer(done.stdout, "u1").reshape(-1, 48, 64, 3).astype(int)


def assert_alike(found, wanted):
    assert (wanted[..., 2] == 255).mean() > 0.2
    assert (abs(found - wanted).max(-1) > 2).mean() < 0.01


@pytest.mark.parametrize("job", JOBS)
def test_pixel_values_follow_the_size(tmp_path, job):
    for number, size in enumerate([(320, 240), (160, 120), (400, 180)]):
        ramps(tmp_path / f"{number}.pfm", size)
    options = JOBS[job](tmp_path) + ":size=64x48:antialias=0"
    files = ["-i", tmp_path / "%d.pfm"]

    # With a new graph for each size, with one graph, and with the size stated.
    runs = [views(files, ["-vf", each.format(options)]) for each in FILTERS]
    runs += [views("-reinit_filter 0", files, ["-vf", f"scale=eval=frame,remap={options}"])]
    runs += [views("-start_number 1", files, ["-vf", f"remap={options}:calibration_size=320x240"])]
    assert [len(frames) for frames in runs] == [3, 3, 3, 2]
    for frame in np.concatenate(runs):
        assert_alike(frame, runs[0][0])


def test_corners_that_a_command_has_set_follow_the_size(tmp_path):
    for number, size in enumerate([(320, 240), (160, 120)]):
        ramps(tmp_path / f"{number}.pfm", size)
    (tmp_path / "commands").write_text("0 remap corners 40|20|300|50|280|220|20|200;")
    graph = f"sendcmd=f={tmp_path}/commands,scale=eval=frame,remap=model=flat:fov=90:size=64x48"
    files = ["-i", tmp_path / "%d.pfm"]
    first, second = views("-reinit_filter 0", files, ["-vf", graph], build=PLAIN)
    assert_alike(second, first)


def test_a_camera_of_a_rig_states_its_size(tmp_path):
    camera = {"region": [100, 40, 200, 160], "homography": np.eye(3).tolist()}
    options = rig(tmp_path, camera | {"calibration_size": [320, 240]}, size=[200, 160])
    found = positions(tmp_path, f"remap={options}", (160, 120), (200, 160))[0]
    wanted = np.tensordot(
        shrunk(2)[:2], flat_rays([[1, 0, -100], [0, 1, -40], [0, 0, 1]], (200, 160)), 1
    )
    assert abs(found - wanted)[:, 2:-2, 2:-2].max() <= 1 / 64


@pytest.mark.parametrize(
    "options",
    [
        "model=fisheye:fov=180:circle=175.5|143.5|176|144",
        "model=fisheye:fov=180:calibration_size=500x500",
        "model=fisheye:fov=180:circle=49.5|49.5|50:calibration_size=100x100",
        {"model": "fisheye", "fov": 180, "circle": [175.5, 143.5, 176, 144]},
    ],
)
def test_a_squeezed_circle_is_an_ellipse(tmp_path, options):
    options = rig(tmp_path, options) if isinstance(options, dict) else options
    graph = f"remap={options}:view=fisheye:size=100x100:antialias=0"
    found = positions(tmp_path, graph, (352, 288), (100, 100))[0]
    x, y = spheres.centres(100, 100)
    assert abs(found - [175.5 + 176 * x, 143.5 + 144 * y])[:, np.hypot(x, y) < 0.98].max() <= 1 / 64


CENTRED = "camera_matrix=100|103|79.5|59.5"


@pytest.mark.parametrize(
    "source, options, aspect",
    [
        ("1", CENTRED, "1"),
        ("4/3", CENTRED, "4/3"),
        ("1", "camera_matrix=100|100|119.5|59.5:calibration_size=240x120", "3/2"),
        ("1", "camera_matrix=100|100|119.5|59.5:calibration_size=240x120:inverse=1", "3/2"),
        ("4/3", "camera_matrix=75|100|79.5|59.5:projection=90|90|79.5|59.5", "1"),
        ("4/3", f"{CENTRED}:view_fov=60", "1"),
        ("4/3", "size=64x64:fit=letterbox", "1"),
        ("4/3", "size=64x64:fit=crop", "1"),
        ("4/3", "size=64x64:fit=stretch", "16/9"),
        ("4/3", "corners=0|0|159|0|159|119|0|119:size=64x64", "1"),
        ("4/3", "corners=0|0|159|0|159|119|0|119", "4/3"),
        ("1", "corners=0|0|79.5|0|79.5|119|0|119", "1/2"),
        ("4/3", "model=equirect:view=equirect", "1"),
        ("1", "model=equirect:view=equirect:size=64x64", "2"),
        ("1", "model=equirect:view=equirect:view_fov=90:size=64x32", "1"),
        ("1", "model=equirect:view=c3x2:size=96x96", "3/2"),
        ("4/3", "model=fisheye:fov=180:view_fov=90:inverse=1", "4/3"),
    ],
)
def test_the_pixel_aspect_is_true(source, options, aspect):
    graph = f"nullsrc=s=160x120:d=0.04,setsar={source},remap={options},showinfo"
    log = plain(["-lavfi", graph], "-f null -").log
    frame, stream = re.search(r"sar:(\S+)", log)[1], re.findall(r"SAR (\d+):(\d+)", log)[-1]
    assert Fraction(frame) == Fraction(*map(int, stream)) == Fraction(aspect)


PHONE = {
    "model": "pinhole",
    "K": [[250, 3, 170], [0, 256, 84], [0, 0, 1]],
    "D": [-0.1, 0.02, 0.01, -0.02, 0, 0, 0, 0, 0.01, -0.02, 0.015, 0.01, 0.02, -0.03],
}
PHONE_OPTIONS = f"camera_matrix={numbers(PHONE['K'])}:distortion={numbers(PHONE['D'])}"


def clip(folder, tag, size=(320, 180)):
    """A clip whose pixels hold their own positions, and that is tagged as turned."""
    y, x = np.indices(size[::-1], dtype="u2") * np.uint16(128)
    cv2.imwrite(str(folder / "in.png"), np.dstack([np.full_like(x, 65535), y, x]))
    plain(tag, "-i", folder / "in.png", "-c copy", folder / "in.mp4")
    return folder / "in.mp4"


def sampled(size, *arguments):
    done = plain(*arguments, "-f rawvideo -pix_fmt gbrp16le -")
    green, blue, red = np.frombuffer(done.stdout, "<u2").reshape(3, *size[::-1])
    return np.where(blue == 65535, np.array([red, green]) / 128, np.nan)


@pytest.mark.parametrize("stated", ["", ":calibration_size=320x180"])
@pytest.mark.parametrize("flip", ["", "-display_hflip"], ids=["plain", "mirrored"])
@pytest.mark.parametrize("degrees", [90, 270])
def test_a_calibration_turns_with_a_phones_clip(tmp_path, degrees, flip, stated):
    video = clip(tmp_path, f"-display_rotation {degrees} {flip}")
    found = sampled((180, 320), "-i", video, ["-vf", f"remap={PHONE_OPTIONS}{stated}"])
    stored = np.rot90(found[..., ::-1] if flip else found, -degrees // 90, (1, 2))
    assert_near(stored, *to_pixels(PHONE, flat_rays(PHONE["K"], (320, 180))), (320, 180))


@pytest.mark.parametrize("degrees", [90, 270])
def test_a_calibration_of_the_upright_picture_fits_the_stored_one(tmp_path, degrees):
    video = clip(tmp_path, f"-display_rotation {degrees}", (180, 320))
    graph = ["-vf", f"remap={PHONE_OPTIONS}:calibration_size=320x180"]
    upright = sampled((320, 180), "-i", video, graph)
    stored = sampled((180, 320), "-noautorotate -i", video, graph)
    assert np.nanmax(abs(np.rot90(stored, degrees // 90, (1, 2)) - upright)) <= 1 / 32


@pytest.mark.parametrize("pose", [{"rotation": [0.1, 0.2, 0]}, {"homography": SLANTED}])
def test_a_rig_turns_with_a_phones_clip(tmp_path, pose):
    lens = {"camera_matrix": PHONE["K"], "dist_coeffs": PHONE["D"], "image_size": [320, 180]}
    plane = {"size": [64, 64]} if "homography" in pose else {}
    graph = f"remap={rig(tmp_path, {'calibration': lens} | pose, **plane)}:size=64x64:antialias=0"
    video = ["-i", clip(tmp_path, "-display_rotation 90"), "-vf", graph]
    stored, upright = sampled((64, 64), "-noautorotate", video), sampled((64, 64), video)
    assert np.nanmax(abs(np.rot90(stored, int(not plane), (1, 2)) - upright)) <= 1 / 32


def test_both_filters_turn_alike(tmp_path):
    video = ["-init_hw_device", "cuda", "-i", clip(tmp_path, "-display_rotation 90"), "-vf"]
    graphs = ["format=bgr0," + each.format(PHONE_OPTIONS) for each in FILTERS]
    cpu, gpu = (plain(video, [each], "-pix_fmt rgb24 -f framecrc -").stdout for each in graphs)
    assert cpu == gpu


def test_what_the_size_cannot_tell_is_said(tmp_path):
    rest = [
        "-i",
        clip(tmp_path, "-display_rotation 180"),
        "-vf",
        f"remap={LENS}",
        "-f",
        "null",
        "-",
    ]
    assert "180 degrees" in plain(rest).log
    assert "180 degrees" not in plain("-noautorotate", rest).log
    done = try_graph(f"remap={LENS}:calibration_size=320x180", (180, 320))
    assert done.returncode and "transpose" in done.log
