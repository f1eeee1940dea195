"""Averaging where the picture shrinks."""

import cv2
import numpy as np
import pytest

from bench.accuracy import plate
from harness import ffmpeg
from pictures import float_maps, positions, raw_input
from test_calibration import SIZE, D, K, by_options, opencv

NOISE = np.random.default_rng(1).integers(0, 256, (240, 320), np.uint8)


def remap(folder, plane, x, y, options="antialias=1", pixels="gray"):
    inputs = [*raw_input(folder / "source", pixels, plane), *float_maps(folder, x, y)]
    done = ffmpeg(inputs, ["-lavfi", f"remap={options}"], "-f rawvideo -")
    return np.frombuffer(done.stdout, plane.dtype).reshape(x.shape)


def scaled(width, height, scale_x, scale_y):
    y, x = np.indices((height, width)) + 0.5
    return x * scale_x - 0.5, y * scale_y - 0.5


def test_a_zone_plate(tmp_path):
    source = np.rint(128 + plate(*np.indices((1080, 1920))[::-1])[0]).astype(np.uint8)
    x, y = scaled(320, 180, 6, 6)
    wanted, frequency = plate(x, y)
    plain, averaged = (remap(tmp_path, source, x, y, f"antialias={n}") - 128.0 for n in (0, 1))
    assert plain[frequency > 1].std() > 40 and np.sqrt(np.mean(averaged[frequency > 1] ** 2)) < 3
    for low in (0, 0.2):
        band = (frequency > low) & (frequency < 0.25)
        assert (averaged * wanted)[band].sum() / (wanted**2)[band].sum() > 0.85


@pytest.mark.parametrize("scale", [2, 3.3, 11, 24, 60])
@pytest.mark.parametrize("interp", ["linear", "cubic"])
def test_each_axis_is_a_tent_of_its_own_width(tmp_path, scale, interp):
    """Rows shrink and columns do not, turned by a quarter."""
    waves = 128 + 60 * np.sin(np.arange(2400) * 0.7 / scale) + 50 * np.sin(np.arange(2400) * 2.1)
    source = np.rint(waves * (1 - 0.5 * (np.arange(8) % 2))[:, None]).astype(np.uint8)
    along, across = scaled(38, 8, scale, 1)
    found = remap(tmp_path, source, along.T, across.T, f"antialias=1:interp={interp}").T
    weights = np.maximum(1 - abs(along[0][:, None] - np.arange(2400)) / (0.8 * scale), 0)
    wanted = source @ (weights / weights.sum(1, keepdims=True)).T
    assert abs(found - wanted)[:, 1:-1].mean() < (6 if scale < 4 else 2)


def test_tiles_that_do_not_shrink_keep_their_bytes_and_there_is_no_step(tmp_path):
    # The scale grows from 1 at the left to 3 at the right.
    y, column = np.indices((240, 640)).astype(float)
    x = column + column**2 / 640
    noise = np.random.default_rng(2).integers(0, 256, (240, 1280), np.uint8)
    plain, averaged = (remap(tmp_path, noise, x, y, f"antialias={n}") for n in (0, 1))
    np.testing.assert_array_equal(plain[:, :64], averaged[:, :64])
    contrast = averaged.reshape(240, 20, 32).std(axis=(0, 2))
    assert contrast[-1] < 0.7 * contrast[0] and abs(np.diff(contrast)).max() < 0.08 * contrast[0]


@pytest.mark.parametrize("size", [(100, 75), (40, 30), (12, 9)])
@pytest.mark.parametrize("lens", [":model=fisheye:zoom=0.6", ":model=pinhole:roll=30"])
def test_a_pixel_is_averaged_about_its_own_position(tmp_path, size, lens):
    options = f"{lens}:size={size[0]}x{size[1]}:antialias="
    plain, averaged = (
        positions(tmp_path, by_options(f"{options}{n}", D[:4]), SIZE, size)[0] for n in (0, 1)
    )
    np.testing.assert_array_equal(np.isnan(plain), np.isnan(averaged))
    step = 320 / size[0]
    inner = (abs(plain - np.reshape([159.5, 119.5], (2, 1, 1))).max(0) < 119 - 2 * step) & (
        cv2.erode(np.isfinite(plain[0]).astype(np.uint8), np.ones((3, 3))) > 0
    )
    assert inner.sum() > 10 and abs(averaged - plain)[:, inner].max() < step / 16


