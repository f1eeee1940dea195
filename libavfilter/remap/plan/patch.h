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
 * The parts of a mesh, for both C and CUDA.
 *
 * A mesh cuts the output into some dozens of patches, and describes the source
 * positions in each by polynomials. It is all that has to be worked out with the lens
 * model when the view changes. The tiles follow from it by additions and
 * multiplications of floats, which round alike on the CPU and the GPU.
 */

#ifndef AVFILTER_REMAP_PLAN_PATCH_H
#define AVFILTER_REMAP_PLAN_PATCH_H

#include "chroma.h"

#define REMAP_PATCH_DEGREE 6
/** The side of the largest patch, in pixels. */
#define REMAP_PATCH_SIZE   512

enum RemapPatchType {
    REMAP_PATCH_BLIND,  ///< no pixel comes from the source
    REMAP_PATCH_WHOLE,  ///< two polynomials give x and y in the source
    REMAP_PATCH_EDGED,  ///< the same, but only where a third is positive
    REMAP_PATCH_LISTED, ///< no polynomial fits, so its tiles have been compiled pixel by pixel
};

/** A polynomial in the distance from a patch's center, in pixels of the output. */
typedef struct RemapSurface {
    /** [i][j] is the coefficient of x^i * y^j, where i + j is up to REMAP_PATCH_DEGREE. */
    float terms[REMAP_PATCH_DEGREE + 1][REMAP_PATCH_DEGREE + 1];
    float error;    ///< how far it may be off
    /** The most that its orders above the third add at a distance of d, divided by d^4. */
    float rest;
} RemapSurface;

/** The surfaces of a patch are x and y in the source, and then this one. */
#define REMAP_EDGE_SURFACE 2

/** A rectangle of the output that holds whole tiles of each grid, but for the output's edges. */
typedef struct RemapPatch {
    int start[2], size[2];
    int type;
    /** Where a listed patch's map is in RemapMesh.lists. Its offsets count from there. */
    unsigned list;
    float center[2];    ///< in the output
    int origin[2];      ///< the source pixel that x and y are relative to
    RemapRange shown;   ///< the surfaces hold only in these columns and rows of the output
    RemapSurface surfaces[3];
} RemapPatch;

/** @param patch is whole or edged */
REMAP_INLINE int remap_count_surfaces(const RemapPatch *patch)
{
    return 2 + (patch->type == REMAP_PATCH_EDGED);
}

/** What it takes to turn patches into the tiles of one grid. */
typedef struct RemapMeshGrid {
    RemapGrid grid;
    RemapGeometry geometry;
    int size[2];            ///< of the output
    int is_chroma;
    RemapSiting siting;     ///< zeroed for luma
    RemapLimits limits;
    /** Between these whole positions of luma, chroma is not moved for the fill color's sake. */
    RemapRange plain;
} RemapMeshGrid;

/**
 * Whether positions beyond remap_clamp_distance() need no tiles. That is so in a layer that is
 * mixed, since its outline does not reach that far.
 */
REMAP_INLINE int remap_ends_at_clamp(const RemapGeometry *g)
{
    return g->overhang && g->border == REMAP_BORDER_CLAMP;
}

/** The tiles of one grid that a patch holds. */
typedef struct RemapPatchTiles {
    int first[2], count[2];     ///< columns and rows
} RemapPatchTiles;

REMAP_INLINE RemapPatchTiles remap_patch_tiles(const RemapPatch *patch, const RemapMeshGrid *grid)
{
    RemapPatchTiles tiles = { { 0, 0 }, { 0, 0 } };

    for (int c = 0; c < 2 && grid->grid.w; c++) {
        const int log2 = grid->siting.out_log2[c], side = c ? REMAP_TILE_H : REMAP_TILE_W;

        tiles.first[c] = (patch->start[c] >> log2) / side;
        tiles.count[c] = ((patch->size[c] - 1) >> log2) / side + 1;
    }
    return tiles;
}

/** Turn the first coefficients of a polynomial into those of its Taylor series at a point. */
REMAP_INLINE void remap_taylor(float *terms, int degree, int count, float at)
{
    REMAP_UNROLL
    for (int order = 0; order < count; order++) {
        REMAP_UNROLL
        for (int i = degree - 1; i >= order; i--)
            terms[i] += remap_mulf(terms[i + 1], at);
    }
}

#endif /* AVFILTER_REMAP_PLAN_PATCH_H */
