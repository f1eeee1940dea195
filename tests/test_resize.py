"""A plain resize gives what PIL and torchvision give, on both engines."""

import random
import re

import numpy as np
import pytest
from PIL import Image

from harness import ffmpeg

METHODS = {"linear": Image.BILINEAR, "cubic": Image.BICUBIC}


def blocks(width, height, channels, side=3):
    """Noise with hard edges, at which cubic overshoots."""
    noise = np.random.default_rng(1).integers(0, 256, (height, width, channels), "u1")
    return noise.repeat(side, 0).repeat(side, 1)[:height, :width]


def resized(tmp_path, picture, pixels, options, dtype="u1"):
    picture.tofile(tmp_path / "in")
    source = f"-f rawvideo -pix_fmt {pixels} -s {picture.shape[1]}x{picture.shape[0]} -i"
    done = ffmpeg(source, tmp_path / "in", f"-vf remap={options} -f rawvideo -")
    return np.frombuffer(done.stdout, dtype).astype(float)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "source, size",
    [((384, 216), (128, 72)), ((333, 250), (56, 56)), ((50, 37), (224, 100)), ((900, 3), (7, 5))],
)
def test_within_a_level_of_pil(tmp_path, method, source, size):
    picture = blocks(*source, 3)
    options = "size={}x{}:fit=stretch:interp={}".format(*size, method)
    wanted = np.array(Image.fromarray(picture).resize(size, METHODS[method]))
    assert abs(resized(tmp_path, picture, "rgb24", options) - wanted.ravel()).max() <= 1


@pytest.mark.parametrize("source", [(500, 375), (333, 500), (257, 260)])
def test_the_recipe_for_imagenet(tmp_path, source):
    """As torchvision's Resize(256) and CenterCrop(224) are documented."""
    picture = blocks(*source, 3)
    size = [int(256 * side / min(source)) for side in source]
    left, top = (round((side - 224) / 2) for side in size)
    wanted = np.array(Image.fromarray(picture).resize(size, Image.BILINEAR))
    options = "size=224x224:fit=crop:zoom=256/224:out_format=rgb24"
    found = resized(tmp_path, picture, "rgb24", options).reshape(224, 224, 3)
    assert abs(found - wanted[top : top + 224, left : left + 224]).max() <= 1


@pytest.mark.parametrize("height, rows", [(724, 90), (732, 92), (726, 91)])
def test_a_letterbox_rounds_a_half_to_even(tmp_path, height, rows):
    white = np.full((height, 1280), 255, "u1")
    found = resized(tmp_path, white, "gray", "size=160x160:fit=letterbox").reshape(160, 160)
    top = (160 - rows) // 2
    column = [0] * top + [255] * rows + [0] * (160 - rows - top)
    assert (found.transpose() == column).all()


@pytest.mark.parametrize(
    "pixels, dtype, top",
    [("gray10le", "<u2", 1023), ("gray16le", "<u2", 65535), ("grayf32le", "<f4", 1)],
)
def test_deeper_samples(tmp_path, pixels, dtype, top):
    picture = (blocks(200, 150, 1)[..., 0] * (top / 255)).astype(dtype)
    wanted = np.array(Image.fromarray(picture.astype("f4")).resize((47, 61), Image.BILINEAR))
    found = resized(tmp_path, picture, pixels, "size=47x61:fit=stretch", dtype)
    assert abs(found - wanted.ravel()).max() <= top * 2e-4 + (top > 1) * 0.6


@pytest.mark.parametrize("out", ["yuv420p", "gbrp"])
@pytest.mark.parametrize("siting", ["left", "center", "topleft"])
def test_chroma_lies_where_a_map_puts_it(siting, out):
    source = "nullsrc=s=96x64:d=0.04,format=yuv420p,geq=128:40+3*X:40+5*Y"

    def picture(options):
        remap = f"remap=size=60x36:fit=stretch:out_format={out}:{options}"
        graph = f"{source},setparams=chroma_location={siting},{remap}"
        planes = np.frombuffer(ffmpeg(["-lavfi", graph], "-f rawvideo -").stdout, "u1")
        return planes.astype(int)

    difference = picture("antialias=1") - picture("antialias=0")
    assert abs(difference).mean() < 0.3 and np.quantile(abs(difference), 0.9) <= 1


TURNS = {
    "clock": Image.ROTATE_270,
    "cclock": Image.ROTATE_90,
    "clock_flip": Image.TRANSVERSE,
    "cclock_flip": Image.TRANSPOSE,
    "reversal": Image.ROTATE_180,
    "hflip": Image.FLIP_LEFT_RIGHT,
    "vflip": Image.FLIP_TOP_BOTTOM,
}


@pytest.mark.parametrize("turn", TURNS)
def test_a_picture_is_turned_as_it_is_resized(tmp_path, turn):
    picture = blocks(333, 250, 3)
    stored = Image.fromarray(picture)
    found = resized(tmp_path, picture, "rgb24", f"size=70x45:fit=stretch:transpose={turn}")
    wanted = stored.transpose(TURNS[turn]).resize((70, 45), Image.BILINEAR)
    assert abs(found - np.ravel(wanted)).max() <= 1

    # PIL clips what overshoots along the rows first. Here those are the stored picture's.
    options = f"size=70x70:fit=stretch:interp=cubic:transpose={turn}"
    wanted = stored.resize((70, 70), Image.BICUBIC).transpose(TURNS[turn])
    assert abs(resized(tmp_path, picture, "rgb24", options) - np.ravel(wanted)).max() <= 1


