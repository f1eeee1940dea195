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
#include "view.h"

/* A fisheye's picture may have no edge in a flat view. */
#define MAX_WIDENING 4

/* More than a compiled map can be off by, in pixels. */
#define SLACK (1.0 / 32)

void ff_remap_canvas_init(RemapCanvas *canvas, const RemapProjection *projection,
                          const int size[2], double fov)
{
    const enum RemapProjectionType type = projection - ff_remap_projections;
    RemapPlacedFace *face = canvas->faces;

    *canvas = (RemapCanvas){
        .type     = type == REMAP_PROJECTION_FLAT ? REMAP_CANVAS_FLAT : REMAP_CANVAS_FACES,
        .size     = { size[0], size[1] },
        .nb_faces = projection->nb_faces,
    };
    for (int i = 0; i < projection->nb_faces; i++) {
        ff_remap_place_face(&canvas->faces[i], projection, i, size, fov);
        /* The corners of a cap are not needed, but taps at its rim reach into them. */
        canvas->faces[i].radius = 0;
    }

    if (type == REMAP_PROJECTION_FLAT) {
        const double camera[9] = REMAP_CAMERA_MATRIX(face->scale[0],  face->scale[1],
                                                     face->center[0], face->center[1]);

        remap_matrix_invert(canvas->matrix, camera);
    }
    if (type == REMAP_PROJECTION_FISHEYE || type == REMAP_PROJECTION_EQUISOLID)
        face->radius = size[0] / 2.0 / face->scale[0];
}

int ff_remap_canvas_init_corners(RemapCanvas *canvas, const double rays[4][3], const int size[2])
{
    double three[9], inverse[9], shares[3];

    /* A plane's bottom right is its top right and bottom left, less its top left. So scale
     * those three rays until they add up like that. */
    for (int c = 0; c < 3; c++) {
        three[3 * c]     = -rays[0][c];
        three[3 * c + 1] =  rays[1][c];
        three[3 * c + 2] =  rays[3][c];
    }
    remap_matrix_invert(inverse, three);
    memcpy(shares, rays[2], sizeof(shares));
    remap_matrix_transform(shares, inverse);

    *canvas = (RemapCanvas){ .type = REMAP_CANVAS_CORNERS, .size = { size[0], size[1] } };
    for (int c = 0; c < 3; c++) {
        const double origin = shares[0] * rays[0][c];

        if (!(shares[c] > 1e-6 && shares[c] < 1e6))
            return 0;
        canvas->matrix[3 * c]     = (shares[1] * rays[1][c] - origin) / FFMAX(size[0] - 1, 1);
        canvas->matrix[3 * c + 1] = (shares[2] * rays[3][c] - origin) / FFMAX(size[1] - 1, 1);
        canvas->matrix[3 * c + 2] = origin;
    }
    return 1;
}

void ff_remap_canvas_shift(RemapCanvas *canvas, double latitude, double y)
{
    RemapPlacedFace *face = canvas->faces;
    double point[2];

    face->chart->to_point((double[3]){ 0, sin(latitude), cos(latitude) }, point, face->half_fov);
    face->scale[1]  = face->scale[0];
    face->center[1] = y - face->scale[1] * point[1];
}

const RemapPlacedFace *ff_remap_find_face(const RemapViewfinder *v, double x, double y)
{
    const RemapPlacedFace *face;

    if (!v->canvas)
        return NULL;
    x = av_clipd(x * v->box.scale[0] + v->box.offset[0], 0, v->canvas->size[0] - 1);
    y = av_clipd(y * v->box.scale[1] + v->box.offset[1], 0, v->canvas->size[1] - 1);
    for (face = v->canvas->faces; face < v->canvas->faces + v->canvas->nb_faces - 1; face++)
        if (x >= face->min[0] && y >= face->min[1] && x < face->max[0] && y < face->max[1])
            break;
    return face;
}

/** Positive up to half from the middle. It is smooth, and never too steep for a mesh to fit. */
static double within_span(double x, double middle, double half)
{
    return (half * half - (x - middle) * (x - middle)) / FFMAX(half * half, 256 * 256);
}

/** As ff_remap_find_ray(), for a pixel of the canvas. */
static double find_canvas_ray(const RemapViewfinder *v, const RemapPlacedFace *face,
                              double x, double y, double ray[3])
{
    double within = 1;

    if (face) {
        const double cx = (v->canvas->size[0] - 1) / 2.0, cy = (v->canvas->size[1] - 1) / 2.0;

        within = ff_remap_face_to_ray(face, cx + (x - cx) / v->zoom, cy + (y - cy) / v->zoom, ray);
    } else if (v->is_inverse) {
        if (!ff_remap_lens_find_ray(&v->output_lens, (double[2]){ x, y }, ray))
            within = ray[0] = ray[1] = ray[2] = NAN;
    } else {
        ray[0] = x;
        ray[1] = y;
        ray[2] = 1;
        if (v->bar_axis >= 0)
            within = within_span(ray[v->bar_axis], v->window, v->half_window);
    }
    remap_matrix_transform(ray, v->to_ray);
    return within;
}

