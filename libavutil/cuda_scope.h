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
 * Make a CUDA context current for a stretch of code:
 *
 * @code
 * int pushed = ff_cuda_enter(logctx, hwctx);
 * if (pushed < 0)
 *     return pushed;
 * ret = ...;
 * return ff_cuda_leave(logctx, hwctx, pushed, ret);
 * @endcode
 *
 * Who owns the context says nothing about whether it is current: libav* runs on
 * frame threads, on filter threads and wherever a last reference is dropped. So
 * the driver is asked each time. Scopes may nest.
 */

#ifndef AVUTIL_CUDA_SCOPE_H
#define AVUTIL_CUDA_SCOPE_H

#include "cuda_check.h"
#include "hwcontext_cuda_internal.h"

/**
 * @return a negative error code, with the thread left as it was, or else the
 *         value to pass to ff_cuda_leave() on the same thread
 */
static inline int ff_cuda_enter(void *logctx, const AVCUDADeviceContext *hwctx)
{
    CudaFunctions *cu = hwctx->internal->cuda_dl;
    CUcontext current;
    int ret;

    ret = FF_CUDA_CHECK_DL(logctx, cu, cu->cuCtxGetCurrent(&current));
    if (ret < 0 || current == hwctx->cuda_ctx)
        return ret;

    ret = FF_CUDA_CHECK_DL(logctx, cu, cu->cuCtxPushCurrent(hwctx->cuda_ctx));
    if (ret < 0)
        return ret;

    return current || !hwctx->internal->keep_current;
}

/**
 * @param pushed what ff_cuda_enter() returned; an error is ignored
 * @param ret    the result of the work in between
 * @return ret, unless that is a success and leaving fails
 */
static inline int ff_cuda_leave(void *logctx, const AVCUDADeviceContext *hwctx,
                                int pushed, int ret)
{
    CudaFunctions *cu = hwctx->internal->cuda_dl;
    CUcontext popped;
    int err;

    if (pushed <= 0)
        return ret;

    err = FF_CUDA_CHECK_DL(logctx, cu, cu->cuCtxPopCurrent(&popped));
    return ret >= 0 && err < 0 ? err : ret;
}

#endif /* AVUTIL_CUDA_SCOPE_H */
