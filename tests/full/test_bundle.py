"""The GPU bundle, rehearsed on the simulated driver, and the counts that need no GPU."""

import os
import re
import shutil
import subprocess
import sys

import pytest

import manual
import steps
from bench import contest, jobs, programs
from building import gpu
from bundle import pack, questions, report, sanitizer
from harness import run
from project import ROOT

ONE_WRONG_SAMPLE = """
from bench.remapper import Remapper

def second_frame(self, right=Remapper.second_frame):
    planes = right(self)
    if self.output.format == "rgb24":
        planes[0][9, 9, 1] ^= 1
    return planes

Remapper.second_frame = second_frame
"""
# It takes the options of compute-sanitizer, and finds fault with three runs.
SANITIZER = """#!/bin/sh
while [ "${1#--}" != "$1" ]; do
    case $1 in --tool) tool=$2;; --log-file) log=$2;; esac
    shift 2
done
case "$UNSUPPORTED $tool $*" in
    1*) echo "========= Error: Device not supported" >"$log"; exit 1;;
    *racecheck*rgb24*) echo "========= Race reported" >"$log"; exit 1;;
    *synccheck*gbrpf32*) echo other frames; exit;;
esac
exec "$@"
"""
WITH_PYTORCH = """
import json, subprocess, sys
from dataclasses import replace
from pathlib import Path
from bench import contest, jobs, steps, times

asked = [(job.reduced(10), "linear") for job in jobs.JOBS.values()]
deep = replace(asked[0][0].source, format="p010le")
asked += [(jobs.Job("", "", None, deep, deep, f"interp={m}"), m) for m in ("near", "cubic")]
work = [(s, method) for job, method in asked for s in steps.of_job(job, times.expected_of(job))]
stems = [Path(sys.argv[1], str(i)) for i in range(len(work))]
requests = [contest.describe(s, stem) | {"method": m} for (s, m), stem in zip(work, stems)]
Path(sys.argv[1], "requests").write_text(json.dumps(requests))
subprocess.run([*sys.argv[2:], f"{sys.argv[1]}/requests"], check=True)
print(*(s.difference(contest.read_output(s, stem)) for (s, _), stem in zip(work, stems)))
"""


