"""Read the text of the filters, and adapt it to a device."""

from __future__ import annotations

import re
import struct
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import _native
from .source import Frame

QUOTED = r"'[^']*'|\\."
LABELS = r"(?:\s*\[[^\]]*\])*\s*"
STEP = re.compile(rf"({LABELS})(\w+)(@\w+)?(?:=((?:{QUOTED}|[^,;\['\\])*))?({LABELS}(?:[,;]|$))")

# What these make of a frame does not depend on the frames before it, but for HISTORY.
STATELESS = {
    *("remap", "null", "format", "scale", "crop", "pad", "hflip", "vflip", "transpose", "rotate"),
    *("setsar", "setdar", "setparams", "colorspace", "zscale", "tonemap", "extractplanes"),
    *("lut", "lutrgb", "lutyuv", "eq", "negate", "gblur", "boxblur", "unsharp", "drawbox"),
    *("hwupload", "hwdownload", "scale_cuda", "transpose_cuda", "pad_cuda", "colorspace_cuda"),
}
HISTORY = re.compile(r"\b(n|random|randomi|st|time|match_exposure|match_color|max_delay)\b")
STILL = re.compile(r"[^%:]*\.(pfm|pgm|exr|png|tiff?)'?")
FILE_OPTIONS = ("calibration", "extrinsics", "other_camera", "motion", "rig")
# How many numbers each cell has
CELL_SIZES = {"views": 3, "boxes": 4}
# With no other options than these, remap has no camera.
RESIZING = {
    *("size", "fit", "zoom", "out_format", "mean", "std", "fill", "interp", "antialias"),
    *("border", "stereo", "eye", "transpose"),
}
FLIPS = {"hflip": "dir=hflip", "vflip": "dir=vflip"}


class Step(NamedTuple):
    """A filter. before and after have its labels, and what separates it from the next."""

    before: str
    name: str
    instance: str
    arguments: str
    after: str

    def __str__(self) -> str:
        arguments = f"={self.arguments}" if self.arguments else ""
        return f"{self.before}{self.name}{self.instance}{arguments}{self.after}"

    @property
    def options(self) -> dict[str, str]:
        """Those without a name are keys with no value."""
        parts = re.findall(rf"(?:{QUOTED}|[^:'\\])+", self.arguments)
        return {key.strip(): value for key, _, value in (part.partition("=") for part in parts)}

    def plus(self, option: str) -> Step:
        return self._replace(arguments=":".join(filter(None, [self.arguments, option])))

    @property
    def can_turn(self) -> bool:
        """Whether it is a plain resize, to which the option transpose can be added."""
        options = set(self.options)
        has_boxes = bool(options & {"boxes", "grid"})
        if self.name != "remap" or options - RESIZING - {"boxes", "grid"}:
            return False
        if options & {"stereo", "eye", "transpose"}:
            return False
        if "fit" in options and not has_boxes:
            return True
        return "zoom" not in options and (has_boxes or {"size", "out_format"} <= options)

    @property
    def is_stateless(self) -> bool:
        if self.name == "movie":
            return bool(STILL.fullmatch(self.arguments))
        options = [f"{k}={v}" for k, v in self.options.items() if k not in FILE_OPTIONS]
        return self.name in STATELESS and not any(map(HISTORY.search, options))


def parse(text: str) -> list[Step]:
    """Text that is not understood here is one step, for FFmpeg to judge."""
    steps, position = [], 0
    while position < len(text):
        if not (found := STEP.match(text, position)):
            return [Step(text, "", "", "", "")]
        before, name, instance, arguments, after = found.groups("")
        name = "remap" if name == "remap_cuda" else name
        steps.append(Step(before, name, instance, arguments.strip(), after))
        position = found.end()
    return steps or parse("null")