@pytest.mark.parametrize("pixels", ["yuv420p", "p010le", "rgb24", "gbrpf32le", "rgbaf16le"])
def test_a_flat_picture_stays_flat_up_to_its_edges(tmp_path, pixels):
    sizes = {"yuv420p": 1.5, "p010le": 3, "rgb24": 3, "gbrpf32le": 12, "rgbaf16le": 8}
    unit = b"\xc0\x3b" if sizes[pixels] > 1.5 and pixels != "rgb24" else b"\xc8\xc8"
    (tmp_path / "flat").write_bytes(unit * int(320 * 240 * sizes[pixels] / 2))
    source = ["-f", "rawvideo", "-pixel_format", pixels, "-s", "320x240", "-i", tmp_path / "flat"]
    graph = "remap=camera_matrix=300|300|159.5|119.5:size=48x36:antialias=1"
    found = ffmpeg(source, ["-vf", graph], "-f rawvideo -").stdout
    assert found == unit * int(48 * 36 * sizes[pixels] / 2)


def test_floats_are_averaged_as_integers_are(tmp_path):
    x, y = opencv(D[:5], view=np.diag([0.2, 0.2, 1]) @ K, size=(70, 50))
    floats = remap(tmp_path, (NOISE / 255).astype("<f4"), x, y, pixels="grayf32le")
    assert abs(floats * 255 - remap(tmp_path, NOISE, x, y)).max() < 1.01


def test_a_seam_and_a_hole_leave_their_neighbours_alone(tmp_path):
    source = np.where(np.arange(320) < 160, 50, 200).astype(np.uint8) + NOISE // 16
    x, y = scaled(40, 50, 4, 4)
    x[:, 21:] += 120
    x[10:13, 5:9] = np.nan
    found = remap(tmp_path, source, x, y)
    assert (found[np.isnan(x)] == 0).all()
    assert abs(found - np.where(x < 160, 57.5, 207.5))[np.isfinite(x)].max() < 4.5


