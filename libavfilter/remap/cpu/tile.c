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
 * Render one tile on the CPU: pick the fastest way for it, and redo the samples
 * that are too close to the source's edge for that.
 */

#include <limits.h>

#include "libavutil/imgutils.h"
#include "libavutil/intmath.h"
#include "libavutil/mem.h"

#include "tile.h"

/* How far ahead a boxed function prefetches. */
#define BOXES_AHEAD 2

/* The size of a transposed copy, in pixels. */
#define TURNED_W 64
#define TURNED_H 32

static av_always_inline void get_weights(float *weights, const uint8_t *map, int position, int taps)
{
    if (taps == 2) {
        weights[1] = (position & (REMAP_FRAC_ONE - 1)) * (1.0f / REMAP_FRAC_ONE);
        weights[0] = 1 - weights[1];
        return;
    }
    for (int i = 0; i < taps; i++)
        weights[i] = remap_weights(map, position)[i] * (1.0f / (1 << REMAP_WEIGHT_BITS));
}

/**
 * As remap_pixel(), with the same positions and weights. Nothing is clipped, and a tap without
 * weight has no effect, even if it is infinite or NaN.
 */
static av_always_inline void weigh_floats(uint8_t *dst, const uint8_t *src, ptrdiff_t linesize,
                                          int x, int y, const RemapSampling *s, int size, int taps)
{
    const int n = s->nb_samples;
    float across[REMAP_MAX_TAPS], down[REMAP_MAX_TAPS];

    get_weights(across, s->map, x, taps);
    get_weights(down,   s->map, y, taps);

    for (int c = 0; c < n; c++) {
        /* Adding to this zero changes nothing, not even the sign of another. */
        float sum = -0.0f;

        for (int j = 0; j < taps; j++) {
            float row = -0.0f;

            if (!down[j])
                continue;
            for (int i = 0; i < taps; i++)
                if (across[i])
                    row += across[i] * remap_get_float(src + j * linesize, i * n + c, size);
            sum += down[j] * row;
        }
        remap_put_float(dst, c, size, sum);
    }
}

static av_always_inline void float_pixel(uint8_t *dst, const uint8_t *src, ptrdiff_t linesize,
                                         int x, int y, const RemapSampling *s)
{
    /* The default has versions of its own, in which the loops are unrolled. */
    if (s->nb_taps == 1)
        memcpy(dst, src, s->nb_samples * s->depth / 8);
    else if (s->nb_taps == 2 && s->depth == 32)
        weigh_floats(dst, src, linesize, x, y, s, 4, 2);
    else if (s->nb_taps == 2)
        weigh_floats(dst, src, linesize, x, y, s, 2, 2);
    else
        weigh_floats(dst, src, linesize, x, y, s, s->depth / 8, s->nb_taps);
}

static void sample_floats(uint8_t *dst, ptrdiff_t dst_linesize,
                          const uint8_t *src, ptrdiff_t src_linesize,
                          const RemapTaps *taps, const RemapSampling *sampling, int h)
{
    const RemapSampling s = *sampling;
    const int step = s.nb_samples * s.depth / 8;

    for (int y = 0; y < h; y++, dst += dst_linesize)
        for (int x = 0; x < REMAP_TILE_W; x++)
            float_pixel(dst + x * step, src + taps[y].offsets[x], src_linesize,
                        taps[y].fractions[x][1], taps[y].fractions[x][3], &s);
}

void ff_remap_unblend_taps(uint8_t *dst, const RemapCPUPlane *p, const int first[2], int taps)
{
    const int n = p->sampling.nb_samples, size = p->step / n;

    for (int tap = 0; tap < taps * taps; tap++, dst += p->step) {
        const ptrdiff_t x  = av_clip(first[0] + tap % taps, 0, p->size[0] - 1);
        const ptrdiff_t y  = av_clip(first[1] + tap / taps, 0, p->size[1] - 1);
        const uint8_t *src = p->src + y * p->linesize + x * p->step;

        for (int i = 0; i < n; i++)
            if (p->unblended >> i & 1)
                memcpy(dst + i * size, src + i * size, size);
    }
}

