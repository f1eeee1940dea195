"""Pass numpy planes through the remap filters, and a float64 reference for them."""

import numpy as np

from harness import ffmpeg

PADDING = {"clamp": "edge", "reflect": "symmetric", "mirror": "reflect", "wrap": "wrap"}


def catmull_rom(d):
    d = abs(d)
    return np.where(d < 1, 1.5 * d**3 - 2.5 * d**2 + 1, -0.5 * d**3 + 2.5 * d**2 - 4 * d + 2)


KERNELS = {
    "linear": (1, lambda d: 1 - abs(d)),
    "cubic": (2, catmull_rom),
    "lanczos": (4, lambda d: np.sinc(d) * np.sinc(d / 4)),
}


def reference(plane, x, y, interp, border="fill", fill=0):
    """Pad the plane as far as the coordinates reach, then convolve."""
    pad = int(max(abs(x).max(), abs(y).max())) + 8
    how = {"mode": PADDING[border]} if border in PADDING else {"constant_values": fill}
    padded = np.pad(plane.astype(float), pad, **how)
    x, y = x.astype(float) + pad, y.astype(float) + pad
    if interp == "near":
        return padded[np.floor(y + 0.5).astype(int), np.floor(x + 0.5).astype(int)]

    radius, kernel = KERNELS[interp]
    total = weights = 0
    for row in (np.floor(y) + n for n in range(1 - radius, radius + 1)):
        for column in (np.floor(x) + n for n in range(1 - radius, radius + 1)):
            weight = kernel(x - column) * kernel(y - row)
            total, weights = (
                total + weight * padded[row.astype(int), column.astype(int)],
                weights + weight,
            )
    return total / weights


def raw_input(path, pixels, *planes):
    path.write_bytes(b"".join(plane.tobytes() for plane in planes))
    size = f"{planes[0].shape[1]}x{planes[0].shape[0]}"
    return ["-f", "rawvideo", "-pixel_format", pixels, "-video_size", size, "-i", path]


def float_maps(folder, x, y):
    return [
        *raw_input(folder / "x.raw", "grayf32le", x.astype("<f4")),
        *raw_input(folder / "y.raw", "grayf32le", y.astype("<f4")),
    ]


def positions(folder, graph, size, output=None, inputs=(), **options):
    """Where a graph takes each pixel from, to 1/128, as [frame, x or y, row, column].

    The source may be up to 512 pixels wide and high. What is not wholly in it is NaN.
    """
    rows, columns = np.indices(size[::-1], dtype="<u2") * np.uint16(128)
    source = raw_input(folder / "ramps", "gbrp16le", columns, rows, np.full_like(rows, 65535))
    done = ffmpeg(source, list(inputs), ["-lavfi", graph], "-f rawvideo -", **options)
    planes = np.frombuffer(done.stdout, "<u2").reshape(-1, 3, *(output or size)[::-1])
    return np.where(planes[:, 2:] == 65535, planes[:, :2] / 128, np.nan)


def assert_near(found, x, y, size):
    """Within 1/64 pixel where the wanted position is in the source, and unmapped elsewhere."""
    depth = np.minimum(np.minimum(x, size[0] - 1 - x), np.minimum(y, size[1] - 1 - y))
    inside = depth > 0.02
    assert inside.mean() > 0.2
    assert abs(found - [x, y])[:, inside].max() <= 1 / 64
    assert np.isnan(found[:, depth < -0.02]).all()
