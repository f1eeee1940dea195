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
 * The passes over a tile's points that fit_steps.h asks for, on the GPU.
 *
 * Each thread does one column, and leaves what it finds in shared memory. After a barrier, one
 * thread joins what all the tile's columns have found.
 */

#ifndef AVFILTER_REMAP_CUDA_FIT_PASSES_CUH
#define AVFILTER_REMAP_CUDA_FIT_PASSES_CUH

#include "../compile/fit_steps.h"

#include "positions.cuh"

struct alignas(8)  AlignedPoint : RemapPoint {};
struct alignas(16) AlignedRange : RemapRange {};

/** Field by field, this is one vector load. A whole copy would be a 64-bit number to take apart. */
REMAP_INLINE RemapPoint get_point(const AlignedPoint &src)
{
    return RemapPoint{ { src.pos[0], src.pos[1] } };
}

REMAP_INLINE void put_point(AlignedPoint &dst, const RemapPoint &point)
{
    dst.pos[0] = point.pos[0];
    dst.pos[1] = point.pos[1];
}

/** What the threads of a tile share. */
struct TileState {
    AlignedPoint points[REMAP_TILE_H][REMAP_TILE_W];

    /* What each column has found. */
    AlignedRange ranges[REMAP_TILE_W];  ///< of its points, and later of their errors
    short counts[REMAP_TILE_W];         ///< of its points that are not outside
    int flags[REMAP_TILE_W];            ///< its fractions, and later what write_deltas() finds

    RemapFit fit;
    int pass;           ///< the next enum RemapPass
    int index;          ///< of the tile in the map
};

/** In TileState.flags, above any magnitude. */
#define FLAG_LEAKS (1 << 30)

REMAP_INLINE AlignedRange empty_range()
{
    AlignedRange range;

    range.min[0] = range.min[1] =  0x7FFFFFFF;
    range.max[0] = range.max[1] = -0x7FFFFFFF - 1;
    return range;
}

REMAP_INLINE void join_range(RemapRange &range, const AlignedRange &other)
{
    REMAP_UNROLL
    for (int c = 0; c < 2; c++) {
        range.min[c] = remap_min(range.min[c], other.min[c]);
        range.max[c] = remap_max(range.max[c], other.max[c]);
    }
}

REMAP_INLINE void find_bounds(TileState &t, int x)
{
    AlignedRange range = empty_range();
    int count = 0, fractions = 0;

#pragma unroll 4
    for (int y = 0; y < REMAP_TILE_H; y++) {
        const RemapPoint point = get_point(t.points[y][x]);

        if (remap_is_outside(&point))
            continue;
        remap_extend_range(&range, point.pos[0], point.pos[1]);
        fractions |= point.pos[0] | point.pos[1];
        count++;
    }
    t.ranges[x] = range;
    t.counts[x] = count;
    t.flags[x]  = fractions;
}

REMAP_INLINE void join_bounds(TileState &t)
{
    RemapBounds b = { empty_range(), 0, 0 };
    int left = 0, right = REMAP_TILE_W - 1;

#pragma unroll 4
    for (int x = 0; x < REMAP_TILE_W; x++) {
        join_range(b.range, t.ranges[x]);
        b.count     += t.counts[x];
        b.fractions |= t.flags[x];
    }
    b.fractions &= REMAP_POINT_ONE - 1;

    while (b.count && !t.counts[left])
        left++;
    while (b.count && !t.counts[right])
        right--;
    t.fit.bounds = b;
    t.fit.left   = left;
    t.fit.right  = right;
}

/**
 * Find by how much the polynomial exceeds the points, in its own unit. join_errors() turns that
 * into the errors. It wraps around at 2048 pixels, but a tile that is so far off ends up raw.
 */
