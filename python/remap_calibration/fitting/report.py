"""What is made of a rig that was found: its file, a preview, and the command that stitches it."""

from __future__ import annotations

import os
import shlex
import shutil
import warnings
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from ..common import Array, Error, Keys
from . import footage
from .cameras import Camera, Rig, Shot
from .lenses import CX, FOCAL, K1, K2, Calibrated
from .level import coverage, directions, sphere

PREVIEW_WIDTH = 1400


def rounded(values: Array | list[float], digits: int) -> list[float]:
    return [round(float(value), digits) + 0.0 for value in values]


def inputs(rig: Rig) -> list[Shot]:
    """One shot for each input of the filter."""
    shots = {(id(each.shot.recording), each.shot.track): each.shot for each in rig.values()}
    return list(shots.values())


def lens_keys(camera: Camera, folder: Path) -> Keys:
    lens, shot = camera.lens, camera.shot
    keys: Keys = {}
    if shot.circle is not None:
        circle = shot.circle if isinstance(lens, Calibrated) else [*lens.centre, *shot.circle[2:]]
        keys["circle"] = rounded(circle[: 3 if circle[2] == circle[3] else 4], 2)
    if isinstance(lens, Calibrated):
        return {"calibration": os.path.relpath(lens.path.resolve(), folder.resolve()), **keys}

    is_ideal = not lens.values[K1] and not lens.values[K2]
    if is_ideal and shot.circle is not None:
        fov = np.degrees(2 / np.exp(lens.values[FOCAL]))
        return {"model": "fisheye", "fov": round(fov, 3), **keys}
    if is_ideal and lens.kind == "pinhole" and not lens.values[CX:].any():
        fov = np.degrees(2 * np.arctan(shot.size[0] / 2 / lens.focal[0]))
        return {"model": "flat", "fov": round(fov, 3)}
    calibration = {
        "distortion_model": "opencv" if lens.kind == "pinhole" else "fisheye",
        "image_size": list(shot.size),
        "camera_matrix": rounded([*lens.focal, *lens.centre], 3),
        "distortion_coefficients": rounded([lens.values[K1], lens.values[K2], 0, 0], 6),
    }
    return {"calibration": calibration, **keys}


def angles(rotation: Array) -> list[float]:
    with warnings.catch_warnings():
        # Straight up or down, yaw and roll are the same. Either will do.
        warnings.simplefilter("ignore")
        return rounded(Rotation.from_matrix(rotation).as_euler("YXZ", degrees=True), 3)


def rig_keys(rig: Rig, folder: Path) -> Keys:
    sources = [(id(shot.recording), shot.track) for shot in inputs(rig)]
    cameras = []
    for camera in rig.values():
        shot = camera.shot
        keys: Keys = {"name": shot.name, "input": sources.index((id(shot.recording), shot.track))}
        keys |= {"region": shot.region} if shot.region else {}
        keys |= {"calibration_size": shot.input_size, **lens_keys(camera, folder)}
        cameras.append(keys | dict(zip(("yaw", "pitch", "roll"), angles(camera.rotation))))
    return {"version": 1, "cameras": cameras}


def describe(camera: Camera) -> str:
    shot = camera.shot
    x, y, reach = (shot.size[0] - 1) / 2, (shot.size[1] - 1) / 2, shot.size[0] / 2
    if shot.circle is not None:
        x, y, reach = shot.circle[:3]
    left, middle, right = camera.rays(np.array([[x - reach, y], [x, y], [x + reach, y]]))
    fov = np.degrees(np.arccos(left @ middle) + np.arccos(right @ middle))
    yaw, pitch, roll = (round(angle, 1) + 0.0 for angle in angles(camera.rotation))
    return f"{shot.name}: {fov:.1f} degrees wide, at yaw {yaw}, pitch {pitch} and roll {roll}"


def preview(rig: Rig) -> Array:
    """What the cameras see, equirectangular. Overlaps are mixed evenly, so errors show twice."""
    rows, columns = np.nonzero(coverage(rig))
    left, right = np.radians([columns.min() - 180, columns.max() - 179])
    top, bottom = np.radians([rows.min() - 90, rows.max() - 89])
    step = max(right - left, 1.5 * (bottom - top)) / PREVIEW_WIDTH
    rays = directions(np.arange(left, right, step), np.arange(top, bottom, step))

    sums, counts = np.zeros(rays.shape, np.float32), np.zeros(rays.shape[:2], np.float32)
    for camera in rig.values():
        is_near = camera.shot.has(camera.pixels(rays[::8, ::8]))
        if not is_near.any():
            continue
        box = tuple(slice(max(at.min() - 1, 0) * 8, (at.max() + 2) * 8) for at in is_near.nonzero())
        pixels = camera.pixels(rays[box])
        is_seen = camera.shot.has(pixels, 0 if camera.shot.circle is None else 8)
        sums[box] += camera.sample(camera.shot.colour, pixels) * is_seen[..., None]
        counts[box] += is_seen
    return np.asarray((sums / np.maximum(counts, 1)[..., None]).round().astype(np.uint8))


def write_picture(path: Path, picture: Array) -> None:
    path.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())


def ffmpeg_name() -> str:
    """As the user would type it."""
    try:
        path = Path(footage.program("ffmpeg"))
    except Error:
        return "ffmpeg"
    if shutil.which(path.name) == str(path):
        return path.name
    return f"./{path.name}" if path.parent == Path.cwd() else str(path)


def command(recordings: list[footage.Recording], graph: str, stem: str, *options: str) -> str:
    words = [ffmpeg_name()]
    first = min(each.start for each in recordings)
    for each in recordings:
        if each.start - first >= 0.001:
            words += ["-ss", f"{each.start - first:.3f}"]
        if each.is_still and "%" in str(each.path):
            words += ["-f", "image2", "-pattern_type", "none"]
        words += ["-i", footage.argument(each.path)]
    words += ["-lavfi", graph]
    is_still = all(each.is_still for each in recordings)
    output = Path(stem + (".jpg" if is_still else ".mp4"))
    while output.resolve() in [each.path.resolve() for each in recordings]:
        output = output.with_name(f"new-{output.name}")
    return shlex.join([*words, *(["-update", "1"] if is_still else options), str(output)])


def choose_view(rig: Rig) -> str:
    seen = coverage(rig)
    # The filter ends a cylinder 60 degrees above and below the horizon.
    if not seen[:30].any() and not seen[-30:].any():
        return "cylindrical"
    # A fisheye of 180 degrees may see a little more than the front half, as it is measured.
    is_behind = sphere(seen.shape[1])[..., 2] < -0.1
    return "equirect" if (seen & is_behind).any() else "hequirect"


def stitch_command(rig: Rig, path: Path) -> str:
    shots = inputs(rig)
    recordings = list({id(shot.recording): shot.recording for shot in shots}.values())
    labels = ""
    if any(shot.track or len(shot.recording.tracks) > 1 for shot in shots):
        numbers = {id(recording): i for i, recording in enumerate(recordings)}
        labels = "".join(f"[{numbers[id(shot.recording)]}:v:{shot.track}]" for shot in shots)
    view = choose_view(rig)
    graph = f"{labels}remap=rig={footage.escaped(path)}:view={view}"
    graph += ":match_color=1" if len(rig) > 1 else ""
    options = [] if view == "cylindrical" else ["-strict", "unofficial"]
    return command(recordings, graph, "stitched", *options)
