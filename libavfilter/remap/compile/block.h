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
 * The source positions of a part of the output, for luma and for chroma.
 */

#ifndef AVFILTER_REMAP_COMPILE_BLOCK_H
#define AVFILTER_REMAP_COMPILE_BLOCK_H

#include "libavfilter/remap/plan/plan.h"

#include "dsp.h"
#include "mapper.h"

typedef struct RemapBlock {
    /** Rows are padded to whole tiles with points that are outside. */
    RemapPoint points[REMAP_TILE_H << REMAP_MAX_LOG2_CHROMA][REMAP_POINT_STRIDE];
    int origin[2];      ///< its top left in the plane
    int size[2];
} RemapBlock;

void ff_remap_siting_init(RemapSiting *siting, const RemapGeometry *geometry);

/**
 * @param block     with its origin and size set
 * @param in_source set to 1 if a position lies in the source, and otherwise left alone
 */
void ff_remap_block_load(RemapBlock *block, int *in_source, const RemapMapper *mapper,
                         const RemapGeometry *geometry, const RemapMapDSPContext *dsp);

void ff_remap_block_subsample(RemapBlock *chroma, const RemapBlock *luma, const RemapMapper *mapper,
                              const RemapGeometry *geometry, const RemapMapDSPContext *dsp);

#endif /* AVFILTER_REMAP_COMPILE_BLOCK_H */