static av_always_inline void edge(const RemapCPUPlane *p, uint8_t *dst, const RemapTile *tile,
                                  int y, uint32_t mask, int border,
                                  int size, int n, int taps, int is_float)
{
    LOCAL_ALIGNED_8(uint8_t, src, [REMAP_MAX_TAPS * REMAP_MAX_TAPS * REMAP_MAX_STEP]);
    const int step = size * n;

    for (; mask; mask &= mask - 1) {
        const int x    = ff_ctz(mask);
        uint8_t *pixel = dst + x * step;
        int pos[2];

        if (!remap_gather(src, pos, p, tile, x, y, border, step, taps))
            memcpy(pixel, p->fill, step);
        else if (is_float)
            float_pixel(pixel, src, taps * step, pos[0], pos[1], &p->sampling);
        else
            remap_pixel(pixel, src, taps * step, pos[0], pos[1], &p->sampling, size, n, taps);
    }
}

#define DEFINE_EDGE(taps, size, n)                                                              \
static void edge##taps##_##size##x##n(const RemapCPUPlane *p, uint8_t *dst,                     \
                                      const RemapTile *tile, int y, uint32_t mask, int border)  \
{                                                                                               \
    edge(p, dst, tile, y, mask, border, size, n, taps, 0);                                      \
}

REMAP_VARIANTS(DEFINE_EDGE)

#define LIST_EDGE(taps, size, n) edge##taps##_##size##x##n,
static remap_edge_func *const edges[] = { REMAP_VARIANTS(LIST_EDGE) };

static void edge_floats(const RemapCPUPlane *p, uint8_t *dst, const RemapTile *tile,
                        int y, uint32_t mask, int border)
{
    const RemapSampling *s = &p->sampling;

    edge(p, dst, tile, y, mask, border, s->depth / 8, s->nb_samples, s->nb_taps, 1);
}

/** @return whether the source is large enough to read w x h pixels, and small enough for offsets */
static int init_window(RemapWindow *window, const RemapCPUPlane *p, const RemapGeometry *geometry,
                       int w, int h, int padding)
{
    *window = (RemapWindow){
        .last   = { p->size[0] + 2 * padding - w, p->size[1] + 2 * padding - h },
        .step   = { p->step, p->linesize },
        .margin = geometry->margin - padding,
        .bits   = geometry->bits,
    };
    return window->last[0] >= 0 && window->last[1] >= 0 &&
           FFABS((int64_t)p->linesize) * (p->size[1] + 2 * padding) <= INT_MAX;
}

void ff_remap_set_source(RemapCPUPlane *p, const RemapPlaneGroup *g, const uint8_t *src,
                         ptrdiff_t linesize, int w, int h)
{
    const RemapFormat *f          = g->format;
    const RemapGeometry *geometry = &g->map->geometry;
    const int size = f->sample_size, n = p->sampling.nb_samples, step = p->step;
    const int taps = p->sampling.nb_taps, method = av_log2(taps);
    const int overread = taps > 1 && (step == 1 || n == 3) ? REMAP_OVERREAD : 0;
    /* Where the rows of a tile are steeper than this, loading each pixel by itself is faster. */
    const int box_rise = remap_box_run(step) * (taps == 1 ? 3 : taps == 2 ? 6 : 4) / 8;

    p->src         = src;
    p->linesize    = linesize;
    p->size[0]     = w;
    p->size[1]     = h;
    p->box_size[0] = REMAP_BOX_W / step;
    p->box_size[1] = FFMIN(taps + box_rise, h);
    p->sample      = NULL;
    p->level       = NULL;
    p->sloped      = NULL;
    p->boxed       = NULL;

    if (init_window(&p->window, p, geometry, taps + overread, taps, p->padding))
        p->sample = f->is_float ? sample_floats : g->dsp->sample[method][size - 1][n - 1];
    if (taps * size <= 2 && step <= 2 &&
        init_window(&p->level_window, p, geometry, REMAP_LEVEL_W / step, taps + 1, 0))
        p->level = g->dsp->level[method][step - 1];
    if (p->level && taps == 2)
        p->sloped = g->dsp->sloped[step - 1];
    if (step <= 4 && !f->is_float && p->sample && w >= p->box_size[0])
        p->boxed = taps == 1 ? g->dsp->boxed[0][0][step - 1]
                             : g->dsp->boxed[method][size - 1][n - 1];
}

