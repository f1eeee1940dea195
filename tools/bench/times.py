"""Time each job beside a copy of its source and beside the peers, and hold it to its targets."""

from __future__ import annotations

import itertools
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from bench import cases, jobs, page, programs, steps
from bench.cases import Array, Picture
from bench.contest import LEAD, Contest, show
from bench.driver import Gpu
from bench.gpu import time_copy
from bench.jobs import DUAL, FISHEYE, LENS, Job
from bench.remapper import Maps, Remapper, on_the_cpu, require_same
from bench.table import Table
from building.gpu import missing
from project import run
from tally import Tally

NETWORK = Picture("gbrpf32le", cases.SIDE, cases.SIDE)
CROP = Picture("gbrpf32le", 224, 224)
FULL_HD = cases.PICTURES["1080p-nv12"]
# These have no budgets and no peers.
OTHERS = (
    Job("fisheye", "a fisheye", FISHEYE),
    Job("moving-fisheye", "the fisheye, moving", f"{FISHEYE}:{cases.PAN}", changes=True),
    Job("exposure", "the stitch, `match_exposure=1`", cases.STITCH, DUAL, DUAL, "match_exposure=1"),
    Job("letterbox", "4K letterboxed to 640x640", LENS, output=NETWORK, options=cases.LETTERBOX),
    Job("small-letterbox", "1080p letterboxed to 640x640", LENS, FULL_HD, NETWORK, cases.LETTERBOX),
    Job("sixth", "1080p shrunk 6 times", LENS, FULL_HD, Picture("nv12", 320, 180), "antialias=1"),
    Job("imagenet", "1080p to 224x224, as for ImageNet", "fit=crop:zoom=8/7", FULL_HD, CROP),
    Job("crops", "64 new crops of 4K, 224x224", "grid=1x64", output=CROP, boxes=64),
    Job("lens-crops", "the same through the lens", f"{LENS}:grid=1x64", output=CROP, boxes=64),
)
TIMED = jobs.JOBS | {job.name: job for job in OTHERS}
# With more frames than this queued, a mesh goes up by a slower way.
QUEUED = 7
# The most microseconds that a frame is to take the host
HOST = 300


@dataclass(frozen=True)
class Times:
    """In microseconds. On the simulator there are none."""

    copy: float | None = None
    gpu: float | None = None
    host: float | None = None
    first_start: float | None = None
    second_start: float | None = None


def sized(job: Job, simulated: bool) -> Job:
    return job.reduced(10) if simulated else job


def maps_of(job: Job) -> Maps:
    return None if job.view else cases.maps(job.source, "lens")


def expected_of(job: Job) -> list[Array]:
    return on_the_cpu(job.source, job.filter_options(), maps_of(job))


def next_frame(job: Job, remapper: Remapper) -> Callable[[], None]:
    """Each frame gets other boxes than the last, if the job has any."""
    lists = itertools.cycle([job.pick_boxes(seed) for seed in range(1, 8)])

    def run_once() -> None:
        if job.boxes:
            remapper.call("command", b"boxes", next(lists).encode())
        remapper.run()

    return run_once


def time_host(gpu: Gpu, run_once: Callable[[], None]) -> float:
    """The median time that a frame takes to queue."""
    times = []
    for _ in range(1 if gpu.simulated else 51):
        gpu.finish()
        start = time.perf_counter()
        run_once()
        times.append(1e6 * (time.perf_counter() - start))
    return statistics.median(times)


def time_job(gpu: Gpu, job: Job) -> Times:
    """Its picture must be the CPU filter's."""
    expected, starts = expected_of(job), []
    arguments = (job.source, job.filter_options(), gpu, maps_of(job), job.changes)
    for _ in range(2):
        start = time.perf_counter()
        with Remapper(*arguments) as remapper:
            remapper.run()
            remapper.run()
            gpu.finish()
            starts.append(1e6 * (time.perf_counter() - start))
            require_same(remapper.read(), expected)

    with Remapper(*arguments) as remapper:
        remapper.run()
        run_once = next_frame(job, remapper)
        on_gpu, on_host = gpu.time(run_once, QUEUED), time_host(gpu, run_once)
    copy = time_copy(gpu, job.source)
    return Times() if gpu.simulated else Times(copy, on_gpu, on_host, *starts)


def time_apart(job: Job) -> Times:
    """In a process of its own, where a fault harms no other job and no module is compiled yet."""
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"CUDA_CACHE_PATH": cache}
        found = run(sys.executable, "-B", "-m", "bench.times", "--one", job.name, env=env)
    return Times(**json.loads(found))


def verdict(job: Job, times: Times, best: float | None) -> str:
    if not (times.gpu and times.copy and times.host):
        return "-"
    missed = {
        f"{job.copies} copies": job.copies and times.gpu > job.copies * times.copy,
        f"{LEAD} times the best": best and best < LEAD * times.gpu,
        f"{HOST} us on the host": times.host > HOST,
    }
    return ", ".join(f"MISSED {name}" for name, is_missed in missed.items() if is_missed) or "met"


def rounded(time: float | None, unit: int = 1) -> str:
    return show(time) if time is None else f"{time / unit:.0f}"


def compare(job: Job, contest: Contest) -> tuple[list[str], str]:
    """Return a row of the table, and the verdict."""
    times = time_apart(job)
    asked = steps.of_job(job, expected_of(job)) if job.name in jobs.JOBS else []
    cells, best = contest.run(job.title, asked, "linear")
    row = [
        *(job.title, show(times.copy), show(times.gpu)),
        *("" if cell == "-" else cell for cell in cells),
        *(rounded(times.host), rounded(times.first_start, 1000), rounded(times.second_start, 1000)),
    ]
    return row, verdict(job, times, best)


def measure(words: list[str]) -> None:
    with Gpu() as gpu:
        if words[:1] == ["--one"]:
            print(json.dumps(asdict(time_job(gpu, sized(TIMED[words[1]], gpu.simulated)))))
            return
    chosen, tally, verdicts = jobs.chosen(words, TIMED), Tally(), {}
    print(f"\nOn {gpu.name}" + ", which checks small pictures and has no times" * gpu.simulated)
    with tempfile.TemporaryDirectory() as folder, Contest(Path(folder), tally) as contest:
        peers = [name.replace("texture", "Texture kernel") for name in contest.names]
        headings = ["Job", "Copy", "Ours", *peers, "Host", "Cold start", "Warm start"]
        table = Table("Median microseconds a frame, and milliseconds for a start", headings, 33)
        for job in chosen:
            with tally.check(f"remap_cuda on {job.title}"):
                row, verdicts[job.name] = compare(sized(job, gpu.simulated), contest)
                table.row(row)
    if not gpu.simulated:
        print("\nThe targets:\n", *(f"- `{n}`: {said}" for n, said in verdicts.items()), sep="\n")
    tally.conclude()
    if not (gpu.simulated or words):
        page.write({"times": f"On {gpu.name}:\n\n{table}"})


def main(words: list[str]) -> None:
    if page.is_asked() and (reason := missing()):
        print(f"\nNo times: {reason}.")
    else:
        programs.build_and_spawn("bench.times", words)


if __name__ == "__main__":
    programs.guard(measure, sys.argv[1:])
