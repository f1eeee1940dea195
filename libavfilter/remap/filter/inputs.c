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

#include "libavutil/avstring.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/filters.h"

#include "inputs.h"

/** Whether a source that has ended is left out, and does not keep its last frame. */
static int drops_ended(const FFFrameSync *fs)
{
    return !fs->opt_repeatlast || fs->opt_eof_action == EOF_ACTION_PASS;
}

av_cold int ff_remap_add_inputs(RemapInputs *inputs, AVFilterContext *ctx, const RemapJob *job)
{
    int ret = 0;

    inputs->ctx      = ctx;
    inputs->job      = job;
    inputs->last_pts = AV_NOPTS_VALUE;
    if (job->type == REMAP_JOB_MAPS && drops_ended(&inputs->fs))
        return REMAP_REFUSE(ctx, "A map cannot be left out, "
                            "as eof_action=pass or repeatlast=0 would have it.\n");

    for (int i = 1; ret >= 0 && i < job->nb_sources; i++) {
        AVFilterPad pad = { .name = av_asprintf("source%d", i), .type = AVMEDIA_TYPE_VIDEO };

        ret = pad.name ? ff_append_inpad_free_name(ctx, &pad) : AVERROR(ENOMEM);
    }
    for (int i = 0; ret >= 0 && i < job->nb_maps; i++) {
        AVFilterPad pad = {
            .name  = job->nb_maps == 1 ? "stmap" : i ? "ymap" : "xmap",
            .type  = AVMEDIA_TYPE_VIDEO,
            .flags = AVFILTERPAD_FLAG_DATA,
        };

        ret = ff_append_inpad(ctx, &pad);
    }
    return ret;
}

av_cold int ff_remap_inputs_init(RemapInputs *inputs, int (*on_event)(FFFrameSync *fs))
{
    FFFrameSync *fs      = &inputs->fs;
    const int nb_sources = inputs->job->nb_sources;
    const int ret        = ff_framesync_init(fs, inputs->ctx, nb_sources + inputs->job->nb_maps);

    if (ret < 0)
        return ret;

    for (int i = 0; i < fs->nb_in; i++) {
        FFFrameSyncIn *in = &fs->in[i];

        in->time_base = inputs->ctx->inputs[i]->time_base;
        in->sync      = 1 + FFMAX(nb_sources - i, 0);
        if (i >= nb_sources) {
            in->before = in->after = EXT_INFINITY;
        } else if (nb_sources == 1) {
            in->before = in->after = EXT_STOP;
        } else {
            in->before = EXT_NULL;
            in->after  = drops_ended(fs) ? EXT_NULL : EXT_INFINITY;
        }
    }
    /* Left to framesync, these would make the first source the only one that can be the clock. */
    if (drops_ended(fs)) {
        fs->opt_repeatlast = 1;
        fs->opt_eof_action = EOF_ACTION_REPEAT;
    }
    fs->on_event = on_event;
    return ff_framesync_configure(fs);
}

int ff_remap_report_empty(RemapInputs *inputs)
{
    AVFilterContext *ctx = inputs->ctx;
    const int is_last    = inputs->fs.opt_shortest;

    if (inputs->job->nb_sources < 2)
        return 0;
    for (int i = 0; i < inputs->job->nb_sources; i++) {
        AVFilterLink *link = ctx->inputs[i];

        if (inputs->empty >> i & 1 || ff_filter_link(link)->frame_count_in ||
            !ff_outlink_get_status(link) || ff_outlink_get_status(ctx->outputs[0]))
            continue;
        av_log(ctx, AV_LOG_WARNING, "Input %d ended without a frame. %s\n", i,
               is_last ? "So the output ends too." : "Its cameras are left out.");
        inputs->empty |= 1 << i;
    }
    if (!inputs->empty || !is_last)
        return 0;

    /* To framesync, an input that has never started never ends. */
    for (int i = 0; i < ctx->nb_inputs; i++)
        ff_inlink_set_status(ctx->inputs[i], AVERROR_EOF);
    if (!ff_outlink_get_status(ctx->outputs[0]))
        ff_outlink_set_status(ctx->outputs[0], AVERROR_EOF, inputs->fs.pts);
    return 1;
}

int ff_remap_find_clock(const RemapInputs *inputs)
{
    const FFFrameSync *fs = &inputs->fs;
    int clock = 0;

    for (int i = inputs->job->nb_sources - 1; i >= 0; i--)
        if (fs->in[i].frame && (fs->in[i].sync == fs->sync_level || !fs->in[clock].frame))
            clock = i;
    return fs->in[clock].frame ? clock : -1;
}

/** The planes of a CUDA frame are addressed like any others, so it can be cropped on all sides. */
static int apply_cropping(AVFrame *frame, enum AVPixelFormat format, void *logctx)
{
    const int own_format = frame->format;
    int ret;

    /* That would take U for V. */
    if (frame->crop_left & 1 && remap_is_packed_422(format))
        return REMAP_REFUSE(logctx, "A frame in %s cannot be cropped by an odd number of pixels on "
                            "the left.\n", av_get_pix_fmt_name(format));

    frame->format = format;
    ret = av_frame_apply_cropping(frame, AV_FRAME_CROP_UNALIGNED);
    frame->format = own_format;
    if (ret < 0)
        av_log(logctx, AV_LOG_ERROR, "A frame's cropping leaves nothing of it.\n");
    return ret;
}

int ff_remap_get_sources(RemapInputs *inputs, RemapFrames *frames, int clock,
                         enum AVPixelFormat format)
{
    const FFFrameSync *fs = &inputs->fs;
    int ret = 0;

    frames->clock = fs->in[clock].frame;
    if (inputs->last_pts != AV_NOPTS_VALUE)
        frames->elapsed = ((double)fs->pts - inputs->last_pts) * av_q2d(fs->time_base);
    inputs->last_pts = fs->pts;

    for (int i = 0; ret >= 0 && i < inputs->job->nb_sources; i++) {
        frames->sources[i] = fs->in[i].frame;
        if (frames->sources[i])
            ret = apply_cropping(frames->sources[i], format, inputs->ctx);
    }
    return ret;
}

int ff_remap_get_maps(RemapInputs *inputs, RemapFrames *frames, const RemapSceneParams *params)
{
    AVFilterContext *ctx = inputs->ctx;
    const int *size      = params->map_size;

    for (int i = 0; i < inputs->job->nb_maps; i++) {
        AVFilterLink *link = ctx->inputs[i + 1];
        AVFrame *map       = inputs->fs.in[i + 1].frame;
        int ret = 0;

        if (!map)
            return REMAP_REFUSE(ctx, "The %s input ended without a frame.\n", link->dstpad->name);
        if (params->has_hw_maps)
            ret = apply_cropping(map, params->map_formats[i], ctx);
        if (ret < 0)
            return ret;
        if (map->width != size[0] || map->height != size[1] || map->format != link->format)
            return REMAP_REFUSE(ctx, "The %s input must stay %dx%d %s.\n", link->dstpad->name,
                                size[0], size[1], av_get_pix_fmt_name(link->format));
        frames->maps[i] = map;
    }
    return 0;
}

void ff_remap_release_sources(RemapInputs *inputs)
{
    inputs->nb_outputs++;
    /* It would keep a camera's buffer until the next one comes. Only a rig may need it again. */
    if (inputs->job->nb_sources == 1)
        av_frame_free(&inputs->fs.in[0].frame);
}
