"""Take frames from the sources of a video through its filters."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ._native import Error
from .block import Block
from .chain import Chain
from .crops import Cropper, Shown
from .driver import find_gpu, is_loader_worker
from .filters import Filters, choose_gpu
from .memory import Pool
from .source import Frame, Settings, Source, name_of, naming, timed
from .track import Track


@dataclass(frozen=True)
class Request:
    """What the user has asked for."""

    sources: list[Source]
    chain: Chain
    device: tuple[str, int | None, Any]
    """With its context and its stream."""
    settings: Settings
    rotate: bool


class Reader:
    """What one process has open for a video."""

    def __init__(self, request: Request, commands: dict[str, str]) -> None:
        self.process = os.getpid()
        self.lock = threading.RLock()
        self.sources = request.sources
        gpu = find_gpu(*request.device)
        self.pool = Pool(gpu) if gpu else None
        gpu = choose_gpu(request.chain, gpu)

        self.tracks = []
        for source in self.sources:
            with naming(source):
                self.tracks.append(Track(source, request.settings, gpu))
        self.clock = self.tracks[0]
        nb_threads = int(str(request.settings.options.get("threads", int(is_loader_worker()))))
        in_place = bool(gpu) == bool(self.pool)
        self.filters = Filters(request.chain, gpu, request.rotate, nb_threads, in_place)
        self.filters.rate = self.clock.header.rate
        self.filters.commands = dict(commands)
        self.nb_filtered = 0
        """For filters that must see every frame."""
        self.shown: Shown | None = None
        self.cropper: Cropper | None = None

    @contextmanager
    def working(self) -> Iterator[None]:
        with self.lock, naming(*self.sources):
            try:
                yield
            except BaseException:
                for track in self.tracks:
                    track.recover()
                raise

    def partner(self, track: Track, time: float) -> Frame:
        """The frame of another camera that is nearest to a time."""
        if not (frame := track.nearest(time)):
            raise Error(f"{name_of(track.source)} has no frames")
        return frame

    def decode(self, number: int, wanted: list[int]) -> list[Frame] | None:
        if not (first := self.clock.get(number, wanted)):
            return None
        return [first, *(self.partner(track, first.time) for track in self.tracks[1:])]

    def catch_up(self, number: int) -> None:
        """Show filters with a memory all the frames before this one."""
        if number < self.nb_filtered or not self.filters.graph:
            self.filters.close()
            self.nb_filtered = 0
        while self.nb_filtered < number:
            if not self.render(self.nb_filtered, [self.nb_filtered], Block(self.pool, 1), 0):
                return

    def render(self, number: int, wanted: list[int], block: Block, slot: int) -> list[Frame]:
        """Return the sources' frames, or none if the video is shorter."""
        if not self.filters.chain.is_stateless:
            self.catch_up(number)
        if not (frames := self.decode(number, wanted)):
            return []
        # Values in pixels are for the size that a video starts with.
        is_resized = frames[0].kind[:2] != self.clock.header.size
        if number and is_resized and not self.filters.graph and self.clock.header.is_seekable:
            self.render(0, [0], Block(self.pool, 1), 0)
        self.filters.render(frames, block, slot)
        self.nb_filtered = number + 1
        return frames

    def fill(self, numbers: Sequence[int]) -> tuple[Block, int]:
        """Also return how many of the frames there are."""
        block, wanted = Block(self.pool, len(numbers)), sorted(numbers)
        slots = sorted(range(len(numbers)), key=numbers.__getitem__)
        with self.working():
            last_slot = 0
            for done, slot in enumerate(slots):
                if not (frames := self.render(numbers[slot], wanted, block, slot)):
                    return block, done
                if slot >= last_slot:
                    last_slot, commands = slot, dict(self.filters.commands)
                    self.shown = Shown(frames, commands, block.metadata[slot])
        return block, len(numbers)

    def crop(self, boxes: Any, options: dict[str, str]) -> Block:
        with self.lock, naming(*self.sources):
            if not self.shown:
                raise Error("crops() is for the frame that was given last, and none has been")
            frames = self.shown.frames
            if not self.cropper or self.cropper.kinds != self.filters.kinds_of(frames):
                is_resized = self.filters.first_size != frames[0].kind[:2]
                self.cropper = Cropper(self.filters, frames, is_resized)
            return self.cropper.crop(self.shown, boxes, options, Block(self.pool, len(boxes)))

    def stream(self) -> Iterator[Any]:
        """Give all that the filters make of the frames, with no index."""
        filters, origin = self.filters, None
        for first in timed(self.clock.read_all(self.clock.nb_threads), self.clock.header):
            origin = first.time if origin is None else origin
            frames = [first, *(self.partner(t, first.time - origin) for t in self.tracks[1:])]
            if filters.chain.is_stateless:
                block = Block(self.pool, 1)
                filters.render(frames, block, 0)
                yield block.frame()
                continue
            if not filters.suits(frames):
                yield from map(self.give, filters.drain(len(frames)))
            filters.push(frames)
            yield from map(self.give, filters.pull())
            if filters.has_ended:
                return
        if not filters.chain.is_stateless:
            yield from map(self.give, filters.drain(len(self.tracks)))

    def give(self, frame: Frame) -> Any:
        block = Block(self.pool, 1)
        block.put(0, self.filters.picture(frame))
        block.times[0] = frame.time
        return block.frame()
