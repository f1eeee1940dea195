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
 * Average the pixels of a tile that shrinks, on the CPU. See footprint.h.
 */

#ifndef AVFILTER_REMAP_CPU_SHRINK_H
#define AVFILTER_REMAP_CPU_SHRINK_H

#include "libavfilter/remap/plan/piece.h"

#include "tile.h"

/** A row of a lattice takes this many subsamples, since they are rendered in whole tiles. */
#define REMAP_LATTICE_STRIDE FFALIGN(REMAP_MAX_LATTICE_W, REMAP_TILE_W)
#define REMAP_MAX_REST       7

/** What one thread needs. Only the part that a format and a scale call for is ever touched. */
typedef struct RemapScratch {
    uint8_t lattices[REMAP_LATTICE_STRIDE * REMAP_MAX_LATTICE_H * REMAP_MAX_STEP];
    /** A row of the output after averaging down, and after averaging across as well. */
    uint32_t sums[2][4 * (REMAP_LATTICE_STRIDE + REMAP_WEIGH_STEP)];
    int16_t byte_sums[4 * (REMAP_LATTICE_STRIDE + 8)];
} RemapScratch;

/** The planes of one grid, and the means to average their tiles. */
typedef struct RemapShrinker {
    const RemapCPUPlane *planes;
    int nb_planes;
    const RemapFormat *format;
    const RemapDSPContext *dsp;
    RemapScratch *scratch;
    /** The same planes, but rendered into scratch, and with no fill color. */
    RemapCPUPlane lattices[4];
    /** The same again, for the columns of a lattice that are left after its whole tiles. */
    RemapCPUPlane rests[4];
    DECLARE_ALIGNED(32, uint8_t, rest_rows)[4][REMAP_MAX_REST][REMAP_TILE_W * REMAP_MAX_STEP];
} RemapShrinker;

void ff_remap_shrinker_init(RemapShrinker *s, const RemapCPUPlane *planes, int nb_planes,
                            const RemapFormat *format, const RemapDSPContext *dsp, RemapScratch *scratch);

/** @param x,y of the tile, in pixels */
void ff_remap_shrink_tile(RemapShrinker *s, const RemapTileView *view, const RemapFootprint *footprint,
                          int x, int y);

#endif /* AVFILTER_REMAP_CPU_SHRINK_H */
