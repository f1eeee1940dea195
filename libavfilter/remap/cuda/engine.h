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
 * Carry out a plan with CUDA. Nothing here waits for the GPU, until the end.
 *
 * One kernel renders the tiles that are not averaged. If some may be, a second one follows,
 * over a list that a survey has made when the maps changed.
 */

#ifndef AVFILTER_REMAP_CUDA_ENGINE_H
#define AVFILTER_REMAP_CUDA_ENGINE_H

#include "libavutil/frame.h"
#include "libavutil/hwcontext_cuda_internal.h"

#include "libavfilter/cuda/upload.h"
#include "libavfilter/remap/plan/plan.h"

#include "modules.h"

/** Starts zeroed. */
typedef struct RemapCUDAEngine {
    void *logctx;
    AVCUDADeviceContext *hwctx;

    /* Only those that the plan can need are loaded. */
    CUmodule   modules[REMAP_NB_KERNELS];
    CUfunction kernels[REMAP_NB_KERNELS];

    FFCUDAUpload uploaded_maps[REMAP_MAX_LAYERS], uploaded_mix, meter;
    /** What is rendered: those uploads, or what the GPU has compiled. */
    CUdeviceptr maps[REMAP_MAX_LAYERS], mix;

    CUdeviceptr survey;     ///< the memory of a RemapCUDASurvey and of the footprints
    int nb_tiles;           ///< of a full-size plane
    int is_surveyed;        ///< it is of the present maps
} RemapCUDAEngine;

/** Whether a format that CUDA frames can have is one for a source. */
int ff_remap_cuda_has_kernel(enum AVPixelFormat format);

/**
 * Load the kernels that a plan's format and method need. Its maps need not be compiled yet.
 *
 * @param hwctx must outlive the engine
 * @param w,h   of the output
 */
int ff_remap_cuda_init(RemapCUDAEngine *e, void *logctx, AVCUDADeviceContext *hwctx,
                       const RemapPlan *plan, int w, int h);

/** Take over the plan's maps and its mix, which have been compiled anew. */
int ff_remap_cuda_upload(RemapCUDAEngine *e, const RemapPlan *plan);

/** The same for those that the GPU has compiled. They must last until the next such call. */
void ff_remap_cuda_use_maps(RemapCUDAEngine *e, const RemapPlan *plan, const CUdeviceptr *maps,
                            CUdeviceptr mix);

/**
 * All frames belong to the engine's context and stream.
 *
 * @param inputs a frame for each input, or NULL if its layers are not present
 */
int ff_remap_cuda_render(RemapCUDAEngine *e, const RemapPlan *plan, AVFrame *out,
                         AVFrame *const *inputs);

void ff_remap_cuda_uninit(RemapCUDAEngine *e);

#endif /* AVFILTER_REMAP_CUDA_ENGINE_H */
