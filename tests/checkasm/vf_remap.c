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
#include <string.h>

#include "libavutil/common.h"

#include "vf_remap.h"

#define SRC_W    96
#define SRC_H    64
#define LINESIZE (SRC_W * 8 + 6)
#define ONE      (1 << REMAP_POLY_BITS)

static void check_locate(const RemapDSPContext *dsp, int type, const char *name)
{
    static const int margins[] = { 0, 0, 1, 3 };
    static int map[16 + REMAP_TILE_H * REMAP_TILE_W * 2];
    static RemapTaps taps[2][REMAP_TILE_H];

    declare_func(void, RemapTaps *, const RemapTile *, const uint8_t *, const RemapWindow *, int);

    if (!check_func(dsp->locate[type], "locate_%s", name))
        return;

    for (int h = 1; h <= REMAP_TILE_H; h++) {
        const RemapWindow window = {
            .last = { between(0, 4000), between(0, 4000) },
            .step = { between(1, 8), between(-99999, 99999) },
            .margin = margins[h % 4], .bits = h % 4 ? REMAP_FRAC_BITS : 0,
        };
        RemapTile tile = { .offset = 16 * sizeof(int) };

        randomize(map, sizeof(map), 0);
        if (type == REMAP_TILE_RAW) {
            for (int i = 0; i < FF_ARRAY_ELEMS(map); i++)
                map[i] = rnd() % 16 ? between(-9, 3000 << window.bits) : REMAP_OUTSIDE;
        } else {
            randomize(tile.poly, sizeof(tile.poly), 0);
            tile.origin[0] = between(-9, 3000);
            tile.origin[1] = between(-9, 3000);
        }

        memset(taps, 0xaa, sizeof(taps));
        call_ref(taps[0], &tile, (const uint8_t *)map, &window, h);
        call_new(taps[1], &tile, (const uint8_t *)map, &window, h);
        if (memcmp(taps[0], taps[1], sizeof(*taps)))
            fail();
        if (h == REMAP_TILE_H)
            bench_new(taps[1], &tile, (const uint8_t *)map, &window, h);
    }
}

/** Weights that sum to one. Those for one half are the real ones, which overshoot the most. */
static void make_weights(int16_t weights[REMAP_FRAC_ONE][REMAP_MAX_TAPS], int nb_taps)
{
    static const int16_t halfway[2][REMAP_MAX_TAPS] = {
        { -1024, 9216, 9216, -1024 }, { -207, 982, -2720, 10137, 10137, -2720, 982, -207 },
    };

    for (int f = 0; f < REMAP_FRAC_ONE; f++) {
        int rest = 1 << REMAP_WEIGHT_BITS;

        for (int i = 0; i < nb_taps; i++)
            rest -= weights[f][i] = between(-5600 / nb_taps, 5600 / nb_taps);
        weights[f][rnd() % nb_taps] += rest;
    }
    memcpy(weights[REMAP_FRAC_ONE / 2], halfway[nb_taps == 8], sizeof(*weights));
}

/** Give the first two samples the largest sum that there can be, and the smallest. */
static void make_worst(uint8_t *src, ptrdiff_t linesize, RemapTaps *taps, const int16_t *weights,
                       int nb_taps, int step)
{
    for (int i = 0; i < 2; i++) {
        taps->offsets[i] = i * nb_taps * step;
        memset(taps->fractions[i], REMAP_FRAC_ONE / 2, sizeof(taps->fractions[i]));
        for (int y = 0; y < nb_taps; y++)
            for (int x = 0; x < nb_taps; x++)
                memset(src + taps->offsets[i] + y * linesize + x * step,
                       -((weights[x] * weights[y] > 0) ^ i), step);
    }
}

