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

#ifndef AVFILTER_REMAP_MAP_H
#define AVFILTER_REMAP_MAP_H

#include <stddef.h>
#include <stdint.h>

#include "remap_mapdsp.h"
#include "remap_source.h"
#include "remap_tile.h"

/** Only this much of a source can be addressed, in each direction. */
#define REMAP_MAX_SIZE (1 << 18)

#define REMAP_MAX_LOG2_CHROMA 2

/** All that a compiled map depends on, besides its source. */
typedef struct RemapGeometry {
    int src_size[2];
    int log2_chroma[2];     ///< up to REMAP_MAX_LOG2_CHROMA each
    int chroma_location;    ///< enum AVChromaLocation
    int bits;               ///< 0 for nearest sampling, or REMAP_FRAC_BITS
    int margin;             ///< taps on each side of bilinear's: 1 for cubic, 3 for Lanczos
    int border;             ///< enum RemapBorder
} RemapGeometry;

/** The tiles of the planes of one size. */
typedef struct RemapGrid {
    int w, h;               ///< of the output
    int src_w, src_h;
    int tiles_x, tiles_y;
    int first_tile;         ///< its index in RemapMap.data
} RemapGrid;

typedef struct RemapMap {
    /** Any weights, the tiles row by row, then their data. There are no pointers in it. */
    uint8_t *data;
    size_t   size;
    unsigned allocated;

    RemapGeometry geometry;
    /** For the full-size planes, and for the subsampled ones if there are any. */
    RemapGrid grids[2];
    int in_source;          ///< whether any position lies in the source
} RemapMap;

/**
 * @param map zeroed or compiled before; free it with av_freep(&map->data)
 * @return AVERROR(ERANGE) if it would take 2 GiB or more
 */
int ff_remap_map_compile(RemapMap *map, const RemapSource *source, const RemapGeometry *geometry,
                         const RemapMapDSPContext *dsp);

#endif /* AVFILTER_REMAP_MAP_H */
