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
 * Tint the chroma of each layer with CUDA. See plan/tint.h.
 */

#ifndef AVFILTER_REMAP_CUDA_TINT_H
#define AVFILTER_REMAP_CUDA_TINT_H

#include "device.h"
#include "params.h"

/** Starts zeroed. */
typedef struct RemapCUDATinter {
    CUfunction kernel;
    AVFrame *frames[REMAP_MAX_LAYERS];  ///< only their chroma is written
} RemapCUDATinter;

/**
 * Queue the tinting of the layers that are present.
 *
 * @param frame has its meter; its layers are pointed to the tinted chroma
 */
int ff_remap_cuda_tint(RemapCUDATinter *t, RemapCUDADevice *d, RemapCUDAFrame *frame,
                       const RemapPlan *plan, AVFrame *const *sources);

#endif /* AVFILTER_REMAP_CUDA_TINT_H */
