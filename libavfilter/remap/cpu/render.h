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
 * Render a slice of the output on the CPU, tile by tile.
 */

#ifndef AVFILTER_REMAP_CPU_RENDER_H
#define AVFILTER_REMAP_CPU_RENDER_H

#include "miniature.h"
#include "tile.h"

/** What one thread renders a frame from. */
typedef struct RemapCPUFrame {
    const RemapPlan *plan;
    const RemapDSPContext *dsp;
    AVFrame *out;
    AVFrame *const *inputs;     ///< a frame for each input, or NULL if its layers are not present
    RemapScratch *scratch;      ///< the thread's own, if the plan may shrink
    RemapMiniatures (*miniatures)[2];   ///< for each layer and group

    /* These are only for a plan that is mixed or converted. */
    const struct RemapColorDSPContext *color_dsp;
    const RemapMatch *match;            ///< for its tones, if the plan is mixed
    AVFrame *const *tinted;             ///< for each layer, a frame with its chroma, or NULL
    struct RemapConverter *converter;   ///< the thread's own, if the plan is converted
} RemapCPUFrame;

/**
 * @param group the full-size planes (0) or the subsampled ones (1)
 * @param grid  whose tiles they are rendered by
 */
void ff_remap_init_group(RemapPlaneGroup *g, const RemapCPUFrame *frame, const RemapLayer *layer,
                         int group, int grid);

/** A quick test, which most tiles pass, that remap_find_footprint() would return 0. */
static av_always_inline int remap_keeps_scale(const RemapTileView *v)
{
    int slopes[2];

    return v->tile->type == REMAP_TILE_SMOOTH &&
           v->size[0] == REMAP_TILE_W && remap_find_scale(slopes, v, 0) <= REMAP_ONSET &&
           v->size[1] == REMAP_TILE_H && remap_find_scale(slopes, v, 1) <= REMAP_ONSET;
}

/** @return whether a tile of the group's grid is averaged; if so, view and footprint are set */
static inline int remap_tile_shrinks(RemapTileView *view, RemapFootprint *footprint,
                                     const RemapPlaneGroup *g, int column, int row)
{
    if (!g->scratch)
        return 0;
    *view = remap_view_tile(g->map->data, g->tiles, g->grid->w, g->grid->h, column, row);
    return !remap_keeps_scale(view) && remap_find_footprint(footprint, view);
}

typedef void remap_draw_func(void *opaque, const RemapRectangle *dst, int column, int row);

/** Render or average one tile. The opaque is a RemapPlaneGroup. */
remap_draw_func ff_remap_draw_tile;

/** Call draw for each tile of a slice, with its place in the output's planes of a group. */
void ff_remap_draw_slice(const RemapCPUFrame *frame, const RemapPlaneGroup *g,
                         remap_draw_func *draw, void *opaque, int jobnr, int nb_jobs);

/** Render one of nb_jobs horizontal slices, of a plan that is neither mixed nor converted. */
void ff_remap_slice(const RemapCPUFrame *frame, int jobnr, int nb_jobs);

#endif /* AVFILTER_REMAP_CPU_RENDER_H */
