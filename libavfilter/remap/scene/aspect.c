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
 * Find the shape of the output's pixels.
 */

#include <math.h>

#include "scene.h"

/** Looser than remap_is_shaped(), since two sizes have been rounded. */
static int is_about(double aspect, double other)
{
    return remap_is_about(aspect, other, 0.01);
}

/** What has been measured is further off, but not as far as any anamorphic video. */
static double round_measured(double aspect)
{
    return remap_is_about(aspect, 1, 0.04) ? 1 : aspect;
}

static double shape_of(const int size[2])
{
    return (double)size[0] / size[1];
}

/** The pixel aspect that a camera matrix implies. */
static double aspect_of(const double k[9])
{
    return hypot(k[3], k[4]) / hypot(k[0], k[1]);
}

/** What a map does cannot be told. But one of the source's shape may be stretched to another. */
static double aspect_of_maps(const RemapScene *scene)
{
    const RemapSourceShape *source = scene->params.sources;
    const double map = shape_of(scene->params.map_size);

    if (!is_about(map, shape_of(source->size)))
        return source->pixel_aspect;
    return source->pixel_aspect * shape_of(source->size) / shape_of(scene->plan.size);
}

/** A projection with no field of view is stretched to the picture. */
static double aspect_of_projection(const RemapProjection *projection, double fov, const int size[2])
{
    return fov || projection->usual_fov ? 1 : projection->aspect / shape_of(size);
}

/** The pixel aspect of a calibration's own view, over that of the camera's picture. */
static double find_change(const RemapScene *scene)
{
    const RemapLens *lens = &scene->lenses.lenses[scene->lenses.index];

    return round_measured(aspect_of(lens->projection) / aspect_of(lens->camera));
}

/** The pixel aspect that one of a calibration's matrices implies, once it has been scaled. */
static double aspect_of_scaled(const RemapScene *scene, const double matrix[9])
{
    const RemapLens *lens = &scene->lenses.lenses[scene->lenses.index];
    const double squeeze  = shape_of(lens->size) / shape_of(remap_camera_size(scene, 0));

    return round_measured(aspect_of(matrix)) * squeeze;
}

static double aspect_of_own_view(const RemapScene *scene)
{
    const RemapSourceShape *source = scene->params.sources;
    const RemapLens *lens          = &scene->lenses.lenses[scene->lenses.index];
    const RemapCanvas *canvas      = &scene->canvas;
    double aspect = source->pixel_aspect;
    int size[2]   = { source->size[0], source->size[1] };

    if (scene->mode && lens->view_size[0]) {
        aspect = 1;
        ff_remap_find_view_size(size, lens, source->size);
    } else if (scene->mode && aspect == 1) {
        /* Video that claims square pixels may have been squeezed. */
        aspect = aspect_of_scaled(scene, lens->projection);
    } else if (scene->mode) {
        aspect *= find_change(scene);
    }

    if (canvas->fit == REMAP_FIT_STRETCH)
        return aspect * shape_of(size) / shape_of(canvas->size);
    return canvas->fit ? aspect / canvas->pixel_aspect : aspect;
}

/** With a size, the user has said what shape the rectangle has. */
static double aspect_of_corners(const RemapScene *scene)
{
    const double *m = scene->canvas.matrix;

    if (scene->job->size[0])
        return 1;
    return round_measured(hypot(hypot(m[0], m[3]), m[6]) / hypot(hypot(m[1], m[4]), m[7]));
}

static double aspect_of_inverse(const RemapScene *scene)
{
    const RemapCamera *camera      = scene->rig.cameras;
    const RemapSourceShape *source = scene->params.sources;

    if (camera->projection && !camera->fov)
        return aspect_of_projection(camera->projection, 0, scene->plan.size);
    if (scene->canvas.type == REMAP_CANVAS_LENS && source->pixel_aspect != 1 &&
        !camera->lens.view_size[0] && !scene->job->size[0])
        return source->pixel_aspect / find_change(scene);
    if (scene->mode)
        return aspect_of_scaled(scene, scene->lenses.lenses[scene->lenses.index].camera);
    return aspect_of(scene->placed->lens.camera);
}

static double find_aspect(const RemapScene *scene)
{
    const RemapFraming *framing = &scene->framing;
    const RemapCanvas *canvas   = &scene->canvas;

    if (scene->job->type == REMAP_JOB_MAPS)
        return aspect_of_maps(scene);
    if (framing->is_inverse)
        return aspect_of_inverse(scene);
    if (canvas->type == REMAP_CANVAS_LENS)
        return aspect_of_own_view(scene);
    if (canvas->type == REMAP_CANVAS_CORNERS)
        return aspect_of_corners(scene);
    if (scene->rig_view.is_used && framing->fit == REMAP_FIT_STRETCH)
        return canvas->faces->scale[1] / canvas->faces->scale[0];
    if (scene->rig_view.is_used)
        return 1;
    if (canvas->nb_faces == 1 && canvas->faces->scale[0] == canvas->faces->scale[1])
        return 1;
    return aspect_of_projection(framing->projection, framing->fov, canvas->size);
}

void ff_remap_set_aspect(RemapScene *scene)
{
    const double aspect = find_aspect(scene);
    const int is_own    = scene->job->type == REMAP_JOB_MAPS ||
                          (scene->canvas.type == REMAP_CANVAS_LENS && !scene->canvas.fit &&
                           !scene->rig.cameras->lens.view_size[0]);

    scene->keeps_aspect = is_own && is_about(aspect, scene->params.sources->pixel_aspect);
    scene->aspect       = (AVRational){ 1, 1 };
    if (scene->job->grid[0]) {
        scene->picture_aspect = is_about(aspect, 1) ? 1 : aspect;
        scene->keeps_aspect   = 0;
        return;
    }
    if (is_about(aspect, scene->params.sources->pixel_aspect) && !is_about(aspect, 1))
        scene->aspect = av_d2q(scene->params.sources->pixel_aspect, 1000);
    else if (!is_about(aspect, 1) && aspect > 1e-3 && aspect < 1e3)
        scene->aspect = av_d2q(aspect, 1000);
}
