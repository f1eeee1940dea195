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
 * Compile the mix on the GPU, to the same bytes as on the CPU. See derive_params.h.
 *
 * Each tile has room there for the opacities of all layers.
 */

#include "queue.cuh"

static_assert(QUEUE_THREADS * 4 == REMAP_OPACITY_SIZE, "A thread stores one word of opacities.");

/** @param number of the tile in the mix */
REMAP_INLINE unsigned opacities_offset(const RemapCUDAView *view, int number)
{
    return view->opacities_start + number * view->opacities_size;
}

/** Blocks go by REMAP_BLOCK_TILES tiles, and by grid. */
extern "C" __global__ void remap_choose(RemapCUDAView *view, RemapCUDAUnweighed *queue,
                                        RemapMixTile *mix)
{
    /* An odd number of words puts each thread in a bank of its own. */
    __shared__ float maxima[REMAP_BLOCK_TILES][REMAP_MAX_LAYERS | 1];
    const RemapMixGrid &g = view->mix[blockIdx.y];
    const int index       = blockIdx.x * REMAP_BLOCK_TILES + threadIdx.x;
    RemapMixTile tile     = { opacities_offset(view, g.first_tile + index), 0, 0 };

    if (index >= g.grid.tiles_x * g.grid.tiles_y)
        return;
    if (remap_find_candidates(&tile, maxima[threadIdx.x], &g, index))
        queue[atomicAdd(&view->nb_unweighed, 1u)] = { (int)blockIdx.y, index, tile.layers };
    else
        mix[g.first_tile + index] = tile;
}

/** @param h the rows of the thread's column that lie in the output */
REMAP_INLINE void find_depths(float *depths, const RemapMixGrid &g, int layer, int index, int h)
{
    const AlignedTile tile      = *(const AlignedTile *)remap_layer_tile(&g, layer, index);
    const RemapOutline *outline = &g.outlines[layer];
    const unsigned char *map    = g.maps[layer];
    const int x                 = threadIdx.x;

#pragma unroll 1
    for (int y = threadIdx.y; y < h; y += REMAP_QUEUE_ROWS)
        depths[y * REMAP_TILE_W + x] = remap_sample_depth(&g, map, outline, &tile, x, y);
}

REMAP_INLINE void weigh_tile(RemapMixTile *mix, const RemapCUDAView *view,
                             const RemapCUDAUnweighed &job)
{
    __shared__ float depths[REMAP_MAX_LAYERS][REMAP_OPACITY_SIZE];
    __shared__ __align__(4) unsigned char opacities[REMAP_MAX_LAYERS][REMAP_OPACITY_SIZE];
    const RemapMixGrid &g = view->mix[job.grid];
    const unsigned thread = find_thread();
    const int number      = g.first_tile + job.index;
    const int left        = (unsigned)job.index % g.grid.tiles_x * REMAP_TILE_W;
    const int top         = (unsigned)job.index / g.grid.tiles_x * REMAP_TILE_H;
    const int h = left + (int)threadIdx.x < g.grid.w ? remap_min(g.grid.h - top, REMAP_TILE_H) : 0;
    RemapMixTile tile = { opacities_offset(view, number), (unsigned short)job.candidates, 0 };
    unsigned *data    = (unsigned *)((unsigned char *)mix + tile.offset);
    int count = 0, shown = 0;

#pragma unroll 1
    for (int i = 0; job.candidates >> i; i++) {
        if (job.candidates >> i & 1) {
            ((unsigned *)opacities[count])[thread] = 0;
            find_depths(depths[count++], g, i, job.index, h);
        }
    }
    __syncthreads();

#pragma unroll 1
    for (int y = threadIdx.y; y < h; y += REMAP_QUEUE_ROWS)
        shown |= remap_weigh_sample(opacities, depths, count, y * REMAP_TILE_W + threadIdx.x,
                                    g.feather);
    const int kept = remap_settle_layers(&tile, or_block(shown));

#pragma unroll 1
    for (int i = 0; kept >> i; i++) {
        if (kept >> i & 1) {
            data[thread] = ((const unsigned *)opacities[i])[thread];
            data        += QUEUE_THREADS;
        }
    }
    if (!thread)
        mix[number] = tile;
}

extern "C" __global__ void remap_weigh(const RemapCUDAView *view, const RemapCUDAUnweighed *queue,
                                       RemapMixTile *mix)
{
#pragma unroll 1
    for (unsigned i = blockIdx.x; i < view->nb_unweighed; i += REMAP_QUEUE_BLOCKS)
        weigh_tile(mix, view, queue[i]);
}
