"""What lies at a picture's edges and beyond them, and in which colours."""

import json

import numpy as np
import pytest

import spheres
from harness import PLAIN, ffmpeg
from pictures import raw_input

WIDE = "model=flat:fov=60:view_fov=120:size=64x48"


def plain(colour, size):
    """A source of one colour, which names no matrix once it is YUV."""
    r, g, b = bytes.fromhex(colour)
    return f"nullsrc=s={size}:d=0.2,format=gbrp,geq=r={r}:g={g}:b={b},scale"


def made(graph, output="", dtype="u1"):
    done = ffmpeg("-init_hw_device cuda", ["-lavfi", graph], output, "-frames:v 1 -f rawvideo -")
    return np.frombuffer(done.stdout, dtype).astype(int)


def on_both(source, options, pixels, dtype="u1"):
    """What remap makes of a source, once remap_cuda has given the same."""
    cpu = made(f"{source},remap={options},format={pixels}", dtype=dtype)
    gpu = made(f"{source},hwupload,remap_cuda={options},hwdownload,format={pixels}", dtype=dtype)
    assert np.array_equal(cpu, gpu)
    return cpu


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv444p", "yuvj420p", "yuv420p10le"])
@pytest.mark.parametrize("option", ["", ":out_format=rgb24", ":out_format=bgr0"])
def test_fill_on_untagged_video_is_read_back_as_it_was_given(pixels, option):
    graph = f"testsrc2=s=64x48,format={pixels},remap={WIDE}:fill=0x20c040{option}"
    assert abs(made(graph, "-pix_fmt rgb24")[:3] - [0x20, 0xC0, 0x40]).max() <= 3


def test_fill_is_what_scale_makes_of_that_colour():
    red = plain("ff0000", "64x48") + ",format=nv12"
    found = on_both(red, f"{WIDE}:fill=red", "nv12")
    assert abs(found - made(red)).max() <= 1


def test_fill_in_ycgco():
    source = "nullsrc=s=64x48,format=yuv444p,setparams=colorspace=ycgco:range=pc"
    found = made(f"{source},remap={WIDE}:fill=0xc84028").reshape(3, -1)[:, 0]
    assert list(found) == [(200 + 128 + 40) / 4, 128 + (128 - 200 - 40) / 4, 128 + (200 - 40) / 2]


@pytest.mark.parametrize("pixels", ["yuv420p", "nv12", "p010le"])
def test_out_format_limits_the_range_of_a_source_in_that_format(pixels):
    dtype, unit = ("<u2", 256) if pixels == "p010le" else ("u1", 1)
    source = f"testsrc2=s=64x48,scale=out_range=pc,format={pixels}"
    options = f"fit=stretch:out_format={pixels}"
    full, found = made(source, dtype=dtype) / unit, on_both(source, options, pixels, dtype) / unit
    luma = np.arange(full.size) < 64 * 48
    wanted = np.where(luma, 16 + full * 219 / 255, 128 + (full - 128) * 224 / 255)
    assert abs(found - wanted).max() < 1
    graph = f"{source},remap={options},showinfo"
    assert "color_range:tv" in ffmpeg(["-lavfi", graph], "-frames:v 1 -f null -", build=PLAIN).log


@pytest.fixture
def pair(tmp_path):
    cameras = [{"model": "flat", "fov": 90, "yaw": yaw} for yaw in (-35, 35)]
    (tmp_path / "rig.json").write_text(json.dumps({"version": 1, "cameras": cameras}))
    return f"rig={tmp_path}/rig.json:view=cylindrical:view_fov=120:size=120x20"


@pytest.mark.parametrize("between", ["null", "scale=80:60", "remap=size=80x60:fit=stretch"])
@pytest.mark.parametrize("gray, colour", [("gray", "yuv420p"), ("gray16le", "rgb24")])
@pytest.mark.parametrize("order", ["[gray][colour]", "[colour][gray]"])
def test_a_monochrome_camera_leaves_the_others_their_colour(pair, order, gray, colour, between):
    graph = f"{plain('606060', '160x120')},format={gray},{between}[gray];"
    graph += f"{plain('d04020', '160x120')},format={colour},{between}[colour];"
    found = made(f"{graph}{order}remap={pair}:out_format=rgb24").reshape(20, 120, 3)[10, [10, 110]]
    wanted = [[0x60] * 3, [0xD0, 0x40, 0x20]][:: 1 if order.startswith("[gray") else -1]
    assert abs(found - wanted).max() <= 3


