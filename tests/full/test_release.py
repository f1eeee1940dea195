"""What worked with our last release still does: its manual's commands, its examples, its programs.

The release is taken from git's history and built, so that its pictures can be compared too.
"""

import json
import platform
import re
import shlex
import shutil
import sys

import cv2
import numpy as np
import OpenEXR
import pytest

import guest
import manual
import steps
from building import builds
from harness import environment, ffmpeg, run
from project import BUILD, ROOT
from test_maps import write_exr
from test_recipes import HEIGHT, WIDTH
from test_recipes import folder as scenes  # noqa: F401

RELEASE = "5e2ff28"
CHECKOUT = BUILD / f"full-checkout-{RELEASE}"
FLAGS = """
--disable-everything --disable-autodetect --disable-doc --disable-debug --disable-network
--disable-ffprobe --disable-swresample --disable-asm --optflags=-O0 --enable-shared --disable-static
--enable-ffnvcodec --enable-cuda-llvm --enable-nvdec --enable-nvenc --enable-egl --enable-libdrm
--enable-libyaml --enable-libxml2 --enable-zlib --enable-hwaccel=h264_nvdec --enable-parser=h264
--enable-decoder=exr,h264,mpeg4,pfm,rawvideo,wrapped_avframe --enable-indev=kmsgrab,v4l2
--enable-encoder=exr,h264_nvenc,hevc_nvenc,mpeg4,pfm,rawvideo,wrapped_avframe
--enable-demuxer=image2,mov,rawvideo --enable-muxer=image2,matroska,mp4,null,rawvideo
--enable-filter=extractplanes,format,hw*,movie,remap,remap_cuda,scale,sendcmd,split,xstack
--enable-protocol=file,pipe
""".split()  # noqa: SIM905
MODULES = "libavfilter libavformat libavcodec libavutil ffnvcodec egl glesv2"

if run(f"git cat-file -e {RELEASE}", cwd=ROOT, check=False, simulated=False).returncode:
    pytest.skip(f"this checkout's history lacks {RELEASE}", allow_module_level=True)


def released(*paths):
    """The text of those files of the release."""
    command = f"git grep -h -e '' {RELEASE} --"
    return run(command, list(paths), cwd=ROOT, simulated=False).stdout.decode()


MANUAL = released("README.md", "doc/*.md")
BLOCKS = manual.parse(MANUAL)
IN_PAGES = [command for block in BLOCKS if block.is_shell for command in block.pieces()]
IN_TEXI = re.findall(r"^\+(ffmpeg .*remap.*)", released("patches/*.patch"), re.M)
COMMANDS = [each for each in dict.fromkeys(IN_PAGES + IN_TEXI) if re.search(r"\bffmpeg -", each)]
(KMSGRAB,) = (each for each in COMMANDS if "kmsgrab" in each)
ON_CAMERAS = [each for each in COMMANDS if "/dev/video" in each]
ON_FILES = [each for each in COMMANDS if each not in (KMSGRAB, *ON_CAMERAS)]
# Where a command's in.mp4 is a video of another kind, words from the command and that video.
OTHER_INPUTS = {"[0:v:1]": "tracks.mp4", "300|300|480|320": "960x640.mp4"}
# For each file of tests/stored, the inputs and the options that use it.
STORED = {
    "calibration-1.json": ("-i 1280x720.mp4", "calibration={}"),
    "calibration-1-kitti.json": ("-i 1280x720.mp4", "calibration={}"),
    "motion-1-angles.csv": ("-i in.mp4", "calibration=lens.yaml:motion={}"),
    "motion-1-quaternion.csv": ("-i in.mp4", "calibration=lens.yaml:motion={}"),
    # A band without the corners of the mask, whose outline is only approximated.
    "rig-1.yaml": (
        "-i 320x120.mp4 -i 160x120.mp4",
        "rig={}:view=equirect:view_fov=180:size=180x40",
    ),
    "rig-1-plane.json": ("-i 120x100.mp4 -i 120x100.mp4", "rig={}"),
}


