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
 * Find a tile's polynomial from 16 of its points, the nodes. For both C and CUDA.
 *
 * It is their least-squares fit, but for the constant term, which is only near enough for the
 * errors to be measured. No accuracy rests on it: a worse polynomial makes a larger tile.
 *
 * The functions take the tile's points with the distance from one row to the next.
 */

#ifndef AVFILTER_REMAP_COMPILE_FIT_POLY_H
#define AVFILTER_REMAP_COMPILE_FIT_POLY_H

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

#endif /* AVFILTER_REMAP_COMPILE_FIT_POLY_H */
