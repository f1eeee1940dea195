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
 * Work out once for a block how one plane of its tile is averaged. See footprint.h and piece.h.
 */

#ifndef AVFILTER_REMAP_CUDA_PREPARE_CUH
#define AVFILTER_REMAP_CUDA_PREPARE_CUH

#include "lattice.cuh"
#include "reduce.cuh"

#define MAX_PIECES (4 * 4)

/**
 * A piece is averaged in bands: as many rows of pixels as there is room for the column sums of.
 * A task is to weigh one column of its lattice, all the way down a band. But a few last columns
 * would keep a warp for as long as 32, so in those a task is one pixel.
 */
struct alignas(16) FittedPiece : RemapPiece {
    int is_fitted;
    int is_inside;      ///< every tap of every subsample lies in the source
    int width;          ///< of its lattice
    int band;           ///< the most rows in one
    int nb_whole;       ///< columns that are one task
    int nb_tasks;
    unsigned excess[2][REMAP_NB_TERMS];     ///< from remap_subtract_piece()
};

/** What the threads of a block share. Keeping it here keeps it out of their registers. */
template <typename F>
struct Averaging {
    /** There is room for a whole tile up to a density of 3. */
    static const int MaxSums = ((REMAP_TILE_W - 1) * 3 + 5) * REMAP_TILE_H;

    Source source;
    RemapFootprint footprint;
    RemapTileView view;
    int is_first;       ///< it is the source's first plane
    int place;          ///< the plane of the staging that is to have the pixels
    int type, is_inside;    ///< of the tile
    int nb_pieces;      ///< 0 if it does not shrink, or is reduced
    int is_reduced;     ///< it is taken from a miniature
    RemapReduction reduction;

    FittedPiece pieces[MAX_PIECES];
    unsigned short across[REMAP_MAX_SPAN];
    DownWeights down[REMAP_MAX_SPAN + REMAP_MAX_DENSITY];
    union {
        int nodes[MAX_PIECES][2][REMAP_NB_NODES];
        typename ColumnSum<typename F::Others>::Stored sums[MaxSums];
    };
};

/** How many subsamples a piece's lattice has along x (0) or y (1). */
REMAP_INLINE int count_subsamples(const RemapPiece &piece, const RemapFootprint &f, int axis)
{
    return (piece.size[axis] - 1) * f.density[axis] + 2 * f.radius[axis] + 1;
}

/** Fit the piece that has an index, if there is one. @param margin as in Sampler */
template <typename F>
REMAP_INLINE void fit_piece(Averaging<F> &shared, unsigned index, int margin)
{
    const RemapTileView &view = shared.view;
    const RemapFootprint &f   = shared.footprint;
    FittedPiece &piece        = shared.pieces[index];
    int size[2];

    remap_find_piece_size(size, &view, &f);

    const unsigned columns = (view.size[0] + size[0] - 1) / size[0];
    const unsigned rows    = (view.size[1] + size[1] - 1) / size[1];

    if (!index)
        shared.nb_pieces = columns * rows;
    if (index >= columns * rows)
        return;
    piece.is_fitted = remap_fit_piece(&piece, shared.nodes[index], &view, &f, size,
                                      index % columns * size[0], index / columns * size[1]);
    piece.is_inside = piece.is_fitted;
    piece.width     = count_subsamples(piece, f, 0);
    piece.band      = Averaging<F>::MaxSums / piece.width;
    piece.nb_whole  = piece.width % REMAP_TILE_W <= 4 ? piece.width & -REMAP_TILE_W : piece.width;
    piece.nb_tasks  = !piece.is_fitted ? 0 :
                      piece.nb_whole + (piece.width - piece.nb_whole) * REMAP_TILE_H;

#pragma unroll 1
    for (int c = 0; c < 2 && piece.is_fitted; c++) {
        long long range[2];

        remap_forget_loads();
        remap_subtract_piece(piece.excess[c], view.tile, &piece, &f, c);
        remap_bound_poly(range, piece.poly[c], piece.width, count_subsamples(piece, f, 1));
        piece.is_inside &= remap_is_inside(range, piece.origin[c], margin,
                                           c ? shared.source.h : shared.source.w);
    }
}

/** Find the weight of the subsample that has an index along each axis, if there is one. */
template <typename F>
REMAP_INLINE void find_weights(Averaging<F> &shared, int index)
{
    const RemapFootprint &f = shared.footprint;

    if (index <= 2 * f.radius[0])
        shared.across[index] = remap_span_weight(&f, 0, index);
    if (index <= 2 * f.radius[1]) {
        const unsigned weight = remap_span_weight(&f, 1, index);

        shared.down[index].own                  = weight;
        shared.down[index + f.density[1]].below = weight;
        if (index < f.density[1])
            shared.down[index].below = 0;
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
    const RemapTileView view    = remap_view_tile(map, tiles, pass.w, pass.h,
                                                  tile.column, tile.row);

    shared.source    = find_source(frame, layer, plane.index, plane);
    shared.footprint = frame.layers[layer].footprints[plane.first_footprint + tile.index];
    shared.view      = view;
    shared.is_first  = !plane.index;
    shared.place     = Staging<F>::find_place(frame, plane, is_lowest);
    shared.type      = view.tile->type;
    shared.is_inside = view.tile->inside;
    shared.nb_pieces = 0;

    const RemapFootprint &f = shared.footprint;
    const RemapGrid grid    = { pass.w, pass.h, shared.source.w, shared.source.h };

    shared.is_reduced = f.radius[0] | f.radius[1] &&
                        remap_find_reduction(&shared.reduction, &f, &view, &grid,
                                             shared.source.border);
    /* It has no lattice. Saying so spares every thread a second test. */
    if (shared.is_reduced)
        shared.footprint.radius[0] = shared.footprint.radius[1] = 0;
}

/** All threads of the block call this. @param p,is_lowest as mix_run() gives them */
template <int Taps, typename F>
REMAP_INLINE void prepare_plane(Averaging<F> &shared, const RemapCUDAFrame &frame,
                                const BlockTile &tile, int layer, int p, bool is_lowest)
{
    __syncthreads();
    if (!find_thread())
        describe_plane(shared, frame, tile, layer, p, is_lowest);
    __syncthreads();
    if (!(shared.footprint.radius[0] | shared.footprint.radius[1]))
        return;

    const int thread = find_thread();

    if (thread < MAX_PIECES)
        fit_piece(shared, thread, (Taps - 1) / 2);
    find_weights(shared, thread);
    __syncthreads();
}

#endif /* AVFILTER_REMAP_CUDA_PREPARE_CUH */
