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

#include "config.h"

#include "libavutil/common.h"

#include "libavfilter/filters.h"

#include "convert.h"
#include "floats.h"
#include "pixel.h"

/** A tile of the output, or a run of tiles that are all fill. */
typedef struct Tile {
    int grid, column, row;
    int w, h;
    int is_fill;    ///< so that only its first row is worked out, up to REMAP_TILE_W pixels
} Tile;

static int is_needed(const RemapPlan *plan, int pass, int group)
{
    return remap_pass_grid(plan, pass, group) >= 0;
}

static int is_fill(RemapConverter *c, const RemapPlan *plan, int pass, int column, int row)
{
    for (int group = 0; group <= plan->format.planes[1].grid; group++)
        if (is_needed(plan, pass, group) && !ff_remap_is_fill(&c->blenders[group], column, row))
            return 0;
    return 1;
}

/** Render the planes of the source that a tile needs. */
static void render(RemapConverter *c, const RemapPlan *plan, const Tile *tile)
{
    for (int group = 0; group <= plan->format.planes[1].grid; group++) {
        RemapRectangle targets[4];
        int count = 0;

        if (!is_needed(plan, tile->grid, group))
            continue;
        for (int p = 0; p < plan->format.nb_planes; p++)
            if (plan->format.planes[p].grid == group)
                targets[count++] = (RemapRectangle){
                    c->rendered[p], REMAP_TILE_W * plan->work.sample_size * plan->work.planes[p].nb_samples,
                    FFMIN(tile->w, REMAP_TILE_W), tile->is_fill ? 1 : tile->h,
                };
        ff_remap_blend_tile(&c->blenders[group], targets, tile->column, tile->row);
    }
}

static void load(float *dst, const uint8_t *src, const RemapFormat *f, const RemapComponent *component,
                 const RemapDSPContext *dsp, int count)
{
    const int n = f->planes[component->plane].nb_samples, size = f->sample_size, step = n * size;

    if (f->is_float) {
        for (int i = 0; i < count; i++)
            dst[i] = remap_get_float(src, i * n + component->index, size);
    } else if (step == 1 || step == 2 || step == 4) {
        const int place = HAVE_BIGENDIAN ? n - 1 - component->index : component->index;

        dsp->unpack[step / 2](dst, src, 8 * size * place + f->shift, ((1 << 8 * size) - 1) >> f->shift, count);
    } else {
        for (int i = 0; i < count; i++)
            dst[i] = remap_get_sample(src, i * n + component->index, size) >> f->shift;
    }
}

/** @param pitch from one row of results to the next */
static av_always_inline void store_integers(uint8_t *dst, ptrdiff_t linesize, const int32_t *src, int pitch,
                                            int w, int h, int n, int size, int shift)
{
    for (int y = 0; y < h; y++, dst += linesize, src += pitch)
        for (int left = 0; left < w; left += REMAP_TILE_W)
            for (int x = 0, count = FFMIN(w - left, REMAP_TILE_W); x < count; x++)
                remap_put_sample(dst + left * n * size, x * n, size, src[x] << shift);
}

static void store_floats(uint8_t *dst, ptrdiff_t linesize, const float *src, int pitch, int w, int h, int size)
{
    for (int y = 0; y < h; y++, dst += linesize, src += pitch) {
        int x = 0;

        for (; size == 4 && x + REMAP_TILE_W <= w; x += REMAP_TILE_W)
            memcpy(dst + 4 * x, src, 4 * REMAP_TILE_W);
        for (; x < w; x++)
            remap_put_float(dst, x, size, src[x & (REMAP_TILE_W - 1)]);
    }
}

static uint8_t *find_target(const RemapCPUFrame *job, int plane, const Tile *tile)
{
    const RemapFormat *f = &job->plan->output;

    return job->out->data[plane] + tile->row * REMAP_TILE_H * (ptrdiff_t)job->out->linesize[plane] +
           tile->column * REMAP_TILE_W * f->planes[plane].nb_samples * f->sample_size;
}

/** A tile's rows are too many and too short for the processor to foresee. */
static void prefetch_target(const RemapCPUFrame *job, int plane, const Tile *tile)
{
    const RemapFormat *f = &job->plan->output;
    const uint8_t *dst   = find_target(job, plane, tile);

    for (int y = 0; y < tile->h; y++, dst += job->out->linesize[plane])
        remap_prefetch(dst, tile->w * f->planes[plane].nb_samples * f->sample_size);
}

