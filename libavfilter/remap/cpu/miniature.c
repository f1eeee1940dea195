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
 * Make the miniatures that a plan reads.
 */

#include <limits.h>

#include "libavutil/intmath.h"
#include "libavutil/mem.h"

#include "miniature.h"

/* So many pixels of a row are summed at a time. It is a whole number of any blocks. */
#define CHUNK (4 << REMAP_MAX_LOG2_BLOCK)
/* So many more are summed on each side of that, for the skirts. */
#define MARGIN (1 << (REMAP_MAX_LOG2_SKIRTED - 1))

#define PADDING REMAP_MINIATURE_PADDING

static size_t count_padded(size_t w, size_t h)
{
    return (w + 2 * PADDING) * (h + 2 * PADDING);
}

/** Find the least and the greatest y that a tile may have in the source. */
static void bound_rows(int range[2], const RemapTileView *v)
{
    const RemapTile *tile = v->tile;
    long long whole[2];

    if (tile->type != REMAP_TILE_RAW) {
        remap_bound_poly(whole, tile->poly[1], v->size[0], v->size[1]);
        /* A correction is less than a pixel. */
        range[0] = (tile->origin[1] + whole[0] - 1) * REMAP_FRAC_ONE;
        range[1] = (tile->origin[1] + whole[1] + 2) * REMAP_FRAC_ONE;
        return;
    }
    range[0] = INT_MAX;
    range[1] = INT_MIN;
    for (int y = 0; y < v->size[1]; y++) {
        const int *raw = (const int *)(v->map + tile->offset) + 2 * y * REMAP_TILE_W;

        for (int x = 0; x < v->size[0]; x++, raw += 2) {
            if (raw[0] != REMAP_OUTSIDE) {
                range[0] = FFMIN(range[0], raw[1]);
                range[1] = FFMAX(range[1], raw[1]);
            }
        }
    }
}

/** @param step the bytes that a pixel takes in all planes of the group */
static int want_rows(RemapMiniatures *m, const RemapTileView *view, const RemapReduction *r,
                     const RemapGrid *grid, int step, int margin)
{
    RemapMiniatureSet *set = &m->sets[r->log2[1]];
    const int index  = r->log2[0], border = remap_axis_border(r->border, 1);
    const int w      = remap_reduce_size(grid->src_w, r->log2[0]);
    const int h      = remap_reduce_size(grid->src_h, r->log2[1]);
    int range[2], first, last;

    bound_rows(range, view);
    if (range[0] > range[1])
        return 0;

    if (!set->is_wanted) {
        av_fast_malloc(&set->wanted, &set->wanted_allocated, h * sizeof(*set->wanted));
        if (!set->wanted)
            return AVERROR(ENOMEM);
        memset(set->wanted, 0, h * sizeof(*set->wanted));
        set->is_wanted = 1;
    }
    av_fast_malloc(&set->data[index], &set->allocated[index], count_padded(w, h) * step);
    if (!set->data[index])
        return AVERROR(ENOMEM);

    first = (remap_reduce_position(range[0], r->log2[1]) - r->spread[1]) >> REMAP_FRAC_BITS;
    last  = (remap_reduce_position(range[1], r->log2[1]) + r->spread[1]) >> REMAP_FRAC_BITS;
    for (int y = first - margin; y <= last + 1 + margin; y++)
        set->wanted[remap_repeat(y, h, border)] |= 1 << index;
    return 0;
}

/**
 * @param all the layer's
 * @return as ff_remap_plan_miniatures()
 */
static int plan_grid(RemapMiniatures all[2], const RemapFormat *f, const RemapMap *map,
                     const RemapGrid *grid, int is_chroma)
{
    const RemapTile *tiles = (const RemapTile *)map->data + grid->first_tile;
    const int group        = is_chroma && f->planes[1].grid;
    int step = 0, has_any = 0;

    for (int p = 0; p < f->nb_planes; p++)
        if (f->planes[p].grid == group)
            step += f->planes[p].nb_samples * f->sample_size;

    for (int i = 0; i < grid->tiles_x * grid->tiles_y; i++) {
        const RemapTileView view = remap_view_tile(map->data, tiles, grid->w, grid->h,
                                                   i % grid->tiles_x, i / grid->tiles_x);
        RemapFootprint footprint;
        RemapReduction r;
        int ret;

        if (!remap_find_footprint(&footprint, &view) ||
            !remap_find_reduction(&r, &footprint, &view, grid, map->geometry.border) ||
            !remap_has_blocks(&r))
            continue;
        ret = want_rows(&all[group], &view, &r, grid, step, map->geometry.margin);
        if (ret < 0)
            return ret;
        has_any = 1;
    }
    return has_any;
}

