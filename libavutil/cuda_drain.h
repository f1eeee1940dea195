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

#ifndef AVUTIL_CUDA_DRAIN_H
#define AVUTIL_CUDA_DRAIN_H

#include "cuda_check.h"
#include "hwcontext_cuda_internal.h"

/**
 * Wait for the work queued on a device, before destroying something that the
 * work may use. The device's context must be current. Not for per-frame use.
 *
 * Applications that set AVCUDADeviceContext.stream themselves have never had to
 * keep it alive while things are freed, so for those this waits for the whole
 * context instead of touching the handle.
 */
static inline int ff_cuda_drain(void *logctx, const AVCUDADeviceContext *hwctx)
{
    const AVCUDADeviceContextInternal *internal = hwctx->internal;
    CudaFunctions *cu = internal->cuda_dl;

    if (hwctx->stream == internal->lasting_stream)
        return FF_CUDA_CHECK_DL(logctx, cu, cu->cuStreamSynchronize(hwctx->stream));
    return FF_CUDA_CHECK_DL(logctx, cu, internal->cuCtxSynchronize());
}

#endif /* AVUTIL_CUDA_DRAIN_H */
