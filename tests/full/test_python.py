"""doc/python.md, against the installed package."""

import shutil
import sys

import pytest

import steps
from harness import counts, ffmpeg, run
from project import ROOT

INSTALL_PYAV, BUILD_FEED = steps.blocks("doc/python.md", "sh")
ON_CPU, ON_GPU, _ = steps.blocks("doc/python.md", "python")

SAVE_FRAMES = """
import sys
for frame in filtered("in.mp4", {}):
    sys.stdout.buffer.write(frame.to_ndarray(format="nv12").tobytes())
"""


@pytest.fixture(scope="module")
def pyav(installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pyav")
    probe = ["-c", "import sys; sys.exit(sys.version_info < (3, 12))"]
    found = filter(None, map(shutil.which, ["python3", "python3.12", "python3.13"]))
    recent = [path for path in found if not run([path], probe, check=False).returncode]
    run(recent[:1] or steps.from_conda("python=3.12", "bin/python"), "-m venv", folder)
    steps.slow("sh -ec", [f". bin/activate\n{INSTALL_PYAV}"], cwd=folder, CFLAGS="-O0")
    return folder / "bin/python"


def test_pyav_on_the_cpu(pyav, outside):
    script = ON_CPU + SAVE_FRAMES.format('[("remap", "calibration=lens.yaml")]')
    done = run(pyav, ["-c", script], cwd=outside, simulated=False)
    assert done.stdout == steps.expected(outside, steps.BY_CALIBRATION)


def test_pyav_on_the_gpu(pyav, outside):
    download = 'on_gpu + [("hwdownload",), ("format", "nv12")], gpu'
    script = ON_CPU + ON_GPU + "assert address and pitch >= 208" + SAVE_FRAMES.format(download)
    done = run(pyav, ["-c", script], cwd=outside, CUDASIM_STATS=outside / "stats")
    assert done.stdout == steps.expected(outside, "-vf format=nv12,remap=calibration=lens.yaml")
    assert counts(outside / "stats")["cuLaunchKernel"] == 60


@pytest.fixture
def lender(installed, outside):
    for name in ("doc/python/feed.c", "doc/python/feed.py", "tests/full/lender.py"):
        shutil.copy(ROOT / name, outside)
    run("sh -ec", [BUILD_FEED.replace("gcc", "gcc -Wall -Wextra -Werror")], cwd=outside)
    return lambda *parts, **options: run(
        [sys.executable], "lender.py", *parts, cwd=outside, **options
    )


@pytest.mark.parametrize("clip, pixels", [("h264", "nv12"), ("hevc10", "p010")])
def test_lending_a_context_and_a_stream(lender, outside, clips, clip, pixels):
    done = lender(clips[clip], "remap_cuda=calibration=lens.yaml", CUDASIM_STATS=outside / "stats")
    on_cpu = f"-vf format={pixels},setparams=chroma_location=left,remap=calibration=lens.yaml"
    assert done.stdout == ffmpeg("-i", clips[clip], on_cpu, "-f rawvideo -", cwd=outside).stdout
    calls = counts(outside / "stats")
    # The one push is the lender's own.
    assert calls["cuCtxPushCurrent_v2"] == 1 and calls["cuLaunchKernel"] == 30
    assert not {"cuCtxCreate_v2", "default_stream"} & set(calls)
    assert calls["host_waits"] < 15


@pytest.mark.parametrize(
    "video, filters, message",
    [
        ("absent.mp4", "null", "absent.mp4: No such file"),
        ("x.pfm", "null", "NVDEC cannot decode"),
        ("in.mp4", "remap_cuda", "one input and one output"),
        ("in.mp4", "hwdownload,format=nv12", "on the GPU"),
    ],
)
def test_the_feed_explains_bad_input(lender, video, filters, message):
    done = lender(video, filters, check=False)
    assert done.returncode == 1 and message in done.log
