"""Other configurations than the test build's: each compiles, links and works."""

import os
import re
import shlex
import shutil

import pytest

import manual
from building import version
from harness import CHECK, environment, run
from project import ROOT, TREE
from remap_only import PREFIX, Build
from shipping import dist
from steps import MAKE, configured, fate_tests, from_conda, slow

BARE = "--disable-everything --disable-doc --disable-debug --disable-ffprobe --disable-ffplay"
BARE += " --disable-avdevice --disable-swresample --disable-swscale"
QUICK = f"{BARE} --optflags=-O0"
SHARED = "--enable-shared --disable-static"
# What the FATE tests of remap need. Most also need scale, which is slow to compile.
REMAP = (
    "--enable-filter=remap,testsrc2,nullsrc,format,geq,setpts --enable-muxer=framecrc "
    "--enable-encoder=rawvideo,pcm_s16le --enable-protocol=pipe,file"
)
CUDA = (
    f"{REMAP} --enable-filter=remap_cuda,colorspace_cuda,hwmap,movie --enable-hwaccel=mjpeg_nvdec "
    "--enable-decoder=h264_cuvid --enable-encoder=h264_nvenc"
)
EVERYTHING = "cuda cuda_egl cuda_dmabuf remap_filter remap_cuda_filter"
FEATURES = {*EVERYTHING.split(), "shared", "cuda_nvcc"}


def build(name, flags, features, source=TREE):
    """Check that it has just these features, and that the series' files give no warning."""
    folder = configured(name, flags.split(), source)
    enabled = re.findall(r"^CONFIG_(\w+)=yes", (folder / "ffbuild/config.mak").read_text(), re.M)
    assert FEATURES & set(map(str.lower, enabled)) == set(features.split())
    log = slow(MAKE, "-C", folder, "all examples").log
    warned = re.findall(r"^src/(\S+?):\d+:\d+: warning.*", log, re.M)
    assert not [path for path in warned if (ROOT / path).exists()], log[-6000:]
    return folder


def libraries(folder):
    return os.pathsep.join([*map(str, folder.glob("lib*")), environment()["LD_LIBRARY_PATH"]])


def passes_its_tests(folder, *wanted, prefixes=("fate-cuda-", "fate-filter-remap-"), without=()):
    tests = [name for name in fate_tests(folder, prefixes) if name not in without]
    assert {f"fate-{name}" for name in wanted} <= set(tests)
    path = libraries(folder)
    slow(MAKE, "-k -C", folder, tests, simulated=True, LD_LIBRARY_PATH=path)


@pytest.mark.parametrize(
    "name, flags, features",
    [
        ("remap", "--disable-autodetect", "remap_filter"),
        ("remap_cuda", "--disable-egl --disable-libdrm", "cuda remap_cuda_filter"),
    ],
)
def test_one_filter_alone(name, flags, features):
    folder = build(f"only-{name}", f"{QUICK} {flags} --enable-filter={name}", features)
    assert b"calibration" in run(folder / "ffmpeg", f"-h filter={name}").stdout


def test_shared_without_cuda():
    folder = build("no-cuda", f"{QUICK} {SHARED} {CUDA} --disable-ffnvcodec", "shared remap_filter")
    passes_its_tests(folder, "filter-remap-map")
    exported = run("nm -D --defined-only", folder / "libavutil/libavutil.so").stdout
    assert b"av_hwdevice_ctx_set_cuda" in exported and b"av_cuda_image_from_gl" in exported


@pytest.mark.parametrize(
    "library, lost, kept",
    [("egl", "cuda_egl", "cuda-dmabuf-ring"), ("libdrm", "cuda_dmabuf", "cuda-image-textures")],
)
def test_shared_without(library, lost, kept):
    features = EVERYTHING.replace(lost, "shared")
    folder = build(f"no-{library}", f"{QUICK} {SHARED} {CUDA} --disable-{library}", features)
    passes_its_tests(folder, "cuda-remap-random", kept)


def test_small():
    small = Build("small", ["--enable-small"])
    small.make("ffmpeg")
    assert small.has("CONFIG_SMALL")
    small.passes_fate()
    assert re.search(r"all [1-9]\d+ tests passed", small.passes_checkasm())


