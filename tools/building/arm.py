"""Cross-build FFmpeg for aarch64, to be run by QEMU's user mode."""

from __future__ import annotations

from pathlib import Path

from building import builds, cross
from project import BUILD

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
FLAGS = [
    *(flag for flag in builds.TEST_FLAGS if not flag.startswith("--assert-level")),
    "--disable-debug",
    "--disable-ffprobe",
    "--enable-libyaml",
    "--enable-libxml2",
    *TARGET,
    *cross.debian_flags(SYSTEM, "aarch64-linux-gnu"),
    f"--target-exec={' '.join(QEMU)}",
]


def make(*targets: str | Path) -> list[str]:
    """The command that builds these, once the folder is ready for it."""
    cross.unpack_debian(SYSTEM, "arm64", PACKAGES)
    return cross.make(FOLDER, FLAGS, *targets)
