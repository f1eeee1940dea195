"""What becomes of a picture's format, cropping and side data, and what the user is told."""

import re
import struct

import cv2
import numpy as np
import pytest

from harness import PLAIN, ffmpeg
from pictures import float_maps, raw_input

LENS = "camera_matrix=50|50|31.5|23.5:distortion=-0.2|0|0|0|0"
EYE = LENS.replace("31.5", "15.5")
CROPPED = LENS.replace("31.5|23.5", "19.5|12")
ON_GPU = "hwupload,{},hwdownload,format=yuv420p"
ROWS, COLUMNS = np.indices((48, 64))
GRAY16 = "nullsrc=s=64x48:d=0.04,format=gray16,geq=X,split[x][y]"


def through(graph, output="-f rawvideo -", pixels="yuv420p", **options):
    source = f"-init_hw_device cuda -f lavfi -i testsrc2=s=64x48:d=0.24,scale,format={pixels}"
    return ffmpeg(source, ["-lavfi", graph], output, **{"build": PLAIN} | options)


def format_after(graph, pixels):
    return re.search(r" fmt:(\w+)", through(f"{graph},showinfo", "-f null -", pixels).log)[1]


@pytest.mark.parametrize(
    "pixels",
    ["yuvj420p", "yuvj422p", "yuvj440p", "yuv411p", "yuv420p12le", "yuv422p16le", "nv21", "gray"]
    + ["gray16le", "ya8", "gbrpf32le", "gbrapf32le", "grayf32le"],
)
def test_a_picture_keeps_its_format(pixels):
    assert format_after(f"remap={LENS}", pixels) == pixels
    assert format_after(f"{GRAY16.replace('16,', 'f32,')};[0][x][y]remap", pixels) == pixels
    assert format_after(f"{GRAY16};[0][x][y]remap", pixels) == pixels


@pytest.mark.parametrize("pixels", ["yuyv422", "rgb565le", "yuv420p,scale,format=yuv444p"])
@pytest.mark.parametrize(
    "name, kind, options",
    [("x.png", "u2", "interp=near"), ("x.pfm", "f4", ""), ("st.png", "u2", "map=st")],
)
def test_a_map_has_no_say_in_what_a_picture_is_converted_to(tmp_path, pixels, name, kind, options):
    is_st = options == "map=st"
    cv2.imwrite(str(tmp_path / name), np.dstack([COLUMNS] * (3 if is_st else 1)).astype(kind))
    maps = f"movie={tmp_path / name}" + ("[x]" if is_st else ",split[x][y]")
    pads = "[x]" if is_st else "[x][y]"

    def described(graph):
        log = through(f"[0]format={pixels}{graph},showinfo", "-f null -").log
        return re.search(r" fmt:\w+", log)[0], re.search(r"color_range:\w+ color_space:\w+", log)[0]

    assert described(f"[v];{maps};[v]{pads}remap={options}") == described(f",remap={LENS}")


@pytest.mark.parametrize("depth", ["gray16", "grayf32"])
def test_a_picture_that_is_made_gray_keeps_its_depth(depth):
    maps = GRAY16.replace("gray16", depth)
    assert format_after(f"{maps};[0][x][y]remap=gray:white", "yuv420p") == "gray"


def test_a_gray_picture_shows_a_coloured_fill():
    corner = through(f"remap={LENS}:zoom=0.2:fill=red,format=rgb24", pixels="gray").stdout[:3]
    assert list(corner) == [255, 0, 0]


@pytest.mark.parametrize("interp", ["near", "linear", "cubic", "lanczos"])
@pytest.mark.parametrize("kind", ["f2", "f4"])
def test_floats_that_are_only_moved_stay_exactly_as_they_are(tmp_path, kind, interp):
    plane = np.random.default_rng(1).normal(0, 1e3, ROWS.shape).astype(kind)
    plane[5, 5:11] = [np.inf, -np.inf, np.nan, -0.0, 6e-8, 65504]
    source = raw_input(tmp_path / "in", f"grayf{8 * plane.itemsize}le", plane)
    maps = float_maps(tmp_path, 63 - COLUMNS, ROWS)
    output = ffmpeg(source, maps, f"-lavfi remap=interp={interp} -f rawvideo -").stdout
    assert output == plane[:, ::-1].tobytes()


@pytest.mark.parametrize("maps", ["gray16", "grayf32"])
@pytest.mark.parametrize("pixels, top", [("rgba64le", 65535), ("yuva444p10le", 1023)])
def test_an_opaque_fill_is_opaque(pixels, top, maps):
    graph = f"nullsrc=s=1x1:d=0.04,format={maps},geq=99,split[x][y];[0][x][y]remap"
    assert np.frombuffer(through(graph, pixels=pixels).stdout, "<u2")[3] == top


