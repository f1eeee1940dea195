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
#include "libavutil/mem.h"

#include "block.h"
#include "mix.h"

/** One layer's tiles in one grid. */
typedef struct Stratum {
    const RemapMap *map;
    const RemapTile *tiles;
    const RemapOutline *outline;
    /** A tile's position p, with its fraction, is at the pixel p * step + site of the outline. */
    float step[2], site[2];
} Stratum;

static void init_stratum(Stratum *s, const RemapMap *map, const RemapOutline *outline, int grid)
{
    RemapSiting siting = { { 0 } };

    if (grid)
        ff_remap_siting_init(&siting, &map->geometry);
    *s = (Stratum){
        .map     = map,
        .tiles   = (const RemapTile *)map->data + map->grids[grid].first_tile,
        .outline = outline,
    };
    for (int c = 0; c < 2; c++) {
        s->step[c] = (float)(1 << siting.log2_chroma[c]) / (1 << map->geometry.bits);
        s->site[c] = (float)siting.site[c] / REMAP_POINT_ONE;
    }
}

static av_always_inline float depth_at(const Stratum *s, const RemapTile *tile, const int pos[2], int bits)
{
    return remap_outline_depth(s->outline, (pos[0] + tile->origin[0] * (1 << bits)) * s->step[0] + s->site[0],
                                           (pos[1] + tile->origin[1] * (1 << bits)) * s->step[1] + s->site[1]);
}

typedef struct Bounds {
    float min, max;
} Bounds;

/** Find bounds that the depths of a tile's samples keep within. */
static void bound_depths(Bounds *bounds, const Stratum *s, const RemapTile *tile)
{
    const int bits = s->map->geometry.bits, x = REMAP_TILE_W / 2, y = REMAP_TILE_H / 2;
    float reach[2], middle, spread;
    int pos[2];

    bounds->min = -INFINITY;
    bounds->max = tile->type == REMAP_TILE_FILL ? -INFINITY : INFINITY;
    if (tile->type != REMAP_TILE_SMOOTH && tile->type != REMAP_TILE_DELTA)
        return;

    for (int c = 0; c < 2; c++) {
        const unsigned *p  = tile->poly[c];
        const float across = (int)(p[REMAP_X] + 2 * p[REMAP_XX] * x + p[REMAP_XY] * y);
        const float down   = (int)(p[REMAP_Y] + 2 * p[REMAP_YY] * y + p[REMAP_XY] * x);
        const float bend   = fabsf((float)(int)p[REMAP_XX]) * x * x + fabsf((float)(int)p[REMAP_XY]) * x * y +
                             fabsf((float)(int)p[REMAP_YY]) * y * y;

        pos[c]   = remap_poly(p, x, y, bits);
        reach[c] = (fabsf(across) * x + fabsf(down) * y + bend) / (1 << (REMAP_POLY_BITS - bits));
        reach[c] = (reach[c] + (tile->type == REMAP_TILE_DELTA ? 128 : 1)) * s->step[c];
    }
    middle = depth_at(s, tile, pos, bits);
    spread = sqrtf(reach[0] * reach[0] + reach[1] * reach[1]) * s->outline->scale;

    bounds->max = middle + spread;
    /* Any other may have samples without a position. */
    if (tile->type == REMAP_TILE_SMOOTH || tile->inside)
        bounds->min = middle - spread;
}

/** @param size of the tile, as far as it lies in the output */
static void find_depths(float *restrict depths, const Stratum *s, const RemapTile *tile, const int size[2])
{
    const int bits = s->map->geometry.bits;

    for (int y = 0; y < size[1]; y++) {
        for (int x = 0; x < size[0]; x++) {
            int pos[2];

            remap_position(pos, tile, tile->type, s->map->data, x, y, bits);
            depths[y * REMAP_TILE_W + x] = pos[0] == REMAP_OUTSIDE ? 0 : depth_at(s, tile, pos, bits);
        }
    }
}

/**
 * Turn the depths of one sample into opacities.
 *
 * @return a bit for each of the layers that shows in it
 */
static av_always_inline int weigh_sample(uint8_t opacities[][REMAP_OPACITY_SIZE], float depths[][REMAP_OPACITY_SIZE],
                                         int index, int count, float feather)
{
    float first = 0, second = 0, threshold, sum = 0;
    int shown = 0;

    for (int i = 0; i < count; i++) {
        second = FFMAX(second, FFMIN(depths[i][index], first));
        first  = FFMAX(first, depths[i][index]);
    }
    threshold = remap_fade_start(first, second, feather);

    for (int i = 0; i < count; i++) {
        const float depth = depths[i][index];
        /* With no feather, two that are equally deep would both have no weight. */
        const float weight = depth > threshold ? depth - threshold : depth == first && first && !sum;
        int opacity = 0;

        if (weight) {
            opacity = sum ? weight / (sum + weight) * REMAP_OPAQUE + 0.5f : REMAP_OPAQUE;
            sum    += weight;
        }
        opacities[i][index] = opacity;
        /* An opaque layer hides those before it. */
        if (opacity == REMAP_OPAQUE)
            shown = 0;
        if (opacity)
            shown |= 1 << i;
    }
    return shown;
}

