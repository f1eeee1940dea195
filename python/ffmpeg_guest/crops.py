"""Take boxes in a frame that has been given back to its source, and crop them there."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ._native import Error
from .block import Block, Picture
from .chain import CELL_SIZES, RESIZING, Chain, Step, as_text
from .filters import Filters
from .source import Frame

MAX_BOXES = 64
MAX_GRAPHS = 16
CAMERA_MATRIX, TO_SOURCE = "lavfi.remap.camera_matrix", "lavfi.remap.to_source"

Matrix = np.ndarray[Any, Any]


class Shown(NamedTuple):
    """What a frame was made from, and what the filters said of it."""

    frames: list[Frame]
    commands: dict[str, str]
    metadata: dict[str, str]


def from_pixels(metadata: Mapping[str, str]) -> Matrix | None:
    """The matrix from a picture's pixels to something that does not depend on its size."""
    key = CAMERA_MATRIX if CAMERA_MATRIX in metadata else TO_SOURCE
    if key not in metadata:
        return None
    matrix = np.array(metadata[key].split("|"), float).reshape(3, 3)
    return np.linalg.inv(matrix) if key == CAMERA_MATRIX else matrix


class Move(NamedTuple):
    """What takes boxes from one picture to another. Each has a number for x, y, w and h."""

    scale: Matrix
    shift: Matrix

    @classmethod
    def of(cls, matrix: Matrix) -> Move:
        """The matrix only scales and shifts. It is for pixels' centres, and boxes have edges."""
        scale, shift = np.diag(matrix)[:2] / matrix[2, 2], matrix[:2, 2] / matrix[2, 2]
        return cls(np.tile(scale, 2), np.append(shift + (1 - scale) / 2, [0, 0]))


class Cropper:
    """For frames of one kind. The full picture is the one that remap gives with no size."""

    def __init__(self, filters: Filters, frames: list[Frame], is_resized: bool) -> None:
        self.model, self.kinds = filters, filters.kinds_of(frames)
        chain, last = filters.chain, filters.chain.steps[-1]
        self.options = last.options if last.name == "remap" else {}
        self.before = chain.steps[:-1] if last.name == "remap" else chain.steps
        self.is_plain = set(self.options) <= RESIZING
        if not chain.is_linear or not chain.is_stateless or {"grid", *CELL_SIZES} & {*self.options}:
            raise Error("crops() needs a plain chain of filters, with one view and no memory")
        if any("scale" in step.name or "size" in step.options for step in self.before):
            raise Error("crops() needs the resizing to be done by remap, as the last filter")
        if is_resized and not self.is_plain:
            raise Error("crops() cannot follow a camera whose video has changed its size")

        self.dropped = {"size", "fit", *["zoom"] * self.is_plain}
        self.graphs: dict[str, Filters] = {}
        self.known: tuple[dict[str, str], Matrix] | None = None
        self.last: tuple[object, Move] | None = None

    def filters_for(self, shown: Shown, more: Mapping[str, str]) -> Filters:
        """The video's own, with other options and the commands that the frame has had."""
        options = {"out_format": "gbrp", **self.options}
        options = {k: v for k, v in options.items() if k not in self.dropped} | dict(more)
        arguments = ":".join(f"{k}={v}" if v else k for k, v in options.items())
        if arguments not in self.graphs:
            if len(self.graphs) >= MAX_GRAPHS:
                del self.graphs[next(iter(self.graphs))]
            steps = [step._replace(after=",") for step in self.before]
            chain = Chain("".join(map(str, [*steps, Step("", "remap", "", arguments, "")])))
            model = self.model
            self.graphs[arguments] = Filters(
                chain, model.gpu, model.rotate, model.nb_threads, in_place=False
            )

        filters = self.graphs[arguments]
        for name, value in shown.commands.items():
            if name not in self.dropped and filters.commands.get(name) != value:
                filters.set(name, value)
        return filters

    def to_full(self, shown: Shown) -> Matrix:
        """The matrix from the pixels of the frame to those of the full picture."""
        given = from_pixels(shown.metadata)
        if not self.options or ("size" not in self.options and not self.is_plain):
            return np.eye(3)
        if self.is_plain and TO_SOURCE in shown.metadata and given is not None:
            return given

        # Aiming the view changes the two alike, unless alpha zooms them.
        aims = () if "alpha" in {*self.options, *shown.commands} else ("yaw", "pitch", "roll")
        commands = {name: value for name, value in shown.commands.items() if name not in aims}
        if not self.known or self.known[0] != commands:
            self.known = commands, self.measure(shown, given)
        return self.known[1]

    def measure(self, shown: Shown, given: Matrix | None) -> Matrix:
        """Only a frame of the full picture tells its size and its camera matrix."""
        full = Picture(self.filters_for(shown, {}).make(shown.frames))
        own = from_pixels(full.metadata)
        if given is not None and own is not None:
            return np.linalg.inv(own) @ given

        options = self.options | shown.commands
        if options.get("view") not in ("e", "equirect") or {"view_fov", "mount"} & {*options}:
            raise Error("crops() needs a flat view, a whole equirectangular one, or no size")
        width, height = map(int, options["size"].split("x"))
        x, y = full.frame.kind.width / width, full.frame.kind.height / height
        return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])

    def find_move(self, shown: Shown) -> Move:
        """It is the same from frame to frame, unless the view changes."""
        key = shown.commands, shown.metadata.get(CAMERA_MATRIX), shown.metadata.get(TO_SOURCE)
        if not self.last or self.last[0] != key:
            self.last = key, Move.of(self.to_full(shown))
        return self.last[1]

    def crop(self, shown: Shown, boxes: Matrix, options: dict[str, str], block: Block) -> Block:
        move = self.find_move(shown)
        boxes = boxes * move.scale + move.shift
        # Even with no boxes, only a frame tells the form of the batch.
        for start in range(0, len(boxes) or 1, MAX_BOXES):
            some = boxes[start : start + MAX_BOXES]
            # An unused cell costs time, and another grid costs a graph.
            nb_cells = 1 << max(len(some) - 1, 0).bit_length()
            filters = self.filters_for(shown, options | {"grid": f"1x{nb_cells}"})
            filters.set("boxes", as_text(some if len(some) else [0, 0, *self.model.first_size]))
            block.put(start, Picture(filters.make(shown.frames), nb_cells, len(some)), spreads=True)
        block.times[:] = shown.frames[0].time
        return block
