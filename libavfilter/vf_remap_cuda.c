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

#include "libavutil/hwcontext.h"
#include "libavutil/pixdesc.h"

#include "avfilter.h"
#include "filters.h"
#include "formats.h"
#include "video.h"
#include "remap/filter/color.h"
#include "remap/cuda/compiler.h"
#include "remap/cuda/engine.h"
#include "remap/filter/streams.h"
#include "remap/filter/filter.h"
#include "remap/filter/format.h"
#include "remap/filter/inputs.h"

#define TARGET_INPUT (ctx->nb_inputs - 1)

typedef struct RemapCUDAContext {
    RemapContext remap;
    int target;

    AVBufferRef *device_ref;
    AVCUDADeviceContext *hwctx;
    RemapCUDACompiler compiler;
    RemapCUDAEngine engine;
    RemapCUDASources sources;
} RemapCUDAContext;

static int upload_map(AVFilterContext *ctx)
{
    RemapCUDAContext *s = ctx->priv;

    return ff_remap_cuda_upload(&s->engine, &s->remap.plan);
}

static int is_usable_as(const RemapCUDAContext *s, const AVBufferRef *frames_ref, enum AVPixelFormat format)
{
    const AVHWFramesContext *frames  = frames_ref ? (void *)frames_ref->data : NULL;
    const AVCUDADeviceContext *hwctx = frames ? frames->device_ctx->hwctx : NULL;

    return frames && frames->sw_format == format &&
           hwctx->cuda_ctx == s->hwctx->cuda_ctx && hwctx->stream == s->hwctx->stream;
}

static int is_usable(const RemapCUDAContext *s, const AVBufferRef *frames_ref)
{
    return is_usable_as(s, frames_ref, s->remap.plan.stored);
}

static int make_tiles(AVFilterContext *ctx, const RemapMapper *mapper)
{
    RemapCUDAContext *s = ctx->priv;
    int ret;

    for (int i = 0; i < s->remap.nb_maps; i++) {
        if (is_usable_as(s, mapper->frames[i]->hw_frames_ctx, ff_remap_map_format(ctx->inputs[i + 1])))
            continue;
        av_log(ctx, AV_LOG_ERROR, "The %s input must keep its format, and be on the source's CUDA context and "
               "stream. Upload it with hwupload to the source's device, or bring it over from another stream "
               "with hwmap.\n", ctx->input_pads[i + 1].name);
        return AVERROR(EINVAL);
    }
    ret = s->remap.nb_maps ? ff_remap_cuda_fit(&s->compiler, &s->remap.plan, mapper)
                           : ff_remap_cuda_derive(&s->compiler, &s->remap.plan);
    ff_remap_cuda_use_maps(&s->engine, &s->remap.plan, s->compiler.maps, s->compiler.mix);
    return ret;
}

