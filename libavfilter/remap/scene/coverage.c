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

#include "libavutil/common.h"
#include "libavutil/mathematics.h"

#include "libavfilter/remap/geometry/matrix.h"

#include "coverage.h"

#define FULL_TURN (2 * M_PI)

/* A camera's picture is divided into so many squares each way, to find its edge. */
#define SIDE 48
/* So many points of a view are tried, to find the largest rectangle in which all is seen. */
#define COLUMNS 384
#define ROWS    128

/* A view ends 60 degrees above and below the horizon, where these charts stretch too much. */
#define MAX_HEIGHT 1.73
/* As for one lens. */
#define MAX_WIDENING 4

typedef struct Coverage {
    const RemapPlacedCamera *cameras;
    int nb_cameras;
    const RemapChart *chart;
} Coverage;

static int sees_ray(const Coverage *c, const double ray[3])
{
    double pixel[2];

    for (int i = 0; i < c->nb_cameras; i++)
        if (ff_remap_find_depth(pixel, &c->cameras[i], ray) > 0)
            return 1;
    return 0;
}

/** @return whether the camera shows a pixel, and if so set its ray in the rig */
static int find_rig_ray(double ray[3], const RemapPlacedCamera *camera, const double pixel[2])
{
    if (!(remap_outline_depth(&camera->outline, pixel[0], pixel[1]) >= 0) ||
        !ff_remap_lens_find_ray(&camera->lens, pixel, ray))
        return 0;
    remap_matrix_transform(ray, camera->lens.rectification);
    return 1;
}

/** Find the last ray that a camera has on the way from a pixel that it shows to another. */
static void find_last_ray(double ray[3], const RemapPlacedCamera *camera, const double from[2],
                          const double to[2])
{
    double part = 0;

    for (double step = 0.5; step > 1.0 / 512; step /= 2) {
        const double pixel[2] = { from[0] + (to[0] - from[0]) * (part + step),
                                  from[1] + (to[1] - from[1]) * (part + step) };
        double found[3];

        if (find_rig_ray(found, camera, pixel)) {
            memcpy(ray, found, sizeof(found));
            part += step;
        }
    }
}

/** @param middle a longitude, near which those of a chart that repeats are kept */
static void add_ray(RemapEdges *edges, const RemapChart *chart, const double ray[3], double middle)
{
    double point[2];

    chart->to_point(ray, point, 0);
    if (chart->period)
        point[0] = middle + remainder(point[0] - middle, FULL_TURN);
    for (int c = 0; c < 2; c++) {
        /* What has no point lies behind the view. */
        edges->min[c] = isnan(point[c]) ? -INFINITY : fmin(edges->min[c], point[c]);
        edges->max[c] = isnan(point[c]) ?  INFINITY : fmax(edges->max[c], point[c]);
    }
}

/** The least is above the most if the camera shows nothing. */
static RemapEdges bound_camera(const RemapPlacedCamera *camera, const RemapChart *chart)
{
    const double *pose    = camera->lens.rectification;
    const double middle   = atan2(pose[2], pose[8]);
    const double steps[2] = { (double)camera->size[0] / SIDE, (double)camera->size[1] / SIDE };
    RemapEdges edges      = { { INFINITY, INFINITY }, { -INFINITY, -INFINITY } };

    for (int i = 0; i < (SIDE + 1) * (SIDE + 1); i++) {
        const int index[2]    = { i % (SIDE + 1), i / (SIDE + 1) };
        const double pixel[2] = { index[0] * steps[0] - 0.5, index[1] * steps[1] - 0.5 };
        double ray[3];

        if (!find_rig_ray(ray, camera, pixel))
            continue;
        add_ray(&edges, chart, ray, middle);

        /* A circle or a mask may end the picture before the next point. */
        for (int side = 0; side < 4; side++) {
            const int c = side / 2, sign = side % 2 ? 1 : -1;
            double next[2] = { pixel[0], pixel[1] }, last[3] = { ray[0], ray[1], ray[2] };

            next[c] += sign * steps[c];
            if (index[c] + sign < 0 || index[c] + sign > SIDE ||
                remap_outline_depth(&camera->outline, next[0], next[1]) >= 0)
                continue;
            find_last_ray(last, camera, pixel, next);
            add_ray(&edges, chart, last, middle);
        }
    }
    return edges;
}

