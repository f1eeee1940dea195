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
 * The lens models, each a row of one table.
 */

#include <math.h>

#include "libavutil/mathematics.h"

#include "lens.h"
#include "matrix.h"

/** The coefficients of a pinhole. */
enum { K1, K2, P1, P2, K3, K4, K5, K6, S1, S2, S3, S4, TAU_X, TAU_Y };

/** A pinhole's lens takes the point (x, y) of the plane z = 1 to gain * (x, y) + shift. */
typedef struct Distortion {
    double gain, shift[2];
} Distortion;

static Distortion distortion_at(const double *k, double x, double y)
{
    const double r2 = x * x + y * y;

    return (Distortion){
        .gain  = (1 + r2 * (k[K1] + r2 * (k[K2] + r2 * k[K3]))) /
                 (1 + r2 * (k[K4] + r2 * (k[K5] + r2 * k[K6]))),
        .shift = { 2 * k[P1] * x * y + k[P2] * (r2 + 2 * x * x) + r2 * (k[S1] + r2 * k[S2]),
                   2 * k[P2] * x * y + k[P1] * (r2 + 2 * y * y) + r2 * (k[S3] + r2 * k[S4]) },
    };
}

/** Estimate the point that distortion_at() moves to another. */
static void undistort(const double *k, const double point[2], double origin[2])
{
    origin[0] = point[0];
    origin[1] = point[1];
    for (int round = 0; round < 5; round++) {
        const Distortion d = distortion_at(k, origin[0], origin[1]);

        for (int c = 0; c < 2; c++)
            origin[c] = d.gain > 0 ? (point[c] - d.shift[c]) / d.gain : point[c];
        if (d.gain <= 0)
            break;
    }
}

/** The radius of a model that has no shorter way to it. */
static double radius_of_point(const RemapLens *lens, const double direction[2], double angle)
{
    const double ray[3] = { direction[0] * sin(angle), direction[1] * sin(angle), cos(angle) };
    double point[2];

    ff_remap_lens_models[lens->model].to_point(lens, ray, point);
    return point[0] * direction[0] + point[1] * direction[1];
}

static void pinhole_prepare(RemapLens *lens)
{
    double *t = lens->tilt;

    remap_matrix_identity(t);
    remap_matrix_rotate(t, 0, -lens->coeffs[TAU_X]);
    remap_matrix_rotate(t, 1, -lens->coeffs[TAU_Y]);
    remap_matrix_apply(t, (double[9])REMAP_CAMERA_MATRIX(t[8], t[8], -t[2], -t[5]));
}

static double pinhole_radius(const RemapLens *lens, const double direction[2], double angle)
{
    const double r     = tan(angle);
    const Distortion d = distortion_at(lens->coeffs, r * direction[0], r * direction[1]);

    return r * d.gain + d.shift[0] * direction[0] + d.shift[1] * direction[1];
}

static void pinhole_to_point(const RemapLens *lens, const double ray[3], double point[2])
{
    const double w = ray[2] > 0 ? 1 / ray[2] : NAN, x = ray[0] * w, y = ray[1] * w;
    const Distortion d = distortion_at(lens->coeffs, x, y);
    double tilted[3]   = { x * d.gain + d.shift[0], y * d.gain + d.shift[1], 1 }, scale;

    remap_matrix_transform(tilted, lens->tilt);
    scale    = tilted[2] > 0 ? 1 / tilted[2] : NAN;
    point[0] = tilted[0] * scale;
    point[1] = tilted[1] * scale;
}

static void pinhole_to_ray(const RemapLens *lens, const double point[2], double ray[3])
{
    double level[3] = { point[0], point[1], 1 }, untilt[9];

    remap_matrix_invert(untilt, lens->tilt);
    remap_matrix_transform(level, untilt);
    undistort(lens->coeffs, (double[2]){ level[0] / level[2], level[1] / level[2] }, ray);
    ray[2] = 1;
}

static double fisheye_radius(const RemapLens *lens, const double direction[2], double angle)
{
    const double *k = lens->coeffs, a2 = angle * angle;

    return angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
}

static double theta_poly_radius(const RemapLens *lens, const double direction[2], double angle)
{
    double radius = 0;

    for (int i = REMAP_MAX_COEFFS - 1; i >= 0; i--)
        radius = (radius + lens->coeffs[i]) * angle;
    return radius;
}

static const char *theta_poly_check(const double *k)
{
    return k[0] > 0 ? NULL : "k1 must be positive";
}

