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
 * Compile maps that are on the GPU, to the same tiles as on the CPU.
 */

#include "fit_points.cuh"
#include "slots.cuh"

#define MAX_THREADS (REMAP_FIT_MAX_TILES * REMAP_TILE_W)
/** That a multiprocessor must have the registers for, which leaves a thread 64. */
#define MIN_BLOCKS  6

/** Find the column (0) or row (1) of the block's tile i in luma's grid. */
REMAP_INLINE int luma_tile_place(const RemapCUDAMaps &m, unsigned i, int c)
{
    return c ? (blockIdx.y * m.luma_tiles + i) / REMAP_FIT_ACROSS
             : blockIdx.x * REMAP_FIT_ACROSS + i % REMAP_FIT_ACROSS;
}

/**
 * Tell the fit of the block's tile i where that lies.
 *
 * @return its index in the map, or -1 if it is beyond the output
 */
REMAP_INLINE int place_tile(RemapFit &f, const RemapCUDAMaps &m, int i)
{
    const bool is_luma = i < m.luma_tiles;
    const RemapGrid luma = m.luma, chroma = m.chroma, grid = is_luma ? luma : chroma;
    const int column = is_luma ? luma_tile_place(m, i, 0)
                               : blockIdx.x * m.chroma_tiles + i - m.luma_tiles;
    const int row    = is_luma ? luma_tile_place(m, i, 1) : blockIdx.y;

    if (column >= grid.tiles_x || row >= grid.tiles_y)
        return -1;
    f.w           = remap_min(grid.w - column * REMAP_TILE_W, REMAP_TILE_W);
    f.h           = remap_min(grid.h - row    * REMAP_TILE_H, REMAP_TILE_H);
    f.src_size[0] = grid.src_w;
    f.src_size[1] = grid.src_h;
    f.bits        = m.geometry.bits;
    f.margin      = m.geometry.margin;
    f.border      = m.geometry.border;
    return grid.first_tile + row * grid.tiles_x + column;
}

/**
 * A row of threads does the passes over one tile's points. The steps between the passes take one
 * thread for a tile, its leader. The leaders are all in the first row, so they run together.
 */
extern "C" __global__ void REMAP_LAUNCH_BOUNDS(MAX_THREADS, MIN_BLOCKS)
remap_fit(unsigned char *map, unsigned data_start, const RemapCUDAMaps m)
{
    __shared__ TileState tiles[REMAP_FIT_MAX_TILES];
    const int x = threadIdx.x, row = threadIdx.y;
    TileState &own = tiles[row];
    TileState &led = tiles[remap_min(x, REMAP_FIT_MAX_TILES - 1)];
    bool has_bounds = false, leads = false;

    if (row < m.luma_tiles)
        has_bounds = read_luma(own, m, luma_tile_place(m, row, 0) * REMAP_TILE_W,
                                       luma_tile_place(m, row, 1) * REMAP_TILE_H);
    __syncthreads();
    if (row < m.luma_tiles && m.chroma_tiles)
        derive_chroma(tiles, m);
    __syncthreads();
    if (!has_bounds)
        find_bounds(own, x);
    __syncthreads();

    if (!row && x < (int)blockDim.y) {
        led.index = place_tile(led.fit, m, x);
        led.pass  = REMAP_PASS_NONE;
        leads     = led.index >= 0;
    }
    if (leads) {
        join_bounds(led);
        led.pass = remap_fit_start(&led.fit, led.points[0], REMAP_TILE_W);
    }
    __syncthreads();

    if (own.pass == REMAP_PASS_ERRORS)
        find_errors(own, x);
    __syncthreads();
    if (leads && led.pass == REMAP_PASS_ERRORS) {
        const RemapRange errors = join_errors(led);

        led.pass = remap_fit_center(&led.fit, &errors);
    }
    __syncthreads();

    if (own.pass == REMAP_PASS_DELTAS)
        write_deltas(map + data_offset(data_start, own.index), own, x);
    __syncthreads();
    if (leads && led.pass == REMAP_PASS_DELTAS) {
        const int flags = join_flags(led);

        led.pass = remap_fit_settle(&led.fit, flags & FLAG_LEAKS, flags & ~FLAG_LEAKS);
    }
    __syncthreads();

    if (own.pass == REMAP_PASS_RAW)
        write_raw(map + data_offset(data_start, own.index), own, x);
    if (leads) {
        remap_fit_finish(&led.fit);
        store_tile(map, data_start, led.index, led.fit.tile);
    }
}
