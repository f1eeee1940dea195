"""Gather the filters' frames in dense blocks of memory."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._native import Error
from .memory import Memory, Pool
from .source import Frame
from .tensors import Array, Tensor


class Plane(NamedTuple):
    address: int
    pitch: int
    nb_rows: int
    nb_columns: int
    row_size: int


class Form(NamedTuple):
    """Of one frame's share of a tensor."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    @property
    def size(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def __str__(self) -> str:
        return f"{'x'.join(map(str, self.shape))} {self.dtype}"


def dtype_of(name: str, depth: int) -> np.dtype[Any]:
    is_odd = name.startswith(("pal", "x2", "xv", "v30", "bayer"))
    if depth < 8 or name.endswith("be") or is_odd:
        raise Error(f"Frames in {name} are no tensors. Set remap's out_format.")
    return np.dtype(f"{'f' if 'f16' in name or 'f32' in name else 'u'}{(depth + 7) // 8}")


class Picture:
    """A frame of the filters, as the planes that make up each tensor.

    It may be a column of nb_cells views, of which the first nb_used count.
    """

    def __init__(self, frame: Frame, nb_cells: int = 0, nb_used: int | None = None) -> None:
        depth, layout, entries = _native.describe_frame(frame.native)
        planes = [
            Plane(address, pitch, nb_rows // (nb_cells or 1), nb_columns, row_size)
            for address, pitch, nb_rows, nb_columns, row_size in layout
        ]
        self.frame = frame
        self.nb_used = (nb_cells or 1) if nb_used is None else nb_used
        self.metadata = {k.decode(errors="replace"): v.decode(errors="replace") for k, v in entries}
        self.dtype = dtype_of(frame.kind.format, depth)
        self.groups = [[plane] for plane in planes]
        if frame.kind.format.startswith("gbrp"):
            self.groups = [[planes[2], planes[0], planes[1]]]
        self.forms = self.cell_forms = [self.form_of(group) for group in self.groups]
        if nb_cells:
            self.forms = [Form((self.nb_used, *form.shape), form.dtype) for form in self.forms]

    def form_of(self, group: list[Plane]) -> Form:
        plane = group[0]
        channels = plane.row_size // self.dtype.itemsize // plane.nb_columns
        shape = (3,) * (len(group) > 1) + (plane.nb_rows, plane.nb_columns)
        return Form(shape + (channels,) * (channels > 1), self.dtype)

    def copy(self, index: int, to: int, copy_rows: Callable[..., None]) -> None:
        """Copy the planes of one tensor."""
        step = self.cell_forms[index].size
        for address, pitch, nb_rows, _, row_size in self.groups[index]:
            copy_rows(to, step, address, pitch, row_size, nb_rows, self.nb_used)
            to += row_size * nb_rows


class Block:
    """Room for some frames, with a slot for each. The first frame decides their form."""

    def __init__(self, pool: Pool | None, nb_slots: int) -> None:
        self.pool, self.nb_slots = pool, nb_slots
        self.forms: list[Form] = []
        self.stores: list[Any] = []
        self.times = np.full(nb_slots, np.nan)
        self.metadata: list[dict[str, str]] = [{} for _ in range(nb_slots)]

    def allocate(self, form: Form) -> Any:
        if self.pool:
            return Memory(self.pool, self.pool.take(max(self.nb_slots, 1) * form.size))
        return np.empty((self.nb_slots, *form.shape), form.dtype)

    def addresses(self, slot: int, forms: list[Form]) -> list[int]:
        """Where each of a frame's tensors is to go."""
        if not self.forms:
            self.forms, self.stores = forms, [self.allocate(form) for form in forms]
        if forms != self.forms:
            raise Error(
                f"One frame is {self.forms[0]} and another is {forms[0]}, so they make no batch. "
                "Give remap a size and an out_format."
            )
        starts = [s.piece.address if self.pool else s.ctypes.data for s in self.stores]
        return [start + slot * form.size for start, form in zip(starts, forms)]

    def put(self, slot: int, picture: Picture, spreads: bool = False) -> None:
        """A picture that spreads takes a slot for each of its cells."""
        if not spreads:
            self.metadata[slot] = picture.metadata
        forms = picture.cell_forms if spreads else picture.forms
        for index, to in enumerate(self.addresses(slot, forms)):
            if not self.pool:
                picture.copy(index, to, _native.copy_rows)
                continue
            with self.pool.gpu.current():
                if picture.frame.kind.pool:
                    picture.copy(index, to, self.pool.gpu.copy_rows)
                elif picture.nb_used:
                    dense = np.empty(picture.forms[index].size, np.uint8)
                    picture.copy(index, dense.ctypes.data, _native.copy_rows)
                    self.pool.gpu.copy(to, dense.ctypes.data, dense.size, is_upload=True)

    def clear(self, slot: int) -> None:
        for form, store, to in zip(self.forms, self.stores, self.addresses(slot, self.forms)):
            if self.pool:
                with self.pool.gpu.current():
                    self.pool.gpu.clear(to, form.size)
            else:
                store[slot] = 0

    def frame(self) -> Any:
        """The only slot."""
        return self.give(None, time=float(self.times[0]), metadata=self.metadata[0])

    def batch(self, count: int, **more: Any) -> Any:
        """The first slots."""
        return self.give(count, times=self.times[:count], metadata=self.metadata[:count], **more)

    def give(self, count: int | None, **attributes: Any) -> Any:
        results: list[Tensor | Array] = []
        for form, store in zip(self.forms, self.stores):
            if self.pool:
                shape = form.shape if count is None else (count, *form.shape)
                results.append(Tensor(store, shape, form.dtype))
            else:
                results.append((store[0] if count is None else store[:count]).view(Array))
            vars(results[-1]).update(attributes)
        return results[0] if len(results) == 1 else tuple(results)
