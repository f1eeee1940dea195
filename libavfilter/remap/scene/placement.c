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

#include <math.h>
#include <string.h>

#include "libavutil/common.h"
#include "libavutil/error.h"
#include "libavutil/log.h"
#include "libavutil/mathematics.h"

#include "libavfilter/remap/geometry/matrix.h"
#include "libavfilter/remap/geometry/view.h"

#include "placement.h"
#include "sizes.h"

/* An outline reaches this many pixels beyond its picture, so that rounding leaves no gap. */
#define CAMERA_RIM (1.0 / 16)
#define FACE_RIM   1.5
/* No tap of a position that is this far beyond an outline matters. */
#define USEFUL_RIM 8

double ff_remap_camera_resolution(const RemapPlacedCamera *placed)
{
    const double angle = 1e-4;
    double pixels[2][2];

    for (int i = 0; i < 2; i++)
        ff_remap_lens_extrapolate(&placed->lens, (double[3]){ i * angle, 0, 1 }, pixels[i]);
    return hypot(pixels[1][0] - pixels[0][0], pixels[1][1] - pixels[0][1]) / angle;
}

float ff_remap_find_depth(double pixel[2], const RemapPlacedCamera *camera, const double rig_ray[3])
{
    double ray[3] = { rig_ray[0], rig_ray[1], rig_ray[2] }, from_rig[9];

    remap_matrix_invert(from_rig, camera->lens.rectification);
    remap_matrix_transform(ray, from_rig);
    ff_remap_lens_to_pixel(&camera->lens, ray, pixel);
    return isnan(pixel[0]) ? 0 : remap_outline_depth(&camera->outline, pixel[0], pixel[1]);
}

static void set_circle(RemapOutline *outline, double x, double y, double radius_x, double radius_y)
{
    outline->center[0] = x;
    outline->center[1] = y;
    outline->radius[0] = radius_x;
    outline->radius[1] = radius_y;
}

/** Set the lens and the outline, in the coordinates of the camera's picture. */
static void place_lens(RemapPlacedCamera *placed, const RemapCamera *camera, const int size[2])
{
    RemapLens *lens = &placed->lens;
    double angle, radius;

    *lens = camera->lens;
    ff_remap_resize_lens(lens, size);
    lens->useful_angle = ff_remap_lens_seen_angle(lens, size, USEFUL_RIM);

    angle  = camera->fov ? fmin(camera->fov * M_PI / 360, lens->max_angle) : lens->max_angle;
    radius = ff_remap_lens_models[lens->model].radius(lens, (double[2]){ 1, 0 }, angle);
    if (camera->circle.radius)
        set_circle(&placed->outline, camera->circle.center[0], camera->circle.center[1],
                   camera->circle.radius,
                   camera->circle.radius_y ? camera->circle.radius_y : camera->circle.radius);
    else if (radius > 0 && radius < 1000)
        set_circle(&placed->outline, lens->camera[REMAP_CX], lens->camera[REMAP_CY],
                   radius * lens->camera[REMAP_FX], radius * lens->camera[REMAP_FY]);

    for (int c = 0; c < 2; c++) {
        placed->outline.box.min[c] = -0.5;
        placed->outline.box.max[c] = size[c] - 0.5;
    }
}

/** @return whether a lens's circle is known, which the field of view is then across */
static int fit_circle(RemapPlacedFace *face, const RemapCamera *camera, double pixel_aspect)
{
    const double w = face->max[0] - face->min[0], h = face->max[1] - face->min[1];

    if (face->half_fov)
        face->scale[1] *= pixel_aspect;
    if (!camera->projection->is_round)
        return 0;
    face->radius = w / 2 / face->scale[0];

    for (int c = 0; c < 2 && camera->circle.radius; c++) {
        face->center[c] = face->min[c] + 0.5 + camera->circle.center[c];
        face->scale[c] *= camera->circle.radius / (w / 2);
    }
    if (camera->circle.radius_y)
        face->scale[1] = face->scale[0] * camera->circle.radius_y / camera->circle.radius;
    if (camera->circle.radius || camera->projection->nb_faces > 1 ||
        fabs(w * pixel_aspect / h - 1) < 0.01)
        return 1;
    face->radius = 0;
    return 0;
}

