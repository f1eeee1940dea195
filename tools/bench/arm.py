"""Count the instructions that remap runs on aarch64, with NEON and in C. QEMU gives no times."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bench import cases
from bench.contenders import map_inputs, source_input
from bench.table import Table
from building import arm
from project import ROOT, Error, run

WIDTH, HEIGHT = 1920, 1080
LENS = cases.calibration(cases.Picture("", WIDTH, HEIGHT), "lens")
FISHEYE = cases.calibration(cases.Picture("", WIDTH, HEIGHT), "fisheye")


@dataclass(frozen=True)
class Case:
    format: str
    options: str
    maps: int = 0
    """How many pairs of float maps take turns."""


CASES = {
    "yuv420p lens": Case("yuv420p", LENS),
    "nv12 lens": Case("nv12", LENS),
    "rgba lens": Case("rgba", LENS),
    "yuv420p rolled": Case("yuv420p", f"{LENS}:roll=30:zoom=2"),
    "nv12 rolled": Case("nv12", f"{LENS}:roll=30:zoom=2"),
    "nv12 fisheye moving": Case("nv12", f"{FISHEYE}:{cases.PAN}:antialias=0"),
    "nv12 maps changing": Case("nv12", "interp=linear", maps=2),
}


@cache
def program() -> Path:
    archives = [f"lib{name}/lib{name}.a" for name in arm.LINK_ORDER]
    run(*arm.make(*archives))
    settings = (arm.FOLDER / "ffbuild/config.mak").read_text()
    link = " ".join(re.findall(r"^(?:LDFLAGS|EXTRALIBS-[a-z]+)=(.*)", settings, re.M)).split()
    source = ROOT / "tools/bench/time_filter.c"
    options = ["-O2", "-I.", "-Isrc", "-o", source.stem]
    run(f"{arm.CROSS}gcc", *options, source, *archives, *link, cwd=arm.FOLDER)
    return arm.FOLDER / source.stem


@cache
def plugin() -> Path:
    major = int(re.findall(rb"version (\d+)", run(arm.QEMU[0], "--version"))[0])
    source, library = ROOT / "tools/bench/qemu_count.c", arm.FOLDER / "qemu_count.so"
    version = f"-DAPI_VERSION={1 if major < 9 else 2}"
    run("cc", "-O2", "-shared", "-fPIC", version, "-o", library, source)
    return library


def instructions(command: list[str], frames: int, cpu_flags: str) -> int:
    done = subprocess.run(
        [*arm.QEMU, "-plugin", str(plugin()), *command],
        input="\n" * frames,
        capture_output=True,
        text=True,
        env={**os.environ, "BENCH_CPUFLAGS": cpu_flags},
    )
    if done.returncode:
        raise Error(done.stderr.strip() or f"{command[0]} failed")
    return int(done.stderr.split()[-1])


def count(case: Case, folder: Path) -> tuple[float, float]:
    """Instructions for each pixel of the second frame, in C and with NEON."""
    picture = cases.Picture(case.format, WIDTH, HEIGHT)
    inputs = [source_input(folder, picture)]
    if case.maps:
        maps = cases.maps(picture, "lens")
        inputs += map_inputs(folder, *([m + i / 4 for m in maps] for i in range(case.maps)))
    graph = "".join(f"[{i}]" for i in range(len(inputs))) + f"remap={case.options}"

    counts = []
    for flags in ("0", "armv8+neon"):
        command = [str(program()), graph, str(folder / flags), *inputs]
        one, two = (instructions(command, frames, flags) for frames in (1, 2))
        counts.append((two - one) / (WIDTH * HEIGHT))
    if (folder / "0").read_bytes() != (folder / "armv8+neon").read_bytes():
        raise Error(f"C and NEON give different pictures for {graph}")
    return counts[0], counts[1]


def main(words: list[str]) -> None:
    run(ROOT / "tools/packages.sh", "arm")
    table = Table("Instructions a pixel on aarch64", ["Case", "C", "NEON", "NEON / C"])
    for name, case in CASES.items():
        if set(words) <= set(name.split()):
            with tempfile.TemporaryDirectory() as folder:
                plain, neon = count(case, Path(folder))
            table.row([name, f"{plain:.1f}", f"{neon:.1f}", f"{neon / plain:.2f}"])
