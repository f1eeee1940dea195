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

#include <math.h>
#include <string.h>

#include "libavfilter/remap/cpu/color_dsp.h"

#include "vf_remap.h"

#define BLEND_LINESIZE (4 * REMAP_TILE_W + 8)

static void check_amplify(const RemapColorDSPContext *dsp)
{
    static uint8_t dst[2][REMAP_TILE_H * BLEND_LINESIZE];
    int16_t factors[16];

    declare_func(void, uint8_t *, ptrdiff_t, const int16_t *, int, int);

    if (!check_func(dsp->amplify, "amplify"))
        return;

    for (int h = 1; h <= REMAP_TILE_H; h++) {
        const int n = between(1, 4) * 32;

        for (int i = 0; i < 4; i++) {
            const int most = h % 2 ? 2 * REMAP_GAIN_ONE : REMAP_MAX_GAIN;

            factors[i]      = between(0, 128);
            factors[4 + i]  = between(0, most);
            factors[8 + i]  = between(0, 255);
            factors[12 + i] = between(0, most);
        }
        randomize(dst[0], sizeof(*dst), h % 4 == 0);
        memcpy(dst[1], dst[0], sizeof(*dst));
        call_ref(dst[0], BLEND_LINESIZE, factors, n, h);
        call_new(dst[1], BLEND_LINESIZE, factors, n, h);
        if (memcmp(dst[0], dst[1], sizeof(*dst)))
            fail();
    }
    bench_new(dst[1], BLEND_LINESIZE, factors, 32, REMAP_TILE_H);
}

static void check_lay_over(const RemapColorDSPContext *dsp, int log2_size)
{
    static uint8_t dst[2][REMAP_TILE_H * BLEND_LINESIZE];
    static uint8_t src[4 * REMAP_OPACITY_SIZE], opacities[REMAP_OPACITY_SIZE];

    declare_func(void, uint8_t *, ptrdiff_t, const uint8_t *, const uint8_t *, int);

    if (!check_func(dsp->lay_over[log2_size], "lay_over%d", 1 << log2_size))
        return;

    for (int h = 1; h <= REMAP_TILE_H; h++) {
        for (int i = 0; i < REMAP_OPACITY_SIZE; i++)
            opacities[i] = between(0, REMAP_OPAQUE);
        randomize(src, sizeof(src), h % 2);
        randomize(dst[0], sizeof(*dst), h % 2);
        memcpy(dst[1], dst[0], sizeof(*dst));
        call_ref(dst[0], BLEND_LINESIZE, src, opacities, h);
        call_new(dst[1], BLEND_LINESIZE, src, opacities, h);
        if (memcmp(dst[0], dst[1], sizeof(*dst)))
            fail();
    }
    bench_new(dst[1], BLEND_LINESIZE, src, opacities, REMAP_TILE_H);
}

static void check_widen(const RemapColorDSPContext *dsp)
{
    uint16_t dst[2][96 + 8] = { { 0 } };
    uint8_t src[96];

    declare_func(void, uint16_t *, const uint8_t *, int);

    if (!check_func(dsp->widen, "widen_bytes"))
        return;
    randomize(src, sizeof(src), 0);
    call_ref(dst[0], src, 96);
    call_new(dst[1], src, 96);
    if (memcmp(dst[0], dst[1], sizeof(*dst)))
        fail();
    bench_new(dst[1], src, 96);
}

static void check_unpack(const RemapColorDSPContext *dsp, int log2_size)
{
    float dst[2][96 + 8] = { { 0 } };
    uint32_t src[96];

    declare_func(void, float *, const uint8_t *, int, int, int);

    if (!check_func(dsp->unpack[log2_size], "unpack%d", 8 << log2_size))
        return;
    for (int shift = 0; shift < 8 << log2_size; shift += 2) {
        const int mask = (1 << between(8, 16)) - 1, n = between(1, 3) * 32;

        randomize(src, sizeof(src), 0);
        call_ref(dst[0], (const uint8_t *)src, shift, mask, n);
        call_new(dst[1], (const uint8_t *)src, shift, mask, n);
        if (memcmp(dst[0], dst[1], sizeof(*dst)))
            fail();
    }
    bench_new(dst[1], (const uint8_t *)src, 0, 255, 96);
}

