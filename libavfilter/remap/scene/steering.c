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

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "libavutil/attributes.h"
#include "libavutil/log.h"

#include "steering.h"

static const char *const expr_names[REMAP_NB_EXPRS] = {
    [REMAP_EXPR_YAW]  = "yaw_expr",  [REMAP_EXPR_PITCH] = "pitch_expr",
    [REMAP_EXPR_ROLL] = "roll_expr", [REMAP_EXPR_ZOOM]  = "zoom_expr",
};

static void free_exprs(AVExpr *exprs[REMAP_NB_EXPRS])
{
    for (int i = 0; i < REMAP_NB_EXPRS; i++) {
        av_expr_free(exprs[i]);
        exprs[i] = NULL;
    }
}

int ff_remap_steering_parse(RemapSteering *s, const RemapOptions *options, void *logctx)
{
    static const char *const variables[] = { "t", "n", NULL };
    AVExpr *exprs[REMAP_NB_EXPRS] = { NULL };

    for (int i = 0; i < REMAP_NB_EXPRS; i++) {
        const char *text = options->exprs[i];
        const int ret    = text ? av_expr_parse(&exprs[i], text, variables, NULL, NULL, NULL, NULL, 0, logctx) : 0;

        if (ret < 0) {
            av_log(logctx, AV_LOG_ERROR, "Cannot parse %s=%s. Its variables are t and n.\n", expr_names[i], text);
            free_exprs(exprs);
            return ret;
        }
    }
    free_exprs(s->exprs);
    memcpy(s->exprs, exprs, sizeof(exprs));
    return 0;
}

av_cold int ff_remap_steering_init(RemapSteering *s, const RemapOptions *options, void *logctx)
{
    const int ret = ff_remap_steering_parse(s, options, logctx);

    return ret >= 0 && options->motion ? ff_remap_motion_read(&s->motion, options->motion, logctx) : ret;
}

int ff_remap_is_steered(const RemapOptions *options)
{
    for (int i = 0; i < REMAP_NB_EXPRS; i++)
        if (options->exprs[i])
            return 1;
    return !!options->motion;
}

int ff_remap_is_zoom_steered(const RemapSteering *s)
{
    return s->exprs[REMAP_EXPR_ZOOM] || s->motion.has_zoom;
}

int ff_remap_steer(RemapView *view, const RemapSteering *s, const RemapOptions *options,
                   double t, int64_t n, void *logctx)
{
    const RemapPose pose = ff_remap_motion_at(&s->motion, t);
    double values[REMAP_NB_EXPRS] = { [REMAP_EXPR_ZOOM] = 1 };

    for (int i = 0; i < REMAP_NB_EXPRS; i++) {
        if (s->exprs[i])
            values[i] = av_expr_eval(s->exprs[i], (double[]){ t, n }, NULL);
        if (!isfinite(values[i])) {
            av_log(logctx, AV_LOG_ERROR, "%s is %g at t=%g, n=%"PRId64".\n", expr_names[i], values[i], t, n);
            return AVERROR(EINVAL);
        }
    }

    *view = options->view;
    view->yaw   += fmod(values[REMAP_EXPR_YAW],   360) + pose.yaw;
    view->pitch += fmod(values[REMAP_EXPR_PITCH], 360) + pose.pitch;
    view->roll  += fmod(values[REMAP_EXPR_ROLL],  360) + pose.roll;
    view->zoom  *= values[REMAP_EXPR_ZOOM] * pose.zoom;
    memcpy(view->rotation, pose.rotation, sizeof(view->rotation));

    /* Interpolating may miss a limit in the last digit. */
    if (view->zoom < REMAP_MIN_ZOOM * 0.999 || view->zoom > REMAP_MAX_ZOOM * 1.001) {
        av_log(logctx, AV_LOG_ERROR, "The zoom comes to %g at t=%g, n=%"PRId64". It must stay between %g and %g.\n",
               view->zoom, t, n, REMAP_MIN_ZOOM, REMAP_MAX_ZOOM);
        return AVERROR(EINVAL);
    }
    return 0;
}

av_cold void ff_remap_steering_uninit(RemapSteering *s)
{
    free_exprs(s->exprs);
    ff_remap_motion_free(&s->motion);
}
