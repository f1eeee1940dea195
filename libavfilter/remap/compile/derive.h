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
 * Derive a tile from a patch, without looking at its samples. For both C and CUDA.
 */

#ifndef AVFILTER_REMAP_COMPILE_DERIVE_H
#define AVFILTER_REMAP_COMPILE_DERIVE_H

#include "../plan/patch.h"

/** Rounding a tile's coefficients moves its positions by less than this, in samples. */
#define REMAP_COEFF_ERROR (1.0f / 1024)

/** What turns a surface into the polynomials of one grid's tiles. Assembly knows the layout. */
typedef struct RemapTileScale {
    float half[2];                  ///< from remap_half_tile(): a and b
    float bends[4];                 ///< a*a/4, a*a/2, b*b/2 and b*b/4
    float units[REMAP_NB_TERMS];    ///< from the coefficients in pixels to those of a RemapTile
    float error;                    ///< what the surface and its higher orders may add, in pixels
} RemapTileScale;

/** A surface within one tile. The floats are in pixels of the source. */
typedef struct RemapQuadratic {
    float middle;                   ///< its value at the tile's middle
    float slopes[2];                ///< there, along x and y
    float error;
    float reach;                    ///< how far it may be from that value
    int poly[REMAP_NB_TERMS];       ///< as in RemapTile, for what it differs from that value
} RemapQuadratic;

/** What remap_write_sample() needs to know of a tile, besides the tile. */
typedef struct RemapDetail {
    int column, row;        ///< of the tile
    float slopes[2][2];     ///< of x and of y in the source, along x and y
    float leeway;           ///< how far the third surface may be below 0
} RemapDetail;

/** Where a sample lies in the output, along x (0) or y (1). */
REMAP_INLINE float remap_site(const RemapMeshGrid *grid, int c, int sample)
{
    return (float)(sample << grid->siting.out_log2[c]) +
           remap_mulf((float)grid->siting.out_site[c], 1.0f / REMAP_POINT_ONE);
}

/**
 * Whether a column (0) or a row (1) of samples lies before those that a patch shows. Chroma is
 * shown if any of the luma around it is.
 */
REMAP_INLINE int remap_is_before(const RemapPatch *patch, const RemapMeshGrid *grid, int c,
                                 int sample)
{
    return (int)remap_site(grid, c, sample) + grid->siting.between[c] < patch->shown.min[c];
}

/** Whether it lies after them. */
REMAP_INLINE int remap_is_after(const RemapPatch *patch, const RemapMeshGrid *grid, int c,
                                int sample)
{
    return (int)remap_site(grid, c, sample) > patch->shown.max[c];
}

/** @return REMAP_TILE_SMOOTH if a patch shows all of a tile, _FILL if none, or else _DELTA */
REMAP_INLINE int remap_cut_type(const RemapPatch *patch, const RemapMeshGrid *grid,
                                const RemapDetail *detail)
{
    int is_hidden = 0, is_cut = 0;

    REMAP_UNROLL
    for (int c = 0; c < 2; c++) {
        const int first = c ? detail->row * REMAP_TILE_H : detail->column * REMAP_TILE_W;
        const int last  = first + (c ? REMAP_TILE_H : REMAP_TILE_W) - 1;

        is_hidden |= remap_is_before(patch, grid, c, last) | remap_is_after(patch, grid, c, first);
        is_cut    |= remap_is_before(patch, grid, c, first) | remap_is_after(patch, grid, c, last);
    }
    return is_hidden ? REMAP_TILE_FILL : is_cut ? REMAP_TILE_DELTA : REMAP_TILE_SMOOTH;
}

/** Half the distance between a tile's first and last samples, in pixels of the output. */
REMAP_INLINE float remap_half_tile(const RemapMeshGrid *grid, int c)
{
    const int side = c ? REMAP_TILE_H : REMAP_TILE_W;

    return remap_mulf((float)((side - 1) << grid->siting.out_log2[c]), 0.5f);
}

/** Where the middle of a row of tiles is, from a patch's center. */
REMAP_INLINE float remap_row_middle(const RemapPatch *patch, const RemapMeshGrid *grid, int row)
{
    return remap_site(grid, 1, row * REMAP_TILE_H) + remap_half_tile(grid, 1) - patch->center[1];
}

