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
 * Describe a plan and its frames to the kernels. See params.h.
 */

#ifndef AVFILTER_REMAP_CUDA_DESCRIBE_H
#define AVFILTER_REMAP_CUDA_DESCRIBE_H

#include "libavutil/frame.h"

#include "libavfilter/remap/plan/plan.h"

#include "params.h"

/** How many bytes the pixels of one plane of the source are apart. */
int ff_remap_cuda_source_step(const RemapPlan *plan, int plane);

/** Find a layer's rectangle in one plane of a frame that is like its input's. */
RemapCUDASource ff_remap_cuda_find_source(const RemapPlan *plan, const RemapLayer *layer,
                                          const AVFrame *in, int plane);

/** How many bytes a tile takes in the staged kernel, or 0 if the plan needs no staging. */
int ff_remap_cuda_staging_size(const RemapPlan *plan);

/**
 * Set all of the kernels' parameter but what points to the engine's own memory.
 *
 * @param frame  is zeroed
 * @param inputs a frame for each input whose layers are present
 * @return the number of passes, or a negative error code
 */
int ff_remap_cuda_describe(RemapCUDAFrame *frame, const RemapPlan *plan, const AVFrame *out,
                           AVFrame *const *inputs, void *logctx);

/**
 * Add what the kernel for a separable plan needs.
 *
 * @param frame    has been described, with the plan's tables as its map
 * @param nb_warps in a block
 */
void ff_remap_cuda_describe_resize(RemapCUDAResize *resize, RemapCUDAFrame *frame,
                                   const RemapPlan *plan, int nb_warps);

#endif /* AVFILTER_REMAP_CUDA_DESCRIBE_H */
