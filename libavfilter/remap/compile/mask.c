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

#include <string.h>

#include "libavutil/common.h"

#include "mask.h"

/* With more sides than this, a block is halved, unless it is as small as the next. */
#define FEW_SIDES   12
#define FEW_SAMPLES 64

#define TILE_SIZE (REMAP_TILE_W * REMAP_TILE_H)

/* A side is dropped only if that is safe by this part of the lengths that it is judged by. */
#define SLACK (1.0f / 16384)

/** Some of a polygon's sides. */
typedef struct Sides {
    const RemapSideTable *table;
    int start, count;
} Sides;

typedef struct Side {
    float from[2], to[2], reciprocal;
} Side;

typedef struct Masker {
    float *depths;
    const RemapTilePoints *points;
    const RemapPolygon *polygon;
} Masker;

/** A rectangle of a tile. The rest is about those of its samples that have a positive depth. */
typedef struct Block {
    int start[2], size[2];
    RemapBox box;
    float middle[2], radius;
    float deepest;
} Block;

void ff_remap_list_sides(RemapSideTable *table, const RemapMask *mask)
{
    table->ends[0] = 0;
    table->ends[1] = 1;
    for (const RemapPolygon *p = mask->polygons; p < mask->polygons + mask->nb_polygons; p++) {
        for (int i = p->start; i < p->end; i++) {
            for (int c = 0; c < 2; c++) {
                table->from[c][i] = mask->points[(i == p->start ? p->end : i) - 1][c];
                table->to[c][i]   = mask->points[i][c];
            }
            table->reciprocals[i] = mask->reciprocals[i];
        }
    }
}

static av_always_inline Side get_side(const Sides *sides, int index)
{
    const RemapSideTable *t = sides->table;
    const int i             = sides->start + index;

    return (Side){
        { t->from[0][i], t->from[1][i] }, { t->to[0][i], t->to[1][i] }, t->reciprocals[i],
    };
}

static void put_side(RemapSideTable *table, int index, Side side)
{
    for (int c = 0; c < 2; c++) {
        table->from[c][index] = side.from[c];
        table->to[c][index]   = side.to[c];
    }
    table->reciprocals[index] = side.reciprocal;
}

/**
 * Find the square of each side's distance from a point.
 *
 * @param parts set to how far along each side it comes the nearest
 * @return the least of them
 */
static float measure_sides(float *restrict squares, float *restrict parts, const Sides *sides,
                           const float point[2])
{
    const float x = point[0], y = point[1];
    const float ends[2] = { sides->table->ends[0], sides->table->ends[1] };
    float least[8];
    int i;

    for (i = 0; i < sides->count; i++) {
        const Side s = get_side(sides, i);

        parts[i]   = remap_nearest_part(s.from, s.to, s.reciprocal, ends, x, y);
        squares[i] = remap_side_square(s.from, s.to, parts[i], x, y);
    }

    for (int j = 0; j < 8; j++)
        least[j] = INFINITY;
    for (i = 0; i + 8 <= sides->count; i += 8)
        for (int j = 0; j < 8; j++)
            least[j] = remap_minf(least[j], squares[i + j]);
    for (int j = 1; j < 8; j++)
        least[0] = remap_minf(least[0], least[j]);
    for (; i < sides->count; i++)
        least[0] = remap_minf(least[0], squares[i]);
    return least[0];
}

/** @param level has all the sides that reach into the point's row */
static int is_within(const Sides *level, const RemapPolygon *polygon, const float point[2])
{
    int parity = 0;

    if (remap_box_depth(&polygon->box, point[0], point[1]) < 0)
        return 0;
    for (int i = 0; i < level->count; i++) {
        const Side s = get_side(level, i);

        parity ^= remap_is_right_of(s.from, s.to, point[0], point[1]);
    }
    return parity;
}

