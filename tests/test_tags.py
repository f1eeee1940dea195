"""What the spherical and stereo 3D tags say is followed, and the output's own are true."""

import json
import struct

import numpy as np
import pytest

import spheres
from harness import CHECK, PLAIN, ffmpeg, run
from spheres import box, degrees_apart, flat, rotation, tag_mp4, through, turned

LOSSLESS = "-vf scale,format=rgb24 -c:v png"
VR180 = (0, 0, 0.25, 0.25)
ON_GPU = "hwupload,remap_cuda={},hwdownload"


def part(width, height, bounds=(0, 0, 0, 0)):
    """The rays of an equirectangular picture that has these bounds."""
    top, bottom, left, right = bounds
    x = (left + (np.arange(width) + 0.5) / width * (1 - left - right) - 0.5) * 2 * np.pi
    y = (top + (np.arange(height) + 0.5) / height * (1 - top - bottom) - 0.5) * np.pi
    x, y = np.meshgrid(x, y)
    return np.array([np.cos(y) * np.sin(x), np.sin(y), np.cos(y) * np.cos(x)])


def other(rays):
    """What the right eye sees. It cannot be mistaken for the left one."""
    return turned(rays, 50, 20)


def pair(rays, axis):
    return np.concatenate([rays, other(rays)], axis)


def film(path, rays, *options):
    source = spheres.video(path.with_suffix(".raw"), 0.5 + rays * 0.45)
    ffmpeg(source, LOSSLESS, *options, path, build=PLAIN)
    return path


def seen(path, options, size, on_link=True):
    """The rays of the output, or NaN. The movie filter has tags only on its frames."""
    inputs, start = ([["-i", path]], "") if on_link else ([], f"movie={path},")
    graph = f"{start}format=gbrp,remap={options},scale,format=gbrp16le"
    found = (spheres.filtered(inputs, graph, size, build=PLAIN)[0] - 0.5) / 0.45
    length = np.linalg.norm(found, axis=0)
    return np.where(abs(length - 1) < 0.02, found / length, np.nan)


def assert_shows(found, wanted, share=0.999):
    apart = degrees_apart(found, wanted)
    assert np.isfinite(apart).mean() > share and np.nanmax(apart) < 1.3


def refusal(path, options):
    done = ffmpeg("-i", path, ["-vf", f"remap={options}"], "-f null -", check=False, build=PLAIN)
    assert done.returncode
    return done.log


def probe(path):
    query = "-v error -show_entries stream_side_data -of json"
    stream = json.loads(run(PLAIN / "ffprobe", query, path).stdout)["streams"][0]
    return {key: value for each in stream.get("side_data_list", []) for key, value in each.items()}


@pytest.mark.parametrize("yaw", [0, 90, 180])
def test_a_levelled_source_stays_level_in_a_pan(tmp_path, yaw):
    source = turned(spheres.equirect(256, 128), 20, -10, 15)
    graph = f"remap=model=e:source_yaw=20:source_pitch=-10:source_roll=15:yaw={yaw}:size=64x36"
    found = through(tmp_path, source, graph, (64, 36))
    assert degrees_apart(found, turned(flat(64, 36, 90), yaw)).max() < 0.05


def test_levelling_is_a_command(tmp_path):
    source = turned(spheres.equirect(256, 128), 0, 0, 15)
    graph = "sendcmd=c='0 remap source_roll 15',remap=model=e:source_roll=auto:yaw=90:size=64x36"
    found = through(tmp_path, source, graph, (64, 36), build=PLAIN)
    assert degrees_apart(found, turned(flat(64, 36, 90), 90)).max() < 0.05


def test_a_camera_on_the_ceiling_is_levelled(tmp_path):
    source = turned(turned(spheres.fisheye(256, 256, 180), 4, 6), 0, -90)
    graph = "remap=model=fisheye:fov=180:mount=ceiling:source_yaw=4:source_pitch=6:pitch=-50:yaw=70"
    found = through(tmp_path, source, f"{graph}:size=64x36", (64, 36))
    assert degrees_apart(found, turned(flat(64, 36, 90), 70, -50)).max() < 0.1


