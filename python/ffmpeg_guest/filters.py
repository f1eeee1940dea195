"""Run the filters on frames, in a graph that suits those."""

from __future__ import annotations

import atexit
import os
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress

from . import _native
from ._native import Error
from .block import Block, Form, Picture, dtype_of
from .chain import CELL_SIZES, HISTORY, Chain, count_cells, find_turn, turning_filters
from .driver import Gpu
from .source import Frame, Ratio


class Graph:
    def __init__(self, native: object, gpu: Gpu | None, targets: object) -> None:
        self.native, self.gpu, self.targets = native, gpu, targets
        self.process = os.getpid()
        self.key: object = None
        """All that it was made from, or None if that no longer says what it does."""


# Those of videos that have been closed. Each has its compiled map, and its modules loaded.
idle_graphs: deque[Graph] = deque(maxlen=8)
atexit.register(idle_graphs.clear)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=idle_graphs.clear)


def take_idle_graph(key: object) -> Graph | None:
    for graph in idle_graphs.copy():
        # Another thread may be quicker.
        with suppress(ValueError):
            if graph.key == key:
                idle_graphs.remove(graph)
                return graph
    return None


def choose_gpu(chain: Chain, gpu: Gpu | None) -> Gpu | None:
    """The one to decode and filter on. Frames that are made on the CPU are uploaded."""
    if not (gpu and (name := chain.find_cpu_filter())):
        return gpu
    warnings.warn(
        f"Because of the filter {name}, the video is decoded and filtered on the CPU. "
        "To stay on the GPU, put flips first, and resize and convert with remap's size, fit and "
        "out_format.",
        stacklevel=4,
    )
    return None


