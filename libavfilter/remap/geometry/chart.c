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

#include "libavutil/mathematics.h"

#include "chart.h"
#include "matrix.h"

static void set_ray(double ray[3], double x, double y, double z)
{
    ray[0] = x;
    ray[1] = y;
    ray[2] = z;
}

static double length_of(double x, double y)
{
    return sqrt(x * x + y * y);
}

static double squared(const double point[2])
{
    return point[0] * point[0] + point[1] * point[1];
}

/* The charts that keep the direction from the middle */

static void scale_point(double point[2], const double ray[3], double scale)
{
    point[0] = ray[0] * scale;
    point[1] = ray[1] * scale;
}

/** @param aside the ray's distance from the axis */
static void place_point(double point[2], const double ray[3], double aside, double radius)
{
    point[0] = aside ? ray[0] * radius / aside : radius;
    point[1] = aside ? ray[1] * radius / aside : 0;
}

/** @param angle from straight ahead */
static void lean_ray(double ray[3], const double point[2], double angle)
{
    const double radius = sqrt(squared(point)), scale = radius ? sin(angle) / radius : 0;

    set_ray(ray, point[0] * scale, point[1] * scale, cos(angle));
}

static double plane_to_ray(const double point[2], double ray[3], double half_fov)
{
    set_ray(ray, point[0], point[1], 1);
    return 1;
}

static void plane_to_point(const double ray[3], double point[2], double half_fov)
{
    scale_point(point, ray, ray[2] > 0 ? 1 / ray[2] : NAN);
}

static double equidistant_to_ray(const double point[2], double ray[3], double half_fov)
{
    lean_ray(ray, point, sqrt(squared(point)));
    return 1 - squared(point) / (M_PI * M_PI);
}

static void equidistant_to_point(const double ray[3], double point[2], double half_fov)
{
    const double aside = length_of(ray[0], ray[1]);

    /* atan2() takes twice as long. */
    place_point(point, ray, aside, ray[2] > 0 ? atan(aside / ray[2]) : atan2(aside, ray[2]));
}

static double equisolid_to_ray(const double point[2], double ray[3], double half_fov)
{
    const double rest = 1 - squared(point) / 4;

    set_ray(ray, point[0] * sqrt(rest), point[1] * sqrt(rest), 2 * rest - 1);
    return rest;
}

static void equisolid_to_point(const double ray[3], double point[2], double half_fov)
{
    const double aside = length_of(ray[0], ray[1]), length = remap_vector_length(ray);
    /* Twice the sine of half the angle. Each form is exact where the other would cancel. */
    const double radius = ray[2] > 0 ? aside * sqrt(2 / (length * (length + ray[2])))
                                     : sqrt(2 * (length - ray[2]) / length);

    place_point(point, ray, aside, radius);
}

static double stereographic_to_ray(const double point[2], double ray[3], double half_fov)
{
    set_ray(ray, point[0], point[1], 1 - squared(point) / 4);
    return 1;
}

static void stereographic_to_point(const double ray[3], double point[2], double half_fov)
{
    scale_point(point, ray, 2 / (remap_vector_length(ray) + ray[2]));
}

static double orthographic_to_ray(const double point[2], double ray[3], double half_fov)
{
    set_ray(ray, point[0], point[1], sqrt(1 - squared(point)));
    return 1 - squared(point);
}

static void orthographic_to_point(const double ray[3], double point[2], double half_fov)
{
    scale_point(point, ray, 1 / remap_vector_length(ray));
}

/* A globe, from so far away that its horizon is half_fov from its middle, at a radius of 1. */
static double globe_to_ray(const double point[2], double ray[3], double half_fov)
{
    const double radius = sqrt(squared(point));

    lean_ray(ray, point, asin(radius) - asin(radius * cos(half_fov)));
    return 1 - squared(point);
}

static void globe_to_point(const double ray[3], double point[2], double half_fov)
{
    const double length = remap_vector_length(ray), nearness = cos(half_fov);

    scale_point(point, ray, 1 / (length * sqrt(1 + nearness * (nearness - 2 * ray[2] / length))));
}

/* The charts whose x is the longitude */

/** @param level,down the ray's parts along the horizon and below it */
static void turn_ray(double ray[3], double longitude, double level, double down)
{
    set_ray(ray, level * sin(longitude), down, level * cos(longitude));
}

