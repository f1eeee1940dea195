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
 * How much of the source a pixel covers where the picture shrinks, for both C and CUDA.
 *
 * Such a pixel is the weighted average of subsamples: ordinary samples of the source, at
 * the points of a lattice that is a whole number of times as dense as the output's pixels.
 * The weights form a tent along each axis.
 *
 * Where even the densest lattice would skip detail, the footprint is vast. Each pixel is then the
 * mean of several passes, whose lattices lie evenly between each other.
 */

#ifndef AVFILTER_REMAP_PLAN_FOOTPRINT_H
#define AVFILTER_REMAP_PLAN_FOOTPRINT_H

#include "tile.h"

/** Pixels that lie farther apart in the source are averaged. In 1/REMAP_FRAC_ONE pixel. */
#define REMAP_ONSET       (REMAP_FRAC_ONE * 5 / 4)
/** Subsamples are at most this far apart. At 1.5, a quarter of some stripes would come through. */
#define REMAP_SPACING     (REMAP_FRAC_ONE * 11 / 8)
#define REMAP_MAX_DENSITY 32
/** The most passes along one axis. */
#define REMAP_MAX_PASSES  32
/** The most subsamples that have weight in a pixel, along one axis. */
#define REMAP_MAX_SPAN    51
/** Along each axis, the weights add up to 1 << this. */
#define REMAP_SPAN_BITS   8

/** How the pixels of a tile are averaged, along its x and y. */
typedef struct RemapFootprint {
    int scale[2];       ///< from one pixel to the next in the source, in 1/REMAP_FRAC_ONE pixel
    int density[2];     ///< subsamples from one pixel to the next
    int radius[2];      ///< subsamples with weight on each side of a pixel's own
    int reach[2];       ///< where the weight comes to 0, in 1/256 subsample
    int extent[2];      ///< how far a pixel spans along the source's own x and y, as the scale
} RemapFootprint;

/** A tile of the map, with what it takes to read it. */
typedef struct RemapTileView {
    const RemapTile *tile;
    const unsigned char *map;
    int size[2];        ///< as far as it lies in the output
    const RemapTile *before[2];     ///< the tiles to its left and above it, or NULL
} RemapTileView;

/**
 * @param tiles of the grid
 * @param w,h   of the grid, in pixels
 */
REMAP_INLINE RemapTileView remap_view_tile(const unsigned char *map, const RemapTile *tiles,
                                           int w, int h, int column, int row)
{
    const int tiles_x     = (w + REMAP_TILE_W - 1) / REMAP_TILE_W;
    const RemapTile *tile = tiles + row * tiles_x + column;
    const RemapTileView v = {
        tile, map,
        { remap_min(w - column * REMAP_TILE_W, REMAP_TILE_W),
          remap_min(h - row * REMAP_TILE_H, REMAP_TILE_H) },
        { column ? tile - 1 : 0, row ? tile - tiles_x : 0 },
    };

    return v;
}

/**
 * A tile at the output's end may be too thin to tell anything along x (0) or y (1).
 *
 * @return the tile before it if so, or else itself
 */
REMAP_INLINE RemapTileView remap_view_for_axis(const RemapTileView *v, int axis)
{
    const RemapTile *before = axis ? v->before[1] : v->before[0];
    RemapTileView view      = *v;

    if ((axis ? v->size[1] : v->size[0]) < 3 && before && before->type != REMAP_TILE_FILL &&
        v->tile->type != REMAP_TILE_FILL) {
        view.tile    = before;
        view.size[0] = axis ? v->size[0] : REMAP_TILE_W;
        view.size[1] = axis ? REMAP_TILE_H : v->size[1];
    }
    return view;
}

/** The length of a vector, to within 3%. */
REMAP_INLINE int remap_length(int x, int y)
{
    const int longer  = remap_max(remap_abs(x), remap_abs(y));
    const int shorter = remap_min(remap_abs(x), remap_abs(y));

    return remap_max(longer, longer - (longer >> 3) + (shorter >> 1));
}