/** @return the layers that may show in a tile; is_alone is set if that is one, and it shows everywhere */
static int find_candidates(int *is_alone, const Stratum *strata, int present, int index, float feather)
{
    Bounds bounds[REMAP_MAX_LAYERS];
    float surest = -INFINITY;
    int candidates = 0;

    for (int i = 0; i < REMAP_MAX_LAYERS; i++) {
        if (present >> i & 1) {
            bound_depths(&bounds[i], &strata[i], &strata[i].tiles[index]);
            surest = FFMAX(surest, bounds[i].min);
        }
    }
    for (int i = 0; i < REMAP_MAX_LAYERS; i++)
        if (present >> i & 1 && bounds[i].max > 0 && bounds[i].max >= surest - feather)
            candidates |= 1 << i;
    *is_alone = surest > 0 && av_popcount(candidates) == 1;
    return candidates;
}

/**
 * @param data  has room for the opacities of all layers
 * @param index of the tile in its grid
 * @return how many bytes of it are used
 */
static int mix_tile(RemapMixTile *tile, uint8_t *data, const Stratum *strata, int present, int index,
                    const int size[2], float feather)
{
    float depths[REMAP_MAX_LAYERS][REMAP_OPACITY_SIZE];
    uint8_t opacities[REMAP_MAX_LAYERS][REMAP_OPACITY_SIZE];
    int layers[REMAP_MAX_LAYERS], count = 0, shown = 0, used = 0, is_alone;
    const int candidates = find_candidates(&is_alone, strata, present, index, feather);

    tile->layers   = is_alone ? candidates : 0;
    tile->has_fill = !candidates;
    if (is_alone || !candidates)
        return 0;

    for (int i = 0; i < REMAP_MAX_LAYERS; i++) {
        if (candidates >> i & 1) {
            find_depths(depths[count], &strata[i], &strata[i].tiles[index], size);
            memset(opacities[count], 0, sizeof(*opacities));
            layers[count++] = i;
        }
    }
    for (int y = 0; y < size[1]; y++) {
        for (int x = 0; x < size[0]; x++) {
            const int own = weigh_sample(opacities, depths, y * REMAP_TILE_W + x, count, feather);

            shown          |= own;
            tile->has_fill |= !own;
        }
    }

    for (int i = 0; i < count; i++) {
        if (!(shown >> i & 1))
            continue;
        if (tile->layers || tile->has_fill) {
            memcpy(data + used, opacities[i], sizeof(*opacities));
            used += sizeof(*opacities);
        }
        tile->layers |= 1 << layers[i];
    }
    return used;
}

static int reserve(RemapMix *mix, size_t size)
{
    uint8_t *data;

    if (size > INT_MAX - mix->size)
        return AVERROR(ERANGE);
    if (!(data = av_fast_realloc(mix->data, &mix->allocated, mix->size + size)))
        return AVERROR(ENOMEM);
    mix->data = data;
    return 0;
}

int ff_remap_compile_mix(RemapPlan *plan, const RemapOutline *outlines, const float feathers[2])
{
    const RemapGrid *grids = plan->layers->map.grids;
    const int counts[2]    = { grids[0].tiles_x * grids[0].tiles_y, grids[1].tiles_x * grids[1].tiles_y };
    RemapMix *mix = &plan->mix;
    int ret;

    mix->size = mix->nb_blended = mix->in_source = 0;
    if ((ret = reserve(mix, (counts[0] + counts[1]) * sizeof(RemapMixTile))) < 0)
        return ret;
    mix->size = (counts[0] + counts[1]) * sizeof(RemapMixTile);

    for (int g = 0; g < 2; g++) {
        Stratum strata[REMAP_MAX_LAYERS];

        mix->first_tiles[g] = g ? counts[0] : 0;
        for (int i = 0; i < plan->nb_layers; i++)
            init_stratum(&strata[i], &plan->layers[i].map, &outlines[i], g);

        for (int i = 0; i < counts[g]; i++) {
            const int size[2] = { FFMIN(grids[g].w - i % grids[g].tiles_x * REMAP_TILE_W, REMAP_TILE_W),
                                  FFMIN(grids[g].h - i / grids[g].tiles_x * REMAP_TILE_H, REMAP_TILE_H) };
            RemapMixTile *tile;

            if ((ret = reserve(mix, REMAP_MAX_LAYERS * REMAP_OPACITY_SIZE)) < 0)
                return ret;
            tile = (RemapMixTile *)mix->data + mix->first_tiles[g] + i;
            tile->offset     = mix->size;
            mix->size       += mix_tile(tile, mix->data + mix->size, strata, plan->present, i, size, feathers[g]);
            mix->nb_blended += mix->size > tile->offset;
            mix->in_source  |= !!tile->layers;
        }
    }
    return 0;
}
