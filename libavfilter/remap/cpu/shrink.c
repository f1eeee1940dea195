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
 * Average the pixels of a tile that shrinks, on the CPU. See plan/footprint.h and plan/piece.h.
 */

#include <limits.h>

#include "libavutil/intmath.h"

#include "libavfilter/remap/plan/point.h"

#include "tile.h"

/** A tile that is being averaged. */
typedef struct ShrinkContext {
    const RemapPlaneGroup *group;
    const RemapRectangle *dst;
    const RemapTileView *view;
    const RemapFootprint *footprint;
    const RemapCover *cover;
    int border;     ///< for subsamples, which never have the fill color
    int spans[2];   ///< how many subsamples have weight in a pixel
    int weights[2][REMAP_MAX_SPAN];
    int16_t short_weights[FFALIGN(REMAP_MAX_SPAN, 8)];  ///< those along x
} ShrinkContext;

/** Make a tile of h rows of a piece's subsamples, from (x, y) on. It may reach beyond them. */
static void cut_tile(RemapTile *tile, const RemapPiece *piece, const RemapCPUPlane *plane,
                     int x, int y, int h)
{
    *tile = (RemapTile){ .type = REMAP_TILE_SMOOTH, .inside = 1 };
    for (int c = 0; c < 2; c++) {
        unsigned *p = tile->poly[c];
        long long range[2];

        memcpy(p, piece->poly[c], sizeof(piece->poly[c]));
        remap_shift_poly(p, x, y);
        remap_bound_poly(range, p, REMAP_TILE_W, h);

        tile->origin[c] = piece->origin[c];
        if (range[1] - range[0] >= 1024 ||
            !remap_is_inside(range, piece->origin[c], plane->window.margin, plane->size[c])) {
            tile->inside = 0;
        } else {
            tile->origin[c] += range[0];
            p[REMAP_1]      -= (unsigned)range[0] << REMAP_POLY_BITS;
        }
    }
}

/**
 * Render the last few columns of a lattice, from x on, as rows. A tile has to be wide, but need
 * not be high.
 */
static void render_rest(const ShrinkContext *s, const RemapRectangle *lattice,
                        const RemapPiece *piece, int x)
{
    const RemapPlaneGroup *g = s->group;
    RemapRectangle rest      = { .h = lattice->w - x };
    RemapPiece turned        = *piece;

    for (int p = 0; p < g->nb_planes; p++) {
        rest.data[p]     = g->scratch->rests[p];
        rest.linesize[p] = REMAP_TILE_W * REMAP_MAX_STEP;
    }
    for (int c = 0; c < 2; c++) {
        FFSWAP(unsigned, turned.poly[c][REMAP_X], turned.poly[c][REMAP_Y]);
        FFSWAP(unsigned, turned.poly[c][REMAP_XX], turned.poly[c][REMAP_YY]);
    }
    for (int y = 0; y < lattice->h; y += REMAP_TILE_W) {
        const int h = FFMIN(lattice->h - y, REMAP_TILE_W);
        RemapTile tile;

        cut_tile(&tile, &turned, g->planes, y, x, rest.h);
        rest.w = tile.inside ? REMAP_TILE_W : h;
        ff_remap_render_tile(g, &rest, &tile, s->border);

        for (int p = 0; p < g->nb_planes; p++) {
            const ptrdiff_t linesize = lattice->linesize[p];
            const int step           = g->planes[p].step;

            for (int i = 0; i < rest.h * step; i++) {
                const uint8_t *src = rest.data[p] + i / step * rest.linesize[p] + i % step;
                uint8_t *dst       = lattice->data[p] + y * linesize + x * step + i;

                for (int j = 0; j < h; j++)
                    dst[j * linesize] = src[j * step];
            }
        }
    }
}