def installed(name, top):
    prefix = BUILD / f"full-{name}/prefix"
    folder = steps.configured(name, [*FLAGS, f"--prefix={prefix}"], top / "build/ffmpeg")
    steps.slow(steps.MAKE, "install -C", folder)
    return prefix


@pytest.fixture(scope="module")
def old():
    if not CHECKOUT.exists():
        run("git clone -q --no-checkout", ROOT, CHECKOUT)
    run(f"git checkout -q {RELEASE}", cwd=CHECKOUT)
    shutil.copytree(BUILD / "downloads", CHECKOUT / "build/downloads", dirs_exist_ok=True)
    steps.slow("make tree", cwd=CHECKOUT)
    return installed("release", CHECKOUT)


@pytest.fixture(scope="module")
def new():
    return installed("today", ROOT)


def libraries(prefix):
    return {"LD_LIBRARY_PATH": f"{prefix}/lib:{environment()['LD_LIBRARY_PATH']}"}


def headers(prefix):
    return {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig:{builds.FFNVCODEC}"}


@pytest.fixture(scope="module")
def folder(scenes):  # noqa: F811
    """Today's videos, with the files that the release's manual shows and the others it names."""
    for name, text in manual.files(MANUAL).items():
        (scenes / name).write_text(text)
    shutil.copy(scenes / "lens.yaml", scenes / "ost.yaml")
    (scenes / "fisheye.yaml").write_text("K: [150, 150, 159.5, 89.5]\nmodel: fisheye\nD: [0,0,0,0]")
    for size in ("120x100", "160x120", "320x120", "960x640", "1280x720"):
        options = f"-frames:v 1 -vf scale={size},setsar=1 -q:v 1 {size}.mp4"
        ffmpeg("-i in.mp4", options, cwd=scenes, build=builds.PLAIN)

    x, y = (cv2.imread(str(scenes / f"{c}.pfm"), cv2.IMREAD_UNCHANGED) for c in "xy")
    for name, values in {"grid_x": x, "grid_y": y}.items():
        cv2.imwrite(str(scenes / f"{name}.pfm"), values[::10, ::10])
    s, t = (x + 0.5) / WIDTH, 1 - (y + 0.5) / HEIGHT
    write_exr(scenes / "stmap.exr", {"R": s, "G": t, "B": 0 * s})
    write_exr(scenes / "lens.exr", {"forward.u": s, "forward.v": t})
    return scenes


def shell(command, folder, program, prefix):
    """With the ffmpeg of one installation and the libraries of another."""
    (folder / "ffmpeg").write_text(f'#!/bin/sh\nexec "{program}/bin/ffmpeg" -y "$@"\n')
    (folder / "ffmpeg").chmod(0o755)
    path = f"{folder}:{environment()['PATH']}"
    return run("sh -ec", [command], cwd=folder, PATH=path, **libraries(prefix)).stdout


def result(command, folder, program, prefix):
    """Run it as it is written. Return what it makes, before any lossy encoding, in 8-bit levels."""
    shell(command, folder, program, prefix)
    start, _, name = command.rpartition(" ")
    if name.endswith(".exr"):
        return OpenEXR.File(str(folder / name)).parts[0].channels.popitem()[1].pixels * 255
    if name.endswith(".pfm"):
        return cv2.imread(str(folder / name), cv2.IMREAD_UNCHANGED)
    if name.endswith(".raw"):
        return np.fromfile(folder / name, "<f4") * 64
    # The simulated NVENC's packets are the raw pictures.
    raw = "-f rawvideo -" if "nvenc" in command else steps.NV12
    return np.frombuffer(shell(f"{start} {raw}", folder, program, prefix), "u1")


def gives_the_same_pictures(command, folder, old, new):
    # The release's kernels gave the bytes of its CPU filter.
    before = result(manual.on_the_cpu(command), folder, old, old).astype("f4")
    for program in (old, new):
        now = result(command, folder, program, new).astype("f4")
        assert now.shape == before.shape and before.std() > 5
        # Each may be 1/64 pixel from the true position.
        assert cv2.PSNR(now, before) > 50


def test_the_commands_were_found():
    assert (len(ON_FILES), len(ON_CAMERAS)) == (49, 2)
    assert set(STORED) == {path.name for path in ROOT.glob("tests/stored/*")}


def test_its_program_loads_the_libraries_that_it_is_given(old, new):
    loaded = run("ldd", old / "bin/ffmpeg", **libraries(new)).stdout.decode()
    assert f"=> {new}/lib/libavfilter" in loaded and str(old) not in loaded


@pytest.mark.parametrize("command", ON_FILES)
def test_a_command_gives_the_same_pictures(old, new, folder, command):
    source = next((name for words, name in OTHER_INPUTS.items() if words in command), "in.mp4")
    command = command.replace("-i in.mp4", f"-i {source}")
    gives_the_same_pictures(command, folder, old, new)


@pytest.mark.parametrize("name", STORED)
def test_a_stored_file_gives_the_same_pictures(old, new, folder, name):
    (folder / name).write_text(released(f"tests/stored/{name}"))
    inputs, options = STORED[name]
    command = f"ffmpeg {inputs} -lavfi remap={options.format(name)} out.mp4"
    gives_the_same_pictures(command, folder, old, new)


def test_its_converter_writes_what_today_reads(old, new, folder):
    (command,) = (each for each in IN_PAGES if each.startswith("remap-calibration "))
    straight = "ffmpeg -i in.mp4 -vf remap=calibration=converted.json out.mp4"
    for converter in (CHECKOUT / "python/remap_calibration.py", ROOT / "python/remap-calibration"):
        (folder / "converted.json").unlink(missing_ok=True)
        run([sys.executable], "-B", converter, command.split()[1:], cwd=folder)
        gives_the_same_pictures(straight, folder, old, new)


@pytest.fixture(scope="module", params=["built then", "built now"])
def examples(request, old, new, tmp_path_factory):
    """The release's sources, compiled and linked against its own libraries or against today's."""
    prefix = old if request.param == "built then" else new
    flags = run("pkg-config --cflags --libs", MODULES, **headers(prefix)).stdout.decode()
    path = tmp_path_factory.mktemp("examples")
    for source in CHECKOUT.glob("doc/examples/*.c"):
        run("gcc -Wall -Werror -o", path / source.stem, source, flags, **libraries(prefix))
    return path


def test_the_examples_that_read_files(examples, new, outside):
    folder = outside

    def output(name, arguments):
        run(examples / name, arguments, cwd=folder, **libraries(new))
        return (folder / "out.raw").read_bytes()

    remapped = output("cuda_decode_remap", "in.mp4 x.pfm y.pfm out.raw")
    assert remapped == steps.expected(folder, steps.BY_MAPS)

    wall = ffmpeg("-i in.mp4 -i in.mp4 -lavfi xstack", steps.NV12, cwd=folder, build=builds.PLAIN)
    assert output("cuda_multi_stream", "out.raw in.mp4 in.mp4") == wall.stdout

    ffmpeg("-i in.mp4 -pix_fmt rgba -f rawvideo in.rgba", cwd=folder)
    source = "-f rawvideo -pix_fmt rgba -s 208x150 -i in.rgba"
    wanted = ffmpeg(source, steps.BY_MAPS, "-f rawvideo -", cwd=folder).stdout
    assert output("cuda_gl_remap", "208x150 in.rgba x.pfm y.pfm out.raw") == wanted


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the virtual machine is x86-64")
def test_the_camera_example_and_the_commands_for_devices(examples, old, new, tmp_path):
    rows, columns = np.indices((180, 320), "f4")
    for name, values in {"x": 319 - columns, "y": rows}.items():
        cv2.imwrite(str(tmp_path / f"{name}.pfm"), values)
    env = ["env", f"CUDASIM_PCI={guest.DISPLAY_ADDRESS}"]
    env += [f"{name}={value}" for name, value in libraries(new).items()]
    cameras = [{"model": "flat", "fov": 90, "yaw": yaw} for yaw in (-30, 30)]
    (tmp_path / "rig.yaml").write_text(json.dumps({"version": 1, "cameras": cameras}))
    (tmp_path / "lens.yaml").write_text("K: [500, 500, 320, 180]\nD: [-0.2, 0, 0, 0, 0]\n")
    commands = {"files": ["cp ../x.pfm ../y.pfm ../rig.yaml ../lens.yaml ."]}
    for name, command in zip(["grab", "one", "two"], [KMSGRAB, *ON_CAMERAS], strict=True):
        # As it is written, it runs until it is stopped.
        arguments = [*shlex.split(command)[1:-1], "-frames:v", "3", f"{name}.mkv"]
        commands[name] = [env, "CUDASIM_DEVICES=1", old / "bin/ffmpeg", arguments]
    # This is last, since the camera keeps the format that it sets.
    example = examples / "cuda_v4l2_remap"
    commands["camera"] = [env, example, "/dev/video0 320x180 x.pfm y.pfm out.raw"]
    for status, log in guest.boot(tmp_path, commands).values():
        assert status == 0, log[-4000:]

    # Each frame as it was filmed, and then mirrored.
    luma = np.fromfile(tmp_path / "out/out.raw", "u1").reshape(12, 2, 270, 320)[:, :, :180]
    assert luma.std() > 10 and (luma[:, 0, :, ::-1] == luma[:, 1]).all()
    listing = ffmpeg("-i", tmp_path / "out/grab.mkv", "-f framecrc -", build=builds.PLAIN).stdout
    assert b"320x180" in listing and listing.count(b"\n0,") == 3
    for name in ("one", "two"):
        # The simulated NVENC's packets are the raw pictures, which are vivid's coloured bars.
        encoded = np.fromfile(tmp_path / f"out/{name}.mkv", "u1")
        assert encoded.size > 3 * 320 * 180 and encoded.std() > 20


@pytest.mark.parametrize("package", ["its own", "today's"])
def test_its_python_program(new, outside, package):
    """It is the release's test of its manual, which reads frames as a framework would."""
    source = (CHECKOUT if package == "its own" else ROOT) / "python"
    shutil.copytree(source, outside / "python", ignore=shutil.ignore_patterns("*.so"))
    install = "-m pip install --no-deps --target site ./python"
    steps.slow([sys.executable], install, cwd=outside, **headers(new))
    (outside / "lender.py").write_text(released("tests/full/lender.py"))
    arguments = "-B lender.py in.mp4 remap=calibration=lens.yaml other"
    done = run([sys.executable], arguments, cwd=outside, PYTHONPATH="site", **libraries(new))
    how = "-vf format=nv12,setparams=chroma_location=left,remap=calibration=lens.yaml"
    assert done.stdout == steps.expected(outside, how)


def test_its_options_keep_their_types_and_defaults(old, new):
    def options(prefix, name):
        listing = run(prefix / "bin/ffmpeg", f"-h filter={name}", **libraries(prefix)).stdout
        rows = re.findall(r"^ +(\w+) +<(\w+)>.*?(\(default .*\))?$", listing.decode(), re.M)
        return {option: (kind, default) for option, kind, default in rows}

    for name in ("remap", "remap_cuda"):
        before, now = options(old, name), options(new, name)
        assert len(before) > 40
        # view is unset by default, which means flat as before.
        assert {key for key in before if before[key] != now.get(key)} == {"view"}
        assert now["view"][0] == before["view"][0]


def test_no_version_goes_back(old, new):
    def version(prefix, library):
        number = run("pkg-config --modversion", library, **headers(prefix)).stdout
        return [int(part) for part in number.split(b".")]

    for path in old.glob("lib/pkgconfig/*.pc"):
        assert version(new, path.stem) >= version(old, path.stem), path.stem


def test_its_make_targets_are_still_there():
    def targets(makefile):
        return set(" ".join(re.findall(r"^OWN +[:+]= (.*)", makefile, re.M)).split())

    assert (
        {"check", "demo"}
        < targets(released("Makefile"))
        <= targets((ROOT / "Makefile").read_text())
    )