def test_monochrome_cameras_stay_gray(pair):
    assert made(f"nullsrc=s=160x120,format=gray,scale=80:60,split,remap={pair}").size == 120 * 20


@pytest.mark.parametrize("name", ["remap", "remap_cuda"])
@pytest.mark.parametrize("empty", [0, 1])
@pytest.mark.parametrize("option, frames", [("", 5), (":eof_action=pass", 5), (":shortest=1", 0)])
def test_an_input_with_no_frames_is_reported(pair, name, empty, option, frames):
    up, down = ("hwupload", "hwdownload") if name == "remap_cuda" else ("null", "null")
    graph = f"nullsrc=s=160x120:d=0.2,format=nv12,{up},split[full][b];[b]trim=start=5[empty];"
    graph += "[full][empty]" if empty else "[empty][full]"
    graph += f"{name}={pair}{option},{down},format=nv12"
    done = ffmpeg("-init_hw_device cuda", ["-lavfi", graph], "-f rawvideo -", timeout=60)
    assert done.log.count("ended without a frame") == 1 and f"Input {empty} ended" in done.log
    assert len(done.stdout) == frames * 120 * 30


def outlined(model, w, h):
    """Which pixels of a projection have a ray."""
    y, x = np.mgrid[:h, :w] + 0.5
    u, v = (x % h / h if model.startswith("dfisheye") else x / w) * 2 - 1, y / h * 2 - 1
    return abs(u) <= np.cos(v * np.pi / 2) if model == "sinusoidal" else np.hypot(u, v) <= 1


OUTLINED = {
    "dfisheye:fov=180": 480,
    "dfisheye:fov=182": 480,
    "hammer": 480,
    "sinusoidal": 480,
    "ball": 240,
    "fisheye:fov=360": 240,
    "equisolid:fov=360": 240,
}


@pytest.mark.parametrize("model", OUTLINED)
@pytest.mark.parametrize(
    "options",
    [
        "size=480x240",
        "size=480x240:interp=near",
        "size=480x240:interp=cubic:pitch=20",
        "size=720x360:interp=lanczos:antialias=0",
        "size=128x64:roll=30",
    ],
)
def test_no_black_comes_in_from_around_an_outline(tmp_path, model, options):
    inside = outlined(model, OUTLINED[model], 240)
    source = raw_input(tmp_path / "in", "gray", (200 * inside).astype("u1"))
    graph = f"remap=model={model}:view=equirect:yaw=90:{options}"
    found = np.frombuffer(ffmpeg(source, ["-vf", graph], "-f rawvideo -").stdout, "u1")
    assert abs(found.astype(int) - 200).max() <= 4


@pytest.mark.parametrize("model", ["dfisheye", "hammer", "sinusoidal", "ball"])
@pytest.mark.parametrize("options", ["size=256x128", "size=96x48:yaw_expr=40+n"])
def test_chroma_keeps_within_an_outline_too(model, options):
    source = f"{plain('d04020', '256x128')},format=nv12,remap=model=equirect:view={model}"
    model += ":fov=180" if model == "dfisheye" else ""
    found = on_both(source, f"model={model}:view=equirect:pitch=30:{options}", "nv12")
    wanted = made(f"{plain('d04020', options.split(':')[0][5:])},format=nv12")
    assert abs(found - wanted).max() <= 6


def test_lenses_that_only_meet_show_the_scene_along_their_seam(tmp_path):
    rays = [spheres.turned(spheres.fisheye(240, 240, 180), yaw) for yaw in (180, 0)]
    dual = np.concatenate([spheres.scene(r, 4) for r in rays], 2) * outlined("dfisheye", 480, 240)
    graph = "remap=model=dfisheye:fov=180:view=equirect:size=480x240"
    found = spheres.filtered([spheres.video(tmp_path / "dual", dual)], graph, (480, 240))[0]
    assert abs(found - spheres.scene(spheres.equirect(480, 240), 4)).max() < 0.04


def test_a_lone_circle_meets_the_fill_with_no_dark_ring(tmp_path):
    source = raw_input(tmp_path / "in", "gray", (255 * outlined("fisheye", 240, 240)).astype("u1"))
    graph = "remap=model=fisheye:fov=180:view=equirect:fill=white"
    assert set(ffmpeg(source, ["-vf", graph], "-f rawvideo -").stdout) == {255}


OVERLAY = "camera_matrix=120|120|79.5|59.5:distortion=-0.3|0|0|0|0:inverse=1:fill=black@0"


