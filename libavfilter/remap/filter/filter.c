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

#include "libavutil/mem.h"
#include "libavutil/refstruct.h"
#include "libavutil/stereo3d.h"

#include "libavfilter/filters.h"
#include "libavfilter/remap/plan/fields.h"
#include "libavfilter/remap/scene/color.h"

#include "eyes.h"
#include "filter.h"
#include "formats.h"
#include "history.h"
#include "sync.h"
#include "tags.h"
#include "target.h"
#include "turns.h"

static int set_steering(AVFilterContext *ctx)
{
    RemapContext *s = ctx->priv;

    return ff_remap_steering_set(&s->steering, &s->job, &s->options.view, &s->job.framing,
                                 s->options.exprs, ctx);
}

static av_cold int pass_on_unnamed(AVFilterContext *ctx, const char *option)
{
    RemapContext *s = ctx->priv;
    const int ret   = av_opt_set(s, option, s->options.unnamed, 0);

    if (ret < 0)
        av_log(ctx, AV_LOG_ERROR, "A value without a name is the option %s. For a calibration "
               "file, write %s=calibration=%s\n", option, ctx->filter->name, s->options.unnamed);
    return ret;
}

av_cold int ff_remap_init(AVFilterContext *ctx, const RemapFilter *filter)
{
    RemapContext *s = ctx->priv;
    int ret = 0;

    s->filter = filter;
    s->engine = av_mallocz(filter->engine->priv_size);
    if (!s->engine)
        return AVERROR(ENOMEM);

    if (s->options.unnamed)
        ret = pass_on_unnamed(ctx, filter->first_option);
    if (ret >= 0)
        ret = ff_remap_resolve(&s->job, &s->options, ctx);
    if (ret >= 0)
        ret = set_steering(ctx);
    if (ret >= 0)
        ret = ff_remap_add_inputs(&s->inputs, ctx, &s->job);
    if (ret >= 0 && s->options.target)
        ret = ff_remap_add_target(ctx);
    return ret;
}

/** Follow the options after a command has set one. On failure, nothing changes. */
static int obey(AVFilterContext *ctx)
{
    RemapContext *s       = ctx->priv;
    const RemapOptions *o = &s->options;
    RemapSteering other   = { 0 };
    RemapFraming framing;
    int ret = ff_remap_resolve_framing(&framing, &s->job, o, ctx);

    if (ret >= 0)
        ret = ff_remap_steering_set(&other, &s->job, &o->view, &framing, o->exprs, ctx);
    /* Only the scene can tell whether the lens sees the corners. */
    if (ret >= 0 && s->scene.job)
        ret = ff_remap_set_framing(&s->scene, &framing);
    if (ret >= 0)
        FFSWAP(RemapSteering, s->steering, other);
    ff_remap_steering_uninit(&other);
    return ret;
}

/** @param field one of the options' texts, which stays as it is on failure */
static int replace_text(AVFilterContext *ctx, char **field, const char *text)
{
    char *other = av_strdup(text ? text : "");
    int ret;

    if (!other)
        return AVERROR(ENOMEM);
    FFSWAP(char *, *field, other);
    ret = obey(ctx);
    if (ret < 0)
        FFSWAP(char *, *field, other);
    av_free(other);
    return ret;
}

int ff_remap_process_command(AVFilterContext *ctx, const char *cmd, const char *arg,
                             char *res, int res_len, int flags)
{
    RemapContext *s           = ctx->priv;
    const RemapOptions before = s->options;
    const AVOption *option    = av_opt_find(s, cmd, NULL, AV_OPT_FLAG_RUNTIME_PARAM, 0);
    int ret;

    if (!option && av_opt_find(s, cmd, NULL, 0, 0))
        av_log(ctx, AV_LOG_ERROR, "The option %s cannot be changed by a command.\n", cmd);
    if (option && option->type == AV_OPT_TYPE_STRING)
        return replace_text(ctx, (void *)((uint8_t *)s + option->offset), arg);
    if (!strcmp(cmd, "view_fov") && s->job.motion.max_fov)
        return REMAP_REFUSE(ctx, "view_fov is set by the motion file's column fov.\n");

    ret = ff_filter_process_command(ctx, cmd, arg, res, res_len, flags);
    if (ret >= 0)
        ret = obey(ctx);
    if (ret < 0)
        s->options = before;
    return ret;
}