int ff_remap_plan_miniatures(RemapMiniatures all[][2], const RemapPlan *plan)
{
    int has_any = 0;

    for (int layer = 0; layer < plan->nb_layers; layer++) {
        const RemapMap *map = &plan->layers[layer].map;

        for (int i = 0; i < REMAP_NB_BLOCK_SIDES; i++)
            all[layer][0].sets[i].is_wanted = all[layer][1].sets[i].is_wanted = 0;
        if (!plan->may_shrink || !remap_border_repeats(map->geometry.border))
            continue;

        for (int i = 0; i < 2 * remap_count_cells(plan); i++) {
            RemapGrid grid = ff_remap_cell_grid(plan, i % 2, i / 2);
            int ret;

            grid.src_w = map->grids[i % 2].src_w;
            grid.src_h = map->grids[i % 2].src_h;
            ret = plan_grid(all[layer], &plan->format, map, &grid, i % 2);
            if (ret < 0)
                return ret;
            has_any |= ret;
        }
    }
    return has_any;
}

RemapMiniature ff_remap_find_miniature(const RemapPlaneGroup *g, int log2_w, int log2_h, int p)
{
    RemapMiniature m = {
        .data = g->miniatures->sets[log2_h].data[log2_w],
        .w    = remap_reduce_size(g->grid->src_w, log2_w),
        .h    = remap_reduce_size(g->grid->src_h, log2_h),
    };

    for (int i = 0; i < p; i++)
        m.data += count_padded(m.w, m.h) * g->planes[i].step;
    m.linesize = (m.w + 2 * PADDING) * g->planes[p].step;
    m.data    += PADDING * (m.linesize + g->planes[p].step);
    return m;
}

/** A part of one plane of the source, which is as high as one block and its skirt. */
typedef struct Strip {
    const RemapPlaneGroup *group;
    int p;
    const uint8_t *src; ///< the start of its first row
    int x, w, h;
    int weights[1 << REMAP_MAX_LOG2_BLOCK], total;  ///< of its rows
    int log2_h, row;    ///< of its blocks
    int wanted;         ///< as in RemapMiniatureSet
} Strip;

static uint8_t *find_blocks(const Strip *s, int log2_w)
{
    const RemapMiniature m = ff_remap_find_miniature(s->group, log2_w, s->log2_h, s->p);

    return m.data + s->row * m.linesize + (s->x >> log2_w) * s->group->planes[s->p].step;
}

static void reduce_floats(const Strip *s)
{
    const RemapCPUPlane *plane = &s->group->planes[s->p];
    const int n = plane->sampling.nb_samples, size = s->group->format->sample_size;

    for (unsigned rest = s->wanted; rest; rest &= rest - 1) {
        const int log2 = ff_ctz(rest);
        uint8_t *dst   = find_blocks(s, log2);

        for (int i = 0; i < remap_reduce_size(s->w, log2) * n; i++) {
            const int block = (s->x >> log2) + i / n, w = s->group->grid->src_w;
            const int left  = remap_block_start(block, log2), end = remap_block_end(block, log2, w);
            double sum = 0;

            for (int y = 0; y < s->h; y++)
                for (int x = left; x < end; x++)
                    sum += (double)s->weights[y] * remap_line_weight(x, block, log2) *
                           remap_get_float(s->src + y * plane->linesize, x * n + i % n, size);
            remap_put_float(dst, i, size, sum / (s->total * remap_block_weight(block, log2, w)));
        }
    }
}