double ff_remap_find_ray(const RemapViewfinder *v, const RemapPlacedFace *face, double x, double y,
                         double ray[3])
{
    const RemapCutout *box = &v->box;

    return find_canvas_ray(v, face, x * box->scale[0] + box->offset[0],
                                    y * box->scale[1] + box->offset[1], ray);
}

void ff_remap_limit_cutout(RemapCutout *box, int axis, double start, double end)
{
    box->first[axis] = av_clipd(floor(start) + 1, -REMAP_ENDLESS, REMAP_ENDLESS);
    box->last[axis]  = av_clipd(ceil(end) - 1,    -REMAP_ENDLESS, REMAP_ENDLESS);
}

static int is_shown(const RemapCutout *box, int axis, double place)
{
    return place > box->first[axis] - 0.5 && place < box->last[axis] + 0.5;
}

void ff_remap_project(const RemapViewfinder *v, double x, double y, double pos[2])
{
    double ray[3];

    if (is_shown(&v->box, 0, x) && is_shown(&v->box, 1, y) &&
        ff_remap_find_ray(v, ff_remap_find_face(v, x, y), x, y, ray) > 0)
        ff_remap_lens_to_pixel(&v->lens, ray, pos);
    else
        pos[0] = pos[1] = NAN;
}

static double cosine_between(const double a[3], const double b[3])
{
    const double product = a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

    return av_clipd(product / (remap_vector_length(a) * remap_vector_length(b)), -1, 1);
}

RemapAngles ff_remap_bound_angles(const RemapViewfinder *v, const RemapPlacedFace *face,
                                  const float center[2], const int half[2])
{
    const RemapAngles any = { .min = 0, .max = M_PI };
    const double *k       = v->output_lens.camera;
    const int is_curved   = face || v->is_inverse;
    const double reach    = FFMAX(half[0] * v->box.scale[0], half[1] * v->box.scale[1]);
    double middle[3], least = 1, within, angle, radius;

    /* A face may go round several times in a large rectangle, which its corners would not tell. */
    if ((face && reach > v->zoom * fmin(face->scale[0], face->scale[1]) / 2) ||
        (v->is_inverse && FFMAX(half[0], half[1]) > fmin(k[REMAP_FX], k[REMAP_FY]) / 4))
        return any;
    within = ff_remap_find_ray(v, face, center[0], center[1], middle);
    if (is_curved && !(within > 0))
        return any;

    for (int i = 0; i < 4; i++) {
        double corner[3];

        within = ff_remap_find_ray(v, face, center[0] + (i & 1 ? half[0] : -half[0]),
                                            center[1] + (i & 2 ? half[1] : -half[1]), corner);
        if (is_curved && !(within > 0))
            return any;
        least = fmin(least, cosine_between(middle, corner));
    }

    /* A cone that holds the corners holds it all. On a face or through a lens, sides bulge. */
    radius = least > 0 ? acos(least) * (v->is_inverse ? 1.5 : face ? 1.25 : 1) : M_PI;
    angle  = acos(cosine_between(middle, (double[3]){ 0, 0, 1 }));
    return (RemapAngles){ .min = angle - radius, .max = angle + radius };
}

/** Follow m by scaling pixel coordinates, taking the center of one picture to that of another. */
static void rescale(double m[9], const int from[2], const int to[2], double sx, double sy)
{
    const double cx = (to[0] - 1 - sx * (from[0] - 1)) / 2;
    const double cy = (to[1] - 1 - sy * (from[1] - 1)) / 2;

    remap_matrix_apply(m, (double[9])REMAP_CAMERA_MATRIX(sx, sy, cx, cy));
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
        size[c] = !lens->view_size[0] ? src[c] :
                  scales[c] == 1      ? exact  : 2 * fmax(round(exact / 2), 1);
    }
}

double ff_remap_round_letterbox(double *size, int total, int unit)
{
    /* A half goes to the even size, as with Python's round(), which Ultralytics uses. */
    *size = total - *size < 0.5 ? total : FFMIN(fmax(rint(*size / unit), 1) * unit, total);
    return floor((total - *size) / 2 / unit) * unit;
}

