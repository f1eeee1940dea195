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
 * Turn the source positions of one tile into a RemapTile. For both C and CUDA.
 *
 * The file that includes this defines the structure FitInput, with the numbers that
 * RemapFitInput has. It also defines point_at(), and the loops over all points:
 * find_bounds(), find_errors(), write_deltas() and write_raw(). See RemapMapDSPContext.
 */

#ifndef AVFILTER_REMAP_COMPILE_FIT_TEMPLATE_H
#define AVFILTER_REMAP_COMPILE_FIT_TEMPLATE_H

#include "point.h"

#define NB_NODES 4

/** Of the points that a polynomial is fitted to. */
typedef struct Moments {
    long long shape[5][5];    ///< [i][j] is the sum of x^i * y^j
    long long sums[2][3][3];  ///< the same, weighted with each coordinate from the origin
} Moments;

/** @param complete the tile has its full size, and no point is outside */
REMAP_INLINE void add_up(Moments *s, const RemapTile *tile, const FitInput *in, int complete)
{
    /* A fit to these Chebyshev nodes alone has nearly the least largest error. */
    const unsigned char nodes_x[NB_NODES] = { 1, 10, 21, 30 };
    const unsigned char nodes_y[NB_NODES] = { 1,  5, 10, 14 };

    for (int row = 0; row < (complete ? NB_NODES : in->h); row++) {
        const int y = complete ? nodes_y[row] : row;
        long long shape[5] = { 0 }, sums[2][3] = { { 0 } };

        for (int column = 0; column < (complete ? NB_NODES : in->w); column++) {
            const int x = complete ? nodes_x[column] : column, xx = x * x;
            const RemapPoint *point = point_at(in, x, y);

            if (remap_is_outside(point))
                continue;
            shape[0] += 1;
            shape[1] += x;
            shape[2] += xx;
            shape[3] += xx * x;
            shape[4] += xx * xx;
            for (int c = 0; c < 2; c++) {
                const long long pos = point->pos[c] - tile->origin[c] * REMAP_POINT_ONE;

                sums[c][0] += pos;
                sums[c][1] += pos * x;
                sums[c][2] += pos * xx;
            }
        }

        for (int j = 0, power = 1; j < 5; j++, power *= y) {
            for (int i = 0; i + j < 5; i++)
                s->shape[i][j] += shape[i] * power;
            for (int i = 0; i + j < 3; i++) {
                s->sums[0][i][j] += sums[0][i] * power;
                s->sums[1][i][j] += sums[1][i] * power;
            }
        }
    }
}

/** Least squares. A term that the samples do not determine is left at zero. */
REMAP_INLINE void solve(RemapTile *tile, const Moments *s)
{
    const unsigned char power_x[REMAP_NB_TERMS] = { 0, 1, 0, 2, 1, 0 };
    const unsigned char power_y[REMAP_NB_TERMS] = { 0, 0, 1, 0, 1, 2 };
    double m[REMAP_NB_TERMS][REMAP_NB_TERMS + 2];
    int determined[REMAP_NB_TERMS];

    for (int i = 0; i < REMAP_NB_TERMS; i++) {
        const int px = power_x[i], py = power_y[i];

        for (int j = 0; j < REMAP_NB_TERMS; j++)
            m[i][j] = s->shape[px + power_x[j]][py + power_y[j]];
        for (int c = 0; c < 2; c++)
            m[i][REMAP_NB_TERMS + c] = s->sums[c][px][py];
    }

    for (int i = 0; i < REMAP_NB_TERMS; i++) {
        determined[i] = m[i][i] > 1e-3;
        for (int j = 0; determined[i] && j < REMAP_NB_TERMS; j++) {
            const double factor = m[j][i] / m[i][i];

            for (int k = i; j != i && k < REMAP_NB_TERMS + 2; k++)
                m[j][k] -= remap_mul(factor, m[i][k]);
        }
    }

    for (int i = 0; i < REMAP_NB_TERMS; i++)
        for (int c = 0; determined[i] && c < 2; c++)
            tile->poly[c][i] = remap_round(m[i][REMAP_NB_TERMS + c] / m[i][i] *
                                           (1 << (REMAP_POLY_BITS - REMAP_POINT_BITS)));
}

/**
 * Shift the polynomials so that they round when truncated.
 *
 * @return whether they are within the tolerance
 */
REMAP_INLINE int center(RemapTile *tile, const FitInput *in)
{
    RemapRange e;
    int accurate;

    find_errors(in, &e, tile);
    accurate = remap_max(e.max[0] - e.min[0], e.max[1] - e.min[1]) < 2 * REMAP_TOLERANCE;

    for (int c = 0; c < 2; c++) {
        /* Erring only upwards sends all ties between two pixels the same way. */
        const unsigned shift = accurate && !in->bits ? e.max[c] : (e.min[c] + e.max[c]) / 2;

        tile->poly[c][REMAP_1] += shift << (REMAP_POLY_BITS - REMAP_POINT_BITS);
        tile->poly[c][REMAP_1] += 1 << (REMAP_POLY_BITS - in->bits - 1);
    }
    return accurate;
}

