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

#include "vf_remap_cuda.h"

/* The alignment turns copying one into four vector loads. */
struct alignas(16) Tile : RemapTile {};

/* Each is a single store of REMAP_THREAD_W pixels. */
REMAP_INLINE void store_run(unsigned char *dst, const unsigned p[4])
{
    *(unsigned *)dst = p[0] + (p[1] << 8) + (p[2] << 16) + (p[3] << 24);
}

REMAP_INLINE void store_run(unsigned short *dst, const unsigned p[4])
{
    *(int2 *)dst = make_int2(p[0] + (p[1] << 16), p[2] + (p[3] << 16));
}

REMAP_INLINE void store_run(unsigned *dst, const unsigned p[4])
{
    *(int4 *)dst = make_int4(p[0], p[1], p[2], p[3]);
}

/**
 * @tparam Pixel  an unsigned type that holds one pixel of a plane
 * @tparam Size   bits that a sample takes up
 * @tparam Shift  how many of the lowest are unused, or -1 if the grid says
 * @tparam Planes number of planes that are rendered from the same positions
 * @tparam Taps   in each direction
 */
template <typename Pixel, int Size, int Shift, int Planes, int Taps>
struct Renderer {
    enum { Bits = Taps > 1 ? REMAP_FRAC_BITS : 0, Samples = 8 * sizeof(Pixel) / Size };

    REMAP_INLINE unsigned lerp(const RemapCUDAGrid &grid, unsigned a, unsigned b, unsigned c,
                               unsigned d, const int pos[2])
    {
        const unsigned mask = (1 << Size) - 1;
        unsigned pixel = 0;

#pragma unroll
        for (int i = 0; i < Samples * Size; i += Size)
            pixel |= remap_lerp(a >> i & mask, b >> i & mask, c >> i & mask, d >> i & mask,
                                pos[0], pos[1], Shift < 0 ? grid.shift : Shift) << i;
        return pixel;
    }

    /** @param origin address of the tile's origin */
    REMAP_INLINE unsigned sample_inside(const RemapCUDAGrid &grid, const unsigned char *origin,
                                        int pitch, const int pos[2])
    {
        const int offset    = (pos[1] >> Bits) * pitch + (pos[0] >> Bits) * (int)sizeof(Pixel);
        const Pixel *top    = (const Pixel *)(origin + offset);
        const Pixel *bottom = (const Pixel *)(origin + pitch + offset);

        return Bits != 0 ? lerp(grid, top[0], top[1], bottom[0], bottom[1], pos) : top[0];
    }

    /** @param x,y negative for the fill color */
    template <bool Inside>
    REMAP_INLINE unsigned tap(const RemapCUDAPlane &plane, int x, int y)
    {
        /* Loading regardless, from a safe place, takes no branch. */
        const bool inside    = Inside || (x | y) >= 0;
        const int offset     = inside ? y * plane.src_pitch + x * (int)sizeof(Pixel) : 0;
        const unsigned pixel = *(const Pixel *)(plane.src + offset), fill = plane.fill;

        return inside ? pixel : fill;
    }

