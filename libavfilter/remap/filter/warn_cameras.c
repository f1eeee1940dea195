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
 * The warnings about cameras, and about the view of them.
 */

#include "libavutil/pixdesc.h"

#include "libavfilter/remap/scene/sizes.h"

#include "warn.h"

/** One that differs from the picture by a quarter turn has been turned with it. */
static void compare_with_calibration(AVFilterContext *ctx, const RemapScene *scene,
                                     const RemapCamera *camera)
{
    const RemapSourceShape *source = &scene->params.sources[camera->input];
    const RemapLens *lens = scene->mode ? &scene->lenses.lenses[scene->lenses.index]
                                        : &camera->lens;
    const char *name      = scene->job->has_rig_file ? camera->name : "The video";
    const int *known      = lens->size;
    const int *size       = camera->region.size[0] ? camera->region.size
                                                   : remap_camera_size(scene, camera->input);
    const int is_quarter  = remap_turn_is_quarter(&source->turn);
    const double stored   = (double)size[0] / size[1];
    const double aspect   = (double)known[0] / FFMAX(known[1], 1);

    if (source->is_autorotated && (!is_quarter || size[0] == size[1]))
        av_log(ctx, AV_LOG_WARNING, "%s has been %s as its tag says, and its size cannot tell "
               "which way up it was calibrated. The calibration is taken to be for the upright "
               "picture. If it is for the stored one, put -noautorotate before -i.\n", name,
               is_quarter ? "rotated" : "rotated by 180 degrees or flipped");

    if (!known[0] || ff_remap_lens_has_shape(lens, size, source->pixel_aspect) ||
        (is_quarter && remap_is_shaped(1 / stored, aspect)))
        return;
    av_log(ctx, AV_LOG_WARNING, "%s is %dx%d but the calibration is for %dx%d, another aspect "
           "ratio. It is stretched to fit, which is wrong if the camera crops instead.\n",
           name, size[0], size[1], known[0], known[1]);
}

/** A panorama is stretched to its projection, so a picture of something else gives no error. */
static void compare_with_projection(AVFilterContext *ctx, const RemapScene *scene,
                                    const RemapCamera *camera)
{
    const RemapProjection *projection = camera->projection;
    const int *size       = remap_camera_size(scene, camera->input);
    const int is_equirect = projection == &ff_remap_projections[REMAP_PROJECTION_EQUIRECT];
    const int is_panorama = projection->nb_faces > 1 || (is_equirect && !camera->fov);
    const int is_whole    = scene->job->nb_sources == 1 && !camera->region.size[0] &&
                            !camera->circle.radius;

    if (scene->job->takes_model || scene->job->eyes.packing || camera->has_own_face)
        return;
    if (is_panorama && is_whole && !camera->face &&
        !remap_is_about((double)size[0] / size[1], projection->aspect, 0.3))
        av_log(ctx, AV_LOG_WARNING, "The source is %dx%d, but a picture in %s is usually %.3g "
               "times as wide as it is high. Check the model. If it has a view for each eye, give "
               "stereo=sbs or tb.\n", size[0], size[1], ff_remap_projection_name(projection),
               projection->aspect);
}

void ff_remap_warn_of_cameras(AVFilterContext *ctx, const RemapScene *scene)
{
    for (int i = 0; i < scene->rig.nb_cameras; i++) {
        const RemapCamera *camera = &scene->rig.cameras[i];

        if (camera->projection)
            compare_with_projection(ctx, scene, camera);
        else
            compare_with_calibration(ctx, scene, camera);
    }
}

static int is_rectified(const RemapLens *lens)
{
    return lens->rectification[1] || lens->rectification[2] || lens->rectification[5];
}

void ff_remap_warn_of_view(AVFilterContext *ctx, RemapWarnings *warned, const RemapScene *scene)
{
    const RemapJob *job = scene->job;
    const int *size     = scene->params.sources->size, *out = scene->plan.size;

    if (job->type == REMAP_JOB_MAPS)
        return;

    if (scene->canvas.type == REMAP_CANVAS_LENS && !job->size[0] && !job->grid[0] &&
        !scene->rig.cameras->lens.view_size[0] && (size[0] != out[0] || size[1] != out[1]))
        REMAP_WARN_ONCE(ctx, warned->resized, "The source has been cropped or resized to %dx%d "
                        "since the output was set up as %dx%d. The view is scaled to fit. Set the "
                        "option size to choose.\n", size[0], size[1], out[0], out[1]);

    if (scene->is_unframed)
        REMAP_WARN_ONCE(ctx, warned->unframed, "alpha has no effect while the middle of the view "
                        "is outside the source.\n");

    if (scene->view.alpha >= 0 && scene->mode && scene->mode->nb_lenses == 1 &&
        is_rectified(scene->mode->lenses))
        REMAP_WARN_ONCE(ctx, warned->lone_camera, "alpha is worked out for this camera alone. If "
                        "it is one of a stereo pair, their rows will not match. Give the other's "
                        "file as the option other_camera.\n");
}

void ff_remap_warn_of_time(AVFilterContext *ctx, RemapWarnings *warned, const RemapJob *job,
                           double time)
{
    const RemapMotion *motion = &job->motion;
    const double shift        = ff_remap_motion_time(motion, time) - time;
    const double start        = motion->start - shift, end = motion->end - shift;

    if (shift && isnan(motion->origin))
        REMAP_WARN_ONCE(ctx, warned->clock, "By a clock, the motion file runs from %.3f to %.3f s. "
                        "Its first row is taken as the video's 0. If they did not start together, "
                        "give the option motion_start.\n", motion->start, motion->end);
    if (motion->nb_rows > 1 && (time < start - 0.5 || time > end + 0.5))
        REMAP_WARN_ONCE(ctx, warned->time, "A frame is at %.3f s, but the motion file runs from "
                        "%.3f to %.3f s. Outside of that, the view holds still. The option "
                        "motion_start shifts the file.\n", time, start, end);
}
