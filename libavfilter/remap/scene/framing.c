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
 * Find the output's size, and which ray each of its pixels shows.
 */

#include <math.h>
#include <string.h>

#include "libavutil/mathematics.h"

#include "coverage.h"
#include "scene.h"
#include "sizes.h"

/** Corners that are for a larger picture lie beyond the right and the bottom, and only there. */
static int corners_overflow(const RemapFraming *framing, const int size[2])
{
    int nb_beyond = 0;

    for (int i = 0; i < 4; i++) {
        const double *corner = framing->corners[i];

        if (corner[0] < -1 || corner[1] < -1)
            return 0;
        nb_beyond += corner[0] > 1.1 * size[0] || corner[1] > 1.1 * size[1];
    }
    return nb_beyond >= 3;
}

/** @return the size of the picture that the corners are for, or NULL if that is not known */
static const int *find_corners_size(const RemapScene *scene)
{
    const RemapFraming *framing = &scene->framing;
    const int *calibrated       = scene->lenses.lenses[scene->lenses.index].size;

    if (scene->rig.cameras->given_size[0])
        return scene->rig.cameras->given_size;
    if (!corners_overflow(framing, scene->params.first->size))
        return scene->params.first->size;
    return scene->mode && !corners_overflow(framing, calibrated) ? calibrated : NULL;
}

static int frame_corners(RemapScene *scene, const int size[2])
{
    const int *given = find_corners_size(scene), *own = remap_camera_size(scene, 0);
    double rays[4][3];

    if (!given)
        return REMAP_REFUSE(scene->params.logctx, "corners lies mostly outside the %dx%d picture. "
                            "Give the size that it is for as calibration_size.\n", own[0], own[1]);

    for (int i = 0; i < 4; i++) {
        const double *corner = scene->framing.corners[i];
        double pixel[2];

        for (int c = 0; c < 2; c++)
            pixel[c] = remap_scale_pixel(corner[c], (double)own[c] / given[c]);
        if (!ff_remap_lens_find_ray(&scene->placed->lens, pixel, rays[i]))
            return REMAP_REFUSE(scene->params.logctx, "corners has the point %g, %g, which the "
                                "lens does not see.\n", corner[0], corner[1]);
    }
    if (!ff_remap_canvas_init_corners(&scene->canvas, rays, size))
        return REMAP_REFUSE(scene->params.logctx, "corners must go round a convex quadrilateral: "
                            "top left, top right, bottom right, bottom left.\n");
    return 0;
}

/** Whether a camera sees the rays at an angle from its axis, on all four sides. */
static int sees_all_round(const RemapPlacedCamera *camera, double angle)
{
    const RemapOutline *outline = &camera->outline;

    for (int i = 0; i < 4; i++) {
        double ray[3] = { 0, 0, cos(angle) }, pixel[2];

        ray[i / 2] = i & 1 ? sin(angle) : -sin(angle);
        ff_remap_lens_to_pixel(&camera->lens, ray, pixel);
        if (isnan(pixel[0]) || !(remap_outline_depth(outline, pixel[0], pixel[1]) > outline->scale))
            return 0;
    }
    return 1;
}

/**
 * A strip is a panorama from a camera that looks down or up. It starts at the rim of the lens.
 *
 * @return the angle of that from the axis, or 0 if the output is no strip
 */
static double find_strip(const RemapScene *scene)
{
    const RemapFraming *framing = &scene->framing;
    const double step = M_PI / 1800;
    double rim = 0;

    if (framing->mount == REMAP_MOUNT_WALL || scene->plan.nb_layers > 1 ||
        framing->projection->nb_faces > 1 ||
        !ff_remap_charts[framing->projection->faces->chart].period)
        return 0;
    while (rim < M_PI && sees_all_round(scene->placed, rim + step))
        rim += step;
    return rim < 0.9 * M_PI ? rim : 0;
}

