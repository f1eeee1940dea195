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
 * Read source positions, derive the chroma map, and lay out the compiled map.
 */

#include <math.h>
#include <string.h>

#include "libavutil/common.h"
#include "libavutil/mathematics.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#include "remap_fit.h"
#include "remap_map.h"

/* Larger coordinates would overflow, and count as outside. */
#define MAX_COORDINATE (1 << 18)

/* Neighbours that are farther apart in the source lie on two sides of a seam. */
#define SEAM_DISTANCE (16 * REMAP_FIT_ONE)

/** The output pixels under one chroma tile. */
typedef struct Block {
    int size[2];
    RemapPoint points[2 * REMAP_TILE_H][REMAP_FIT_STRIDE];
} Block;

/* Interpolation is symmetric, so this changes nothing, and keeps chroma with luma. */
static double fold(double pos, int size, const RemapGeometry *g)
{
    const double start  = g->border == REMAP_BORDER_MIRROR ? 0 : -0.5;
    const double length = size - (g->border == REMAP_BORDER_MIRROR);

    if (g->border == REMAP_BORDER_CLAMP || !length)
        return av_clipd(pos, -2 - 2 * g->margin, size + 1 + 2 * g->margin);

    pos  = fmod(pos - start, 2 * length);
    pos += pos < 0 ? 2 * length : 0;
    return start + (pos < length ? pos : g->border == REMAP_BORDER_WRAP ? pos - length : 2 * length - pos);
}

static void load_block(Block *block, const RemapSource *source, int x0, int y0, const RemapGeometry *g)
{
    const int size[2] = { FFMIN(g->src_size[0], MAX_COORDINATE), FFMIN(g->src_size[1], MAX_COORDINATE) };
    /* Positions this far outside still have weight on the source. */
    const float reach = g->border != REMAP_BORDER_FILL ? 0 : g->bits ? 1 + g->margin : 0.5f;
    const float min   = reach < 1 ? -reach : 1.0f / REMAP_FIT_ONE - reach;
    const float end[2] = { size[0] - 1 + reach, size[1] - 1 + reach };

    for (int y = 0; y < block->size[1]; y++) {
        float line[2][REMAP_FIT_STRIDE];

        ff_remap_source_read(source, line[0], line[1], x0, y0 + y, block->size[0]);
        for (int x = 0; x < block->size[0]; x++) {
            int *pos = block->points[y][x].pos;

            /* NaN fails both comparisons. */
            for (int c = 0; c < 2; c++) {
                const float value = line[c][x];

                if (value >= min && value < end[c]) {
                    pos[c] = value * REMAP_FIT_ONE;
                } else if (g->border != REMAP_BORDER_FILL && isfinite(value)) {
                    pos[c] = floor(fold(value, size[c], g) * REMAP_FIT_ONE);
                } else {
                    pos[0] = pos[1] = REMAP_OUTSIDE;
                    break;
                }
            }
        }
    }
}

static av_always_inline const RemapPoint *point_at(const Block *block, int x, int y)
{
    if (x >= block->size[0] || y >= block->size[1] || block->points[y][x].pos[0] == REMAP_OUTSIDE)
        return NULL;
    return &block->points[y][x];
}

/**
 * Estimate the map at the center of nx * ny pixels from (x0, y0).
 *
 * Pixels that are missing, filled or across a seam are taken to move along with
 * the first usable one.
 *
 * @return that first one, or NULL
 */
static av_always_inline const RemapPoint *average(int pos[2], const Block *block,
                                                  int x0, int y0, int nx, int ny)
{
    const RemapPoint *first = NULL;
    int first_x = 0, first_y = 0, sum[2] = { 0 };

    for (int i = 0; !first && i < nx * ny; i++) {
        first_x = FFMIN(x0 + i % nx, block->size[0] - 1);
        first_y = FFMIN(y0 + i / nx, block->size[1] - 1);
        first   = point_at(block, first_x, first_y);
    }
    if (!first)
        return NULL;

    for (int y = y0; y < y0 + ny; y++) {
        for (int x = x0; x < x0 + nx; x++) {
            const RemapPoint *point = point_at(block, x, y);
            const int dx = point ? point->pos[0] - first->pos[0] : SEAM_DISTANCE;
            const int dy = point ? point->pos[1] - first->pos[1] : SEAM_DISTANCE;
            const int usable = FFABS(dx) < SEAM_DISTANCE && FFABS(dy) < SEAM_DISTANCE;

            sum[0] += usable ? dx : (x - first_x) * REMAP_FIT_ONE;
            sum[1] += usable ? dy : (y - first_y) * REMAP_FIT_ONE;
        }
    }
    pos[0] = first->pos[0] + (sum[0] >> (nx + ny - 2));
    pos[1] = first->pos[1] + (sum[1] >> (nx + ny - 2));
    return first;
}

