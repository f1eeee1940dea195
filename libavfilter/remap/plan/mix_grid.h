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

#ifndef AVFILTER_REMAP_PLAN_MIX_GRID_H
#define AVFILTER_REMAP_PLAN_MIX_GRID_H

#include "blend.h"
#include "outline.h"

/** What it takes to make the mix's tiles of one grid. For both C and CUDA. */
typedef struct RemapMixGrid {
    RemapGrid grid;     ///< of any layer; the source's size is of no use
    int first_tile;     ///< its index in the mix
    int present;        ///< a bit for each layer that is mixed
    int bits;           ///< as in RemapGeometry
    /** A tile's position p, with its fraction, is at the pixel p * step + site of an outline. */
    float step[2], site[2];
    float feather;      ///< the width of the fade, as a depth

    const unsigned char *maps[REMAP_MAX_LAYERS];
    RemapOutline outlines[REMAP_MAX_LAYERS];
} RemapMixGrid;

struct RemapPlan;

/** @param index of the grid */
void ff_remap_mix_describe_grid(RemapMixGrid *grid, const struct RemapPlan *plan, int index);

#endif /* AVFILTER_REMAP_PLAN_MIX_GRID_H */
