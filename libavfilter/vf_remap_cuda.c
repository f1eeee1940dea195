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
 * Remap pixels with CUDA, to the same bytes as the remap filter.
 */

#include "libavutil/cuda_scope.h"
#include "libavutil/hwcontext.h"
#include "libavutil/intreadwrite.h"
#include "libavutil/pixdesc.h"

#include "avfilter.h"
#include "filters.h"
#include "formats.h"
#include "remap.h"
#include "remap_format.h"
#include "vf_remap_cuda.h"

#include "cuda/load_helper.h"
#include "cuda/upload.h"
#include "x86/remap.h"

#define CHECK_CU(x) FF_CUDA_CHECK_DL(ctx, s->hwctx->internal->cuda_dl, x)

#define TARGET_INPUT (ctx->nb_inputs - 1)

typedef struct RemapCUDAContext {
    RemapContext remap;
    int target;

    AVBufferRef *device_ref;
    AVCUDADeviceContext *hwctx;
    int by_plane;       ///< the kernel takes a grid for each plane

    CUmodule    module;
    CUfunction  kernel;
    FFCUDAUpload map;
} RemapCUDAContext;

static int upload_map(AVFilterContext *ctx)
{
    RemapCUDAContext *s = ctx->priv;

    return ff_cuda_upload(ctx, s->hwctx, &s->map, s->remap.map.data, s->remap.map.size);
}

static int is_aligned(const AVFrame *frame, int plane, int alignment)
{
    return !(((uintptr_t)frame->data[plane] | frame->linesize[plane]) & (alignment - 1));
}

static RemapCUDAImage describe_image(const AVFrame *frame, int plane, int step, int h)
{
    const int pitch = frame->linesize[plane] / step, first = pitch < 0 ? (1 - h) * pitch : 0;

    return (RemapCUDAImage){ frame->data[plane] - (ptrdiff_t)first * step, first, pitch, step };
}

static int describe_grids(AVFilterContext *ctx, RemapCUDAGrid grids[4],
                          const AVFrame *out, const AVFrame *in)
{
    const RemapCUDAContext *s = ctx->priv;
    const RemapContext *r     = &s->remap;

    for (int i = 0; i < 4; i++) {
        const RemapGrid *grid = &r->map.grids[s->by_plane ? r->planes[i].grid : !!i];

        grids[i] = (RemapCUDAGrid){
            .w          = grid->w,          .h       = grid->h,
            .src_w      = grid->src_w,      .src_h   = grid->src_h,
            .tiles_x    = grid->tiles_x,    .tiles_y = grid->tiles_y,
            .first_tile = grid->first_tile, .border  = r->border,
            .depth      = r->depth,         .shift   = r->shift,
        };
    }

    for (int p = 0; p < r->nb_planes; p++) {
        const RemapPlane *plane = &r->planes[p];
        const int step = r->sample_size * plane->nb_samples;
        RemapCUDAPlane *dst = s->by_plane ? grids[p].planes : &grids[plane->grid].planes[p - plane->grid];

        if (!is_aligned(in, p, step) || !is_aligned(out, p, step)) {
            av_log(ctx, AV_LOG_ERROR, "The address and linesize of plane %d must be multiples "
                   "of %d, in the input and in the output.\n", p, step);
            return AVERROR(EINVAL);
        }

        dst->src  = describe_image(in,  p, step, r->map.grids[plane->grid].src_h);
        dst->dst  = describe_image(out, p, step, r->map.grids[plane->grid].h);
        dst->fill = AV_RN32(&plane->fill);
    }
    return 0;
}

static int is_usable(const RemapCUDAContext *s, const AVBufferRef *frames_ref)
{
    const AVHWFramesContext *frames  = frames_ref ? (void *)frames_ref->data : NULL;
    const AVCUDADeviceContext *hwctx = frames ? frames->device_ctx->hwctx : NULL;

    return frames && frames->sw_format == s->remap.format &&
           hwctx->cuda_ctx == s->hwctx->cuda_ctx && hwctx->stream == s->hwctx->stream;
}

