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

#include "libavutil/avassert.h"
#include "libavutil/cuda_drain.h"
#include "libavutil/cuda_scope.h"
#include "libavutil/hwcontext.h"

#include "libavfilter/cuda/load_helper.h"

#include "device.h"

#define CHECK_CU(x) FF_CUDA_CHECK_DL(d->logctx, d->cu, x)

av_cold int ff_remap_cuda_load(RemapCUDADevice *d, const RemapCUDAModule *module)
{
    av_assert0(d->nb_modules < FF_ARRAY_ELEMS(d->modules));
    return ff_cuda_load_module(d->logctx, d->hwctx, &d->modules[d->nb_modules++],
                               module->ptx, *module->size);
}

av_cold int ff_remap_cuda_find(RemapCUDADevice *d, CUfunction *kernel, const char *name)
{
    return CHECK_CU(d->cu->cuModuleGetFunction(kernel, d->modules[d->nb_modules - 1], name));
}

int ff_remap_cuda_allocate(RemapCUDADevice *d, CUdeviceptr *data, size_t size)
{
    int ret;

    if (*data)
        return 0;
    av_assert0(d->nb_blocks < FF_ARRAY_ELEMS(d->blocks));
    ret = CHECK_CU(d->cu->cuMemAlloc(data, size));
    if (ret >= 0)
        d->blocks[d->nb_blocks++] = *data;
    return ret;
}

int ff_remap_cuda_launch(RemapCUDADevice *d, CUfunction kernel, const RemapCUDAShape *shape,
                         void **args)
{
    const int *blocks = shape->blocks, *threads = shape->threads;

    return CHECK_CU(d->cu->cuLaunchKernel(kernel, blocks[0], blocks[1], blocks[2],
                                          threads[0], threads[1], 1, shape->shared_size,
                                          d->hwctx->stream, args, NULL));
}

int ff_remap_cuda_has_pool(const AVCUDADeviceContext *hwctx, const AVBufferRef *pool,
                           enum AVPixelFormat format)
{
    const AVHWFramesContext *frames  = pool ? (void *)pool->data : NULL;
    const AVCUDADeviceContext *other = frames ? frames->device_ctx->hwctx : NULL;

    return frames && frames->sw_format == format &&
           other->cuda_ctx == hwctx->cuda_ctx && other->stream == hwctx->stream;
}

av_cold void ff_remap_cuda_close(RemapCUDADevice *d)
{
    const int pushed = d->nb_blocks ? ff_cuda_enter(d->logctx, d->hwctx) : -1;

    if (pushed >= 0) {
        ff_cuda_drain(d->logctx, d->hwctx);
        for (int i = 0; i < d->nb_blocks; i++)
            CHECK_CU(d->cu->cuMemFree(d->blocks[i]));
        ff_cuda_leave(d->logctx, d->hwctx, pushed, 0);
    }
    for (int i = 0; i < d->nb_modules; i++)
        ff_cuda_unload_module(d->logctx, d->hwctx, &d->modules[i], NULL);
    av_buffer_unref(&d->ref);
}
