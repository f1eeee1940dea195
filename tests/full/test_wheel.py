"""The wheel, installed outside the checkout by each Python, and beside other FFmpegs."""

import os
import pty
import re
import subprocess
import zipfile

import numpy as np
import pytest

import manual
import steps
import usage
from building import version
from harness import counts, environment, ffmpeg, run
from project import ROOT
from shipping import dist

BUILD_IT, INSTALL_IT = manual.command("make wheel && pip").split(" && ")
LENS = "remap=calibration=lens.yaml"
TENSOR = f"{LENS}:size=64x64:fit=letterbox:out_format=gbrpf32le:mean=0.5:std=0.25"
OURS = f"""
import sys, ffmpeg_guest
for frame in ffmpeg_guest.frames("in.mp4", "{TENSOR}"):
    sys.stdout.buffer.write(frame.tobytes())
"""
# Each decodes with an FFmpeg of its own.
OTHERS = """
import av, cv2, torchcodec.decoders
assert len(list(av.open("in.mp4").decode(video=0))) == 30
assert cv2.VideoCapture("in.mp4", cv2.CAP_FFMPEG).read()[1].shape == (150, 208, 3)
assert torchcodec.decoders.VideoDecoder("in.mp4")[29].shape == (3, 150, 208)
"""


@pytest.fixture(scope="module")
def wheel():
    steps.slow(BUILD_IT, cwd=ROOT)
    return next(dist.FOLDER.glob("*.whl"))


def venv(python, folder, *options):
    run([python], "-m venv", *options, folder / "venv", simulated=False)
    return folder / "venv/bin"


def installed(python, folder, *options):
    programs = venv(python, folder, *options)
    steps.slow("sh -ec", [f". {programs}/activate\n{INSTALL_IT}"], cwd=ROOT)
    return programs


def gives_the_tensor(programs, folder, script=OURS):
    frames = ffmpeg("-i in.mp4 -vf", TENSOR, "-f rawvideo -", cwd=folder).stdout
    wanted = np.frombuffer(frames, "<f4").reshape(30, 3, 64, 64)[:, [2, 0, 1]].tobytes()
    # No compiler or other FFmpeg is on this path.
    done = run(programs / "python", ["-c", script], cwd=folder, simulated=False, PATH=programs)
    assert done.stdout == wanted


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    return installed("/usr/bin/python3", tmp_path_factory.mktemp("wheel"))


def test_its_name_and_size(wheel):
    name = rf"ffmpeg_guest-{re.escape(version.number())}-cp39-abi3-manylinux_2_3[45]_x86_64\.whl"
    assert re.fullmatch(name, wheel.name) and wheel.stat().st_size < 60e6


def test_it_takes_only_the_c_and_cpp_libraries_and_zlib_from_the_machine(programs):
    packages = next(programs.parent.glob("lib/*/site-packages"))
    ours = [*packages.glob("ffmpeg_guest_programs/ff*"), *packages.glob("ffmpeg_guest/*.so")]
    listing = run("ldd", ours, simulated=False).stdout.decode()
    found = re.findall(r"(\S+)\.so\S* => (\S+)", listing)
    outside = {name for name, path in found if not path.startswith(str(packages))}
    assert len(ours) == 3 and outside <= {"libc", "libm", "libz", "libgcc_s", "libstdc++"}