void checkasm_remap_sample(remap_sample_func *sample, SampleKind kind)
{
    static const int depths[][2] = {
        { 9, 0 }, { 10, 0 }, { 10, 6 }, { 12, 4 }, { 14, 0 }, { 16, 0 },
    };
    static int16_t weights[REMAP_FRAC_ONE][REMAP_MAX_TAPS];
    static uint16_t plane[SRC_H * LINESIZE / 2];
    static RemapTaps taps[REMAP_TILE_H];
    const int nb_taps = 1 << kind.interp, size = kind.size, n = kind.n, is_wide = kind.is_wide;
    BUF_RECT(uint8_t, ref, REMAP_TILE_W * 8, REMAP_TILE_H);
    BUF_RECT(uint8_t, new, REMAP_TILE_W * 8, REMAP_TILE_H);

    declare_func(void, uint8_t *, ptrdiff_t, const uint8_t *, ptrdiff_t, const RemapTaps *,
                 const RemapSampling *, int);

    if (!check_func(sample, "sample%s%d_%dx%d", is_wide ? "_wide" : "", nb_taps, size, n))
        return;

    make_weights(weights, nb_taps);
    for (int h = 1; h <= REMAP_TILE_H; h++) {
        const int *depth = depths[h / 2 % 6];
        const RemapSampling sampling = { (const uint8_t *)weights, depth[0], depth[1] };
        const ptrdiff_t linesize = h % 3 ? LINESIZE : -LINESIZE;
        uint8_t *src = (uint8_t *)plane + (linesize < 0) * (SRC_H - 1) * LINESIZE;

        randomize(plane, sizeof(plane), h % 2 * size);
        for (int y = 0; y < REMAP_TILE_H; y++) {
            for (int x = 0; x < REMAP_TILE_W; x++) {
                taps[y].offsets[x] = between(0, SRC_H - nb_taps) * linesize +
                                     between(0, SRC_W - nb_taps - REMAP_OVERREAD) * size * n;
                for (int c = 0; c < 4; c += 2) {
                    taps[y].fractions[x][c + 1] = rnd() % REMAP_FRAC_ONE;
                    taps[y].fractions[x][c]     = REMAP_FRAC_ONE - taps[y].fractions[x][c + 1];
                }
            }
        }
        make_worst(src, linesize, taps, weights[REMAP_FRAC_ONE / 2], nb_taps, size * n);

        CLEAR_BUF_RECT(ref);
        CLEAR_BUF_RECT(new);
        call_ref(ref, ref_stride, src, linesize, taps, &sampling, h);
        call_new(new, new_stride, src, linesize, taps, &sampling, h);
        checkasm_check_padded(uint8_t, ref, ref_stride, new, new_stride,
                              REMAP_TILE_W * size * n << is_wide, h, "dst", 1, 1, 8);
        if (h == REMAP_TILE_H)
            bench_new(new, new_stride, src, linesize, taps, &sampling, h);
    }
}

/** Make one coordinate of a level tile, which touches the source's edge now and then. */
static void make_level(RemapTile *tile, RemapWindow *window, int c, int run, int room, int last,
                       int h)
{
    const int steepest = room * ONE / (run - 1), bend = rnd() % 2 * ONE / 2048;
    const int swing = (2 * REMAP_TILE_W + h - 3) * bend, limit = steepest - swing;
    const int slope = rnd() % 2 ? between(-limit, limit) : rnd() % 2 ? limit : -limit;
    unsigned *poly = tile->poly[c];
    int min = INT_MAX, max = INT_MIN;

    poly[REMAP_1] = between(-300 * ONE, 300 * ONE);
    poly[REMAP_X] = slope;
    poly[REMAP_Y] = between(-ONE, ONE);
    for (int i = REMAP_XX; i < REMAP_NB_TERMS; i++)
        poly[i] = between(-bend, bend);
    window->dip[c] = (run - 1) * FFMIN(slope - swing, 0);

    for (int i = 0; i < REMAP_TILE_W * h; i++) {
        const int pos = remap_poly(poly, i % REMAP_TILE_W, i / REMAP_TILE_W, 0);

        min = FFMIN(min, pos);
        max = FFMAX(max, pos);
    }
    tile->origin[c] = rnd() % 2 ? between(-min, last - max) : rnd() % 2 ? -min : last - max;
}

