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
 * Work out the samples of a tile that its polynomial does not describe. For both C and CUDA.
 *
 * These are the tiles that bend too much, and those at the edge of the source or of what
 * the lens sees.
 */

#ifndef AVFILTER_REMAP_COMPILE_DETAIL_H
#define AVFILTER_REMAP_COMPILE_DETAIL_H

#include "derive.h"

REMAP_INLINE float remap_evaluate(const float terms[REMAP_PATCH_DEGREE + 1], float y)
{
    float sum = terms[REMAP_PATCH_DEGREE];

    REMAP_UNROLL
    for (int j = REMAP_PATCH_DEGREE - 1; j >= 0; j--)
        sum = remap_mulf(sum, y) + terms[j];
    return sum;
}

/** Turn a surface into a polynomial in y, at a distance x from the patch's center. */
REMAP_INLINE void remap_cut_surface(float terms[REMAP_PATCH_DEGREE + 1],
                                    const RemapSurface *surface, float x)
{
    REMAP_UNROLL
    for (int j = 0; j <= REMAP_PATCH_DEGREE; j++) {
        float sum = surface->terms[REMAP_PATCH_DEGREE - j][j];

        REMAP_UNROLL
        for (int i = REMAP_PATCH_DEGREE - j - 1; i >= 0; i--)
            sum = remap_mulf(sum, x) + surface->terms[i][j];
        terms[j] = sum;
    }
}

/** How far a sample lies past the output pixel that decides whether it is filled or folded. */
REMAP_INLINE float remap_past_pixel(const RemapMeshGrid *grid, int c, float site)
{
    return site - (float)remap_min((int)site, grid->size[c] - 1);
}

/** How far that moves it along the source's x (0) or y (1). */
REMAP_INLINE float remap_find_step(const RemapDetail *detail, int c, const float past[2])
{
    return remap_mulf(detail->slopes[c][0], past[0]) + remap_mulf(detail->slopes[c][1], past[1]);
}

/** What is added to a surface, so that ties between two pixels all go up. */
REMAP_INLINE float remap_find_bias(const RemapSurface *surface, int bits)
{
    return bits ? 0 : surface->error + REMAP_COEFF_ERROR;
}

/**
 * @param pos  of the sample in the source, as a position of luma
 * @param past from remap_past_pixel()
 */
REMAP_INLINE RemapPoint remap_find_point(const float pos[2], const float past[2],
                                         const RemapDetail *detail, const RemapMeshGrid *grid)
{
    const RemapGeometry *g = &grid->geometry;
    float first[2];
    int sum[2];
    RemapPoint point;

    REMAP_UNROLL
    for (int c = 0; c < 2; c++) {
        const float step = remap_find_step(detail, c, past);

        first[c] = pos[c] - step;
        sum[c]   = remap_roundf(remap_mulf(step, 4 * REMAP_POINT_ONE));
    }

    point = remap_quantize(first[0], first[1], &grid->limits);
    /* Chroma between luma samples follows the first that is not filled, as in site_chroma(). */
    for (int i = 1; i < 4 && grid->is_chroma && g->border == REMAP_BORDER_FILL &&
                    remap_is_outside(&point); i++) {
        const float across = (float)(i % 2 * grid->siting.between[0]);
        const float down   = (float)(i / 2 * grid->siting.between[1]);
        float other[2];

        REMAP_UNROLL
        for (int c = 0; c < 2; c++) {
            other[c] = first[c] + remap_mulf(detail->slopes[c][0], across) +
                       remap_mulf(detail->slopes[c][1], down);
            sum[c]   = remap_roundf(remap_mulf(pos[c] - other[c], 4 * REMAP_POINT_ONE));
        }
        point = remap_quantize(other[0], other[1], &grid->limits);
    }
    if (remap_is_outside(&point) && g->border != REMAP_BORDER_FILL) {
        point = remap_fold_point(first[0], first[1], g);
        REMAP_UNROLL
        for (int c = 0; c < 2; c++)
            sum[c] *= remap_border_transform(remap_roundf(first[c]), remap_roundf(first[c]),
                                             g, c).sign;
    }
    if (grid->is_chroma && !remap_is_outside(&point))
        return remap_to_chroma(&point, sum, &grid->siting);
    return point;
}

/** A patch's surfaces along one column of a tile, as polynomials in y. */
typedef struct RemapColumn {
    float terms[3][REMAP_PATCH_DEGREE + 1];
} RemapColumn;

