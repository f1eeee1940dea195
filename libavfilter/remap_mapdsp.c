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

#include <limits.h>

#include "libavutil/attributes.h"
#include "libavutil/common.h"

#include "remap_mapdsp.h"

static void quantize_c(RemapPoint *dst, const float *xs, const float *ys, const float limits[4], int n)
{
    const float left = limits[0], top = limits[1], right = limits[2], bottom = limits[3];

    for (int i = 0; i < n; i++) {
        /* NaN fails the comparisons. */
        if (xs[i] >= left && xs[i] < right && ys[i] >= top && ys[i] < bottom)
            dst[i] = (RemapPoint){ { xs[i] * REMAP_POINT_ONE, ys[i] * REMAP_POINT_ONE } };
        else
            dst[i] = (RemapPoint){ { REMAP_OUTSIDE, REMAP_OUTSIDE } };
    }
}

static av_always_inline void add_neighbor(int sum[2], const RemapPoint *point, const RemapPoint *first,
                                          int x, int y)
{
    const int dx = point->pos[0] - first->pos[0], dy = point->pos[1] - first->pos[1];
    const int usable = FFABS(dx) < REMAP_SEAM_DISTANCE && FFABS(dy) < REMAP_SEAM_DISTANCE;

    sum[0] += usable ? dx : x * REMAP_POINT_ONE;
    sum[1] += usable ? dy : y * REMAP_POINT_ONE;
}

static av_always_inline int to_chroma(int first, int sum, const RemapSiting *s, int c)
{
    const int pos = (first + (sum >> 2) - s->site[c]) >> s->log2_chroma[c];

    return av_clip(pos, s->chroma.min[c], s->chroma.max[c]) +
           (first - av_clip(first, s->luma.min[c], s->luma.max[c]));
}

void ff_remap_site_chroma(RemapPoint *dst, const RemapPoint *around[2][2], int first_x, int first_y,
                          const RemapSiting *s)
{
    const RemapPoint *first = around[first_y][first_x];
    int sum[2] = { 0 };

    for (int i = 0; i < 4; i++) {
        const int x = i % 2 * s->between[0], y = i / 2 * s->between[1];

        add_neighbor(sum, around[y][x], first, x - first_x, y - first_y);
    }
    for (int c = 0; c < 2; c++)
        dst->pos[c] = to_chroma(first->pos[c], sum[c], s, c);
}

static int halve_c(RemapPoint *dst, const RemapPoint *src, const RemapSiting *siting, int n)
{
    const RemapSiting s = *siting;
    const int x = s.between[0], y = s.between[1];
    int outside = 0;

    for (int i = 0; i < n; i++, src += 2) {
        int sum[2] = { 0 };

        if (remap_is_outside(src)) {
            dst[i]  = *src;
            outside = 1;
            continue;
        }
        add_neighbor(sum, src + x,                          src, x, 0);
        add_neighbor(sum, src + y * REMAP_POINT_STRIDE,     src, 0, y);
        add_neighbor(sum, src + y * REMAP_POINT_STRIDE + x, src, x, y);
        dst[i] = (RemapPoint){ { to_chroma(src->pos[0], sum[0], &s, 0),
                                 to_chroma(src->pos[1], sum[1], &s, 1) } };
    }
    return outside;
}

static av_always_inline void extend(RemapRange *range, int x, int y)
{
    range->min[0] = FFMIN(range->min[0], x);
    range->min[1] = FFMIN(range->min[1], y);
    range->max[0] = FFMAX(range->max[0], x);
    range->max[1] = FFMAX(range->max[1], y);
}

static void bounds_c(RemapBounds *bounds, const RemapPoint *points, int h)
{
    RemapBounds b = { .range = { { INT_MAX, INT_MAX }, { INT_MIN, INT_MIN } } };

    for (int y = 0; y < h; y++, points += REMAP_POINT_STRIDE) {
        for (int x = 0; x < REMAP_TILE_W; x++) {
            if (remap_is_outside(&points[x]))
                continue;
            extend(&b.range, points[x].pos[0], points[x].pos[1]);
            b.fractions |= points[x].pos[0] | points[x].pos[1];
            b.count++;
        }
    }
    b.fractions &= REMAP_POINT_ONE - 1;
    *bounds = b;
}

/** The tile's position, not relative to its origin. */
static av_always_inline int predict(const RemapTile *tile, int c, int x, int y, int bits)
{
    return tile->origin[c] * (1 << bits) + remap_poly(tile->poly[c], x, y, bits);
}

static void errors_c(RemapRange *errors, const RemapPoint *points, const RemapTile *tile, int h)
{
    RemapRange range = { { INT_MAX, INT_MAX }, { INT_MIN, INT_MIN } };

    for (int y = 0; y < h; y++, points += REMAP_POINT_STRIDE)
        for (int x = 0; x < REMAP_TILE_W; x++)
            if (!remap_is_outside(&points[x]))
                extend(&range, points[x].pos[0] - predict(tile, 0, x, y, REMAP_POINT_BITS),
                               points[x].pos[1] - predict(tile, 1, x, y, REMAP_POINT_BITS));
    *errors = range;
}

static int deltas_c(int8_t *restrict dst, const RemapPoint *points, const RemapTile *tile, int h, int bits)
{
    int magnitudes = 0;

    for (int y = 0; y < h; y++, points += REMAP_POINT_STRIDE) {
        for (int x = 0; x < REMAP_TILE_W; x++, dst += 2) {
            int dx = REMAP_DELTA_OUTSIDE, dy = 0;

            if (!remap_is_outside(&points[x])) {
                dx = remap_round_point(points[x].pos[0], bits) - predict(tile, 0, x, y, bits);
                dy = remap_round_point(points[x].pos[1], bits) - predict(tile, 1, x, y, bits);
                magnitudes |= FFABS(dx) | FFABS(dy);
            }
            dst[0] = av_clip_int8(dx);
            dst[1] = av_clip_int8(dy);
        }
    }
    return magnitudes;
}

static void raw_c(int *dst, const RemapPoint *points, int h, int bits)
{
    for (int y = 0; y < h; y++, points += REMAP_POINT_STRIDE) {
        for (int x = 0; x < REMAP_TILE_W; x++, dst += 2) {
            const RemapPoint point = points[x];

            dst[0] = remap_is_outside(&point) ? REMAP_OUTSIDE : remap_round_point(point.pos[0], bits);
            dst[1] = remap_is_outside(&point) ? REMAP_OUTSIDE : remap_round_point(point.pos[1], bits);
        }
    }
}

av_cold void ff_remap_map_dsp_init(RemapMapDSPContext *dsp)
{
    dsp->quantize = quantize_c;
    dsp->halve    = halve_c;
    dsp->bounds   = bounds_c;
    dsp->errors   = errors_c;
    dsp->deltas   = deltas_c;
    dsp->raw      = raw_c;
}
