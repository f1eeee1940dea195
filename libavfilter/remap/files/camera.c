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

#include "libavutil/error.h"
#include "libavutil/log.h"

#include "camera.h"

#define REFUSE(...) (av_log(logctx, AV_LOG_ERROR, __VA_ARGS__), AVERROR(EINVAL))

int ff_remap_check_camera(const RemapCamera *camera, void *logctx)
{
    const RemapProjection *projection = camera->projection;
    const char *name = camera->name, *model = ff_remap_projection_name(projection);

    /* A guess would bend straight lines, and nothing would tell. */
    if (!camera->fov && projection->usual_fov && projection->usual_fov < 360)
        return REFUSE("%s: the model %s needs fov, its field of view in degrees.\n", name, model);
    if (camera->fov && !projection->max_fov)
        return REFUSE("%s: the model %s shows all directions, and takes no fov.\n", name, model);
    if (camera->fov && !ff_remap_projection_takes(projection, camera->fov))
        return REFUSE("%s: fov is %g, but the model %s takes 1 to %g degrees.\n",
                      name, camera->fov, model, projection->max_fov);
    if (camera->circle.radius && !projection->is_round)
        return REFUSE("%s: circle is for a fisheye, and the model is %s.\n", name, model);
    return 0;
}

int ff_remap_camera_abuts(const RemapCamera *camera)
{
    return camera->projection && camera->projection->nb_faces > 1 && !camera->projection->is_round;
}
