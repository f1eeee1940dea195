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
 * Where the subsamples of a tile that shrinks lie in the source, for both C and CUDA.
 *
 * The tile is cut into pieces, each with a quadratic for its lattice, so that neighboring
 * pixels share their subsamples. A pixel that the quadratic misses, as at a seam, is a
 * piece by itself.
 */

#ifndef AVFILTER_REMAP_PLAN_PIECE_H
#define AVFILTER_REMAP_PLAN_PIECE_H

#include "footprint.h"

/** The most subsamples that a piece has along x and y. */
#define REMAP_MAX_LATTICE_W (256 - REMAP_MAX_DENSITY + REMAP_MAX_SPAN)
#define REMAP_MAX_LATTICE_H (128 - REMAP_MAX_DENSITY + REMAP_MAX_SPAN)

typedef struct RemapPiece {
    int start[2], size[2];  ///< in its tile
    /**
     * The positions of the subsamples, as in RemapTile. The first subsample is the
     * first that has weight in the first pixel.
     */
    int origin[2];
    unsigned poly[2][REMAP_NB_TERMS];
} RemapPiece;

/** How far a piece's quadratic may miss a position: 1/32 pixel of the output. */
REMAP_INLINE int remap_piece_tolerance(const RemapFootprint *f)
{
    return remap_max(remap_min(f->scale[0], f->scale[1]), REMAP_FRAC_ONE) / 32;
}

/** Whether one quadratic is likely to do for a whole tile. Its own errs the most in the corners. */
REMAP_INLINE int remap_is_gentle(const RemapTileView *v, const RemapFootprint *f)
{
    for (int i = 0; i < 8 && v->tile->type == REMAP_TILE_DELTA; i++) {
        const int x = i & 2 ? v->size[0] - 1 : 0, y = i & 4 ? v->size[1] - 1 : 0;
        const signed char delta = v->map[v->tile->offset + 2 * (y * REMAP_TILE_W + x) + i % 2];

        if (2 * remap_abs(delta) > remap_piece_tolerance(f))
            return 0;
    }
    return v->tile->type != REMAP_TILE_RAW;
}

/** Get the size of a tile's pieces. Each side is a power of two. */
REMAP_INLINE void remap_find_piece_size(int size[2], const RemapTileView *v,
                                        const RemapFootprint *f)
{
    const int is_gentle = remap_is_gentle(v, f);

    REMAP_UNROLL
    for (int axis = 0; axis < 2; axis++)
        size[axis] = (axis ? REMAP_TILE_H : REMAP_TILE_W) >>
                     (f->density[axis] > 16 ? 2 : f->density[axis] > 8 || !is_gentle);
}

/** Turn a polynomial into the same one, with (x, y) as its new (0, 0). */
REMAP_INLINE void remap_shift_poly(unsigned c[REMAP_NB_TERMS], unsigned x, unsigned y)
{
    c[REMAP_1] += (c[REMAP_XX] * x + c[REMAP_XY] * y + c[REMAP_X]) * x +
                  (c[REMAP_YY] * y + c[REMAP_Y]) * y;
    c[REMAP_X]  = remap_poly_slope(c, 0, x, y);
    c[REMAP_Y]  = remap_poly_slope(c, 1, x, y);
}

/** Find a lower and an upper bound of a polynomial in w by h points, in whole pixels. */
REMAP_INLINE void remap_bound_poly(long long range[2], const unsigned c[REMAP_NB_TERMS], int w,
                                   int h)
{
    const int x = w - 1, y = h - 1, reach[REMAP_NB_TERMS] = { 1, x, y, x * x, x * y, y * y };

    range[0] = range[1] = (int)c[REMAP_1];
    REMAP_UNROLL
    for (int i = REMAP_X; i < REMAP_NB_TERMS; i++) {
        range[0] += (long long)remap_min(c[i], 0) * reach[i];
        range[1] += (long long)remap_max(c[i], 0) * reach[i];
    }
    range[0] >>= REMAP_POLY_BITS;
    range[1] >>= REMAP_POLY_BITS;
}

/**
 * Whether all taps lie in the source along one axis.
 *
 * @param range  from remap_bound_poly(), in pixels from origin
 * @param margin as in RemapGeometry
 */
REMAP_INLINE int remap_is_inside(const long long range[2], int origin, int margin, int size)
{
    const int limit = 1 << (31 - REMAP_POLY_BITS);

    return range[0] >= -limit && origin + range[0] >= margin &&
           range[1] <   limit && origin + range[1] + 1 + margin < size;
}