/** Follow the projection matrix, which is for a picture of the size own, by what fits that in. */
static void fit_picture(RemapViewfinder *v, const RemapCanvas *canvas, const int own[2],
                        const int dst[2], double zoom)
{
    const double shown[2] = { own[0] * canvas->pixel_aspect, own[1] };
    const double sx       = dst[0] / shown[0], sy = dst[1] / shown[1];
    const double scale    = canvas->fit == REMAP_FIT_CROP ? fmax(sx, sy) : fmin(sx, sy);
    double m[9] = { [8] = 1 };

    for (int c = 0; c < 2; c++) {
        double size  = canvas->fit == REMAP_FIT_STRETCH ? dst[c] : shown[c] * scale * zoom;
        double start = (dst[c] - size) / 2;

        /* As torchvision's Resize and CenterCrop do it. */
        if (canvas->fit == REMAP_FIT_CROP && canvas->is_resized) {
            size  = floor(size + 1e-6);
            start = -rint((size - dst[c]) / 2);
        }
        if (canvas->fit == REMAP_FIT_LETTERBOX) {
            start = ff_remap_round_letterbox(&size, dst[c], canvas->unit[c]);
            if (size < dst[c]) {
                v->bar_axis    = c;
                v->window      = start + (size - 1) / 2;
                v->half_window = size / 2;
            }
        }
        m[4 * c]     = size / own[c];
        m[3 * c + 2] = start + (m[4 * c] - 1) / 2;
    }
    remap_matrix_apply(v->lens.projection, m);
}

static void aim(RemapViewfinder *v, const RemapLens *lens, const RemapCanvas *canvas,
                const RemapView *view, double zoom, const RemapViewSizes *s)
{
    const int *calibrated = lens->size[0] ? lens->size : s->src;
    const int *viewed     = lens->view_size[0] ? lens->view_size : calibrated;
    const double *q       = view->rotation;
    double unrectify[9], scales[2], fit;
    int own[2];

    find_view_scales(scales, lens, s->src);
    ff_remap_find_view_size(own, lens, s->src);
    fit = FFMIN((double)s->dst[0] / own[0], (double)s->dst[1] / own[1]);

    v->lens       = *lens;
    v->canvas     = canvas->type == REMAP_CANVAS_FACES ? canvas : NULL;
    v->zoom       = zoom;
    v->bar_axis   = -1;
    v->is_inverse = 0;
    v->box        = (RemapCutout){ .scale = { 1, 1 } };
    v->rim.shape  = REMAP_RIM_NONE;
    for (int c = 0; c < 2; c++)
        ff_remap_limit_cutout(&v->box, c, -REMAP_ENDLESS, REMAP_ENDLESS);
    rescale(v->lens.camera, calibrated, s->src,
            (double)s->src[0] / calibrated[0], (double)s->src[1] / calibrated[1]);

    if (canvas->type == REMAP_CANVAS_FACES) {
        remap_matrix_identity(v->to_ray);
    } else {
        if (canvas->type != REMAP_CANVAS_LENS) {
            remap_matrix_invert(v->lens.projection, canvas->matrix);
        } else if (canvas->fit) {
            rescale(v->lens.projection, viewed, own, scales[0], scales[1]);
            fit_picture(v, canvas, own, s->dst, canvas->is_resized ? zoom : 1);
        } else {
            rescale(v->lens.projection, viewed, s->dst, scales[0] * fit, scales[1] * fit);
        }
        if (!canvas->is_resized)
            rescale(v->lens.projection, s->dst, s->dst, zoom, zoom);
        remap_matrix_invert(v->to_ray, v->lens.projection);
    }
    remap_matrix_rotate(v->to_ray, 2, radians(view->roll));
    remap_matrix_rotate(v->to_ray, 0, radians(view->pitch));
    remap_matrix_rotate(v->to_ray, 1, radians(view->yaw));
    remap_matrix_rotate_about(v->to_ray, q + 1, 2 * atan2(remap_vector_length(q + 1), q[0]));
    if (canvas->type == REMAP_CANVAS_CORNERS)
        return;
    remap_matrix_rotate(v->to_ray, 0, canvas->tilt);
    remap_matrix_rotate(v->to_ray, 1, -radians(view->source_pose[0]));
    remap_matrix_rotate(v->to_ray, 0, -radians(view->source_pose[1]));
    remap_matrix_rotate(v->to_ray, 2, -radians(view->source_pose[2]));
    remap_matrix_invert(unrectify, lens->rectification);
    remap_matrix_apply(v->to_ray, unrectify);
}