void ff_remap_add_plane(RemapPlaneGroup *g, const RemapPlan *plan, const RemapLayer *layer,
                        const AVFrame *in, int index)
{
    const RemapFormat *f  = &plan->format;
    const RemapGrid *grid = &layer->map.grids[f->planes[index].grid];
    const int size = f->sample_size, n = f->planes[index].nb_samples, step = size * n;
    const int method = plan->method;
    RemapCPUPlane *p = &g->planes[g->nb_planes++];

    *p = (RemapCPUPlane){
        .index    = index,
        .step     = step,
        .dst_step = step,
        .sampling = { layer->map.data, f->depth, f->shift, n, 1 << method },
        .edge     = f->is_float ? edge_floats : edges[(method * 2 + size - 1) * 4 + n - 1],
    };
    p->unblended = f->planes[index].unblended;
    memcpy(p->fill, &f->planes[index].fill, step);
    av_memcpy_backptr(p->fill + step, step, (REMAP_TILE_W - 1) * step);
    ff_remap_set_source(p, g, ff_remap_layer_data(plan, layer, in, index), in->linesize[index],
                        grid->src_w, grid->src_h);
}

/** Whether the boxed function is likely to render a tile, and to prefetch for the next ones. */
static int prefetches_itself(const RemapCPUPlane *p, const RemapTile *tile)
{
    const unsigned one = 1 << REMAP_POLY_BITS;

    /* Along a row, x changes by less than 7/4 a pixel, and y by less than 1/4. */
    return p->boxed && tile->type == REMAP_TILE_SMOOTH &&
           tile->poly[0][REMAP_X] + one * 7 / 4 < one * 7 / 2 &&
           tile->poly[1][REMAP_X] + one / 4 < one / 2;
}

/* A CPU does not foresee short reads from as many rows as a tile has. */
void ff_remap_prefetch_source(const RemapPlaneGroup *g, const RemapTile *tile, int h, int ahead)
{
    const RemapCPUPlane *p = g->planes;
    const int margin       = p->window.margin;
    int first[2], size[2];

    /* The taps of a raw tile miss the TLB, and prefetching them gains nothing. */
    if (tile->type == REMAP_TILE_FILL || tile->type == REMAP_TILE_RAW || prefetches_itself(p, tile))
        return;

    for (int c = 0; c < 2; c++) {
        const int across = (int)tile->poly[c][REMAP_X] / ((1 << REMAP_POLY_BITS) / REMAP_TILE_W);
        const int down   = (int)tile->poly[c][REMAP_Y] / ((1 << REMAP_POLY_BITS) / REMAP_TILE_H);
        const int extent = FFABS(across) + FFABS(down) * h / REMAP_TILE_H + 2 + 2 * margin;

        first[c] = av_clip(tile->origin[c] + ahead * across - margin, 0, p->size[c] - 1);
        size[c]  = FFMIN3(extent, p->size[c] - first[c], 2 * REMAP_TILE_W);
    }
    for (; p < g->planes + g->nb_planes; p++)
        for (int y = first[1]; y < first[1] + size[1]; y++)
            remap_prefetch(p->src + y * p->linesize + first[0] * p->step, size[0] * p->step);
}

/**
 * Find how far a polynomial ranges within a run of pixels, anywhere in h rows of a tile.
 *
 * @param dip set to the least that it gains; cut short only if the range is beyond any use
 */
static av_always_inline int64_t find_range(int *dip, const unsigned poly[REMAP_NB_TERMS], int run,
                                           int h)
{
    /* The slope along a row is linear in x and y, so its extremes are in the corners. */
    const int64_t slope  = (int)poly[REMAP_X];
    const int64_t across = (int)poly[REMAP_XX] * (int64_t)(2 * REMAP_TILE_W - 2);
    const int64_t down   = (int)poly[REMAP_XY] * (int64_t)(h - 1);
    const int64_t least  = (run - 1) * FFMIN(slope + FFMIN(across, 0) + FFMIN(down, 0), 0);
    const int64_t most   = (run - 1) * FFMAX(slope + FFMAX(across, 0) + FFMAX(down, 0), 0);

    *dip = least;
    return most - least;
}

