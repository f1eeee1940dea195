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
#include <math.h>
#include <string.h>

#include "checkasm.h"

#include "libavfilter/remap/compile/dsp.h"
#include "libavutil/common.h"

#define SPREAD(range) ((int)(rnd() % (2 * (range) + 1)) - (range))

static RemapPoint points[REMAP_TILE_H * REMAP_POINT_STRIDE];

/** Make a tile, and points that stray from it by up to noise. All but the first may be outside. */
static void make_points(RemapTile *tile, int noise, int holes)
{
    const int mask = rnd() % 4 ? -1 : -REMAP_POINT_ONE;

    for (int c = 0; c < 2; c++) {
        tile->origin[c] = rnd() % 2 ? 0 : rnd() % 250000;
        for (int i = 0; i < REMAP_NB_TERMS; i++)
            tile->poly[c][i] = SPREAD(i < REMAP_XX ? 1 << 21 : 1 << 12);
    }
    for (int i = 0; i < FF_ARRAY_ELEMS(points); i++) {
        const int x = i % REMAP_POINT_STRIDE % (2 * REMAP_TILE_W), y = i / REMAP_POINT_STRIDE;
        const int outside = i && holes && !(rnd() % holes);

        for (int c = 0; c < 2; c++)
            points[i].pos[c] = outside ? REMAP_OUTSIDE :
                               (tile->origin[c] * REMAP_POINT_ONE + SPREAD(noise) +
                                remap_poly(tile->poly[c], x, y, REMAP_POINT_BITS)) & mask;
    }
}

static void check_quantize(const RemapMapDSPContext *dsp)
{
    static const RemapLimits limits = { .min = { -0.5, -1 }, .end = { 262143.5, 1080 } };
    static const float special[] = {
        NAN, INFINITY, -INFINITY, 1e30, -1e30, -0.0, -0.5, -1, 262143.5, 1080,
    };
    static RemapPoint dst[2][REMAP_BATCH_W + 8];
    float lines[2][REMAP_BATCH_W];

    declare_func(void, RemapPoint *, const float *, const float *, const RemapLimits *, int);

    if (!check_func(dsp->quantize, "quantize"))
        return;

    for (int n = 32; n <= REMAP_BATCH_W; n += 32) {
        for (int i = 0; i < 2 * REMAP_BATCH_W; i++)
            lines[i % 2][i / 2] = rnd() % 4 ? rnd() % 1200000 / 997.0 - 20
                                            : special[rnd() % FF_ARRAY_ELEMS(special)];
        memset(dst, 0xaa, sizeof(dst));
        call_ref(dst[0], lines[0], lines[1], &limits, n);
        call_new(dst[1], lines[0], lines[1], &limits, n);
        if (memcmp(dst[0], dst[1], sizeof(*dst)))
            fail();
    }
    bench_new(dst[1], lines[0], lines[1], &limits, REMAP_BATCH_W);
}

static void check_widen(const RemapMapDSPContext *dsp)
{
    static RemapPoint dst[2][REMAP_BATCH_W + 8];
    uint16_t lines[2][REMAP_BATCH_W];

    declare_func(void, RemapPoint *, const uint16_t *, const uint16_t *, const int *, int);

    if (!check_func(dsp->widen, "widen"))
        return;

    for (int n = 32; n <= REMAP_BATCH_W; n += 32) {
        const int ends[2] = { 1 + rnd() % 99999, 1 + rnd() % 99999 };

        for (int i = 0; i < 2 * REMAP_BATCH_W; i++)
            lines[i % 2][i / 2] = rnd() % 4 ? rnd() : ends[i % 2] - rnd() % 2;
        memset(dst, 0xaa, sizeof(dst));
        call_ref(dst[0], lines[0], lines[1], ends, n);
        call_new(dst[1], lines[0], lines[1], ends, n);
        if (memcmp(dst[0], dst[1], sizeof(*dst)))
            fail();
        if (n == REMAP_BATCH_W)
            bench_new(dst[1], lines[0], lines[1], ends, n);
    }
}

static void check_halve(const RemapMapDSPContext *dsp)
{
    static RemapPoint dst[2][REMAP_BATCH_W / 2 + 8];
    RemapSiting siting;
    RemapTile tile;
    int result[2];

    declare_func(int, RemapPoint *, const RemapPoint *, const RemapSiting *, int);

    if (!check_func(dsp->halve, "halve"))
        return;

    for (int i = 0; i < 32; i++) {
        const int n = 32 + i % 8 * 32;

        make_points(&tile, rnd() % 2 * REMAP_SEAM_DISTANCE, rnd() % 2 * 8);
        for (int c = 0; c < 2; c++) {
            const int first = points[0].pos[c], clip = rnd() % 2;

            siting.log2_chroma[c] = !c || rnd() % 2;
            siting.between[c]     = siting.log2_chroma[c] && rnd() % 2;
            siting.site[c]        = siting.between[c] * REMAP_POINT_ONE / 2;
            siting.luma.min[c]    = clip ? first - 20000 : INT_MIN;
            siting.luma.max[c]    = clip ? first + 20000 : INT_MAX;
            siting.chroma.min[c]  = siting.luma.min[c] >> siting.log2_chroma[c];
            siting.chroma.max[c]  = siting.luma.max[c] >> siting.log2_chroma[c];
        }
        memset(dst, 0xaa, sizeof(dst));
        result[0] = call_ref(dst[0], points, &siting, n);
        result[1] = call_new(dst[1], points, &siting, n);
        if (!result[0] != !result[1] || memcmp(dst[0], dst[1], sizeof(*dst)))
            fail();
    }
    bench_new(dst[1], points, &siting, REMAP_BATCH_W / 2);
}

