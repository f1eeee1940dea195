"""Paths, errors and process helpers that all the tools share."""

from __future__ import annotations

import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
TREE = BUILD / "ffmpeg"


class Error(Exception):
    """A failure that the user can act on. It is shown without a traceback."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(
    *command: str | Path,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> bytes:
    """Return the command's output, or raise Error with what it complained of."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, cwd=cwd, env=env, input=stdin, capture_output=True)
    except FileNotFoundError:
        raise Error(f"{words[0]} is not installed") from None
    if done.returncode:
        raise Error(done.stderr.decode(errors="replace").strip() or f"{shlex.join(words)} failed")
    return done.stdout


def write(path: Path, data: bytes) -> None:
    """Replace a file in one step, so that an interruption leaves the old one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".part")
    partial.write_bytes(data)
    partial.replace(path)
