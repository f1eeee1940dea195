"""Cases for Video and frames(). Each gets a device. test_reader.py makes their files."""

import io
import itertools
import multiprocessing
import os
import pickle
import random
import shutil
import signal
import threading
import warnings
from pathlib import Path
from unittest import mock

import ffmpeg_guest
import numpy as np
from common import LENS, SMALL, TENSOR, raises, same, stacked
from ffmpeg_guest import Error, Video, frames
from framework import Download, host, new_stream


def in_order(source, filters=SMALL, **arguments):
    return stacked(frames(source, filters, device="cpu", **arguments))


def by_ffmpeg(name, width=24, height=16):
    return np.fromfile(name, np.uint8).reshape(-1, 3, height, width)[:, [2, 0, 1]]


def any_frame(device, name, rounds="6"):
    wanted, dice = in_order(name), random.Random(name)
    count = len(wanted)
    assert len({frame.tobytes() for frame in wanted}) > count // 2
    for threads in (1, 3):
        video = Video(name, SMALL, device=device, options={"threads": threads})
        same(video[0], wanted[0])
        assert len(video) == count
        for _ in range(int(rounds)):
            numbers = dice.choices(range(-count, count), k=dice.randint(1, 4))
            same(video[numbers], wanted[numbers])
            same(video[numbers[0] - (numbers[0] > 0)], wanted[numbers[0] - (numbers[0] > 0)])
        same(video[::-7], wanted[::-7])
    same(stacked(video), wanted)


def every_frame_after_a_seek(device, name):
    wanted, video = in_order(name), Video(name, SMALL, device=device)
    for number in reversed(range(len(wanted))):
        same(video[number], wanted[number])


def batches_are_dense_blocks(device):
    wanted, video = in_order("open.mp4", TENSOR), Video("open.mp4", TENSOR, device=device)
    batches = list(video.batches(16))
    assert [batch.shape for batch in batches] == [(n, 3, 16, 24) for n in (16, 16, 8)]
    same(np.concatenate([host(batch) for batch in batches]), wanted)
    assert np.allclose(batches[1].times, np.arange(16, 32) / 25)
    assert "lavfi.remap.to_source" in batches[2].metadata[7]
    assert video[5:5].shape == (0, 3, 16, 24)
    same(video[np.array([3, 3, 1])], wanted[[3, 3, 1]])
    assert Video("open.mp4", device=device)[1].shape == (3, 48, 64)
    assert Video("open.mp4", "null", device=device)[1:3][0].shape == (2, 48, 64)


def batches_are_rendered_in_place(device):
    """In rows that have no padding, and whose ends the sanitizer watches."""
    kinds = ["fit=letterbox", "fit=crop:transpose=clock", "model=fisheye:fov=180"]
    for options, format in itertools.product(kinds, ["gbrp", "gbrpf16le", "gbrpf32le"]):
        filters = f"remap=size=37x19:out_format={format}:{options}"
        wanted = Video("open.mp4", f"{filters},null", device="cpu")[:2]
        with mock.patch("ffmpeg_guest.block.Picture.copy", side_effect=AssertionError):
            same(Video("open.mp4", filters, device=device)[:2], wanted)
    with raises(Error, "99999x99999"):
        Video("open.mp4", "remap=size=99999x99999:out_format=gbrpf32le", device=device)[0]


def times(device):
    video = Video("open.mp4", SMALL, device=device)
    assert (len(video), video.fps, video.duration) == (40, 25, 1.6)
    assert list(video.at([0, 0.039, 0.04, 1.599]).times) == [0, 0, 0.04, 1.56]
    video = Video("variable.mkv", SMALL, device=device)
    shown = [frame.time for frame in frames("variable.mkv", device="cpu", filters=SMALL)]
    assert len(set(np.diff(shown).round(3))) > 3
    for number in (30, 7, 19):
        assert video.at(shown[number] + 0.01).time == shown[number]
        same(video.at(shown[number]), video[number])


def bad_requests(device):
    video = Video("open.mp4", SMALL, device=device)
    for key in (40, -41, [0, 40]):
        with raises(IndexError, "has no frame"):
            video[key]
    for time in (-0.1, 1.6, float("nan")):
        with raises(IndexError, "It lasts 1.6 s"):
            video.at(time)
    for key in (1.5, [True, False]):
        with raises(TypeError):
            video[key]
    with raises(ValueError, "at least 1"):
        video.batches(0)
    with raises(Error, "absent.mp4: No such file"):
        Video("absent.mp4", device=device)
    with raises(Error, "no option 'probe_size'"):
        Video("open.mp4", device=device, options={"probe_size": 1})[0]
    with raises(Error, "one frame for each frame"):
        Video("open.mp4", "trim=start_frame=2", device=device)[0]
    with raises(Error, "Give remap a size"):
        Video("resizing.h264", device=device)[[0, -1]]
    with raises(TypeError, "A source is a path"):
        Video(3, device=device)
    same(video[9], in_order("open.mp4")[9])


