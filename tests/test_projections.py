"""Projections as the source and as the output, against v360, OpenCV and their equations."""

import cv2
import numpy as np
import pytest

import spheres
from harness import PLAIN, ffmpeg, run
from pictures import assert_near, positions, raw_input
from spheres import degrees_apart, through, turned
from test_calibration import SIZE, D, K, by_options

PANORAMA = spheres.equirect(512, 256)
PIXEL = 360 / 512

# The size, our field of view, and v360's options where they are not that for both axes.
LAYOUTS = {
    **dict.fromkeys(["equirect", "cylindricalea", "hammer", "sinusoidal"], ((240, 120), 0)),
    **dict.fromkeys(["hequirect", "mercator", "ball", "octahedron"], ((160, 160), 0)),
    **dict.fromkeys(["c3x2", "barrelsplit"], ((240, 160), 0)),
    **dict.fromkeys(["tetrahedron", "tsp"], ((240, 120), 0)),
    **dict.fromkeys(["fisheye", "equisolid", "sg"], ((160, 160), 200)),
    "eac": ((256, 144), 0),
    "c6x1": ((480, 80), 0),
    "c1x6": ((80, 480), 0),
    "barrel": ((300, 120), 0),
    "flat": ((160, 160), 100),
    "og": ((160, 160), 150),
    "dfisheye": ((320, 160), 200),
    "perspective": ((160, 160), 179.37, ""),
    "pannini": ((160, 160), 106.26, ":h_fov=1"),
    "cylindrical": ((314, 100), 360, ":h_fov=360:v_fov=90.03"),
}


def by_v360(folder, name, turn=""):
    size, fov, *options = LAYOUTS[name]
    options = options[0] if options else f":h_fov={fov}:v_fov={fov}" * bool(fov)
    graph = f"v360=e:{name}:w={size[0]}:h={size[1]}{options}{turn}"
    return through(folder, PANORAMA, graph, size, build=PLAIN)


def test_every_projection_of_v360_is_here():
    words = ffmpeg("-h filter=v360", build=PLAIN).stdout.decode().partition("  output ")[2]
    rows = [line.split() for line in words.partition("\n   interp ")[0].splitlines()[1:]]
    assert {row[1] for row in rows} == {row[1] for row in rows if row[0] in LAYOUTS}
    ours = ffmpeg("-h filter=remap").stdout.decode()
    assert len(LAYOUTS) == 25 and all(ours.count(f"     {row[0]} ") == 2 for row in rows)


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_view_is_that_of_v360(tmp_path, name):
    (size, fov, *_), turn = LAYOUTS[name], ":yaw=20:pitch=30:roll=10"
    graph = f"remap=model=e:view={name}:view_fov={fov}:size={size[0]}x{size[1]}:antialias=0{turn}"
    apart = degrees_apart(through(tmp_path, PANORAMA, graph, size), by_v360(tmp_path, name, turn))
    if name == "eac":
        apart = np.delete(apart, [0, 1, 70, 71, 72, 73, 142, 143], 0)[:, 2:-2]
    # v360 is off by up to half a pixel of the source, along each axis.
    assert np.isfinite(apart).mean() > 0.6 and np.nanmax(apart) < 0.75 * PIXEL


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_source_from_v360_is_put_back(tmp_path, name):
    fov, wanted = LAYOUTS[name][1], spheres.equirect(128, 64)
    graph = f"remap=model={name}:fov={fov}:view=equirect:size=128x64:antialias=0"
    found = through(tmp_path, np.nan_to_num(by_v360(tmp_path, name)), graph, (128, 64))
    apart = degrees_apart(found, wanted)[4:-4]
    is_whole = name == "dfisheye" or not (fov or name == "hequirect")
    assert np.isfinite(apart).mean() > (0.9 if is_whole else 0.1)
    # Along an outline, the pixels within it are repeated. A ball's last two span 25 degrees.
    if name in ("hammer", "sinusoidal", "ball"):
        ahead = wanted[2] if name == "ball" else wanted[2] / np.hypot(wanted[0], wanted[2])
        apart = apart[ahead[4:-4] > np.cos(np.radians(150))]
    assert np.nanquantile(apart, 0.98) < 0.75 * PIXEL


