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

#include "render.h"

/* How far ahead the source is prefetched. */
#define TILES_AHEAD 2

/* A plane of this size would leave the cache before it is used. */
#define STREAMED_SIZE (16 << 20)

void ff_remap_init_group(RemapPlaneGroup *g, const RemapCPUFrame *frame, const RemapLayer *layer,
                         int group, int grid)
{
    const RemapPlan *plan = frame->plan;

    g->nb_planes = 0;
    g->format    = &plan->format;
    g->map       = &layer->map;
    g->grid      = &layer->map.grids[grid];
    g->tiles     = (const RemapTile *)layer->map.data + g->grid->first_tile;
    g->dsp       = frame->dsp;
    g->scratch   = plan->may_shrink ? frame->scratch : NULL;

    g->layer      = layer - plan->layers;
    g->mix        = plan->is_mixed ? plan->mix.data : NULL;
    g->mix_tiles  = g->mix ? (const RemapMixTile *)g->mix + plan->mix.first_tiles[grid] : NULL;
    g->miniatures = &frame->miniatures[g->layer][group];
    for (int p = 0; p < plan->format.nb_planes; p++) {
        const int is_tinted = frame->tinted && (p == 1 || p == 2);
        const AVFrame *in   = is_tinted ? frame->tinted[g->layer] : frame->inputs[layer->input];

        if (plan->format.planes[p].grid == group)
            ff_remap_add_plane(g, plan, layer, in, p);
    }
}

/** @param index of a tile in which the group's layer shows */
static RemapCover find_cover(const RemapPlaneGroup *g, int index)
{
    RemapCover cover = { 0 };
    RemapMixTile tile;
    int nb_earlier;

    if (!g->mix)
        return cover;
    tile           = g->mix_tiles[index];
    nb_earlier     = av_popcount(tile.layers & ((1 << g->layer) - 1)) - !tile.has_fill;
    cover.nb_above = av_popcount(tile.layers >> (g->layer + 1));
    cover.above    = g->mix + tile.offset + (nb_earlier + 1) * REMAP_OPACITY_SIZE;
    cover.own      = nb_earlier < 0 ? NULL : cover.above - REMAP_OPACITY_SIZE;
    return cover;
}

void ff_remap_draw_tile(void *opaque, const RemapRectangle *dst, int column, int row)
{
    const RemapPlaneGroup *g = opaque;
    const int index = row * g->grid->tiles_x + column;
    const int later = FFMIN(index + TILES_AHEAD, g->grid->tiles_x * g->grid->tiles_y - 1);
    RemapFootprint footprint;
    RemapReduction reduction;
    RemapTileView view;

    if (remap_tile_shrinks(&view, &footprint, g, column, row)) {
        const RemapCover cover = find_cover(g, index);

        if (remap_find_reduction(&reduction, &footprint, &view, g->grid, g->map->geometry.border))
            ff_remap_render_reduced(g, dst, view.tile, &reduction);
        else
            ff_remap_shrink_tile(g, dst, &view, &footprint, &cover);
        return;
    }
    ff_remap_prefetch_source(g, &g->tiles[later], REMAP_TILE_H, 0);
    ff_remap_render_tile(g, dst, &g->tiles[index], g->map->geometry.border);
}

/** Whether to write a plane of the output past the cache. */
static int is_streamed(const RemapCPUFrame *frame, const RemapPlaneGroup *g, const RemapCPUPlane *p)
{
    const AVFrame *out = frame->out;

    /* What is mixed is read back. */
    if (!g->dsp->stream || frame->plan->is_mixed)
        return 0;
    /* The time does not go into waiting for memory, and the extra copy only costs. */
    if (g->format->is_float || p->sampling.nb_taps * g->format->sample_size > 2 || p->step < 4)
        return 0;
    return (int64_t)g->grid->w * g->grid->h * p->step >= STREAMED_SIZE &&
           !(((uintptr_t)out->data[p->index] | out->linesize[p->index]) & 31);
}

/** Prefetch the index-th run of a tile's size in the output, counting from a row of tiles. */
static void prefetch_output(const RemapRectangle *out, const RemapPlaneGroup *g, int row, int index)
{
    const int start = index * REMAP_TILE_H;
    const int x     = start % g->grid->tiles_x * REMAP_TILE_W;
    const int y     = start / g->grid->tiles_x + row * REMAP_TILE_H;

    for (int p = 0; y < out->h && p < g->nb_planes; p++)
        if (!(out->streamed >> p & 1))
            remap_prefetch(out->data[p] + y * out->linesize[p] + x * g->planes[p].step,
                           REMAP_TILE_W * REMAP_TILE_H * g->planes[p].step);
}

void ff_remap_draw_slice(const RemapCPUFrame *frame, const RemapPlaneGroup *g,
                         remap_draw_func *draw, void *opaque, int jobnr, int nb_jobs)
{
    const int end      = remap_slice_start(g->grid->tiles_y, jobnr + 1, nb_jobs);
    RemapRectangle out = { .w = g->grid->w, .h = g->grid->h }, tile;

    for (int p = 0; p < g->nb_planes; p++) {
        out.data[p]     = frame->out->data[g->planes[p].index];
        out.linesize[p] = frame->out->linesize[g->planes[p].index];
        out.streamed   |= is_streamed(frame, g, &g->planes[p]) << p;
    }

    for (int row = remap_slice_start(g->grid->tiles_y, jobnr, nb_jobs); row < end; row++) {
        for (int column = 0; column < g->grid->tiles_x; column++) {
            if (row + 1 < end)
                prefetch_output(&out, g, row + 1, column);
            remap_crop_tile(&tile, &out, g, column * REMAP_TILE_W, row * REMAP_TILE_H);
            draw(opaque, &tile, column, row);
        }
    }
    if (out.streamed)
        g->dsp->end_streaming();
}

void ff_remap_slice(const RemapCPUFrame *frame, int jobnr, int nb_jobs)
{
    RemapPlaneGroup g;

    for (int grid = 0; grid <= frame->plan->format.planes[1].grid; grid++) {
        ff_remap_init_group(&g, frame, frame->plan->layers, grid, grid);
        ff_remap_draw_slice(frame, &g, ff_remap_draw_tile, &g, jobnr, nb_jobs);
    }
}