/** Render h rows of a lattice from (x, y) on, as wide as a tile. */
static void render_strip(const ShrinkContext *s, const RemapRectangle *lattice,
                         const RemapPiece *piece, int x, int y, int h)
{
    const RemapPlaneGroup *g = s->group;
    RemapRectangle dst;
    RemapTile tile;

    remap_crop_tile(&dst, lattice, g, x, y);
    cut_tile(&tile, piece, g->planes, x, y, h);
    dst.h = h;
    /* A whole tile is the fastest, unless its surplus is beyond the source. */
    if (tile.inside)
        dst.w = REMAP_TILE_W;

    if (h <= REMAP_TILE_H) {
        ff_remap_prefetch_source(g, &tile, h, 2);
        ff_remap_render_tile(g, &dst, &tile, s->border);
    } else if (ff_remap_render_tall(g, &dst, &tile)) {
        ff_remap_prefetch_source(g, &tile, h, 2);
    } else {
        for (int i = 0; i < h; i += REMAP_TILE_H)
            render_strip(s, lattice, piece, x, y + i, FFMIN(h - i, REMAP_TILE_H));
    }
}

static void render_lattice(const ShrinkContext *s, const RemapRectangle *lattice,
                           const RemapPiece *piece)
{
    const RemapCPUPlane *plane = s->group->planes;
    const int last = lattice->w % REMAP_TILE_W;
    const int w    = lattice->w - (last <= REMAP_MAX_REST ? last : 0);
    const int h    = plane->sloped && !plane->boxed ? REMAP_SLOPED_H : REMAP_TILE_H;

    for (int y = 0; y < lattice->h; y += h)
        for (int x = 0; x < w; x += REMAP_TILE_W)
            render_strip(s, lattice, piece, x, y, FFMIN(lattice->h - y, h));
    if (w < lattice->w)
        render_rest(s, lattice, piece, w);
}

static av_always_inline void pick_averages(uint8_t *dst, const uint32_t *sums, int w, int density,
                                           int n, int size, int shift)
{
    for (int x = 0; x < w; x++, sums += density * n)
        for (int i = 0; i < n; i++)
            remap_put_sample(dst, x * n + i, size, remap_round_average(sums[i], shift));
}

/**
 * Average a row of w pixels that have n samples each.
 *
 * @param src the first subsample that has weight in the first pixel
 */
static void average_integers(const ShrinkContext *s, uint8_t *dst, const uint8_t *src,
                             ptrdiff_t linesize, int w, int n)
{
    const RemapPlaneGroup *g = s->group;
    const int density = s->footprint->density[0], last = (w - 1) * density;
    const int size    = g->format->sample_size;
    uint32_t *down = g->scratch->sums[0], *across = g->scratch->sums[1];

    /* Averaging at every subsample, and not only at the pixels, lets that be done in runs. */
    g->dsp->weigh[size - 1](down, src, linesize, s->weights[1], s->spans[1],
                            FFALIGN((last + s->spans[0]) * n, REMAP_WEIGH_STEP));
    g->dsp->weigh[2](across, (const uint8_t *)down, n * sizeof(*down), s->weights[0], s->spans[0],
                     FFALIGN((last + 1) * n, REMAP_WEIGH_STEP));

    if (size == 2)
        pick_averages(dst, across, w, density, n, 2, g->format->shift);
    else
        pick_averages(dst, across, w, density, n, 1, 0);
}

/** The same for h rows of bytes, which the DSP functions can write without going beyond them. */
static void average_bytes(const ShrinkContext *s, uint8_t *dst, ptrdiff_t dst_linesize,
                          const uint8_t *src, ptrdiff_t linesize, int w, int h, int n)
{
    const RemapDSPContext *dsp = s->group->dsp;
    const int *density = s->footprint->density, step = density[0] * n;
    const int pitch    = FFALIGN((w - 1) * step + s->spans[0] * n, 32);
    int16_t *down      = s->group->scratch->byte_sums;

    /* All rows come first. A load would stall on sums that two stores have just written. */
    for (int y = 0; y < h; y++)
        dsp->weigh_bytes(down + y * pitch, src + y * density[1] * linesize, linesize,
                         s->weights[1], s->spans[1], pitch);
    for (int y = 0; y < h; y++)
        dsp->decimate[n / 2](dst + y * dst_linesize, down + y * pitch, step * sizeof(*down),
                             s->short_weights, s->spans[0], w * n);
}