float ff_remap_mask_point(float depth, const RemapMask *mask, const RemapSideTable *table,
                          const float point[2])
{
    float squares[REMAP_MAX_MASK_POINTS], parts[REMAP_MAX_MASK_POINTS], distance;

    for (const RemapPolygon *p = mask->polygons; p < mask->polygons + mask->nb_polygons; p++) {
        const Sides all = { table, p->start, p->end - p->start };

        if (-remap_box_depth(&p->box, point[0], point[1]) >= depth)
            continue;
        distance = sqrtf(measure_sides(squares, parts, &all, point));
        depth    = remap_minf(depth, is_within(&all, p, point) ? -distance : distance);
    }
    return depth;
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

/**
 * Keep the sides that may lower the depth of any sample of a block.
 *
 * @param is_crossed set to whether the polygon's outline may pass through the block
 */
static Sides keep_near(RemapSideTable *kept, int *is_crossed, const Sides *all, const Block *b,
                       const Masker *m)
{
    const RemapBox *box = &m->polygon->box;
    /* No side is longer than the polygon's box. */
    const float slack   = SLACK * (b->radius + b->deepest + box->max[0] - box->min[0] +
                                   box->max[1] - box->min[1] +
                                   fabsf(b->middle[0]) + fabsf(b->middle[1]));
    const float radius  = b->radius + slack;
    float squares[REMAP_MAX_MASK_POINTS], parts[REMAP_MAX_MASK_POINTS];
    float feet[REMAP_MAX_MASK_POINTS][2];
    const float least = measure_sides(squares, parts, all, b->middle);
    const float limit = remap_minf(sqrtf(least) + radius, b->deepest) + radius;
    int indices[REMAP_MAX_MASK_POINTS], count = 0, nearest = 0;
    Sides nearby = { .table = kept };

    memcpy(kept->ends, all->table->ends, sizeof(kept->ends));
    for (int i = 0; i < all->count; i++) {
        indices[count] = i;
        count         += squares[i] <= limit * limit;
    }
    /* A side's foot is its point that is the nearest to the block's middle. */
    for (int j = 0; j < count; j++) {
        const Side s = get_side(all, indices[j]);

        for (int c = 0; c < 2; c++)
            feet[j][c] = s.from[c] + parts[indices[j]] * (s.to[c] - s.from[c]);
        if (squares[indices[j]] == least)
            nearest = j;
    }
    for (int j = 0; j < count; j++) {
        const float dx    = feet[j][0] - feet[nearest][0], dy = feet[j][1] - feet[nearest][1];
        const float apart = sqrtf(dx * dx + dy * dy);

        /* Within the radius, a side gains at most this much on the nearest foot, in squares. */
        if (!(squares[indices[j]] - least > (2 * apart + radius) * radius + 2 * limit * slack))
            put_side(kept, nearby.count++, get_side(all, indices[j]));
    }
    *is_crossed = !(least > radius * radius);
    return nearby;
}

/** Keep the sides that reach into the rows of the source that a block spans. */
static Sides keep_level(RemapSideTable *kept, const Sides *all, const Block *b)
{
    Sides level = { .table = kept };

    for (int i = 0; i < all->count; i++) {
        const Side s = get_side(all, i);

        if (remap_minf(s.from[1], s.to[1]) <= b->box.max[1] &&
            remap_maxf(s.from[1], s.to[1]) >  b->box.min[1])
            put_side(kept, level.count++, s);
    }
    return level;
}

/**
 * Mask n samples that follow each other.
 *
 * @param level NULL if none is within the polygon
 */
static void mask_run(const Masker *m, int first, int n, const Sides *nearby, const Sides *level)
{
    const RemapBox box     = m->polygon->box;
    const float *xs        = m->points->xy[0] + first, *ys = m->points->xy[1] + first;
    float *restrict depths = m->depths + first;
    const float ends[2]    = { nearby->table->ends[0], nearby->table->ends[1] };
    float squares[TILE_SIZE];

    for (int x = 0; x < n; x++)
        squares[x] = INFINITY;
    for (int i = 0; i < nearby->count; i++) {
        const Side s = get_side(nearby, i);

        for (int x = 0; x < n; x++) {
            const float part   = remap_nearest_part(s.from, s.to, s.reciprocal, ends, xs[x], ys[x]);
            const float square = remap_side_square(s.from, s.to, part, xs[x], ys[x]);

            squares[x] = remap_minf(squares[x], square);
        }
    }
    if (level) {
        int parities[TILE_SIZE];

        memset(parities, 0, n * sizeof(*parities));
        for (int i = 0; i < level->count; i++) {
            const Side s = get_side(level, i);

            for (int x = 0; x < n; x++)
                parities[x] ^= remap_is_right_of(s.from, s.to, xs[x], ys[x]);
        }
        for (int x = 0; x < n; x++)
            squares[x] = parities[x] ? 0 : squares[x];
    }
    for (int x = 0; x < n; x++) {
        const float bound = -remap_box_depth(&box, xs[x], ys[x]) < depths[x] ? 0 : INFINITY;

        depths[x] = remap_minf(depths[x], remap_maxf(sqrtf(squares[x]), bound));
    }
}

static void mask_block(const Block *b, const Sides *nears, const Sides *levels, const Masker *m)
{
    const int nb_runs = b->size[0] == REMAP_TILE_W ? 1 : b->size[1];
    const int run     = b->size[0] * b->size[1] / nb_runs;
    RemapSideTable tables[2];
    Sides nearby, level;
    int is_crossed, is_hidden;

    if (!b->deepest)
        return;
    nearby    = keep_near(&tables[0], &is_crossed, nears, b, m);
    level     = is_crossed ? keep_level(&tables[1], levels, b) : *levels;
    is_hidden = !is_crossed && is_within(&level, m->polygon, b->middle);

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

    for (int y = b->start[1]; y < b->start[1] + nb_runs; y++) {
        const int first = y * REMAP_TILE_W + b->start[0];

        if (is_hidden)
            memset(m->depths + first, 0, run * sizeof(*m->depths));
        else if (nearby.count)
            mask_run(m, first, run, &nearby, is_crossed ? &level : NULL);
    }
}

void ff_remap_mask_tile(float *depths, const RemapTilePoints *points, int h, const RemapBox *box,
                        const RemapMask *mask, const RemapSideTable *table)
{
    Masker m   = { .depths = depths, .points = points };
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
        all       = (Sides){ table, m.polygon->start, m.polygon->end - m.polygon->start };
        mask_block(&tile, &all, &all, &m);
    }
}
