"""The code in the manual, for the tests that run it.

A test takes a command from here, and never keeps a copy. test_docs.py finds each such call, so
its arguments must be literals, and fails if the manual has code that no test takes.
"""

import re
import shlex
import textwrap
from typing import NamedTuple

from project import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("doc/*.md"))]
# Blocks in these languages are not code.
DATA = ("csv", "json", "text", "yaml")
FENCED = r"^```(?P<language>\w*)\n(?P<fenced>(?s:.*?))^```"
INDENTED = r"(?<=\n\n)(?P<indented>(?: {4}.*\n)+)"
PROGRAMS = ("./ffmpeg ", "build/default/doc/examples/", "remap-calibration ", "tests/cudasim/run ")
# Commands for a device, or for the rig that --find writes, have tests of their own.
ELSEWHERE = ("kmsgrab", "/dev/", "rig=rig.json")

taken = set()


class Block(NamedTuple):
    language: str
    text: str

    def pieces(self):
        """What has to be run: each command of a shell, or else the whole."""
        if self.is_shell:
            return split(self.text)
        return [] if self.language in DATA else [self.text]

    @property
    def is_shell(self):
        return self.language == "sh"


def parse(text):
    """A page's blocks. One that is only indented is for a shell."""
    return [
        Block("sh", textwrap.dedent(match["indented"]))
        if match["indented"]
        else Block(match["language"], match["fenced"])
        for match in re.finditer(f"{FENCED}|{INDENTED}", text, re.M)
    ]


def split(script):
    """The commands, each on one line and without its comment."""
    commands, pending = [], ""
    for line in re.sub(r"\s*\\\n\s*", " ", script).splitlines():
        pending += re.sub(r"(^| )#.*", "", line).strip()
        try:
            shlex.split(pending)
        except ValueError:
            continue  # A quotation goes on.
        commands.append(pending)
        pending = ""
    assert not pending, f"a quotation does not end: {pending}"
    return list(filter(None, commands))


BLOCKS = {page: parse(page.read_text()) for page in PAGES}
EVERY = [block for blocks in BLOCKS.values() for block in blocks]
COMMANDS = list(dict.fromkeys(text for block in EVERY if block.is_shell for text in block.pieces()))


def command(start):
    """The command that is just this, or else the only one that starts so."""
    found = [start] if start in COMMANDS else [c for c in COMMANDS if c.startswith(start)]
    assert len(found) == 1, f"the manual has {len(found)} commands that start with {start!r}"
    taken.update(found)
    return found[0]


def block(part):
    """The text of the only block that has this in it."""
    found = [each for each in EVERY if part in each.text]
    assert len(found) == 1, f"the manual has {len(found)} blocks with {part!r}"
    taken.update(found[0].pieces())
    return found[0].text


def page(path):
    """All the blocks of a page."""
    taken.update(piece for each in BLOCKS[ROOT / path] for piece in each.pieces())
    return BLOCKS[ROOT / path]


def recipes():
    """The commands that run one of our programs on files."""
    found = [c for c in COMMANDS if c.startswith(PROGRAMS) and not any(d in c for d in ELSEWHERE)]
    taken.update(found)
    return found


def benchmarks():
    """The commands that run one benchmark, without their parts in brackets, which are optional."""
    found = [c for c in COMMANDS if c.startswith("make bench BENCH=")]
    taken.update(found)
    return list(dict.fromkeys(re.sub(r" \[.*", "", each) for each in found))


def files(text=None):
    """By name, the files that the manual, or this text, shows after the words "This is `name`:"."""
    text = text or "\n".join(page.read_text() for page in PAGES)
    return dict(re.findall(r"This is `(.+)`:\n\n```\w+\n([^`]+)", text))


def on_the_cpu(command):
    """The same ffmpeg command, with all that uses the GPU taken out."""
    command = command.replace("remap_cuda", "remap")
    command = re.sub(r" -(init_hw_device|filter_hw_device|hwaccel\w*|c:v|cq) \S+", "", command)
    return re.sub("hwupload|hwdownload", "null", command)