/**
 * Find the orders up to the third of a surface's series in y, as polynomials in x.
 *
 * @param y from remap_row_middle()
 */
REMAP_INLINE void remap_start_row(float row[4][REMAP_PATCH_DEGREE + 1],
                                  const RemapSurface *surface, float y)
{
    REMAP_UNROLL
    for (int i = 0; i <= REMAP_PATCH_DEGREE; i++) {
        float terms[REMAP_PATCH_DEGREE + 1];

        REMAP_UNROLL
        for (int j = 0; j <= REMAP_PATCH_DEGREE; j++)
            terms[j] = surface->terms[i][j];
        remap_taylor(terms, REMAP_PATCH_DEGREE - i, 4, y);
        REMAP_UNROLL
        for (int j = 0; j < 4; j++)
            row[j][i] = terms[j];
    }
}

/** @param c the surface is x (0) or y (1) in the source, or the third (2) */
REMAP_INLINE RemapTileScale remap_find_tile_scale(const RemapSurface *surface,
                                                  const RemapMeshGrid *grid, int c)
{
    const float a = remap_half_tile(grid, 0), aa = remap_mulf(a, a);
    const float b = remap_half_tile(grid, 1), bb = remap_mulf(b, b), reach = aa > bb ? aa : bb;
    const int x = grid->siting.out_log2[0], y = grid->siting.out_log2[1];
    const int unit = (1 << REMAP_POLY_BITS) >> (c == 2 ? 0 : grid->siting.log2_chroma[c]);
    const RemapTileScale scale = {
        { a, b },
        { remap_mulf(aa, 0.25f), remap_mulf(aa, 0.5f),
          remap_mulf(bb, 0.5f),  remap_mulf(bb, 0.25f) },
        { (float)unit, (float)(unit << x), (float)(unit << y),
          (float)(unit << 2 * x), (float)(unit << (x + y)), (float)(unit << 2 * y) },
        remap_mulf(surface->rest, remap_mulf(reach, reach)) + surface->error,
    };

    return scale;
}

/** Where the middle of a column of tiles is, from a patch's center. */
REMAP_INLINE float remap_column_middle(const RemapPatch *patch, const RemapMeshGrid *grid,
                                       int column)
{
    return remap_site(grid, 0, column * REMAP_TILE_W) + remap_half_tile(grid, 0) - patch->center[0];
}

/**
 * Take the Taylor series at a tile's middle, and replace each term of the third order by
 * the linear one that is closest to it. The polynomial is of no use if the reach is too large.
 *
 * @param row from remap_start_row()
 * @param x   from remap_column_middle()
 */
REMAP_INLINE RemapQuadratic remap_find_quadratic(const float row[4][REMAP_PATCH_DEGREE + 1],
                                                 const RemapTileScale *s, float x)
{
    const float a = s->half[0], b = s->half[1];
    float t[4][REMAP_PATCH_DEGREE + 1], xxx, xxy, xyy, yyy, xx, xy, yy, across, down, drop;
    RemapQuadratic q;

    REMAP_UNROLL
    for (int j = 0; j < 4; j++) {
        REMAP_UNROLL
        for (int i = 0; i + j <= REMAP_PATCH_DEGREE; i++)
            t[j][i] = row[j][i];
        remap_taylor(t[j], REMAP_PATCH_DEGREE - j, 4 - j, x);
    }

    xxx = remap_mulf(t[0][3], s->bends[0]);
    xxy = remap_mulf(t[1][2], s->bends[1]);
    xyy = remap_mulf(t[2][1], s->bends[2]);
    yyy = remap_mulf(t[3][0], s->bends[3]);
    q.middle    = t[0][0];
    q.slopes[0] = t[0][1] + remap_mulf(xxx, 3) + xyy;
    q.slopes[1] = t[1][0] + remap_mulf(yyy, 3) + xxy;
    q.error     = remap_mulf(fabsf(xxx) + fabsf(xyy), a) +
                  remap_mulf(fabsf(yyy) + fabsf(xxy), b) + s->error;

    xx = remap_mulf(t[0][2], a);
    xy = remap_mulf(t[1][1], b);
    yy = remap_mulf(t[2][0], b);
    q.reach = remap_mulf(fabsf(q.slopes[0]) + fabsf(xx) + fabsf(xy), a) +
              remap_mulf(fabsf(q.slopes[1]) + fabsf(yy), b) + q.error;

    /* Move from the tile's middle to its top left. */
    across = q.slopes[0] - xx - xy;
    down   = q.slopes[1] - yy;
    drop   = remap_mulf(across, a) + remap_mulf(down, b);
    q.poly[REMAP_1]  = remap_roundf(remap_mulf(drop, -s->units[REMAP_1]));
    q.poly[REMAP_X]  = remap_roundf(remap_mulf(across - xx, s->units[REMAP_X]));
    q.poly[REMAP_Y]  = remap_roundf(remap_mulf(down - yy - remap_mulf(t[1][1], a),
                                               s->units[REMAP_Y]));
    q.poly[REMAP_XX] = remap_roundf(remap_mulf(t[0][2], s->units[REMAP_XX]));
    q.poly[REMAP_XY] = remap_roundf(remap_mulf(t[1][1], s->units[REMAP_XY]));
    q.poly[REMAP_YY] = remap_roundf(remap_mulf(t[2][0], s->units[REMAP_YY]));
    return q;
}

