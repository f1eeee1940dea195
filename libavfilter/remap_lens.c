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

#include "libavutil/macros.h"
#include "libavutil/mathematics.h"

#include "remap_lens.h"

/* A fisheye's picture may have no edge in a flat view. */
#define MAX_WIDENING 4

double ff_remap_determinant(const double m[9])
{
    return m[0] * (m[4] * m[8] - m[5] * m[7]) - m[1] * (m[3] * m[8] - m[5] * m[6]) +
           m[2] * (m[3] * m[7] - m[4] * m[6]);
}

static void invert(double out[9], const double m[9])
{
    const double determinant = ff_remap_determinant(m);

    for (int i = 0; i < 9; i++) {
        const int r1 = (i + 1) % 3 * 3, r2 = (i + 2) % 3 * 3, c1 = (i / 3 + 1) % 3, c2 = (i / 3 + 2) % 3;

        out[i] = (m[r1 + c1] * m[r2 + c2] - m[r1 + c2] * m[r2 + c1]) / determinant;
    }
}

/** m = a * m */
static void apply(double m[9], const double a[9])
{
    double product[9];

    for (int i = 0; i < 9; i++)
        product[i] = a[i / 3 * 3] * m[i % 3] + a[i / 3 * 3 + 1] * m[3 + i % 3] + a[i / 3 * 3 + 2] * m[6 + i % 3];
    memcpy(m, product, sizeof(product));
}

/** Then scale pixel coordinates, taking the center of one picture to that of another. */
static void rescale(double m[9], const int from[2], const int to[2], double sx, double sy)
{
    apply(m, (double[9]){ sx, 0,  (to[0] - 1 - sx * (from[0] - 1)) / 2,
                          0,  sy, (to[1] - 1 - sy * (from[1] - 1)) / 2, 0, 0, 1 });
}

static void rotate(double m[9], int axis, double radians)
{
    const int a = (axis + 1) % 3, b = (axis + 2) % 3;
    double r[9] = { 0 };

    r[4 * axis]  = 1;
    r[4 * a]     = r[4 * b] = cos(radians);
    r[3 * b + a] = sin(radians);
    r[3 * a + b] = -sin(radians);
    apply(m, r);
}

static double fisheye_radius(const double *k, double angle)
{
    const double a2 = angle * angle;

    return angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
}

void ff_remap_project(const RemapProjection *p, double u, double v, double pos[2])
{
    const double *m = p->to_ray, *k = p->lens->coeffs, *t = p->tilt;
    const double z = m[6] * u + m[7] * v + m[8];
    double x = m[0] * u + m[1] * v + m[2], y = m[3] * u + m[4] * v + m[5];

    if (p->lens->model == REMAP_MODEL_FISHEYE) {
        const double r = sqrt(x * x + y * y), angle = atan2(r, z);
        const double scale = angle > p->max_angle ? NAN : r ? fisheye_radius(k, angle) / r : 0;

        x *= scale;
        y *= scale;
    } else {
        const double w = z > 0 ? 1 / z : NAN, a = x * w, b = y * w, r2 = a * a + b * b;
        const double gain = (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) /
                            (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
        const double c = a * gain + 2 * k[2] * a * b + k[3] * (r2 + 2 * a * a) + r2 * (k[8]  + r2 * k[9]);
        const double d = b * gain + 2 * k[3] * a * b + k[2] * (r2 + 2 * b * b) + r2 * (k[10] + r2 * k[11]);
        const double scale = 1 / (t[6] * c + t[7] * d + t[8]);

        x = (t[0] * c + t[1] * d + t[2]) * scale;
        y = (t[3] * c + t[4] * d + t[5]) * scale;
    }
    pos[0] = p->camera[0] * x + p->camera[1] * y + p->camera[2];
    pos[1] = p->camera[4] * y + p->camera[5];
}

/** How far the output can be widened towards (u, v) before it leaves the source. */
static double reach(const RemapProjection *p, const int src[2], const int dst[2], double u, double v)
{
    const double cx = (dst[0] - 1) / 2.0, cy = (dst[1] - 1) / 2.0;
    double center[2], pos[2], t = 0, distance = 0;

    ff_remap_project(p, cx, cy, center);
    for (double step = 1 / 16.0; step > 1e-5 && t < MAX_WIDENING; ) {
        double next;

        ff_remap_project(p, cx + (u - cx) * (t + step), cy + (v - cy) * (t + step), pos);
        next = hypot(pos[0] - center[0], pos[1] - center[1]);

        /* A polynomial turns back beyond the range that it was fitted to. */
        if (pos[0] >= 0 && pos[0] <= src[0] - 1 && pos[1] >= 0 && pos[1] <= src[1] - 1 && next >= distance) {
            t       += step;
            distance = next;
        } else {
            step /= 2;
        }
    }
    return t;
}

static double widening(const RemapProjection *p, const int src[2], const int dst[2], double alpha)
{
    const int steps = 128;
    double inner = MAX_WIDENING, outer = 0;

    for (int i = 0; i <= steps; i++) {
        for (int side = 0; side < 4; side++) {
            const double along = (double)i / steps, across = side & 1;
            const double t = reach(p, src, dst, (side & 2 ? along : across) * (dst[0] - 1),
                                                (side & 2 ? across : along) * (dst[1] - 1));
            inner = FFMIN(inner, t);
            outer = FFMAX(outer, t);
        }
    }
    return inner > 0 ? inner + alpha * (outer - inner) : 1;
}

static void aim(RemapProjection *p, const double projection[9], const RemapView *view)
{
    double unrectify[9];

    invert(p->to_ray, projection);
    if (view) {
        rotate(p->to_ray, 2, view->roll  * M_PI / 180);
        rotate(p->to_ray, 0, view->pitch * M_PI / 180);
        rotate(p->to_ray, 1, view->yaw   * M_PI / 180);
    }
    invert(unrectify, p->lens->rectification);
    apply(p->to_ray, unrectify);
}

void ff_remap_projection_init(RemapProjection *p, const RemapLens *lens, const RemapView *view,
                              const int src[2], const int dst[2])
{
    const int *calibrated = lens->size[0] ? lens->size : src;
    const double sx  = (double)src[0] / calibrated[0], sy = (double)src[1] / calibrated[1];
    const double fit = FFMIN((double)dst[0] / src[0], (double)dst[1] / src[1]);
    double projection[9], zoom = view->zoom, *t = p->tilt;

    *p = (RemapProjection){ .lens = lens, .tilt = { 1, 0, 0, 0, 1, 0, 0, 0, 1 }, .max_angle = M_PI_2 };

    rotate(t, 0, -lens->coeffs[12]);
    rotate(t, 1, -lens->coeffs[13]);
    apply(t, (double[9]){ t[8], 0, -t[2], 0, t[8], -t[5], 0, 0, 1 });

    /* Behind the camera, follow the curve only for as long as it rises. */
    while (p->max_angle < M_PI &&
           fisheye_radius(lens->coeffs, p->max_angle + 0.01) > fisheye_radius(lens->coeffs, p->max_angle))
        p->max_angle += 0.01;

    memcpy(p->camera,  lens->camera,     sizeof(p->camera));
    memcpy(projection, lens->projection, sizeof(projection));
    rescale(p->camera,  calibrated, src, sx, sy);
    rescale(projection, calibrated, dst, sx * fit, sy * fit);

    if (view->alpha >= 0) {
        aim(p, projection, NULL);
        zoom /= widening(p, src, dst, view->alpha);
    }
    rescale(projection, dst, dst, zoom, zoom);
    aim(p, projection, view);
}
