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
 * Interpolate one pixel on the CPU. Throughout, size is the bytes in a sample, and n the
 * samples in a pixel.
 */

#ifndef AVFILTER_REMAP_CPU_PIXEL_H
#define AVFILTER_REMAP_CPU_PIXEL_H

#include <string.h>

#include "libavfilter/remap/plan/half.h"

#include "dsp.h"

static av_always_inline unsigned remap_get_sample(const uint8_t *row, int i, int size)
{
    return size == 1 ? row[i] : ((const uint16_t *)row)[i];
}

static av_always_inline void remap_put_sample(uint8_t *row, int i, int size, unsigned value)
{
    if (size == 1)
        row[i] = value;
    else
        ((uint16_t *)row)[i] = value;
}

static av_always_inline float remap_get_float(const uint8_t *row, int i, int size)
{
    return size == 4 ? ((const float *)row)[i] : remap_from_half(((const uint16_t *)row)[i]);
}

static av_always_inline void remap_put_float(uint8_t *row, int i, int size, float value)
{
    if (size == 4)
        ((float *)row)[i] = value;
    else
        ((uint16_t *)row)[i] = remap_to_half(value);
}

/**
 * @param src the top left one of taps x taps pixels
 * @param x,y the position; only its fraction is used
 * @return the weighted sum of sample i, for cubic and Lanczos interpolation
 */
static av_always_inline int remap_sum_taps(const uint8_t *src, ptrdiff_t linesize, int x, int y,
                                           const RemapSampling *s, int size, int n, int taps, int i)
{
    const int depth = size == 1 ? 8 : s->depth;
    const int shift = size == 1 ? 0 : s->shift;
    int sum = 0;

    for (int j = 0; j < taps; j++) {
        int row = 0;

        for (int k = 0; k < taps; k++) {
            const int sample = remap_get_sample(src + j * linesize, k * n + i, size) >> shift;

            /* The mask keeps stray high bits from overflowing the sums. */
            row += remap_weights(s->map, x)[k] * (sample & ((1 << depth) - 1));
        }
        sum += remap_weights(s->map, y)[j] * remap_round_row(row, depth);
    }
    return sum;
}

/** The parameters are those of remap_sum_taps(). */
static av_always_inline void remap_pixel(uint8_t *dst, const uint8_t *src, ptrdiff_t linesize,
                                         int x, int y, const RemapSampling *s,
                                         int size, int n, int taps)
{
    const int depth = size == 1 ? 8 : s->depth;
    const int shift = size == 1 ? 0 : s->shift;

    if (taps == 1) {
        memcpy(dst, src, size * n);
        return;
    }
    for (int i = 0; i < n; i++) {
        unsigned value;

        if (taps == 2) {
            value = remap_lerp(remap_get_sample(src,            i,     size),
                               remap_get_sample(src,            i + n, size),
                               remap_get_sample(src + linesize, i,     size),
                               remap_get_sample(src + linesize, i + n, size), x, y, shift);
        } else {
            const int sum = remap_sum_taps(src, linesize, x, y, s, size, n, taps, i);

            value = remap_round_sample(sum, depth) << shift;
        }
        remap_put_sample(dst, i, size, value);
    }
}

#endif /* AVFILTER_REMAP_CPU_PIXEL_H */
