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

#include "config.h"

#include "libavutil/common.h"

#include "detail.h"
#include "mesh.h"

static void quadratics_c(RemapQuadratics *restrict dst, const float *row,
                         const RemapTileScale *scale, const float *xs, int count)
{
    const float (*orders)[REMAP_PATCH_DEGREE + 1] = (const float (*)[REMAP_PATCH_DEGREE + 1])row;

    for (int i = 0; i < count; i++) {
        const RemapQuadratic q = remap_find_quadratic(orders, scale, xs[i]);

        dst->middle[i]    = q.middle;
        dst->slopes[0][i] = q.slopes[0];
        dst->slopes[1][i] = q.slopes[1];
        dst->error[i]     = q.error;
        dst->reach[i]     = q.reach;
        for (int j = 0; j < REMAP_NB_TERMS; j++)
            dst->poly[j][i] = q.poly[j];
    }
}

static void evaluate_c(float *restrict dst, const RemapSurface *surface, const RemapEvaluation *at)
{
    for (int x = 0; x < REMAP_TILE_W; x++) {
        float terms[REMAP_PATCH_DEGREE + 1];

        remap_cut_surface(terms, surface, at->xs[x]);
        terms[0] += at->bias;
        for (int y = 0; y < REMAP_TILE_H; y++)
            dst[y * REMAP_TILE_W + x] = remap_evaluate(terms, at->ys[y]) +
                                        at->offsets[0] + at->offsets[1];
    }
}

av_cold void ff_remap_mesh_dsp_init(RemapMeshDSPContext *dsp)
{
    ff_remap_map_dsp_init(&dsp->map);
    dsp->quadratics = quadratics_c;
    dsp->evaluate   = evaluate_c;

#if ARCH_AARCH64
    ff_remap_mesh_dsp_init_aarch64(dsp);
#endif
#if ARCH_X86 && HAVE_X86ASM
    ff_remap_mesh_dsp_init_x86(dsp);
#endif
}

/**
 * Bring the points that are outside back across the date line. Any other border may change
 * the direction in which chroma lies from its luma.
 *
 * @return whether that is all that they need
 */
static int wrap_points(RemapPoint *points, const float *xs, const float *ys, int h,
                       const RemapGeometry *g)
{
    for (int i = 0; i < h * REMAP_TILE_W; i++) {
        RemapPoint *point = &points[i / REMAP_TILE_W * REMAP_POINT_STRIDE + i % REMAP_TILE_W];

        if (!remap_is_outside(point))
            continue;
        if (remap_position_border(g, 0) != REMAP_BORDER_WRAP || !isfinite(xs[i]) ||
            !(ys[i] > -0.5f && ys[i] < remap_source_size(g, 1) - 0.5f))
            return 0;
        *point = remap_fold_point(xs[i], ys[i], g);
    }
    return 1;
}

/** Whether remap_to_chroma() clips no point of a range. If so, it only shifts them. */
static int is_unclipped(const RemapRange *range, const int sum[2], const RemapSiting *s)
{
    for (int c = 0; c < 2; c++) {
        const int offset = (sum[c] >> 2) - s->site[c];

        if (range->min[c] < s->luma.min[c] || range->max[c] > s->luma.max[c] ||
            (range->min[c] + offset) >> s->log2_chroma[c] < s->chroma.min[c] ||
            (range->max[c] + offset) >> s->log2_chroma[c] > s->chroma.max[c])
            return 0;
    }
    return 1;
}

/**
 * Find the points of a tile all at once, with the same result as remap_find_point().
 *
 * @param h its rows that lie in the output
 * @return 0 if it is at an edge, of the output or of what is seen, and has to go sample by sample
 */
