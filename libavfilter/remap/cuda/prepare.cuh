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
 * Gather in shared memory how one plane of a block's tile is averaged.
 */

#ifndef AVFILTER_REMAP_CUDA_PREPARE_CUH
#define AVFILTER_REMAP_CUDA_PREPARE_CUH

#include "findings.cuh"
#include "lattice.cuh"
#include "reduce.cuh"

#define MAX_PIECES (4 * 4)

/** What the threads of a block share. Keeping it here keeps it out of their registers. */
template <typename F>
struct Averaging : Findings<MAX_PIECES> {
    Source source;
    RemapTileView view;
    int is_first;       ///< it is the source's first plane
    int place;          ///< the plane of the staging that is to have the pixels

    unsigned short across[REMAP_MAX_SPAN];
    DownWeights down[REMAP_MAX_SPAN + REMAP_MAX_DENSITY];
    union {
        int nodes[MAX_PIECES][2][REMAP_NB_NODES];
        typename ColumnSum<typename F::Others>::Stored sums[MAX_SUMS];
    };
};

/** All threads of one warp call this. The even ones work along x, and the odd ones along y. */
template <typename F>
REMAP_INLINE void find_weights(Averaging<F> &shared, const RemapFootprint &f)
{
    const int axis = fresh(threadIdx.x) % 2U, density = f.density[1];

#pragma unroll 1
    for (int i = threadIdx.x / 2; i <= 2 * f.radius[axis]; i += REMAP_TILE_W / 2) {
        const unsigned weight = remap_span_weight(&f, axis, i);

        if (!axis) {
            shared.across[i] = weight;
            continue;
        }
        shared.down[i].own             = weight;
        shared.down[i + density].below = weight;
        if (i < density)
            shared.down[i].below = 0;
    }
}

/** @param p the index of a plane in the tile's pass */
template <typename F>
REMAP_INLINE void describe_plane(Averaging<F> &shared, const RemapCUDAFrame &frame,
                                 const BlockTile &tile, int layer, int p, bool is_lowest)
{
    const RemapCUDAPass &pass   = frame.passes[tile.pass];
    const RemapCUDAPlane &plane = pass.planes[p];
    const unsigned char *map    = frame.layers[layer].map;
    const int first_of_cell     = tile.index - tile.row * pass.tiles_x - tile.column;
    const RemapTile *tiles      = (const RemapTile *)map + plane.first_tile + first_of_cell;

    shared.source   = find_source(frame, layer, plane.index, plane);
    shared.view     = remap_view_tile(map, tiles, pass.w, pass.h, tile.column, tile.row);
    shared.is_first = !plane.index;
    shared.place    = Staging<F>::find_place(frame, plane, is_lowest);
}

/** All threads of the block call this. @param p,is_lowest as mix_run() gives them */
template <int Taps, typename F>
REMAP_INLINE void prepare_plane(Averaging<F> &shared, const RemapCUDAFrame &frame,
                                const BlockTile &tile, int layer, int p, bool is_lowest)
{
    typedef Packed<int, 4> Words;
    const int first = frame.passes[tile.pass].planes[p].first_findings;
    const RemapCUDAFindings *found = &frame.layers[layer].findings[first + tile.index];
    const unsigned thread = find_thread();

    __syncthreads();
    if (thread < sizeof(*found) / sizeof(Words))
        ((Words *)&shared)[thread] = ((const Words *)found)[thread];
    if (!thread)
        describe_plane(shared, frame, tile, layer, p, is_lowest);
    if (threadIdx.y == 1)
        find_weights(shared, ((const TileFindings *)found)->footprint);
    __syncthreads();
    if (shared.nb_pieces <= 1)
        return;

    const int index = find_thread() + 1;

    if (index < shared.nb_pieces)
        fit_piece(shared.pieces[index], shared.nodes[index], shared.view, shared.footprint, index,
                  shared.source.w, shared.source.h, (Taps - 1) / 2);
    __syncthreads();
}

#endif /* AVFILTER_REMAP_CUDA_PREPARE_CUH */