static void check_bounds(const RemapMapDSPContext *dsp)
{
    RemapBounds bounds[2];
    RemapTile tile;

    declare_func(void, RemapBounds *, const RemapPoint *, int);

    if (!check_func(dsp->bounds, "bounds"))
        return;

    for (int h = 1; h <= REMAP_TILE_H; h++) {
        /* Without the first column, every point may be outside. */
        make_points(&tile, 1 << rnd() % 20, h % 4);
        call_ref(&bounds[0], points + 1, h);
        call_new(&bounds[1], points + 1, h);
        if (bounds[0].count ? memcmp(&bounds[0], &bounds[1], sizeof(*bounds)) : bounds[1].count)
            fail();
    }
    bench_new(&bounds[1], points, REMAP_TILE_H);
}

static void check_errors(const RemapMapDSPContext *dsp)
{
    RemapRange errors[2];
    RemapTile tile;

    declare_func(void, RemapRange *, const RemapPoint *, const RemapTile *, int);

    if (!check_func(dsp->errors, "errors"))
        return;

    for (int h = 1; h <= REMAP_TILE_H; h++) {
        make_points(&tile, 1 << rnd() % 20, h % 4);
        call_ref(&errors[0], points, &tile, h);
        call_new(&errors[1], points, &tile, h);
        if (memcmp(&errors[0], &errors[1], sizeof(*errors)))
            fail();
    }
    bench_new(&errors[1], points, &tile, REMAP_TILE_H);
}

static void check_deltas(const RemapMapDSPContext *dsp)
{
    int8_t dst[2][(REMAP_TILE_H + 1) * REMAP_TILE_W * 2];
    RemapTile tile;
    int result[2];

    declare_func(int, int8_t *, const RemapPoint *, const RemapTile *, int, int);

    if (!check_func(dsp->deltas, "deltas"))
        return;

    for (int i = 0; i < 2 * REMAP_TILE_H; i++) {
        const int h = 1 + i / 2, bits = i % 2 * REMAP_FRAC_BITS;

        make_points(&tile, 1 << rnd() % 22, h % 4);
        memset(dst, 0xaa, sizeof(dst));
        result[0] = call_ref(dst[0], points, &tile, h, bits);
        result[1] = call_new(dst[1], points, &tile, h, bits);
        if (result[0] != result[1] || memcmp(dst[0], dst[1], sizeof(*dst)))
            fail();
    }
    bench_new(dst[1], points, &tile, REMAP_TILE_H, 0);
}

static void check_raw(const RemapMapDSPContext *dsp)
{
    int dst[2][(REMAP_TILE_H + 1) * REMAP_TILE_W * 2];
    RemapTile tile;

    declare_func(void, int *, const RemapPoint *, int, int);

    if (!check_func(dsp->raw, "raw"))
        return;

    for (int i = 0; i < 2 * REMAP_TILE_H; i++) {
        const int h = 1 + i / 2, bits = i % 2 * REMAP_FRAC_BITS;

        make_points(&tile, 1 << 20, h % 4);
        memset(dst, 0xaa, sizeof(dst));
        call_ref(dst[0], points, h, bits);
        call_new(dst[1], points, h, bits);
        if (memcmp(dst[0], dst[1], sizeof(*dst)))
            fail();
    }
    bench_new(dst[1], points, REMAP_TILE_H, 0);
}

static void check_whole_deltas(const RemapMapDSPContext *dsp)
{
    static uint16_t maps[2][REMAP_TILE_H][REMAP_TILE_W + 3];
    static int8_t dst[2][2 * REMAP_TILE_W * REMAP_TILE_H + 32];
    RemapWholeAxis axes[2];
    int failed[2];

    declare_func(int, int8_t *, const RemapWholeAxis *);

    if (!check_func(dsp->whole_deltas, "whole_deltas"))
        return;

    for (int n = 0; n < 48; n++) {
        for (int c = 0; c < 2; c++) {
            const RemapWholeAxis a = {
                .data     = (const uint8_t *)maps[c],
                .linesize = sizeof(maps[c][0]),
                .first    = 1000 + rnd() % 9000,
                .across   = SPREAD(16),
                .down     = SPREAD(16),
                .last     = 16383,
            };

            axes[c] = a;
            for (int y = 0; y < REMAP_TILE_H; y++)
                for (int x = 0; x < REMAP_TILE_W; x++)
                    maps[c][y][x] = a.first + a.across * x + a.down * y + rnd() % 255 - 127;
        }
        if (n % 3 == 1)
            maps[n & 1][rnd() % REMAP_TILE_H][rnd() % REMAP_TILE_W] += n & 2 ? 255 : 0x8000;
        if (n % 3 == 2)
            axes[n & 1].last = axes[n & 1].first + 300;

        memset(dst, 0xaa, sizeof(dst));
        failed[0] = call_ref(dst[0], axes);
        failed[1] = call_new(dst[1], axes);
        if (failed[0] != failed[1] || (!failed[0] && memcmp(dst[0], dst[1], sizeof(*dst))))
            fail();
    }
    bench_new(dst[1], axes);
}

void checkasm_check_vf_remap_map(void)
{
    RemapMapDSPContext dsp;

    ff_remap_map_dsp_init(&dsp);

    check_quantize(&dsp);
    check_widen(&dsp);
    check_halve(&dsp);
    report("points");

    check_bounds(&dsp);
    check_errors(&dsp);
    check_deltas(&dsp);
    check_raw(&dsp);
    check_whole_deltas(&dsp);
    report("fit");
}