static void check_apply(const RemapColorDSPContext *dsp, int rounds)
{
    const RemapFormula formula = {
        { 0.0045, -0.0008, 0.007 }, -200.5, 0, 255, rounds ? 1 : 4.3, rounds ? 0 : -2.1,
    };
    float src[3][96], dst[2][96 + 8] = { { 0 } };

    declare_func(void, void *, const RemapFormula *, const float *, const float *,
                 const float *, int);

    if (!check_func(dsp->apply[rounds], "apply_%s", rounds ? "integers" : "floats"))
        return;
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < 96; i++)
            src[c][i] = i == c ? NAN : i == 3 + c ? INFINITY : between(0, 65535);
    call_ref(dst[0], &formula, src[0], src[1], src[2], 96);
    call_new(dst[1], &formula, src[0], src[1], src[2], 96);
    if (memcmp(dst[0], dst[1], sizeof(*dst)))
        fail();
    bench_new(dst[1], &formula, src[0], src[1], src[2], 96);
}

static void check_write(const RemapColorDSPContext *dsp, int is_float, int step)
{
    static float src[3][REMAP_TILE_H * REMAP_TILE_W];
    RemapFormula formula = { { 0.0045, -0.0008, 0.007 }, -200.5, 0, 255, 1, 0 };
    BUF_RECT(uint8_t, ref, REMAP_TILE_W * 4, REMAP_TILE_H);
    BUF_RECT(uint8_t, new, REMAP_TILE_W * 4, REMAP_TILE_H);

    declare_func(void, uint8_t *, ptrdiff_t, const RemapFormula *, const float *,
                 const float *, const float *, int);

    if (!check_func(is_float ? dsp->write_floats[step / 4] : dsp->write_bytes[step - 1],
                    "write_%s%d", is_float ? "floats" : "bytes", step))
        return;

    for (int h = 1; h <= REMAP_TILE_H; h++) {
        const int index = is_float ? 0 : h % step;

        for (int c = 0; c < 3; c++)
            for (int i = 0; i < FF_ARRAY_ELEMS(*src); i++)
                src[c][i] = i == c ? NAN : i == 3 + c ? INFINITY : between(0, 65535);
        /* From what is too small for a half float to what is too large. */
        if (is_float) {
            formula.scale = ldexpf(h % 2 ? 1 : -1, 3 * h - 36);
            formula.bias  = h % 3 ? 0 : -2.1;
        }
        /* A source in floats is not clipped. */
        if (is_float && h > 12) {
            formula.low   = -INFINITY;
            formula.high  =  INFINITY;
            formula.scale = h == 13 && step == 2 ? 0 : formula.scale;
        }

        CLEAR_BUF_RECT(ref);
        CLEAR_BUF_RECT(new);
        for (int i = 0; i < h * REMAP_TILE_W; i++) {
            const float value = remap_apply_formula(&formula, src[0][i], src[1][i], src[2][i]);
            uint8_t *pixel    = ref + i / REMAP_TILE_W * ref_stride + i % REMAP_TILE_W * step;

            if (is_float)
                remap_put_float(pixel, 0, step, value);
            else
                pixel[index] = remap_roundf(value);
        }
        call_new(new + index, new_stride, &formula, src[0], src[1], src[2], h);
        checkasm_check_padded(uint8_t, ref, ref_stride, new, new_stride,
                              REMAP_TILE_W * step, h, "dst", 1, 1, 8);
    }
    bench_new(new, new_stride, &formula, src[0], src[1], src[2], REMAP_TILE_H);
}

void checkasm_check_vf_remap_color(void)
{
    RemapColorDSPContext dsp;
    RemapDSPContext plain;

    ff_remap_color_dsp_init(&dsp);
    ff_remap_dsp_init(&plain);

    for (int interp = 1; interp < 4; interp++) {
        for (int n = 1; n <= 2; n++) {
            const SampleKind kind     = { .interp = interp, .size = 1, .n = n, .is_wide = 1 };
            remap_sample_func *sample = dsp.sample_wide[interp][n - 1];

            checkasm_remap_sample(sample, kind);
            checkasm_remap_boxed(dsp.boxed_wide[interp][n - 1], plain.locate[REMAP_TILE_SMOOTH],
                                 sample, kind);
        }
    }
    report("sample_wide");

    check_amplify(&dsp);
    for (int log2_size = 0; log2_size < 3; log2_size++)
        check_lay_over(&dsp, log2_size);
    report("blend");

    check_widen(&dsp);
    for (int log2_size = 0; log2_size < 3; log2_size++)
        check_unpack(&dsp, log2_size);
    for (int rounds = 0; rounds < 2; rounds++)
        check_apply(&dsp, rounds);
    report("convert");

    for (int step = 1; step <= 4; step++)
        check_write(&dsp, 0, step);
    check_write(&dsp, 1, 2);
    check_write(&dsp, 1, 4);
    report("write");
}
