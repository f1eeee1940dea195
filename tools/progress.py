"""What a slow run has finished, so that RESUME=1 can go on from where it was stopped."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path

from project import run, write

STEPS = "tests/full/test_*.py"
"""Nothing depends on these but the step that each holds."""


def digest(top: Path) -> str:
    """Of the other files of a checkout that git does not ignore, committed or not."""
    options = ["-z", "--cached", "--others", "--exclude-standard"]
    listing = run("git", "ls-files", *options, "--", f":(exclude){STEPS}", cwd=top)
    total = hashlib.sha256(listing)
    for name in listing.split(b"\0"):
        path = top / os.fsdecode(name)
        total.update(hashlib.sha256(path.read_bytes() if path.is_file() else b"").digest())
    # After make rebase, the commits there are ahead of patches/.
    if (top / "build/ffmpeg").exists():
        total.update(run("git", "rev-parse", "HEAD", cwd=top / "build/ffmpeg"))
    return total.hexdigest()


class Progress:
    """The checks that have passed, each with its verdict. They hold while the digest does."""

    def __init__(self, top: Path, name: str) -> None:
        self.path = top / f"build/{name}.json"
        self.state = digest(top)
        saved = json.loads(self.path.read_text()) if self.path.exists() else {}
        self.passed: dict[str, str] = saved.get(self.state, {})
        self.resuming = os.environ.get("RESUME") == "1"

    def earlier(self, check: str) -> str | None:
        """The verdict of a check that need not run again."""
        return self.passed.get(check) if self.resuming else None

    def record(self, check: str, verdict: str | None) -> None:
        """None is for a check that has failed."""
        if verdict is None:
            self.passed.pop(check, None)
        else:
            self.passed[check] = verdict
        write(self.path, json.dumps({self.state: self.passed}).encode())
