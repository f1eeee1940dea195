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
 * What follows from a map's grids and geometry, for whoever makes its tiles.
 */

#ifndef AVFILTER_REMAP_PLAN_GRIDS_H
#define AVFILTER_REMAP_PLAN_GRIDS_H

#include <limits.h>

#include "libavutil/common.h"
#include "libavutil/pixdesc.h"

#include "chroma.h"
#include "plan.h"

/** Where the data of a map's tiles starts, in bytes. */
static inline size_t ff_remap_map_data_start(const RemapMap *map)
{
    const RemapGrid *last = &map->grids[!!map->grids[1].w];

    return (last->first_tile + last->tiles_x * last->tiles_y) * sizeof(RemapTile);
}

/** How large a map can become, if each index of a tile has room for the most data. */
static inline int64_t ff_remap_map_max_size(const RemapMap *map)
{
    return (int64_t)ff_remap_map_data_start(map) * (1 + REMAP_TILE_MAX_DATA / sizeof(RemapTile));
}

static inline void ff_remap_siting_init(RemapSiting *siting, const RemapGeometry *g)
{
    const int fill = g->border == REMAP_BORDER_FILL;
    int site[2], own[2];

    /* In 1/256 luma pixel. Like libswscale, take an unknown siting as centered. */
    if (av_chroma_location_enum_to_pos(&site[0], &site[1], g->chroma_location) < 0)
        site[0] = site[1] = 128;
    if (av_chroma_location_enum_to_pos(&own[0], &own[1], g->source_location) < 0) {
        own[0] = site[0];
        own[1] = site[1];
    }

    for (int c = 0; c < 2; c++) {
        const int size = remap_source_size(g, c), log2 = g->log2_chroma[c];
        const int last = AV_CEIL_RSHIFT(size, log2) - 1;

        site[c]               *= REMAP_POINT_ONE / 256;
        own[c]                *= REMAP_POINT_ONE / 256;
        siting->out_log2[c]    = remap_out_log2(g, c);
        siting->out_site[c]    = site[c] * ((1 << siting->out_log2[c]) - 1);
        siting->between[c]     = siting->out_site[c] % REMAP_POINT_ONE != 0;
        siting->site[c]        = own[c] * ((1 << log2) - 1);
        siting->log2_chroma[c] = log2;
        siting->chroma.min[c]  = fill ? 0 : INT_MIN;
        siting->chroma.max[c]  = fill ? last * REMAP_POINT_ONE : INT_MAX;
        /* Chroma fades into the fill color where luma does, and only there. */
        siting->luma.min[c]    = fill && g->bits ? 0 : INT_MIN;
        siting->luma.max[c]    = fill && g->bits ? (size - 1) * REMAP_POINT_ONE : INT_MAX;
    }
}

#endif /* AVFILTER_REMAP_PLAN_GRIDS_H */
