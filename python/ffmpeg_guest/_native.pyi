"""FFmpeg's objects are capsules, which free them. None stands for no device."""

from collections.abc import Callable
from typing import Any

Ratio = tuple[int, int]

class Error(RuntimeError): ...
class Timeout(Error, TimeoutError): ...

def note_fork() -> None:
    """From now on, the objects that exist are neither used nor freed."""

def open_input(
    url: bytes,
    file: object,
    can_seek: bool,
    options: list[tuple[str, str]],
    timeout: float,
    should_stop: Callable[[], bool],
    is_live: bool,
    /,
) -> tuple[object, tuple[Any, ...]]:
    """The input, and the fields of a Header. file has read() and seek(), or is None."""

def open_decoder(input: object, device: object, nb_threads: int, /) -> None: ...
def read_packet(input: object, /) -> tuple[int, int, int, int, int] | None:
    """The fields of a Packet, or None at the end. The input keeps its data."""

def seek(input: object, timestamp: int, /) -> bool: ...
def decode(input: object, is_wanted: bool, /) -> tuple[list[tuple[Any, ...]], int]:
    """Decode the last packet, or the rest at the end.

    Return the fields of each Frame that is ready, and how many the decoder may hold back.
    """

def open_graph(
    filters: str,
    sources: list[tuple[object, Ratio, str]],
    device: object,
    nb_threads: int,
    previous: object,
    /,
) -> object:
    """A source is a frame, its rate and its own filters. previous is a graph, or None."""

def push(graph: object, index: int, frame: object, /) -> None:
    """The frame is left empty. None ends the source."""

def pull(graph: object, /) -> tuple[Any, ...] | bool:
    """The fields of a Frame, or else whether more may come."""

def command(graph: object, name: str, value: str, /) -> None: ...
def takes_any_frames(filter: str, /) -> bool:
    """False if there is such a filter, and it reads pixels."""

def open_device(context: int, stream: int, /) -> object: ...
def clone_frame(frame: object, pts: int, time_base: Ratio, is_rotated: bool, /) -> object:
    """One that is rotated loses its display matrix."""

def describe_frame(
    frame: object, /
) -> tuple[int, list[tuple[int, int, int, int, int]], list[tuple[bytes, bytes]]]:
    """Apply its cropping. Return its depth, the fields of each Plane, and its metadata."""

def open_targets(device: object, format: str, width: int, height: int, /) -> object: ...
def make_target(targets: object, format: str, width: int, height: int, address: int, /) -> object:
    """A frame that is the dense planes of R, G and B at an address."""

def copy_rows(
    to: int, step: int, source: int, pitch: int, row_size: int, nb_rows: int, nb_cells: int, /
) -> None:
    """Copy cells of nb_rows each, which lie below each other, to dense ones that are step apart."""

def export_tensor(
    owner: object, address: int, gpu: int, type_code: int, bits: int, shape: tuple[int, ...], /
) -> object:
    """A DLPack capsule, which keeps the owner until the framework is done with it."""
