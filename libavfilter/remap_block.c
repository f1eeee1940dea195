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

static const RemapPoint outside = { { REMAP_OUTSIDE, REMAP_OUTSIDE } };

/* Interpolation is symmetric, so this gives the same samples, and keeps chroma with luma. */
static double fold(double pos, int size, const RemapGeometry *g)
{
    const double start  = g->border == REMAP_BORDER_MIRROR ? 0 : -0.5;
    const double length = size - (g->border == REMAP_BORDER_MIRROR);

    if (g->border == REMAP_BORDER_CLAMP || !length)
        return av_clipd(pos, -2 - 2 * g->margin, size + 1 + 2 * g->margin);

    if (g->border == REMAP_BORDER_WRAP) {
        pos = fmod(pos - start, length);
        return start + pos + (pos < 0 ? length : 0);
    }

    pos  = fmod(pos - start, 2 * length);
    pos += pos <= 0 ? 2 * length : 0;
    if (pos < length)
        return start + pos;

    /* Ties between two pixels go up, which in a reflection is down. */
    return start + 2 * length - pos - (g->bits ? 0 : 1.0 / 1024);
}

void ff_remap_block_load(RemapBlock *block, const RemapSource *source, int x0, int y0,
                         const RemapGeometry *g, const RemapMapDSPContext *dsp)
{
    const int size[2] = { FFMIN(g->src_size[0], REMAP_MAX_SIZE), FFMIN(g->src_size[1], REMAP_MAX_SIZE) };
    /* Positions this far outside still have weight on the source. */
    const float reach = g->border != REMAP_BORDER_FILL ? 0 : g->bits ? 1 + g->margin : 0.5f;
    const float min   = reach < 1 ? -reach : 1.0f / REMAP_POINT_ONE - reach;
    const float limits[4] = { min, min, size[0] - 1 + reach, size[1] - 1 + reach };
    /* Enough for whole tiles of chroma too. */
    const int w = block->size[0], padded = FFALIGN(w, 2 * REMAP_TILE_W);
    float line[2][REMAP_BATCH_W];

    for (int x = w; x < padded; x++)
        line[0][x] = line[1][x] = NAN;

    for (int y = 0; y < block->size[1]; y++) {
        RemapPoint *row = block->points[y];

        ff_remap_source_read(source, line[0], line[1], x0, y0 + y, w);
        dsp->quantize(row, line[0], line[1], limits, padded);

        for (int x = 0; g->border != REMAP_BORDER_FILL && x < w; x++) {
            if (!remap_is_outside(&row[x]) || !isfinite(line[0][x]) || !isfinite(line[1][x]))
                continue;
            for (int c = 0; c < 2; c++)
                row[x].pos[c] = floor(fold(line[c][x], size[c], g) * REMAP_POINT_ONE);
        }
    }
}

/** For chroma whose first luma point, at (x, y), is outside or below the block. */
static void site_at_edge(RemapPoint *dst, const RemapBlock *luma, int x, int y, const RemapSiting *siting)
{
    const RemapPoint *around[2][2];

    y = FFMIN(y, luma->size[1] - 1);
    for (int i = 0; i < 4; i++)
        around[i / 2][i % 2] = y + i / 2 < luma->size[1] ? &luma->points[y + i / 2][x + i % 2] : &outside;

    *dst = outside;
    for (int j = 0; j <= siting->between[1]; j++) {
        for (int i = 0; i <= siting->between[0]; i++) {
            if (!remap_is_outside(around[j][i])) {
                ff_remap_site_chroma(dst, around, i, j, siting);
                return;
            }
        }
    }
}

void ff_remap_block_subsample(RemapBlock *chroma, const RemapBlock *luma,
                              const RemapGeometry *g, const RemapMapDSPContext *dsp)
{
    const int fill = g->border == REMAP_BORDER_FILL;
    RemapSiting siting;
    int site[2], padded;

    /* In 1/256 luma pixel. Like libswscale, take an unknown siting as centered. */
    if (av_chroma_location_enum_to_pos(&site[0], &site[1], g->chroma_location) < 0)
        site[0] = site[1] = 128;

    for (int c = 0; c < 2; c++) {
        const int size = FFMIN(g->src_size[c], REMAP_MAX_SIZE), log2 = g->log2_chroma[c];

        site[c]              *= log2;
        siting.between[c]     = site[c] == 128;
        siting.site[c]        = site[c] * (REMAP_POINT_ONE / 256);
        siting.log2_chroma[c] = log2;
        siting.chroma.min[c]  = fill ? 0 : INT_MIN;
        siting.chroma.max[c]  = fill ? (AV_CEIL_RSHIFT(size, log2) - 1) * REMAP_POINT_ONE : INT_MAX;
        /* Chroma fades into the fill color where luma does, and only there. */
        siting.luma.min[c]    = fill && g->bits ? 0 : INT_MIN;
        siting.luma.max[c]    = fill && g->bits ? (size - 1) * REMAP_POINT_ONE : INT_MAX;
        chroma->size[c]       = AV_CEIL_RSHIFT(luma->size[c], log2);
    }
    padded = FFALIGN(chroma->size[0], REMAP_TILE_W);

    for (int y = 0; y < chroma->size[1]; y++) {
        const int top   = (y << g->log2_chroma[1]) + site[1] / 256;
        const int whole = top + siting.between[1] < luma->size[1];
        RemapPoint *row = chroma->points[y];
        RemapSiting edge = siting;

        if (whole && !dsp->halve(row, luma->points[top], &siting, padded))
            continue;

        /* Below the last row, the map is taken to go on as the identity does. */
        if (top >= luma->size[1])
            edge.site[1] -= REMAP_POINT_ONE;
        for (int x = 0; x < padded; x++)
            if (!whole || remap_is_outside(&row[x]))
                site_at_edge(&row[x], luma, 2 * x, top, &edge);
    }
}
