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

#include "grids.h"
#include "mix_grid.h"

void ff_remap_mix_describe_grid(RemapMixGrid *grid, const RemapPlan *plan, int index)
{
    const RemapMap *map = &plan->layers->map;
    RemapSiting siting  = { { 0 } };

    *grid = (RemapMixGrid){
        .grid       = map->grids[index],
        .first_tile = plan->mix.first_tiles[index],
        .present    = plan->present,
        .bits       = map->geometry.bits,
        .feather    = plan->mix.feathers[index],
    };
    if (index)
        ff_remap_siting_init(&siting, &map->geometry);
    for (int c = 0; c < 2; c++) {
        grid->step[c] = (float)(1 << siting.log2_chroma[c]) / (1 << map->geometry.bits);
        grid->site[c] = (float)siting.site[c] / REMAP_POINT_ONE;
    }
    for (int i = 0; i < plan->nb_layers; i++) {
        grid->maps[i]     = plan->layers[i].map.data;
        grid->outlines[i] = plan->layers[i].outline;
    }
}
