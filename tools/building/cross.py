"""Cross-build FFmpeg for another processor or system, in a way that lets FATE run here."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from building import builds, testbed
from patching import tree
from project import ROOT, Error, run, say

MINGW = "x86_64-w64-mingw32-"
WIN64 = ["--arch=x86_64", "--target-os=mingw32", f"--cross-prefix={MINGW}"]


def unpack_debian(system: Path, architecture: str, packages: list[str]) -> None:
    """Debian's libraries for a processor, with all that they depend on. Nothing is installed."""
    if system.exists():
        return
    partial = system.with_name(f"{system.name}.part")
    shutil.rmtree(partial, ignore_errors=True)
    state = partial / "apt"
    apt = testbed.private_apt(state)
    (state / "status").touch()
    # As in the testbed, Mesa must be new enough to import dma-bufs.
    (state / "pins").write_text("Package: *\nPin: release n=*-backports\nPin-Priority: 500\n")
    apt += [f"-oAPT::Architecture={architecture}", f"-oAPT::Architectures={architecture}"]
    apt += [f"-oDir::State::status={state}/status", f"-oDir::Etc::Preferences={state}/pins"]
    say(f"Downloading libraries for {architecture}")
    try:
        run("apt-get", *apt, "update")
    except Error as error:
        say(f"{error}\nCarrying on with the repositories that answered.")

    run("apt-get", *apt, "install", "-y", "--download-only", "--no-install-recommends", *packages)
    for package in state.glob("cache/archives/*.deb"):
        # The compiler has its own. The links in this one lead out of the folder.
        if not package.name.startswith("libc6-dev"):
            run("dpkg-deb", "-x", package, partial)
    shutil.rmtree(state)
    partial.rename(system)


def debian_flags(system: Path, triplet: str) -> list[str]:
    """Link with what unpack_debian() gave. The headers are the host's, which are the same."""
    libraries = system / "usr/lib" / triplet
    return [
        "--pkg-config=pkg-config",
        f"--extra-ldflags=-L{libraries} -Wl,-rpath-link,{libraries}:{system}/lib/{triplet}",
    ]


def make(folder: Path, flags: list[str], *targets: str | Path) -> list[str]:
    """The command that builds these, once the folder is ready for it."""
    tree.update()
    builds.keep_configured(folder, flags)
    makefiles = ["-f", "Makefile", "-f", ROOT / "tests/bystanders.mak"]
    return list(map(str, ["make", f"-j{os.cpu_count()}", "-C", folder, *makefiles, *targets]))