static void derive_chroma(Block *chroma, const Block *luma, const RemapGeometry *g)
{
    int site[2], luma_last[2], chroma_last[2];

    /* In 1/256 luma pixel. Like libswscale, take an unknown siting as centered. */
    if (av_chroma_location_enum_to_pos(&site[0], &site[1], g->chroma_location) < 0)
        site[0] = site[1] = 128;

    for (int c = 0; c < 2; c++) {
        const int size = FFMIN(g->src_size[c], MAX_COORDINATE);

        site[c]        *= g->log2_chroma[c];
        luma_last[c]    = (size - 1) * REMAP_FIT_ONE;
        chroma_last[c]  = (AV_CEIL_RSHIFT(size, g->log2_chroma[c]) - 1) * REMAP_FIT_ONE;
        chroma->size[c] = AV_CEIL_RSHIFT(luma->size[c], g->log2_chroma[c]);
    }

    for (int y = 0; y < chroma->size[1]; y++) {
        for (int x = 0; x < chroma->size[0]; x++) {
            int *dst = chroma->points[y][x].pos, pos[2];
            const RemapPoint *first = average(pos, luma,
                                              (x << g->log2_chroma[0]) + site[0] / 256,
                                              (y << g->log2_chroma[1]) + site[1] / 256,
                                              1 + (site[0] == 128), 1 + (site[1] == 128));

            if (!first) {
                dst[0] = dst[1] = REMAP_OUTSIDE;
                continue;
            }
            for (int c = 0; c < 2; c++) {
                dst[c] = (pos[c] - site[c] * (REMAP_FIT_ONE / 256)) >> g->log2_chroma[c];
                if (g->border != REMAP_BORDER_FILL)
                    continue;
                dst[c] = av_clip(dst[c], 0, chroma_last[c]);
                /* Chroma fades into the fill color where luma does, and only there. */
                if (g->bits)
                    dst[c] += first->pos[c] - av_clip(first->pos[c], 0, luma_last[c]);
            }
        }
    }
}

static int reserve(RemapMap *map, size_t size)
{
    uint8_t *data;

    if (size <= map->allocated)
        return 0;
    if (size > INT_MAX)
        return AVERROR(ENOMEM);
    data = av_fast_realloc(map->data, &map->allocated, FFMIN(size + size / 2, INT_MAX));
    if (!data)
        return AVERROR(ENOMEM);
    map->data = data;
    return 0;
}

/** Add the tiles of a block whose top left sample is (x0, y0) in the grid. */
static int add_tiles(RemapMap *map, const RemapGrid *grid, const Block *block, int x0, int y0,
                     int fleeting)
{
    for (int y = 0; y < block->size[1]; y += REMAP_TILE_H) {
        for (int x = 0; x < block->size[0]; x += REMAP_TILE_W) {
            const RemapFitInput input = {
                .points   = &block->points[0][0] + y * REMAP_FIT_STRIDE + x,
                .w        = FFMIN(block->size[0] - x, REMAP_TILE_W),
                .h        = FFMIN(block->size[1] - y, REMAP_TILE_H),
                .src_size = { grid->src_w, grid->src_h },
                .bits     = map->geometry.bits,
                .margin   = map->geometry.margin,
                .border   = map->geometry.border,
                .fleeting = fleeting,
            };
            RemapTile *tile;
            int ret = reserve(map, map->size + REMAP_TILE_MAX_DATA);
            if (ret < 0)
                return ret;

            tile = (RemapTile *)map->data + grid->first_tile +
                   (y0 + y) / REMAP_TILE_H * grid->tiles_x + (x0 + x) / REMAP_TILE_W;
            ret          = ff_remap_fit(tile, map->data + map->size, &input);
            tile->offset = map->size;
            map->size   += ret;
        }
    }
    return 0;
}