def test_equirect_has_its_edges_at_180_degrees(tmp_path):
    graph = "remap=model=equirect:size=200x120:view_fov=100:yaw=150:pitch=-20:roll=5:antialias=0"
    found = through(tmp_path, PANORAMA, graph, (200, 120))
    assert degrees_apart(found, turned(spheres.flat(200, 120, 100), 150, -20, 5)).max() < PIXEL / 50


@pytest.mark.parametrize("interp", ["near", "linear", "cubic", "lanczos"])
@pytest.mark.parametrize(
    "model, angles",
    [("equirect", (180, 0)), ("equirect", (0, 90)), ("equirect", (30, -90)), ("c3x2", (45, 35))],
)
def test_there_is_no_seam(tmp_path, model, angles, interp):
    source = spheres.cube(48) if model == "c3x2" else spheres.equirect(192, 96)
    graph = f"remap=model={model}:size=96x96:view_fov=12:interp={interp}"
    graph += f":yaw={angles[0]}:pitch={angles[1]}"
    found = through(tmp_path, source, graph + ":antialias=0", (96, 96))
    # A pixel of the source is 1.9 degrees. Clamping at an edge would be off by half of that.
    limit = 1.4 if interp == "near" else 0.35 if model == "c3x2" else 0.06
    assert degrees_apart(found, turned(spheres.flat(96, 96, 12), *angles)).max() < limit


@pytest.mark.parametrize("side", [48, 47])
@pytest.mark.parametrize("options", ["interp=near", "interp=linear", "interp=lanczos:size=40x20"])
@pytest.mark.parametrize("pixels", ["yuv420p", "yuv411p"])
def test_no_fill_shows_between_faces(pixels, options, side):
    source = f"nullsrc=s={3 * side}x{2 * side}:d=0.04,format={pixels},geq=200:200:200"
    graph = f"{source},remap=model=c3x2:view=equirect:roll=20:{options}"
    assert set(ffmpeg(["-lavfi", graph], "-f rawvideo -").stdout) == {200}


