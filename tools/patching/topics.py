"""The parts of the series that can be sent on their own, as patches/cover describes them."""

from __future__ import annotations

import email
from dataclasses import dataclass
from pathlib import Path

from project import ROOT, Error

FOLDER = ROOT / "patches/cover"
WHOLE = "all"


@dataclass(frozen=True)
class Letter:
    subject: str
    body: str
    first: str
    needs: list[str]
    mailed: bool
    """If not, the topic is in every build, but `make series` leaves it out."""


@dataclass(frozen=True)
class Topic:
    name: str
    letter: Letter
    patches: range
    """Their places in the series, from 0."""
    needs: list[Topic]
    """Directly or not, in the order of the series."""


def read_letter(path: Path) -> Letter:
    text = path.read_text(encoding="utf-8")
    head, _, body = text.partition("\n\n")
    fields = email.message_from_string(head)
    if not fields["Subject"]:
        raise Error(f"patches/cover/{path.name} does not start with a Subject: line")
    mailed = fields.get("Mailed", "yes").strip()
    if mailed not in ("yes", "no"):
        raise Error(f"patches/cover/{path.name} has 'Mailed: {mailed}', which must be yes or no")
    needs = fields.get("Needs", "").split()
    return Letter(fields["Subject"], body.strip(), fields["First"], needs, mailed == "yes")


def introduction() -> Letter:
    return read_letter(FOLDER / f"{WHOLE}.txt")


def read(subjects: list[str]) -> list[Topic]:
    """Each topic runs from its first patch up to the next topic's."""
    letters = {path.stem: read_letter(path) for path in FOLDER.glob("*.txt") if path.stem != WHOLE}
    for name, letter in letters.items():
        if letter.first not in subjects:
            raise Error(
                f"patches/cover/{name}.txt starts at '{letter.first}', which is not in the series. "
                "Set its First: line to the subject of the topic's first patch."
            )
    starts = sorted((subjects.index(letter.first), name) for name, letter in letters.items())
    if not starts or starts[0][0]:
        raise Error(f"no topic in patches/cover starts at the first patch, '{subjects[0]}'")

    topics: dict[str, Topic] = {}
    for (start, name), (end, _) in zip(starts, [*starts[1:], (len(subjects), "")]):
        wanted = set(letters[name].needs)
        if unknown := wanted - set(topics):
            raise Error(f"patches/cover/{name}.txt needs '{unknown.pop()}', no earlier topic")
        wanted |= {other.name for need in wanted for other in topics[need].needs}
        needs = [topic for topic in topics.values() if topic.name in wanted]
        if letters[name].mailed and (kept := [n.name for n in needs if not n.letter.mailed]):
            raise Error(f"patches/cover/{name}.txt needs '{kept[0]}', which is not mailed")
        topics[name] = Topic(name, letters[name], range(start, end), needs)
    return list(topics.values())
