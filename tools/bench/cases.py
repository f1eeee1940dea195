"""The pictures and maps that every benchmark uses."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from project import Error

Array = NDArray[Any]


@dataclass(frozen=True)
class Picture:
    format: str
    width: int
    height: int

    @property
    def size(self) -> str:
        return f"{self.width}x{self.height}"


PICTURES = {
    "1080p-yuv420p": Picture("yuv420p", 1920, 1080),
    "1080p-nv12": Picture("nv12", 1920, 1080),
    "4k-nv12": Picture("nv12", 3840, 2160),
    "4k-p010": Picture("p010le", 3840, 2160),
    "3024-rgba": Picture("rgba", 3024, 2280),
}
MAPS = ("lens", "fisheye", "turn", "random")
METHODS = ("near", "linear", "cubic")
LENSES = {"lens": ("pinhole", 0.78125, -0.25, 0.05), "fisheye": ("fisheye", 0.3125, -0.02, 0.005)}
"""For a calibration: the model, the focal length in widths of the picture, k1 and k2."""
PAN = "yaw_expr=5*sin(n/8)"
DUAL = Picture("yuv420p", 5760, 2880)
STITCH = "model=dfisheye:fov=200:view=equirect"
PANORAMA = Picture("yuv420p", 3840, 1920)
LEVEL = "model=equirect:view_fov=90:size=1920x1080"
SIDE = 640
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
"""Of a neural network's input."""
LETTERBOX = "fit=letterbox:mean={}|{}|{}:std={}|{}|{}".format(*MEAN, *STD)
LAYOUTS = {
    "nv12": ("u1", [(1, 1), (2, 2)]),
    "p010le": ("<u2", [(1, 1), (2, 2)]),
    "yuv420p": ("u1", [(1, 1), (2, 1), (2, 1)]),
    "rgb24": ("u1", [(1, 3)]),
    "rgba": ("u1", [(1, 4)]),
    "gbrpf32le": ("<f4", [(1, 1)] * 3),
}
"""For outputs: the type of a sample, and how each plane is subsampled and its channels."""
RING = 4
"""Copies of the source that the CPU benchmarks go through, as a decoder has several."""


def chosen(words: list[str]) -> list[tuple[str, str, str]]:
    """The pictures, maps and methods that have all the words, such as 4k, 4k-nv12 or near."""
    every = itertools.product(PICTURES, MAPS, METHODS)
    if found := [case for case in every if set(words) <= {*case, *case[0].split("-")}]:
        return found
    known = " ".join([*PICTURES, *MAPS, *METHODS])
    raise Error(f"no case has all of these in its name: {' '.join(words)}\nThe names have: {known}")


def calibration(picture: Picture, kind: str) -> str:
    """The filter's options for one of LENSES."""
    model, focal, k1, k2 = LENSES[kind]
    w, h = picture.width, picture.height
    matrix = f"{focal * w}|{focal * w}|{(w - 1) / 2}|{(h - 1) / 2}"
    return f"model={model}:camera_matrix={matrix}:distortion={k1}|{k2}|0|0"


def tensor(picture: Picture) -> str:
    """The filter's options for a neural network's input, through the lens."""
    return f"{calibration(picture, 'lens')}:size={SIDE}x{SIDE}:out_format=gbrpf32le:{LETTERBOX}"


@lru_cache(maxsize=1)
def planes(picture: Picture) -> list[Array]:
    """Waves, smooth enough that implementations which round differently stay close."""

    def waves(width: int, height: int, channels: int) -> Array:
        y, x, c = np.ogrid[:height, :width, :channels]
        unit = 0.5 + 0.25 * np.sin(x / (5 + c) + y / 31) + 0.2 * np.sin(y / (7 + c) - x / 23)
        if picture.format == "p010le":
            return np.asarray(np.rint(unit * 1023) * 64, np.uint16)
        return np.asarray(np.rint(unit * 255), np.uint8)

    w, h = picture.width, picture.height
    if picture.format in ("rgba", "bgra"):
        return [waves(w, h, 4)]
    if picture.format == "yuyv422":
        return [np.dstack([waves(w, h, 1), waves(w // 2, h, 2).reshape(h, w, 1)])]
    if picture.format == "yuv444p":
        return [plane.copy() for plane in np.moveaxis(waves(w, h, 3), 2, 0)]
    chroma = waves(w // 2, h // 2, 2)
    if picture.format == "yuv420p":
        return [waves(w, h, 1), chroma[..., :1].copy(), chroma[..., 1:].copy()]
    return [waves(w, h, 1), chroma]


@lru_cache(maxsize=1)
def maps(picture: Picture, kind: str) -> tuple[Array, Array]:
    """The source's x and y for each output pixel, as float32."""
    w, h = picture.width, picture.height
    cx, cy = (w - 1) / 2, (h - 1) / 2
    row, column = np.mgrid[:h, :w]
    if kind == "turn":  # clockwise, so the output is h wide
        x, y = column.T, h - 1 - row.T
    elif kind == "random":
        generator = np.random.default_rng(1)
        x, y = generator.uniform(0, w - 1, (h, w)), generator.uniform(0, h - 1, (h, w))
    else:
        # The lens is 65 degrees wide. The fisheye is equidistant, and shown 116 degrees wide.
        r = np.hypot(column - cx, row - cy) / (w * {"lens": 0.78125, "fisheye": 0.3125}[kind])
        gain = 1 - 0.25 * r**2 + 0.05 * r**4 if kind == "lens" else 1.25 * np.arctan(r) / r
        x, y = cx + (column - cx) * gain, cy + (row - cy) * gain
    return np.ascontiguousarray(x, np.float32), np.ascontiguousarray(y, np.float32)


def quarters(plane: Array) -> list[Array]:
    """The four samples of each square of 2x2."""
    return [plane[row::2, column::2] for row in (0, 1) for column in (0, 1)]


def chroma_maps(x: Array, y: Array) -> tuple[Array, Array]:
    """What a peer needs for centre-sited 4:2:0 chroma. Our filters derive their own."""

    def halve(m: Array) -> Array:
        return np.ascontiguousarray((sum(quarters(m)) / 4 - 0.5) / 2, np.float32)

    return halve(x), halve(y)


def split(picture: Picture, data: Array) -> list[Array]:
    """The planes in a frame's bytes, each as [row, column, channel]."""
    kind, described = LAYOUTS[picture.format]
    shapes = [(picture.height // n, picture.width // n, channels) for n, channels in described]
    parts = np.split(data.view(kind), np.cumsum([np.prod(shape) for shape in shapes]))
    return [part.reshape(shape) for part, shape in zip(parts, shapes)]
