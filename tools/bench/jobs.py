"""The jobs that remap_cuda is judged by. The counts, their test and the times all take these."""

from __future__ import annotations

import random
from dataclasses import dataclass, replace

from bench import cases
from bench.cases import Picture
from project import Error

UHD = cases.PICTURES["4k-nv12"]
DUAL = replace(cases.DUAL, format="nv12")
# The filter scales a calibration to the source, so these suit every size.
LENS, FISHEYE = (
    f"{cases.calibration(UHD, kind)}:calibration_size={UHD.size}" for kind in ("lens", "fisheye")
)


@dataclass(frozen=True)
class Job:
    name: str
    """The word for it in CASES."""
    title: str
    view: str | None
    """The options that say where each pixel comes from. With None, maps of the lens say it."""
    source: Picture = UHD
    output: Picture = UHD
    options: str = "interp=linear"
    shrink: int = 1
    """How many times narrower than the view's own size the output is."""
    cameras: int = 1
    changes: bool = False
    """Each frame has another view, or new maps that are on the GPU."""
    boxes: int = 0
    """Each frame has that many, as from a detector. The output is then that of one."""
    counted_at: int = 2
    """To be counted, the width and the height are divided by this. A job that averages few tiles
    is counted whole, since with fewer still each would get more threads."""
    budget: float | None = None
    """The most PTX instructions for an output pixel."""
    beside: str | None = None
    """Another job. The budget is then for what this one adds, in multiples of that one."""
    copies: float | None = None
    """The target on a GPU, in multiples of the time that a copy of the source takes."""

    def pick_boxes(self, seed: int) -> str:
        """Their sides are from a fortieth to a fifth of the source's."""
        pick, whole = random.Random(seed), (self.source.width, self.source.height)
        numbers = []
        for _ in range(self.boxes):
            size = [pick.uniform(side / 40, side / 5) for side in whole]
            numbers += [pick.uniform(0, side - own) for side, own in zip(whole, size)] + size
        return "|".join(f"{number:.1f}" for number in numbers)

    def filter_options(self) -> str:
        parts = [self.view, self.options, f"boxes={self.pick_boxes(0)}" if self.boxes else None]
        if self.output.size != self.source.size:
            parts.append(f"size={self.output.size}")
        if self.output.format != self.source.format:
            parts.append(f"out_format={self.output.format}")
        return ":".join(filter(None, parts))

    def reduced(self, divisor: int) -> Job:
        """The same with smaller pictures."""

        def divided(picture: Picture) -> Picture:
            return Picture(picture.format, picture.width // divisor, picture.height // divisor)

        return replace(self, source=divided(self.source), output=divided(self.output))


JOBS = {
    job.name: job
    for job in (
        Job("lens", "the lens alone", LENS, budget=43, copies=1.5),
        Job("rgb24", "to `rgb24`", LENS, output=replace(UHD, format="rgb24"), budget=120),
        Job("bgra", "`bgra` to `nv12`", LENS, replace(UHD, format="bgra"), budget=130),
        Job("yuyv422", "`yuyv422` to `nv12`", LENS, replace(UHD, format="yuyv422"), budget=91),
        Job(
            "halved",
            "halved, with antialiasing",
            LENS,
            output=Picture("nv12", 1920, 1080),
            options="antialias=1",
            shrink=2,
            counted_at=1,
            budget=280,
        ),
        Job(
            "tensor",
            "shrunk 3 times to `gbrpf32`",
            LENS,
            output=Picture("gbrpf32le", 1280, 720),
            options="antialias=1",
            shrink=3,
            counted_at=1,
            budget=650,
            copies=2,
        ),
        Job(
            "resize",
            "1080p resized to 640x360 floats",
            "fit=stretch",
            cases.PICTURES["1080p-nv12"],
            Picture("gbrpf32le", 640, 360),
            shrink=3,
            counted_at=1,
            budget=200,
        ),
        Job(
            "stitch",
            "a dual fisheye to equirect",
            cases.STITCH,
            DUAL,
            DUAL,
            cameras=2,
            counted_at=3,
            budget=150,
            copies=3,
        ),
        Job(
            "plain-stitch",
            "the same with `antialias=0`",
            cases.STITCH,
            DUAL,
            DUAL,
            options="antialias=0",
            cameras=2,
            counted_at=3,
            budget=71,
            copies=3,
        ),
        Job("maps", "the lens from maps", None, budget=43, copies=1.5),
        Job("new-maps", "new maps on the GPU", None, changes=True, budget=3, beside="maps"),
        Job("moving-lens", "the lens, moving", f"{LENS}:{cases.PAN}", changes=True, budget=50),
        Job(
            "moving-stitch",
            "a moving view of a dual fisheye",
            "model=dfisheye:fov=200:view=flat:yaw_expr=80+n",
            DUAL,
            Picture("nv12", 1920, 1080),
            cameras=2,
            changes=True,
            budget=270,
        ),
    )
}


def chosen(words: list[str], known: dict[str, Job] = JOBS) -> list[Job]:
    if unknown := [word for word in words if word not in known]:
        raise Error(f"there is no job '{unknown[0]}'; the jobs are {', '.join(known)}")
    return [known[name] for name in words or known]