/** Let the edges be the shortest arc of longitudes that holds all the cameras' bounds. */
static void find_arc(RemapEdges *edges, const RemapEdges *bounds, int count)
{
    /* A smaller gap may only lie between the points that were tried. */
    double shortest = 0.97 * FULL_TURN;

    edges->min[0] = -M_PI;
    edges->max[0] =  M_PI;
    for (const RemapEdges *first = bounds; first < bounds + count; first++) {
        double length = 0;

        for (const RemapEdges *b = bounds; b < bounds + count; b++) {
            const double offset = remainder(b->min[0] - first->min[0], FULL_TURN);

            length = fmax(length, offset + (offset < 0) * FULL_TURN + b->max[0] - b->min[0]);
        }
        if (length < shortest) {
            shortest      = length;
            edges->min[0] = first->min[0];
            edges->max[0] = first->min[0] + length;
        }
    }
}

/** @return whether any camera shows anything */
static int find_outer(RemapEdges *edges, const Coverage *coverage)
{
    RemapEdges bounds[REMAP_MAX_LAYERS] = { 0 };
    int count = 0;

    for (int i = 0; i < coverage->nb_cameras; i++) {
        bounds[count] = bound_camera(&coverage->cameras[i], coverage->chart);
        count        += bounds[count].min[0] < bounds[count].max[0];
    }

    *edges = bounds[0];
    for (int i = 1; i < count; i++) {
        for (int c = 0; c < 2; c++) {
            edges->min[c] = fmin(edges->min[c], bounds[i].min[c]);
            edges->max[c] = fmax(edges->max[c], bounds[i].max[c]);
        }
    }
    if (coverage->chart->period)
        find_arc(edges, bounds, count);
    edges->min[1] = fmax(edges->min[1], -MAX_HEIGHT);
    edges->max[1] = fmin(edges->max[1],  MAX_HEIGHT);
    return count && edges->min[1] < edges->max[1];
}

static int is_ring(const RemapEdges *edges, const RemapChart *chart)
{
    return chart->period && edges->max[0] - edges->min[0] >= FULL_TURN;
}

/** Find one coordinate of the points that are tried. */
static double place_point(const RemapEdges *outer, int c, double index)
{
    return outer->min[c] + (outer->max[c] - outer->min[c]) * (index + 0.5) / (c ? ROWS : COLUMNS);
}

/** Find the largest rectangle in which all is seen. One that goes all round is preferred. */
static RemapEdges find_inner(const RemapEdges *outer, const Coverage *coverage)
{
    int heights[COLUMNS] = { 0 };   /* how many points are seen, from the present row upwards */
    RemapEdges inner     = *outer;
    int best             = 0;

    for (int y = 0; y < ROWS; y++) {
        for (int x = 0; x < COLUMNS; x++) {
            const double point[2] = { place_point(outer, 0, x), place_point(outer, 1, y) };
            double ray[3];

            coverage->chart->to_ray(point, ray, 0);
            heights[x] = sees_ray(coverage, ray) ? heights[x] + 1 : 0;
        }

        for (int left = 0; left < COLUMNS; left++) {
            int height = ROWS;

            /* It is no use to start within a stretch that is as high. */
            if (left && heights[left - 1] >= heights[left])
                continue;
            for (int right = left; right < COLUMNS && heights[right] > 3; right++) {
                const int is_round = right - left == COLUMNS - 1 && is_ring(outer, coverage->chart);
                int score;

                height = FFMIN(height, heights[right]);
                score  = (right - left) * (height - 1) + is_round * COLUMNS * ROWS;
                if (score <= best)
                    continue;
                /* A ring cannot be zoomed to hide a notch that lies between the points. */
                best         = score;
                inner.min[0] = is_round ? outer->min[0] : place_point(outer, 0, left);
                inner.max[0] = is_round ? outer->max[0] : place_point(outer, 0, right);
                inner.min[1] = place_point(outer, 1, y - (height - 1) + is_round);
                inner.max[1] = place_point(outer, 1, y - is_round);
            }
        }
    }
    return inner;
}

