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
 * Make the miniatures of a source on the CPU, and render tiles from them. See plan/miniature.h.
 */

#ifndef AVFILTER_REMAP_CPU_MINIATURE_H
#define AVFILTER_REMAP_CPU_MINIATURE_H

#include "libavfilter/remap/plan/miniature.h"

#include "tile.h"

#define REMAP_NB_BLOCK_SIDES (REMAP_MAX_LOG2_BLOCK + 1)

/** A miniature is small, so many taps are beyond its edge. Up to this far, they are stored. */
#define REMAP_MINIATURE_PADDING 5

/** The miniatures whose blocks have one height. Only the rows that a tile reads are made. */
typedef struct RemapMiniatureSet {
    uint8_t *data[REMAP_NB_BLOCK_SIDES];    ///< by log2 of the width; the planes follow each other
    unsigned allocated[REMAP_NB_BLOCK_SIDES];
    uint16_t *wanted;   ///< for each row, a bit for each miniature in which it is read
    unsigned wanted_allocated;
    int is_wanted;      ///< if not, the rest is not valid
} RemapMiniatureSet;

/** Those of the full-size planes of a layer, or of its subsampled ones. It starts zeroed. */
typedef struct RemapMiniatures {
    RemapMiniatureSet sets[REMAP_NB_BLOCK_SIDES];   ///< by log2 of the height
} RemapMiniatures;

/**
 * Find the rows that a plan reads, and get memory for them.
 *
 * @param all for each layer and each group of its planes
 * @return whether there are any, or an error
 */
int ff_remap_plan_miniatures(RemapMiniatures all[][2], const RemapPlan *plan);

/** Make one of nb_jobs shares of those rows, from the group's source. */
void ff_remap_make_miniatures(const RemapPlaneGroup *g, int jobnr, int nb_jobs);

/** One plane of one miniature. */
typedef struct RemapMiniature {
    uint8_t *data;      ///< within the padding
    ptrdiff_t linesize;
    int w, h;
} RemapMiniature;

/** Find the group's plane p, in the miniature that has such blocks. */
RemapMiniature ff_remap_find_miniature(const RemapPlaneGroup *g, int log2_w, int log2_h, int p);

/** Average a tile from one of the group's miniatures. */
void ff_remap_render_reduced(const RemapPlaneGroup *g, const RemapRectangle *dst,
                             const RemapTile *tile, const RemapReduction *reduction);

void ff_remap_miniatures_uninit(RemapMiniatures *miniatures);

#endif /* AVFILTER_REMAP_CPU_MINIATURE_H */
