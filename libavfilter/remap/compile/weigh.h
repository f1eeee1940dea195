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
 * Find which layers show in a tile, and how much. See blend.h. For both C and CUDA.
 *
 * A sample comes from the layer in whose outline it lies the deepest. So a seam runs along the
 * middle of an overlap. Layers fade into each other across it, or across all of a narrower overlap.
 *
 * A candidate is a layer that may show in a tile. Most tiles have one, which is known from the
 * polynomials to show everywhere. The others are weighed: their opacities are found sample by
 * sample.
 */

#ifndef AVFILTER_REMAP_COMPILE_WEIGH_H
#define AVFILTER_REMAP_COMPILE_WEIGH_H

#include "../plan/mix_grid.h"

/** Goes with the bits of the layers that show, and says that the fill color does. */
#define REMAP_FILL_SHOWS (1 << REMAP_MAX_LAYERS)

/** @param index of the tile in its grid */
REMAP_INLINE const RemapTile *remap_layer_tile(const RemapMixGrid *g, int layer, int index)
{
    return (const RemapTile *)g->maps[layer] + g->grid.first_tile + index;
}

/**
 * Find where a position is in an outline.
 *
 * @param pos relative to the tile's origin
 */
REMAP_INLINE void remap_outline_pixel(float pixel[2], const RemapMixGrid *g, const RemapTile *tile,
                                      const int pos[2])
{
    REMAP_UNROLL
    for (int c = 0; c < 2; c++)
        pixel[c] = remap_mulf((float)(pos[c] + tile->origin[c] * (1 << g->bits)), g->step[c]) +
                   g->site[c];
}

/**
 * Find the depth of the sample (x, y) of a tile, or 0 if it has no position.
 *
 * @param map,outline of the tile's layer
 */
REMAP_INLINE float remap_sample_depth(const RemapMixGrid *g, const unsigned char *map,
                                      const RemapOutline *outline, const RemapTile *tile,
                                      int x, int y)
{
    float pixel[2];
    int pos[2];

    remap_position(pos, tile, tile->type, map, x, y, g->bits);
    if (pos[0] == REMAP_OUTSIDE)
        return 0;
    remap_outline_pixel(pixel, g, tile, pos);
    return remap_outline_depth(outline, pixel[0], pixel[1]);
}

/** How far a polynomial may be from its value in the tile's middle, with REMAP_POLY_BITS. */
REMAP_INLINE float remap_poly_reach(const unsigned p[REMAP_NB_TERMS])
{
    const int x = REMAP_TILE_W / 2, y = REMAP_TILE_H / 2;
    const int across = remap_poly_slope(p, 0, x, y), down = remap_poly_slope(p, 1, x, y);

    return remap_mulf(fabsf((float)across), x) + remap_mulf(fabsf((float)down), y) +
           remap_mulf(fabsf((float)(int)p[REMAP_XX]), x * x) +
           remap_mulf(fabsf((float)(int)p[REMAP_XY]), x * y) +
           remap_mulf(fabsf((float)(int)p[REMAP_YY]), y * y);
}

typedef struct RemapDepths {
    float min, max;
} RemapDepths;

/**
 * Find a circle in the outline that holds the samples of a tile.
 *
 * @return its radius, or 0 if the tile has no polynomial
 */
REMAP_INLINE float remap_encircle_tile(float middle[2], const RemapMixGrid *g,
                                       const RemapTile *tile)
{
    const float unit       = remap_mulf((float)(1 << g->bits), 1.0f / (1 << REMAP_POLY_BITS));
    const float correction = tile->type == REMAP_TILE_DELTA ? 128 : 1;
    float square = 0;
    int pos[2];

    if (tile->type == REMAP_TILE_RAW || tile->type == REMAP_TILE_FILL)
        return 0;

    REMAP_UNROLL
    for (int c = 0; c < 2; c++) {
        const float steps = remap_mulf(remap_poly_reach(tile->poly[c]), unit) + correction;
        const float reach = remap_mulf(steps, g->step[c]);

        pos[c]  = remap_poly(tile->poly[c], REMAP_TILE_W / 2, REMAP_TILE_H / 2, g->bits);
        square += remap_mulf(reach, reach);
    }
    remap_outline_pixel(middle, g, tile, pos);
    return sqrtf(square);
}

/**
 * Find bounds that the depths of the samples of a layer's tile keep within.
 *
 * @param depth of the middle of that circle, if there is one
 */
REMAP_INLINE RemapDepths remap_bound_depths(const RemapOutline *outline, const RemapTile *tile,
                                            float depth, float radius)
{
    const float spread = remap_mulf(radius, outline->scale);
    RemapDepths depths = { -REMAP_INFINITY, -REMAP_INFINITY };

    if (tile->type == REMAP_TILE_RAW)
        depths.max = REMAP_INFINITY;
    if (!radius)
        return depths;

    depths.max = depth + spread;
    /* Any other may have samples without a position. */
    if (tile->type == REMAP_TILE_SMOOTH || tile->inside)
        depths.min = depth - spread;
    return depths;
}

