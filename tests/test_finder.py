"""remap-calibration --find, on cameras whose geometry is known. tests/full has more."""

import json
import os
import re
import shlex
import sys
import wave

import cv2
import numpy as np
import pytest

import filming
import manual
import spheres
from filming import Camera
from harness import PLAIN, run
from lenses import CONVERTER

SCENE = filming.town()
OURS = f"{PLAIN}:{os.environ['PATH']}"
PAIR = [Camera((480, 360), 80, (-24, 3, 1)), Camera((480, 360), 80, (25, 5, -2))]
DUAL = [
    Camera((400, 400), 197, (0, 0, 0), True, shift=(3, -2), radius=198),
    Camera((400, 400), 197, (181.5, -1, 2), True, shift=(-4, 1), radius=198),
]


def find(folder, *arguments, path=OURS, output="rig.json", **options):
    words = [sys.executable, CONVERTER, "--find", *arguments, "-o", output]
    return run(words, cwd=folder, PATH=path, **options)


def cameras_in(folder):
    return json.loads((folder / "rig.json").read_text())["cameras"]


def printed_command(done):
    return done.stdout.decode().splitlines()[-1]


def seam_error(done):
    return float(re.search(r"Seam error: (\S+) degrees", done.stdout.decode())[1])


def films(cameras, scene=SCENE):
    return [camera.film(scene) for camera in cameras]


def video(path, *tracks, sound=None, program=PLAIN / "ffmpeg"):
    """Each track is a list of frames, five to a second."""
    words = []
    for i, frames in enumerate(tracks):
        np.array(frames).tofile(path.with_suffix(f".{i}"))
        size = "{1}x{0}".format(*frames[0].shape)
        words += [f"-f rawvideo -pix_fmt bgr24 -r 5 -s {size} -i", path.with_suffix(f".{i}")]
    if sound is not None:
        with wave.open(str(path.with_suffix(".wav")), "wb") as file:
            file.setparams((1, 2, 16000, 0, "NONE", ""))
            file.writeframes(sound.astype("<i2").tobytes())
        words += ["-i", path.with_suffix(".wav")]
    maps = [f"-map {i}" for i in range(len(tracks) + (sound is not None))]
    run(program, "-v error", *words, *maps, "-c:v mpeg4 -q:v 2", path)
    return path


def test_the_readmes_two_commands_stitch_a_dual_fisheye(tmp_path):
    video(tmp_path / "dual.mp4", [np.hstack(films(DUAL[::-1]))] * 2)
    (tmp_path / "remap-calibration").symlink_to(CONVERTER)
    for name in ("ffmpeg", "ffprobe"):
        (tmp_path / name).symlink_to(PLAIN / name)
    path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    finding = manual.command("./remap-calibration --find dual.mp4")
    stitching = manual.command("./ffmpeg -i dual.mp4 -lavfi remap=rig=")
    done = run("sh -ec", [finding], cwd=tmp_path, PATH=path)
    assert printed_command(done) == stitching and seam_error(done) < 0.1
    assert max(filming.errors(tmp_path / "rig.json", DUAL)) < 0.3

    run("sh -ec", [stitching], cwd=tmp_path)
    run(PLAIN / "ffmpeg", "-i stitched.mp4 -frames 1 -update 1 first.png", cwd=tmp_path)
    for name in ("first.png", "rig-preview.jpg"):
        found, wanted = (
            cv2.resize(picture, (128, 64), interpolation=cv2.INTER_AREA).mean(2) / 255
            for picture in (cv2.imread(str(tmp_path / name)), SCENE)
        )
        assert spheres.psnr(found, wanted) > 30


@pytest.mark.parametrize("layout", ["tracks", "stacked", "files"])
def test_a_dual_fisheye_on_its_side(tmp_path, layout):
    rolls = {"tracks": (90, -90), "stacked": (-90, -90), "files": (90, 90)}[layout]
    cameras = [
        Camera(c.size, c.fov, np.add(c.angles, (0, 0, roll)), True, 0, c.shift, c.radius)
        for c, roll in zip(DUAL, rolls)
    ]
    front, back = films(cameras)
    if layout == "tracks":
        inputs = [video(tmp_path / "in.mp4", [front], [back], [front[::4, ::4]])]
    else:
        pictures = [np.vstack([back, front])] if layout == "stacked" else [front, back]
        inputs = filming.stills(tmp_path, pictures)
    done = find(tmp_path, *inputs)
    assert max(filming.errors(tmp_path / "rig.json", cameras)) < 0.3
    run("sh -ec", [printed_command(done)], cwd=tmp_path, PATH=OURS)


def test_stills_of_one_dual_fisheye_are_pooled(tmp_path):
    """The first has nothing to match."""
    pictures = [np.hstack(films(DUAL[::-1], scene)) for scene in (0 * SCENE + 120, SCENE)]
    find(tmp_path, *filming.stills(tmp_path, pictures))
    assert max(filming.errors(tmp_path / "rig.json", DUAL)) < 0.3


@pytest.mark.parametrize("squeeze", [1, 0.75])
def test_one_fisheyes_circle_or_ellipse(tmp_path, squeeze):
    picture = Camera((640, 400), 180, is_fisheye=True, shift=(11, -6), radius=220).film(SCENE)
    picture[100:200, 60:200] = 0
    cv2.putText(picture, "12:00", (4, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255,) * 3, 2)
    picture = cv2.resize(picture, None, fx=squeeze, fy=1, interpolation=cv2.INTER_AREA)
    done = find(tmp_path, *filming.stills(tmp_path, [picture]), "--fov", 186)
    [camera] = cameras_in(tmp_path)
    wanted = [331 * squeeze - 0.5, 193.5, *([220] if squeeze == 1 else [165, 220])]
    assert camera["circle"] == pytest.approx(wanted, abs=0.5) and camera["fov"] == 186
    run("sh -ec", [printed_command(done)], cwd=tmp_path, PATH=OURS)
    assert (cv2.imread(str(tmp_path / "stitched.jpg")).max(2) > 16).mean() > 0.7