def test_without_threads():
    """There is no ffmpeg then. So ffprobe runs FATE's graphs, and showinfo sums the frames."""
    flags = "--disable-pthreads --enable-ffprobe --enable-filter=showinfo"
    flags += " --enable-ffnvcodec --enable-cuda-llvm --enable-filter=remap_cuda"
    alone = Build("no-threads", flags.split())
    alone.make("ffprobe")
    assert not alone.has("HAVE_THREADS")
    programs = fate_tests(alone.folder, PREFIX)
    alone.make(*programs, "fate-cuda-borrow", "fate-cuda-remap-random", simulated=True)

    # That one is about ffmpeg, which rebuilds its graph.
    left_out = {*programs, "fate-filter-remap-resume"}
    graphs = [name for name in fate_tests(CHECK, PREFIX) if name not in left_out]
    assert programs and len(graphs) > 40
    recipes = run("make -s -n -C", CHECK, graphs, f"TARGET_PATH={alone.folder}").stdout.decode()
    calls = [shlex.split(line) for line in recipes.splitlines() if "fate-run.sh" in line]
    assert len(calls) == len(graphs)
    shutil.copytree(ROOT / "tests/remap", alone.folder / "tests/data/remap", dirs_exist_ok=True)
    for _, name, _, _, _, command, comparison, reference, *_ in calls:
        graph = shlex.split(command)[-1]
        log = alone.run("ffprobe", "-show_packets -f lavfi", [f"{graph},showinfo"]).log
        if comparison == "grep":
            assert reference in log, name
            continue
        reference = reference or TREE / "tests/ref/fate" / name.removeprefix("fate-")
        wanted = re.findall(r", 0x(\w{8})", (CHECK / reference).read_text())
        assert wanted and re.findall(r" checksum:(\w{8})", log.lower()) == wanted, name


def test_nvcc():
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not on the path")
    flags = f"{QUICK} {CUDA} --enable-nonfree --enable-cuda-nvcc --disable-cuda-llvm"
    folder = build("nvcc", flags, f"{EVERYTHING} cuda_nvcc")
    passes_its_tests(folder, "cuda-remap-random", prefixes=("fate-cuda-remap", "fate-cuda-color"))

    # The driver would do this when it loads them.
    for maker in (folder, CHECK):
        modules = list(maker.glob("libavfilter/remap/cuda/*.ptx"))
        assert modules
        for ptx in modules:
            run("ptxas -arch=sm_87 -o /dev/null", ptx)


def test_ffnvcodec_13():
    module = from_conda("ffnvcodec-headers=13.0", "lib/pkgconfig/ffnvcodec.pc")
    folder = build(
        "ffnvcodec13", f"{QUICK} {CUDA} --env=PKG_CONFIG_PATH={module.parent}", EVERYTHING
    )
    assert "conda/ffnvcodec-headers/" in (folder / "libavcodec/nvenc.d").read_text()
    # The simulated NVENC is version 12.1, which this build rightly refuses.
    encoding = [name for name in fate_tests(folder, "fate-cuda-") if "nvenc" in name]
    wanted = ("cuda-remap-random", "cuda-borrow", "cuda-dmabuf-ring")
    passes_its_tests(folder, *wanted, without=encoding)


def test_the_source_tarball(tmp_path):
    slow("make dist", cwd=ROOT)
    shutil.copy(next(dist.FOLDER.glob("*.tar.xz")), tmp_path)
    run("sh -ec", [manual.command("tar xf ffmpeg-")], cwd=tmp_path)
    (source,) = filter(os.path.isdir, tmp_path.iterdir())
    # Git drops the release's one empty folder.
    run("diff -r -x .git -x doxy -x VERSION", TREE, source)
    assert (source / "VERSION").read_text().strip() == version.number()
    command = manual.command("./configure --enable-libyaml")
    slow("sh -ec", [command.replace("./configure", f"./configure {QUICK} {REMAP}")], cwd=source)
    passes_its_tests(source, "filter-remap-map")