static void check_level(const RemapDSPContext *dsp, int linear, int n)
{
    static uint8_t plane[SRC_H * LINESIZE];
    BUF_RECT(uint8_t, ref, REMAP_TILE_W * 2, REMAP_TILE_H);
    BUF_RECT(uint8_t, new, REMAP_TILE_W * 2, REMAP_TILE_H);

    declare_func(void, uint8_t *, ptrdiff_t, const uint8_t *, const RemapTile *,
                 const RemapWindow *, int);

    if (!check_func(dsp->level[linear][n - 1], "level%d_%d", 1 + linear, n))
        return;

    for (int i = 0; i < 8 * REMAP_TILE_H; i++) {
        const int h = 1 + i % REMAP_TILE_H, linesize = i % 3 ? LINESIZE : -LINESIZE;
        const int run = 8 / n;
        const uint8_t *src = plane + (linesize < 0) * (SRC_H - 1) * LINESIZE;
        RemapWindow window = { { SRC_W - REMAP_LEVEL_W / n, SRC_H - 2 - linear },
                               { n, linesize } };
        RemapTile tile     = { 0 };

        if (h == 1)
            randomize(plane, sizeof(plane), i / REMAP_TILE_H % 2);
        make_level(&tile, &window, 0, run, 2 * run - 2, SRC_W - 1 - linear, REMAP_TILE_H);
        make_level(&tile, &window, 1, run, 1,           SRC_H - 1 - linear, REMAP_TILE_H);

        CLEAR_BUF_RECT(ref);
        CLEAR_BUF_RECT(new);
        call_ref(ref, ref_stride, src, &tile, &window, h);
        call_new(new, new_stride, src, &tile, &window, h);
        checkasm_check_padded(uint8_t, ref, ref_stride, new, new_stride,
                              REMAP_TILE_W * n, h, "dst", 1, 1, 8);
        if (i == REMAP_TILE_H - 1)
            bench_new(new, new_stride, src, &tile, &window, h);
    }
}

static void check_sloped(const RemapDSPContext *dsp, int n)
{
    enum { SIDE = 160 };
    static uint8_t plane[SIDE * LINESIZE];
    BUF_RECT(uint8_t, ref, REMAP_TILE_W * 2, REMAP_SLOPED_H);
    BUF_RECT(uint8_t, new, REMAP_TILE_W * 2, REMAP_SLOPED_H);

    declare_func(void, uint8_t *, ptrdiff_t, const uint8_t *, const RemapTile *,
                 const RemapWindow *, int);

    if (!check_func(dsp->sloped[n - 1], "sloped2_%d", n))
        return;

    randomize(plane, sizeof(plane), 0);
    for (int i = 0; i < 3 * REMAP_SLOPED_H; i++) {
        const int h = 1 + i % REMAP_SLOPED_H, linesize = i % 3 ? LINESIZE : -LINESIZE;
        const int run = 8 / n, rise = between(1, REMAP_MAX_RISE);
        const uint8_t *src = plane + (linesize < 0) * (SIDE - 1) * LINESIZE;
        RemapWindow window = { { SIDE - REMAP_LEVEL_W / n, SIDE - 2 - rise }, { n, linesize },
                               .rise = rise };
        RemapTile tile     = { 0 };

        make_level(&tile, &window, 0, run, 2 * run - 2, SIDE - 2, h);
        make_level(&tile, &window, 1, run, rise,        SIDE - 2, h);

        CLEAR_BUF_RECT(ref);
        CLEAR_BUF_RECT(new);
        for (int j = 0; j < REMAP_TILE_W * h; j++) {
            const int x = j % REMAP_TILE_W, y = j / REMAP_TILE_W;
            const int u = remap_poly(tile.poly[0], x, y, REMAP_FRAC_BITS);
            const int v = remap_poly(tile.poly[1], x, y, REMAP_FRAC_BITS);
            const uint8_t *tap = src + (tile.origin[1] + (v >> REMAP_FRAC_BITS)) * linesize +
                                       (tile.origin[0] + (u >> REMAP_FRAC_BITS)) * n;

            for (int c = 0; c < n; c++, tap++)
                ref[y * ref_stride + x * n + c] =
                    remap_lerp(tap[0], tap[n], tap[linesize], tap[linesize + n], u, v, 0);
        }
        call_new(new, new_stride, src, &tile, &window, h);
        checkasm_check_padded(uint8_t, ref, ref_stride, new, new_stride,
                              REMAP_TILE_W * n, h, "dst", 1, 1, 8);
        if (i == REMAP_TILE_H - 1)
            bench_new(new, new_stride, src, &tile, &window, h);
    }
}

