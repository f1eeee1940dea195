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
 * Compile maps and their mix with CUDA, for when they change too often to be compiled on the host.
 * The context must be current.
 */

#ifndef AVFILTER_REMAP_CUDA_COMPILER_H
#define AVFILTER_REMAP_CUDA_COMPILER_H

#include "libavfilter/cuda/upload.h"

#include "device.h"

/** Starts zeroed, but for device. */
typedef struct RemapCUDACompiler {
    RemapCUDADevice *device;
    CUfunction unpack, compile, finish, choose, weigh;

    /** The results. They are allocated at their first use, with room for any content. */
    CUdeviceptr maps[REMAP_MAX_LAYERS], mix;
    int is_prepared;    ///< that has been done, and the maps have their weights

    /* The rest is for ff_remap_cuda_derive(). See derive_params.h. */
    FFCUDAUpload view;
    uint8_t *packed;    ///< the view, as the host puts it together
    unsigned packed_allocated;
    CUdeviceptr unfinished, unweighed;
    CUdeviceptr masks[REMAP_MAX_LAYERS];
} RemapCUDACompiler;

/**
 * Send bytes as the parameters of kernels. Unlike a copy, this needs no buffer that has to stay
 * as it is.
 *
 * @param size a multiple of 4
 */
int ff_remap_cuda_send(RemapCUDACompiler *c, CUdeviceptr dst, const void *src, size_t size);

/** Allocate a layer's map, and give it its weights. */
int ff_remap_cuda_prepare_map(RemapCUDACompiler *c, int layer, const RemapMap *map);

/**
 * Queue the work that makes c->maps from the plan's meshes, and c->mix if it is mixed.
 * The maps of layers that are not present are left as they are.
 */
int ff_remap_cuda_derive(RemapCUDACompiler *c, const RemapPlan *plan);
int ff_remap_cuda_derive_init(RemapCUDACompiler *c, const RemapPlan *plan);

/** Queue the work that makes c->maps[0] from the plan's given maps. */
int ff_remap_cuda_fit(RemapCUDACompiler *c, const RemapPlan *plan);
int ff_remap_cuda_fit_init(RemapCUDACompiler *c);

#endif /* AVFILTER_REMAP_CUDA_COMPILER_H */
