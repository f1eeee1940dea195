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

#include "libavfilter/remap/geometry/matrix.h"
#include "libavfilter/remap/plan/plan.h"

#include "sizes.h"

/** How far a point is from the middle along an axis: -1 at the first edge and 1 at the last. */
static double off_center(const double point[2], const int size[2], int c)
{
    return (2 * point[c] + 1) / size[c] - 1;
}

/**
 * Whether the middle of a lens can lie at a point. That of a picture of another size is off
 * along both axes, and the same way, so less of that is allowed.
 */
static int is_central(const double point[2], const int size[2], double one_axis, double both_axes)
{
    const double x = off_center(point, size, 0), y = off_center(point, size, 1);

    if (fmax(fabs(x), fabs(y)) >= one_axis)
        return 0;
    return x * y <= 0 || fmin(fabs(x), fabs(y)) < both_axes;
}

int ff_remap_lens_can_be_for(const RemapLens *lens, const int size[2])
{
    const double point[2] = { lens->camera[REMAP_CX], lens->camera[REMAP_CY] };

    return is_central(point, size, 0.3, 0.15);
}

static double misfit(const RemapLens *lens, const int size[2])
{
    const double point[2] = { lens->camera[REMAP_CX], lens->camera[REMAP_CY] };

    return hypot(off_center(point, size, 0), off_center(point, size, 1));
}

/** Give a lens that has no size that of a picture, or of that picture before it was turned. */
static void assume_size(RemapLens *lens, const int size[2], const RemapTurn *turn)
{
    const int across[2] = { size[1], size[0] };
    const int is_across = remap_turn_is_quarter(turn) && misfit(lens, across) < misfit(lens, size);

    memcpy(lens->size, is_across ? across : size, sizeof(lens->size));
}

int ff_remap_lens_has_shape(const RemapLens *lens, const int size[2], double pixel_aspect)
{
    const double own = (double)lens->size[0] / lens->size[1], stored = (double)size[0] / size[1];

    /* Anamorphic video may have been calibrated as it is stored, or as it is shown. */
    return remap_is_shaped(stored, own) || remap_is_shaped(stored * pixel_aspect, own) ||
           remap_is_shaped(stored * lens->stretch, own);
}

/** Whether a lens is for a picture that lies the other way, portrait against landscape. */
static int lies_across(const RemapLens *lens, const int size[2], const RemapPicture *picture)
{
    const double own    = (double)lens->size[0] / lens->size[1];
    const double stored = (double)size[0] / size[1];
    const double shown  = stored * picture->pixel_aspect;

    if (ff_remap_lens_has_shape(lens, size, picture->pixel_aspect))
        return 0;
    if (remap_turn_is_quarter(&picture->turn))
        return (own - 1) * (stored - 1) < 0;
    return remap_is_shaped(1 / stored, own) || remap_is_shaped(1 / shown, own);
}

/** Make the matrix that turns rays, or with a size, the pixels of a picture of that size. */
static void make_turn(double m[9], const RemapTurn *turn, const int *size)
{
    remap_matrix_identity(m);
    for (int c = 0; c < 2; c++) {
        m[3 * c]     = turn->matrix[c][0];
        m[3 * c + 1] = turn->matrix[c][1];
        if (size && turn->matrix[c][!c] < 0)
            m[3 * c + 2] = size[!c] - 1;
    }
}

/** Set m to after * m * the inverse of before. */
static void change_axes(double m[9], const double before[9], const double after[9])
{
    double product[9];

    remap_matrix_invert(product, before);
    remap_matrix_apply(product, m);
    remap_matrix_apply(product, after);
    memcpy(m, product, sizeof(product));
}

static void turn_vector(double *x, double *y, const double m[9])
{
    double vector[3] = { *x, *y, 0 };

    remap_matrix_transform(vector, m);
    *x = vector[0];
    *y = vector[1];
}

