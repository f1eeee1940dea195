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

#ifndef AVFILTER_REMAP_CUDA_RENDER_CUH
#define AVFILTER_REMAP_CUDA_RENDER_CUH

#include "positions.cuh"
#include "sample.cuh"
#include "store.cuh"

enum { NO_PLANE, ONE_PLANE, TWO_PLANES };

/**
 * @tparam Layout of the planes' pixels
 * @tparam Planes number of planes that are rendered from the same positions
 * @tparam Taps   in each direction
 * @tparam Rows   that a thread renders
 * @tparam Batch  rows whose loads are all under way before the first is stored
 */
template <typename Layout, int Planes, int Taps,
          int Rows = REMAP_THREAD_H, int Batch = (Taps > 2 ? 1 : 8 / Taps)>
struct Renderer {
    static const int Bits = Taps > 1 ? REMAP_FRAC_BITS : 0;

    typedef Column<Bits>          Positions;
    typedef Sampler<Layout, Taps> Source;

    /** For a tile that needs no bounds checks. rows must be a multiple of Batch. */
    template <typename Output>
    REMAP_INLINE void render_inside(const RemapCUDAGrid &grid, const unsigned char *map, const Output &output,
                                    const RemapTile &tile, int type, unsigned x, unsigned y, int rows)
    {
        const int left = tile.origin[0] - (Taps - 1) / 2, top = tile.origin[1] - (Taps - 1) / 2;
        Positions column(tile, type, map, x % REMAP_TILE_W, y % REMAP_TILE_H);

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
                    pixels[i] = Source::sample_inside(grid, plane, map, (pos[i][1] >> Bits) * plane.src.pitch +
                                                      origin + (pos[i][0] >> Bits), pos[i]);
#pragma unroll
                for (int i = 0; i < Batch; i++)
                    output.template put<Layout>(plane, out + i * plane.dst.pitch, y + i, pixels[i]);
            }
        }
    }

    template <typename Output>
    REMAP_INLINE void render_anywhere(const RemapCUDAGrid &grid, const unsigned char *map, const Output &output,
                                      const RemapTile &tile, unsigned x, unsigned y, int rows)
    {
        Positions column(tile, tile.type, map, x % REMAP_TILE_W, y % REMAP_TILE_H);

#pragma unroll 1
        for (const unsigned end = y + rows; y != end; y++) {
            int pos[2];

            column.next(pos);

#pragma unroll
            for (int p = 0; p < Planes; p++) {
                const RemapCUDAPlane &plane = grid.planes[p];

                output.template put<Layout>(plane, index_of(plane.dst, x, y), y,
                                            Source::sample(grid, plane, map, tile.origin, pos));
            }
        }
    }

    template <typename Output>
    REMAP_INLINE void render_fill(const RemapCUDAGrid &grid, const Output &output, unsigned x, unsigned y, int rows)
    {
#pragma unroll 1
        for (const unsigned end = y + rows; y != end; y++)
#pragma unroll
            for (int p = 0; p < Planes; p++)
                output.template put<Layout>(grid.planes[p], index_of(grid.planes[p].dst, x, y), y,
                                            grid.planes[p].fill);
    }

    /** @param y of the thread's first row, a multiple of Rows */
    template <typename Output = Store>
    REMAP_INLINE void render(const RemapCUDAGrid &grid, const unsigned char *map, unsigned y,
                             const Output &output = Output())
    {
        const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
        const int rows   = grid.h - (int)y < Rows ? grid.h - (int)y : Rows;

        if (x >= (unsigned)grid.w || rows <= 0)
            return;

        const AlignedTile tile = ((const AlignedTile *)map)[grid.first_tile + y / REMAP_TILE_H * grid.tiles_x +
                                                            x / REMAP_TILE_W];
        const bool inside      = tile.inside && !(rows & (Batch - 1));

        if (inside && tile.type == REMAP_TILE_SMOOTH)
            render_inside(grid, map, output, tile, REMAP_TILE_SMOOTH, x, y, rows);
        else if (inside && tile.type == REMAP_TILE_DELTA && Taps <= 2)
            render_inside(grid, map, output, tile, REMAP_TILE_DELTA, x, y, rows);
        else if (inside && tile.type == REMAP_TILE_RAW && Taps <= 2)
            render_inside(grid, map, output, tile, REMAP_TILE_RAW, x, y, rows);
        else if (tile.type == REMAP_TILE_FILL)
            render_fill(grid, output, x, y, rows);
        else
            render_anywhere(grid, map, output, tile, x, y, rows);
    }

    REMAP_INLINE unsigned first_row()
    {
        return (blockIdx.y * blockDim.y + threadIdx.y) * Rows;
    }
};

/** Render a, and with the threads below its last row of tiles, any chroma in b. */
template <typename LumaLayout, typename ChromaLayout, int ChromaPlanes, int... Shape>
REMAP_INLINE void render_fused(const unsigned char *map, const RemapCUDAGrid &a, const RemapCUDAGrid &b)
{
    typedef Renderer<LumaLayout, ONE_PLANE, Shape...> Luma;
    const unsigned y = Luma::first_row(), split = a.tiles_y * REMAP_TILE_H;

    if (!ChromaPlanes || y < split)
        Luma::render(a, map, y);
    else
        Renderer<ChromaLayout, ChromaPlanes, Shape...>::render(b, map, y - split);
}

#define REMAP_KERNEL(name)                                                              \
extern "C" __global__ void remap_##name(const unsigned char *map, RemapCUDAGrid a,      \
                                        RemapCUDAGrid b, RemapCUDAGrid c, RemapCUDAGrid d)

#endif /* AVFILTER_REMAP_CUDA_RENDER_CUH */
