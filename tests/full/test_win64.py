"""Win64, built by MinGW and run by Wine. The simulated driver is nvcuda.dll there."""

import re
import shutil

import pytest

from building import builds, cross
from harness import CHECK, FAULT, counts, run
from project import BUILD, ROOT
from remap_only import VIEWS, Build
from steps import MAKE, WINE_SETTINGS, fate_tests, from_conda, slow

DLLS = BUILD / "win64-dlls"
WINE = ["env", *WINE_SETTINGS, f"WINEPATH={DLLS}", "wine"]

LEAK = """
int cuInit(unsigned flags), cuCtxCreate_v2(void **context, unsigned flags, int device);
int main(void) { void *context; return cuInit(0) || cuCtxCreate_v2(&context, 0, 0); }
"""


def reader_flags():
    """conda-forge's DLLs, without its copy of Microsoft's C library: Wine has its own."""
    DLLS.mkdir(exist_ok=True)
    yaml = from_conda("yaml=0.2.5", "Library/bin/yaml.dll", "win-64").parent
    xml = from_conda("libxml2=2.13", "Library/bin/libxml2.dll", "win-64").parent
    of_xml = [xml / f"{name}.dll" for name in ("libxml2", "iconv", "charset", "zlib")]
    for dll in (yaml / "yaml.dll", *of_xml):
        shutil.copy(dll, DLLS)
    for module, library, home in (("yaml-0.1", "yaml", yaml), ("libxml-2.0", "xml2", xml)):
        include = home.parent / "include"
        (DLLS / f"{module}.pc").write_text(
            f"Name: {module}\nDescription:\nVersion: 0\nLibs: -L{DLLS} -l{library}\n"
            f"Cflags: -I{include} -I{include}/libxml2\n"
        )
    return ["--pkg-config=pkg-config", f"--env=PKG_CONFIG_PATH={DLLS}:{builds.FFNVCODEC}"]


@pytest.fixture(scope="module")
def build(wine):
    flags = [*cross.WIN64, *reader_flags(), "--enable-w32threads"]
    flags += ["--enable-ffnvcodec", "--enable-cuda-llvm", "--enable-filter=remap_cuda"]
    build = Build("win64", flags, WINE)
    build.make("ffmpeg.exe")
    return build


@pytest.fixture(scope="module")
def simulator(build):
    """FFmpeg looks for the driver only beside the program and among the system's DLLs."""
    slow(MAKE, "windows -C", ROOT / "tests/cudasim", [f"CROSS={cross.MINGW}", f"OUT={DLLS}"])
    driver = BUILD / "wine/drive_c/windows/system32/nvcuda.dll"
    shutil.copy(DLLS / "nvcuda.dll", driver)
    yield
    # The step `windows` uses the same Wine as a machine with no driver.
    driver.unlink()


def test_fate_of_remap(build):
    build.passes_fate()


def test_checkasm(build):
    """It finds the registers that Win64 has a function preserve, and Linux does not."""
    assert build.has("HAVE_X86ASM")
    assert re.search(r"all [1-9]\d+ tests passed", build.passes_checkasm())


def test_the_simulator_judges(simulator, tmp_path):
    (tmp_path / "leak.c").write_text(LEAK)
    run(f"{cross.MINGW}gcc -o leak.exe leak.c", DLLS / "nvcuda.dll", cwd=tmp_path)
    done = run(WINE, tmp_path / "leak.exe", simulated=False, check=False)
    assert done.returncode == FAULT and "leak" in done.log


def test_borrowed_contexts(build, simulator):
    prefixes = ("fate-cuda-borrow", "fate-cuda-device-")
    tests = fate_tests(build.folder, prefixes)
    assert tests == fate_tests(CHECK, prefixes) and len(tests) >= 10
    build.make(*tests)


@pytest.mark.parametrize("view", VIEWS)
def test_the_same_bytes_as_on_the_host(build, simulator, view, tmp_path):
    on_gpu = f"-init_hw_device cuda -vf hwupload,remap_cuda={view},hwdownload,format=nv12"
    ways = [f"-vf remap={view}", f"-cpuflags 0 -vf remap={view}", on_gpu]
    build.gives_the_hosts_bytes(view, ways, CUDASIM_STATS=tmp_path / "stats")
    assert counts(tmp_path / "stats")["cuLaunchKernel"] >= 3