static void store(const RemapConverter *c, const RemapCPUFrame *job, const RemapComponent *component, const Tile *tile)
{
    const RemapFormat *f     = &job->plan->output;
    const ptrdiff_t linesize = job->out->linesize[component->plane];
    const int n = f->planes[component->plane].nb_samples, size = f->sample_size;
    const int pitch = tile->is_fill ? 0 : REMAP_TILE_W, w = tile->w, h = tile->h;
    uint8_t *dst = find_target(job, component->plane, tile) + component->index * size;

    if (f->is_float) {
        store_floats(dst, linesize, c->result.f32, pitch, w, h, size);
    } else if (size == 2) {
        store_integers(dst, linesize, c->result.i32, pitch, w, h, n, 2, f->shift);
    } else {
        store_integers(dst, linesize, c->result.i32, pitch, w, h, n, 1, 0);
    }
}

/** @return a function that applies a formula and stores a component of the tile, or NULL */
static remap_write_func find_writer(const RemapCPUFrame *job, const RemapComponent *component, const Tile *tile)
{
    const RemapFormat *f = &job->plan->output;
    const int n          = f->planes[component->plane].nb_samples;

    if (tile->is_fill || tile->w < REMAP_TILE_W)
        return NULL;
    if (f->is_float)
        return job->dsp->write_floats[f->sample_size / 4];
    return f->sample_size == 1 ? job->dsp->write_bytes[n - 1] : NULL;
}

static void convert_tile(RemapConverter *c, const RemapCPUFrame *job, const Tile *tile)
{
    const RemapPlan *plan             = job->plan;
    const RemapConversion *conversion = &plan->conversion;
    const float *zeros                = c->components[4];
    const int count                   = (tile->is_fill ? 1 : tile->h) * REMAP_TILE_W;

    for (int p = 0; p < plan->output.nb_planes && !tile->is_fill; p++)
        if (plan->output.planes[p].grid == tile->grid)
            prefetch_target(job, p, tile);
    render(c, plan, tile);
    for (int i = 0; i < 3 + (conversion->targets[3].plane >= 0); i++)
        if (conversion->sources[i].plane >= 0 &&
            is_needed(plan, tile->grid, plan->format.planes[conversion->sources[i].plane].grid))
            load(c->components[i], c->rendered[conversion->sources[i].plane], &plan->work, &conversion->sources[i],
                 job->dsp, count);

    for (int i = 0; i < 4; i++) {
        const RemapComponent *target = &conversion->targets[i];
        const int is_plain           = conversion->is_plain || i == 3;
        const float *first           = c->components[is_plain ? i : 0];
        const float *second          = is_plain ? zeros : c->components[1];
        const float *third           = is_plain ? zeros : c->components[2];
        remap_write_func write;

        if (target->plane < 0 || plan->output.planes[target->plane].grid != tile->grid)
            continue;
        if ((write = find_writer(job, target, tile))) {
            write(find_target(job, target->plane, tile) + target->index, job->out->linesize[target->plane],
                  &conversion->formulas[i], first, second, third, tile->h);
            continue;
        }
        job->dsp->apply[!plan->output.is_float](&c->result, &conversion->formulas[i], first, second, third, count);
        store(c, job, target, tile);
    }
}

static void convert_row(RemapConverter *c, const RemapCPUFrame *job, int g, int row)
{
    const RemapGrid *grid = &job->plan->layers->map.grids[g];

    for (int column = 0, end = 1; column < grid->tiles_x; column = end++) {
        Tile tile = { .grid = g, .column = column, .row = row, .is_fill = is_fill(c, job->plan, g, column, row) };

        while (tile.is_fill && end < grid->tiles_x && is_fill(c, job->plan, g, end, row))
            end++;
        tile.w = FFMIN(grid->w, end * REMAP_TILE_W) - column * REMAP_TILE_W;
        tile.h = FFMIN(grid->h - row * REMAP_TILE_H, REMAP_TILE_H);
        convert_tile(c, job, &tile);
    }
}

void ff_remap_convert_slice(RemapConverter *c, const RemapCPUFrame *job, int jobnr, int nb_jobs)
{
    const RemapPlan *plan = job->plan;

    for (int g = 0; g <= plan->output.planes[1].grid; g++) {
        const RemapGrid *grid = &plan->layers->map.grids[g];

        for (int group = 0; group <= plan->format.planes[1].grid; group++)
            if (is_needed(plan, g, group))
                ff_remap_blender_init(&c->blenders[group], job, group, remap_pass_grid(plan, g, group));

        for (int row = ff_slice_pos(grid->tiles_y, jobnr, nb_jobs); row < ff_slice_pos(grid->tiles_y, jobnr + 1, nb_jobs); row++)
            convert_row(c, job, g, row);
    }
}
