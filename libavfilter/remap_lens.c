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
#include "libavutil/mathematics.h"

#include "remap_lens.h"
#include "remap_matrix.h"

#define DEGREE (M_PI / 180)

static double fisheye_radius(const double *k, double angle)
{
    const double a2 = angle * angle;

    return angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
}

/** A pinhole's lens takes the point (x, y) of the plane z = 1 to gain * (x, y) + shift. */
typedef struct Distortion {
    double gain, shift[2];
} Distortion;

static Distortion distortion_at(const double *k, double x, double y)
{
    const double r2 = x * x + y * y;

    return (Distortion){
        .gain  = (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7]))),
        .shift = { 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x) + r2 * (k[8]  + r2 * k[9]),
                   2 * k[3] * x * y + k[2] * (r2 + 2 * y * y) + r2 * (k[10] + r2 * k[11]) },
    };
}

/** How far out a ray lands that leans by an angle towards a direction of length 1. */
static double radius(const RemapLens *lens, const double direction[2], double angle)
{
    Distortion d;
    double r;

    if (lens->model == REMAP_MODEL_FISHEYE)
        return fisheye_radius(lens->coeffs, angle);
    r = tan(angle);
    d = distortion_at(lens->coeffs, r * direction[0], r * direction[1]);
    return r * d.gain + d.shift[0] * direction[0] + d.shift[1] * direction[1];
}

/** Whether the radius is growing at an angle, and has grown since an earlier one. */
static int grows(const RemapLens *lens, const double direction[2], double earlier, double angle)
{
    const double r = radius(lens, direction, angle);

    return r > radius(lens, direction, earlier) && radius(lens, direction, angle + 1e-7) > r;
}

/**
 * A polynomial turns back beyond the range that it was fitted to, and would show
 * the picture a second time.
 *
 * @return the angle at which it first does, or the limit if that is lower
 */
static double find_fold(const RemapLens *lens, const double direction[2], double limit)
{
    double low = 0;

    while (limit - low > 1e-6) {
        double high = low + FFMIN(DEGREE / 4, (limit - low) / 2);

        /* Fitting a ratio of polynomials can leave a pole and a zero that all but
         * cancel, well within the picture. The curve goes on after those. */
        if (grows(lens, direction, low, high) ||
            (high + DEGREE < limit && grows(lens, direction, low - DEGREE, high + DEGREE))) {
            low = high;
            continue;
        }
        while (high - low > 1e-7) {
            const double middle = (low + high) / 2;

            if (grows(lens, direction, low, middle))
                low = middle;
            else
                high = middle;
        }
        return low;
    }
    return limit;
}

void ff_remap_lens_prepare(RemapLens *lens)
{
    const int fisheye = lens->model == REMAP_MODEL_FISHEYE;
    /* A pinhole's tangential terms make it fold sooner on one side. */
    const int nb_directions = fisheye ? 1 : 16;
    double *t = lens->tilt;

    remap_matrix_identity(t);
    remap_matrix_rotate(t, 0, -lens->coeffs[12]);
    remap_matrix_rotate(t, 1, -lens->coeffs[13]);
    remap_matrix_apply(t, (double[9]){ t[8], 0, -t[2], 0, t[8], -t[5], 0, 0, 1 });

    lens->max_angle = fisheye ? M_PI : M_PI_2;
    for (int i = 0; i < nb_directions; i++) {
        const double around = 2 * M_PI * i / nb_directions;

        lens->max_angle = find_fold(lens, (double[2]){ cos(around), sin(around) }, lens->max_angle);
    }
    lens->max_tangent = fabs(tan(lens->max_angle));
}

void ff_remap_lens_to_pixel(const RemapLens *lens, const double ray[3], double pixel[2])
{
    double point[3] = { NAN, NAN, 1 };

    if (lens->model == REMAP_MODEL_FISHEYE) {
        const double r = sqrt(ray[0] * ray[0] + ray[1] * ray[1]), angle = atan2(r, ray[2]);

        if (angle < lens->max_angle) {
            const double scale = r ? fisheye_radius(lens->coeffs, angle) / r : 0;

            point[0] = ray[0] * scale;
            point[1] = ray[1] * scale;
        }
    } else if (ray[2] > 0) {
        const double w = 1 / ray[2], x = ray[0] * w, y = ray[1] * w;

        if (x * x + y * y <= lens->max_tangent * lens->max_tangent) {
            const Distortion d = distortion_at(lens->coeffs, x, y);
            double scale;

            point[0] = x * d.gain + d.shift[0];
            point[1] = y * d.gain + d.shift[1];
            remap_matrix_transform(point, lens->tilt);
            scale     = point[2] > 0 ? 1 / point[2] : NAN;
            point[0] *= scale;
            point[1] *= scale;
        }
    }
    pixel[0] = lens->camera[0] * point[0] + lens->camera[1] * point[1] + lens->camera[2];
    pixel[1] = lens->camera[4] * point[1] + lens->camera[5];
}

static void estimate_fisheye_ray(const RemapLens *lens, const double point[2], double ray[3])
{
    const double r = hypot(point[0], point[1]);
    double angle = 0;

    for (double step = lens->max_angle / 2; step > 1e-12; step /= 2)
        if (fisheye_radius(lens->coeffs, angle + step) <= r)
            angle += step;
    ray[0] = r ? point[0] / r * sin(angle) : 0;
    ray[1] = r ? point[1] / r * sin(angle) : 0;
    ray[2] = cos(angle);
}

static void estimate_pinhole_ray(const RemapLens *lens, const double point[2], double ray[3])
{
    double level[3] = { point[0], point[1], 1 }, untilt[9];

    remap_matrix_invert(untilt, lens->tilt);
    remap_matrix_transform(level, untilt);
    for (int c = 0; c < 3; c++)
        ray[c] = level[c] / level[2];

    for (int round = 0; round < 5; round++) {
        const Distortion d = distortion_at(lens->coeffs, ray[0], ray[1]);

        for (int c = 0; c < 2; c++)
            ray[c] = d.gain > 0 ? (level[c] / level[2] - d.shift[c]) / d.gain : point[c];
        if (d.gain <= 0)
            break;
    }
}

void ff_remap_lens_estimate_ray(const RemapLens *lens, const double pixel[2], double ray[3])
{
    const double point[2] = { (pixel[0] - lens->camera[2]) / lens->camera[0],
                              (pixel[1] - lens->camera[5]) / lens->camera[4] };

    if (lens->model == REMAP_MODEL_FISHEYE)
        estimate_fisheye_ray(lens, point, ray);
    else
        estimate_pinhole_ray(lens, point, ray);
}
