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

#include "libavutil/attributes.h"
#include "libavutil/cuda_check.h"

#include "retire.h"

#define CHECK_CU(x) FF_CUDA_CHECK_DL(logctx, cu, x)

/* One event serves at least this many textures. */
#define BATCH 32

static int destroy_oldest(void *logctx, CudaFunctions *cu, FFCUDARetired *r, size_t count)
{
    CUtexObject texture;
    int ret = 0;

    while (count-- && av_fifo_read(r->textures, &texture, 1) >= 0) {
        int err = CHECK_CU(cu->cuTexObjectDestroy(texture));
        ret = ret < 0 ? ret : err;
    }
    r->nb_covered = 0;
    return ret;
}

static int collect(void *logctx, const AVCUDADeviceContext *hwctx, FFCUDARetired *r)
{
    CudaFunctions *cu = hwctx->internal->cuda_dl;
    int ret;

    if (av_fifo_can_read(r->textures) - r->nb_covered < BATCH)
        return 0;

    if (r->event) {
        const CUresult state = cu->cuEventQuery(r->event);

        if (state == CUDA_ERROR_NOT_READY)
            return 0;
        ret = CHECK_CU(state);
    } else {
        ret = CHECK_CU(cu->cuEventCreate(&r->event, CU_EVENT_DISABLE_TIMING));
    }

    if (ret < 0 ||
        (ret = destroy_oldest(logctx, cu, r, r->nb_covered)) < 0 ||
        (ret = CHECK_CU(cu->cuEventRecord(r->event, hwctx->stream))) < 0)
        return ret;
    r->nb_covered = av_fifo_can_read(r->textures);
    return 0;
}

int ff_cuda_retire_texture(void *logctx, const AVCUDADeviceContext *hwctx,
                           FFCUDARetired *r, CUtexObject texture, int ret)
{
    CudaFunctions *cu = hwctx->internal->cuda_dl;
    int err;

    if (!texture)
        return ret;

    if (!r->textures)
        r->textures = av_fifo_alloc2(4 * BATCH, sizeof(texture), AV_FIFO_FLAG_AUTO_GROW);
    err = r->textures ? av_fifo_write(r->textures, &texture, 1) : AVERROR(ENOMEM);

    if (err >= 0) {
        err = collect(logctx, hwctx, r);
    } else {
        CHECK_CU(cu->cuStreamSynchronize(hwctx->stream));
        CHECK_CU(cu->cuTexObjectDestroy(texture));
    }
    return ret >= 0 && err < 0 ? err : ret;
}

av_cold void ff_cuda_retired_uninit(void *logctx, const AVCUDADeviceContext *hwctx,
                                    FFCUDARetired *r)
{
    if (r->textures && hwctx) {
        CudaFunctions *cu = hwctx->internal->cuda_dl;

        destroy_oldest(logctx, cu, r, SIZE_MAX);
        if (r->event)
            CHECK_CU(cu->cuEventDestroy(r->event));
    }
    av_fifo_freep2(&r->textures);
    *r = (FFCUDARetired){ 0 };
}
