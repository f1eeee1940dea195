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

#include "checkasm.h"

#include "libavfilter/remap/compile/mesh.h"

#define SPREAD(range) ((int)(rnd() % (2 * (range) + 1)) - (range))

static void check_quadratics(const RemapMeshDSPContext *dsp)
{
    const RemapSurface surface = { .error = 1e-3, .rest = 1e-9 };
    float row[4][REMAP_PATCH_DEGREE + 1], xs[REMAP_PATCH_TILES];
    RemapMeshGrid grid = { 0 };
    RemapQuadratics dst[2];
    RemapTileScale scale;

    declare_func(void, RemapQuadratics *, const float *, const RemapTileScale *,
                 const float *, int);

    if (!check_func(dsp->quadratics, "quadratics"))
        return;

    for (int n = 0; n < 18; n++) {
        const int count = n % 2 ? 8 : REMAP_PATCH_TILES;

        grid.siting.log2_chroma[0] = grid.siting.out_log2[0] = n % 3;
        grid.siting.log2_chroma[1] = grid.siting.out_log2[1] = n / 3 % 3;
        scale = remap_find_tile_scale(&surface, &grid, rnd() % 2);
        for (int j = 0; j < 4; j++)
            for (int i = 0; i <= REMAP_PATCH_DEGREE; i++)
                row[j][i] = (1 + rnd() % 100000) * (rnd() % 2 ? 1e-3 : -1e-3) / pow(300, i + j);
        for (int i = 0; i < REMAP_PATCH_TILES; i++)
            xs[i] = 32 * i - 240.5;
        memset(dst, 0xaa, sizeof(dst));
        call_ref(&dst[0], row[0], &scale, xs, count);
        call_new(&dst[1], row[0], &scale, xs, count);
        if (memcmp(&dst[0], &dst[1], sizeof(*dst)))
            fail();
    }
    bench_new(&dst[1], row[0], &scale, xs, REMAP_PATCH_TILES);
}

static void check_evaluate(const RemapMeshDSPContext *dsp)
{
    float dst[2][REMAP_TILE_H * REMAP_TILE_W + 8];
    RemapEvaluation at = { .bias = 1e-3, .offsets = { rnd() % 4000, -0.3 } };
    RemapSurface surface;

    declare_func(void, float *, const RemapSurface *, const RemapEvaluation *);

    if (!check_func(dsp->evaluate, "evaluate"))
        return;

    for (int i = 0; i <= REMAP_PATCH_DEGREE; i++)
        for (int j = 0; j <= REMAP_PATCH_DEGREE; j++)
            surface.terms[i][j] = SPREAD(100000) * 1e-3 / pow(300, i + j);
    for (int i = 0; i < REMAP_TILE_W; i++)
        at.xs[i] = at.ys[i % REMAP_TILE_H] = SPREAD(256) + 0.5;
    memset(dst, 0xaa, sizeof(dst));
    call_ref(dst[0], &surface, &at);
    call_new(dst[1], &surface, &at);
    if (memcmp(dst[0], dst[1], sizeof(*dst)))
        fail();
    bench_new(dst[1], &surface, &at);
}

void checkasm_check_vf_remap_mesh(void)
{
    RemapMeshDSPContext dsp;

    ff_remap_mesh_dsp_init(&dsp);

    check_quadratics(&dsp);
    check_evaluate(&dsp);
    report("mesh");
}
