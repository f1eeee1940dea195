"""The series' own FATE tests, on the simulated driver and under the sanitizers."""

import functools
from pathlib import Path

import pytest

from harness import CHECK, run, slow
from project import BUILD

THREADS = BUILD / "check-threads"
# TSan cannot cope with the address randomisation of recent kernels.
FIXED_ADDRESSES = "setarch -R"

LISTED = run("make -s fate-list -C", CHECK).stdout.decode().split()
CUDA = [name for name in LISTED if name.startswith("fate-cuda-")]
REMAP = [name for name in LISTED if name.startswith(("fate-filter-remap", "fate-remap-"))]
REMAP += [f"fate-checkasm-vf_remap{part}" for part in ("", "_color", "_map", "_mesh", "_resize")]
REMAP += ["fate-ffmpeg-reinit-closed-input", "fate-ffmpeg-unbound-input", "fate-v4l2-dmabuf"]
REMAP += ["fate-ffmpeg-simple-graph-refused", "fate-source"]
REMAP += [f"fate-exr-synthetic-{name}" for name in ("origin", "aside", "pair", "layers")]
# The ones in which the order of several streams or threads matters.
ORDERED = [
    name
    for name in CUDA
    if any(word in name for word in ("map", "second", "streams", "pending", "resizing", "rewind"))
    and name.removeprefix("fate-cuda-remap-") not in ("random", "gpu-maps", "shrink")
]
THREADED = [f"fate-cuda-{name}" for name in ("threads", "nvdec-threads", "all-rewind")]


@functools.cache
def failures(build, seed, names):
    """Run a batch once, and map the tests that fail to their output."""
    reports = {name: build / "tests/data/fate" / name.removeprefix("fate-") for name in names}
    for report in reports.values():
        Path(f"{report}.rep").unlink(missing_ok=True)
    made = run(
        FIXED_ADDRESSES, "make -j2 -k -C", build, list(names), check=False, CUDASIM_SEED=seed
    )

    result = {}
    for name, report in reports.items():
        if not Path(f"{report}.rep").exists():
            result[name] = f"It has not run.\n{made.log}"
        elif Path(f"{report}.rep").read_text().split(":")[1] != "0":
            result[name] = Path(f"{report}.err").read_text(errors="replace")[-6000:]
    return result


def check(name, names, build=CHECK, seed=0):
    if output := failures(build, seed, tuple(names)).get(name):
        pytest.fail(output, pytrace=False)


def test_the_build_leaves_out_no_test():
    everything = run("make -s fate-list -C", CHECK, "ALLYES=yes").stdout.decode().split()
    assert len(CUDA) > 100 and len(REMAP) > 15
    assert [name for name in everything if name.startswith("fate-cuda-")] == CUDA


@pytest.mark.parametrize("name", CUDA + REMAP)
def test_with_work_run_as_late_as_possible(clips, name):
    check(name, CUDA + REMAP)


@pytest.mark.parametrize("name", ORDERED)
@pytest.mark.parametrize("seed", [1, *map(slow, range(2, 5))])
def test_in_other_orders(clips, seed, name):
    check(name, ORDERED, seed=seed)


@pytest.mark.parametrize("seed", [1, 2, *map(slow, range(3, 9))])
def test_a_hundred_decoders_in_other_orders(clips, seed):
    program = CHECK / "tests/cuda/threads-test"
    run(program, clips["tiny"], "transpose_cuda 100", CUDASIM_SEED=seed)


@pytest.mark.slow
@pytest.mark.parametrize("name", THREADED)
@pytest.mark.parametrize("seed", [0, 2])
def test_for_data_races(clips, seed, name):
    # The same files, since two runs of an encoder need not agree.
    run("mkdir -p", THREADS / "tests/data")
    run("cp", list(clips.values()), THREADS / "tests/data")
    check(name, THREADED, THREADS, seed)