@pytest.mark.parametrize("on_link", [True, False])
def test_the_pose_in_the_tag_levels_the_source(tmp_path, on_link):
    pose = (30, -20, 12.5)
    path = tag_mp4(film(tmp_path / "in.mp4", turned(part(256, 128), *pose)), pose=pose)
    view = turned(flat(64, 36, 90), 140)
    assert_shows(seen(path, "yaw=140:size=64x36", (64, 36), on_link), view)
    wanted = np.tensordot(rotation(*pose) @ rotation(30, -20, 0).T, view, 1)
    assert_shows(seen(path, "yaw=140:size=64x36:source_roll=0", (64, 36), on_link), wanted)


@pytest.mark.parametrize("model", ["auto", "equirect", "hequirect"])
@pytest.mark.parametrize(
    "bounds", [VR180, (0.25, 0.25, 0.3, 0.3), (0, 0.3, 0, 0), (0.4, 0.1, 0, 0), (0, 0.3, 0.1, 0.3)]
)
def test_bounds_place_the_picture_on_the_sphere(tmp_path, bounds, model):
    path = tag_mp4(film(tmp_path / "in.mp4", part(256, 192, bounds)), bounds=bounds)
    found = seen(path, f"model={model}:view=equirect:size=120x60:antialias=0", (120, 60))
    y, x = (np.indices((60, 120)) + 0.5) / [[[60]], [[120]]]
    depth = np.min([y - bounds[0], 1 - bounds[1] - y, x - bounds[2], 1 - bounds[3] - x], 0)
    assert degrees_apart(found, part(120, 60))[depth > 0.005].max() < 1.3
    assert np.isnan(found[0][depth < -0.005]).all()


@pytest.mark.parametrize("padding", [0, 6])
def test_a_cube_map_is_laid_out_as_its_tag_defines(tmp_path, padding):
    fov = np.degrees(2 * np.arctan(64 / (64 - 2 * padding)))
    # The top of the up face is to the front, and that of the down face to the back.
    angles = [(90,), (-90,), (180, 90), (180, -90), (0,), (180,)]
    faces = [turned(flat(64, 64, fov), *each) for each in angles]
    assert faces[2][2, 0, 32] > 0.5 and faces[3][2, 0, 32] < -0.5
    cube = np.concatenate([np.concatenate(faces[i : i + 3], 2) for i in (0, 3)], 1)
    path = tag_mp4(film(tmp_path / "in.mp4", cube), padding=padding)
    for on_link in True, False:
        assert_shows(seen(path, "view=e:size=128x64", (128, 64), on_link), part(128, 64))


def apple(projection, fov=0):
    boxes = box(b"vexu", box(b"proj", box(b"prji", bytes(4), projection)))
    return boxes + box(b"hfov", struct.pack(">I", fov * 1000)) * bool(fov)


@pytest.mark.parametrize(
    "kind, fov, rays",
    [
        (b"hequ", 0, part(128, 128, VR180)),
        (b"fish", 170, spheres.fisheye(128, 128, 170)),
        (b"rect", 110, flat(128, 128, 110)),
    ],
)
def test_apples_tags_give_the_model(tmp_path, kind, fov, rays):
    path = tag_mp4(film(tmp_path / "in.mp4", rays), boxes=apple(kind, fov))
    assert_shows(seen(path, "view_fov=80:size=64x36", (64, 36)), flat(64, 36, 80))


@pytest.mark.parametrize("on_link", [True, False])
@pytest.mark.parametrize("stereo, axis, bounds", [(1, 1, (0, 0, 0, 0)), (2, 2, VR180)])
def test_the_eyes_of_a_tagged_file(tmp_path, stereo, axis, bounds, on_link):
    path = tag_mp4(
        film(tmp_path / "in.mp4", pair(part(160, 128, bounds), axis)), stereo, bounds=bounds
    )
    view = flat(64, 36, 80)
    assert_shows(seen(path, "view_fov=80:size=64x36", (64, 36), on_link), view)
    assert_shows(seen(path, "view_fov=80:size=64x36:eye=right", (64, 36), on_link), other(view))
    wanted = pair(part(50, 50, VR180), axis)
    size = wanted.shape[:0:-1]
    assert_shows(seen(path, "view=he:size={}x{}".format(*size), size, on_link), wanted, 0.9)