/** Make the lens that would have taken the picture as it is after a quarter turn. */
static void turn_lens(RemapLens *lens, const RemapTurn *turn)
{
    const double *k = lens->camera;
    double *d       = lens->coeffs;
    double rays[9], own_rays[9], pixels[9], turned[9];

    make_turn(rays,   turn, NULL);
    make_turn(pixels, turn, lens->size);

    /* A camera matrix has no skew in its second row, so the lens's own axes turn a little more. */
    memcpy(turned, k, sizeof(turned));
    change_axes(turned, rays, pixels);
    memcpy(own_rays, rays, sizeof(own_rays));
    remap_matrix_rotate(own_rays, 2, atan2(turned[3], turned[4]));
    change_axes(lens->camera, own_rays, pixels);
    lens->camera[3] = 0;

    /* The tangential terms are a vector, as is each pair of the thin prism's. */
    if (lens->model == REMAP_MODEL_PINHOLE) {
        turn_vector(&d[3], &d[2],  own_rays);
        turn_vector(&d[8], &d[10], own_rays);
        turn_vector(&d[9], &d[11], own_rays);
        change_axes(lens->tilt, own_rays, own_rays);
    } else if (lens->model == REMAP_MODEL_MEI) {
        turn_vector(&d[4], &d[3], own_rays);
    }

    make_turn(pixels, turn, lens->view_size[0] ? lens->view_size : lens->size);
    change_axes(lens->rectification, own_rays, rays);
    change_axes(lens->projection,    rays,     pixels);
    FFSWAP(int, lens->size[0],      lens->size[1]);
    FFSWAP(int, lens->view_size[0], lens->view_size[1]);
    lens->stretch = lens->stretch ? 1 / lens->stretch : 0;
}

void ff_remap_fit_lenses(RemapCameras *lenses, const RemapPicture *picture)
{
    const RemapLens *own = &lenses->lenses[lenses->index];
    RemapLens assumed    = *own;
    int is_across;

    assume_size(&assumed, picture->first.size, &picture->first.turn);
    for (int i = 0; i < lenses->nb_lenses; i++)
        if (!lenses->lenses[i].size[0])
            memcpy(lenses->lenses[i].size, assumed.size, sizeof(assumed.size));
    if (lenses->rectify)
        lenses->rectify(lenses, lenses->lenses->size);

    is_across = lies_across(own, picture->size, picture);
    for (int i = 0; is_across && i < lenses->nb_lenses; i++)
        turn_lens(&lenses->lenses[i], &picture->turn);
}

/** Turn a camera's lens, and whatever else was measured with that. */
static void turn_camera(RemapCamera *camera, const RemapTurn *turn, const RemapRig *rig)
{
    double rays[9], identity[9], projection[9];

    make_turn(rays, turn, NULL);
    remap_matrix_identity(identity);
    memcpy(projection, camera->lens.projection, sizeof(projection));
    turn_lens(&camera->lens, turn);

    if (rig->plane[0]) {
        /* A homography starts from the undistorted picture as it was calibrated. */
        change_axes(projection, rays, identity);
        memcpy(camera->lens.projection, projection, sizeof(projection));
    } else if (!camera->has_angles) {
        change_axes(camera->pose, rays, rays);
    }
}

/** @param given,size of the camera's picture: that its values are for, and that it has */
static int fit_lens(RemapCamera *camera, const int given[2], const int size[2],
                    const RemapPicture *picture, const RemapRig *rig, void *logctx)
{
    RemapLens *lens = &camera->lens;

    if (!rig->plane[0])
        remap_matrix_identity(lens->rectification);

    if (!lens->size[0] && camera->given_size[0]) {
        assume_size(lens, given, &picture->turn);
    } else if (!lens->size[0]) {
        assume_size(lens, given, &picture->first.turn);
        if (!ff_remap_lens_can_be_for(lens, lens->size))
            return REMAP_REFUSE(logctx, "%s is %dx%d, and its calibration states no size. The "
                                "principal point, %g, %g, is too far from the middle for it to be "
                                "this one. Give the size that was calibrated as "
                                "calibration_size.\n", camera->name, given[0], given[1],
                                lens->camera[REMAP_CX], lens->camera[REMAP_CY]);
    }

    if (!lies_across(lens, size, picture))
        return 0;
    if (!remap_turn_is_quarter(&picture->turn))
        return REMAP_REFUSE(logctx, "%s is %dx%d but its calibration is for %dx%d, and nothing "
                            "says which way it has been rotated. If it is tagged as rotated, put "
                            "-noautorotate before -i. Otherwise turn it back with transpose.\n",
                            camera->name, size[0], size[1], lens->size[0], lens->size[1]);
    turn_camera(camera, &picture->turn, rig);
    return 0;
}

/** @param size of the picture that the camera's values are taken to be for */
static int check_circle(const RemapCamera *camera, const int size[2], const RemapRig *rig,
                        void *logctx)
{
    const RemapCircle *circle = &camera->circle;
    const int nb_faces = camera->projection && !camera->is_apart ? camera->projection->nb_faces : 1;
    const int face[2]  = { FFMAX(size[0] / nb_faces, 1), size[1] };
    /* The circles of a rig may share a picture, and so lie anywhere in it. */
    const double both_axes = nb_faces == 1 && rig->nb_cameras > rig->nb_inputs ? 1 : 0.3;

    if (!circle->radius || camera->given_size[0] || is_central(circle->center, face, 1, both_axes))
        return 0;
    return REMAP_REFUSE(logctx, "%s is %dx%d, and the middle of its circle, %g, %g, is too far off "
                        "for that. Give the size that the circle is for as calibration_size.\n",
                        camera->name, size[0], size[1], circle->center[0], circle->center[1]);
}

