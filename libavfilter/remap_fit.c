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
 * Turn the source positions of one tile into a RemapTile.
 */

#include <limits.h>
#include <math.h>
#include <string.h>

#include "libavutil/common.h"

#include "remap_fit.h"

#define NB_TERMS 6

/* Rounding to REMAP_FRAC_BITS adds up to half as much again. */
#define TOLERANCE (REMAP_FIT_ONE / 128)

/* The polynomial has 11 integer bits and a sign. */
#define MAX_DISTANCE (1024 * REMAP_FIT_ONE)

static const uint8_t power_x[NB_TERMS] = { 0, 1, 0, 2, 1, 0 };
static const uint8_t power_y[NB_TERMS] = { 0, 0, 1, 0, 1, 2 };

/** What one pass learns about the samples that are not filled. */
typedef struct Survey {
    int count;
    int min[2], max[2];
    int fractions;          ///< nonzero unless all positions are whole numbers
    int64_t shape[5][5];    ///< [i][j] is the sum of x^i * y^j
    int64_t sums[2][3][3];  ///< the same, weighted with each coordinate
} Survey;

static av_always_inline int is_outside(const RemapPoint *point)
{
    return point->pos[0] == REMAP_OUTSIDE;
}

static av_always_inline int round_position(int pos, int bits)
{
    return (pos + (REMAP_FIT_ONE >> bits >> 1)) >> (REMAP_FIT_BITS - bits);
}

