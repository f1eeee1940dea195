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
#include "libavutil/mathematics.h"

#include "matrix.h"
#include "stereo.h"
#include "view.h"

/* A fisheye's picture may have no edge in a flat view. */
#define MAX_WIDENING 4

/* More than a compiled map can be off by, in pixels. */
#define SLACK (1.0 / 32)

const RemapPlacedFace *ff_remap_find_sheet(const RemapViewfinder *p, double x, double y)
{
    return p->canvas ? ff_remap_canvas_find_sheet(p->canvas, x, y) : NULL;
}

double ff_remap_find_ray(const RemapViewfinder *p, const RemapPlacedFace *sheet, double x, double y, double ray[3])
{
    double within = 1;

    if (sheet) {
        const double cx = (p->canvas->size[0] - 1) / 2.0, cy = (p->canvas->size[1] - 1) / 2.0;

        within = ff_remap_sheet_to_ray(sheet, cx + (x - cx) / p->zoom, cy + (y - cy) / p->zoom, ray);
    } else if (p->is_inverse) {
        if (!ff_remap_lens_find_ray(&p->output_lens, (double[2]){ x, y }, ray))
            within = ray[0] = ray[1] = ray[2] = NAN;
    } else {
        ray[0] = x;
        ray[1] = y;
        ray[2] = 1;
        if (p->bar_axis >= 0) {
            const double out = (ray[p->bar_axis] - p->window) / p->half_window;

            within = 1 - out * out;
        }
    }
    remap_matrix_transform(ray, p->to_ray);
    return within;
}

void ff_remap_project(const RemapViewfinder *p, double x, double y, double pos[2])
{
    double ray[3];

    if (ff_remap_find_ray(p, ff_remap_find_sheet(p, x, y), x, y, ray) > 0)
        ff_remap_lens_to_pixel(&p->lens, ray, pos);
    else
        pos[0] = pos[1] = NAN;
}

static double cosine_between(const double a[3], const double b[3])
{
    const double product = a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

    return av_clipd(product / (remap_vector_length(a) * remap_vector_length(b)), -1, 1);
}

RemapAngles ff_remap_bound_angles(const RemapViewfinder *p, const RemapPlacedFace *sheet, const float center[2], int half)
{
    const RemapAngles any = { .min = 0, .max = M_PI };
    const double *k       = p->output_lens.camera;
    const int is_curved   = sheet || p->is_inverse;
    double middle[3], least = 1, angle, radius;

    /* A sheet may go round several times in a large square, which its corners would not tell. */
    if ((sheet && half > p->zoom * fmin(sheet->scale[0], sheet->scale[1]) / 2) ||
        (p->is_inverse && half > fmin(k[REMAP_FX], k[REMAP_FY]) / 4) ||
        (!(ff_remap_find_ray(p, sheet, center[0], center[1], middle) > 0) && is_curved))
        return any;

    for (int i = 0; i < 4; i++) {
        double corner[3];

        if (!(ff_remap_find_ray(p, sheet, center[0] + (i & 1 ? half : -half),
                                          center[1] + (i & 2 ? half : -half), corner) > 0) && is_curved)
            return any;
        least = fmin(least, cosine_between(middle, corner));
    }

    /* A cone that holds the corners holds the square, if it is convex. On a sheet or through a lens, the sides bulge. */
    radius = least > 0 ? acos(least) * (p->is_inverse ? 1.5 : sheet ? 1.25 : 1) : M_PI;
    angle  = acos(cosine_between(middle, (double[3]){ 0, 0, 1 }));
    return (RemapAngles){ .min = angle - radius, .max = angle + radius };
}

/** Follow m by scaling pixel coordinates, taking the center of one picture to that of another. */
static void rescale(double m[9], const int from[2], const int to[2], double sx, double sy)
{
    remap_matrix_apply(m, (double[9]){ sx, 0,  (to[0] - 1 - sx * (from[0] - 1)) / 2,
                                       0,  sy, (to[1] - 1 - sy * (from[1] - 1)) / 2, 0, 0, 1 });
}

static double radians(double degrees)
{
    return fmod(degrees, 360) * M_PI / 180;
}

void ff_remap_resize_lens(RemapLens *lens, const int size[2])
{
    if (lens->size[0]) {
        const double sx = (double)size[0] / lens->size[0], sy = (double)size[1] / lens->size[1];

        rescale(lens->camera,     lens->size, size, sx, sy);
        rescale(lens->projection, lens->size, size, sx, sy);
    }
    lens->size[0] = size[0];
    lens->size[1] = size[1];
}

/** Find by how much a lens's own view grows along each axis, for a source of some size. */
static void find_view_scales(double scales[2], const RemapLens *lens, const int src[2])
{
    for (int c = 0; c < 2; c++)
        scales[c] = lens->size[0] ? (double)src[c] / lens->size[c] : 1;
    if (lens->view_size[0])
        scales[0] = scales[1] = fmax(scales[0], scales[1]);
}

