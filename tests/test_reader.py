"""The Python package, on the libraries of build/check. The cases are in package/."""

import shutil
import sysconfig
from functools import partial

import pytest

import reading
from harness import CHECK, counts, ffmpeg, run, slow
from project import ROOT

BOTH = ["cpu", "cuda"]


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """The variables with which Python finds it."""
    folder = shutil.copytree(ROOT / "python", tmp_path_factory.mktemp("package") / "python")
    flags = f"-Wextra -Werror -isystem {sysconfig.get_path('include')} -shared -fPIC -Wl,-Bsymbolic"
    (folder / "mak").write_text(
        f"module:\n\t$(CC) -O1 -g -Wall {flags} -isystem . -isystem src $(LDFLAGS) "
        f"-o {folder}/ffmpeg_guest/_native.abi3.so {folder}/ffmpeg_guest/*.c $(FF_EXTRALIBS)\n"
    )
    run("make -f Makefile -f", folder / "mak", "module -C", CHECK)
    sanitizer = run("gcc -print-file-name=libasan.so").stdout.decode().strip()
    # Python does not free all that it has.
    return {"PYTHONPATH": folder, "LD_PRELOAD": sanitizer, "ASAN_OPTIONS": "detect_leaks=0"}


@pytest.fixture(scope="module")
def case(package, clips, tmp_path_factory):
    """It comes after clips, which makes the simulator forget all videos."""
    return partial(
        reading.run_case, reading.make_files(tmp_path_factory.mktemp("files")), **package
    )


@pytest.mark.parametrize(
    "device, name",
    [
        *(
            ("cpu", name)
            for name in ("open.mp4", "variable.mkv", "hevc.mp4", "raw.h264", "cut.mp4")
        ),
        ("cuda", "open.mp4"),
        *(slow("cuda", name) for name in ("variable.mkv", "hevc.mp4", "raw.h264", "cut.mp4")),
    ],
)
def test_any_frame_is_the_one_that_reading_in_order_gives(case, device, name):
    case("videos any_frame", device, name)


@pytest.mark.slow
@pytest.mark.parametrize(
    "how",
    [
        "-c:v libx264 -x264-params intra-refresh=1:keyint=10:bframes=0",
        "-c:v libx264 -flags +ildct -g 10",
        "-c:v libx265 -x265-params keyint=10:temporal-layers=1:b-adapt=0",
        "-c:v libx265 -x265-params keyint=10:min-keyint=10:scenecut=0:open-gop=0:radl=2",
        f"{reading.OPEN_GOP} -movflags frag_keyframe",
        # Its B-frames lose the timestamps that put them in order.
        "-i raw.h264 -map 1 -c copy",
    ],
)
def test_clips_that_are_hard_to_seek_in(case, tmp_path, how):
    ffmpeg(reading.SOURCE, how, tmp_path / "hard.mp4", cwd=case.args[0])
    case("videos every_frame_after_a_seek cpu", tmp_path / "hard.mp4")


@pytest.mark.parametrize("device", BOTH)
@pytest.mark.parametrize(
    "name",
    [
        *("batches_are_dense_blocks", "times", "bad_requests", "kinds_of_source", "a_rig"),
        *("filters_with_a_memory", "commands", "no_other_files_geometry", "upright"),
        *("the_same_with_any_filters", "views_are_one_block", "crops_have_the_sources_detail"),
        *("crops_of_any_number", "maps", "batches_are_rendered_in_place"),
    ],
)
def test_video(case, name, device):
    case("videos", name, device)


@pytest.mark.parametrize(
    "name", ["demuxer_options", "a_bad_packet", "forked_workers", "a_stalled_pipe"]
)
def test_video_on_the_cpu(case, name):
    case("videos", name, "cpu")


@pytest.mark.parametrize("how", ["own", "default", "per-thread", "other", "jax", "copy"])
def test_no_framework_reads_a_frame_that_is_being_overwritten(case, tmp_path, how):
    case("videos every_framework_is_safe cuda", how, CUDASIM_STATS=tmp_path / "stats")
    calls = counts(tmp_path / "stats")
    assert ("cuCtxSynchronize" in calls) == (how in ("other", "jax"))
    assert ("default_stream" in calls) == (how in ("default", "per-thread"))
    # The only copies are those of the decoder, one for each plane.
    assert calls["cuMemcpy2DAsync_v2"] == 2 * 40


def test_a_phones_clip_takes_one_launch(case, tmp_path):
    case("videos one_frame cuda turned90.mp4", CUDASIM_STATS=tmp_path / "stats")
    assert counts(tmp_path / "stats")["cuLaunchKernel"] == 1


def test_crops_take_one_copy_for_each_plane(case, tmp_path):
    case("videos crops_of_one_frame cuda", CUDASIM_STATS=tmp_path / "stats")
    assert counts(tmp_path / "stats")["cuMemcpy3DAsync_v2"] == 3


def test_a_copy_is_one(case):
    case("videos a_copy_is_one cuda")


def test_many_files_load_the_modules_and_survey_the_map_once(case, tmp_path):
    for count in (1, 4):
        case(f"videos many_files cuda {count}", CUDASIM_STATS=tmp_path / str(count))
    one, four = counts(tmp_path / "1"), counts(tmp_path / "4")
    assert one["cuModuleLoadData"] == four["cuModuleLoadData"]
    assert four["cuLaunchKernel"] < 4 * one["cuLaunchKernel"]


@pytest.mark.parametrize(
    "name, device",
    [
        *(("eight_feeds", device) for device in BOTH),
        *((name, "cpu") for name in ("no_feed_at_all", "a_file_plays_at_its_rate")),
        ("a_stalled_connection", "cpu"),
        slow("a_slow_user_gets_the_newest", "cpu"),
        slow("a_slow_decoder_drops_its_backlog", "cpu"),
        slow("a_camera_that_is_slower_than_it_says_loses_no_frames", "cpu"),
        *(slow("a_stalled_feed_is_opened_again", device) for device in BOTH),
    ],
)
def test_live(case, name, device):
    case("live", name, device)
