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
 * @tparam Depth  bits in a sample, of which the lowest Shift are unused
 * @tparam Planes number of planes that are rendered from the same positions
 * @tparam Bits   fractional bits of a position; 0 selects nearest sampling
 */
template <typename Pixel, int Depth, int Shift, int Planes, int Bits>
struct Renderer {
    REMAP_INLINE unsigned lerp(unsigned a, unsigned b, unsigned c, unsigned d,
                               const int pos[2])
    {
        const unsigned mask = (1 << Depth) - 1;
        unsigned pixel = 0;

#pragma unroll
        for (int i = 0; i < 8 * (int)sizeof(Pixel); i += Depth)
            pixel |= remap_lerp(a >> i & mask, b >> i & mask, c >> i & mask, d >> i & mask,
                                pos[0], pos[1], Shift) << i;
        return pixel;
    }

    /** @param origin address of the tile's origin */
    REMAP_INLINE unsigned sample_inside(const unsigned char *origin, int pitch,
                                        const int pos[2])
    {
        const int offset    = (pos[1] >> Bits) * pitch + (pos[0] >> Bits) * (int)sizeof(Pixel);
        const Pixel *top    = (const Pixel *)(origin + offset);
        const Pixel *bottom = (const Pixel *)(origin + pitch + offset);

        return Bits ? lerp(top[0], top[1], bottom[0], bottom[1], pos) : top[0];
    }

    REMAP_INLINE unsigned tap(const RemapCUDAGrid &grid, const RemapCUDAPlane &plane,
                              unsigned x, unsigned y)
    {
        /* Loading regardless, from a safe place, takes no branch. */
        const bool inside    = x < (unsigned)grid.src_w && y < (unsigned)grid.src_h;
        const int offset     = inside ? y * plane.src_pitch + x * sizeof(Pixel) : 0;
        const unsigned pixel = *(const Pixel *)(plane.src + offset), fill = plane.fill;

        return inside ? pixel : fill;
    }

    REMAP_INLINE unsigned sample_anywhere(const RemapCUDAGrid &grid,
                                          const RemapCUDAPlane &plane,
                                          const RemapTile &tile, const int pos[2])
    {
        const int x = tile.origin[0] + (pos[0] >> Bits), y = tile.origin[1] + (pos[1] >> Bits);

        if (!Bits)
            return tap(grid, plane, x, y);
        return lerp(tap(grid, plane, x, y),     tap(grid, plane, x + 1, y),
                    tap(grid, plane, x, y + 1), tap(grid, plane, x + 1, y + 1), pos);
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
                    pixels[i] = Inside ? sample_inside(origin, plane.src_pitch, pos[i])
                                       : sample_anywhere(grid, plane, tile, pos[i]);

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

        if (x >= (unsigned)grid.w)
            return;

        const Tile tile   = ((const Tile *)map)[grid.first_tile + tile_y * grid.tiles_x +
                                                x / REMAP_TILE_W];
        const bool inside = tile.inside && x + REMAP_THREAD_W <= (unsigned)grid.w;

        if (inside && tile.type == REMAP_TILE_SMOOTH)
            rows<true>(grid, map, tile, REMAP_TILE_SMOOTH, x, y);
        else if (inside && tile.type == REMAP_TILE_DELTA)
            rows<true>(grid, map, tile, REMAP_TILE_DELTA, x, y);
        else
            rows<false>(grid, map, tile, tile.type, x, y);
    }
};

/* The rows of blocks after those of the full-size plane render the chroma. */
#define KERNEL(name, Pixel, ChromaPixel, depth, shift, chroma_planes, bits)         \
extern "C" __global__ void name(const unsigned char *map, RemapCUDAGrid full,       \
                                RemapCUDAGrid chroma)                               \
{                                                                                   \
    if (!chroma_planes || blockIdx.y < (unsigned)full.tiles_y)                      \
        Renderer<Pixel, depth, shift, 1, bits>::render(full, map, blockIdx.y);      \
    else                                                                            \
        Renderer<ChromaPixel, depth, shift, chroma_planes, bits>::render(           \
            chroma, map, blockIdx.y - full.tiles_y);                                \
}

#define KERNELS(layout, ...)                        \
    KERNEL(remap_near_##layout,   __VA_ARGS__, 0)   \
    KERNEL(remap_linear_##layout, __VA_ARGS__, REMAP_FRAC_BITS)

KERNELS(yuv420p, unsigned char,  unsigned char,   8, 0, 2)
KERNELS(nv12,    unsigned char,  unsigned short,  8, 0, 1)
KERNELS(p010,    unsigned short, unsigned,       16, 6, 1)
KERNELS(rgb32,   unsigned,       unsigned,        8, 0, 0)
