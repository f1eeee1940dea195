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
 * Destroy texture objects once the kernels that read them have run, without
 * waiting for those.
 */

#ifndef AVFILTER_CUDA_RETIRE_H
#define AVFILTER_CUDA_RETIRE_H

#include "libavutil/fifo.h"
#include "libavutil/hwcontext_cuda_internal.h"

/** Starts zeroed. */
typedef struct FFCUDARetired {
    AVFifo *textures;
    CUevent event;
    size_t nb_covered;  ///< how many of the oldest are unused once event is done
} FFCUDARetired;

/**
 * Hand over a texture that only work already queued on the device's stream
 * uses. The context must be current. The texture is taken even on failure.
 *
 * @param texture ignored if 0
 * @param ret     the result of the work so far
 * @return ret, unless that is a success and this fails
 */
int ff_cuda_retire_texture(void *logctx, const AVCUDADeviceContext *hwctx,
                           FFCUDARetired *retired, CUtexObject texture, int ret);

/**
 * Destroy what is left. The context must be current and the stream idle.
 *
 * @param hwctx NULL if the context is lost; then only memory is freed
 */
void ff_cuda_retired_uninit(void *logctx, const AVCUDADeviceContext *hwctx, FFCUDARetired *retired);

#endif /* AVFILTER_CUDA_RETIRE_H */
