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
 * Find the outline of a camera's picture, where taps have to be kept within it.
 */

#include <math.h>

#include "libavutil/common.h"
#include "libavutil/mathematics.h"

#include "libavfilter/remap/geometry/matrix.h"

#include "scene.h"

/* So many points of an outline are tried in the other cameras. */
#define NB_POINTS 64

/** Find the greatest depth that a pixel of one camera has in any other. */
static double find_other_depth(const RemapScene *scene, int index, const double pixel[2])
{
    const RemapLens *lens = &scene->placed[index].lens;
    double rig_ray[3], depth = -INFINITY;

    if (!ff_remap_lens_find_ray(lens, pixel, rig_ray))
        return depth;
    remap_matrix_transform(rig_ray, lens->rectification);

    for (int i = 0; i < scene->rig.nb_cameras; i++) {
        const RemapPlacedCamera *other = &scene->placed[i];
        double ray[3] = { rig_ray[0], rig_ray[1], rig_ray[2] }, from_rig[9], pos[2];

        remap_matrix_invert(from_rig, other->lens.rectification);
        remap_matrix_transform(ray, from_rig);
        ff_remap_lens_to_pixel(&other->lens, ray, pos);
        if (i != index && !isnan(pos[0]))
            depth = fmax(depth, remap_outline_depth(&other->outline, pos[0], pos[1]));
    }
    return depth;
}

/**
 * Whether the black around an ellipse would be seen anywhere. It is not where another camera
 * hides it, or where the picture ends and the fill is black too.
 */
static int shows_black(const RemapScene *scene, int index, const RemapRim *rim)
{
    const RemapPlacedCamera *placed = &scene->placed[index];
    const uint8_t *fill = scene->job->fill;
    const int is_black  = !(fill[0] | fill[1] | fill[2]) && fill[3] == 255;
    const double reach  = FFMAX(rim->taps[0], rim->taps[1]);
    const double band   = reach * placed->outline.scale;
    /* A wider feather leaves the outline a weight, but a small one. */
    const double hidden = band + fmin(scene->job->feather, 8 * band);

    /* The picture of a whole sphere does not end. */
    if (placed->lens.half_fov >= M_PI - 1e-9)
        return 1;
    for (int i = 0; i < NB_POINTS; i++) {
        const double angle    = 2 * M_PI * i / NB_POINTS;
        const double pixel[2] = { rim->center[0] + (rim->radius[0] - reach) * cos(angle),
                                  rim->center[1] + (rim->radius[1] - reach) * sin(angle) };
        double depth;

        if (remap_box_depth(&placed->outline.box, pixel[0], pixel[1]) <= 0)
            continue;
        depth = find_other_depth(scene, index, pixel);
        if (depth <= hidden && (!is_black || depth > -2 * band))
            return 1;
    }
    return 0;
}

/** Set the shape of a projection that holds the whole sphere in a part of its picture. */
static void outline_sphere(RemapRim *rim, const RemapProjection *projection, const RemapLens *lens)
{
    const enum RemapProjectionType type = projection - ff_remap_projections;

    if (type == REMAP_PROJECTION_BALL || type == REMAP_PROJECTION_HAMMER)
        rim->shape = REMAP_RIM_ELLIPSE;
    if (type == REMAP_PROJECTION_SINUSOIDAL)
        rim->shape = REMAP_RIM_SINUSOID;
    rim->center[0] = lens->camera[REMAP_CX];
    rim->center[1] = lens->camera[REMAP_CY];
    rim->radius[0] = lens->camera[REMAP_FX] * projection->faces->extent.max[0];
    rim->radius[1] = lens->camera[REMAP_FY] * projection->faces->extent.max[1];
}

RemapRim ff_remap_find_rim(const RemapScene *scene, int index)
{
    const RemapCamera *camera       = &scene->rig.cameras[index];
    const RemapPlacedCamera *placed = &scene->placed[index];
    const RemapGeometry *g          = &scene->geometry;
    RemapRim rim = { .shape = REMAP_RIM_NONE, .overhang = placed->overhang };

    /* Faces go on beyond their outlines, and that of a lone calibration is not used. */
    if (scene->job->framing.is_inverse || ff_remap_camera_abuts(camera) ||
        (!camera->projection && !scene->plan.is_mixed))
        return rim;

    for (int c = 0; c < 2; c++) {
        rim.taps[c]   = (g->bits ? 1 + g->margin : 0.5) * (1 << g->log2_chroma[c]);
        rim.spans[c]  = scene->plan.antialias ? 1 << FFMAX(remap_out_log2(g, c), 0) : 0;
        rim.center[c] = placed->outline.center[c];
        rim.radius[c] = placed->outline.radius[c] - placed->overhang;
    }
    if (rim.radius[0] > 0)
        rim.shape = shows_black(scene, index, &rim) ? REMAP_RIM_ELLIPSE : REMAP_RIM_NONE;
    else if (camera->projection)
        outline_sphere(&rim, camera->projection, &placed->lens);
    return rim;
}
