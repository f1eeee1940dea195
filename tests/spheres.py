"""Pictures of the whole sphere, worked out with numpy: the reference for projections and rigs.

A ray is x to the right, y down and z ahead. Arrays of rays are [3, row, column].
"""

import struct

import cv2
import numpy as np

from harness import ffmpeg
from pictures import raw_input


def centres(width, height):
    """Of the pixels, from -1 at the left edge to 1 at the right, and as square pixels down."""
    y, x = np.indices((height, width))
    return (2 * x + 1 - width) / width, (2 * y + 1 - height) / width


def equirect(width, height):
    x, y = centres(width, height)
    longitude, latitude = x * np.pi, y * np.pi / 2 * width / height
    level = np.cos(latitude)
    return np.array([level * np.sin(longitude), np.sin(latitude), level * np.cos(longitude)])


def flat(width, height, fov):
    x, y = np.array(centres(width, height)) * np.tan(np.radians(fov / 2))
    return np.array([x, y, np.ones_like(x)]) / np.sqrt(1 + x * x + y * y)


def fisheye(width, height, fov):
    x, y = np.array(centres(width, height)) * np.radians(fov / 2)
    angle = np.hypot(x, y)
    return np.array([x * np.sinc(angle / np.pi), y * np.sinc(angle / np.pi), np.cos(angle)])


def rotation(yaw=0, pitch=0, roll=0):
    x, y, z = (cv2.Rodrigues(np.radians(v))[0] for v in np.diag([pitch, yaw, float(roll)]))
    return y @ x @ z


def turned(rays, *angles):
    return np.tensordot(rotation(*angles), rays, 1)


def cube(side):
    """v360's c3x2: right, left and up, above down, front and back."""
    angles = [(90,), (-90,), (0, 90), (0, -90), (0,), (180,)]
    faces = [turned(flat(side, side, 90), *each) for each in angles]
    return np.concatenate([np.concatenate(faces[i : i + 3], 2) for i in (0, 3)], 1)


def scene(rays, detail=12):
    """Three channels of waves, from 0.1 to 0.9."""
    waves = np.random.default_rng(1).normal(size=(3, 4, 3))
    waves *= detail / np.linalg.norm(waves, axis=2, keepdims=True)
    return 0.5 + np.sin(np.tensordot(waves, rays, 1) + 1).mean(1) * 0.4


def video(path, values):
    """An input of one frame, of three channels from 0 to 1."""
    return raw_input(path, "gbrp16le", *np.rint(np.clip(values, 0, 1) * 65535).astype("<u2"))


def filtered(inputs, graph, size, **options):
    """What a graph makes of such inputs, as [frame, channel, row, column]."""
    done = ffmpeg(*inputs, ["-lavfi", graph], "-fps_mode passthrough -f rawvideo -", **options)
    return np.frombuffer(done.stdout, "<u2").reshape(-1, 3, size[1], size[0]) / 65535


def through(folder, rays, graph, size, **options):
    """Pass a picture of rays through a graph. What comes out as no ray is NaN."""
    found = filtered([video(folder / "rays", 0.5 + rays * 0.45)], graph, size, **options)[0]
    found = (found - 0.5) / 0.45
    length = np.linalg.norm(found, axis=0)
    return np.where(abs(length - 1) < 0.005, found / length, np.nan)


def box(kind, *data):
    return struct.pack(">I", 8 + sum(map(len, data))) + kind + b"".join(data)


def tag_mp4(path, stereo=None, pose=(0, 0, 0), bounds=(0, 0, 0, 0), padding=None, boxes=None):
    """Add the boxes of Spherical Video V2, or others. Bounds are top, bottom, left and right."""
    shape = box(b"equi", struct.pack(">5I", 0, *(int(each * 2**32) for each in bounds)))
    if padding is not None:
        shape = box(b"cbmp", struct.pack(">3I", 0, 0, padding))
    header = box(b"prhd", struct.pack(">I3i", 0, *(int(each * 65536) for each in pose)))
    if boxes is None:
        boxes = b"" if stereo is None else box(b"st3d", bytes([0, 0, 0, 0, stereo]))
        boxes += box(b"sv3d", box(b"svhd", bytes(5)), box(b"proj", header, shape))
    data = bytearray(path.read_bytes())
    at = data.rindex(b"moov") - 4
    for kind in b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", None:
        at = data.index(kind, at) - 4 if kind else at + 16
        (size,) = struct.unpack_from(">I", data, at)
        struct.pack_into(">I", data, at, size + len(boxes))
    path.write_bytes(data[: at + size] + boxes + data[at + size :])
    return path


def degrees_apart(a, b):
    return np.degrees(np.linalg.norm(a - b, axis=0))


def psnr(a, b):
    return -10 * np.log10(np.mean((a - b) ** 2))
