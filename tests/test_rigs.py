"""Several cameras into one picture: what is seen where, how bright, and when."""

import json

import numpy as np
import pytest

import spheres
from harness import ffmpeg
from spheres import filtered, psnr, scene, turned, video

WHOLE = spheres.equirect(360, 180)
PAIR = [{"model": "flat", "fov": 90, "yaw": yaw} for yaw in (-30, 30)]
# Two pixels a degree.
WIDE = "view=equirect:view_fov=140:size=280x20"


def rig_file(folder, cameras, **keys):
    (folder / "rig.json").write_text(json.dumps({"version": 1, **keys, "cameras": cameras}))
    return f"rig={folder}/rig.json"


def lenses(side=200, fov=200):
    return [scene(turned(spheres.fisheye(side, side, fov), yaw)) for yaw in (180, 0)]


def grays(folder, levels, options="", cameras=PAIR):
    """The middle row of two plain pictures side by side."""
    inputs = [video(folder / str(i), np.full((3, 90, 120), v)) for i, v in enumerate(levels)]
    graph = f"remap={rig_file(folder, cameras)}:{WIDE}{options}"
    return filtered(inputs, graph, (280, 20))[0, 0, 10]


@pytest.mark.parametrize("options", ["", ":antialias=0", ":interp=cubic", ":feather=0"])
def test_a_dual_fisheye_is_stitched(tmp_path, options):
    source = video(tmp_path / "dual", np.concatenate(lenses(), 2))
    graph = f"remap=model=dfisheye:fov=200:view=equirect:size=360x180{options}"
    found = filtered([source], graph, (360, 180))[0]
    seams = abs(WHOLE[2]) < 0.05
    assert psnr(found, scene(WHOLE)) > 48 and psnr(found[:, seams], scene(WHOLE)[:, seams]) > 48


def test_lenses_on_two_inputs_may_differ_in_size_and_be_off_centre(tmp_path):
    back, front = lenses(200)[0], np.pad(lenses(150)[1], [(0, 0), (3, 20), (10, 1)])
    inputs = [video(tmp_path / "back", back), video(tmp_path / "front", front)]
    graph = "remap=model=dfisheye:fov=200:inputs=2:view=equirect:size=360x180"
    found = filtered(inputs, f"{graph}:circle=99.5|99.5|100|84.5|77.5|75", (360, 180))[0]
    assert psnr(found, scene(WHOLE)) > 45


def test_lenses_that_only_meet_leave_no_gap():
    source = "nullsrc=s=200x100:d=0.04,format=yuv420p,geq=200:200:200"
    graph = f"{source},remap=model=dfisheye:fov=180:view=equirect:roll=10"
    assert set(ffmpeg(["-lavfi", graph], "-f rawvideo -").stdout) == {200}


def test_eight_cameras_match_the_panorama(tmp_path):
    angles = [(60 * i, 5 - 2 * i, 3 * i) for i in range(6)] + [(0, 90, 0), (0, -90, 0)]
    views = [spheres.flat(160, 160, 100)] * 6 + [spheres.fisheye(160, 160, 130)] * 2
    models = [{"model": "flat", "fov": 100}] * 6 + [{"model": "fisheye", "fov": 130}] * 2
    cameras = [m | dict(zip(("yaw", "pitch", "roll"), a)) for m, a in zip(models, angles)]
    inputs = [video(tmp_path / str(i), scene(turned(views[i], *angles[i]))) for i in range(8)]
    graph = f"remap={rig_file(tmp_path, cameras)}:view=equirect:size=360x180:yaw=33:pitch=12"
    found, wanted = filtered(inputs, graph, (360, 180))[0], scene(turned(WHOLE, 33, 12))
    assert psnr(found, wanted) > 48 and abs(found - wanted).max() < 0.02


