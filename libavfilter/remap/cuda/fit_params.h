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
 * The parameters of the kernel that fits tiles to maps.
 */

#ifndef AVFILTER_REMAP_CUDA_FIT_PARAMS_H
#define AVFILTER_REMAP_CUDA_FIT_PARAMS_H

#include "../plan/channel.h"
#include "../plan/chroma.h"

/**
 * A block of threads compiles the tiles of luma that lie this many across and one or two down,
 * and the row of chroma's tiles that goes with them. Each tile has a row of REMAP_TILE_W threads.
 */
#define REMAP_FIT_ACROSS    2
#define REMAP_FIT_MAX_TILES 5

/**
 * How the values of plain maps become points. Those are maps of floats, in the GPU's byte order,
 * that are not stretched. All this is in a point's unit, which as a power of two changes no
 * rounding.
 */
typedef struct RemapCUDAPlain {
    RemapValueScale scales[2];
    float slope;        ///< what the output's next column or row adds to the offset
    int ends[2];        ///< see RemapLimits
} RemapCUDAPlain;

/** Maps that are on the GPU, and what it takes to compile them. */
typedef struct RemapCUDAMaps {
    RemapChannel channels[2];   ///< of x and y, which have the same size
    RemapValueScale scales[2];
    int kind;
    int is_stretched;
    int is_plain;
    RemapCUDAPlain plain;
    int luma_tiles;             ///< of a block
    int chroma_tiles;
    int chroma_rows;            ///< that each row of luma's threads derives
    RemapGeometry geometry;
    RemapSiting siting;
    RemapGrid luma, chroma;
    RemapLimits limits;
} RemapCUDAMaps;

/** Bytes that go to the GPU as a kernel's parameter. All its parameters may take 4096. */
typedef struct RemapCUDAChunk {
    unsigned words[1000];
} RemapCUDAChunk;

#endif /* AVFILTER_REMAP_CUDA_FIT_PARAMS_H */
