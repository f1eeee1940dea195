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

#include "libavutil/imgutils.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/filters.h"
#include "libavfilter/formats.h"
#include "libavfilter/video.h"

#include "color.h"
#include "libavfilter/remap/compile/mesh.h"
#include "filter.h"
#include "format.h"
#include "libavfilter/remap/scene/framing.h"
#include "inputs.h"
#include "metadata.h"
#include "libavfilter/remap/scene/scene.h"
#include "libavfilter/remap/scene/update.h"
#include "warn.h"

static av_cold int has_new_options(const RemapOptions *o)
{
    return o->antialias >= 0 || ff_remap_is_steered(o) || ff_remap_has_projections(o) ||
           o->out_format != AV_PIX_FMT_NONE || o->inverse ||
           o->calibration.paths[REMAP_FILE_EXTRINSICS] || o->calibration.paths[REMAP_FILE_OTHER_CAMERA];
}

/** Only the newest options turn it on, so that older command lines keep their result. */
static av_cold int wants_antialias(const RemapOptions *o)
{
    if (o->antialias >= 0)
        return o->antialias;
    return o->interp != REMAP_INTERP_NEAR && has_new_options(o);
}

av_cold int ff_remap_init(AVFilterContext *ctx, const char *first_option)
{
    RemapContext *s = ctx->priv;
    int ret;

    if (s->options.unnamed && (ret = av_opt_set(s, first_option, s->options.unnamed, 0)) < 0) {
        av_log(ctx, AV_LOG_ERROR, "A value without a name is the option %s. For a calibration file, "
               "write %s=calibration=%s\n", first_option, ctx->filter->name, s->options.unnamed);
        return ret;
    }

    s->has_new_options = has_new_options(&s->options);
    s->plan.antialias  = wants_antialias(&s->options);
    if (s->plan.antialias && s->options.interp == REMAP_INTERP_NEAR) {
        av_log(ctx, AV_LOG_ERROR, "antialias=1 averages pixels, which interp=near does not. Drop one of them.\n");
        return AVERROR(EINVAL);
    }

    s->last_pts = AV_NOPTS_VALUE;
    ff_remap_mesh_dsp_init(&s->updater.compiler.dsp);

    if ((ret = ff_remap_init_color(ctx)) < 0 || (ret = ff_remap_read_scene(ctx)) < 0 ||
        (ret = ff_remap_add_inputs(ctx)) < 0 ||
        (ret = ff_remap_check_view(ctx)) < 0 || (ret = ff_remap_steering_init(&s->steering, &s->options, ctx)) < 0)
        return ret;
    /* Only now is it known whether a motion file zooms. */
    return ff_remap_check_view(ctx);
}

/** @param field one of the options' expressions, which stays as it is on failure */
static int replace_expr(AVFilterContext *ctx, char **field, const char *text)
{
    RemapContext *s = ctx->priv;
    char *other     = av_strdup(text ? text : "");
    int ret;

    if (!other)
        return AVERROR(ENOMEM);
    FFSWAP(char *, *field, other);
    if ((ret = ff_remap_check_view(ctx)) < 0 || (ret = ff_remap_steering_parse(&s->steering, &s->options, ctx)) < 0)
        FFSWAP(char *, *field, other);
    av_free(other);
    return ret;
}

int ff_remap_process_command(AVFilterContext *ctx, const char *cmd, const char *arg,
                             char *res, int res_len, int flags)
{
    RemapContext *s = ctx->priv;
    const AVOption *option = av_opt_find(s, cmd, NULL, AV_OPT_FLAG_RUNTIME_PARAM, 0);
    const RemapView before = s->options.view;
    int ret;

    if (option && option->type == AV_OPT_TYPE_STRING)
        return replace_expr(ctx, (void *)((uint8_t *)s + option->offset), arg);

    ret = ff_filter_process_command(ctx, cmd, arg, res, res_len, flags);
    if (ret >= 0 && (ret = ff_remap_check_view(ctx)) < 0)
        s->options.view = before;
    return ret;
}

static int check_bypass(AVFilterContext *ctx, int w, int h)
{
    const RemapContext *s       = ctx->priv;
    const AVFilterLink *outlink = ctx->outputs[0];

    if (s->plan.is_converted) {
        av_log(ctx, AV_LOG_ERROR, "The option enable does not go with converting the source.\n");
        return AVERROR(EINVAL);
    }
    if (w == outlink->w && h == outlink->h)
        return 0;
    av_log(ctx, AV_LOG_ERROR, "The option enable needs an output of the source's size, which is %dx%d "
           "and not %dx%d.\n", w, h, outlink->w, outlink->h);
    return AVERROR(EINVAL);
}