/** Takes a coordinate in a camera's picture to the one that it has in the scaled picture. */
typedef struct Scaling {
    double scale[2], shift[2];
} Scaling;

static double scale_coordinate(const Scaling *s, double coordinate, int c)
{
    return remap_scale_pixel(coordinate, s->scale[c]) + s->shift[c];
}

static void scale_region(RemapRegion *region, Scaling *s)
{
    for (int c = 0; c < 2 && region->size[0]; c++) {
        const double start = region->origin[c] * s->scale[c];
        const double end   = (region->origin[c] + region->size[c]) * s->scale[c];

        region->size[c]   = FFMAX(lrint(end) - lrint(start), 1);
        region->origin[c] = FFMAX(lrint(end) - region->size[c], 0);
        s->shift[c]       = start - region->origin[c];
    }
}

static void scale_circle(RemapCamera *camera, const Scaling *s)
{
    RemapCircle *circle = &camera->circle;

    if (!circle->radius)
        return;
    /* That of a projection follows from the pixel aspect. */
    if (!circle->radius_y && !camera->projection)
        circle->radius_y = circle->radius;
    circle->radius   *= s->scale[0];
    circle->radius_y *= s->scale[1];
    for (int c = 0; c < 2; c++)
        circle->center[c] = scale_coordinate(s, circle->center[c], c);
}

static void scale_mask(RemapMask *mask, const Scaling *s)
{
    const int nb_polygons = mask->nb_polygons;

    mask->nb_polygons = 0;
    for (int n = 0; n < nb_polygons; n++) {
        const RemapPolygon polygon = mask->polygons[n];

        for (int i = polygon.start; i < polygon.end; i++)
            for (int c = 0; c < 2; c++)
                mask->points[i][c] = scale_coordinate(s, mask->points[i][c], c);
        ff_remap_mask_add_polygon(mask, polygon.start, polygon.end);
    }
}

static void scale_homography(double homography[9], const Scaling *s)
{
    const double pixels[9] = REMAP_CAMERA_MATRIX(s->scale[0], s->scale[1],
                                                 scale_coordinate(s, 0, 0),
                                                 scale_coordinate(s, 0, 1));
    double identity[9];

    remap_matrix_identity(identity);
    change_axes(homography, pixels, identity);
}

static void scale_camera(RemapCamera *camera, RemapPicture *picture, const RemapRig *rig,
                         const int given[2])
{
    const int has_pixels = camera->circle.radius || camera->region.size[0] ||
                           camera->mask.nb_polygons || rig->plane[0];
    Scaling s = { { (double)picture->size[0] / given[0], (double)picture->size[1] / given[1] } };
    const double squeeze = s.scale[1] / s.scale[0];

    scale_region(&camera->region, &s);
    scale_circle(camera, &s);
    scale_mask(&camera->mask, &s);
    if (!camera->projection)
        return;

    if (rig->plane[0])
        scale_homography(camera->pose, &s);
    /* A camera that squeezes its picture seldom says so. */
    if (!remap_is_shaped(squeeze, 1) && camera->given_size[0])
        picture->pixel_aspect = squeeze;
    else if (!remap_is_shaped(squeeze, 1) && has_pixels)
        picture->pixel_aspect = squeeze * picture->first.pixel_aspect;
}

int ff_remap_fit_camera(RemapCamera *camera, RemapPicture *picture, const RemapRig *rig,
                        void *logctx)
{
    const RemapRegion region = camera->region;
    const int *given = camera->given_size[0]  ? camera->given_size  :
                       picture->first.size[0] ? picture->first.size : picture->size;
    const int *own   = region.size[0] ? region.size : given;
    int ret;

    if (region.origin[0] + region.size[0] > given[0] ||
        region.origin[1] + region.size[1] > given[1])
        return REMAP_REFUSE(logctx, "%s: the region %dx%d at %d, %d does not fit into input %d, "
                            "which is %dx%d. Give the size that it is for as calibration_size.\n",
                            camera->name, region.size[0], region.size[1], region.origin[0],
                            region.origin[1], camera->input, given[0], given[1]);
    ret = check_circle(camera, own, rig, logctx);
    if (ret < 0)
        return ret;

    if (memcmp(given, picture->size, sizeof(picture->size)))
        scale_camera(camera, picture, rig, given);
    if (camera->projection)
        return 0;
    return fit_lens(camera, own, region.size[0] ? camera->region.size : picture->size, picture,
                    rig, logctx);
}
