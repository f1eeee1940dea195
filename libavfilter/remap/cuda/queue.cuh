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
 * What the blocks that work through a queue of tiles have in common. See derive_params.h.
 */

#ifndef AVFILTER_REMAP_CUDA_QUEUE_CUH
#define AVFILTER_REMAP_CUDA_QUEUE_CUH

#include "derive_params.h"
#include "ptx.cuh"

static const int QUEUE_THREADS = REMAP_TILE_W * REMAP_QUEUE_ROWS;

/** OR together a value from each thread of the block, for all of them. */
REMAP_INLINE int or_block(int value)
{
    __shared__ int all;

    if (!find_thread())
        all = 0;
    __syncthreads();
#ifdef __NVCC__
    atomicOr(&all, value);
#else
    __atomic_fetch_or(&all, value, __ATOMIC_RELAXED);
#endif
    __syncthreads();
    value = all;
    __syncthreads();
    return value;
}

#endif /* AVFILTER_REMAP_CUDA_QUEUE_CUH */
