"""Decode and filter a video on the caller's CUDA context and stream. It needs libfeed.so."""

import ctypes
import os
import weakref
from ctypes import byref, c_int, c_void_p
from pathlib import Path

lib = ctypes.CDLL(str(Path(__file__).resolve().with_name("libfeed.so")))
lib.av_frame_alloc.restype = c_void_p


class Plane(ctypes.Structure):
    _fields_ = [("address", c_void_p)]
    _fields_ += [(name, c_int) for name in ("pitch", "rows", "row_size", "sample_size")]

    @property
    def __cuda_array_interface__(self):
        return {
            "version": 2,
            "data": (self.address, False),
            "typestr": "|u1" if self.sample_size == 1 else "<u2",
            "shape": (self.rows, self.row_size // self.sample_size),
            "strides": (self.pitch, self.sample_size),
        }


def checked(result, path):
    if result < 0:
        text = ctypes.create_string_buffer(128)
        lib.av_strerror(result, text, ctypes.c_size_t(len(text)))
        raise RuntimeError(f"{path}: {text.value.decode()}")
    return result


def current_context():
    context = c_void_p()
    if ctypes.CDLL("libcuda.so.1").cuCtxGetCurrent(byref(context)) or not context:
        raise RuntimeError("no CUDA context is current on this thread")
    return context.value


def frames(path, filters, context, stream):
    """Yield each frame as a list of planes, which are ready for work queued on the stream."""
    feed, handles = c_void_p(), (c_void_p(context), c_void_p(stream))
    try:
        checked(lib.feed_open(byref(feed), os.fsencode(path), filters.encode(), *handles), path)
        while True:
            frame, planes = c_void_p(lib.av_frame_alloc()), (Plane * 4)()
            if not frame:
                raise MemoryError
            # Each plane keeps the array alive, and so the frame.
            weakref.finalize(planes, lib.av_frame_free, byref(frame))
            if not (count := checked(lib.feed_next(feed, frame, planes), path)):
                return
            yield planes[:count]
    finally:
        lib.feed_close(feed)
