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

/** ff_cuda_enter() for a context that may not have a device. */
static inline int ff_cuda_enter_context(void *logctx, CudaFunctions *cu, CUcontext ctx, int keep)
{
    CUcontext current;
    int ret;

    /* If asking fails, the push tells whether anything is really wrong. */
    if (cu->cuCtxGetCurrent(&current) != CUDA_SUCCESS)
        keep = 0;
    else if (current == ctx)
        return 0;

    ret = FF_CUDA_CHECK_DL(logctx, cu, cu->cuCtxPushCurrent(ctx));
    return ret < 0 ? ret : !keep || current;
}

static inline int ff_cuda_leave_context(void *logctx, CudaFunctions *cu, int pushed, int ret)
{
    CUcontext popped;
    int err;

    if (pushed <= 0)
        return ret;

    err = FF_CUDA_CHECK_DL(logctx, cu, cu->cuCtxPopCurrent(&popped));
    return ret >= 0 && err < 0 ? err : ret;
}

/**
 * @return a negative error code, with the thread left as it was, or else the
 *         value to pass to ff_cuda_leave() on the same thread
 */
static inline int ff_cuda_enter(void *logctx, const AVCUDADeviceContext *hwctx)
{
    return ff_cuda_enter_context(logctx, hwctx->internal->cuda_dl, hwctx->cuda_ctx,
                                 hwctx->internal->keep_current);
}

/**
 * @param pushed what ff_cuda_enter() returned; an error is ignored
 * @param ret    the result of the work in between
 * @return ret, unless that is a success and leaving fails
 */
static inline int ff_cuda_leave(void *logctx, const AVCUDADeviceContext *hwctx,
                                int pushed, int ret)
{
    return ff_cuda_leave_context(logctx, hwctx->internal->cuda_dl, pushed, ret);
}

#endif /* AVUTIL_CUDA_SCOPE_H */