def kinds_of_source(device):
    wanted, data = in_order("open.mp4"), Path("open.mp4").read_bytes()
    with open("open.mp4", "rb") as file:
        for source in (Path("open.mp4"), "file:open.mp4", data, io.BytesIO(data), file):
            same(Video(source, SMALL, device=device)[[33, 2]], wanted[[33, 2]])

    class Unseekable(io.BytesIO):
        def seekable(self):
            return False

    video = Video(Unseekable(Path("raw.h264").read_bytes()), SMALL, device=device)
    wanted = in_order("raw.h264")
    with raises(TypeError, "has no length"):
        len(video)
    same(video[[2, 5]], wanted[[2, 5]])
    with raises(Error, "cannot go back"):
        video[1]
    same(video[6], wanted[6])

    class Broken(io.BytesIO):
        def read(self, size):
            raise KeyError("of the user's")

    with raises(KeyError, "of the user's"):
        Video(Broken(data), device=device)


def demuxer_options(device):
    assert Video("raw.h264", device=device, options={"framerate": 10}).fps == 10


def a_rig(device):
    filters = "remap=model=dfisheye:fov=190:inputs=2:view=equirect:size=24x16:out_format=gbrp"
    video, wanted = Video(["open.mp4", "other.mp4"], filters, device=device), by_ffmpeg("rig.raw")
    same(video[[30, 4, 17]], wanted[[30, 4, 17]])
    same(video[3], wanted[3])
    same(stacked(frames(["open.mp4", "other.mp4"], filters, device=device))[:9], wanted[:9])
    unlike = Video(["open.mp4", "variable.mkv"], filters, device=device)
    wanted = in_order(["open.mp4", "variable.mkv"], filters)
    same(stacked(unlike[number] for number in (39, 12, 5)), wanted[[39, 12, 5]])


def filters_with_a_memory(device):
    filters = f"{LENS}:yaw_expr=n"
    video, wanted = Video("open.mp4", filters, device=device), in_order("open.mp4", filters)
    for number in (9, 3, 4):
        same(video[number], wanted[number])
    late = frames("open.mp4", f"trim=start_frame=2:end_frame=5,{SMALL}", device=device)
    same(stacked(late), in_order("open.mp4")[2:5])


def commands(device):
    straight, turned = in_order("open.mp4", LENS), in_order("open.mp4", f"{LENS}:yaw=10:zoom=2")
    video = Video("open.mp4", LENS, device=device)
    each = iter(video)
    same(next(each), straight[0])
    video.set(yaw=np.float32(10), zoom=2)
    same(next(each), turned[1])
    with raises(Error, "No filter takes the command jaw"):
        video.set(jaw=1)
    with raises(Error, "zoom"):
        video.set(zoom=0)
    same(video[20], turned[20])
    same(pickle.loads(pickle.dumps(video))[21], turned[21])
    video.close()
    same(Video("open.mp4", LENS, device=device)[5], straight[5])


def no_other_files_geometry(device):
    """The graphs of closed videos are used again."""
    lens = "K: [{0}, 0, 31.5, 0, {0}, 23.5, 0, 0, 1]\nD: [0.15, 0, 0, 0, 0]\n"
    filters = f"remap=calibration={device}.yaml:size=24x16:out_format=gbrp"
    for focal in (50, 30):
        Path(f"{device}.yaml").write_text(lens.format(focal))
        wanted = in_order("open.mp4", LENS.replace("50", str(focal)))
        same(Video("open.mp4", filters, device=device)[0], wanted[0])
    for name in ("open.mp4", "turned90.mp4", "turned180.mp4", "wide.mp4", "open.mp4"):
        same(Video(name, f"null,{SMALL}", device=device)[0], by_ffmpeg(f"{name}.raw")[0])


def many_files(device, count):
    for _ in range(int(count)):
        host(Video("open.mp4", LENS, device=device)[0:2])


def one_frame(device, name):
    host(Video(name, SMALL, device=device)[0])


