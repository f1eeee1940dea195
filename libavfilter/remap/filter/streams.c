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
#include "libavutil/hwcontext_cuda_internal.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/filters.h"

#include "streams.h"

av_cold int ff_remap_cuda_sources_init(RemapCUDASources *s, AVFilterContext *ctx, int count)
{
    const AVHWFramesContext *first = (void *)ff_filter_link(ctx->inputs[0])->hw_frames_ctx->data;
    const AVCUDADeviceContext *own = first->device_ctx->hwctx;

    for (int i = 1; i < count; i++) {
        AVBufferRef *frames_ref          = ff_filter_link(ctx->inputs[i])->hw_frames_ctx;
        const AVHWFramesContext *frames  = frames_ref ? (void *)frames_ref->data : NULL;
        const AVCUDADeviceContext *hwctx = frames ? frames->device_ctx->hwctx : NULL;
        int ret;

        if (!frames || hwctx->cuda_ctx != own->cuda_ctx) {
            av_log(ctx, AV_LOG_ERROR, "Input %d is not on the CUDA context of input 0. Make one device with "
                   "-init_hw_device, and use it for all of them, with -hwaccel_device or hwupload.\n", i);
            return AVERROR(EINVAL);
        }
        if (frames->sw_format != first->sw_format) {
            av_log(ctx, AV_LOG_ERROR, "Input %d is %s, but input 0 is %s. Convert one with scale_cuda, "
                   "or give cameras the same -input_format.\n",
                   i, av_get_pix_fmt_name(frames->sw_format), av_get_pix_fmt_name(first->sw_format));
            return AVERROR(EINVAL);
        }
        if (hwctx->stream == own->stream)
            continue;
        if (!(s->mapped[i] = av_frame_alloc()))
            return AVERROR(ENOMEM);
        ret = av_hwframe_ctx_create_derived(&s->frames_refs[i], AV_PIX_FMT_CUDA, first->device_ref, frames_ref, 0);
        if (ret < 0)
            return ret;
    }
    return 0;
}

int ff_remap_cuda_borrow_source(RemapCUDASources *s, AVFrame **out, AVFrame *frame, int input)
{
    AVFrame *mapped = s->mapped[input];

    *out = mapped ? mapped : frame;
    if (!mapped)
        return 0;
    mapped->format        = AV_PIX_FMT_CUDA;
    mapped->hw_frames_ctx = av_buffer_ref(s->frames_refs[input]);
    return mapped->hw_frames_ctx ? av_hwframe_map(mapped, frame, AV_HWFRAME_MAP_READ) : AVERROR(ENOMEM);
}

void ff_remap_cuda_return_sources(RemapCUDASources *s)
{
    for (int i = 0; i < REMAP_MAX_LAYERS; i++)
        av_frame_unref(s->mapped[i]);
}

av_cold void ff_remap_cuda_sources_uninit(RemapCUDASources *s)
{
    for (int i = 0; i < REMAP_MAX_LAYERS; i++) {
        av_frame_free(&s->mapped[i]);
        av_buffer_unref(&s->frames_refs[i]);
    }
}
