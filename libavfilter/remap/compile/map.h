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

#ifndef AVFILTER_REMAP_COMPILE_MAP_H
#define AVFILTER_REMAP_COMPILE_MAP_H

#include "libavfilter/remap/plan/plan.h"

#include "dsp.h"
#include "mapper.h"

/**
 * Make room for that many bytes after the map's end.
 *
 * @return AVERROR(ERANGE) if it would take 2 GiB or more, as do the functions below
 */
int ff_remap_map_reserve(RemapMap *map, size_t size);

/**
 * Start a map anew, with its grids and room for its tiles.
 *
 * @param map     zeroed or used before; free it with av_freep(&map->data)
 * @param size    of the output, or of the part
 * @param is_part it is for a rectangle of the output, and so needs no weights
 */
int ff_remap_map_lay_out(RemapMap *map, const int size[2], const RemapGeometry *geometry, int is_part);

/**
 * Make the tiles of a map that has just been laid out, from the position of each pixel.
 *
 * @param x,y where it starts in the output, which is where a tile of each grid does
 */
int ff_remap_map_fit(RemapMap *map, const RemapMapper *mapper, int x, int y, const RemapMapDSPContext *dsp);

/** Where the data of a map's tiles starts, in bytes. */
size_t ff_remap_map_data_start(const RemapMap *map);

/** How large a map can become, if each index of a tile has room for the most data. */
int64_t ff_remap_map_max_size(const RemapMap *map);

/**
 * Copy a part that has the output's width into the whole map.
 *
 * @param y      where it starts in the output
 * @param offset where the map has room for the data of its tiles
 */
void ff_remap_map_paste(RemapMap *map, const RemapMap *part, int y, size_t offset);

#endif /* AVFILTER_REMAP_COMPILE_MAP_H */
