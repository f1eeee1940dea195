"""What `make install` gives to a program outside the checkout."""

import pytest

from harness import PLAIN, run
from project import BUILD, ROOT, TREE

NO_CUDA = """
#define CUDA_VERSION 0
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
#include "libavutil/error.h"
#include "libavutil/hwcontext_cuda.h"
int main(void)
{
    AVBufferRef other, *device = &other;
    return av_hwdevice_ctx_set_cuda(&device, 0, 0, 0) != AVERROR(ENOSYS) || device;
}
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run(f"make install FOLDER={PLAIN.name}", [f"DESTDIR={folder}"], cwd=ROOT)
    return next(folder.rglob("libavutil.pc")).parent


def test_an_example_builds_with_pkg_config(installed, clips, maps, tmp_path):
    search = f"{installed}:{BUILD}/ffnvcodec"
    query = "pkg-config --static --cflags --libs libavfilter ffnvcodec"
    prefix = installed.parent.parent
    flags = run(query, PKG_CONFIG_PATH=search).stdout.decode()
    source = next(prefix.rglob("cuda_decode_remap.c"))
    paths = [f"-I{prefix}/include", f"-L{prefix}/lib"]
    run("gcc -Wall -Werror -o example", source, paths, flags, cwd=tmp_path)
    assert b"Remapped 30" in run(tmp_path / "example", clips["h264"], maps, tmp_path / "out").stdout
    assert not list(prefix.rglob("libcuda*"))


def test_without_cuda_the_function_returns_enosys(tmp_path):
    config = (PLAIN / "config.h").read_text()
    assert "#define CONFIG_CUDA 1" in config
    (tmp_path / "config.h").write_text(config.replace("CONFIG_CUDA 1", "CONFIG_CUDA 0"))
    (tmp_path / "main.c").write_text(NO_CUDA)
    source = TREE / "libavutil/hwcontext_cuda_borrow.c"
    run("gcc -I. -I", TREE, "-I", PLAIN, "main.c", source, cwd=tmp_path)
    run(tmp_path / "a.out")
