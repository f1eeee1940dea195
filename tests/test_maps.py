"""Maps as other tools write them, and which map a frame gets. cells.py has every pixel format."""

import cv2
import numpy as np
import OpenEXR
import pytest

from harness import PLAIN, ffmpeg
from pictures import assert_near, float_maps, positions, raw_input

SIZE = (400, 40)
ROWS, COLUMNS = np.indices(SIZE[::-1])
X, Y = COLUMNS * 0.5 + ROWS + 20.25, ROWS * 0.75 + 2
S, T = (X + 0.5) / SIZE[0], 1 - (Y + 0.5) / SIZE[1]


def write_exr(path, channels, dtype="f4", **header):
    header.setdefault("compression", OpenEXR.ZIP_COMPRESSION)
    planes = {name: np.ascontiguousarray(plane, dtype) for name, plane in channels.items()}
    OpenEXR.File(header, planes).write(str(path))
    return ["-i", path]


def found_with(folder, graph, inputs):
    return positions(folder, graph, SIZE, inputs=inputs, build=PLAIN)[0]


def test_half_floats_are_not_converted(tmp_path):
    maps = [write_exr(tmp_path / f"{n}.exr", {"Y": v}, "f2") for n, v in enumerate((X, Y))]
    assert_near(found_with(tmp_path, "remap", maps[0] + maps[1]), X, Y, SIZE)


@pytest.mark.parametrize("between", ["null", "setpts=PTS,split=1"])
@pytest.mark.parametrize(
    "name, kind, channels", [("pfm", "f4", 3), ("png", "u1", 1), ("png", "u2", 3)]
)
def test_coordinates_in_other_files(tmp_path, name, kind, channels, between):
    x, y, inputs = X.clip(0, 255).astype(kind), Y.astype(kind), []
    for n, plane in enumerate((x, y)):
        cv2.imwrite(f"{tmp_path}/{n}.{name}", np.dstack([plane] * channels))
        inputs += ["-i", f"{tmp_path}/{n}.{name}"]
    graph = f"[1]{between}[x];[0][x][2]remap"
    assert_near(found_with(tmp_path, graph, inputs), 1.0 * x, 1.0 * y, SIZE)


def test_a_flow_in_one_file_is_refused_and_the_advice_works(tmp_path):
    cv2.imwrite(f"{tmp_path}/flow.pfm", np.dstack([0 * X, Y - ROWS, X - COLUMNS]).astype("f4"))
    flow = ["-i", tmp_path / "flow.pfm"]
    done = ffmpeg(flow, "-lavfi nullsrc[v];[v][0][0]remap -f null -", check=False)
    assert done.returncode and "gbrpf32le, and its three channels differ. Put extractp" in done.log
    graph = "[1]extractplanes=r+g[x][y];[0][x][y]remap=map=relative"
    assert_near(found_with(tmp_path, graph, flow), X, Y, SIZE)


@pytest.mark.parametrize(
    "pixels, kind",
    [
        ("yuv420p", "pixel"),
        ("pal8", "pixel"),
        ("rgb565le", "st"),
        ("gray16le", "st"),
        ("yuvj444p", "st"),
    ],
)
def test_a_map_that_cannot_be_read_exactly_is_refused_by_name(pixels, kind):
    maps = f"testsrc2,scale,format={pixels}," + (
        "split[x][y];[v][x][y]" if kind == "pixel" else "null[x];[v][x]"
    )
    done = ffmpeg(["-lavfi", f"nullsrc[v];{maps}remap=map={kind}"], "-t 1 -f null -", check=False)
    assert done.returncode and f"map input is {pixels}, which cannot be read as a map" in done.log


