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

#include <limits.h>
#include <string.h>

#include "libavutil/common.h"
#include "libavutil/imgutils.h"
#include "libavutil/intmath.h"
#include "libavutil/mem.h"
#include "libavutil/mem_internal.h"

#include "floats.h"
#include "pixel.h"
#include "tile.h"

/* A plane of this size would leave the cache before it is used. */
#define STREAMED_SIZE (16 << 20)

/* How far ahead a boxed function prefetches. */
#define BOXES_AHEAD 2

enum Kind {
    KIND_INTEGER,
    KIND_FLOAT,
    KIND_WIDE,
};

static av_always_inline void edge(const RemapCPUPlane *plane, uint8_t *dst, const RemapTile *tile, int y,
                                  uint32_t mask, int size, int n, int taps, enum Kind kind)
{
    const int step = size * n, bits = taps > 1 ? REMAP_FRAC_BITS : 0;
    const int borders[2] = { remap_axis_border(plane->border, 0), remap_axis_border(plane->border, 1) };

    for (; mask; mask &= mask - 1) {
        const int x = ff_ctz(mask);
        LOCAL_ALIGNED_8(uint8_t, pixels, [REMAP_MAX_TAPS * REMAP_MAX_TAPS * REMAP_MAX_STEP]);
        uint8_t *pixel = pixels;
        int pos[2], first[2], columns[REMAP_MAX_TAPS], missed = 0;

        remap_position(pos, tile, tile->type, plane->sampling.map, x, y, bits);
        for (int c = 0; c < 2; c++) {
            first[c] = tile->origin[c] + (pos[c] >> bits) - (taps - 1) / 2;
            missed  |= first[c] <= -taps || first[c] >= plane->src_size[c];
        }
        if (pos[0] == REMAP_OUTSIDE || (missed && plane->border == REMAP_BORDER_FILL)) {
            if (kind != KIND_WIDE)
                memcpy(dst + x * step, plane->fill, step);
            for (int i = 0; kind == KIND_WIDE && i < n; i++)
                remap_put_sample(dst, x * n + i, 2, plane->fill[i] << 8);
            continue;
        }

        for (int i = 0; i < taps; i++)
            columns[i] = remap_fold(first[0] + i, plane->src_size[0], borders[0]);
        for (int j = 0; j < taps; j++) {
            const int row = remap_fold(first[1] + j, plane->src_size[1], borders[1]);

            for (int i = 0; i < taps; i++, pixel += step) {
                const int column = remap_cross_pole(columns[i], first[1] + j, plane->src_size[0],
                                                    plane->src_size[1], plane->border);

                memcpy(pixel, (row | column) < 0 ? plane->fill :
                              plane->src + row * plane->src_linesize + (ptrdiff_t)column * step, step);
            }
        }
        if (kind == KIND_WIDE)
            remap_wide_pixel(dst + x * 2 * step, pixels, taps * step, pos[0], pos[1], &plane->sampling, n, taps);
        else if (kind == KIND_FLOAT)
            ff_remap_float_pixel(dst + x * step, pixels, taps * step, pos[0], pos[1], &plane->sampling);
        else
            remap_pixel(dst + x * step, pixels, taps * step, pos[0], pos[1], &plane->sampling, size, n, taps);
    }
}

#define DEFINE_EDGE(taps, size, n)                                                              \
static void edge##taps##_##size##x##n(const RemapCPUPlane *plane, uint8_t *dst,                 \
                                      const RemapTile *tile, int y, uint32_t mask)              \
{                                                                                               \
    edge(plane, dst, tile, y, mask, size, n, taps, KIND_INTEGER);                               \
}

REMAP_VARIANTS(DEFINE_EDGE)

#define LIST_EDGE(taps, size, n) edge##taps##_##size##x##n,
static const remap_edge_func edges[] = { REMAP_VARIANTS(LIST_EDGE) };

static void edge_float(const RemapCPUPlane *plane, uint8_t *dst, const RemapTile *tile, int y, uint32_t mask)
{
    const RemapSampling *s = &plane->sampling;

    edge(plane, dst, tile, y, mask, s->depth / 8, s->nb_samples, s->nb_taps, KIND_FLOAT);
}