/** @return whether the plane's boxed function can render the tile */
static av_always_inline int find_boxes(RemapBoxes *boxes, const RemapCPUPlane *p,
                                       const RemapTile *tile)
{
    const int lead = BOXES_AHEAD * p->box_size[0];
    int64_t sizes[2];

    if (!p->boxed || tile->type != REMAP_TILE_SMOOTH)
        return 0;

    for (int c = 0; c < 2; c++) {
        const int64_t range = find_range(&boxes->dip[c], tile->poly[c], remap_box_run(p->step),
                                         REMAP_TILE_H);

        sizes[c] = (range >> REMAP_POLY_BITS) + 1 + p->sampling.nb_taps;
        if (sizes[c] > p->box_size[c])
            return 0;
    }
    boxes->rows     = sizes[1];
    boxes->last[0]  = p->size[0] - p->box_size[0];
    boxes->last[1]  = p->size[1] - boxes->rows;
    boxes->linesize = p->linesize;
    boxes->shift    = p->sampling.shift;
    boxes->map      = p->sampling.map;
    boxes->ahead    = 0;
    if (prefetches_itself(p, tile)) {
        const int x = (int)tile->poly[0][REMAP_X] * lead >> REMAP_POLY_BITS;
        const int y = (int)tile->poly[1][REMAP_X] * lead >> REMAP_POLY_BITS;

        boxes->ahead = y * p->linesize + x * p->step + REMAP_BOX_W / 2;
    }
    return 1;
}

/**
 * Find out whether the plane's level function can render a tile, or its sloped one.
 *
 * @return 1 for the former, more for the latter, and 0 for neither
 */
static int find_rise(RemapWindow *window, const RemapCPUPlane *p, const RemapTile *tile, int h)
{
    const int run = p->step == 1 ? 8 : 4, one = 1 << REMAP_POLY_BITS;
    int64_t range;

    if (!p->level || tile->type != REMAP_TILE_SMOOTH || !tile->inside)
        return 0;

    *window      = p->level_window;
    window->rise = 1;
    if (find_range(&window->dip[0], tile->poly[0], run, h) > (2 * run - 2) * one)
        return 0;
    range = find_range(&window->dip[1], tile->poly[1], run, h);
    if (range <= one)
        return 1;
    if (!p->sloped || range > REMAP_MAX_RISE * one)
        return 0;
    window->rise     = AV_CEIL_RSHIFT((int)range, REMAP_POLY_BITS);
    window->last[1] -= window->rise - 1;
    return window->last[1] < 0 ? 0 : window->rise;
}

/**
 * Render a tile whose rows run along the source's columns, from a transposed copy of what it
 * reads. The level and boxed functions can take that, and linear sampling treats x and y alike.
 *
 * @return 0 if it cannot be done this way
 */
static int render_turned(const RemapCPUPlane *p, const RemapPlaneGroup *g, uint8_t *dst,
                         ptrdiff_t linesize, const RemapTile *tile, int h)
{
    LOCAL_ALIGNED_32(uint8_t, copy, [TURNED_H * TURNED_W * 2]);
    RemapTile turned = *tile;
    RemapCPUPlane plane;
    RemapWindow window;
    RemapBoxes boxes;
    int first[2], size[2], is_boxed;

    if (!p->level || tile->type != REMAP_TILE_SMOOTH || !tile->inside || h < REMAP_TILE_H / 2 ||
        FFABS((int)tile->poly[1][REMAP_X]) <= FFABS((int)tile->poly[0][REMAP_X]))
        return 0;

    for (int c = 0; c < 2; c++) {
        long long range[2];

        remap_bound_poly(range, tile->poly[c], REMAP_TILE_W, h);
        size[c]  = FFALIGN(range[1] - range[0] + p->sampling.nb_taps, REMAP_TRANSPOSE_STEP);
        if (size[c] > FFMIN(c ? TURNED_W : TURNED_H, p->size[c]))
            return 0;
        first[c] = av_clip(tile->origin[c] + range[0], 0, p->size[c] - size[c]);

        turned.origin[!c] = 0;
        memcpy(turned.poly[!c], tile->poly[c], sizeof(tile->poly[c]));
        turned.poly[!c][REMAP_1] += (unsigned)(tile->origin[c] - first[c]) << REMAP_POLY_BITS;
    }

    plane.step     = p->step;
    plane.sampling = p->sampling;
    plane.padding  = 0;
    ff_remap_set_source(&plane, g, copy, TURNED_W * p->step, TURNED_W, TURNED_H);
    is_boxed = find_boxes(&boxes, &plane, &turned);
    if (!is_boxed && find_rise(&window, &plane, &turned, REMAP_TILE_H) != 1)
        return 0;

    g->dsp->transpose[p->step - 1](copy, plane.linesize,
                                   p->src + first[1] * p->linesize + first[0] * p->step,
                                   p->linesize, size[0], size[1]);
    if (is_boxed)
        plane.boxed(dst, linesize, copy, &turned, &boxes, h);
    else
        plane.level(dst, linesize, copy, &turned, &window, h);
    return 1;
}

