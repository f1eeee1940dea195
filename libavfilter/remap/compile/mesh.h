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
 * Approximate a view by a mesh, and turn that into tiles. See patch.h.
 */

#ifndef AVFILTER_REMAP_COMPILE_MESH_H
#define AVFILTER_REMAP_COMPILE_MESH_H

#include "libavfilter/remap/geometry/view.h"

#include "derive.h"
#include "map.h"

#define REMAP_PATCH_TILES (REMAP_PATCH_SIZE / REMAP_TILE_W)

/** The fields of a RemapQuadratic, for a row of tiles in a patch. Assembly knows the layout. */
typedef struct RemapQuadratics {
    float middle[REMAP_PATCH_TILES], slopes[2][REMAP_PATCH_TILES];
    float error[REMAP_PATCH_TILES], reach[REMAP_PATCH_TILES];
    int poly[REMAP_NB_TERMS][REMAP_PATCH_TILES];
} RemapQuadratics;

/** Where a surface is evaluated for a tile, and what is added to it. Assembly knows the layout. */
typedef struct RemapEvaluation {
    float xs[REMAP_TILE_W], ys[REMAP_TILE_H];   ///< from the patch's center
    float bias;         ///< added to its constant term
    float offsets[2];   ///< added to its value, one after the other
} RemapEvaluation;

/** The inner loops that turn a mesh into tiles. */
typedef struct RemapMeshDSPContext {
    RemapMapDSPContext map;

    /** remap_find_quadratic() for count tiles. It may do more, up to a multiple of 8. */
    void (*quadratics)(RemapQuadratics *dst, const float *row, const RemapTileScale *scale,
                       const float *xs, int count);

    /** Evaluate a surface at each sample of a tile, row by row, as remap_write_sample() does. */
    void (*evaluate)(float *dst, const RemapSurface *surface, const RemapEvaluation *at);
} RemapMeshDSPContext;

void ff_remap_mesh_dsp_init(RemapMeshDSPContext *dsp);
void ff_remap_mesh_dsp_init_aarch64(RemapMeshDSPContext *dsp);
void ff_remap_mesh_dsp_init_x86(RemapMeshDSPContext *dsp);

/** The get_row() of a mapper whose opaque is a RemapViewfinder. */
void ff_remap_project_row(const RemapMapper *mapper, float *xs, float *ys, int x0, int y,
                          int count);

/** A listed patch is cut into this many scraps along each axis. */
#define REMAP_NB_SCRAPS 4

/** Smaller patches within one that is listed. Where they fit, no pixel has to be projected. */
typedef struct RemapScraps {
    const RemapViewfinder *viewfinder;
    int start[2], side;     ///< of the first
    RemapPatch patches[REMAP_NB_SCRAPS][REMAP_NB_SCRAPS];   ///< row by row
} RemapScraps;

/** The get_row() of a mapper whose opaque is a RemapScraps. */
void ff_remap_scraps_row(const RemapMapper *mapper, float *xs, float *ys, int x0, int y, int count);

/** Several views of one lens that share a map. See RemapPlan.cells. */
typedef struct RemapMeshCells {
    int count, pitch;   ///< each has that many of the map's rows, and any that are left are blind
    void *opaque;
    /** Change the viewfinder to that of a cell. */
    int (*aim)(void *opaque, int cell);
} RemapMeshCells;

/**
 * @param mesh  zeroed or used before
 * @param cells NULL if the map is all one view
 * @param map   laid out for the output; only its grids and geometry are used
 */
int ff_remap_mesh_fit(RemapMesh *mesh, const RemapViewfinder *viewfinder,
                      const RemapMeshCells *cells, const RemapMap *map,
                      const RemapMapDSPContext *dsp);

/** Whether any tile that follows from a mesh may have to be averaged. It errs towards yes. */
int ff_remap_mesh_may_shrink(const RemapMesh *mesh);

/**
 * Make the tiles of a map that has just been laid out, from a mesh.
 *
 * @param map has the output's width
 * @param y   where it starts in the output, which is where a tile of each grid does
 */
int ff_remap_map_derive(RemapMap *map, const RemapMesh *mesh, int y,
                        const RemapMeshDSPContext *dsp);

void ff_remap_mesh_uninit(RemapMesh *mesh);

#endif /* AVFILTER_REMAP_COMPILE_MESH_H */