def test_fill_is_premultiplied_if_the_picture_is():
    graph = f"setparams=alpha_mode=premultiplied,remap={LENS}:zoom=0.2:fill=0xff804080"
    source = ["-lavfi", f"testsrc2=s=64x48:d=0.04,format=rgba,{graph}"]
    assert list(ffmpeg(source, "-f rawvideo -").stdout[:4]) == [128, 64, 32, 128]


@pytest.mark.parametrize("pixels", ["yuvj420p", "yuvj422p"])
def test_an_mjpeg_clip_gives_the_same_bytes_on_both_and_agrees_with_opencv(tmp_path, pixels):
    through("null", ["-c:v", "mjpeg", tmp_path / "in.mkv"], pixels)

    def result(graph):
        inputs = ["-init_hw_device", "cuda", "-i", tmp_path / "in.mkv", "-vf", graph]
        return ffmpeg(inputs, "-f rawvideo -", build=PLAIN).stdout

    planar = pixels.replace("j", "")
    on_cpu, source = result(f"remap={LENS}"), result("null")
    assert len(on_cpu) == len(source)
    assert on_cpu == result(f"hwupload,remap_cuda={LENS},hwdownload,format={planar}")

    luma, found = (np.frombuffer(v, "u1", 64 * 48).reshape(48, 64) for v in (source, on_cpu))
    matrix = np.array([[50, 0, 31.5], [0, 50, 23.5], [0, 0, 1]])
    assert cv2.PSNR(found, cv2.undistort(luma, matrix, np.array([-0.2, 0, 0, 0, 0]))) > 45


@pytest.mark.parametrize(
    "before, options",
    [
        ("crop=40:30:7:9", CROPPED),
        ("crop=40:30:x=n*2,setpts=PTS", f"{CROPPED}:size=50x20:border=mirror:interp=cubic"),
        ("crop=50:40:2:6,crop=iw-10:20", CROPPED),
        ("crop=40:30,vflip", CROPPED),
        ("vflip,crop=40:30:4:2", CROPPED),
    ],
)
def test_cropping_before_remap_cuda_is_as_on_the_cpu(before, options):
    on_gpu = through(ON_GPU.format(f"{before},remap_cuda={options}"))
    assert on_gpu.stdout == through(f"{before},remap={options}").stdout


@pytest.mark.parametrize("pixels", ["bgr0", "yuv444p", "yuv422p"])
def test_odd_cropping_is_rounded_only_as_far_as_the_format_needs(pixels):
    graph = "crop=41:31:3:5,{}=" + CROPPED
    on_gpu = through(
        f"hwupload,{graph.format('remap_cuda')},hwdownload,format={pixels}", pixels=pixels
    )
    assert on_gpu.stdout == through(graph.format("remap"), pixels=pixels).stdout


@pytest.mark.parametrize(
    "first", [f"remap_cuda={CROPPED}:size=64x48", "scale_cuda=64:48:passthrough=0"]
)
def test_cropping_is_applied_only_once(first):
    identity = "remap_cuda=camera_matrix=50|50|30|20"
    once, again = (
        through(ON_GPU.format(f"crop=40:30,{first},{end}")) for end in ("null", identity)
    )
    assert again.stdout == once.stdout


@pytest.mark.parametrize("interp", ["near", "linear", "lanczos"])
def test_far_beyond_the_corners_clamping_gives_the_same_bytes_on_both(interp):
    options = f"camera_matrix=50|50|30|20:zoom=0.1:size=210x110:border=clamp:interp={interp}"
    on_gpu = through(ON_GPU.format(f"remap_cuda={options}"))
    assert on_gpu.stdout == through(f"remap={options}").stdout


def test_vflip_between_upload_and_download():
    assert through(ON_GPU.format("vflip")).stdout == through("vflip").stdout
    assert through(ON_GPU.format("split=1,vflip")).stdout == through("vflip").stdout


@pytest.mark.parametrize("graph", ["remap={}", ON_GPU.format("vflip,vflip,remap_cuda={}")])
def test_enable(graph):
    plain, always, sometimes = (
        np.frombuffer(through(filters).stdout, "u1").reshape(6, -1)
        for filters in ("null", f"remap={LENS}", graph.format(f"{LENS}:enable='between(n,2,3)'"))
    )
    assert (sometimes == np.vstack([plain[:2], always[2:4], plain[4:]])).all()


