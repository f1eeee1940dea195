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

#include "config.h"

#include "error.h"
#include "hwcontext.h"

#if CONFIG_CUDA
#include "cuda_scope.h"
#else
/* The function is exported by every build, and needs no more of CUDA than this. */
#define CUDA_VERSION 0
typedef struct CUctx_st    *CUcontext;
typedef struct CUstream_st *CUstream;
#include "hwcontext_cuda.h"
#endif

#if CONFIG_CUDA
/* A green context may be current on only one thread at a time, and the driver does not
 * guard it against several. libav* calls from threads of its own. */
static int refuse_green(void *logctx, const AVCUDADeviceContext *hwctx)
{
    CudaFunctions *cu = hwctx->internal->cuda_dl;
    CUresult (CUDAAPI *get_green)(CUstream, void **) =
        (void *)FFNV_SYM_FUNC(cu->lib, "cuStreamGetGreenCtx");
    void *of_context = NULL, *of_stream = NULL;
    int ret, pushed;

    if (!get_green)
        return 0;

    ret = pushed = ff_cuda_enter(logctx, hwctx);
    if (ret >= 0 && (ret = FF_CUDA_CHECK_DL(logctx, cu, get_green(NULL, &of_context))) >= 0)
        ret = FF_CUDA_CHECK_DL(logctx, cu, get_green(hwctx->stream, &of_stream));
    if (ret >= 0 && (of_context || of_stream)) {
        av_log(logctx, AV_LOG_ERROR, "A green context and its streams cannot be used from several "
               "threads, as libav* needs to. Pass the primary context and a stream of that.\n");
        ret = AVERROR(EINVAL);
    }
    return ff_cuda_leave(logctx, hwctx, pushed, ret);
}
#endif

int av_hwdevice_ctx_set_cuda(AVBufferRef **device_ref, CUcontext ctx, CUstream stream, int flags)
{
#if CONFIG_CUDA
    AVBufferRef *ref = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
    AVCUDADeviceContext *hwctx;
    int ret = AVERROR(EINVAL);

    *device_ref = NULL;
    if (!ref)
        return AVERROR(ENOMEM);

    hwctx = ((AVHWDeviceContext *)ref->data)->hwctx;
    hwctx->cuda_ctx = ctx;
    hwctx->stream   = stream;

    if (flags & ~AV_CUDA_KEEP_CURRENT)
        av_log(ref->data, AV_LOG_ERROR, "Flags 0x%x do not apply to a borrowed CUDA context.\n",
               flags & ~AV_CUDA_KEEP_CURRENT);
    else if (stream == FF_CUDA_STREAM_PER_THREAD)
        av_log(ref->data, AV_LOG_ERROR, "CU_STREAM_PER_THREAD is a different stream on each thread "
               "that libav* runs on. Pass a stream from cuStreamCreate().\n");
    else if ((ret = av_hwdevice_ctx_init(ref)) >= 0)
        ret = refuse_green(ref->data, hwctx);
    if (ret < 0) {
        av_buffer_unref(&ref);
        return ret;
    }
    hwctx->internal->lasting_stream = stream;
    hwctx->internal->keep_current   = !!(flags & AV_CUDA_KEEP_CURRENT);

    *device_ref = ref;
    return 0;
#else
    *device_ref = NULL;
    return AVERROR(ENOSYS);
#endif
}