/** The border takes a position p to sign * p + shift. */
typedef struct RemapBorderTransform {
    int sign, shift;
    int is_mixed;   ///< it does that only to a part of the tile
} RemapBorderTransform;

/** See remap_fold_coordinate(). The positions lie between the whole numbers low and high. */
REMAP_INLINE RemapBorderTransform remap_border_transform(int low, int high,
                                                         const RemapGeometry *g, int c)
{
    const int size   = remap_source_size(g, c), border = remap_position_border(g, c);
    const int length = size - (border == REMAP_BORDER_MIRROR);
    RemapBorderTransform t = { 1, 0, 0 };

    if (border == REMAP_BORDER_FILL || (low >= 0 && high < size))
        return t;

    /* The engines clamp a tile that lies across the edge. */
    if (border == REMAP_BORDER_CLAMP || !length) {
        const int first = -remap_clamp_distance(g), last = size - 1 + remap_clamp_distance(g);

        if (high <= first || low >= last) {
            t.sign  = 0;
            t.shift = high <= first ? first : last;
        }
    } else {
        const int middle = (low + high) >> 1;
        const int copy   = (middle < 0 ? middle - length + 1 : middle) / length;
        const int start  = copy * length, flipped = copy & 1 && border != REMAP_BORDER_WRAP;

        t.sign     = flipped ? -1 : 1;
        t.shift    = flipped ? start + size - 1 : -start;
        t.is_mixed = low < start || high >= start + size;
    }
    return t;
}

/**
 * Do the part of remap_derive_tile() that is about the source's x (0) or y (1).
 *
 * @return the type of tile that it calls for
 */
