"""The README and doc/install.md, in a clone that has nothing but the last commit."""

import manual
import steps
from harness import run


def test_a_new_user_gets_running(outside):
    clone = steps.fresh_clone("clone")
    steps.slow("tools/packages.sh build", cwd=clone)
    # The manual installs under $HOME, where ccache may also have its settings.
    commands = manual.block("cuda_decode_remap doc/examples/").replace("$HOME", str(outside))
    steps.slow("sh -ec", [commands], cwd=clone)
    steps.slow(manual.command("make demo"), cwd=clone)
    steps.slow(manual.command("make examples"), cwd=clone)
    assert (clone / "build/demo/before-after.png").read_bytes().startswith(b"\x89PNG")
    assert run("git status --short", cwd=clone).stdout == b"?? cuda_decode_remap\n"

    example = (clone / "cuda_decode_remap").read_bytes()
    (outside / "example").write_bytes(example)
    (outside / "example").chmod(0o755)
    run("rm -rf", clone)
    steps.does_the_main_job(outside / "ffmpeg-guest/bin/ffmpeg", outside)
    steps.decodes_and_remaps(outside / "example", outside)


def test_a_package_with_more_codecs():
    clone = steps.fresh_clone("clone")
    steps.slow(manual.command("make package PACKAGE_FLAGS="), cwd=clone)
    assert b"libx264" in run("dpkg-deb -f", next(clone.glob("build/dist/*.deb")), "Depends").stdout
    run("rm -rf", clone)
