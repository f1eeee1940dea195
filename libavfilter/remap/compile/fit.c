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
 * Fit tiles to the source position of each pixel, one block of the output at a time.
 */

#include <math.h>
#include <string.h>

#include "libavutil/common.h"
#include "libavutil/mem.h"

#include "fit_steps.h"
#include "map.h"

/* Enough for whole tiles of chroma that is halved. */
#define ROW_ALIGNMENT (2 * REMAP_TILE_W)

/* With these limits, all sums in whole_deltas() fit into 16 bits. */
#define MAX_WHOLE_SIZE  16384
#define MAX_WHOLE_SLOPE 16

/** The points of a rectangle of one plane of the output. */
typedef struct Block {
    /** Rows are padded to whole tiles with points that are outside. */
    RemapPoint points[REMAP_TILE_H << REMAP_MAX_LOG2_CHROMA][REMAP_POINT_STRIDE];
    int origin[2];      ///< its top left in the plane
    int size[2];
} Block;

typedef struct Fitter {
    Block luma, chroma;
    int size[2];        ///< of the output
    RemapMap *map;
    const RemapMapper *mapper;
    const RemapMapDSPContext *dsp;
    RemapLimits limits;
} Fitter;

/**
 * Get the points of w output pixels from (x0, y) on, and pad them.
 *
 * @param in_source set to 1 if a position lies in the source, and otherwise left alone
 */
static void load_row(RemapPoint *row, int *in_source, const Fitter *f, int x0, int y, int w)
{
    const RemapGeometry *g = &f->map->geometry;
    const int size[2]      = { remap_source_size(g, 0), remap_source_size(g, 1) };
    const int padded       = FFALIGN(w, ROW_ALIGNMENT);
    const uint16_t *whole  = ff_remap_mapper_whole_row(f->mapper, 0, y);
    float xs[REMAP_BATCH_W], ys[REMAP_BATCH_W];

    if (whole && w == padded && *in_source && g->border == REMAP_BORDER_FILL) {
        const int ends[2] = { size[0] + g->margin, size[1] + g->margin };

        f->dsp->widen(row, whole + x0, ff_remap_mapper_whole_row(f->mapper, 1, y) + x0, ends, w);
        return;
    }

    f->mapper->get_row(f->mapper, xs, ys, x0, y, w);
    for (int x = w; x < padded; x++)
        xs[x] = ys[x] = NAN;
    f->dsp->quantize(row, xs, ys, &f->limits, padded);

    for (int x = 0; !*in_source && x < w; x++)
        *in_source = xs[x] > -1 && xs[x] < size[0] && ys[x] > -1 && ys[x] < size[1];

    for (int x = 0; g->border != REMAP_BORDER_FILL && x < w; x++)
        if (remap_is_outside(&row[x]))
            row[x] = remap_fold_point(xs[x], ys[x], g);
}

/** The pixel is in the block, to its left, or above it. */
static RemapPoint load_luma(const Fitter *f, int x, int y)
{
    const int *origin = f->luma.origin;
    RemapPoint row[ROW_ALIGNMENT];
    int in_source = 1;

    if (x >= origin[0] && y >= origin[1])
        return f->luma.points[y - origin[1]][x - origin[0]];
    load_row(row, &in_source, f, x, y, 1);
    return row[0];
}

typedef Fitter Luma;
#include "chroma_template.h"

/** Make the block of chroma from that of luma. */
static void subsample(Fitter *f)
{
    const Block *luma = &f->luma;
    Block *chroma     = &f->chroma;
    RemapSiting siting;
    int padded;

    ff_remap_siting_init(&siting, &f->map->geometry);
    for (int c = 0; c < 2; c++) {
        chroma->origin[c] = luma->origin[c] >> siting.out_log2[c];
        chroma->size[c]   = AV_CEIL_RSHIFT(luma->size[c], siting.out_log2[c]);
    }
    padded = FFALIGN(chroma->size[0], REMAP_TILE_W);

    for (int y = 0; y < chroma->size[1]; y++) {
        const int top   = (y << siting.out_log2[1]) + siting.out_site[1] / REMAP_POINT_ONE;
        RemapPoint *row = chroma->points[y];
        int halved = 0, gaps = 0;

        if (!siting.out_log2[0] && !siting.out_log2[1]) {
            for (int x = 0; x < padded; x++)
                row[x] = remap_is_outside(&luma->points[y][x]) ? remap_outside_point() :
                         remap_to_chroma(&luma->points[y][x], (int[2]){ 0 }, &siting);
            continue;
        }

        /* The fast way does the samples that have all their luma, unless that is outside. */
        if (siting.out_log2[0] == 1 && top + siting.between[1] < luma->size[1]) {
            gaps   = f->dsp->halve(row, luma->points[top], &siting, padded);
            halved = luma->size[0] / 2;
        }
        for (int x = gaps ? 0 : halved; x < chroma->size[0]; x++) {
            if (x < halved) {
                const RemapPoint *upper = &luma->points[top][2 * x];
                const RemapPoint *lower = upper + siting.between[1] * REMAP_POINT_STRIDE;

                if (!remap_is_outside(&row[x]) ||
                    (remap_is_outside(upper + 1) && remap_is_outside(lower) &&
                     remap_is_outside(lower + 1)))
                    continue;
            }
            row[x] = site_chroma(f, chroma->origin[0] + x, chroma->origin[1] + y, &siting);
        }
        for (int x = chroma->size[0]; x < padded; x++)
            row[x] = remap_outside_point();
    }
}

