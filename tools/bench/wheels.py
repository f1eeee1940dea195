"""Unpack the peers' and NVIDIA's wheels under build/, apart from any Python's own packages."""

from __future__ import annotations

import shutil
import sys
from pathlib import Path

from project import run, say


def install(folder: Path, package: str, version: str) -> None:
    """Several wheels may share the folder. One that was interrupted is installed again."""
    done, partial = folder / f"{package}-{version}.installed", folder / "part"
    if done.exists():
        return
    say(f"Installing {package} {version}")
    shutil.rmtree(partial, ignore_errors=True)
    pip = (sys.executable, "-m", "pip", "install", "-q", "--no-deps")
    run(*pip, "--target", partial, f"{package}=={version}")
    run("cp", "-alf", f"{partial}/.", folder)
    shutil.rmtree(partial)
    done.touch()