    template <bool Inside>
    REMAP_INLINE unsigned sample(const RemapCUDAGrid &grid, const RemapCUDAPlane &plane,
                                 const unsigned char *map, const RemapTile &tile, const int pos[2])
    {
        const int border = pos[0] == REMAP_OUTSIDE ? REMAP_BORDER_FILL : grid.border;
        const int left   = tile.origin[0] + (pos[0] >> Bits) - (Taps - 1) / 2;
        const int top    = tile.origin[1] + (pos[1] >> Bits) - (Taps - 1) / 2;
        const int depth  = Size == 8 ? 8 : grid.depth, shift = Size == 8 ? 0 : grid.shift;
        int xs[Taps], sums[Samples] = { 0 };
        unsigned pixel = 0;

#pragma unroll
        for (int i = 0; i < Taps; i++)
            xs[i] = Inside ? left + i : remap_fold(left + i, grid.src_w, border);

        if (Taps <= 2) {
            const int y0 = remap_fold(top, grid.src_h, border), x1 = xs[Taps - 1];
            const int y1 = remap_fold(top + Taps - 1, grid.src_h, border);

            pixel = Taps == 1 ? tap<false>(plane, xs[0], y0) :
                    lerp(grid, tap<false>(plane, xs[0], y0), tap<false>(plane, x1, y0),
                               tap<false>(plane, xs[0], y1), tap<false>(plane, x1, y1), pos);
        } else {
#pragma unroll 1
            for (int j = 0; j < Taps; j++) {
                const int y = Inside ? top + j : remap_fold(top + j, grid.src_h, border);
                int rows[Samples] = { 0 };

#pragma unroll
                for (int i = 0; i < Taps; i++) {
                    const unsigned value = tap<Inside>(plane, xs[i], y);

#pragma unroll
                    for (int c = 0; c < Samples; c++)
                        rows[c] += remap_weights(map, pos[0])[i] *
                                   (int)(value >> (c * Size + shift) & ((1 << depth) - 1));
                }
#pragma unroll
                for (int c = 0; c < Samples; c++)
                    sums[c] += remap_weights(map, pos[1])[j] * remap_round_row(rows[c], depth);
            }

#pragma unroll
            for (int c = 0; c < Samples; c++)
                pixel |= remap_round_sample(sums[c], depth) << (c * Size + shift);
        }
        return pixel;
    }

    /** @tparam Inside no tap and no pixel of a run needs a bounds check */
    template <bool Inside>
    REMAP_INLINE void rows(const RemapCUDAGrid &grid, const unsigned char *map,
                           const RemapTile &tile, int type, unsigned x, unsigned y)
    {
        const unsigned end = y + REMAP_THREAD_H < (unsigned)grid.h ? y + REMAP_THREAD_H : grid.h;

#pragma unroll 1
        for (; y < end; y++) {
            int pos[REMAP_THREAD_W][2];

#pragma unroll
            for (int i = 0; i < REMAP_THREAD_W; i++) {
                if (type == REMAP_TILE_FILL)
                    pos[i][0] = pos[i][1] = REMAP_OUTSIDE;
                else
                    remap_position(pos[i], &tile, type, map,
                                   x % REMAP_TILE_W + i, y % REMAP_TILE_H, Bits);
            }

#pragma unroll
            for (int p = 0; p < Planes; p++) {
                const RemapCUDAPlane &plane = grid.planes[p];
                const unsigned char *origin = plane.src + (tile.origin[1] * plane.src_pitch +
                                                           tile.origin[0] * (int)sizeof(Pixel));
                Pixel *dst = (Pixel *)(plane.dst + (int)y * plane.dst_pitch) + x;
                unsigned pixels[REMAP_THREAD_W];

#pragma unroll
                for (int i = 0; i < REMAP_THREAD_W; i++)
                    pixels[i] = Inside && Taps <= 2 ? sample_inside(grid, origin, plane.src_pitch, pos[i])
                                                    : sample<Inside>(grid, plane, map, tile, pos[i]);

                if (Inside || x + REMAP_THREAD_W <= (unsigned)grid.w) {
                    store_run(dst, pixels);
                } else {
#pragma unroll
                    for (int i = 0; i < REMAP_THREAD_W - 1; i++)
                        if (x + i < (unsigned)grid.w)
                            dst[i] = pixels[i];
                }
            }
        }
    }