REMAP_INLINE void find_errors(TileState &t, int x)
{
    const RemapTile &tile = t.fit.tile;
    Column<REMAP_POLY_BITS> column(tile.poly, x, 0);
    AlignedRange range = empty_range();
    int at[2];
    const auto measure = [&](const RemapPoint &point) {
        remap_extend_range(&range, at[0] + point.pos[0] * (unsigned)-REMAP_POINT_UNIT,
                                   at[1] + point.pos[1] * (unsigned)-REMAP_POINT_UNIT);
    };

    column.value[0] += (unsigned)tile.origin[0] << REMAP_POLY_BITS;
    column.value[1] += (unsigned)tile.origin[1] << REMAP_POLY_BITS;
    if (t.counts[x] == REMAP_TILE_H) {
#pragma unroll 8
        for (int y = 0; y < REMAP_TILE_H; y++) {
            column.next(at);
            measure(get_point(t.points[y][x]));
        }
    } else {
        REMAP_ROLLED
        for (int y = 0; y < REMAP_TILE_H; y++) {
            const RemapPoint point = get_point(t.points[y][x]);

            column.next(at);
            if (!remap_is_outside(&point))
                measure(point);
        }
    }
    t.ranges[x] = range;
}

REMAP_INLINE RemapRange join_errors(const TileState &t)
{
    RemapRange excess = empty_range(), errors;

#pragma unroll 4
    for (int x = 0; x < REMAP_TILE_W; x++)
        join_range(excess, t.ranges[x]);
    REMAP_UNROLL
    for (int c = 0; c < 2; c++) {
        errors.min[c] = -(excess.max[c] >> (REMAP_POLY_BITS - REMAP_POINT_BITS));
        errors.max[c] = -(excess.min[c] >> (REMAP_POLY_BITS - REMAP_POINT_BITS));
    }
    return errors;
}

/** Also find the column's magnitudes, and whether it leaks. */
REMAP_INLINE void write_deltas(unsigned char *data, TileState &t, int x)
{
    const RemapFit &f = t.fit;
    const int h = f.h, bits = f.bits;
    const int origin[2] = { f.tile.origin[0] * (1 << bits), f.tile.origin[1] * (1 << bits) };
    Column<REMAP_POLY_BITS> column(f.tile.poly, x, 0);
    unsigned short *dst = (unsigned short *)data + x;
    int flags = 0;

    REMAP_ROLLED
    for (int y = 0; y < h; y++, dst += REMAP_TILE_W) {
        const RemapPoint point = get_point(t.points[y][x]);
        int dx = REMAP_DELTA_OUTSIDE, dy = 0, at[2];

        column.next(at);
        at[0] = origin[0] + (at[0] >> (REMAP_POLY_BITS - bits));
        at[1] = origin[1] + (at[1] >> (REMAP_POLY_BITS - bits));
        if (!remap_is_outside(&point)) {
            dx     = remap_round_point(point.pos[0], bits) - at[0];
            dy     = remap_round_point(point.pos[1], bits) - at[1];
            flags |= remap_abs(dx) | remap_abs(dy);
        } else if (x < f.w && remap_fit_leaks(&f, at[0], at[1])) {
            flags |= FLAG_LEAKS;
        }
        *dst = (dx & 0xFF) | (unsigned)dy << 8;
    }
    t.flags[x] = flags;
}

REMAP_INLINE int join_flags(const TileState &t)
{
    int flags = 0;

#pragma unroll 8
    for (int x = 0; x < REMAP_TILE_W; x++)
        flags |= t.flags[x];
    return flags;
}

REMAP_INLINE void write_raw(unsigned char *data, const TileState &t, int x)
{
    const int h = t.fit.h, bits = t.fit.bits;
    AlignedPoint *dst = (AlignedPoint *)data + x;

    REMAP_ROLLED
    for (int y = 0; y < h; y++, dst += REMAP_TILE_W) {
        RemapPoint point = get_point(t.points[y][x]);

        if (!remap_is_outside(&point)) {
            point.pos[0] = remap_round_point(point.pos[0], bits);
            point.pos[1] = remap_round_point(point.pos[1], bits);
        }
        put_point(*dst, point);
    }
}

#endif /* AVFILTER_REMAP_CUDA_FIT_PASSES_CUH */