/**
 * @param pos   of the pixel (x, y) of the piece
 * @param terms the coefficients about that pixel, for x or y in the source; REMAP_1 is not read
 */
REMAP_INLINE void remap_set_piece(RemapPiece *p, const RemapFootprint *f, int c, int pos,
                                  const int terms[REMAP_NB_TERMS], int x, int y)
{
    const int unit = 1 << (REMAP_POLY_BITS - REMAP_FRAC_BITS);

    p->origin[c]        = pos >> REMAP_FRAC_BITS;
    p->poly[c][REMAP_1] = (pos & (REMAP_FRAC_ONE - 1)) * unit + unit / 2;
    for (int i = REMAP_X; i < REMAP_NB_TERMS; i++)
        p->poly[c][i] = terms[i];
    remap_shift_poly(p->poly[c], -(x * f->density[0] + f->radius[0]),
                                 -(y * f->density[1] + f->radius[1]));
}

/** Multiply by a number that has 30 fractional bits. */
REMAP_INLINE int remap_scale_by(int value, int factor)
{
    return ((long long)value * factor + (1 << 29)) >> 30;
}

/** A piece's nodes are the three by three pixels, row by row, that its quadratic passes through. */
#define REMAP_NB_NODES 9

/**
 * Set one coordinate of a piece's quadratic.
 *
 * @param nodes their x (0) or y (1) in the source
 * @param half  how many pixels they are apart
 * @return 0 if they cannot have one
 */
REMAP_INLINE int remap_fit_nodes(RemapPiece *p, const RemapFootprint *f, int c,
                                 const int nodes[REMAP_NB_NODES], const int half[2])
{
    const int unit = 1 << (REMAP_POLY_BITS - REMAP_FRAC_BITS), limit = 1024 * REMAP_FRAC_ONE;
    const int middle = nodes[4], left = nodes[3] - middle, right = nodes[5] - middle;
    const int up = nodes[1] - middle, down = nodes[7] - middle;
    const int twist = nodes[0] - nodes[2] - nodes[6] + nodes[8];
    const int by_x  = (1 << 30) / (half[0] * f->density[0]);
    const int by_y  = (1 << 30) / (half[1] * f->density[1]);
    const int w     = (p->size[0] - half[0]) * f->density[0];
    const int h     = (p->size[1] - half[1]) * f->density[1];
    const int reach[REMAP_NB_TERMS] = { 1, w, h, w * w, w * h, h * h };
    int terms[REMAP_NB_TERMS] = { 0 };
    long long range = 0;

    if ((remap_abs(left) | remap_abs(right) | remap_abs(up) | remap_abs(down) |
         remap_abs(twist)) >= limit)
        return 0;
    terms[REMAP_X]  = remap_scale_by((right - left) * (unit / 2), by_x);
    terms[REMAP_Y]  = remap_scale_by((down  - up)   * (unit / 2), by_y);
    terms[REMAP_XX] = remap_scale_by(remap_scale_by((right + left) * (unit / 2), by_x), by_x);
    terms[REMAP_XY] = remap_scale_by(remap_scale_by(twist          * (unit / 4), by_x), by_y);
    terms[REMAP_YY] = remap_scale_by(remap_scale_by((down  + up)   * (unit / 2), by_y), by_y);

    REMAP_UNROLL
    for (int i = REMAP_X; i < REMAP_NB_TERMS; i++)
        range += (long long)remap_abs(terms[i]) * reach[i];
    remap_set_piece(p, f, c, middle, terms, half[0], half[1]);
    return range < limit * unit;
}

/** How far a piece's quadratic misses the position of the pixel (x, y) of the tile. */
REMAP_INLINE int remap_find_miss(const RemapPiece *p, const RemapFootprint *f, int x, int y,
                                 const int pos[2])
{
    const int u = (x - p->start[0]) * f->density[0] + f->radius[0];
    const int w = (y - p->start[1]) * f->density[1] + f->radius[1];
    int miss = 0;

    REMAP_UNROLL
    for (int c = 0; c < 2; c++) {
        const int fitted = p->origin[c] * REMAP_FRAC_ONE +
                           remap_poly(p->poly[c], u, w, REMAP_FRAC_BITS);

        miss = remap_max(miss, remap_abs(pos[c] - fitted));
    }
    /* A map of whole numbers has been rounded by this much. */
    return (pos[0] | pos[1]) & (REMAP_FRAC_ONE - 1) ? miss : miss - REMAP_FRAC_ONE;
}

