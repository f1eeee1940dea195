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

/**
 * @file
 * Render one grid of a compiled map.
 *
 * A warp is a tile and a thread is one of its columns. So the threads of a warp
 * take the same path, and each load and store covers neighboring pixels.
 */

#ifndef AVFILTER_CUDA_REMAP_CUH
#define AVFILTER_CUDA_REMAP_CUH

#include "../vf_remap_cuda.h"

#if defined(__clang__) && defined(__CUDA__)
#define __byte_perm __nvvm_prmt
#endif

/* The alignments turn copying these into vector loads. */
struct alignas(16) Tile : RemapTile {};

template <typename T, int N>
struct alignas(N * sizeof(T)) Packed {
    T at[N];
};

/**
 * @tparam Pixel  an unsigned type that holds one pixel of a plane
 * @tparam Size   bits that a sample takes up
 * @tparam Shift  how many of the lowest are unused, or -1 if the grid says
 * @tparam Planes number of planes that are rendered from the same positions
 * @tparam Taps   in each direction
 * @tparam Rows   that a thread renders
 * @tparam Batch  rows whose loads are all under way before the first is stored
 */
template <typename Pixel, int Size, int Shift, int Planes, int Taps,
          int Rows = REMAP_THREAD_H, int Batch = (Taps > 2 ? 1 : 8 / Taps)>
struct Renderer {
    static const int Bits    = Taps > 1 ? REMAP_FRAC_BITS : 0;
    static const int Samples = 8 * sizeof(Pixel) / Size;

    /** remap_lerp() on the bytes of a and b, and on those of c and d below them. */
    REMAP_INLINE unsigned lerp_bytes(unsigned a, unsigned b, unsigned c, unsigned d, const int pos[2])
    {
        /* Doubled weights leave each result in a byte of its own. */
        const unsigned fx = 2 * pos[0] & 254, gx = 256 - fx;
        const unsigned fy = 2 * pos[1] & 254, gy = 256 - fy;
        unsigned pairs[2] = { 0 };

#pragma unroll
        for (int i = 0; i < Samples / 2; i++) {
            /* Two samples share each horizontal multiplication. */
            const unsigned spread = i ? 0x4342 : 0x4140;
            const unsigned top    = __byte_perm(a, 0, spread) * gx + __byte_perm(b, 0, spread) * fx;
            const unsigned bottom = __byte_perm(c, 0, spread) * gx + __byte_perm(d, 0, spread) * fx;
            const unsigned first  = (top & 0xffff) * gy + 0x8000 + (bottom & 0xffff) * fy;
            const unsigned second = (top >> 16)    * gy + 0x8000 + (bottom >> 16)    * fy;

            pairs[i] = __byte_perm(first, second, 0x3362);
        }
        return Samples == 2 ? pairs[0] : __byte_perm(pairs[0], pairs[1], 0x5410);
    }