@pytest.mark.parametrize("between, warnings", [("pad=iw+2", 2), ("vflip", 0), ("format=gray16", 0)])
def test_a_conversion_on_the_way_that_nobody_asked_for_gets_a_warning(tmp_path, between, warnings):
    graph = f"[1]{between}[x];[2]{between}[y];[0][x][y]remap"
    inputs = ["-f", "lavfi", "-i", "testsrc2=d=0.04", *float_maps(tmp_path, X, Y)]
    log = ffmpeg(inputs, ["-lavfi", graph], "-f null -", build=PLAIN).log
    assert log.count("input is converted from grayf32le to") == warnings


def test_a_source_that_can_make_any_format_still_makes_gray16(tmp_path):
    graph = "nullsrc=s=400x40:d=0.04,geq=399-X[x];nullsrc=s=400x40:d=0.04,geq=Y[y];[0][x][y]remap"
    assert (positions(tmp_path, graph, SIZE)[0] == [399 - COLUMNS, ROWS]).all()


def test_an_st_map_of_8_bits(tmp_path):
    s, t = (S * 255).round(), (T * 255).round()
    cv2.imwrite(f"{tmp_path}/st.png", np.dstack([0 * s, t, s]).astype("u1"))
    found = found_with(tmp_path, "remap=map=st", ["-i", tmp_path / "st.png"])
    assert_near(found, s / 255 * 400 - 0.5, (1 - t / 255) * 40 - 0.5, SIZE)


def test_a_maps_alpha_mode_need_not_be_the_pictures(tmp_path):
    def result(**alpha):
        exr = write_exr(tmp_path / "st.exr", {"R": S, "G": T, "B": 0 * S} | alpha)
        source = "testsrc2=d=0.04,format=rgba,setparams=alpha_mode=straight"
        return ffmpeg(exr, ["-lavfi", f"{source}[v];[v][0]remap=map=st"], "-f rawvideo -").stdout

    assert result(A=0 * S + 0.5) == result()


@pytest.mark.parametrize("step", [1, 4])
def test_gyroflows_st_map(tmp_path, step):
    x, y = X[::step, ::step], Y[::step, ::step]
    exr = write_exr(tmp_path / "st.exr", {"R": x / 400, "G": 1 - y / 40, "B": 0 * x})
    assert_near(found_with(tmp_path, "remap=map=st_gyroflow:size=400x40", exr), X, Y, SIZE)


@pytest.mark.parametrize(
    "channels, layer",
    [
        ({"R": S, "G": T}, ""),
        ({"u": S, "v": T}, ""),
        ({"forward.u": S, "forward.v": T}, "-layer forward"),
        (
            {"R": T, "G": T, "B": T, "backward.u": T, "forward.u": S, "forward.v": T},
            "-layer forward",
        ),
    ],
)
@pytest.mark.parametrize("compression", ["NO", "ZIP", "PIZ"])
def test_an_exr_of_two_channels(tmp_path, channels, layer, compression):
    how = getattr(OpenEXR, f"{compression}_COMPRESSION")
    exr = write_exr(tmp_path / "st.exr", channels, compression=how)
    planes = np.frombuffer(ffmpeg(layer, exr, "-f rawvideo -").stdout, "<f4").reshape(3, 40, 400)
    assert (planes == np.float32([T, 0 * T, S])).all()


def test_an_exr_with_only_layers_names_the_option(tmp_path):
    exr = write_exr(tmp_path / "st.exr", {"forward.u": S, "forward.v": T})
    assert "Set the option layer" in ffmpeg(exr, "-f null -", check=False).log


@pytest.mark.parametrize("tiled", [False, True])
@pytest.mark.parametrize(
    "data, display",
    [((0, 0), (2, 3)), ((-9, -7), (-4, 0)), ((5, 6), (-3, -20)), ((0, 0), (400, 0))],
)
def test_an_exr_shows_its_display_window(tmp_path, data, display, tiled):
    header = {
        "dataWindow": (np.int32(data), np.int32(data) + np.int32([399, 39])),
        "displayWindow": (np.int32(display), np.int32(display) + np.int32([389, 29])),
    }
    if tiled:
        header |= {"type": OpenEXR.tiledimage, "tiles": OpenEXR.TileDescription()}
    exr = write_exr(tmp_path / "st.exr", {"R": S, "G": T, "B": X}, **header)
    found = np.frombuffer(ffmpeg(exr, "-f rawvideo -").stdout, "<f4").reshape(3, 30, 390)
    left, top = np.subtract(display, data) + 500
    whole = np.pad(np.float32([T, X, S]), [(0, 0), (500, 500), (500, 500)])
    assert (found == whole[:, top : top + 30, left : left + 390]).all()


