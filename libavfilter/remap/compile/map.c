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

#include <math.h>
#include <string.h>

#include "libavutil/common.h"
#include "libavutil/mathematics.h"
#include "libavutil/mem.h"

#include "libavfilter/remap/plan/footprint.h"

#include "map.h"

int ff_remap_map_reserve(RemapMap *map, size_t size)
{
    uint8_t *data;

    size += map->size;
    if (size <= map->allocated)
        return 0;
    if (size > INT_MAX)
        return AVERROR(ERANGE);
    data = av_fast_realloc(map->data, &map->allocated, FFMIN(size + size / 2, INT_MAX));
    if (!data)
        return AVERROR(ENOMEM);
    map->data = data;
    return 0;
}

/** Lay out a map whose tiles start at that index. */
static int lay_out(RemapMap *map, const int size[2], const RemapGeometry *g, int first_tile)
{
    int ret;

    memset(map->grids, 0, sizeof(map->grids));
    for (int is_chroma = 0; is_chroma <= remap_has_chroma_grid(g); is_chroma++) {
        RemapGrid *grid = &map->grids[is_chroma];

        grid->w          = AV_CEIL_RSHIFT(size[0], is_chroma * remap_out_log2(g, 0));
        grid->h          = AV_CEIL_RSHIFT(size[1], is_chroma * remap_out_log2(g, 1));
        grid->src_w      = AV_CEIL_RSHIFT(g->src_size[0], is_chroma * g->log2_chroma[0]);
        grid->src_h      = AV_CEIL_RSHIFT(g->src_size[1], is_chroma * g->log2_chroma[1]);
        grid->tiles_x    = (grid->w + REMAP_TILE_W - 1) / REMAP_TILE_W;
        grid->tiles_y    = (grid->h + REMAP_TILE_H - 1) / REMAP_TILE_H;
        grid->first_tile = first_tile;
        first_tile      += grid->tiles_x * grid->tiles_y;
    }
    map->geometry  = *g;
    map->size      = 0;
    map->in_source = 0;

    ret = ff_remap_map_reserve(map, ff_remap_map_data_start(map));
    if (ret >= 0)
        map->size = ff_remap_map_data_start(map);
    return ret;
}

double ff_remap_weight_at(double distance, int margin)
{
    const double d = fabs(distance), angle = M_PI * d;

    if (!margin)
        return 1 - d;
    if (margin == 1)
        return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : ((2.5 - 0.5 * d) * d - 4) * d + 2;
    return d ? 4 * sin(angle) * sin(angle / 4) / (angle * angle) : 1;
}

static void write_weights(int16_t (*weights)[REMAP_MAX_TAPS], int margin)
{
    for (int f = 0; f < REMAP_FRAC_ONE; f++) {
        double exact[REMAP_MAX_TAPS] = { 0 }, sum = 0;
        int rest = 1 << REMAP_WEIGHT_BITS;

        for (int i = 0; i < 2 + 2 * margin; i++) {
            exact[i] = ff_remap_weight_at(i - margin - (double)f / REMAP_FRAC_ONE, margin);
            sum     += exact[i];
        }
        for (int i = 0; i < REMAP_MAX_TAPS; i++) {
            weights[f][i] = lrint(exact[i] / sum * (1 << REMAP_WEIGHT_BITS));
            rest         -= weights[f][i];
        }
        /* So that a flat picture stays as it is. */
        weights[f][margin + (f > REMAP_FRAC_ONE / 2)] += rest;
    }
}

int ff_remap_map_lay_out(RemapMap *map, const int size[2], const RemapGeometry *g)
{
    const int weights_size = g->margin ? sizeof(int16_t[REMAP_FRAC_ONE][REMAP_MAX_TAPS]) : 0;
    const int has_weights  = map->size && map->grids[0].first_tile &&
                             map->geometry.margin == g->margin;
    const int ret          = lay_out(map, size, g, weights_size / sizeof(RemapTile));

    if (ret >= 0 && weights_size && !has_weights)
        write_weights((void *)map->data, g->margin);
    return ret;
}

int ff_remap_map_lay_out_part(RemapMap *part, const int size[2], const RemapGeometry *g)
{
    return lay_out(part, size, g, 0);
}

void ff_remap_map_paste(RemapMap *map, const RemapMap *part, int y, size_t offset)
{
    const size_t start = ff_remap_map_data_start(part);

    for (int i = 0; i < FF_ARRAY_ELEMS(map->grids); i++) {
        const RemapGrid *grid = &part->grids[i];
        const int log2_h      = i ? remap_out_log2(&map->geometry, 1) : 0;
        const int row         = (y >> log2_h) / REMAP_TILE_H;
        const RemapTile *src  = remap_find_tile(part, grid, 0, 0);
        RemapTile *dst        = remap_find_tile(map, &map->grids[i], 0, row);

        for (int j = 0; j < grid->tiles_x * grid->tiles_y; j++) {
            dst[j]         = src[j];
            dst[j].offset += offset - start;
        }
    }
    memcpy(map->data + offset, part->data + start, part->size - start);
}

static RemapTileView view_tile(const RemapMap *map, const RemapGrid *grid, int index)
{
    return remap_view_tile(map->data, remap_find_tile(map, grid, 0, 0), grid->w, grid->h,
                           index % grid->tiles_x, index / grid->tiles_x);
}

int ff_remap_map_shrinks(const RemapMap *map)
{
    for (const RemapGrid *grid = map->grids; grid < map->grids + 2; grid++) {
        for (int i = 0; i < grid->tiles_x * grid->tiles_y; i++) {
            const RemapTileView view = view_tile(map, grid, i);
            RemapFootprint footprint;

            if (remap_find_footprint(&footprint, &view))
                return 1;
        }
    }
    return 0;
}

int ff_remap_map_aliases(const RemapMap *map)
{
    const RemapGrid *grid = &map->grids[0];
    const int nb_tiles    = grid->tiles_x * grid->tiles_y;
    /* A raw tile for nearest sampling holds whole pixels. A little over 2 is only rounding. */
    const int limit     = 2 * REMAP_FRAC_ONE + 8;
    const int raw_limit = limit >> (REMAP_FRAC_BITS - map->geometry.bits);
    int nb_used = 0, nb_shrunk = 0;

    /* This runs whenever the map changes, so it looks at a few hundred tiles only. */
    for (int i = 0; i < nb_tiles; i += nb_tiles / 256 | 1) {
        const RemapTileView view = view_tile(map, grid, i);
        int slopes[2];
        const int across = remap_find_scale(slopes, &view, 0);
        const int down   = remap_find_scale(slopes, &view, 1);

        nb_used   += view.tile->type != REMAP_TILE_FILL;
        nb_shrunk += FFMAX(across, down) > (view.tile->type == REMAP_TILE_RAW ? raw_limit : limit);
    }
    return nb_shrunk && 10 * nb_shrunk >= nb_used;
}
