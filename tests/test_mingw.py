"""Every source file that the series touches compiles for Win64, or is left out for a reason.

Nothing is linked or run: `make check-full STEPS=win64` does that. MSVC is not at hand, so our own
files are also held to standard C, which rules out most of what it is known to refuse.
"""

import re
from pathlib import Path

import pytest

from building import builds, cross
from harness import run
from patching import series
from project import BUILD, ROOT, TREE

FOLDER = BUILD / "mingw"
FLAGS = [flag for flag in builds.TEST_FLAGS if not re.search("x26[45]|zlib|egl|drm|indev", flag)]
FLAGS += [*cross.WIN64, "--pkg-config=pkg-config", "--enable-w32threads", "--optflags=-O0"]

LEFT_OUT = {
    r"/aarch64/": "it is for another processor",
    r"v4l2|tests/cuda/capture": "V4L2 is Linux's",
    r"libavutil/tests/drm_fence": "it needs fcntl(), and is built only where there is one",
    r"dmabuf|tests/cuda/drm-test": "dma-bufs are Linux's",
    r"cuda_e?gl|tests/cuda/image-test": "EGL is loaded by dlopen(), under its name on Linux",
    r"libavutil/cuda_(import|interop|worker)": "only dma-bufs and EGL need it",
}

# Debian has none of these for Windows. So configure is overruled, and the host's headers are used.
OVERRULED = "LIBYAML|LIBXML2|VULKAN|LIBVMAF_CUDA_FILTER"
HOST_HEADERS = ["yaml.h", "libxml2/libxml", "unicode", "wels", "zlib.h", "zconf.h"]
INCLUDES = [
    builds.VULKAN / "vulkan-headers/include",
    ROOT / "tests/cudasim/libvmaf",
    TREE / "tests/checkasm/ext/include",
]

STRICT = "-pedantic -Wvla -Wpointer-arith"
# Windows' headers take these names. Which files include those depends on the configuration.
STRICT += " -Dfar= -Dnear= -Dsmall=char"
# No flag turns off just these. FFmpeg's own code does both, so MSVC takes them.
EXCUSED = re.compile(r"(function pointer|arrays with different qualifiers).*\[-Wpedantic]")

RULES = """
WARNINGS := -w
$(addprefix win64/,$(OURS)): WARNINGS := $(STRICT)
win64/lib%: CPPFLAGS += -DHAVE_AV_CONFIG_H
win64/%.c:
\t$(CC) -iquote $(SCRATCH) $(CCFLAGS) $(INCLUDES) $(WARNINGS) -fsyntax-only $(SOURCE)/$*.c
win64/%.asm:
\t$(X86ASM) $(X86ASMFLAGS) -o $(SCRATCH)/$(@F).o $(SOURCE)/$*.asm
"""


def touched(pattern):
    names = run("git diff --name-only --diff-filter=d upstream --", [pattern], cwd=TREE)
    return names.stdout.decode().split()


def is_left_out(path):
    return any(re.search(pattern, path) for pattern in LEFT_OUT)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    builds.keep_configured(FOLDER, FLAGS)
    folder = tmp_path_factory.mktemp("mingw")
    for name in ("config.h", "config_components.h"):
        config = (FOLDER / name).read_text()
        (folder / name).write_text(re.sub(rf"(CONFIG_(?:{OVERRULED})) 0", r"\1 1", config))
    for header in map(Path, HOST_HEADERS):
        (folder / header.name).symlink_to("/usr/include" / header)
    (folder / "iconv.h").write_text("typedef void *iconv_t;\n")
    (folder / "rules.mak").write_text(RULES)
    return folder


def complaints(scratch, paths, ours=(), source="src"):
    """The errors in these files, and the warnings in those that are ours."""
    settings = {"SCRATCH": scratch, "SOURCE": source, "OURS": " ".join(ours), "STRICT": STRICT}
    settings["INCLUDES"] = " ".join(f"-isystem {path}" for path in [scratch, *INCLUDES])
    arguments = [f"{name}={value}" for name, value in settings.items()]
    arguments += [f"win64/{path}" for path in paths]
    make = "make -j2 -k -f Makefile -f"
    done = run(make, scratch / "rules.mak", "-C", FOLDER, arguments, check=False, LC_ALL="C")
    found = re.findall(r"^.*(?:error:|warning:|\*\*\* ).*", done.log, re.M)
    assert found or done.returncode == 0, done.log
    return "\n".join(line for line in found if not EXCUSED.search(line))


def test_the_c_files_compile(scratch):
    paths = [path for path in touched("*.c") if not is_left_out(path)]
    assert len(paths) > 80
    found = complaints(scratch, paths, ours=series.read())
    assert not found, found


def test_the_assembly_assembles(scratch):
    texts = {path: (TREE / path).read_text() for path in touched("*.asm")}
    included = re.findall(r'^%include "(.+)"', "".join(texts.values()), re.M)
    paths = [path for path in texts if path not in included]
    assert paths
    found = complaints(scratch, paths)
    assert not found, found


def test_no_build_for_windows_needs_what_is_left_out(scratch):
    commands = run("make -n -B V=1 -C", FOLDER, "all examples").stdout.decode()
    sources = set(re.findall(r"\bsrc/(\S+\.c)\b", commands))
    assert "libavfilter/vf_remap_cuda.c" in sources
    assert not [path for path in touched("*.c") if is_left_out(path) and path in sources]
    for pattern in LEFT_OUT:
        assert any(re.search(pattern, path) for path in touched("*.c")), pattern


def test_what_is_refused(scratch):
    statements = {
        "harmless": "int distant = n; n += distant;",
        "far": "int far = n; n += far;",
        "near": "int near = n; n += near;",
        "small": "int small = n; n += small;",
        "variable_length": "int varying[n]; n = sizeof(varying);",
        "statement_expression": "n = ({ n + 1; });",
        "empty_initializer": "int empty[2] = {}; n += empty[0];",
        "empty_struct": "struct {} empty; n = sizeof(empty);",
        "void_arithmetic": "void *bytes = &n; n = *(char *)(bytes + 1);",
        "case_range": "switch (n) { case 1 ... 3: n++; }",
    }
    for name, statement in statements.items():
        (scratch / f"{name}.c").write_text(f"int f(int);\nint f(int n) {{ {statement} return n; }}")
    paths = [f"{name}.c" for name in statements]
    found = complaints(scratch, paths, ours=paths, source=scratch)
    assert [path for path in paths if f"/{path}" not in found] == ["harmless.c"], found
