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

#include "libavutil/macros.h"

#include "matrix.h"
#include "stereo.h"

/** The focal length and the principal point of a rectified camera. */
typedef struct Intrinsics {
    double focal, center[2];
} Intrinsics;

/**
 * Turn each camera halfway towards the other, and then both so that the line between
 * them lies along an axis.
 *
 * @return that axis: 0 for cameras side by side, 1 for one above the other
 */
static int align(RemapCameras *pair)
{
    const double *r = pair->rotation;
    const double axis[3] = { r[7] - r[5], r[2] - r[6], r[3] - r[1] };
    const double angle   = atan2(remap_vector_length(axis), r[0] + r[4] + r[8] - 1);
    double baseline[3] = { pair->translation[0], pair->translation[1], pair->translation[2] };
    double normal[3] = { 0 }, sign;
    int along;

    for (int i = 0; i < 2; i++) {
        remap_matrix_identity(pair->lenses[i].rectification);
        remap_matrix_rotate_about(pair->lenses[i].rectification, axis, i ? -angle / 2 : angle / 2);
    }
    remap_matrix_transform(baseline, pair->lenses[1].rectification);
    along = fabs(baseline[0]) <= fabs(baseline[1]);
    sign  = baseline[along] > 0 ? 1 : -1;

    /* The cross product of the baseline and the nearer end of that axis. */
    normal[(along + 1) % 3] =  sign * baseline[(along + 2) % 3];
    normal[(along + 2) % 3] = -sign * baseline[(along + 1) % 3];
    for (int i = 0; i < 2; i++)
        remap_matrix_rotate_about(pair->lenses[i].rectification, normal,
                                  atan2(remap_vector_length(normal), fabs(baseline[along])));
    return along;
}

/**
 * Find where four pixels lie in the plane z = 1 after the rectification.
 *
 * @return whether all of them do
 */
static int rectify_pixels(const RemapLens *lens, double points[4][2], double mean[2])
{
    mean[0] = mean[1] = 0;
    for (int i = 0; i < 4; i++) {
        double ray[3];

        ff_remap_lens_estimate_ray(lens, points[i], ray);
        remap_matrix_transform(ray, lens->rectification);
        if (!(ray[2] > 0))
            return 0;
        for (int c = 0; c < 2; c++) {
            points[i][c] = ray[c] / ray[2];
            mean[c]     += points[i][c] / 4;
        }
    }
    return 1;
}

/** Keep the focal length, and center the picture's corners. */
static void frame_pinhole(Intrinsics *view, const RemapLens *lens, const int size[2])
{
    const int right = size[0] - 1, bottom = size[1] - 1;
    double corners[4][2] = { { 0, 0 }, { right, 0 }, { 0, bottom }, { right, bottom } }, mean[2];

    if (rectify_pixels(lens, corners, mean))
        for (int c = 0; c < 2; c++)
            view->center[c] -= view->focal * mean[c];
}

/** Center the middles of the picture's edges, and zoom in until none is within the view. */
static void frame_fisheye(Intrinsics *view, const RemapLens *lens, const int size[2])
{
    const int w = size[0], h = size[1];
    const double aspect = lens->camera[REMAP_FX] / lens->camera[REMAP_FY];
    double edges[4][2] = { { 0, h / 2 }, { w / 2, 0 }, { w, h / 2 }, { w / 2, h } };
    double mean[2], focal = 0;

    /* No flat view reaches the edges of a lens that is 180 degrees wide. */
    if (!rectify_pixels(lens, edges, mean))
        return;
    for (int i = 0; i < 4; i++)
        focal = FFMAX(focal, size[i % 2] / 2.0 / fabs(edges[i][i % 2] - mean[i % 2]));
    view->focal = focal / aspect;
    for (int c = 0; c < 2; c++)
        view->center[c] = size[c] / 2.0 - focal * mean[c];
}

void ff_remap_stereo_rectify(RemapCameras *pair, const int size[2])
{
    /* Where in a camera matrix the focal length across the baseline is. */
    const int across = align(pair) ? REMAP_FX : REMAP_FY;
    Intrinsics views[2];

    for (int i = 0; i < 2; i++) {
        views[i] = (Intrinsics){
            .focal  = (pair->lenses[0].camera[across] + pair->lenses[1].camera[across]) / 2,
            .center = { (size[0] - 1) / 2.0, (size[1] - 1) / 2.0 },
        };
        if (pair->lenses[i].model != REMAP_MODEL_PINHOLE)
            frame_fisheye(&views[i], &pair->lenses[i], size);
        else
            frame_pinhole(&views[i], &pair->lenses[i], size);
    }

    for (int i = 0; i < 2; i++) {
        double *p = pair->lenses[i].projection;

        remap_matrix_identity(p);
        p[0] = p[4] = FFMIN(views[0].focal, views[1].focal);
        p[2] = (views[0].center[0] + views[1].center[0]) / 2;
        p[5] = (views[0].center[1] + views[1].center[1]) / 2;
    }
    pair->rectify = NULL;
}
