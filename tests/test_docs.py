"""The manual refers to what exists, keeps to its glossary, and has no code that is never run."""

import ast
import re
from pathlib import Path

import pytest

import guide
import manual
from harness import CHECK, ffmpeg, run
from project import ROOT

PAGES = manual.PAGES
MAX_WORDS = 24000
# The start of each command that no test runs, and why.
NOT_RUN = {
    "make check": "it is what runs these tests",
    "make bench [": "it runs the benchmarks in turn, and make check-full runs each by itself",
    "git send-email": "it would send mail",
}
# What the glossary has another word for.
SYNONYMS = {
    r"lends?|lent|lending": "borrow",
    r"simulated (CUDA )?driver": "simulator",
    r"the (QEMU )?guest": "virtual machine",
    r"(quarter|half|full) turn|turned (view|lens)|turns? the view": "rotate",
    r"chroma siting": "chroma location",
    r"contenders?|rivals?": "peer",
    r"dewarp\w*": "correct a lens",
    r"lookup table": "map",
}
GL_CALLS = """
#include "libavutil/hwcontext.h"
#include "libavutil/hwcontext_cuda_image.h"
static inline void calls(AVBufferRef *cuda_frames, void *display, void *context,
                         unsigned texture, AVCUDAImage *image, AVFrame *frame)
{
%s}
"""


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_manual_is_short():
    """Words are counted as by wc -w."""
    words = {page.name: len(page.read_text().split()) for page in PAGES}
    assert sum(words.values()) <= MAX_WORDS, words


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)


def test_the_readme_leads_to_every_page():
    assert [
        page.name for page in PAGES[1:] if f"(doc/{page.name}" not in PAGES[0].read_text()
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_one_word_for_each_thing(page):
    prose = " ".join(re.sub(r"`[^`]*`", "", page.read_text()).split())
    for pattern, word in SYNONYMS.items():
        found = re.search(rf"\b({pattern})\b", prose, re.I)
        assert not found, f'the manual\'s word for "{found[0]}" is "{word}"'


@pytest.fixture(scope="module")
def taken():
    """The code that the tests take from the manual, those of make check-full included."""
    for path in ROOT.glob("tests/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            name = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
            if re.fullmatch(r"manual\.(benchmarks|block|command|page|recipes)", name):
                getattr(manual, node.func.attr)(*map(ast.literal_eval, node.args))
    return manual.taken


def unrun(blocks, taken):
    excused = set(map(manual.command, NOT_RUN))
    return [piece for block in blocks for piece in block.pieces() if piece not in taken | excused]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_is_run_by_a_test(taken, page):
    assert unrun(manual.BLOCKS[page], taken) == [], "see tests/manual.py"


@pytest.mark.parametrize("start", NOT_RUN)
def test_a_command_that_cannot_be_run_here(start):
    pytest.skip(f"`{start}` of the manual: {NOT_RUN[start]}")


def test_a_command_that_nothing_runs_would_be_seen(taken):
    text = "Try:\n\n    make demo  # it's run\n    make \\\n        tea\n\n```python\nbrew()\n```\n"
    assert unrun(manual.parse(text), taken) == ["make tea", "brew()\n"]


def test_each_make_target_that_is_named_exists():
    own = " ".join(re.findall(r"^OWN +[:+]= (.*)", (ROOT / "Makefile").read_text(), re.M)).split()
    named = re.findall(r"(?:`|^    )make ([a-z][\w-]*)", "".join(map(Path.read_text, PAGES)), re.M)
    assert len(named) > 30 and set(named) - set(own) <= {"install", "examples", "fate-NAME"}


def test_the_filters_options_differ_as_the_manual_says():
    def options(name):
        listing = ffmpeg(f"-h filter={name}").stdout.decode()
        return set(re.findall(r"^ +(\w+) +<\w+>", listing, re.M))

    cpu, cuda = options("remap"), options("remap_cuda")
    assert (cpu - cuda, cuda - cpu) == ({"format", "export", "export_camera"}, set())


def test_the_readmes_figures_are_measured_ones():
    table = PAGES[0].read_text().partition("## Compared with")[2].partition("\n## ")[0]
    figures = re.findall(r"\| (\d+\.\d+) ", table)
    measured = re.findall(r"\d+\.\d+", (ROOT / "doc/performance.md").read_text())
    assert len(figures) > 4 and set(figures) <= set(measured)


def compile_only(source, folder, *flags):
    rule = "example:\n\t$(CC) $(CPPFLAGS) $(CFLAGS) -Werror -fsyntax-only "
    (folder / "mak").write_text(rule + " ".join(flags) + " $(FILE)\n")
    run("make -f Makefile -f", folder / "mak", "example -C", CHECK, [f"FILE={source}"])


def test_the_calls_for_a_gl_texture_compile(tmp_path):
    """They are a fragment. test_interop.py runs the example that has them all."""
    (tmp_path / "calls.c").write_text(GL_CALLS % manual.block("av_cuda_image_from_gl("))
    compile_only(tmp_path / "calls.c", tmp_path)


def test_the_guide_finds_the_place_for_each_edit():
    edits = [edit for kind, block in guide.BLOCKS if kind == "diff" for edit in guide.edits(block)]
    assert len(edits) > 10
    for path, old, new in edits:
        assert guide.edited(ROOT / path, old, new) != (ROOT / path).read_text()


@pytest.mark.parametrize(
    "name, library", [("vf_hflip_cuda.c", "libavfilter"), ("cuda_dmabuf_pinned.c", "libavutil")]
)
def test_the_guides_code_compiles(tmp_path, name, library):
    source = ROOT / "doc/extending" / name
    # The guide's edits add the prototypes.
    flags = f"-DHAVE_AV_CONFIG_H -Wno-missing-prototypes -iquote src/{library}"
    compile_only(source, tmp_path, flags)
