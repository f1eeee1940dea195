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

#include <string.h>

#include "libavutil/intreadwrite.h"

#include "band.h"
#include "blend.h"

static const uint8_t *find_pixel(const RemapBand *band, int plane, int x, int y)
{
    const int step = band->steps[plane];

    return band->data[plane] + y * remap_band_linesize(band->w, step) + x * step;
}

static int find_output_step(const RemapCPUFrame *frame, int plane)
{
    const RemapFormat *f = &frame->plan->output;

    return f->planes[plane].nb_samples * f->sample_size;
}

static uint8_t *find_output(const RemapCPUFrame *frame, int plane, int x, int y)
{
    return frame->out->data[plane] + (ptrdiff_t)y * frame->out->linesize[plane] +
           x * find_output_step(frame, plane);
}

/** Give the converter count pixels of a row, in whole rows of a tile. */
static void load_pixels(const RemapCPUFrame *frame, const RemapBand *band, int x, int y, int count)
{
    for (int p = 0; p < FF_ARRAY_ELEMS(band->data); p++)
        if (band->data[p])
            memcpy(frame->converter->rendered[p], find_pixel(band, p, x, y),
                   count * band->steps[p]);
}

static void convert_fill(const RemapCPUFrame *frame, const RemapBand *band)
{
    const RemapOutputTile tile = {
        .grid = band->grid, .row = band->y / REMAP_TILE_H, .w = band->w, .h = band->h, .is_fill = 1,
    };

    load_pixels(frame, band, 0, 0, REMAP_TILE_W);
    ff_remap_convert_tile(frame, &tile);
}

/**
 * Each part of a row is converted as a tile whose own rows follow each other in memory.
 * So the output is written in order, which the processor foresees.
 */
static void convert_rows(const RemapCPUFrame *frame, const RemapBand *band)
{
    const RemapFormat *f = &frame->plan->output;
    RemapOutputTile tile = { .grid = band->grid };
    RemapCPUFrame folded = *frame;
    AVFrame part         = { 0 };

    folded.out = &part;
    for (int p = 0; p < f->nb_planes; p++)
        part.linesize[p] = REMAP_TILE_W * find_output_step(frame, p);

    for (int y = 0; y < band->h; y++) {
        for (int x = 0; x < band->w; x += tile.w * tile.h) {
            tile.w = FFMIN(band->w - x, REMAP_TILE_W);
            tile.h = av_clip((band->w - x) / REMAP_TILE_W, 1, REMAP_TILE_H);
            for (int p = 0; p < f->nb_planes; p++)
                if (f->planes[p].grid == band->grid)
                    part.data[p] = find_output(frame, p, x, band->y + y);
            load_pixels(frame, band, x, y, REMAP_TILE_W * tile.h);
            ff_remap_convert_tile(&folded, &tile);
        }
    }
}

/** Transpose a square whose rows have 8 bytes, by swapping ever smaller squares within it. */
static av_always_inline void transpose_square(uint8_t *dst, ptrdiff_t dst_linesize,
                                              const uint8_t *src, ptrdiff_t src_linesize, int step)
{
    const int side = 8 / step;
    uint64_t rows[8];

    REMAP_UNROLL
    for (int y = 0; y < side; y++)
        rows[y] = AV_RL64(src + y * src_linesize);
    REMAP_UNROLL
    for (int size = side / 2; size; size /= 2) {
        const int bits      = 8 * step * size;
        const uint64_t left = UINT64_MAX / ((UINT64_C(1) << bits) + 1);

        REMAP_UNROLL
        for (int y = 0; y < side; y++) {
            const uint64_t change = y & size ? (rows[y ^ size] >> bits ^ rows[y]) & left : 0;

            rows[y]        ^= change;
            rows[y ^ size] ^= change << bits;
        }
    }
    REMAP_UNROLL
    for (int y = 0; y < side; y++)
        AV_WL64(dst + y * dst_linesize, rows[y]);
}

static av_always_inline void transpose_whole(uint8_t *dst, ptrdiff_t dst_linesize,
                                             const uint8_t *src, ptrdiff_t src_linesize, int step)
{
    for (int y = 0; y < REMAP_TILE_H; y += 8 / step)
        for (int x = 0; x < REMAP_TILE_W; x += 8 / step)
            transpose_square(dst + y * dst_linesize + x * step, dst_linesize,
                             src + x * src_linesize + y * step, src_linesize, step);
}

static void transpose_tile(uint8_t *dst, ptrdiff_t linesize, const RemapBand *band, int plane,
                           const RemapOutputTile *tile)
{
    const int step        = band->steps[plane];
    const int is_whole    = tile->w == REMAP_TILE_W && tile->h == REMAP_TILE_H;
    const ptrdiff_t pitch = band->is_fill ? 0 : remap_band_linesize(band->w, step);
    const uint8_t *src    = find_pixel(band, plane, tile->row * REMAP_TILE_H, 0);

    if (is_whole && step == 1) {
        transpose_whole(dst, linesize, src, pitch, 1);
    } else if (is_whole && step == 2) {
        transpose_whole(dst, linesize, src, pitch, 2);
    } else if (is_whole && step == 4) {
        transpose_whole(dst, linesize, src, pitch, 4);
    } else {
        for (int y = 0; y < tile->h; y++)
            for (int x = 0; x < tile->w; x++)
                memcpy(dst + y * linesize + x * step, src + x * pitch + y * step, step);
    }
}

static void store_transposed(const RemapCPUFrame *frame, const RemapBand *band)
{
    RemapOutputTile tile = {
        .grid = band->grid, .column = band->y / REMAP_TILE_W, .w = band->h,
        .is_fill = band->is_fill,
    };

    for (int y = 0; y < band->w; y += REMAP_TILE_H, tile.row++) {
        tile.h = FFMIN(band->w - y, REMAP_TILE_H);

        for (int p = 0; p < FF_ARRAY_ELEMS(band->data); p++) {
            if (!band->data[p])
                continue;
            if (frame->plan->is_converted)
                transpose_tile(frame->converter->rendered[p], REMAP_TILE_W * band->steps[p],
                               band, p, &tile);
            else
                transpose_tile(find_output(frame, p, band->y, y), frame->out->linesize[p],
                               band, p, &tile);
        }
        if (frame->plan->is_converted)
            ff_remap_convert_tile(frame, &tile);
    }
}

void ff_remap_store_band(const RemapCPUFrame *frame, const RemapBand *band)
{
    if (frame->plan->resize.is_transposed)
        store_transposed(frame, band);
    else if (band->is_fill)
        convert_fill(frame, band);
    else
        convert_rows(frame, band);
}
