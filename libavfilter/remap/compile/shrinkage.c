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

#include <math.h>

#include "libavutil/common.h"

#include "libavfilter/remap/plan/footprint.h"
#include "shrinkage.h"

/** Bound a surface's slope along x (0) or y (1), up to these distances from its patch's center. */
static float bound_slope(const RemapSurface *surface, int axis, const float distances[2])
{
    float sum = 0;

    for (int i = REMAP_PATCH_DEGREE; i > 0; i--) {
        float across = 0;

        for (int j = REMAP_PATCH_DEGREE - i; j >= 0; j--)
            across = across * distances[!axis] + fabsf(axis ? surface->terms[j][i] : surface->terms[i][j]);
        sum = sum * distances[axis] + i * across;
    }
    return sum;
}

static int patch_may_shrink(const RemapPatch *patch, const RemapGeometry *g)
{
    float distances[2];

    if (patch->type == REMAP_PATCH_BLIND || patch->type == REMAP_PATCH_LISTED)
        return patch->type == REMAP_PATCH_LISTED;

    for (int c = 0; c < 2; c++)
        distances[c] = FFMAX(patch->center[c] - patch->start[c], patch->start[c] + patch->size[c] - patch->center[c]);
    for (int axis = 0; axis < 2; axis++) {
        float slopes[2];

        for (int c = 0; c < 2; c++) {
            slopes[c] = bound_slope(&patch->surfaces[c], axis, distances);
            /* Chroma that is subsampled along one axis shrinks when it is turned. */
            slopes[c] *= 1 << FFMAX(remap_out_log2(g, axis) - g->log2_chroma[c], 0);
        }
        /* The factor allows for remap_length(). */
        if (hypotf(slopes[0], slopes[1]) * 1.01f * REMAP_FRAC_ONE > REMAP_ONSET)
            return 1;
    }
    return 0;
}

int ff_remap_mesh_may_shrink(const RemapMesh *mesh)
{
    for (int i = 0; i < mesh->nb_patches; i++)
        if (patch_may_shrink(&mesh->patches[i], &mesh->grids[0].geometry))
            return 1;
    return 0;
}

static RemapTileView view_tile(const RemapMap *map, const RemapGrid *grid, int index)
{
    return remap_view_tile(map->data, (const RemapTile *)map->data + grid->first_tile, grid->w, grid->h,
                           index % grid->tiles_x, index / grid->tiles_x);
}

int ff_remap_map_shrinks(const RemapMap *map)
{
    for (const RemapGrid *grid = map->grids; grid < map->grids + 2; grid++) {
        for (int i = 0; i < grid->tiles_x * grid->tiles_y; i++) {
            const RemapTileView view = view_tile(map, grid, i);
            RemapFootprint footprint;

            if (remap_find_footprint(&footprint, &view))
                return 1;
        }
    }
    return 0;
}

int ff_remap_map_aliases(const RemapMap *map)
{
    const RemapGrid *grid = &map->grids[0];
    const int nb_tiles    = grid->tiles_x * grid->tiles_y;
    /* A raw tile for nearest sampling holds whole pixels. A little over 2 is only rounding. */
    const int limit = 2 * REMAP_FRAC_ONE + 8, raw_limit = limit >> (REMAP_FRAC_BITS - map->geometry.bits);
    int nb_used = 0, nb_shrunk = 0;

    /* This runs whenever the map changes, so it looks at a few hundred tiles only. */
    for (int i = 0; i < nb_tiles; i += nb_tiles / 256 | 1) {
        const RemapTileView view = view_tile(map, grid, i);

        nb_used   += view.tile->type != REMAP_TILE_FILL;
        nb_shrunk += FFMAX(remap_find_scale(&view, 0), remap_find_scale(&view, 1)) >
                     (view.tile->type == REMAP_TILE_RAW ? raw_limit : limit);
    }
    return nb_shrunk && 10 * nb_shrunk >= nb_used;
}
