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

#include "libavutil/hwcontext.h"

#include "libavfilter/cuda/load_helper.h"

#include "fields.h"

#define CHECK_CU(x) FF_CUDA_CHECK_DL(d->logctx, d->cu, x)

#define BLOCK_W 64
#define BLOCK_H 4

REMAP_DECLARE_MODULE(fields)

static int allocate_frame(RemapCUDADevice *d, AVFrame *frame, const AVFrame *size,
                          enum AVPixelFormat format)
{
    AVBufferRef *pool = av_hwframe_ctx_alloc(d->ref);
    AVHWFramesContext *frames;
    int ret;

    if (!pool)
        return AVERROR(ENOMEM);
    frames            = (AVHWFramesContext *)pool->data;
    frames->format    = AV_PIX_FMT_CUDA;
    frames->sw_format = format;
    frames->width     = size->width;
    frames->height    = size->height;

    ret = av_hwframe_ctx_init(pool);
    if (ret >= 0)
        ret = av_hwframe_get_buffer(pool, frame, 0);
    av_buffer_unref(&pool);
    return ret;
}

int ff_remap_cuda_match_frame(RemapCUDADevice *d, AVFrame **frame, const AVFrame *size,
                              enum AVPixelFormat format)
{
    int ret;

    if (*frame && (*frame)->width == size->width && (*frame)->height == size->height)
        return 0;
    av_frame_free(frame);
    *frame = av_frame_alloc();
    ret    = *frame ? allocate_frame(d, *frame, size, format) : AVERROR(ENOMEM);
    if (ret < 0)
        av_frame_free(frame);
    return ret;
}

static int load_kernel(RemapCUDAFields *f, RemapCUDADevice *d)
{
    const RemapCUDAModule module = REMAP_MODULE(fields);
    int ret = 0;

    if (!f->module)
        ret = ff_cuda_load_module(d->logctx, d->hwctx, &f->module, module.ptx, *module.size);
    if (ret >= 0 && !f->kernel)
        ret = CHECK_CU(d->cu->cuModuleGetFunction(&f->kernel, f->module, module.name));
    return ret;
}

static int spread_plane(RemapCUDAFields *f, RemapCUDADevice *d, const RemapPlan *plan, AVFrame *dst,
                        const AVFrame *src, int plane, int field)
{
    RemapPlaneSize size = remap_plane_size(src, plan->stored, plane);
    int sample_size     = plan->format.sample_size;
    int shift           = plan->format.shift;
    int is_nearest      = plan->method == REMAP_INTERP_NEAR;
    int count           = size.bytes / sample_size;
    const RemapCUDAShape shape = {
        .blocks  = { (count + BLOCK_W - 1) / BLOCK_W, (size.rows + BLOCK_H - 1) / BLOCK_H, 1 },
        .threads = { BLOCK_W, BLOCK_H },
    };
    CUdeviceptr to = (uintptr_t)dst->data[plane], from = (uintptr_t)src->data[plane];
    int linesize   = src->linesize[plane];
    void *args[]   = { &to, &dst->linesize[plane], &from, &linesize, &count, &size.rows,
                       &field, &sample_size, &shift, &is_nearest };

    if ((from | linesize) & (sample_size - 1))
        return REMAP_REFUSE(d->logctx, "The address and linesize of the input's plane %d must be "
                            "multiples of %d.\n", plane, sample_size);
    return ff_remap_cuda_launch(d, f->kernel, &shape, args);
}

int ff_remap_cuda_spread_field(RemapCUDAFields *f, RemapCUDADevice *d, const RemapPlan *plan,
                               int input, const AVFrame *src, int field)
{
    int ret = load_kernel(f, d);

    if (ret >= 0)
        ret = ff_remap_cuda_match_frame(d, &f->spread[input], src, plan->stored);
    for (int p = 0; ret >= 0 && p < av_pix_fmt_count_planes(plan->stored); p++)
        ret = spread_plane(f, d, plan, f->spread[input], src, p, field);
    return ret;
}

int ff_remap_cuda_copy_bottom_field(RemapCUDADevice *d, AVFrame *dst, const AVFrame *src,
                                    enum AVPixelFormat format)
{
    int ret = 0;

    for (int p = 0; ret >= 0 && p < av_pix_fmt_count_planes(format); p++) {
        const RemapPlaneSize size = remap_plane_size(src, format, p);
        const CUDA_MEMCPY2D copy  = {
            .srcMemoryType = CU_MEMORYTYPE_DEVICE,
            .srcDevice     = (uintptr_t)src->data[p] + src->linesize[p],
            .srcPitch      = 2 * (size_t)src->linesize[p],
            .dstMemoryType = CU_MEMORYTYPE_DEVICE,
            .dstDevice     = (uintptr_t)dst->data[p] + dst->linesize[p],
            .dstPitch      = 2 * (size_t)dst->linesize[p],
            .WidthInBytes  = size.bytes,
            .Height        = size.rows / 2,
        };

        if (copy.Height)
            ret = CHECK_CU(d->cu->cuMemcpy2DAsync(&copy, d->hwctx->stream));
    }
    return ret;
}

av_cold void ff_remap_cuda_fields_uninit(RemapCUDAFields *f, RemapCUDADevice *d)
{
    ff_cuda_unload_module(d->logctx, d->hwctx, &f->module, NULL);
    for (int i = 0; i < REMAP_MAX_LAYERS; i++)
        av_frame_free(&f->spread[i]);
    av_frame_free(&f->bottom);
}
