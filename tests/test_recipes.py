"""Run the manual's commands as they are written, on videos of a known scene."""

import os
import shlex
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest

import manual
import spheres
from harness import CHECK, PLAIN, SIMULATOR, ffmpeg, index, run
from project import ROOT
from spheres import equirect, fisheye, flat, scene, turned

# How much detail the scene has for the wide cameras, and for in.mp4, where 2 pixels off must fail.
COARSE, FINE = 5, 40
RIGHT = {"K": [160, 160, 159.5, 119.5], "D": [0] * 5}

# in.mp4, whose last frame is at this time.
WIDTH, HEIGHT, FRAMES, TIME = 320, 180, 6, 0.2
K = np.array([[260, 0, 159.5], [0, 260, 89.5], [0, 0, 1]])
D = np.array([-0.2, 0, 0, 0, 0])
SHIFT, RECTIFYING = 2, (4, 2, 3)
H264 = "-c:v libx264 -preset ultrafast -qp 4 -pix_fmt yuv420p"


def unit(x, y):
    return np.array([x, y, np.ones_like(x)]) / np.sqrt(1 + x * x + y * y)


def distorted(width=WIDTH, height=HEIGHT, shift=0):
    """The rays of in.mp4, resized or moved to the left."""
    x, y = np.array(spheres.centres(width, height)) * WIDTH / 2
    pixels = np.stack([np.minimum(x + shift, K[0, 2]), y], -1) + K[:2, 2]
    points = cv2.undistortPoints(pixels.reshape(-1, 1, 2), K, D).reshape(height, width, 2)
    return unit(*np.moveaxis(points, 2, 0))


def straight(*angles, zoom=1):
    """A view of in.mp4 with the lens corrected. It is NaN near the source's edge and beyond."""

    def rays(width, height):
        x, y = np.array(spheres.centres(width, height)) * WIDTH / 2 / K[0, 0] / zoom
        view = turned(unit(x, y), *angles)
        pixels = cv2.projectPoints(view.reshape(3, -1).T, np.zeros(3), np.zeros(3), K, D)[0]
        within = (abs(pixels - K[:2, 2]) < K[:2, 2] - 4).all(-1).reshape(height, width)
        assert within.mean() > 0.8
        return np.where(within, view, np.nan)

    return rays


def bent(width, height):
    """in.mp4, as far as it is within its own corrected view."""
    rays = distorted()
    return np.where((abs(rays[:2] / rays[2]).T * K[0, 0] < K[:2, 2] - 4).T.all(0), rays, np.nan)


def cylinder(width, height, fov):
    x, y = np.array(spheres.centres(width, height)) * np.radians(fov / 2)
    return np.array([np.sin(x), y, np.cos(x)]) / np.hypot(1, y)


