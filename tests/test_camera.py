"""The v4l2 input's dma-bufs, from vivid in the guest. cudasim/camera.c records what it films."""

import errno
import json
import platform
import re
import shlex
import shutil
from collections import defaultdict

import numpy as np
import pytest

import guest
import manual
from harness import CHECK, PLAIN, SIMULATOR, counts, ffmpeg, slow

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the guest is x86-64")

W, H = 320, 180
SINGLE, MULTI = 0, 1
MAP = "hwmap=derive_device=cuda"
# The top left of the picture, where vivid writes the time.
LENS = "camera_matrix=300|300|90|40:distortion=-0.1|0|0|0|0:projection=200|200|47|20:size=96x48"
LENS = f"{LENS}:calibration_size={W}x{H}:antialias=0"

# The camera, its format by V4L2's name and by FFmpeg's, and the bytes in a row.
QUICK_FORMATS = [(MULTI, "NM12", "nv12", 384), (SINGLE, "UYVY", "uyvy422", 704)]
FOURCCS = {
    "NV12": "nv12", "YUYV": "yuyv422", "UYVY": "uyvy422", "YU12": "yuv420p", "GREY": "gray",
    "XR24": "bgr0", "BGR4": "bgr0", "XB24": "rgb0", "BX24": "0rgb", "RGB4": "0rgb",
    "AR24": "bgra", "AB24": "rgba", "BA24": "argb",
}  # fmt: skip
BYTES = {"nv12": 1, "yuv420p": 1, "gray": 1, "yuyv422": 2, "uyvy422": 2}
OTHER_FORMATS = [
    (camera, fourcc, pixels, W * BYTES.get(pixels, 4) + 64 * camera)
    for camera in (SINGLE, MULTI)
    for fourcc, pixels in FOURCCS.items()
] + [(MULTI, "YM12", "yuv420p", 384)]
ROUTES = {
    "egl": "CUDASIM_DMABUF=0",
    "gl": "CUDASIM_DMABUF=0 CUDASIM_EGL=0",
    "copy": "CUDASIM_DMABUF=0 CUDASIM_EGL_HIDE=EGL_EXT_image_dma_buf_import",
}
COPIED = (MULTI, "NM12", "nv12", 384, "copy")
# The first calls of these take 2 seconds: as the graph is set up, and in its first frame.
SLOW_START = "CUDASIM_SLOW=cuModuleLoadData,cuLaunchKernel"
ONE_TO_LEND = "-framerate 30 -dmabuf_buffers 2 -dmabuf_max_hold 0.5"

# Two lines of text, one from each camera, the one above the other.
TEXT = (16, 16, 160, 16)
RECORDED = 32 * W * 2
RIG = {
    "version": 1,
    "size": [160, 32],
    "cameras": [
        {"input": i, "region": TEXT, "homography": [[1, 0, 0], [0, 1, 16 * i], [0, 0, 1]]}
        for i in range(2)
    ],
}


def command(name, settings, *words, seconds=200):
    env = f"env LD_PRELOAD={SIMULATOR}/camera.so CUDASIM_DEVICES=1 {settings}"
    env += f" CAMERA_RECORD={name} CUDASIM_STATS={name}.stats"
    return {
        name: [f"timeout -s KILL {seconds}", env, PLAIN / "ffmpeg", "-nostdin -v verbose", *words]
    }


def camera(number, options=""):
    return f"-dmabuf 1 -video_size {W}x{H} {options} -i /dev/video{number}"


def saved(name, count):
    return f"-frames:v {count} -fps_mode passthrough -f rawvideo {name}.raw"


def result_of(pixels):
    return "yuv422p" if BYTES.get(pixels) == 2 else pixels


def film(number, fourcc, pixels, pitch, route=""):
    name = f"{number}-{fourcc}-{pitch}{route}"
    graph = f"{MAP},remap_cuda={LENS},hwdownload,format={result_of(pixels)}"
    settings = f"CAMERA_FOURCC={fourcc} CAMERA_PITCH={pitch} {ROUTES.get(route, '')}"
    source = camera(number, "-framerate 30 -dmabuf_buffers 3")
    return command(name, settings, source, ["-vf", graph], saved(name, 5))