/**
 * Give a piece its quadratic.
 *
 * @param nodes room to work in
 * @param size  from remap_find_piece_size()
 * @param x,y   the start of the piece
 * @return 0 if it cannot have one; its start and size are set even so
 */
REMAP_INLINE int remap_fit_piece(RemapPiece *p, int nodes[2][REMAP_NB_NODES],
                                 const RemapTileView *v, const RemapFootprint *f,
                                 const int size[2], int x, int y)
{
    const int is_raw = v->tile->type == REMAP_TILE_RAW;
    int half[2], pos[2];

    REMAP_UNROLL
    for (int axis = 0; axis < 2; axis++) {
        p->start[axis] = axis ? y : x;
        p->size[axis]  = remap_min(size[axis], v->size[axis] - p->start[axis]);
        half[axis]     = (p->size[axis] - 1) / 2;
    }
    if (!half[0] || !half[1] || remap_is_vast(f))
        return 0;

    REMAP_ROLLED
    for (int i = 0; i < REMAP_NB_NODES; i++) {
        if (!remap_look_up(pos, v, x + i % 3 * half[0], y + i / 3 * half[1]) && is_raw)
            return 0;
        nodes[0][i] = pos[0];
        nodes[1][i] = pos[1];
    }

    REMAP_ROLLED
    for (int c = 0; c < 2; c++) {
        remap_forget_loads();
        if (!remap_fit_nodes(p, f, c, nodes[c], half))
            return 0;
    }

    /*
     * If the map jumps between the nodes, the quadratic still meets them, and other pixels by
     * chance, but with a slope that is far off. It then misses the pixels between them widely.
     */
    REMAP_ROLLED
    for (int i = 0; i < 4 && is_raw; i++) {
        const int u = x + (i & 1 ? 3 : 1) * half[0] / 2, w = y + (i & 2 ? 3 : 1) * half[1] / 2;

        if (remap_look_up(pos, v, u, w) &&
            remap_find_miss(p, f, u, w, pos) > remap_max(f->scale[0], f->scale[1]) / 8)
            return 0;
    }
    return 1;
}

/** Whether a piece's quadratic is good for the pixel (x, y) of the tile, which lies at pos. */
REMAP_INLINE int remap_piece_holds(const RemapPiece *p, const RemapTileView *v,
                                   const RemapFootprint *f, int x, int y, const int pos[2])
{
    return v->tile->type == REMAP_TILE_SMOOTH ||
           remap_find_miss(p, f, x, y, pos) <= remap_piece_tolerance(f);
}

/**
 * Find by how much a tile's polynomial exceeds a piece's, as one of the tile's pixels. Their
 * origins are left out.
 */
REMAP_INLINE void remap_subtract_piece(unsigned excess[REMAP_NB_TERMS], const RemapTile *tile,
                                       const RemapPiece *p, const RemapFootprint *f, int c)
{
    const unsigned x = f->density[0], y = f->density[1];
    const unsigned scales[REMAP_NB_TERMS] = { 1, x, y, x * x, x * y, y * y };
    unsigned own[REMAP_NB_TERMS];

    REMAP_UNROLL
    for (int i = 0; i < REMAP_NB_TERMS; i++)
        own[i] = p->poly[c][i];
    remap_shift_poly(own, f->radius[0] - p->start[0] * x, f->radius[1] - p->start[1] * y);
    REMAP_UNROLL
    for (int i = 0; i < REMAP_NB_TERMS; i++)
        excess[i] = tile->poly[c][i] - own[i] * scales[i];
}

/** Look up the pixel that lies this many after another, along an axis. */
REMAP_INLINE int remap_look_beside(int pos[2], const RemapTileView *v, int x, int y, int axis,
                                   int distance)
{
    int place = (axis ? y : x) + distance;
    const RemapTileView view = place < 0 ? remap_view_for_axis(v, axis) : *v;

    if (view.tile != v->tile)
        place += axis ? REMAP_TILE_H : REMAP_TILE_W;
    return place >= 0 && place < (axis ? view.size[1] : view.size[0]) &&
           remap_look_up(pos, &view, axis ? x : place, axis ? place : y);
}

/**
 * Find the step from one pixel to the next along an axis, about the pixel (x, y).
 *
 * Of the steps to its two neighbors, it is the one that is more like the tile's scale, since the
 * other may cross a seam or a reflection. If neither will do, it is one of the steps beyond them.
 *
 * @param step left as it is if there is none
 */