@pytest.mark.parametrize("width", [960, 2048])
@pytest.mark.parametrize("engine", ["remap", "remap_cuda"])
def test_there_are_no_streaks_at_a_panoramas_date_line(tmp_path, width, engine):
    """The panorama repeats, so a view across the date line is the one from half a turn away."""

    def plane(w):
        row = 128 + 100 * np.sin(np.arange(w) * 2 * np.pi * 16 / w + 0.5)
        return np.tile(row.round().astype(np.uint8), (w // 2, 1)).tobytes()

    (tmp_path / "in.yuv").write_bytes(plane(width) + 2 * plane(width // 2))
    source = ["-s", f"{width}x{width // 2}", "-i", tmp_path / "in.yuv"]

    def view(yaw, pitch):
        graph = f"{engine}=model=equirect:size=320x180:yaw={yaw}:pitch={pitch}"
        graph = f"hwupload,{graph},hwdownload,format=yuv420p" if engine == "remap_cuda" else graph
        done = ffmpeg("-init_hw_device cuda", source, ["-vf", graph], "-f rawvideo -")
        return np.frombuffer(done.stdout, np.uint8).astype(int)

    for yaw, pitch in (160, -20), (205, -38), (167, -26), (177, -37):
        assert abs(view(yaw, pitch) - view(yaw - 180, pitch)).max() <= 10


@pytest.mark.parametrize("column", [0, 1, 7, 15, 16, 30, 31])
def test_a_map_may_jump_at_any_column_of_a_tile(tmp_path, column):
    """Stripes that only averaging removes, so a pixel that is not averaged stands out."""
    plane = np.tile(np.uint8([28, 228]), (120, 240))
    x, y = scaled(96, 32, 3, 3)
    jumped = np.where(np.arange(96) > 32 + column, x + 150, x + 10)
    found = remap(tmp_path, plane, jumped + 0.01, y + 10)
    assert abs(found - 128.0).max() < 20


@pytest.mark.parametrize("width, height", [(65, 33), (66, 34)])
def test_a_last_tile_that_is_thin_is_averaged_too(tmp_path, width, height):
    found = remap(tmp_path, NOISE, *scaled(width, height, 4.7, 7))
    assert max(found[-1].std(), found[:, -1].std()) < 1.5 * found.std()


def test_there_is_no_line_along_a_reflection(tmp_path):
    found = remap(tmp_path, NOISE, *scaled(80, 60, 4, 6.1), "antialias=1:border=reflect")
    assert found.std(axis=1).max() < 1.6 * found.std()


def test_a_random_map_is_not_blurred(tmp_path):
    x, y = np.random.default_rng(3).uniform(0, 239, (2, 64, 96))
    np.testing.assert_array_equal(*(remap(tmp_path, NOISE, x, y, f"antialias={n}") for n in (0, 1)))


SHRINKING_MAPS = "null[v];nullsrc=s=80x60:d=0.04,format=grayf32,split[a][b];[a]geq=4*X[x];"
SHRINKING_MAPS += "[b]geq=4*Y[y];[v][x][y]remap=fill=black"


@pytest.mark.parametrize(
    "job, averaged, warned",
    [
        (by_options(":size=80x60"), True, False),
        (by_options(""), False, False),
        (by_options(":size=80x60:antialias=0"), False, False),
        (by_options(":size=80x60:interp=near"), False, False),
        ("remap=model=equirect:size=20x20", True, False),
        ("remap=size=80x60:fit=stretch:border=mirror", True, False),
        (SHRINKING_MAPS, False, True),
        (f"{SHRINKING_MAPS}:out_format=rgb24", False, True),
        (f"{SHRINKING_MAPS}:interp=near", False, False),
        (f"{SHRINKING_MAPS}:antialias=0", False, False),
        (f"{SHRINKING_MAPS}:antialias=1", True, False),
    ],
)
def test_when_it_is_on(job, averaged, warned):
    log = ffmpeg("-v verbose", ["-lavfi", f"testsrc2=s=320x240:d=0.08,{job}"], "-f null -").log
    assert ("averaged where it shrinks" in log, log.count("will alias")) == (averaged, warned)


def test_it_does_not_go_with_nearest_sampling():
    graph = f"nullsrc,{by_options(':antialias=1:interp=near')}"
    assert "Drop one of them" in ffmpeg(["-lavfi", graph], "-f null -", check=False).log


@pytest.mark.parametrize(
    "pixels, options",
    [
        ("nv12", "size=320x160"),
        ("yuv420p", "size=200x37:interp=cubic"),
        ("p010le", "size=90x70:out_format=gbrpf16le"),
        ("bgra", "size=45x19:out_format=nv12"),
        ("yuva420p", "size=35x9:interp=lanczos:out_format=rgba"),
        ("yuv444p16le", "model=equirect:size=70x50:pitch=80:yaw=170"),
    ],
)
def test_the_gpu_has_the_same_at_every_density(pixels, options):
    """These take from two to eight warps a tile, several pieces, and several bands a piece."""
    source = f"testsrc2=s=960x480:d=0.04,format={pixels}"
    options = options if "model" in options else f"fit=stretch:{options}"
    result = options.partition("out_format=")[2] or pixels
    graphs = f"remap={options}", f"hwupload,remap_cuda={options},hwdownload,format={result}"
    cpu, gpu = (
        ffmpeg("-init_hw_device cuda", ["-lavfi", f"{source},{graph}"], "-f rawvideo -").stdout
        for graph in graphs
    )
    assert cpu and gpu == cpu
