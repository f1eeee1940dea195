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

#include "steering.h"

static const struct {
    const char *name;
    double neutral;
} expr_options[REMAP_NB_EXPRS] = {
    [REMAP_EXPR_YAW]   = { "yaw_expr",   0 },
    [REMAP_EXPR_PITCH] = { "pitch_expr", 0 },
    [REMAP_EXPR_ROLL]  = { "roll_expr",  0 },
    [REMAP_EXPR_ZOOM]  = { "zoom_expr",  1 },
};

static int is_number(const char *text, double number)
{
    char *end;

    return av_strtod(text, &end) == number && end != text && !*end;
}

int ff_remap_expr_is_neutral(enum RemapExpr expr, const char *text)
{
    return !text || is_number(text, expr_options[expr].neutral);
}

static int parse_exprs(RemapSteering *s, char *const texts[REMAP_NB_EXPRS], void *logctx)
{
    static const char *const variables[] = { "t", "n", NULL };

    for (int i = 0; i < REMAP_NB_EXPRS; i++) {
        int ret;

        if (ff_remap_expr_is_neutral(i, texts[i]))
            continue;
        ret = av_expr_parse(&s->exprs[i], texts[i], variables, NULL, NULL, NULL, NULL, 0, logctx);
        if (ret < 0) {
            av_log(logctx, AV_LOG_ERROR, "Cannot parse %s=%s. Its variables are t and n.\n",
                   expr_options[i].name, texts[i]);
            return ret;
        }
        s->is_moving  = 1;
        s->is_zoomed |= i == REMAP_EXPR_ZOOM;
    }
    return 0;
}

static int check(const RemapSteering *s, const RemapJob *job, void *logctx)
{
    const RemapProjection *projection = s->framing.projection;
    const RemapView *v = &s->view;
    const int is_crop  = job->type == REMAP_JOB_RESIZE && s->framing.fit == REMAP_FIT_CROP;
    const int is_aimed = v->alpha >= 0 || (v->zoom != 1 && !is_crop) ||
                         v->yaw || v->pitch || v->roll;

    if (!isfinite(v->alpha) || !isfinite(v->zoom) ||
        !isfinite(v->yaw) || !isfinite(v->pitch) || !isfinite(v->roll))
        return REMAP_REFUSE(logctx, "alpha, zoom, yaw, pitch and roll must be finite.\n");
    if (job->type == REMAP_JOB_MAPS && is_aimed)
        return REMAP_REFUSE(logctx, "alpha, zoom, yaw, pitch and roll need a calibration, a model "
                            "or a rig.\n");
    if (job->type == REMAP_JOB_MAPS && s->is_moving)
        return REMAP_REFUSE(logctx, "Expressions and a motion file need a calibration, a model or "
                            "a rig.\n");
    if (job->type == REMAP_JOB_RESIZE && (is_aimed || s->is_moving))
        return REMAP_REFUSE(logctx, "To turn or zoom the view, give a calibration or a model, such "
                            "as model=flat:fov=90. Without one, only fit=crop takes a zoom.\n");
    if (is_crop && v->zoom < 1)
        return REMAP_REFUSE(logctx, "With fit=crop, zoom must be at least 1.\n");
    if (remap_is_leveled(v) && (job->type != REMAP_JOB_CAMERAS || s->framing.has_corners))
        return REMAP_REFUSE(logctx, "source_yaw, source_pitch and source_roll need a calibration, "
                            "a model or a rig, and do not go with corners.\n");
    if (v->alpha >= 0 && !job->has_rig_file && (!s->framing.is_flat || job->is_mixed))
        return REMAP_REFUSE(logctx, "alpha needs a flat view of one camera, or a rig.\n");
    if (s->is_zoomed && (!projection->max_fov || projection->nb_faces > 1))
        return REMAP_REFUSE(logctx, "view=%s shows all directions, and cannot be zoomed.\n",
                            ff_remap_projection_name(projection));
    return 0;
}

int ff_remap_steering_set(RemapSteering *steering, const RemapJob *job, const RemapView *view,
                          const RemapFraming *framing, char *const texts[REMAP_NB_EXPRS],
                          void *logctx)
{
    RemapSteering other = {
        .view      = *view,
        .framing   = *framing,
        .is_moving = job->motion.nb_rows > 0,
        .is_zoomed = job->motion.has_zoom || view->zoom != 1 ||
                     (job->has_rig_file && view->alpha >= 0),
    };
    int ret = parse_exprs(&other, texts, logctx);

    if (ret >= 0)
        ret = check(&other, job, logctx);
    other.is_zoomed |= job->motion.max_fov > 0;
    if (ret >= 0)
        FFSWAP(RemapSteering, *steering, other);
    ff_remap_steering_uninit(&other);
    return ret;
}

int ff_remap_steer(RemapView *view, RemapFraming *framing, const RemapSteering *s,
                   const RemapJob *job, double t, int64_t n, void *logctx)
{
    const double file_time   = ff_remap_motion_time(&job->motion, t);
    const RemapPose pose     = ff_remap_motion_at(&job->motion, file_time);
    const double variables[] = { t, n };
    double values[REMAP_NB_EXPRS];

    for (int i = 0; i < REMAP_NB_EXPRS; i++) {
        values[i] = expr_options[i].neutral;
        if (s->exprs[i])
            values[i] = av_expr_eval(s->exprs[i], variables, NULL);
        if (!isfinite(values[i]))
            return REMAP_REFUSE(logctx, "%s is %g at t=%g, n=%"PRId64".\n",
                                expr_options[i].name, values[i], t, n);
    }

    *framing = s->framing;
    if (pose.fov)
        framing->fov = pose.fov;

    *view = s->view;
    view->yaw   += fmod(values[REMAP_EXPR_YAW],   360) + pose.yaw;
    view->pitch += fmod(values[REMAP_EXPR_PITCH], 360) + pose.pitch;
    view->roll  += fmod(values[REMAP_EXPR_ROLL],  360) + pose.roll;
    view->zoom  *= values[REMAP_EXPR_ZOOM] * pose.zoom;
    memcpy(view->rotation, pose.rotation, sizeof(view->rotation));
    for (int i = 0; i < 3; i++)
        if (view->source_pose[i] == REMAP_POSE_AUTO)
            view->source_pose[i] = job->tagged_pose[i];

    /* Interpolating may miss a limit in the last digit. */
    if (view->zoom < REMAP_MIN_ZOOM * 0.999 || view->zoom > REMAP_MAX_ZOOM * 1.001)
        return REMAP_REFUSE(logctx, "The zoom comes to %g at t=%g, n=%"PRId64". It must stay "
                            "between %g and %g.\n", view->zoom, t, n,
                            REMAP_MIN_ZOOM, REMAP_MAX_ZOOM);
    return 0;
}

void ff_remap_steering_uninit(RemapSteering *s)
{
    for (int i = 0; i < REMAP_NB_EXPRS; i++)
        av_expr_free(s->exprs[i]);
}
