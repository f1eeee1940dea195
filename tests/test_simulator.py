"""The simulated driver can tell right from wrong."""

import re

import pytest

from harness import CHECK, SIMULATOR, run
from project import TREE

RULES = dict(line.split(" ", 1) for line in run(SIMULATOR / "rules").stdout.decode().splitlines())


@pytest.mark.parametrize("rule", RULES)
def test_rule(rule):
    run(SIMULATOR / "rules", rule, "keep")
    broken = run(SIMULATOR / "rules", rule, "break", check=False)
    assert broken.returncode and RULES[rule] in broken.log


def test_a_thread_that_keeps_the_gpu_busy_starves_no_other():
    assert int(run(SIMULATOR / "turns").stdout) < 150


REMAP = "filters=nullsrc=s=40x20:d=0.04,format=grayf32,geq=X,split[x][y];[in][x][y]remap_cuda"

# The file, what to take out of it, the test program with its arguments, and the complaint.
MUTANTS = {
    "wait for a download": (
        "libavutil/hwcontext_cuda.c",
        r"cu->cuStreamSynchronize\(hwctx->stream\)",
        "transfer plain",
        "failed: capture_checksum",
    ),
    "wait for another stream": (
        "libavutil/hwcontext_cuda_share.c",
        r"cu->cuStreamWaitEvent\(.*, 0\)",
        "map order",
        "failed: same",
    ),
    "wait before destroying a decoder": (
        "libavcodec/nvdec.c",
        r"ff_cuda_drain\(logctx, decoder->device_hwctx\)",
        "pipeline {h264} unsafe=1",
        "was freed",
    ),
    "wait before freeing a map": (
        "libavfilter/cuda/upload.c",
        r"ff_cuda_drain\(logctx, hwctx\)",
        "remap random",
        "was freed",
    ),
    "push to decode": (
        "libavcodec/nvdec.c",
        r"ff_cuda_enter\(logctx, decoder->device_hwctx\)",
        "pipeline {h264}",
        "no context is current",
    ),
    "push to remap": (
        "libavfilter/remap/cuda/engine.c",
        r"ff_cuda_enter\(d->logctx, d->hwctx\)(?=;\n.*\n.*\n.*remap_is_interlaced)",
        "pipeline {h264} {remap}",
        "no context is current",
    ),
    "free a map": (
        "libavfilter/cuda/upload.c",
        r"cu->cuMemFree\(u->blocks\[i\].device\)",
        "pipeline {h264} {remap}",
        "leak: a device allocation",
    ),
    "wait before reusing pinned memory": (
        "libavfilter/cuda/upload.c",
        r"cu->cuEventSynchronize\(oldest.copied\)",
        "remap changing",
        "",
    ),
    "free a stream": (
        "libavutil/hwcontext_cuda.c",
        r"cu->cuStreamDestroy\(hwctx->internal.lasting_stream\)",
        "context own-stream",
        "leak: a stream",
    ),
}


@pytest.mark.parametrize("name", MUTANTS)
def test_taking_a_call_out_of_the_product_is_caught(clips, tmp_path, name):
    path, call, command, complaint = MUTANTS[name]
    program, *arguments = (word.format(remap=REMAP, **clips) for word in command.split())
    source, count = re.subn(call, "0", (TREE / path).read_text())
    assert count
    (tmp_path / "mutant.c").write_text(source)

    # An object that comes first keeps the linker from taking the original from its library.
    test = f"tests/cuda/{program}-test"
    folder = path.rpartition("/")[0]
    (tmp_path / "mutant.mak").write_text(
        f"mutant: {test}\n"
        f"\t$(CC) $(CPPFLAGS) $(CFLAGS) -w -DHAVE_AV_CONFIG_H -iquote src/{folder} "
        f"-o {tmp_path}/mutant {tmp_path}/mutant.c {test}.o $(CUDA_TESTUTILS) $(LDFLAGS) "
        "$(FF_EXTRALIBS)\n"
    )
    run("make -f Makefile -f", tmp_path / "mutant.mak", "mutant -C", CHECK)
    run(CHECK / test, arguments)
    caught = run(tmp_path / "mutant", arguments, check=False)
    assert caught.returncode and complaint in caught.log
