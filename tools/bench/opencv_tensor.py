"""cvtColor, remap, resize and dnn's blob, as a contender. It answers as time_filter.c does.

usage: opencv_tensor.py PICTURE fixed OUTPUT
"""

from __future__ import annotations

import sys

import cv2
import numpy as np

from bench import cases
from bench.cases import MEAN, SIDE, STD, Array
from bench.opencv import serve


def main(name: str, _: str, output: str) -> None:
    picture = cases.PICTURES[name]
    maps = cv2.convertMaps(*cases.maps(picture, "lens"), cv2.CV_16SC2)
    rows = round(SIDE * picture.height / picture.width)
    top = (SIDE - rows) // 2
    rgb, straight = (np.empty((picture.height, picture.width, 3), np.uint8) for _ in range(2))
    # The bars are filled once.
    boxed = np.zeros((SIDE, SIDE, 3), np.uint8)
    # blobFromImage() takes one scale for all channels, and this takes one for each.
    params = cv2.dnn.Image2BlobParams()
    params.mean = [255 * mean for mean in MEAN]
    params.scalefactor = [1 / (255 * std) for std in STD]

    def convert(frame: list[Array]) -> list[Array]:
        cv2.cvtColorTwoPlane(frame[0], frame[1], cv2.COLOR_YUV2RGB_NV12, rgb)
        cv2.remap(rgb, *maps, cv2.INTER_LINEAR, dst=straight)
        cv2.resize(straight, (SIDE, rows), boxed[top : top + rows], interpolation=cv2.INTER_AREA)
        red, green, blue = cv2.dnn.blobFromImageWithParams(boxed, params)[0]
        # In FFmpeg's order of planes
        return [green, blue, red]

    serve(picture, convert, output)


if __name__ == "__main__":
    main(*sys.argv[1:])
