"""The manual refers to what exists. full/test_extending.py follows the guide to its end."""

import re

import pytest

import guide
from harness import CHECK, run
from project import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("doc/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)


def test_the_readme_leads_to_every_page():
    assert [
        page.name for page in PAGES[1:] if f"(doc/{page.name}" not in PAGES[0].read_text()
    ] == []


def test_the_guide_finds_the_place_for_each_edit():
    edits = [edit for kind, block in guide.BLOCKS if kind == "diff" for edit in guide.edits(block)]
    assert len(edits) > 10
    for path, old, new in edits:
        assert guide.edited(ROOT / path, old, new) != (ROOT / path).read_text()


def test_the_guides_filter_compiles(tmp_path):
    rule = "example:\n\t$(CC) $(CPPFLAGS) $(CFLAGS) -DHAVE_AV_CONFIG_H -Werror -fsyntax-only "
    (tmp_path / "mak").write_text(rule + "-iquote src/libavfilter $(FILE)\n")
    source = ROOT / "doc/extending/vf_hflip_cuda.c"
    run("make -f Makefile -f", tmp_path / "mak", "example -C", CHECK, [f"FILE={source}"])