static void edge_wide(const RemapCPUPlane *plane, uint8_t *dst, const RemapTile *tile, int y, uint32_t mask)
{
    const RemapSampling *s = &plane->sampling;

    /* The usual ones have versions of their own, in which the loops are unrolled. */
    if (s->nb_taps == 2 && s->nb_samples == 1)
        edge(plane, dst, tile, y, mask, 1, 1, 2, KIND_WIDE);
    else if (s->nb_taps == 2)
        edge(plane, dst, tile, y, mask, 1, 2, 2, KIND_WIDE);
    else
        edge(plane, dst, tile, y, mask, 1, s->nb_samples, s->nb_taps, KIND_WIDE);
}

/** @return whether the source is large enough to read w x h pixels, and small enough for offsets */
static int init_window(RemapWindow *window, const RemapCPUPlane *plane, const RemapGeometry *g, int w, int h)
{
    *window = (RemapWindow){
        .last   = { plane->src_size[0] - w, plane->src_size[1] - h },
        .step   = { plane->step, plane->src_linesize },
        .margin = g->margin,
        .bits   = g->bits,
    };
    return window->last[0] >= 0 && window->last[1] >= 0 &&
           FFABS((int64_t)plane->src_linesize) * plane->src_size[1] <= INT_MAX;
}

static void init_plane(RemapCPUPlane *plane, const RemapPlan *plan, const RemapLayer *layer,
                       const RemapDSPContext *dsp, AVFrame *out, const AVFrame *in, int p)
{
    const RemapFormat *f  = &plan->format;
    const RemapGrid *grid = &layer->map.grids[f->planes[p].grid];
    const int size = f->sample_size, n = f->planes[p].nb_samples, taps = 1 << plan->method;
    const int overread = taps > 1 && (size * n == 1 || n == 3) ? REMAP_OVERREAD : 0;

    *plane = (RemapCPUPlane){
        .dst      = out->data[p], .dst_linesize = out->linesize[p],
        .src      = ff_remap_layer_data(plan, layer, in, p), .src_linesize = in->linesize[p],
        .src_size = { grid->src_w, grid->src_h },
        .step     = size * n,
        .border   = layer->map.geometry.border,
        .sampling = { layer->map.data, f->depth, f->shift, n, taps },
        .map_size = layer->map.size,
        .edge     = f->is_float ? edge_float : edges[(plan->method * 2 + size - 1) * 4 + n - 1],
    };
    memcpy(plane->fill, &f->planes[p].fill, plane->step);
    av_memcpy_backptr(plane->fill + plane->step, plane->step, (REMAP_TILE_W - 1) * plane->step);

    if (init_window(&plane->window, plane, &layer->map.geometry, taps + overread, taps))
        plane->sample = f->is_float ? ff_remap_float_sample : dsp->sample[plan->method][size - 1][n - 1];
    if (taps <= 2 && size * n <= 2 && (size == 1 || taps == 1) &&
        init_window(&plane->level_window, plane, &layer->map.geometry, REMAP_LEVEL_W / plane->step, taps + 1))
        plane->level = dsp->level[plan->method][plane->step - 1];

    /* Where the rows of a tile are steeper than this, loading each pixel by itself is faster. */
    plane->box_size[1] = FFMIN(taps + remap_box_run(plane->step) * (taps == 1 ? 3 : taps == 2 ? 6 : 4) / 8, grid->src_h);
    plane->box_size[0] = REMAP_BOX_W / plane->step;
    if (plane->step <= 4 && !f->is_float && plane->sample && grid->src_w >= plane->box_size[0])
        plane->boxed = taps == 1 ? dsp->boxed[0][0][plane->step - 1] : dsp->boxed[plan->method][size - 1][n - 1];

    /* Otherwise the time does not go into waiting for memory, and the extra copy only costs. */
    plane->streamed = dsp->stream && !f->is_float && taps * size <= 2 && plane->step >= 4 &&
                      (int64_t)grid->w * grid->h * plane->step >= STREAMED_SIZE &&
                      !(((uintptr_t)plane->dst | plane->dst_linesize) & 31);
}

int ff_remap_init_planes(RemapCPUPlane planes[4], const RemapPlan *plan, const RemapLayer *layer,
                         const RemapDSPContext *dsp, AVFrame *out, const AVFrame *in, int grid)
{
    int count = 0;

    for (int p = 0; p < plan->format.nb_planes; p++)
        if (plan->format.planes[p].grid == grid)
            init_plane(&planes[count++], plan, layer, dsp, out, in, p);
    return count;
}