static void survey(Survey *s, const RemapFitInput *in)
{
    int64_t full_row[5] = { 0 };
    int min_x = INT_MAX, max_x = INT_MIN, min_y = INT_MAX, max_y = INT_MIN, bits = 0;

    memset(s, 0, sizeof(*s));
    for (int x = 0; x < in->w; x++)
        for (int i = 0, power = 1; i < 5; i++, power *= x)
            full_row[i] += power;

    for (int y = 0; y < in->h; y++) {
        const RemapPoint *row = in->points + y * REMAP_FIT_STRIDE;
        int64_t shape[5], sums[2][3] = { 0 };

        memcpy(shape, full_row, sizeof(shape));
        for (int x = 0; x < in->w; x++) {
            const int64_t u = row[x].pos[0], v = row[x].pos[1];

            if (is_outside(&row[x])) {
                for (int i = 0, power = 1; i < 5; i++, power *= x)
                    shape[i] -= power;
                continue;
            }
            min_x = FFMIN(min_x, row[x].pos[0]);
            max_x = FFMAX(max_x, row[x].pos[0]);
            min_y = FFMIN(min_y, row[x].pos[1]);
            max_y = FFMAX(max_y, row[x].pos[1]);
            bits |= u | v;
            sums[0][0] += u;
            sums[0][1] += u * x;
            sums[0][2] += u * x * x;
            sums[1][0] += v;
            sums[1][1] += v * x;
            sums[1][2] += v * x * x;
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

    s->count     = s->shape[0][0];
    s->min[0]    = min_x;
    s->max[0]    = max_x;
    s->min[1]    = min_y;
    s->max[1]    = max_y;
    s->fractions = bits & (REMAP_FIT_ONE - 1);
}

/** Least squares. A term that the samples do not determine is left at zero. */
static void solve(RemapTile *tile, const Survey *s)
{
    double m[NB_TERMS][NB_TERMS + 2];
    int determined[NB_TERMS];

    for (int i = 0; i < NB_TERMS; i++) {
        const int px = power_x[i], py = power_y[i];

        for (int j = 0; j < NB_TERMS; j++)
            m[i][j] = s->shape[px + power_x[j]][py + power_y[j]];
        for (int c = 0; c < 2; c++)
            m[i][NB_TERMS + c] = s->sums[c][px][py] -
                                 s->shape[px][py] * tile->origin[c] * REMAP_FIT_ONE;
    }

    for (int i = 0; i < NB_TERMS; i++) {
        determined[i] = m[i][i] > 1e-3;
        for (int j = 0; determined[i] && j < NB_TERMS; j++) {
            const double factor = m[j][i] / m[i][i];

            for (int k = i; j != i && k < NB_TERMS + 2; k++)
                m[j][k] -= factor * m[i][k];
        }
    }

    for (int i = 0; i < NB_TERMS; i++)
        for (int c = 0; determined[i] && c < 2; c++)
            tile->poly[c][i] = llrint(m[i][NB_TERMS + c] / m[i][i] *
                                      (1 << (REMAP_POLY_BITS - REMAP_FIT_BITS)));
}

/**
 * Shift a polynomial so that it errs as far up as down, and rounds when truncated.
 *
 * @return the largest error
 */
static int center(RemapTile *tile, const RemapFitInput *in, int c)
{
    const int origin = tile->origin[c] * REMAP_FIT_ONE;
    int min = INT_MAX, max = INT_MIN;

    for (int y = 0; y < in->h; y++) {
        const RemapPoint *row = in->points + y * REMAP_FIT_STRIDE;

        for (int x = 0; x < in->w; x++) {
            const int error = row[x].pos[c] - origin -
                              remap_poly(tile->poly[c], x, y, REMAP_FIT_BITS);

            if (is_outside(&row[x]))
                continue;
            min = FFMIN(min, error);
            max = FFMAX(max, error);
        }
    }

    tile->poly[c][0] += (unsigned)((min + max) / 2) << (REMAP_POLY_BITS - REMAP_FIT_BITS);
    tile->poly[c][0] += 1 << (REMAP_POLY_BITS - in->bits - 1);
    return (max - min + 1) / 2;
}

/** Whether a position, with in->bits of fraction, has no weight on the source. */
static int misses_source(const RemapFitInput *in, const int pos[2])
{
    for (int c = 0; c < 2 && in->border == REMAP_BORDER_FILL; c++)
        if (pos[c] <= -((1 + in->margin) << in->bits) || pos[c] >> in->bits >= in->src_size[c] + in->margin)
            return 1;
    return 0;
}

/** Work out the corrections and return the type that they call for. */
static int correct(const RemapTile *tile, int8_t *deltas, const RemapFitInput *in, int accurate)
{
    const int bits = in->bits;
    const int origin[2] = { tile->origin[0] * (1 << bits), tile->origin[1] * (1 << bits) };
    int needed = 0;

    memset(deltas, 0, 2 * REMAP_TILE_W * REMAP_TILE_H);
    for (int y = 0; y < in->h; y++) {
        const RemapPoint *row = in->points + y * REMAP_FIT_STRIDE;
        int8_t *delta = deltas + 2 * y * REMAP_TILE_W;

        for (int x = 0; x < in->w; x++) {
            const int pos[2] = { origin[0] + remap_poly(tile->poly[0], x, y, bits),
                                 origin[1] + remap_poly(tile->poly[1], x, y, bits) };
            int dx, dy;

            if (is_outside(&row[x])) {
                delta[2 * x] = REMAP_DELTA_OUTSIDE;
                needed |= !misses_source(in, pos);
                continue;
            }
            dx = round_position(row[x].pos[0], bits) - pos[0];
            dy = round_position(row[x].pos[1], bits) - pos[1];
            if (FFABS(dx) > INT8_MAX || FFABS(dy) > INT8_MAX)
                return REMAP_TILE_RAW;
            delta[2 * x]     = dx;
            delta[2 * x + 1] = dy;
            needed |= accurate ? 0 : dx | dy;
        }
    }
    return needed ? REMAP_TILE_DELTA : REMAP_TILE_SMOOTH;
}

static void store_raw(int *raw, const RemapFitInput *in)
{
    const int w = in->w, bits = in->bits;

    for (int y = 0; y < REMAP_TILE_H; y++, raw += 2 * REMAP_TILE_W) {
        const RemapPoint *row = in->points + y * REMAP_FIT_STRIDE;
        int x = 0;

        for (; y < in->h && x < w; x++) {
            raw[2 * x]     = is_outside(&row[x]) ? REMAP_OUTSIDE : round_position(row[x].pos[0], bits);
            raw[2 * x + 1] = is_outside(&row[x]) ? REMAP_OUTSIDE : round_position(row[x].pos[1], bits);
        }
        for (; x < REMAP_TILE_W; x++)
            raw[2 * x] = raw[2 * x + 1] = REMAP_OUTSIDE;
    }
}

/** @param slack how far the stored positions may be from the rounded ones */
static int is_inside(const Survey *s, const RemapFitInput *in, int slack)
{
    for (int c = 0; c < 2; c++) {
        const int first = (round_position(s->min[c], in->bits) - slack) >> in->bits;
        const int last  = (round_position(s->max[c], in->bits) + slack) >> in->bits;

        if (first < in->margin || last + !!in->bits + in->margin >= in->src_size[c])
            return 0;
    }
    return s->count == in->w * in->h;
}

/** The part of a survey that a raw tile needs. */
static void glance(Survey *s, const RemapFitInput *in)
{
    int min_x = INT_MAX, max_x = INT_MIN, min_y = INT_MAX, max_y = INT_MIN;

    /* REMAP_OUTSIDE is far enough outside to speak for itself. */
    for (int y = 0; y < in->h; y++) {
        const RemapPoint *row = in->points + y * REMAP_FIT_STRIDE;

        for (int x = 0; x < in->w; x++) {
            min_x = FFMIN(min_x, row[x].pos[0]);
            max_x = FFMAX(max_x, row[x].pos[0]);
            min_y = FFMIN(min_y, row[x].pos[1]);
            max_y = FFMAX(max_y, row[x].pos[1]);
        }
    }
    s->count  = max_x == REMAP_OUTSIDE ? 0 : in->w * in->h;
    s->min[0] = min_x;
    s->max[0] = max_x;
    s->min[1] = min_y;
    s->max[1] = max_y;
}

int ff_remap_fit(RemapTile *tile, uint8_t *data, const RemapFitInput *in)
{
    int accurate = 0;
    Survey s;

    *tile = (RemapTile){ .type = REMAP_TILE_FILL };
    if (in->fleeting)
        glance(&s, in);
    else
        survey(&s, in);
    if (!s.count)
        return 0;

    tile->type = REMAP_TILE_RAW;
    if (!in->fleeting && s.max[0] - s.min[0] < MAX_DISTANCE && s.max[1] - s.min[1] < MAX_DISTANCE) {
        tile->origin[0] = s.min[0] >> REMAP_FIT_BITS;
        tile->origin[1] = s.min[1] >> REMAP_FIT_BITS;
        solve(tile, &s);
        accurate  = center(tile, in, 0) <= TOLERANCE;
        accurate &= center(tile, in, 1) <= TOLERANCE;
        accurate &= in->bits && s.fractions;
        if (accurate && s.count == in->w * in->h)
            tile->type = REMAP_TILE_SMOOTH;
        else
            tile->type = correct(tile, (int8_t *)data, in, accurate);
    }

    if (tile->type == REMAP_TILE_RAW) {
        *tile = (RemapTile){ .type = REMAP_TILE_RAW, .inside = is_inside(&s, in, 0) };
        store_raw((int *)data, in);
        return REMAP_TILE_MAX_DATA;
    }
    tile->inside = is_inside(&s, in, accurate ? 2 : 0);
    return tile->type == REMAP_TILE_DELTA ? 2 * REMAP_TILE_W * REMAP_TILE_H : 0;
}
