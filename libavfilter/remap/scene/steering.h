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
 * Move the view from frame to frame, by commands, by expressions and by a motion file.
 */

#ifndef AVFILTER_REMAP_SCENE_STEERING_H
#define AVFILTER_REMAP_SCENE_STEERING_H

#include <stdint.h>

#include "libavutil/eval.h"

#include "job.h"

enum RemapExpr {
    REMAP_EXPR_YAW,
    REMAP_EXPR_PITCH,
    REMAP_EXPR_ROLL,
    REMAP_EXPR_ZOOM,
    REMAP_NB_EXPRS,
};

/** All that a command can change. Starts zeroed. */
typedef struct RemapSteering {
    RemapView view;                 ///< that the expressions and the motion file add to
    RemapFraming framing;           ///< at first the job's
    AVExpr *exprs[REMAP_NB_EXPRS];  ///< NULL for one that changes nothing
    int is_moving;                  ///< there is an expression or a motion file
    int is_zoomed;                  ///< the zoom is not always 1
} RemapSteering;

/** Whether an expression changes nothing. @param text NULL if it is not given */
int ff_remap_expr_is_neutral(enum RemapExpr expr, const char *text);

/** In place of an angle of the source's pose: the one in its tag. */
#define REMAP_POSE_AUTO 361

/** Whether a source's pose is given, and is not level. */
static inline int remap_is_leveled(const RemapView *view)
{
    for (int i = 0; i < 3; i++)
        if (view->source_pose[i] && view->source_pose[i] != REMAP_POSE_AUTO)
            return 1;
    return 0;
}

/**
 * Replace the view, the framing and the expressions, if they go with the job.
 * If not, nothing changes.
 *
 * @param texts NULL for each expression that is not given
 */
int ff_remap_steering_set(RemapSteering *steering, const RemapJob *job, const RemapView *view,
                          const RemapFraming *framing, char *const texts[REMAP_NB_EXPRS],
                          void *logctx);

/**
 * Get the view and the framing of a frame.
 *
 * @param t its time in seconds
 * @param n its number, from 0
 */
int ff_remap_steer(RemapView *view, RemapFraming *framing, const RemapSteering *steering,
                   const RemapJob *job, double t, int64_t n, void *logctx);

void ff_remap_steering_uninit(RemapSteering *steering);

#endif /* AVFILTER_REMAP_SCENE_STEERING_H */
