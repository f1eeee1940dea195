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
    int (*pos)[REMAP_TILE_W][2];
    int w, h;

    uint8_t *dst;
    const uint8_t *src;
    ptrdiff_t dst_linesize, src_linesize;
    int src_w, src_h;
    int depth, shift, border;
    const uint8_t *map;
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

static av_always_inline const uint8_t *tap(const Job *job, int x, int y, int step, int inside)
{
    return inside || (x | y) >= 0 ? job->src + y * job->src_linesize + (ptrdiff_t)x * step
                                  : (const uint8_t *)job->fill;
}

static av_always_inline void convolve(const Job *job, uint8_t *dst, const int *xs, const int *ys,
                                      const int pos[2], int size, int nb_samples, int taps, int inside)
{
    const int16_t *across = remap_weights(job->map, pos[0]), *down = remap_weights(job->map, pos[1]);
    const int depth = size == 1 ? 8 : job->depth, shift = size == 1 ? 0 : job->shift;

    for (int i = 0; i < nb_samples; i++) {
        int sum = 0;

        for (int y = 0; y < taps; y++) {
            int row = 0;

            /* The mask keeps stray high bits from overflowing the sums. */
            for (int x = 0; x < taps; x++)
                row += across[x] * (int)(get_sample(tap(job, xs[x], ys[y], size * nb_samples, inside),
                                                    i, size) >> shift & ((1 << depth) - 1));
            sum += down[y] * remap_round_row(row, depth);
        }
        put_sample(dst, i, size, remap_round_sample(sum, depth) << shift);
    }
}

static av_always_inline void render(const Job *shared, int size, int nb_samples, int taps, int inside)
{
    /* A copy that the stores cannot alias. */
    const Job local = *shared, *job = &local;
    const int step = size * nb_samples, bits = taps > 1 ? REMAP_FRAC_BITS : 0;
    const int left = job->tile->origin[0] - (taps - 1) / 2, top = job->tile->origin[1] - (taps - 1) / 2;

    for (int y = 0; y < job->h; y++) {
        uint8_t *dst = job->dst + y * job->dst_linesize;

        for (int x = 0; x < job->w; x++, dst += step) {
            const int pos[2] = { job->pos[y][x][0], job->pos[y][x][1] };
            const int border = pos[0] == REMAP_OUTSIDE ? REMAP_BORDER_FILL : job->border;
            int xs[REMAP_MAX_TAPS], ys[REMAP_MAX_TAPS];

            for (int i = 0; i < taps; i++) {
                xs[i] = left + (pos[0] >> bits) + i;
                ys[i] = top  + (pos[1] >> bits) + i;
                if (!inside) {
                    xs[i] = remap_fold(xs[i], job->src_w, border);
                    ys[i] = remap_fold(ys[i], job->src_h, border);
                }
            }

#define SAMPLE(x, y) get_sample(tap(job, xs[x], ys[y], step, inside), i, size)
            if (taps == 1) {
                memcpy(dst, tap(job, xs[0], ys[0], step, inside), step);
            } else if (taps == 2) {
                for (int i = 0; i < nb_samples; i++)
                    put_sample(dst, i, size, remap_lerp(SAMPLE(0, 0), SAMPLE(1, 0), SAMPLE(0, 1), SAMPLE(1, 1),
                                                        pos[0], pos[1], size == 1 ? 0 : job->shift));
            } else {
                convolve(job, dst, xs, ys, pos, size, nb_samples, taps, inside);
            }
        }
    }
}

#define DEFINE_RENDER(name, size, nb_samples, taps)         \
static void name##_##size##x##nb_samples(const Job *job)    \
{                                                           \
    if (job->tile->inside)                                  \
        render(job, size, nb_samples, taps, 1);             \
    else                                                    \
        render(job, size, nb_samples, taps, 0);             \
}

#define DEFINE_RENDERS(name, taps)                                  \
    DEFINE_RENDER(name, 1, 1, taps) DEFINE_RENDER(name, 2, 1, taps) \
    DEFINE_RENDER(name, 1, 2, taps) DEFINE_RENDER(name, 2, 2, taps) \
    DEFINE_RENDER(name, 1, 3, taps) DEFINE_RENDER(name, 2, 3, taps) \
    DEFINE_RENDER(name, 1, 4, taps) DEFINE_RENDER(name, 2, 4, taps)

DEFINE_RENDERS(nearest, 1)
DEFINE_RENDERS(linear,  2)
DEFINE_RENDERS(cubic,   4)
DEFINE_RENDERS(lanczos, 8)

#define RENDERS(name) { { name##_1x1, name##_1x2, name##_1x3, name##_1x4 }, \
                        { name##_2x1, name##_2x2, name##_2x3, name##_2x4 } }

static void (*const renderers[][2][4])(const Job *job) = {
    [REMAP_INTERP_NEAR]    = RENDERS(nearest),
    [REMAP_INTERP_LINEAR]  = RENDERS(linear),
    [REMAP_INTERP_CUBIC]   = RENDERS(cubic),
    [REMAP_INTERP_LANCZOS] = RENDERS(lanczos),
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
    int pos[REMAP_TILE_H][REMAP_TILE_W][2];
    Job job = { .pos = pos, .map = s->map.data, .border = s->border, .depth = s->depth };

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
            renderers[s->method][s->sample_size - 1][plane->nb_samples - 1](&job);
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