int ff_remap_find_rig_view(RemapEdges *edges, const RemapPlacedCamera *cameras, int nb_cameras,
                           enum RemapChartType chart, double alpha)
{
    /* How far a view may reach to each side. That is 60 degrees, 100 degrees, and all round. */
    static const double reaches[REMAP_NB_CHARTS] = {
        [REMAP_CHART_PLANE]    = 1.73,
        [REMAP_CHART_PANNINI]  = 2.38,
        [REMAP_CHART_CYLINDER] = INFINITY,
    };
    const Coverage coverage = { cameras, nb_cameras, &ff_remap_charts[chart] };
    RemapEdges inner;

    if (!reaches[chart] || !find_outer(edges, &coverage) ||
        fmax(-edges->min[0], edges->max[0]) > reaches[chart])
        return 0;
    if (is_ring(edges, coverage.chart) && edges->max[1] - edges->min[1] == 2 * MAX_HEIGHT)
        return 0;
    if (alpha == 1)
        return 1;

    inner = find_inner(edges, &coverage);
    for (int c = 0; c < 2; c++) {
        edges->min[c] = inner.min[c] + alpha * (edges->min[c] - inner.min[c]);
        edges->max[c] = inner.max[c] + alpha * (edges->max[c] - inner.max[c]);
    }
    return 1;
}

/** A view that is widened about its middle. */
typedef struct Widener {
    Coverage coverage;
    const RemapViewfinder *v;
    double middle[2];
    double most;
} Widener;

/** Whether a point of the output is seen, once that is widened by t. */
static int sees_point(const Widener *w, const double point[2], double t)
{
    const RemapPlacedFace *face = w->v->canvas ? w->v->canvas->faces : NULL;
    double ray[3];

    if (!(ff_remap_find_ray(w->v, face, w->middle[0] + (point[0] - w->middle[0]) * t,
                            w->middle[1] + (point[1] - w->middle[1]) * t, ray) > 0))
        return 0;
    remap_matrix_transform(ray, w->v->lens.rectification);
    return sees_ray(&w->coverage, ray);
}

/** Widen from t on, for as long as a point is seen. */
static double widen(const Widener *w, const double point[2], double t, double most)
{
    for (double step = 1.0 / 32; step > 1e-5 && t < most; ) {
        if (sees_point(w, point, t + step))
            t += step;
        else
            step /= 2;
    }
    return fmin(t, most);
}

double ff_remap_find_widening(const RemapPlacedCamera *cameras, int nb_cameras,
                              const RemapViewfinder *v, const RemapEdges *shown, double alpha)
{
    const double size[2] = { shown->max[0] - shown->min[0], shown->max[1] - shown->min[1] };
    /* Where two cameras meet, the edge has a notch. So it is tried at about every pixel. */
    const int steps = FFMAX(size[0], size[1]), count = 4 * steps;
    Widener w       = { { cameras, nb_cameras }, v, .most = MAX_WIDENING };
    double inner, outer = 0;

    for (int c = 0; c < 2; c++)
        w.middle[c] = (shown->min[c] + shown->max[c]) / 2;
    if (v->canvas && v->canvas->faces->chart->period)
        w.most = fmin(w.most, FULL_TURN * v->canvas->faces->scale[0] / size[0]);
    if (!sees_point(&w, w.middle, 0))
        return 0;

    inner = w.most;
    for (int n = 0; n < count; n++) {
        /* In this scattered order, few points go beyond the earlier ones and are searched. */
        const int i = n * INT64_C(1000003) % count, side = i / steps;
        const double along = (double)(i % steps + (side == 1 || side == 2)) / steps;
        const double point[2] = { shown->min[0] + size[0] * (side & 2 ? along : side & 1),
                                  shown->min[1] + size[1] * (side & 2 ? side & 1 : along) };

        if (!n || !sees_point(&w, point, inner))
            inner = widen(&w, point, 0, inner);
        if (alpha && outer < w.most && sees_point(&w, point, outer))
            outer = widen(&w, point, outer, w.most);
    }
    return inner + alpha * (outer - inner);
}
