"""The build under build/verify, which follows the series from commit to commit."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import platform
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from building import builds
from patching.commits import git, line
from project import BUILD, ROOT, TREE, run

FOLDER = BUILD / "verify"
SOURCE, OBJECTS = FOLDER / "source", FOLDER / "objects"
CLIPS = ("cuda-h264.mp4", "cuda-hevc10.mp4", "cuda-resizing.h264")
MESA = BUILD / f"testbed/mesa/usr/lib/{platform.machine()}-linux-gnu"
ENVIRONMENT = {
    **os.environ,
    "LD_LIBRARY_PATH": f"{BUILD}/cudasim:{MESA}",
    "CUDASIM_VIDEO": ":".join(f"{FOLDER}/{clip}.index" for clip in CLIPS),
    "LSAN_OPTIONS": f"suppressions={ROOT}/tests/lsan-suppressions.txt",
}
# Thin archives name their objects, and do not hold copies.
MAKE = ["make", "-rs", f"-j{os.cpu_count()}", "-C", str(OBJECTS), "ARFLAGS=rcDT"]
# A quiet configure writes these even if they are unchanged.
SETTINGS = ("config*.h", "config*.asm", "checkasm*_generated.*", "libavutil/avconfig.h")


def prepare() -> None:
    if not SOURCE.exists():
        run("git", "clone", "-q", TREE, SOURCE)
    fetch("HEAD")
    (OBJECTS / "tests/data").mkdir(parents=True, exist_ok=True)
    for clip in CLIPS:
        copy = shutil.copy(BUILD / "check/tests/data" / clip, OBJECTS / "tests/data")
        run(BUILD / "cudasim/cudasim-index", copy, FOLDER / f"{clip}.index")


def fetch(commit: str) -> None:
    git("fetch", "-q", TREE, commit, cwd=SOURCE)


@contextlib.contextmanager
def keeping_times(paths: Iterable[Path]) -> Iterator[None]:
    """Hide from make that these files change, unless the work is cut short."""
    times = {path: path.stat().st_mtime_ns for path in paths}
    yield
    for path, time in times.items():
        os.utime(path, ns=(time, time))


def check_out(commit: str) -> None:
    """A version bump cannot break a build, but nearly every file would be compiled again."""
    with keeping_times(SOURCE.glob("lib*/version.h")):
        git("checkout", "-qf", commit, cwd=SOURCE)


def undo(commit: str, paths: list[str]) -> None:
    """Give these files what they held before the commit, until the next checkout."""
    git("checkout", "-q", f"{commit}^", "--", *paths, cwd=SOURCE)


def options(source: Path) -> set[str]:
    """The flags that the help text of a tree's configure names."""
    return set(re.findall(r"^  (--[\w-]+)", (source / "configure").read_text(), re.M))


def flags() -> list[str]:
    """The check build's flags, less those that only a later patch adds."""
    later = options(TREE) - options(SOURCE)
    kept = [
        flag
        for flag in builds.PRESETS["check"]
        if not {flag, flag.replace("--enable-", "--disable-")} & later
    ]
    if shutil.which("ld.lld"):
        kept.append("--extra-ldflags=-fuse-ld=lld")
    # The check build leaves this out, but some patches change it.
    if subprocess.run(["pkg-config", "--exists", "openh264"]).returncode == 0:
        kept += ["--enable-libopenh264", "--enable-encoder=libopenh264"]
    return [*kept, "--disable-version-tracking"]


def settings() -> set[tuple[str, str]]:
    """The macros that configure has defined, each with its value."""
    texts = (path.read_text() for name in SETTINGS for path in OBJECTS.glob(name))
    return {pair for text in texts for pair in re.findall(r"^[#%]define (\w+) (.*)", text, re.M)}


def touch_files_naming(macros: set[str]) -> None:
    naming = re.compile("|".join(macros).encode())
    for name in line(git("ls-files", "*.[chS]", "*.asm", cwd=SOURCE)).split():
        if naming.search((SOURCE / name).read_bytes()):
            (SOURCE / name).touch()


def configure(wanted: list[str]) -> None:
    """Every file includes the settings. Only those that name a changed one are compiled again."""
    before = settings()
    with keeping_times(path for name in SETTINGS for path in OBJECTS.glob(name)):
        builds.run_configure(OBJECTS, wanted, SOURCE)
        if before and (changed := before ^ settings()):
            touch_files_naming({name for name, _ in changed})


def make(*targets: str) -> None:
    run(*MAKE, *targets)


def listed_tests(*arguments: str | Path) -> set[str]:
    words = run(*MAKE, *arguments, "fate-list").decode().split()
    return {word for word in words if word.startswith("fate-")}


def build() -> set[str]:
    """Build what is checked out. Return its tests."""
    if builds.out_of_date(OBJECTS, wanted := flags(), SOURCE):
        configure(wanted)
    make("ffmpeg")
    return listed_tests()


@functools.cache
def stock_tests() -> set[str]:
    """The tests that FFmpeg as released has, in this configuration."""
    source = builds.stock_source()
    return listed_tests("-f", source / "Makefile", f"SRC_PATH={source}")


def program() -> str:
    """A digest of ffmpeg. Code that nothing calls yet is not linked, and does not change it."""
    return hashlib.sha256((OBJECTS / "ffmpeg").read_bytes()).hexdigest()


def failures(names: set[str], seconds: float = 900) -> str:
    """Run tests, each for so long at most. Name those that fail, or what kept them from running."""
    command = [*MAKE, "-k", f"TARGET_EXEC=timeout --foreground -s KILL {seconds:.0f}", *names]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, errors="replace")
    if not done.returncode:
        return ""
    return " ".join(re.findall(r"^Test (\S+) failed", done.stdout, re.M)) or done.stderr[-1000:]