static int check_target(AVFilterContext *ctx, const AVBufferRef *frames_ref, int w, int h)
{
    const RemapCUDAContext *s   = ctx->priv;
    const AVFilterLink *outlink = ctx->outputs[0];

    if (is_usable(s, frames_ref) && w == outlink->w && h == outlink->h)
        return 0;
    av_log(ctx, AV_LOG_ERROR, "The target must be %dx%d %s, on the source's CUDA context and "
           "stream.\n", outlink->w, outlink->h, av_get_pix_fmt_name(s->remap.format));
    return AVERROR(EINVAL);
}

static int take_target(AVFilterContext *ctx, AVFrame **out)
{
    int ret = ff_inlink_consume_frame(ctx->inputs[TARGET_INPUT], out);

    if (ret <= 0)
        return ret < 0 ? ret : AVERROR_BUG;

    ret = check_target(ctx, (*out)->hw_frames_ctx, (*out)->width, (*out)->height);
    if (ret >= 0 && !av_frame_is_writable(*out)) {
        av_log(ctx, AV_LOG_ERROR, "The target is not writable. Map it for writing only, "
               "and keep no other reference to the mapped frame.\n");
        ret = AVERROR(EINVAL);
    }
    if (ret < 0)
        av_frame_free(out);
    return ret;
}

/* A frame of the source's pool would not do for the filters that follow. */
static int copy(AVFilterContext *ctx, AVFrame *out, const AVFrame *in)
{
    return av_hwframe_transfer_data(out, in, 0);
}

static int render(AVFilterContext *ctx, AVFrame *out, const AVFrame *in)
{
    RemapCUDAContext *s = ctx->priv;
    CudaFunctions *cu   = s->hwctx->internal->cuda_dl;
    RemapCUDAGrid grids[4];
    void *args[] = { &s->map.data, &grids[0], &grids[1], &grids[2], &grids[3] };
    int ret, pushed;

    if (!is_usable(s, in->hw_frames_ctx)) {
        av_log(ctx, AV_LOG_ERROR, "The source must stay %s, on the same CUDA context and "
               "stream.\n", av_get_pix_fmt_name(s->remap.format));
        return AVERROR(EINVAL);
    }

    ret = describe_grids(ctx, grids, out, in);
    if (ret < 0)
        return ret;

    pushed = ff_cuda_enter(ctx, s->hwctx);
    if (pushed < 0)
        return pushed;
    ret = CHECK_CU(cu->cuLaunchKernel(s->kernel, (grids[0].w + REMAP_LAUNCH_W - 1) / REMAP_LAUNCH_W,
                                      grids[0].tiles_y + (s->by_plane ? 0 : grids[1].tiles_y),
                                      s->by_plane ? s->remap.nb_planes : 1,
                                      REMAP_LAUNCH_W, 1, 1, 0, s->hwctx->stream, args, NULL));
    return ff_cuda_leave(ctx, s->hwctx, pushed, ret);
}

/** Get the second half of the kernel's name. */
static av_cold const char *pick_layout(RemapCUDAContext *s)
{
    const RemapContext *r = &s->remap;
    const int fused = r->method <= REMAP_INTERP_LINEAR && r->planes[1].grid;

    s->by_plane = 0;
    if (r->nb_planes == 1)
        return "rgb32";
    if (fused && r->depth == 8 && r->nb_planes < 4)
        return r->nb_planes == 2 ? "nv12" : "yuv420p";
    if (fused && r->depth == 10 && r->nb_planes == 2)
        return "p010";

    s->by_plane = 1;
    if (r->nb_planes == 2)
        return r->depth == 8 ? "semiplanar8" : "semiplanar16";
    return r->depth == 8 ? "planar8" : "planar16";
}