/**
 * Make one coordinate of a tile whose runs reach over up to that many pixels. It touches
 * the source's edges, or goes beyond them, now and then.
 */
static void make_boxed(RemapTile *tile, RemapBoxes *boxes, int c, int run, int reach, int last)
{
    const int steepest = (reach * ONE - 1) / (run - 1);
    const int bend = rnd() % 2 * FFMIN(ONE / 512, steepest / 160);
    const int limit = steepest - 154 * bend;
    const int slope = rnd() % 2 ? between(-limit, limit) : rnd() % 2 ? limit : -limit;
    unsigned *poly = tile->poly[c];

    poly[REMAP_1] = between(-300 * ONE, 300 * ONE);
    poly[REMAP_X] = slope;
    poly[REMAP_Y] = between(-2 * ONE, 2 * ONE);
    for (int i = REMAP_XX; i < REMAP_NB_TERMS; i++)
        poly[i] = between(-bend, bend);
    boxes->dip[c]   = (run - 1) * FFMIN(slope - 77 * bend, 0);
    tile->origin[c] = between(0, last) - remap_poly(poly, REMAP_TILE_W / 2, 0, 0);
}

void checkasm_remap_boxed(remap_boxed_func *boxed, remap_locate_func *locate,
                          remap_sample_func *sample, SampleKind kind)
{
    static uint16_t plane[SRC_H * LINESIZE / 2];
    static int16_t weights[REMAP_FRAC_ONE][REMAP_MAX_TAPS];
    static RemapTaps taps[REMAP_TILE_H];
    const int nb_taps = 1 << kind.interp, size = kind.size, n = kind.n, is_wide = kind.is_wide;
    const int step = size * n, out_step = step << is_wide, run = remap_box_run(step);
    BUF_RECT(uint8_t, ref, REMAP_TILE_W * 4, REMAP_TILE_H);
    BUF_RECT(uint8_t, new, REMAP_TILE_W * 4, REMAP_TILE_H);

    declare_func(void, uint8_t *, ptrdiff_t, const uint8_t *, const RemapTile *,
                 const RemapBoxes *, int);

    if (!check_func(boxed, "boxed%s%d_%dx%d", is_wide ? "_wide" : "", nb_taps, size, n))
        return;

    make_weights(weights, nb_taps);
    for (int i = 0; i < 16 * REMAP_TILE_H; i++) {
        const int h = 1 + i % REMAP_TILE_H, linesize = i % 3 ? LINESIZE : -LINESIZE;
        const int shift = size == 2 ? i % 7 : 0;
        const int rows = i < REMAP_TILE_H ? nb_taps + 2 :
                         between(nb_taps + 1, i % 5 ? 7 : REMAP_BOX_H);
        const uint8_t *src = (const uint8_t *)plane + (linesize < 0) * (SRC_H - 1) * LINESIZE;
        const RemapSampling sampling = { (const uint8_t *)weights, 16 - shift, shift };
        const RemapWindow window     = { { SRC_W - nb_taps, SRC_H - nb_taps }, { step, linesize },
                                         (nb_taps - 1) / 2, nb_taps > 1 ? REMAP_FRAC_BITS : 0 };
        RemapBoxes boxes = { { SRC_W - REMAP_BOX_W / step, SRC_H - rows }, { 0 },
                             linesize, rows, shift, .map = sampling.map };
        RemapTile tile   = { 0 };

        if (h == 1)
            randomize(plane, sizeof(plane), i / REMAP_TILE_H % 2 * size);
        make_boxed(&tile, &boxes, 0, run, REMAP_BOX_W / step - nb_taps, SRC_W - 1);
        make_boxed(&tile, &boxes, 1, run, rows - nb_taps,               SRC_H - 1);

        CLEAR_BUF_RECT(ref);
        CLEAR_BUF_RECT(new);
        locate(taps, &tile, NULL, &window, h);
        sample(ref, ref_stride, src, linesize, taps, &sampling, h);
        call_new(new, new_stride, src, &tile, &boxes, h);
        for (int y = 0; y < h; y++)
            for (int x = 0; x < REMAP_TILE_W; x++)
                if (taps[y].moved >> x & 1)
                    memcpy(ref + y * ref_stride + x * out_step,
                           new + y * new_stride + x * out_step, out_step);
        checkasm_check_padded(uint8_t, ref, ref_stride, new, new_stride,
                              REMAP_TILE_W * out_step, h, "dst", 1, 1, 8);
        if (i == REMAP_TILE_H - 1)
            bench_new(new, new_stride, src, &tile, &boxes, h);
    }
}

