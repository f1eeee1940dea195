"""What the remap filters promise, seen from the command line."""

import math
import random
import re

import pytest

from bench import accuracy, ptxas
from demo.lens import Lens, write_maps
from harness import CHECK, PLAIN, ffmpeg, run, slow
from project import ROOT

ENGINES = {
    "remap": "[v][1][2]remap{}",
    "remap_cuda": "[v]hwupload[h];[h][1][2]remap_cuda{},hwdownload",
}
MODULES = ptxas.modules(CHECK)


def remap(engine, source, maps, pixels, options="", **more):
    graph = f"[0]format={pixels}[v];{ENGINES[engine].format(options)},format={pixels}"
    files = ["-f", "lavfi", "-i", source, "-i", maps[0], "-i", maps[1]]
    return ffmpeg(
        "-v verbose -init_hw_device cuda", files, ["-lavfi", graph], "-f rawvideo -", **more
    )


def test_linear_is_within_58_db_of_float64(tmp_path):
    picture = tmp_path / "picture.pgm"
    ffmpeg("-f lavfi -i testsrc2=s=640x480 -frames:v 1 -pix_fmt gray", picture)
    assert accuracy.psnr(PLAIN / "ffmpeg", picture, accuracy.LENS) >= 58
    assert accuracy.psnr(PLAIN / "ffmpeg", picture, accuracy.LENS, "interp=near") < 40


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("interp", ["near", "linear"])
def test_coordinates_that_are_nowhere_give_the_fill_colour(tmp_path, engine, interp):
    bad = [math.nan, math.inf, -math.inf, -1, 16, 1e30, -1e30]
    points = [(3, 3)] + [(value, 3) for value in bad] + [(3, value) for value in bad]
    maps = write_maps(tmp_path, len(points), 1, lambda x, _: points[x])
    source = "nullsrc=s=16x16:d=0.04,format=gbrp,geq=r=1:g=2:b=3"
    pixels = remap(engine, source, maps, "rgba", f"=fill=0x10203040:interp={interp}").stdout
    assert pixels == bytes([1, 2, 3, 255] + [16, 32, 48, 64] * 2 * len(bad))


def test_a_lens_compiles_once_to_under_half_a_byte_a_pixel(tmp_path):
    maps = write_maps(tmp_path, 1920, 1080, Lens(1500, 1500, 960, 540, -0.25, 0.05).distort)
    log = remap("remap", "testsrc2=s=1920x1080:d=0.12", maps, "nv12", build=PLAIN).log
    (size,) = re.findall(r"Compiled the map to (\d+) bytes", log)
    assert int(size) < 1920 * 1080 / 2


@pytest.mark.parametrize("engine", ENGINES)
def test_a_random_map_is_exact(tmp_path, engine):
    generator = random.Random(1)
    points = {(x, y): (generator.randrange(3000), generator.randrange(8)) for x in range(50) for y in range(20)}  # fmt: skip  # noqa: E501
    maps = write_maps(tmp_path, 50, 20, lambda x, y: points[x, y])
    source = "nullsrc=s=3000x8:d=0.04,format=gbrp,geq=r='mod(X,256)':g=X/256:b=Y"
    wanted = [points[x, y] for y in range(20) for x in range(50)]
    pixels = bytes(value for x, y in wanted for value in (x % 256, x // 256, y, 255))
    assert remap(engine, source, maps, "rgba").stdout == pixels


@pytest.mark.parametrize("engine", ENGINES)
def test_maps_of_two_sizes_are_refused(tmp_path, maps, engine):
    other = write_maps(tmp_path, 8, 6, lambda x, y: (x, y))
    done = remap(engine, "testsrc2=d=0.04", [maps[0], other[1]], "nv12", check=False)
    assert done.returncode and "xmap input is 208x150 but the ymap input is 8x6" in done.log


@pytest.mark.parametrize(
    "target, message",
    [
        ("testsrc2=s=208x150,format=nv12,hwupload", None),
        ("testsrc2=s=208x152,format=nv12,hwupload", "target must be 208x150 nv12"),
        ("testsrc2=s=208x150,format=nv12,hwupload_cuda", "source's CUDA context"),
        ("testsrc2=s=208x150,format=nv12,hwupload,loop=-1:1", "not writable"),
    ],
)
def test_a_target_is_rendered_into_or_refused(maps, target, message):
    source = "testsrc2=s=208x150:d=0.2,format=nv12"
    graph = (
        f"{source},hwupload[v];{target}[t];[v][0][1][t]remap_cuda=target=1,hwdownload,format=nv12"
    )
    files = ["-i", maps[0], "-i", maps[1], "-f", "rawvideo", "-lavfi"]
    done = ffmpeg("-init_hw_device cuda", files, [graph], "-", check=not message, build=PLAIN)
    if message:
        assert done.returncode and message in done.log
    else:
        assert done.stdout == ffmpeg(files, [f"{source}[v];[v][0][1]remap"], "-").stdout


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.stem)
def test_the_kernels_have_few_registers_and_no_stack(module):
    limit = 80 if re.search("cubic|lanczos", module.name) else 64
    # The meter is a single block, so its registers keep no other from running.
    limit = 128 if module.stem == "remap_meter" else limit
    # Shared memory lets so few blocks of the survey run at once that more registers cost nothing.
    limit = 80 if module.stem == "remap_survey" else limit
    functions = ptxas.assemble(module, "sm_90").functions
    heavy = {name: u for name, u in functions.items() if u.registers > limit or u.stack or u.spills}
    assert functions and heavy == {}


@pytest.mark.parametrize("arch", [slow("sm_75"), slow("sm_87")])
@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.stem)
def test_the_kernels_do_not_spill_on_older_gpus(module, arch):
    functions = ptxas.assemble(module, arch).functions
    assert functions and {name: u for name, u in functions.items() if u.spills} == {}


