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
#include "libavutil/pixdesc.h"

#include "sources.h"

av_cold int ff_remap_cuda_sources_init(RemapCUDASources *s, const RemapCUDADevice *device,
                                       const RemapPlan *plan, AVBufferRef *const *pools)
{
    for (int n = 0; n < plan->nb_layers; n++) {
        const int i = plan->layers[n].input;
        const AVHWFramesContext *frames  = pools[i] ? (void *)pools[i]->data : NULL;
        const AVCUDADeviceContext *hwctx = frames ? frames->device_ctx->hwctx : NULL;
        int ret;

        if (!frames || hwctx->cuda_ctx != device->hwctx->cuda_ctx)
            return REMAP_REFUSE(device->logctx, "Input %d is not on the CUDA context of input 0. "
                                "Make one device with -init_hw_device, and use it for all of them, "
                                "with -hwaccel_device or hwupload.\n", i);
        if (frames->sw_format != plan->stored)
            return REMAP_REFUSE(device->logctx, "Input %d is %s, but input 0 is %s. Convert one "
                                "with scale_cuda, or give cameras the same -input_format.\n", i,
                                av_get_pix_fmt_name(frames->sw_format),
                                av_get_pix_fmt_name(plan->stored));
        if (hwctx->stream == device->hwctx->stream || s->mapped[i])
            continue;

        s->mapped[i] = av_frame_alloc();
        if (!s->mapped[i])
            return AVERROR(ENOMEM);
        ret = av_hwframe_ctx_create_derived(&s->pools[i], AV_PIX_FMT_CUDA, device->ref,
                                            pools[i], 0);
        if (ret < 0)
            return ret;
    }
    return 0;
}

int ff_remap_cuda_borrow_sources(RemapCUDASources *s, AVFrame *frames[REMAP_MAX_LAYERS])
{
    for (int i = 0; i < REMAP_MAX_LAYERS; i++) {
        AVFrame *mapped = s->mapped[i];
        int ret;

        if (!mapped || !frames[i])
            continue;
        mapped->format        = AV_PIX_FMT_CUDA;
        mapped->hw_frames_ctx = av_buffer_ref(s->pools[i]);
        if (!mapped->hw_frames_ctx)
            return AVERROR(ENOMEM);
        ret = av_hwframe_map(mapped, frames[i], AV_HWFRAME_MAP_READ);
        if (ret < 0)
            return ret;
        frames[i] = mapped;
    }
    return 0;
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
        av_buffer_unref(&s->pools[i]);
    }
}