class Chain:
    def __init__(self, text: str) -> None:
        self.steps = parse(text)
        self.names = [step.name for step in self.steps]
        self.is_linear = not any(re.search(r"[;\[]", s.before + s.after) for s in self.steps)
        self.is_stateless = all(step.is_stateless for step in self.steps)
        self.nb_flips = 0
        """How many of the first filters only flip or transpose."""
        while self.is_linear and {*self.names[self.nb_flips :][:1]} & {*FLIPS, "transpose"}:
            self.nb_flips += 1
        last = self.steps[-1].options if self.names[-1] == "remap" and self.is_linear else {}
        self.cells_option = next((o for o in CELL_SIZES if o in last and "grid" not in last), None)
        """views or boxes, if they are to be the entries of a block and not a grid."""

    def find_cpu_filter(self) -> str | None:
        """Name one that cannot take CUDA frames, unless the user has seen to where frames are."""
        if any(name.startswith("hw") or name.endswith("_cuda") for name in self.names):
            return None
        for name in self.names[self.nb_flips :]:
            is_known = name in ("remap", "crop", "movie") or _native.takes_any_frames(name)
            if name == "format" or not is_known:
                return name
        return None

    def find_target(self) -> tuple[str, int, int] | None:
        """The format and size of the output, if remap can render it straight into a block."""
        options = self.steps[-1].options
        # Any other size is left for remap to judge, before memory is set aside for it.
        size = re.fullmatch(r"([1-9]\d{0,3})x([1-9]\d{0,3})", options.get("size", ""))
        if not (self.is_linear and self.is_stateless and self.names[-1] == "remap" and size):
            return None
        is_planar = re.fullmatch("gbrp(f16|f32)?(le)?", options.get("out_format", ""))
        if not is_planar or {"inverse", "target", "grid", *CELL_SIZES} & set(options):
            return None
        return is_planar[0], int(size[1]), int(size[2])

    def read_files(self) -> tuple[bytes, ...] | None:
        """The contents of the files that the filters read, or None if they cannot all be told."""
        options = [pair for step in self.steps for pair in step.options.items()]
        if "movie" in self.names or any(key == "rig" or key.startswith("/") for key, _ in options):
            return None
        try:
            return tuple(Path(v.strip("'")).read_bytes() for k, v in options if k in FILE_OPTIONS)
        except OSError:
            return None

    def text(self, format: str, on_gpu: bool, first: str, last: str) -> str:
        """For a source in some format, and with more options for the first filter and the last."""
        steps = []
        for number, step in enumerate(self.steps):
            format = step.options.get("out_format", format)
            # On the GPU, crop rounds to even numbers whatever the format is.
            if step.name == "crop" and not re.search("420|nv12|p01", format):
                step = step if "exact" in step.options else step.plus("exact=1")
            if on_gpu and step.name == "remap":
                step = step._replace(name="remap_cuda")
            if on_gpu and number < self.nb_flips:
                arguments = FLIPS.get(step.name, step.arguments)
                step = step._replace(name="transpose_cuda", arguments=arguments)
            steps.append(step)
        steps[0] = steps[0].plus(first)
        steps[-1] = steps[-1].plus(last)
        return "".join(map(str, steps))


def as_text(value: object) -> str:
    """FFmpeg's lists have | between their numbers."""
    if isinstance(value, str):
        return value
    numbers = tuple(as_array(value).ravel().tolist())
    # For 64 boxes, this is several times as fast as to format each number, or with more digits.
    return "|".join(["%.12g"] * len(numbers)) % numbers


def as_array(numbers: Any) -> np.ndarray[Any, np.dtype[np.float64]]:
    """They may be a framework's, on any device."""
    is_foreign = hasattr(numbers, "tolist") and not isinstance(numbers, np.ndarray)
    return np.array(numbers.tolist() if is_foreign else numbers, float)


@lru_cache(maxsize=4)
def count_cells(option: str, text: str) -> int:
    numbers = re.findall(r"[-+.\w]+", text)
    if not numbers or len(numbers) % CELL_SIZES[option]:
        raise ValueError(f"{option} needs {CELL_SIZES[option]} numbers for each, not {text!r}")
    return len(numbers) // CELL_SIZES[option]


def find_turn(frame: Frame) -> str:
    """The direction for transpose that applies its display matrix, to the nearest 90 degrees."""
    if len(frame.display_matrix) < 36:
        return ""
    xx, xy, _, yx, yy = map(int, struct.unpack_from("5i", frame.display_matrix))
    if abs(xy) > abs(xx):
        return [["clock_flip", "cclock"], ["clock", "cclock_flip"]][xy > 0][yx > 0]
    return [["", "vflip"], ["hflip", "reversal"]][xx < 0][yy < 0]


def turning_filters(turn: str, on_gpu: bool) -> list[str]:
    """Those that turn a frame in a pass of its own."""
    if not turn or on_gpu:
        return [f"transpose_cuda={turn}"] * bool(turn)
    flips = {"hflip": ["hflip"], "vflip": ["vflip"], "reversal": ["hflip", "vflip"]}
    return flips.get(turn, [f"transpose={turn}"])