def rows(text):
    """The cells of each row of the tables, after the first."""
    cells = ([cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines())
    return {row[0]: row[1:] for row in cells if row}


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    steps.slow(manual.command("make gpu-bundle"), cwd=ROOT)
    folder = tmp_path_factory.mktemp("another machine")
    (folder / pack.ARCHIVE.name).symlink_to(pack.ARCHIVE)
    run(manual.command("tar xf gpu-bundle"), cwd=folder)
    # Of all the machine's programs, it gets only this.
    (folder / "bin").mkdir()
    os.symlink("/usr/bin/dirname", folder / "bin/dirname")
    return folder


def start(folder, *words, **variables):
    command = [folder / manual.command("gpu-bundle/run").split()[0], *words]
    env = {"PATH": folder / "bin", "CUDA_HOME": folder, **variables}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def simulated(unpacked):
    variables = programs.simulator()
    built = unpacked / "gpu-bundle/build/gpu-check"
    videos = [*built.glob("tests/data/cuda-*"), built / "bench/small.h264"]
    indexes = [f"{unpacked}/{video.name}.index" for video in videos]
    for video, index in zip(videos, indexes):
        run(programs.SIMULATOR / "cudasim-index", video, [index])
    return variables | {"CUDASIM_VIDEO": ":".join(indexes)}


def test_it_is_small_enough_to_carry(unpacked):
    tracked = run("git ls-files -z", cwd=ROOT).stdout.decode().split("\0")[:-1]
    checkout = sum((ROOT / name).lstat().st_size for name in tracked)
    assert pack.ARCHIVE.stat().st_size < min(48 << 20, (64 << 20) - checkout)


def test_the_rehearsal(unpacked, simulated):
    done = start(unpacked, *manual.command("gpu-bundle/run").split()[1:], **simulated)
    text = (unpacked / "results/report.md").read_text()
    assert done.returncode == 0 and done.stdout == text, done.stdout + done.stderr

    outcomes = rows(text.partition("## Outcome")[2])
    assert list(outcomes)[2:] == list(report.PARTS) and list(report.PARTS)[1] == "remap"
    assert all(outcomes[name][0] == "ok" for name in report.PARTS)
    assert int(outcomes["remap"][1].split()[0]) > 20 and int(outcomes["tests"][1].split()[0]) > 80
    assert outcomes["sanitizer"][1] == f"0 passed, 0 failed, {len(sanitizer.checks())} skipped"
    assert outcomes["frameworks"][1] == "0 passed, 0 failed, 3 skipped"
    assert "Skipped compute-sanitizer: it is not installed" in text
    assert "fate-cuda-image-textures: this machine has no libEGL_nvidia.so.0" in text

    answers = dict(re.findall(r"^- (.*\?) \*\*(.*)\*\*$", text, re.M))
    assert list(answers) == list(questions.QUESTIONS)
    for answer in answers.values():
        assert not re.match("stopped|no answer|the process ended with status (?!86)", answer)

    table = rows(text)
    for job in jobs.JOBS.values():
        assert table[job.title][:3] == ["ok"] * 3, "a copy, ours and the texture kernel"
    assert table["4k-p010 fisheye cubic"] == ["ok", "ok", "ok", "-", "-"]
    assert table["`remap_cuda`"] == ["ours", "borrowed", "ok", "ok", "ok"]
    assert table["gl, cache off"] == ["ok"] * 2 and "FAILED" not in text
    # No timings
    cells = [cell for row in table.values() for cell in row]
    assert [cell for cell in cells if re.fullmatch(r"[\d.]+", cell)] == []


def test_parts_that_are_run_one_at_a_time_make_one_report(unpacked, simulated, tmp_path):
    runs = [start(unpacked, n, "-o", tmp_path, **simulated) for n in ("machine", "frameworks")]
    assert [done.returncode for done in runs] == [0, 0] and "- GPU: Simulated" in runs[0].stdout
    assert (tmp_path / "report.md").read_text() == runs[0].stdout + runs[1].stdout


def test_one_wrong_sample_fails_the_run_and_stops_nothing_else(unpacked, simulated, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(ONE_WRONG_SAMPLE)
    done = start(unpacked, "times", "machine", **simulated, PYTHONPATH=tmp_path)
    assert done.returncode == 1 and "1 samples of plane 0 are not the CPU filter's" in done.stdout
    table = rows(done.stdout)
    assert [name for name, job in jobs.JOBS.items() if job.title not in table] == ["rgb24"]
    assert (table["times"][0], table["machine"][0]) == ("failed with status 1", "ok")


def test_what_the_sanitizer_finds_fails_the_run(unpacked, simulated, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/compute-sanitizer").write_text(SANITIZER)
    (tmp_path / "bin/compute-sanitizer").chmod(0o755)
    done = start(unpacked, "sanitizer", **simulated, CUDA_HOME=tmp_path)
    failures = dict(re.findall(r"^FAILED (.*)\n\n +(.*)", done.stdout, re.M))
    assert done.returncode == 1 and failures == {
        "racecheck on rgb24": "========= Race reported",
        "synccheck on tensor": "its frames are not the CPU filter's",
        "synccheck on resize": "its frames are not the CPU filter's",
    }
    assert f"{len(sanitizer.checks()) - 3} passed, 3 failed, 0 skipped" in done.stdout

    done = start(unpacked, "sanitizer", **simulated, CUDA_HOME=tmp_path, UNSUPPORTED="1")
    assert done.returncode == 0 and re.search("Skipped .*Device not supported", done.stdout)


@pytest.mark.parametrize("wrong", [0, 1])
def test_a_framework_must_get_the_cpus_bytes(unpacked, simulated, tmp_path, wrong):
    shutil.copy(ROOT / "tests/full/mock_cupy.py", tmp_path / "cupy.py")
    variables = {"PYTHON": sys.executable, "PYTHONPATH": tmp_path, "WRONG": str(wrong)}
    done = start(unpacked, "frameworks", **simulated, **variables)
    assert f"{1 - wrong} passed, {wrong} failed, 2 skipped" in done.stdout, done.stdout
    assert done.returncode == wrong and "has no module jax" in done.stdout
    assert ("0 of 25 frames are the CPU's" in done.stdout) == wrong


def test_the_pytorch_peer_gives_our_pictures(unpacked, tmp_path):
    """It is real PyTorch, but on the CPU."""
    torch = steps.from_conda("pytorch-cpu=2.5", "bin/python")
    done = steps.slow(
        [sys.executable, "-Bc", WITH_PYTORCH, tmp_path, torch, ROOT / "tests/full/pytorch_peer.py"],
        LD_LIBRARY_PATH=gpu.environment()["LD_LIBRARY_PATH"], PYTHONPATH=ROOT / "tools",
    )  # fmt: skip
    differences = list(map(float, done.stdout.split()))
    assert len(differences) > len(jobs.JOBS) and max(differences) <= contest.TOLERANCE


def test_another_driver_gives_other_answers(unpacked, simulated):
    said = start(unpacked, "questions", **simulated, CUDASIM_DMABUF="0", CUDASIM_EGL="2").stdout
    assert re.search(r"system memory as DMABUF_FD\? \*\*no", said)
    assert re.search(r"EGL image of a dma-buf in system memory\? \*\*yes, as ARRAY", said)


def test_it_uses_its_own_files(unpacked, simulated):
    log = start(unpacked, "machine", **simulated, LD_DEBUG="libs", PYTHONVERBOSE="1")
    used = re.findall(r"(?:calling init: |code object from '?)(/[^'\n]*)", log.stdout)
    foreign = [
        path for path in used if not path.startswith((str(unpacked), str(programs.SIMULATOR)))
    ]
    assert len(used) > 50 and [path for path in foreign if not pack.SYSTEM.search(path)] == []


def test_it_says_when_there_is_no_gpu(unpacked, simulated):
    done = start(unpacked, **simulated, CUDASIM_DEVICES="0")
    assert done.returncode and "no usable GPU" in done.stderr


def test_the_counts():
    printed = steps.slow("make bench BENCH=counts CASES=lens", cwd=ROOT).stdout.decode()
    frames, starts, launches = map(rows, re.split(r"\n\n(?=\w)", printed))
    instructions, budget, _ = frames["`lens`: the lens alone"]
    assert 10 < float(instructions) <= float(budget)
    assert 16 <= int(starts["the lens alone"][0]) <= 64 and len(launches) > 2


def test_driver_calls():
    printed = steps.slow("make bench BENCH=pipeline", cwd=ROOT).stdout.decode()
    assert re.search(r"no filter +\| stock 9.0.2 \| borrowed \|( +\d+ \|){2} +8 \|", printed)
    table = rows(printed)
    assert table["`remap_cuda`"][4:] == ["0", "0", "0"] and table["`egl`"][1] == "0/2"
