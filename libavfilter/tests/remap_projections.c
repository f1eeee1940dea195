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
 * Check that each pixel of each projection is found again from its ray, and that a projection
 * of the whole sphere has a pixel for each ray.
 */

#include <math.h>
#include <stdio.h>

#include "libavutil/mathematics.h"

#include "libavfilter/remap/geometry/projection.h"
#include "libavfilter/remap/geometry/matrix.h"

static const int size[2] = { 240, 120 };

/** @return whether it lies on the face */
static int find_pixel(double pixel[2], const RemapPlacedFace *face, const double ray[3])
{
    double turned[3] = { ray[0], ray[1], ray[2] }, back[9];
    int is_within = 1;

    remap_matrix_invert(back, face->axes);
    remap_matrix_transform(turned, back);
    face->chart->to_point(turned, pixel, face->half_fov);
    for (int c = 0; c < 2; c++) {
        pixel[c]   = face->center[c] + face->scale[c] * pixel[c];
        is_within &= pixel[c] >= face->min[c] && pixel[c] <= face->max[c];
    }
    return is_within;
}

static const char *check_round_trip(const RemapPlacedFace *face)
{
    int count = 0;

    if (remap_matrix_determinant(face->axes) != 1)
        return "a face is mirrored";
    for (int y = ceil(face->min[1]); y < face->max[1]; y++) {
        for (int x = ceil(face->min[0]); x < face->max[0]; x++) {
            const double period = face->chart->period * face->scale[0];
            double ray[3], pixel[2], dx;

            if (!(ff_remap_face_to_ray(face, x, y, ray) > 0))
                continue;
            find_pixel(pixel, face, ray);
            dx = period ? remainder(pixel[0] - x, period) : pixel[0] - x;
            if (!(hypot(dx, pixel[1] - y) < 1e-6))
                return "a pixel is not found again";
            count++;
        }
    }
    return count > 1000 ? NULL : "a face has too few rays";
}

static const char *check_coverage(const RemapPlacedFace *faces, int nb_faces)
{
    const int count = 2000;

    for (int i = 0; i < count; i++) {
        const double y      = (2 * i + 1.0) / count - 1, level = sqrt(1 - y * y);
        const double around = 2 * M_PI * M_PHI * (i + 1);
        const double ray[3] = { level * sin(around), y, level * cos(around) };
        double pixel[2];
        int is_found = 0;

        for (int j = 0; j < nb_faces; j++)
            is_found |= find_pixel(pixel, &faces[j], ray);
        if (!is_found)
            return "a ray has no pixel";
    }
    return NULL;
}

int main(void)
{
    int failed = 0;

    for (int type = 0; type < REMAP_NB_PROJECTIONS; type++) {
        const RemapProjection *projection = &ff_remap_projections[type];
        const char *name = ff_remap_projection_name(projection), *error = NULL;
        RemapPlacedFace faces[REMAP_MAX_FACES];

        for (int i = 0; !error && i < projection->nb_faces; i++) {
            ff_remap_place_face(&faces[i], projection, i, size, 0);
            error = check_round_trip(&faces[i]);
        }
        if (!error && (!projection->max_fov || projection->nb_faces > 1))
            error = check_coverage(faces, projection->nb_faces);
        if (!error && ff_remap_find_projection(name) != projection)
            error = "it is not found by its name";
        if (error) {
            printf("%s: %s\n", name, error);
            failed = 1;
        }
    }
    return failed;
}
