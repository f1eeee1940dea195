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
 * Average the tiles that shrink, over what the first kernel has rendered. See footprint.h.
 *
 * A block is a tile of one plane, or some of its rows, and a thread is a pixel.
 */

#ifndef AVFILTER_REMAP_CUDA_SHRINK_CUH
#define AVFILTER_REMAP_CUDA_SHRINK_CUH

#include "../piece.h"

#include "kernels.cuh"

/** What the threads of a block have in common. */
struct Block {
    RemapCUDAGrid grid;     ///< with one plane
    const unsigned char *map;
    RemapFootprint footprint;
    const int (*weights)[REMAP_MAX_SPAN];
};

/** Average the pixel (x, y) of a piece. */
template <typename Layout, int Taps>
REMAP_INLINE unsigned average(const Block &b, const RemapPiece &piece, int x, int y, const int lost[2])
{
    typedef Sampler<Layout, Taps> Source;
    const RemapCUDAPlane &plane = b.grid.planes[0];
    const RemapFootprint &f     = b.footprint;
    const int shift = Layout::Size == 8 ? 0 : b.grid.shift;
    unsigned sums[Layout::Samples] = { 0 }, pixel = 0;

#pragma unroll 1
    for (int j = 0; j <= 2 * f.radius[1]; j++) {
#pragma unroll 1
        for (int i = 0; i <= 2 * f.radius[0]; i++) {
            const unsigned u = x * f.density[0] + i, v = y * f.density[1] + j;
            const int pos[2] = { remap_poly(piece.poly[0], u, v, REMAP_FRAC_BITS),
                                 remap_poly(piece.poly[1], u, v, REMAP_FRAC_BITS) };
            const unsigned subsample = Source::sample(b.grid, plane, b.map, piece.origin, pos);
            const unsigned weight    = b.weights[0][i] * b.weights[1][j];

#pragma unroll
            for (int c = 0; c < Layout::Samples; c++)
                sums[c] += weight * (subsample >> c * Layout::Size & ((1 << Layout::Size) - 1));
        }
    }

#pragma unroll
    for (int c = 0; c < Layout::Samples; c++)
        pixel |= remap_round_average(sums[c], shift) << c * Layout::Size;
    return Source::lerp(b.grid, pixel, plane.fill, plane.fill, plane.fill, lost);
}

/**
 * Each thread takes its subsamples by itself. Those that it shares with its neighbors
 * come from the cache.
 *
 * @param x,y in the tile
 */
template <int Taps, typename Output>
REMAP_INLINE void shrink_pixel(const Block &b, const RemapTileView &view, int border, int x, int y,
                               const Output &output, unsigned index)
{
    const RemapFootprint *f     = &b.footprint;
    const RemapCUDAPlane &plane = b.grid.planes[0];
    RemapPiece piece;
    int pos[2], lost[2], size[2];
    /* The first kernel has filled the others, but for the faint outer lobes of its wider filters. */
    const bool is_mapped = remap_look_up(pos, &view, x, y) &&
                           remap_find_coverage(lost, pos, b.grid.src_w, b.grid.src_h, border);

    if (is_mapped) {
        remap_find_piece_size(size, &view, f);
        if (!remap_fit_piece(&piece, &view, f, size, x & -size[0], y & -size[1]) ||
            !remap_piece_holds(&piece, &view, f, x, y, pos))
            remap_lone_piece(&piece, &view, f, x, y, pos);
    }

#define PUT(Layout) output.template put<Layout>(plane, index, y, !is_mapped ? plane.fill : \
                        average<Layout, Taps>(b, piece, x - piece.start[0], y - piece.start[1], lost))
    FOR_LAYOUT(b.grid, PUT);
#undef PUT
}

/**
 * @param weights in shared memory
 * @param parts   how many blocks share the rows of a tile
 */
template <int Taps>
REMAP_INLINE void shrink_tile(const unsigned char *map, const RemapCUDAGrid &grid, int parts,
                              int (*weights)[REMAP_MAX_SPAN])
{
    const int row = blockIdx.y / parts, left = blockIdx.x * REMAP_TILE_W, top = row * REMAP_TILE_H;

    if (left >= grid.w || top >= grid.h)
        return;

    const RemapTileView view = remap_view_tile(map, (const RemapTile *)map + grid.first_tile, grid.w, grid.h,
                                               blockIdx.x, row);
    const int thread = threadIdx.y * REMAP_TILE_W + threadIdx.x;
    Block b = { grid, map, {}, weights };

    if (!remap_find_footprint(&b.footprint, &view))
        return;
    if (grid.border == REMAP_BORDER_FILL)
        b.grid.border = REMAP_BORDER_CLAMP;

#pragma unroll
    for (int axis = 0; axis < 2; axis++)
        if (thread <= 2 * b.footprint.radius[axis])
            weights[axis][thread] = remap_span_weight(&b.footprint, axis, thread);
    __syncthreads();

#pragma unroll 1
    for (int y = blockIdx.y % parts * REMAP_SHRINK_H + threadIdx.y; y < view.size[1]; y += parts * REMAP_SHRINK_H)
        if ((int)threadIdx.x < view.size[0])
            shrink_pixel<Taps>(b, view, grid.border, threadIdx.x, y, Store(),
                               index_of(grid.planes[0].dst, left + threadIdx.x, top + y));
}

#define SHRINK_KERNEL(method, taps)                                                             \
extern "C" __global__ void remap_shrink_##method(const unsigned char *map, RemapCUDAGrid a,     \
                                                 RemapCUDAGrid b, RemapCUDAGrid c,              \
                                                 RemapCUDAGrid d, int parts)                    \
{                                                                                               \
    __shared__ int weights[2][REMAP_MAX_SPAN];                                                  \
    const RemapCUDAGrid grid = pick_grid<OWN_STEPS>(a, b, c, d);                                \
                                                                                                \
    shrink_tile<taps>(map, grid, parts, weights);                                               \
}

#endif /* AVFILTER_REMAP_CUDA_SHRINK_CUH */
