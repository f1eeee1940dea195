"""Cross-build FFmpeg for aarch64, to be run by QEMU's user mode."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from building import builds, testbed
from patching import tree
from project import BUILD, ROOT, Error, run, say

FOLDER = BUILD / "arm"
SYSTEM = BUILD / "arm-system"
LIBRARIES = SYSTEM / "usr/lib/aarch64-linux-gnu"
CROSS = "aarch64-linux-gnu-"
# Jetson Nano's core. It has the oldest instruction set of any Jetson.
QEMU = ["qemu-aarch64", "-cpu", "cortex-a57", "-L", str(SYSTEM)]
TARGET = ["--arch=aarch64", "--target-os=linux", f"--cross-prefix={CROSS}"]
LINK_ORDER = ("avfilter", "avformat", "avcodec", "swscale", "swresample", "avutil")

PACKAGES = ["libx264-dev", "libx265-dev", "zlib1g-dev", "libdrm-dev", "libegl-dev", "libgles-dev"]
PACKAGES += ["libegl-mesa0", "libgl1-mesa-dri", "libyaml-dev", "libxml2-dev"]
# The headers of these libraries are the same for every processor, so the host's are used.
FLAGS = [
    *(flag for flag in builds.TEST_FLAGS if not flag.startswith("--assert-level")),
    "--disable-debug",
    "--disable-ffprobe",
    "--enable-libyaml",
    "--enable-libxml2",
    *TARGET,
    "--pkg-config=pkg-config",
    f"--extra-ldflags=-L{LIBRARIES} -Wl,-rpath-link,{LIBRARIES}:{SYSTEM}/lib/aarch64-linux-gnu",
    f"--target-exec={' '.join(QEMU)}",
]


def unpack_system() -> None:
    """Debian's arm64 libraries, with all that they depend on. Nothing is installed."""
    if SYSTEM.exists():
        return
    partial = SYSTEM.with_name(f"{SYSTEM.name}.part")
    shutil.rmtree(partial, ignore_errors=True)
    state = partial / "apt"
    apt = testbed.private_apt(state)
    (state / "status").touch()
    # As in the testbed, Mesa must be new enough to import dma-bufs.
    (state / "pins").write_text("Package: *\nPin: release n=*-backports\nPin-Priority: 500\n")
    apt += ["-oAPT::Architecture=arm64", "-oAPT::Architectures=arm64"]
    apt += [f"-oDir::State::status={state}/status", f"-oDir::Etc::Preferences={state}/pins"]
    say("Downloading libraries for arm64")
    try:
        run("apt-get", *apt, "update")
    except Error as error:
        say(f"{error}\nCarrying on with the repositories that answered.")

    run("apt-get", *apt, "install", "-y", "--download-only", "--no-install-recommends", *PACKAGES)
    for package in state.glob("cache/archives/*.deb"):
        # The compiler has its own. The links in this one lead out of the folder.
        if not package.name.startswith("libc6-dev"):
            run("dpkg-deb", "-x", package, partial)
    shutil.rmtree(state)
    partial.rename(SYSTEM)


def make(*targets: str | Path) -> list[str]:
    """The command that builds these, once the folder is ready for it."""
    unpack_system()
    tree.update()
    builds.keep_configured(FOLDER, FLAGS)
    makefiles = ["-f", "Makefile", "-f", ROOT / "tests/bystanders.mak"]
    return list(map(str, ["make", f"-j{os.cpu_count()}", "-C", FOLDER, *makefiles, *targets]))
