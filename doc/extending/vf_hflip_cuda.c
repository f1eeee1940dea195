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
 * Flip CUDA frames horizontally.
 */

#include "libavutil/cuda_scope.h"
#include "libavutil/hwcontext.h"
#include "libavutil/imgutils.h"
#include "libavutil/pixdesc.h"

#include "avfilter.h"
#include "filters.h"
#include "video.h"

#include "cuda/load_helper.h"

#define CHECK_CU(x) FF_CUDA_CHECK_DL(ctx, s->hwctx->internal->cuda_dl, x)

#define BLOCK_X 32
#define BLOCK_Y 8

typedef struct HFlipCUDAContext {
    AVBufferRef *device_ref;    ///< keeps hwctx alive until uninit()
    AVCUDADeviceContext *hwctx;
    const AVPixFmtDescriptor *desc;
    CUmodule   module;
    CUfunction kernel;
} HFlipCUDAContext;

static av_cold int config_output(AVFilterLink *outlink)
{
    extern const unsigned char ff_vf_hflip_cuda_ptx_data[];
    extern const unsigned int ff_vf_hflip_cuda_ptx_len;

    AVFilterContext *ctx = outlink->src;
    HFlipCUDAContext *s  = ctx->priv;
    FilterLink *inl = ff_filter_link(ctx->inputs[0]), *outl = ff_filter_link(outlink);
    AVHWFramesContext *in, *out;
    int ret, pushed;

    if (!inl->hw_frames_ctx) {
        av_log(ctx, AV_LOG_ERROR, "The input has no CUDA frames context.\n");
        return AVERROR(EINVAL);
    }
    in       = (AVHWFramesContext *)inl->hw_frames_ctx->data;
    s->hwctx = in->device_ctx->hwctx;
    s->desc  = av_pix_fmt_desc_get(in->sw_format);
    if (!(s->device_ref       = av_buffer_ref(in->device_ref)) ||
        !(outl->hw_frames_ctx = av_hwframe_ctx_alloc(in->device_ref)))
        return AVERROR(ENOMEM);

    out = (AVHWFramesContext *)outl->hw_frames_ctx->data;
    out->format    = AV_PIX_FMT_CUDA;
    out->sw_format = in->sw_format;
    out->width     = inl->pub.w;
    out->height    = inl->pub.h;
    if ((ret = av_hwframe_ctx_init(outl->hw_frames_ctx)) < 0)
        return ret;

    ret = pushed = ff_cuda_enter(ctx, s->hwctx);
    if (ret >= 0)
        ret = ff_cuda_load_module(ctx, s->hwctx, &s->module,
                                  ff_vf_hflip_cuda_ptx_data, ff_vf_hflip_cuda_ptx_len);
    if (ret >= 0)
        ret = CHECK_CU(s->hwctx->internal->cuda_dl->cuModuleGetFunction(&s->kernel, s->module, "hflip"));
    return ff_cuda_leave(ctx, s->hwctx, pushed, ret);
}

static int flip(AVFilterContext *ctx, AVFrame *out, AVFrame *in)
{
    HFlipCUDAContext *s = ctx->priv;
    CudaFunctions *cu   = s->hwctx->internal->cuda_dl;
    int steps[4], ret, pushed;

    av_image_fill_max_pixsteps(steps, NULL, s->desc);
    ret = pushed = ff_cuda_enter(ctx, s->hwctx);
    for (int p = 0; ret >= 0 && p < 4 && steps[p]; p++) {
        const int chroma = p == 1 || p == 2;
        int w = AV_CEIL_RSHIFT(out->width,  chroma * s->desc->log2_chroma_w);
        int h = AV_CEIL_RSHIFT(out->height, chroma * s->desc->log2_chroma_h);
        void *args[] = { &out->data[p], &out->linesize[p], &in->data[p], &in->linesize[p],
                         &w, &h, &steps[p] };

        ret = CHECK_CU(cu->cuLaunchKernel(s->kernel, (w + BLOCK_X - 1) / BLOCK_X,
                                          (h + BLOCK_Y - 1) / BLOCK_Y, 1, BLOCK_X, BLOCK_Y, 1,
                                          0, s->hwctx->stream, args, NULL));
    }
    return ff_cuda_leave(ctx, s->hwctx, pushed, ret);
}

static int filter_frame(AVFilterLink *inlink, AVFrame *in)
{
    AVFilterLink *outlink = inlink->dst->outputs[0];
    AVFrame *out = ff_get_video_buffer(outlink, outlink->w, outlink->h);
    int ret = out ? av_frame_copy_props(out, in) : AVERROR(ENOMEM);

    if (ret >= 0)
        ret = flip(inlink->dst, out, in);
    /* No wait is needed: whatever reuses this memory comes later on the stream. */
    av_frame_free(&in);
    if (ret < 0) {
        av_frame_free(&out);
        return ret;
    }
    return ff_filter_frame(outlink, out);
}

static av_cold void uninit(AVFilterContext *ctx)
{
    HFlipCUDAContext *s = ctx->priv;

    ff_cuda_unload_module(ctx, s->hwctx, &s->module, NULL);
    av_buffer_unref(&s->device_ref);
}

static const AVFilterPad hflip_cuda_inputs[] = {
    { .name = "default", .type = AVMEDIA_TYPE_VIDEO, .filter_frame = filter_frame },
};

static const AVFilterPad hflip_cuda_outputs[] = {
    { .name = "default", .type = AVMEDIA_TYPE_VIDEO, .config_props = config_output },
};

const FFFilter ff_vf_hflip_cuda = {
    .p.name         = "hflip_cuda",
    .p.description  = NULL_IF_CONFIG_SMALL("Horizontally flip the input video using CUDA."),
    .priv_size      = sizeof(HFlipCUDAContext),
    .uninit         = uninit,
    FILTER_INPUTS(hflip_cuda_inputs),
    FILTER_OUTPUTS(hflip_cuda_outputs),
    FILTER_SINGLE_PIXFMT(AV_PIX_FMT_CUDA),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE,
};