static int evaluate_points(RemapPoint *points, const RemapDetail *detail, const RemapPatch *patch,
                           const RemapMeshGrid *grid, int h, const RemapMeshDSPContext *dsp)
{
    const RemapGeometry *g   = &grid->geometry;
    const RemapSiting siting = grid->siting;
    const int first[2] = { detail->column * REMAP_TILE_W, detail->row * REMAP_TILE_H };
    float positions[2][REMAP_TILE_H * REMAP_TILE_W], past[2];
    RemapBounds bounds;
    RemapEvaluation at;
    int sum[2], is_plain;

    if (patch->type != REMAP_PATCH_WHOLE ||
        remap_cut_type(patch, grid, detail) != REMAP_TILE_SMOOTH ||
        remap_site(grid, 0, first[0] + REMAP_TILE_W - 1) >= grid->size[0] ||
        remap_site(grid, 1, first[1] + h - 1) >= grid->size[1])
        return 0;

    for (int x = 0; x < REMAP_TILE_W; x++)
        at.xs[x] = remap_site(grid, 0, first[0] + x) - patch->center[0];
    for (int y = 0; y < REMAP_TILE_H; y++)
        at.ys[y] = remap_site(grid, 1, first[1] + y) - patch->center[1];
    for (int c = 0; c < 2; c++)
        past[c] = remap_past_pixel(grid, c, remap_site(grid, c, first[c]));
    for (int c = 0; c < 2; c++) {
        const float step = remap_find_step(detail, c, past);

        sum[c]        = remap_roundf(remap_mulf(step, 4 * REMAP_POINT_ONE));
        at.bias       = remap_find_bias(&patch->surfaces[c], g->bits);
        at.offsets[0] = patch->origin[c];
        at.offsets[1] = -step;
        dsp->evaluate(positions[c], &patch->surfaces[c], &at);
    }

    for (int y = 0; y < h; y++)
        dsp->map.quantize(points + y * REMAP_POINT_STRIDE, positions[0] + y * REMAP_TILE_W,
                          positions[1] + y * REMAP_TILE_W, &grid->limits, REMAP_TILE_W);
    dsp->map.bounds(&bounds, points, h);
    if (bounds.count < h * REMAP_TILE_W && !wrap_points(points, positions[0], positions[1], h, g))
        return 0;
    if (!grid->is_chroma)
        return 1;

    is_plain = bounds.count == h * REMAP_TILE_W && is_unclipped(&bounds.range, sum, &siting);
    for (int y = 0; y < h; y++, points += REMAP_POINT_STRIDE) {
        for (int x = 0; is_plain && x < REMAP_TILE_W; x++)
            for (int c = 0; c < 2; c++)
                points[x].pos[c] = (points[x].pos[c] + (sum[c] >> 2) - siting.site[c]) >>
                                   siting.log2_chroma[c];
        for (int x = 0; !is_plain && x < REMAP_TILE_W; x++)
            points[x] = remap_to_chroma(&points[x], sum, &siting);
    }
    return 1;
}

/** Put the tile's data at the end of the map, which has room for it. */
static av_noinline void add_detail(RemapMap *map, RemapTile *tile, RemapDetail detail,
                                   const RemapPatch *patch, const RemapMeshGrid *mesh_grid,
                                   const RemapMeshDSPContext *dsp)
{
    /* Any byte that is written could be one of these, for all that the compiler knows. */
    const RemapMeshGrid grid = *mesh_grid;
    RemapTile copy           = *tile;
    uint8_t *data            = map->data + map->size;
    int h                    = FFMIN(grid.grid.h - detail.row * REMAP_TILE_H, REMAP_TILE_H);
    RemapPoint points[REMAP_TILE_H * REMAP_POINT_STRIDE];
    int magnitudes;

    if (evaluate_points(points, &detail, patch, &grid, h, dsp)) {
        if (copy.type == REMAP_TILE_DELTA) {
            magnitudes = dsp->map.deltas((int8_t *)data, points, &copy, h, grid.geometry.bits);
            remap_settle_type(&copy, magnitudes);
        }
        if (copy.type == REMAP_TILE_RAW)
            dsp->map.raw((int *)data, points, h, grid.geometry.bits);
    } else {
        h = REMAP_TILE_H;
        do {
            magnitudes = 0;
            for (int x = 0; x < REMAP_TILE_W && magnitudes <= 127; x++) {
                RemapColumn column;

                for (int c = 0; c < remap_count_surfaces(patch); c++)
                    remap_start_column(&column, &detail, patch, &grid, c, x);
                for (int y = 0; y < REMAP_TILE_H; y++)
                    magnitudes |= remap_write_sample(data, &copy, &column, &detail, patch, &grid,
                                                     x, y);
            }
        } while (remap_settle_type(&copy, magnitudes));
    }

    *tile = copy;
    remap_append_data(map, tile, h);
}

/** The tiles of one grid in a patch that has surfaces. */
typedef struct Columns {
    const RemapPatch *patch;
    const RemapMeshGrid *grid;
    int first, count;
    float middles[REMAP_PATCH_TILES];
    RemapTileScale scales[3];
} Columns;

static av_always_inline RemapQuadratic pick_quadratic(const RemapQuadratics *q, int i)
{
    return (RemapQuadratic){
        .middle = q->middle[i],
        .slopes = { q->slopes[0][i], q->slopes[1][i] },
        .error  = q->error[i],
        .reach  = q->reach[i],
        .poly   = { q->poly[REMAP_1][i],  q->poly[REMAP_X][i],  q->poly[REMAP_Y][i],
                    q->poly[REMAP_XX][i], q->poly[REMAP_XY][i], q->poly[REMAP_YY][i] },
    };
}

