"""usage: lender.py VIDEO FILTERS

Use doc/python/feed.py as PyTorch would, with the driver's calls, and print the frames.
"""

import ctypes
import sys
from ctypes import byref, c_size_t, c_void_p

import feed

driver = ctypes.CDLL("libcuda.so.1")


def call(name, *arguments):
    assert getattr(driver, name)(*arguments) == 0, name


def download(plane, stream):
    """Queue a copy of each row, and do not wait for them."""
    array = plane.__cuda_array_interface__
    (rows, columns), (pitch, step) = array["shape"], array["strides"]
    assert step == int(array["typestr"][2:])
    copies = [ctypes.create_string_buffer(columns * step) for _ in range(rows)]
    for row, copy in enumerate(copies):
        address = c_void_p(array["data"][0] + row * pitch)
        call("cuMemcpyDtoHAsync_v2", copy, address, c_size_t(len(copy)), stream)
    return copies


def main(video, filters):
    context, stream = c_void_p(), c_void_p()
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", byref(context), 0)
    call("cuCtxPushCurrent_v2", context)
    call("cuStreamCreate", byref(stream), 1)
    rows, kept, failure = [], [], None
    try:
        for planes in feed.frames(video, filters, feed.current_context(), stream.value):
            # As a tensor would, this holds a plane alone, past the next frame.
            rows += [row for plane in kept for row in download(plane, stream)]
            kept = list(planes)
    except RuntimeError as error:
        failure = str(error)
    rows += [row for plane in kept for row in download(plane, stream)]
    kept = planes = None

    call("cuStreamSynchronize", stream)
    sys.stdout.buffer.write(b"".join(rows))
    call("cuStreamDestroy_v2", stream)
    call("cuCtxPopCurrent_v2", None)
    call("cuDevicePrimaryCtxRelease", 0)
    return failure


sys.exit(main(*sys.argv[1:]))
