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
#include "remap/cuda/device.h"
#include "remap/filter/filter.h"
#include "remap/filter/formats.h"
#include "remap/filter/history.h"
#include "remap/filter/target.h"

typedef struct RemapCUDAContext {
    RemapContext remap;
} RemapCUDAContext;

static const AVHWFramesContext *source_frames(const AVFilterContext *ctx)
{
    return (const AVHWFramesContext *)ff_filter_link(ctx->inputs[0])->hw_frames_ctx->data;
}

static int check_target(AVFilterContext *ctx, const AVBufferRef *pool, int w, int h)
{
    const RemapContext *s = ctx->priv;
    const RemapPlan *plan = &s->scene.plan;

    if (w == ctx->outputs[0]->w && h == ctx->outputs[0]->h &&
        ff_remap_cuda_has_pool(source_frames(ctx)->device_ctx->hwctx, pool, plan->output.pix_fmt))
        return 0;
    return REMAP_REFUSE(ctx, "The target must be %dx%d %s, on the source's CUDA context and "
                        "stream.\n", ctx->outputs[0]->w, ctx->outputs[0]->h,
                        av_get_pix_fmt_name(plan->output.pix_fmt));
}

static int take_target(AVFilterContext *ctx, AVFrame **out)
{
    const int ret = ff_remap_take_target(ctx, out);

    return ret < 0 ? ret : check_target(ctx, (*out)->hw_frames_ctx, (*out)->width, (*out)->height);
}

/** Lay the planes of a pool's frame out as a tensor: R, G and B in one block, with no padding. */
static void make_dense(AVFrame *frame, const RemapFormat *format)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format->pix_fmt);
    const int linesize = frame->width * format->sample_size;
    uint8_t *start     = frame->data[0];

    for (int c = 0; c < 3; c++) {
        frame->data[desc->comp[c].plane]     = start + (size_t)c * frame->height * linesize;
        frame->linesize[desc->comp[c].plane] = linesize;
    }
}

static int check_enable(AVFilterContext *ctx)
{
    const enum AVPixelFormat format = source_frames(ctx)->sw_format;

    if (!ctx->enable_str || !remap_is_packed_422(format))
        return 0;
    av_log(ctx, AV_LOG_ERROR, "The option enable does not go with %s, which leaves as yuv422p.\n",
           av_get_pix_fmt_name(format));
    return AVERROR(ENOSYS);
}

static int get_output(AVFilterContext *ctx, AVFrame **out)
{
    const RemapCUDAContext *s = ctx->priv;
    const RemapPlan *plan     = &s->remap.scene.plan;
    /* A command may have set it. */
    const int ret             = ctx->is_disabled ? check_enable(ctx) : 0;

    if (ret < 0)
        return ret;
    if (s->remap.options.target)
        return take_target(ctx, out);

    *out = ff_get_video_buffer(ctx->outputs[0], ctx->outputs[0]->w, ctx->outputs[0]->h);
    if (!*out)
        return AVERROR(ENOMEM);
    if (plan->is_converted && plan->output.nb_planes == 3 && !plan->output.planes[1].grid)
        make_dense(*out, &plan->output);
    return 0;
}

static av_cold int use_target_frames(AVFilterContext *ctx)
{
    FilterLink *target = ff_filter_link(remap_target_link(ctx));
    FilterLink *outl   = ff_filter_link(ctx->outputs[0]);
    const int ret      = check_target(ctx, target->hw_frames_ctx, target->pub.w, target->pub.h);

    return ret < 0 ? ret : av_buffer_replace(&outl->hw_frames_ctx, target->hw_frames_ctx);
}

static av_cold int create_frames(AVFilterContext *ctx)
{
    const RemapContext *s = ctx->priv;
    FilterLink *outl      = ff_filter_link(ctx->outputs[0]);
    AVHWFramesContext *frames;

    outl->hw_frames_ctx = av_hwframe_ctx_alloc(source_frames(ctx)->device_ref);
    if (!outl->hw_frames_ctx)
        return AVERROR(ENOMEM);

    frames = (AVHWFramesContext *)outl->hw_frames_ctx->data;
    frames->format    = AV_PIX_FMT_CUDA;
    frames->sw_format = s->scene.plan.output.pix_fmt;
    frames->width     = outl->pub.w;
    frames->height    = outl->pub.h;
    return av_hwframe_ctx_init(outl->hw_frames_ctx);
}

/** Whether there are kernels for a format that CUDA frames can have. */
static av_cold int has_kernel(const AVPixFmtDescriptor *desc)
{
    if (desc->flags & AV_PIX_FMT_FLAG_RGB)
        return desc->comp[0].depth == 8 && desc->comp[0].step == 4;
    return desc->nb_components > 1 || desc->comp[0].depth == 8;
}

