"""Lint for our own files. Upstream's get none, bar the rule on pushes and pops."""

import graphlib
import re
import sys

import pytest

from harness import CHECK, run, slow
from patching import series
from project import BUILD, ROOT, TREE

NEW_C = sorted(path for path in series.read() if path.endswith(".c"))
SIMULATOR_C = sorted((ROOT / "tests/cudasim").rglob("*.c"))


@pytest.mark.parametrize(
    "command", ["ruff check python tools tests", "ruff format --diff python tools tests", "mypy"]
)
def test_python(command):
    run([sys.executable], "-m", command, cwd=ROOT)


def test_shell():
    run(
        "shellcheck configure .ci/run tools/packages.sh tests/cudasim/run tools/bundle/run",
        "tools/shipping/system-only",
        cwd=ROOT,
    )


def test_c_compiles_without_warnings(tmp_path):
    rules = f"lint: $(addprefix lint/,{' '.join(NEW_C)})\n"
    rules += "lint/lib%: CPPFLAGS += -DHAVE_AV_CONFIG_H\n"
    rules += "lint/tests/checkasm/%: CPPFLAGS += -Isrc/tests/checkasm/ext/include\n"
    rules += "lint/%:\n\t$(CC) $(CPPFLAGS) $(CFLAGS) -Werror -O2 -fno-sanitize=all "
    rules += "-S -o /dev/null src/$*\n"
    (tmp_path / "lint.mak").write_text(rules)
    run("make -j2 -k -f Makefile -f", tmp_path / "lint.mak", "lint -C", CHECK)


def test_cppcheck():
    ours = [TREE / path for path in NEW_C] + SIMULATOR_C + sorted(ROOT.glob("tests/support/*.c"))
    ours += sorted(ROOT.glob("python/*/*.c")) + sorted(ROOT.glob("tools/*/*.c"))
    ours += [ROOT / "tests/remap_bounds.c", ROOT / "tests/full/enotty.c"]
    done = run(
        "cppcheck -q -j2 --enable=warning,performance,portability --inline-suppr --library=python",
        # Frames are arrays of bytes, whatever their samples are.
        "--suppress=invalidPointerCast",
        # They list functions with a macro from a header that cppcheck is not given.
        "--suppress=unknownMacro:*/x86/vf_remap*_init.c",
        ["-DREMAP_PROJECTION_NAMES(F)=", "-DREMAP_PROJECTION_ALIASES(F)="],
        "--template={file}:{line}:{id}:{message} -DHAVE_THREADS=1 -DCONFIG_CUDA=1",
        ["-I", BUILD / "ffnvcodec/include", *ours],
    )
    mine = (f"{ROOT}/tests", f"{ROOT}/python", f"{ROOT}/tools")
    mine += tuple(f"{TREE / path}:" for path in series.read())
    found = [line for line in done.log.splitlines() if line.startswith(mine)]
    assert not found, "\n".join(found)


def test_no_bare_push_or_pop():
    found = run("git grep -oE cuCtx(Push|Pop|Set)Current -- lib* fftools", cwd=TREE).stdout.decode()
    assert sorted(found.split()) == [
        # No makefile builds this file any more.
        "libavfilter/vf_scale_npp.c:cuCtxPopCurrent",
        "libavfilter/vf_scale_npp.c:cuCtxPushCurrent",
        "libavutil/cuda_scope.h:cuCtxPopCurrent",
        "libavutil/cuda_scope.h:cuCtxPushCurrent",
        # This one undoes the push that cuCtxCreate() makes.
        "libavutil/hwcontext_cuda.c:cuCtxPopCurrent",
    ]
    assert "npp" not in (TREE / "libavfilter/Makefile").read_text()


@pytest.mark.parametrize("build, mark", [("check", b"__asan_"), slow("check-threads", b"__tsan_")])
def test_every_file_that_the_series_touches_is_instrumented(build, mark):
    # Only the builds that we ship have OpenH264.
    paths = "lib*.c :!*/tests/* :!*/aarch64/* :!*/libopenh264enc.c"
    touched = run("git diff --name-only upstream --", paths, cwd=TREE).stdout.decode()
    objects = [(BUILD / build / path).with_suffix(".o") for path in touched.split()]
    built = [path for path in objects if path.exists()]
    # check-threads does without assembly and some libraries.
    assert len(built) > 40 and (built == objects or build != "check")
    assert [path for path in built if mark not in path.read_bytes()] == []


def test_the_cuda_files_of_libavutil_do_not_call_each_other_in_a_cycle():
    objects = sorted(BUILD.glob("check/libavutil/*cuda*.o"))
    owners, wanted = {}, {}
    for path in objects:
        symbols = [row.split()[-2:] for row in run("nm -g", path).stdout.decode().splitlines()]
        owners |= {name: path.name for kind, name in symbols if kind != "U"}
        wanted[path.name] = [name for kind, name in symbols if kind == "U"]
    calls = {file: {owners[n] for n in names if n in owners} for file, names in wanted.items()}
    assert "cuda_egl.o" in calls["cuda_gl.o"]
    graphlib.TopologicalSorter(calls).prepare()


def test_each_patch_has_an_area_and_says_why():
    for patch in series.decode(series.read()):
        assert re.match(r"[\w/.-]+: \S.*\n\n\S", patch.message), patch.name
