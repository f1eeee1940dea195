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
 * Write a compiled map on the GPU.
 *
 * Each tile has room there for the most data that it can have, so no thread depends on
 * what another makes of its tile.
 */

#ifndef AVFILTER_REMAP_CUDA_SLOTS_CUH
#define AVFILTER_REMAP_CUDA_SLOTS_CUH

#include "fit_params.h"
#include "ptx.cuh"

/** @param index of the tile in the map */
REMAP_INLINE unsigned data_offset(unsigned data_start, int index)
{
    return data_start + index * (unsigned)REMAP_TILE_MAX_DATA;
}

REMAP_INLINE void store_tile(unsigned char *map, unsigned data_start, int index,
                             const RemapTile &tile)
{
    AlignedTile slot;

    static_cast<RemapTile &>(slot) = tile;
    slot.offset = data_offset(data_start, index);
    ((AlignedTile *)map)[index] = slot;
}

/** Each thread stores one word. */
extern "C" __global__ void remap_unpack(unsigned *dst, RemapCUDAChunk chunk)
{
    dst[threadIdx.x] = chunk.words[threadIdx.x];
}

#endif /* AVFILTER_REMAP_CUDA_SLOTS_CUH */