static int has_leaks(const RemapFit *fit, const RemapPoint *points)
{
    for (int y = 0; y < fit->h; y++, points += REMAP_POINT_STRIDE)
        for (int x = 0; x < fit->w; x++)
            if (remap_is_outside(&points[x]) &&
                remap_fit_leaks(fit, remap_predict(&fit->tile, 0, x, y, fit->bits),
                                     remap_predict(&fit->tile, 1, x, y, fit->bits)))
                return 1;
    return 0;
}

/**
 * Find the smallest description of a tile, as accurate as fit_steps.h says.
 *
 * @param data has room for REMAP_TILE_MAX_DATA bytes
 */
static void fit_tile(RemapFit *fit, uint8_t *data, const RemapPoint *points,
                     const RemapMapDSPContext *dsp)
{
    const int h = fit->h;
    enum RemapPass pass;

    dsp->bounds(&fit->bounds, points, h);
    fit->left  = 0;
    fit->right = fit->w - 1;
    while (fit->bounds.count && remap_next_row(points + fit->left, REMAP_POINT_STRIDE, 0, h) == h)
        fit->left++;
    while (fit->bounds.count && remap_next_row(points + fit->right, REMAP_POINT_STRIDE, 0, h) == h)
        fit->right--;
    pass = remap_fit_start(fit, points, REMAP_POINT_STRIDE);

    if (pass == REMAP_PASS_ERRORS) {
        RemapRange errors;

        dsp->errors(&errors, points, &fit->tile, h);
        pass = remap_fit_center(fit, &errors);
    }
    if (pass == REMAP_PASS_DELTAS) {
        const int leaks = remap_fit_has_holes(fit) && has_leaks(fit, points);
        int magnitudes  = 0;

        if (leaks || !fit->is_accurate)
            magnitudes = dsp->deltas((int8_t *)data, points, &fit->tile, h, fit->bits);
        pass = remap_fit_settle(fit, leaks, magnitudes);
    }
    if (pass == REMAP_PASS_RAW)
        dsp->raw((int *)data, points, h, fit->bits);
    remap_fit_finish(fit);
}

/** @param x0,y0 where the block starts in the grid */
static int add_tiles(const Fitter *f, const RemapGrid *grid, const Block *block, int x0, int y0)
{
    RemapMap *map = f->map;
    RemapFit fit  = {
        .src_size = { grid->src_w, grid->src_h },
        .bits     = map->geometry.bits,
        .margin   = map->geometry.margin,
        .border   = map->geometry.border,
    };

    for (int y = 0; y < block->size[1]; y += REMAP_TILE_H) {
        for (int x = 0; x < block->size[0]; x += REMAP_TILE_W) {
            const int ret = ff_remap_map_reserve(map, REMAP_TILE_MAX_DATA);
            RemapTile *tile;

            if (ret < 0)
                return ret;
            fit.w = FFMIN(block->size[0] - x, REMAP_TILE_W);
            fit.h = FFMIN(block->size[1] - y, REMAP_TILE_H);
            fit_tile(&fit, map->data + map->size,
                     &block->points[0][0] + y * REMAP_POINT_STRIDE + x, f->dsp);

            tile  = remap_find_tile(map, grid, (x0 + x) / REMAP_TILE_W, (y0 + y) / REMAP_TILE_H);
            *tile = fit.tile;
            remap_append_data(map, tile, fit.h);
        }
    }
    return 0;
}

/**
 * Make a REMAP_TILE_DELTA straight from the samples of gray16 maps. It is exact.
 *
 * @param x,y of the tile, which lies wholly in the output
 * @return 0 if it cannot be made this way
 */
