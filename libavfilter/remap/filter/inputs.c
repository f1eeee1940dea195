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

#include "libavfilter/filters.h"

#include "inputs.h"
#include "warn.h"

av_cold int ff_remap_add_inputs(AVFilterContext *ctx)
{
    const RemapContext *s = ctx->priv;
    int ret = 0;

    if (s->nb_maps && (!s->fs.opt_repeatlast || s->fs.opt_eof_action == EOF_ACTION_PASS)) {
        av_log(ctx, AV_LOG_ERROR, "eof_action=pass and repeatlast=0 are for cameras. A map cannot be left out.\n");
        return AVERROR(EINVAL);
    }

    for (int i = 1; ret >= 0 && i < s->rig.nb_inputs; i++) {
        AVFilterPad pad = { .name = av_asprintf("source%d", i), .type = AVMEDIA_TYPE_VIDEO };

        ret = pad.name ? ff_append_inpad_free_name(ctx, &pad) : AVERROR(ENOMEM);
    }
    for (int i = 0; ret >= 0 && i < s->nb_maps; i++) {
        const char *name = s->nb_maps == 1 ? "stmap" : i ? "ymap" : "xmap";
        AVFilterPad pad  = { .name = name, .type = AVMEDIA_TYPE_VIDEO, .flags = AVFILTERPAD_FLAG_DATA };

        ret = ff_append_inpad(ctx, &pad);
    }
    return ret;
}

/** How much later than the clock's frame that of another input may be, and still go with it. */
static int64_t find_tolerance(AVFilterContext *ctx, int input)
{
    const RemapContext *s = ctx->priv;
    const AVRational rate = ff_filter_link(ctx->inputs[s->nb_maps ? 0 : input])->frame_rate;
    /* Matroska and FLV round times to milliseconds, so a frame may seem that much
     * earlier than its map. Cameras that are not locked are matched to the nearest frame. */
    AVRational tolerance  = { 1, 1000 };

    if (rate.num > 0 && rate.den > 0 && (!s->nb_maps || av_q2d(rate) > 500))
        tolerance = av_div_q((AVRational){ 1, 2 }, rate);
    return av_rescale_q_rnd(1, tolerance, s->fs.time_base, AV_ROUND_DOWN);
}

av_cold int ff_remap_init_framesync(AVFilterContext *ctx, int (*on_event)(FFFrameSync *fs))
{
    RemapContext *s = ctx->priv;
    const int nb_sources = s->rig.nb_inputs, count = nb_sources + s->nb_maps;
    int ret = ff_framesync_init(&s->fs, ctx, count);

    if (ret < 0)
        return ret;
    /* Left to framesync, these would make the first source the only one that can be the clock. */
    if (!s->fs.opt_repeatlast || s->fs.opt_eof_action == EOF_ACTION_PASS) {
        s->drops_ended       = 1;
        s->fs.opt_repeatlast = 1;
        s->fs.opt_eof_action = EOF_ACTION_REPEAT;
    }

    for (int i = 0; i < count; i++) {
        FFFrameSyncIn *in = &s->fs.in[i];

        in->time_base = ctx->inputs[i]->time_base;
        in->sync      = i < nb_sources ? 1 + nb_sources - i : 1;
        in->before    = i >= nb_sources ? EXT_INFINITY : nb_sources > 1 ? EXT_NULL : EXT_STOP;
        in->after     = i >= nb_sources ? EXT_INFINITY : nb_sources == 1 ? EXT_STOP :
                        s->drops_ended ? EXT_NULL : EXT_INFINITY;
    }
    s->fs.on_event = on_event;

    ret = ff_framesync_configure(&s->fs);
    for (int i = 1; ret >= 0 && i < count; i++)
        s->fs.in[i].tolerance = find_tolerance(ctx, i);
    return ret;
}

/**
 * Get the times of the first and the last frame that a source has waiting, in the time base of framesync.
 *
 * @return 0 if it has none
 */
static int find_queued(int64_t times[2], AVFilterContext *ctx, int input)
{
    const RemapContext *s   = ctx->priv;
    const FFFrameSyncIn *in = &s->fs.in[input];
    AVFilterLink *link      = ctx->inputs[input];
    const size_t count      = ff_inlink_queued_frames(link);

    for (int i = 0; i < 2; i++) {
        if (count && (i || !in->frame_next))
            times[i] = av_rescale_q_rnd(ff_inlink_peek_frame(link, i ? count - 1 : 0)->pts, link->time_base,
                                        s->fs.time_base, AV_ROUND_NEAR_INF | AV_ROUND_PASS_MINMAX);
        else
            times[i] = in->pts_next;
    }
    return count || in->frame_next;
}

void ff_remap_excuse_sources(AVFilterContext *ctx)
{
    RemapContext *s = ctx->priv;
    const int64_t limit = av_rescale_q(s->options.max_delay, AV_TIME_BASE_Q, s->fs.time_base);
    int64_t times[REMAP_MAX_LAYERS][2], earliest = INT64_MAX, backlog = 0;
    int is_queued[REMAP_MAX_LAYERS];

    if (s->rig.nb_inputs < 2)
        return;
    for (int i = 0; i < s->rig.nb_inputs; i++) {
        if ((is_queued[i] = find_queued(times[i], ctx, i))) {
            earliest = FFMIN(earliest, times[i][0]);
            /* The frames of a source that is yet to start are not held up. */
            if (!s->fs.in[i].absent)
                backlog = FFMAX(backlog, av_sat_sub64(times[i][1], times[i][0]));
        }
    }

    for (int i = 0; i < s->rig.nb_inputs; i++) {
        const FFFrameSyncIn *in = &s->fs.in[i];
        const int is_overdue = s->options.max_delay && !is_queued[i] && !in->have_next && backlog > limit &&
                               !ff_outlink_get_status(ctx->inputs[i]);
        const int is_early   = is_queued[i] && !in->frame && av_sat_sub64(times[i][0], earliest) > find_tolerance(ctx, i);

        if (is_overdue) {
            ff_remap_warn_of_delay(ctx, i);
            s->behind |= 1 << i;
        }
        ff_framesync_set_absent(&s->fs, i, is_overdue || is_early);
    }
}

int ff_remap_is_stale(RemapContext *s, int clock)
{
    for (int i = 0; i < s->rig.nb_inputs; i++)
        if (s->fs.in[i].pts > s->last_pts && !s->fs.in[i].absent)
            s->behind &= ~(1 << i);
    return s->behind >> clock & 1 && s->fs.pts <= s->last_pts;
}

int ff_remap_has_queued_source(AVFilterContext *ctx)
{
    const RemapContext *s = ctx->priv;

    for (int i = 0; i < s->rig.nb_inputs; i++)
        if (ff_inlink_queued_frames(ctx->inputs[i]) || s->fs.in[i].frame_next)
            return 1;
    return 0;
}

int ff_remap_find_clock(const RemapContext *s)
{
    int clock = 0;

    for (int i = s->rig.nb_inputs - 1; i >= 0; i--)
        if (s->fs.in[i].frame && (s->fs.in[i].sync == s->fs.sync_level || !s->fs.in[clock].frame))
            clock = i;
    return clock;
}