/**
 * Get a pixel's position in the source, with REMAP_FRAC_BITS and not relative to anything.
 *
 * @return 0 if it has none, which leaves pos at what the tile's polynomial says
 */
REMAP_INLINE int remap_look_up(int pos[2], const RemapTileView *v, int x, int y)
{
    const RemapTile *tile     = v->tile;
    const unsigned char *data = v->map + tile->offset;
    const int index           = 2 * (y * REMAP_TILE_W + x);
    int is_known = 1;

    if (tile->type == REMAP_TILE_RAW) {
        const int *raw = (const int *)data + index;

        is_known = raw[0] != REMAP_OUTSIDE;
        pos[0]   = is_known ? raw[0] : 0;
        pos[1]   = is_known ? raw[1] : 0;
    } else {
        remap_position(pos, tile, REMAP_TILE_SMOOTH, v->map, x, y, REMAP_FRAC_BITS);
    }
    if (tile->type == REMAP_TILE_DELTA) {
        const signed char *delta = (const signed char *)data + index;

        is_known = delta[0] != REMAP_DELTA_OUTSIDE;
        pos[0]  += is_known ? delta[0] : 0;
        pos[1]  += is_known ? delta[1] : 0;
    }
    pos[0] += tile->origin[0] * REMAP_FRAC_ONE;
    pos[1] += tile->origin[1] * REMAP_FRAC_ONE;
    return is_known;
}

/** Measure the scale of a raw tile at 16 places. Seams do not count, and noise has none. */
REMAP_INLINE int remap_probe_scale(int slopes[2], const RemapTileView *v, int axis)
{
    const int dx = !axis, dy = axis;
    /* Two steps tell a seam from a slope, but an output of two pixels has only one. */
    const int steps  = (axis ? v->size[1] : v->size[0]) == 2 ? 1 : 2;
    const int room_x = v->size[0] - 1 - steps * dx, room_y = v->size[1] - 1 - steps * dy;
    int sum = 0, sums[2] = { 0, 0 }, nb_known = 0, nb_steady = 0;

    for (int i = 0; i < 16 && room_x >= 0 && room_y >= 0; i++) {
        const int x = i % 4 * room_x / 3, y = i / 4 * room_y / 3;
        int a[2], b[2], c[2], step;

        if (!remap_look_up(a, v, x, y) || !remap_look_up(b, v, x + dx, y + dy) ||
            !remap_look_up(c, v, x + steps * dx, y + steps * dy))
            continue;
        nb_known++;
        step = remap_length(c[0] - a[0], c[1] - a[1]) >> (steps - 1);
        if (steps == 1 ||
            remap_length(a[0] - 2 * b[0] + c[0], a[1] - 2 * b[1] + c[1]) <= step / 2) {
            sum     += step;
            sums[0] += remap_abs(c[0] - a[0]) >> (steps - 1);
            sums[1] += remap_abs(c[1] - a[1]) >> (steps - 1);
            nb_steady++;
        }
    }
    if (2 * nb_steady <= nb_known)
        return 0;
    slopes[0] = sums[0] / nb_steady;
    slopes[1] = sums[1] / nb_steady;
    return sum / nb_steady;
}

/**
 * Find how far apart the source positions of a tile's pixels are, along its x (0) or y (1).
 *
 * @param slopes set to how far that is along the source's x and y, with any sign
 */
REMAP_INLINE int remap_find_scale(int slopes[2], const RemapTileView *v, int axis)
{
    const unsigned x = v->size[0] / 2, y = v->size[1] / 2;

    slopes[0] = slopes[1] = 0;
    if (v->tile->type == REMAP_TILE_FILL)
        return 0;
    if (v->tile->type == REMAP_TILE_RAW)
        return remap_probe_scale(slopes, v, axis);
    for (int c = 0; c < 2; c++)
        slopes[c] = remap_poly_slope(v->tile->poly[c], axis, x, y) >>
                    (REMAP_POLY_BITS - REMAP_FRAC_BITS);
    return remap_length(slopes[0], slopes[1]);
}

