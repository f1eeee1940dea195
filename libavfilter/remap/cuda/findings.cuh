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
 * What the survey finds out about one plane of a tile, in one layer. See footprint.h and piece.h.
 *
 * This is work for one thread, while the others of a block would wait. So it is done for many
 * tiles at once, and kept for as long as the maps stay.
 */

#ifndef AVFILTER_REMAP_CUDA_FINDINGS_CUH
#define AVFILTER_REMAP_CUDA_FINDINGS_CUH

#include "../plan/miniature.h"
#include "../plan/piece.h"

#include "params.h"
#include "ptx.cuh"

/** How many column sums a block has room for. That is a whole tile up to a density of 3. */
#define MAX_SUMS (((REMAP_TILE_W - 1) * 3 + 5) * REMAP_TILE_H)
/** The most columns of a lattice that are left over. */
#define MAX_LEFT_OVER 4

/**
 * A piece is averaged in bands: as many rows of pixels as there is room for the column sums of.
 * The columns of its lattice come in groups, with one for each thread of a warp. But a few last
 * ones would keep a warp for as long as a whole group, so they are left over.
 */
struct alignas(16) FittedPiece : RemapPiece {
    int is_fitted;
    int is_inside;      ///< every tap of every subsample lies in the source
    int width;          ///< of its lattice
    int band;           ///< the most rows in one
    int nb_groups;
    int nb_left_over;
    unsigned excess[2][REMAP_NB_TERMS];     ///< from remap_subtract_piece()
};

struct alignas(16) TileFindings {
    RemapFootprint footprint;
    int type, is_inside;    ///< of the tile
    int nb_pieces;          ///< 0 if it does not shrink, or is reduced
    int is_reduced;         ///< it is taken from a miniature
    RemapReduction reduction;
};

/** Most tiles are one piece. A block fits any further ones itself, side by side. */
template <int Pieces>
struct Findings : TileFindings {
    FittedPiece pieces[Pieces];
};

static_assert(sizeof(Findings<1>) == sizeof(RemapCUDAFindings), "the host reserves that much");

/** How many subsamples a piece's lattice has along x (0) or y (1). */
REMAP_INLINE int count_subsamples(const RemapPiece &piece, const RemapFootprint &f, int axis)
{
    return (piece.size[axis] - 1) * f.density[axis] + 2 * f.radius[axis] + 1;
}

/**
 * Fit the piece that has an index.
 *
 * @param nodes  room to work in
 * @param w,h    of the source
 * @param margin as in RemapGeometry
 * @return how many pieces the tile has
 */
REMAP_INLINE int fit_piece(FittedPiece &piece, int nodes[2][REMAP_NB_NODES],
                           const RemapTileView &view, const RemapFootprint &f, unsigned index,
                           int w, int h, int margin)
{
    int size[2];

    remap_find_piece_size(size, &view, &f);

    const unsigned columns = (view.size[0] + size[0] - 1) / size[0];
    const unsigned rows    = (view.size[1] + size[1] - 1) / size[1];

    piece.is_fitted = remap_fit_piece(&piece, nodes, &view, &f, size,
                                      index % columns * size[0], index / columns * size[1]);
    piece.is_inside = piece.is_fitted;
    piece.width     = count_subsamples(piece, f, 0);
    piece.band      = MAX_SUMS / piece.width;

    const int beyond = piece.width % REMAP_TILE_W;

    piece.nb_left_over = beyond <= MAX_LEFT_OVER ? beyond : 0;
    piece.nb_groups    = piece.width / REMAP_TILE_W + (beyond > MAX_LEFT_OVER);
    if (!piece.is_fitted)
        piece.nb_left_over = piece.nb_groups = 0;

#pragma unroll 1
    for (int c = 0; c < 2 && piece.is_fitted; c++) {
        long long range[2];

        remap_forget_loads();
        remap_subtract_piece(piece.excess[c], view.tile, &piece, &f, c);
        remap_bound_poly(range, piece.poly[c], piece.width, count_subsamples(piece, f, 1));
        piece.is_inside &= remap_is_inside(range, piece.origin[c], margin, c ? h : w);
    }
    return columns * rows;
}

#endif /* AVFILTER_REMAP_CUDA_FINDINGS_CUH */
