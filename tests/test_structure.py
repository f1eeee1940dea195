"""The shape of libavfilter/remap, as doc/architecture.md describes it."""

import os
import re

import pytest

from patching import series
from project import ROOT

REMAP = ROOT / "libavfilter/remap"
SOURCES = sorted(path for path in REMAP.glob("*/*"))
MAY_USE = {
    "plan": set(),
    "geometry": set(),
    "files": {"plan", "geometry"},
    "compile": {"plan", "geometry"},
    "cpu": {"plan"},
    "cuda": {"plan"},
    "scene": {"plan", "geometry", "files", "compile"},
    "filter": {"plan", "geometry", "files", "compile", "scene", "cpu", "cuda"},
}


def includes(path):
    """The files of remap that one names."""
    names = re.findall(r'#include "(.+)"', path.read_text())
    paths = [ROOT / name if name.startswith("lib") else path.parent / name for name in names]
    return {REMAP / os.path.relpath(p, REMAP) for p in paths if REMAP in p.resolve().parents}


def reached_from(paths):
    found, left = set(), list(paths)
    while left:
        new = {path for path in includes(left.pop()) if path.exists()} - found
        found |= new
        left += new
    return found


def test_the_top_folder_has_only_the_folders_of_the_design():
    assert {path.name for path in REMAP.iterdir() if path.is_file()} == {"Makefile"}
    assert {path.parent.name for path in SOURCES} == set(MAY_USE)


@pytest.mark.parametrize("folder", MAY_USE)
def test_includes_point_one_way(folder):
    on_the_gpu = reached_from(REMAP.glob("cuda/*.cu")) if folder == "cuda" else set()
    wrong = [
        f"{path.name} includes {other.relative_to(REMAP)}"
        for path in REMAP.glob(f"{folder}/*")
        for other in includes(path)
        if other.parent.name not in MAY_USE[folder] | {folder}
        and not (other.parent.name == "compile" and other in on_the_gpu)
    ]
    assert wrong == []


def test_no_headers_include_each_other():
    assert [path.name for path in SOURCES if path in reached_from([path])] == []


def test_only_the_filter_knows_of_options_and_of_the_filter_graph():
    pattern = r"\b(AVFilterContext|AVFilterLink|RemapOptions|RemapContext)\b|libavfilter/\w+\.h"
    others = [path for path in SOURCES if path.parent.name != "filter"]
    assert [path.name for path in others if re.search(pattern, path.read_text())] == []


def test_lines_are_within_100_columns():
    code = [path for path in series.read() if re.search(r"\.(c|h|cu|cuh|asm|S)$", path)]
    assert len(code) > 200
    long = [
        f"{path}:{number}"
        for path in code
        for number, line in enumerate((ROOT / path).read_text().splitlines(), 1)
        if len(line) > 100
    ]
    assert long == []
