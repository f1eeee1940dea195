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
 * The inner loops of the map compiler.
 */

#ifndef AVFILTER_REMAP_MAPDSP_H
#define AVFILTER_REMAP_MAPDSP_H

#include <stdint.h>

#include "remap_tile.h"

/** Fractional bits of a RemapPoint. */
#define REMAP_POINT_BITS 12
#define REMAP_POINT_ONE  (1 << REMAP_POINT_BITS)

/** How many points of a row are compiled at a time. */
#define REMAP_BATCH_W      512
/** From one row of points to the next. The padding keeps rows in different cache sets. */
#define REMAP_POINT_STRIDE (REMAP_BATCH_W + 8)

/** Neighbors that are farther apart in the source lie on two sides of a seam. */
#define REMAP_SEAM_DISTANCE (16 * REMAP_POINT_ONE)

typedef struct RemapPoint {
    /** In the source. Both are REMAP_OUTSIDE if the sample is to be filled. */
    int pos[2];
} RemapPoint;

/* Assembly knows the layout of the structures below. */

typedef struct RemapRange {
    int min[2], max[2];
} RemapRange;

/** Of the points that are not outside. If there are none, only count is valid. */
typedef struct RemapBounds {
    RemapRange range;
    int count;
    int fractions;      ///< nonzero unless all are whole numbers
} RemapBounds;

/** How chroma positions follow from those of luma. */
typedef struct RemapSiting {
    int between[2];     ///< 1 if chroma lies between two luma samples, otherwise 0
    int site[2];        ///< of the first chroma sample, as a luma position
    int log2_chroma[2];
    RemapRange chroma;  ///< what the result is clipped to...
    RemapRange luma;    ///< ...before it is moved as far out as luma is outside of this
} RemapSiting;

/**
 * Nothing needs to be aligned, and n is a positive multiple of 32. The functions
 * that take h work on that many rows of REMAP_TILE_W points.
 */
typedef struct RemapMapDSPContext {
    /** @param limits the lowest x and y that are not outside, then the first that are again */
    void (*quantize)(RemapPoint *dst, const float *xs, const float *ys, const float limits[4], int n);

    /**
     * Derive a row of n chroma points from a row of 2 * n, and any row below.
     *
     * @return nonzero if it has left any outside, because their first luma point is
     */
    int (*halve)(RemapPoint *dst, const RemapPoint *src, const RemapSiting *siting, int n);

    void (*bounds)(RemapBounds *bounds, const RemapPoint *points, int h);

    /** Find by how much the points exceed the tile's polynomial. Not all may be outside. */
    void (*errors)(RemapRange *errors, const RemapPoint *points, const RemapTile *tile, int h);

    /**
     * Write the data of a REMAP_TILE_DELTA.
     *
     * @return the magnitudes of the corrections, before they are clipped, ORed together
     */
    int (*deltas)(int8_t *dst, const RemapPoint *points, const RemapTile *tile, int h, int bits);

    /** Write the data of a REMAP_TILE_RAW. */
    void (*raw)(int *dst, const RemapPoint *points, int h, int bits);
} RemapMapDSPContext;

/** Set the C functions. */
void ff_remap_map_dsp_init(RemapMapDSPContext *dsp);

static inline int remap_is_outside(const RemapPoint *point)
{
    return point->pos[0] == REMAP_OUTSIDE;
}

/** Round a point's coordinate to that many fractional bits. */
static inline int remap_round_point(int pos, int bits)
{
    return (pos + (REMAP_POINT_ONE >> bits >> 1)) >> (REMAP_POINT_BITS - bits);
}

/**
 * Estimate where chroma lies, from up to 2x2 luma points.
 *
 * @param around  those points; any that is outside or across a seam is taken to
 *                move along with the first
 * @param first_x,first_y which of them is the first that is not outside
 */
void ff_remap_site_chroma(RemapPoint *dst, const RemapPoint *around[2][2], int first_x, int first_y,
                          const RemapSiting *siting);

#endif /* AVFILTER_REMAP_MAPDSP_H */
