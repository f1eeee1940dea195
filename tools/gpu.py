"""Find out whether this machine has a GPU that CUDA can use, and test on it."""

from __future__ import annotations

import ctypes
import ctypes.util
import os
import subprocess

from project import BUILD, Error, run, say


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


def run_tests() -> None:
    """Run the CUDA tests in build/gpu-check, bar those for a part that the machine lacks."""
    folder = BUILD / "gpu-check"
    listed = run("make", "-s", "-C", folder, "fate-list").decode().split()
    tests = [name for name in listed if name.startswith("fate-cuda-")]
    encode = "-v error -f lavfi -i testsrc2=d=0.1 -vf format=nv12,hwupload_cuda -c:v h264_nvenc"
    probe = [str(folder / "ffmpeg"), *encode.split(), "-f", "null", "-"]
    lacking = {
        "nvenc": subprocess.run(probe, capture_output=True).returncode and "no NVENC that works",
        "dmabuf": not os.access("/dev/udmabuf", os.W_OK) and "no access to /dev/udmabuf",
        "image": not ctypes.util.find_library("EGL_nvidia") and "no EGL from NVIDIA",
    }
    for word, reason in lacking.items():
        if reason and (skipped := [name for name in tests if word in name]):
            say(f"Skipping {', '.join(skipped)}: this machine has {reason}.")
            tests = [name for name in tests if name not in skipped]
    if subprocess.run(["make", "-k", "-j4", "-C", str(folder), *tests]).returncode:
        raise Error("some tests failed; their output is in build/gpu-check/tests/data/fate")
    say(f"All {len(tests)} CUDA tests passed.")