    REMAP_INLINE unsigned lerp_each(const RemapCUDAGrid &grid, unsigned a, unsigned b, unsigned c,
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

    REMAP_INLINE unsigned lerp(const RemapCUDAGrid &grid, unsigned a, unsigned b, unsigned c,
                               unsigned d, const int pos[2])
    {
        return Size == 8 && Samples > 1 ? lerp_bytes(a, b, c, d, pos) : lerp_each(grid, a, b, c, d, pos);
    }

    /** The sums for cubic and Lanczos interpolation. */
    struct Filter {
        int depth, shift, row[Samples], sum[Samples];

        __inline__ __device__ explicit Filter(const RemapCUDAGrid &grid)
            : depth(Size == 8 ? 8 : grid.depth), shift(Size == 8 ? 0 : grid.shift), row(), sum() {}

        __inline__ __device__ void add_tap(unsigned pixel, int weight)
        {
#pragma unroll
            for (int c = 0; c < Samples; c++)
                row[c] += weight * (int)(Size == 8 && Samples > 1 ? __byte_perm(pixel, 0, 0x4440 + c) :
                                         pixel >> (c * Size + shift) & ((1 << depth) - 1));
        }

        __inline__ __device__ void end_row(int weight)
        {
#pragma unroll
            for (int c = 0; c < Samples; c++) {
                sum[c] += weight * remap_round_row(row[c], depth);
                row[c]  = 0;
            }
        }

        __inline__ __device__ unsigned result() const
        {
            unsigned pixel = 0;

#pragma unroll
            for (int c = 0; c < Samples; c++)
                pixel |= remap_round_sample(sum[c], depth) << (c * Size + shift);
            return pixel;
        }
    };

    /* With an unsigned index and a variable step, an address is one multiply-add. */
    REMAP_INLINE Pixel *address(const RemapCUDAImage &image, unsigned index)
    {
        return (Pixel *)(image.base + (unsigned long long)index * image.step);
    }

    REMAP_INLINE unsigned index_of(const RemapCUDAImage &image, int x, int y)
    {
        return y * image.pitch + image.first + x;
    }

    /** @param index of the top left tap */
    REMAP_INLINE unsigned sample_inside(const RemapCUDAGrid &grid, const RemapCUDAPlane &plane,
                                        const unsigned char *map, unsigned index, const int pos[2])
    {
        const Pixel *top = address(plane.src, index);

        if (Taps == 1)
            return top[0];
        if (Taps == 2) {
            const Pixel *bottom = address(plane.src, index + plane.src.pitch);

            return lerp(grid, top[0], top[1], bottom[0], bottom[1], pos);
        }

        const Packed<short, Taps> across = *(const Packed<short, Taps> *)remap_weights(map, pos[0]);
        const Packed<short, Taps> down   = *(const Packed<short, Taps> *)remap_weights(map, pos[1]);
        Filter filter(grid);

#pragma unroll
        for (int j = 0; j < Taps; j++) {
            const Pixel *row = address(plane.src, index + j * plane.src.pitch);

#pragma unroll
            for (int i = 0; i < Taps; i++)
                filter.add_tap(row[i], across.at[i]);
            filter.end_row(down.at[j]);
        }
        return filter.result();
    }

    /** @param x,y negative for the fill color */
    REMAP_INLINE unsigned tap(const RemapCUDAPlane &plane, int x, int y)
    {
        /* Loading regardless, from a safe place, takes no branch. */
        const bool inside    = (x | y) >= 0;
        const unsigned pixel = *address(plane.src, inside ? index_of(plane.src, x, y) : 0);
        const unsigned fill  = plane.fill;

        return inside ? pixel : fill;
    }

    REMAP_INLINE unsigned sample_anywhere(const RemapCUDAGrid &grid, const RemapCUDAPlane &plane,
                                          const unsigned char *map, int left, int top, const int pos[2])
    {
        const int border = pos[0] == REMAP_OUTSIDE ? REMAP_BORDER_FILL : grid.border;
        int xs[Taps];

#pragma unroll
        for (int i = 0; i < Taps; i++)
            xs[i] = remap_fold(left + i, grid.src_w, border);

        if (Taps <= 2) {
            const int y0 = remap_fold(top, grid.src_h, border), x1 = xs[Taps - 1];
            const int y1 = remap_fold(top + Taps - 1, grid.src_h, border);

            return Taps == 1 ? tap(plane, xs[0], y0) :
                   lerp(grid, tap(plane, xs[0], y0), tap(plane, x1, y0),
                              tap(plane, xs[0], y1), tap(plane, x1, y1), pos);
        }

        Filter filter(grid);

#pragma unroll 1
        for (int j = 0; j < Taps; j++) {
            const int y = remap_fold(top + j, grid.src_h, border);

#pragma unroll
            for (int i = 0; i < Taps; i++)
                filter.add_tap(tap(plane, xs[i], y), remap_weights(map, pos[0])[i]);
            filter.end_row(remap_weights(map, pos[1])[j]);
        }
        return filter.result();
    }

    /** remap_position() for one row after the other, by forward differences. */
    struct Column {
        unsigned value[2], slope[2], bend[2];
        const unsigned char *data;
        int type;

        __inline__ __device__ Column(const RemapTile &tile, int tile_type, const unsigned char *map,
                                     unsigned x, unsigned y)
            : data(map + tile.offset + (y * REMAP_TILE_W + x) * (tile_type == REMAP_TILE_RAW ? 8 : 2)),
              type(tile_type)
        {
#pragma unroll
            for (int c = 0; c < 2; c++) {
                const unsigned *p = tile.poly[c], linear = p[4] * x + p[2];

                value[c] = (p[5] * y + linear) * y + (p[3] * x + p[1]) * x + p[0];
                slope[c] = p[5] * (2 * y + 1) + linear;
                bend[c]  = 2 * p[5];
            }
        }

        __inline__ __device__ void next(int pos[2])
        {
            if (type == REMAP_TILE_RAW) {
                const Packed<int, 2> raw = *(const Packed<int, 2> *)data;

                pos[0] = raw.at[0];
                pos[1] = raw.at[1];
                data  += 8 * REMAP_TILE_W;
                return;
            }
#pragma unroll
            for (int c = 0; c < 2; c++) {
                pos[c]    = (int)value[c] >> (REMAP_POLY_BITS - Bits);
                value[c] += slope[c];
                slope[c] += bend[c];
            }
            if (type == REMAP_TILE_DELTA) {
                const signed char *delta = (const signed char *)data;

                pos[0]  = delta[0] == REMAP_DELTA_OUTSIDE ? REMAP_OUTSIDE : pos[0] + delta[0];
                pos[1] += delta[1];
                data   += 2 * REMAP_TILE_W;
            }
        }
    };

    /** For a tile that needs no bounds checks. rows must be a multiple of Batch. */
    REMAP_INLINE void render_inside(const RemapCUDAGrid &grid, const unsigned char *map,
                                    const RemapTile &tile, int type, unsigned x, unsigned y, int rows)
    {
        const int left = tile.origin[0] - (Taps - 1) / 2, top = tile.origin[1] - (Taps - 1) / 2;
        Column column(tile, type, map, x % REMAP_TILE_W, y % REMAP_TILE_H);

#pragma unroll 1
        for (const unsigned end = y + rows; y != end; y += Batch) {
            int pos[Batch][2];

#pragma unroll
            for (int i = 0; i < Batch; i++)
                column.next(pos[i]);

#pragma unroll
            for (int p = 0; p < Planes; p++) {
                const RemapCUDAPlane &plane = grid.planes[p];
                const unsigned origin = index_of(plane.src, left, top), out = index_of(plane.dst, x, y);
                unsigned pixels[Batch];

#pragma unroll
                for (int i = 0; i < Batch; i++)
                    pixels[i] = sample_inside(grid, plane, map, (pos[i][1] >> Bits) * plane.src.pitch +
                                              origin + (pos[i][0] >> Bits), pos[i]);
#pragma unroll
                for (int i = 0; i < Batch; i++)
                    *address(plane.dst, out + i * plane.dst.pitch) = pixels[i];
            }
        }
    }

    REMAP_INLINE void render_anywhere(const RemapCUDAGrid &grid, const unsigned char *map,
                                      const RemapTile &tile, unsigned x, unsigned y, int rows)
    {
        Column column(tile, tile.type, map, x % REMAP_TILE_W, y % REMAP_TILE_H);

#pragma unroll 1
        for (const unsigned end = y + rows; y != end; y++) {
            int pos[2];

            column.next(pos);
            const int left = tile.origin[0] + (pos[0] >> Bits) - (Taps - 1) / 2;
            const int top  = tile.origin[1] + (pos[1] >> Bits) - (Taps - 1) / 2;
            const bool inside = (left | top) >= 0 && left + Taps <= grid.src_w && top + Taps <= grid.src_h;

#pragma unroll
            for (int p = 0; p < Planes; p++) {
                const RemapCUDAPlane &plane = grid.planes[p];

                *address(plane.dst, index_of(plane.dst, x, y)) =
                    inside ? sample_inside(grid, plane, map, index_of(plane.src, left, top), pos)
                           : sample_anywhere(grid, plane, map, left, top, pos);
            }
        }
    }

    REMAP_INLINE void render_fill(const RemapCUDAGrid &grid, unsigned x, unsigned y, int rows)
    {
#pragma unroll 1
        for (const unsigned end = y + rows; y != end; y++)
#pragma unroll
            for (int p = 0; p < Planes; p++)
                *address(grid.planes[p].dst, index_of(grid.planes[p].dst, x, y)) = grid.planes[p].fill;
    }

    /** @param y of the thread's first row, a multiple of Rows */
    REMAP_INLINE void render(const RemapCUDAGrid &grid, const unsigned char *map, unsigned y)
    {
        const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
        const int rows   = grid.h - (int)y < Rows ? grid.h - (int)y : Rows;

        if (x >= (unsigned)grid.w || rows <= 0)
            return;

        const Tile tile   = ((const Tile *)map)[grid.first_tile + y / REMAP_TILE_H * grid.tiles_x +
                                                x / REMAP_TILE_W];
        const bool inside = tile.inside && !(rows & (Batch - 1));

        if (inside && tile.type == REMAP_TILE_SMOOTH)
            render_inside(grid, map, tile, REMAP_TILE_SMOOTH, x, y, rows);
        else if (inside && tile.type == REMAP_TILE_DELTA && Taps <= 2)
            render_inside(grid, map, tile, REMAP_TILE_DELTA, x, y, rows);
        else if (inside && tile.type == REMAP_TILE_RAW && Taps <= 2)
            render_inside(grid, map, tile, REMAP_TILE_RAW, x, y, rows);
        else if (tile.type == REMAP_TILE_FILL)
            render_fill(grid, x, y, rows);
        else
            render_anywhere(grid, map, tile, x, y, rows);
    }

    REMAP_INLINE unsigned first_row()
    {
        return (blockIdx.y * blockDim.y + threadIdx.y) * Rows;
    }
};

/** Render a, and with the threads below its last row of tiles, any chroma in b. */
template <typename Pixel, typename ChromaPixel, int Size, int Shift, int ChromaPlanes, int... Shape>
REMAP_INLINE void render_fused(const unsigned char *map, const RemapCUDAGrid &a, const RemapCUDAGrid &b)
{
    typedef Renderer<Pixel, Size, Shift, 1, Shape...> Luma;
    const unsigned y = Luma::first_row(), split = a.tiles_y * REMAP_TILE_H;

    if (!ChromaPlanes || y < split)
        Luma::render(a, map, y);
    else
        Renderer<ChromaPixel, Size, Shift, ChromaPlanes, Shape...>::render(b, map, y - split);
}

#define REMAP_KERNEL(name)                                                              \
extern "C" __global__ void remap_##name(const unsigned char *map, RemapCUDAGrid a,      \
                                        RemapCUDAGrid b, RemapCUDAGrid c, RemapCUDAGrid d)

#endif /* AVFILTER_CUDA_REMAP_CUH */