static int steer(AVFilterContext *ctx)
{
    RemapContext *s   = ctx->priv;
    const double time = s->inputs.fs.pts * av_q2d(s->inputs.fs.time_base);
    const int64_t n   = s->inputs.nb_outputs;
    RemapFraming framing;
    RemapView view;
    int ret = ff_remap_steer(&view, &framing, &s->steering, &s->job, time, n, ctx);

    if (ret >= 0)
        ret = ff_remap_set_framing(&s->scene, &framing);
    if (ret < 0)
        return ret;
    ff_remap_set_view(&s->scene, &view, s->steering.is_moving);
    ff_remap_warn_of_time(ctx, &s->warned, &s->job, time);
    return 0;
}

static int update_plan(AVFilterContext *ctx, const RemapFrames *frames)
{
    RemapContext *s = ctx->priv;
    int level = AV_LOG_VERBOSE, ret;

    ret = steer(ctx);
    if (ret < 0)
        return ret;
    if (s->steering.is_moving && s->scene.is_current)
        level = AV_LOG_DEBUG;

    ret = ff_remap_scene_update(&s->scene, frames);
    if (ret <= 0)
        return ret;
    ff_remap_log_plan(ctx, level, &s->scene.plan);
    ff_remap_warn_of_plan(ctx, &s->warned, &s->scene);

    ret = s->filter->engine->update(s->engine, &s->scene.plan);
    s->scene.is_current = ret >= 0;
    return ret;
}

static int update_color(AVFilterContext *ctx, AVFrame *out, const AVFrame *source)
{
    RemapContext *s = ctx->priv;

    if (s->scene.plan.is_converted) {
        out->colorspace  = ctx->outputs[0]->colorspace;
        out->color_range = ctx->outputs[0]->color_range;
        return ff_remap_update_conversion(&s->scene, out, source);
    }
    ff_remap_update_color(&s->scene, source, source->colorspace);
    return 0;
}

/** Remove the side data that says where things are in the picture. */
static void remove_positions(AVFrameSideData ***side_data, int *count)
{
    const AVFrameSideData *sd = av_frame_side_data_get(*side_data, *count, AV_FRAME_DATA_STEREO3D);
    const enum AVStereo3DType type = sd ? ((const AVStereo3D *)sd->data)->type : AV_STEREO3D_2D;

    /* The others pack two views into one picture. */
    if (type != AV_STEREO3D_2D && type != AV_STEREO3D_FRAMESEQUENCE && type != AV_STEREO3D_UNSPEC)
        av_frame_side_data_remove(side_data, count, AV_FRAME_DATA_STEREO3D);
    av_frame_side_data_remove_by_props(side_data, count, AV_SIDE_DATA_PROP_SIZE_DEPENDENT);
    av_frame_side_data_remove(side_data, count, AV_FRAME_DATA_AFD);
    av_frame_side_data_remove(side_data, count, AV_FRAME_DATA_VIDEO_ENC_PARAMS);
}

/** The output is interlaced if any source is. Exposure is then metered twice for each frame. */
static void set_fields(AVFrame *out, RemapFrames *frames)
{
    const int flags = AV_FRAME_FLAG_INTERLACED | AV_FRAME_FLAG_TOP_FIELD_FIRST;

    for (int i = 0; i < REMAP_MAX_LAYERS && !remap_is_interlaced(out); i++)
        if (remap_is_interlaced(frames->sources[i]))
            out->flags = (out->flags & ~flags) | (frames->sources[i]->flags & flags);
    if (remap_is_interlaced(out))
        frames->elapsed /= 2;
}

