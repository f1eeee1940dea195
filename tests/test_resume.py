"""RESUME=1 leaves out only what has passed on the very same files."""

import sys

import pytest

from harness import run
from patching import verify
from progress import Progress
from project import ROOT, Error

STEP = """
import os, pytest
def test_first(): open("build/ran", "a").write("{0}1 ")
def test_second():
    open("build/ran", "a").write("{0}2 ")
    assert os.environ.get("FAIL") != "{0}"
    if os.environ.get("SKIP") == "{0}": pytest.skip("told to")
"""


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "build").mkdir()
    (tmp_path / ".gitignore").write_text("build\n")
    (tmp_path / "tests/full").mkdir(parents=True)
    for name in "ab":
        (tmp_path / f"tests/full/test_{name}.py").write_text(STEP.format(name))
    run("git init -q", cwd=tmp_path)
    return tmp_path


def steps(checkout, **variables):
    (checkout / "build/ran").write_text("")
    arguments = "-B -m pytest -p resume -p no:cacheprovider --rootdir ."
    path = f"{ROOT}/tools:{ROOT}/tests/full"
    done = run([sys.executable], arguments, cwd=checkout, check=False, PYTHONPATH=path, **variables)
    return done.returncode, (checkout / "build/ran").read_text().split()


def test_steps(checkout):
    assert steps(checkout, RESUME=1, FAIL="b") == (1, ["a1", "a2", "b1", "b2"])
    assert steps(checkout, RESUME=1, SKIP="b") == (0, ["b1", "b2"])
    assert steps(checkout, RESUME=1) == (0, ["b1", "b2"])
    assert steps(checkout, RESUME=1) == (0, [])
    assert steps(checkout, RESUME=0, FAIL="a") == (1, ["a1", "a2", "b1", "b2"])
    assert steps(checkout, RESUME=1) == (0, ["a1", "a2"])
    (checkout / "tests/full/test_b.py").write_text(STEP.format("c"))
    assert steps(checkout, RESUME=1) == (0, ["c1", "c2"])
    (checkout / "new").write_text("")
    assert steps(checkout, RESUME=1) == (0, ["a1", "a2", "c1", "c2"])


def test_patches(checkout, monkeypatch):
    def broken():
        raise Error("no such header")

    def passes(check):
        return verify.report(Progress(checkout, "patches"), "a patch", check)

    monkeypatch.setenv("RESUME", "1")
    assert not passes(broken) and not passes(lambda: "WRONG: its tests fail")
    assert passes(lambda: "builds") and passes(broken)
    (checkout / "new").write_text("edited")
    assert not passes(broken)