def upright(device):
    tall = SMALL.replace("24x16", "16x24")
    turns = {
        "turned90.mp4": np.rot90(in_order("open.mp4", tall), 1, (2, 3)),
        "turned180.mp4": np.rot90(in_order("open.mp4"), 2, (2, 3)),
        "turned270.mp4": np.rot90(in_order("open.mp4", tall), 3, (2, 3)),
        "mirrored.mp4": np.rot90(in_order("open.mp4", tall), 1, (2, 3))[..., ::-1],
    }
    for name, wanted in turns.items():
        video = Video(name, SMALL, device=device)
        # A pass of its own would shift the chroma, which is then further off.
        assert abs(host(video[:2]).astype(int) - wanted[:2]).max() <= 1, name
        crop = host(video.crops([[0, 0, 24, 16]], (24, 16)))
        assert abs(crop.astype(int) - wanted[1]).mean() < 6, name
        same(Video(name, f"null,{SMALL}", device=device)[:2], by_ffmpeg(f"{name}.raw"))
        same(Video(name, SMALL, device=device, rotate=False)[0], in_order("open.mp4")[0])
    assert next(frames("turned90.mp4", device=device))[0].shape == (64, 48)
    assert Video("turned90.mp4", device=device)[0].shape == (3, 64, 48)


def the_same_with_any_filters(device):
    on_the_gpu = [
        "remap=size=37x29:out_format=gbrp,crop=22:21",
        "remap=size=37x29:out_format=rgb24,crop=22:21:3:5",
        f"crop=30:20:6:4,{SMALL}",
        *(f"{flip},{SMALL}" for flip in ("hflip", "vflip", "transpose=1,hflip")),
    ]
    on_the_cpu = ["scale=24:16,format=rgb24", f"{SMALL},hflip", f"{SMALL},vflip"]
    for filters in on_the_gpu + on_the_cpu:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            video = Video("open.mp4", filters, device=device)
        same(video[:2], in_order("open.mp4", filters)[:2])
        assert len(caught) == (device == "cuda" and filters in on_the_cpu)
    luma = next(frames("open.mp4", "crop=30:20:6:4", device=device))[0]
    same(luma, next(frames("open.mp4", device="cpu"))[0][4:24, 6:36])


def a_bad_packet(device):
    wanted = by_ffmpeg("damaged.raw")
    same(in_order("damaged.mp4"), wanted)
    video = Video("damaged.mp4", SMALL, device=device)
    every = stacked(video)
    assert len(wanted) == 39 and len(video) == len(every) == 40
    same(every[-15:], wanted[-15:])
    same(stacked(video[number] for number in range(39, -1, -1))[::-1], every)


def forked_workers(device):
    with open("open.mp4", "rb") as file:
        video, wanted = Video(file, SMALL, device=device), in_order("open.mp4")
        same(video[10], wanted[10])

        def work(numbers):
            for number in numbers:
                same(video[number], wanted[number])

        fork = multiprocessing.get_context("fork")
        workers = [fork.Process(target=work, args=[range(n, 40, 5)]) for n in (1, 2)]
        warnings.simplefilter("ignore", DeprecationWarning)
        for worker in workers:
            worker.start()
        work([11, 39])
    for worker in workers:
        worker.join()
        assert worker.exitcode == 0


def a_stalled_pipe(device):
    os.mkfifo("stalled")
    with open("stalled", "r+b", 0) as pipe, open("raw.h264", "rb") as file:
        with raises(ffmpeg_guest.Timeout, "stalled"):
            Video("stalled", device=device, timeout=0.2)
        shutil.copyfileobj(file, pipe)
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        with raises(KeyboardInterrupt):
            list(frames("stalled", device=device, timeout=None))


def every_framework_is_safe(device, how):
    own, other = new_stream(), new_stream()
    arguments = {
        "own": {"stream": own},
        "default": {"stream": 1},
        "per-thread": {"stream": 2},
        "other": {"stream": other},
        "jax": {"stream": other, "named": new_stream()},
        "copy": {"stream": own, "copy": True},
    }[how]
    video = frames("open.mp4", TENSOR, device=device, stream=own)
    downloads = [Download(frame, **arguments) for frame in video]
    same(stacked(download.wait() for download in downloads), in_order("open.mp4", TENSOR))
    assert len({download.address for download in downloads}) < 9


def a_copy_is_one(device):
    frame = Video("open.mp4", SMALL, device=device)[0]
    downloads = Download(frame), Download(frame, copy=True)
    assert downloads[0].address != downloads[1].address
    same(downloads[0].wait(), downloads[1].wait())