/** @return 0 if a tile cannot be rendered run by run, from windows of the source */
static int render_runs(const RemapCPUPlane *p, const RemapPlaneGroup *g, uint8_t *dst,
                       ptrdiff_t linesize, const RemapTile *tile, int h)
{
    RemapWindow window;
    const int rise = find_rise(&window, p, tile, REMAP_TILE_H);

    if (rise != 1 && render_turned(p, g, dst, linesize, tile, h))
        return 1;
    if (rise)
        (rise == 1 ? p->level : p->sloped)(dst, linesize, p->src, tile, &window, h);
    return rise;
}

int ff_remap_render_tall(const RemapPlaneGroup *g, const RemapRectangle *dst,
                         const RemapTile *tile)
{
    RemapWindow windows[4];

    for (int i = 0; i < g->nb_planes; i++) {
        const RemapCPUPlane *p = &g->planes[i];
        const int rise = p->sloped && !p->boxed ? find_rise(&windows[i], p, tile, dst->h) : 0;

        /* The steepest are quicker once they are turned. */
        if (!rise || rise > REMAP_MAX_RISE - 2)
            return 0;
    }
    for (int i = 0; i < g->nb_planes; i++)
        g->planes[i].sloped(dst->data[i], dst->linesize[i], g->planes[i].src, tile, &windows[i],
                            dst->h);
    return 1;
}

/** Whether all samples are from one position at the edge, as beyond a corner that is clamped. */
static int is_one_point(const RemapTile *tile)
{
    if (tile->type != REMAP_TILE_SMOOTH || tile->inside)
        return 0;
    for (int i = REMAP_X; i < REMAP_NB_TERMS; i++)
        if (tile->poly[0][i] || tile->poly[1][i])
            return 0;
    return 1;
}

static void sample_tile(const RemapCPUPlane *p, const RemapMap *map, uint8_t *dst,
                        ptrdiff_t linesize, const RemapTile *tile, const RemapTaps *taps, int h)
{
    const int row_size = REMAP_TILE_MAX_DATA / REMAP_TILE_H;
    const uint8_t *src = p->src - p->padding * (p->linesize + p->step);

    if (tile->type != REMAP_TILE_RAW || tile->offset + 2 * REMAP_TILE_MAX_DATA > map->size) {
        p->sample(dst, linesize, src, p->linesize, taps, &p->sampling, h);
        return;
    }
    /* The next tile's data follows. Asked for bit by bit, it arrives while this one is sampled. */
    for (int y = 0; y < h; y++) {
        remap_prefetch(map->data + tile->offset + (REMAP_TILE_H + y) * row_size, row_size);
        p->sample(dst + y * linesize, linesize, src, p->linesize, taps + y, &p->sampling, 1);
    }
}

/** Whether so many samples are at a clamped edge that it pays to copy what they read. */
static int is_much_clamped(const RemapTile *tile, const RemapTaps *taps, const RemapRectangle *out,
                           int border)
{
    int count = 0;

    if (border != REMAP_BORDER_CLAMP || tile->inside || tile->type == REMAP_TILE_RAW)
        return 0;
    for (int y = 0; y < out->h; y++)
        count += av_popcount(taps[y].moved << (REMAP_TILE_W - out->w));
    return count > 4 * out->h;
}