REMAP_INLINE void remap_find_step(int step[2], const RemapTileView *v, int scale, int x, int y,
                                  int axis)
{
    int best = 3 * scale;

    REMAP_ROLLED
    for (int i = 0; i < 4 && (i != 2 || best == 3 * scale); i++) {
        const int first = i < 2 ? i - 1 : i == 2 ? -2 : 1;
        int from[2] = { 0, 0 }, to[2] = { 0, 0 }, are_known = 1, misfit;

        REMAP_ROLLED
        for (int j = 0; j < 2; j++) {
            remap_forget_loads();
            from[0]    = to[0];
            from[1]    = to[1];
            are_known &= remap_look_beside(to, v, x, y, axis, first + j);
        }
        if (!are_known)
            continue;
        misfit = remap_abs(remap_length(to[0] - from[0], to[1] - from[1]) - scale);
        if (misfit < best) {
            best    = misfit;
            step[0] = to[0] - from[0];
            step[1] = to[1] - from[1];
        }
    }
}

/** Make a piece of one pixel, which has that position. */
REMAP_INLINE void remap_lone_piece(RemapPiece *p, const RemapTileView *v, const RemapFootprint *f,
                                   int x, int y, const int pos[2])
{
    const int unit = 1 << (REMAP_POLY_BITS - REMAP_FRAC_BITS);
    int terms[2][REMAP_NB_TERMS] = { { 0 } };

    p->start[0] = x;
    p->start[1] = y;
    p->size[0]  = p->size[1] = 1;

    REMAP_ROLLED
    for (int axis = 0; axis < 2; axis++) {
        int step[2] = { 0, 0 };

        remap_find_step(step, v, remap_min(f->scale[axis], 256 * REMAP_FRAC_ONE), x, y, axis);
        REMAP_UNROLL
        for (int c = 0; c < 2; c++) {
            const int term = step[c] * unit / f->density[axis];

            terms[c][REMAP_X] = axis ? terms[c][REMAP_X] : term;
            terms[c][REMAP_Y] = term;
        }
    }
    remap_set_piece(p, f, 0, pos[0], terms[0], 0, 0);
    remap_set_piece(p, f, 1, pos[1], terms[1], 0, 0);
}

/** Find how many passes a piece of one pixel takes along x and y, if its footprint is vast. */
REMAP_INLINE void remap_count_passes(int passes[2], const RemapPiece *p, const RemapFootprint *f)
{
    const int bits = REMAP_POLY_BITS - REMAP_FRAC_BITS;
    int steps[2][2], lengths[2], longest, area;

    REMAP_UNROLL
    for (int axis = 0; axis < 2; axis++) {
        steps[axis][0] = f->radius[axis] ? (int)p->poly[0][REMAP_X + axis] >> bits : 0;
        steps[axis][1] = f->radius[axis] ? (int)p->poly[1][REMAP_X + axis] >> bits : 0;
        lengths[axis]  = remap_length(steps[axis][0], steps[axis][1]);
    }
    longest = remap_max(remap_max(lengths[0], lengths[1]), 1);
    area    = remap_abs(steps[0][0] * steps[1][1] - steps[0][1] * steps[1][0]);

    /* The shorter step counts only across the longer. About a pole, both run the same way. */
    REMAP_UNROLL
    for (int axis = 0; axis < 2; axis++) {
        const int gap = axis == (lengths[1] > lengths[0]) ? longest : area / longest;

        passes[axis] = remap_clip((gap + REMAP_SPACING - 1) / REMAP_SPACING, 1, REMAP_MAX_PASSES);
    }
}

/**
 * Move the lattice of such a piece from the place of one pass to that of the next.
 *
 * @param pass the next; before 0, the lattice is centered on its pixel
 */
REMAP_INLINE void remap_start_pass(RemapPiece *p, const int passes[2], int pass)
{
    const int starts_row = !(pass % passes[0]);
    /* In halves of the distance between two passes. */
    const int x = !pass ? 1 - passes[0] : starts_row ? 2 - 2 * passes[0] : 2;
    const int y = !pass ? 1 - passes[1] : starts_row ? 2 : 0;

    REMAP_UNROLL
    for (int c = 0; c < 2; c++)
        p->poly[c][REMAP_1] += (int)p->poly[c][REMAP_X] / (2 * passes[0]) * x +
                               (int)p->poly[c][REMAP_Y] / (2 * passes[1]) * y;
}

/** @param sum of the results of count passes, which have that many unused low bits */
REMAP_INLINE unsigned remap_round_passes(unsigned sum, unsigned count, int shift)
{
    return ((sum >> shift) + count / 2) / count << shift;
}

#endif /* AVFILTER_REMAP_PLAN_PIECE_H */
