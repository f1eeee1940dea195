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

#include "config.h"

#include "libavutil/attributes.h"
#include "libavutil/common.h"

#include "dsp.h"

static void quantize_c(RemapPoint *dst, const float *xs, const float *ys,
                       const RemapLimits *limits, int n)
{
    const RemapLimits copy = *limits;

    for (int i = 0; i < n; i++)
        dst[i] = remap_quantize(xs[i], ys[i], &copy);
}

static void widen_c(RemapPoint *restrict dst, const uint16_t *xs, const uint16_t *ys,
                    const int ends[2], int n)
{
    for (int i = 0; i < n; i++) {
        const RemapPoint point = { { xs[i] * REMAP_POINT_ONE, ys[i] * REMAP_POINT_ONE } };

        dst[i] = xs[i] < ends[0] && ys[i] < ends[1] ? point : remap_outside_point();
    }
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
        remap_add_neighbor(sum, src + x,                          src, x, 0);
        remap_add_neighbor(sum, src + y * REMAP_POINT_STRIDE,     src, 0, y);
        remap_add_neighbor(sum, src + y * REMAP_POINT_STRIDE + x, src, x, y);
        dst[i] = remap_to_chroma(src, sum, &s);
    }
    return outside;
}

static void bounds_c(RemapBounds *bounds, const RemapPoint *points, int h)
{
    RemapBounds b = { .range = { { INT_MAX, INT_MAX }, { INT_MIN, INT_MIN } } };

    for (int y = 0; y < h; y++, points += REMAP_POINT_STRIDE) {
        for (int x = 0; x < REMAP_TILE_W; x++) {
            if (remap_is_outside(&points[x]))
                continue;
            remap_extend_range(&b.range, points[x].pos[0], points[x].pos[1]);
            b.fractions |= points[x].pos[0] | points[x].pos[1];
            b.count++;
        }
    }
    b.fractions &= REMAP_POINT_ONE - 1;
    *bounds = b;
}

static void errors_c(RemapRange *errors, const RemapPoint *points, const RemapTile *tile, int h)
{
    const int bits   = REMAP_POINT_BITS;
    RemapRange range = { { INT_MAX, INT_MAX }, { INT_MIN, INT_MIN } };

    for (int y = 0; y < h; y++, points += REMAP_POINT_STRIDE)
        for (int x = 0; x < REMAP_TILE_W; x++)
            if (!remap_is_outside(&points[x]))
                remap_extend_range(&range, points[x].pos[0] - remap_predict(tile, 0, x, y, bits),
                                           points[x].pos[1] - remap_predict(tile, 1, x, y, bits));
    *errors = range;
}

static int deltas_c(int8_t *restrict dst, const RemapPoint *points, const RemapTile *tile,
                    int h, int bits)
{
    int magnitudes = 0;

    for (int y = 0; y < h; y++, points += REMAP_POINT_STRIDE) {
        for (int x = 0; x < REMAP_TILE_W; x++, dst += 2) {
            const int *pos = points[x].pos;
            int dx = REMAP_DELTA_OUTSIDE, dy = 0;

            if (!remap_is_outside(&points[x])) {
                dx = remap_round_point(pos[0], bits) - remap_predict(tile, 0, x, y, bits);
                dy = remap_round_point(pos[1], bits) - remap_predict(tile, 1, x, y, bits);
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
            const RemapPoint p = points[x];

            dst[0] = remap_is_outside(&p) ? REMAP_OUTSIDE : remap_round_point(p.pos[0], bits);
            dst[1] = remap_is_outside(&p) ? REMAP_OUTSIDE : remap_round_point(p.pos[1], bits);
        }
    }
}

static int whole_deltas_c(int8_t *restrict dst, const RemapWholeAxis axes[2])
{
    int failed = 0;

    for (int c = 0; c < 2; c++) {
        const RemapWholeAxis a = axes[c];

        for (int y = 0; y < REMAP_TILE_H; y++) {
            const uint16_t *row = (const uint16_t *)(a.data + y * a.linesize);

            for (int x = 0; x < REMAP_TILE_W; x++) {
                const int delta = row[x] - (a.first + a.across * x + a.down * y);

                dst[2 * (y * REMAP_TILE_W + x) + c] = delta;
                failed |= row[x] > a.last || FFABS(delta) > 127;
            }
        }
    }
    return failed;
}

av_cold void ff_remap_map_dsp_init(RemapMapDSPContext *dsp)
{
    dsp->quantize = quantize_c;
    dsp->widen    = widen_c;
    dsp->halve    = halve_c;
    dsp->bounds   = bounds_c;
    dsp->errors   = errors_c;
    dsp->deltas   = deltas_c;
    dsp->raw      = raw_c;

    dsp->whole_deltas = whole_deltas_c;

#if ARCH_AARCH64
    ff_remap_map_dsp_init_aarch64(dsp);
#endif
#if ARCH_X86 && HAVE_X86ASM
    ff_remap_map_dsp_init_x86(dsp);
#endif
}
