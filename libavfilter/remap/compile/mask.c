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
 * Few of a polygon's sides can be the nearest to any sample of a tile. Find them once, from the
 * tile's middle. If they are many even so, do the same for each half of the tile.
 */

#include <stdint.h>
#include <string.h>

#include "libavutil/common.h"

#include "mask.h"

/* With more sides than this, a block is halved, unless it is as small as the next. */
#define FEW_SIDES   8
#define FEW_SAMPLES 64

/* A side is dropped only if that is safe by this part of the lengths that it is judged by. */
#define SLACK (1.0f / 16384)

/** Some of a polygon's sides, each by the index of the point at which it ends. */
typedef struct Sides {
    uint8_t ends[REMAP_MAX_MASK_POINTS];
    int count;
} Sides;

typedef struct Masker {
    float *depths;
    const RemapTilePoints *points;
    const RemapMask *mask;
    const RemapPolygon *polygon;
} Masker;

/** A rectangle of a tile. The rest is about those of its samples that have a positive depth. */
typedef struct Block {
    int start[2], size[2];
    RemapBox box;
    float middle[2], radius;
    float deepest;
} Block;

static const float *find_start(const Masker *m, int end)
{
    return m->mask->points[(end == m->polygon->start ? m->polygon->end : end) - 1];
}

/** Find the least of sign * value, among the samples of a block that have a positive depth. */
static av_always_inline float find_least(const float *values, float sign, const Block *b,
                                         const Masker *m)
{
    float columns[REMAP_TILE_W], least = INFINITY;

    for (int x = 0; x < b->size[0]; x++)
        columns[x] = INFINITY;
    for (int y = b->start[1]; y < b->start[1] + b->size[1]; y++) {
        const int first = y * REMAP_TILE_W + b->start[0];

        for (int x = 0; x < b->size[0]; x++) {
            const float value = sign * values[first + x];
            const float bound = m->depths[first + x] > 0 ? -INFINITY : INFINITY;

            columns[x] = remap_minf(columns[x], remap_maxf(value, bound));
        }
    }
    for (int x = 0; x < b->size[0]; x++)
        least = remap_minf(least, columns[x]);
    return least;
}

/** @param known a box that holds the block, or NULL */
static void bound_block(Block *b, const RemapBox *known, const Masker *m)
{
    float half[2];

    b->deepest = remap_maxf(-find_least(m->depths, -1, b, m), 0);
    if (!b->deepest)
        return;

    for (int c = 0; c < 2; c++) {
        b->box.min[c] = known ? known->min[c] :  find_least(m->points->xy[c],  1, b, m);
        b->box.max[c] = known ? known->max[c] : -find_least(m->points->xy[c], -1, b, m);
        b->middle[c]  = (b->box.min[c] + b->box.max[c]) / 2;
        half[c]       = (b->box.max[c] - b->box.min[c]) / 2;
    }
    b->radius = sqrtf(half[0] * half[0] + half[1] * half[1]);
}

static float square_distance(const float a[2], const float b[2])
{
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]);
}

/**
 * Keep the sides that may lower the depth of any sample of a block.
 *
 * @return whether the polygon's outline may pass through the block
 */
static int keep_near(Sides *nearby, const Sides *all, const Block *b, const Masker *m)
{
    const RemapBox *box = &m->polygon->box;
    /* No side is longer than the polygon's box. */
    const float slack   = SLACK * (b->radius + b->deepest + box->max[0] - box->min[0] +
                                   box->max[1] - box->min[1] +
                                   fabsf(b->middle[0]) + fabsf(b->middle[1]));
    const float radius  = b->radius + slack;
    float squares[REMAP_MAX_MASK_POINTS], feet[REMAP_MAX_MASK_POINTS][2];
    float least = INFINITY, limit;
    int nearest = 0;

    nearby->count = 0;
    if (all->count <= 0)
        return 0;

    /* A side's foot is its point that is the nearest to the block's middle. */
    for (int i = 0; i < all->count; i++) {
        const int end     = all->ends[i];
        const float *from = find_start(m, end), *to = m->mask->points[end];
        const float part  = remap_nearest_part(from, to, m->mask->reciprocals[end],
                                               b->middle[0], b->middle[1]);

        for (int c = 0; c < 2; c++)
            feet[i][c] = from[c] + part * (to[c] - from[c]);
        squares[i] = square_distance(feet[i], b->middle);
        if (squares[i] < least) {
            least   = squares[i];
            nearest = i;
        }
    }
    limit = remap_minf(sqrtf(least) + radius, b->deepest) + radius;

    for (int i = 0; i < all->count; i++) {
        float apart;

        if (squares[i] > limit * limit)
            continue;
        /* Within the radius, a side gains at most this much on the nearest foot, in squares. */
        apart = sqrtf(square_distance(feet[i], feet[nearest]));
        if (!(squares[i] - least > (2 * apart + radius) * radius + 2 * limit * slack))
            nearby->ends[nearby->count++] = all->ends[i];
    }
    return !(least > radius * radius);
}

