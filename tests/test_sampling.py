"""Interpolation, borders, chroma and the kinds of map, against float64."""

import numpy as np
import pytest

from harness import PLAIN, ffmpeg, run
from pictures import PADDING, assert_near, float_maps, positions, raw_input, reference

SIZE = (101, 57)
ROWS, COLUMNS = np.indices(SIZE[::-1])
X, Y = COLUMNS * 0.9 + ROWS * 0.1 + 2.3, ROWS * 0.95 + (COLUMNS - 50) ** 2 / 900 - 1


@pytest.mark.parametrize("border", ["fill", *PADDING])
@pytest.mark.parametrize("interp", ["near", "linear", "cubic", "lanczos"])
@pytest.mark.parametrize("depth, size", [(8, (37, 21)), (10, (2, 1)), (16, (37, 21))])
def test_against_float64(tmp_path, depth, size, interp, border):
    generator = np.random.default_rng(depth)
    top, kind = 2**depth - 1, "u1" if depth == 8 else "<u2"
    plane = generator.integers(0, top + 1, size[::-1]).astype(kind)
    # Exactly representable, never halfway, and both far outside and all inside.
    x, y = (generator.integers(-60 * 64, 100 * 64, (2, 48, 70)) * 2 + 1) / 128
    x[:16], y[:16] = x[:16] % 20 + 8, y[:16] % 10 + 5

    source = raw_input(tmp_path / "in", "gbrp" + (f"{depth}le" if depth > 8 else ""), *[plane] * 3)
    graph = f"-lavfi remap=interp={interp}:border={border}:fill=0x505050"
    output = ffmpeg(source, float_maps(tmp_path, x, y), graph, "-f rawvideo -").stdout
    wanted = reference(plane, x, y, interp, border, round(0x50 * top / 255)).clip(0, top)
    found = np.frombuffer(output, kind).reshape(3, *x.shape)
    assert abs(found - wanted).max() <= 0.55 + top / 4096


@pytest.mark.parametrize("border", PADDING)
def test_halves_round_up_beyond_the_border_too(tmp_path, border):
    plane = np.arange(80, dtype="u1")[None]
    x = np.arange(-128, 192)[None] + 0.5
    source = raw_input(tmp_path / "in", "gbrp", *[plane] * 3)
    graph = f"-lavfi remap=interp=near:border={border}"
    output = ffmpeg(source, float_maps(tmp_path, x, 0 * x), graph, "-f rawvideo -").stdout
    assert list(output[: x.size]) == list(reference(plane, x + 0.5, 0 * x, "near", border)[0])


@pytest.mark.parametrize("border, period", [("wrap", 80), ("reflect", 160), ("mirror", 158)])
def test_a_border_repeats_far_from_the_source(tmp_path, border, period):
    plane = np.arange(0, 240, 3, dtype="u1")[None]
    x = np.arange(2 * period) / 2 + period * np.array([[0], [-25000], [25000]])
    source = raw_input(tmp_path / "in", "gbrp", *[plane] * 3)
    graph = f"-lavfi remap=interp=linear:antialias=0:border={border}"
    output = ffmpeg(source, float_maps(tmp_path, x, 0 * x), graph, "-f rawvideo -").stdout
    found = np.frombuffer(output, "u1")[: x.size].reshape(x.shape)
    assert abs(found - reference(plane, x[:1], 0 * x[:1], "linear", border)).max() <= 0.5


@pytest.mark.parametrize("maps, works", [("gray16", True), ("grayf32", False)])
def test_a_source_beyond_the_reach_of_a_map(maps, works):
    graph = f"nullsrc=s=300000x1,format=gbrp[v];nullsrc=s=2x2,format={maps},geq=1,split[x][y]"
    done = ffmpeg(["-lavfi", f"{graph};[v][x][y]remap"], "-frames:v 1 -f null -", check=works)
    assert ("over 262144 pixels" in done.log) != works


