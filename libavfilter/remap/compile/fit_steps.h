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
 * Decide on the smallest description of one tile's points. For both C and CUDA.
 *
 * The work alternates between a pass over all points, which the CPU and the GPU each do in their
 * own way, and a step from this file, which takes what the pass found and names the next one.
 * The first pass finds the bounds. RemapMapDSPContext says what each pass gives.
 *
 * If all positions are whole numbers, the tile gives them exactly. Otherwise each is off by less
 * than 1/64 pixel or, with nearest sampling, raised by at most that much before it is rounded.
 *
 * A tile's polynomial is the least-squares fit of 16 of its points, the nodes, but for the constant
 * term, which is only near enough for the errors to be measured. No accuracy rests on it: a worse
 * polynomial makes a larger tile. A stride is the distance from one row of points to the next.
 */

#ifndef AVFILTER_REMAP_COMPILE_FIT_STEPS_H
#define AVFILTER_REMAP_COMPILE_FIT_STEPS_H

#include "../plan/point.h"

/** Along x, and along y. */
#define REMAP_NB_NODES 4

/** The lowest bit of a point, in a polynomial. */
#define REMAP_POINT_UNIT (1 << (REMAP_POLY_BITS - REMAP_POINT_BITS))

/** Turn a number in the unit of points into a coefficient. One that is out of range gives 0. */
REMAP_INLINE unsigned remap_to_coefficient(float value)
{
    return fabsf(value) < REMAP_MAX_DISTANCE ? remap_roundf(value * REMAP_POINT_UNIT) : 0;
}

/** Set the constant term of x (0) or y (1), so that the polynomial gives pos at (x, y). */
REMAP_INLINE void remap_anchor_poly(RemapTile *tile, int c, int x, int y, int pos)
{
    unsigned *poly = tile->poly[c];

    poly[REMAP_1] = 0;
    poly[REMAP_1] = (unsigned)(pos - tile->origin[c] * REMAP_POINT_ONE) * REMAP_POINT_UNIT -
                    remap_poly(poly, x, y, REMAP_POLY_BITS);
}

/**
 * Fit a complete tile: one of the full size, with no point outside.
 *
 * The nodes are Chebyshev's, which give nearly the least largest error. In half pixels from the
 * tile's center, they lie at u = +-11 or +-29, and v = +-5 or +-13. There the polynomials
 * 1, u, v, u * v, u * u - 481 and v * v - 97 are orthogonal, so each has its own weighted sum.
 */
REMAP_INLINE void remap_fit_complete(RemapTile *tile, const RemapPoint *points, int stride)
{
    const int uu = 29 * 29 + 11 * 11, vv = 13 * 13 + 5 * 5;
    const int w  = REMAP_TILE_W - 1,  h  = REMAP_TILE_H - 1;

    REMAP_ROLLED
    for (int c = 0; c < 2; c++) {
        const int first = points[0].pos[c];
        int sum_u = 0, sum_v = 0, sum_uu = 0, sum_vv = 0;
        long long sum_uv = 0;
        float xx, xy, yy, x, y;

        REMAP_ROLLED
        for (int j = 0; j < REMAP_NB_NODES; j++) {
            const int v = 8 * j - 13 + (j & 2);
            const RemapPoint *row = points + ((h + v) >> 1) * stride;
            const int outer[2] = { row[1].pos[c]  - first, row[30].pos[c] - first };
            const int inner[2] = { row[10].pos[c] - first, row[21].pos[c] - first };
            const int sum      = outer[0] + outer[1] + inner[0] + inner[1];
            const int by_u     = 29 * (outer[1] - outer[0]) + 11 * (inner[1] - inner[0]);

            sum_u  += by_u;
            sum_v  += sum * v;
            sum_uu += outer[0] + outer[1] - inner[0] - inner[1];
            sum_uv += (long long)by_u * v;
            sum_vv += remap_abs(v) == 13 ? sum : -sum;
        }

        xx = remap_mulf(sum_uu, 0.5f / (29 * 29 - 11 * 11));
        yy = remap_mulf(sum_vv, 0.5f / (13 * 13 -  5 *  5));
        xy = remap_mulf(sum_uv, 1.0f / (uu * vv));
        /* These two divide, so that a slope of whole pixels is exact. */
        x  = sum_u / (4.0f * uu) - remap_mulf(xx, w) - remap_mulf(xy, h / 2.0f);
        y  = sum_v / (4.0f * vv) - remap_mulf(yy, h) - remap_mulf(xy, w / 2.0f);

        tile->poly[c][REMAP_X]  = remap_to_coefficient(x);
        tile->poly[c][REMAP_Y]  = remap_to_coefficient(y);
        tile->poly[c][REMAP_XX] = remap_to_coefficient(xx);
        tile->poly[c][REMAP_XY] = remap_to_coefficient(xy);
        tile->poly[c][REMAP_YY] = remap_to_coefficient(yy);
        remap_anchor_poly(tile, c, 0, 0, first);
    }
}

