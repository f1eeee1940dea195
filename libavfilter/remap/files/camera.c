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

#include "camera.h"
#include "numbers.h"

#define REFUSE(...) (av_log(logctx, AV_LOG_ERROR, __VA_ARGS__), AVERROR(EINVAL))

int ff_remap_make_circle(RemapCircle *circle, const double *values, int count)
{
    if ((count != 3 && count != 4) || values[2] < 1 || values[count - 1] < 1)
        return 0;
    *circle = (RemapCircle){
        .center   = { values[0], values[1] },
        .radius   = values[2],
        .radius_y = count == 4 ? values[3] : 0,
    };
    return 1;
}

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

int ff_remap_pick_mode(const RemapCameras *modes, int count, const int size[2], void *logctx)
{
    char sizes[REMAP_MAX_MODES * 24] = "";

    for (int i = 0; i < count; i++) {
        const int *own = modes[i].lenses[modes[i].index].size;

        if (count == 1 || (own[0] == size[0] && own[1] == size[1]))
            return i;
        av_strlcatf(sizes, sizeof(sizes), "%s%dx%d", i ? ", " : "", own[0], own[1]);
    }
    return REMAP_INVALID(logctx, "The calibration has a mode for each of %s, and nothing picks "
                         "one. Crop the video to one camera's picture. If it has been scaled, give "
                         "the option calibration_size. For a rig, convert only one mode.\n", sizes);
}
