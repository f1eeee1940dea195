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

#include <float.h>
#include <string.h>

#include "libavutil/common.h"
#include "libavutil/mem.h"

#include "libavfilter/remap/plan/piece.h"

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

/*
 * What follows gives the same as remap_find_candidates(), remap_sample_depth() and
 * remap_weigh_sample(). It goes over whole rows with no branch, so that the compiler can use
 * vectors.
 */

static int find_candidates(RemapMixTile *mixed, const RemapMixGrid *g, const RemapSideTable *sides,
                           int index)
{
    float maxima[REMAP_MAX_LAYERS], surest = -INFINITY;

    for (int i = 0; g->present >> i; i++) {
        const RemapOutline *outline = &g->outlines[i];
        const RemapTile *tile;
        RemapDepths depths;
        float middle[2], radius, depth = 0;

        maxima[i] = -INFINITY;
        if (!(g->present >> i & 1))
            continue;
        tile   = remap_layer_tile(g, i, index);
        radius = remap_encircle_tile(middle, g, tile);
        if (radius)
            depth = remap_unmasked_depth(outline, middle[0], middle[1]);
        if (radius && outline->mask) {
            for (int c = 0; c < 2; c++)
                middle[c] += outline->shift[c];
            depth = ff_remap_mask_point(depth, outline->mask, &sides[i], middle);
        }
        depths    = remap_bound_depths(outline, tile, depth * outline->scale, radius);
        maxima[i] = depths.max;
        surest    = remap_maxf(surest, depths.min);
    }
    return remap_pick_candidates(mixed, maxima, surest, g);
}

/** A sample with no position is this far beyond any outline. */
#define NOWHERE -1e9f

static void evaluate_poly(int *restrict dst, const unsigned poly[REMAP_NB_TERMS], int h, int bits)
{
    const unsigned bend = 2 * poly[REMAP_YY];
    unsigned values[REMAP_TILE_W], steps[REMAP_TILE_W];

    for (unsigned x = 0; x < REMAP_TILE_W; x++) {
        values[x] = (poly[REMAP_XX] * x + poly[REMAP_X]) * x + poly[REMAP_1];
        steps[x]  = poly[REMAP_XY] * x + poly[REMAP_Y] + poly[REMAP_YY];
    }
    for (int y = 0; y < h; y++, dst += REMAP_TILE_W) {
        for (int x = 0; x < REMAP_TILE_W; x++) {
            dst[x]     = (int)values[x] >> (REMAP_POLY_BITS - bits);
            values[x] += steps[x];
            steps[x]  += bend;
        }
    }
}

/** Find where the samples in h rows of a layer's tile are in its outline. */
static void find_points(RemapTilePoints *restrict points, const RemapMixGrid *g, int layer,
                        const RemapTile *tile, int h)
{
    const int n         = h * REMAP_TILE_W;
    const int8_t *delta = (const int8_t *)g->maps[layer] + tile->offset;
    const int *raw      = (const int *)delta;
    int pos[REMAP_OPACITY_SIZE];

    for (int c = 0; c < 2; c++) {
        const int origin = tile->origin[c] * (1 << g->bits);
        const float step = g->step[c], site = g->site[c];

        if (tile->type == REMAP_TILE_RAW)
            for (int i = 0; i < n; i++)
                pos[i] = raw[2 * i + c];
        else
            evaluate_poly(pos, tile->poly[c], h, g->bits);
        if (tile->type == REMAP_TILE_DELTA)
            for (int i = 0; i < n; i++)
                pos[i] += delta[2 * i + c];
        for (int i = 0; i < n; i++)
            points->xy[c][i] = (float)(pos[i] + origin) * step + site;
    }

    if (tile->type == REMAP_TILE_RAW)
        for (int i = 0; i < n; i++)
            points->xy[0][i] = raw[2 * i] == REMAP_OUTSIDE ? NOWHERE : points->xy[0][i];
    if (tile->type == REMAP_TILE_DELTA)
        for (int i = 0; i < n; i++)
            points->xy[0][i] = delta[2 * i] == REMAP_DELTA_OUTSIDE ? NOWHERE : points->xy[0][i];
}

/** Find a box that holds the points of a smooth tile, once they have been shifted for a mask. */
static RemapBox bound_points(const RemapMixGrid *g, const RemapTile *tile, const float shift[2])
{
    RemapBox box;

    for (int c = 0; c < 2; c++) {
        const float unit = g->step[c] * (1 << g->bits);
        long long range[2];

        remap_bound_poly(range, tile->poly[c], REMAP_TILE_W, REMAP_TILE_H);
        box.min[c] = (tile->origin[c] + range[0] - 0.25f) * unit + g->site[c] + shift[c];
        box.max[c] = (tile->origin[c] + range[1] + 1.25f) * unit + g->site[c] + shift[c];
    }
    return box;
}

/**
 * A depth that is not positive may differ, which has no effect.
 *
 * @param size of the tile, as far as it lies in the output
 */
static void find_depths(float *restrict depths, const RemapMixGrid *g, int layer,
                        const RemapSideTable *sides, int index, const int size[2])
{
    const RemapOutline outline = g->outlines[layer];
    const RemapTile *tile      = remap_layer_tile(g, layer, index);
    const int n                = size[1] * REMAP_TILE_W;
    RemapTilePoints points;

    find_points(&points, g, layer, tile, size[1]);
    for (int i = 0; i < n; i++)
        depths[i] = remap_unmasked_depth(&outline, points.xy[0][i], points.xy[1][i]);
    for (int y = 0; size[0] < REMAP_TILE_W && y < size[1]; y++)
        memset(depths + y * REMAP_TILE_W + size[0], 0, (REMAP_TILE_W - size[0]) * sizeof(*depths));

    if (outline.mask) {
        const RemapBox box = bound_points(g, tile, outline.shift);

        for (int c = 0; c < 2; c++)
            for (int i = 0; i < n; i++)
                points.xy[c][i] += outline.shift[c];
        ff_remap_mask_tile(depths, &points, size[1], tile->type == REMAP_TILE_SMOOTH ? &box : NULL,
                           outline.mask, sides);
    }
    for (int i = 0; i < n; i++)
        depths[i] *= outline.scale;
}