@pytest.mark.parametrize("option, degrees", [("", 5), (":feather=12", 12), (":feather=90", 30)])
def test_the_feather_has_its_width_within_the_overlap(tmp_path, option, degrees):
    row = grays(tmp_path, [0.2, 0.8], option)
    fading = np.flatnonzero((row > 0.2001) & (row < 0.7999))
    assert (np.diff(row) > -1e-4).all() and abs(fading.mean() - 139.5) < 0.6
    assert len(fading) / 2 == pytest.approx(degrees, rel=0.45 if degrees < 30 else 0.04)


def test_no_feather_is_a_cut(tmp_path):
    assert list(np.round(grays(tmp_path, [0.2, 0.8], ":feather=0"), 3)) == [0.2] * 140 + [0.8] * 140


def test_a_gain_and_a_mask(tmp_path):
    hidden = [[[-5, -5], [15, -5], [15, 99], [-5, 99]], [[80, 30], [90, 30], [90, 60], [80, 60]]]
    row = grays(
        tmp_path, [0.2, 0.4], ":fill=white", [PAIR[0], PAIR[1] | {"gain": 1.5, "mask": hidden}]
    )
    # The masks hide from -15 to -6.6 degrees, which moves the seam, and from 48.9 to 57.
    assert row[[0, 140, 170, 236, 239, 252, 256]] == pytest.approx(
        [0.2, 0.2, 0.6, 0.6, 1, 1, 0.6], abs=1e-3
    )


@pytest.mark.parametrize(
    "pixels, source, wanted",
    [
        ("yuva420p", "66:118:148:a=99", [116, 108, 168, 99]),
        ("yuv420p,setparams=range=pc", "66:118:148", [132, 108, 168]),
        ("yuv420p10le", "264:472:592", [464, 432, 672]),
        ("gbrap", "r=10:g=60:b=200:a=99", [120, 255, 20, 99]),
    ],
)
def test_a_gain_keeps_black_and_gray_and_alpha(tmp_path, pixels, source, wanted):
    rig = rig_file(tmp_path, [{"model": "flat", "fov": 120, "gain": 2}])
    graph = f"nullsrc=s=64x64:d=0.04,format={pixels},geq={source},remap={rig}:size=40x20"
    samples = np.frombuffer(
        ffmpeg(["-lavfi", graph], "-f rawvideo -").stdout, "<u2" if "10" in pixels else "u1"
    )
    assert list(samples[np.flatnonzero(np.diff(samples, prepend=0))]) == wanted


@pytest.mark.parametrize("pixels", ["gbrpf32le", "rgb24", "rgba", "gbrp10le", "gray"])
def test_any_format_is_blended_and_matched(tmp_path, pixels):
    back, front = (np.repeat(lens[:1], 3, 0) for lens in lenses(100))
    source = video(tmp_path / "dual", np.concatenate([back * 0.8, front], 2))
    graph = (
        f"format={pixels},remap=model=dfisheye:fov=200:view=equirect:size=360x180:match_exposure=1"
    )
    found = filtered([source], f"{graph},format={pixels},scale,format=gbrp16le", (360, 180))[0]
    assert psnr(found, scene(WHOLE)[0] * 0.9) > 40


def lit(*sources):
    """Two plain gray videos at 10 frames a second. Each is its level, and then its filters."""
    chains = [
        f"nullsrc=s=60x44:r=10:d=2,format=gbrp16le,geq=g='65535*({level})':r=0:b=0"
        for level, _ in sources
    ]
    return (
        "".join(f"{chain}{sources[i][1]}[{'ab'[i]}];" for i, chain in enumerate(chains)) + "[a][b]"
    )


def both_ends(folder, sources, options=""):
    """The level at the left and at the right, for each frame."""
    graph = f"{lit(*sources)}remap={rig_file(folder, PAIR)}:view=equirect:view_fov=140:size=28x2"
    return filtered([], graph + options, (28, 2))[:, 0, 0, [0, -1]]


def test_exposure_is_matched_at_once_and_then_smoothly(tmp_path):
    found = both_ends(
        tmp_path, [(0.4, ""), ("if(lt(N,5),0.6,0.4)", "")], ":match_exposure=1:match_time=0.5"
    )
    assert found[:5] == pytest.approx(np.full((5, 2), 0.5), abs=1e-3)
    # A frame is rendered with the gains that those before it gave.
    gap = 0.1 * np.exp(-np.arange(15) / 5)
    assert found[5:] == pytest.approx(np.transpose([0.4 + gap, 0.4 - gap / 1.5]), abs=1e-3)


