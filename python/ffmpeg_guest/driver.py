"""The caller's CUDA context and stream, and the driver's calls on them."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from functools import cache
from typing import Any

from . import _native
from ._native import Error

LEGACY_STREAM, PER_THREAD_STREAM = 1, 2
RELAXED_CAPTURE, NO_TIMING, DEVICE_MEMORY = 2, 2, 2


class Copy(ctypes.Structure):
    """CUDA_MEMCPY2D"""

    class Side(ctypes.Structure):
        _fields_ = [("x", c_size_t), ("y", c_size_t), ("type", c_int), ("host", c_void_p)]
        _fields_ += [("address", c_uint64), ("array", c_void_p), ("pitch", c_size_t)]

    _fields_ = [("source", Side), ("to", Side), ("row_size", c_size_t), ("nb_rows", c_size_t)]


class CopyCells(ctypes.Structure):
    """CUDA_MEMCPY3D"""

    class Side(ctypes.Structure):
        _fields_ = [
            *((name, c_size_t) for name in ("x", "y", "z", "level")),
            *(("type", c_int), ("host", c_void_p), ("address", c_uint64), ("array", c_void_p)),
            *(("reserved", c_void_p), ("pitch", c_size_t), ("height", c_size_t)),
        ]

    _fields_ = [
        *(("source", Side), ("to", Side)),
        *(("row_size", c_size_t), ("nb_rows", c_size_t), ("nb_cells", c_size_t)),
    ]


@cache
def library() -> ctypes.CDLL | None:
    """None if there is no driver, or no GPU."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return None
    return None if driver.cuInit(0) else driver


def call(name: str, *arguments: object) -> None:
    driver = library()
    if not driver:
        raise Error(
            "There is no NVIDIA GPU here, or no driver for it, or this process was forked from "
            "one that uses it"
        )
    if status := getattr(driver, name)(*arguments):
        text = ctypes.c_char_p()
        driver.cuGetErrorString(status, byref(text))
        raise Error(f"{name}() failed: {(text.value or b'').decode() or status}")


@cache
def primary_context(gpu: int) -> int:
    """Frameworks use it too. Like them, this keeps it to the end."""
    context = c_void_p()
    call("cuDevicePrimaryCtxRetain", byref(context), gpu)
    return context.value or 0


def usual_context(stream: Any) -> int:
    """PyTorch's streams say which GPU they are on."""
    if (gpu := getattr(stream, "device_index", None)) is not None:
        return primary_context(gpu)
    context = c_void_p()
    call("cuCtxGetCurrent", byref(context))
    return context.value or primary_context(0)


def handle_of(stream: Any) -> int:
    return int(getattr(stream, "cuda_stream", getattr(stream, "ptr", stream)) or 0)


class Gpu:
    """A context and a stream. Call the methods that do work within current()."""

    def __init__(self, context: int | None, stream: Any) -> None:
        self.context = context or usual_context(stream)
        self.stream = handle_of(stream)
        # Each of FFmpeg's threads would have another. The default stream is in order with all.
        if self.stream in (LEGACY_STREAM, PER_THREAD_STREAM):
            self.stream = 0
        self.stream_owner = stream
        self.process = os.getpid()
        self.native = _native.open_device(self.context, self.stream)

        number = c_int()
        with self.current():
            call("cuCtxGetDevice", byref(number))
        self.number = number.value
        # The caller may destroy a bare handle once the video is closed.
        self.may_be_kept = not context and not (self.stream and isinstance(stream, int))
        self.may_be_kept &= is_primary(self.context, self.number)

    @contextmanager
    def current(self) -> Iterator[None]:
        """In the relaxed mode, this thread does not spoil another's capture of a graph."""
        mode = c_int(RELAXED_CAPTURE)
        call("cuCtxPushCurrent_v2", c_void_p(self.context))
        try:
            call("cuThreadExchangeStreamCaptureMode", byref(mode))
            yield
        finally:
            call("cuThreadExchangeStreamCaptureMode", byref(mode))
            call("cuCtxPopCurrent_v2", byref(c_void_p()))

    def order(self, first: int, then: int) -> None:
        """Make a stream wait for what has been queued on another."""
        event = c_void_p()
        call("cuEventCreate", byref(event), NO_TIMING)
        try:
            call("cuEventRecord", event, c_void_p(first))
            call("cuStreamWaitEvent", c_void_p(then), event, 0)
        finally:
            call("cuEventDestroy_v2", event)

    def copy_rows(
        self, to: int, step: int, source: int, pitch: int, row_size: int, nb_rows: int, count: int
    ) -> None:
        """As _native.copy_rows(), with one call for all count cells."""
        stream = c_void_p(self.stream)
        if count == 1:
            sides = [
                Copy.Side(type=DEVICE_MEMORY, address=address, pitch=size)
                for address, size in ((source, pitch), (to, row_size))
            ]
            call("cuMemcpy2DAsync_v2", byref(Copy(*sides, row_size, nb_rows)), stream)
        elif count:
            ends = (source, pitch, nb_rows), (to, row_size, step // row_size)
            cells = [
                CopyCells.Side(type=DEVICE_MEMORY, address=address, pitch=size, height=height)
                for address, size, height in ends
            ]
            call("cuMemcpy3DAsync_v2", byref(CopyCells(*cells, row_size, nb_rows, count)), stream)

    def copy(self, to: int, source: int, size: int, is_upload: bool = False) -> None:
        name = "cuMemcpyHtoDAsync_v2" if is_upload else "cuMemcpyDtoDAsync_v2"
        call(name, c_uint64(to), c_uint64(source), c_size_t(size), c_void_p(self.stream))

    def clear(self, address: int, size: int) -> None:
        call("cuMemsetD8Async", c_uint64(address), 0, c_size_t(size), c_void_p(self.stream))


def is_primary(context: int, gpu: int) -> bool:
    flags, is_active = c_int(), c_int()
    call("cuDevicePrimaryCtxGetState", gpu, byref(flags), byref(is_active))
    if not is_active.value:
        return False
    primary = c_void_p()
    call("cuDevicePrimaryCtxRetain", byref(primary), gpu)
    call("cuDevicePrimaryCtxRelease", gpu)
    return context == primary.value


def is_loader_worker() -> bool:
    """Whether this process is one of those that PyTorch's DataLoader runs side by side."""
    module = sys.modules.get("torch.utils.data")
    return bool(module and module.get_worker_info())


def find_gpu(device: str, context: int | None, stream: Any) -> Gpu | None:
    """None stands for the CPU."""
    if device not in ("auto", "cuda", "cpu"):
        raise ValueError(f"device must be 'auto', 'cuda' or 'cpu', not {device!r}")
    if device == "cpu" or (device == "auto" and (is_loader_worker() or not library())):
        return None
    return Gpu(context, stream)


def forget_parent() -> None:
    _native.note_fork()
    library.cache_clear()
    primary_context.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=forget_parent)
