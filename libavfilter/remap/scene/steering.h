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
 * Move the view from frame to frame, by expressions and by a motion file.
 */

#ifndef AVFILTER_REMAP_SCENE_STEERING_H
#define AVFILTER_REMAP_SCENE_STEERING_H

#include <stdint.h>

#include "libavutil/eval.h"

#include "libavfilter/remap/files/motion.h"
#include "libavfilter/remap/filter/options.h"

/** Starts zeroed. */
typedef struct RemapSteering {
    AVExpr *exprs[REMAP_NB_EXPRS];
    RemapMotion motion;
} RemapSteering;

/** Read any motion file, and parse the expressions. */
int ff_remap_steering_init(RemapSteering *steering, const RemapOptions *options, void *logctx);

/** Parse the expressions anew. On failure, the old ones stay. */
int ff_remap_steering_parse(RemapSteering *steering, const RemapOptions *options, void *logctx);

/** Whether the options have an expression or a motion file. */
int ff_remap_is_steered(const RemapOptions *options);

/** Whether an expression or the motion file changes the zoom. */
int ff_remap_is_zoom_steered(const RemapSteering *steering);

/**
 * Get the view of a frame.
 *
 * @param t its time in seconds
 * @param n its number, from 0
 */
int ff_remap_steer(RemapView *view, const RemapSteering *steering, const RemapOptions *options,
                   double t, int64_t n, void *logctx);

void ff_remap_steering_uninit(RemapSteering *steering);

#endif /* AVFILTER_REMAP_SCENE_STEERING_H */