def test_cameras_in_any_order_and_one_that_does_not_belong(tmp_path):
    cameras = [
        Camera((480, 360), fov, angles, k1=-0.05, gain=gain)
        for fov, angles, gain in [
            (78, (50, 9, 2), 1),
            (82, (-48, 6, -3), 0.7),
            (80, (0, 8, 1), 1.1),
        ]
    ]
    pictures = films(cameras)
    pictures.insert(1, cameras[0].film(filming.town(1)))
    paths = filming.stills(tmp_path, pictures)
    names = ["it's [a], b;.jpg", "other.jpg", "c:%d $HOME.jpg", "-d.jpg"]
    for path, name in zip(paths, names):
        path.rename(tmp_path / name)
    output = "a rig's [file]: a,b;c\\.json"
    done = find(tmp_path, *(f"./{name}" for name in names), output=output)
    assert "left out: other.jpg" in done.log and "upright edges" in done.log
    run("sh -ec", [printed_command(done)], cwd=tmp_path, PATH=OURS)
    is_seen = cv2.imread(str(tmp_path / "stitched.jpg")).max(2) > 16
    assert is_seen.mean() > 0.6 and is_seen.any(0).mean() > 0.95

    (tmp_path / output).rename(tmp_path / "rig.json")
    error, tilt = filming.errors(tmp_path / "rig.json", cameras)
    assert error < 0.3 and tilt < 0.5


def test_a_calibration_is_used_where_one_is_given(tmp_path):
    cameras = [Camera((480, 360), 80, (-24, 3, 1), k1=-0.08, shift=(14, -9)), PAIR[1]]
    lens = {"K": [cameras[0].focal] * 2 + cameras[0].centre.tolist(), "D": [-0.08, 0, 0, 0, 0]}
    (tmp_path / "lens.yaml").write_text(json.dumps(lens))
    for name, picture in zip(("left.mp4", "right.mp4"), films(cameras)):
        video(tmp_path / name, [picture])
    command = shlex.split(manual.command("./remap-calibration --find left.mp4"))
    run([sys.executable, CONVERTER, *command[1:]], cwd=tmp_path, PATH=OURS)
    assert cameras_in(tmp_path)[0]["calibration"] == "lens.yaml"
    assert filming.errors(tmp_path / "rig.json", cameras)[0] < 0.1


def test_the_offset_of_two_sounds_is_found_through_noise_and_hum(monkeypatch):
    monkeypatch.syspath_prepend(CONVERTER.parent)
    from remap_calibration.fitting.sound import offset

    random = np.random.default_rng(0)
    sound, *noises = random.normal(0, 1000, (3, 40000))
    hum = 9000 * np.sin(np.arange(40000) / 25)
    first, second = (sound + noises[0] + hum)[4321:], (sound + 2 * noises[1] + hum)[:30000]
    assert offset(first, second) == 4321 / 8000 == -offset(second, first)
    assert offset(noises[0] + hum, noises[1] + hum) is None and offset(0 * sound, sound) is None


def test_passers_by_do_not_matter(tmp_path):
    """They are so near that the cameras see different things. Only one frame is clear."""
    stranger = filming.town(2)[300:660]
    for i, picture in enumerate(films(PAIR)):
        frames = [picture.copy() for _ in range(5)]
        for frame, x in zip(frames, (250, 130, 250 * (1 - i), 250 * (1 - i), 250 * i)):
            frame[:, x : x + 230] = stranger[:, 500 * i : 500 * i + 230]
        video(tmp_path / f"{i}.mp4", frames)
    assert "taken to start together" in find(tmp_path, "0.mp4", "1.mp4").log
    assert filming.errors(tmp_path / "rig.json", PAIR)[0] < 0.3


def apart():
    return films([PAIR[0], Camera((480, 360), 80, (60, 0, 0))])


def blank():
    return films(PAIR, np.full_like(SCENE, 120))


def two_scenes():
    return [np.hstack([DUAL[1].film(filming.town(1)), DUAL[0].film(SCENE)])]


@pytest.mark.parametrize(
    "make, options, message",
    [
        (apart, "", "enough overlap and texture"),
        (blank, "", "enough overlap and texture"),
        (two_scenes, "", "too little overlap or texture"),
        (lambda: blank()[:1], "", "shows no image circle"),
        (lambda: blank()[:1] * 9, "", "a rig may have 8"),
        (blank, "absent.mp4", "No such file"),
        (blank, str(CONVERTER), "ffprobe cannot read"),
        (blank, "--calibration absent.yaml", "absent.yaml"),
        (blank, "--fov 100", "--fov is for one fisheye"),
    ],
)
def test_what_cannot_be_found_is_said_and_nothing_is_written(tmp_path, make, options, message):
    paths = filming.stills(tmp_path, make())
    done = find(tmp_path, *paths, *options.split(), check=False)
    assert done.returncode == 1 and message in done.log.splitlines()[-1]
    assert sorted(tmp_path.iterdir()) == paths


def test_without_opencv_it_says_what_to_install(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['cv2'] = None\n")
    done = find(tmp_path, "a.jpg", check=False, PYTHONPATH=tmp_path)
    assert done.returncode == 1 and "pip install opencv-python-headless scipy" in done.log
