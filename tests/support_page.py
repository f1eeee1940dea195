"""make support: write doc/support.md from the cells that have run."""

import itertools
import sys
from collections import defaultdict

import cells
from project import ROOT, write

PAGE = ROOT / "doc/support.md"
WORDS = {"direct": "in place", "copied": "copied", "refused": "no"}

TEXT = """\
# What is supported

`make support` writes this page, by running every case in it and checking the picture.
CUDA is the [simulator](simulator.md), not a GPU. EGL and GL are Mesa's.

## Pictures

{sampling}

Any `border` goes with any of them: {borders}. FFmpeg converts other formats for `remap`.

## Maps

{maps}

Each is read exactly, in either byte order. `pixel` and `relative` also read the luma of other
planar or 4:4:4 YUV that is tagged as full range. Any other format is refused by name.

## dma-bufs

By the [route](interop.md#routes) that imports them. Each is read and written as a linear
buffer. For an EGL image, a driver gives CUDA addresses, arrays or nothing. "In place" takes
`AV_HWFRAME_MAP_DIRECT`, or a buffer that is aligned for textures. Only `copy` uses the CPU.

{dmabufs}

DRM formats are given by their four characters; `+` joins the layers of one frame.

## EGL images

By what the driver gives CUDA. Each is read and written. "No" is an error from
`av_cuda_image_from_egl()` that says why. Other formats are not tested.

{images}

## GL textures

One texture for each plane, read and written.

{textures}
"""


def code(words):
    return ", ".join(f"`{word}`" for word in words)


def table(heading, rows):
    """Rows are (name, cells). Those with the same cells share a line."""
    merged = defaultdict(list)
    for name, row in rows:
        merged[tuple(row)].append(name)
    lines = [[code(names), *row] for row, names in merged.items()]
    return grid(heading, lines)


def grid(heading, lines):
    rows = [f"| {' | '.join(line)} |" for line in [heading, *lines]]
    return "\n".join([rows[0], "|" + "---|" * len(heading), *rows[1:]])


def family(pixels):
    d = cells.describe(pixels)
    if d.float:
        return "floats"
    if d.components < 3:
        return "gray"
    if d.rgb:
        return "RGB, packed" if d.planes == 1 else "RGB, planar"
    return f"4:{4 >> d.log2_w}:{0 if d.log2_h else 4 >> d.log2_w}"


def sampling():
    formats = dict.fromkeys(itertools.chain(*map(cells.names, cells.ENGINES)))
    merged = defaultdict(list)
    for pixels in formats:
        methods = [
            [i for i in cells.names("interp") if (pixels, "fill") in cells.sampling(engine, i)]
            for engine in cells.ENGINES
        ]
        merged[(family(pixels), *(", ".join(m) or "no" for m in methods))].append(pixels)
    ordered = sorted(merged, key=lambda key: (key[0], key[1:].count("no")))
    heading = ["Kind", "Pixel formats", *(f"`interp` in `{engine}`" for engine in cells.ENGINES)]
    return grid(heading, [[key[0], code(merged[key]), *key[1:]] for key in ordered])


def maps():
    def formats(engine, kind):
        found = [pixels for other, pixels in cells.maps(engine) if other == kind]
        big, little = ({p[:-2] for p in found if p.endswith(order)} for order in ("be", "le"))
        assert big == little
        return code(pixels.removesuffix("le") for pixels in found if not pixels.endswith("be"))

    assert cells.maps("remap") == cells.maps("remap_cuda")
    rows = [(kind, [formats("remap", kind)]) for kind in cells.names("map")]
    return table(["`map`", "Formats, in both filters"], rows)


def dmabufs():
    columns = cells.route_columns()
    merged = defaultdict(list)
    for pixels, layers in cells.declared()["dmabuf"]:
        row = [WORDS[cells.dmabufs(*column)[pixels, layers]] for column in columns]
        name = "+".join(layers[n : n + 4].strip() for n in range(0, len(layers), 4))
        merged[(f"`{pixels}`", *row)].append(name)
    heading = [f"`{route}`, {how}" if how else f"`{route}`" for route, how in columns]
    lines = [[key[0], code(names), *key[1:]] for key, names in merged.items()]
    return grid(["Pixel format", "DRM formats", *heading], lines)


def images():
    columns = [cells.egl_images(driver) for driver in cells.IMAGE_DRIVERS]
    rows = [(pixels, [WORDS[column[pixels]] for column in columns]) for pixels in columns[0]]
    return table(["Pixel formats", *map(str.capitalize, cells.IMAGE_DRIVERS)], rows)


def render():
    textures = [(pixels, [WORDS[outcome]]) for pixels, outcome in cells.textures().items()]
    return TEXT.format(
        sampling=sampling(),
        borders=code(cells.names("border")),
        maps=maps(),
        dmabufs=dmabufs(),
        images=images(),
        textures=table(["Pixel formats", "`av_cuda_image_from_gl()`"], textures),
    )


if __name__ == "__main__":
    try:
        write(PAGE, render().encode())
    except AssertionError as error:
        sys.exit(f"{error}\nerror: a cell fails, so doc/support.md is unchanged")
    print("Wrote doc/support.md")
