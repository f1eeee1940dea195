"""A git merge driver for the lines that every patch and every release change.

Version numbers, the two logs and the list of CUDA tests would otherwise conflict
in most patches of a rebase. Anything else in those files is left to git.
"""

from __future__ import annotations

import difflib
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

VERSION = re.compile(r"^(#define LIB\w+_VERSION_(MAJOR|MINOR|MICRO)) +(\d+)$", re.M)
LIBRARIES = {
    "lavu": "libavutil",
    "lavc": "libavcodec",
    "lavd": "libavdevice",
    "lavfi": "libavfilter",
}
API_VERSION = re.compile(rf" - (?P<library>{'|'.join(LIBRARIES)}) \d+\.\d+\.(?P<micro>\d+)")
FIRST_MICRO = 100
"""What the micro version goes back to when the minor one is raised."""
UNRELEASED = "version <next>:\n"

Merger = Callable[[str, str, str], "str | None"]
"""From the text before the patch, after it, and to apply it to. None if it cannot tell."""


def numbers(header: str) -> dict[str, int]:
    return {part: int(value) for _, part, value in VERSION.findall(header)}


def added(before: str, after: str) -> str | None:
    """The text that a patch inserts in one place, if it does nothing else."""
    old, new = before.splitlines(True), after.splitlines(True)
    edits = [op for op in difflib.SequenceMatcher(None, old, new).get_opcodes() if op[0] != "equal"]
    if len(edits) != 1 or edits[0][0] != "insert":
        return None
    return "".join(new[edits[0][3] : edits[0][4]])


def raised(version: dict[str, int], minor: bool) -> dict[str, int]:
    if minor:
        return version | {"MINOR": version["MINOR"] + 1, "MICRO": FIRST_MICRO}
    return version | {"MICRO": version["MICRO"] + 1}


def bump_version(before: str, after: str, target: str) -> str | None:
    old, new = numbers(before), numbers(after)
    if VERSION.sub("", before) != VERSION.sub("", after) or old.get("MAJOR") != new.get("MAJOR"):
        return None
    result = raised(numbers(target), minor=new["MINOR"] > old["MINOR"])
    return VERSION.sub(lambda m: m[1] + str(result[m[2]]).rjust(len(m[0]) - len(m[1])), target)


def next_version(match: re.Match[str]) -> str:
    """Number an API change for the commit that the patch goes on top of."""
    library = match["library"]
    header = f"{os.environ.get('MERGE_PARENT', 'HEAD')}:{LIBRARIES[library]}/version"
    show = ["git", "show", f"{header}.h", f"{header}_major.h"]
    if library == "lavu":
        show.pop()
    current = numbers(subprocess.check_output(show, text=True))
    new = raised(current, minor=int(match["micro"]) == FIRST_MICRO)
    return f" - {library} {new['MAJOR']}.{new['MINOR']}.{new['MICRO']}"


def add_api_change(before: str, after: str, target: str) -> str | None:
    entry, heading = added(before, after), "API changes, most recent first:\n\n"
    if entry is None or heading not in target:
        return None
    entry = API_VERSION.sub(next_version, entry.strip())
    return target.replace(heading, f"{heading}{entry}\n\n", 1)


def add_to_changelog(before: str, after: str, target: str) -> str | None:
    entry = added(before, after)
    if entry is None:
        return None
    if UNRELEASED not in target:
        target = target.replace("\nversion ", f"\n{UNRELEASED}\nversion ", 1)
    end = target.find("\n\n", target.find(UNRELEASED))
    if end < 0:
        return None
    return f"{target[:end]}\n{entry.replace(UNRELEASED, '').strip()}{target[end:]}"


def append(before: str, after: str, target: str) -> str | None:
    return target + after[len(before) :] if after.startswith(before) else None


MERGERS: dict[str, Merger] = {
    "Changelog": add_to_changelog,
    "doc/APIchanges": add_api_change,
    "tests/fate/hw.mak": append,
    **{f"{library}/version.h": bump_version for library in LIBRARIES.values()},
}


def main(path: str, before: str, after: str, target: str) -> int:
    texts = (Path(name).read_bytes().decode() for name in (before, after, target))
    merged = MERGERS[path](*texts)
    if merged is None:
        labels = ["-L", "upstream", "-L", "before", "-L", "patch"]
        return subprocess.run(["git", "merge-file", *labels, target, before, after]).returncode
    Path(target).write_bytes(merged.encode())
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