def spherical_mp4(folder):
    """With Google's first kind of metadata: XML in a box at the end of the track."""
    through("null", ["-c:v", "mpeg4", folder / "in.mp4"])
    data = bytearray((folder / "in.mp4").read_bytes())
    tags = {"Spherical": "true", "Stitched": "true", "StitchingSoftware": "none"}
    tags |= {"ProjectionType": "equirectangular", "StereoMode": "left-right"}
    xml = "".join(f"<GSpherical:{key}>{value}</GSpherical:{key}>" for key, value in tags.items())
    box = b"uuid" + bytes.fromhex("ffcc8263f8554a938814587a02521fdd") + xml.encode()
    for name in (b"moov", b"trak"):
        at = data.rindex(name) - 4
        (size,) = struct.unpack_from(">I", data, at)
        struct.pack_into(">I", data, at, size + len(box) + 4)
    data[at + size : at + size] = struct.pack(">I", len(box) + 4) + box
    (folder / "in.mp4").write_bytes(data)
    return folder / "in.mp4"


@pytest.mark.parametrize(
    "graph, kept",
    [("null", True), (f"remap={EYE}", False), (f"remap={EYE}:size=32x32", False)]
    + [(f"remap={LENS}:stereo=mono", False), (ON_GPU.format(f"remap_cuda={EYE}"), False)],
)
def test_side_data_about_the_old_geometry_leaves_the_frames_and_the_stream(tmp_path, graph, kept):
    inputs = ["-init_hw_device", "cuda", "-i", spherical_mp4(tmp_path)]
    filters = ["-vf", f"addroi,{graph},showinfo", "-c:v", "ffv1", tmp_path / "out.mkv"]
    lines = ffmpeg(inputs, filters, build=PLAIN).log.splitlines()
    frames = "".join(line for line in lines if "showinfo" in line)
    stream = ffmpeg("-i", tmp_path / "out.mkv", "-f null -", build=PLAIN).log.lower()
    assert [word in frames for word in ("Regions Of", "Spherical", "Stereo 3D")] == [kept] * 3
    assert [word in stream for word in ("equirectangular", "side by side")] == [kept] * 2


SIZED = f"{LENS}:calibration_size=64x48"
FAR = "nullsrc=s=8x8:d=0.12,format=grayf32,geq=X+N+{},split[x][y];[0][x][y]remap=border={}"


@pytest.mark.parametrize(
    "graph, message",
    [
        (f"remap={SIZED}", None),
        (f"scale=32:24,remap={SIZED}", None),
        (f"scale=48:48,remap={SIZED}", None),
        (f"crop=64:36,remap={SIZED}", "another aspect ratio"),
        (f"transpose,remap={SIZED}", None),
        (f"transpose,scale=24:32,remap={SIZED}", None),
        (f"transpose,remap={LENS}", None),
        (f"remap={LENS}:size=63x48", "put format=yuv444p before"),
        (f"format=yuv444p,remap={LENS}:size=63x47", None),
        (f"setparams=field_mode=tff,remap={LENS}", None),
        (FAR.format(40, "fill"), None),
        (FAR.format(64, "fill"), "map points wholly outside the 64x48 source"),
        (FAR.format(64, "clamp"), "map points wholly outside the 64x48 source"),
        (f"remap={LENS}:yaw=180", "view points wholly outside"),
        (f"remap={LENS}:yaw=45:alpha=0", "alpha has no effect"),
    ],
)
def test_doubtful_input_gets_one_warning(graph, message):
    source = "-v warning -init_hw_device cuda -f lavfi -i testsrc2=s=64x48:d=0.12"
    log = ffmpeg(source, ["-lavfi", graph], "-f null -").log
    warnings = [line for line in log.splitlines() if "Parsed_remap" in line]
    assert [message in line for line in warnings] == [True] * bool(message), log


@pytest.mark.parametrize(
    "command, message",
    [
        ("-vf remap=lens.json", "write remap=calibration=lens.json"),
        ("-vf hwupload,remap_cuda=lens.json", "write remap_cuda=calibration=lens.json"),
        (
            "-vf remap",
            "'xmap' of the filter remap: Remap pixels, by maps on further inputs or by cal",
        ),
        ("-lavfi remap", "or by calibration=FILE"),
        (f"-vf remap_cuda={LENS}", "-hwaccel_output_format cuda, or put hwupload before it"),
        (f"-vf scale=32:32,null,remap_cuda={LENS}", "must be CUDA frames"),
        (f"-vf remap={LENS}:size=32x32:enable=1", "enable needs an output of the source's size"),
    ],
)
def test_a_wrong_command_is_told_what_to_write(command, message):
    source = "-init_hw_device cuda -f lavfi -i testsrc2=s=64x48:d=0.04"
    done = ffmpeg(source, command, "-f null -", check=False)
    assert done.returncode > 1 and message in done.log