/** What a least-squares fit needs to know of its nodes. */
typedef struct RemapMoments {
    int shape[5][5];                ///< [i][j] is the sum of x^i * y^j, for i + j up to 4
    float sums[2][REMAP_NB_TERMS];  ///< of each term, weighted with the point's x or y
} RemapMoments;

/** Add a node. Its place (x, y) and its point are taken relative to those of a base node. */
REMAP_INLINE void remap_add_node(RemapMoments *m, int x, int y, const RemapPoint *point,
                                 const RemapPoint *base)
{
    const int xs[5] = { 1, x, x * x, x * x * x, x * x * x * x };
    const int ys[5] = { 1, y, y * y, y * y * y, y * y * y * y };
    const int terms[REMAP_NB_TERMS] = { 1, x, y, x * x, x * y, y * y };

    REMAP_UNROLL
    for (int i = 0; i < 5; i++) {
        REMAP_UNROLL
        for (int j = 0; i + j < 5; j++)
            m->shape[i][j] += xs[i] * ys[j];
    }
    REMAP_UNROLL
    for (int i = 0; i < REMAP_NB_TERMS; i++) {
        m->sums[0][i] += remap_mulf(terms[i], point->pos[0] - base->pos[0]);
        m->sums[1][i] += remap_mulf(terms[i], point->pos[1] - base->pos[1]);
    }
}

/** Replace the sums by the coefficients. A term that the nodes hardly determine gets 0. */
REMAP_INLINE void remap_solve(RemapMoments *m)
{
    const int power_x[REMAP_NB_TERMS] = { 0, 1, 0, 2, 1, 0 };
    const int power_y[REMAP_NB_TERMS] = { 0, 0, 1, 0, 1, 2 };
    /* The normal equations' matrix is L * D * L^T, which is found a row at a time. */
    float lower[REMAP_NB_TERMS][REMAP_NB_TERMS], inverses[REMAP_NB_TERMS];
    float *us = m->sums[0], *vs = m->sums[1];

    REMAP_UNROLL
    for (int i = 0; i < REMAP_NB_TERMS; i++) {
        const float diagonal = m->shape[2 * power_x[i]][2 * power_y[i]];
        float row[REMAP_NB_TERMS], pivot = diagonal;

        REMAP_UNROLL
        for (int j = 0; j < i; j++) {
            row[j] = m->shape[power_x[i] + power_x[j]][power_y[i] + power_y[j]];
            REMAP_UNROLL
            for (int k = 0; k < j; k++)
                row[j] -= remap_mulf(lower[j][k], row[k]);
            lower[i][j] = remap_mulf(row[j], inverses[j]);
            pivot      -= remap_mulf(lower[i][j], row[j]);
            us[i]      -= remap_mulf(lower[i][j], us[j]);
            vs[i]      -= remap_mulf(lower[i][j], vs[j]);
        }
        inverses[i] = pivot > diagonal * 1e-4f ? 1 / pivot : 0;
    }

    REMAP_UNROLL
    for (int i = REMAP_NB_TERMS - 1; i >= 0; i--) {
        us[i] = remap_mulf(us[i], inverses[i]);
        vs[i] = remap_mulf(vs[i], inverses[i]);
        REMAP_UNROLL
        for (int j = i + 1; j < REMAP_NB_TERMS; j++) {
            us[i] -= remap_mulf(lower[j][i], us[j]);
            vs[i] -= remap_mulf(lower[j][i], vs[j]);
        }
    }
}

/** Place node i on the way from first to last: at both ends, and a quarter from each. */
REMAP_INLINE int remap_place_node(int i, int first, int last)
{
    return first + (((last - first) * (i + i / 2) + 2) >> 2);
}