def test_exposure_is_matched_along_the_seam(tmp_path):
    """The second camera's rim is dark. It lies in the overlap, but does not show."""
    dark_rim = "if(lt(X,3)*between(Y,15,28),0.1,0.4)"
    found = both_ends(tmp_path, [(0.4, ""), (dark_rim, "")], ":match_exposure=1")
    assert found == pytest.approx(0.4, abs=1e-3)


@pytest.mark.parametrize("level", [0.005, 0.05])
def test_a_camera_that_is_covered_does_not_darken_the_other(tmp_path, level):
    assert both_ends(tmp_path, [(0.4, ""), (level, "")], ":match_exposure=1")[
        :, 0
    ] == pytest.approx(0.4, abs=1e-3)


COUNT = list(range(1, 21))
ENDED, STARTED = ",trim=end_frame=5", ",trim=start_frame=5"


@pytest.mark.parametrize(
    "first, second, options, left, right",
    [
        ("", ",settb=1/1000,setpts=PTS+40-20*mod(N\\,4)", "", COUNT, COUNT),
        ("", ",settb=1/1000,setpts=PTS-40", "", COUNT, COUNT),
        ("", ENDED, "", COUNT, COUNT[:5] + [5] * 15),
        (ENDED, "", "", COUNT[:5] + [5] * 15, COUNT),
        ("", ENDED, ":eof_action=pass", COUNT, COUNT[:5] + [0] * 15),
        (ENDED, "", ":eof_action=pass", COUNT[:5] + [0] * 15, COUNT),
        (STARTED, "", ":repeatlast=0", [0] * 5 + COUNT[5:], COUNT),
        ("", ENDED, ":shortest=1", COUNT[:5], COUNT[:5]),
        ("", STARTED, "", COUNT, [0] * 5 + COUNT[5:]),
        (STARTED, "", "", [0] * 5 + COUNT[5:], COUNT),
        ("", ",trim=start_frame=99", "", COUNT, [0] * 20),
        (",trim=start_frame=99", "", "", [0] * 20, COUNT),
    ],
)
def test_inputs_are_matched_by_time(tmp_path, first, second, options, left, right):
    found = np.rint(both_ends(tmp_path, [("(N+1)/50", first), ("(N+1)/50", second)], options) * 50)
    assert found.T.tolist() == [left, right]


def test_max_delay_goes_on_with_a_warning_and_never_back():
    """The second input jumps a second ahead. tests/cuda/rig-test.c has one that falls silent."""
    sources = "testsrc2=s=32x32:r=10:d=2,split[a][b];[b]setpts='PTS+gte(N,5)/TB'[c];[a][c]"
    graph = f"{sources}remap=model=dfisheye:fov=200:inputs=2:size=8x8:max_delay=0.2"
    done = ffmpeg(["-lavfi", graph], "-fps_mode passthrough -f framecrc -")
    times = [int(line.split(",")[2]) for line in done.stdout.decode().split("\n0")[1:]]
    assert times == sorted(set(times)) and times[-1] == 29
    assert done.log.count("Input 0 is more than max_delay behind") == 1


def test_max_delay_loses_nothing_when_all_clocks_jump_back():
    graph = "nullsrc=s=32x32:r=10:d=3,format=gray,setpts=mod(N\\,20),split,"
    graph += "remap=model=dfisheye:fov=200:inputs=2:size=8x8:max_delay=0.1"
    assert len(ffmpeg(["-lavfi", graph], "-fps_mode passthrough -f rawvideo -").stdout) == 30 * 64


def test_the_sharpest_camera_sets_the_default_size(tmp_path):
    graph = (
        f"nullsrc=s=16x9:d=0.04[a];nullsrc=s=96x54:d=0.04[b];[a][b]remap={rig_file(tmp_path, PAIR)}"
    )
    assert b"#dimensions 0: 96x54" in ffmpeg(["-lavfi", graph], "-f framecrc -").stdout


