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

#ifndef AVFILTER_REMAP_COMPILE_DSP_H
#define AVFILTER_REMAP_COMPILE_DSP_H

#include <stddef.h>
#include <stdint.h>

#include "libavfilter/remap/plan/chroma.h"

/** How many points of a row are compiled at a time. */
#define REMAP_BATCH_W      512
/** From one row of points to the next. The padding keeps rows in different cache sets. */
#define REMAP_POINT_STRIDE (REMAP_BATCH_W + 8)

/** One coordinate of a tile in a gray16 map, and a plane through it. Assembly knows the layout. */
typedef struct RemapWholeAxis {
    const uint8_t *data;
    ptrdiff_t linesize;
    int16_t first, across, down;    ///< the plane's value at the top left, and its slopes
    int16_t last;                   ///< the highest value that is in the source
} RemapWholeAxis;

/**
 * Nothing needs to be aligned, and n is a positive multiple of 32. The functions
 * that take h work on that many rows of REMAP_TILE_W points.
 */
typedef struct RemapMapDSPContext {
    /** remap_quantize() for n positions. */
    void (*quantize)(RemapPoint *dst, const float *xs, const float *ys, const RemapLimits *limits,
                     int n);

    /** The same for whole numbers. @param ends the first x and y that are outside */
    void (*widen)(RemapPoint *dst, const uint16_t *xs, const uint16_t *ys, const int ends[2],
                  int n);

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

    /**
     * Write the data of a whole REMAP_TILE_DELTA, for nearest sampling.
     *
     * @return nonzero, with the data undefined, if a sample is outside or too far from the plane
     */
    int (*whole_deltas)(int8_t *dst, const RemapWholeAxis axes[2]);
} RemapMapDSPContext;

void ff_remap_map_dsp_init(RemapMapDSPContext *dsp);
void ff_remap_map_dsp_init_aarch64(RemapMapDSPContext *dsp);
void ff_remap_map_dsp_init_x86(RemapMapDSPContext *dsp);

#endif /* AVFILTER_REMAP_COMPILE_DSP_H */
