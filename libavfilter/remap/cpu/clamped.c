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
 * Sample a tile that lies largely beyond the edge of a clamped source.
 *
 * What it reads is copied, with the edge repeated, so that no sample needs care of its own.
 */

#include "libavutil/mem.h"

#include "tile.h"

/* In bytes. A larger copy would take about as long as it saves. */
#define MAX_COPY 16384

/**
 * Find the columns (0) or rows (1) that h rows of a tile read, and make it count from the first.
 *
 * @param span set to the first and their number
 * @return 0 if its polynomial overflows
 */
static int find_span(int span[2], RemapTile *tile, const RemapCPUPlane *p, int h, int c)
{
    /* A correction is less than a pixel. */
    const int before = p->window.margin + 1, after = p->sampling.nb_taps - p->window.margin;
    long long range[2];

    remap_bound_poly(range, tile->poly[c], REMAP_TILE_W, h);
    if (FFMAX(-range[0], range[1]) >= 1 << (31 - REMAP_POLY_BITS))
        return 0;
    span[0] = tile->origin[c] + range[0] - before;
    span[1] = range[1] - range[0] + before + 1 + after;

    /* Beyond an edge, all of them are the same. */
    if (span[0] + span[1] <= 1 || span[0] >= p->size[c] - 1) {
        memset(tile->poly[c], 0, sizeof(tile->poly[c]));
        span[1]         = before + 1 + after;
        tile->origin[c] = before;
    } else {
        tile->origin[c] -= span[0];
    }
    return 1;
}

/** Repeat one pixel count times. */
static void repeat_pixel(uint8_t *dst, const uint8_t *pixel, int count, int step)
{
    if (count && step == 1) {
        memset(dst, *pixel, count);
    } else if (count) {
        memcpy(dst, pixel, step);
        av_memcpy_backptr(dst + step, step, (count - 1) * step);
    }
}

static void copy_clamped(uint8_t *dst, ptrdiff_t linesize, const RemapCPUPlane *p,
                         const int columns[2], const int rows[2])
{
    const int left  = av_clip(-columns[0], 0, columns[1]);
    const int right = av_clip(columns[0] + columns[1] - p->size[0], 0, columns[1]);
    const int rest  = columns[1] - left - right, step = p->step;

    for (int y = rows[0]; y < rows[0] + rows[1]; y++, dst += linesize) {
        const uint8_t *src = p->src + av_clip(y, 0, p->size[1] - 1) * p->linesize;

        repeat_pixel(dst, src, left, step);
        if (rest)
            memcpy(dst + left * step, src + (columns[0] + left) * step, rest * step);
        repeat_pixel(dst + (left + rest) * step, src + (p->size[0] - 1) * step, right, step);
    }
}

int ff_remap_sample_clamped(const RemapCPUPlane *p, const RemapDSPContext *dsp,
                            uint8_t *dst, ptrdiff_t dst_linesize, const RemapTile *tile,
                            RemapTaps *taps, int h)
{
    LOCAL_ALIGNED_32(uint8_t, copy, [MAX_COPY]);
    RemapWindow window = p->window;
    RemapTile moved    = *tile;
    int spans[2][2], linesize;

    if (!find_span(spans[0], &moved, p, h, 0) || !find_span(spans[1], &moved, p, h, 1))
        return 0;
    linesize = (spans[0][1] + REMAP_OVERREAD) * p->step;
    if (linesize * spans[1][1] > MAX_COPY)
        return 0;

    copy_clamped(copy, linesize, p, spans[0], spans[1]);
    for (int c = 0; c < 2; c++)
        window.last[c] = spans[c][1] - p->sampling.nb_taps;
    window.step[1] = linesize;
    dsp->locate[tile->type](taps, &moved, p->sampling.map, &window, h);
    p->sample(dst, dst_linesize, copy, linesize, taps, &p->sampling, h);
    return 1;
}