/** For a model that is round, and is defined by its radius. */
static void round_to_point(const RemapLens *lens, const double ray[3], double point[2])
{
    const double r     = sqrt(ray[0] * ray[0] + ray[1] * ray[1]);
    /* atan2() takes twice as long. */
    const double angle = ray[2] > 0 ? atan(r / ray[2]) : atan2(r, ray[2]);
    const double scale = r ? ff_remap_lens_models[lens->model].radius(lens, NULL, angle) / r : 0;

    point[0] = ray[0] * scale;
    point[1] = ray[1] * scale;
}

static void round_to_ray(const RemapLens *lens, const double point[2], double ray[3])
{
    const double r = hypot(point[0], point[1]);
    double angle = 0;

    for (double step = lens->max_angle / 2; step > 1e-12; step /= 2)
        if (ff_remap_lens_models[lens->model].radius(lens, NULL, angle + step) <= r)
            angle += step;
    ray[0] = r ? point[0] / r * sin(angle) : 0;
    ray[1] = r ? point[1] / r * sin(angle) : 0;
    ray[2] = cos(angle);
}

/*
 * The next three models put a ray on a sphere of radius 1, and look at that from a point
 * that lies xi behind its center.
 */

/** Find the ray that lies in a direction from that point. It is NaN if there is none. */
static void lift_to_sphere(double ray[3], double x, double y, double z, double xi)
{
    const double r2 = x * x + y * y;
    const double t  = (xi * z + sqrt(z * z + (1 - xi * xi) * r2)) / (z * z + r2);

    ray[0] = t * x;
    ray[1] = t * y;
    ray[2] = t * z - xi;
}

/* C. Mei and P. Rives, "Single View Point Omnidirectional Camera Calibration from Planar Grids" */

/** Its coefficients: xi, and then a pinhole's. */
enum { MEI_XI, MEI_DISTORTION };

static const char *mei_check(const double *k)
{
    return k[MEI_XI] > -1 ? NULL : "xi must be above -1";
}

static void mei_prepare(RemapLens *lens)
{
    const double xi = lens->coeffs[MEI_XI];

    lens->max_angle = fmin(lens->max_angle, acos(xi > 1 ? -1 / xi : -xi));
}

static void mei_to_point(const RemapLens *lens, const double ray[3], double point[2])
{
    const double z = ray[2] + lens->coeffs[MEI_XI] * remap_vector_length(ray);
    const double w = z > 0 ? 1 / z : NAN, x = ray[0] * w, y = ray[1] * w;
    const Distortion d = distortion_at(lens->coeffs + MEI_DISTORTION, x, y);

    point[0] = x * d.gain + d.shift[0];
    point[1] = y * d.gain + d.shift[1];
}

static void mei_to_ray(const RemapLens *lens, const double point[2], double ray[3])
{
    double origin[2];

    undistort(lens->coeffs + MEI_DISTORTION, point, origin);
    lift_to_sphere(ray, origin[0], origin[1], 1, lens->coeffs[MEI_XI]);
}

/* B. Khomutenko, G. Garcia and P. Martinet, "An Enhanced Unified Camera Model" */

enum { EUCM_ALPHA, EUCM_BETA };

static void project_eucm(double point[2], double x, double y, double z, double alpha, double beta)
{
    const double depth = alpha * sqrt(beta * (x * x + y * y) + z * z) + (1 - alpha) * z;
    const double scale = depth > 0 ? 1 / depth : NAN;

    point[0] = x * scale;
    point[1] = y * scale;
}

/** @return the z with which a point is a ray that lands on that point */
static double unproject_eucm(const double point[2], double alpha, double beta)
{
    const double r2 = beta * (point[0] * point[0] + point[1] * point[1]);

    return (1 - alpha * alpha * r2) / (alpha * sqrt(1 - (2 * alpha - 1) * r2) + 1 - alpha);
}

static const char *eucm_check(const double *k)
{
    return k[EUCM_ALPHA] >= 0 && k[EUCM_ALPHA] <= 1 && k[EUCM_BETA] > 0 ? NULL :
           "alpha must be from 0 to 1, and beta positive";
}

static void eucm_to_point(const RemapLens *lens, const double ray[3], double point[2])
{
    project_eucm(point, ray[0], ray[1], ray[2], lens->coeffs[EUCM_ALPHA], lens->coeffs[EUCM_BETA]);
}

