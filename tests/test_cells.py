"""Several views or crops of each frame, in the cells of a grid."""

import re

import numpy as np
import pytest

from harness import ffmpeg

LENS = "camera_matrix=150|150|79.5|59.5:distortion=-0.2|0.05|0|0|0"
FISHEYE = "model=fisheye:fov=190:mount=ceiling"
STITCH = "model=dfisheye:fov=200"
PANORAMA = f"{STITCH}:view=equirect"
# Smooth, so that a picture tells where it was taken from, and unlike in each direction.
WAVES = "128+60*sin(X/9+N)+60*sin(Y/7)"
SOURCE = f"nullsrc=s=160x120:r=5:d=0.6,format=yuv444p,geq='{WAVES}':X+40:Y+60"


def luma(filters, width, before="null"):
    graph = f"{SOURCE},{before},{filters}"
    done = ffmpeg(["-lavfi", graph], "-f rawvideo -pix_fmt yuv444p -")
    return np.frombuffer(done.stdout, "u1").reshape(3, 3, -1, width)[:, 0].astype(int)


def cells(frames, columns, rows):
    return [cell for row in np.split(frames, rows, 1) for cell in np.split(row, columns, 2)]


def joined(lists):
    return "|".join(str(number) for numbers in lists for number in numbers)


@pytest.mark.parametrize("camera", [FISHEYE, STITCH, "model=equirect:yaw_expr=20*n", LENS])
def test_each_view_is_what_a_filter_of_its_own_gives(camera):
    views = [(0, -20, 60), (15, -10, 40), (-95, -5, 90), (3, 0, 0), (170, -60, 30)]
    found = cells(luma(f"remap={camera}:size=50x38:views={joined(views)}", 150), 3, 2)
    for cell, (yaw, pitch, fov) in zip(found, views):
        alone = luma(f"remap={camera}:size=50x38:yaw={yaw}:pitch={pitch}:view_fov={fov}", 50)
        assert abs(cell - alone).mean() < 0.1 and np.quantile(abs(cell - alone), 0.995) <= 2
    assert (found[5] == 16).all()


@pytest.mark.parametrize(
    "whole, options",
    [("null", ""), (f"remap={LENS}", LENS), (f"remap={PANORAMA}", PANORAMA)],
)
def test_a_box_is_a_crop_of_the_whole_picture(whole, options):
    boxes = [(0, 0, 40, 30), (101, 33, 40, 30), (57, 60, 40, 30)]
    grid = luma(f"remap=size=40x30:grid=1x3:boxes={joined(boxes)}:{options}".strip(":"), 40)
    for cell, (x, y, w, h) in zip(cells(grid, 1, 3), boxes):
        cropped = luma(f"{whole},crop={w}:{h}:{x}:{y}", w)
        assert np.quantile(abs(cell - cropped), 0.99) <= (2 if options else 0)


def waves(x, y, n):
    return 128 + 60 * np.sin(x / 9 + n) + 60 * np.sin(y / 7) - 0.5


@pytest.mark.parametrize(
    "fit, box, part",
    [
        ("stretch", (30.5, 20, 20, 80), (0, 0, 48, 32)),
        ("crop", (20, 10, 60, 100), (0, -24, 48, 80)),
        ("letterbox", (20, 10, 40, 80), (16, 0, 16, 32)),
        ("letterbox", (20, 10, 96, 16), (0, 12, 48, 8)),
    ],
)
def test_a_box_is_fitted_into_its_cell(fit, box, part):
    """part is where the box lies in the cell."""
    found = luma(f"remap=size=48x32:fit={fit}:boxes={joined([box])}", 48)[0]
    places = (np.array(np.meshgrid(range(48), range(32))).T + 0.5 - part[:2]) / part[2:]
    x, y = (places * box[2:] + box[:2] - 0.5).T
    wanted = np.where(((places > 0) & (places < 1)).all(-1).T, waves(x, y, 0), 16)
    assert abs(found - wanted).max() < 2.5


def test_a_box_is_not_dark_at_the_edge_and_is_filled_beyond_it():
    filters = "remap=size=64x64:boxes=0|0|8|8|152|-8|16|16|500|0|9|9:grid=3x1:fill=black"
    within, across, beyond = cells(luma(filters, 192, "geq=200:128:128"), 3, 1)
    wanted = np.full((64, 64), 16)
    wanted[32:, :32] = 200
    assert (within == 200).all() and (across == wanted).all() and (beyond == 16).all()


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv444p"])
def test_no_pixel_of_a_box_past_a_corner_is_projected(pixels):
    """That would take the host of remap_cuda longer than 63 other boxes do."""
    boxes = "-20|-9|50|60|290|200|70|70"
    graph = f"testsrc2=s=320x240:d=0.04,format={pixels},remap=size=96x80:boxes={boxes}"
    log = ffmpeg("-v debug -f lavfi -i", [graph], "-f null -").log
    assert re.findall(r"(\d+) listed", log) == ["0"]


