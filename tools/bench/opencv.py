"""cv2.remap as a contender: it answers as time_filter.c does.

usage: opencv.py PICTURE MAP METHOD float|fixed OUTPUT
"""

from __future__ import annotations

import itertools
import sys
import time

import cv2

from bench import cases

METHODS = {"near": cv2.INTER_NEAREST, "linear": cv2.INTER_LINEAR, "cubic": cv2.INTER_CUBIC}


def main(name: str, kind: str, method: str, precision: str, output: str) -> None:
    cv2.setNumThreads(1)
    picture = cases.PICTURES[name]
    ring = [[plane.copy() for plane in cases.planes(picture)] for _ in range(cases.RING)]
    luma = cases.maps(picture, kind)
    maps = [luma, cases.chroma_maps(*luma)][: len(ring[0])]
    if precision == "fixed":
        maps = [cv2.convertMaps(*m, cv2.CV_16SC2, nninterpolation=method == "near") for m in maps]

    out: list[cases.Array | None] = [None] * len(ring[0])
    for number, frame, _ in zip(itertools.count(), itertools.cycle(ring), sys.stdin):
        start = time.perf_counter()
        for i, plane in enumerate(frame):
            out[i] = cv2.remap(plane, *maps[min(i, 1)], METHODS[method], dst=out[i])
        elapsed = time.perf_counter() - start
        if not number:
            with open(output, "wb") as file:
                file.writelines(plane.tobytes() for plane in out if plane is not None)
        print(elapsed * 1000, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
