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

#include <string.h>

#include "libavutil/common.h"
#include "libavutil/mem.h"

#include "mask.h"
#include "mix.h"
#include "weigh.h"

void ff_remap_mix_lay_out(RemapPlan *plan)
{
    const RemapGrid *grids = plan->layers->map.grids;
    RemapMix *mix          = &plan->mix;
    int nb_tiles           = 0;

    for (int i = 0; i < 2; i++) {
        mix->first_tiles[i] = nb_tiles;
        nb_tiles           += grids[i].tiles_x * grids[i].tiles_y;
    }
    mix->size       = nb_tiles * sizeof(RemapMixTile);
    mix->nb_blended = mix->in_source = 0;
}

/**
 * Do as remap_sample_depth() does, as far as it needs neither a mask nor the scale.
 *
 * @param points set as well, unless it is NULL
 */
static av_always_inline void find_unmasked(float *restrict depths, RemapMaskPoints *restrict points,
                                           const RemapMixGrid *g, int layer, const RemapTile *tile,
                                           const int size[2], int type)
{
    const RemapOutline *outline = &g->outlines[layer];

    for (int y = 0; y < size[1]; y++) {
        for (int x = 0; x < size[0]; x++) {
            const int i = y * REMAP_TILE_W + x;
            float pixel[2];
            int pos[2];

            remap_position(pos, tile, type, g->maps[layer], x, y, g->bits);
            if (type != REMAP_TILE_SMOOTH && pos[0] == REMAP_OUTSIDE)
                pixel[0] = pixel[1] = depths[i] = 0;
            else {
                remap_outline_pixel(pixel, g, tile, pos);
                depths[i] = remap_unmasked_depth(outline, pixel[0], pixel[1]);
            }
            for (int c = 0; points && c < 2; c++)
                points->xy[i][c] = pixel[c] + outline->shift[c];
        }
    }
}

/**
 * Find the depths of a layer's samples, before they are scaled.
 *
 * @param size of the tile, as far as it lies in the output
 */
static void find_depths(float *restrict depths, const RemapMixGrid *g, int layer, int index,
                        const int size[2])
{
    const RemapTile tile  = *remap_layer_tile(g, layer, index);
    const RemapMask *mask = g->outlines[layer].mask;
    RemapMaskPoints points;

    if (tile.type == REMAP_TILE_SMOOTH && !mask)
        find_unmasked(depths, NULL, g, layer, &tile, size, REMAP_TILE_SMOOTH);
    else if (tile.type == REMAP_TILE_SMOOTH)
        find_unmasked(depths, &points, g, layer, &tile, size, REMAP_TILE_SMOOTH);
    else
        find_unmasked(depths, &points, g, layer, &tile, size, tile.type);
    if (mask)
        ff_remap_mask_tile(depths, &points, size, mask);
}

/** @return as remap_weigh_sample(), for all of a tile */
static av_always_inline int weigh_samples(uint8_t (*restrict opacities)[REMAP_OPACITY_SIZE],
                                          float (*restrict depths)[REMAP_OPACITY_SIZE],
                                          const float *scales, int count, const int size[2],
                                          float feather)
{
    int shown = 0;

    for (int y = 0; y < size[1]; y++) {
        for (int i = y * REMAP_TILE_W; i < y * REMAP_TILE_W + size[0]; i++) {
            for (int j = 0; j < count; j++)
                depths[j][i] *= scales[j];
            shown |= remap_weigh_sample(opacities, depths, count, i, feather);
        }
    }
    return shown;
}

/**
 * @param data  has room for the opacities of all layers
 * @param index of the tile in its grid
 * @return how many bytes of it are used
 */
static int weigh_tile(RemapMixTile *tile, uint8_t *data, const RemapMixGrid *g, int index)
{
    const int size[2] = {
        FFMIN(g->grid.w - index % g->grid.tiles_x * REMAP_TILE_W, REMAP_TILE_W),
        FFMIN(g->grid.h - index / g->grid.tiles_x * REMAP_TILE_H, REMAP_TILE_H),
    };
    float depths[REMAP_MAX_LAYERS][REMAP_OPACITY_SIZE];
    uint8_t opacities[REMAP_MAX_LAYERS][REMAP_OPACITY_SIZE];
    float scales[REMAP_MAX_LAYERS];
    int count = 0, used = 0, shown, kept;

    for (int i = 0; i < REMAP_MAX_LAYERS; i++) {
        if (tile->layers >> i & 1) {
            scales[count] = g->outlines[i].scale;
            find_depths(depths[count++], g, i, index, size);
        }
    }

    memset(opacities, 0, count * sizeof(*opacities));
    /* The usual count has a version of its own, in which the loops are unrolled. */
    if (count == 2)
        shown = weigh_samples(opacities, depths, scales, 2, size, g->feather);
    else
        shown = weigh_samples(opacities, depths, scales, count, size, g->feather);

    kept = remap_settle_layers(tile, shown);
    for (int i = 0; i < count; i++) {
        if (kept >> i & 1) {
            memcpy(data + used, opacities[i], sizeof(*opacities));
            used += sizeof(*opacities);
        }
    }
    return used;
}

static int reserve(RemapMix *mix, size_t size)
{
    uint8_t *data;

    if (size > INT_MAX - mix->size)
        return AVERROR(ERANGE);
    data = av_fast_realloc(mix->data, &mix->allocated, mix->size + size);
    if (!data)
        return AVERROR(ENOMEM);
    mix->data = data;
    return 0;
}

int ff_remap_compile_mix(RemapPlan *plan)
{
    RemapMix *mix = &plan->mix;

    for (int i = 0; i < 2; i++) {
        RemapMixGrid g;

        ff_remap_mix_describe_grid(&g, plan, i);
        for (int index = 0; index < g.grid.tiles_x * g.grid.tiles_y; index++) {
            const int ret = reserve(mix, REMAP_MAX_LAYERS * REMAP_OPACITY_SIZE);
            float maxima[REMAP_MAX_LAYERS];
            RemapMixTile *tile;

            if (ret < 0)
                return ret;
            tile         = (RemapMixTile *)mix->data + g.first_tile + index;
            tile->offset = mix->size;
            if (remap_find_candidates(tile, maxima, &g, index))
                mix->size += weigh_tile(tile, mix->data + mix->size, &g, index);
            mix->nb_blended += mix->size > tile->offset;
            mix->in_source  |= !!tile->layers;
        }
    }
    return 0;
}