/** Bring the plan up to date, and set the properties of the output. */
static int prepare(AVFilterContext *ctx, AVFrame *out, RemapFrames *frames)
{
    RemapContext *s = ctx->priv;
    int ret = ff_remap_get_maps(&s->inputs, frames, &s->scene.params);

    set_fields(out, frames);
    remove_positions(&out->side_data, &out->nb_side_data);

    if (ret >= 0)
        ret = update_plan(ctx, frames);
    if (ret >= 0)
        ret = update_color(ctx, out, frames->clock);
    if (ret >= 0)
        ret = ff_remap_tag_projection(&out->side_data, &out->nb_side_data, &s->scene, &s->steering);
    if (ret >= 0)
        ret = ff_remap_tag_eyes(&out->side_data, &out->nb_side_data, &s->job, s->tags);
    if (ret >= 0)
        ret = ff_remap_tag_camera(out, &s->scene);
    if (ret < 0)
        return ret;
    if (!s->scene.keeps_aspect)
        out->sample_aspect_ratio = s->scene.aspect;
    ff_remap_warn_of_frames(ctx, &s->warned, &s->scene, frames);
    ff_remap_warn_of_view(ctx, &s->warned, &s->scene);
    return 0;
}

static int draw(AVFilterContext *ctx, AVFrame *out, RemapFrames *frames)
{
    RemapContext *s = ctx->priv;

    if (s->job.is_exported) {
        ff_remap_export(&s->scene, out, frames->half);
        return 0;
    }
    return s->filter->engine->render(s->engine, &s->scene.plan, out, frames->sources);
}

/** @param index of the eye in the output */
static int render_eye(AVFilterContext *ctx, AVFrame *out, const RemapFrames *frames, int index)
{
    RemapContext *s    = ctx->priv;
    RemapEyeFrames eye = { 0 };
    int ret = ff_remap_get_eye(&eye, &s->scene, frames, out, index);

    if (ret >= 0 && !index)
        ret = prepare(ctx, out, &eye.in);
    if (ret >= 0)
        ret = draw(ctx, eye.out, &eye.in);
    ff_remap_free_eye(&eye);
    return ret;
}

static int render_eyes(AVFilterContext *ctx, AVFrame *out, const RemapFrames *frames)
{
    const RemapContext *s = ctx->priv;
    int ret = render_eye(ctx, out, frames, 0);

    if (ret >= 0 && s->job.eyes.is_both)
        ret = render_eye(ctx, out, frames, 1);
    return ret;
}

/** @param w,h of the source */
static int check_bypass(AVFilterContext *ctx, int w, int h)
{
    const RemapContext *s = ctx->priv;
    const RemapPlan *plan = &s->scene.plan;
    const int size[2]     = { remap_output_size(&s->scene, 0), remap_output_size(&s->scene, 1) };

    if (plan->is_converted)
        return REMAP_REFUSE(ctx, "The option enable does not go with converting the source.\n");
    if (w != size[0] || h != size[1])
        return REMAP_REFUSE(ctx, "The option enable needs an output of the source's size, which is "
                            "%dx%d and not %dx%d.\n", w, h, size[0], size[1]);
    return 0;
}

static int bypass(AVFilterContext *ctx, AVFrame *out, const AVFrame *source)
{
    RemapContext *s = ctx->priv;
    const int ret   = check_bypass(ctx, source->width, source->height);

    return ret < 0 ? ret : s->filter->engine->bypass(s->engine, &s->scene.plan, out, source);
}

static int render(AVFilterContext *ctx, AVFrame *out, RemapFrames *frames)
{
    const RemapContext *s = ctx->priv;
    int ret;

    if (ctx->is_disabled)
        return bypass(ctx, out, frames->clock);
    if (s->job.eyes.packing)
        return render_eyes(ctx, out, frames);
    ret = prepare(ctx, out, frames);
    return ret < 0 ? ret : draw(ctx, out, frames);
}

static int follow_tags(AVFilterContext *ctx, const RemapFrames *frames);

