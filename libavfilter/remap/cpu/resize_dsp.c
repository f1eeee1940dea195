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

#include "pixel.h"
#include "resize_dsp.h"

#define BLOCK REMAP_RESIZE_BLOCK

static av_always_inline int round_sum(int sum, const RemapRounding *r)
{
    return av_clip((sum + (1 << r->bits >> 1)) >> r->bits, 0, r->max);
}

/** Find the weights of the output's sample i in its first block. */
static av_always_inline const int16_t *find_weights(const RemapAcross *a, int i)
{
    return a->weights + ((size_t)(i / BLOCK) * a->nb_blocks * BLOCK + i % BLOCK) * BLOCK;
}

static av_always_inline void across_integers(uint16_t *dst, const uint8_t *src,
                                             const RemapAcross *a, int size)
{
    const RemapRounding r = a->rounding;

    for (int i = 0; i < a->count; i++) {
        const int16_t *weights = find_weights(a, i);
        const uint8_t *taps    = src + a->starts[i];
        int sum = 0;

        for (int b = 0; b < a->nb_blocks; b++, weights += BLOCK * BLOCK, taps += BLOCK * size)
            for (int k = 0; k < BLOCK; k++)
                sum += weights[k] * (size == 1 ? taps[k] :
                                     (int)remap_get_sample(taps, k, 2) >> r.shift & r.mask);
        dst[i] = round_sum(sum, &r);
    }
}

static void across_close_row(uint16_t *dst, const uint8_t *src, const RemapClose *c)
{
    for (int i = 0; i < c->count; i++) {
        const int own          = i % REMAP_RESIZE_STEP;
        const int16_t *weights = c->weights + 2 * ((size_t)(i - own) * c->nb_pairs + own);
        const uint8_t *taps    = src + c->starts[i / 4];
        const int first = c->places[2 * i] & 0xff, second = c->places[2 * i + 1] & 0xff;
        int sum = 0;

        for (int k = 0; k < c->nb_pairs; k++, weights += 2 * REMAP_RESIZE_STEP, taps += c->spacing)
            sum += weights[0] * taps[first] + weights[1] * taps[second];
        dst[remap_close_index(i)] = round_sum(sum, &c->rounding);
    }
}

static void across_close_c(uint16_t *dst, ptrdiff_t stride, const uint8_t *first,
                           const uint8_t *second, const RemapClose *close)
{
    across_close_row(dst, first, close);
    across_close_row(dst + stride / 2, second, close);
}

/* Here and below, a float with no weight must not count, since it may be infinite. */
static av_always_inline void across_floats(float *dst, const uint8_t *src, const RemapAcross *a,
                                           int size)
{
    for (int i = 0; i < a->count; i++) {
        const int16_t *weights = find_weights(a, i);
        const uint8_t *taps    = src + a->starts[i];
        double sum = 0;

        for (int b = 0; b < a->nb_blocks; b++, weights += BLOCK * BLOCK, taps += BLOCK * size)
            for (int k = 0; k < BLOCK; k++)
                if (weights[k])
                    sum += (double)weights[k] * remap_get_float(taps, k, size);
        dst[i] = sum / (1 << REMAP_WEIGHT_BITS);
    }
}

static av_always_inline void down_integers(uint8_t *dst, const uint8_t *src, ptrdiff_t stride,
                                           const int16_t *weights, int nb_taps, int n,
                                           const RemapRounding *rounding, int size)
{
    const RemapRounding r = *rounding;

    for (int i = 0; i < n; i += REMAP_RESIZE_STEP) {
        int sums[REMAP_RESIZE_STEP] = { 0 };

        for (int k = 0; k < nb_taps; k++)
            for (int j = 0; j < REMAP_RESIZE_STEP; j++)
                sums[j] += weights[k] * ((const uint16_t *)(src + k * stride))[i + j];
        for (int j = 0; j < REMAP_RESIZE_STEP; j++)
            remap_put_sample(dst, i + j, size, round_sum(sums[j], &r) << r.shift);
    }
}

static av_always_inline void down_floats(uint8_t *dst, const uint8_t *src, ptrdiff_t stride,
                                         const int16_t *weights, int nb_taps, int n,
                                         const RemapRounding *unused, int size)
{
    for (int i = 0; i < n; i++) {
        double sum = 0;

        for (int k = 0; k < nb_taps; k++)
            if (weights[k])
                sum += (double)weights[k] * ((const float *)(src + k * stride))[i];
        remap_put_float(dst, i, size, sum / (1 << REMAP_WEIGHT_BITS));
    }
}

#define DEFINE_RESIZE(name, kind, size)                                                         \
static void across_##name##_c(void *dst, const uint8_t *src, const RemapAcross *across)         \
{                                                                                               \
    across_##kind(dst, src, across, size);                                                      \
}                                                                                               \
                                                                                                \
static void down_##name##_c(uint8_t *dst, const uint8_t *src, ptrdiff_t stride,                 \
                            const int16_t *weights, int nb_taps, int n, const RemapRounding *r) \
{                                                                                               \
    down_##kind(dst, src, stride, weights, nb_taps, n, r, size);                                \
}

DEFINE_RESIZE(bytes,  integers, 1)
DEFINE_RESIZE(words,  integers, 2)
DEFINE_RESIZE(halves, floats,   2)
DEFINE_RESIZE(floats, floats,   4)

av_cold void ff_remap_resize_dsp_init(RemapResizeDSPContext *dsp)
{
    *dsp = (RemapResizeDSPContext){
        .across = { across_bytes_c, across_words_c, across_words_c, across_halves_c,
                    across_floats_c },
        .across_close = across_close_c,
        .down   = { down_bytes_c, down_words_c, down_words_c, down_halves_c, down_floats_c },
    };

#if ARCH_AARCH64
    ff_remap_resize_dsp_init_aarch64(dsp);
#elif ARCH_X86 && HAVE_X86ASM
    ff_remap_resize_dsp_init_x86(dsp);
#endif
}
