"""The stored form of the series: patches/series, the patches and our new files."""

from __future__ import annotations

import email.utils
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from patching import growth
from project import ROOT, Error

INDEX = "patches/series"
INDEX_HEADER = "# The patches in order, each followed by the new files that it adds.\n"


@dataclass(frozen=True)
class File:
    data: bytes
    executable: bool = False


Files = dict[str, File]
"""Contents by path, relative to the top of this repository."""


@dataclass(frozen=True)
class Patch:
    name: str
    author: tuple[str, str]
    message: str
    diff: bytes
    """The edits to upstream's files."""
    new_files: Files
    grown_files: Files
    """Files that an earlier patch adds, as this one leaves them."""


def name_for(subject: str) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", subject.lower()).strip("-") + ".patch"


def read_file(path: str) -> File | None:
    full = ROOT / path
    if not full.is_file():
        return None
    return File(full.read_bytes(), bool(full.stat().st_mode & 0o100))


def read_listed(path: str) -> File:
    if path.startswith("/") or ".." in PurePosixPath(path).parts:
        raise Error(f"{INDEX} lists {path}, which is outside the repository")
    file = read_file(path)
    if file is None:
        raise Error(f"{INDEX} lists {path}, which does not exist")
    return file


def parse_index(text: bytes) -> dict[str, list[str]]:
    """Map each patch's name to the paths of its new files."""
    index: dict[str, list[str]] = {}
    seen: set[str] = set()
    owned = None
    for number, line in enumerate(text.decode("utf-8-sig").splitlines(), 1):
        word = line.partition("#")[0].strip()
        if not word:
            continue
        if word in seen:
            raise Error(f"{INDEX}:{number}: {word} is listed twice")
        seen.add(word)
        if word.endswith(".patch"):
            owned = index[word] = []
        elif owned is None:
            raise Error(f"{INDEX}:{number}: {word} comes before the first patch")
        else:
            owned.append(word)
    return index


def read() -> Files:
    """Everything that the series is stored in."""
    files = {INDEX: read_listed(INDEX)}
    for name, owned in parse_index(files[INDEX].data).items():
        for path in (f"patches/{name}", *owned):
            files[path] = read_listed(path)
        for path in map(growth.ledger_path, owned):
            if ledger := read_file(path):
                files[path] = ledger
    return files


def versions_of(files: Files, path: str, patches: list[str]) -> Files:
    """A new file after each patch that changes it, by the patch's name. The first adds it."""
    whole, ledger = files[path], files.get(growth.ledger_path(path))
    if not ledger:
        return {patches[0]: whole}
    texts = growth.read_versions(path, ledger.data.decode(), whole.data.decode(), patches)
    return {name: File(text.encode(), whole.executable) for name, text in texts.items()}


def decode(files: Files) -> list[Patch]:
    patches = []
    index = parse_index(files[INDEX].data)
    versions: dict[str, Files] = {}
    for number, (name, owned) in enumerate(index.items()):
        grown_files = {path: known[name] for path, known in versions.items() if name in known}
        versions |= {path: versions_of(files, path, list(index)[number:]) for path in owned}
        text, separator, diff = files[f"patches/{name}"].data.partition(b"\n---\n")
        head, _, body = text.decode().partition("\n\n")
        head = re.sub(r"\n[ \t]+", " ", head)
        author = re.search(r"^From: (.+)", head, re.M)
        subject = re.search(r"^Subject: (?:\[PATCH[^]]*\] )?(.+)", head, re.M)
        if not (separator and author and subject):
            raise Error(
                f"patches/{name} is not a mail-format patch: it needs From:, Subject: "
                "and a --- line, with Unix line ends"
            )
        message = f"{subject[1]}\n\n{body}".strip() + "\n"
        new_files = {path: versions[path][name] for path in owned}
        who = email.utils.parseaddr(author[1])
        patches.append(Patch(name, who, message, diff, new_files, grown_files))
    return patches


def encode(patches: list[Patch]) -> Files:
    files: Files = {}
    index = INDEX_HEADER
    for patch in patches:
        path = f"patches/{patch.name}"
        subject, _, body = patch.message.strip().partition("\n")
        if path in files:
            raise Error(f"two commits have the subject '{subject}'")
        if "---" in body.splitlines():
            raise Error(f"the message of '{subject}' has a --- line, which would cut it short")
        text = f'From: "{patch.author[0]}" <{patch.author[1]}>\nSubject: [PATCH] {subject}\n'
        files[path] = File(f"{text}{body}\n---\n".encode() + patch.diff)
        files.update(patch.new_files | patch.grown_files)
        index += f"\n{patch.name}\n" + "".join(f"    {new}\n" for new in sorted(patch.new_files))
    files[INDEX] = File(index.encode())

    for path in {path for patch in patches for path in patch.grown_files}:
        after = {patch.name: (patch.new_files | patch.grown_files).get(path) for patch in patches}
        texts = {name: file.data.decode() for name, file in after.items() if file}
        files[growth.ledger_path(path)] = File(growth.write_ledger(path, texts).encode())
    return files