def test_it_has_a_notice_for_each_library(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        text = archive.read(next(name for name in names if "NOTICES" in name)).decode()
    held = re.findall(r"\.libs/lib([a-zA-Z]+)", "\n".join(names))
    contents = text.partition("=")[0].lower()
    elsewhere = {"hogweed": "nettle", "SvtAv": "svt-av1"}
    others = [elsewhere.get(name, name) for name in held if not name.startswith(("av", "sw"))]
    assert len(others) > 12
    assert [name for name in [*others, "xml2", "ffnvcodec"] if name not in contents] == []
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in text and "Cisco" in text and "NVIDIA" in text


def test_the_commands(programs, outside):
    program = programs / "ffmpeg-guest"
    usage.is_lgpl(program, outside)
    assert (
        b"width=208" in run(programs / "ffprobe-guest", "-show_streams", outside / "in.mp4").stdout
    )
    converted = run(programs / "remap-calibration", ROOT / "tests/calibrations/numpy.npz")
    assert b'"mtx": [[911.25' in converted.stdout
    steps.does_the_main_job(program, outside)
    usage.opens_https(program, outside)
    usage.does_ordinary_work(program, outside)


def test_openh264_is_quiet_and_names_its_limits(programs, tmp_path):
    def encode(size):
        arguments = f"-y -v warning -f lavfi -i testsrc=s={size}:d=0.04 out.mp4"
        return run(programs / "ffmpeg-guest", arguments, cwd=tmp_path, check=False)

    largest, larger = encode("4096x2304"), encode("5760x2880")
    assert (largest.returncode, largest.log) == (0, "")
    assert larger.returncode and "an encoder such as libsvtav1" in larger.log
    for size in ("321x180", "320x181"):
        odd = encode(size)
        assert odd.returncode and f"{size} is odd" in odd.log


def test_frames_on_the_simulator(programs, outside):
    lender = [ROOT / "tests/full/lender.py", "in.mp4", LENS, "own"]
    done = run(programs / "python", lender, cwd=outside, CUDASIM_STATS=outside / "stats")
    assert done.stdout == steps.expected(
        outside, f"-vf format=nv12,setparams=chroma_location=left,{LENS}"
    )
    assert counts(outside / "stats")["cuLaunchKernel"] >= 30


@pytest.mark.parametrize("release", ["3.9", "3.10", "3.11", "3.12", "3.13", "3.14"])
def test_each_python(wheel, outside, release):
    python = steps.from_conda(f"python={release}", "bin/python", name=f"python{release}")
    gives_the_tensor(installed(python, outside), outside)


def test_beside_pyav_opencv_and_torchcodec(wheel, outside):
    python = steps.from_conda("torchcodec=0.10 python=3.12 pip", "bin/python")
    programs = installed(python, outside, "--system-site-packages")
    steps.slow(programs / "pip", "install av==19.1.0 opencv-python-headless==4.13.0.92")
    for script in (OTHERS + OURS + OTHERS, "import ffmpeg_guest" + OTHERS + OURS):
        gives_the_tensor(programs, outside, script)


def test_no_call_reaches_a_stock_ffmpeg_of_the_same_version(wheel, outside):
    """Its symbols are made global, as they are in a program that links it and embeds Python."""
    python = steps.from_conda(steps.CONDA_FFMPEG, "bin/python")
    stock = python.parent.parent / "lib/libavdevice.so"
    script = f"import ctypes\nctypes.CDLL('{stock}', ctypes.RTLD_GLOBAL){OURS}"
    gives_the_tensor(installed(python, outside), outside, script)


def from_git(programs):
    command = manual.command("pip install git+file://").replace("$PWD", str(ROOT))
    return ["sh", "-ec", f". {programs}/activate\n{command}"]


def on_a_terminal(command, folder):
    """What the command shows there."""
    child, terminal = pty.fork()
    if not child:
        os.chdir(folder)
        os.execvpe(command[0], command, environment(simulated=False))
    # cat ends with an error when the terminal is closed.
    shown = subprocess.run("cat", stdin=terminal, capture_output=True).stdout.decode()
    os.close(terminal)
    assert not os.waitpid(child, 0)[1], shown[-6000:]
    return shown


def test_pip_builds_it_from_git_in_conda(outside):
    python = steps.from_conda(steps.CONDA_FFMPEG, "bin/python")
    programs, prefix = venv(python, outside), python.parent.parent
    activated = ["env", f"PATH={prefix}/bin:{os.environ['PATH']}", f"LDFLAGS=-L{prefix}/lib"]
    activated += [f"PKG_CONFIG_PATH={prefix}/lib/pkgconfig"]
    assert "Compiled 2000 of" in on_a_terminal([*activated, *from_git(programs)], outside)
    gives_the_tensor(programs, outside)
    usage.has_our_version(programs / "ffmpeg-guest", outside)
    usage.corrects_a_lens_and_makes_a_tensor(programs / "ffmpeg-guest", outside)


def test_pip_names_the_missing_packages(tmp_path):
    command = from_git(venv("/usr/bin/python3", tmp_path))
    done = run(command, simulated=False, check=False, PKG_CONFIG_LIBDIR=tmp_path)
    assert done.returncode and re.search(r"apt-get install .*libopenh264-dev", done.log)
    assert "Traceback" not in done.log