def test_a_mirrored_camera_shows_the_ground(tmp_path):
    lens, plane = np.array([[-60, 0, 59.5], [0, 60, 44.5], [0, 0, 1]]), np.diag([10, 10, 1])
    plane[:2, 2] = 100
    homography = plane @ spheres.rotation(0, 65) @ np.linalg.inv(lens)
    rig = rig_file(tmp_path, [{"homography": homography.tolist()}], size=[200, 200])
    found = filtered([video(tmp_path / "0", np.ones((3, 90, 120)))], f"remap={rig}", (200, 200))
    assert found[0, 0, 60, 100] == 1 and not found[0, 0, 100:].any()


@pytest.mark.parametrize("name, site", [("left", 0), ("center", 0.5), ("unspecified", 0.5)])
@pytest.mark.parametrize("first", ["left", "center"])
def test_each_input_is_read_with_its_own_chroma_location(tmp_path, first, name, site):
    """Only the second camera is seen. Its U is 200 times the x at which a sample lies."""
    planes = np.zeros((64 * 64 * 3 // 2 // 32, 32), "<u2")
    planes[128:160] = 200 * (2 * np.arange(32) + site)
    planes.tofile(tmp_path / "ramp")
    source = f"-f rawvideo -pix_fmt yuv420p16le -s 64x64 -i {tmp_path}/ramp".split()
    rig = rig_file(tmp_path, [{"model": "flat", "fov": 90, "yaw": yaw} for yaw in (180, 0)])
    graph = f"[0]setparams=chroma_location={first}[a];[1]setparams=chroma_location={name}[b];"
    graph += f"[a][b]remap={rig}:view_fov=90:size=64x64:antialias=0"
    ffmpeg([*source, *source, "-lavfi", graph], f"-f rawvideo {tmp_path}/out")
    found = np.fromfile(tmp_path / "out", "<u2").reshape(-1, 32)[144, 4:28] / 200
    assert found == pytest.approx(2 * np.arange(4, 28) + (first == "center") / 2, abs=0.1)


@pytest.mark.parametrize("options", ["", ":yaw_expr=9*n", ":eof_action=pass:antialias=0"])
def test_a_rig_is_the_same_on_any_engine(tmp_path, options):
    cameras = [
        PAIR[0] | {"gain": 1.3, "region": [3, 5, 90, 60]},
        PAIR[1] | {"mask": [[9, 9], [40, 9], [9, 30]]},
    ]
    remap = f"={rig_file(tmp_path, cameras)}:view=cylindrical:view_fov=170:size=70x40"
    remap += f":match_exposure=1{options}"
    sources = [
        f"testsrc2=s={size}:r=10:d={d},format=nv12" for size, d in (("100x70", 0.5), ("64x48", 0.2))
    ]
    cpu = f"{sources[0]}[a];{sources[1]}[b];[a][b]remap{remap}"
    cuda = f"{sources[0]},hwupload[a];{sources[1]},hwupload[b];"
    cuda += f"[a][b]remap_cuda{remap},hwdownload,format=nv12"
    log = {"CUDASIM_LAUNCHES": tmp_path / "launches"}
    outputs = {
        ffmpeg(before, ["-lavfi", graph], "-f rawvideo -", **log).stdout
        for before, graph in [
            ("-filter_complex_threads 1", cpu),
            ("-filter_complex_threads 3", cpu),
            ("-init_hw_device cuda", cuda),
        ]
    }
    assert len(outputs) == 1 and len(outputs.pop()) == 5 * 70 * 60
    kernels = [line.split()[0] for line in (tmp_path / "launches").read_text().splitlines()]
    # The first frame is also metered before it is rendered.
    assert [kernels.count(f"remap_{k}") for k in ("staged_semiplanar8_linear", "meter")] == [5, 6]
    assert ("remap_derive" in kernels) == ("expr" in options)
