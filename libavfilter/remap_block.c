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

#include "remap_block.h"

/* Enough for whole tiles of chroma that is halved. */
#define ROW_ALIGNMENT (2 * REMAP_TILE_W)

static const RemapPoint outside = { { REMAP_OUTSIDE, REMAP_OUTSIDE } };

/** The remainder from 0 up to the period. fmod() takes time in proportion to the quotient's digits. */
static double wrap(double pos, double period)
{
    const double rest = pos - floor(pos / period) * period;

    /* It misses only for a position so far out that a float's steps are many periods. */
    return rest >= 0 && rest < period ? rest : 0;
}

/* Interpolation is symmetric, so this gives the same samples, and keeps chroma with luma. */
static double fold(double pos, int size, const RemapGeometry *g)
{
    const double start  = g->border == REMAP_BORDER_MIRROR ? 0 : -0.5;
    const double length = size - (g->border == REMAP_BORDER_MIRROR);

    if (g->border == REMAP_BORDER_CLAMP || !length)
        return av_clipd(pos, -2 - 2 * g->margin, size + 1 + 2 * g->margin);

    if (g->border == REMAP_BORDER_WRAP)
        return start + wrap(pos - start, length);

    pos = wrap(pos - start, 2 * length);
    if (!pos)
        pos = 2 * length;
    if (pos < length)
        return start + pos;

    /* Ties between two pixels go up, which in a reflection is down. */
    return start + 2 * length - pos - (g->bits ? 0 : 1.0 / 1024);
}

/** Get the points of w output pixels from (x0, y) on, and pad them. */
static void load_row(RemapPoint *row, int *in_source, const RemapSource *source, int x0, int y, int w,
                     const RemapGeometry *g, const RemapMapDSPContext *dsp)
{
    const int size[2] = { FFMIN(g->src_size[0], REMAP_MAX_SIZE), FFMIN(g->src_size[1], REMAP_MAX_SIZE) };
    /* Positions this far outside still have weight on the source. */
    const float reach = g->border != REMAP_BORDER_FILL ? 0 : g->bits ? 1 + g->margin : 0.5f;
    const float min   = reach < 1 ? -reach : 1.0f / REMAP_POINT_ONE - reach;
    const float limits[4] = { min, min, size[0] - 1 + reach, size[1] - 1 + reach };
    const int padded = FFALIGN(w, ROW_ALIGNMENT);
    float line[2][REMAP_BATCH_W];

    ff_remap_source_read(source, line[0], line[1], x0, y, w);
    for (int x = w; x < padded; x++)
        line[0][x] = line[1][x] = NAN;
    dsp->quantize(row, line[0], line[1], limits, padded);

    for (int x = 0; !*in_source && x < w; x++)
        *in_source = line[0][x] > -1 && line[0][x] < size[0] && line[1][x] > -1 && line[1][x] < size[1];

    for (int x = 0; g->border != REMAP_BORDER_FILL && x < w; x++) {
        if (!remap_is_outside(&row[x]) || !isfinite(line[0][x]) || !isfinite(line[1][x]))
            continue;
        for (int c = 0; c < 2; c++)
            row[x].pos[c] = floor(fold(line[c][x], size[c], g) * REMAP_POINT_ONE);
    }
}

void ff_remap_block_load(RemapBlock *block, int *in_source, const RemapSource *source,
                         const RemapGeometry *g, const RemapMapDSPContext *dsp)
{
    for (int y = 0; y < block->size[1]; y++)
        load_row(block->points[y], in_source, source, block->origin[0], block->origin[1] + y,
                 block->size[0], g, dsp);
}

/** A block of luma, and what it takes to look beyond it. */
typedef struct Luma {
    const RemapBlock *block;
    const RemapSource *source;
    const RemapGeometry *geometry;
    const RemapMapDSPContext *dsp;
} Luma;

/** For a point to the left of the block, or above it. */
static RemapPoint load_point(const Luma *luma, int x, int y)
{
    RemapPoint row[ROW_ALIGNMENT];
    int in_source = 1;

    x += luma->block->origin[0];
    y += luma->block->origin[1];
    if (x < 0 || y < 0)
        return outside;
    load_row(row, &in_source, luma->source, x, y, 1, luma->geometry, luma->dsp);
    return row[0];
}

/**
 * Where the output's size is not a multiple of the subsampling, its last chroma samples
 * lie beyond its last luma. The map is taken to go on there as it came.
 */