def stitch(name, count, options, sync="-isync 0", settings=""):
    options = f"-input_format yuyv422 {options}"
    graph = f"[0]{MAP}[a];[1]{MAP}[b];[a][b]remap_cuda=rig=../rig.json:feather=0:interp=near"
    return command(
        name,
        f"CAMERA_BYTES={RECORDED} {settings}",
        camera(SINGLE, options),
        camera(MULTI, f"{options} {sync}"),
        ["-filter_complex", f"{graph},hwdownload,format=yuv422p"],
        saved(name, count),
        seconds=200 + 3 * count,
    )


def boot(factory, commands):
    folder = factory.mktemp("camera")
    (folder / "rig.json").write_text(json.dumps(RIG))
    results = guest.boot(folder, commands, timeout=7200)
    shutil.rmtree(folder / "root")
    return {name: (*result, folder / "out" / name) for name, result in results.items()}


def unplug(*numbers):
    return "CAMERA_UNPLUG=" + "".join(map(str, numbers))


def plain_camera(number):
    return f"-input_format yuyv422 -video_size {W}x{H} -framerate 30 -i /dev/video{number}"


def pair(first, second):
    graph = "[0][1]remap=rig=../rig.json"
    return f"{plain_camera(first)} -isync 0 {plain_camera(second)} -lavfi {graph}"


# The settings, the inputs and filters, and whether it is a failure. Each loses its own cameras.
UNPLUGGED = {
    "unplugged": (unplug(2), camera(2, "-framerate 30"), "-vf hwdownload,format=yuyv422", True),
    "plain-unplugged": (unplug(3), plain_camera(3), True),
    "unplugged-beside-a-source": (
        unplug(4), plain_camera(4), "-f lavfi -i testsrc2=s=8x180 -lavfi xstack=shortest=1", True,
    ),
    "first-unplugged": (unplug(5), pair(5, SINGLE), "-frames:v 30", False),
    "both-unplugged": (unplug(6, 7), pair(6, 7), True),
    "unplugged-beside-another": (
        unplug(8), plain_camera(8), plain_camera(SINGLE), "-map 1 -t 1 -f null - -map 0", True,
    ),
}  # fmt: skip


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    few = "-framerate 30 -dmabuf_buffers 4"
    commands = stitch("rig", 20, f"{few} -dmabuf_max_hold 1", settings=SLOW_START)
    for case in [*QUICK_FORMATS, COPIED]:
        commands |= film(*case)
    late = "-vf setpts=N/5/TB,realtime -frames:v 8 -fps_mode passthrough -f null -"
    commands |= command("slow", "", camera(SINGLE, "-framerate 30 -dmabuf_buffers 3"), late)
    hoard = camera(SINGLE, "-framerate 30 -dmabuf_buffers 3 -dmabuf_max_hold 0.5")
    commands |= command("hoard", "", hoard, "-vf reverse -f null -")
    graph = ["-vf", f"{MAP},remap_cuda={LENS}", "-frames:v 5 -f null -"]
    commands |= command("slow-start", SLOW_START, camera(SINGLE, ONE_TO_LEND), *graph)
    commands |= command("no-export", "CAMERA_LACKS=EXPBUF", camera(SINGLE), "-f null -")
    commands |= command("stalled", "CAMERA_STALL=1", camera(SINGLE), "-frames:v 1 -f null -")
    commands |= command("plain", "CAMERA_LACKS=EXPBUF", plain_camera(SINGLE), saved("plain", 2))
    for name, (*words, _) in UNPLUGGED.items():
        commands |= command(name, *words, f"-fps_mode passthrough -c:v ffv1 {name}.mkv")
    return boot(tmp_path_factory, commands)


