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

#include "config.h"

#include "libavutil/attributes.h"
#include "libavutil/common.h"

#include "color_dsp.h"

#define DEFINE_SAMPLE_WIDE(nb_taps, n)                                                          \
static void sample_wide##nb_taps##_##n##_c(uint8_t *restrict dst, ptrdiff_t dst_linesize,       \
                                           const uint8_t *src, ptrdiff_t src_linesize,          \
                                           const RemapTaps *taps, const RemapSampling *s, int h)\
{                                                                                               \
    for (int y = 0; y < h; y++, dst += dst_linesize)                                            \
        for (int x = 0; x < REMAP_TILE_W; x++)                                                  \
            remap_wide_pixel(dst + x * 2 * n, src + taps[y].offsets[x], src_linesize,           \
                             taps[y].fractions[x][1], taps[y].fractions[x][3], s, n, nb_taps);  \
}

REMAP_WIDE_VARIANTS(DEFINE_SAMPLE_WIDE)

static void widen_c(uint16_t *restrict dst, const uint8_t *src, int n)
{
    for (int i = 0; i < n; i++)
        dst[i] = src[i] << 8;
}

static void amplify_c(uint8_t *dst, ptrdiff_t linesize, const int16_t *factors, int n, int h)
{
    for (int c = 0; c < 4; c++) {
        const RemapTone tone = { factors[4 + c], factors[8 + c], factors[12 + c] };
        const int black      = factors[c];
        uint8_t *row         = dst;

        for (int y = 0; y < h; y++, row += linesize)
            for (int i = c; i < n; i += 4)
                row[i] = remap_amplify(row[i], black, tone, 8);
    }
}

#define DEFINE_LAY_OVER(n)                                                                      \
static void lay_over##n##_c(uint8_t *dst, ptrdiff_t linesize, const uint8_t *src,               \
                            const uint8_t *opacities, int h)                                    \
{                                                                                               \
    for (int y = 0; y < h; y++, dst += linesize, opacities += REMAP_TILE_W)                     \
        for (int i = 0; i < REMAP_TILE_W * n; i++)                                              \
            dst[i] = remap_lay_over(dst[i], *src++, opacities[i / n]);                          \
}

DEFINE_LAY_OVER(1)
DEFINE_LAY_OVER(2)
DEFINE_LAY_OVER(4)

#define DEFINE_UNPACK(bits)                                                                     \
static void unpack##bits##_c(float *dst, const uint8_t *src, int shift, int mask, int n)        \
{                                                                                               \
    for (int i = 0; i < n; i++)                                                                 \
        dst[i] = (int)(((const uint##bits##_t *)src)[i] >> shift & mask);                       \
}

DEFINE_UNPACK(8)
DEFINE_UNPACK(16)
DEFINE_UNPACK(32)

static void apply_floats_c(void *restrict dst, const RemapFormula *f,
                           const float *a, const float *b, const float *c, int n)
{
    for (int i = 0; i < n; i++)
        ((float *)dst)[i] = remap_apply_formula(f, a[i], b[i], c[i]);
}

static void apply_integers_c(void *restrict dst, const RemapFormula *f,
                             const float *a, const float *b, const float *c, int n)
{
    for (int i = 0; i < n; i++)
        ((int32_t *)dst)[i] = remap_roundf(remap_apply_formula(f, a[i], b[i], c[i]));
}

#define SET_SAMPLE_WIDE(taps, n) \
    dsp->sample_wide[av_log2(taps)][n - 1] = sample_wide##taps##_##n##_c;

av_cold void ff_remap_color_dsp_init(RemapColorDSPContext *dsp)
{
    *dsp = (RemapColorDSPContext){
        .widen    = widen_c,
        .amplify  = amplify_c,
        .lay_over = { lay_over1_c, lay_over2_c, lay_over4_c },
        .unpack   = { unpack8_c, unpack16_c, unpack32_c },
        .apply    = { apply_floats_c, apply_integers_c },
    };
    REMAP_WIDE_VARIANTS(SET_SAMPLE_WIDE)

#if ARCH_X86 && HAVE_X86ASM
    ff_remap_color_dsp_init_x86(dsp);
#endif
}
