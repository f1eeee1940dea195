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
 * Render a plan that is mixed or converted on the CPU. See plan/blend.h and plan/convert.h.
 */

#ifndef AVFILTER_REMAP_CPU_BLEND_H
#define AVFILTER_REMAP_CPU_BLEND_H

#include "color_dsp.h"
#include "render.h"

#define REMAP_TILE_PIXELS (REMAP_TILE_W * REMAP_TILE_H)

/** One group of planes in all layers. */
typedef struct RemapBlendContext {
    const RemapPlan *plan;
    const RemapColorDSPContext *dsp;
    int grid;

    RemapPlaneGroup layers[REMAP_MAX_LAYERS];
    RemapPlaneGroup wide[REMAP_MAX_LAYERS];     ///< the same, if they widen as they interpolate
    const RemapPlaneGroup *group;               ///< of any layer that is present
    const RemapMatch *match;
    int amplified;                              ///< a bit for each layer that its tones change

    /* For each plane, a tile that is yet to be laid over, and one that is yet to be widened. */
    DECLARE_ALIGNED(32, uint8_t, spare)[4][REMAP_TILE_PIXELS * REMAP_MAX_STEP];
    uint8_t narrow[4][REMAP_TILE_PIXELS * 2];
} RemapBlendContext;

/** What one thread converts in. It starts zeroed. */
typedef struct RemapConverter {
    RemapBlendContext groups[2];    ///< the source's full-size planes, and any subsampled ones
    /* One tile, as it is rendered, as components, and as one component of the output. */
    uint8_t rendered[4][REMAP_TILE_PIXELS * REMAP_MAX_STEP];
    float components[5][REMAP_TILE_PIXELS];     ///< the last stays 0
    union {
        float   f32[REMAP_TILE_PIXELS];
        int32_t i32[REMAP_TILE_PIXELS];
    } result;
} RemapConverter;

/** A tile of the output, or a run of tiles that are all fill. */
typedef struct RemapOutputTile {
    int grid, column, row;
    int w, h;
    int is_fill;    ///< so that only its first row is worked out, up to REMAP_TILE_W pixels
} RemapOutputTile;

/** Whether the output's planes of a grid need a group of the source's. */
static inline int remap_needs_group(const RemapPlan *plan, int grid, int group)
{
    return group <= plan->format.planes[1].grid && remap_pass_grid(plan, grid, group) >= 0;
}

/** group and grid are as for ff_remap_init_group(). */
void ff_remap_blend_init(RemapBlendContext *b, const RemapCPUFrame *frame, int group, int grid);

/** Whether a tile has nothing but the fill color. It may then be drawn at any height. */
int ff_remap_is_fill(const RemapBlendContext *b, int column, int row);

/** Render and mix one tile, in the plan's format for work. The opaque is a RemapBlendContext. */
remap_draw_func ff_remap_blend_tile;

/** As ff_remap_slice(), for a plan that is mixed and not converted. */
void ff_remap_blend_slice(const RemapCPUFrame *frame, int jobnr, int nb_jobs);

/** Convert what has been rendered in the frame's converter, and store it in the output. */
void ff_remap_convert_tile(const RemapCPUFrame *frame, const RemapOutputTile *tile);

/** As ff_remap_slice(), for a plan that is converted. */
void ff_remap_convert_slice(const RemapCPUFrame *frame, int jobnr, int nb_jobs);

#endif /* AVFILTER_REMAP_CPU_BLEND_H */
