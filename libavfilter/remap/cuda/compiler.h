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
 */

#ifndef AVFILTER_REMAP_CUDA_COMPILER_H
#define AVFILTER_REMAP_CUDA_COMPILER_H

#include "libavutil/hwcontext_cuda_internal.h"

#include "libavfilter/cuda/upload.h"
#include "libavfilter/remap/compile/mapper.h"
#include "libavfilter/remap/plan/plan.h"

/** Starts zeroed. */
typedef struct RemapCUDACompiler {
    void *logctx;
    AVCUDADeviceContext *hwctx;

    CUmodule   module, mix_module;
    CUfunction compile, finish, unpack;
    CUfunction choose, weigh;   ///< of the second module, which only a mixed plan loads

    /** The results. They are allocated at their first use, with room for any content. */
    CUdeviceptr maps[REMAP_MAX_LAYERS], mix;
    int has_weights;    ///< a bit for each map

    /* The rest is for ff_remap_cuda_derive(). See derive_params.h. */
    FFCUDAUpload view;
    uint8_t *packed;    ///< the view, as the host puts it together
    unsigned packed_allocated;
    CUdeviceptr unfinished, unweighed;
    CUdeviceptr masks[REMAP_MAX_LAYERS];
    int is_prepared;
} RemapCUDACompiler;

/**
 * Load the kernels.
 *
 * @param hwctx    must outlive the compiler
 * @param for_maps it is for ff_remap_cuda_fit(), and not for ff_remap_cuda_derive()
 */
int ff_remap_cuda_compiler_init(RemapCUDACompiler *c, void *logctx, AVCUDADeviceContext *hwctx,
                                const RemapPlan *plan, int for_maps);

/** Allocate a layer's map, and give it its weights. The context must be current. */
int ff_remap_cuda_prepare_map(RemapCUDACompiler *c, int layer, const RemapMap *map);

/**
 * Send bytes as the parameters of kernels. Unlike a copy, this needs no buffer that has to stay
 * as it is. The context must be current.
 *
 * @param size a multiple of 4
 */
int ff_remap_cuda_send_chunks(RemapCUDACompiler *c, CUdeviceptr dst, const void *src, size_t size);

/**
 * Queue the work that makes c->maps from the meshes of a deferred plan, and c->mix if it is mixed.
 * The maps of layers that are not present are left as they are.
 */
int ff_remap_cuda_derive(RemapCUDACompiler *c, const RemapPlan *plan);

/** Make c->maps[0] from maps that are CUDA frames, on the compiler's context and stream. */
int ff_remap_cuda_fit(RemapCUDACompiler *c, const RemapPlan *plan, const RemapMapper *mapper);

void ff_remap_cuda_compiler_uninit(RemapCUDACompiler *c);

#endif /* AVFILTER_REMAP_CUDA_COMPILER_H */