/** The same for floats. A subsample without weight has no effect, even if it is NaN. */
static void average_floats(const ShrinkContext *s, uint8_t *dst, const uint8_t *src,
                           ptrdiff_t linesize, int w, int n)
{
    const int size = s->group->format->sample_size;

    for (int i = 0; i < w * n; i++) {
        const int first = i / n * s->footprint->density[0] * n + i % n;
        double sum = 0;

        for (int y = 0; y < s->spans[1]; y++) {
            for (int x = 0; x < s->spans[0]; x++) {
                const double weight = s->weights[0][x] * s->weights[1][y];

                if (weight)
                    sum += weight * remap_get_float(src + y * linesize, first + x * n, size);
            }
        }
        remap_put_float(dst, i, size, sum / (1 << 2 * REMAP_SPAN_BITS));
    }
}

/** Find the pixel (x, y) of the tile, in the group's plane p. */
static uint8_t *find_pixel(const ShrinkContext *s, int p, int x, int y)
{
    return s->dst->data[p] + y * s->dst->linesize[p] + x * s->group->planes[p].step;
}

static void average_plane(const ShrinkContext *s, const RemapPiece *piece, int p,
                          const uint8_t *src, ptrdiff_t linesize)
{
    const RemapFormat *f = s->group->format;
    const int *density   = s->footprint->density;
    const int n = s->group->planes[p].sampling.nb_samples, w = piece->size[0];
    remap_average_func *average = s->group->dsp->average[n - 1];
    uint8_t *dst = find_pixel(s, p, piece->start[0], piece->start[1]);

    if (average && f->sample_size == 1 && density[0] <= REMAP_AVERAGE_DENSITY) {
        const RemapAverageWeights weights = {
            .across  = s->short_weights,
            .down    = s->weights[1],
            .density = { density[0], density[1] },
            .spans   = { s->spans[0], s->spans[1] },
        };

        average(dst, s->dst->linesize[p], src, linesize, &weights, w * n, piece->size[1]);
        return;
    }
    if (f->sample_size == 1 && n != 3 && w * n % 8 == 0) {
        average_bytes(s, dst, s->dst->linesize[p], src, linesize, w, piece->size[1], n);
        return;
    }
    for (int y = 0; y < piece->size[1]; y++) {
        uint8_t *row         = dst + y * s->dst->linesize[p];
        const uint8_t *first = src + y * density[1] * linesize;

        if (f->is_float)
            average_floats(s, row, first, linesize, w, n);
        else
            average_integers(s, row, first, linesize, w, n);
    }
}

static void render_piece(const ShrinkContext *s, const RemapPiece *piece)
{
    const RemapPlaneGroup *g = s->group;
    uint8_t *room            = g->scratch->lattices;
    RemapRectangle lattice   = {
        .w = (piece->size[0] - 1) * s->footprint->density[0] + s->spans[0],
        .h = (piece->size[1] - 1) * s->footprint->density[1] + s->spans[1],
    };

    for (int p = 0; p < g->nb_planes; p++) {
        lattice.data[p]     = room;
        lattice.linesize[p] = FFALIGN(lattice.w, REMAP_TILE_W) * g->planes[p].step;
        room               += lattice.h * lattice.linesize[p];
    }
    render_lattice(s, &lattice, piece);
    for (int p = 0; p < g->nb_planes; p++)
        average_plane(s, piece, p, lattice.data[p], lattice.linesize[p]);
}

