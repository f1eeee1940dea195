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
 * Apply a mask to all the samples of a tile at once.
 */

#ifndef AVFILTER_REMAP_COMPILE_MASK_H
#define AVFILTER_REMAP_COMPILE_MASK_H

#include "libavfilter/remap/plan/outline.h"
#include "libavfilter/remap/plan/tile.h"

/** Where the samples of a tile are in a camera's picture, row by row. */
typedef struct RemapTilePoints {
    float xy[2][REMAP_TILE_H * REMAP_TILE_W];
} RemapTilePoints;

/** Sides of polygons, laid out for vectors. That of a mask has each at the index of its end. */
typedef struct RemapSideTable {
    float from[2][REMAP_MAX_MASK_POINTS], to[2][REMAP_MAX_MASK_POINTS];
    float reciprocals[REMAP_MAX_MASK_POINTS];
    /** For remap_nearest_part(). As constants, they would be compiled into branches. */
    float ends[2];
} RemapSideTable;

void ff_remap_list_sides(RemapSideTable *table, const RemapMask *mask);

/** Do as remap_apply_mask() does. */
float ff_remap_mask_point(float depth, const RemapMask *mask, const RemapSideTable *table,
                          const float point[2]);

/**
 * The same, but for depths that end up as 0 or less, which may differ.
 *
 * @param depths one for each point in the first h rows
 * @param box    that holds the points, or NULL if none is known
 */
void ff_remap_mask_tile(float *depths, const RemapTilePoints *points, int h, const RemapBox *box,
                        const RemapMask *mask, const RemapSideTable *table);

#endif /* AVFILTER_REMAP_COMPILE_MASK_H */
