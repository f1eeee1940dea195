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
 * Warn of input that is valid, but unlikely to give the picture that was meant.
 */

#ifndef AVFILTER_REMAP_FILTER_WARN_H
#define AVFILTER_REMAP_FILTER_WARN_H

#include "libavfilter/avfilter.h"
#include "libavfilter/remap/scene/scene.h"

/** Which warnings have been given. Starts zeroed. */
typedef struct RemapWarnings {
    int outside, aliasing, frame_rate;
    int resized, unframed, lone_camera, time, clock;
} RemapWarnings;

/** @param state one of those */
#define REMAP_WARN_ONCE(ctx, state, ...) \
    av_log_once(ctx, AV_LOG_WARNING, AV_LOG_TRACE, &(state), __VA_ARGS__)

/* For any job: once it is configured, for each new plan, and for each frame. */
void ff_remap_warn_of_links(AVFilterContext *ctx, const RemapScene *scene);
void ff_remap_warn_of_plan(AVFilterContext *ctx, RemapWarnings *warned, const RemapScene *scene);
void ff_remap_warn_of_frames(AVFilterContext *ctx, RemapWarnings *warned, const RemapScene *scene,
                             const RemapFrames *frames);

/* For its cameras: once they are placed, and for each frame. */
void ff_remap_warn_of_cameras(AVFilterContext *ctx, const RemapScene *scene);
void ff_remap_warn_of_view(AVFilterContext *ctx, RemapWarnings *warned, const RemapScene *scene);

/** @param time of a frame, in seconds */
void ff_remap_warn_of_time(AVFilterContext *ctx, RemapWarnings *warned, const RemapJob *job,
                           double time);

#endif /* AVFILTER_REMAP_FILTER_WARN_H */