static int process_frame(FFFrameSync *fs)
{
    AVFilterContext *ctx  = fs->parent;
    AVFilterLink *outlink = ctx->outputs[0];
    RemapContext *s       = ctx->priv;
    RemapFrames frames    = { 0 };
    AVFrame *out          = NULL;
    int clock = ff_remap_find_clock(&s->inputs), ret;

    if (clock >= 0 && ff_remap_is_stale(&s->inputs, clock))
        clock = -1;
    if (clock < 0) {
        ff_filter_set_ready(ctx, 100);
        return 0;
    }

    ret = ff_remap_get_sources(&s->inputs, &frames, clock, s->scene.params.format);
    if (ret >= 0)
        ret = follow_tags(ctx, &frames);
    if (ret >= 0)
        ret = s->filter->get_output(ctx, &out);
    if (ret >= 0)
        ret = av_frame_copy_props(out, frames.clock);
    if (ret >= 0)
        ret = render(ctx, out, &frames);
    if (ret >= 0) {
        out->pts      = fs->pts;
        out->duration = av_rescale_q(frames.clock->duration, ctx->inputs[clock]->time_base,
                                     outlink->time_base);
    }
    ff_remap_release_sources(&s->inputs);
    if (ret < 0) {
        av_frame_free(&out);
        return ret;
    }
    return ff_filter_frame(outlink, out);
}

typedef struct ThreadData {
    RemapTask task;
    void *arg;
} ThreadData;

static int run_job(AVFilterContext *ctx, void *arg, int jobnr, int nb_jobs)
{
    const ThreadData *td = arg;

    td->task(td->arg, jobnr, nb_jobs);
    return 0;
}

static void run_task(void *ctx, RemapTask task, void *arg, int nb_jobs)
{
    ThreadData td = { .task = task, .arg = arg };

    ff_filter_execute(ctx, run_job, &td, NULL, nb_jobs);
}

/** @param size of the output's frames, or 0 if it follows from the inputs */
static av_cold int resolve_tags(AVFilterContext *ctx, const int size[2])
{
    RemapContext *s = ctx->priv;
    const int ret   = ff_remap_resolve_tags(&s->job, &s->options, s->tags, size, ctx);

    return ret >= 0 && s->job.takes_model ? set_steering(ctx) : ret;
}

static av_cold int init_scene(AVFilterContext *ctx)
{
    RemapContext *s = ctx->priv;
    RemapSceneParams params = {
        .logctx    = ctx,
        .threads   = { .count = ff_filter_get_nb_threads(ctx), .opaque = ctx, .run = run_task },
        .can_defer = s->filter->engine->can_compile,
    };
    int ret = ff_remap_describe_inputs(&params, ctx, &s->job);

    if (ret >= 0)
        ret = ff_remap_describe_eyes(&params, &s->job);
    for (int i = 0; i < s->job.nb_sources; i++)
        ff_remap_find_turn(&params.sources[i], ctx->inputs[i]);
    ff_remap_recall_sources(&params, ctx);
    if (ret >= 0)
        ret = ff_remap_scene_init(&s->scene, &s->job, &params);
    if (ret >= 0)
        ret = ff_remap_check_eyes(&s->scene);
    if (ret >= 0 && ctx->enable_str)
        ret = check_bypass(ctx, ff_remap_link_size(ctx->inputs[0], 0),
                           ff_remap_link_size(ctx->inputs[0], 1));
    return ret;
}

static av_cold int init_engine(AVFilterContext *ctx)
{
    RemapContext *s          = ctx->priv;
    RemapEngineParams params = { .logctx = ctx, .threads = s->scene.params.threads };

    for (int i = 0; i < s->job.nb_sources; i++)
        params.pools[i] = ff_filter_link(ctx->inputs[i])->hw_frames_ctx;
    return s->filter->engine->init(s->engine, &s->scene.plan, &params);
}

/** Start again with a job for the tags that have come. The output keeps its size. */
static av_cold int restart(AVFilterContext *ctx)
{
    RemapContext *s           = ctx->priv;
    const RemapEngine *engine = s->filter->engine;
    const int size[2]         = { ctx->outputs[0]->w, ctx->outputs[0]->h };
    int ret;

    if (s->scene.plan.size[0])
        memcpy(s->job.cell_size, s->scene.plan.size, sizeof(s->job.cell_size));
    engine->uninit(s->engine);
    ff_remap_scene_uninit(&s->scene);
    memset(s->engine, 0, engine->priv_size);
    memset(&s->scene, 0, sizeof(s->scene));

    ret = resolve_tags(ctx, size);
    if (ret >= 0)
        ret = init_scene(ctx);
    if (ret >= 0)
        ret = init_engine(ctx);
    s->has_new_tags = ret < 0;
    return ret;
}