static av_cold int load_kernel(AVFilterContext *ctx)
{
    static const char *const methods[] = { "near", "linear", "cubic", "lanczos" };
    extern const unsigned char ff_vf_remap_cuda_ptx_data[];
    extern const unsigned int ff_vf_remap_cuda_ptx_len;

    RemapCUDAContext *s = ctx->priv;
    CudaFunctions *cu   = s->hwctx->internal->cuda_dl;
    char name[64];
    int ret, pushed = ff_cuda_enter(ctx, s->hwctx);

    if (pushed < 0)
        return pushed;

    snprintf(name, sizeof(name), "remap_%s_%s", methods[s->remap.method], pick_layout(s));
    ret = ff_cuda_load_module(ctx, s->hwctx, &s->module,
                              ff_vf_remap_cuda_ptx_data, ff_vf_remap_cuda_ptx_len);
    if (ret >= 0)
        ret = CHECK_CU(cu->cuModuleGetFunction(&s->kernel, s->module, name));
    return ff_cuda_leave(ctx, s->hwctx, pushed, ret);
}

static av_cold int use_target_frames(AVFilterContext *ctx)
{
    FilterLink *target = ff_filter_link(ctx->inputs[TARGET_INPUT]);
    int ret = check_target(ctx, target->hw_frames_ctx, target->pub.w, target->pub.h);

    if (ret < 0)
        return ret;
    return av_buffer_replace(&ff_filter_link(ctx->outputs[0])->hw_frames_ctx, target->hw_frames_ctx);
}

static av_cold int create_frames(AVFilterContext *ctx)
{
    RemapCUDAContext *s = ctx->priv;
    FilterLink *outl    = ff_filter_link(ctx->outputs[0]);
    AVHWFramesContext *frames;

    outl->hw_frames_ctx = av_hwframe_ctx_alloc(s->device_ref);
    if (!outl->hw_frames_ctx)
        return AVERROR(ENOMEM);

    frames = (AVHWFramesContext *)outl->hw_frames_ctx->data;
    frames->format    = AV_PIX_FMT_CUDA;
    frames->sw_format = s->remap.format;
    frames->width     = outl->pub.w;
    frames->height    = outl->pub.h;
    return av_hwframe_ctx_init(outl->hw_frames_ctx);
}

static av_cold int config_output(AVFilterLink *outlink)
{
    AVFilterContext *ctx = outlink->src;
    RemapCUDAContext *s  = ctx->priv;
    FilterLink *inl      = ff_filter_link(ctx->inputs[0]);
    AVHWFramesContext *in_frames;
    int ret;

    if (!inl->hw_frames_ctx) {
        av_log(ctx, AV_LOG_ERROR, "The source has no CUDA frames context.\n");
        return AVERROR(EINVAL);
    }
    in_frames = (AVHWFramesContext *)inl->hw_frames_ctx->data;

    if (av_pix_fmt_desc_get(in_frames->sw_format)->flags & AV_PIX_FMT_FLAG_HWACCEL) {
        av_log(ctx, AV_LOG_ERROR, "The source must hold pixels, not %s frames.\n",
               av_get_pix_fmt_name(in_frames->sw_format));
        return AVERROR(ENOSYS);
    }

    ret = ff_remap_config_output(outlink, in_frames->sw_format);
    if (ret < 0)
        return ret;
    s->remap.map_changed = upload_map;
    s->remap.copy        = copy;
    s->remap.render      = render;
#if ARCH_X86 && HAVE_X86ASM
    ff_remap_map_dsp_init_x86(&s->remap.map_dsp);
#endif

    s->device_ref = av_buffer_ref(in_frames->device_ref);
    if (!s->device_ref)
        return AVERROR(ENOMEM);
    s->hwctx = in_frames->device_ctx->hwctx;

    ret = s->target ? use_target_frames(ctx) : create_frames(ctx);
    return ret < 0 ? ret : load_kernel(ctx);
}

/* Targets are taken in order, one for each output frame, whatever their timestamps. */
static int activate(AVFilterContext *ctx)
{
    const RemapCUDAContext *s = ctx->priv;
    AVFilterLink *outlink     = ctx->outputs[0];

    FF_FILTER_FORWARD_STATUS_BACK_ALL(outlink, ctx);

    if (s->target && !ff_inlink_queued_frames(ctx->inputs[TARGET_INPUT])) {
        FF_FILTER_FORWARD_STATUS(ctx->inputs[TARGET_INPUT], outlink);

        /* Only a source frame has to wait for a target. The end does not. */
        if (ff_inlink_queued_frames(ctx->inputs[0]) || s->remap.fs.in[0].frame_next) {
            FF_FILTER_FORWARD_WANTED(outlink, ctx->inputs[TARGET_INPUT]);
            return FFERROR_NOT_READY;
        }
    }
    return ff_remap_activate(ctx);
}