@pytest.mark.parametrize("size", [SIZE, (513, 33)])
@pytest.mark.parametrize(
    "pixels, span", [("yuv420p10le", (2, 2)), ("yuv422p10le", (2, 1)), ("yuv440p10le", (1, 2))]
)
@pytest.mark.parametrize(
    "siting, offset",
    [("left", (0, 0.5)), ("center", (0.5, 0.5)), ("topleft", (0, 0)), ("bottom", (0.5, 1))],
)
def test_chroma_follows_its_siting(tmp_path, pixels, span, siting, offset, size):
    """Also in the last row and column of odd sizes, which may each start a block of the map."""

    def sites(width, height):
        indices = np.indices((-(-height // span[1]), -(-width // span[0])))[::-1]
        return [n * step + part * (step - 1) for n, step, part in zip(indices, span, offset)]

    def turn(x, y):
        return np.array([10 + y * 1.25, 50 - x * 40 / size[0]])

    # Each chroma sample holds its own luma coordinate, so a quarter turn shows any slip.
    planes = [np.zeros((57, 101)), *(8 * at for at in sites(101, 57))]
    source = raw_input(tmp_path / "in", pixels, *(plane.astype("<u2") for plane in planes))
    maps = float_maps(tmp_path, *turn(*np.indices(size[::-1])[::-1]))
    graph = f"[0]setparams=chroma_location={siting}[v];[v][1][2]remap"
    output = np.frombuffer(ffmpeg(source, maps, ["-lavfi", graph], "-f rawvideo -").stdout, "<u2")
    wanted = turn(*sites(*size)) * 8
    assert abs(output[size[0] * size[1] :].reshape(wanted.shape) - wanted).max() <= 0.75


@pytest.mark.parametrize(
    "properties, red",
    [
        ("range=unspecified", [81, 90, 240]),
        ("range=tv:colorspace=bt470bg", [81, 90, 240]),
        ("range=pc:colorspace=bt709", [54, 99, 255]),
        ("range=tv:colorspace=bt2020nc", [74, 97, 240]),
    ],
)
def test_fill_follows_range_and_matrix(tmp_path, properties, red):
    maps = float_maps(tmp_path, np.full((1, 1), -9), np.zeros((1, 1)))
    graph = f"testsrc2=d=0.04,format=yuv444p,setparams={properties}[v];[v][0][1]remap=fill=red"
    assert list(ffmpeg(maps, ["-lavfi", graph], "-f rawvideo -").stdout) == red


def test_relative_maps(tmp_path):
    maps = float_maps(tmp_path, X - COLUMNS, Y - ROWS)
    assert_near(positions(tmp_path, "remap=map=relative", SIZE, inputs=maps)[0], X, Y, SIZE)


@pytest.mark.parametrize("kind", ["st", "st_centers"])
@pytest.mark.parametrize(
    "name, encoding",
    [
        ("a.exr", "-pix_fmt gbrpf32le -format float"),
        ("half.exr", "-pix_fmt gbrpf32le -format half"),
        ("a.png", "-pix_fmt rgb48be"),
        ("a.tif", "-pix_fmt rgb48le"),
    ],
)
def test_st_maps(tmp_path, kind, name, encoding):
    # Multiples of 1/1024, which each of the formats holds.
    s, t = (np.round(v * 1024) / 1024 for v in (X / 110, 0.95 - Y / 65))
    s, t = s.clip(0, 1), t.clip(0, 1)
    if name.endswith("exr"):
        raw = raw_input(tmp_path / "st", "gbrpf32le", *(p.astype("<f4") for p in (t, 0 * t, s)))
    else:
        raw = raw_input(
            tmp_path / "st", "rgb48le", (np.dstack([s, t, t]) * 65535).round().astype("<u2")
        )
    ffmpeg(raw, encoding, tmp_path / name, build=PLAIN)

    edge = kind == "st"
    x, y = s * (100 + edge) - edge / 2, (1 - t) * (56 + edge) - edge / 2
    found = positions(
        tmp_path, f"remap=map={kind}", SIZE, inputs=["-i", tmp_path / name], build=PLAIN
    )
    assert_near(found[0], x, y, SIZE)


def test_a_coarse_grid_is_stretched(tmp_path):
    grid = np.random.default_rng(1).uniform(5, 50, (2, 3, 5))
    wanted = [
        reference(plane, COLUMNS * 4 / 100, ROWS * 2 / 56, "linear", "clamp") for plane in grid
    ]
    found = positions(tmp_path, "remap=size=101x57", SIZE, inputs=float_maps(tmp_path, *grid))
    assert_near(found[0], *wanted, SIZE)


def test_a_stretched_grid_keeps_whole_numbers_and_halves(tmp_path):
    """The grid's step of 49 pixels has no exact reciprocal, and each position is a tie."""
    source = raw_input(tmp_path / "in", "gbrp", *[np.arange(100, dtype="u1")[None]] * 3)
    maps = float_maps(tmp_path, np.array([[0.5, 49.5, 98.5]]), np.zeros((1, 3)))
    output = ffmpeg(source, maps, "-lavfi remap=interp=near:size=99x1 -f rawvideo -").stdout
    assert list(output[:99]) == list(range(1, 100))


def test_maps_that_change_start_late_and_end_early(tmp_path):
    shifts = "nullsrc=s=101x57:d=0.12,format=grayf32,geq=N+1,setpts=PTS+2,split[x][y]"
    graph = f"[0]loop=6:1,setpts=N[v];{shifts};[v][x][y]remap=map=relative"
    found = positions(tmp_path, graph, SIZE, build=PLAIN)
    assert list(found[:, 0, 0, 0]) == [1, 1, 1, 2, 3, 3, 3]


@pytest.mark.parametrize("engine", ["[v][x][y]remap", "[v]hwupload[h];[h][x][y]remap_cuda"])
def test_a_map_that_changes_on_every_frame_gives_what_each_would_alone(engine):
    def render(shift, frames):
        still = "testsrc2=s=101x57:d=0.04,format=nv12,loop=7:1,setpts=N[v]"
        bent = f"nullsrc=s=101x57:d=0.2,format=grayf32,geq=X*1.3+Y*Y/99-20+{shift},split[x][y]"
        end = ",hwdownload,format=nv12" if "cuda" in engine else ""
        graph = ["-lavfi", f"{still};{bent};{engine}=interp=near{end}"]
        options = f"-init_hw_device cuda -frames:v {frames} -f rawvideo -"
        return ffmpeg(graph, options, build=PLAIN).stdout

    assert render("N", 8) == b"".join(render(min(n, 4), 1) for n in range(8))


@pytest.mark.parametrize("engine", ["remap={}", "hwupload,remap_cuda={},hwdownload,format=nv12"])
def test_properties_timestamps_and_side_data_pass_through(tmp_path, engine):
    video = tmp_path / "in.mp4"
    tags = (
        "-color_range pc -colorspace bt2020nc -color_trc smpte2084 -chroma_sample_location topleft"
    )
    ffmpeg("-f lavfi -i testsrc2=s=64x32:r=30000/1001:d=0.2", tags, "-c:v libx264", video)

    def described(graph):
        graph = f"format=nv12,{graph},showinfo=checksum=0"
        log = run(PLAIN / "ffmpeg", "-init_hw_device cuda -i", video, "-vf", graph, "-f null -").log
        return [line.partition("] ")[2] for line in log.splitlines() if "Parsed_showinfo" in line]

    assert described(engine.format("camera_matrix=50|50|30|15")) == described("null")
    assert any("side data" in line for line in described("null"))
