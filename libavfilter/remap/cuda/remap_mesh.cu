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
 * Derive the tiles of meshes on the GPU, to the same bytes as on the CPU. See derive_params.h.
 */

#include "../compile/detail.h"

#include "queue.cuh"
#include "slots.cuh"

/** What a thread indexes by variables, and so cannot keep in registers. */
struct ThreadState {
    RemapQuadratic q[3];
    RemapTile tile;
    RemapDetail detail;
    int padding;
};

static_assert(sizeof(ThreadState) % 8, "An odd count of words gives each thread its own bank.");
static_assert(REMAP_QUEUE_ROWS >= 3, "Each surface needs a row of threads.");

template <typename T>
REMAP_INLINE const T *find(const RemapCUDAView *view, unsigned offset)
{
    return (const T *)((const unsigned char *)view + offset);
}

REMAP_INLINE int index_of(const RemapDetail &detail, const RemapMeshGrid &grid)
{
    return grid.grid.first_tile + detail.row * grid.grid.tiles_x + detail.column;
}

REMAP_INLINE void derive_tile(ThreadState &state, const RemapPatch &patch,
                              const RemapMeshGrid &grid)
{
    const float x = remap_column_middle(&patch, &grid, state.detail.column);
    const float y = remap_row_middle(&patch, &grid, state.detail.row);

#pragma unroll 1
    for (int c = 0; c < remap_count_surfaces(&patch); c++) {
        const RemapTileScale scale = remap_find_tile_scale(&patch.surfaces[c], &grid, c);
        float row[4][REMAP_PATCH_DEGREE + 1];

        remap_start_row(row, &patch.surfaces[c], y);
        state.q[c] = remap_find_quadratic(row, &scale, x);
    }
    remap_derive_tile(&state.tile, &state.detail, &patch, state.q, &grid);
}

/** Blocks go by patch, by REMAP_PATCH_BLOCKS, and by layer and grid. */
extern "C" __global__ void remap_derive(RemapCUDAView *view, RemapCUDAUnfinished *queue)
{
    __shared__ ThreadState states[REMAP_BLOCK_TILES];
    const int layer           = blockIdx.z / 2, is_chroma = blockIdx.z % 2;
    const unsigned number     = blockIdx.y * REMAP_BLOCK_TILES + threadIdx.x;
    const RemapCUDAMesh &mesh = view->meshes[layer];
    const RemapMeshGrid &grid = mesh.grids[is_chroma];
    ThreadState &state        = states[threadIdx.x];
    unsigned list             = 0;

    if (blockIdx.x >= mesh.nb_patches)
        return;
    const RemapPatch &patch     = find<RemapPatch>(view, mesh.patches)[blockIdx.x];
    const RemapPatchTiles tiles = remap_patch_tiles(&patch, &grid);

    if (number >= tiles.count[0] * tiles.count[1])
        return;
    state.detail        = RemapDetail();
    state.detail.column = tiles.first[0] + number % tiles.count[0];
    state.detail.row    = tiles.first[1] + number / tiles.count[0];

    if (patch.type == REMAP_PATCH_BLIND) {
        remap_clear_tile(&state.tile, REMAP_TILE_FILL, 0);
    } else if (patch.type == REMAP_PATCH_LISTED) {
        const RemapPatchTiles luma = remap_patch_tiles(&patch, &mesh.grids[0]);
        const RemapTile *listed    = find<RemapTile>(view, mesh.lists + patch.list);

        state.tile = listed[is_chroma * luma.count[0] * luma.count[1] + number];
        list       = mesh.lists + patch.list + state.tile.offset;
    } else {
        derive_tile(state, patch, grid);
    }

    store_tile(mesh.map, view->data_start, index_of(state.detail, grid), state.tile);
    if (remap_data_size(state.tile.type)) {
        RemapCUDAUnfinished &job = queue[atomicAdd(&view->nb_unfinished, 1u)];

        job.layer  = layer;
        job.grid   = is_chroma;
        job.patch  = blockIdx.x;
        job.list   = list;
        job.detail = state.detail;
    }
}

REMAP_INLINE void copy_data(unsigned *dst, const unsigned *src, int size)
{
#pragma unroll 1
    for (int i = find_thread(); i < size / 4; i += QUEUE_THREADS)
        dst[i] = src[i];
}

/** @param slot the tile in the map, whose type is yet to be settled */
REMAP_INLINE void write_data(unsigned char *data, AlignedTile &slot, const RemapDetail &detail,
                             const RemapPatch &patch, const RemapMeshGrid &grid)
{
    __shared__ RemapColumn columns[REMAP_TILE_W];
    __shared__ AlignedTile tile;
    __shared__ int is_unwritten;
    RemapColumn &column = columns[threadIdx.x];

    if (threadIdx.y < remap_count_surfaces(&patch))
        remap_start_column(&column, &detail, &patch, &grid, threadIdx.y, threadIdx.x);
    if (!find_thread())
        tile = slot;
    __syncthreads();

    do {
        int magnitudes = 0;

#pragma unroll 1
        for (int y = threadIdx.y; y < REMAP_TILE_H; y += REMAP_QUEUE_ROWS)
            magnitudes |= remap_write_sample(data, &tile, &column, &detail, &patch, &grid,
                                             threadIdx.x, y);
        magnitudes = or_block(magnitudes);

        if (!find_thread()) {
            is_unwritten = remap_settle_type(&tile, magnitudes);
            tile.offset  = slot.offset;
            slot         = tile;
        }
        __syncthreads();
    } while (is_unwritten);
}

extern "C" __global__ void remap_finish(const RemapCUDAView *view, const RemapCUDAUnfinished *queue)
{
#pragma unroll 1
    for (unsigned i = blockIdx.x; i < view->nb_unfinished; i += REMAP_QUEUE_BLOCKS) {
        const RemapCUDAUnfinished &job = queue[i];
        const RemapCUDAMesh &mesh      = view->meshes[job.layer];
        const RemapMeshGrid &grid      = mesh.grids[job.grid];
        const RemapPatch &patch        = find<RemapPatch>(view, mesh.patches)[job.patch];
        AlignedTile &slot              = ((AlignedTile *)mesh.map)[index_of(job.detail, grid)];
        unsigned char *data            = mesh.map + slot.offset;

        if (patch.type == REMAP_PATCH_LISTED)
            copy_data((unsigned *)data, find<unsigned>(view, job.list), remap_data_size(slot.type));
        else
            write_data(data, slot, job.detail, patch, grid);
    }
}