static av_cold int check_source(AVFilterContext *ctx)
{
    const RemapContext *s = ctx->priv;
    const uint8_t *fill   = s->job.fill;
    const AVPixFmtDescriptor *desc;

    if (!ff_filter_link(ctx->inputs[0])->hw_frames_ctx)
        return REMAP_REFUSE(ctx, "The source has no CUDA frames context.\n");
    desc = av_pix_fmt_desc_get(source_frames(ctx)->sw_format);

    if (desc->flags & AV_PIX_FMT_FLAG_HWACCEL) {
        av_log(ctx, AV_LOG_ERROR, "The source must hold pixels, not %s frames.\n", desc->name);
        return AVERROR(ENOSYS);
    }
    if (!has_kernel(desc)) {
        av_log(ctx, AV_LOG_ERROR, "The source is %s, which only a map or an output can be.\n",
               desc->name);
        return AVERROR(ENOSYS);
    }
    /* The remap filter has such a picture converted to color first. */
    if (desc->nb_components == 1 && (fill[0] != fill[1] || fill[0] != fill[2]))
        return REMAP_REFUSE(ctx, "The source is gray, so the fill color must be a gray.\n");
    return check_enable(ctx);
}

static av_cold int config_output(AVFilterLink *outlink)
{
    AVFilterContext *ctx = outlink->src;
    const RemapCUDAContext *s = ctx->priv;
    int ret = check_source(ctx);

    if (ret >= 0)
        ret = ff_remap_config_output(outlink);
    if (ret < 0)
        return ret;
    if (s->remap.options.target)
        return use_target_frames(ctx);
    return create_frames(ctx);
}

static av_cold int suits_link(AVFilterLink *link, const AVFrame *frame)
{
    const AVHWFramesContext *frames = (void *)ff_filter_link(link)->hw_frames_ctx->data;

    return ff_remap_cuda_has_pool(frames->device_ctx->hwctx, frame->hw_frames_ctx,
                                  frames->sw_format);
}

static av_cold int init(AVFilterContext *ctx)
{
    static const RemapFilter filter = {
        .engine       = &ff_remap_cuda_engine,
        .first_option = "fill",
        .get_output   = get_output,
        .suits_link   = suits_link,
    };

    return ff_remap_init(ctx, &filter);
}

static int query_formats(const AVFilterContext *ctx,
                         AVFilterFormatsConfig **cfg_in,
                         AVFilterFormatsConfig **cfg_out)
{
    static const enum AVPixelFormat pix_fmts[] = { AV_PIX_FMT_CUDA, AV_PIX_FMT_NONE };
    const RemapCUDAContext *s = ctx->priv;
    const RemapJob *job       = &s->remap.job;
    int ret;

    /* Nothing uploads frames by itself, so negotiation could only fail, with less to say. */
    for (int i = 0; i < ctx->nb_inputs; i++)
        if (!(ctx->input_pads[i].flags & AVFILTERPAD_FLAG_DATA) &&
            !ff_link_count_offered(ctx->inputs[i], pix_fmts))
            return REMAP_REFUSE((void *)ctx, "The %s input must be CUDA frames. Decode with "
                                "-hwaccel cuda -hwaccel_output_format cuda, or put hwupload "
                                "before it and give the graph a device, as -init_hw_device cuda "
                                "does. The filter for software frames is remap.\n",
                                ctx->input_pads[i].name);

    ret = ff_remap_query_maps(ctx, cfg_in, job, &ff_remap_cuda_engine);
    if (ret >= 0)
        ret = ff_remap_query_pictures(cfg_in, cfg_out[0], job, ff_make_pixel_format_list(pix_fmts));
    if (ret >= 0)
        ret = ff_formats_ref(cfg_in[0]->formats, &cfg_out[0]->formats);
    if (ret >= 0 && s->remap.options.target)
        ret = ff_remap_query_target(ctx, cfg_in, cfg_in[0]->formats);
    return ret;
}

static const AVOption remap_cuda_options[] = {
    REMAP_UNNAMED_OPTION,
    REMAP_OPTIONS
    REMAP_TARGET_OPTION,
    REMAP_FILL_OPTION,
    { NULL }
};

FRAMESYNC_DEFINE_CLASS(remap_cuda, RemapCUDAContext, remap.inputs.fs);

static const AVFilterPad remap_cuda_inputs[] = {
    { .name = "source", .type = AVMEDIA_TYPE_VIDEO },
};

static const AVFilterPad remap_cuda_outputs[] = {
    { .name = "default", .type = AVMEDIA_TYPE_VIDEO, .config_props = config_output },
};

const FFFilter ff_vf_remap_cuda = {
    .p.name          = "remap_cuda",
    .p.description   = NULL_IF_CONFIG_SMALL("Remap pixels using CUDA, by maps on further inputs"
                                            " or by calibration=FILE,"
                                            " or from one projection to another"
                                            "."),
    .p.priv_class    = &remap_cuda_class,
    .p.flags         = REMAP_FILTER_FLAGS,
    .priv_size       = sizeof(RemapCUDAContext),
    .preinit         = remap_cuda_framesync_preinit,
    .init            = init,
    .uninit          = ff_remap_uninit,
    .activate        = ff_remap_activate,
    .process_command = ff_remap_process_command,
    .save_state      = ff_remap_save_history,
    .restore_state   = ff_remap_restore_history,
    FILTER_INPUTS(remap_cuda_inputs),
    FILTER_OUTPUTS(remap_cuda_outputs),
    FILTER_QUERY_FUNC2(query_formats),
    .flags_internal  =
        FF_FILTER_FLAG_QUERY_LAST |
        FF_FILTER_FLAG_HWFRAME_AWARE,
};
