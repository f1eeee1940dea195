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
 * Average a tile from a miniature, on the CPU. It is rendered once for each sample of a pixel.
 */

#include "libavutil/intmath.h"

#include "miniature.h"

#define ROW_SIZE (REMAP_TILE_W * REMAP_MAX_STEP)

/* The origin of a raw tile in a miniature, which keeps all its positions positive. */
#define ORIGIN (-1024)

typedef union Position {
    int xy[2];
    uint64_t both;
} Position;

/** A map with only the data of one raw tile. */
typedef struct RawMap {
    int16_t weights[REMAP_FRAC_ONE][REMAP_MAX_TAPS];
    Position positions[REMAP_TILE_H][REMAP_TILE_W];
} RawMap;

/** The tile as it has been rendered for each sample that is no twin. */
typedef struct Samples {
    RemapRectangle tiles[4];
    int count;
} Samples;

static const RemapRectangle *add_sample(Samples *s, const RemapPlaneGroup *g,
                                        const RemapRectangle *dst)
{
    RemapRectangle *tile = &s->tiles[s->count];
    uint8_t *room        = g->scratch->lattices + s->count++ * REMAP_TILE_H * ROW_SIZE;

    *tile = (RemapRectangle){ .w = dst->w, .h = dst->h };
    for (int p = 0; p < g->nb_planes; p++) {
        tile->data[p]     = room;
        tile->linesize[p] = REMAP_TILE_W * g->planes[p].step;
        room             += REMAP_TILE_H * tile->linesize[p];
    }
    return tile;
}

/** Sample the source itself, by a tile that has a polynomial. Moving that is exact. */
static void sample_source(Samples *s, const RemapPlaneGroup *g, const RemapRectangle *dst,
                          const RemapTile *tile, const RemapReduction *r)
{
    const RemapCPUPlane *plane = g->planes;
    RemapTile moved            = *tile;

    for (int c = 0; c < 2; c++) {
        long long range[2];

        /* The spread and a correction each add up to a pixel. */
        remap_bound_poly(range, tile->poly[c], REMAP_TILE_W, dst->h);
        moved.inside &= remap_is_inside(range, tile->origin[c], plane->window.margin + 2,
                                        plane->size[c]);
        moved.origin[c]--;
    }
    ff_remap_prefetch_source(g, tile, dst->h, 2);

    for (int sample = 0; sample < 4; sample++) {
        if (remap_is_twin(r, sample))
            continue;
        for (int c = 0; c < 2; c++) {
            const unsigned step = REMAP_FRAC_ONE + remap_spread_sample(r, sample, c);

            moved.poly[c][REMAP_1] = tile->poly[c][REMAP_1] +
                                     (step << (REMAP_POLY_BITS - REMAP_FRAC_BITS));
        }
        ff_remap_render_tile(g, add_sample(s, g, dst), &moved, r->border);
    }
}

/**
 * Find where the pixels of a tile are in a miniature, from ORIGIN on.
 *
 * @param unknown set for each row to a bit for each pixel that has no position
 */
static av_always_inline void reduce_tile(RawMap *restrict raw, uint32_t *restrict unknown,
                                         const RemapTile *tile, const uint8_t *map, int h,
                                         const RemapReduction *r, int type)
{
    const int log2[2] = { r->log2[0], r->log2[1] };

    for (int y = 0; y < h; y++) {
        unknown[y] = 0;
        for (int x = 0; x < REMAP_TILE_W; x++) {
            int pos[2];

            remap_position(pos, tile, type, map, x, y, REMAP_FRAC_BITS);
            if (type != REMAP_TILE_SMOOTH && pos[0] == REMAP_OUTSIDE) {
                unknown[y] |= 1U << x;
                pos[0] = pos[1] = 0;
            }
            for (int c = 0; c < 2; c++)
                raw->positions[y][x].xy[c] = -ORIGIN * REMAP_FRAC_ONE +
                    remap_reduce_position(pos[c] + tile->origin[c] * REMAP_FRAC_ONE, log2[c]);
        }
    }
}

/** No coordinate becomes negative, so one addition does both. */
static void move_positions(RawMap *raw, int h, int dx, int dy)
{
    const Position right = { .xy = { 1, 0 } }, down = { .xy = { 0, 1 } };
    const uint64_t step  = right.both * dx + down.both * dy;

    for (int y = 0; y < h; y++)
        for (int x = 0; x < REMAP_TILE_W; x++)
            raw->positions[y][x].both += step;
}

