"""aarch64 under QEMU's user mode, and the kernels for Jetson's GPUs."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from bench import wheels
from bench.arm import CASES, count
from building import arm
from harness import CHECK, ffmpeg, run
from project import BUILD, ROOT, TREE
from steps import MAKE, configured, fate_tests, slow

SIMULATOR = BUILD / "arm-cudasim"
ENOTTY = SIMULATOR / "enotty.so"
GUEST = {
    "QEMU_SET_ENV": f"LD_PRELOAD={ENOTTY}",
    "LD_LIBRARY_PATH": SIMULATOR,
    "LIBGL_DRIVERS_PATH": arm.LIBRARIES / "dri",
    "GBM_BACKENDS_PATH": arm.LIBRARIES / "gbm",
}
VIEWS = [
    "model=pinhole:camera_matrix=500|500|319.5|179.5:distortion=-0.25|0.05|0.001|0.002:roll=1",
    "model=fisheye:fov=190:yaw_expr=17*n:pitch=9:roll=30:antialias=0",
    "model=equirect:yaw_expr=170+7*n:pitch=60",
    "model=dfisheye:fov=200:view=equirect:match_exposure=1",
]


@pytest.fixture(scope="module")
def build():
    slow(arm.make("ffmpeg"))
    config = (arm.FOLDER / "config.h").read_text()
    for feature in ("HAVE_NEON", "CONFIG_CUDA_EGL", "CONFIG_CUDA_DMABUF"):
        assert f"{feature} 1" in config
    return arm.FOLDER


@pytest.fixture(scope="module")
def simulator(build, clips):
    """The simulated NVDEC knows the host's clips, which another encoder need not reproduce."""
    settings = {"CROSS": arm.CROSS, "OUT": SIMULATOR}
    settings["EGL"] = arm.LIBRARIES / "libEGL.so"
    slow(MAKE, "driver -C", ROOT / "tests/cudasim", [f"{k}={v}" for k, v in settings.items()])
    run(f"{arm.CROSS}gcc -Wall -Werror -shared -fPIC -o", ENOTTY, ROOT / "tests/full/enotty.c")
    run("mkdir -p", build / "tests/data")
    run("cp", list(clips.values()), build / "tests/data")


def test_fate_of_remap(build):
    tests = fate_tests(build, "fate-filter-remap-")
    assert tests == fate_tests(CHECK, "fate-filter-remap-") and len(tests) > 40
    slow(arm.make("-k", *tests))


@pytest.mark.parametrize(
    "test, source",
    [
        *(("vf_remap", "vf_remap"), ("vf_remap_resize", "vf_remap_resize")),
        *(("vf_remap_map", "remap_map"), ("vf_remap_mesh", "remap_mesh")),
    ],
)
def test_checkasm(build, test, source):
    slow(arm.make("checkasm"))
    objects = list(build.glob(f"libavfilter/aarch64/{source}_neon.o"))
    functions = re.findall(rb" T ff_", run(f"{arm.CROSS}nm", objects).stdout)
    for seed in range(1, 21):
        done = run(arm.QEMU, build / "tests/checkasm/checkasm", f"--test={test} {seed}")
        assert f"all {len(functions)} tests passed" in done.log + done.stdout.decode()


def test_cuda(build, simulator):
    tests = fate_tests(build, "fate-cuda-")
    # This build has neither Vulkan nor libvmaf.
    missing = set(fate_tests(CHECK, "fate-cuda-")) - set(tests)
    assert len(tests) > 100 and all(re.search("derive|vmaf|vulkan", name) for name in missing)
    slow(arm.make("-k", *tests), simulated=True, **GUEST)


@pytest.mark.parametrize("layout", ["yuv420p", "nv12", "bgr0"])
@pytest.mark.parametrize("view", VIEWS)
def test_the_same_bytes_as_on_the_host(build, simulator, view, layout):
    source = f"-nostdin -f lavfi -i testsrc2=s=640x360:d=0.12,format={layout}"
    output = "-f rawvideo -"
    wanted = ffmpeg(source, "-vf", [f"remap={view}"], output).stdout
    assert len(set(wanted)) > 100

    on_gpu = f"-init_hw_device cuda -vf hwupload,remap_cuda={view},hwdownload,format={layout}"
    for how in (f"-vf remap={view}", f"-cpuflags 0 -vf remap={view}", on_gpu):
        same = run(arm.QEMU, build / "ffmpeg", source, how, output, **GUEST).stdout == wanted
        assert same, how


def test_clang_fuses_no_product_with_a_sum():
    """It would by default, unlike GCC. This also gives the assembly to its assembler."""
    flags = ["--disable-everything", "--disable-autodetect", "--enable-filter=remap"]
    flags += [*arm.TARGET, "--cc=clang --target=aarch64-linux-gnu", "--optflags=-O1"]
    folder = configured("arm-clang", flags)
    sources = [
        *TREE.glob("libavfilter/remap/**/*.c"),
        *TREE.glob("libavfilter/aarch64/*remap*_*n.S"),
    ]
    objects = [str(p.relative_to(TREE).with_suffix(".o")) for p in sources if "cuda" not in p.parts]
    slow(MAKE, "-C", folder, objects)
    code = run(f"{arm.CROSS}objdump -d", objects, cwd=folder).stdout
    assert b"\tfmul\t" in code and not re.findall(rb"\tfn?m(?:add|sub|la|ls)\t", code)


@pytest.mark.parametrize("name", CASES)
def test_neon_runs_a_quarter_of_the_instructions(build, tmp_path, name):
    plain, neon = count(CASES[name], tmp_path)
    assert 1 < neon <= plain / 4


@pytest.mark.parametrize("gpu", ["sm_53", "sm_87"])
def test_the_kernels_compile(build, gpu):
    """The driver does this when it loads them. CUDA 13 no longer knows Nano's GPU."""
    wheels.install(BUILD / "nvidia-11", "nvidia-cuda-nvcc-cu11", "11.8.89")
    ptxas = BUILD / "nvidia-11/nvidia/cuda_nvcc/bin/ptxas"
    modules = list(build.glob("libavfilter/remap/cuda/*.ptx"))
    assert len(modules) >= 70
    for module in modules:
        # CUDA 10.2 reads up to this version of PTX.
        assert float(re.findall(r"^\.version (.+)", module.read_text(), re.M)[0]) <= 6.5
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda module: slow(ptxas, f"-arch={gpu} -o /dev/null", module), modules))