/** @return the index of the tile after the grid's last */
static int init_grid(RemapGrid *grid, int first_tile, const RemapSource *source,
                     const RemapGeometry *g, int log2_w, int log2_h)
{
    grid->w          = AV_CEIL_RSHIFT(source->size[0], log2_w);
    grid->h          = AV_CEIL_RSHIFT(source->size[1], log2_h);
    grid->src_w      = AV_CEIL_RSHIFT(g->src_size[0], log2_w);
    grid->src_h      = AV_CEIL_RSHIFT(g->src_size[1], log2_h);
    grid->tiles_x    = (grid->w + REMAP_TILE_W - 1) / REMAP_TILE_W;
    grid->tiles_y    = (grid->h + REMAP_TILE_H - 1) / REMAP_TILE_H;
    grid->first_tile = first_tile;
    return first_tile + grid->tiles_x * grid->tiles_y;
}

/** Catmull-Rom, or Lanczos with four lobes. */
static double weight_at(double distance, int margin)
{
    const double d = fabs(distance), angle = M_PI * d;

    if (margin == 1)
        return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : ((2.5 - 0.5 * d) * d - 4) * d + 2;
    return d ? 4 * sin(angle) * sin(angle / 4) / (angle * angle) : 1;
}

static void write_weights(int16_t (*weights)[REMAP_MAX_TAPS], int margin)
{
    for (int f = 0; f < REMAP_FRAC_ONE; f++) {
        double exact[REMAP_MAX_TAPS] = { 0 }, sum = 0;
        int rest = 1 << REMAP_WEIGHT_BITS;

        for (int i = 0; i < 2 + 2 * margin; i++)
            sum += exact[i] = weight_at(i - margin - (double)f / REMAP_FRAC_ONE, margin);
        for (int i = 0; i < REMAP_MAX_TAPS; i++)
            rest -= weights[f][i] = lrint(exact[i] / sum * (1 << REMAP_WEIGHT_BITS));
        /* So that a flat picture stays as it is. */
        weights[f][margin + (f > REMAP_FRAC_ONE / 2)] += rest;
    }
}

int ff_remap_map_compile(RemapMap *map, const RemapSource *source, const RemapGeometry *g)
{
    const int log2_w = g->log2_chroma[0], log2_h = g->log2_chroma[1];
    const int block_w = REMAP_TILE_W << log2_w, block_h = REMAP_TILE_H << log2_h;
    const int weights_size = g->margin ? sizeof(int16_t[REMAP_FRAC_ONE][REMAP_MAX_TAPS]) : 0;
    Block *luma = av_calloc(2, sizeof(*luma));
    int nb_tiles, ret = 0;

    if (!luma)
        return AVERROR(ENOMEM);

    memset(map->grids, 0, sizeof(map->grids));
    nb_tiles = init_grid(&map->grids[0], weights_size / sizeof(RemapTile), source, g, 0, 0);
    if (log2_w || log2_h)
        nb_tiles = init_grid(&map->grids[1], nb_tiles, source, g, log2_w, log2_h);
    map->geometry = *g;
    map->size     = nb_tiles * sizeof(RemapTile);

    for (int y = 0; ret >= 0 && y < source->size[1]; y += block_h) {
        for (int x = 0; ret >= 0 && x < source->size[0]; x += block_w) {
            Block *chroma = luma + 1;

            luma->size[0] = FFMIN(source->size[0] - x, block_w);
            luma->size[1] = FFMIN(source->size[1] - y, block_h);
            load_block(luma, source, x, y, g);
            ret = add_tiles(map, &map->grids[0], luma, x, y, source->fleeting);
            if (ret >= 0 && (log2_w || log2_h)) {
                derive_chroma(chroma, luma, g);
                ret = add_tiles(map, &map->grids[1], chroma, x >> log2_w, y >> log2_h, source->fleeting);
            }
        }
    }

    if (ret >= 0 && g->margin)
        write_weights((void *)map->data, g->margin);

    av_free(luma);
    return ret;
}
