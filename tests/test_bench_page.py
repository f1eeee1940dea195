"""make bench WRITE=1 writes what it has measured whole, and nothing else."""

import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from bench import others, page, pipeline, times
from bench.table import Table, at_least, at_most
from harness import run
from project import ROOT, Error

MANUAL = "doc/performance.md"


def place(name, text="old"):
    return f"<!--{name}-->\n\n{text}\n\n<!--/{name}-->\n"


@pytest.fixture
def manual(tmp_path, monkeypatch):
    """A page in another checkout."""
    monkeypatch.setattr(page, "ROOT", tmp_path)
    monkeypatch.setenv("WRITE", "1")
    for name in page.NARROWING:
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "doc").mkdir()
    (tmp_path / MANUAL).write_text(f"Before\n{place('times')}between\n{place('feeds')}after\n")
    return tmp_path / MANUAL


def test_only_the_place_that_was_measured_is_written(manual):
    table = Table("Its title", ["Job", "ms".ljust(20)])
    table.row([r"a \1 b", 2])
    page.write({"times": table}, "<svg/>")
    new = place("times", "| Job | ms |\n|---|---|\n| a \\1 b | 2 |")
    assert manual.read_text() == f"Before\n{new}between\n{place('feeds')}after\n"
    assert manual.with_suffix(".svg").read_text() == "<svg/>"


@pytest.mark.parametrize("value", ["", "0"])
def test_nothing_is_written_unasked(manual, monkeypatch, value):
    monkeypatch.setenv("WRITE", value)
    page.write({"times": "new"}, "<svg/>")
    assert "new" not in manual.read_text() and not manual.with_suffix(".svg").exists()


@pytest.mark.parametrize(
    "broken",
    [
        "",
        "<!--feeds-->\n",
        "<!--/feeds-->\n<!--feeds-->\n",
        place("feeds") * 2,
        place("feeds", place("calls")),
    ],
)
def test_wrong_markers_leave_the_page_as_it_was(manual, broken):
    manual.write_text(text := place("times") + broken)
    with pytest.raises(Error, match=f"{MANUAL} must have one line <!--feeds-->"):
        page.write({"times": "new", "feeds": "new"})
    assert manual.read_text() == text


@pytest.mark.parametrize(
    "variables, complaint",
    [
        ({"CASES": "lens"}, "leave out CASES"),
        ({"BENCH_CPUFLAGS": "0"}, "leave out BENCH_CPUFLAGS"),
        ({"BENCH": "gpu"}, "the benchmarks that write are cpu,"),
        ({"WRITE": "yes"}, "must be 0 or 1"),
    ],
)
def test_a_run_that_cannot_be_written_is_refused_at_once(variables, complaint):
    variables = {"PYTHONPATH": ROOT / "tools", "WRITE": "1", **variables}
    done = run([sys.executable], "-B -m bench", check=False, **variables)
    assert done.returncode and complaint in done.log and not done.stdout


@pytest.mark.parametrize("module, name", [(times, "times"), (pipeline, "feeds")])
@pytest.mark.parametrize("run_is", ["whole", "simulated", "failing"])
def test_a_gpus_times_are_written_only_from_a_whole_run_on_one(
    manual, monkeypatch, module, name, run_is
):
    def measured(result):
        if run_is == "failing":
            raise Error("its picture is wrong")
        return result

    device = SimpleNamespace(name="a card", simulated=run_is == "simulated")
    contest = SimpleNamespace(names=["texture"], run=lambda *_: (["72.1"], 72.1))
    feeds = {"wall": 250, "host": 300, "device": 30, "checksum": 1}
    monkeypatch.setattr(module, "Gpu", lambda: nullcontext(device))
    monkeypatch.setattr(times, "Contest", lambda *_: nullcontext(contest))
    monkeypatch.setattr(times, "TIMED", {"fisheye": times.TIMED["fisheye"]})
    monkeypatch.setattr(times, "time_apart", lambda _: measured(times.Times(16, 25, 9, 8e5, 2e4)))
    monkeypatch.setattr(pipeline, "feeds", lambda *_: measured(feeds))
    monkeypatch.setattr(pipeline, "time_imports", lambda *_: None)
    monkeypatch.setattr(pipeline.gpu, "lacks_nvdec", lambda: None)

    before = manual.read_text()
    with pytest.raises(Error) if run_is == "failing" else nullcontext():
        module.measure([])
    row = {
        "times": "| a fisheye | 16.0 | 25.0 | 72.1 | 9 | 800 | 20 |",
        "feeds": "| `scale_cuda` | stock 9.0.2 | own | 4000 | 300 | 30 |",
    }[name]
    if run_is == "whole":
        assert f"<!--{name}-->\n\nOn a card:" in manual.read_text() and row in manual.read_text()
    else:
        assert manual.read_text() == before


def test_a_missed_target_is_bold():
    assert (at_least(7.5, 12), at_least(12.44, 12)) == (["**7.50**", "12"], ["12.4", "12"])
    assert (at_most(2.9, 2), at_most(221.8, None)) == (["**2.90**", "2"], ["222", ""])


def test_the_manual_has_every_place():
    page.check()


def test_the_readmes_rows_are_those_of_the_page():
    def rows(name):
        text = (ROOT / page.PLACES[name]).read_text()
        lines = text.partition(f"<!--{name}-->")[2].partition("<!--")[0].strip().splitlines()
        return [[cell.strip(" *") for cell in line.split("|")[1:5]] for line in lines]

    assert rows("headline") == rows("others")[: 2 + others.NB_HEADLINES]