REFUSALS = {
    "-input_format mjpeg": "Only raw video can be exported as dma-bufs, not mjpeg",
    "-input_format rgb24": "rgb24 cannot be exported as dma-bufs. These can: nv12, yuyv422",
    "-input_format nv12": "The device does not give nv12",
    "": "The device has no format that can be exported",
}
BY_ROUTE = [(SINGLE, f, FOURCCS[f], 1280, r) for f in ("YUYV", "GREY", "BX24") for r in ROUTES]


@pytest.fixture(scope="module")
def thorough(tmp_path_factory):
    commands = stitch("unsynced", 20, "-framerate 30", sync="")
    for case in OTHER_FORMATS + BY_ROUTE:
        commands |= film(*case)
    for i, options in enumerate(REFUSALS):
        source = camera(SINGLE, options)
        commands |= command(f"refusal{i}", "CAMERA_FOURCC=RGB3", source, "-f null -")
    source = camera(SINGLE, "-dmabuf_buffers 4")
    commands |= command(
        "no-rate", "CAMERA_LACKS=G_PARM", "-xerror", source, "-frames:v 9 -f null -"
    )
    source = camera(SINGLE, ONE_TO_LEND)
    maps = "-readrate 0.5 -f lavfi -i nullsrc=s=8x8:r=1,format=gray16,geq=X"
    graph = ["-lavfi", f"[0]{MAP}[v];[1]split[x][y];[v][x][y]remap_cuda"]
    commands |= command("slow-partner", "", source, maps, graph, "-t 3 -f null -")
    commands |= stitch("one-unplugged", 20, "-framerate 30", settings=unplug(MULTI))
    return boot(tmp_path_factory, commands)


def success(result):
    status, log, path = result
    assert status == 0, log[-4000:]
    return log, path


def filmed(path, number, size):
    """Each picture that the driver has handed over."""
    records = np.fromfile(f"{path}.{number}", [("time", "<i8"), ("bytes", "u1", size)])
    return records["time"], records["bytes"]


def places(pictures, among):
    """Where in the film each picture is.

    vivid writes a time and a number on each. On a busy machine it may write the same on two
    in a row, and those are taken in turn.
    """
    index = defaultdict(list)
    for place, picture in enumerate(among):
        index[picture.tobytes()].append(place)
    for alike in index.values():
        assert alike[-1] - alike[0] <= 1, "the filmed pictures cannot be told apart"

    found = []
    for picture in pictures:
        alike = index[picture.tobytes()]
        assert alike, "the camera filmed no such picture"
        found.append(alike.pop(0) if len(alike) > 1 else alike[0])
    return np.array(found)


def check_film(results, number, fourcc, pixels, pitch, route=""):
    log, path = success(results[f"{number}-{fourcc}-{pitch}{route}"])
    assert f"3 buffers of {pixels}" in log and f"by route {route or 'external'}" in log
    assert re.search(r"hits, [23] misses", log)

    # To FFmpeg's own reader, the padding is more pixels.
    size = pitch * H * (3 if pixels in ("nv12", "yuv420p") else 2) // 2
    pictures = filmed(path, number, size)[1]
    pictures.tofile(f"{path}.filmed")
    source = f"-f rawvideo -pixel_format {pixels} -video_size {pitch // BYTES.get(pixels, 4)}x{H}"
    graph = f"scale,format={result_of(pixels)},crop={W}:{H}:0:0,remap={LENS}"
    wanted = ffmpeg(source, f"-i {path}.filmed -vf {graph} -f rawvideo -", build=PLAIN).stdout
    wanted = np.frombuffer(wanted, np.uint8).reshape(len(pictures), -1)
    found = np.fromfile(f"{path}.raw", np.uint8).reshape(5, -1)
    assert (np.diff(places(found, wanted)) > 0).all()


