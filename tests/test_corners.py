"""The short cuts for jobs that would be slow: miniatures, masks, clamped edges and turned tiles."""

import re

import cv2
import numpy as np
import pytest

from harness import ffmpeg
from pictures import raw_input
from test_antialias import remap
from test_rigs import rig_file

BORDERS = {"wrap": cv2.BORDER_WRAP, "reflect": cv2.BORDER_REFLECT, "mirror": cv2.BORDER_REFLECT_101}


def texture(width, height):
    """Detail of every size. Its sides are no multiple of a block."""
    dice = np.random.default_rng(4)
    layers = (dice.normal(size=(height // n, width // n)) for n in (1, 3, 9, 27))
    total = sum(cv2.resize(layer, (width, height)) for layer in layers)
    return np.clip(128 + 30 * total, 0, 255).astype(np.uint8)


def tent_average(source, project, size, density, border):
    """With OpenCV. project takes pixels of the output to positions in the source."""
    offsets = np.arange(-density, density + 1) / density
    tent = np.maximum(0.8 - abs(offsets), 0)
    columns, rows = (np.arange(-density, n * density + 1) / density for n in size)
    x, y = (np.float32(c) for c in project(*np.meshgrid(columns, rows)))
    dense = cv2.remap(np.float32(source), x, y, cv2.INTER_LINEAR, borderMode=border)
    averaged = cv2.sepFilter2D(dense, -1, tent / tent.sum(), tent / tent.sum())
    return averaged[density:-1:density, density:-1:density]


def rms(error):
    return np.sqrt(np.mean(np.square(error)))


@pytest.mark.parametrize("scale", [2.3, 5, 12])
@pytest.mark.parametrize("border", BORDERS)
def test_copies_of_the_source_are_averaged(tmp_path, border, scale):
    def project(x, y):
        return scale * (0.94 * x - 0.34 * y) - 50.3, scale * (0.34 * x + 0.94 * y) - 70.6

    source, maps = texture(203, 157), project(*np.indices((160, 224))[::-1])
    wanted = tent_average(source, project, (224, 160), 10, BORDERS[border])
    plain, averaged = (
        remap(tmp_path, source, *maps, f"border={border}:antialias={n}") for n in (0, 1)
    )
    assert rms(averaged - wanted) < min(4.5, rms(plain - wanted) / 3)


@pytest.mark.parametrize("scale", [3, 4, 6, 11])
def test_a_miniature_lets_few_stripes_through(tmp_path, scale):
    """A zone plate, in the corner of an output that shows many copies of it."""

    def plate(x, y):
        """And its frequency, in cycles a pixel of the output."""
        radius = np.hypot(x - 479.5, y - 269.5)
        return 100 * np.cos(np.pi * radius**2 / 1200), scale * radius / 1200

    source = np.rint(128 + plate(*np.indices((540, 960))[::-1])[0]).astype(np.uint8)
    w, h = 960 // scale, 540 // scale
    y, x = (np.indices((3 * h, 2 * w)) + 0.5) * scale - 0.5
    found = remap(tmp_path, source, x, y, "antialias=1:border=reflect")[:h, :w] - 128.0
    wanted, frequency = plate(x[:h, :w], y[:h, :w])
    band = (frequency > 0.2) & (frequency < 0.25)
    assert rms(found[frequency > 1]) < 3.5
    assert (found * wanted)[band].sum() / (wanted**2)[band].sum() > 0.8


def test_ten_thousand_copies_take_no_time_to_speak_of(tmp_path):
    """With a subsample for each pixel of each copy, this would run for many minutes."""
    source = texture(1280, 720)
    graph = "remap=model=flat:fov=90:size=1280x720:border=wrap:zoom=0.01"
    done = ffmpeg(raw_input(tmp_path / "in", "gray", source), ["-vf", graph], "-f rawvideo -")
    found = np.frombuffer(done.stdout, np.uint8)
    assert abs(found.mean() - source.mean()) < 1 and found.std() < source.std() / 5


@pytest.mark.parametrize("pitch", [90, -80])
def test_a_pole_is_averaged(tmp_path, pitch):
    def project(x, y):
        across, down, angle = (x - 159.5) / 160, (y - 119.5) / 160, np.radians(pitch)
        up, ahead = np.sin(angle) - down * np.cos(angle), np.cos(angle) + down * np.sin(angle)
        column = (np.arctan2(across, ahead) / (2 * np.pi) + 0.5) * 1000 - 0.5
        row = (0.5 - np.arctan2(up, np.hypot(across, ahead)) / np.pi) * 500 - 0.5
        return column, np.clip(row, 0, 499)

    source = texture(1000, 500)
    wanted = tent_average(source, project, (320, 240), 8, cv2.BORDER_WRAP)
    inputs = raw_input(tmp_path / "in", "gray", source)
    graph = f"remap=model=equirect:view_fov=90:size=320x240:pitch={pitch}:antialias="
    plain, averaged = (
        np.frombuffer(ffmpeg(inputs, ["-vf", f"{graph}{n}"], "-f rawvideo -").stdout, np.uint8)
        for n in (0, 1)
    )
    cap = abs(project(*np.indices((240, 320))[::-1])[1] - 249.5).ravel() > 170
    errors = [rms((found - wanted.ravel())[cap]) for found in (averaged, plain)]
    assert errors[0] < errors[1] / 2


def test_floats_are_reduced_as_integers_are(tmp_path):
    source = texture(203, 157)
    y, x = np.indices((70, 90)) * np.reshape([6.1, 13.7], (2, 1, 1))
    x[30:34, 40:45] = np.nan
    options = "antialias=1:border=wrap"
    floats = remap(tmp_path, (source / 255).astype("<f4"), x, y, options, "grayf32le")
    assert abs(floats * 255 - remap(tmp_path, source, x, y, options)).max() < 1.5
    assert (floats[np.isnan(x)] == 0).all()


def assert_same_on_both(folder, pixels, options, size="203x157"):
    """The kernels take none of the CPU's short cuts. Three threads make the miniatures."""
    (folder / "noise").write_bytes(np.random.default_rng(6).bytes(500_000))
    source = ["-f", "rawvideo", "-pixel_format", pixels, "-s", size, "-i", folder / "noise"]
    result = options.partition("out_format=")[2] or pixels
    graphs = f"remap={options}", f"hwupload,remap_cuda={options},hwdownload,format={result}"
    start, end = "-init_hw_device cuda -filter_threads 3", "-frames 2 -f rawvideo -"
    cpu, gpu = (ffmpeg(start, source, ["-vf", graph], end).stdout for graph in graphs)
    assert cpu and gpu == cpu


FLAT = "model=flat:fov=90:size=136x74"


@pytest.mark.parametrize(
    "pixels, options",
    [
        ("nv12", f"{FLAT}:border=wrap:zoom=0.1:roll=20"),
        ("yuv420p", f"{FLAT}:border=reflect:yaw=60:yaw_expr=n"),
        ("p010le", f"{FLAT}:border=mirror:zoom=0.3:interp=cubic"),
        ("bgra", f"{FLAT}:border=reflect:zoom=0.2:out_format=nv12"),
        ("yuva420p", f"{FLAT}:border=wrap:zoom=0.4:interp=lanczos:out_format=rgba"),
        ("yuv444p16le", "model=equirect:size=100x70:pitch=-85:yaw=170"),
        ("nv12", "model=equirect:size=200x96:grid=2x1:views=0|90|100|30|-90|140"),
        ("nv12", f"{FLAT}:border=clamp:yaw=50:pitch=30"),
        ("bgra", f"{FLAT}:border=clamp:zoom=0.5:roll=30:interp=cubic:antialias=0"),
        ("yuv420p", "model=dfisheye:fov=200:view=hammer:size=64x36:out_format=gbrp"),
        ("nv12", "model=flat:fov=90:size=203x157:roll=90:zoom=1.1"),
        ("nv12", "model=flat:fov=90:size=96x64:roll=35:zoom=1.2"),
        ("yuv420p", "model=flat:fov=90:size=203x157:roll=-93:zoom=1.3:interp=near"),
    ],
)
def test_the_gpu_has_the_same(tmp_path, pixels, options):
    assert_same_on_both(tmp_path, pixels, options)


@pytest.mark.parametrize("pixels, zoom", [("nv12", 0.4), ("yuv420p", 0.2), ("p010le", 0.05)])
def test_a_wide_source_has_the_same_miniatures_on_the_gpu(tmp_path, pixels, zoom):
    """The CPU makes them in chunks of 1024 columns."""
    options = f"model=flat:fov=90:size=256x8:border=wrap:zoom={zoom}"
    assert_same_on_both(tmp_path, pixels, options, "2052x38")


def test_the_gpus_work_for_a_pixel_is_bounded(tmp_path):
    """A launch that runs for seconds would cost the application its context."""
    graph = "hwupload,remap_cuda=model=flat:fov=90:size=16x16:border=wrap:zoom=0.45"
    source, log = raw_input(tmp_path / "in", "gray", texture(1024, 1024)), tmp_path / "launches"
    ffmpeg("-init_hw_device cuda", source, ["-vf", graph], "-f null -", CUDASIM_LAUNCHES=log)
    instructions = sum(map(int, re.findall(r"instructions=(\d+)", log.read_text())))
    # Each of the 256 pixels has 16 taps, and each of those a block of at most 32x32.
    assert 1 < instructions / (256 * 16 * 32 * 32) < 20


def test_miniatures_are_made_of_the_matched_colors(tmp_path):
    """A bluer camera shows through a hole in a panorama, whose pole is in view."""
    hole = [[160, 60], [240, 60], [240, 140], [160, 140]]
    cameras = [
        {"input": 0, "model": "equirect", "region": [0, 0, 400, 200], "mask": hole},
        {"input": 0, "model": "fisheye", "fov": 120, "region": [400, 0, 200, 200]},
    ]
    chroma = np.full((100, 300, 2), 128, np.uint8)
    chroma[:, :200, 0], chroma[:, 200:, 0] = 118, 138
    source = raw_input(tmp_path / "in", "nv12", np.full((200, 600), 120, np.uint8), chroma)
    options = f"{rig_file(tmp_path, cameras)}:view=flat:view_fov=140:size=64x48:pitch=-60"
    plain, cpu, gpu = (
        ffmpeg("-init_hw_device cuda", source, ["-vf", graph], "-f rawvideo -").stdout
        for graph in (
            f"remap={options}",
            f"remap={options}:match_color=1",
            f"hwupload,remap_cuda={options}:match_color=1,hwdownload,format=nv12",
        )
    )
    assert gpu == cpu != plain


def star(dice, count, roughness):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    radii = dice.uniform(15, 50) * (1 - roughness * dice.random(count))
    return (dice.uniform(20, 180, 2) + (radii * [np.cos(angles), np.sin(angles)]).T).tolist()


@pytest.mark.parametrize(
    "sides, roughness", [([256], 0), ([120], 0.9), ([3, 4, 40, 100], 0.3), ([30], 2.5)]
)
def test_a_mask_has_the_same_effect_as_if_every_side_were_measured(tmp_path, sides, roughness):
    """The GPU does that, for a view that moves. The roughest polygon crosses itself."""
    dice = np.random.default_rng(5)
    cameras = [
        {"input": 0, "model": "fisheye", "fov": 150, "yaw": yaw}
        | {"mask": [star(dice, count, roughness) for count in sides]}
        for yaw in (-30, 0, 40)
    ]
    options = f"{rig_file(tmp_path, cameras)}:size=200x90:view_fov=120:feather=20:yaw_expr=7*n"
    assert_same_on_both(tmp_path, "nv12", f"{options}:antialias=0", "200x200")