    REMAP_INLINE void render(const RemapCUDAGrid &grid, const unsigned char *map,
                             unsigned tile_y)
    {
        const unsigned x = (blockIdx.x * REMAP_BLOCK_X + threadIdx.x) * REMAP_THREAD_W;
        const unsigned y = tile_y * REMAP_TILE_H + threadIdx.y * REMAP_THREAD_H;

        if (x >= (unsigned)grid.w || y >= (unsigned)grid.h)
            return;

        const Tile tile   = ((const Tile *)map)[grid.first_tile + tile_y * grid.tiles_x +
                                                x / REMAP_TILE_W];
        const bool inside = tile.inside && x + REMAP_THREAD_W <= (unsigned)grid.w;

        if (inside && tile.type == REMAP_TILE_SMOOTH)
            rows<true>(grid, map, tile, REMAP_TILE_SMOOTH, x, y);
        else if (inside && tile.type == REMAP_TILE_DELTA && Taps <= 2)
            rows<true>(grid, map, tile, REMAP_TILE_DELTA, x, y);
        else
            rows<false>(grid, map, tile, tile.type, x, y);
    }
};

#define KERNEL(name)                                                                    \
extern "C" __global__ void remap_##name(const unsigned char *map, RemapCUDAGrid a,      \
                                        RemapCUDAGrid b, RemapCUDAGrid c, RemapCUDAGrid d)

/* For the usual formats. The rows of blocks after those of a render the chroma in b. */
#define FUSED(name, Pixel, ChromaPixel, size, shift, chroma_planes, taps)               \
KERNEL(name)                                                                            \
{                                                                                       \
    if (!chroma_planes || blockIdx.y < (unsigned)a.tiles_y)                             \
        Renderer<Pixel, size, shift, 1, taps>::render(a, map, blockIdx.y);              \
    else                                                                                \
        Renderer<ChromaPixel, size, shift, chroma_planes, taps>::render(                \
            b, map, blockIdx.y - a.tiles_y);                                            \
}

#define FUSED_KERNELS(layout, ...)          \
    FUSED(near_##layout,   __VA_ARGS__, 1)  \
    FUSED(linear_##layout, __VA_ARGS__, 2)

FUSED_KERNELS(yuv420p, unsigned char,  unsigned char,   8, 0, 2)
FUSED_KERNELS(nv12,    unsigned char,  unsigned short,  8, 0, 1)
FUSED_KERNELS(p010,    unsigned short, unsigned,       16, 6, 1)
FUSED_KERNELS(rgb32,   unsigned,       unsigned,        8, 0, 0)

template <typename T>
REMAP_INLINE T pick(T a, T b, T c, T d)
{
    return blockIdx.z == 0 ? a : blockIdx.z == 1 ? b : blockIdx.z == 2 ? c : d;
}

/* Field by field, since picking a whole parameter would put it on the stack. */
#define PICK(field) pick(a.field, b.field, c.field, d.field)

/* For all the rest. Each grid is one plane, which blockIdx.z picks. */
#define PLANAR(name, Pixel, size, unused_bits, taps)                                    \
KERNEL(name)                                                                            \
{                                                                                       \
    const RemapCUDAGrid grid = {                                                        \
        { { PICK(planes[0].src), PICK(planes[0].dst), PICK(planes[0].src_pitch),        \
            PICK(planes[0].dst_pitch), PICK(planes[0].fill) } },                        \
        PICK(w), PICK(h), PICK(src_w), PICK(src_h), PICK(tiles_x), PICK(tiles_y),       \
        PICK(first_tile), a.border, a.depth, a.shift,                                   \
    };                                                                                  \
                                                                                        \
    Renderer<Pixel, size, unused_bits, 1, taps>::render(grid, map, blockIdx.y);         \
}

#define SEMIPLANAR(name, Pixel, ChromaPixel, size, shift, taps)                         \
KERNEL(name)                                                                            \
{                                                                                       \
    if (!blockIdx.z)                                                                    \
        Renderer<Pixel, size, shift, 1, taps>::render(a, map, blockIdx.y);              \
    else                                                                                \
        Renderer<ChromaPixel, size, shift, 1, taps>::render(b, map, blockIdx.y);        \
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