void ff_remap_find_view_size(int size[2], const RemapLens *lens, const int src[2])
{
    double scales[2];

    find_view_scales(scales, lens, src);
    for (int c = 0; c < 2; c++) {
        const double exact = fmin(lens->view_size[c] * scales[c], 1 << 24);

        /* A size that is scaled is kept even, for the sake of subsampled chroma. */
        size[c] = !lens->view_size[0] ? src[c] : scales[c] == 1 ? exact : 2 * fmax(round(exact / 2), 1);
    }
}

/** Follow the projection matrix, which is for a picture of the size own, by what takes that to the output. */
static void fit_picture(RemapViewfinder *p, const RemapCanvas *canvas, const int own[2], const RemapSizes *s)
{
    const double shown[2] = { own[0] * canvas->pixel_aspect, own[1] };
    const double scale    = (canvas->fit == REMAP_FIT_CROP ? fmax : fmin)(s->dst[0] / shown[0], s->dst[1] / shown[1]);
    double m[9] = { [8] = 1 };

    for (int c = 0; c < 2; c++) {
        const int unit = canvas->unit[c];
        double size    = canvas->fit == REMAP_FIT_STRETCH ? s->dst[c] : shown[c] * scale;
        double start   = (s->dst[c] - size) / 2;

        if (canvas->fit == REMAP_FIT_LETTERBOX) {
            size  = start < 0.25 ? s->dst[c] : av_clipd(round(size / unit) * unit, FFMIN(unit, s->dst[c]), s->dst[c]);
            start = floor((s->dst[c] - size) / 2 / unit) * unit;
        }
        if (canvas->fit == REMAP_FIT_LETTERBOX && size < s->dst[c]) {
            p->bar_axis    = c;
            p->window      = start + (size - 1) / 2;
            p->half_window = size / 2;
        }
        m[4 * c]     = size / own[c];
        m[3 * c + 2] = start + (m[4 * c] - 1) / 2;
    }
    remap_matrix_apply(p->lens.projection, m);
}

static void aim(RemapViewfinder *p, const RemapLens *lens, const RemapCanvas *canvas, const RemapView *view,
                double zoom, const RemapSizes *s)
{
    const enum RemapCanvasType type = canvas ? canvas->type : REMAP_CANVAS_LENS;
    const int *calibrated = lens->size[0] ? lens->size : s->src;
    const int *viewed     = lens->view_size[0] ? lens->view_size : calibrated;
    double unrectify[9], scales[2], fit;
    int own[2];

    find_view_scales(scales, lens, s->src);
    ff_remap_find_view_size(own, lens, s->src);
    fit = FFMIN((double)s->dst[0] / own[0], (double)s->dst[1] / own[1]);

    p->lens   = *lens;
    p->canvas = type == REMAP_CANVAS_SHEETS ? canvas : NULL;
    p->zoom   = zoom;
    p->bar_axis   = -1;
    p->is_inverse = 0;
    rescale(p->lens.camera, calibrated, s->src, (double)s->src[0] / calibrated[0], (double)s->src[1] / calibrated[1]);

    if (type == REMAP_CANVAS_SHEETS) {
        remap_matrix_identity(p->to_ray);
    } else {
        if (type != REMAP_CANVAS_LENS) {
            remap_matrix_invert(p->lens.projection, canvas->matrix);
        } else if (canvas && canvas->fit) {
            rescale(p->lens.projection, viewed, own, scales[0], scales[1]);
            fit_picture(p, canvas, own, s);
        } else {
            rescale(p->lens.projection, viewed, s->dst, scales[0] * fit, scales[1] * fit);
        }
        rescale(p->lens.projection, s->dst, s->dst, zoom, zoom);
        remap_matrix_invert(p->to_ray, p->lens.projection);
    }
    remap_matrix_rotate(p->to_ray, 2, radians(view->roll));
    remap_matrix_rotate(p->to_ray, 0, radians(view->pitch));
    remap_matrix_rotate(p->to_ray, 1, radians(view->yaw));
    remap_matrix_rotate_about(p->to_ray, view->rotation + 1,
                              2 * atan2(remap_vector_length(view->rotation + 1), view->rotation[0]));
    if (type == REMAP_CANVAS_CORNERS)
        return;
    if (canvas)
        remap_matrix_rotate(p->to_ray, 0, canvas->tilt);
    remap_matrix_invert(unrectify, lens->rectification);
    remap_matrix_apply(p->to_ray, unrectify);
}

