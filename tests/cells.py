"""Run what the libraries claim to support, and check each picture. See support/cells.h."""

import functools
import tempfile
from collections import defaultdict, namedtuple
from pathlib import Path

import numpy as np

from harness import CHECK, run
from pictures import reference

ENGINES = ("remap", "remap_cuda")
SOURCE, OUTPUT = (90, 50), (102, 52)
FILL = (0x20, 0x90, 0xD0, 0x60)

WHOLE = {"CUDASIM_EGL_YUV": 1}
ARRAYS = {"CUDASIM_EGL": 2}
# The drivers that a route meets, if they differ. EGL takes YUV whole or plane by plane.
ROUTE_DRIVERS = {"egl": {"addresses": [{}, WHOLE], "arrays": [ARRAYS, ARRAYS | WHOLE]}}
IMAGE_DRIVERS = {
    "addresses": WHOLE,
    "arrays": ARRAYS | WHOLE,
    "nothing": WHOLE | {"CUDASIM_EGL": 0},
}

# The pixel formats whose bytes a DRM layout has, by drm_fourcc.h.
LAYOUTS = {
    "nv12": ["NV12", "R8  GR88", "R8  RG88"],
    "p010le": ["P010", "R16 GR32", "R16 RG32"],
    "yuv420p": ["YU12", "YV12", "R8  R8  R8  "],
    "bgr0": ["XR24", "AR24"],
    "rgb0": ["XB24", "AB24"],
    "bgra": ["AR24"],
    "rgba": ["AB24"],
    "0rgb": ["BX24", "BA24"],
    "argb": ["BA24"],
    "yuyv422": ["YUYV"],
    "uyvy422": ["UYVY"],
    "gray": ["R8  "],
}
V_FIRST = ["YV12"]
# Mesa makes no EGL image of these, or none that the simulator knows.
NO_IMAGE = ["0rgb", "argb", "yuyv422", "uyvy422"]

Descriptor = namedtuple("Descriptor", "components depth log2_w log2_h rgb float planes")


def run_jobs(jobs, **settings):
    """Each job is a list of words. The log of a failure ends with the job's line."""
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines("\t".join(map(str, job)) + "\n" for job in jobs)
        file.flush()
        return run(CHECK / "tests/cells", [file.name], **settings).stdout


@functools.cache
def declared():
    """The libraries' lists by name, each entry a tuple."""
    lists = defaultdict(list)
    for line in run_jobs([["declared"]]).decode().splitlines():
        name, *entry = line.split("\t")
        lists[name].append(tuple(entry))
    return dict(lists)


def names(which):
    return [entry[0] for entry in declared()[which]]


@functools.cache
def describe(pixels):
    return next(Descriptor(*map(int, e[1:])) for e in declared()["descriptor"] if e[0] == pixels)


def steps(pixels):
    """How many pixels a sample of each component spans, across and down."""
    d = describe(pixels)
    return [(1 << d.log2_w, 1 << d.log2_h) if c in (1, 2) else (1, 1) for c in range(d.components)]


