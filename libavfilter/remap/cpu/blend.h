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
 * Render the layers of a plan and mix them on the CPU. See ../blend.h.
 */

#ifndef AVFILTER_REMAP_CPU_BLEND_H
#define AVFILTER_REMAP_CPU_BLEND_H

#include "render.h"

/** What a thread renders a frame from. */
typedef struct RemapCPUFrame {
    const RemapPlan *plan;
    const RemapDSPContext *dsp;
    RemapScratch *scratch;      ///< its own; needed only if the plan may shrink
    AVFrame *out;
    AVFrame *const *inputs;     ///< a frame for each input, or NULL if its layers are not present
    const float *gains;         ///< one for each layer
} RemapCPUFrame;

/** A tile of one plane. */
typedef struct RemapRectangle {
    uint8_t *data;
    ptrdiff_t linesize;
    int w, h;
} RemapRectangle;

/** The layers of a group of planes: the source's full-size ones (0), or its subsampled ones (1). */
typedef struct RemapBlender {
    const RemapPlan *plan;
    const RemapDSPContext *dsp;
    RemapScratch *scratch;
    int grid;

    RemapCPUPlane planes[REMAP_MAX_LAYERS][4];
    const RemapPlane *formats[4];
    int nb_planes;
    int gains[REMAP_MAX_LAYERS];

    RemapShrinker shrinker;     ///< for the layer that was rendered last
    /* For each plane, a tile of a layer that is yet to be laid over, and one that is yet to be widened. */
    DECLARE_ALIGNED(32, uint8_t, spare)[4][REMAP_TILE_H * REMAP_TILE_W * REMAP_MAX_STEP];
    uint8_t narrow[4][REMAP_TILE_H * REMAP_TILE_W * 2];
} RemapBlender;

/** @param grid whose tiles the group is rendered by */
void ff_remap_blender_init(RemapBlender *b, const RemapCPUFrame *job, int group, int grid);

/** Whether a tile has nothing but the fill color. Its targets may then be of any height. */
int ff_remap_is_fill(const RemapBlender *b, int column, int row);

/** @param targets one for each plane of the group, in the plan's format for work */
void ff_remap_blend_tile(RemapBlender *b, const RemapRectangle *targets, int column, int row);

/** As ff_remap_slice(), for a plan that is mixed. */
void ff_remap_blend_slice(const RemapCPUFrame *job, int jobnr, int nb_jobs);

#endif /* AVFILTER_REMAP_CPU_BLEND_H */
