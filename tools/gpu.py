"""Find out whether this machine has a GPU that CUDA can use, and test on it."""

from __future__ import annotations

import ctypes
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
    """Run the CUDA tests in build/gpu-check, bar those for a part that the GPU lacks."""
    folder = BUILD / "gpu-check"
    listed = run("make", "-s", "-C", folder, "fate-list").decode().split()
    tests = [name for name in listed if name.startswith("fate-cuda-")]
    try:
        encode = "-v error -f lavfi -i testsrc2=d=0.1 -vf format=nv12,hwupload_cuda -c:v h264_nvenc"
        run(folder / "ffmpeg", *encode.split(), "-f", "null", "-")
    except Error:
        skipped = [name for name in tests if "nvenc" in name]
        say(f"Skipping {', '.join(skipped)}: this GPU has no NVENC that works.")
        tests = [name for name in tests if name not in skipped]
    if subprocess.run(["make", "-k", "-j4", "-C", str(folder), *tests]).returncode:
        raise Error("some tests failed; their output is in build/gpu-check/tests/data/fate")
    say(f"All {len(tests)} CUDA tests passed.")