/** @return an angle from a face's axis that all of it lies within, or 0 */
static double find_useful_angle(const RemapPlacedFace *face, int has_circle)
{
    const double *min = face->min, *max = face->max;
    RemapPlacedFace plain = *face;
    double angle = 0;

    if (has_circle)
        return face->half_fov * (1 + 4 * USEFUL_RIM / (face->radius * face->scale[0]));

    plain.radius = 0;
    remap_matrix_identity(plain.axes);
    for (int i = 0; i < 9; i++) {
        const double x = min[0] - USEFUL_RIM + i % 3 * ((max[0] - min[0]) / 2 + USEFUL_RIM);
        const double y = min[1] - USEFUL_RIM + i / 3 * ((max[1] - min[1]) / 2 + USEFUL_RIM);
        double ray[3];

        if (!(ff_remap_face_to_ray(&plain, x, y, ray) > 0))
            return 0;
        angle = fmax(angle, acos(ray[2] / remap_vector_length(ray)));
    }
    /* Behind the sides, the equator is the farthest. It need not be in the face's middle. */
    if (angle > M_PI_2 && fabs(min[1] + max[1] - 2 * face->center[1]) > 1 &&
        face->chart == &ff_remap_charts[REMAP_CHART_EQUIRECT])
        return 0;
    /* Beyond that, a rim may have gone round the back. */
    if (angle < 2.5 && (max[0] - min[0] + 2 * USEFUL_RIM) / face->scale[0] < 5)
        return angle + 0.05;
    return 0;
}

/** Limit a lens to so many radians above and below the horizon. */
static void set_band(RemapLens *lens, double above, double below)
{
    /* A pole is no edge. */
    const double min = above > M_PI_2 - 1e-9 ? -2 : -sin(above);
    const double max = below > M_PI_2 - 1e-9 ?  2 :  sin(below);

    lens->mid_sine = (max + min) / 2;
    lens->max_sine = (max - min) / 2;
}

/** Find out whether a picture that has one face goes on beyond its edges, and how. */
static void choose_border(RemapPlacedCamera *placed, const RemapPlacedFace *face,
                          const RemapProjection *projection)
{
    const double w     = face->max[0] - face->min[0];
    const double above = (face->center[1] - face->min[1]) / face->scale[1];
    const double below = (face->max[1] - face->center[1]) / face->scale[1];
    const double top   = -above;
    double ray[3];

    if (!projection->max_fov)
        placed->border = REMAP_BORDER_CLAMP;
    if (fabs(face->chart->period * face->scale[0] - w) > 0.01)
        return;

    placed->outline.box.min[0] = -INFINITY;
    placed->outline.box.max[0] =  INFINITY;
    placed->border             = REMAP_BORDER_RING;
    if (face->chart == &ff_remap_charts[REMAP_CHART_EQUIRECT] && fabs(above - below) > 1e-9) {
        set_band(&placed->lens, above, below);
    } else if (face->chart == &ff_remap_charts[REMAP_CHART_EQUIRECT] && top < 1e-9 - M_PI_2) {
        placed->outline.box.min[1] = -w;
        placed->outline.box.max[1] = 2 * w;
        if (top > -1e-9 - M_PI_2)
            placed->border = REMAP_BORDER_SPHERE;
    } else if (face->chart->to_ray((double[2]){ 0, top }, ray, face->half_fov) > 1e-9) {
        placed->lens.max_sine = fabs(ray[1]) / remap_vector_length(ray);
    }
}

