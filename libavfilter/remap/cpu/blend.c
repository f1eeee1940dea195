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

#include "libavutil/common.h"
#include "libavutil/intmath.h"
#include "libavutil/mem.h"

#include "libavfilter/filters.h"

#include "blend.h"
#include "floats.h"
#include "pixel.h"

static int has_dsp(const RemapBlender *b, const RemapPlane *plane, const RemapRectangle *r)
{
    return b->plan->work.sample_size == 1 && plane->nb_samples != 3 && r->w == REMAP_TILE_W;
}

static void amplify(const RemapBlender *b, const RemapPlane *plane, const RemapRectangle *r, int gain)
{
    const RemapFormat *f = &b->plan->work;
    const int n = plane->nb_samples, size = f->sample_size;
    int16_t factors[2][4];

    if (has_dsp(b, plane, r)) {
        for (int i = 0; i < 4; i++) {
            factors[0][i] = FFMAX(plane->blacks[i % n], 0);
            factors[1][i] = plane->blacks[i % n] < 0 ? REMAP_GAIN_ONE : gain;
        }
        b->dsp->amplify(r->data, r->linesize, factors[0], r->w * n, r->h);
        return;
    }

    for (int y = 0; y < r->h; y++) {
        uint8_t *row = r->data + y * r->linesize;

        for (int c = 0; c < n; c++) {
            for (int i = c; plane->blacks[c] >= 0 && i < r->w * n; i += n) {
                if (f->is_float) {
                    remap_put_float(row, i, size, remap_get_float(row, i, size) * gain / REMAP_GAIN_ONE);
                } else {
                    const int value = remap_get_sample(row, i, size) >> f->shift;

                    remap_put_sample(row, i, size, remap_amplify(value, plane->blacks[c], gain, f->depth) << f->shift);
                }
            }
        }
    }
}

/** As in floats.h, what has no weight has no effect. */
static void lay_float_over(uint8_t *dst, const uint8_t *src, int i, int size, int opacity)
{
    const float share = (float)opacity / REMAP_OPAQUE;

    if (opacity == REMAP_OPAQUE)
        memcpy(dst + i * size, src + i * size, size);
    else if (opacity)
        remap_put_float(dst, i, size, remap_get_float(dst, i, size) * (1 - share) + remap_get_float(src, i, size) * share);
}

/** @param src rows of REMAP_TILE_W pixels */
static void lay_over(const RemapBlender *b, const RemapPlane *plane, const RemapRectangle *r, const uint8_t *src,
                     const uint8_t *opacities)
{
    const RemapFormat *f = &b->plan->work;
    const int n = plane->nb_samples, size = f->sample_size, shift = f->shift;

    if (has_dsp(b, plane, r)) {
        b->dsp->lay_over[n / 2](r->data, r->linesize, src, opacities, r->h);
        return;
    }

    for (int y = 0; y < r->h; y++, src += REMAP_TILE_W * n * size, opacities += REMAP_TILE_W) {
        uint8_t *dst = r->data + y * r->linesize;

        for (int x = 0, i = 0; x < r->w; x++) {
            for (int c = 0; c < n; c++, i++) {
                if (f->is_float)
                    lay_float_over(dst, src, i, size, opacities[x]);
                else
                    remap_put_sample(dst, i, size, remap_lay_over(remap_get_sample(dst, i, size) >> shift,
                                                                  remap_get_sample(src, i, size) >> shift,
                                                                  opacities[x]) << shift);
            }
        }
    }
}

/** @param targets have rows of REMAP_TILE_W pixels, if the plan is widened */
static void render_layer(RemapBlender *b, int layer, const RemapRectangle *targets, int column, int row)
{
    const RemapPlan *plan = b->plan;
    const RemapGrid *grid = &plan->layers[layer].map.grids[b->grid];
    RemapCPUPlane *planes = b->planes[layer];
    const RemapTile *tiles   = (const RemapTile *)planes->sampling.map + grid->first_tile;
    const RemapTileView view = remap_view_tile(planes->sampling.map, tiles, grid->w, grid->h, column, row);
    RemapFootprint footprint;
    uint8_t *dsts[4];

    for (int p = 0; p < b->nb_planes; p++) {
        dsts[p]                = targets[p].data;
        planes[p].dst          = plan->is_widened ? b->narrow[p] : targets[p].data;
        planes[p].dst_linesize = targets[p].linesize >> plan->is_widened;
    }
    if (plan->may_shrink && b->shrinker.planes != planes)
        ff_remap_shrinker_init(&b->shrinker, planes, b->nb_planes, &plan->format, b->dsp, b->scratch);

    /* Averages are widened once they are rounded. */
    if (plan->is_widened && plan->method != REMAP_INTERP_NEAR && view.tile->type != REMAP_TILE_FILL &&
        !(plan->may_shrink && remap_find_footprint(&footprint, &view))) {
        ff_remap_prefetch_source(planes, b->nb_planes, grid, view.tile - tiles);
        ff_remap_render_wide_tile(planes, b->nb_planes, b->dsp, view.tile, dsts, view.size[0], view.size[1]);
    } else {
        ff_remap_draw_tile(planes, b->nb_planes, b->dsp, plan->may_shrink ? &b->shrinker : NULL, grid, column, row, 0, 0);
        for (int p = 0; plan->is_widened && p < b->nb_planes; p++)
            b->dsp->widen((uint16_t *)dsts[p], b->narrow[p], view.size[1] * planes[p].dst_linesize);
    }
    for (int p = 0; b->gains[layer] != REMAP_GAIN_ONE && p < b->nb_planes; p++)
        amplify(b, b->formats[p], &targets[p], b->gains[layer]);
}