/**
 * @param maxima of each layer's depths in a tile
 * @param surest the greatest of their minima
 * @return as remap_find_candidates()
 */
REMAP_INLINE int remap_pick_candidates(RemapMixTile *mixed, const float maxima[REMAP_MAX_LAYERS],
                                       float surest, const RemapMixGrid *g)
{
    int candidates = 0;

    REMAP_ROLLED
    for (int i = 0; g->present >> i; i++)
        if (maxima[i] > 0 && maxima[i] >= surest - g->feather)
            candidates |= 1 << i;

    mixed->layers   = candidates;
    mixed->has_fill = !candidates;
    return candidates && (surest <= 0 || candidates & (candidates - 1));
}

/**
 * Find a tile's candidates.
 *
 * @param mixed  its layers are set to them, and its offset is left alone
 * @param maxima room to work in
 * @param index  of the tile in its grid
 * @return whether it has to be weighed; if not, it is finished
 */
REMAP_INLINE int remap_find_candidates(RemapMixTile *mixed, float maxima[REMAP_MAX_LAYERS],
                                       const RemapMixGrid *g, int index)
{
    float surest = -REMAP_INFINITY;

    REMAP_ROLLED
    for (int i = 0; g->present >> i; i++) {
        RemapDepths depths = { -REMAP_INFINITY, -REMAP_INFINITY };

        if (g->present >> i & 1) {
            const RemapOutline *outline = &g->outlines[i];
            const RemapTile *tile       = remap_layer_tile(g, i, index);
            float middle[2]             = { 0, 0 };
            const float radius = remap_encircle_tile(middle, g, tile);
            const float depth  = radius ? remap_outline_depth(outline, middle[0], middle[1]) : 0;

            depths = remap_bound_depths(outline, tile, depth, radius);
        }
        maxima[i] = depths.max;
        surest    = remap_maxf(surest, depths.min);
    }
    return remap_pick_candidates(mixed, maxima, surest, g);
}

/**
 * A layer's weight in a sample is by how much its depth exceeds this.
 *
 * @param first,second the two greatest depths that the sample has in any layer
 */
REMAP_INLINE float remap_fade_start(float first, float second, float feather)
{
    return remap_maxf(remap_mulf(first + second - feather, 0.5f), 0);
}

/**
 * Turn the depths of one sample into opacities. Both have a row for each candidate.
 *
 * @param index of the sample in its tile
 * @return a bit for each of the rows that shows in it, or else REMAP_FILL_SHOWS
 */
REMAP_INLINE int remap_weigh_sample(unsigned char opacities[][REMAP_OPACITY_SIZE],
                                    float depths[][REMAP_OPACITY_SIZE], int count, int index,
                                    float feather)
{
    float first = 0, second = 0, threshold, sum = 0;
    int shown = REMAP_FILL_SHOWS;

    REMAP_ROLLED
    for (int i = 0; i < count; i++) {
        second = remap_maxf(second, remap_minf(depths[i][index], first));
        first  = remap_maxf(first, depths[i][index]);
    }
    threshold = remap_fade_start(first, second, feather);

    REMAP_ROLLED
    for (int i = 0; i < count; i++) {
        const float depth = depths[i][index];
        float weight      = depth - threshold;
        int opacity       = 0;

        /* With no feather, two that are equally deep would both have no weight. */
        if (weight <= 0 && depth == first && first && !sum)
            weight = 1;
        if (weight > 0) {
            opacity = sum ? (int)(remap_mulf(weight / (sum + weight), REMAP_OPAQUE) + 0.5f)
                          : REMAP_OPAQUE;
            sum    += weight;
        }
        opacities[i][index] = opacity;
        /* An opaque layer hides what is under it. */
        if (opacity == REMAP_OPAQUE)
            shown = 0;
        if (opacity)
            shown |= 1 << i;
    }
    return shown;
}

/**
 * Finish a tile that has been weighed.
 *
 * @param mixed from remap_find_candidates()
 * @param shown from remap_weigh_sample(), ORed over the tile
 * @return a bit for each of the rows of opacities that the tile keeps
 */
REMAP_INLINE int remap_settle_layers(RemapMixTile *mixed, int shown)
{
    const int rows = shown & ~REMAP_FILL_SHOWS;
    int layers     = 0;

    REMAP_ROLLED
    for (int rest = mixed->layers, row = 0; rest; rest &= rest - 1, row++)
        if (rows >> row & 1)
            layers |= rest & -rest;
    mixed->layers   = layers;
    mixed->has_fill = !!(shown & REMAP_FILL_SHOWS);
    return mixed->has_fill ? rows : rows & (rows - 1);
}

#endif /* AVFILTER_REMAP_COMPILE_WEIGH_H */
