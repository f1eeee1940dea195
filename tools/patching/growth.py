"""A new file that grows over several patches.

The file is stored whole, as the last patch leaves it. Its ledger, in patches/growth/, says which
patch adds each line. A line is named there by a fingerprint, so that the file is its only home.
A later patch only adds lines: it never changes or removes one.

The file may be edited without the ledger. A new line then belongs to the patch of the line that
it replaces, or else of the line above it.
"""

from __future__ import annotations

import difflib
import hashlib
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from project import Error

FOLDER = "patches/growth"
FINGERPRINTS_IN_A_ROW = 24
HEADING = re.compile(r"added by (\S+)")


@dataclass(frozen=True)
class Line:
    text: str
    """With its line end. Between parse() and align(), it is the fingerprint."""
    patch: str


def ledger_path(path: str) -> str:
    return f"{FOLDER}/{path}.txt"


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:3]


def split(text: str) -> list[str]:
    return re.findall(r".*\n|.+", text)


def find_lines(old: list[str], new: list[str]) -> list[int]:
    """Where each of the old lines is among the new ones, up to the first that is missing."""
    blocks = difflib.SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    places = [block.b + offset for block in blocks for offset in range(block.size)]
    if len(places) == len(old):
        return places

    # difflib prefers long runs, and may give up lines for them. So take each line's first match.
    places = []
    for place, text in enumerate(new):
        if len(places) < len(old) and text == old[len(places)]:
            places.append(place)
    return places


def weave(path: str, versions: dict[str, str]) -> list[Line]:
    """The file's lines, from its text after each patch that changes it."""
    lines: list[Line] = []
    for patch, text in versions.items():
        new = split(text)
        places = find_lines([line.text for line in lines], new)
        if len(places) < len(lines):
            raise rewritten(path, lines, new, patch)
        kept = dict(zip(places, lines))
        lines = [kept.get(place, Line(row, patch)) for place, row in enumerate(new)]
    return lines


def rewritten(path: str, lines: list[Line], new: list[str], patch: str) -> Error:
    matcher = difflib.SequenceMatcher(None, [line.text for line in lines], new, autojunk=False)
    edits = matcher.get_opcodes()
    lost = lines[next(start for kind, start, *_ in edits if kind in ("replace", "delete"))]
    return Error(
        f"{patch} changes or removes a line that {lost.patch} adds to {path}:\n"
        f"    {lost.text.strip()}\n"
        "A later patch may only add lines to one of our files; nothing was written. "
        "Move that change\ninto the earlier patch, with\n"
        "    git -C build/ffmpeg rebase -i upstream"
    )


def write_ledger(path: str, versions: dict[str, str]) -> str:
    rows = []
    for patch, run in itertools.groupby(weave(path, versions), lambda line: line.patch):
        rows.append(f"added by {patch}")
        prints = [fingerprint(line.text) for line in run]
        for start in range(0, len(prints), FINGERPRINTS_IN_A_ROW):
            rows.append(" " + " ".join(prints[start : start + FINGERPRINTS_IN_A_ROW]))
    return "\n".join(rows) + "\n"


def parse(path: str, ledger: str, patches: Sequence[str]) -> list[Line]:
    lines: list[Line] = []
    heading = None
    for number, row in enumerate(ledger.removesuffix("\n").split("\n"), 1):
        if heading and row.startswith(" "):
            lines += [Line(word, heading[1]) for word in row.split()]
        elif not (heading := HEADING.fullmatch(row)):
            raise Error(f"{ledger_path(path)}:{number}: this line is not understood")
        elif heading[1] not in patches:
            raise Error(
                f"{ledger_path(path)}:{number}: {heading[1]} is not the patch that "
                f"adds {path}, or a later one"
            )
    return lines


def align(lines: list[Line], text: str, first: str) -> list[Line]:
    """Give the lines their text, from the file as it is now."""
    rows = split(text)
    old, new = [line.text for line in lines], [fingerprint(row) for row in rows]
    edits = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    aligned: list[Line] = []
    for kind, old_start, old_end, new_start, new_end in edits:
        if kind == "equal":
            owners = [line.patch for line in lines[old_start:old_end]]
        else:
            owners = [lines[old_end - 1].patch if old_end else first] * (new_end - new_start)
        aligned += map(Line, rows[new_start:new_end], owners)
    return aligned


def read_versions(path: str, ledger: str, text: str, patches: Sequence[str]) -> dict[str, str]:
    """Undo write_ledger(). The patches are those from the one that adds the file on."""
    lines = align(parse(path, ledger, patches), text, patches[0])
    order = {patch: n for n, patch in enumerate(patches)}
    involved = {patches[0], *(line.patch for line in lines)}
    return {
        patch: "".join(line.text for line in lines if order[line.patch] <= now)
        for now, patch in enumerate(patches)
        if patch in involved
    }