/** @return what remap_weigh_sample() does, ORed over the tile */
static int find_shown(uint8_t (*opacities)[REMAP_OPACITY_SIZE], int count, const int size[2])
{
    const int n = size[1] * REMAP_TILE_W;
    /* All ones for each sample that the layers so far leave open. */
    uint8_t bare[REMAP_OPACITY_SIZE], any;
    int shown = 0;

    memset(bare, 0xff, n);
    for (int y = 0; size[0] < REMAP_TILE_W && y < size[1]; y++)
        memset(bare + y * REMAP_TILE_W + size[0], 0, REMAP_TILE_W - size[0]);

    for (int layer = count - 1; layer >= 0; layer--) {
        any = 0;
        for (int i = 0; i < n; i++) {
            any     |= bare[i] & opacities[layer][i];
            bare[i] &= -(opacities[layer][i] != REMAP_OPAQUE);
        }
        shown |= !!any << layer;
    }
    any = 0;
    for (int i = 0; i < n; i++)
        any |= bare[i];
    return any ? shown | REMAP_FILL_SHOWS : shown;
}

static void weigh_samples(uint8_t (*restrict opacities)[REMAP_OPACITY_SIZE],
                          float (*restrict depths)[REMAP_OPACITY_SIZE], int count, int n,
                          float feather)
{
    float firsts[REMAP_OPACITY_SIZE], seconds[REMAP_OPACITY_SIZE], starts[REMAP_OPACITY_SIZE];
    float weights[REMAP_OPACITY_SIZE], sums[REMAP_OPACITY_SIZE];

    for (int i = 0; i < n; i++) {
        firsts[i]  = remap_maxf(depths[0][i], 0);
        seconds[i] = sums[i] = 0;
    }
    for (int layer = 1; layer < count; layer++) {
        for (int i = 0; i < n; i++)
            seconds[i] = remap_maxf(seconds[i], remap_minf(depths[layer][i], firsts[i]));
        for (int i = 0; i < n; i++)
            firsts[i] = remap_maxf(firsts[i], depths[layer][i]);
    }
    for (int i = 0; i < n; i++)
        starts[i] = remap_fade_start(firsts[i], seconds[i], feather);

    for (int layer = 0; layer < count; layer++) {
        for (int i = 0; i < n; i++) {
            const float depth = depths[layer][i], excess = depth - starts[i];
            const int is_tied = (excess <= 0) & (depth == firsts[i]) & (depth > 0) & (sums[i] == 0);

            weights[i] = remap_maxf(excess, is_tied);
        }
        for (int i = 0; i < n; i++) {
            const float sum = sums[i] + weights[i];

            /* FLT_MIN is lost in any sum but 0. */
            sums[i]             = sum;
            opacities[layer][i] = (int)(weights[i] / (sum + FLT_MIN) * REMAP_OPAQUE + 0.5f);
        }
    }
}

/**
 * @param data  has room for the opacities of all layers
 * @param index of the tile in its grid
 * @return how many bytes of it are used
 */
static int weigh_tile(RemapMixTile *tile, uint8_t *data, const RemapMixGrid *g,
                      const RemapSideTable *sides, int index)
{
    const int size[2] = {
        FFMIN(g->grid.w - index % g->grid.tiles_x * REMAP_TILE_W, REMAP_TILE_W),
        FFMIN(g->grid.h - index / g->grid.tiles_x * REMAP_TILE_H, REMAP_TILE_H),
    };
    float depths[REMAP_MAX_LAYERS][REMAP_OPACITY_SIZE];
    uint8_t opacities[REMAP_MAX_LAYERS][REMAP_OPACITY_SIZE];
    int count = 0, used = 0, kept;

    for (int i = 0; i < REMAP_MAX_LAYERS; i++)
        if (tile->layers >> i & 1)
            find_depths(depths[count++], g, i, &sides[i], index, size);

    memset(opacities, 0, count * sizeof(*opacities));
    weigh_samples(opacities, depths, count, size[1] * REMAP_TILE_W, g->feather);
    kept = remap_settle_layers(tile, find_shown(opacities, count, size));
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
    RemapSideTable sides[REMAP_MAX_LAYERS];

    for (int i = 0; i < plan->nb_layers; i++)
        if (plan->layers[i].outline.mask)
            ff_remap_list_sides(&sides[i], plan->layers[i].outline.mask);

    for (int i = 0; i < 2; i++) {
        RemapMixGrid g;

        ff_remap_mix_describe_grid(&g, plan, i);
        for (int index = 0; index < g.grid.tiles_x * g.grid.tiles_y; index++) {
            const int ret = reserve(mix, REMAP_MAX_LAYERS * REMAP_OPACITY_SIZE);
            RemapMixTile *tile;

            if (ret < 0)
                return ret;
            tile         = (RemapMixTile *)mix->data + g.first_tile + index;
            tile->offset = mix->size;
            if (find_candidates(tile, &g, sides, index))
                mix->size += weigh_tile(tile, mix->data + mix->size, &g, sides, index);
            mix->nb_blended += mix->size > tile->offset;
            mix->in_source  |= !!tile->layers;
        }
    }
    return 0;
}