/** @return whether the tile shrinks enough to be averaged */
REMAP_INLINE int remap_find_footprint(RemapFootprint *f, const RemapTileView *v)
{
    int slopes[2][2];

    REMAP_UNROLL
    for (int axis = 0; axis < 2; axis++) {
        const RemapTileView view = remap_view_for_axis(v, axis);
        const int scale   = remap_find_scale(slopes[axis], &view, axis);
        const int needed  = (scale + REMAP_SPACING - 1) / REMAP_SPACING;
        const int passes  = remap_clip((needed + REMAP_MAX_DENSITY - 1) / REMAP_MAX_DENSITY,
                                       1, REMAP_MAX_PASSES);
        const int density = remap_clip((needed + passes - 1) / passes, 2, REMAP_MAX_DENSITY);
        /* In 1/256 pixel. A tent of half a pixel weights only the pixel's own subsample, so
         * the averaging sets in gradually. At a scale of 2 it has its full 0.8 pixel. */
        const int reach = 128 + remap_clip(scale - REMAP_ONSET, 0, 96) * 76 / 96;

        f->scale[axis]   = scale;
        f->reach[axis]   = reach * density;
        f->radius[axis]  = (f->reach[axis] - 1) / 256;
        f->density[axis] = f->radius[axis] ? density : 1;
    }
    f->extent[0] = remap_length(slopes[0][0], slopes[1][0]);
    f->extent[1] = remap_length(slopes[0][1], slopes[1][1]);
    return f->radius[0] || f->radius[1];
}

REMAP_INLINE int remap_is_vast(const RemapFootprint *f)
{
    return remap_max(f->scale[0], f->scale[1]) > REMAP_SPACING * REMAP_MAX_DENSITY;
}

/** The weight of all subsamples that are at least this far to one side, which is not 0. */
REMAP_INLINE int remap_tail_weight(const RemapFootprint *f, int axis, int distance)
{
    const int reach = f->reach[axis], radius = f->radius[axis];
    const int total = reach + 2 * radius * (reach - 128 * (radius + 1));
    const int tail  = (radius - distance + 1) * (reach - 128 * (radius + distance));

    return (tail * (1 << REMAP_SPAN_BITS) + total / 2) / total;
}

/** @param index of the subsample, from 0 to twice the radius */
REMAP_INLINE int remap_span_weight(const RemapFootprint *f, int axis, int index)
{
    const int distance = remap_abs(index - f->radius[axis]);

    if (!distance)
        return (1 << REMAP_SPAN_BITS) - 2 * remap_tail_weight(f, axis, 1);
    return remap_tail_weight(f, axis, distance) - remap_tail_weight(f, axis, distance + 1);
}

/** @param sum of weighted subsamples, which have that many unused low bits */
REMAP_INLINE unsigned remap_round_average(unsigned sum, int shift)
{
    return ((sum >> shift) + (1 << (2 * REMAP_SPAN_BITS - 1))) >> 2 * REMAP_SPAN_BITS << shift;
}

/**
 * Subsamples beyond the source repeat its edge, or else the edge of a shrunk picture would
 * darken. So a pixel takes as much of the fill color as it would without averaging.
 *
 * @param lost set to the weight of the fill color along x and y, out of REMAP_FRAC_ONE
 * @param w,h  of the source
 * @return whether anything is left of the source
 */
REMAP_INLINE int remap_find_coverage(int lost[2], const int pos[2], int w, int h, int border)
{
    for (int c = 0; c < 2; c++) {
        const int beyond = remap_max(-pos[c], pos[c] - ((c ? h : w) - 1) * REMAP_FRAC_ONE);

        lost[c] = border == REMAP_BORDER_FILL ? remap_max(beyond, 0) : 0;
    }
    return lost[0] < REMAP_FRAC_ONE && lost[1] < REMAP_FRAC_ONE;
}

#endif /* AVFILTER_REMAP_PLAN_FOOTPRINT_H */