static int make_whole_tile(RemapTile *tile, uint8_t *data, const Fitter *f, int x, int y)
{
    const RemapMapper *mapper = f->mapper;
    const int w = REMAP_TILE_W - 1, h = REMAP_TILE_H - 1;
    RemapWholeAxis axes[2];

    *tile = (RemapTile){ .type = REMAP_TILE_DELTA, .inside = 1 };
    for (int c = 0; c < 2; c++) {
        const uint16_t *top    = ff_remap_mapper_whole_row(mapper, c, y) + x;
        const uint16_t *bottom = ff_remap_mapper_whole_row(mapper, c, y + h) + x;
        const int across       = ROUNDED_DIV(top[w] - top[0], w);
        const int down         = ROUNDED_DIV(bottom[0] - top[0], h);

        if (top[0] >= mapper->src_size[c] || FFMAX(FFABS(across), FFABS(down)) > MAX_WHOLE_SLOPE)
            return 0;
        axes[c] = (RemapWholeAxis){
            .data     = (const uint8_t *)top,
            .linesize = mapper->frames[c]->linesize[0],
            .first    = top[0],
            .across   = across,
            .down     = down,
            .last     = mapper->src_size[c] - 1,
        };

        tile->origin[c]        = top[0] + FFMIN(across * w, 0) + FFMIN(down * h, 0);
        tile->poly[c][REMAP_1] = (top[0] - tile->origin[c]) * (1 << REMAP_POLY_BITS);
        tile->poly[c][REMAP_X] = across * (1 << REMAP_POLY_BITS);
        tile->poly[c][REMAP_Y] = down   * (1 << REMAP_POLY_BITS);
    }
    return !f->dsp->whole_deltas((int8_t *)data, axes);
}

/**
 * A short cut for gray16 maps that change, which needs no points.
 *
 * @param x,y where the block of luma starts in the map
 * @return 1 if all its tiles could be made this way, 0 if the map is as it was, or an error
 */
static int add_whole_tiles(const Fitter *f, int x, int y)
{
    RemapMap *map      = f->map;
    const Block *block = &f->luma;
    const int count    = block->size[0] / REMAP_TILE_W, size = remap_data_size(REMAP_TILE_DELTA);
    const int ret      = ff_remap_map_reserve(map, count * size);
    RemapTile *tiles;

    if (ret < 0 || block->size[0] % REMAP_TILE_W || block->size[1] != REMAP_TILE_H)
        return ret;
    tiles = remap_find_tile(map, &map->grids[0], x / REMAP_TILE_W, y / REMAP_TILE_H);
    for (int i = 0; i < count; i++) {
        if (!make_whole_tile(&tiles[i], map->data + map->size + i * size, f,
                             block->origin[0] + i * REMAP_TILE_W, block->origin[1]))
            return 0;
        tiles[i].offset = map->size + i * size;
    }
    map->size     += count * size;
    map->in_source = 1;
    return 1;
}

/** @param x,y where the block of luma starts in the map */
static int add_block(Fitter *f, int x, int y)
{
    RemapMap *map          = f->map;
    const RemapGeometry *g = &map->geometry;
    Block *luma            = &f->luma;
    int ret;

    if (f->mapper->is_changing && !g->bits && !remap_has_chroma_grid(g) &&
        FFMAX(g->src_size[0], g->src_size[1]) <= MAX_WHOLE_SIZE &&
        ff_remap_mapper_whole_row(f->mapper, 0, 0)) {
        ret = add_whole_tiles(f, x, y);
        if (ret)
            return ret;
    }

    for (int i = 0; i < luma->size[1]; i++)
        load_row(luma->points[i], &map->in_source, f, luma->origin[0], luma->origin[1] + i,
                 luma->size[0]);
    ret = add_tiles(f, &map->grids[0], luma, x, y);
    if (ret < 0 || !remap_has_chroma_grid(g))
        return ret;
    subsample(f);
    return add_tiles(f, &map->grids[1], &f->chroma,
                     x >> remap_out_log2(g, 0), y >> remap_out_log2(g, 1));
}

int ff_remap_map_fit(RemapMap *map, const RemapMapper *mapper, int x0, int y0,
                     const RemapMapDSPContext *dsp)
{
    const int w = map->grids[0].w, h = map->grids[0].h;
    const int block_h = REMAP_TILE_H << remap_out_log2(&map->geometry, 1);
    Fitter *f = av_malloc(sizeof(*f));
    int ret   = 0;

    if (!f)
        return AVERROR(ENOMEM);
    f->map    = map;
    f->mapper = mapper;
    f->dsp    = dsp;
    memcpy(f->size, mapper->size, sizeof(f->size));
    remap_find_limits(&f->limits, &map->geometry);

    for (int y = 0; ret >= 0 && y < h; y += block_h) {
        for (int x = 0; ret >= 0 && x < w; x += REMAP_BATCH_W) {
            f->luma.origin[0] = x0 + x;
            f->luma.origin[1] = y0 + y;
            f->luma.size[0]   = FFMIN(w - x, REMAP_BATCH_W);
            f->luma.size[1]   = FFMIN(h - y, block_h);
            ret = add_block(f, x, y);
        }
    }
    av_free(f);
    return FFMIN(ret, 0);
}
