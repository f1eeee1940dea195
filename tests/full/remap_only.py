"""Builds with just enough for remap's FATE tests. remap is optimised in them as it is for users."""

from pathlib import Path

from building import builds, cross
from harness import CHECK, ffmpeg, run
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
VIEWS = [
    "model=pinhole:camera_matrix=250|250|159.5|89.5:distortion=-0.25|0.05|0.001|0.002:roll=1",
    "model=fisheye:fov=190:yaw_expr=17*n:pitch=9:roll=30:interp=cubic",
    "model=dfisheye:fov=200:view=equirect:match_exposure=1",
]


class Build:
    """It is kept from one run to the next. runner is the command that starts its programs."""

    def __init__(self, name, flags, runner=()):
        self.folder = BUILD / f"full-{name}"
        self.runner = list(map(str, runner))
        self.flags = [*FLAGS, *flags, f"--target-exec={' '.join(self.runner)}"]

    def make(self, *targets, **options):
        shortcuts = Path(__file__).with_suffix(".mak")
        return slow(cross.make(self.folder, self.flags, "-k", "-f", shortcuts, *targets), **options)

    def has(self, feature):
        return f"#define {feature} 1\n" in (self.folder / "config.h").read_text()

    def run(self, program, *arguments, **options):
        path = self.folder / (f"{program}.exe" if self.has("HAVE_WINDOWS_H") else program)
        return run(self.runner, path, *arguments, simulated=False, **options)

    def passes_fate(self):
        """The test build has every test of remap, so none is left out for want of a component."""
        tests = fate_tests(self.folder, PREFIX)
        assert tests == fate_tests(CHECK, PREFIX) and len(tests) > 40
        self.make(*tests)

    def passes_checkasm(self):
        """Return what it says."""
        self.make("checkasm")
        done = self.run("tests/checkasm/checkasm", "--test=*remap*")
        return done.stdout.decode() + done.log

    def gives_the_hosts_bytes(self, view, ways, **options):
        """FATE's pictures are too small to show a rounding that differs once in many pixels."""
        source = "-nostdin -f lavfi -i testsrc2=s=320x180:d=0.12,format=nv12"
        output = "-f rawvideo -"
        wanted = ffmpeg(source, f"-vf remap={view}", output).stdout
        assert len(set(wanted)) > 100
        for how in ways:
            same = self.run("ffmpeg", source, how, output, **options).stdout == wanted
            assert same, how