def shape_of(size, step):
    return -(-size[1] // step[1]), -(-size[0] // step[0])


@functools.cache
def noise(component, depth, step, floats=False):
    """Floats go far beyond 0 to 1, and halves hold them exactly."""
    generator = np.random.default_rng(component)
    if floats:
        return generator.integers(-1024, 1024, shape_of(SOURCE, step)) / 16
    return generator.integers(0, 2**depth, shape_of(SOURCE, step))


def sheared(step=(1, 1)):
    """Where each sample comes from. Some tiles lie inside, and the map crosses every edge.

    The positions are exact in 1/128, and never halfway. Chroma is at the centre.
    """
    row, column = np.indices(shape_of(OUTPUT, step))
    centre = [(size - 1) / 2 for size in step]
    x, y = column * step[0] + centre[0], row * step[1] + centre[1]
    x, y = x * 17 / 16 + y / 8 - 643 / 64, y * 9 / 8 - x / 16 - 67 / 64
    return (x - centre[0]) / step[0], (y - centre[1]) / step[1]


def fill_colour(pixels):
    """A gray picture stays one only if the fill colour is gray."""
    return FILL if describe(pixels).components > 2 else (FILL[1],) * 3 + FILL[3:]


def fill_of(pixels):
    d = describe(pixels)
    r, g, b, alpha = fill_colour(pixels)
    # FFmpeg gives gray and yuvj frames the full range.
    if d.components < 3 or d.rgb:
        full = (r, g, b, alpha) if d.rgb else (g, alpha)
        return [value / 255 if d.float else round(value * (2**d.depth - 1) / 255) for value in full]
    y = 0.299 * r + 0.587 * g + 0.114 * b
    u, v = (b - y) / 1.772, (r - y) / 1.402
    if not pixels.startswith("yuvj"):
        y, u, v = 16 + y * 219 / 255, u * 224 / 255, v * 224 / 255
    colour = [round(value * 2 ** (d.depth - 8)) for value in (y, 128 + u, 128 + v)]
    return [*colour, round(alpha * (2**d.depth - 1) / 255)]


@functools.cache
def wanted(component, depth, step, floats, interp, border, fill):
    source = noise(component, depth, step, floats)
    picture = reference(source, *sheared(step), interp, border, fill)
    if not floats:
        picture = picture.clip(0, 2**depth - 1)
    # Subsampled chroma takes its edges, and its mirror's axis, from the luma. NaN is not compared.
    for position, size, span in zip(sheared(step), SOURCE, step) if step != (1, 1) else []:
        inside = np.minimum(position, size // span - 1 - position)
        exact_beyond = border != "mirror" and (border in ("fill", "clamp") or size % span == 0)
        picture[(inside < 0.5) & ((inside > -4.5) | (not exact_beyond))] = np.nan
    return picture


def picture_input(path, pixels, planes):
    d = describe(pixels)
    if d.float:
        planes = [plane.astype(f"<f{d.depth // 8}").view(f"<u{d.depth // 8}") for plane in planes]
    if not path.exists():
        path.write_bytes(b"".join(plane.astype("<u4").tobytes() for plane in planes))
    return [pixels, "{1}x{0}".format(*planes[0].shape), path]


def source_input(folder, pixels):
    d = describe(pixels)
    planes = [noise(c, d.depth, step, d.float) for c, step in enumerate(steps(pixels))]
    return picture_input(folder / pixels, pixels, planes)


def borders(pixels, interp):
    """The default and one more, so that each format and each method meets them all."""
    default, *others = names("border")
    turn = names("descriptor").index(pixels) + names("interp").index(interp)
    return default, others[turn % len(others)]


@functools.cache
def sampling(engine, interp):
    """Check every format. Return a hash of each picture, by format and border."""
    cells = [(pixels, border) for pixels in names(engine) for border in borders(pixels, interp)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        x, y = (picture_input(folder / n, "grayf32le", [m]) for n, m in zip("xy", sheared()))
        jobs = []
        for pixels, border in cells:
            options = f"interp={interp}:border={border}:fill=0x{bytes(fill_colour(pixels)).hex()}"
            jobs.append(["filter", engine, options, *source_input(folder, pixels), *x, *y])
        samples = np.frombuffer(run_jobs(jobs), "<u4")

    pictures = {}
    for pixels, border in cells:
        d, start = describe(pixels), samples
        for c, (step, fill) in enumerate(zip(steps(pixels), fill_of(pixels))):
            exact = wanted(c, d.depth, step, d.float, interp, border, fill * (border == "fill"))
            found, samples = samples[: exact.size], samples[exact.size :]
            span, rounding = 2**d.depth, 0.55 * (interp != "near")
            if d.float:
                found = found.astype(f"<u{d.depth // 8}").view(f"<f{d.depth // 8}")
                span, rounding = 128, 1 / 32 if d.depth == 16 else 1e-5
                assert np.isfinite(found).all()
            error = np.nanmax(abs(found - exact.ravel()))
            limit = rounding + span / 4096 * (interp != "near")
            # Clamping bends the map, and a tile's polynomial may then be 1/64 pixel off.
            limit += span / 32 * (border == "clamp" and interp != "near")
            # A quarter of a position is exact only in 1/256.
            limit += span / 128 * (4 in step and interp != "near")
            assert error <= limit, f"{engine} {pixels} {interp} {border}: component {c}: {error}"
        pictures[pixels, border] = hash(start[: start.size - samples.size].tobytes())
    assert not samples.size
    return pictures


# For each kind of ST map: by how much the length is less than the picture's, and where it starts.
ST_KINDS = {"st": (0, -0.5), "st_centers": (1, 0), "st_gyroflow": (0, 0)}


def map_of(kind, pixels):
    """The planes of each input, and the positions that they stand for."""
    rows, columns = np.indices(OUTPUT[::-1])
    d = describe(pixels)
    if kind in ("pixel", "relative"):
        values = np.array([(columns + rows) % 61, rows // 2 + 3]) + 0.25 * d.float
        inputs = [[plane[:: step[1], :: step[0]] for step in steps(pixels)] for plane in values]
        return inputs, values + np.array([columns, rows]) * (kind == "relative")

    top = 1 if d.float else 2**d.depth - 1
    s, t = (columns * 7 + rows * 3 + 40) / 1024 * top, (rows * 15 + columns + 50) / 1024 * top
    if not d.float:
        s, t = s.round(), t.round()
    less, start = ST_KINDS[kind]
    x, y = (u * (size - less) + start for u, size in zip((s / top, 1 - t / top), SOURCE))
    return [[s, t, 0 * s, 0 * s + top][: d.components]], (x, y)


@functools.cache
def maps(engine):
    """Check every kind of map in every format. Return those pairs."""
    cells = [(kind, pixels) for kind in names("map") for pixels in names(f"map={kind}")]
    with tempfile.TemporaryDirectory() as name:
        jobs = []
        for kind, pixels in cells:
            jobs.append(["filter", engine, f"map={kind}:border=clamp"])
            jobs[-1] += source_input(Path(name), "yuv444p")
            for n, planes in enumerate(map_of(kind, pixels)[0]):
                jobs[-1] += picture_input(Path(name, f"{kind}-{pixels}-{n}"), pixels, planes)
        pictures = np.frombuffer(run_jobs(jobs), "<u4").reshape(len(cells), 3, *OUTPUT[::-1])

    for cell, found in zip(cells, pictures):
        exact = reference(noise(0, 8, (1, 1)), *map_of(*cell)[1], "linear", "clamp")
        # The position may be 1/64 off each way, in full-scale noise.
        assert abs(found[0] - exact).max() <= 0.5 + 2 * 255 / 64, f"{engine} {cell}"
    return cells


def outcomes(jobs, **settings):
    """For each job: direct, copied or refused."""
    found = run_jobs(jobs.values(), **settings).decode().split()
    assert len(found) == len(jobs)
    return dict(zip(jobs, found))


def route_columns():
    return [(route, how) for route in names("route") for how in ROUTE_DRIVERS.get(route, [""])]


@functools.cache
def dmabufs(route, how):
    jobs = {}
    for pixels, layers in declared()["dmabuf"]:
        assert layers in LAYOUTS.get(pixels, []), f"LAYOUTS does not have '{layers}' as {pixels}"
        order = "vu" if layers in V_FIRST else "uv"
        jobs[pixels, layers] = ["dmabuf", pixels, layers, order, names("route").index(route)]
    first, *others = (outcomes(jobs, **s) for s in (ROUTE_DRIVERS[route][how] if how else [{}]))
    assert all(other == first for other in others)
    return first


@functools.cache
def egl_images(driver):
    """An image of each pixel format that has a DRM name, in the first such layout."""
    jobs = {}
    for pixels, layers in declared()["dmabuf"]:
        if pixels not in NO_IMAGE:
            jobs.setdefault(pixels, ["egl-image", pixels, layers, "uv"])
    return outcomes(jobs, **IMAGE_DRIVERS[driver])


@functools.cache
def textures():
    return outcomes({pixels: ["textures", pixels] for pixels in names("remap_cuda")})