/** As place_lens(). The outline's edges are those of the face. */
static void place_face(RemapPlacedCamera *placed, const RemapCamera *camera, const int size[2],
                       const RemapPicture *picture)
{
    RemapProjection projection = *camera->projection;
    RemapLens *lens            = &placed->lens;
    RemapPlacedFace face;
    int has_circle;

    if (camera->has_own_face)
        projection.faces[camera->face] = camera->own_face;
    if (camera->is_apart)
        projection.faces[camera->face].area = (RemapEdges){ .max = { 1, 1 } };
    ff_remap_place_face(&face, &projection, camera->face, size, camera->fov);
    has_circle = fit_circle(&face, camera, picture->pixel_aspect);

    *lens = (RemapLens){
        .camera    = REMAP_CAMERA_MATRIX(face.scale[0],  face.scale[1],
                                         face.center[0], face.center[1]),
        .chart     = face.chart,
        .half_fov  = face.half_fov,
        .max_angle = has_circle && !picture->is_mixed ? face.half_fov : face.chart->max_angle,
    };
    lens->min_cosine = lens->max_angle < M_PI ? cos(lens->max_angle) : -2;
    lens->max_angle  = lens->max_angle < M_PI ? lens->max_angle : INFINITY;
    memcpy(lens->projection,    lens->camera, sizeof(lens->camera));
    memcpy(lens->rectification, face.axes,    sizeof(face.axes));

    for (int c = 0; c < 2; c++) {
        placed->outline.box.min[c] = face.min[c];
        placed->outline.box.max[c] = face.max[c];
    }
    if (face.radius)
        set_circle(&placed->outline, face.center[0], face.center[1],
                   face.radius * face.scale[0], face.radius * face.scale[1]);
    if (projection.nb_faces == 1)
        choose_border(placed, &face, &projection);
    if (placed->border < REMAP_BORDER_RING &&
        (picture->is_mixed || placed->border == REMAP_BORDER_FILL))
        lens->useful_angle = find_useful_angle(&face, has_circle);
}

/** Make a lens's rectification take its rays to the rig's. */
static void apply_pose(RemapLens *lens, const RemapCamera *camera, const int plane[2])
{
    const double focal       = plane[0] / 2.0;
    const double to_plane[9] = REMAP_CAMERA_MATRIX(focal, focal, (plane[0] - 1) / 2.0,
                                                                 (plane[1] - 1) / 2.0);
    double *m = lens->rectification, from_plane[9], facing;

    if (!plane[0]) {
        remap_matrix_apply(m, camera->pose);
        return;
    }

    remap_matrix_invert(from_plane, to_plane);
    /* A homography is for the size that was calibrated. */
    remap_matrix_apply(m, camera->projection ? lens->projection : camera->lens.projection);
    remap_matrix_apply(m, camera->pose);
    remap_matrix_apply(m, from_plane);

    /* Its sign is arbitrary, but tells the plane from the sky. A camera is tilted towards the
     * plane. For one that looks along it, to within 9 degrees, the homography is taken
     * not to mirror. */
    facing = m[8] / remap_vector_length(m + 6);
    if ((fabs(facing) > 0.15 ? facing : remap_matrix_determinant(m)) < 0)
        for (int i = 0; i < 9; i++)
            m[i] = -m[i];
}

/** How many degrees a pixel makes at the side of the outline, which is where cameras overlap. */
static double find_edge_scale(const RemapPlacedCamera *placed)
{
    const RemapOutline *o = &placed->outline;
    const double *k       = placed->lens.camera;
    const double radius   = fmin(placed->size[0] / 2.0, o->radius[0] ? o->radius[0] : INFINITY);
    double chord[3]       = { 0 };

    for (int i = 0; i < 2; i++) {
        const double pixel[2] = { k[REMAP_CX] + radius * 0.9 - i, k[REMAP_CY] };
        double ray[3];

        if (!ff_remap_lens_find_ray(&placed->lens, pixel, ray))
            return 180 / M_PI / k[REMAP_FX];
        for (int c = 0; c < 3; c++)
            chord[c] += (i ? -ray[c] : ray[c]) / remap_vector_length(ray);
    }
    return remap_vector_length(chord) * 180 / M_PI;
}