/**
 * @param out   set even on failure, if a frame has been made
 * @param clock the one of the inputs that the output takes its properties from
 */
static int make_output(AVFilterContext *ctx, AVFrame **out, AVFrame *const *inputs, const AVFrame *clock)
{
    RemapContext *s       = ctx->priv;
    AVFilterLink *outlink = ctx->outputs[0];
    int ret;

    for (int i = 0; i < s->rig.nb_inputs; i++) {
        if (inputs[i] && (ret = ff_remap_apply_cropping(ctx, inputs[i], s->plan.stored)) < 0)
            return ret;
        /* As the scale filter did, when these formats went through it. */
        if (inputs[i] && remap_is_packed(&s->plan) && !s->has_new_options)
            inputs[i]->chroma_location = AVCHROMA_LOC_UNSPECIFIED;
    }
    ret = ctx->is_disabled ? check_bypass(ctx, clock->width, clock->height) : ff_remap_update_plan(ctx, inputs, clock);
    if (ret < 0)
        return ret;
    if (ctx->is_disabled && !s->copy)
        return (*out = av_frame_clone(clock)) ? 0 : AVERROR(ENOMEM);

    if (s->get_output)
        ret = s->get_output(ctx, out);
    else if (!(*out = ff_get_video_buffer(outlink, outlink->w, outlink->h)))
        ret = AVERROR(ENOMEM);
    if (ret < 0 || (ret = av_frame_copy_props(*out, clock)) < 0)
        return ret;
    if (ctx->is_disabled)
        return s->copy(ctx, *out, clock);

    ff_remap_warn_of_frame(ctx, clock);
    ff_remap_warn_of_siting(ctx, inputs, clock);
    if (!ff_remap_keeps_aspect(s))
        (*out)->sample_aspect_ratio = outlink->sample_aspect_ratio;
    if ((ret = ff_remap_update_color(ctx, *out, clock)) < 0 ||
        (ret = ff_remap_describe_output(s, &(*out)->side_data, &(*out)->nb_side_data)) < 0 ||
        (ret = ff_remap_write_metadata(s, *out)) < 0 ||
        (ret = s->render(ctx, *out, inputs)) < 0)
        return ret;
    s->plan.exposure.is_new = 0;
    return 0;
}

static int process_frame(FFFrameSync *fs)
{
    AVFilterContext *ctx  = fs->parent;
    RemapContext *s       = ctx->priv;
    AVFilterLink *outlink = ctx->outputs[0];
    const int clock       = ff_remap_find_clock(s);
    AVFrame *inputs[REMAP_MAX_LAYERS] = { NULL }, *out = NULL;
    int ret;

    for (int i = 0; i < s->rig.nb_inputs; i++)
        inputs[i] = fs->in[i].frame;
    if (!inputs[clock] || ff_remap_is_stale(s, clock)) {
        ff_filter_set_ready(ctx, 100);
        return 0;
    }

    ret = make_output(ctx, &out, inputs, inputs[clock]);
    if (ret >= 0) {
        out->pts      = av_rescale_q(fs->pts, fs->time_base, outlink->time_base);
        out->duration = av_rescale_q(inputs[clock]->duration, ctx->inputs[clock]->time_base, outlink->time_base);
    }
    s->last_pts = fs->pts;
    /* Left in framesync until the next one comes, it would keep a camera's buffer. Only a rig may need it again. */
    if (s->rig.nb_inputs == 1)
        av_frame_free(&fs->in[0].frame);
    if (ret < 0) {
        av_frame_free(&out);
        return ret;
    }
    return ff_filter_frame(outlink, out);
}

