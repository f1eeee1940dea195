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

#include <string.h>

#include "checkasm.h"

#include "libavutil/macros.h"

#include "libavfilter/remap/cpu/resize_dsp.h"

#define COUNT      64
#define MAX_BLOCKS 3
#define MAX_TAPS   7

/** Some are negative, and together they take a sum past both of its limits. */
static void randomize_weights(int16_t *weights, int count, int nb_taps)
{
    for (int i = 0; i < count; i++)
        weights[i] = ((int)(rnd() % 49152) - 8192) / nb_taps;
}

static void check_across(const RemapResizeDSPContext *dsp, enum RemapSampleType type)
{
    const int size = type == REMAP_BYTES ? 1 : 2;
    int16_t weights[COUNT * MAX_BLOCKS * REMAP_RESIZE_BLOCK];
    uint16_t src[256 + MAX_BLOCKS * REMAP_RESIZE_BLOCK], dst[2][COUNT + 8];
    int32_t starts[COUNT];
    RemapAcross across = { .starts = starts, .weights = weights };

    declare_func(void, void *, const uint8_t *, const RemapAcross *);

    if (!check_func(dsp->across[type], "across_%s", size == 1 ? "bytes" : "words"))
        return;

    for (int n = 0; n < 12; n++) {
        const int depth = size == 1 ? 8 : 9 + n % 6;

        across.count     = n % 2 ? COUNT : REMAP_RESIZE_BLOCK;
        across.nb_blocks = MAX_BLOCKS - n % MAX_BLOCKS;
        across.rounding  = (RemapRounding){
            .bits  = depth,
            .max   = ((1 << depth) - 1) << (14 - depth),
            .shift = size == 2 && n < 6 ? 16 - depth : 0,
            .mask  = (1 << depth) - 1,
        };
        for (int i = 0; i < FF_ARRAY_ELEMS(src); i++)
            src[i] = rnd();
        for (int i = 0; i < COUNT; i++)
            starts[i] = rnd() % 256 * size;
        randomize_weights(weights, FF_ARRAY_ELEMS(weights), across.nb_blocks * REMAP_RESIZE_BLOCK);

        memset(dst, 0xaa, sizeof(dst));
        call_ref(dst[0], (const uint8_t *)src, &across);
        call_new(dst[1], (const uint8_t *)src, &across);
        if (memcmp(dst[0], dst[1], sizeof(*dst)))
            fail();
    }
    bench_new(dst[1], (const uint8_t *)src, &across);
}

static void check_close(const RemapResizeDSPContext *dsp)
{
    int16_t weights[COUNT * MAX_TAPS * 2];
    uint16_t places[COUNT * 2], dst[2][2][COUNT + 8];
    uint8_t src[257 + MAX_TAPS * 8 + REMAP_CLOSE_BYTES];
    int32_t starts[COUNT / 4];
    RemapClose close = {
        .rounding = { .bits = 8, .max = 255 << 6 },
        .starts   = starts,
        .weights  = weights,
        .places   = places,
    };

    declare_func(void, uint16_t *, ptrdiff_t, const uint8_t *, const uint8_t *,
                 const RemapClose *);

    if (!check_func(dsp->across_close, "across_close"))
        return;

    for (int n = 0; n < 3 * MAX_TAPS; n++) {
        int room;

        close.nb_pairs   = MAX_TAPS - n / 3;
        close.count      = n % 2 ? REMAP_RESIZE_STEP : COUNT;
        close.spacing    = 2 + 2 * (rnd() % 4);
        room             = REMAP_CLOSE_BYTES - (close.nb_pairs - 1) * close.spacing;
        close.is_compact = room > 0 && n % 3;
        if (!close.is_compact)
            room = REMAP_CLOSE_BYTES;
        for (int i = 0; i < FF_ARRAY_ELEMS(src); i++)
            src[i] = rnd();
        for (int i = 0; i < COUNT * 2; i++) {
            starts[i / 8] = rnd() % 256;
            places[i]     = 0x8000 + rnd() % room;
        }
        randomize_weights(weights, FF_ARRAY_ELEMS(weights), 2 * close.nb_pairs);

        memset(dst, 0xaa, sizeof(dst));
        call_ref(dst[0][0], sizeof(**dst), src, src + 1, &close);
        call_new(dst[1][0], sizeof(**dst), src, src + 1, &close);
        if (memcmp(dst[0], dst[1], sizeof(*dst)))
            fail();
    }
    close.nb_pairs   = 3;
    close.is_compact = 0;
    bench_new(dst[1][0], sizeof(**dst), src, src + 1, &close);
}

static void check_down(const RemapResizeDSPContext *dsp, enum RemapSampleType type)
{
    static const RemapRounding roundings[] = {
        { .bits = 20, .max = 255 },
        { .bits = 12, .max = 65535 },
        { .bits = 18, .max = 1023, .shift = 6 },
    };
    uint16_t src[MAX_TAPS + 1][COUNT], dst[2][COUNT + 8];
    int16_t weights[MAX_TAPS + 1];

    declare_func(void, uint8_t *, const uint8_t *, ptrdiff_t, const int16_t *, int, int,
                 const RemapRounding *);

    if (!check_func(dsp->down[type], "down_%s", type == REMAP_BYTES ? "bytes" : "words"))
        return;

    for (int nb_taps = 1; nb_taps <= MAX_TAPS; nb_taps++) {
        const RemapRounding *r = &roundings[type == REMAP_BYTES ? 0 : 1 + nb_taps % 2];
        const int n            = COUNT - nb_taps % 4 * REMAP_RESIZE_STEP;

        for (int i = 0; i < (MAX_TAPS + 1) * COUNT; i++)
            src[i / COUNT][i % COUNT] = rnd() % 16384;
        randomize_weights(weights, nb_taps, nb_taps);
        weights[nb_taps] = 0;

        memset(dst, 0xaa, sizeof(dst));
        call_ref((uint8_t *)dst[0], (uint8_t *)src, sizeof(*src), weights, nb_taps, n, r);
        call_new((uint8_t *)dst[1], (uint8_t *)src, sizeof(*src), weights, nb_taps, n, r);
        if (memcmp(dst[0], dst[1], sizeof(*dst)))
            fail();
    }
    bench_new((uint8_t *)dst[1], (uint8_t *)src, sizeof(*src), weights, MAX_TAPS, COUNT,
              &roundings[type]);
}

void checkasm_check_vf_remap_resize(void)
{
    RemapResizeDSPContext dsp;

    ff_remap_resize_dsp_init(&dsp);

    check_across(&dsp, REMAP_BYTES);
    check_across(&dsp, REMAP_WORDS);
    check_close(&dsp);
    report("across");
    check_down(&dsp, REMAP_BYTES);
    check_down(&dsp, REMAP_WORDS);
    report("down");
}