static void eucm_to_ray(const RemapLens *lens, const double point[2], double ray[3])
{
    ray[0] = point[0];
    ray[1] = point[1];
    ray[2] = unproject_eucm(point, lens->coeffs[EUCM_ALPHA], lens->coeffs[EUCM_BETA]);
}

/* V. Usenko, N. Demmel and D. Cremers, "The Double Sphere Camera Model" */

enum { SPHERES_XI, SPHERES_ALPHA };

static const char *double_sphere_check(const double *k)
{
    return k[SPHERES_XI] > -1 && k[SPHERES_ALPHA] >= 0 && k[SPHERES_ALPHA] <= 1 ? NULL :
           "xi must be above -1, and alpha from 0 to 1";
}

static void double_sphere_prepare(RemapLens *lens)
{
    const double xi = lens->coeffs[SPHERES_XI], alpha = lens->coeffs[SPHERES_ALPHA];
    const double w  = alpha > 0.5 ? (1 - alpha) / alpha : alpha / (1 - alpha);

    lens->max_angle = fmin(lens->max_angle, acos(-(w + xi) / sqrt(2 * w * xi + xi * xi + 1)));
}

static void double_sphere_to_point(const RemapLens *lens, const double ray[3], double point[2])
{
    const double z = ray[2] + lens->coeffs[SPHERES_XI] * remap_vector_length(ray);

    project_eucm(point, ray[0], ray[1], z, lens->coeffs[SPHERES_ALPHA], 1);
}

static void double_sphere_to_ray(const RemapLens *lens, const double point[2], double ray[3])
{
    lift_to_sphere(ray, point[0], point[1], unproject_eucm(point, lens->coeffs[SPHERES_ALPHA], 1),
                   lens->coeffs[SPHERES_XI]);
}

const RemapLensModel ff_remap_lens_models[REMAP_NB_MODELS] = {
    [REMAP_MODEL_PINHOLE] = {
        .name        = "pinhole",
        .coeff_names = "k1,k2,p1,p2,k3,k4,k5,k6,s1,s2,s3,s4,tau_x,tau_y",
        .nb_coeffs   = { 4, 5, 8, 12, 14 },
        .max_angle   = M_PI_2,
        .prepare     = pinhole_prepare,
        .radius      = pinhole_radius,
        .to_point    = pinhole_to_point,
        .to_ray      = pinhole_to_ray,
    },
    [REMAP_MODEL_FISHEYE] = {
        .name        = "fisheye",
        .coeff_names = "k1,k2,k3,k4",
        .nb_coeffs   = { 4 },
        .max_angle   = M_PI,
        .is_round    = 1,
        .radius      = fisheye_radius,
        .to_point    = round_to_point,
        .to_ray      = round_to_ray,
    },
    [REMAP_MODEL_MEI] = {
        .name        = "mei",
        .coeff_names = "xi,k1,k2,p1,p2,k3",
        .nb_coeffs   = { 1, 5, 6 },
        .max_angle   = M_PI,
        .check       = mei_check,
        .prepare     = mei_prepare,
        .radius      = radius_of_point,
        .to_point    = mei_to_point,
        .to_ray      = mei_to_ray,
    },
    [REMAP_MODEL_DOUBLE_SPHERE] = {
        .name        = "double_sphere",
        .coeff_names = "xi,alpha",
        .nb_coeffs   = { 2 },
        .max_angle   = M_PI,
        .is_round    = 1,
        .check       = double_sphere_check,
        .prepare     = double_sphere_prepare,
        .radius      = radius_of_point,
        .to_point    = double_sphere_to_point,
        .to_ray      = double_sphere_to_ray,
    },
    [REMAP_MODEL_EUCM] = {
        .name        = "eucm",
        .coeff_names = "alpha,beta",
        .nb_coeffs   = { 2 },
        .max_angle   = M_PI,
        .is_round    = 1,
        .check       = eucm_check,
        .radius      = radius_of_point,
        .to_point    = eucm_to_point,
        .to_ray      = eucm_to_ray,
    },
    [REMAP_MODEL_THETA_POLY] = {
        .name        = "theta_poly",
        .coeff_names = "k1,k2,k3,k4,k5,k6,k7,k8,k9,k10,k11,k12,k13,k14",
        .nb_coeffs   = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14 },
        .max_angle   = M_PI,
        .is_round    = 1,
        .check       = theta_poly_check,
        .radius      = theta_poly_radius,
        .to_point    = round_to_point,
        .to_ray      = round_to_ray,
    },
};
