"""Find out whether this machine has a GPU that CUDA can use, and test on it."""

from __future__ import annotations

import ctypes
import json
import os
import re
import shlex
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path

from project import BUILD, Error, run, write
from tally import Tally

FOLDER = BUILD / "gpu-check"
TESTS = FOLDER / "cuda-tests.json"
TEST_FILE = re.compile(r"(\./)?tests/(cuda|data)/")
REMAP_TEST = re.compile(r"remap|/(rig|tensor|camera)-test")
WORKERS = min(os.cpu_count() or 1, 8)
LIBRARIES = ("avdevice", "avfilter", "avformat", "avcodec", "swresample", "swscale", "avutil")


def missing() -> str | None:
    """Say why there is none, or return None."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "NVIDIA's driver (libcuda.so.1) is not installed"
    result = driver.cuInit(0)
    return f"NVIDIA's driver finds no usable GPU (cuInit returns {result})" if result else None


def require() -> None:
    if reason := missing():
        raise Error(f"{reason}.\n`make check` runs the same tests on a simulated driver.")


def environment(build: Path = FOLDER, variables: Mapping[str, str] = {}) -> dict[str, str]:
    """One in which programs get the libraries of a build."""
    env = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MAKELEVEL", "MFLAGS")}
    env.update(variables)
    search = [*(str(build / f"lib{name}") for name in LIBRARIES), env.get("LD_LIBRARY_PATH")]
    return env | {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, search))}


def build_tests() -> None:
    """Build the CUDA FATE tests, and write down their commands for a machine without make."""
    make, env = ("make", "-s", "-C", FOLDER), environment()
    listed = run(*make, "fate-list", env=env).decode().split()
    names = [name for name in listed if name.startswith("fate-cuda-")]
    lines = run(*make, "-n", "TARGET_PATH=.", *names, env=env).decode().splitlines()
    calls = [shlex.split(line) for line in lines if "fate-run.sh" in line]
    # Each program is in the build's folder. A bare "ffmpeg" would be the system's.
    tests = {call[1]: shlex.split(re.sub(r"^run +", "./", call[5])) for call in calls}
    files = {word for command in tests.values() for word in command if TEST_FILE.match(word)}
    run(*make, f"-j{os.cpu_count()}", *sorted(file.removeprefix("./") for file in files), env=env)
    write(TESTS, json.dumps(tests).encode())


def lacks_library(name: str) -> str | None:
    try:
        ctypes.CDLL(name)
    except OSError:
        return f"no {name}"
    return None


def lacks_nvdec() -> str | None:
    return (reason := lacks_library("libnvcuvid.so.1")) and f"no NVDEC ({reason})"


def lacks_udmabuf() -> str | None:
    return None if os.access("/dev/udmabuf", os.W_OK) else "no access to /dev/udmabuf"


def lacks_nvenc() -> str | None:
    encode = "-v error -f lavfi -i testsrc2=d=0.1 -vf format=nv12,hwupload_cuda -c:v h264_nvenc"
    complaint = attempt(["./ffmpeg", *encode.split(), "-f", "null", "-"], 30)
    return complaint and f"no NVENC that works ({complaint.splitlines()[0]})"


def attempt(command: list[str], seconds: float) -> str | None:
    """Run a command in the build's folder. Return what it said if it failed."""
    try:
        done = subprocess.run(command, cwd=FOLDER, env=environment(), timeout=seconds,
                              stdin=subprocess.DEVNULL, capture_output=True)  # fmt: skip
    except subprocess.TimeoutExpired:
        return f"stopped after {seconds:.0f} s"
    said = done.stderr.decode(errors="replace").splitlines()[-12:]
    return "\n".join([*said, f"exit status {done.returncode}"]) if done.returncode else None


def listed_tests() -> dict[str, dict[str, list[str]]]:
    """The command of each test, in two groups: those of remap_cuda, and the others."""
    groups: dict[str, dict[str, list[str]]] = {"remap": {}, "others": {}}
    for name, command in json.loads(TESTS.read_text()).items():
        groups["remap" if REMAP_TEST.search(" ".join(command)) else "others"][name] = command
    return groups


def run_tests(groups: Sequence[str] = ("remap", "others"), seconds: float = 3600) -> None:
    """Run the CUDA tests, bar those for a part that the machine lacks."""
    deadline, tally = time.monotonic() + seconds, Tally()
    tests = {name: command for group in groups for name, command in listed_tests()[group].items()}
    # By a word in the commands of the tests that need the part.
    lacking: dict[str, Callable[[], str | None]] = {
        "nvenc": lacks_nvenc,
        "tests/data/": lacks_nvdec,
        "cuvid-test": lacks_nvdec,
        "dmabuf-test": lacks_udmabuf,
        "egl-image": lacks_udmabuf,
        "undersized": lacks_udmabuf,
        "image-test": partial(lacks_library, "libEGL_nvidia.so.0"),
    }
    for word, lacks in lacking.items():
        needy = [name for name in tests if word in " ".join(tests[name])]
        if needy and (reason := lacks()):
            tally.skip(", ".join(needy), f"this machine has {reason}", len(needy))
            tests = {name: command for name, command in tests.items() if name not in needy}

    def outcome(name: str) -> str | None:
        left = deadline - time.monotonic()
        return attempt(tests[name], min(left, 180)) if left > 1 else "not run: out of time"

    with ThreadPoolExecutor(WORKERS) as pool:
        running = {pool.submit(outcome, name): name for name in tests}
        for future in as_completed(running):
            tally.record(running[future], future.result())
    tally.conclude()
