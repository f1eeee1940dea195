"""Whole pipelines on stock FFmpeg and on ours: driver calls a frame, and on a GPU, times."""

from __future__ import annotations

import json
import sys
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from bench import page, programs
from bench.driver import Gpu
from bench.programs import PROGRAMS, STOCK
from bench.table import Table
from building import gpu
from project import Error, run
from tally import Tally

Result = dict[str, float]

FILTERS = {
    "no filter": "null",
    "scale_cuda": "scale_cuda=iw/2:ih/2",
    "remap_cuda": "remap_cuda=camera_matrix=1500|1500|959.5|539.5:distortion=-0.25|0.05|0|0|0"
    ":calibration_size=1920x1080",
}
# The filter, the build, and whose context it is.
SETUPS = [
    (name, build, context)
    for name in FILTERS
    for build, context in (("stock", "own"), ("stock", "borrowed"), ("ours", "borrowed"))
    if (name, build) != ("remap_cuda", "stock")
]
ROUTES, CACHES = ("external", "egl", "gl", "copy"), (32, 0)
IMPORTS = [(route, cache) for route in ROUTES for cache in CACHES]
SETUP_HEADINGS = ["Pipeline", "Build".ljust(11), "Context"]
# Columns, and the simulator's counters that each adds up.
CALLS = {
    "Calls": ["calls"],
    "Thread state": ["cuCtxGetCurrent", "cuThreadExchangeStreamCaptureMode"],
    "Pushes, pops": ["cuCtxPushCurrent_v2", "cuCtxPopCurrent_v2"],
    "Default stream": ["default_stream"],
    "Waits": ["host_waits"],
}
IMPORT_CALLS = {
    "Calls": ["calls"],
    "Imports": [
        "cuImportExternalMemory",
        "cuGraphicsEGLRegisterImage",
        "cuGraphicsGLRegisterImage",
    ],
    "Waits": ["host_waits"],
}


class Misread(Error):
    """A picture came out wrong."""


def feeds(
    setup: tuple[str, str, str], clip: str, count: int, load: str, seconds: int,
    variables: Mapping[str, str],
) -> Result:  # fmt: skip
    name, build, context = setup
    env = gpu.environment(STOCK if build == "stock" else gpu.FOLDER, variables)
    with tempfile.NamedTemporaryFile(suffix=".h264") as video:
        Path(video.name).write_bytes((PROGRAMS / f"{clip}.h264").read_bytes() * seconds)
        arguments = (video.name, str(count), FILTERS[name], context, load)
        return dict(json.loads(run(PROGRAMS / "feeds", *arguments, env=env)))


def interop(route: str, cache: int, size: str, frames: int, variables: Mapping[str, str]) -> Result:
    arguments = (route, str(cache), str(frames), *size.split("x"))
    env = gpu.environment(variables=variables)
    result = json.loads(run(PROGRAMS / "interop", *arguments, env=env))
    if result["wrong"]:
        raise Misread(f"{result['wrong']} of the pictures were read wrong")
    return dict(result)


def describe(setup: tuple[str, str, str]) -> str:
    return "{}, {}, {} context".format(*setup)


def setup_cells(setup: tuple[str, str, str]) -> list[str]:
    name, build, context = setup
    filter = name if FILTERS[name] == "null" else f"`{name}`"
    return [filter, build.replace("stock", "stock 9.0.2"), context]


def calls_a_frame(
    program: Callable[[int, Mapping[str, str]], Result], length: int,
    columns: Mapping[str, list[str]], variables: Mapping[str, str],
) -> list[str]:  # fmt: skip
    """From two runs of different lengths, so that starting and ending do not count."""
    runs = []
    for each in (length, 3 * length):
        with tempfile.NamedTemporaryFile("r") as stats:
            frames = program(each, {**variables, "CUDASIM_STATS": stats.name})["frames"]
            runs.append({key: int(n) for key, n in map(str.split, stats)} | {"frames": frames})
    more = {key: value - runs[0].get(key, 0) for key, value in runs[1].items()}
    sums = (sum(more.get(key, 0) for key in keys) for keys in columns.values())
    return [f"{total / more['frames']:.3g}" for total in sums]