/** Set the size of the output, and the canvas, which with maps has nothing else. */
static int find_size(AVFilterContext *ctx, int map_size[2])
{
    RemapContext *s = ctx->priv;
    int y_size[2], ret;

    for (int c = 0; c < 2; c++)
        for (int i = 0; i < s->rig.nb_inputs; i++)
            s->updater.sizes[i][c] = ff_remap_link_size(ctx->inputs[i], c);
    if (!s->nb_maps) {
        if (s->options.inverse)
            ff_remap_size_inverse(s);
        if ((ret = ff_remap_choose_mode(ctx, ff_remap_camera_size(s, 0))) < 0 || (ret = ff_remap_place_cameras(ctx)) < 0)
            return ret;
        return ff_remap_frame_output(ctx);
    }

    for (int c = 0; c < 2; c++) {
        map_size[c]       = ff_remap_link_size(ctx->inputs[1], c);
        y_size[c]         = ff_remap_link_size(ctx->inputs[s->nb_maps], c);
        s->canvas.size[c] = s->options.size[c] ? s->options.size[c] : map_size[c];
    }
    if (map_size[0] == y_size[0] && map_size[1] == y_size[1])
        return 0;
    av_log(ctx, AV_LOG_ERROR, "The xmap input is %dx%d but the ymap input is %dx%d. "
           "Both must have the same size.\n", map_size[0], map_size[1], y_size[0], y_size[1]);
    return AVERROR(EINVAL);
}

int ff_remap_config_output(AVFilterLink *outlink, enum AVPixelFormat format)
{
    AVFilterContext *ctx = outlink->src;
    RemapContext *s      = ctx->priv;
    FilterLink *source   = ff_filter_link(ctx->inputs[0]);
    const int *size      = s->updater.sizes[0];
    RemapGeometry *geometry = &s->updater.geometry;
    int map_size[2] = { 0 }, whole_pixels;
    int ret = ff_remap_check_map_formats(ctx);

    if (ret < 0)
        return ret;

    s->plan.stored = format;
    if (ff_pixfmt_is_in(format, ff_remap_packed_formats))
        format = AV_PIX_FMT_YUV422P;
    if ((ret = ff_remap_config_color(ctx, format)) < 0 || (ret = find_size(ctx, map_size)) < 0)
        return ret;
    if (!s->options.inverse)
        memcpy(s->output_size, s->canvas.size, sizeof(s->output_size));
    outlink->w = s->output_size[0];
    outlink->h = s->output_size[1];
    if ((ret = av_image_check_size(outlink->w, outlink->h, 0, ctx)) < 0 ||
        (ctx->enable_str && (ret = check_bypass(ctx, size[0], size[1])) < 0))
        return ret;
    ff_remap_warn_of_sizes(ctx);
    ff_remap_warn_of_conversions(ctx);

    /* Then all methods give the same, and nearest is fastest. */
    whole_pixels = ff_remap_has_integer_maps(ctx) && outlink->w == map_size[0] && outlink->h == map_size[1] &&
                   !remap_has_chroma_grid(geometry) && !s->plan.antialias;
    s->plan.method   = whole_pixels ? REMAP_INTERP_NEAR : s->options.interp;
    geometry->bits   = s->plan.method == REMAP_INTERP_NEAR ? 0 : REMAP_FRAC_BITS;
    geometry->margin = s->plan.method == REMAP_INTERP_LANCZOS ? 3 : s->plan.method == REMAP_INTERP_CUBIC;
    geometry->border = s->options.border;

    if ((ret = ff_remap_describe_output(s, &outlink->side_data, &outlink->nb_side_data)) < 0)
        return ret;
    outlink->sample_aspect_ratio        = ff_remap_keeps_aspect(s) ? source->pub.sample_aspect_ratio : (AVRational){ 1, 1 };
    ff_filter_link(outlink)->frame_rate = source->frame_rate;

    ret = ff_remap_init_framesync(ctx, process_frame);
    outlink->time_base = s->fs.time_base;
    return ret;
}

int ff_remap_activate(AVFilterContext *ctx)
{
    RemapContext *s = ctx->priv;

    ff_remap_excuse_sources(ctx);
    return ff_framesync_activate(&s->fs);
}

av_cold void ff_remap_uninit(AVFilterContext *ctx)
{
    RemapContext *s = ctx->priv;

    ff_framesync_uninit(&s->fs);
    ff_remap_steering_uninit(&s->steering);
    av_frame_free(&s->updater.map_frames[0]);
    av_frame_free(&s->updater.map_frames[1]);
    ff_remap_compiler_uninit(&s->updater.compiler);
    for (int i = 0; i < REMAP_MAX_LAYERS; i++) {
        ff_remap_mesh_uninit(&s->plan.layers[i].mesh);
        av_freep(&s->plan.layers[i].map.data);
    }
    av_freep(&s->plan.mix.data);
    av_freep(&s->plan.exposure.meter);
}