/** Find the least and the most that a polynomial gains within a run of pixels, anywhere in a tile. */
static av_always_inline void find_gain(int64_t *dip, int64_t *rise, const unsigned poly[REMAP_NB_TERMS], int run)
{
    /* The slope along a row is linear in x and y, so its extremes are in the corners. */
    const int64_t slope  = (int)poly[REMAP_X];
    const int64_t across = (int)poly[REMAP_XX] * (int64_t)(2 * REMAP_TILE_W - 2);
    const int64_t down   = (int)poly[REMAP_XY] * (int64_t)(REMAP_TILE_H - 1);

    *dip  = (run - 1) * FFMIN(slope + FFMIN(across, 0) + FFMIN(down, 0), 0);
    *rise = (run - 1) * FFMAX(slope + FFMAX(across, 0) + FFMAX(down, 0), 0);
}

/** @return whether the tile is smooth, and its taps fit into boxes */
static av_always_inline int find_boxes(RemapBoxes *boxes, const RemapCPUPlane *plane, const RemapTile *tile)
{
    const int taps = plane->sampling.nb_taps, lead = BOXES_AHEAD * plane->box_size[0];
    int64_t sizes[2];

    if (tile->type != REMAP_TILE_SMOOTH)
        return 0;

    for (int c = 0; c < 2; c++) {
        int64_t dip, rise;

        find_gain(&dip, &rise, tile->poly[c], remap_box_run(plane->step));
        sizes[c] = ((rise - dip) >> REMAP_POLY_BITS) + 1 + taps;
        if (sizes[c] > plane->box_size[c])
            return 0;
        boxes->dip[c] = dip;
    }
    boxes->rows     = sizes[1];
    boxes->last[0]  = plane->src_size[0] - plane->box_size[0];
    boxes->last[1]  = plane->src_size[1] - boxes->rows;
    boxes->linesize = plane->src_linesize;
    boxes->shift    = plane->sampling.shift;
    boxes->map      = plane->sampling.map;
    boxes->ahead    = 0;
    if (remap_prefetches_itself(plane, tile))
        boxes->ahead = ((int)tile->poly[0][REMAP_X] * lead >> REMAP_POLY_BITS) * plane->step + REMAP_BOX_W / 2 +
                       ((int)tile->poly[1][REMAP_X] * lead >> REMAP_POLY_BITS) * plane->src_linesize;
    return 1;
}

/** See RemapDSPContext.level. This also sets the window's dip for the tile. */
static int is_level(RemapWindow *window, const RemapTile *tile)
{
    const int run = 8 >> (window->step[0] - 1);
    const int room[2] = { 2 * run - 2, 1 };

    if (tile->type != REMAP_TILE_SMOOTH || !tile->inside)
        return 0;

    for (int c = 0; c < 2; c++) {
        int64_t dip, rise;

        find_gain(&dip, &rise, tile->poly[c], run);
        if (rise - dip > room[c] << REMAP_POLY_BITS)
            return 0;
        window->dip[c] = dip;
    }
    return 1;
}

/** Whether all samples are from one position at the edge, as beyond a corner with REMAP_BORDER_CLAMP. */
static int is_one_point(const RemapTile *tile)
{
    if (tile->type != REMAP_TILE_SMOOTH || tile->inside)
        return 0;
    for (int i = REMAP_X; i < REMAP_NB_TERMS; i++)
        if (tile->poly[0][i] || tile->poly[1][i])
            return 0;
    return 1;
}

static void sample_tile(const RemapCPUPlane *p, uint8_t *dst, ptrdiff_t linesize,
                        const RemapTile *tile, const RemapTaps *taps, int h)
{
    const int row_size = REMAP_TILE_W * sizeof(int[2]);

    if (tile->type != REMAP_TILE_RAW || tile->offset + 2 * REMAP_TILE_H * row_size > p->map_size) {
        p->sample(dst, linesize, p->src, p->src_linesize, taps, &p->sampling, h);
        return;
    }
    /* The next tile's data follows. Asked for bit by bit, it arrives while this one is sampled. */
    for (int y = 0; y < h; y++) {
        remap_prefetch(p->sampling.map + tile->offset + (REMAP_TILE_H + y) * row_size, row_size);
        p->sample(dst + y * linesize, linesize, p->src, p->src_linesize, taps + y, &p->sampling, 1);
    }
}