def test_chroma_has_no_seam_either(tmp_path):
    def planes(rays_of, size):
        luma, chroma = (spheres.scene(rays_of(*(n // k for n in size)), 3) for k in (1, 2))
        return [np.rint(p * 255).astype(np.uint8) for p in (luma[0], *chroma[1:])]

    source = raw_input(tmp_path / "cube", "yuv420p", *planes(spheres.cube, [64]))
    done = ffmpeg(
        source, "-vf remap=model=c3x2:view=equirect:size=400x200:antialias=0 -f rawvideo -"
    )
    wanted = np.concatenate([p.ravel() for p in planes(spheres.equirect, [400, 200])])
    assert abs(np.frombuffer(done.stdout, np.uint8) - wanted.astype(int)).max() <= 2


LENSES = {
    "fisheye": lambda angle: angle,
    "equisolid": lambda angle: np.sin(angle / 2),
    "stereographic": lambda angle: np.tan(angle / 2),
    "orthographic": np.sin,
}


@pytest.mark.parametrize("model", LENSES)
def test_a_fisheye_needs_no_file(tmp_path, model):
    rays, half = turned(spheres.flat(*SIZE, 120), 30), np.radians(85)
    angle = np.arccos(rays[2])
    x, y = rays[:2] / np.sin(angle) * LENSES[model](angle) / LENSES[model](half) * 100
    graph = f"remap=model={model}:fov=170:circle=150|125|100"
    graph += ":view_fov=120:yaw=30:size=320x240:antialias=0"
    found = positions(tmp_path, graph, SIZE)[0]
    assert abs(found - [150 + x, 125 + y])[:, angle < half - 1e-3].max() <= 1 / 64
    assert (angle > half).any() and np.isnan(found[:, angle > half + 1e-3]).all()


def test_an_anamorphic_fisheye_is_an_ellipse(tmp_path):
    graph = "setsar=3/4,remap=model=fisheye:fov=180:view=fisheye:size=100x100:antialias=0"
    x, y = spheres.centres(100, 100)
    found = positions(tmp_path, graph, SIZE, (100, 100), build=PLAIN)[0]
    within = np.hypot(x, y) < 0.99
    assert abs(found - [159.5 + 160 * x, 119.5 + 120 * y])[:, within].max() <= 1 / 64


def test_a_calibration_in_another_view(tmp_path):
    rays = spheres.equirect(720, 360)[:, 120:240, 260:460]
    wanted = cv2.projectPoints(rays.reshape(3, -1).T, np.zeros(3), np.zeros(3), K, np.array(D[:5]))[
        0
    ]
    graph = by_options(":view=equirect:view_fov=100:size=200x120:antialias=0")
    found = positions(tmp_path, graph, SIZE, (200, 120))[0]
    central = rays[2] > 0.75
    assert_near(found[:, central], *wanted.T.reshape(2, 120, 200)[:, central], SIZE)


@pytest.mark.parametrize("mount, sign", [("ceiling", -1), ("floor", 1)])
def test_a_mount_keeps_the_horizon_level(tmp_path, mount, sign):
    source = turned(spheres.fisheye(300, 300, 200), 0, 90 * sign)
    graph = f"remap=model=fisheye:fov=200:mount={mount}:antialias=0"
    found = through(tmp_path, source, f"{graph}:size=80x60:yaw=130:pitch={40 * sign}", (80, 60))
    assert degrees_apart(found, turned(spheres.flat(80, 60, 90), 130, 40 * sign)).max() < 0.02

    # The strip runs from the lens's rim, 10 degrees past the horizon, to its middle.
    strip = through(tmp_path, source, f"{graph}:view=equirect:size=360x99", (360, 99))[:, ::-sign]
    assert (
        abs(np.degrees(np.arcsin(strip[1, :98])) * -sign - np.arange(-9, 89)[:, None]).max() < 0.6
    )
    assert (
        abs(np.degrees(np.arctan2(strip[0, 9], strip[2, 9])) - np.arange(-179.5, 180)).max() < 0.02
    )


def test_nothing_shows_again_beyond_a_pole(tmp_path):
    graph = "remap=model=equirect:view=equirect:view_fov=360:size=200x150:antialias=0"
    found = through(tmp_path, PANORAMA, graph, (200, 150))
    assert np.isnan(found[:, :25]).all() and np.isnan(found[:, 125:]).all()
    assert degrees_apart(found[:, 25:125], spheres.equirect(200, 100)).max() < PIXEL / 50


CORNERS = np.float32([[40, 30], [290, 55], [270, 200], [25, 220]])


@pytest.mark.parametrize("has_lens", [False, True])
def test_corners_straighten_a_quadrilateral(tmp_path, has_lens):
    options = "corners=" + "|".join(map(str, CORNERS.ravel())) + ":size=200x100:antialias=0"
    lens = np.array(D[:5]) * has_lens
    exactly = (cv2.TERM_CRITERIA_COUNT, 100, 0)
    points = cv2.undistortPointsIter(CORNERS[:, None], K, lens, None, None, exactly)
    matrix = cv2.getPerspectiveTransform(np.float32([[0, 0], [199, 0], [199, 99], [0, 99]]), points)
    rays = matrix @ np.vstack([np.indices((100, 200))[::-1].reshape(2, -1), np.ones(20000)])
    wanted = cv2.projectPoints(rays.T, np.zeros(3), np.zeros(3), K, lens)[0].T.reshape(2, 100, 200)

    graph = by_options(f":{options}") if has_lens else f"remap={options}"
    assert_near(positions(tmp_path, graph, SIZE, (200, 100))[0], *wanted, SIZE)


@pytest.mark.parametrize(
    "source, options, size",
    [
        ("576x288", "model=dfisheye:fov=200:view=equirect", "576x288"),
        ("576x288", "model=equirect:view=c3x2", "504x336"),
        ("576x288", "model=equirect", "184x104"),
        ("300x300", "model=fisheye:fov=180:view=fisheye", "300x300"),
        ("300x300", "model=fisheye:fov=180:view=equirect:mount=ceiling", "596x148"),
        ("300x300", "model=fisheye:fov=180:view=cylindricalea:mount=ceiling", "596x94"),
    ],
)
def test_the_default_size(source, options, size):
    done = ffmpeg(["-lavfi", f"testsrc2=s={source}:d=0.04,remap={options}"], "-f framecrc -")
    assert f"#dimensions 0: {size}\n#sar 0: 1/1" in done.stdout.decode()


def test_spherical_side_data_describes_the_output(tmp_path):
    def projection_of(name, source, options):
        ffmpeg(
            source, ["-vf", f"remap={options}"], "-strict unofficial", tmp_path / name, build=PLAIN
        )
        query = "-v error -show_entries stream_side_data=projection -of csv=p=0"
        return run(PLAIN / "ffprobe", query, tmp_path / name).stdout.decode().strip()

    dual = "-f lavfi -i testsrc2=s=128x64:d=0.08"
    for name in ("360.mp4", "360.mkv"):
        assert (
            projection_of(name, dual, "model=dfisheye:fov=200:view=equirect") == "equirectangular"
        )
    for view in (
        "flat",
        "c3x2",
        "equirect:zoom=2",
        "equirect:zoom_expr=1+t",
    ):
        assert not projection_of("out.mkv", ["-i", tmp_path / "360.mkv"], f"model=e:view={view}")


@pytest.mark.parametrize(
    "options, message",
    [
        ("view=equirect", "Nothing says what the source is"),
        ("model=fisheye", "its field of view as fov"),
        ("model=dfisheye", "the model dfisheye needs fov"),
        ("model=flat:fov=180", "the model flat takes 1 to 179 degrees"),
        ("model=c3x2:fov=90", "takes no fov"),
        ("model=equirect:circle=1|2|3", "circle is for a fisheye"),
        ("model=fisheye:fov=180:circle=1|2", "circle must be cx|cy|r"),
        ("model=equirect:camera_matrix=9|9|4|4", "for a source that has no calibration"),
        ("model=equirect:view_fov=180", "view=flat takes 1 to 179 degrees"),
        ("model=equirect:view=eac:view_fov=90", "takes no view_fov"),
        ("model=equirect:view=c3x2:zoom_expr=2", "cannot be zoomed"),
        ("model=equirect:view=eac:size=6x6", "6x6 is too small for view=eac"),
        ("model=equirect:view=sg:alpha=0", "alpha needs a flat view"),
        ("model=equirect:inputs=2", "needs a rig, or a model with that many faces"),
        ("model=equirect:match_exposure=1", "needs cameras that overlap"),
        ("model=c3x2:border=wrap", "border does not go with"),
        ("model=7", "There is no model 7"),
        ("corners=1|2|3", "corners has 3 numbers"),
        ("corners=0|0|9|9|9|0|0|9", "convex quadrilateral"),
        ("corners=0|0|9|0|9|9|0|9:model=fisheye:fov=180:circle=30|30|9", "the lens does not see"),
    ],
)
def test_what_makes_no_sense_is_refused(options, message):
    done = ffmpeg(["-lavfi", f"testsrc2=s=96x64:d=0.04,remap={options}"], "-f null -", check=False)
    assert done.returncode and message in done.log


def test_a_panorama_for_two_eyes_gets_a_warning():
    done = ffmpeg("-lavfi testsrc2=s=64x64:d=0.04,remap=model=equirect -f null -")
    assert "a view for each eye" in done.log