@pytest.mark.parametrize("mode, axis", [("right_left", 2), ("bottom_top", 1)])
def test_inverted_eyes_come_out_in_order(tmp_path, mode, axis):
    rays = part(128, 64)
    source = np.concatenate([other(rays), rays], axis)
    path = film(tmp_path / "in.mkv", source, f"-metadata:s:v stereo_mode={mode}")
    assert_shows(seen(path, "model=e:size=64x36", (64, 36)), flat(64, 36, 90))
    assert_shows(seen(path, "model=e:view=e", source.shape[:0:-1]), pair(rays, axis))

    for view, kind in ("flat", None), ("e", "side by side" if axis == 2 else "top and bottom"):
        ffmpeg("-i", path, f"-vf remap=model=e:view={view}", tmp_path / "out.mkv", build=PLAIN)
        tags = probe(tmp_path / "out.mkv")
        assert tags.get("type") == kind and not tags.get("inverted")


def test_options_override_the_tags(tmp_path):
    path = tag_mp4(film(tmp_path / "in.mp4", part(256, 128)), 2, (9, 0, 0), VR180)
    options = "model=e:fov=360:stereo=mono:source_yaw=0:size=64x36"
    assert_shows(seen(path, options, (64, 36)), flat(64, 36, 90))


def test_an_exported_map_leads_to_each_eye(tmp_path):
    source = pair(part(128, 128, VR180), 2)
    graph = "split[a][b];[b]remap=model=he:stereo=sbs:eye=both:size=128x36:export=st[m];"
    found = through(tmp_path, source, graph + "[a][m]remap=map=st", (128, 36), build=PLAIN)
    assert_shows(found, pair(flat(64, 36, 90), 2))


@pytest.mark.parametrize("pixels", ["yuv420p", "nv12", "p010le", "yuyv422", "bgr0"])
@pytest.mark.parametrize(
    "options",
    ["model=he:view=fisheye:source_roll=7", "model=c3x2:yaw_expr=9*n", "fit=crop:out_format=gbrp"],
)
@pytest.mark.parametrize(
    "stereo, size, crop", [("sbs", "76x22", "iw/2:ih"), ("tb", "38x44", "iw:ih/2")]
)
def test_both_eyes_are_what_each_gives_alone(pixels, options, stereo, size, crop):
    def pictures(graph, build):
        source = f"testsrc2=s=132x100:d=0.08,scale,format={pixels}"
        device = "-init_hw_device cuda" * ("cuda" in graph)
        return ffmpeg(device, ["-lavfi", f"{source},{graph}"], "-f rawvideo -", build=build).stdout

    one = f"remap={options}:size=38x22"
    stack = "xstack=grid=" + ("2x1" if stereo == "sbs" else "1x2")
    apart = f"split[a][b];[a]crop={crop}:0:0,{one}[l];[b]crop={crop}:iw:ih,{one}[r];[l][r]{stack}"
    both = f"{options}:stereo={stereo}:eye=both:size={size}"
    found = pictures(f"remap={both}", CHECK)
    if pixels != "yuyv422":
        assert found == pictures(apart, PLAIN)
    out = "gbrp" if "gbrp" in options else pixels.replace("yuyv422", "yuv422p")
    assert found and found == pictures(f"{ON_GPU.format(both)},format={out}", CHECK)


def test_tags_that_come_with_the_frames_restart_the_gpus_engine(tmp_path):
    path = tag_mp4(film(tmp_path / "in.mp4", part(96, 128)), 1, (5, 6, 7), padding=2)
    start = f"movie={path},scale,format=yuv420p,"
    options = "view=e:size=64x64"
    found, wanted = (
        ffmpeg("-init_hw_device cuda", ["-lavfi", start + graph], "-f rawvideo -", build=PLAIN)
        for graph in (ON_GPU.format(options) + ",format=yuv420p", f"remap={options}")
    )
    assert found.stdout and found.stdout == wanted.stdout