/** Sum w columns and the margins about them. Those beyond the source have a sum of 0. */
static void sum_columns(uint32_t *sums, const Strip *s, int w)
{
    const RemapCPUPlane *plane = &s->group->planes[s->p];
    const int n = plane->sampling.nb_samples, size = s->group->format->sample_size;
    const int first    = FFMAX(s->x - MARGIN, 0);
    const int count    = (FFMIN(s->x + w + MARGIN, s->group->grid->src_w) - first) * n;
    const int before   = (first - s->x + MARGIN) * n, most = count & -REMAP_WEIGH_STEP;
    const uint8_t *src = s->src + first * plane->step;

    memset(sums, 0, before * sizeof(*sums));
    sums += before;
    memset(sums + most, 0, ((w + 2 * MARGIN) * n - before - most) * sizeof(*sums));

    if (most)
        s->group->dsp->weigh[size - 1](sums, src, plane->linesize, s->weights, s->h, most);
    for (int i = most; i < count; i++)
        for (int y = 0; y < s->h; y++)
            sums[i] += s->weights[y] * remap_get_sample(src + y * plane->linesize, i, size);
}

/** Make w sums, each of a pair. They have n samples each. */
static av_always_inline void add_pairs(uint32_t *restrict dst, const uint32_t *src, int w, int n)
{
    for (int x = 0; x < w; x++)
        for (int i = 0; i < n; i++)
            dst[x * n + i] = src[2 * x * n + i] + src[(2 * x + 1) * n + i];
}

/** The same, with the one on each side of a pair as its skirt. */
static av_always_inline void add_skirts(uint32_t *restrict dst, const uint32_t *src, int w, int n)
{
    for (int x = 0; x < w; x++)
        for (int i = 0; i < n; i++)
            dst[x * n + i] = 3 * (src[2 * x * n + i] + src[(2 * x + 1) * n + i]) +
                             src[(2 * x - 1) * n + i] + src[(2 * x + 2) * n + i];
}

/** @return log2 of the weight that a block has along an axis, unless an edge cuts it short */
static int find_log2_weight(int log2)
{
    return remap_skirt(log2) ? log2 + 2 : log2;
}

static av_always_inline void put_sized(const Strip *s, const uint32_t *restrict sums, int log2_w,
                                       int size, int shift)
{
    const int n        = s->group->planes[s->p].sampling.nb_samples;
    const int w        = remap_reduce_size(s->w, log2_w);
    const int log2     = find_log2_weight(log2_w) + find_log2_weight(s->log2_h);
    const int is_whole = s->total == 1 << find_log2_weight(s->log2_h);
    uint8_t *dst       = find_blocks(s, log2_w);

    /* Here the compiler can shift in place of dividing. Only the first and last two may differ. */
    for (int i = 0; is_whole && i < w * n; i++)
        remap_put_sample(dst, i, size, remap_round_block(sums[i], 1U << log2, shift));
    for (int x = 0; x < w; x = is_whole ? FFMAX(x + 1, w - 2) : x + 1) {
        const int weight = remap_block_weight((s->x >> log2_w) + x, log2_w, s->group->grid->src_w);

        for (int i = x * n; i < (x + 1) * n; i++)
            remap_put_sample(dst, i, size, remap_round_block(sums[i], weight * s->total, shift));
    }
}

static void put_blocks(const Strip *s, const uint32_t *sums, int log2_w)
{
    const RemapFormat *f = s->group->format;

    if (f->sample_size == 1)
        put_sized(s, sums, log2_w, 1, 0);
    else
        put_sized(s, sums, log2_w, 2, f->shift);
}

/** @param n samples in a pixel */
static av_always_inline void reduce_integers(const Strip *s, int n)
{
    const int last = av_log2(s->wanted), w = FFALIGN(s->w, 1 << last);
    uint32_t buffers[2][4 * (CHUNK + 2 * MARGIN)];

    sum_columns(buffers[0], s, w);
    for (int log2 = 0; log2 <= last; log2++) {
        const int half = w >> (log2 + 1), margin = MARGIN >> (log2 + 1);
        const uint32_t *sums = buffers[log2 & 1] + (MARGIN >> log2) * n;
        uint32_t *next       = buffers[~log2 & 1];

        if (s->wanted >> log2 & 1 && !remap_skirt(log2))
            put_blocks(s, sums, log2);
        if (s->wanted >> (log2 + 1) & 1 && remap_skirt(log2 + 1)) {
            add_skirts(next, sums, half, n);
            put_blocks(s, next, log2 + 1);
        }
        if (log2 < last)
            add_pairs(next, sums - 2 * margin * n, half + 2 * margin, n);
    }
}

