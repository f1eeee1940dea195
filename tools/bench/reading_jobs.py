"""Read frames of a 1080p video as normalised 224x224 tensors, with our package or with a peer.

usage: reading_jobs.py VIDEO, on a Python that has them all. It prints CPU times as JSON.
"""

from __future__ import annotations

import json
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, Optional

RATE, GOP, LENGTH, SIDE, ROUNDS = 30, 250, 1800, 224, 5
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
FILTERS = f"remap=size={SIDE}x{SIDE}:out_format=gbrpf32:mean=%g|%g|%g:std=%g|%g|%g" % (*MEAN, *STD)
IN_ORDER = 150

Numbers = Optional[list[int]]


def jobs(late: int, length: int) -> dict[str, Numbers]:
    """Each opens the file anew. None stands for reading in order."""
    return {
        f"{IN_ORDER} frames in order": None,
        "the first frame": [0],
        f"a frame at {late // RATE} s": [late],
        f"8 frames of {length}": [(2 * n + 1) * length // 16 for n in range(8)],
    }


def make_clip(ffmpeg: Path, path: Path, length: int) -> None:
    """One GOP with x264's usual length and B-frames, repeated."""
    start, gop = [str(ffmpeg), "-nostdin", "-v", "error", "-y"], f"{path}.gop"
    source = f"-f lavfi -i testsrc2=s=1920x1080:r={RATE} -frames {GOP}"
    encoder = "-c:v libx264 -preset veryfast -b:v 4M -x264-params scenecut=0 -f mp4"
    subprocess.run([*start, *source.split(), *encoder.split(), gop], check=True)
    copy = f"-frames {length} -c copy -f mp4".split()
    subprocess.run([*start, "-stream_loop", "-1", "-i", gop, *copy, str(path)], check=True)
    Path(gop).unlink()


def last_of(frames: Iterator[Any]) -> Any:
    for _ in range(IN_ORDER - 1):
        next(frames)
    return next(frames)[None]


def with_ours(path: Path, numbers: Numbers, **arguments: Any) -> Any:
    torch, video = import_module("torch"), import_module("ffmpeg_guest").Video
    with video(path, FILTERS, **arguments) as frames:
        if numbers is None:
            return last_of(map(torch.from_dlpack, frames))
        return torch.from_dlpack(frames[numbers])


def normalised(pictures: Any) -> Any:
    """Bytes are resized first, as torchvision's transforms do."""
    torch = import_module("torch")
    if pictures.shape[-1] != SIDE:
        resize, batch = torch.nn.functional.interpolate, pictures.reshape(-1, *pictures.shape[-3:])
        small = resize(batch, (SIDE, SIDE), mode="bilinear", antialias=True)
        pictures = small.reshape(*pictures.shape[:-2], SIDE, SIDE)
    mean, std = (255 * torch.tensor(each)[:, None, None] for each in (MEAN, STD))
    return pictures.float().sub_(mean).div_(std)


def with_torchcodec(path: Path, numbers: Numbers, mode: str, resizes: bool) -> Any:
    transforms = [import_module("torchcodec.transforms").Resize((SIDE, SIDE))] if resizes else None
    decoder = import_module("torchcodec.decoders").VideoDecoder(
        path, seek_mode=mode, num_ffmpeg_threads=1, transforms=transforms
    )
    if numbers is None:
        return last_of(normalised(decoder[number]) for number in range(IN_ORDER))
    return normalised(decoder.get_frames_at(numbers).data)


def with_pyav(path: Path, numbers: Numbers) -> Any:
    """It seeks only if the frame is beyond the next keyframe, and swscale resizes."""
    torch, av = import_module("torch"), import_module("av")
    scaler = av.video.reformatter.VideoReformatter()

    def tensor(frame: Any) -> Any:
        small = scaler.reformat(frame, SIDE, SIDE, "rgb24", threads=1)
        return normalised(torch.from_numpy(small.to_ndarray()).permute(2, 0, 1))

    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        stream.codec_context.thread_count = 1
        frames, last, tensors = container.decode(stream), 0, []
        if numbers is None:
            return last_of(map(tensor, frames))
        for number in numbers:
            if number // GOP > last // GOP:
                container.seek(int(number / RATE / stream.time_base), stream=stream)
                frames = container.decode(stream)
            tensors.append(tensor(next(f for f in frames if round(f.time * RATE) == number)))
            last = number
        return torch.stack(tensors)


# A peer that has several ways is given its fastest for each job.
READERS: dict[str, list[Callable[[Path, Numbers], Any]]] = {
    "ours": [partial(with_ours, device="cpu", options={"threads": 1})],
    "torchcodec": [
        partial(with_torchcodec, mode="approximate", resizes=resizes) for resizes in (False, True)
    ],
    "PyAV": [with_pyav],
}


def only_decode(path: Path) -> None:
    """What no reader in order can do without."""
    source = import_module("ffmpeg_guest.source")
    input = source.Input(path, source.Settings({}, None))
    input.start_decoder(None, 1)
    deque(islice(source.decoded(input), IN_ORDER), maxlen=0)


def measure(path: Path, numbers: Numbers) -> dict[str, float]:
    """They take turns, so that the machine's load is the same for all."""
    best, ours = dict.fromkeys(READERS, float("inf")), None
    for _ in range(ROUNDS):
        if numbers is None:
            start = time.process_time()
            only_decode(path)
            best["decoding"] = min(best.get("decoding", float("inf")), time.process_time() - start)
        for name, ways in READERS.items():
            for way in ways:
                start = time.process_time()
                tensors = way(path, numbers)
                best[name] = min(best[name], time.process_time() - start)
                ours = tensors if ours is None else ours
                if (error := float((tensors - ours).abs().mean())) > 0.1:
                    sys.exit(f"error: {name}'s frames differ from ours, by {error:.3f} on average")
    return best


if __name__ == "__main__":
    import_module("torch").set_num_threads(1)
    for title, numbers in jobs(late=55 * RATE, length=600).items():
        print(json.dumps([title, measure(Path(sys.argv[1]), numbers)]), flush=True)
