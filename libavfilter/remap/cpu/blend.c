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

#include "libavutil/intmath.h"
#include "libavutil/mem.h"

#include "blend.h"

/** @param p the index of a plane in the group, here and below */
static const RemapPlane *find_plane(const RemapBlendContext *b, int p)
{
    return &b->plan->work.planes[b->group->planes[p].index];
}

static int has_dsp(const RemapBlendContext *b, const RemapRectangle *r, int p)
{
    return b->plan->work.sample_size == 1 && find_plane(b, p)->nb_samples != 3 &&
           r->w == REMAP_TILE_W;
}

/** @param layer_tones by component */
static void amplify(const RemapBlendContext *b, const RemapRectangle *r, int p,
                    const RemapTone *layer_tones)
{
    const RemapFormat *f    = &b->plan->work;
    const RemapPlane *plane = find_plane(b, p);
    const int *blacks       = plane->blacks;
    const int n = plane->nb_samples, size = f->sample_size;
    int is_neutral = 1;
    RemapTone tones[4];
    int16_t factors[4][4];

    for (int c = 0; c < n; c++) {
        tones[c]    = blacks[c] < 0 ? remap_plain_tone(REMAP_GAIN_ONE)
                                    : layer_tones[plane->components[c]];
        is_neutral &= remap_is_neutral(tones[c]);
    }
    if (is_neutral)
        return;

    if (has_dsp(b, r, p)) {
        for (int i = 0; i < 4; i++) {
            const int c = i & (n - 1);

            factors[0][i] = FFMAX(blacks[c], 0);
            factors[1][i] = tones[c].gain;
            factors[2][i] = FFMIN(tones[c].knee, 255);
            factors[3][i] = tones[c].slope;
        }
        b->dsp->amplify(r->data[p], r->linesize[p], factors[0], r->w * n, r->h);
        return;
    }

    for (int y = 0; y < r->h; y++) {
        uint8_t *row = r->data[p] + y * r->linesize[p];

        for (int c = 0; c < n; c++) {
            for (int i = c; blacks[c] >= 0 && i < r->w * n; i += n) {
                if (f->is_float) {
                    const float value = remap_get_float(row, i, size);

                    remap_put_float(row, i, size, value * tones[c].gain / REMAP_GAIN_ONE);
                } else {
                    const int value = remap_get_sample(row, i, size) >> f->shift;
                    const int shown = remap_amplify(value, blacks[c], tones[c], f->depth);

                    remap_put_sample(row, i, size, shown << f->shift);
                }
            }
        }
    }
}

/** What has no weight has no effect, even if it is infinite or NaN. */
static void lay_float_over(uint8_t *dst, const uint8_t *src, int i, int size, int opacity)
{
    const float share = (float)opacity / REMAP_OPAQUE;

    if (opacity == REMAP_OPAQUE)
        memcpy(dst + i * size, src + i * size, size);
    else if (opacity)
        remap_put_float(dst, i, size, remap_get_float(dst, i, size) * (1 - share) +
                                      remap_get_float(src, i, size) * share);
}

/** Lay the spare tile over a rectangle. */
static void lay_over(const RemapBlendContext *b, const RemapRectangle *r, int p,
                     const uint8_t *opacities)
{
    const RemapFormat *f = &b->plan->work;
    const uint8_t *src   = b->spare[p];
    const int n = find_plane(b, p)->nb_samples, size = f->sample_size, shift = f->shift;

    if (has_dsp(b, r, p)) {
        b->dsp->lay_over[n / 2](r->data[p], r->linesize[p], src, opacities, r->h);
        return;
    }

    for (int y = 0; y < r->h; y++, src += REMAP_TILE_W * n * size, opacities += REMAP_TILE_W) {
        uint8_t *dst = r->data[p] + y * r->linesize[p];

        for (int x = 0, i = 0; x < r->w; x++) {
            for (int c = 0; c < n; c++, i++) {
                if (f->is_float)
                    lay_float_over(dst, src, i, size, opacities[x]);
                else
                    remap_put_sample(dst, i, size,
                                     remap_lay_over(remap_get_sample(dst, i, size) >> shift,
                                                    remap_get_sample(src, i, size) >> shift,
                                                    opacities[x]) << shift);
            }
        }
    }
}

/** @param dst has rows of REMAP_TILE_W pixels */
static void draw_widened(RemapBlendContext *b, int layer, const RemapRectangle *dst,
                         int column, int row)
{
    RemapPlaneGroup *g    = &b->layers[layer];
    const RemapTile *tile = &g->tiles[row * g->grid->tiles_x + column];
    RemapRectangle narrow;
    RemapFootprint footprint;
    RemapTileView view;

    /* Averages are widened once they are rounded. */
    if (b->plan->method != REMAP_INTERP_NEAR && tile->type != REMAP_TILE_FILL &&
        !remap_tile_shrinks(&view, &footprint, g, column, row)) {
        ff_remap_draw_tile(&b->wide[layer], dst, column, row);
        return;
    }
    narrow = *dst;
    for (int p = 0; p < g->nb_planes; p++) {
        narrow.data[p]      = b->narrow[p];
        narrow.linesize[p] /= 2;
    }
    ff_remap_draw_tile(g, &narrow, column, row);
    for (int p = 0; p < g->nb_planes; p++)
        b->dsp->widen((uint16_t *)dst->data[p], narrow.data[p], dst->h * narrow.linesize[p]);
}

static void draw_layer(RemapBlendContext *b, int layer, const RemapRectangle *dst,
                       int column, int row)
{
    if (b->plan->is_widened)
        draw_widened(b, layer, dst, column, row);
    else
        ff_remap_draw_tile(&b->layers[layer], dst, column, row);
    for (int p = 0; b->amplified >> layer & 1 && p < b->group->nb_planes; p++)
        amplify(b, dst, p, b->match->tones[layer]);
}