@pytest.mark.parametrize("pixels", ["rgba", "yuva420p", "argb", "gbrap16le", "gbrapf32le", "ya8"])
@pytest.mark.parametrize(
    "options",
    ["", ":interp=cubic", ":interp=lanczos:antialias=0", ":size=64x48", ":out_format=rgba"],
)
def test_a_transparent_fill_leaves_no_fringe(pixels, options):
    source = f"{plain('c0c0c0', '160x120')},format={pixels}"
    if pixels in ("rgba", "yuva420p"):
        on_both(source, OVERLAY + options, "rgba" if "rgba" in options else pixels)
    found = made(f"{source},remap={OVERLAY}{options}", "-pix_fmt rgba").reshape(-1, 4)
    alpha = found[:, 3]
    assert ((alpha > 0) & (alpha < 255)).sum() > 10 and (alpha == 0).any()
    assert abs(found[alpha > 0, :3] - 0xC0).max() <= 2 and found[0, :3].max() <= 1


@pytest.mark.parametrize("pixels", ["bgra", "yuva420p"])
@pytest.mark.parametrize("options", ["", ":interp=lanczos", ":size=50x40:roll=20", ":border=wrap"])
def test_the_gpu_has_the_same_edge_against_a_transparent_fill(pixels, options):
    on_both(f"testsrc2=s=160x120:alpha=200,format={pixels}", OVERLAY + options, pixels)


def test_premultiplied_colour_fades_with_its_alpha():
    source = f"{plain('ffffff', '160x120')},format=rgba,setparams=alpha_mode=premultiplied"
    found = made(f"{source},remap={OVERLAY}").reshape(-1, 4)
    assert len(set(found[:, 3])) > 20 and np.array_equal(found[:, 0], found[:, 3])


@pytest.mark.parametrize("size", [(40, 20), (24, 12), (12, 6), (5, 3), (16, 480), (960, 4), (4, 2)])
@pytest.mark.parametrize("pixels, dtype", [("gray", "u1"), ("grayf32le", "<f4")])
def test_stripes_vanish_however_far_they_shrink(tmp_path, size, pixels, dtype):
    """Their period is the distance of 32 subsamples a pixel, which all hit them alike."""
    y, x = np.mgrid[:960, :1920]
    periods = [max(whole / part / 32, 2) for whole, part in zip((1920, 960), size)]
    waves = [np.cos(2 * np.pi * at / p) for at, p in zip((x, y), periods)]
    stripes = sum(wave * (part < 100) for wave, part in zip(waves, size))
    source = raw_input(tmp_path / "in", pixels, np.rint(128 + 60 * stripes).astype(dtype))
    graph = f"remap=size={size[0]}x{size[1]}:fit=stretch"
    found = np.frombuffer(ffmpeg(source, ["-vf", graph], "-f rawvideo -").stdout, dtype)
    # The outermost pixels give the source's edge more weight.
    found = found.reshape(size[::-1]).astype(float)
    assert abs(found - 128).max() < 12 and abs(found[1:-1, 1:-1] - 128).max(initial=0) < 3


def test_noise_shrinks_as_numpy_averages_it(tmp_path):
    noise = np.random.default_rng(1).integers(0, 65536, (800, 1600)).astype("<u2")
    graph = "remap=size=8x4:fit=stretch"
    done = ffmpeg(raw_input(tmp_path / "in", "gray16le", noise), ["-vf", graph], "-f rawvideo -")
    tents = [
        np.maximum(0.8 - abs((np.arange(200 * n) + 0.5) / 200 - np.c_[:n] - 0.5), 0) for n in (4, 8)
    ]
    down, across = (tent / tent.sum(1, keepdims=True) for tent in tents)
    error = np.frombuffer(done.stdout, "<u2").reshape(4, 8) - down @ noise @ across.T
    assert error[1:-1, 1:-1].std() < 50


@pytest.mark.parametrize(
    "pixels, options",
    [
        ("nv12", "fit=stretch:size=8x6"),
        ("p010le", "fit=stretch:size=6x4:interp=cubic"),
        ("bgra", "fit=stretch:size=4x100"),
        ("yuv444p", "model=flat:fov=90:size=7x5:roll=30:fill=red"),
    ],
)
def test_the_gpu_has_the_same_in_several_passes(pixels, options):
    on_both(f"testsrc2=s=480x320,format={pixels}", options, pixels)