static void check_stream(const RemapDSPContext *dsp)
{
    BUF_RECT(uint8_t, src, REMAP_TILE_W * 8, REMAP_TILE_H);
    BUF_RECT(uint8_t, dst, REMAP_TILE_W * 8, REMAP_TILE_H);

    declare_func(void, uint8_t *, ptrdiff_t, const uint8_t *, ptrdiff_t, int, int);

    if (!check_func(dsp->stream, "stream"))
        return;

    for (int h = 1; h <= REMAP_TILE_H; h++) {
        const int size = 32 + h % 8 * 32;

        CLEAR_BUF_RECT(src);
        CLEAR_BUF_RECT(dst);
        for (int y = 0; y < h; y++)
            randomize(src + y * src_stride, size, 0);
        call_new(dst, dst_stride, src, src_stride, size, h);
        dsp->end_streaming();
        checkasm_check_padded(uint8_t, src, src_stride, dst, dst_stride, size, h, "dst", 1, 1, 8);
    }
    bench_new(dst, dst_stride, src, src_stride, REMAP_TILE_W * 4, REMAP_TILE_H);
}

static void check_transpose(const RemapDSPContext *dsp, int step)
{
    BUF_RECT(uint8_t, src,  64, 32);
    BUF_RECT(uint8_t, dst0, 64, 32);
    BUF_RECT(uint8_t, dst1, 64, 32);

    declare_func(void, uint8_t *, ptrdiff_t, const uint8_t *, ptrdiff_t, int, int);

    if (!check_func(dsp->transpose[step - 1], "transpose%d", step))
        return;

    for (int y = 0; y < 32; y++)
        randomize(src + y * src_stride, 64, 0);
    for (int w = REMAP_TRANSPOSE_STEP; w <= 32; w += REMAP_TRANSPOSE_STEP) {
        const int h = 32 + REMAP_TRANSPOSE_STEP - w;

        CLEAR_BUF_RECT(dst0);
        CLEAR_BUF_RECT(dst1);
        call_ref(dst0, dst0_stride, src, src_stride, w, h);
        call_new(dst1, dst1_stride, src, src_stride, w, h);
        checkasm_check_padded(uint8_t, dst0, dst0_stride, dst1, dst1_stride, h * step, w,
                              "dst", 1, 1, 8);
    }
    bench_new(dst1, dst1_stride, src, src_stride, 24, 32);
}

