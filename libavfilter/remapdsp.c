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
 * Apply a compiled map on the CPU.
 */

#include <string.h>

#include "libavutil/attributes.h"
#include "libavutil/common.h"

#include "filters.h"
#include "remapdsp.h"

/** One tile of one plane. */
typedef struct Job {
    const RemapTile *tile;
    int pos[REMAP_TILE_H][REMAP_TILE_W][2];
    int w, h;

    uint8_t *dst;
    const uint8_t *src;
    ptrdiff_t dst_linesize, src_linesize;
    int src_w, src_h;
    int shift;
    uint16_t fill[4];   ///< one pixel, as it is stored
} Job;

static av_always_inline unsigned get_sample(const uint8_t *pixel, int i, int size)
{
    return size == 1 ? pixel[i] : ((const uint16_t *)pixel)[i];
}

static av_always_inline void put_sample(uint8_t *pixel, int i, int size, unsigned value)
{
    if (size == 1)
        pixel[i] = value;
    else
        ((uint16_t *)pixel)[i] = value;
}

static av_always_inline void render(const Job *job, int size, int nb_samples, int bits, int inside)
{
    const int step = size * nb_samples, w = job->w, shift = size == 1 ? 0 : job->shift;
    const int origin_x = job->tile->origin[0], origin_y = job->tile->origin[1];
    const unsigned src_w = job->src_w, src_h = job->src_h;
    const ptrdiff_t linesize = job->src_linesize;
    const uint8_t *src = job->src, *fill = (const uint8_t *)job->fill;

#define TAP(x, y) (inside || ((x) < src_w && (y) < src_h) ? \
                   src + (ptrdiff_t)(y) * linesize + (ptrdiff_t)(x) * step : fill)

    for (int y = 0; y < job->h; y++) {
        uint8_t *dst = job->dst + y * job->dst_linesize;

        for (int x = 0; x < w; x++, dst += step) {
            const int u = job->pos[y][x][0], v = job->pos[y][x][1];
            const unsigned sx = origin_x + (u >> bits), sy = origin_y + (v >> bits);
            const uint8_t *a = TAP(sx, sy), *b, *c, *d;

            if (!bits) {
                memcpy(dst, a, step);
                continue;
            }
            b = inside ? a + step     : TAP(sx + 1, sy);
            c = inside ? a + linesize : TAP(sx,     sy + 1);
            d = inside ? c + step     : TAP(sx + 1, sy + 1);
            for (int i = 0; i < nb_samples; i++)
                put_sample(dst, i, size,
                           remap_lerp(get_sample(a, i, size), get_sample(b, i, size),
                                      get_sample(c, i, size), get_sample(d, i, size),
                                      u, v, shift));
        }
    }
}

#define DEFINE_RENDER(name, size, nb_samples, bits)         \
static void name##_##size##x##nb_samples(const Job *job)    \
{                                                           \
    if (job->tile->inside)                                  \
        render(job, size, nb_samples, bits, 1);             \
    else                                                    \
        render(job, size, nb_samples, bits, 0);             \
}

#define DEFINE_RENDERS(name, size, bits) \
    DEFINE_RENDER(name, size, 1, bits)   \
    DEFINE_RENDER(name, size, 2, bits)   \
    DEFINE_RENDER(name, size, 3, bits)   \
    DEFINE_RENDER(name, size, 4, bits)

DEFINE_RENDERS(nearest, 1, 0)
DEFINE_RENDERS(nearest, 2, 0)
DEFINE_RENDERS(linear,  1, REMAP_FRAC_BITS)
DEFINE_RENDERS(linear,  2, REMAP_FRAC_BITS)

static void (*const renderers[2][2][4])(const Job *job) = {
    { { nearest_1x1, nearest_1x2, nearest_1x3, nearest_1x4 },
      { nearest_2x1, nearest_2x2, nearest_2x3, nearest_2x4 } },
    { { linear_1x1,  linear_1x2,  linear_1x3,  linear_1x4  },
      { linear_2x1,  linear_2x2,  linear_2x3,  linear_2x4  } },
};

static void fill_tile(const Job *job, int step)
{
    for (int x = 0; x < job->w; x++)
        memcpy(job->dst + x * step, job->fill, step);
    for (int y = 1; y < job->h; y++)
        memcpy(job->dst + y * job->dst_linesize, job->dst, job->w * step);
}

static av_always_inline void expand(Job *job, const uint8_t *map, int type, int bits)
{
    const RemapTile tile = *job->tile;

    for (int y = 0; y < job->h; y++)
        for (int x = 0; x < REMAP_TILE_W; x++)
            remap_position(job->pos[y][x], &tile, type, map, x, y, bits);
}

static void render_tile(const RemapContext *s, AVFrame *out, const AVFrame *in,
                        int grid_index, int tile_x, int tile_y)
{
    const RemapGrid *grid = &s->map.grids[grid_index];
    const int bits = s->map.geometry.bits;
    const int x = tile_x * REMAP_TILE_W, y = tile_y * REMAP_TILE_H;
    Job job;

    job.tile  = (const RemapTile *)s->map.data + grid->first_tile + tile_y * grid->tiles_x + tile_x;
    job.w     = FFMIN(grid->w - x, REMAP_TILE_W);
    job.h     = FFMIN(grid->h - y, REMAP_TILE_H);
    job.src_w = grid->src_w;
    job.src_h = grid->src_h;
    job.shift = s->shift;

    switch (job.tile->type) {
    case REMAP_TILE_SMOOTH: expand(&job, s->map.data, REMAP_TILE_SMOOTH, bits); break;
    case REMAP_TILE_DELTA:  expand(&job, s->map.data, REMAP_TILE_DELTA,  bits); break;
    case REMAP_TILE_RAW:    expand(&job, s->map.data, REMAP_TILE_RAW,    bits); break;
    }

    for (int p = 0; p < s->nb_planes; p++) {
        const RemapPlane *plane = &s->planes[p];
        const int step = s->sample_size * plane->nb_samples;

        if (plane->grid != grid_index)
            continue;
        job.dst_linesize = out->linesize[p];
        job.src_linesize = in->linesize[p];
        job.dst          = out->data[p] + y * job.dst_linesize + x * step;
        job.src          = in->data[p];
        for (int i = 0; i < plane->nb_samples; i++)
            put_sample((uint8_t *)job.fill, i, s->sample_size, plane->fill[i]);

        if (job.tile->type == REMAP_TILE_FILL)
            fill_tile(&job, step);
        else
            renderers[!!bits][s->sample_size - 1][plane->nb_samples - 1](&job);
    }
}

void ff_remap_slice(const RemapContext *s, AVFrame *out, const AVFrame *in,
                    int jobnr, int nb_jobs)
{
    for (int i = 0; i < FF_ARRAY_ELEMS(s->map.grids); i++) {
        const RemapGrid *grid = &s->map.grids[i];
        const int start = ff_slice_pos(grid->tiles_y, jobnr,     nb_jobs);
        const int end   = ff_slice_pos(grid->tiles_y, jobnr + 1, nb_jobs);

        for (int y = start; y < end; y++)
            for (int x = 0; x < grid->tiles_x; x++)
                render_tile(s, out, in, i, x, y);
    }
}