static RemapPoint luma_at(const Luma *luma, int x, int y)
{
    const int *size = luma->block->size;
    RemapPoint last, before;
    int down, count, step[2];

    if (x < size[0] && y < size[1])
        return x < 0 || y < 0 ? load_point(luma, x, y) : luma->block->points[y][x];

    down   = y >= size[1];
    count  = (down ? y : x) - (size[down] - 1);
    last   = down ? luma_at(luma, x, size[1] - 1) : luma_at(luma, size[0] - 1, y);
    before = down ? luma_at(luma, x, size[1] - 2) : luma_at(luma, size[0] - 2, y);
    if (remap_is_outside(&last))
        return outside;

    for (int c = 0; c < 2; c++)
        step[c] = last.pos[c] - before.pos[c];
    if (FFABS(step[0]) >= REMAP_SEAM_DISTANCE || FFABS(step[1]) >= REMAP_SEAM_DISTANCE) {
        step[down]  = REMAP_POINT_ONE;
        step[!down] = 0;
    }
    return (RemapPoint){ { last.pos[0] + count * step[0], last.pos[1] + count * step[1] } };
}

/** For any chroma sample. The first of the luma points around it is at (x, y). */
static RemapPoint site_chroma(const Luma *luma, int x, int y, const RemapSiting *siting)
{
    /* Only a point of the output may decide how far chroma fades into the fill color. */
    const int real_x = FFMIN(x, luma->block->size[0] - 1), real_y = FFMIN(y, luma->block->size[1] - 1);
    RemapPoint points[2][2], result = outside;
    const RemapPoint *around[2][2] = { { &points[0][0], &points[0][1] }, { &points[1][0], &points[1][1] } };
    RemapSiting moved = *siting;

    for (int j = 0; j <= siting->between[1]; j++)
        for (int i = 0; i <= siting->between[0]; i++)
            points[j][i] = luma_at(luma, real_x + i, real_y + j);

    if ((x != real_x || y != real_y) && !remap_is_outside(&points[0][0])) {
        const RemapPoint wanted = luma_at(luma, x, y);

        for (int c = 0; c < 2; c++)
            moved.site[c] -= wanted.pos[c] - points[0][0].pos[c];
    }

    for (int j = 0; j <= siting->between[1]; j++) {
        for (int i = 0; i <= siting->between[0]; i++) {
            if (!remap_is_outside(&points[j][i])) {
                ff_remap_site_chroma(&result, around, i, j, &moved);
                return result;
            }
        }
    }
    return result;
}

void ff_remap_block_subsample(RemapBlock *chroma, const RemapBlock *block, const RemapSource *source,
                              const RemapGeometry *g, const RemapMapDSPContext *dsp)
{
    const Luma luma = { block, source, g, dsp };
    const int fill  = g->border == REMAP_BORDER_FILL;
    RemapSiting siting;
    int site[2], padded;

    /* In 1/256 luma pixel. Like libswscale, take an unknown siting as centered. */
    if (av_chroma_location_enum_to_pos(&site[0], &site[1], g->chroma_location) < 0)
        site[0] = site[1] = 128;

    for (int c = 0; c < 2; c++) {
        const int size = FFMIN(g->src_size[c], REMAP_MAX_SIZE), log2 = g->log2_chroma[c];

        site[c]              *= (1 << log2) - 1;
        siting.between[c]     = site[c] % 256 != 0;
        siting.site[c]        = site[c] * (REMAP_POINT_ONE / 256);
        siting.log2_chroma[c] = log2;
        siting.chroma.min[c]  = fill ? 0 : INT_MIN;
        siting.chroma.max[c]  = fill ? (AV_CEIL_RSHIFT(size, log2) - 1) * REMAP_POINT_ONE : INT_MAX;
        /* Chroma fades into the fill color where luma does, and only there. */
        siting.luma.min[c]    = fill && g->bits ? 0 : INT_MIN;
        siting.luma.max[c]    = fill && g->bits ? (size - 1) * REMAP_POINT_ONE : INT_MAX;
        chroma->origin[c]     = block->origin[c] >> log2;
        chroma->size[c]       = AV_CEIL_RSHIFT(block->size[c], log2);
    }
    padded = FFALIGN(chroma->size[0], REMAP_TILE_W);

    for (int y = 0; y < chroma->size[1]; y++) {
        const int top   = (y << g->log2_chroma[1]) + site[1] / 256;
        RemapPoint *row = chroma->points[y];
        int halved = 0, gaps = 0;

        /* The fast way does the samples that have all their luma, unless that is outside. */
        if (g->log2_chroma[0] == 1 && top + siting.between[1] < block->size[1]) {
            gaps   = dsp->halve(row, block->points[top], &siting, padded);
            halved = block->size[0] / 2;
        }
        for (int x = gaps ? 0 : halved; x < chroma->size[0]; x++)
            if (x >= halved || remap_is_outside(&row[x]))
                row[x] = site_chroma(&luma, (x << g->log2_chroma[0]) + site[0] / 256, top, &siting);
        for (int x = chroma->size[0]; x < padded; x++)
            row[x] = outside;
    }
}
