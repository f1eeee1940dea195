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
 * Find the tiles that are averaged, whenever the maps have changed. A thread has one tile.
 */

#include "findings.cuh"

/** A thread's room to work in. It would not fit in registers. */
struct Desk {
    Findings<1> found;
    RemapTileView view;
    int nodes[2][REMAP_NB_NODES];
};

/**
 * Survey the tile whose view is on the desk, and leave the findings there.
 *
 * @param grid   its w, h, src_w and src_h are used
 * @param margin as in RemapGeometry
 */
REMAP_INLINE void survey_tile(Desk &desk, const RemapGrid &grid, int border, int margin)
{
    Findings<1> &found = desk.found;

    found           = {};
    found.type      = desk.view.tile->type;
    found.is_inside = desk.view.tile->inside;
    if (!remap_find_footprint(&found.footprint, &desk.view))
        return;
    remap_forget_loads();
    found.is_reduced = remap_find_reduction(&found.reduction, &found.footprint, &desk.view, &grid,
                                            border);
    if (!found.is_reduced)
        found.nb_pieces = fit_piece(found.pieces[0], desk.nodes, desk.view, found.footprint, 0,
                                    grid.src_w, grid.src_h, margin);
}

/**
 * Survey a tile in each layer that shows in it.
 *
 * @param p the index of a plane in the pass
 * @return whether it shrinks in any
 */
REMAP_INLINE bool survey_plane(const RemapCUDAFrame &frame, int p, const RemapCUDAListedTile &tile)
{
    const RemapCUDAPass &pass   = frame.passes[tile.pass];
    const RemapCUDAPlane &plane = pass.planes[p];
    const RemapMixTile *mix     = (const RemapMixTile *)frame.mix;
    const int first = tile.cell * pass.cell_tiles;
    const int index = first + tile.row * pass.tiles_x + tile.column;
    unsigned layers = mix ? mix[plane.first_mix_tile + index].layers : 1 << 0;
    bool shrinks    = false;

#pragma unroll 1
    for (; layers; layers &= layers - 1) {
        __shared__ Desk desks[REMAP_SURVEY_THREADS];
        Desk &desk = desks[threadIdx.x];
        const RemapCUDALayer &layer   = frame.layers[find_lowest_bit(layers)];
        const RemapCUDASource &source = layer.planes[plane.index];
        const RemapTile *tiles        = (const RemapTile *)layer.map + plane.first_tile + first;

        desk.view = remap_view_tile(layer.map, tiles, pass.w, pass.h, tile.column, tile.row);
        survey_tile(desk, { pass.w, pass.h, source.size[0], source.size[1] }, layer.border,
                    frame.survey.margin);
        (Findings<1> &)layer.findings[plane.first_findings + index] = desk.found;
        shrinks |= desk.found.nb_pieces || desk.found.is_reduced;
    }
    return shrinks;
}

/** The survey's count must be 0 at the start. No GPU has shared memory for more blocks. */
extern "C" __global__ void REMAP_LAUNCH_BOUNDS(REMAP_SURVEY_THREADS, 10)
remap_survey(RemapCUDAFrame frame)
{
    RemapCUDAListedTile tile;
    bool shrinks = false;

    tile.column = blockIdx.x * REMAP_SURVEY_THREADS + threadIdx.x;
    tile.cell   = frame.cell_rows ? blockIdx.y / frame.cell_rows : 0;
    tile.row    = blockIdx.y - tile.cell * frame.cell_rows;
    tile.pass   = blockIdx.z;

    const RemapCUDAPass &pass = frame.passes[tile.pass];
    const int index = tile.cell * pass.cell_tiles + tile.row * pass.tiles_x + tile.column;

    if (tile.column >= pass.tiles_x || tile.row * REMAP_TILE_H >= pass.h)
        return;
#pragma unroll 1
    for (int p = 0; p < pass.nb_planes; p++)
        shrinks |= survey_plane(frame, p, tile);

    ((unsigned char *)pass.flags)[index] = shrinks;
    if (shrinks)
        frame.survey.list[atomicAdd(frame.survey.count, 1)] = tile;
}
