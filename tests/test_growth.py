"""The files that grow over several patches: their ledgers, and that each version compiles.

test_tooling.py takes such a file through `make refresh`.
"""

import random

import pytest

import versions
from harness import run
from patching import growth, series
from project import ROOT, TREE, Error, write

MAX_GROWING_FILES = 20

LEDGERS = sorted(path for path in (ROOT / growth.FOLDER).rglob("*") if path.is_file())
GROWING = {str(path.relative_to(ROOT / growth.FOLDER).with_suffix("")) for path in LEDGERS}

PATCHES = ["a.patch", "b.patch", "c.patch", "d.patch"]
VERSIONS = {"a.patch": "one\ntwo\nend\n", "c.patch": "one\ntwo\nthree\nend\n"}
LEDGER = growth.write_ledger("f", VERSIONS)


def test_few_files_grow():
    assert len(GROWING) <= MAX_GROWING_FILES
    grown = {path for patch in series.decode(series.read()) for path in patch.grown_files}
    assert grown == GROWING


def test_no_ledger_has_removed_lines():
    assert [path for path in LEDGERS if ", removed by " in path.read_text()] == []


def test_each_version_of_a_growing_file_compiles(tmp_path):
    assert [path for path in GROWING if not path.endswith(versions.KINDS)] == []
    faults = versions.faults(TREE, GROWING, tmp_path)
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


SOUND = {
    "a.h": "int one(void);\n",
    "a.c": '#include "a.h"\nint one(void) { return 1; }\n',
    "b.h": '#include "libavfilter/remap/a.h"\n',
    "Makefile": "OBJS-$(CONFIG_REMAP_FILTER) += remap/a.o\n",
}


@pytest.mark.parametrize(
    "name, addition, message",
    [
        ("a.c", "int two(void) { return one(); }", None),
        ("a.c", "int two(void) { return later(); }", "later"),
        ("a.c", "static int early(void) { return 0; }", "unused function"),
        ("a.c", "static int early;", "unused variable"),
        ("a.h", "Later *two(void);", "Later"),
        ("b.c", '#include "b.h"\nint two(void) { return LATER; }', "LATER"),
        ("Makefile", "OBJS-$(CONFIG_REMAP_FILTER) += remap/later.o", "later.o"),
        ("Makefile", "OBJS += remap/later.ptx.o\nlibavfilter/remap/later.ptx:", "later.ptx"),
    ],
)
def test_a_broken_version_is_found_although_the_last_is_sound(tmp_path, name, addition, message):
    tree = tmp_path / "tree"
    git = "git -c user.name=test -c user.email=test@example.com"
    run(git, "init -q", tree)
    history = {
        "release": {},
        "first": SOUND,
        "second": SOUND | {name: f"{SOUND.get(name, '')}{addition}\n"},
        "third": SOUND | {"b.c": "int two;\n"},
    }
    for subject, files in history.items():
        for path, text in files.items():
            write(tree / "libavfilter/remap" / path, text.encode())
        run(git, "add .", cwd=tree)
        run(git, "commit -q --allow-empty -m", subject, cwd=tree)
    run(git, "tag upstream HEAD~3", cwd=tree)

    growing = {f"libavfilter/remap/{path}" for path in ("a.c", "a.h", "Makefile")}
    faults = versions.faults(tree, growing, tmp_path)
    assert len(faults) == bool(message)
    assert all(fault.startswith("second: ") and message in fault for fault in faults)


def edited(generator, lines, most_removed):
    lines = list(lines)
    for _ in range(generator.randint(1, 4)):
        at = generator.randint(0, len(lines))
        new = generator.choices(["\n", "}\n", "| x\f\n", f"{generator.random()}\n"], k=3)
        lines[at : at + generator.randint(0, most_removed)] = new[: generator.randint(0, 3)]
    return lines


@pytest.mark.parametrize("seed", range(3))
def test_every_version_comes_back_and_an_edit_in_place_is_never_lost(seed):
    generator = random.Random(seed)
    for _ in range(100):
        lines, texts = [], {}
        for patch in PATCHES:
            lines = edited(generator, lines, most_removed=0) + [f"{patch}\n"]
            texts[patch] = "".join(lines)
        ledger = growth.write_ledger("f", texts)
        assert growth.read_versions("f", ledger, "".join(lines), PATCHES) == texts

        text = "".join(edited(generator, lines, most_removed=3))
        assert list(growth.read_versions("f", ledger, text, PATCHES).values())[-1] == text


def test_no_line_is_stored_twice():
    assert not any(word in LEDGER for word in ("one", "two", "three", "end"))


@pytest.mark.parametrize("text", ["one\ntwo\n3\nend\n", "one\ntwo\nend\n"])
def test_a_later_patch_may_not_change_or_remove_a_line(text):
    with pytest.raises(Error, match="d.patch changes or .* that c.patch adds to f:\n    three\n"):
        growth.write_ledger("f", VERSIONS | {"d.patch": text})


@pytest.mark.parametrize(
    "text, first",
    [
        ("ONE\ntwo\nthree\nend\n", "ONE\ntwo\nend\n"),
        ("one\ntwo\nTHREE\nend\n", "one\ntwo\nend\n"),
        ("one\ntwo\nthree\nfour\nend\nmore\n", "one\ntwo\nend\nmore\n"),
    ],
)
def test_an_edit_goes_to_the_patch_whose_lines_it_touches(text, first):
    assert growth.read_versions("f", LEDGER, text, PATCHES) == {"a.patch": first, "c.patch": text}


@pytest.mark.parametrize(
    "ledger, message",
    [
        (LEDGER.replace("c.patch", "z.patch"), "f.txt:3: z.patch is not"),
        ("added by a.patch, removed by c.patch\n|two\n", "f.txt:1: this"),
        ("<<<<", "f.txt:1: this"),
    ],
)
def test_a_bad_ledger_is_refused_by_line(ledger, message):
    with pytest.raises(Error, match=message):
        growth.read_versions("f", ledger, "one\n", PATCHES)
