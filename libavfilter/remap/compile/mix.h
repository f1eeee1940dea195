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
 * Compile the mix from the maps of a plan's layers. See blend.h.
 *
 * A sample comes from the layer in whose outline it lies the deepest. So a seam runs along the
 * middle of an overlap. Layers fade into each other across it, or across all of a narrower overlap.
 */

#ifndef AVFILTER_REMAP_COMPILE_MIX_H
#define AVFILTER_REMAP_COMPILE_MIX_H

#include "libavfilter/remap/geometry/outline.h"
#include "libavfilter/remap/plan.h"

/**
 * What a layer's map needs as its overhang. An outline may reach up to half as far
 * beyond the layer's rectangle.
 */
#define REMAP_MIX_OVERHANG 12

/**
 * A layer's weight in a sample is by how much its depth exceeds this.
 *
 * @param first,second the two greatest depths that the sample has in any layer
 */
static inline float remap_fade_start(float first, float second, float feather)
{
    return FFMAX((first + second - feather) / 2, 0);
}

/**
 * @param plan     its mix is made anew, from the layers that are present
 * @param outlines one for each layer
 * @param feathers for each grid, the width of the fade as a depth
 */
int ff_remap_compile_mix(RemapPlan *plan, const RemapOutline *outlines, const float feathers[2]);

#endif /* AVFILTER_REMAP_COMPILE_MIX_H */