def pair(width, height):
    """Two cameras see 160 degrees, and all across that the middle half of the height."""
    rays = cylinder(width, height, 160)
    rays[:, : height // 4] = rays[:, -height // 4 :] = np.nan
    return rays


def quad(width, height):
    views = [turned(flat(640, 360, 90), yaw, -40) for yaw in range(0, 360, 90)]
    return np.concatenate([np.concatenate(views[i : i + 2], 2) for i in (0, 2)], 1)


def strip(width, height):
    x, y = np.meshgrid(np.arange(width) + 0.5, np.arange(height) + 0.5)
    longitude, latitude = x * 2 * np.pi / width - np.pi, y * 2 * np.pi / width - np.radians(2.3)
    level = np.cos(latitude)
    return np.array([level * np.sin(longitude), np.sin(latitude), level * np.cos(longitude)])


def vr180(width, height):
    """The right eye looks elsewhere, so that the two cannot be mistaken."""
    half = equirect(width, height)[..., width // 4 : -width // 4]
    return half, turned(half, 40)


def level(width, height):
    """What vr180.mp4 shows, once it is rotated by 5 degrees. It is NaN near the poles."""
    half = vr180(width, height)[0]
    left = np.where(half[2] > 0.1, turned(half, 0, 0, -5), np.nan)
    return np.concatenate([left, turned(left, 40)], 2)


# The tracks of the other videos, whose last frame is at half a second.
LENS = fisheye(256, 256, 200)
SOURCES = {
    "ceiling": [turned(fisheye(256, 256, 186), 0, -90)],
    "360": [equirect(512, 256)],
    "tilted": [turned(equirect(512, 256), 0, 10, 5)],
    "dual": [np.concatenate([turned(LENS, 180), LENS], 2)],
    "tracks": [LENS, turned(LENS, 180)],
    "left": [turned(flat(320, 240, 90), -35)],
    "right": [turned(flat(320, 240, 90), 35)],
    **{
        name: [turned(fisheye(256, 256, 180), 90 * i, -45)]
        for i, name in enumerate(["front", "right_side", "back", "left_side"])
    },
}
# By the name of a command's output: the rays of its last frame.
RESULTS = {
    "straight.mp4": straight(),
    "straight.nv12": straight(),
    "mapped.mp4": straight(),
    "small.mp4": straight(),
    "crops.mp4": lambda width, height: straight()(WIDTH, HEIGHT)[:, 30:150, 40:280],
    "aimed.mp4": straight(8, -5, 10, zoom=2),
    "swaying.mp4": straight(30 * np.sin(TIME), zoom=1 + TIME / 20),
    "steered.mp4": straight(16 * TIME, -4 * TIME, zoom=1 + TIME / 5),
    "displaced.mp4": lambda width, height: distorted(shift=SHIFT * FRAMES),
    "rectified.mp4": straight(*RECTIFYING),
    "bent.mp4": bent,
    "tensor.raw": distorted,
    "imagenet.raw": lambda width, height: distorted(455, 256)[:, 16:240, 116:340],
    "view.mp4": lambda width, height: turned(flat(width, height, 90), 90),
    "sdr.mp4": lambda width, height: flat(width, height, 90),
    "cut.mp4": lambda width, height: turned(flat(width, height, 90), 40),
    "pan.mp4": lambda width, height: turned(flat(width, height, 100), 10),
    "eye.mp4": lambda width, height: flat(width, height, 80),
    "level.mp4": level,
    "upright.mp4": equirect,
    "cube.mp4": lambda width, height: spheres.cube(width // 3),
    "quad.mp4": quad,
    "strip.mp4": strip,
    "stitched.mp4": equirect,
    "joined.mp4": equirect,
    "wide.mp4": pair,
    "above.mp4": lambda width, height: turned(
        flat(width, height, np.degrees(2 * np.arctan(2))), 0, -90
    ),
}
# The mean and the standard deviation in G, B, R order, the side, and the height of each bar.
TENSORS = {
    "tensor.raw": (0.45, 0.25, 640, 140),
    "imagenet.raw": ([0.456, 0.406, 0.485], [0.224, 0.225, 0.229], 224, 0),
}


def film(path, tracks, detail, rate, frames, options, build=PLAIN):
    inputs = [
        ["-r", rate, *spheres.video(path.with_suffix(f".{i}"), scene(rays, detail))]
        for i, rays in enumerate(tracks)
    ]
    maps = [f"-map {i}" for i in range(len(tracks))]
    looped = [word for each in inputs for word in ("-stream_loop", frames - 1, *each)]
    ffmpeg(looped, *maps, options, path, build=build)
    return path


def film_in_hdr(path, rays):
    """In PQ and BT.2020, with the scene's white at 203 cd/m2, by ITU-R BT.2087 and BT.2100."""
    to_bt2020 = [[0.9195, 0.0114, 0.0691], [0.0880, 0.8956, 0.0164], [0.3293, 0.0433, 0.6274]]
    light = np.tensordot(to_bt2020, scene(rays, COARSE) ** 2.4, 1) * 203 / 10000
    power = light ** (2610 / 16384)
    signal = ((107 + 2413 * power) / (128 + 2392 * power)) ** (2523 / 32)
    tagged = "setparams=color_primaries=bt2020:color_trc=smpte2084,scale=out_color_matrix=bt2020"
    source = spheres.video(path.with_suffix(".0"), signal)
    ffmpeg(source, "-vf", tagged, "-pix_fmt yuv420p10 -c:v ffv1", path, build=PLAIN)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, clips):
    """It stands for the top of the checkout, with all the files that the commands name."""
    path = tmp_path_factory.mktemp("recipes")
    for name, tracks in SOURCES.items():
        film(path / f"{name}.mp4", tracks, COARSE, 2, 2, "-q:v 1")
    film(path / "vr180.mp4", [np.concatenate(vr180(512, 256), 2)], COARSE, 2, 2, "-q:v 1")
    film_in_hdr(path / "hdr360.mkv", SOURCES["360"][0])
    spheres.tag_mp4(path / "vr180.mp4", stereo=2, bounds=(0, 0, 0.25, 0.25))
    index(film(path / "in.mp4", [distorted()], FINE, 25, FRAMES, H264, CHECK))
    film(
        path / "plate.mp4",
        [flat(WIDTH, HEIGHT, np.degrees(2 * np.arctan(WIDTH / 2 / K[0, 0])))],
        FINE,
        25,
        1,
        "-q:v 1",
    )

    np.savez(path / "calibration.npz", mtx=K, dist=D)
    rotation, projection = spheres.rotation(*RECTIFYING).T, np.c_[K, np.zeros(3)]
    for name, values in {
        "intrinsics.yml": {"M1": K, "D1": 0 * D, "M2": K, "D2": D},
        "extrinsics.yml": {"R1": np.eye(3), "P1": projection, "R2": rotation, "P2": projection},
    }.items():
        file = cv2.FileStorage(str(path / name), cv2.FILE_STORAGE_WRITE)
        for key, value in values.items():
            file.write(key, value)
        file.release()
    for name, text in manual.files().items():
        (path / name).write_text(text)
    (path / "right.yaml").write_text(str(RIGHT))
    (path / "lens.yaml").write_text(str({"K": K.ravel().tolist(), "D": D.tolist()}))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(path)
        given = {"cv2": cv2, "K": K, "D": D, "width": WIDTH, "height": HEIGHT}
        exec(manual.block("cv2.initUndistortRectifyMap"), given)
    for n in range(FRAMES + 1):
        for name, shift in (("dx", SHIFT * n if n else 1.5), ("dy", 0)):
            file = path / (f"{name}{n:03}.pfm" if n else f"{name}.pfm")
            cv2.imwrite(str(file), np.full((HEIGHT, WIDTH), shift, "f4"))

    (path / "build").mkdir()
    links = {"build/default": CHECK, "build/cudasim": SIMULATOR, "tests": ROOT / "tests"}
    links["remap-calibration"] = ROOT / "python/remap-calibration"
    for name, target in links.items():
        (path / name).symlink_to(target)
    return path


def shell(folder, command):
    """It must succeed without a warning."""
    build = CHECK if "nvenc" in command or "tcp:" in command else PLAIN
    (folder / "ffmpeg").write_text(f'#!/bin/sh\nexec "{build}/ffmpeg" -y -v warning "$@"\n')
    (folder / "ffmpeg").chmod(0o755)
    path = f"{folder}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = run("sh -ec", [command], cwd=folder, PATH=path)
    assert done.log == ""
    return done.stdout


def last_frame(path):
    """As G, B and R from 0 to 1."""
    if path.name in TENSORS:
        mean, std, side, bar = TENSORS[path.name]
        frame = np.fromfile(path, "<f4").reshape(FRAMES, 3, side, side)[-1]
        frame = frame * np.reshape(std, (-1, 1, 1)) + np.reshape(mean, (-1, 1, 1))
        assert (abs(frame[:, :bar]) < 0.01).all() and (abs(frame[:, side - bar :]) < 0.01).all()
        return frame[:, bar : side - bar]
    raw = f"-f rawvideo -pix_fmt nv12 -s {WIDTH}x{HEIGHT}" if path.suffix == ".nv12" else ""
    ffmpeg(raw, "-i", path, "-update 1", path.with_name("last.png"), build=PLAIN)
    return np.moveaxis(cv2.imread(str(path.with_name("last.png")))[..., [1, 0, 2]], 2, 0) / 255


def output_of(command):
    return shlex.split(command)[-1]


RECIPES = manual.recipes()
ON_THE_GPU = [each for each in RECIPES if " cuda" in each]
NO_VIDEO = {
    output_of(each): each for each in RECIPES if output_of(each).endswith((".exr", ".pfm", ".json"))
}
[LIVE] = [each for each in RECIPES if output_of(each) == "live.mkv"]
OTHERS = [each for each in RECIPES if each not in (*ON_THE_GPU, *NO_VIDEO.values(), LIVE)]


@pytest.mark.parametrize("command", OTHERS, ids=output_of)
def test_a_recipe_shows_the_scene(folder, command):
    name = output_of(command)
    assert name in RESULTS, "say in RESULTS what this command should show"
    shell(folder, command)
    found = last_frame(folder / name)
    detail = FINE if {"in.mp4", "plate.mp4"} & set(command.split()) else COARSE
    wanted = scene(RESULTS[name](found.shape[2], found.shape[1]), detail)
    known = ~np.isnan(wanted)
    assert spheres.psnr(found[known], wanted[known]) > 33


def send_live(server, video):
    """Send a video in real time to the first to connect."""
    command = [PLAIN / "ffmpeg", "-v", "error", "-nostdin", "-re", "-i", video]
    options = ["-c", "copy", "-flush_packets", "1", "-f", "matroska", "-"]
    server.settimeout(60)
    with server.accept()[0] as client:
        subprocess.run([*command, *options], stdout=client, check=True, timeout=60)


def test_the_recipe_for_live_cameras(folder):
    with (
        socket.create_server(("127.0.0.1", 0)) as left,
        socket.create_server(("127.0.0.1", 0)) as right,
        ThreadPoolExecutor() as pool,
    ):
        cameras = {"left": left, "right": right}
        videos = [
            film(folder / f"{c}.mkv", SOURCES[c], COARSE, 25, 50, H264, CHECK) for c in cameras
        ]
        sending = pool.map(send_live, cameras.values(), videos)
        urls = [f"{c.upper()}=tcp://127.0.0.1:{cameras[c].getsockname()[1]};" for c in cameras]
        # A busy machine holds up a camera, which is logged.
        shell(folder, f"{' '.join(urls)} {LIVE} 2>&1")
        list(sending)
    found = last_frame(folder / "live.mkv")
    assert spheres.psnr(found, scene(cylinder(found.shape[2], found.shape[1], 150), COARSE)) > 33


def test_the_recipes_that_make_a_map_or_a_calibration(folder):
    assert set(NO_VIDEO) == {"st.exr", "ymap.pfm", "converted.json"}
    for command in NO_VIDEO.values():
        shell(folder, command)

    def read(*names):
        return np.array([cv2.imread(str(folder / name), cv2.IMREAD_UNCHANGED) for name in names])

    def through(inputs, graph):
        raw = shell(folder, f"./ffmpeg -i in.mp4 {inputs} -lavfi {graph} -f rawvideo -")
        return np.frombuffer(raw, "u1") / 255

    assert abs(read("xmap.pfm", "ymap.pfm") - read("x.pfm", "y.pfm")).max() < 1 / 64
    wanted = through("-i x.pfm -i y.pfm", "remap")
    assert abs(through("-i st.exr", "remap=map=st") - wanted).max() < 0.01
    assert abs(through("", "remap=calibration=converted.json") - wanted).max() < 0.01


@pytest.mark.parametrize("command", ON_THE_GPU, ids=output_of)
def test_a_recipe_for_the_gpu_gives_the_cpus_pictures(folder, command):
    shell(folder, command)
    # The simulated NVENC's packets are the raw pictures.
    start = command.rpartition(" ")[0]
    found = shell(folder, f"{start} {'' if 'nvenc' in start else '-pix_fmt nv12'} -f rawvideo -")
    assert found == shell(folder, f"{manual.on_the_cpu(start)} -pix_fmt nv12 -f rawvideo -")
    assert len(found) == FRAMES * WIDTH * HEIGHT * 3 // 2
