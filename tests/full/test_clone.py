"""The README and doc/install.md, in a clone that has nothing but the last commit."""

import steps
from harness import run


def test_a_new_user_gets_running(outside):
    clone = steps.fresh_clone("clone")
    steps.slow("tools/packages.sh build", cwd=clone)
    # The manual installs under $HOME, where ccache may also have its settings.
    commands = steps.blocks("doc/install.md", "sh")[1].replace("$HOME", str(outside))
    steps.slow("sh -ec", [commands], cwd=clone)
    steps.slow("make demo examples", cwd=clone)
    assert (clone / "build/demo/before-after.png").read_bytes().startswith(b"\x89PNG")
    assert run("git status --short", cwd=clone).stdout == b"?? cuda_decode_remap\n"

    example = (clone / "cuda_decode_remap").read_bytes()
    (outside / "example").write_bytes(example)
    (outside / "example").chmod(0o755)
    run("rm -rf", clone)
    steps.does_the_main_job(outside / "ffmpeg-guest/bin/ffmpeg", outside)
    steps.decodes_and_remaps(outside / "example", outside)