/** The tangent of the latitude, which is positive below the horizon. */
static double slope_of(const double ray[3])
{
    return ray[1] / length_of(ray[0], ray[2]);
}

static double equirect_to_ray(const double point[2], double ray[3], double half_fov)
{
    turn_ray(ray, point[0], cos(point[1]), sin(point[1]));
    return M_PI_2 + 1e-9 - fabs(point[1]);
}

static void equirect_to_point(const double ray[3], double point[2], double half_fov)
{
    point[0] = atan2(ray[0], ray[2]);
    point[1] = atan(slope_of(ray));
}

static double cylinder_to_ray(const double point[2], double ray[3], double half_fov)
{
    turn_ray(ray, point[0], 1, point[1]);
    return 1;
}

static void cylinder_to_point(const double ray[3], double point[2], double half_fov)
{
    point[0] = atan2(ray[0], ray[2]);
    point[1] = slope_of(ray);
}

static double mercator_to_ray(const double point[2], double ray[3], double half_fov)
{
    turn_ray(ray, point[0], 1 / cosh(point[1]), tanh(point[1]));
    return 1;
}

static void mercator_to_point(const double ray[3], double point[2], double half_fov)
{
    point[0] = atan2(ray[0], ray[2]);
    point[1] = asinh(slope_of(ray));
}

static double equal_area_to_ray(const double point[2], double ray[3], double half_fov)
{
    const double rest = 1 - point[1] * point[1];

    turn_ray(ray, point[0], sqrt(rest), point[1]);
    return rest;
}

static void equal_area_to_point(const double ray[3], double point[2], double half_fov)
{
    point[0] = atan2(ray[0], ray[2]);
    point[1] = ray[1] / remap_vector_length(ray);
}

/* The others */

static double equiangular_to_ray(const double point[2], double ray[3], double half_fov)
{
    set_ray(ray, tan(point[0] * M_PI_4), tan(point[1] * M_PI_4), 1);
    return 1;
}

static void equiangular_to_point(const double ray[3], double point[2], double half_fov)
{
    /* atan2() takes longer. */
    for (int c = 0; c < 2; c++)
        point[c] = (ray[2] > 0 ? atan(ray[c] / ray[2]) : atan2(ray[c], ray[2])) / M_PI_4;
}

/* A cylinder, seen from its own back wall. */
static double pannini_to_ray(const double point[2], double ray[3], double half_fov)
{
    set_ray(ray, point[0], point[1], 1 - point[0] * point[0] / 4);
    return 1;
}

static void pannini_to_point(const double ray[3], double point[2], double half_fov)
{
    scale_point(point, ray, 2 / (length_of(ray[0], ray[2]) + ray[2]));
}

/* The equisolid chart of half the longitude, stretched to twice the width. */
static double hammer_to_ray(const double point[2], double ray[3], double half_fov)
{
    const double halved[2] = { point[0] / 2, point[1] };

    equisolid_to_ray(halved, ray, half_fov);
    turn_ray(ray, 2 * atan2(ray[0], ray[2]), length_of(ray[0], ray[2]), ray[1]);
    return 1 - squared(halved) / 2;
}

static void hammer_to_point(const double ray[3], double point[2], double half_fov)
{
    double halved[3];

    turn_ray(halved, atan2(ray[0], ray[2]) / 2, length_of(ray[0], ray[2]), ray[1]);
    equisolid_to_point(halved, point, half_fov);
    point[0] *= 2;
}

static double sinusoidal_to_ray(const double point[2], double ray[3], double half_fov)
{
    const double level = cos(point[1]);

    turn_ray(ray, point[0] / level, level, sin(point[1]));
    return level - fabs(point[0]) / M_PI;
}

static void sinusoidal_to_point(const double ray[3], double point[2], double half_fov)
{
    equirect_to_point(ray, point, half_fov);
    point[0] *= cos(point[1]);
}

/* Five faces of a cube: the one ahead at a quarter of the size, and four trapezoids around it. */
static double pyramid_to_ray(const double point[2], double ray[3], double half_fov)
{
    const double ring = fmax(fmax(fabs(point[0]), fabs(point[1])), 0.25);

    set_ray(ray, point[0] / ring, point[1] / ring, (5 - 8 * ring) / 3);
    return 1;
}