/** Keep the sides that reach into the rows of the source that a block spans. */
static void keep_level(Sides *level, const Sides *all, const Block *b, const Masker *m)
{
    level->count = 0;
    for (int i = 0; i < all->count; i++) {
        const float from = find_start(m, all->ends[i])[1], to = m->mask->points[all->ends[i]][1];

        level->ends[level->count] = all->ends[i];
        level->count += remap_minf(from, to) <= b->box.max[1] &&
                        remap_maxf(from, to) >  b->box.min[1];
    }
}

/** @param level has all the sides that reach into the point's row */
static int is_within(const Sides *level, float x, float y, const Masker *m)
{
    int parity = 0;

    for (int i = 0; i < level->count; i++) {
        const int end = level->ends[i];

        parity ^= remap_is_right_of(find_start(m, end), m->mask->points[end], x, y);
    }
    return parity;
}

/** @param level NULL if no sample is within the polygon */
static void mask_row(const Masker *m, int first, int w, const Sides *nearby, const Sides *level)
{
    const RemapBox box     = m->polygon->box;
    const float *xs        = m->points->xy[0] + first, *ys = m->points->xy[1] + first;
    float *restrict depths = m->depths + first;
    float parts[REMAP_TILE_W], squares[REMAP_TILE_W];

    for (int x = 0; x < w; x++)
        squares[x] = INFINITY;
    for (int i = 0; i < nearby->count; i++) {
        const int end          = nearby->ends[i];
        const float *start     = find_start(m, end);
        const float from[2]    = { start[0], start[1] };
        const float to[2]      = { m->mask->points[end][0], m->mask->points[end][1] };
        const float reciprocal = m->mask->reciprocals[end];

        /* As one loop, this would be compiled with a branch for each end of the side. */
        for (int x = 0; x < w; x++)
            parts[x] = remap_nearest_part(from, to, reciprocal, xs[x], ys[x]);
        for (int x = 0; x < w; x++) {
            const float square = remap_side_square(from, to, parts[x], xs[x], ys[x]);

            squares[x] = remap_minf(squares[x], square);
        }
    }
    for (int x = 0; level && x < w; x++)
        if (is_within(level, xs[x], ys[x], m))
            squares[x] = 0;
    for (int x = 0; x < w; x++) {
        const float bound = -remap_box_depth(&box, xs[x], ys[x]) < depths[x] ? 0 : INFINITY;

        depths[x] = remap_minf(depths[x], remap_maxf(sqrtf(squares[x]), bound));
    }
}

static void mask_block(const Block *b, const Sides *nears, const Sides *levels, const Masker *m)
{
    Sides nearby, level;
    int is_crossed, is_hidden;

    if (!b->deepest)
        return;
    is_crossed = keep_near(&nearby, nears, b, m);
    keep_level(&level, levels, b, m);
    is_hidden = !is_crossed && is_within(&level, b->middle[0], b->middle[1], m);

    if (!is_hidden && nearby.count + is_crossed * level.count / 2 > FEW_SIDES &&
        b->size[0] * b->size[1] > FEW_SAMPLES) {
        const int axis = b->size[1] > b->size[0], first = b->size[axis] / 2;

        for (int i = 0; i < 2; i++) {
            Block half = *b;

            half.start[axis] += i * first;
            half.size[axis]   = i ? b->size[axis] - first : first;
            bound_block(&half, NULL, m);
            mask_block(&half, &nearby, &level, m);
        }
        return;
    }

    for (int y = b->start[1]; y < b->start[1] + b->size[1]; y++) {
        const int first = y * REMAP_TILE_W + b->start[0];

        if (is_hidden)
            memset(m->depths + first, 0, b->size[0] * sizeof(*m->depths));
        else if (nearby.count)
            mask_row(m, first, b->size[0], &nearby, is_crossed ? &level : NULL);
    }
}

void ff_remap_mask_tile(float *depths, const RemapTilePoints *points, int h, const RemapBox *box,
                        const RemapMask *mask)
{
    Masker m   = { .depths = depths, .points = points, .mask = mask };
    Block tile = { .size = { REMAP_TILE_W, h } };

    bound_block(&tile, box, &m);
    for (int i = 0; tile.deepest && i < mask->nb_polygons; i++) {
        const RemapBox *own = &mask->polygons[i].box;
        int is_near         = 1;
        Sides all;

        for (int c = 0; c < 2; c++)
            is_near &= own->min[c] - tile.box.max[c] < tile.deepest &&
                       tile.box.min[c] - own->max[c] < tile.deepest;
        if (!is_near)
            continue;

        m.polygon = &mask->polygons[i];
        all.count = m.polygon->end - m.polygon->start;
        for (int j = 0; j < all.count; j++)
            all.ends[j] = m.polygon->start + j;
        mask_block(&tile, &all, &all, &m);
    }
}