def test_a_box_is_taken_from_the_source_and_averaged():
    stripes = "geq='if(lt(X,80),255*mod(X,2),255*mod(Y,2))':128:128"
    filters = "remap=size=16x16:boxes=16|16|16|16|8|8|64|64"
    sharp, shrunk = cells(luma(filters, 32, stripes), 2, 1)
    assert (sharp == [0, 255] * 8).all() and abs(shrunk - 127.5).max() < 20


COMMANDS = "sendcmd='0.2 {0} boxes 9|9|70|50|80|60|30|20|-5|90|44|44;0.4 {0} boxes 50|3|99|111'"


def test_boxes_are_a_command():
    frames = luma(f"{COMMANDS.format('remap')},remap=size=32x24:grid=2x2", 64)
    for n, boxes in enumerate(["", "9|9|70|50|80|60|30|20|-5|90|44|44", "50|3|99|111"]):
        assert (frames[n] == luma(f"remap=size=32x24:grid=2x2:boxes={boxes}", 64)[n]).all()
    assert (frames[0] == 16).all() and frames[1].std() > 20


def test_boxes_follow_the_size_of_the_source():
    source = f"{SOURCE},scale='160-80*gte(t,0.1)':'120-60*gte(t,0.1)':eval=frame,format=yuv444p"
    remap = "remap=size=32x24:boxes=60|40|80|60"
    done = ffmpeg("-f lavfi", ["-i", source, "-vf", remap], "-f rawvideo -")
    found = np.frombuffer(done.stdout, "u1").reshape(3, 3, 24, 32)[:, 0]
    assert abs(found.astype(int) - luma(remap, 32)).mean() < 1


@pytest.mark.parametrize(
    "pixels, options",
    [
        ("nv12", f"{FISHEYE}:size=70x38:views=0|-40|90|90|-40|70|180|-20|0"),
        ("yuv420p", f"{STITCH}:size=36x50:views=90|0|90|0|0|30:yaw_expr=9*n:match_exposure=1"),
        ("nv12", "size=33x17:grid=3x2:fit=letterbox:out_format=gbrpf32"),
        ("p010", f"{LENS}:size=40x20:grid=1x3:interp=cubic"),
        ("bgra", "size=34x18:grid=4x1:out_format=nv12"),
    ],
)
def test_both_engines_give_the_same_in_as_many_launches_as_for_one_view(tmp_path, pixels, options):
    out = options.partition("out_format=")[2] or pixels
    commands = "null" if "views" in options else COMMANDS

    def frames(name, before="null", after="null", **variables):
        graph = (
            f"{SOURCE},format={pixels},{commands.format(name)},{before},{name}={options},{after}"
        )
        flags = "-init_hw_device cuda -filter_complex_threads 3"
        return ffmpeg(flags, ["-lavfi", graph], "-f framecrc -", **variables).stdout

    log = tmp_path / "launches"
    on_gpu = frames("remap_cuda", "hwupload", f"hwdownload,format={out}", CUDASIM_LAUNCHES=log)
    assert on_gpu == frames("remap")
    kernels = [line.split("_")[1] for line in log.read_text().splitlines()]
    assert kernels.count("direct") + kernels.count("staged") == 3 >= kernels.count("averaged")


@pytest.mark.parametrize(
    "options, message",
    [
        ("boxes=0|0|9|9", "option size"),
        ("size=8x8:boxes=0|0|9", "has 3 numbers"),
        ("size=8x8:boxes=0|0|9|0", "Box 0 is 9x0"),
        ("size=8x8:boxes=" + "1|" * 260, "too many numbers"),
        ("size=8x8:grid=9x8", "only 64 cells"),
        ("size=8x8:grid=1x1:boxes=" + "1|" * 8, "There are 2 boxes, but the grid is 1x1"),
        ("size=9x8:grid=2x1:out_format=nv12", "width of each view must be a multiple of 2"),
        ("size=16000x16000:grid=8x8", "too large together"),
        (f"{FISHEYE}:views=0|0|200", "View 0 has a field of view of 200"),
        (f"{FISHEYE}:views=0|0|90:boxes=0|0|9|9", "do not go together"),
        (f"{FISHEYE}:views=0|0|90:fit=crop", "does not go with corners or fit"),
        (f"{FISHEYE}:views=0|0|90:export=pixel", "export does not go with views"),
        ("views=0|0|90", "Nothing says what the source is"),
    ],
)
def test_refusals(options, message):
    done = ffmpeg(["-lavfi", f"{SOURCE},format=nv12,remap={options}"], "-f null -", check=False)
    assert done.returncode and message in done.log