/** Find the first row from y on in which a column's point is not outside, or else h. */
REMAP_INLINE int remap_next_row(const RemapPoint *column, int stride, int y, int h)
{
    while (y < h && remap_is_outside(&column[y * stride]))
        y++;
    return y;
}

/**
 * Fit any other tile, with nodes that are spread over its points that are not outside.
 *
 * @param h           its rows
 * @param left, right the first and the last column that has such a point
 */
REMAP_INLINE void remap_fit_incomplete(RemapTile *tile, const RemapPoint *points, int stride,
                                       int h, int left, int right)
{
    const int base_x = left, base_y = remap_next_row(points + left, stride, 0, h);
    const RemapPoint base = points[base_y * stride + base_x];
    RemapMoments m = { { { 0 } }, { { 0 } } };

    REMAP_ROLLED
    for (int i = 0; i < REMAP_NB_NODES; i++) {
        int x = remap_place_node(i, left, right), top, bottom = h - 1;

        while ((top = remap_next_row(points + x, stride, 0, h)) == h)
            x++;
        while (remap_is_outside(&points[bottom * stride + x]))
            bottom--;

        REMAP_ROLLED
        for (int j = 0; j < REMAP_NB_NODES; j++) {
            const int y = remap_next_row(points + x, stride, remap_place_node(j, top, bottom), h);

            remap_add_node(&m, x - base_x, y - base_y, &points[y * stride + x], &base);
        }
    }
    remap_solve(&m);

    REMAP_UNROLL
    for (int c = 0; c < 2; c++) {
        unsigned *poly = tile->poly[c];

        REMAP_UNROLL
        for (int i = REMAP_X; i < REMAP_NB_TERMS; i++)
            poly[i] = remap_to_coefficient(m.sums[c][i]);
        poly[REMAP_X] -= 2 * base_x * poly[REMAP_XX] + base_y * poly[REMAP_XY];
        poly[REMAP_Y] -= 2 * base_y * poly[REMAP_YY] + base_x * poly[REMAP_XY];
        remap_anchor_poly(tile, c, base_x, base_y, base.pos[c]);
    }
}

/**
 * For nearest sampling of whole numbers, in a complete tile. The corrections make those exact
 * with any polynomial that is not far off, so this one only goes through three corners.
 */
REMAP_INLINE void remap_fit_roughly(RemapTile *tile, const RemapPoint *points, int stride)
{
    const int w = REMAP_TILE_W - 1, h = REMAP_TILE_H - 1;

    REMAP_UNROLL
    for (int c = 0; c < 2; c++) {
        const int first = points[0].pos[c];

        tile->poly[c][REMAP_X] = (points[w].pos[c]          - first) * REMAP_POINT_UNIT / w;
        tile->poly[c][REMAP_Y] = (points[h * stride].pos[c] - first) * REMAP_POINT_UNIT / h;
        remap_anchor_poly(tile, c, 0, 0, first + REMAP_POINT_ONE / 2);
    }
}

enum RemapPass {
    REMAP_PASS_NONE,
    REMAP_PASS_ERRORS,  ///< measure the polynomial's errors, for remap_fit_center()
    REMAP_PASS_DELTAS,  ///< look for leaks and write corrections, for remap_fit_settle()
    REMAP_PASS_RAW,     ///< write the positions themselves
};

/** A tile that is being fitted. The caller sets all up to the bounds. */
typedef struct RemapFit {
    int w, h;           ///< of this tile
    int src_size[2];
    int bits, margin, border;   ///< see RemapGeometry
    /** The first and last column with a point that is not outside. Not for a complete tile. */
    int left, right;
    RemapBounds bounds;

    int is_accurate;    ///< the points need no corrections, unless some are outside
    RemapTile tile;     ///< all of it but the offset
} RemapFit;

/** Whether some of the tile's own points, not those that pad it, are outside. */
REMAP_INLINE int remap_fit_has_holes(const RemapFit *f)
{
    return f->bounds.count < f->w * f->h;
}

