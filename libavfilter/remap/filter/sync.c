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

#include "libavfilter/filters.h"

#include "sync.h"

/** How much later than the clock's frame that of another input may be, and still go with it. */
static int64_t find_tolerance(const RemapInputs *inputs, int index)
{
    const int is_map      = index >= inputs->job->nb_sources;
    const AVRational rate = ff_filter_link(inputs->ctx->inputs[is_map ? 0 : index])->frame_rate;
    /* Matroska and FLV round times to milliseconds, so a frame may seem that much
     * earlier than its map. Cameras that are not locked are matched to the nearest frame. */
    AVRational tolerance  = { 1, 1000 };

    if (rate.num > 0 && rate.den > 0 && (!is_map || av_q2d(rate) > 500))
        tolerance = av_div_q((AVRational){ 1, 2 }, rate);
    return av_rescale_q_rnd(1, tolerance, inputs->fs.time_base, AV_ROUND_DOWN);
}

av_cold void ff_remap_set_tolerances(RemapInputs *inputs)
{
    for (int i = 1; i < inputs->fs.nb_in; i++)
        inputs->fs.in[i].tolerance = find_tolerance(inputs, i);
}

/** The frames that a source has waiting. Their times are in the time base of framesync. */
typedef struct Queue {
    int is_empty;
    int64_t first, last;
} Queue;

static int64_t peek_time(const RemapInputs *inputs, AVFilterLink *link, size_t index)
{
    return av_rescale_q_rnd(ff_inlink_peek_frame(link, index)->pts, link->time_base,
                            inputs->fs.time_base, AV_ROUND_NEAR_INF | AV_ROUND_PASS_MINMAX);
}

static Queue find_queue(const RemapInputs *inputs, int source)
{
    const FFFrameSyncIn *in = &inputs->fs.in[source];
    AVFilterLink *link      = inputs->ctx->inputs[source];
    const size_t count      = ff_inlink_queued_frames(link);

    return (Queue){
        .is_empty = !count && !in->frame_next,
        .first    = count && !in->frame_next ? peek_time(inputs, link, 0) : in->pts_next,
        .last     = count ? peek_time(inputs, link, count - 1) : in->pts_next,
    };
}

void ff_remap_excuse_sources(RemapInputs *inputs)
{
    const RemapJob *job = inputs->job;
    FFFrameSync *fs     = &inputs->fs;
    const int64_t limit = av_rescale_q(job->max_delay, AV_TIME_BASE_Q, fs->time_base);
    int64_t earliest = INT64_MAX, backlog = 0;
    Queue queues[REMAP_MAX_LAYERS];

    if (job->nb_sources < 2)
        return;
    for (int i = 0; i < job->nb_sources; i++) {
        queues[i] = find_queue(inputs, i);
        if (queues[i].is_empty)
            continue;
        earliest = FFMIN(earliest, queues[i].first);
        /* The frames of a source that is yet to start are not held up. */
        if (!fs->in[i].absent)
            backlog = FFMAX(backlog, av_sat_sub64(queues[i].last, queues[i].first));
    }

    for (int i = 0; i < job->nb_sources; i++) {
        const int is_overdue = job->max_delay && backlog > limit && queues[i].is_empty &&
                               !fs->in[i].have_next &&
                               !ff_outlink_get_status(inputs->ctx->inputs[i]);
        const int is_early   = !queues[i].is_empty && !fs->in[i].frame &&
                               av_sat_sub64(queues[i].first, earliest) > find_tolerance(inputs, i);

        if (is_overdue) {
            av_log_once(inputs->ctx, AV_LOG_WARNING, AV_LOG_TRACE, &inputs->was_overdue[i],
                        "Input %d is more than max_delay behind. The others go on without it.\n",
                        i);
            inputs->behind |= 1 << i;
        }
        ff_framesync_set_absent(fs, i, is_overdue || is_early);
    }
}

int ff_remap_is_stale(RemapInputs *inputs, int clock)
{
    const FFFrameSync *fs = &inputs->fs;

    for (int i = 0; i < inputs->job->nb_sources; i++)
        if (fs->in[i].pts > inputs->last_pts && !fs->in[i].absent)
            inputs->behind &= ~(1 << i);
    return inputs->behind >> clock & 1 && fs->pts <= inputs->last_pts;
}
