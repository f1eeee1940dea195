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
 * Interpolate half- and single-precision floats on the CPU.
 *
 * The positions and weights are those for integers. Nothing is clipped, and a tap
 * without weight has no effect, even if it is infinite or NaN.
 */

#ifndef AVFILTER_REMAP_CPU_FLOATS_H
#define AVFILTER_REMAP_CPU_FLOATS_H

#include "libavfilter/remap/plan/half.h"

#include "dsp.h"

/** @param size of a sample, in bytes */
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
 * @param src the top left tap
 * @param x,y the position; only its fraction is used
 */
void ff_remap_float_pixel(uint8_t *dst, const uint8_t *src, ptrdiff_t linesize, int x, int y,
                          const RemapSampling *sampling);

/** A remap_sample_func. */
void ff_remap_float_sample(uint8_t *dst, ptrdiff_t dst_linesize, const uint8_t *src, ptrdiff_t src_linesize,
                           const RemapTaps *taps, const RemapSampling *sampling, int h);

#endif /* AVFILTER_REMAP_CPU_FLOATS_H */