static void check_weigh(const RemapDSPContext *dsp, int log2_size)
{
    static uint32_t src[12 * 80], dst[2][64 + 8];
    int weights[11];

    declare_func(void, uint32_t *, const uint8_t *, ptrdiff_t, const int *, int, int);

    if (!check_func(dsp->weigh[log2_size], "weigh%d", 8 << log2_size))
        return;

    for (int count = 1; count <= FF_ARRAY_ELEMS(weights); count++) {
        const int n = between(1, 4) * REMAP_WEIGH_STEP, stride = between(1, 80) << log2_size;

        randomize(src, sizeof(src), count % 2);
        for (int i = 0; i < count; i++)
            weights[i] = between(0, 256);
        memset(dst, 0xaa, sizeof(dst));
        call_ref(dst[0], (const uint8_t *)src, stride, weights, count, n);
        call_new(dst[1], (const uint8_t *)src, stride, weights, count, n);
        if (memcmp(dst[0], dst[1], sizeof(*dst)))
            fail();
    }
    bench_new(dst[1], (const uint8_t *)src, 64 << log2_size, weights, 7, 64);
}

/** They add up to 256. */
static void make_shares(int *weights, int count)
{
    int left = 256;

    for (int i = 0; i < count; i++)
        left -= weights[i] = i == count - 1 ? left : between(0, FFMIN(left, 512 / count));
}

static void check_weigh_bytes(const RemapDSPContext *dsp)
{
    static uint8_t src[12 * 128];
    static int16_t dst[2][128 + 16];
    int weights[11];

    declare_func(void, int16_t *, const uint8_t *, ptrdiff_t, const int *, int, int);

    if (!check_func(dsp->weigh_bytes, "weigh_bytes"))
        return;

    for (int count = 1; count <= FF_ARRAY_ELEMS(weights); count++) {
        const int n = between(1, 4) * 32, stride = between(1, 128);

        randomize(src, sizeof(src), count % 2);
        make_shares(weights, count);
        memset(dst, 0xaa, sizeof(dst));
        call_ref(dst[0], src, stride, weights, count, n);
        call_new(dst[1], src, stride, weights, count, n);
        if (memcmp(dst[0], dst[1], sizeof(*dst)))
            fail();
    }
    bench_new(dst[1], src, 128, weights, 11, 128);
}

static void check_decimate(const RemapDSPContext *dsp, int log2_samples)
{
    static int16_t src[32 * 8 + 24 * 4];
    static uint8_t dst[2][32 + 8];

    declare_func(void, uint8_t *, const int16_t *, ptrdiff_t, const int16_t *, int, int);

    if (!check_func(dsp->decimate[log2_samples], "decimate%d", 1 << log2_samples))
        return;

    for (int round = 0; round < 30; round++) {
        /* Few weights at a low density may have code of their own. */
        const int count   = round < 6 ? round / 2 + 1 : round - 5;
        const int density = round < 6 ? round % 2 + 1 : between(1, 8);
        const int n = between(1, 4) * 8, stride = density * sizeof(*src) << log2_samples;
        int16_t short_weights[24] = { 0 };
        int weights[24];

        for (int i = 0; i < FF_ARRAY_ELEMS(src); i++)
            src[i] = INT16_MIN + (count % 2 ? between(0, 255 * 256) : between(0, 1) * 255 * 256);
        make_shares(weights, count);
        for (int i = 0; i < count; i++)
            short_weights[i] = weights[i];
        memset(dst, 0xaa, sizeof(dst));
        call_ref(dst[0], src, stride, short_weights, count, n);
        call_new(dst[1], src, stride, short_weights, count, n);
        if (memcmp(dst[0], dst[1], sizeof(*dst)))
            fail();
        if (count == 7)
            bench_new(dst[1], src, 8 << log2_samples, short_weights, count, 32);
    }
}

static void average(uint8_t *dst, ptrdiff_t dst_linesize, const uint8_t *src, ptrdiff_t linesize,
                    const RemapAverageWeights *both, int samples, int n, int h)
{
    for (int y = 0; y < h; y++, dst += dst_linesize, src += both->density[1] * linesize) {
        for (int i = 0; i < n; i++) {
            const uint8_t *first = src + i / samples * both->density[0] * samples + i % samples;
            int sum = 1 << 15;

            for (int j = 0; j < both->spans[1]; j++)
                for (int k = 0; k < both->spans[0]; k++)
                    sum += both->down[j] * both->across[k] * first[j * linesize + k * samples];
            dst[i] = sum >> 16;
        }
    }
}