def shifts_used(folder, rate, clip, map_options):
    """Map n shifts by n, so the first pixel of each frame names the map that it got."""
    ramp = raw_input(folder / "ramp", "gray", np.tile(np.arange(64, dtype="u1"), (16, 1)))
    ffmpeg(f"-stream_loop 29 -framerate {rate}", ramp, "-c:v ffv1", folder / clip, build=PLAIN)
    for n in range(30):
        cv2.imwrite(f"{folder}/dx{n + 1:03}.pfm", np.full((16, 16), n, "f4"))
        cv2.imwrite(f"{folder}/dy{n + 1:03}.pfm", np.zeros((16, 16), "f4"))
    inputs = f"-i {clip} {map_options} -i dx%03d.pfm {map_options} -i dy%03d.pfm"
    output = "-lavfi remap=map=relative:border=clamp -fps_mode passthrough -f rawvideo -"
    done = ffmpeg(inputs, output, cwd=folder, build=PLAIN)
    return list(done.stdout[::256]), done.log


@pytest.mark.parametrize("clip", ["in.mkv", "in.mp4"])
@pytest.mark.parametrize("rate", ["30", "24000/1001", "240"])
def test_each_frame_gets_its_own_map(tmp_path, rate, clip):
    used, log = shifts_used(tmp_path, rate, clip, f"-framerate {rate}")
    assert used == list(range(30)) and "matched by time" not in log


def test_maps_at_another_rate_are_matched_by_time_with_a_warning(tmp_path):
    used, log = shifts_used(tmp_path, 30, "in.mkv", "-framerate 10")
    assert used == [n // 3 for n in range(30)] and log.count("put -framerate 30/1 before") == 1


@pytest.mark.parametrize(
    "filters",
    [
        "[1]null[x];[v][x][2]remap",
        "[2][1][2]remap[y];[v][1][y]remap",
        "[v]hwupload[h];[h][1][2]remap_cuda,hwdownload",
    ],
)
def test_still_maps_outlast_a_change_of_size(clips, tmp_path, filters):
    common = ["-init_hw_device", "cuda", "-i", clips["resizing"]]
    maps = float_maps(tmp_path, 63 - COLUMNS[:32, :64], ROWS[:32, :64])
    output = "-fps_mode passthrough -f rawvideo -"
    graph = f"[0]scale=64:32,format=yuv444p[v];{filters},format=yuv444p"
    wanted = ffmpeg(common, "-vf scale=64:32,format=yuv444p,hflip", output).stdout
    assert len(wanted) == 30 * 64 * 32 * 3
    assert ffmpeg(common, maps, ["-lavfi", graph], output).stdout == wanted


@pytest.mark.parametrize("frames", [1, 2, 50])
def test_still_maps_outlast_a_change_of_colour_tag(tmp_path, frames):
    with open(tmp_path / "in.h264", "wb") as clip:
        for space in ("bt709", "bt470bg", "bt709"):
            source = f"-f lavfi -i testsrc2=s=64x32,setparams=colorspace={space}"
            clip.write(ffmpeg(source, f"-frames:v {frames} -c:v libx264 -f h264 -").stdout)
    maps = float_maps(tmp_path, COLUMNS[:32, :64], ROWS[:32, :64])
    output = "-lavfi remap -fps_mode passthrough -f rawvideo -"
    assert len(ffmpeg("-i", tmp_path / "in.h264", maps, output).stdout) == 3 * frames * 64 * 48
