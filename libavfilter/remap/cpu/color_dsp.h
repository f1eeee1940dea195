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
 * The inner loops that widen, amplify, mix and convert on the CPU. Throughout, n is a positive
 * multiple of 32.
 */

#ifndef AVFILTER_REMAP_CPU_COLOR_DSP_H
#define AVFILTER_REMAP_CPU_COLOR_DSP_H

#include "libavfilter/remap/plan/blend.h"
#include "libavfilter/remap/plan/convert.h"

#include "pixel.h"

/** remap_lay_over() for h rows of a tile. src and opacities have no gaps between their rows. */
typedef void remap_lay_over_func(uint8_t *dst, ptrdiff_t linesize, const uint8_t *src,
                                 const uint8_t *opacities, int h);

/** Take pixel >> shift & mask of n pixels. */
typedef void remap_unpack_func(float *dst, const uint8_t *src, int shift, int mask, int n);

/** remap_apply_formula() for n pixels. */
typedef void remap_apply_func(void *dst, const RemapFormula *formula,
                              const float *a, const float *b, const float *c, int n);

/** The same for h rows of a tile. It stores one sample of each pixel, and leaves the others. */
typedef void remap_write_func(uint8_t *dst, ptrdiff_t linesize, const RemapFormula *formula,
                              const float *a, const float *b, const float *c, int h);

typedef struct RemapColorDSPContext {
    /** From bytes, which it widens. For each RemapInterp but nearest, and one or two samples. */
    remap_sample_func *sample_wide[4][2];
    /** Widen n bytes that need no interpolation. */
    void (*widen)(uint16_t *dst, const uint8_t *src, int n);
    /**
     * remap_amplify() in place, on h rows of n bytes.
     *
     * @param factors the blacks, gains, knees and slopes of four bytes, which repeat along a row
     */
    void (*amplify)(uint8_t *dst, ptrdiff_t linesize, const int16_t *factors, int n, int h);
    remap_lay_over_func *lay_over[3];   ///< for pixels of one, two and four bytes
    remap_unpack_func *unpack[3];       ///< likewise
    remap_apply_func *apply[2];         ///< to floats, and to rounded integers of 32 bits

    /* Any of these may be NULL. */
    remap_boxed_func *boxed_wide[4][2]; ///< indexed as sample_wide is
    /** For samples in a pixel less one. The formula must keep the results in range. */
    remap_write_func *write_bytes[4];
    remap_write_func *write_floats[2];  ///< for planes of half and of single floats
} RemapColorDSPContext;

/** Expand F(taps, samples in a pixel) for each kind of sampling that widens. */
#define REMAP_WIDE_VARIANTS(F) F(2, 1) F(2, 2) F(4, 1) F(4, 2) F(8, 1) F(8, 2)

/** As remap_pixel() for bytes, which it widens. See plan/convert.h. */
static av_always_inline void remap_wide_pixel(uint8_t *dst, const uint8_t *src, ptrdiff_t linesize,
                                              int x, int y, const RemapSampling *s,
                                              int samples, int taps)
{
    const uint8_t *below = src + linesize;

    for (int i = 0; i < samples; i++) {
        unsigned value;

        if (taps == 2)
            value = remap_wide_lerp(src[i], src[i + samples], below[i], below[i + samples], x, y);
        else
            value = remap_round_wide(remap_sum_taps(src, linesize, x, y, s, 1, samples, taps, i));
        remap_put_sample(dst, i, 2, value);
    }
}

void ff_remap_color_dsp_init(RemapColorDSPContext *dsp);
void ff_remap_color_dsp_init_x86(RemapColorDSPContext *dsp);

#endif /* AVFILTER_REMAP_CPU_COLOR_DSP_H */