/** @param unknown as for reduce_tile() */
static void sample_miniature(Samples *s, uint32_t *unknown, const RemapPlaneGroup *g,
                             const RemapRectangle *dst, const RemapTile *tile,
                             const RemapReduction *r)
{
    const RemapTile reduced = {
        .origin = { ORIGIN, ORIGIN }, .offset = offsetof(RawMap, positions), .type = REMAP_TILE_RAW,
    };
    RemapPlaneGroup copy = *g;
    RawMap raw;
    const RemapMap map = { .data = (uint8_t *)&raw, .geometry = g->map->geometry };
    int moved[2]       = { 0, 0 };

    copy.map = &map;
    if (map.geometry.margin)
        memcpy(raw.weights, g->map->data, sizeof(raw.weights));
    for (int p = 0; p < g->nb_planes; p++) {
        RemapCPUPlane *plane = &copy.planes[p];

        plane->sampling.map = map.data;
        if (remap_has_blocks(r)) {
            const RemapMiniature m = ff_remap_find_miniature(g, r->log2[0], r->log2[1], p);

            plane->padding = REMAP_MINIATURE_PADDING;
            ff_remap_set_source(plane, &copy, m.data, m.linesize, m.w, m.h);
        }
    }

    if (tile->type == REMAP_TILE_SMOOTH)
        reduce_tile(&raw, unknown, tile, g->map->data, dst->h, r, REMAP_TILE_SMOOTH);
    else if (tile->type == REMAP_TILE_DELTA)
        reduce_tile(&raw, unknown, tile, g->map->data, dst->h, r, REMAP_TILE_DELTA);
    else
        reduce_tile(&raw, unknown, tile, g->map->data, dst->h, r, REMAP_TILE_RAW);

    for (int sample = 0; sample < 4; sample++) {
        const int to[2] = { remap_spread_sample(r, sample, 0), remap_spread_sample(r, sample, 1) };

        if (remap_is_twin(r, sample))
            continue;
        move_positions(&raw, dst->h, to[0] - moved[0], to[1] - moved[1]);
        memcpy(moved, to, sizeof(moved));
        ff_remap_render_tile(&copy, add_sample(s, g, dst), &reduced, r->border);
    }
}

/** Average the rows of one plane, 8 bytes at a time. The first tile is overwritten. */
static av_always_inline void average_integers(const Samples *s, int p, int count,
                                              const RemapFormat *f)
{
    /* Every other sample has room for its sum. */
    const int bits       = 8 * f->sample_size;
    const uint64_t ones  = UINT64_MAX / ((1ULL << 2 * bits) - 1);
    const uint64_t mask  = ones * (((1 << bits) - 1) >> f->shift << f->shift);
    const uint64_t half  = ones * (count / 2 << f->shift);
    const ptrdiff_t size = s->tiles->h * s->tiles->linesize[p];
    uint8_t *data        = s->tiles->data[p];

    for (ptrdiff_t i = 0; i < size; i += 8) {
        uint64_t even = half, odd = half;

        for (int j = 0; j < count; j++) {
            const uint64_t samples = AV_RN64(data + j * REMAP_TILE_H * ROW_SIZE + i);

            even += samples & mask;
            odd  += samples >> bits & mask;
        }
        AV_WN64(data + i, (even / count & mask) | (odd / count & mask) << bits);
    }
}

static void average_floats(const Samples *s, int p, int count, int size)
{
    for (int y = 0; y < s->tiles->h; y++) {
        const ptrdiff_t start = y * s->tiles->linesize[p];

        for (int i = 0; i < count; i++) {
            double sum = 0;

            for (int j = 0; j < s->count; j++)
                sum += remap_get_float(s->tiles[j].data[p] + start, i, size);
            remap_put_float(s->tiles->data[p] + start, i, size, sum / s->count);
        }
    }
}

void ff_remap_render_reduced(const RemapPlaneGroup *g, const RemapRectangle *dst,
                             const RemapTile *tile, const RemapReduction *r)
{
    const RemapFormat *f           = g->format;
    uint32_t unknown[REMAP_TILE_H] = { 0 };
    Samples s                      = { .count = 0 };

    if (tile->type == REMAP_TILE_RAW || remap_has_blocks(r))
        sample_miniature(&s, unknown, g, dst, tile, r);
    else
        sample_source(&s, g, dst, tile, r);

    for (int p = 0; p < g->nb_planes; p++) {
        const RemapCPUPlane *plane = &g->planes[p];

        if (f->is_float)
            average_floats(&s, p, dst->w * plane->sampling.nb_samples, f->sample_size);
        else if (s.count == 4)
            average_integers(&s, p, 4, f);
        else if (s.count == 2)
            average_integers(&s, p, 2, f);

        for (int y = 0; y < dst->h; y++) {
            uint8_t *row = s.tiles->data[p] + y * s.tiles->linesize[p];

            for (uint32_t mask = unknown[y]; mask; mask &= mask - 1)
                memcpy(row + ff_ctz(mask) * plane->step, plane->fill, plane->step);
            memcpy(dst->data[p] + y * dst->linesize[p], row, dst->w * plane->step);
        }
    }
}
