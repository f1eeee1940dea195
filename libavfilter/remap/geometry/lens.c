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

#include "lens.h"
#include "matrix.h"

#define DEGREE (M_PI / 180)

/** Whether the radius is growing at an angle, and has grown since an earlier one. */
static int grows(const RemapLens *lens, const double direction[2], double earlier, double angle)
{
    const RemapLensModel *model = &ff_remap_lens_models[lens->model];
    const double r = model->radius(lens, direction, angle);

    return r > model->radius(lens, direction, earlier) &&
           model->radius(lens, direction, angle + 1e-7) > r;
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

static double find_max_radius(const RemapLens *lens)
{
    const RemapLensModel *model = &ff_remap_lens_models[lens->model];
    const int nb_directions     = model->is_round ? 1 : 64;
    const double sine = sin(lens->max_angle), cosine = cos(lens->max_angle);
    double radius = 0;

    for (int i = 0; i < nb_directions; i++) {
        const double around = 2 * M_PI * i / nb_directions;
        double point[2];

        model->to_point(lens, (double[3]){ sine * cos(around), sine * sin(around), cosine }, point);
        if (isnan(point[0]))
            return 0;
        radius = fmax(radius, hypot(point[0], point[1]));
    }
    /* Some more for what lies between two directions. */
    return radius * 1.001;
}

void ff_remap_lens_prepare(RemapLens *lens)
{
    const RemapLensModel *model = &ff_remap_lens_models[lens->model];
    /* Tangential terms make a lens fold sooner on one side. */
    const int nb_directions = model->is_round ? 1 : 16;

    lens->max_angle = fmin(model->max_angle, lens->known_angle > 0 ? lens->known_angle : INFINITY);
    if (model->prepare)
        model->prepare(lens);

    for (int i = 0; i < nb_directions; i++) {
        const double around = 2 * M_PI * i / nb_directions;

        lens->max_angle = find_fold(lens, (double[2]){ cos(around), sin(around) }, lens->max_angle);
    }
    lens->min_cosine = cos(lens->max_angle);
    lens->max_radius = find_max_radius(lens);
}

double ff_remap_lens_extrapolate(const RemapLens *lens, const double ray[3], double pixel[2])
{
    const double *k = lens->camera, length = remap_vector_length(ray);
    double point[2];

    if (lens->chart)
        lens->chart->to_point(ray, point, lens->half_fov);
    else
        ff_remap_lens_models[lens->model].to_point(lens, ray, point);
    pixel[0] = k[REMAP_FX] * point[0] + k[REMAP_SKEW] * point[1] + k[REMAP_CX];
    pixel[1] = k[REMAP_FY] * point[1] + k[REMAP_CY];

    if (lens->max_sine) {
        const double y = ray[1] - lens->mid_sine * length;

        return lens->max_sine * lens->max_sine - y * y / (length * length);
    }
    return ray[2] / length - lens->min_cosine;
}

void ff_remap_lens_to_pixel(const RemapLens *lens, const double ray[3], double pixel[2])
{
    if (!(ff_remap_lens_extrapolate(lens, ray, pixel) > 0))
        pixel[0] = pixel[1] = NAN;
}

double ff_remap_lens_seen_angle(const RemapLens *lens, const int size[2], int rim)
{
    const RemapLensModel *model = &ff_remap_lens_models[lens->model];
    const int nb_directions     = model->is_round ? 1 : 16;
    const double *k             = lens->camera;
    /* The point of the farthest corner, and some more for what lies between two directions. */
    const double y     = (fmax(k[REMAP_CY], size[1] - k[REMAP_CY]) + rim) / fabs(k[REMAP_FY]);
    const double x     = (fmax(k[REMAP_CX], size[0] - k[REMAP_CX]) + rim +
                          fabs(k[REMAP_SKEW]) * y) / fabs(k[REMAP_FX]);
    const double limit = 1.1 * (x * x + y * y);
    double directions[16][2];

    for (int i = 0; i < nb_directions; i++) {
        directions[i][0] = cos(2 * M_PI * i / nb_directions);
        directions[i][1] = sin(2 * M_PI * i / nb_directions);
    }

    /* A bisection could be misled by a pole. See find_fold(). */
    for (double angle = lens->max_angle; angle > 0; angle -= 2 * DEGREE) {
        const double sine = sin(angle), cosine = cos(angle);

        for (int i = 0; i < nb_directions; i++) {
            const double ray[3] = { directions[i][0] * sine, directions[i][1] * sine, cosine };
            double point[2];

            model->to_point(lens, ray, point);
            if (point[0] * point[0] + point[1] * point[1] < limit)
                return fmin(angle + 4 * DEGREE, lens->max_angle);
        }
    }
    return fmin(4 * DEGREE, lens->max_angle);
}

void ff_remap_lens_estimate_ray(const RemapLens *lens, const double pixel[2], double ray[3])
{
    const double point[2] = { (pixel[0] - lens->camera[REMAP_CX]) / lens->camera[REMAP_FX],
                              (pixel[1] - lens->camera[REMAP_CY]) / lens->camera[REMAP_FY] };

    if (lens->chart)
        lens->chart->to_ray(point, ray, lens->half_fov);
    else
        ff_remap_lens_models[lens->model].to_ray(lens, point, ray);
}

/**
 * A guess at a ray. Its lean points from the axis towards the ray, and is as long as the
 * tangent of half the angle between them. Every ray but the one straight back has one.
 */
typedef struct Guess {
    double lean[2], ray[3];
    double miss[2];     ///< from the pixel that is wanted to the ray's
    double distance;    ///< the length of that, or NaN where the model is not valid
} Guess;

static Guess try_lean(const RemapLens *lens, const double pixel[2], double x, double y)
{
    Guess g = { .lean = { x, y }, .ray = { 2 * x, 2 * y, 1 - x * x - y * y } };
    const int is_valid = ff_remap_lens_extrapolate(lens, g.ray, g.miss) > 0;

    g.miss[0] -= pixel[0];
    g.miss[1] -= pixel[1];
    g.distance = is_valid ? sqrt(g.miss[0] * g.miss[0] + g.miss[1] * g.miss[1]) : NAN;
    return g;
}

/**
 * Take a step of Newton's method, or as much of it as comes closer.
 *
 * @return 0 if none does
 */
static int improve_guess(Guess *g, const RemapLens *lens, const double pixel[2])
{
    const double h = 1e-8;
    const Guess right = try_lean(lens, pixel, g->lean[0] + h, g->lean[1]);
    const Guess below = try_lean(lens, pixel, g->lean[0], g->lean[1] + h);
    const double by_x[2] = { (right.miss[0] - g->miss[0]) / h, (right.miss[1] - g->miss[1]) / h };
    const double by_y[2] = { (below.miss[0] - g->miss[0]) / h, (below.miss[1] - g->miss[1]) / h };
    const double determinant = by_x[0] * by_y[1] - by_y[0] * by_x[1];
    const double step[2] = { (by_y[0] * g->miss[1] - by_y[1] * g->miss[0]) / determinant,
                             (by_x[1] * g->miss[0] - by_x[0] * g->miss[1]) / determinant };

    for (double t = 1; t > 1e-4; t /= 2) {
        const Guess next = try_lean(lens, pixel, g->lean[0] + t * step[0],
                                                 g->lean[1] + t * step[1]);

        if (next.distance < g->distance) {
            *g = next;
            return 1;
        }
    }
    return 0;
}

int ff_remap_lens_find_ray(const RemapLens *lens, const double pixel[2], double ray[3])
{
    const double *k = lens->camera;
    const double y  = (pixel[1] - k[REMAP_CY]) / k[REMAP_FY];
    const double x  = (pixel[0] - k[REMAP_CX] - k[REMAP_SKEW] * y) / k[REMAP_FX];
    double found[2], scale;
    Guess guess;

    if (lens->max_radius && x * x + y * y > lens->max_radius * lens->max_radius)
        return 0;

    ff_remap_lens_estimate_ray(lens, (double[2]){ pixel[0] - k[REMAP_SKEW] * y, pixel[1] }, ray);
    if (lens->chart) {
        ff_remap_lens_to_pixel(lens, ray, found);
        return hypot(found[0] - pixel[0], found[1] - pixel[1]) < 0.01;
    }

    scale = 1 / (remap_vector_length(ray) + ray[2]);
    guess = try_lean(lens, pixel, ray[0] * scale, ray[1] * scale);
    if (isnan(guess.distance))
        guess = try_lean(lens, pixel, 0, 0);
    for (int round = 0; round < 50 && guess.distance > 1e-7; round++)
        if (!improve_guess(&guess, lens, pixel))
            break;

    memcpy(ray, guess.ray, sizeof(guess.ray));
    return guess.distance < 0.01;
}
