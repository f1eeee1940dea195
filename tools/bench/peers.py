"""Other ways to remap on a GPU. Each runs in a process of its own, which this module is.

It reads a job on each line and answers with a line, both in JSON. Only the standard library
is used, so that it can run on whichever Python has PyTorch or CV-CUDA.
"""

from __future__ import annotations

import ctypes
import importlib
import json
import os
import sys
from collections.abc import Callable
from ctypes import c_int, c_size_t, c_uint64
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from struct import pack
from types import SimpleNamespace
from typing import Any

from bench.driver import Gpu, Image
from project import BUILD, Error

Work = Callable[[], object]
KERNELS = BUILD / "gpu-check/bench/kernels.ptx"
NVIDIA = BUILD / "nvidia/nvidia/cu13"


@dataclass
class Plane:
    source: Image
    output: Image
    x: Image
    y: Image
    xy: Image


def texture_kernel(gpu: Gpu, source: int, out: Image, x: Image, y: Image, method: str) -> Work:
    name = f"{'cubic' if method == 'cubic' else 'texture'}_{8 * out.sample_size}x{out.channels}"
    function = gpu.get("cuModuleGetFunction", gpu.load(KERNELS), name.encode())
    values = (source, out.address, out.pitch, out.width, out.height, x.address, y.address)
    parameters = list(map(pack, "NNiiiNNi", (*values, x.pitch // 4)))
    grid = (-(-out.width // 32), -(-out.height // 8), 1)
    return gpu.launcher(function, grid, (32, 8, 1), parameters)


def texture(gpu: Gpu, plane: Plane, method: str) -> Work:
    source = gpu.texture(plane.source, linear=method == "linear")
    gpu.cleanup.callback(gpu.call, "cuTexObjectDestroy", source)
    return texture_kernel(gpu, source, plane.output, plane.x, plane.y, method)


def ints(*values: int) -> Any:
    """NppiSize or NppiRect."""
    fields = [(f"at{i}", c_int) for i in range(len(values))]
    return type("Ints", (ctypes.Structure,), {"_fields_": fields})(*values)


class NppStreamContext(ctypes.Structure):
    _fields_ = [
        ("stream", c_uint64),
        *((name, c_int) for name in ("device", "processors", "threads", "block_threads")),
        ("block_memory", c_size_t),
        *((name, c_int) for name in ("major", "minor", "stream_flags", "reserved")),
    ]


@cache
def load_npp() -> ctypes.CDLL:
    """The machine's own, which suits its driver, or else the one in build/nvidia."""
    for folder in ("", "/usr/local/cuda/lib64/", f"{NVIDIA}/lib/"):
        for version in (13, 12, 11):
            try:
                ctypes.CDLL(f"{folder}libnppc.so.{version}")
                return ctypes.CDLL(f"{folder}libnppig.so.{version}")
            except OSError:
                continue
    raise Error("libnppig is not installed")


def npp(gpu: Gpu, plane: Plane, method: str) -> Work:
    src, out = plane.source, plane.output
    function = getattr(load_npp(), f"nppiRemap_{8 * src.sample_size}u_C{src.channels}R_Ctx")
    limits = [gpu.attribute(number) for number in (16, 39, 1, 8)]
    context = NppStreamContext(gpu.stream, gpu.device, *limits, *gpu.capability(), 1, 0)
    arguments = (
        *(c_uint64(src.address), ints(src.width, src.height), src.pitch),
        ints(0, 0, src.width, src.height),
        *(c_uint64(plane.x.address), plane.x.pitch, c_uint64(plane.y.address), plane.y.pitch),
        *(c_uint64(out.address), out.pitch, ints(out.width, out.height)),
        {"near": 1, "linear": 2, "cubic": 4}[method],
        context,
    )

    def work() -> None:
        if (status := function(*arguments)) < 0:
            raise Error(f"nppiRemap gave status {status}")

    return work


def exposed(image: Image, kind: str) -> Any:
    """As an array of rows, pixels and samples, for another library."""
    size = image.sample_size
    interface = {
        "version": 2,
        "data": (image.address, False),
        "typestr": f"{'|' if size == 1 else '<'}{kind}{size}",
        "shape": (image.height, image.width, image.channels),
        "strides": (image.pitch, image.channels * size, size),
    }
    return SimpleNamespace(__cuda_array_interface__=interface)


def cvcuda(gpu: Gpu, plane: Plane, method: str) -> Work:
    cv = importlib.import_module("cvcuda")
    images = ((plane.output, "u"), (plane.source, "u"), (plane.xy, "f"))
    return partial(
        cv.remap_into,
        *(cv.as_tensor(exposed(image, kind), "HWC") for image, kind in images),
        src_interp=getattr(cv.Interp, "NEAREST" if method == "near" else method.upper()),
        map_interp=cv.Interp.NEAREST,
        map_type=cv.Remap.ABSOLUTE,
        stream=wrapped_stream(gpu.stream),
    )


@cache
def wrapped_stream(stream: int) -> Any:
    return importlib.import_module("cvcuda").as_stream(stream)


def pytorch(gpu: Gpu, plane: Plane, method: str) -> Work:
    """grid_sample() takes planes of floats. Converting to and from those is not timed."""
    torch = importlib.import_module("torch")
    src = plane.source
    torch.cuda.set_stream(torch.cuda.ExternalStream(gpu.stream))
    kind, maximum = ("u", 255) if src.sample_size == 1 else ("i", 65535)
    images = ((src, kind), (plane.output, kind), (plane.xy, "f"))
    source, output, xy = (torch.as_tensor(exposed(*each), device="cuda") for each in images)

    floats = (source.int() & maximum).permute(2, 0, 1)[None].float().contiguous()
    grid = (xy / xy.new_tensor([src.width - 1, src.height - 1]) * 2 - 1)[None].contiguous()
    mode = {"near": "nearest", "linear": "bilinear", "cubic": "bicubic"}[method]
    work = partial(torch.nn.functional.grid_sample, floats, grid, mode, align_corners=True)
    output.copy_(work()[0].permute(1, 2, 0).round().clamp(0, maximum).int())
    return work


# Each with what loads it. All but the first need a real GPU.
PEERS: dict[str, tuple[Callable[[Gpu, Plane, str], Work], Work]] = {
    "texture": (texture, KERNELS.stat),
    "NPP": (npp, load_npp),
    "CV-CUDA": (cvcuda, partial(importlib.import_module, "cvcuda")),
    "PyTorch": (pytorch, partial(importlib.import_module, "torch")),
}


def do_job(gpu: Gpu, peer: str, job: dict[str, Any]) -> float | None:
    def load(path: str, width: int, height: int, channels: int, sample_size: int) -> Image:
        return gpu.upload(gpu.image(width, height, channels, sample_size), Path(path).read_bytes())

    with gpu.scope():
        maps = [[load(*image) for image in each] for each in job["maps"]]
        planes = []
        for image, index in job["planes"]:
            source, x = load(*image), maps[index][0]
            output = gpu.image(x.width, x.height, source.channels, source.sample_size)
            gpu.call("cuMemsetD8Async", output.address, 0, output.pitch * x.height, gpu.stream)
            planes.append(Plane(source, output, *maps[index]))

        works = [PEERS[peer][0](gpu, plane, job["method"]) for plane in planes]
        time = gpu.time(lambda: [work() for work in works])
        for plane, path in zip(planes, job["outputs"]):
            Path(path).write_bytes(gpu.download(plane.output))
    return time


def serve(peer: str) -> None:
    # Libraries may print, too.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)

    def answer(action: Work) -> None:
        try:
            reply: dict[str, object] = {"result": action()}
        except Exception as problem:
            reply = {"error": (str(problem) or repr(problem)).splitlines()[0]}
        print(json.dumps(reply), file=answers)

    with Gpu() as gpu:

        def start() -> str:
            library = PEERS[peer][1]()
            if gpu.simulated and peer != "texture":
                raise Error("it needs a real GPU")
            return str(getattr(library, "__version__", getattr(library, "_name", "")))

        answer(start)
        for line in sys.stdin:
            answer(partial(do_job, gpu, peer, json.loads(line)))


if __name__ == "__main__":
    serve(sys.argv[1])