/** Render a piece of one pixel whose footprint is vast. */
static void render_passes(const ShrinkContext *s, RemapPiece *lone)
{
    const RemapPlaneGroup *g = s->group;
    uint8_t *pixels[4];
    double sums[4][4] = { { 0 } };
    int passes[2];

    for (int p = 0; p < g->nb_planes; p++)
        pixels[p] = find_pixel(s, p, lone->start[0], lone->start[1]);
    remap_count_passes(passes, lone, s->footprint);
    for (int pass = 0; pass < passes[0] * passes[1]; pass++) {
        remap_start_pass(lone, passes, pass);
        render_piece(s, lone);
        ff_remap_add_pixels(sums, pixels, g);
    }
    ff_remap_put_means(pixels, sums, passes[0] * passes[1], g);
}

/** @param lost from remap_find_coverage() */
static void blend_with_fill(const ShrinkContext *s, int x, int y, const int lost[2])
{
    const RemapFormat *f = s->group->format;
    const int size       = f->sample_size;

    for (int p = 0; p < s->group->nb_planes; p++) {
        const RemapCPUPlane *plane = &s->group->planes[p];
        uint8_t *dst               = find_pixel(s, p, x, y);

        for (int i = 0; i < plane->sampling.nb_samples; i++) {
            if (plane->unblended >> i & 1)
                continue;
            if (f->is_float) {
                const float kept = (1 - (float)lost[0] / REMAP_FRAC_ONE) *
                                   (1 - (float)lost[1] / REMAP_FRAC_ONE);

                remap_put_float(dst, i, size, kept * remap_get_float(dst, i, size) +
                                              (1 - kept) * remap_get_float(plane->fill, i, size));
            } else {
                const unsigned own  = remap_get_sample(dst, i, size);
                const unsigned fill = remap_get_sample(plane->fill, i, size);

                remap_put_sample(dst, i, size,
                                 remap_lerp(own, fill, fill, fill, lost[0], lost[1], f->shift));
            }
        }
    }
}

/** Give the fill color to the pixels of a row that have their bit set. */
static void fill_row(const ShrinkContext *s, int y, uint64_t mask)
{
    const RemapPlaneGroup *g = s->group;

    while (mask) {
        const int x = ff_ctzll(mask);
        const int n = ff_ctzll(~(mask >> x));

        for (int p = 0; p < g->nb_planes; p++)
            memcpy(find_pixel(s, p, x, y), g->planes[p].fill, n * g->planes[p].step);
        mask &= UINT64_MAX << (x + n);
    }
}

/** Count the pixels in a piece's row that have no position, in a tile that is not raw. */
static int count_unknown(const ShrinkContext *s, const RemapPiece *piece, int y)
{
    const RemapTile *tile = s->view->tile;
    const int8_t *deltas;
    int count = 0;

    if (tile->type != REMAP_TILE_DELTA)
        return 0;
    deltas = (const int8_t *)s->view->map + tile->offset + 2 * y * REMAP_TILE_W;
    for (int x = piece->start[0]; x < piece->start[0] + piece->size[0]; x++)
        count += deltas[2 * x] == REMAP_DELTA_OUTSIDE;
    return count;
}

/** A quick test that a piece's row keeps away from the source's edges. The tile is not raw. */
static int is_row_inside(const ShrinkContext *s, const RemapPiece *piece, int y)
{
    const RemapTile *tile = s->view->tile;
    const int64_t w       = piece->size[0] - 1;

    for (int c = 0; c < 2; c++) {
        int64_t slope, bend, low, high;
        unsigned p[REMAP_NB_TERMS];

        memcpy(p, tile->poly[c], sizeof(p));
        remap_shift_poly(p, piece->start[0], y);
        slope = (int)p[REMAP_X] * w;
        bend  = (int)p[REMAP_XX] * w * w;
        low   = (int)p[REMAP_1] + FFMIN(slope, 0) + FFMIN(bend, 0);
        high  = (int)p[REMAP_1] + FFMAX(slope, 0) + FFMAX(bend, 0);
        /* A correction is less than a pixel. */
        if (low < INT_MIN || high > INT_MAX || tile->origin[c] + (low >> REMAP_POLY_BITS) < 1 ||
            tile->origin[c] + (high >> REMAP_POLY_BITS) + 2 >= s->group->planes->size[c])
            return 0;
    }
    return 1;
}

