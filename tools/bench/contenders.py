"""Build and start the programs that the CPU benchmark times, and let them take turns."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from bench import cases, wheels
from building import builds
from project import BUILD, ROOT, TREE, Error, run, say

OPENCV = {"4.13": "4.13.0.92", "5.0": "5.0.0.93"}
FLAGS = [
    *("--disable-everything", "--disable-autodetect", "--disable-programs", "--disable-doc"),
    *("--disable-avcodec", "--disable-avformat", "--disable-avdevice", "--disable-swresample"),
    "--enable-filter=remap,copy,format,scale,lenscorrection,sendcmd,v360",
]
SECONDS_A_TURN = 0.03


@dataclass
class Contender:
    command: Sequence[str | Path]
    output: Path
    variables: dict[str, str] = field(default_factory=dict)
    first: float = 0
    """The first frame's milliseconds, which include any set-up."""
    time: float = np.inf
    """Those of the fastest later frame, which other programs have disturbed the least."""


@cache
def libraries(name: str) -> Path:
    """Build 'ours' or the 'stock' ones, and return their folder."""
    folder = BUILD / f"bench-{name}"
    flags = [*FLAGS, "--enable-libyaml"] if name == "ours" else FLAGS
    builds.keep_configured(folder, flags, builds.stock_source() if name == "stock" else TREE)
    say(f"Building build/{folder.name}")
    run("make", f"-j{os.cpu_count()}", "-C", folder)
    return folder


@cache
def program(title: str, name: str = "ours") -> Path:
    """Build one of the programs here on those libraries."""
    folder = libraries(name)
    archives = [f"lib{library}/lib{library}.a" for library in ("avfilter", "swscale", "avutil")]
    options = ["-O2", "-Wall", "-Werror", "-I.", "-Isrc", "-o", title]
    source = ROOT / f"tools/bench/{title}.c"
    others = ["-lm", "-lpthread", "-latomic"] + ["-lyaml"] * (name == "ours")
    run("cc", *options, source, *archives, *others, cwd=folder)
    return folder / title


def raw_input(path: Path, picture: cases.Picture, frames: Sequence[Sequence[cases.Array]]) -> str:
    path.write_bytes(b"".join(plane.tobytes() for frame in frames for plane in frame))
    return f"{picture.format}:{picture.width}x{picture.height}:{len(frames)}:{path}"


@cache
def source_input(folder: Path, picture: cases.Picture) -> str:
    path = folder / f"{picture.format}-{picture.size}"
    return raw_input(path, picture, [cases.planes(picture)] * cases.RING)


def map_inputs(folder: Path, *frames: Sequence[cases.Array]) -> list[str]:
    """Each frame is an x and a y."""
    first = frames[0][0]
    picture = cases.Picture("gray16" if first.dtype == np.uint16 else "grayf32", *first.shape[::-1])
    return [
        raw_input(folder / f"{picture.format}-{i}", picture, [[frame[i]] for frame in frames])
        for i in range(2)
    ]


def ffmpeg(graph: str, inputs: list[str], output: Path, build: str = "ours") -> Contender:
    pads = "".join(f"[{i}]" for i in range(len(inputs)))
    return Contender([program("time_filter", build), pads + graph, output, *inputs], output)


def opencv(
    version: str, case: Sequence[str], precision: str, folder: Path, module: str = "opencv"
) -> Contender:
    packages = BUILD / f"opencv-{OPENCV[version]}"
    wheels.install(packages, "opencv-python-headless", OPENCV[version])
    output = folder / f"opencv-{version}-{precision}"
    command = [sys.executable, "-B", "-m", f"bench.{module}", *case, precision, str(output)]
    # NumPy asks for huge pages and libavutil does not. Both get what the system gives.
    variables = {"PYTHONPATH": f"{packages}:{ROOT}/tools", "NUMPY_MADVISE_HUGEPAGE": "0"}
    return Contender(command, output, variables)


def one_frame(process: subprocess.Popen[bytes]) -> float:
    assert process.stdin and process.stdout
    process.stdin.write(b"\n")
    if answer := process.stdout.readline():
        return float(answer)
    raise Error(f"{process.args!r} failed")


def race(contenders: Sequence[Contender], rounds: int = 12) -> None:
    """Short turns, so that a machine whose speed drifts treats all alike."""
    pipe = subprocess.PIPE
    processes = [
        subprocess.Popen(c.command, 0, stdin=pipe, stdout=pipe, env={**os.environ, **c.variables})
        for c in contenders
    ]
    try:
        for contender, process in zip(contenders, processes):
            contender.first = one_frame(process)
        for _ in range(rounds):
            for contender, process in zip(contenders, processes):
                turn = [one_frame(process)]
                while sum(turn) < SECONDS_A_TURN * 1000:
                    turn.append(one_frame(process))
                contender.time = min(contender.time, *turn)
    finally:
        for process in processes:
            process.communicate()


def require_agreement(layout: str, ours: Contender, peer: Contender, db: float) -> None:
    """Within that PSNR, leaving out the worst hundredth: borders are not handled alike."""
    kind, white = {"p010le": ("u2", 65535), "gbrpf32le": ("f4", 1)}.get(layout, ("u1", 255))
    a, b = (np.fromfile(contender.output, kind) for contender in (ours, peer))
    if a.size != b.size:
        raise Error(f"{peer.output.name} gives a picture of another size")
    squares = np.sort(((a[::7].astype(float) - b[::7]) / white) ** 2)
    error = squares[: squares.size * 99 // 100].mean()
    if not error <= 10 ** (-db / 10):
        raise Error(f"{peer.output.name} differs from ours, by {-10 * np.log10(error):.1f} dB")