void ff_remap_render_tile(const RemapPlaneGroup *g, const RemapRectangle *out,
                          const RemapTile *tile, int border)
{
    const int w = out->w, h = out->h;
    const uint32_t columns     = UINT32_MAX >> (REMAP_TILE_W - w);
    const RemapWindow *located = NULL;
    RemapTaps taps[REMAP_TILE_H];
    RemapBoxes boxes;
    LOCAL_ALIGNED_32(uint8_t, spare, [REMAP_TILE_H * REMAP_TILE_W * REMAP_MAX_STEP]);

    for (int i = 0; i < g->nb_planes; i++) {
        const RemapCPUPlane *p = &g->planes[i];
        const int row_size     = w * p->dst_step;
        /* The DSP functions write whole rows of a tile. */
        const int is_direct      = w == REMAP_TILE_W && !(out->streamed >> i & 1);
        const ptrdiff_t linesize = is_direct ? out->linesize[i] : REMAP_TILE_W * REMAP_MAX_STEP;
        uint8_t *dst             = is_direct ? out->data[i]     : spare;

        if (tile->type == REMAP_TILE_FILL) {
            for (int y = 0; y < h; y++)
                memcpy(dst + y * linesize, p->fill, row_size);
        } else if (is_one_point(tile)) {
            p->edge(p, dst, tile, 0, 1, border);
            av_memcpy_backptr(dst + p->dst_step, p->dst_step, row_size - p->dst_step);
            for (int y = 1; y < h; y++)
                memcpy(dst + y * linesize, dst, row_size);
        } else if (tile->inside && find_boxes(&boxes, p, tile)) {
            p->boxed(dst, linesize, p->src, tile, &boxes, h);
        } else if (w == REMAP_TILE_W && render_runs(p, g, dst, linesize, tile, h)) {
            /* That has done it. */
        } else if (p->sample) {
            if (!located || memcmp(located, &p->window, sizeof(*located))) {
                located = &p->window;
                g->dsp->locate[tile->type](taps, tile, p->sampling.map, located, h);
            }
            if (is_much_clamped(tile, taps, out, border) &&
                ff_remap_sample_clamped(p, g->dsp, dst, linesize, tile, taps, h))
                located = NULL;
            else if (!tile->inside && find_boxes(&boxes, p, tile))
                p->boxed(dst, linesize, p->src, tile, &boxes, h);
            else
                sample_tile(p, g->map, dst, linesize, tile, taps, h);
            for (int y = 0; y < h; y++)
                if (taps[y].moved & columns)
                    p->edge(p, dst + y * linesize, tile, y, taps[y].moved & columns, border);
        } else {
            for (int y = 0; y < h; y++)
                p->edge(p, dst + y * linesize, tile, y, columns, border);
        }

        if (w < REMAP_TILE_W)
            av_image_copy_plane(out->data[i], out->linesize[i], dst, linesize, row_size, h);
        else if (!is_direct)
            g->dsp->stream(out->data[i], out->linesize[i], dst, linesize, row_size, h);
    }
}

void ff_remap_add_pixels(double sums[4][4], uint8_t *const pixels[4], const RemapPlaneGroup *g)
{
    const int size = g->format->sample_size;

    for (int p = 0; p < g->nb_planes; p++)
        for (int i = 0; i < g->planes[p].sampling.nb_samples; i++)
            sums[p][i] += g->format->is_float ? remap_get_float(pixels[p], i, size)
                                              : remap_get_sample(pixels[p], i, size);
}

void ff_remap_put_means(uint8_t *const pixels[4], double sums[4][4], int count,
                        const RemapPlaneGroup *g)
{
    const RemapFormat *f = g->format;

    for (int p = 0; p < g->nb_planes; p++) {
        for (int i = 0; i < g->planes[p].sampling.nb_samples; i++) {
            if (f->is_float)
                remap_put_float(pixels[p], i, f->sample_size, sums[p][i] / count);
            else
                remap_put_sample(pixels[p], i, f->sample_size,
                                 remap_round_passes(sums[p][i], count, f->shift));
        }
    }
}
