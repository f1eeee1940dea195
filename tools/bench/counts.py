"""What each job costs remap_cuda, as far as that can be counted without a GPU."""

from __future__ import annotations

import os
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bench import commands, jobs, page, programs, ptxas
from bench.jobs import Job
from bench.table import Table, bold_if
from project import BUILD, ROOT, Error, run

PROGRAMS = commands.Programs(BUILD / "check/ffmpeg", programs.SIMULATOR / "repeat")


@dataclass(frozen=True)
class Launch:
    kernel: str
    counts: dict[str, int]


@dataclass(frozen=True)
class Cost:
    pixels: int
    """Of the output."""
    frame: list[Launch]
    """What a frame runs once the filter is under way."""
    start: list[Launch]
    """What only the first frames run."""
    modules: list[bytes]

    def per_pixel(self, counter: str, launches: list[Launch] | None = None) -> float:
        launches = self.frame if launches is None else launches
        return sum(launch.counts[counter] for launch in launches) / self.pixels


def simulate(job: Job, frames: int, folder: Path) -> tuple[list[Launch], bytes]:
    """Return the launches, and the checksums of the frames."""
    log = folder / f"launches-{frames}"
    variables = {
        "LD_LIBRARY_PATH": str(programs.SIMULATOR),
        "LSAN_OPTIONS": f"suppressions={ROOT}/tests/lsan-suppressions.txt:print_suppressions=0",
        "CUDASIM_LAUNCHES": str(log),
        "CUDASIM_MODULES": str(folder / f"modules-{frames}"),
    }
    (folder / f"modules-{frames}").mkdir()
    checksums = run(*PROGRAMS.command(job, frames, folder, on_gpu=True), env=os.environ | variables)

    launches = []
    for kernel, *fields in map(str.split, log.read_text().splitlines()):
        pairs = (field.split("=") for field in fields)
        launches.append(Launch(kernel, {name: int(value) for name, value in pairs}))
    return launches, checksums


def surplus(launches: list[Launch], usual: list[Launch]) -> list[Launch]:
    """The launches that are left when one of the same kernel is taken out for each usual one."""
    extra = Counter(each.kernel for each in launches) - Counter(each.kernel for each in usual)
    left = []
    for launch in launches:
        if extra[launch.kernel]:
            extra[launch.kernel] -= 1
            left.append(launch)
    return left


@cache
def count(job: Job) -> Cost:
    """From two runs, of which one is a frame longer. That one must give the CPU filter's bytes."""
    job = job.reduced(job.counted_at)
    # That a view moves may only show in its second frame.
    lead_in = 2 if job.changes else 1
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        commands.write_inputs(job, folder)
        first, _ = simulate(job, lead_in, folder)
        launches, checksums = simulate(job, lead_in + 1, folder)
        if checksums != run(*PROGRAMS.command(job, lead_in + 1, folder, on_gpu=False)):
            raise Error(f"remap_cuda does not give the CPU filter's bytes for the job {job.name}")
        modules = [path.read_bytes() for path in folder.glob(f"modules-{lead_in + 1}/*.ptx")]

    frame = launches[len(first) :]
    if not frame or launches[: len(first)] != first:
        raise Error(f"the launches of the job {job.name} differ from one run to the next")
    pixels = job.output.width * job.output.height
    return Cost(pixels, frame, surplus(first, frame * lead_in), modules)


def spent(job: Job) -> float:
    """What the job's budget is to be compared with."""
    instructions = count(job).per_pixel("instructions")
    if not job.beside:
        return instructions
    return instructions / count(jobs.JOBS[job.beside]).per_pixel("instructions") - 1


@cache
def assemble(module: bytes) -> ptxas.Assembly:
    with tempfile.NamedTemporaryFile(suffix=".ptx") as file:
        Path(file.name).write_bytes(module)
        return ptxas.assemble(Path(file.name))


def show_frames(chosen: list[Job]) -> Table:
    headings = ["Job", "Instructions", "At most", "Launches"]
    table = Table("A frame of remap_cuda, for each output pixel", headings, 50)
    for job in chosen:
        cost = count(job)
        instructions, budget = f"{cost.per_pixel('instructions'):.1f}", f"{job.budget or '-'}"
        if job.beside:
            instructions, budget = f"{instructions} (+{spent(job):.1f}x)", f"+{budget}x"
        instructions = bold_if(job.budget and spent(job) > job.budget, instructions)
        table.row([f"`{job.name}`: {job.title}", instructions, budget, len(cost.frame)])
    return table


def show_starts(chosen: list[Job]) -> None:
    headings = ["Job", "Registers", "Stack", "Modules", "KiB of PTX", "`ptxas`, s"]
    headings += ["Launches, once", "Instructions, once", "Doubles, once"]
    table = Table("Its modules for sm_90, and what it runs only at the start", headings, 32)
    for job in chosen:
        cost = count(job)
        assemblies = [assemble(module) for module in cost.modules]
        kernels = {launch.kernel for launch in cost.frame + cost.start}
        used = [u for each in assemblies for name, u in each.functions.items() if name in kernels]
        table.row(
            [
                job.title,
                max(usage.registers for usage in used),
                max(usage.stack for usage in used),
                len(cost.modules),
                sum(map(len, cost.modules)) >> 10,
                f"{sum(each.seconds for each in assemblies):.2f}",
                len(cost.start),
                f"{cost.per_pixel('instructions', cost.start):.1f}",
                f"{cost.per_pixel('doubles', cost.start):.3g}",
            ]
        )


def show_launches(job: Job) -> None:
    # A warp's counts are multiplied by its threads, so that idle ones count.
    scales = {"instructions": 1, "issued": 32, "doubles": 1, "locals": 1}
    scales |= {"accesses": 32, "sectors": 1}
    table = Table(f"Each launch for {job.title}", ["Kernel", *map(str.title, scales)], 40)
    cost = count(job)
    for launches, note in ((cost.start, ", once"), (cost.frame, "")):
        for launch in launches:
            cells = (f"{n * cost.per_pixel(name, [launch]):.2f}" for name, n in scales.items())
            table.row([f"`{launch.kernel}`{note}", *cells])


def main(words: list[str]) -> None:
    chosen = jobs.chosen(words)
    programs.make("-C", ROOT, "simulator")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(count, chosen))
    table = show_frames(chosen)
    if words:
        show_starts(chosen)
        for job in chosen:
            show_launches(job)
    else:
        clang = run("clang", "-dumpversion").decode().strip()
        page.write({"counts": f"The PTX is from clang {clang}.\n\n{table}"})