def test_each_method_has_modules_that_are_named_for_it():
    """The limit on registers goes by that."""
    for method in ("near", "linear", "cubic", "lanczos"):
        assert any(method in module.name for module in MODULES), method


def test_a_kernel_with_a_stack_would_be_seen(tmp_path):
    (tmp_path / "stack.ptx").write_text("""
        .version 6.0
        .target sm_30
        .address_size 64
        .visible .entry indexed(.param .u64 offset) {
            .local .align 8 .b8 array[256];
            .reg .u64 a, b;
            ld.param.u64 a, [offset];
            mov.u64 b, array;
            add.u64 b, b, a;
            st.local.u64 [b], a;
            ld.local.u64 b, [array];
            st.global.u64 [a], b;
            ret;
        }""")
    (usage,) = ptxas.assemble(tmp_path / "stack.ptx").functions.values()
    assert usage.stack == 256 and 0 < usage.registers < 32


@pytest.mark.parametrize("pixels", ["rgba", "nv12"])
@pytest.mark.parametrize("interp", ["linear", "cubic"])
def test_frames_that_are_upside_down_in_memory(maps, interp, pixels):
    source = f"testsrc2=s=208x150:d=0.08,format={pixels}"
    files = ["-i", maps[0], "-i", maps[1], "-f", "rawvideo", "-lavfi"]
    # vflip turns what it is given, and the frames that it lends to the filter before it.
    graph = f"[v];[v][0][1]{{}}=interp={interp},vflip"
    on_gpu = f"{source},hwupload,split=1,vflip{graph.format('remap_cuda')}"
    on_gpu += f",hwdownload,format={pixels}"
    on_cpu = ffmpeg(files, [f"{source},vflip{graph.format('remap')}"], "-").stdout
    assert on_cpu and ffmpeg("-init_hw_device cuda", files, [on_gpu], "-").stdout == on_cpu


def test_the_assembly_agrees_with_c_and_stays_within_the_planes(tmp_path):
    rule = "program:\n\t$(CC) $(CPPFLAGS) $(CFLAGS) -Werror $(LDFLAGS) -o $(OUT) $(FILE) "
    (tmp_path / "mak").write_text(rule + "$(FF_EXTRALIBS)\n")
    files = [f"FILE={ROOT}/tests/remap_bounds.c", f"OUT={tmp_path}/program"]
    run("make -f Makefile -f", tmp_path / "mak", "program -C", CHECK, files)
    run(tmp_path / "program", "1000")


def test_a_picture_too_large_for_the_cache():
    graph = "testsrc2=s=2100x2010:d=0.04,format=rgba,remap=camera_matrix=900|900|1050|1005"
    options = ["-lavfi", f"{graph}:roll=9:interp=near", "-f", "framecrc", "-"]
    plain = ffmpeg("-cpuflags 0", options, build=PLAIN).stdout
    assert b"16884000" in plain and ffmpeg(options, build=PLAIN).stdout == plain
