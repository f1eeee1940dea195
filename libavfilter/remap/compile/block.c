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
#include <math.h>

#include "libavutil/common.h"
#include "libavutil/pixdesc.h"

#include "block.h"

/* Enough for whole tiles of chroma that is halved. */
#define ROW_ALIGNMENT (2 * REMAP_TILE_W)

/** Get the points of w output pixels from (x0, y) on, and pad them. */
static void load_row(RemapPoint *row, int *in_source, const RemapMapper *mapper, int x0, int y, int w,
                     const RemapGeometry *g, const RemapMapDSPContext *dsp)
{
    const int size[2] = { remap_source_size(g, 0), remap_source_size(g, 1) };
    const int padded  = FFALIGN(w, ROW_ALIGNMENT);
    const uint16_t *xs = ff_remap_mapper_whole_row(mapper, 0, y);
    float line[2][REMAP_BATCH_W];
    RemapLimits limits;

    remap_find_limits(&limits, g);
    if (xs && w == padded && *in_source && g->border == REMAP_BORDER_FILL) {
        const int ends[2] = { size[0] + g->margin, size[1] + g->margin };

        dsp->widen(row, xs + x0, ff_remap_mapper_whole_row(mapper, 1, y) + x0, ends, w);
        return;
    }

    ff_remap_mapper_read(mapper, line[0], line[1], x0, y, w);
    for (int x = w; x < padded; x++)
        line[0][x] = line[1][x] = NAN;
    dsp->quantize(row, line[0], line[1], &limits, padded);

    for (int x = 0; !*in_source && x < w; x++)
        *in_source = line[0][x] > -1 && line[0][x] < size[0] && line[1][x] > -1 && line[1][x] < size[1];

    for (int x = 0; g->border != REMAP_BORDER_FILL && x < w; x++)
        if (remap_is_outside(&row[x]))
            row[x] = remap_fold_point(line[0][x], line[1][x], g);
}

void ff_remap_block_load(RemapBlock *block, int *in_source, const RemapMapper *mapper,
                         const RemapGeometry *g, const RemapMapDSPContext *dsp)
{
    for (int y = 0; y < block->size[1]; y++)
        load_row(block->points[y], in_source, mapper, block->origin[0], block->origin[1] + y,
                 block->size[0], g, dsp);
}

/** A block of luma, and what it takes to look beyond it. */
typedef struct Luma {
    int size[2];    ///< of the output
    const RemapBlock *block;
    const RemapMapper *mapper;
    const RemapGeometry *geometry;
    const RemapMapDSPContext *dsp;
} Luma;

/** The pixel is in the block, to its left, or above it. */
static RemapPoint load_luma(const Luma *luma, int x, int y)
{
    const int *origin = luma->block->origin;
    RemapPoint row[ROW_ALIGNMENT];
    int in_source = 1;

    if (x >= origin[0] && y >= origin[1])
        return luma->block->points[y - origin[1]][x - origin[0]];
    load_row(row, &in_source, luma->mapper, x, y, 1, luma->geometry, luma->dsp);
    return row[0];
}

#include "chroma_template.h"

void ff_remap_siting_init(RemapSiting *siting, const RemapGeometry *g)
{
    const int fill = g->border == REMAP_BORDER_FILL;
    int site[2];

    /* In 1/256 luma pixel. Like libswscale, take an unknown siting as centered. */
    if (av_chroma_location_enum_to_pos(&site[0], &site[1], g->chroma_location) < 0)
        site[0] = site[1] = 128;

    for (int c = 0; c < 2; c++) {
        const int size = remap_source_size(g, c), log2 = g->log2_chroma[c];

        site[c]               *= REMAP_POINT_ONE / 256;
        siting->out_log2[c]    = remap_out_log2(g, c);
        siting->out_site[c]    = site[c] * ((1 << siting->out_log2[c]) - 1);
        siting->between[c]     = siting->out_site[c] % REMAP_POINT_ONE != 0;
        siting->site[c]        = site[c] * ((1 << log2) - 1);
        siting->log2_chroma[c] = log2;
        siting->chroma.min[c]  = fill ? 0 : INT_MIN;
        siting->chroma.max[c]  = fill ? (AV_CEIL_RSHIFT(size, log2) - 1) * REMAP_POINT_ONE : INT_MAX;
        /* Chroma fades into the fill color where luma does, and only there. */
        siting->luma.min[c]    = fill && g->bits ? 0 : INT_MIN;
        siting->luma.max[c]    = fill && g->bits ? (size - 1) * REMAP_POINT_ONE : INT_MAX;
    }
}

void ff_remap_block_subsample(RemapBlock *chroma, const RemapBlock *block, const RemapMapper *mapper,
                              const RemapGeometry *g, const RemapMapDSPContext *dsp)
{
    const Luma luma = {
        .size  = { mapper->size[0], mapper->size[1] },
        .block = block, .mapper = mapper, .geometry = g, .dsp = dsp,
    };
    RemapSiting siting;
    int padded;

    ff_remap_siting_init(&siting, g);
    for (int c = 0; c < 2; c++) {
        chroma->origin[c] = block->origin[c] >> siting.out_log2[c];
        chroma->size[c]   = AV_CEIL_RSHIFT(block->size[c], siting.out_log2[c]);
    }
    padded = FFALIGN(chroma->size[0], REMAP_TILE_W);

    for (int y = 0; y < chroma->size[1]; y++) {
        const int top   = (y << siting.out_log2[1]) + siting.out_site[1] / REMAP_POINT_ONE;
        RemapPoint *row = chroma->points[y];
        int halved = 0, gaps = 0;

        if (!siting.out_log2[0] && !siting.out_log2[1]) {
            for (int x = 0; x < padded; x++)
                row[x] = remap_is_outside(&block->points[y][x]) ? remap_outside_point() :
                         remap_to_chroma(&block->points[y][x], (int[2]){ 0 }, &siting);
            continue;
        }

        /* The fast way does the samples that have all their luma, unless that is outside. */
        if (siting.out_log2[0] == 1 && top + siting.between[1] < block->size[1]) {
            gaps   = dsp->halve(row, block->points[top], &siting, padded);
            halved = block->size[0] / 2;
        }
        for (int x = gaps ? 0 : halved; x < chroma->size[0]; x++) {
            if (x < halved) {
                const RemapPoint *upper = &block->points[top][2 * x];
                const RemapPoint *lower = upper + siting.between[1] * REMAP_POINT_STRIDE;

                if (!remap_is_outside(&row[x]) ||
                    (remap_is_outside(upper + 1) && remap_is_outside(lower) && remap_is_outside(lower + 1)))
                    continue;
            }
            row[x] = site_chroma(&luma, chroma->origin[0] + x, chroma->origin[1] + y, &siting);
        }
        for (int x = chroma->size[0]; x < padded; x++)
            row[x] = remap_outside_point();
    }
}