static int check_target(AVFilterContext *ctx, const AVBufferRef *frames_ref, int w, int h)
{
    const RemapCUDAContext *s   = ctx->priv;
    const AVFilterLink *outlink = ctx->outputs[0];

    if (is_usable_as(s, frames_ref, s->remap.plan.output.pix_fmt) && w == outlink->w && h == outlink->h)
        return 0;
    av_log(ctx, AV_LOG_ERROR, "The target must be %dx%d %s, on the source's CUDA context and "
           "stream.\n", outlink->w, outlink->h, av_get_pix_fmt_name(s->remap.plan.output.pix_fmt));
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

/** Lay the planes of a pool's frame out as a tensor: R, G and B in one block, with no padding. */
static int get_dense_output(AVFilterContext *ctx, AVFrame **out)
{
    const RemapCUDAContext *s      = ctx->priv;
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(s->remap.plan.output.pix_fmt);
    AVFilterLink *outlink          = ctx->outputs[0];
    const int linesize             = outlink->w * s->remap.plan.output.sample_size;
    uint8_t *start;

    if (!(*out = ff_get_video_buffer(outlink, outlink->w, outlink->h)))
        return AVERROR(ENOMEM);
    start = (*out)->data[0];
    for (int c = 0; c < 3; c++) {
        (*out)->data[desc->comp[c].plane]     = start + (size_t)c * outlink->h * linesize;
        (*out)->linesize[desc->comp[c].plane] = linesize;
    }
    return 0;
}

static int check_copy(AVFilterContext *ctx)
{
    const RemapCUDAContext *s = ctx->priv;

    if (!remap_is_packed(&s->remap.plan))
        return 0;
    av_log(ctx, AV_LOG_ERROR, "The option enable does not go with %s, which leaves as yuv422p.\n",
           av_get_pix_fmt_name(s->remap.plan.stored));
    return AVERROR(ENOSYS);
}

/* A frame of the source's pool would not do for the filters that follow. */
static int copy(AVFilterContext *ctx, AVFrame *out, const AVFrame *in)
{
    const int ret = check_copy(ctx);

    return ret < 0 ? ret : av_hwframe_transfer_data(out, in, 0);
}

static int render(AVFilterContext *ctx, AVFrame *out, AVFrame *const *inputs)
{
    RemapCUDAContext *s   = ctx->priv;
    const RemapPlan *plan = &s->remap.plan;
    AVFrame *frames[REMAP_MAX_LAYERS] = { NULL };
    int ret = 0;

    for (int i = 0; ret >= 0 && i < s->remap.rig.nb_inputs; i++) {
        if (!inputs[i] || (ret = ff_remap_cuda_borrow_source(&s->sources, &frames[i], inputs[i], i)) < 0 ||
            is_usable(s, frames[i]->hw_frames_ctx))
            continue;
        av_log(ctx, AV_LOG_ERROR, "The %s must stay %s, on the same CUDA context and stream.\n",
               ctx->input_pads[i].name, av_get_pix_fmt_name(plan->stored));
        ret = AVERROR(EINVAL);
    }
    if (ret >= 0)
        ret = ff_remap_cuda_render(&s->engine, plan, out, frames);
    ff_remap_cuda_return_sources(&s->sources);
    return ret;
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
    frames->sw_format = s->remap.plan.output.pix_fmt;
    frames->width     = outl->pub.w;
    frames->height    = outl->pub.h;
    return av_hwframe_ctx_init(outl->hw_frames_ctx);
}

static av_cold int config_output(AVFilterLink *outlink)
{
    AVFilterContext *ctx = outlink->src;
    RemapCUDAContext *s  = ctx->priv;
    FilterLink *inl      = ff_filter_link(ctx->inputs[0]);
    const uint8_t *fill  = s->remap.options.fill_rgba;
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

    if (!ff_remap_cuda_has_kernel(in_frames->sw_format)) {
        av_log(ctx, AV_LOG_ERROR, "The source is %s, which only a map or an output can be.\n",
               av_get_pix_fmt_name(in_frames->sw_format));
        return AVERROR(ENOSYS);
    }

    s->remap.has_hw_maps = s->remap.nb_maps && ctx->inputs[1]->format == AV_PIX_FMT_CUDA;
    if (s->remap.nb_maps == 2 && s->remap.has_hw_maps != (ctx->inputs[2]->format == AV_PIX_FMT_CUDA)) {
        av_log(ctx, AV_LOG_ERROR, "The xmap and ymap inputs must both be CUDA frames, or neither.\n");
        return AVERROR(EINVAL);
    }

    /* The remap filter has such a picture converted to color first. */
    if (in_frames->sw_format == AV_PIX_FMT_GRAY8 && (fill[0] != fill[1] || fill[0] != fill[2])) {
        av_log(ctx, AV_LOG_ERROR, "The source is gray, so the fill color must be a gray.\n");
        return AVERROR(EINVAL);
    }

    ret = ff_remap_config_output(outlink, in_frames->sw_format);
    if (ret < 0 || (ctx->enable_str && (ret = check_copy(ctx)) < 0))
        return ret;
    s->remap.map_changed = upload_map;
    s->remap.make_tiles  = make_tiles;
    s->remap.copy        = copy;
    s->remap.render      = render;
    if (!s->target && s->remap.plan.is_converted && s->remap.plan.output.nb_planes == 3 && !s->remap.plan.output.planes[1].grid)
        s->remap.get_output = get_dense_output;

    s->device_ref = av_buffer_ref(in_frames->device_ref);
    if (!s->device_ref)
        return AVERROR(ENOMEM);
    s->hwctx = in_frames->device_ctx->hwctx;

    ret = s->target ? use_target_frames(ctx) : create_frames(ctx);
    if (ret >= 0)
        ret = ff_remap_cuda_sources_init(&s->sources, ctx, s->remap.rig.nb_inputs);
    /* A command may move the view at any time, and loading a module then would stall. */
    if (ret >= 0 && !s->remap.is_resizing && (!s->remap.nb_maps || s->remap.has_hw_maps))
        ret = ff_remap_cuda_compiler_init(&s->compiler, ctx, s->hwctx, &s->remap.plan,
                                          s->remap.has_hw_maps);
    if (ret < 0)
        return ret;
    return ff_remap_cuda_init(&s->engine, ctx, s->hwctx, &s->remap.plan, outlink->w, outlink->h);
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
        if (ff_remap_has_queued_source(ctx)) {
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
        if ((i < s->remap.rig.nb_inputs || (s->target && i == TARGET_INPUT)) && !ff_link_count_offered(ctx->inputs[i], pix_fmts)) {
            av_log((void *)ctx, AV_LOG_ERROR, "The %s input must be CUDA frames. Decode with -hwaccel cuda "
                   "-hwaccel_output_format cuda, or put hwupload_cuda before it. The filter for software "
                   "frames is remap.\n", ctx->input_pads[i].name);
            return AVERROR(EINVAL);
        }
    }

    if ((ret = ff_remap_query_maps(ctx, cfg_in, 0)) < 0)
        return ret;

    formats = ff_make_pixel_format_list(pix_fmts);
    for (int i = 0; i < s->remap.rig.nb_inputs; i++)
        if ((ret = ff_formats_ref(formats, &cfg_in[i]->formats)) < 0)
            return ret;
    if ((ret = ff_formats_ref(formats, &cfg_out[0]->formats)) < 0 || (ret = ff_remap_query_color(ctx, cfg_out)) < 0 ||
        !s->target)
        return ret;
    /* A target's colors are overwritten, and so need not be the source's. */
    if (s->remap.options.out_format != AV_PIX_FMT_NONE &&
        ((ret = ff_formats_ref(ff_all_color_spaces(), &cfg_in[TARGET_INPUT]->color_spaces)) < 0 ||
         (ret = ff_formats_ref(ff_all_color_ranges(), &cfg_in[TARGET_INPUT]->color_ranges)) < 0))
        return ret;
    return ff_formats_ref(formats, &cfg_in[TARGET_INPUT]->formats);
}

static av_cold void uninit(AVFilterContext *ctx)
{
    RemapCUDAContext *s = ctx->priv;

    ff_remap_uninit(ctx);
    ff_remap_cuda_compiler_uninit(&s->compiler);
    ff_remap_cuda_uninit(&s->engine);
    ff_remap_cuda_sources_uninit(&s->sources);
    av_buffer_unref(&s->device_ref);
}

static const AVOption remap_cuda_options[] = {
    REMAP_UNNAMED_OPTION,
    REMAP_OPTIONS,
    { "target", "render into the frames of one more input", offsetof(RemapCUDAContext, target), AV_OPT_TYPE_BOOL, { .i64 = 0 }, 0, 1, REMAP_FLAGS },
    REMAP_FILL_OPTION,
    { NULL }
};

FRAMESYNC_DEFINE_CLASS(remap_cuda, RemapCUDAContext, remap.fs);

static const AVFilterPad remap_cuda_inputs[] = {
    { .name = "source", .type = AVMEDIA_TYPE_VIDEO },
};

static const AVFilterPad remap_cuda_outputs[] = {
    { .name = "default", .type = AVMEDIA_TYPE_VIDEO, .config_props = config_output },
};

const FFFilter ff_vf_remap_cuda = {
    .p.name         = "remap_cuda",
    .p.description  = NULL_IF_CONFIG_SMALL("Remap pixels using CUDA, by maps on further inputs or by calibration=FILE, or from one projection to another."),
    .p.priv_class   = &remap_cuda_class,
    .p.flags        = REMAP_FILTER_FLAGS,
    .priv_size      = sizeof(RemapCUDAContext),
    .preinit        = remap_cuda_framesync_preinit,
    .init           = init,
    .uninit         = uninit,
    .activate       = activate,
    .process_command = ff_remap_process_command,
    FILTER_INPUTS(remap_cuda_inputs),
    FILTER_OUTPUTS(remap_cuda_outputs),
    FILTER_QUERY_FUNC2(query_formats),
    .flags_internal = FF_FILTER_FLAG_HWFRAME_AWARE | FF_FILTER_FLAG_QUERY_LAST,
};