def views_are_one_block(device):
    sphere = "remap=model=equirect:size=24x16:out_format=gbrp"
    views = [(0, 0, 90), (70, 20, 50), (-100, -30, 70)]
    grid = in_order("open.mp4", f"{sphere}:views=0|0|90|70|20|50|-100|-30|70:grid=3x1")
    wanted = np.stack(np.split(grid, 3, axis=3), axis=1)
    video = Video("open.mp4", f"{sphere}:views=0|0|90|70|20|50", device=device)
    same(video[4:6], wanted[4:6, :2])
    video.set(views=views)
    same(video[6], wanted[6])
    video.set(views=views[::-1])
    same(video[7], wanted[7, ::-1])


def crops_have_the_sources_detail(device):
    """A box that is not scaled is a piece of the full picture, wherever the frame shows that."""
    lens = LENS.replace(":size=24x16", "")
    plain = "remap=fit=stretch:out_format=gbrp"
    sphere = "remap=model=equirect:view=equirect:out_format=gbrp"
    flat = "remap=model=fisheye:fov=90:view_fov=100:yaw=5:out_format=gbrp"
    height, width = in_order("open.mp4", flat).shape[2:]
    in_full = np.array([[8, 12, 16, 8], [40, 4, 16, 8], [20, 26, 16, 8]])
    for filters, full, scale, shift in [
        ("remap=size=32x32:fit=letterbox:out_format=gbrp", plain, 0.5, (0, 4)),
        ("remap=size=16x16:fit=crop:zoom=1.5:out_format=gbrp", plain, 0.5, (-8, -4)),
        (f"{lens}:size=32x32:fit=letterbox", lens, 0.5, (0, 4)),
        (f"hflip,{lens}", f"hflip,{lens}", 1, (0, 0)),
        (f"{flat}:size=32x32", flat, 32 / width, (0, 16 - 16 * height / width)),
        (f"{sphere}:size=40x20", sphere, 0.5, (0, 0)),
    ]:
        video, whole = Video("open.mp4", filters, device=device), in_order("open.mp4", full)[9]
        video[[30, 9]]
        boxes = in_full * scale + (*shift, 0, 0)
        wanted = np.stack([whole[:, y : y + h, x : x + w] for x, y, w, h in in_full])
        found = host(video.crops(boxes, size=(16, 8)))
        assert (
            found.shape == wanted.shape and np.abs(found - wanted.astype(int)).max() <= 1
        ), filters


def crops_of_any_number(device):
    video = Video("open.mp4", LENS, device=device)
    with raises(Error, "none has been"):
        video.crops([[0, 0, 4, 4]], size=(8, 6))
    video.set(yaw=10)
    video[3]
    boxes = [[n % 16, n // 16, 6, 5] for n in range(67)]
    many = host(video.crops(boxes, size=(8, 6)))
    video.set(yaw=0)
    same(video.crops(boxes[63:66], size=(8, 6)), many[63:66])
    assert video.crops([], size=(8, 6)).shape == (0, 3, 6, 8)
    floats = video.crops(boxes[:1], size=(8, 6), out_format="gbrpf32", mean=0.5)
    assert np.abs((host(floats) + 0.5) * 255 - many[:1]).max() < 3
    assert floats.times[0] == 0.12
    with raises(Error, "Box 1 is"):
        video.crops([[0, 0, 4, 4], [0, 0, -4, 4]], size=(8, 6))
    with raises(ValueError, "N x 4"):
        video.crops([0, 0, 4, 4], size=(8, 6))
    video[3]
    assert not np.array_equal(host(video.crops(boxes[:2], size=(8, 6))), many[:2])


def crops_of_one_frame(device):
    video = Video("open.mp4", device=device)
    whole = host(video[0])
    found = video.crops([[x, 4, 10, 6] for x in range(0, 40, 2)], size=(10, 6))
    wanted = np.stack([whole[:, 4:10, x : x + 10] for x in range(0, 40, 2)])
    assert np.abs(host(found) - wanted.astype(int)).max() <= 1


def maps(device):
    rows, columns = np.mgrid[47:-1:-1, 63:-1:-1].astype("<f4")
    for name, values in (("x", columns), ("y", rows)):
        Path(f"{name}.pfm").write_bytes(b"Pf\n64 48\n-1\n" + values.tobytes())
    filters = "movie=x.pfm[x];movie=y.pfm[y];[in][x][y]remap"
    video = Video("open.mp4", filters, device=device)
    lumas = stacked(planes[0] for planes in frames("open.mp4", device="cpu"))
    for numbers in ([30, 4], [2]):
        same(video[numbers][0], lumas[numbers, :, ::-1])