class Filters:
    def __init__(
        self, chain: Chain, gpu: Gpu | None, rotate: bool, nb_threads: int, in_place: bool = True
    ) -> None:
        self.chain, self.gpu, self.rotate, self.nb_threads = chain, gpu, rotate, nb_threads
        self.target = chain.find_target() if in_place else None
        self.rate: Ratio = (0, 1)
        self.commands: dict[str, str] = {}
        self.graph: Graph | None = None
        self.has_ended = False
        self.first_size = (0, 0)
        self.kinds: list[object] = []
        self.tags: list[object] = []

    def close(self) -> None:
        """The next frame starts afresh."""
        graph, self.graph = self.graph, None
        if graph and graph.key and graph.process == os.getpid():
            idle_graphs.append(graph)

    def __del__(self) -> None:
        self.close()

    def set(self, name: str, value: str) -> None:
        if self.chain.is_stateless and name not in CELL_SIZES and HISTORY.search(value):
            raise ValueError(f"{name}={value} would depend on the frames before. Use t, not n.")
        if name == self.chain.cells_option and count_cells(name, value) != self.nb_cells:
            self.close()
        if self.graph:
            self.graph.key = None
            _native.command(self.graph.native, name, value)
        self.commands.pop(name, None)
        self.commands[name] = value

    @property
    def nb_cells(self) -> int:
        if not (option := self.chain.cells_option):
            return 0
        return count_cells(option, self.commands.get(option, self.chain.steps[-1].options[option]))

    def last_options(self) -> str:
        """Those that the last filter gets in addition."""
        if not (option := self.chain.cells_option):
            return "target=1" if self.target else ""
        cells = f":{option}='{self.commands[option]}'" if option in self.commands else ""
        return f"grid=1x{self.nb_cells}{cells}"

    def picture(self, frame: Frame) -> Picture:
        return Picture(frame, self.nb_cells)

    def kinds_of(self, frames: Sequence[Frame]) -> list[object]:
        # Only hwdownload minds which pool a frame is from.
        pool = int if "hwdownload" in self.chain.names else bool
        kinds = [(f.kind._replace(pool=pool(f.kind.pool)), f.display_matrix) for f in frames]
        return [frames[0].time_base, *kinds]

    def suits(self, frames: Sequence[Frame]) -> bool:
        return bool(self.graph) and self.kinds == self.kinds_of(frames)

    def make_key(self) -> object:
        gpu, files = self.gpu, self.chain.read_files()
        if not self.chain.is_stateless or files is None or (gpu and not gpu.may_be_kept):
            return None
        device = (gpu.context, gpu.stream) if gpu else self.nb_threads
        filters = (self.chain.steps, self.last_options(), files, self.rotate)
        return filters, device, self.kinds, self.tags

    def turn_of(self, frame: Frame) -> str:
        return find_turn(frame) if self.rotate else ""

    def first_options(self, frames: Sequence[Frame]) -> str:
        """A first filter that only resizes turns the frame as well, unless that has two eyes."""
        can_turn = self.chain.is_linear and self.chain.steps[0].can_turn and not frames[0].tags[1]
        turn = self.turn_of(frames[0])
        return f"transpose={turn}" if turn and can_turn else ""

    def own_filters(self, frame: Frame, turns: bool) -> str:
        """What NVDEC cannot decode is decoded on the CPU, and uploaded."""
        filters = turning_filters(self.turn_of(frame), bool(frame.kind.pool)) if turns else []
        if self.gpu and not frame.kind.pool:
            filters.append("hwupload")
        return ",".join(filters) or "null"

    def clone(self, frame: Frame, clock: Frame) -> object:
        return _native.clone_frame(frame.native, clock.pts, clock.time_base, self.rotate)

    def open_graph(self, frames: Sequence[Frame], previous: Graph | None) -> Graph:
        device, targets = self.gpu and self.gpu.native, None
        first, last = self.first_options(frames), self.last_options()
        sources = [
            (self.clone(frame, frames[0]), self.rate, self.own_filters(frame, turns=not first))
            for frame in frames
        ]
        if self.target:
            targets = device and _native.open_targets(device, *self.target)
            sources.append((_native.make_target(targets, *self.target, 0), (0, 1), "null"))
        text = self.chain.text(frames[0].kind.format, bool(self.gpu), first, last)
        before = previous and previous.native
        native = _native.open_graph(text, sources, device, self.nb_threads, before)
        return Graph(native, self.gpu, targets)

    def configure(self, frames: Sequence[Frame]) -> Graph:
        if self.graph and self.suits(frames):
            # remap remembers a tag that only some frames have.
            if self.tags != [frame.tags for frame in frames]:
                self.graph.key = None
            return self.graph

        previous, self.graph = self.graph, None
        self.kinds, self.tags = self.kinds_of(frames), [frame.tags for frame in frames]
        self.first_size = self.first_size if previous else frames[0].kind[:2]
        key = None if previous else self.make_key()
        self.graph = take_idle_graph(key) or self.open_graph(frames, previous)
        self.graph.key = key
        self.repeat_commands()
        return self.graph

    def repeat_commands(self) -> None:
        """Send them to a new graph. One that it refuses is dropped, and the others still hold."""
        refusals = []
        for name, value in list(self.commands.items()):
            try:
                self.set(name, value)
            except Error as error:
                del self.commands[name]
                refusals.append(error)
        if refusals:
            raise refusals[0]

    def push(self, frames: Sequence[Frame]) -> None:
        """Give each input its frame. All get the time of the first."""
        graph = self.configure(frames)
        for index, frame in enumerate(frames):
            _native.push(graph.native, index, self.clone(frame, frames[0]))

    def pull(self) -> Iterator[Frame]:
        while self.graph:
            fields = _native.pull(self.graph.native)
            if isinstance(fields, bool):
                self.has_ended = not fields
                return
            yield Frame.of(fields)

    def drain(self, nb_inputs: int) -> Iterator[Frame]:
        """End the inputs, and give the frames that were held back."""
        if self.graph:
            self.graph.key = None
            for index in range(nb_inputs):
                _native.push(self.graph.native, index, None)
        return self.pull()

    def make(self, frames: Sequence[Frame], address: int = 0) -> Frame:
        """The one frame that is due for these. With a target, it is made at the address."""
        graph = self.configure(frames)
        try:
            if self.target:
                target = _native.make_target(graph.targets, *self.target, address)
                _native.push(graph.native, len(frames), target)
            self.push(frames)
            results = list(self.pull())
            if len(results) != 1:
                raise Error(
                    "The filters must give one frame for each frame, and at once. Take a slice of "
                    "the video instead of dropping frames, or read it with frames()."
                )
        except BaseException:
            # It may hold on to the frames, or to a target.
            self.graph = None
            raise
        return results[0]

    def render(self, frames: Sequence[Frame], block: Block, slot: int) -> None:
        address = 0
        if self.target:
            format, width, height = self.target
            form = Form((3, height, width), dtype_of(format, int(format[5:7] or 8)))
            [address] = block.addresses(slot, [form])
        picture = self.picture(self.make(frames, address))
        block.times[slot], block.metadata[slot] = frames[0].time, picture.metadata
        if not self.target:
            block.put(slot, picture)
