"""Find out whether this machine has a GPU that CUDA can use."""

from __future__ import annotations

import ctypes

from project import Error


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
