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

#ifndef AVFILTER_REMAP_CPU_RENDER_H
#define AVFILTER_REMAP_CPU_RENDER_H

#include "libavfilter/remap/plan/plan.h"

#include "shrink.h"

/** Prefetch the index-th run of a tile's size in the output, counting from a row of tiles. */
void ff_remap_prefetch_output(const RemapCPUPlane *planes, int nb_planes, const RemapGrid *grid, int row, int index);

/** Prefetch what a later tile than the one at an index of a grid will read. */
void ff_remap_prefetch_source(const RemapCPUPlane *planes, int nb_planes, const RemapGrid *grid, int index);

/**
 * Render or average one tile of a grid.
 *
 * @param shrinker NULL if no tile is averaged
 * @param x,y      where it goes in the planes, in pixels
 */
void ff_remap_draw_tile(RemapCPUPlane *planes, int nb_planes, const RemapDSPContext *dsp, RemapShrinker *shrinker,
                        const RemapGrid *grid, int column, int row, int x, int y);

/**
 * Render one of nb_jobs horizontal slices of out on the CPU.
 *
 * @param scratch this job's own; needed only if the plan may shrink
 */
void ff_remap_slice(const RemapPlan *plan, const RemapDSPContext *dsp, RemapScratch *scratch,
                    AVFrame *out, const AVFrame *in, int jobnr, int nb_jobs);

#endif /* AVFILTER_REMAP_CPU_RENDER_H */