static void pad_sides(uint8_t *row, int w, ptrdiff_t step, int border)
{
    for (int i = 0; i < 2 * PADDING; i++) {
        const int x = i < PADDING ? i - PADDING : w + i - PADDING;

        memcpy(row + x * step, row + remap_repeat(x, w, remap_axis_border(border, 0)) * step, step);
    }
}

/** Copy a row that has been made to wherever the padding shows it. */
static void pad_row(const RemapMiniature *m, int row, ptrdiff_t step, int border)
{
    uint8_t *src = m->data + row * m->linesize;

    pad_sides(src, m->w, step, border);
    for (int i = 0; i < 2 * PADDING; i++) {
        const int y    = i < PADDING ? i - PADDING : m->h + i - PADDING;
        const int turn = remap_cross_pole(0, y, m->w, m->h, border);
        uint8_t *dst   = m->data + y * m->linesize;

        if (remap_repeat(y, m->h, remap_axis_border(border, 1)) != row)
            continue;
        memcpy(dst, src + turn * step, (m->w - turn) * step);
        memcpy(dst + (m->w - turn) * step, src, turn * step);
        pad_sides(dst, m->w, step, border);
    }
}

/** Make one row of each plane, in all the miniatures of a set that need it. */
static void make_row(const RemapPlaneGroup *g, int log2_h, int row)
{
    const int top = remap_block_start(row, log2_h);
    Strip s = {
        .group  = g,
        .h      = remap_block_end(row, log2_h, g->grid->src_h) - top,
        .total  = remap_block_weight(row, log2_h, g->grid->src_h),
        .log2_h = log2_h,
        .row    = row,
        .wanted = g->miniatures->sets[log2_h].wanted[row],
    };

    for (int y = 0; y < s.h; y++)
        s.weights[y] = remap_line_weight(top + y, row, log2_h);
    for (s.p = 0; s.wanted && s.p < g->nb_planes; s.p++) {
        const RemapCPUPlane *plane = &g->planes[s.p];

        s.src = plane->src + top * plane->linesize;
        for (s.x = 0; s.x < g->grid->src_w; s.x += CHUNK) {
            s.w = FFMIN(g->grid->src_w - s.x, CHUNK);
            if (g->format->is_float)
                reduce_floats(&s);
            else if (plane->sampling.nb_samples == 1)
                reduce_integers(&s, 1);
            else
                reduce_integers(&s, plane->sampling.nb_samples);
        }
        for (unsigned rest = s.wanted; rest; rest &= rest - 1) {
            const RemapMiniature m = ff_remap_find_miniature(g, ff_ctz(rest), log2_h, s.p);

            pad_row(&m, row, plane->step, remap_miniature_border(g->map->geometry.border));
        }
    }
}

void ff_remap_make_miniatures(const RemapPlaneGroup *g, int jobnr, int nb_jobs)
{
    /* The jobs take turns, since the rows that are wanted may all be at one end. */
    for (int log2 = 0; log2 < REMAP_NB_BLOCK_SIDES; log2++)
        if (g->miniatures->sets[log2].is_wanted)
            for (int row = jobnr; row < remap_reduce_size(g->grid->src_h, log2); row += nb_jobs)
                make_row(g, log2, row);
}

av_cold void ff_remap_miniatures_uninit(RemapMiniatures *m)
{
    for (RemapMiniatureSet *set = m->sets; set < m->sets + REMAP_NB_BLOCK_SIDES; set++) {
        for (int i = 0; i < REMAP_NB_BLOCK_SIDES; i++)
            av_freep(&set->data[i]);
        av_freep(&set->wanted);
    }
}