static void check_average(const RemapDSPContext *dsp, int samples)
{
    static uint8_t src[5 * (REMAP_TILE_H + 1) * LINESIZE];
    BUF_RECT(uint8_t, ref, REMAP_TILE_W * 4, REMAP_TILE_H);
    BUF_RECT(uint8_t, new, REMAP_TILE_W * 4, REMAP_TILE_H);

    declare_func(void, uint8_t *, ptrdiff_t, const uint8_t *, ptrdiff_t,
                 const RemapAverageWeights *, int, int);

    if (!check_func(dsp->average[samples - 1], "average%d", samples))
        return;

    for (int w = 1; w <= REMAP_TILE_W; w++) {
        const int h = 1 + (w - 1) % REMAP_TILE_H, n = w * samples;
        int16_t across[2 * REMAP_AVERAGE_DENSITY] = { 0 };
        int weights[2][9];
        RemapAverageWeights both = {
            across, weights[1], { 1 + w % REMAP_AVERAGE_DENSITY, 1 + w % 5 },
        };

        for (int axis = 0; axis < 2; axis++) {
            const int density = both.density[axis];

            both.spans[axis] = 2 * (w % 2 ? between(1, density) : density) - 1;
            make_shares(weights[axis], both.spans[axis]);
        }
        for (int i = 0; i < both.spans[0]; i++)
            across[i] = weights[0][i];
        randomize(src, sizeof(src), w % 4 == 1);

        CLEAR_BUF_RECT(ref);
        CLEAR_BUF_RECT(new);
        average(ref, ref_stride, src, LINESIZE, &both, samples, n, h);
        call_new(new, new_stride, src, LINESIZE, &both, n, h);
        checkasm_check_padded(uint8_t, ref, ref_stride, new, new_stride, n, h, "dst", 1, 1, 8);
        if (w == REMAP_TILE_W)
            bench_new(new, new_stride, src, LINESIZE, &both, n, h);
    }
}

void checkasm_check_vf_remap(void)
{
    RemapDSPContext dsp;

    ff_remap_dsp_init(&dsp);

    check_locate(&dsp, REMAP_TILE_SMOOTH, "smooth");
    check_locate(&dsp, REMAP_TILE_DELTA,  "delta");
    check_locate(&dsp, REMAP_TILE_RAW,    "raw");
    report("locate");

    for (int interp = 0; interp < 4; interp++)
        for (int size = 1; size <= 2; size++)
            for (int n = 1; n <= 4; n++)
                checkasm_remap_sample(dsp.sample[interp][size - 1][n - 1],
                                      (SampleKind){ interp, size, n });
    report("sample");

    for (int linear = 0; linear < 2; linear++)
        for (int n = 1; n <= 2; n++)
            check_level(&dsp, linear, n);
    report("level");

    for (int n = 1; n <= 2; n++)
        check_sloped(&dsp, n);
    report("sloped");

    for (int interp = 0; interp < 4; interp++)
        for (int size = 1; size <= 2; size++)
            for (int n = 1; n <= 4; n++)
                checkasm_remap_boxed(dsp.boxed[interp][size - 1][n - 1],
                                     dsp.locate[REMAP_TILE_SMOOTH],
                                     dsp.sample[interp][size - 1][n - 1],
                                     (SampleKind){ interp, size, n });
    report("boxed");

    for (int step = 1; step <= 2; step++)
        check_transpose(&dsp, step);
    report("transpose");

    check_stream(&dsp);
    report("stream");

    for (int log2_size = 0; log2_size < 3; log2_size++)
        check_weigh(&dsp, log2_size);
    check_weigh_bytes(&dsp);
    report("weigh");

    for (int log2_samples = 0; log2_samples < 3; log2_samples++)
        check_decimate(&dsp, log2_samples);
    report("decimate");

    for (int samples = 1; samples <= 4; samples++)
        check_average(&dsp, samples);
    report("average");
}
