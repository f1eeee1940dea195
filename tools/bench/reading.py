"""Our Python package beside torchcodec and PyAV, in CPU time."""

from __future__ import annotations

import json
import os
import shutil

from bench import machine, page, programs, reading_jobs
from bench.table import Table, at_least
from building import gpu
from project import BUILD, ROOT, run, say

FOLDER = BUILD / "readers"
PYTHON = FOLDER / "python/bin/python"
CLIP = FOLDER / "1080p.mp4"
# This torchcodec is conda-forge's newest. The later ones, on PyPI, need a PyTorch with CUDA.
PEERS = {"torchcodec": "0.10.0", "PyAV": "19.1.0"}
# For each job, how many times as long as ours the faster peer is to take
TARGETS = (1.5, 1, 1, 1.3)


def install() -> None:
    if not PYTHON.exists():
        say("Installing PyTorch and torchcodec")
        command = ["micromamba", "create", "-qy", "--override-channels", "-c", "conda-forge"]
        env = os.environ | {"MAMBA_ROOT_PREFIX": str(BUILD / "conda/root")}
        packages = [f"torchcodec={PEERS['torchcodec']}=cpu*", "python=3.12", "numpy", "pip"]
        run(*command, "-p", PYTHON.parents[1], *packages, env=env)
    run(PYTHON, "-m", "pip", "install", "-q", "--no-deps", f"av=={PEERS['PyAV']}")


def report(env: dict[str, str]) -> Table:
    peers = [f"{name} {version}" for name, version in PEERS.items()]
    headings = ["Job", "`ffmpeg_guest`", *peers, "Best / ours", "Target"]
    table = Table("Milliseconds of CPU time from 1080p H.264 to 224x224 floats", headings)
    lines = run(PYTHON, "-B", "-m", "bench.reading_jobs", CLIP, env=env).splitlines()
    for (title, times), target in zip(map(json.loads, lines), TARGETS):
        cells = (f"{1000 * times[name]:.0f}" for name in ("ours", *PEERS))
        ratio = min(times[name] for name in PEERS) / times["ours"]
        table.row([title, *cells, *at_least(ratio, target)])
        if "decoding" in times:
            table.row(["only decoding those", f"{1000 * times['decoding']:.0f}", *[""] * 4])
    return table


def main(_: list[str]) -> None:
    if not PYTHON.exists() and not shutil.which("micromamba"):
        print("\nSkipped reading: micromamba, which installs PyTorch, is not installed.")
        return
    install()
    programs.make("-C", ROOT, "gpu-programs")
    programs.build_package()
    os.environ.update(gpu.environment())
    if not CLIP.exists():
        reading_jobs.make_clip(
            gpu.FOLDER / "ffmpeg", CLIP.with_suffix(".part"), reading_jobs.LENGTH
        )
        CLIP.with_suffix(".part").rename(CLIP)
    modules = os.pathsep.join(map(str, [ROOT / "tools", programs.PACKAGE.parent]))
    table = report(os.environ | {"PYTHONPATH": modules})
    page.write({"reading": f"Measured on {machine.processor()}.\n\n{table}"})