/** Whether a point of the output, once that is widened by t, is at least this far within the source. */
static int is_within(const RemapViewfinder *p, const RemapSizes *s, const double point[2], double t,
                     const double rim[2])
{
    const double cx = (s->dst[0] - 1) / 2.0, cy = (s->dst[1] - 1) / 2.0;
    double pos[2];

    ff_remap_project(p, cx + (point[0] - cx) * t, cy + (point[1] - cy) * t, pos);
    return pos[0] >= rim[0] && pos[0] <= s->src[0] - 1 - rim[0] &&
           pos[1] >= rim[1] && pos[1] <= s->src[1] - 1 - rim[1];
}

/** How far the output can be widened before that no longer holds. */
static double reach(const RemapViewfinder *p, const RemapSizes *s, const double point[2], const double rim[2])
{
    double t = 0;

    for (double step = 1 / 16.0; step > 1e-5 && t < MAX_WIDENING; ) {
        if (is_within(p, s, point, t + step, rim))
            t += step;
        else
            step /= 2;
    }
    return t;
}

/**
 * @param inner lowered to the widening that leaves no pixel unmapped
 * @param outer raised to the one that loses none; NULL if it is not needed
 */
static void measure(const RemapViewfinder *p, const RemapSizes *s, double *inner, double *outer)
{
    const double rim[2] = { s->rim[0] + SLACK, s->rim[1] + SLACK }, no_rim[2] = { 0 };
    const int steps = 128, count = 4 * (steps + 1);

    /* In this scattered order, few points go beyond the earlier ones and have to be searched. */
    for (int n = 0; n < count; n++) {
        const int i = n * 197 % count, side = i / (steps + 1);
        const double along = (double)(i % (steps + 1)) / steps, across = side & 1;
        const double point[2] = { (side & 2 ? along : across) * (s->dst[0] - 1),
                                  (side & 2 ? across : along) * (s->dst[1] - 1) };

        if (!n || (*inner > 0 && !is_within(p, s, point, *inner, rim)))
            *inner = fmin(*inner, reach(p, s, point, rim));
        if (outer && *inner > 0 && *outer < MAX_WIDENING && (!n || is_within(p, s, point, *outer, no_rim)))
            *outer = fmax(*outer, reach(p, s, point, no_rim));
    }
}

int ff_remap_viewfinder_init(RemapViewfinder *p, const RemapCameras *cameras, const RemapCanvas *canvas,
                             const RemapView *view, const RemapSizes *sizes)
{
    RemapCameras c   = *cameras;
    RemapSizes shown = *sizes;
    double inner = MAX_WIDENING, outer = 0, zoom = view->zoom;

    if (c.has_pose)
        ff_remap_stereo_rectify(&c, c.lenses[0].size[0] ? c.lenses[0].size : sizes->src);

    if (view->alpha >= 0) {
        /* The rows of a pair match only if both cameras zoom alike. */
        for (int i = 0; i < c.nb_lenses; i++) {
            aim(p, &c.lenses[i], canvas, view, 1, sizes);
            /* Bars are not pixels that alpha has to crop away. */
            if (p->bar_axis >= 0) {
                double shift[9] = { 1, 0, 0, 0, 1, 0, 0, 0, 1 }, to_ray[9];

                shown.dst[p->bar_axis]     = 2 * p->half_window;
                shift[3 * p->bar_axis + 2] = p->window + 0.5 - p->half_window;
                memcpy(to_ray, p->to_ray, sizeof(to_ray));
                memcpy(p->to_ray, shift, sizeof(shift));
                remap_matrix_apply(p->to_ray, to_ray);
                p->bar_axis = -1;
            }
            measure(p, &shown, &inner, view->alpha ? &outer : NULL);
        }
        if (inner > 0)
            zoom /= inner + view->alpha * (outer - inner);
    }
    aim(p, &c.lenses[c.index], canvas, view, zoom, sizes);
    return inner > 0;
}

void ff_remap_viewfinder_invert(RemapViewfinder *p, const int size[2], int rim)
{
    /* Any focal length gives the same positions. */
    const double focal = FFMAX(size[0], size[1]);
    double forward[9], from_pixel[9];

    p->is_inverse  = 1;
    p->bar_axis    = -1;
    p->output_lens = p->lens;
    p->lens        = (RemapLens){
        .camera       = { focal, 0, (size[0] - 1) / 2.0, 0, focal, (size[1] - 1) / 2.0, 0, 0, 1 },
        .chart        = &ff_remap_charts[REMAP_CHART_PLANE],
        .max_angle    = M_PI_2,
        .useful_angle = rim < 0 ? 0 : atan(hypot(size[0] / 2.0 + rim, size[1] / 2.0 + rim) / focal),
    };

    memcpy(forward, p->to_ray, sizeof(forward));
    remap_matrix_invert(p->to_ray, forward);
    remap_matrix_invert(from_pixel, p->lens.camera);
    remap_matrix_apply(p->to_ray, from_pixel);
}
