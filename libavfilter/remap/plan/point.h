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
 * Points: positions in the source, as the map compiler holds them. For both C and CUDA.
 */

#ifndef AVFILTER_REMAP_PLAN_POINT_H
#define AVFILTER_REMAP_PLAN_POINT_H

#include "tile.h"

/** Fractional bits of a RemapPoint. */
#define REMAP_POINT_BITS 12
#define REMAP_POINT_ONE  (1 << REMAP_POINT_BITS)

/** How far a polynomial may be off. Rounding to REMAP_FRAC_BITS adds up to half as much again. */
#define REMAP_TOLERANCE (REMAP_POINT_ONE / 128)

/** How far apart a polynomial's positions may be. It has 11 integer bits and a sign. */
#define REMAP_MAX_DISTANCE (1024 * REMAP_POINT_ONE)

/** Neighbors that are farther apart in the source lie on two sides of a seam. */
#define REMAP_SEAM_DISTANCE (16 * REMAP_POINT_ONE)

typedef struct RemapPoint {
    /** In the source. Both are REMAP_OUTSIDE if the sample is to be filled. */
    int pos[2];
} RemapPoint;

/* Assembly knows the layout of the structures below. */

typedef struct RemapRange {
    int min[2], max[2];
} RemapRange;

/** Of the points that are not outside. If there are none, only count is valid. */
typedef struct RemapBounds {
    RemapRange range;
    int count;
    int fractions;      ///< nonzero unless all are whole numbers
} RemapBounds;

REMAP_INLINE int remap_is_outside(const RemapPoint *point)
{
    return point->pos[0] == REMAP_OUTSIDE;
}

/** Round a point's coordinate to that many fractional bits. */
REMAP_INLINE int remap_round_point(int pos, int bits)
{
    return (pos + (REMAP_POINT_ONE >> bits >> 1)) >> (REMAP_POINT_BITS - bits);
}

REMAP_INLINE RemapPoint remap_outside_point(void)
{
    const RemapPoint point = { { REMAP_OUTSIDE, REMAP_OUTSIDE } };

    return point;
}

REMAP_INLINE void remap_extend_range(RemapRange *range, int x, int y)
{
    range->min[0] = remap_min(range->min[0], x);
    range->min[1] = remap_min(range->min[1], y);
    range->max[0] = remap_max(range->max[0], x);
    range->max[1] = remap_max(range->max[1], y);
}

REMAP_INLINE void remap_clear_tile(RemapTile *tile, unsigned short type, unsigned short inside)
{
    const RemapTile empty = { { 0, 0 }, { { 0 } }, 0, type, inside };

    *tile = empty;
}

/** The tile's position, not relative to its origin. */
REMAP_INLINE int remap_predict(const RemapTile *tile, int c, int x, int y, int bits)
{
    return tile->origin[c] * (1 << bits) + remap_poly(tile->poly[c], x, y, bits);
}

/** How much of the source can be addressed, along x (0) or y (1). */
REMAP_INLINE int remap_source_size(const RemapGeometry *g, int c)
{
    return remap_min(c ? g->src_size[1] : g->src_size[0], REMAP_MAX_SIZE);
}

/** The positions that are not outside the source, in pixels. The assembly relies on this order. */
typedef struct RemapLimits {
    float min[2];   ///< the lowest x and y
    float end[2];   ///< the first that are outside again
} RemapLimits;

REMAP_INLINE void remap_find_limits(RemapLimits *limits, const RemapGeometry *g)
{
    /* Positions this far outside still have weight on the source. */
    const float reach = g->border != REMAP_BORDER_FILL ? 0 : g->bits ? 1 + g->margin : 0.5f;

    for (int c = 0; c < 2; c++) {
        limits->min[c] = reach < 1 ? -reach : 1.0f / REMAP_POINT_ONE - reach;
        limits->end[c] = remap_source_size(g, c) - 1 + reach;
    }
}

REMAP_INLINE RemapPoint remap_quantize(float x, float y, const RemapLimits *limits)
{
    RemapPoint point = remap_outside_point();

    /* NaN fails the comparisons. */
    if (x >= limits->min[0] && x < limits->end[0] && y >= limits->min[1] && y < limits->end[1]) {
        point.pos[0] = (int)(x * REMAP_POINT_ONE);
        point.pos[1] = (int)(y * REMAP_POINT_ONE);
    }
    return point;
}

/** The border that the compiler folds positions by. They go over no pole, which only taps do. */
REMAP_INLINE int remap_position_border(const RemapGeometry *g, int c)
{
    return remap_axis_border(remap_min(g->border, REMAP_BORDER_RING), c);
}

/** A clamped position stops this far from the outermost pixel, which all its taps then read. */
REMAP_INLINE int remap_clamp_distance(const RemapGeometry *g)
{
    return 2 + 2 * g->margin + g->overhang;
}

/**
 * Apply the border to a finite x (0) or y (1), and make it the coordinate of a point.
 * Interpolation is symmetric, so this gives the same samples, and keeps chroma with luma.
 */
REMAP_INLINE int remap_fold_coordinate(float pos, const RemapGeometry *g, int c)
{
    const int size    = remap_source_size(g, c), border = remap_position_border(g, c);
    const int start   = border == REMAP_BORDER_MIRROR ? 0 : -REMAP_POINT_ONE / 2;
    const int length  = size - (border == REMAP_BORDER_MIRROR);
    const int period  = border == REMAP_BORDER_WRAP ? length : 2 * length;
    const int clamped = border == REMAP_BORDER_CLAMP || !length;
    /* The other borders need a limit too. That far out, a float's steps are 128 pixels. */
    const int reach   = clamped ? remap_clamp_distance(g) : 1 << 30;
    const float low   = (float)-reach, high = (float)(size - 1 + reach);
    int whole, fraction;

    pos      = pos < low ? low : pos > high ? high : pos;
    whole    = remap_roundf(pos);
    fraction = remap_floorf(remap_mulf(pos - (float)whole, REMAP_POINT_ONE));
    if (clamped)
        return whole * REMAP_POINT_ONE + fraction;

    /* From here on, the two count from the start of a period. */
    fraction -= start;
    whole    += fraction >> REMAP_POINT_BITS;
    fraction &= REMAP_POINT_ONE - 1;
    whole    %= period;
    if (whole < 0 || (border != REMAP_BORDER_WRAP && !whole && !fraction))
        whole += period;
    if (whole < length)
        return start + whole * REMAP_POINT_ONE + fraction;

    /* Ties between two pixels go up, which in a reflection is down. */
    fraction += g->bits ? 0 : REMAP_POINT_ONE / 1024;
    return start + (period - whole) * REMAP_POINT_ONE - fraction;
}

/** For a position beyond the limits: find the one near the source that the border makes of it. */
REMAP_INLINE RemapPoint remap_fold_point(float x, float y, const RemapGeometry *g)
{
    RemapPoint point = remap_outside_point();

    if (g->border == REMAP_BORDER_FILL || !remap_is_finite(x) || !remap_is_finite(y))
        return point;
    /* Unrolled, a kernel would hold the constants of both axes in its registers. */
    REMAP_ROLLED
    for (int c = 0; c < 2; c++) {
        point.pos[0] = point.pos[1];
        point.pos[1] = remap_fold_coordinate(c ? y : x, g, c);
    }
    return point;
}

#endif /* AVFILTER_REMAP_PLAN_POINT_H */