static RemapMixTile find_mix_tile(const RemapBlender *b, int column, int row)
{
    const RemapPlan *plan = b->plan;
    const RemapMap *map   = &plan->layers->map;
    const int index       = row * map->grids[b->grid].tiles_x + column;
    int is_fill;

    if (plan->is_mixed)
        return ((const RemapMixTile *)plan->mix.data)[plan->mix.first_tiles[b->grid] + index];
    is_fill = ((const RemapTile *)map->data)[map->grids[b->grid].first_tile + index].type == REMAP_TILE_FILL;
    return (RemapMixTile){ .layers = !is_fill, .has_fill = is_fill };
}

int ff_remap_is_fill(const RemapBlender *b, int column, int row)
{
    return !find_mix_tile(b, column, row).layers;
}

void ff_remap_blend_tile(RemapBlender *b, const RemapRectangle *targets, int column, int row)
{
    const RemapMixTile tile = find_mix_tile(b, column, row);
    unsigned layers = tile.layers, offset = tile.offset;
    RemapRectangle spares[4];

    for (int p = 0; p < b->nb_planes; p++) {
        const RemapRectangle *r = &targets[p];
        const int step          = b->formats[p]->nb_samples * b->plan->work.sample_size;

        spares[p] = (RemapRectangle){ .data = b->spare[p], .linesize = REMAP_TILE_W * step, .w = r->w, .h = r->h };
        if (!tile.has_fill)
            continue;
        memcpy(r->data, &b->formats[p]->fill, step);
        av_memcpy_backptr(r->data + step, step, (r->w - 1) * step);
        for (int i = 1; i < r->h; i++)
            memcpy(r->data + i * r->linesize, r->data, r->w * step);
    }
    if (!tile.has_fill) {
        render_layer(b, ff_ctz(layers), targets, column, row);
        layers &= layers - 1;
    }
    for (; layers; layers &= layers - 1, offset += REMAP_OPACITY_SIZE) {
        render_layer(b, ff_ctz(layers), spares, column, row);
        for (int p = 0; p < b->nb_planes; p++)
            lay_over(b, b->formats[p], &targets[p], b->spare[p], b->plan->mix.data + offset);
    }
}

void ff_remap_blender_init(RemapBlender *b, const RemapCPUFrame *job, int group, int grid)
{
    const RemapPlan *plan = job->plan;

    b->plan            = plan;
    b->dsp             = job->dsp;
    b->scratch         = job->scratch;
    b->grid            = grid;
    b->nb_planes       = 0;
    b->shrinker.planes = NULL;
    for (int p = 0; p < plan->work.nb_planes; p++)
        if (plan->work.planes[p].grid == group)
            b->formats[b->nb_planes++] = &plan->work.planes[p];

    for (int i = 0; i < plan->nb_layers; i++) {
        const RemapLayer *layer = &plan->layers[i];

        if (!(plan->present >> i & 1))
            continue;
        b->gains[i] = remap_round_gain(job->gains[i]);
        ff_remap_init_planes(b->planes[i], plan, layer, b->dsp, job->out, job->inputs[layer->input], group);
        /* What is rendered is read back. */
        for (int p = 0; p < b->nb_planes; p++)
            b->planes[i][p].streamed = 0;
    }
}

void ff_remap_blend_slice(const RemapCPUFrame *job, int jobnr, int nb_jobs)
{
    const RemapPlan *plan = job->plan;
    RemapBlender b;

    for (int g = 0; g < 2 && plan->layers->map.grids[g].w; g++) {
        const RemapGrid *grid = &plan->layers->map.grids[g];
        const int start = ff_slice_pos(grid->tiles_y, jobnr, nb_jobs), end = ff_slice_pos(grid->tiles_y, jobnr + 1, nb_jobs);
        RemapCPUPlane output[4];

        ff_remap_blender_init(&b, job, g, g);
        memcpy(output, b.planes[ff_ctz(plan->present)], b.nb_planes * sizeof(*output));

        for (int row = start; row < end; row++) {
            for (int column = 0; column < grid->tiles_x; column++) {
                const int x = column * REMAP_TILE_W, y = row * REMAP_TILE_H;
                RemapRectangle targets[4];

                for (int p = 0; p < b.nb_planes; p++)
                    targets[p] = (RemapRectangle){
                        .data     = output[p].dst + y * output[p].dst_linesize + x * output[p].step,
                        .linesize = output[p].dst_linesize,
                        .w        = FFMIN(grid->w - x, REMAP_TILE_W),
                        .h        = FFMIN(grid->h - y, REMAP_TILE_H),
                    };
                if (row + 1 < end)
                    ff_remap_prefetch_output(output, b.nb_planes, grid, row + 1, column);
                ff_remap_blend_tile(&b, targets, column, row);
            }
        }
    }
}