static av_cold int init(AVFilterContext *ctx)
{
    RemapCUDAContext *s = ctx->priv;
    AVFilterPad pad = { .name = "target", .type = AVMEDIA_TYPE_VIDEO };
    int ret = ff_remap_init(ctx, "fill");

    if (ret < 0 || !s->target)
        return ret;
    s->remap.get_output = take_target;
    return ff_append_inpad(ctx, &pad);
}

static int query_formats(const AVFilterContext *ctx,
                         AVFilterFormatsConfig **cfg_in,
                         AVFilterFormatsConfig **cfg_out)
{
    static const enum AVPixelFormat pix_fmts[] = { AV_PIX_FMT_CUDA, AV_PIX_FMT_NONE };
    const RemapCUDAContext *s = ctx->priv;
    AVFilterFormats *formats;
    int ret;

    /* Nothing uploads frames by itself, so negotiation could only fail, with less to say. */
    for (int i = 0; i < ctx->nb_inputs; i++) {
        if ((!i || (s->target && i == TARGET_INPUT)) && !ff_link_count_offered(ctx->inputs[i], pix_fmts)) {
            av_log((void *)ctx, AV_LOG_ERROR, "The %s input must be CUDA frames. Decode with -hwaccel cuda "
                   "-hwaccel_output_format cuda, or put hwupload_cuda before it. The filter for software "
                   "frames is remap.\n", ctx->input_pads[i].name);
            return AVERROR(EINVAL);
        }
    }

    if ((ret = ff_remap_query_maps(ctx, cfg_in, 0)) < 0)
        return ret;

    formats = ff_make_pixel_format_list(pix_fmts);
    if ((ret = ff_formats_ref(formats, &cfg_in[0]->formats))  < 0 ||
        (ret = ff_formats_ref(formats, &cfg_out[0]->formats)) < 0)
        return ret;
    return s->target ? ff_formats_ref(formats, &cfg_in[TARGET_INPUT]->formats) : 0;
}

static av_cold void uninit(AVFilterContext *ctx)
{
    RemapCUDAContext *s = ctx->priv;

    ff_remap_uninit(ctx);
    ff_cuda_upload_uninit(ctx, s->hwctx, &s->map);
    ff_cuda_unload_module(ctx, s->hwctx, &s->module, NULL);
    av_buffer_unref(&s->device_ref);
}

static const AVOption remap_cuda_options[] = {
    REMAP_UNNAMED_OPTION,
    REMAP_OPTIONS,
    { "target", "render into the frames of one more input", offsetof(RemapCUDAContext, target), AV_OPT_TYPE_BOOL, { .i64 = 0 }, 0, 1, REMAP_FLAGS },
    REMAP_FILL_OPTION,
    { NULL }
};

AVFILTER_DEFINE_CLASS(remap_cuda);

static const AVFilterPad remap_cuda_inputs[] = {
    { .name = "source", .type = AVMEDIA_TYPE_VIDEO },
};

static const AVFilterPad remap_cuda_outputs[] = {
    { .name = "default", .type = AVMEDIA_TYPE_VIDEO, .config_props = config_output },
};

const FFFilter ff_vf_remap_cuda = {
    .p.name         = "remap_cuda",
    .p.description  = NULL_IF_CONFIG_SMALL("Remap pixels using CUDA, by maps on further inputs or by calibration=FILE."),
    .p.priv_class   = &remap_cuda_class,
    .p.flags        = REMAP_FILTER_FLAGS,
    .priv_size      = sizeof(RemapCUDAContext),
    .init           = init,
    .uninit         = uninit,
    .activate       = activate,
    .process_command = ff_remap_process_command,
    FILTER_INPUTS(remap_cuda_inputs),
    FILTER_OUTPUTS(remap_cuda_outputs),
    FILTER_QUERY_FUNC2(query_formats),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE | FF_FILTER_FLAG_QUERY_LAST,
};