def count_calls(variables: Mapping[str, str]) -> Table:
    table = Table("Driver calls a frame, on the simulator", [*SETUP_HEADINGS, *CALLS], 12)
    for setup in SETUPS:
        program = partial(feeds, setup, "small", 1, "idle")
        table.row([*setup_cells(setup), *calls_a_frame(program, 2, CALLS, variables)])
    return table


def count_imports(variables: Mapping[str, str]) -> Table:
    table = Table("For a dma-buf, with the cache on/off", ["Route", *IMPORT_CALLS], 12)
    for route in ROUTES:
        runs = (partial(interop, route, cache, "256x144") for cache in CACHES)
        on, off = (calls_a_frame(program, 50, IMPORT_CALLS, variables) for program in runs)
        table.row([f"`{route}`", *map("{}/{}".format, on, off)])
    return table


def time_feeds(count: int, clip: str, simulated: bool, tally: Tally) -> Table:
    title = f"{count} feeds of {clip}, with the application keeping the GPU busy"
    table = Table(title, [*SETUP_HEADINGS, "Frames a second", "Host, µs", "GPU lost, µs"], 12)
    # Stock FFmpeg only keeps the simulator's rules if work is done at once.
    rehearsal = ("small", min(count, 3), "busy", 1, {"CUDASIM_SEED": "1"})
    checksums: dict[str, float] = {}
    for setup in SETUPS:
        with tally.check(describe(setup)):
            result = feeds(setup, *(rehearsal if simulated else (clip, count, "busy", 4, {})))
            figures = (1e6 / result["wall"], result["host"], result["device"])
            table.row([*setup_cells(setup), *("ok" if simulated else f"{n:.0f}" for n in figures)])
            if checksums.setdefault(setup[0], result["checksum"]) != result["checksum"]:
                raise Error("its picture is not that of the first row for its filter")
    return table


def time_imports(simulated: bool, tally: Tally) -> None:
    """A driver may refuse a route. One that it takes must give the right pictures."""
    table = Table("dma-bufs of 1080p NV12", ["Route", "Host us", "Wall us"], 34)
    refusals = {}
    for route, cache in IMPORTS:
        label = f"{route}, cache {'on' if cache else 'off'}"
        try:
            result = interop(route, cache, "1920x1080", 4 if simulated else 100, {})
        except Misread as problem:
            tally.fail(label, str(problem))
        except Error as problem:
            refusals[label] = " ".join(str(problem).split())
        else:
            tally.passed += 1
            figures = ("ok" if simulated else f"{result[key]:.0f}" for key in ("host", "wall"))
            table.row([label, *figures])
    for label, complaint in refusals.items():
        tally.skip(f"the route {label}", complaint)


def measure(_: list[str]) -> None:
    with Gpu() as device:
        simulated = device.simulated
    tally, blocks = Tally(), {}
    if reason := gpu.lacks_nvdec():
        tally.skip("the feeds", f"this machine has {reason}", 2 * len(SETUPS))
    else:
        table = time_feeds(8, "1080p", simulated, tally)
        blocks["feeds"] = f"On {device.name}:\n\n{table}"
        time_feeds(2, "4k", simulated, tally)
    # The simulator takes memfds as well.
    if not simulated and (reason := gpu.lacks_udmabuf()):
        tally.skip("the dma-bufs", f"this machine has {reason}", len(IMPORTS))
    else:
        time_imports(simulated, tally)
    tally.conclude()
    if not simulated:
        page.write(blocks)


def main(words: list[str]) -> None:
    programs.build()
    programs.build_stock()
    variables = programs.simulator() | {"CUDASIM_SEED": "1"}
    with tempfile.NamedTemporaryFile() as index:
        run(programs.SIMULATOR / "cudasim-index", PROGRAMS / "small.h264", index.name)
        calls = count_calls(variables | {"CUDASIM_VIDEO": index.name})
    page.write({"calls": calls, "imports": count_imports(variables)})
    if reason := gpu.missing():
        print(f"\nNo times: {reason}.")
    else:
        programs.spawn("bench.pipeline", words, simulated=False)


if __name__ == "__main__":
    programs.guard(measure, sys.argv[1:])