void ff_remap_render_tile(RemapCPUPlane *planes, int nb_planes, const RemapDSPContext *dsp,
                          const RemapTile *tile, int x, int y, int w, int h)
{
    const uint32_t columns = UINT32_MAX >> (REMAP_TILE_W - w);
    const RemapCPUPlane *located = NULL;
    RemapTaps taps[REMAP_TILE_H];
    RemapBoxes boxes;
    LOCAL_ALIGNED_32(uint8_t, spare, [REMAP_TILE_H * REMAP_TILE_W * REMAP_MAX_STEP]);

    for (RemapCPUPlane *p = planes; p < planes + nb_planes; p++) {
        uint8_t *out = p->dst + y * p->dst_linesize + x * p->step;
        /* The DSP functions write whole rows of a tile. */
        const int direct = w == REMAP_TILE_W && !p->streamed;
        uint8_t *dst = direct ? out : spare;
        const ptrdiff_t linesize = direct ? p->dst_linesize : REMAP_TILE_W * REMAP_MAX_STEP;

        if (tile->type == REMAP_TILE_FILL) {
            for (int i = 0; i < h; i++)
                memcpy(dst + i * linesize, p->fill, w * p->step);
        } else if (is_one_point(tile)) {
            p->edge(p, dst, tile, 0, 1);
            av_memcpy_backptr(dst + p->step, p->step, (w - 1) * p->step);
            for (int i = 1; i < h; i++)
                memcpy(dst + i * linesize, dst, w * p->step);
        } else if (tile->inside && p->boxed && find_boxes(&boxes, p, tile)) {
            p->boxed(dst, linesize, p->src, tile, &boxes, h);
        } else if (w == REMAP_TILE_W && p->level && is_level(&p->level_window, tile)) {
            p->level(dst, linesize, p->src, tile, &p->level_window, h);
        } else if (p->sample) {
            if (!located || memcmp(&located->window, &p->window, sizeof(p->window))) {
                dsp->locate[tile->type](taps, tile, p->sampling.map, &p->window, h);
                located = p;
            }
            if (!tile->inside && p->boxed && find_boxes(&boxes, p, tile))
                p->boxed(dst, linesize, p->src, tile, &boxes, h);
            else
                sample_tile(p, dst, linesize, tile, taps, h);
            for (int i = 0; i < h; i++)
                if (taps[i].moved & columns)
                    p->edge(p, dst + i * linesize, tile, i, taps[i].moved & columns);
        } else {
            for (int i = 0; i < h; i++)
                p->edge(p, dst + i * linesize, tile, i, columns);
        }

        if (w < REMAP_TILE_W)
            av_image_copy_plane(out, p->dst_linesize, dst, linesize, w * p->step, h);
        else if (p->streamed)
            dsp->stream(out, p->dst_linesize, dst, linesize, w * p->step, h);
    }
}

void ff_remap_render_wide_tile(const RemapCPUPlane *planes, int nb_planes, const RemapDSPContext *dsp,
                               const RemapTile *tile, uint8_t *const *dsts, int w, int h)
{
    const uint32_t columns = UINT32_MAX >> (REMAP_TILE_W - w);
    const RemapCPUPlane *located = NULL;
    RemapTaps taps[REMAP_TILE_H];
    RemapBoxes boxes;

    for (const RemapCPUPlane *p = planes; p < planes + nb_planes; p++) {
        const remap_boxed_func boxed = dsp->boxed_wide[av_log2(p->sampling.nb_taps)][p->step - 1];
        const ptrdiff_t linesize = REMAP_TILE_W * 2 * p->step;
        uint8_t *dst             = dsts[p - planes];

        if (tile->inside && p->boxed && boxed && find_boxes(&boxes, p, tile)) {
            boxed(dst, linesize, p->src, tile, &boxes, h);
            continue;
        }
        if (p->sample) {
            if (!located || memcmp(&located->window, &p->window, sizeof(p->window))) {
                dsp->locate[tile->type](taps, tile, p->sampling.map, &p->window, h);
                located = p;
            }
            dsp->sample_wide[av_log2(p->sampling.nb_taps)][p->step - 1](dst, linesize, p->src, p->src_linesize, taps,
                                                                        &p->sampling, h);
        }
        for (int i = 0; i < h; i++)
            if (!p->sample || taps[i].moved & columns)
                edge_wide(p, dst + i * linesize, tile, i, p->sample ? taps[i].moved & columns : columns);
    }
}