/** Set the surface c of the column x. */
REMAP_INLINE void remap_start_column(RemapColumn *column, const RemapDetail *detail,
                                     const RemapPatch *patch, const RemapMeshGrid *grid,
                                     int c, int x)
{
    const float site = remap_site(grid, 0, detail->column * REMAP_TILE_W + x);

    remap_cut_surface(column->terms[c], &patch->surfaces[c], site - patch->center[0]);
    if (c != REMAP_EDGE_SURFACE)
        column->terms[c][0] += remap_find_bias(&patch->surfaces[c], grid->geometry.bits);
}

/** @param x,y of a sample in its grid */
REMAP_INLINE RemapPoint remap_evaluate_sample(const RemapColumn *column, const RemapDetail *detail,
                                              const RemapPatch *patch, const RemapMeshGrid *grid,
                                              int x, int y)
{
    const float down = remap_site(grid, 1, y) - patch->center[1];
    float pos[2], past[2];

    if (remap_is_before(patch, grid, 0, x) || remap_is_after(patch, grid, 0, x) ||
        remap_is_before(patch, grid, 1, y) || remap_is_after(patch, grid, 1, y))
        return remap_outside_point();
    if (patch->type == REMAP_PATCH_EDGED &&
        !(remap_evaluate(column->terms[REMAP_EDGE_SURFACE], down) > -detail->leeway))
        return remap_outside_point();

    REMAP_UNROLL
    for (int c = 0; c < 2; c++)
        pos[c] = remap_evaluate(column->terms[c], down) + (float)patch->origin[c];

    /* Luma lies on its pixel, and most of it in the source. */
    if (!grid->is_chroma) {
        const RemapPoint point = remap_quantize(pos[0], pos[1], &grid->limits);

        if (!remap_is_outside(&point))
            return point;
    }
    past[0] = remap_past_pixel(grid, 0, remap_site(grid, 0, x));
    past[1] = remap_past_pixel(grid, 1, remap_site(grid, 1, y));
    return remap_find_point(pos, past, detail, grid);
}

/**
 * Write the data of the sample (x, y) of a tile, for the type that the tile has.
 *
 * @param data of the tile
 * @return what remap_settle_type() needs, once it is ORed with that of the other samples
 */
REMAP_INLINE int remap_write_sample(unsigned char *data, const RemapTile *tile,
                                    const RemapColumn *column, const RemapDetail *detail,
                                    const RemapPatch *patch, const RemapMeshGrid *grid,
                                    int x, int y)
{
    const int at[2]     = { detail->column * REMAP_TILE_W + x, detail->row * REMAP_TILE_H + y };
    const int in_output = at[0] < grid->grid.w && at[1] < grid->grid.h;
    const int index     = 2 * (y * REMAP_TILE_W + x), bits = grid->geometry.bits;
    RemapPoint point    = remap_outside_point();
    int pos[2];

    if (in_output)
        point = remap_evaluate_sample(column, detail, patch, grid, at[0], at[1]);
    pos[0] = remap_round_point(point.pos[0], bits);
    pos[1] = remap_round_point(point.pos[1], bits);

    if (tile->type == REMAP_TILE_RAW) {
        ((int *)data)[index]     = remap_is_outside(&point) ? REMAP_OUTSIDE : pos[0];
        ((int *)data)[index + 1] = remap_is_outside(&point) ? REMAP_OUTSIDE : pos[1];
        return 0;
    }
    if (remap_is_outside(&point)) {
        data[index]     = (unsigned char)REMAP_DELTA_OUTSIDE;
        data[index + 1] = 0;
        return in_output;
    }
    pos[0]         -= remap_predict(tile, 0, x, y, bits);
    pos[1]         -= remap_predict(tile, 1, x, y, bits);
    data[index]     = (unsigned char)pos[0];
    data[index + 1] = (unsigned char)pos[1];
    return remap_abs(pos[0]) | remap_abs(pos[1]);
}

/**
 * Give a tile the type that its corrections call for.
 *
 * @return whether that makes it REMAP_TILE_RAW, so that its samples must be written again
 */
REMAP_INLINE int remap_settle_type(RemapTile *tile, int magnitudes)
{
    if (tile->type != REMAP_TILE_DELTA)
        return 0;
    if (magnitudes > 127)
        remap_clear_tile(tile, REMAP_TILE_RAW, tile->inside);
    else if (!magnitudes)
        tile->type = REMAP_TILE_SMOOTH;
    return tile->type == REMAP_TILE_RAW;
}

#endif /* AVFILTER_REMAP_COMPILE_DETAIL_H */