/** @param is_usual it is luma from a whole patch, interpolated, and with the fill color around */
static av_always_inline void derive_row(RemapMap *map, RemapTile *tiles, const Columns *columns,
                                        int row, const RemapMeshDSPContext *dsp, int is_usual)
{
    const RemapPatch *patch = columns->patch;
    RemapMeshGrid grid      = *columns->grid;
    RemapQuadratics all[3];

    /* They are so already. Knowing it, the compiler can leave some work out. */
    if (is_usual) {
        grid.is_chroma       = 0;
        grid.siting          = (RemapSiting){ { 0 } };
        grid.plain           = (RemapRange){ { INT_MIN, INT_MIN }, { INT_MAX, INT_MAX } };
        grid.geometry.border = REMAP_BORDER_FILL;
        grid.geometry.bits   = REMAP_FRAC_BITS;
    }

    for (int c = 0; c < remap_count_surfaces(patch); c++) {
        float terms[4][REMAP_PATCH_DEGREE + 1];

        remap_start_row(terms, &patch->surfaces[c], remap_row_middle(patch, &grid, row));
        dsp->quadratics(&all[c], terms[0], &columns->scales[c], columns->middles, columns->count);
    }

    for (int i = 0; i < columns->count; i++) {
        RemapQuadratic q[3] = { pick_quadratic(&all[0], i), pick_quadratic(&all[1], i),
                                { .middle = 1 } };
        RemapDetail detail  = { .column = columns->first + i, .row = row };

        if (!is_usual && patch->type == REMAP_PATCH_EDGED)
            q[2] = pick_quadratic(&all[2], i);
        remap_derive_tile(&tiles[i], &detail, patch, q, &grid);
        if (remap_data_size(tiles[i].type))
            add_detail(map, &tiles[i], detail, patch, columns->grid, dsp);
    }
}

/** @param list the start of the compiled map that src is part of */
static void copy_row(RemapMap *map, RemapTile *tiles, const RemapTile *src, const uint8_t *list,
                     int count)
{
    for (int i = 0; i < count; i++) {
        const int size = remap_data_size(src[i].type);

        memcpy(map->data + map->size, list + src[i].offset, size);
        tiles[i]        = src[i];
        tiles[i].offset = map->size;
        map->size      += size;
    }
}

static int derive_patch(RemapMap *map, const RemapMesh *mesh, const RemapPatch *patch, int y,
                        const RemapMeshDSPContext *dsp)
{
    const uint8_t *list = patch->type == REMAP_PATCH_LISTED ? mesh->lists + patch->list : NULL;
    int nb_earlier      = 0;    /* of the patch's tiles, in the other grid */

    for (int i = 0; i < FF_ARRAY_ELEMS(map->grids); i++) {
        const RemapGrid *grid   = &map->grids[i];
        const RemapPatchTiles t = remap_patch_tiles(patch, &mesh->grids[i]);
        const int top      = (y >> mesh->grids[i].siting.out_log2[1]) / REMAP_TILE_H;
        const int end      = FFMIN(t.first[1] + t.count[1], top + grid->tiles_y);
        const int count    = t.count[0];
        const int is_usual = !i && patch->type == REMAP_PATCH_WHOLE && map->geometry.bits &&
                             map->geometry.border == REMAP_BORDER_FILL;
        Columns columns    = {
            .patch = patch, .grid = &mesh->grids[i], .first = t.first[0], .count = count,
        };

        for (int j = 0; j < count; j++)
            columns.middles[j] = remap_column_middle(patch, columns.grid, t.first[0] + j);
        for (int c = 0; c < 3; c++)
            columns.scales[c] = remap_find_tile_scale(&patch->surfaces[c], columns.grid, c);

        for (int row = FFMAX(t.first[1], top); row < end; row++) {
            const int index = nb_earlier + (row - t.first[1]) * count;
            const int ret   = ff_remap_map_reserve(map, count * REMAP_TILE_MAX_DATA);
            RemapTile *tiles;

            if (ret < 0)
                return ret;
            tiles = remap_find_tile(map, grid, t.first[0], row - top);
            if (patch->type == REMAP_PATCH_BLIND)
                memset(tiles, 0, count * sizeof(*tiles));
            else if (patch->type == REMAP_PATCH_LISTED)
                copy_row(map, tiles, (const RemapTile *)list + index, list, count);
            else if (is_usual)
                derive_row(map, tiles, &columns, row, dsp, 1);
            else
                derive_row(map, tiles, &columns, row, dsp, 0);
        }
        nb_earlier = count * t.count[1];
    }
    return 0;
}

int ff_remap_map_derive(RemapMap *map, const RemapMesh *mesh, int y, const RemapMeshDSPContext *dsp)
{
    int ret = 0;

    map->in_source = mesh->in_source;
    for (int i = 0; ret >= 0 && i < mesh->nb_patches; i++)
        ret = derive_patch(map, mesh, &mesh->patches[i], y, dsp);
    return ret;
}