/**
 * Cut the rectangle out of the frame, at whole samples of chroma, and count from its top left.
 *
 * @param region of the camera's picture
 */
static void cut_rectangle(RemapPlacedCamera *placed, const RemapRegion *region,
                          const RemapPicture *picture, double rim)
{
    RemapOutline *o = &placed->outline;

    placed->overhang = rim;
    for (int c = 0; c < 2; c++) {
        const int unit  = 1 << picture->log2_chroma[c];
        const int start = region->origin[c] + lrint(fmax(o->box.min[c] + 0.5, 0));
        const int end   = region->origin[c] + lrint(fmin(o->box.max[c] + 0.5, region->size[c]));
        const int limit = end == picture->size[c] ? end : end / unit * unit;

        placed->origin[c] = FFALIGN(start, unit);
        placed->size[c]   = placed->lens.size[c] = limit - placed->origin[c];

        o->shift[c]       = placed->origin[c] - region->origin[c];
        o->center[c]     -= o->shift[c];
        o->box.min[c]    -= o->shift[c] + rim;
        o->box.max[c]    -= o->shift[c] - rim;
        o->radius[c]     += o->radius[c] ? rim : 0;
        o->reciprocals[c] = o->radius[c] ? 1 / o->radius[c] : 0;
    }
    placed->lens.camera[REMAP_CX] -= o->shift[0];
    placed->lens.camera[REMAP_CY] -= o->shift[1];
}

/** @param camera has been fitted to the picture */
static int place_camera(RemapPlacedCamera *placed, const RemapRig *rig, const RemapCamera *camera,
                        const RemapPicture *picture, void *logctx)
{
    const RemapRegion whole   = { .size = { picture->size[0], picture->size[1] } };
    const RemapRegion *region = camera->region.size[0] ? &camera->region : &whole;
    const int is_face         = camera->projection && camera->projection->nb_faces > 1;

    *placed = (RemapPlacedCamera){ .border = picture->border };
    if (picture->is_mixed)
        placed->border = REMAP_BORDER_CLAMP;
    if (camera->projection)
        place_face(placed, camera, region->size, picture);
    else
        place_lens(placed, camera, region->size);
    apply_pose(&placed->lens, camera, rig->plane);
    cut_rectangle(placed, region, picture, is_face ? FACE_RIM : CAMERA_RIM);

    if (camera->has_own_face && camera->own_face.padding.min[0] &&
        2 * camera->own_face.padding.min[0] >= FFMIN(placed->size[0], placed->size[1])) {
        av_log(logctx, AV_LOG_ERROR, "%s: the padding of %.0f pixels in its spherical tag leaves "
               "nothing of a face.\n", camera->name, camera->own_face.padding.min[0]);
        return AVERROR(EINVAL);
    }
    if (placed->size[0] <= 0 || placed->size[1] <= 0 ||
        !(placed->lens.camera[REMAP_FX] > 0 && placed->lens.camera[REMAP_FY] > 0)) {
        av_log(logctx, AV_LOG_ERROR, "%s: a picture of %dx%d is too small.\n",
               camera->name, region->size[0], region->size[1]);
        return AVERROR(EINVAL);
    }
    placed->mask          = camera->mask;
    placed->outline.mask  = camera->mask.nb_polygons ? &placed->mask : NULL;
    placed->outline.scale = ff_remap_camera_abuts(camera) ? 1 : find_edge_scale(placed);
    return 0;
}

int ff_remap_place_camera(RemapPlacedCamera *placed, const RemapRig *rig, int index,
                          const RemapPicture *picture, void *logctx)
{
    RemapCamera camera = rig->cameras[index];
    RemapPicture own   = *picture;
    const int ret      = ff_remap_fit_camera(&camera, &own, rig, logctx);

    return ret < 0 ? ret : place_camera(placed, rig, &camera, &own, logctx);
}