static void pyramid_to_point(const double ray[3], double point[2], double half_fov)
{
    const double side = fmax(fmax(fabs(ray[0]), fabs(ray[1])), ray[2]);

    scale_point(point, ray, (5 - 3 * ray[2] / side) / 8 / side);
}

/* Two triangles behind the camera to the left, and two ahead of it to the right. */
static double tetrahedron_to_ray(const double point[2], double ray[3], double half_fov)
{
    const double x = 1 - fabs(point[0]), y = -point[1];

    set_ray(ray, x, y, point[0] < 0 ? fabs(x + y) - 1 : 1 - fabs(x - y));
    return 1;
}

static void tetrahedron_to_point(const double ray[3], double point[2], double half_fov)
{
    const double behind = fabs(ray[0] + ray[1]) - ray[2], ahead = fabs(ray[0] - ray[1]) + ray[2];

    point[0] = behind > ahead ? ray[0] / behind - 1 : 1 - ray[0] / ahead;
    point[1] = -ray[1] / fmax(behind, ahead);
}

/** The half of an octahedron that is behind the camera is folded out to the corners. */
static void fold_corners(double out[2], double x, double y, int is_behind)
{
    out[0] = is_behind ? copysign(1 - fabs(y), x) : x;
    out[1] = is_behind ? copysign(1 - fabs(x), y) : y;
}

static double octahedron_to_ray(const double point[2], double ray[3], double half_fov)
{
    ray[2] = 1 - fabs(point[0]) - fabs(point[1]);
    fold_corners(ray, point[0], point[1], ray[2] < 0);
    return 1;
}

static void octahedron_to_point(const double ray[3], double point[2], double half_fov)
{
    const double sum = fabs(ray[0]) + fabs(ray[1]) + fabs(ray[2]);

    fold_corners(point, ray[0] / sum, ray[1] / sum, ray[2] < 0);
}

const RemapChart ff_remap_charts[REMAP_NB_CHARTS] = {
    [REMAP_CHART_PLANE]         = { plane_to_ray,         plane_to_point,         M_PI_2 },
    [REMAP_CHART_EQUIANGULAR]   = { equiangular_to_ray,   equiangular_to_point,   M_PI_2 },
    [REMAP_CHART_EQUIDISTANT]   = { equidistant_to_ray,   equidistant_to_point,   M_PI },
    [REMAP_CHART_EQUISOLID]     = { equisolid_to_ray,     equisolid_to_point,     M_PI },
    [REMAP_CHART_STEREOGRAPHIC] = { stereographic_to_ray, stereographic_to_point, M_PI },
    [REMAP_CHART_ORTHOGRAPHIC]  = { orthographic_to_ray,  orthographic_to_point,  M_PI_2 },
    [REMAP_CHART_GLOBE]         = { globe_to_ray,         globe_to_point,         M_PI_2 },
    [REMAP_CHART_EQUIRECT]      = { equirect_to_ray,      equirect_to_point,      M_PI, 2 * M_PI },
    [REMAP_CHART_CYLINDER]      = { cylinder_to_ray,      cylinder_to_point,      M_PI, 2 * M_PI },
    [REMAP_CHART_MERCATOR]      = { mercator_to_ray,      mercator_to_point,      M_PI, 2 * M_PI },
    [REMAP_CHART_EQUAL_AREA]    = { equal_area_to_ray,    equal_area_to_point,    M_PI, 2 * M_PI },
    [REMAP_CHART_PANNINI]       = { pannini_to_ray,       pannini_to_point,       M_PI },
    [REMAP_CHART_HAMMER]        = { hammer_to_ray,        hammer_to_point,        M_PI },
    [REMAP_CHART_SINUSOIDAL]    = { sinusoidal_to_ray,    sinusoidal_to_point,    M_PI },
    [REMAP_CHART_PYRAMID]       = { pyramid_to_ray,       pyramid_to_point,       M_PI },
    [REMAP_CHART_TETRAHEDRON]   = { tetrahedron_to_ray,   tetrahedron_to_point,   M_PI },
    [REMAP_CHART_OCTAHEDRON]    = { octahedron_to_ray,    octahedron_to_point,    M_PI },
};
