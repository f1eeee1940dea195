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

#include <string.h>

#include "libavutil/attributes.h"
#include "libavutil/cuda_drain.h"
#include "libavutil/cuda_scope.h"
#include "libavutil/mem.h"

#include "upload.h"

#define CHECK_CU(x) FF_CUDA_CHECK_DL(logctx, cu, x)

/** What has grown once is likely to grow again. Doubling also bounds what is left behind. */
static size_t grown_size(size_t old, size_t needed)
{
    return old ? 2 * needed : needed;
}

static struct FFCUDABlock *add_block(FFCUDAUpload *u)
{
    struct FFCUDABlock *blocks = av_realloc_array(u->blocks, u->nb_blocks + 1, sizeof(*blocks));

    if (!blocks)
        return NULL;
    u->blocks = blocks;
    blocks[u->nb_blocks] = (struct FFCUDABlock){ 0 };
    return &blocks[u->nb_blocks++];
}

static int grow_device(void *logctx, const AVCUDADeviceContext *hwctx, FFCUDAUpload *u, size_t size)
{
    CudaFunctions *cu = hwctx->internal->cuda_dl;
    struct FFCUDABlock *block = add_block(u);
    int ret;

    size = grown_size(u->size, size);
    ret  = block ? CHECK_CU(cu->cuMemAlloc(&block->device, size)) : AVERROR(ENOMEM);
    if (ret < 0)
        return ret;
    u->data = block->device;
    u->size = size;
    return 0;
}

static int grow_staging(void *logctx, const AVCUDADeviceContext *hwctx, FFCUDAUpload *u,
                        struct FFCUDAStaging *staging, size_t size)
{
    CudaFunctions *cu = hwctx->internal->cuda_dl;
    struct FFCUDABlock *block = add_block(u);
    int ret;

    size = grown_size(staging->size, size);
    ret  = block ? CHECK_CU(hwctx->internal->cuMemAllocHost(&block->host, size)) : AVERROR(ENOMEM);
    if (ret < 0)
        return ret;
    staging->data = block->host;
    staging->size = size;
    return 0;
}

static int add_staging(void *logctx, const AVCUDADeviceContext *hwctx, FFCUDAUpload *u)
{
    CudaFunctions *cu = hwctx->internal->cuda_dl;
    const int ret = CHECK_CU(cu->cuEventCreate(&u->staging[u->nb_staging].copied,
                                               CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING));

    if (ret >= 0)
        u->nb_staging++;
    return ret;
}

/** Put a buffer that the GPU is not reading last in the list. */
static int pick_staging(void *logctx, const AVCUDADeviceContext *hwctx, FFCUDAUpload *u)
{
    CudaFunctions *cu = hwctx->internal->cuda_dl;
    const struct FFCUDAStaging oldest = u->staging[0];
    const CUresult state = u->nb_staging ? cu->cuEventQuery(oldest.copied) : CUDA_ERROR_NOT_READY;
    int ret;

    if (state == CUDA_ERROR_NOT_READY && u->nb_staging < FF_CUDA_MAX_UPLOADS)
        return add_staging(logctx, hwctx, u);

    if (state == CUDA_ERROR_NOT_READY)
        ret = CHECK_CU(cu->cuEventSynchronize(oldest.copied));
    else
        ret = CHECK_CU(state);
    if (ret < 0)
        return ret;
    memmove(u->staging, u->staging + 1, (u->nb_staging - 1) * sizeof(*u->staging));
    u->staging[u->nb_staging - 1] = oldest;
    return 0;
}

static int upload(void *logctx, const AVCUDADeviceContext *hwctx, FFCUDAUpload *u,
                  const void *data, size_t size)
{
    CudaFunctions *cu = hwctx->internal->cuda_dl;
    struct FFCUDAStaging *staging;
    int ret = pick_staging(logctx, hwctx, u);

    if (ret < 0)
        return ret;
    staging = &u->staging[u->nb_staging - 1];
    if ((size > u->size       && (ret = grow_device(logctx, hwctx, u, size)) < 0) ||
        (size > staging->size && (ret = grow_staging(logctx, hwctx, u, staging, size)) < 0))
        return ret;

    memcpy(staging->data, data, size);
    ret = CHECK_CU(cu->cuMemcpyHtoDAsync(u->data, staging->data, size, hwctx->stream));
    /* Without the event, nothing tells when this buffer is free again. */
    if (ret >= 0 && (ret = CHECK_CU(cu->cuEventRecord(staging->copied, hwctx->stream))) < 0)
        staging->size = 0;
    return ret;
}

int ff_cuda_upload(void *logctx, const AVCUDADeviceContext *hwctx, FFCUDAUpload *u,
                   const void *data, size_t size)
{
    const int pushed = ff_cuda_enter(logctx, hwctx);

    if (pushed < 0)
        return pushed;
    return ff_cuda_leave(logctx, hwctx, pushed, upload(logctx, hwctx, u, data, size));
}

int ff_cuda_upload_reserve(void *logctx, const AVCUDADeviceContext *hwctx, FFCUDAUpload *u,
                           size_t size)
{
    const int pushed = ff_cuda_enter(logctx, hwctx);
    int ret = 0;

    if (pushed < 0)
        return pushed;
    while (ret >= 0 && u->nb_staging < FF_CUDA_MAX_UPLOADS)
        if ((ret = add_staging(logctx, hwctx, u)) >= 0)
            ret = grow_staging(logctx, hwctx, u, &u->staging[u->nb_staging - 1], size);
    if (ret >= 0)
        ret = grow_device(logctx, hwctx, u, size);
    return ff_cuda_leave(logctx, hwctx, pushed, ret);
}

int ff_cuda_upload_would_wait(void *logctx, const AVCUDADeviceContext *hwctx, const FFCUDAUpload *u)
{
    CudaFunctions *cu = hwctx->internal->cuda_dl;
    CUresult state;

    if (u->nb_staging < FF_CUDA_MAX_UPLOADS)
        return 0;
    state = cu->cuEventQuery(u->staging[0].copied);
    return state == CUDA_ERROR_NOT_READY ? 1 : CHECK_CU(state);
}

av_cold void ff_cuda_upload_uninit(void *logctx, const AVCUDADeviceContext *hwctx, FFCUDAUpload *u)
{
    const int pushed = u->nb_staging ? ff_cuda_enter(logctx, hwctx) : -1;

    if (pushed >= 0) {
        CudaFunctions *cu = hwctx->internal->cuda_dl;

        ff_cuda_drain(logctx, hwctx);
        for (int i = 0; i < u->nb_staging; i++)
            CHECK_CU(cu->cuEventDestroy(u->staging[i].copied));
        for (int i = 0; i < u->nb_blocks; i++) {
            if (u->blocks[i].device)
                CHECK_CU(cu->cuMemFree(u->blocks[i].device));
            if (u->blocks[i].host)
                CHECK_CU(hwctx->internal->cuMemFreeHost(u->blocks[i].host));
        }
        ff_cuda_leave(logctx, hwctx, pushed, 0);
    }
    av_free(u->blocks);
    *u = (FFCUDAUpload){ 0 };
}
