"""Builds with just enough for remap's FATE tests. remap is optimised in them as it is for users."""

from pathlib import Path

from building import builds, cross
from harness import CHECK, run
from project import BUILD
from steps import fate_tests, slow

FLAGS = [
    *"--disable-everything --disable-autodetect --disable-doc --disable-debug".split(),
    *"--disable-network --disable-iamf --disable-swresample".split(),
    *"--disable-ffprobe --assert-level=2 --enable-libyaml --enable-libxml2".split(),
    *(flag for flag in builds.TEST_FLAGS if flag.startswith("--enable-filter=")),
    *"--disable-filter=*_cuda --enable-indev=lavfi --enable-decoder=wrapped_avframe".split(),
    *"--enable-encoder=rawvideo,pcm_s16le --enable-muxer=framecrc,rawvideo".split(),
    "--enable-protocol=file,pipe",
]
PREFIX = "fate-filter-remap-"


class Build:
    """It is kept from one run to the next. runner is the command that starts its programs."""

    def __init__(self, name, flags, runner=()):
        self.folder = BUILD / f"full-{name}"
        self.runner = list(map(str, runner))
        self.flags = [*FLAGS, *flags, f"--target-exec={' '.join(self.runner)}"]

    def make(self, *targets):
        shortcuts = Path(__file__).with_suffix(".mak")
        return slow(cross.make(self.folder, self.flags, "-k", "-f", shortcuts, *targets))

    def has(self, feature):
        return f"#define {feature} 1\n" in (self.folder / "config.h").read_text()

    def run(self, program, *arguments, **options):
        return run(self.runner, self.folder / program, *arguments, simulated=False, **options)

    def passes_fate(self):
        """The test build has every test of remap, so none is left out for want of a component."""
        self.make(fate_tests(CHECK, PREFIX)[0])
        tests = fate_tests(self.folder, PREFIX)
        assert tests == fate_tests(CHECK, PREFIX) and len(tests) > 40
        self.make(*tests)

    def passes_checkasm(self):
        """Return what it says."""
        self.make("checkasm")
        program = next(self.folder.glob("tests/checkasm/checkasm.exe"), "tests/checkasm/checkasm")
        done = self.run(program, "--test=*remap*")
        return done.stdout.decode() + done.log
