"""The parts of the GPU benchmarks that judge. full/test_bundle.py runs them whole."""

import zipfile
from struct import pack

import numpy as np
import pytest

from bench import cases, sass, wheels
from bench import gpu as timing
from bundle import report
from project import ROOT, Error

# Threads from the 40th on leave. The others copy every fourth byte to a word each.
LISTING = """
.text.gather:
        /*0000*/       S2R R0, SR_TID.X ;
        /*0010*/       ISETP.GE.U32.AND P0, PT, R0, 0x28, PT ;
        /*0020*/   @P0 EXIT ;
        /*0030*/       MOV R1, 0x4 ;
        /*0040*/       IMAD.WIDE.U32 R2, R0.reuse, R1, c[0x0][0x160] ;
        /*0050*/       IMAD.WIDE.U32 R4, R0, R1, c[0x0][0x168] ;
        /*0060*/       LDG.E.S8 R6, [R2.64+0x1] ;
        /*0070*/       STG.E [R4.64], R6 ;
        /*0080*/       EXIT ;
"""
SOURCE, OUTPUT = 5 << 32, 6 << 32


def gather(listing=LISTING, size=160):
    memory = {SOURCE: bytes(range(size)), OUTPUT: bytes(256)}
    parameters = pack("2Q", SOURCE, OUTPUT)
    machine = sass.Machine("sm_75", (1, 1, 1), (96, 1, 1), parameters, memory, np.array([0]))
    return machine.run(*sass.parse(listing, "gather")), machine.region(OUTPUT)


def test_sass_is_executed_and_counted():
    counts, (output, stored) = gather()
    assert list(output.view("<i4")[:40]) == list(np.arange(1, 160, 4).astype(np.int8))
    assert stored.sum() == 160
    assert (counts.instructions, counts.requests) == (9 + 9 + 3, 4)
    assert counts.sectors == counts.block_sectors() == 2 * 5


def test_sass_that_cannot_be_judged_is_refused():
    with pytest.raises(Error, match="out of bounds"):
        gather(size=157)
    with pytest.raises(Error, match="POPC is not modelled"):
        gather(LISTING.replace("MOV", "POPC"))


def test_a_picture_that_is_half_a_pixel_off_does_not_agree():
    picture = cases.Picture("nv12", 128, 64)
    luma, chroma = cases.planes(picture)
    shifted = (luma + np.roll(luma, 1, 1).astype(int)) // 2
    assert (
        timing.difference([luma ^ 1, chroma], [luma, chroma], picture, "lens") <= timing.TOLERANCE
    )
    assert timing.difference([shifted, chroma], [luma, chroma], picture, "lens") > timing.TOLERANCE


def test_a_part_of_the_report_is_stopped_in_time(tmp_path, monkeypatch):
    (tmp_path / "slow.py").write_text("import os\nprint('begun')\nos.system('sleep 600')\n")
    (tmp_path / "broken.py").write_text("raise SystemExit(3)\n")
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{ROOT}/tools")
    lines = []
    assert report.run_part(["slow"], 3, lines.append) == "ran out of time" and lines == ["begun"]
    assert report.run_part(["broken"], 60, lines.append) == "failed with status 3"


def test_a_wheel_whose_installation_was_interrupted_is_installed_again(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "peer-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("peer.py", "whole")
        wheel.writestr("peer-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: peer\nVersion: 1")
        wheel.writestr("peer-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("peer-1.dist-info/RECORD", "")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    folder = tmp_path / "peers"
    for left in (folder, folder / "part"):
        (left / "peer-1.dist-info").mkdir(parents=True)
        (left / "peer.py").write_text("half")

    wheels.install(folder, "peer", "1")
    assert (folder / "peer.py").read_text() == "whole"
    monkeypatch.delenv("PIP_FIND_LINKS")
    wheels.install(folder, "peer", "1")