def check_stitch(result, count, nb_buffers):
    """Return, for each camera, when its part of each frame was filmed."""
    log, path = success(result)
    frames = np.fromfile(f"{path}.raw", np.uint8).reshape(count, -1)
    luma, chroma = frames[:, : 160 * 32].reshape(count, 32, 160), frames[:, 160 * 32 :]
    u, v = np.moveaxis(chroma.reshape(count, 2, 32, 80), 1, 0)
    packed = np.stack([luma[..., ::2], u, luma[..., 1::2], v], 3).reshape(count, 2, 16, 320)

    times = []
    x, y, w, h = TEXT
    for number in (SINGLE, MULTI):
        when, pictures = filmed(path, number, RECORDED)
        text = pictures.reshape(-1, 32, 2 * W)[:, y : y + h, 2 * x : 2 * (x + w)]
        # Until the second camera has started, its part is black.
        start = (packed[:, number, :, ::2] == 16).all((1, 2)).argmin() if number else 0
        assert start < count // 2
        times.append(when[places(packed[start:, number], text)])
    assert (np.diff(times[0]) > 0).all() and (np.diff(times[1]) >= 0).all()

    calls = counts(path.with_suffix(".stats"))
    assert calls["cuImportExternalMemory"] <= 2 * nb_buffers and "cuCtxCreate_v2" not in calls
    # Three planes come down for each frame. So do the pictures that check the route, two a buffer.
    assert 0 < calls["cuMemcpy2DAsync_v2"] - 3 * calls["cuLaunchKernel"] <= 2 * (2 * nb_buffers + 8)
    return times[0][-len(times[1]) :], times[1]


@pytest.mark.parametrize("case", QUICK_FORMATS, ids=str)
def test_a_padded_picture_reaches_the_gpu(quick, case):
    check_film(quick, *case)


def test_a_camera_that_no_gpu_can_import_is_copied(quick):
    check_film(quick, *COPIED)


def test_a_slow_start_does_not_end_the_input(quick):
    log = success(quick["slow-start"])[0]
    assert "frame=    5" in log and "have been held" not in log


def test_two_cameras_are_stitched_by_one_command(quick):
    check_stitch(quick["rig"], 20, 4)


def test_a_slow_consumer_loses_frames_and_ends(quick):
    log = success(quick["slow"])[0]
    assert "Frames are not used as fast as they come" in log and "frame=    8" in log
    assert re.search(r"frames were delivered, and [1-9]\d* dropped", log)
    assert "have been held" not in log


def test_a_consumer_that_needs_too_many_frames_is_told(quick):
    status, log, _ = quick["hoard"]
    assert status and "2 of the 3 buffers have been held for 0.5 seconds" in log


def test_a_driver_that_cannot_export_is_named(quick):
    status, log, _ = quick["no-export"]
    assert status and "The driver 'vivid' cannot export its buffers as dma-bufs" in log


def test_without_the_option_nothing_is_exported(quick):
    log, path = success(quick["plain"])
    assert "rawvideo" in log and "drm_prime" not in log
    found = np.fromfile(f"{path}.raw", np.uint8).reshape(2, -1)
    assert list(places(found, filmed(path, SINGLE, W * H * 2)[1])) == [0, 1]


def test_ffmpeg_does_not_wait_for_a_frame_that_it_does_not_need(quick):
    success(quick["stalled"])


@pytest.mark.parametrize("name", UNPLUGGED)
def test_an_output_that_loses_its_last_camera_is_finished_and_fails(quick, name):
    status, log, path = quick[name]
    fails = UNPLUGGED[name][-1]
    assert "No such device" in log and ("has lost its last camera" in log) == fails
    assert status == (256 - errno.ENODEV if fails else 0), log[-4000:]

    # Only the trailer gives the file a duration.
    played = ffmpeg(f"-xerror -i {path}.mkv -fps_mode passthrough -f null -", build=PLAIN).log
    nb_frames = int(re.findall(r"frame= *(\d+)", played)[-1])
    assert "Duration: 00:" in played and (nb_frames >= 4 if fails else nb_frames == 30)


@pytest.mark.parametrize("case", map(slow, OTHER_FORMATS + BY_ROUTE), ids=str)
def test_every_format(thorough, case):
    check_film(thorough, *case)