/** Whether a point of the output, once that is widened by t, is at least rim within the source. */
static int is_within(const RemapViewfinder *v, const RemapViewSizes *s, const double point[2],
                     double t, const double rim[2])
{
    const double cx = (s->dst[0] - 1) / 2.0, cy = (s->dst[1] - 1) / 2.0;
    double pos[2];

    ff_remap_project(v, cx + (point[0] - cx) * t, cy + (point[1] - cy) * t, pos);
    return pos[0] >= rim[0] && pos[0] <= s->src[0] - 1 - rim[0] &&
           pos[1] >= rim[1] && pos[1] <= s->src[1] - 1 - rim[1];
}

/** How far the output can be widened before that no longer holds. */
static double reach(const RemapViewfinder *v, const RemapViewSizes *s, const double point[2],
                    const double rim[2])
{
    double t = 0;

    for (double step = 1 / 16.0; step > 1e-5 && t < MAX_WIDENING; ) {
        if (is_within(v, s, point, t + step, rim))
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
static void measure(const RemapViewfinder *v, const RemapViewSizes *s, double *inner, double *outer)
{
    const double rim[2] = { s->rim[0] + SLACK, s->rim[1] + SLACK }, no_rim[2] = { 0 };
    const int steps = 128, count = 4 * (steps + 1);

    /* In this scattered order, few points go beyond the earlier ones and have to be searched. */
    for (int n = 0; n < count; n++) {
        const int i = n * 197 % count, side = i / (steps + 1);
        const double along = (double)(i % (steps + 1)) / steps, across = side & 1;
        const double point[2] = { (side & 2 ? along : across) * (s->dst[0] - 1),
                                  (side & 2 ? across : along) * (s->dst[1] - 1) };

        if (!n || (*inner > 0 && !is_within(v, s, point, *inner, rim)))
            *inner = fmin(*inner, reach(v, s, point, rim));
        if (outer && *inner > 0 && *outer < MAX_WIDENING &&
            (!n || is_within(v, s, point, *outer, no_rim)))
            *outer = fmax(*outer, reach(v, s, point, no_rim));
    }
}

int ff_remap_viewfinder_init(RemapViewfinder *v, const RemapCameras *cameras,
                             const RemapCanvas *canvas, const RemapView *view,
                             const RemapViewSizes *sizes)
{
    RemapCameras c       = *cameras;
    RemapViewSizes shown = *sizes;
    double inner = MAX_WIDENING, outer = 0, zoom = view->zoom;

    if (c.rectify)
        c.rectify(&c, c.lenses[0].size[0] ? c.lenses[0].size : sizes->src);

    if (view->alpha >= 0) {
        /* The rows of a pair match only if both cameras zoom alike. */
        for (int i = 0; i < c.nb_lenses; i++) {
            aim(v, &c.lenses[i], canvas, view, 1, sizes);
            /* Bars are not pixels that alpha has to crop away. */
            if (v->bar_axis >= 0) {
                double shift[9] = REMAP_CAMERA_MATRIX(1, 1, 0, 0);

                shown.dst[v->bar_axis]     = 2 * v->half_window;
                shift[3 * v->bar_axis + 2] = v->window + 0.5 - v->half_window;
                remap_matrix_apply(shift, v->to_ray);
                memcpy(v->to_ray, shift, sizeof(shift));
                v->bar_axis = -1;
            }
            measure(v, &shown, &inner, view->alpha ? &outer : NULL);
        }
        if (inner > 0)
            zoom /= inner + view->alpha * (outer - inner);
    }
    aim(v, &c.lenses[c.index], canvas, view, zoom, sizes);
    return inner > 0;
}

void ff_remap_viewfinder_invert(RemapViewfinder *v, const int size[2], int rim)
{
    /* Any focal length gives the same positions. */
    const double focal = FFMAX(size[0], size[1]);
    const double edge  = hypot(size[0] / 2.0 + rim, size[1] / 2.0 + rim);
    double forward[9], from_pixel[9];

    v->is_inverse  = 1;
    v->bar_axis    = -1;
    v->output_lens = v->lens;
    v->lens        = (RemapLens){
        .camera       = REMAP_CAMERA_MATRIX(focal, focal, (size[0] - 1) / 2.0, (size[1] - 1) / 2.0),
        .chart        = &ff_remap_charts[REMAP_CHART_PLANE],
        .max_angle    = M_PI_2,
        .useful_angle = rim < 0 ? 0 : atan(edge / focal),
    };

    memcpy(forward, v->to_ray, sizeof(forward));
    remap_matrix_invert(v->to_ray, forward);
    remap_matrix_invert(from_pixel, v->lens.camera);
    remap_matrix_apply(v->to_ray, from_pixel);
}
