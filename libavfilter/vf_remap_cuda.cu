/*
 * This file is part of FFmpeg.
 *
 * FFmpeg is free software; you can redistribute it and/or
 * modify it under the terms of the GNU Lesser General Public
 * License as published by the Free Software Foundation; either
 * version 2.1 of the License, or (at your option) any later version.
 *
 * FFmpeg is distributed in the hope that it will be useful,
 * but WITHOUT ANY WARRANTY; without even the implied warranty of
 * MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the GNU
 * Lesser General Public License for more details.
 *
 * You should have received a copy of the GNU Lesser General Public
 * License along with FFmpeg; if not, write to the Free Software
 * Foundation, Inc., 51 Franklin Street, Fifth Floor, Boston, MA 02110-1301 USA
 */

#include "cuda/remap.cuh"

/* For the usual formats. */
#define FUSED(name, ...)                    \
REMAP_KERNEL(name)                          \
{                                           \
    render_fused<__VA_ARGS__>(map, a, b);   \
}

#define FUSED_KERNELS(layout, ...)          \
    FUSED(near_##layout,   __VA_ARGS__, 1)  \
    FUSED(linear_##layout, __VA_ARGS__, 2)

FUSED_KERNELS(yuv420p, unsigned char,  unsigned char,   8, 0, 2)
FUSED_KERNELS(nv12,    unsigned char,  unsigned short,  8, 0, 1)
FUSED_KERNELS(p010,    unsigned short, unsigned,       16, 6, 1)
FUSED_KERNELS(rgb32,   unsigned,       unsigned,        8, 0, 0)

template <typename Plane>
REMAP_INLINE void render_plane(const unsigned char *map, const RemapCUDAGrid &grid)
{
    Plane::render(grid, map, Plane::first_row());
}

template <typename T>
REMAP_INLINE T pick(T a, T b, T c, T d)
{
    return blockIdx.z == 0 ? a : blockIdx.z == 1 ? b : blockIdx.z == 2 ? c : d;
}

/* Field by field, since picking a whole parameter would put it on the stack. */
#define PICK(field) pick(a.field, b.field, c.field, d.field)
#define PICK_IMAGE(image) { PICK(image.base), PICK(image.first), PICK(image.pitch), a.image.step }

/* For all the rest. Each grid is one plane, which blockIdx.z picks. */
#define PLANAR(name, Pixel, size, unused_bits, taps)                                    \
REMAP_KERNEL(name)                                                                      \
{                                                                                       \
    const RemapCUDAGrid grid = {                                                        \
        { { PICK_IMAGE(planes[0].src), PICK_IMAGE(planes[0].dst),                       \
            PICK(planes[0].fill) } },                                                   \
        PICK(w), PICK(h), PICK(src_w), PICK(src_h), PICK(tiles_x), PICK(tiles_y),       \
        PICK(first_tile), a.border, a.depth, a.shift,                                   \
    };                                                                                  \
                                                                                        \
    render_plane<Renderer<Pixel, size, unused_bits, 1, taps>>(map, grid);               \
}

#define SEMIPLANAR(name, Pixel, ChromaPixel, size, shift, taps)                         \
REMAP_KERNEL(name)                                                                      \
{                                                                                       \
    if (!blockIdx.z)                                                                    \
        render_plane<Renderer<Pixel, size, shift, 1, taps>>(map, a);                    \
    else                                                                                \
        render_plane<Renderer<ChromaPixel, size, shift, 1, taps>>(map, b);              \
}

#define ANY_KERNELS(method, taps)                                                       \
    PLANAR(method##_planar8,  unsigned char,   8,  0, taps)                             \
    PLANAR(method##_planar16, unsigned short, 16, -1, taps)                             \
    SEMIPLANAR(method##_semiplanar16, unsigned short, unsigned, 16, -1, taps)

#define WIDE_KERNELS(method, taps)                                                      \
    ANY_KERNELS(method, taps)                                                           \
    SEMIPLANAR(method##_semiplanar8, unsigned char, unsigned short, 8, 0, taps)         \
    FUSED(method##_rgb32, unsigned, unsigned, 8, 0, 0, taps)

ANY_KERNELS(near,     1)
ANY_KERNELS(linear,   2)
WIDE_KERNELS(cubic,   4)
WIDE_KERNELS(lanczos, 8)