@pytest.mark.slow
def test_cameras_that_are_not_synchronised_do_not_block(thorough):
    check_stitch(thorough["unsynced"], 20, 16)


@pytest.mark.slow
def test_a_rig_goes_on_without_an_unplugged_camera(thorough):
    log = success(thorough["one-unplugged"])[0]
    assert "The device has been unplugged" in log and "frame=   20" in log


@pytest.mark.slow
def test_waiting_for_another_input_does_not_end_a_cameras(thorough):
    assert "have been held" not in success(thorough["slow-partner"])[0]


@pytest.mark.slow
def test_a_format_that_cannot_be_exported_is_refused(thorough):
    for i, message in enumerate(REFUSALS.values()):
        status, log, _ = thorough[f"refusal{i}"]
        assert status and message in log


@pytest.mark.slow
def test_guessing_the_frame_rate_leaves_buffers_free(thorough):
    assert "Time per frame unknown" in success(thorough["no-rate"])[0]


@pytest.mark.slow
def test_the_manuals_commands(tmp_path):
    """As they are written, they run until they are stopped. Only the sanitized build has NVENC."""
    cameras = [{"model": "flat", "fov": 90, "yaw": yaw} for yaw in (-30, 30)]
    (tmp_path / "rig.yaml").write_text(json.dumps({"version": 1, "cameras": cameras}))
    (tmp_path / "lens.yaml").write_text("K: [500, 500, 320, 180]\nD: [-0.2, 0, 0, 0, 0]\n")
    one = manual.command("./ffmpeg -dmabuf 1 -i /dev/video0 -vf")
    two = manual.command("./ffmpeg -dmabuf 1 -i /dev/video0 -dmabuf")
    starved = one.replace("-dmabuf 1", f"-dmabuf 1 {ONE_TO_LEND}")
    written = {
        "one": (one, ""),
        "two": (two, ""),
        "refused": (one, ROUTES["copy"]),
        "corrupt": (one, "CUDASIM_CORRUPT=external,egl,gl"),
        "slow-encoder": (starved, "CUDASIM_SLOW=nvEncOpenEncodeSessionEx,nvEncEncodePicture"),
    }
    commands = {"files": ["cp ../rig.yaml ../lens.yaml ."]}
    for name, (text, settings) in written.items():
        env = f"timeout -s KILL 900 env CUDASIM_DEVICES=1 CUDASIM_STATS={name}.stats {settings}"
        commands[name] = [env, CHECK / "ffmpeg", shlex.split(text)[1:-1], f"-frames:v 3 {name}.mkv"]
    results = guest.boot(tmp_path, commands, timeout=2000)

    for name in written:
        status, log = results[name]
        assert status == 0 and "frame=    3" in log, log[-4000:]
        assert counts(tmp_path / f"out/{name}.stats")["cuLaunchKernel"] >= 3
        # The simulated NVENC's packets are the raw pictures, which are vivid's coloured bars.
        encoded = np.fromfile(tmp_path / f"out/{name}.mkv", np.uint8)
        assert encoded.size > 3 * W * H and encoded.std() > 20
        # At the default level, the log speaks of the route only if it is the slow one.
        told = re.search("by route copy.* Route external: .* Route egl: .* Route gl: ", log)
        assert bool(told) == ("by route" in log) == (name in ("refused", "corrupt"))


@pytest.mark.slow
def test_over_a_thousand_frames(tmp_path_factory):
    result = boot(tmp_path_factory, stitch("long", 1200, "-framerate 10"))["long"]
    first, second = check_stitch(result, 1200, 16)
    arrived = filmed(result[2], MULTI, RECORDED)[0]
    latest = arrived[np.searchsorted(arrived, first + 1_000_000 // 10 // 2, "right") - 1]
    # The second camera's latest frame is taken, unless the input has dropped it.
    delivered = int(re.search(r"in#1.* (\d+) frames were delivered", result[1])[1])
    assert len(first) > 1000 and len(set(latest[second != latest])) <= len(arrived) - delivered
