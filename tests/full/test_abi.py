"""A program that was built against the released FFmpeg runs on ours."""

import re
import shutil

import pytest

from building import builds
from harness import run
from project import TREE
from shipping import package
from steps import MAKE, configured, slow

LIBRARIES = ["avcodec", "avdevice", "avfilter", "avformat", "avutil", "swresample", "swscale"]
# One component is needed for the whole API. If another were, its functions would count as new.
STOCK = "--enable-shared --disable-static --disable-everything --disable-programs --disable-doc"
STOCK += " --enable-bsf=smpte436m_to_eia608 --disable-asm --optflags=-O0"
# libavutil allocates this one, so it may grow.
GROWS = "[suppress_type]\nname = AVCUDADeviceContext\nhas_data_member_inserted_at = end\n"
# Each library has the version as a string, which is in no header and has any length.
VERSION = "[suppress_variable]\nname_regexp = _ffversion$\nchange_kind = variable-subtype-change\n"


@pytest.fixture(scope="module")
def sides(deb):
    """The build folder and the installed headers, of stock FFmpeg and then of ours."""
    stock = configured("stock", STOCK.split(), builds.stock_source())
    slow(MAKE, "-C", stock, "all install-headers DESTDIR=stage")
    ours = package.staged(package.PREFIX / "include")
    return (stock, stock / "stage/usr/local/include"), (package.FOLDER, ours)


def library(folder, name):
    return (folder / f"lib{name}/lib{name}.so").resolve()


def abidiff(*parts):
    done = slow("abidiff --no-added-syms --fail-no-debug-info", *parts, check=False)
    return done.returncode, done.stdout.decode() + done.log


@pytest.mark.parametrize("name", LIBRARIES)
def test_no_function_is_changed_or_removed(sides, name, tmp_path):
    (old, old_headers), (new, new_headers) = sides
    (tmp_path / "version").write_text(VERSION)
    public = ["--drop-private-types", "--hd1", old_headers, "--hd2", new_headers]
    public += ["--suppressions", tmp_path / "version"]
    status, report = abidiff(
        "--exported-interfaces-only", public, library(old, name), library(new, name)
    )
    assert not status, report


def test_the_new_functions_are_the_announced_ones(sides):
    def exported(folder):
        files = [library(folder, name) for name in LIBRARIES]
        names = re.findall(r" [A-Z] (\w+)@", run("nm -D --defined-only", files).stdout.decode())
        return {name for name in names if not name.startswith("avpriv_")}

    def announced(source):
        return set(re.findall(r"(\w+)\(\)", (source / "doc/APIchanges").read_text()))

    added = exported(sides[1][0]) - exported(sides[0][0])
    assert "av_hwdevice_ctx_set_cuda" in added
    assert added == announced(TREE) - announced(builds.stock_source())


def compile_against(headers, *parts, **options):
    return run("gcc -w -I", headers, "-I", builds.FFNVCODEC / "include", *parts, **options)


@pytest.fixture(scope="module")
def probe(sides, tmp_path_factory):
    """A function for each public type, since many are only ever reached through a void *."""
    headers, folder = sides[0][1], tmp_path_factory.mktemp("probe")
    source, types = "#include <ffnvcodec/dynlink_cuda.h>\n", set()
    for path in sorted(headers.glob("*/*.h")):
        include = f"#include <{path.relative_to(headers)}>\n"
        (folder / "one.c").write_text("#include <ffnvcodec/dynlink_cuda.h>\n" + include)
        done = compile_against(headers, "-E -P", folder / "one.c", check=False)
        # The others are for APIs that this machine lacks, such as Direct3D.
        if not done.returncode:
            source += include
            pattern = r"\b((?:struct|union|enum) +(?:AV|Sw[rs])\w+)\s*\{"
            types |= set(re.findall(pattern, done.stdout.decode()))
    assert {"struct AVCUDADeviceContext", "enum AVFrameSideDataType"} <= types
    source += "".join(f"void probe_{kind.split()[1]}({kind} *p) {{}}\n" for kind in sorted(types))
    (folder / "probe.c").write_text(source)
    (folder / "grows").write_text(GROWS)
    return folder / "probe.c"


def compare_types(probe, old, new):
    for name, headers in (("old.so", old), ("new.so", new)):
        compile_against(headers, "-g -shared -fPIC -o", probe.with_name(name), probe)
    files = [probe.with_name(name) for name in ("grows", "old.so", "new.so")]
    return abidiff("--leaf-changes-only --suppressions", files)


def test_no_public_type_is_changed(sides, probe):
    status, report = compare_types(probe, sides[0][1], sides[1][1])
    assert not status, report


@pytest.mark.parametrize(
    "header, line, extra",
    [
        ("hwcontext_cuda.h", "    CUstream stream;", "void *extra;"),
        ("frame.h", "    AV_FRAME_DATA_STEREO3D,", "AV_FRAME_DATA_EXTRA,"),
    ],
)
def test_a_changed_type_would_be_seen(sides, probe, tmp_path, header, line, extra):
    changed = shutil.copytree(sides[1][1], tmp_path / "include")
    path = changed / "libavutil" / header
    path.write_text(path.read_text().replace(line, extra + line))
    status, report = compare_types(probe, sides[0][1], changed)
    assert status & 4 and ("offset changed" in report or "enumerator change" in report)


def test_only_the_version_macros_are_changed(sides, probe):
    old, new = (set(compile_against(h, "-E -dM", probe).stdout.splitlines()) for _, h in sides)
    assert len(old) > 1000
    # AV_HAVE_* come from configure, and follow --disable-asm.
    may_differ = rb"_VERSION_M(INOR|ICRO) | FFMPEG_VERSION | AV_HAVE_"
    assert [macro for macro in old - new if not re.search(may_differ, macro)] == []
