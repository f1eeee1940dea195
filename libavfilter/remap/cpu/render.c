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
 * Apply a compiled map on the CPU, tile by tile.
 */

#include "libavutil/common.h"

#include "libavfilter/filters.h"

#include "render.h"
#include "tile.h"

#define TILES_AHEAD 2

/* A CPU does not foresee short reads from as many rows as a tile has. */
void ff_remap_prefetch_source(const RemapCPUPlane *planes, int nb_planes, const RemapGrid *grid, int index)
{
    const RemapTile *tile = (const RemapTile *)planes->sampling.map + grid->first_tile +
                            FFMIN(index + TILES_AHEAD, grid->tiles_x * grid->tiles_y - 1);
    int first[2], size[2];

    /* The taps of a raw tile miss the TLB, and prefetching them gains nothing. */
    if ((tile->type != REMAP_TILE_SMOOTH && tile->type != REMAP_TILE_DELTA) || remap_prefetches_itself(planes, tile))
        return;

    for (int c = 0; c < 2; c++) {
        const int across = (int)tile->poly[c][REMAP_X] / ((1 << REMAP_POLY_BITS) / REMAP_TILE_W);
        const int down   = (int)tile->poly[c][REMAP_Y] / ((1 << REMAP_POLY_BITS) / REMAP_TILE_H);
        const int extent = FFABS(across) + FFABS(down) + 2 + 2 * planes->window.margin;

        first[c] = av_clip(tile->origin[c] - planes->window.margin, 0, planes->src_size[c] - 1);
        size[c]  = FFMIN3(extent, planes->src_size[c] - first[c], 2 * REMAP_TILE_W);
    }
    for (const RemapCPUPlane *p = planes; p < planes + nb_planes; p++)
        for (int y = first[1]; y < first[1] + size[1]; y++)
            remap_prefetch(p->src + y * p->src_linesize + first[0] * p->step, size[0] * p->step);
}

void ff_remap_prefetch_output(const RemapCPUPlane *planes, int nb_planes, const RemapGrid *grid, int row, int index)
{
    const int pixel = index * REMAP_TILE_H, x = pixel % grid->tiles_x * REMAP_TILE_W;
    const int y     = row * REMAP_TILE_H + pixel / grid->tiles_x;

    for (const RemapCPUPlane *p = planes; y < grid->h && p < planes + nb_planes; p++)
        if (!p->streamed)
            remap_prefetch(p->dst + y * p->dst_linesize + x * p->step, REMAP_TILE_W * REMAP_TILE_H * p->step);
}

void ff_remap_draw_tile(RemapCPUPlane *planes, int nb_planes, const RemapDSPContext *dsp, RemapShrinker *shrinker,
                        const RemapGrid *grid, int column, int row, int x, int y)
{
    const RemapTile *tiles   = (const RemapTile *)planes->sampling.map + grid->first_tile;
    const RemapTileView view = remap_view_tile(planes->sampling.map, tiles, grid->w, grid->h, column, row);
    RemapFootprint footprint;

    if (shrinker && remap_find_footprint(&footprint, &view)) {
        ff_remap_shrink_tile(shrinker, &view, &footprint, x, y);
        return;
    }
    ff_remap_prefetch_source(planes, nb_planes, grid, view.tile - tiles);
    ff_remap_render_tile(planes, nb_planes, dsp, view.tile, x, y, view.size[0], view.size[1]);
}

static void render_rows(RemapCPUPlane *planes, int nb_planes, const RemapDSPContext *dsp, RemapShrinker *shrinker,
                        const RemapGrid *grid, int start, int end)
{
    for (int row = start; row < end; row++) {
        for (int column = 0; column < grid->tiles_x; column++) {
            if (row + 1 < end)
                ff_remap_prefetch_output(planes, nb_planes, grid, row + 1, column);
            ff_remap_draw_tile(planes, nb_planes, dsp, shrinker, grid, column, row,
                               column * REMAP_TILE_W, row * REMAP_TILE_H);
        }
    }
}

void ff_remap_slice(const RemapPlan *plan, const RemapDSPContext *dsp, RemapScratch *scratch,
                    AVFrame *out, const AVFrame *in, int jobnr, int nb_jobs)
{
    const RemapFormat *f = &plan->format;

    for (int i = 0; i < FF_ARRAY_ELEMS(plan->layers->map.grids); i++) {
        const RemapGrid *grid = &plan->layers->map.grids[i];
        RemapCPUPlane planes[4];
        RemapShrinker shrinker;
        const int nb_planes = ff_remap_init_planes(planes, plan, plan->layers, dsp, out, in, i);

        if (!nb_planes)
            continue;
        ff_remap_shrinker_init(&shrinker, planes, nb_planes, f, dsp, scratch);
        render_rows(planes, nb_planes, dsp, plan->may_shrink ? &shrinker : NULL, grid,
                    ff_slice_pos(grid->tiles_y, jobnr, nb_jobs), ff_slice_pos(grid->tiles_y, jobnr + 1, nb_jobs));
    }
    if (dsp->end_streaming)
        dsp->end_streaming();
}