/** A quick test that remap_piece_holds() for all of a row, which is inside and has data. */
static av_always_inline int holds_for_row(const ShrinkContext *s, const RemapPiece *piece,
                                          int y, int type)
{
    const RemapFootprint *f = s->footprint;
    const RemapTile *tile   = s->view->tile;
    const uint8_t *data     = s->view->map + tile->offset;
    const int first         = 2 * (y * REMAP_TILE_W + piece->start[0]);
    const int tolerance     = remap_piece_tolerance(f);
    unsigned worst = 0;

    for (int c = 0; c < 2; c++) {
        const int apart = (tile->origin[c] - piece->origin[c]) * REMAP_FRAC_ONE + tolerance;
        unsigned excess[REMAP_NB_TERMS], value, slope, bend;

        remap_subtract_piece(excess, tile, piece, f, c);
        remap_shift_poly(excess, piece->start[0], y);
        value = excess[REMAP_1];
        bend  = excess[REMAP_XX];
        slope = excess[REMAP_X] + bend;

        for (int i = first + c; i < first + 2 * piece->size[0]; i += 2) {
            const int stored = type == REMAP_TILE_RAW ? ((const int *)data)[i] : (int8_t)data[i];
            const int miss   = stored + ((int)value >> (REMAP_POLY_BITS - REMAP_FRAC_BITS));

            worst  = FFMAX(worst, (unsigned)(apart + miss));
            value += slope;
            slope += 2 * bend;
        }
    }
    /* Rounding the two positions one by one may add 1. */
    return worst < 2 * tolerance;
}

static int is_covered(const RemapCover *cover, int x, int y)
{
    const int index = y * REMAP_TILE_W + x;

    for (int i = 0; i < cover->nb_above; i++)
        if (cover->above[i * REMAP_OPACITY_SIZE + index] == REMAP_OPAQUE)
            return 1;
    return cover->own && !cover->own[index];
}

/** What a pixel is taken from. */
enum PixelSource {
    FROM_FILL,
    FROM_PIECE,
    FROM_LONE_PIECE,
};

/** @param piece NULL if it has no quadratic */
static av_always_inline enum PixelSource find_source(const ShrinkContext *s,
                                                     const RemapPiece *piece, int x, int y,
                                                     int pos[2], int lost[2])
{
    const int *size = s->group->planes->size;

    /* Any value will do for a pixel that is covered, and its footprint may be of any size. */
    if (is_covered(s->cover, x, y) || !remap_look_up(pos, s->view, x, y))
        return FROM_FILL;
    if (!remap_find_coverage(lost, pos, size[0], size[1], s->group->map->geometry.border))
        return FROM_FILL;
    if (piece && remap_piece_holds(piece, s->view, s->footprint, x, y, pos))
        return FROM_PIECE;
    return FROM_LONE_PIECE;
}

/** Render only a rectangle of a piece, since subsamples beyond the source take long. */
static void render_part(const ShrinkContext *s, const RemapPiece *piece, const RemapRange *range)
{
    const int *density = s->footprint->density;
    RemapPiece part    = *piece;

    for (int c = 0; c < 2; c++) {
        part.start[c] = range->min[c];
        part.size[c]  = range->max[c] - range->min[c] + 1;
        remap_shift_poly(part.poly[c], (range->min[0] - piece->start[0]) * density[0],
                                       (range->min[1] - piece->start[1]) * density[1]);
    }
    if (part.size[0] > 0)
        render_piece(s, &part);
}

