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
 * Convert a rendered pixel to the output's format, for both C and CUDA.
 *
 * A pixel has up to four components: Y, U, V and alpha, or R, G, B and alpha. It is rendered in
 * the source's own format, except that 8-bit YUV is widened to 16 bits, of which the lower 8 are a
 * fraction. Rounded to 8 bits, its chroma alone would put blue off by more than 1.
 */

#ifndef AVFILTER_REMAP_PLAN_CONVERT_H
#define AVFILTER_REMAP_PLAN_CONVERT_H

#include "tile.h"

/**
 * From bytes of RGB to bytes of YUV, a formula's factors have this many fractional bits, and one
 * fewer for each further bit of the output. Its offset has one more, which is set. So a sum is
 * exact as a float and is never a tie, and whole numbers give the same result.
 */
#define REMAP_FACTOR_BITS 15

/** Where a component is stored. */
typedef struct RemapComponent {
    int plane;      ///< -1 if there is none
    int index;      ///< of its sample in a pixel of that plane
} RemapComponent;

/** How one component of the output is made. Assembly knows the offsets. */
typedef struct RemapFormula {
    float factors[3], offset;   ///< of the first three components; for alpha, of itself
    float low, high;            ///< what the sum is clipped to...
    float scale, bias;          ///< ...before it is normalized
} RemapFormula;

typedef struct RemapConversion {
    RemapComponent sources[4], targets[4];
    RemapFormula formulas[4];
    /** Each component depends only on the same of the source, with factors[0], as alpha does. */
    int is_plain;
} RemapConversion;

/** The first half of a formula. If that has one factor, b and c are 0. */
REMAP_INLINE float remap_weigh(const RemapFormula *f, float a, float b, float c)
{
    return remap_mulf(a, f->factors[0]) + remap_mulf(b, f->factors[1]) +
           remap_mulf(c, f->factors[2]) + f->offset;
}

/** The second half. NaN becomes the lower limit. */
REMAP_INLINE float remap_normalize(const RemapFormula *f, float sum)
{
    return remap_mulf(remap_clipf(sum, f->low, f->high), f->scale) + f->bias;
}

REMAP_INLINE float remap_apply_formula(const RemapFormula *f, float a, float b, float c)
{
    return remap_normalize(f, remap_weigh(f, a, b, c));
}

/** As remap_lerp() for bytes, but widened. */
REMAP_INLINE unsigned remap_wide_lerp(unsigned top_left, unsigned top_right, unsigned bottom_left,
                                      unsigned bottom_right, int x, int y)
{
    return remap_lerp(top_left << 8, top_right << 8, bottom_left << 8, bottom_right << 8, x, y, 0);
}

/** As remap_round_sample() for bytes, but widened. */
REMAP_INLINE unsigned remap_round_wide(int sum)
{
    const int shift = 2 * REMAP_WEIGHT_BITS - 16;

    return remap_clip((sum + (1 << shift >> 1)) >> shift, 0, 0xffff);
}

#endif /* AVFILTER_REMAP_PLAN_CONVERT_H */