/** Find the polynomial, if the tile can have one. */
REMAP_INLINE enum RemapPass remap_fit_start(RemapFit *f, const RemapPoint *points, int stride)
{
    const RemapRange *range = &f->bounds.range;

    f->is_accurate = 0;
    remap_clear_tile(&f->tile, f->bounds.count ? REMAP_TILE_RAW : REMAP_TILE_FILL, 0);
    if (!f->bounds.count)
        return REMAP_PASS_NONE;
    if (range->max[0] - range->min[0] >= REMAP_MAX_DISTANCE ||
        range->max[1] - range->min[1] >= REMAP_MAX_DISTANCE)
        return REMAP_PASS_RAW;

    f->tile.type      = REMAP_TILE_SMOOTH;
    f->tile.origin[0] = range->min[0] >> REMAP_POINT_BITS;
    f->tile.origin[1] = range->min[1] >> REMAP_POINT_BITS;

    if (f->bounds.count != REMAP_TILE_W * REMAP_TILE_H) {
        remap_fit_incomplete(&f->tile, points, stride, f->h, f->left, f->right);
    } else if (f->bounds.fractions || f->bits) {
        remap_fit_complete(&f->tile, points, stride);
    } else {
        remap_fit_roughly(&f->tile, points, stride);
        return REMAP_PASS_DELTAS;
    }
    return REMAP_PASS_ERRORS;
}

/** Shift the polynomials to the middle of their errors, and so that they round when truncated. */
REMAP_INLINE enum RemapPass remap_fit_center(RemapFit *f, const RemapRange *errors)
{
    const int *min = errors->min, *max = errors->max;
    const int is_near = remap_max(max[0] - min[0], max[1] - min[1]) < 2 * REMAP_TOLERANCE;

    REMAP_UNROLL
    for (int c = 0; c < 2; c++) {
        /* Erring only upwards sends all ties between two pixels the same way. */
        const unsigned shift = is_near && !f->bits ? max[c] : (min[c] + max[c]) / 2;

        f->tile.poly[c][REMAP_1] += shift * REMAP_POINT_UNIT;
        f->tile.poly[c][REMAP_1] += 1 << (REMAP_POLY_BITS - f->bits - 1);
    }
    f->is_accurate = is_near && f->bounds.fractions;
    return f->is_accurate && !remap_fit_has_holes(f) ? REMAP_PASS_NONE : REMAP_PASS_DELTAS;
}

/**
 * Whether a point that is outside leaks: the polynomial gives it some weight on the source.
 *
 * @param x, y what remap_predict() gives for it, with the fit's bits
 */
REMAP_INLINE int remap_fit_leaks(const RemapFit *f, int x, int y)
{
    const int misses = remap_min(x, y) <= -((1 + f->margin) << f->bits) ||
                       x >> f->bits >= f->src_size[0] + f->margin ||
                       y >> f->bits >= f->src_size[1] + f->margin;

    return !misses || f->border != REMAP_BORDER_FILL;
}

/**
 * Give the tile the type that its corrections call for.
 *
 * @param leaks      whether any point does
 * @param magnitudes of the corrections. An accurate tile without leaks need not have any written.
 */
REMAP_INLINE enum RemapPass remap_fit_settle(RemapFit *f, int leaks, int magnitudes)
{
    if (!leaks && (f->is_accurate || !magnitudes))
        return REMAP_PASS_NONE;
    if (magnitudes > 127) {
        remap_clear_tile(&f->tile, REMAP_TILE_RAW, 0);
        return REMAP_PASS_RAW;
    }
    f->tile.type = REMAP_TILE_DELTA;
    return REMAP_PASS_NONE;
}

/** Once the type is known, find whether the tile is inside the source. */
REMAP_INLINE void remap_fit_finish(RemapFit *f)
{
    const RemapRange *range = &f->bounds.range;
    /* How far the tile's positions may be from the points, before rounding. */
    const int slack = f->tile.type == REMAP_TILE_SMOOTH && f->bounds.fractions ? 2 * REMAP_TOLERANCE
                                                                               : 0;

    if (remap_fit_has_holes(f))
        return;
    REMAP_UNROLL
    for (int c = 0; c < 2; c++) {
        const int first = remap_round_point(range->min[c] - slack, f->bits) >> f->bits;
        const int last  = remap_round_point(range->max[c] + slack, f->bits) >> f->bits;

        if (first < f->margin || last + !!f->bits + f->margin >= f->src_size[c])
            return;
    }
    f->tile.inside = 1;
}

#endif /* AVFILTER_REMAP_COMPILE_FIT_STEPS_H */
