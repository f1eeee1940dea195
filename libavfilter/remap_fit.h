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

#ifndef AVFILTER_REMAP_FIT_H
#define AVFILTER_REMAP_FIT_H

#include <stdint.h>

#include "remap_mapdsp.h"
#include "remap_tile.h"

/** The most data that a tile can have. */
#define REMAP_TILE_MAX_DATA (REMAP_TILE_W * REMAP_TILE_H * 2 * sizeof(int))

typedef struct RemapFitInput {
    const RemapPoint *points;   ///< in a RemapBlock
    int w, h;                   ///< of this tile
    int src_size[2];
    int bits;                   ///< 0 or REMAP_FRAC_BITS
    int margin;                 ///< see RemapGeometry
    int border;
    const RemapMapDSPContext *dsp;
} RemapFitInput;

/**
 * Find the smallest description of a tile.
 *
 * If all positions are whole numbers, it gives them exactly. Otherwise each is off
 * by less than 1/64 pixel or, with nearest sampling, raised by at most that much
 * before it is rounded.
 *
 * @param tile everything but the offset is set
 * @param data room for REMAP_TILE_MAX_DATA bytes
 * @return the size of the tile's data
 */
int ff_remap_fit(RemapTile *tile, uint8_t *data, const RemapFitInput *in);

#endif /* AVFILTER_REMAP_FIT_H */
