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
 * The launch shapes and the parameters of the kernels that derive tiles from meshes and mix them.
 *
 * Each of those jobs takes two launches. In the first, a thread makes one tile. That is all that
 * most tiles need. It puts the others in a queue, and in the second launch a block goes through
 * the samples of each of those.
 */

#ifndef AVFILTER_REMAP_CUDA_DERIVE_PARAMS_H
#define AVFILTER_REMAP_CUDA_DERIVE_PARAMS_H

#include "../compile/derive.h"
#include "../compile/weigh.h"

#include "fit_params.h"

/** The threads in a block of a first launch. */
#define REMAP_BLOCK_TILES 64
/** So many blocks hold the tiles of a patch's grid. */
#define REMAP_PATCH_BLOCKS \
    (REMAP_PATCH_SIZE / REMAP_TILE_W * REMAP_PATCH_SIZE / REMAP_TILE_H / REMAP_BLOCK_TILES)

/** A block of a second launch is as wide as a tile, and has this many rows. */
#define REMAP_QUEUE_ROWS   4
/** The host does not know how long a queue is. Up to this many blocks take its tiles in turn. */
#define REMAP_QUEUE_BLOCKS 1024

/** A layer's RemapMesh. */
typedef struct RemapCUDAMesh {
    unsigned char *map;         ///< that is made from it
    unsigned patches, lists;    ///< where those are, in bytes from the start of the view
    int nb_patches;
    RemapMeshGrid grids[2];
} RemapCUDAMesh;

/** All that the host sends when the view has moved. What the meshes hold comes after it. */
typedef struct RemapCUDAView {
    /** The lengths of the two queues. They arrive as 0, and are all that kernels change. */
    unsigned nb_unfinished, nb_unweighed;
    unsigned data_start;        ///< where the data of the tiles starts in each map
    unsigned opacities_start;   ///< likewise in the mix
    unsigned opacities_size;    ///< the room that each tile has there
    RemapCUDAMesh meshes[REMAP_MAX_LAYERS];
    RemapMixGrid mix[2];
} RemapCUDAView;

/** A tile of a map that is yet to get its data. */
typedef struct RemapCUDAUnfinished {
    int layer, grid, patch;
    unsigned list;      ///< for a listed patch, where the data is, in bytes from the view's start
    RemapDetail detail;
} RemapCUDAUnfinished;

/** A tile of the mix that is yet to be weighed. */
typedef struct RemapCUDAUnweighed {
    int grid, index;
    int candidates;
} RemapCUDAUnweighed;

#endif /* AVFILTER_REMAP_CUDA_DERIVE_PARAMS_H */