/** Render a piece where it is good, and go over the other pixels. */
static void finish_piece(const ShrinkContext *s, const RemapPiece *piece, int is_fitted)
{
    const RemapTile *tile    = s->view->tile;
    const RemapPiece *fitted = is_fitted ? piece : NULL;
    const int left = piece->start[0], right  = left + piece->size[0];
    const int top  = piece->start[1], bottom = top  + piece->size[1];
    RemapRange range = { .min = { right, bottom }, .max = { 0, 0 } };
    uint32_t unfinished[REMAP_TILE_H] = { 0 }, filled[REMAP_TILE_H] = { 0 };
    int pos[2], lost[2];

    for (int y = top; y < bottom; y++) {
        int is_inside = tile->inside, holds;

        /* The bars of a letterbox cut through a whole row of tiles. */
        if (!is_inside && tile->type != REMAP_TILE_RAW) {
            const int nb_unknown = count_unknown(s, piece, y);

            if (nb_unknown == piece->size[0]) {
                filled[y] = UINT32_MAX >> (REMAP_TILE_W - nb_unknown) << left;
                continue;
            }
            is_inside = !nb_unknown && is_row_inside(s, piece, y);
        }
        holds = is_fitted && is_inside;
        if (holds && tile->type == REMAP_TILE_RAW)
            holds = holds_for_row(s, piece, y, REMAP_TILE_RAW);
        else if (holds && tile->type == REMAP_TILE_DELTA)
            holds = holds_for_row(s, piece, y, REMAP_TILE_DELTA);
        if (holds) {
            remap_extend_range(&range, left, y);
            remap_extend_range(&range, right - 1, y);
            continue;
        }
        for (int x = left; x < right; x++) {
            const enum PixelSource from = find_source(s, fitted, x, y, pos, lost);

            if (from == FROM_PIECE)
                remap_extend_range(&range, x, y);
            if (from == FROM_FILL)
                filled[y] |= 1U << x;
            else if (from == FROM_LONE_PIECE || lost[0] || lost[1])
                unfinished[y] |= 1U << x;
        }
    }
    if (is_fitted)
        render_part(s, piece, &range);

    for (int y = top; y < bottom; y++) {
        fill_row(s, y, filled[y]);
        for (uint32_t mask = unfinished[y]; mask; mask &= mask - 1) {
            const int x = ff_ctz(mask);
            RemapPiece lone;

            if (find_source(s, fitted, x, y, pos, lost) == FROM_LONE_PIECE) {
                remap_lone_piece(&lone, s->view, s->footprint, x, y, pos);
                if (remap_is_vast(s->footprint))
                    render_passes(s, &lone);
                else
                    render_piece(s, &lone);
            }
            if (lost[0] || lost[1])
                blend_with_fill(s, x, y, lost);
        }
    }
}

void ff_remap_shrink_tile(const RemapPlaneGroup *g, const RemapRectangle *dst,
                          const RemapTileView *view, const RemapFootprint *footprint,
                          const RemapCover *cover)
{
    ShrinkContext s = {
        .group = g, .dst = dst, .view = view, .footprint = footprint, .cover = cover,
    };
    int size[2], nodes[2][REMAP_NB_NODES];

    s.border = g->map->geometry.border;
    if (s.border == REMAP_BORDER_FILL)
        s.border = REMAP_BORDER_CLAMP;

    for (int axis = 0; axis < 2; axis++) {
        const int radius = footprint->radius[axis];
        int *weights     = s.weights[axis];

        s.spans[axis] = 2 * radius + 1;
        for (int i = 0; i <= radius; i++)
            weights[i] = weights[2 * radius - i] = remap_span_weight(footprint, axis, i);
    }
    for (int i = 0; i < s.spans[0]; i++)
        s.short_weights[i] = s.weights[0][i];

    remap_find_piece_size(size, view, footprint);
    for (int y = 0; y < view->size[1]; y += size[1]) {
        for (int x = 0; x < view->size[0]; x += size[0]) {
            RemapPiece piece;
            const int is_fitted = remap_fit_piece(&piece, nodes, view, footprint, size, x, y);

            if (is_fitted && view->tile->type == REMAP_TILE_SMOOTH && view->tile->inside)
                render_piece(&s, &piece);
            else
                finish_piece(&s, &piece, is_fitted);
        }
    }
}