@pytest.mark.parametrize(
    "turn, filters, options",
    [
        ("clock", "transpose=clock", "size=40x40:fit=letterbox:fill=red"),
        ("cclock", "transpose=cclock", "size=40x40:fit=crop:zoom=8/7:out_format=gbrp"),
        ("cclock", "transpose=cclock", "fit=stretch"),
        ("clock", "transpose=clock", "size=30x20:fit=letterbox:antialias=0"),
        ("clock_flip", "transpose=clock_flip", "size=16x16:boxes=2|4|40|30|10|60|30|50"),
        ("reversal", "hflip,vflip", "size=40x40:fit=letterbox"),
    ],
)
def test_all_else_is_as_after_a_filter_that_turns(turn, filters, options):
    """Such filters leave the tag of the chroma's siting as it was, so this one is centered."""
    source = "nullsrc=s=96x64:d=0.04:sar=4/3,format=yuv420p,geq=20+X+2*Y:40+3*X:40+5*Y"

    def run(graph):
        graph = f"{source},setparams=chroma_location=center,{graph},metadata=print"
        done = ffmpeg("-v info", ["-lavfi", graph], "-f rawvideo -")
        told = re.findall(r"to_source=\S+|\d+x\d+ \[SAR \S+", done.log)
        return np.frombuffer(done.stdout, "u1").astype(int), told

    found, told = run(f"remap={options}:transpose={turn}")
    wanted, true = run(f"{filters},remap={options}")
    assert abs(found - wanted).max() <= 1 and told and told == true


@pytest.mark.parametrize("options", ["model=fisheye:fov=180", "fit=stretch:export=pixel"])
def test_only_a_resize_is_turned(options):
    graph = f"nullsrc=d=0.04,remap={options}:transpose=clock"
    done = ffmpeg(["-lavfi", graph], "-f null -", check=False)
    assert done.returncode and "transpose is for a plain resize" in done.log


@pytest.mark.parametrize(
    "target, message",
    [
        ("[v];testsrc2=s=42x30", None),
        ("[v];testsrc2=s=42x32", "target must be 42x30 rgb24"),
        (",format=rgb24,split[v]", "not writable"),
    ],
)
def test_a_target_on_the_cpu(target, message):
    source, remap = "testsrc2=s=96x64:d=0.2", "remap=size=42x30:out_format=rgb24"
    graph = f"{source}{target}[t];[v][t]{remap}:target=1"
    done = ffmpeg(["-lavfi", graph], "-f rawvideo -", check=not message)
    if message:
        assert done.returncode and message in done.log
    else:
        assert done.stdout == ffmpeg(["-lavfi", f"{source},{remap}"], "-f rawvideo -").stdout


FORMATS = "nv12 yuv420p p010le yuv444p yuv444p16le yuva420p bgra p016le".split()


@pytest.mark.parametrize("seed", range(40))
def test_both_engines_give_the_same(tmp_path, seed):
    pick = random.Random(seed)
    pixels = FORMATS[seed % len(FORMATS)]
    out = pick.choice([None, None, "gbrpf32le", "bgra", "nv12"][: 5 - ("444" in pixels)])
    source = pick.choice(["2x2", "70x50", "131x333", "258x90"])
    options = "size={}:fit={}:interp={}:fill=0x4080c0{}".format(
        pick.choice(["1x1", "5x3", "66x40", "34x72"]),
        pick.choice(["stretch", "crop", "letterbox"]),
        pick.choice(["linear", "cubic", "lanczos"]),
        f":out_format={out}" * bool(out),
    )
    if seed >= 16:
        options += f":transpose={list(TURNS)[seed % len(TURNS)]}"

    def frames(filters, flags="", **variables):
        scale = f"scale={source}:flags=bitexact+accurate_rnd,format={pixels}"
        graph = f"testsrc2=s=258x334:d=0.04,{scale},{filters}"
        return ffmpeg(flags, ["-lavfi", graph], "-f framecrc -", **variables).stdout

    log = tmp_path / "launches"
    on_gpu = f"hwupload,remap_cuda={options},hwdownload,format={out or pixels}"
    wanted = frames(f"remap={options}", "-cpuflags 0 -filter_complex_threads 1")
    assert frames(f"remap={options}", "-filter_complex_threads 3") == wanted
    assert frames(on_gpu, "-init_hw_device cuda", CUDASIM_LAUNCHES=log) == wanted
    assert [line.split("_")[1] for line in log.read_text().splitlines()] == ["resized"]


@pytest.mark.parametrize("pixels, out", [("nv12", "gbrpf32le"), ("yuv420p", "yuv420p")])
@pytest.mark.parametrize("size", ["150x50", "80x30", "60x22", "49x18", "41x15"])
def test_both_engines_give_the_same_for_each_small_number_of_taps(pixels, out, size):
    source = f"testsrc2=s=120x44:d=0.04,format={pixels}"
    options = f"size={size}:out_format={out}"
    on_gpu = f"{source},hwupload,remap_cuda={options},hwdownload,format={out}"
    found = ffmpeg("-init_hw_device cuda", ["-lavfi", on_gpu], "-f framecrc -").stdout
    assert found == ffmpeg(["-lavfi", f"{source},remap={options}"], "-f framecrc -").stdout