static RemapMixTile find_mix_tile(const RemapBlendContext *b, int column, int row)
{
    const RemapMix *mix = &b->plan->mix;
    const int index     = row * b->group->grid->tiles_x + column;
    int is_fill;

    if (b->plan->is_mixed)
        return ((const RemapMixTile *)mix->data)[mix->first_tiles[b->grid] + index];
    is_fill = b->group->tiles[index].type == REMAP_TILE_FILL;
    return (RemapMixTile){ .layers = !is_fill, .has_fill = is_fill };
}

int ff_remap_is_fill(const RemapBlendContext *b, int column, int row)
{
    return !find_mix_tile(b, column, row).layers;
}

void ff_remap_blend_tile(void *opaque, const RemapRectangle *dst, int column, int row)
{
    RemapBlendContext *b    = opaque;
    const RemapMixTile tile = find_mix_tile(b, column, row);
    unsigned layers = tile.layers, offset = tile.offset;
    RemapRectangle spare = { .w = dst->w, .h = dst->h };

    for (int p = 0; p < b->group->nb_planes; p++) {
        const int step = find_plane(b, p)->nb_samples * b->plan->work.sample_size;

        spare.data[p]     = b->spare[p];
        spare.linesize[p] = REMAP_TILE_W * step;
        if (!tile.has_fill)
            continue;
        memcpy(dst->data[p], &find_plane(b, p)->fill, step);
        av_memcpy_backptr(dst->data[p] + step, step, (dst->w - 1) * step);
        for (int y = 1; y < dst->h; y++)
            memcpy(dst->data[p] + y * dst->linesize[p], dst->data[p], dst->w * step);
    }
    if (!tile.has_fill) {
        draw_layer(b, ff_ctz(layers), dst, column, row);
        layers &= layers - 1;
    }
    for (; layers; layers &= layers - 1, offset += REMAP_OPACITY_SIZE) {
        draw_layer(b, ff_ctz(layers), &spare, column, row);
        for (int p = 0; p < b->group->nb_planes; p++)
            lay_over(b, dst, p, b->plan->mix.data + offset);
    }
}

static av_always_inline void widen_edge(const RemapCPUPlane *p, uint8_t *dst, const RemapTile *tile,
                                        int y, uint32_t mask, int border, int n, int taps)
{
    uint8_t src[REMAP_MAX_TAPS * REMAP_MAX_TAPS * 2];

    for (; mask; mask &= mask - 1) {
        const int x = ff_ctz(mask);
        int pos[2];

        if (remap_gather(src, pos, p, tile, x, y, border, n, taps))
            remap_wide_pixel(dst + x * 2 * n, src, taps * n, pos[0], pos[1], &p->sampling, n, taps);
        else
            for (int i = 0; i < n; i++)
                remap_put_sample(dst, x * n + i, 2, p->fill[i] << 8);
    }
}

static void edge_wide(const RemapCPUPlane *p, uint8_t *dst, const RemapTile *tile,
                      int y, uint32_t mask, int border)
{
    /* The usual ones have versions of their own, in which the loops are unrolled. */
    if (p->sampling.nb_taps == 2 && p->step == 1)
        widen_edge(p, dst, tile, y, mask, border, 1, 2);
    else if (p->sampling.nb_taps == 2)
        widen_edge(p, dst, tile, y, mask, border, 2, 2);
    else
        widen_edge(p, dst, tile, y, mask, border, p->step, p->sampling.nb_taps);
}

/** Make a group that widens, for the tiles that are interpolated and not averaged. */
static void init_wide(RemapPlaneGroup *wide, const RemapPlaneGroup *g, const RemapBlendContext *b)
{
    *wide         = *g;
    wide->scratch = NULL;
    for (RemapCPUPlane *p = wide->planes; p < wide->planes + wide->nb_planes; p++) {
        p->dst_step = 2 * p->step;
        p->edge     = edge_wide;
        p->sample   = p->sample ? b->dsp->sample_wide[b->plan->method][p->step - 1] : NULL;
        p->boxed    = p->boxed  ? b->dsp->boxed_wide[b->plan->method][p->step - 1]  : NULL;
        p->level    = NULL;
        p->sloped   = NULL;
    }
}

void ff_remap_blend_init(RemapBlendContext *b, const RemapCPUFrame *frame, int group, int grid)
{
    const RemapPlan *plan = frame->plan;

    b->plan  = plan;
    b->dsp   = frame->color_dsp;
    b->grid  = grid;
    b->group = &b->layers[ff_ctz(plan->present)];
    b->match = frame->match;

    b->amplified = 0;
    for (int i = 0; i < plan->nb_layers; i++) {
        if (!(plan->present >> i & 1))
            continue;
        for (int c = 0; plan->is_mixed && c < 3; c++)
            b->amplified |= !remap_is_neutral(b->match->tones[i][c]) << i;
        ff_remap_init_group(&b->layers[i], frame, &plan->layers[i], group, grid);
        if (plan->is_widened)
            init_wide(&b->wide[i], &b->layers[i], b);
    }
}

void ff_remap_blend_slice(const RemapCPUFrame *frame, int jobnr, int nb_jobs)
{
    RemapBlendContext b;

    for (int grid = 0; grid <= frame->plan->format.planes[1].grid; grid++) {
        ff_remap_blend_init(&b, frame, grid, grid);
        ff_remap_draw_slice(frame, b.group, ff_remap_blend_tile, &b, jobnr, nb_jobs);
    }
}