REMAP_INLINE int remap_derive_axis(RemapTile *tile, const RemapQuadratic *q, int origin,
                                   const RemapMeshGrid *grid, int c)
{
    const RemapGeometry *g = &grid->geometry;
    const int log2        = grid->siting.log2_chroma[c];
    const int size        = c ? grid->grid.src_h : grid->grid.src_w;
    const float step      = (float)(1 << log2);
    const float tolerance = remap_mulf(step, (float)REMAP_TOLERANCE / REMAP_POINT_ONE);
    const float error     = q->error + remap_mulf(REMAP_COEFF_ERROR, step);
    /* Erring only upwards sends all ties between two pixels the same way. */
    const float middle = q->middle + (g->bits ? 0 : error);
    /* Chroma also depends on the luma beside it, and positions are yet to be rounded. */
    const float reach = remap_mulf(q->reach, grid->is_chroma ? 1.25f : 1) + error +
                        1.0f / REMAP_FRAC_ONE;
    const int low     = origin + remap_floorf(middle - reach);
    const int high    = origin + remap_floorf(middle + reach) + 1;
    const RemapBorderTransform t = remap_border_transform(low, high, g, c);
    const int site     = (grid->siting.site[c] + REMAP_POINT_ONE - 1) >> REMAP_POINT_BITS;
    const int first    = (remap_min(t.sign * low, t.sign * high) + t.shift - site) >> log2;
    const int last     = (remap_max(t.sign * low, t.sign * high) + t.shift - !!g->bits) >> log2;
    const int is_plain = !t.is_mixed && low >= grid->plain.min[c] && high <= grid->plain.max[c];
    float start;

    if (g->border == REMAP_BORDER_FILL &&
        (high < -g->margin || low >= remap_source_size(g, c) + g->margin))
        return REMAP_TILE_FILL;
    if (remap_ends_at_clamp(g) && !t.sign)
        return REMAP_TILE_FILL;
    if (!is_plain || first < g->margin || last + (g->bits || log2) + g->margin >= size)
        tile->inside = 0;
    if (last - first >= REMAP_MAX_DISTANCE / REMAP_POINT_ONE)
        return REMAP_TILE_RAW;

    start = remap_mulf(middle, (float)t.sign) +
            (float)(t.sign * origin + t.shift - first * (1 << log2)) -
            remap_mulf((float)grid->siting.site[c], 1.0f / REMAP_POINT_ONE);
    tile->origin[c] = first;
    REMAP_UNROLL
    for (int i = 0; i < REMAP_NB_TERMS; i++)
        tile->poly[c][i] = (unsigned)t.sign * q->poly[i];
    start = remap_mulf(start, (float)((1 << REMAP_POLY_BITS) >> log2));
    tile->poly[c][REMAP_1] += remap_roundf(start) + (1u << (REMAP_POLY_BITS - g->bits - 1));

    return is_plain && (!t.sign || error <= tolerance) ? REMAP_TILE_SMOOTH : REMAP_TILE_DELTA;
}

/**
 * Derive a tile from a patch that has surfaces, to the accuracy that fit_steps.h gives.
 *
 * A tile that comes out as REMAP_TILE_DELTA or REMAP_TILE_RAW is yet to be finished:
 * see detail.h.
 *
 * @param tile   its offset is left at 0
 * @param detail its column and row are given, and the rest is set
 * @param q      for each of the patch's surfaces
 */
REMAP_INLINE void remap_derive_tile(RemapTile *tile, RemapDetail *detail, const RemapPatch *patch,
                                    const RemapQuadratic q[3], const RemapMeshGrid *grid)
{
    const RemapQuadratic *edge = &q[REMAP_EDGE_SURFACE];
    const int cut              = remap_cut_type(patch, grid, detail);

    remap_clear_tile(tile, cut, cut == REMAP_TILE_SMOOTH);
    detail->leeway = 0;
    if (patch->type == REMAP_PATCH_EDGED && cut != REMAP_TILE_FILL && edge->middle <= edge->reach) {
        /* Chroma is kept if the lens sees any of the luma around it. */
        detail->leeway = remap_mulf(fabsf(edge->slopes[0]), grid->siting.between[0] ? 0.5f : 0) +
                         remap_mulf(fabsf(edge->slopes[1]), grid->siting.between[1] ? 0.5f : 0);
        remap_clear_tile(tile, edge->middle + detail->leeway < -edge->reach ? REMAP_TILE_FILL
                                                                            : REMAP_TILE_DELTA, 0);
    }

    REMAP_UNROLL_ON_CPU
    for (int c = 0; c < 2; c++) {
        if (tile->type != REMAP_TILE_FILL) {
            const int type = remap_derive_axis(tile, &q[c], patch->origin[c], grid, c);

            tile->type           = type == REMAP_TILE_FILL ? type : remap_max(tile->type, type);
            detail->slopes[c][0] = q[c].slopes[0];
            detail->slopes[c][1] = q[c].slopes[1];
        }
    }
    if (tile->type == REMAP_TILE_FILL || tile->type == REMAP_TILE_RAW)
        remap_clear_tile(tile, tile->type, tile->inside && tile->type == REMAP_TILE_RAW);
}

#endif /* AVFILTER_REMAP_COMPILE_DERIVE_H */
