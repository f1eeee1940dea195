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
 * Store resized rows that must first be converted or transposed.
 */

#ifndef AVFILTER_REMAP_CPU_BAND_H
#define AVFILTER_REMAP_CPU_BAND_H

#include "render.h"

/** Some rows of a picture, in the plan's format for work. */
typedef struct RemapBand {
    int grid;               ///< of the output
    int y;                  ///< a multiple of remap_band_height()
    int w, h;
    int is_fill;            ///< so that it has only its first row
    const uint8_t *data[4]; ///< NULL for a plane that the grid does not need
    int steps[4];           ///< the bytes in a pixel
} RemapBand;

/** A band becomes a row of the output's tiles, or a column. */
static inline int remap_band_height(const RemapPlan *plan)
{
    return plan->resize.is_transposed ? REMAP_TILE_W : REMAP_TILE_H;
}

static inline ptrdiff_t remap_band_linesize(int w, int step)
{
    return (ptrdiff_t)FFALIGN(w, REMAP_TILE_W) * step;
}

void ff_remap_store_band(const RemapCPUFrame *frame, const RemapBand *band);

#endif /* AVFILTER_REMAP_CPU_BAND_H */