/** Whether a position, with in->bits of fraction, has no weight on the source. */
REMAP_INLINE int misses_source(const FitInput *in, const int pos[2])
{
    for (int c = 0; c < 2 && in->border == REMAP_BORDER_FILL; c++)
        if (pos[c] <= -((1 + in->margin) << in->bits) || pos[c] >> in->bits >= in->src_size[c] + in->margin)
            return 1;
    return 0;
}

/** Whether the polynomial leads into the source where a point is outside. */
REMAP_INLINE int fills_too_little(const RemapTile *tile, const FitInput *in)
{
    const int bits = in->bits;

    for (int y = 0; y < in->h; y++) {
        for (int x = 0; x < in->w; x++) {
            int pos[2];

            if (!remap_is_outside(point_at(in, x, y)))
                continue;
            for (int c = 0; c < 2; c++)
                pos[c] = remap_predict(tile, c, x, y, bits);
            if (!misses_source(in, pos))
                return 1;
        }
    }
    return 0;
}

/**
 * For nearest sampling of whole numbers, in a complete tile. The corrections make those
 * exact with any polynomial that is not far off, so this one only goes through three corners.
 */
REMAP_INLINE void fit_roughly(RemapTile *tile, const FitInput *in)
{
    const int unit = 1 << (REMAP_POLY_BITS - REMAP_POINT_BITS);

    for (int c = 0; c < 2; c++) {
        const int first = point_at(in, 0, 0)->pos[c];

        tile->poly[c][REMAP_1] = (first - tile->origin[c] * REMAP_POINT_ONE + REMAP_POINT_ONE / 2) * unit;
        tile->poly[c][REMAP_X] = (point_at(in, REMAP_TILE_W - 1, 0)->pos[c] - first) * unit / (REMAP_TILE_W - 1);
        tile->poly[c][REMAP_Y] = (point_at(in, 0, REMAP_TILE_H - 1)->pos[c] - first) * unit / (REMAP_TILE_H - 1);
    }
}

/** Fit the polynomial, write any corrections, and return the type that they call for. */
REMAP_INLINE int fit(RemapTile *tile, const FitInput *in, const RemapBounds *b)
{
    const RemapRange *range = &b->range;
    const int complete = b->count == REMAP_TILE_W * REMAP_TILE_H;
    int magnitudes, holes = 0;

    for (int c = 0; c < 2; c++) {
        if (range->max[c] - range->min[c] >= REMAP_MAX_DISTANCE)
            return REMAP_TILE_RAW;
        tile->origin[c] = range->min[c] >> REMAP_POINT_BITS;
    }

    if (complete && !b->fractions && !in->bits) {
        fit_roughly(tile, in);
    } else {
        Moments moments = { { { 0 } }, { { { 0 } } } };
        int accurate;

        add_up(&moments, tile, in, complete);
        solve(tile, &moments);
        accurate = center(tile, in) && b->fractions;
        holes    = b->count < in->w * in->h && fills_too_little(tile, in);
        if (accurate && !holes)
            return REMAP_TILE_SMOOTH;
    }

    magnitudes = write_deltas(in, tile);
    return magnitudes > 127 ? REMAP_TILE_RAW : magnitudes || holes ? REMAP_TILE_DELTA : REMAP_TILE_SMOOTH;
}

/** @param slack how far the stored positions may be from the points, before rounding */
REMAP_INLINE int is_inside(const RemapBounds *b, const FitInput *in, int slack)
{
    for (int c = 0; c < 2; c++) {
        const int first = remap_round_point(b->range.min[c] - slack, in->bits) >> in->bits;
        const int last  = remap_round_point(b->range.max[c] + slack, in->bits) >> in->bits;

        if (first < in->margin || last + !!in->bits + in->margin >= in->src_size[c])
            return 0;
    }
    return b->count == in->w * in->h;
}

/**
 * Find the smallest description of a tile.
 *
 * If all positions are whole numbers, it gives them exactly. Otherwise each is off
 * by less than 1/64 pixel or, with nearest sampling, raised by at most that much
 * before it is rounded.
 *
 * @param tile everything but the offset is set
 * @return the size of a row of the tile's data
 */
REMAP_INLINE int fit_tile(RemapTile *tile, const FitInput *in)
{
    const RemapTile empty = { { 0, 0 }, { { 0 } }, 0, REMAP_TILE_FILL, 0 };
    int row_size = 0;
    RemapBounds b;

    *tile = empty;
    find_bounds(in, &b);
    if (!b.count)
        return 0;

    tile->type = fit(tile, in, &b);
    if (tile->type == REMAP_TILE_RAW) {
        *tile      = empty;
        tile->type = REMAP_TILE_RAW;
        write_raw(in);
        row_size = 2 * REMAP_TILE_W * sizeof(int);
    } else if (tile->type == REMAP_TILE_DELTA) {
        row_size = 2 * REMAP_TILE_W;
    }
    tile->inside = is_inside(&b, in, !row_size && b.fractions ? 2 * REMAP_TOLERANCE : 0);
    return row_size;
}

#endif /* AVFILTER_REMAP_COMPILE_FIT_TEMPLATE_H */