static int follow_tags(AVFilterContext *ctx, const RemapFrames *frames)
{
    RemapContext *s = ctx->priv;
    int ret = 0;

    if (s->job.type == REMAP_JOB_MAPS)
        return 0;
    for (int i = 0; i < s->job.nb_sources; i++) {
        const AVFrame *in = frames->sources[i];

        if (in)
            s->has_new_tags |= ff_remap_read_tags(&s->tags[i], in->side_data, in->nb_side_data);
    }
    if (s->has_new_tags)
        ret = restart(ctx);
    return ret < 0 ? ret : ff_remap_resolve_frame_tags(&s->job, &s->options, s->tags, ctx);
}

static av_cold void set_link(AVFilterLink *outlink, AVFilterLink *source, const RemapScene *scene)
{
    const RemapPlan *plan = &scene->plan;

    outlink->w = remap_output_size(scene, 0);
    outlink->h = remap_output_size(scene, 1);
    outlink->sample_aspect_ratio = source->sample_aspect_ratio;
    if (!scene->keeps_aspect)
        outlink->sample_aspect_ratio = scene->aspect;
    ff_filter_link(outlink)->frame_rate = ff_filter_link(source)->frame_rate;
    remove_positions(&outlink->side_data, &outlink->nb_side_data);

    if (!plan->is_converted) {
        outlink->colorspace  = source->colorspace;
        outlink->color_range = source->color_range;
    } else if (remap_is_rgb(plan->output.pix_fmt)) {
        outlink->colorspace  = AVCOL_SPC_RGB;
        outlink->color_range = AVCOL_RANGE_JPEG;
    } else if (remap_is_yuv(plan->format.pix_fmt)) {
        /* Another matrix would need chroma at each sample of luma. */
        outlink->colorspace = source->colorspace;
    }
}

av_cold int ff_remap_config_output(AVFilterLink *outlink)
{
    AVFilterContext *ctx = outlink->src;
    RemapContext *s      = ctx->priv;
    int ret;

    for (int i = 0; i < s->job.nb_sources; i++)
        ff_remap_read_tags(&s->tags[i], ctx->inputs[i]->side_data, ctx->inputs[i]->nb_side_data);
    ret = resolve_tags(ctx, s->options.size);
    if (ret < 0)
        return ret;

    ret = init_scene(ctx);
    if (ret < 0)
        return ret;
    set_link(outlink, ctx->inputs[0], &s->scene);
    ff_remap_warn_of_links(ctx, &s->scene);
    ff_remap_warn_of_cameras(ctx, &s->scene);

    ret = ff_remap_inputs_init(&s->inputs, process_frame);
    if (ret < 0)
        return ret;
    outlink->time_base = s->inputs.fs.time_base;
    ff_remap_set_tolerances(&s->inputs);

    ret = ff_remap_tag_projection(&outlink->side_data, &outlink->nb_side_data,
                                  &s->scene, &s->steering);
    if (ret >= 0)
        ret = ff_remap_tag_eyes(&outlink->side_data, &outlink->nb_side_data, &s->job, s->tags);
    if (ret >= 0)
        ret = ff_remap_resume(ctx);
    if (ret < 0)
        return ret;
    return init_engine(ctx);
}

int ff_remap_activate(AVFilterContext *ctx)
{
    RemapContext *s = ctx->priv;

    if (s->options.target && ff_remap_lacks_target(ctx))
        return ff_remap_await_target(ctx);
    if (ff_remap_report_empty(&s->inputs))
        return 0;
    ff_remap_excuse_sources(&s->inputs);
    return ff_framesync_activate(&s->inputs.fs);
}

av_cold void ff_remap_uninit(AVFilterContext *ctx)
{
    RemapContext *s = ctx->priv;

    ff_framesync_uninit(&s->inputs.fs);
    av_refstruct_unref(&s->history);
    ff_remap_scene_uninit(&s->scene);
    ff_remap_steering_uninit(&s->steering);
    ff_remap_motion_free(&s->job.motion);
    if (s->engine)
        s->filter->engine->uninit(s->engine);
    av_freep(&s->engine);
}