static void find_rig_view(RemapScene *scene)
{
    const RemapFraming *framing = &scene->framing;
    const int *plane            = scene->rig.plane;
    RemapRigView *view          = &scene->rig_view;

    *view = (RemapRigView){ .fit = framing->fit };
    for (int c = 0; c < 2; c++)
        view->unit[c] = 1 << remap_out_log2(&scene->geometry, c);
    if (!scene->job->has_rig_file || framing->fov || framing->mount != REMAP_MOUNT_WALL ||
        framing->projection->nb_faces > 1)
        return;
    if (plane[0]) {
        const double height = (double)plane[1] / plane[0];

        view->edges   = (RemapEdges){ { -1, -height }, { 1, height } };
        view->is_used = framing->is_flat && framing->fit;
        return;
    }
    view->is_used = ff_remap_find_rig_view(&view->edges, scene->placed, scene->rig.nb_cameras,
                                           framing->projection->faces->chart, framing->alpha);
}

/**
 * A view of all directions gets as many pixels as the source has.
 * Any other gets no more, and as much detail.
 */
static void choose_size(int size[2], const RemapScene *scene, double strip)
{
    const RemapProjection *projection = scene->framing.projection;
    const int chart = projection->faces->chart;
    const int unit  = projection->nb_faces == 1 ? 2 : projection->aspect < 1 ? 12 : 8;
    double aspect = projection->aspect, area = 0, resolution = 0, w, span;
    RemapPlacedFace face;

    ff_remap_place_face(&face, projection, 0, (int[2]){ 1, 1 }, scene->framing.fov);
    span = 1 / face.scale[0];
    /* A strip ends at the middle of the lens, if its chart gets that far. */
    if (strip)
        aspect = span / (chart == REMAP_CHART_EQUIRECT   ? strip :
                         chart == REMAP_CHART_EQUAL_AREA ? 1 - cos(strip) : M_PI_2);
    if (scene->rig_view.is_used) {
        span   = remap_edges_length(&scene->rig_view.edges, 0);
        aspect = span / remap_edges_length(&scene->rig_view.edges, 1);
    }

    for (int i = 0; i < scene->plan.nb_layers; i++) {
        area      += (double)scene->placed[i].size[0] * scene->placed[i].size[1];
        resolution = fmax(resolution, ff_remap_camera_resolution(&scene->placed[i]));
    }
    w = sqrt(area * aspect);
    if (projection->nb_faces == 1 && (strip || face.half_fov))
        w = fmin(w, span * resolution);

    size[1] = av_clipd(round(w / aspect / unit), 1, 1 << 20) * unit;
    size[0] = av_clipd(round(size[1] * aspect / 2), 1, 1 << 20) * 2;
}

/** Whether the camera has a flat view of its own. */
static int has_own_view(const RemapScene *scene)
{
    const RemapJob *job = scene->job;

    return scene->framing.is_flat && (job->nb_modes || job->type == REMAP_JOB_RESIZE);
}

static void find_size(int size[2], const RemapScene *scene, double strip)
{
    const RemapJob *job = scene->job;
    const int *source   = scene->params.sources->size;

    if (job->size[0] && !job->framing.is_inverse)
        memcpy(size, job->size, sizeof(job->size));
    else if (!job->framing.is_inverse && job->framing.has_corners && scene->plan.size[0])
        memcpy(size, scene->plan.size, sizeof(job->size));
    else if (job->framing.is_inverse || job->framing.has_corners)
        memcpy(size, source, sizeof(job->size));
    else if (has_own_view(scene))
        ff_remap_find_view_size(size, &scene->lenses.lenses[scene->lenses.index], source);
    else if (scene->framing.is_flat && job->rig.plane[0])
        memcpy(size, job->rig.plane, sizeof(job->size));
    else
        choose_size(size, scene, strip);
}

/** Let the canvas be the camera's own view, fitted into the output. */
static void use_own_view(RemapCanvas *canvas, const RemapScene *scene)
{
    const RemapJob *job    = scene->job;
    const RemapGeometry *g = &scene->geometry;
    const int is_square    = !!scene->rig.cameras->lens.view_size[0];

    canvas->type         = REMAP_CANVAS_LENS;
    canvas->is_resized   = job->type == REMAP_JOB_RESIZE;
    canvas->fit          = scene->framing.fit;
    canvas->pixel_aspect = 1;
    if (job->size[0] && !job->framing.is_inverse && !is_square)
        canvas->pixel_aspect = scene->params.sources->pixel_aspect;
    for (int c = 0; c < 2; c++)
        canvas->unit[c] = 1 << (job->is_exported ? g->log2_chroma[c] : remap_out_log2(g, c));
}