@pytest.mark.parametrize("name", ["out.mp4", "out.mkv", "out.mov"])
def test_vr180_is_stored_as_players_read_it(tmp_path, name):
    source = film(tmp_path / "in.mkv", pair(part(256, 128), 2))
    graph = "-vf remap=model=e:stereo=sbs:view=hequirect:size=256x128"
    options = "-v warning -strict unofficial -c:v ffv1"
    done = ffmpeg("-i", source, graph, options, tmp_path / name, build=PLAIN)
    assert "not written" not in done.log
    tags = probe(tmp_path / name)
    assert tags["type"] == "side by side"
    if name == "out.mov":
        assert tags["projection"] == "half equirectangular"
    else:
        assert tags["projection"] == "tiled equirectangular"
        assert struct.pack(">4I", 0, 0, 2**30, 2**30) in (tmp_path / name).read_bytes()
    found = seen(tmp_path / name, "eye=right:size=64x36", (64, 36))
    assert_shows(found, other(flat(64, 36, 90)))


def test_a_part_of_the_sphere_gets_its_bounds_and_no_pose(tmp_path):
    path = tag_mp4(film(tmp_path / "in.mp4", turned(part(256, 128), 0, 0, 20)), pose=(0, 0, 20))
    graph = "-vf remap=view=e:view_fov=200:size=200x80 -c:v png"
    ffmpeg("-i", path, graph, tmp_path / "out.mkv", build=PLAIN)
    tags = probe(tmp_path / "out.mkv")
    assert tags["roll"] == 0 and abs(tags["bound_left"] - 80) + abs(tags["bound_top"] - 50) <= 2
    found = seen(tmp_path / "out.mkv", "yaw=40:size=64x36", (64, 36))
    assert_shows(found, turned(flat(64, 36, 90), 40))


def test_a_pose_survives_the_mp4_muxer(tmp_path):
    path = tag_mp4(film(tmp_path / "in.mp4", part(64, 64)), 1, (10, 20, 30))
    ffmpeg("-i", path, "-c copy -strict unofficial", tmp_path / "out.mp4", build=PLAIN)
    assert probe(tmp_path / "out.mp4") == probe(path)


@pytest.mark.parametrize(
    "tags, options, message",
    [
        ({"boxes": b""}, "yaw=9", "it has no spherical tag"),
        ({"boxes": apple(b"prim")}, "yaw=9", "says parametric immersive"),
        ({"boxes": apple(b"fish")}, "yaw=9", "Give that as fov"),
        ({"padding": 16}, "yaw=9", "the padding of 16 pixels"),
        ({"bounds": (0, 0, 0.5, 0.499)}, "yaw=9", "The bounds"),
        ({}, "eye=right", "Give stereo=sbs or tb"),
        ({"stereo": 2}, "view=e:size=65x32", "cannot be halved"),
        ({"stereo": 2}, "eye=both:size=66x32:out_format=yuv420p", "a multiple of 4"),
        ({}, "map=st:stereo=sbs", "do not go with maps"),
        ({}, "fit=crop:source_roll=3", "source_roll need a calibration"),
    ],
)
def test_what_cannot_be_followed_is_refused(tmp_path, tags, options, message):
    assert message in refusal(tag_mp4(film(tmp_path / "in.mp4", part(96, 64)), **tags), options)


@pytest.mark.parametrize(
    "mode, name",
    [
        ("checkerboard_lr", "checkerboard"),
        ("row_interleaved_lr", "interleaved lines"),
        ("block_lr", "frame alternate"),
    ],
)
def test_another_packing_is_refused_by_name(tmp_path, mode, name):
    path = film(tmp_path / "in.mkv", part(128, 64), f"-metadata:s:v stereo_mode={mode}")
    assert f"says {name}" in refusal(path, "model=e:eye=left")
    assert_shows(seen(path, "model=e:stereo=mono:size=64x36", (64, 36)), flat(64, 36, 90))