static int frame_canvas(RemapCanvas *canvas, const RemapScene *scene, const int size[2], double fov)
{
    const RemapFraming *framing = &scene->framing;
    const double strip          = find_strip(scene);

    ff_remap_canvas_init(canvas, framing->projection, size, fov);
    for (int i = 0; i < canvas->nb_faces; i++)
        if (!(canvas->faces[i].scale[0] > 0 && canvas->faces[i].scale[1] > 0))
            return REMAP_REFUSE(scene->params.logctx, "%dx%d is too small for view=%s.\n",
                                size[0], size[1], ff_remap_projection_name(framing->projection));
    if (has_own_view(scene) && !fov)
        use_own_view(canvas, scene);
    if (scene->rig_view.is_used && !fov)
        ff_remap_use_rig_view(canvas, &scene->rig_view);
    else if (scene->job->has_rig_file && framing->fit)
        return REMAP_REFUSE(scene->params.logctx, "fit is for a view that frames what the cameras "
                            "see, and view=%s does not for this rig. It fills the size that it is "
                            "given.\n", ff_remap_projection_name(framing->projection));

    if (framing->mount == REMAP_MOUNT_CEILING) {
        canvas->tilt = M_PI_2;
        if (strip)
            ff_remap_canvas_shift(canvas, M_PI_2 - strip, -0.5);
    } else if (framing->mount == REMAP_MOUNT_FLOOR) {
        canvas->tilt = -M_PI_2;
        if (strip)
            ff_remap_canvas_shift(canvas, strip - M_PI_2, size[1] - 0.5);
    }
    return 0;
}

static int frame_view(RemapScene *scene, const int size[2])
{
    if (scene->framing.has_corners)
        return frame_corners(scene, size);
    return frame_canvas(&scene->canvas, scene, size, scene->framing.fov);
}

int ff_remap_frame_cell(RemapCanvas *canvas, const RemapScene *scene, double fov)
{
    return frame_canvas(canvas, scene, scene->plan.size, fov ? fov : scene->framing.fov);
}

int ff_remap_frame_view(RemapScene *scene)
{
    int size[2] = { scene->canvas.size[0], scene->canvas.size[1] };

    find_rig_view(scene);
    /* The output keeps its size when the source changes its own. */
    if (!size[0] || scene->framing.is_inverse)
        find_size(size, scene, find_strip(scene));
    return frame_view(scene, size);
}

static int are_alike(const RemapFraming *a, const RemapFraming *b)
{
    if (a->has_corners != b->has_corners || memcmp(a->corners, b->corners, sizeof(a->corners)))
        return 0;
    if (a->cells.count != b->cells.count || a->cells.are_boxes != b->cells.are_boxes ||
        a->cells.fit != b->cells.fit ||
        memcmp(a->cells.numbers, b->cells.numbers, a->cells.count * sizeof(*a->cells.numbers)))
        return 0;
    return a->projection == b->projection && a->fov == b->fov && a->mount == b->mount &&
           a->fit == b->fit && a->alpha == b->alpha;
}

int ff_remap_set_framing(RemapScene *scene, const RemapFraming *framing)
{
    const RemapFraming before = scene->framing;
    const RemapCanvas canvas  = scene->canvas;
    const RemapRigView view   = scene->rig_view;
    int ret;

    if (are_alike(framing, &before))
        return 0;
    scene->framing = *framing;
    find_rig_view(scene);
    ret = frame_view(scene, canvas.size);
    if (ret < 0) {
        scene->framing  = before;
        scene->canvas   = canvas;
        scene->rig_view = view;
    }
    ff_remap_set_aspect(scene);
    scene->is_reframed |= ret >= 0;
    return ret;
}
