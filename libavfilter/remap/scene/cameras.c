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
 * Keep the plan up to date with cameras and the view of them. Each camera is a layer.
 */

#include <math.h>
#include <string.h>

#include "libavutil/imgutils.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/remap/compile/mix.h"
#include "libavfilter/remap/compile/resize.h"
#include "libavfilter/remap/geometry/matrix.h"

#include "color.h"
#include "coverage.h"
#include "probes.h"
#include "scene.h"
#include "sizes.h"

/** Keep what each camera's picture is like, until a frame has been seen. */
static void note_first_pictures(RemapScene *scene)
{
    for (int i = 0; i < scene->job->nb_sources; i++) {
        RemapSourceShape *first = &scene->params.first[i];
        const int *size         = remap_camera_size(scene, i);

        if (first->is_known)
            continue;
        *first = scene->params.sources[i];
        /* The source of an inverse job is the lens's view, which may have the calibrated size. */
        if (!scene->mode || scene->framing.has_corners || scene->framing.fov ||
            ff_remap_lens_can_be_for(&scene->rig.cameras->lens, size))
            memcpy(first->size, size, sizeof(first->size));
    }
}

static int place_cameras(RemapScene *scene)
{
    const RemapJob *job = scene->job;
    /* The edge of a picture that is only resized does not blend into the fill color. */
    const int is_clamped = job->type == REMAP_JOB_RESIZE && job->border == REMAP_BORDER_FILL;

    note_first_pictures(scene);
    for (int i = 0; i < scene->rig.nb_cameras; i++) {
        const int source = scene->rig.cameras[i].input;
        const int *size  = remap_camera_size(scene, source);
        const RemapPicture picture = {
            .size         = { size[0], size[1] },
            .log2_chroma  = { scene->geometry.log2_chroma[0], scene->geometry.log2_chroma[1] },
            .pixel_aspect = scene->params.sources[source].pixel_aspect,
            .border       = is_clamped ? REMAP_BORDER_CLAMP : job->border,
            .is_mixed     = job->is_mixed,
            .turn         = scene->params.sources[source].turn,
            .first        = scene->params.first[source],
        };
        const int ret = ff_remap_place_camera(&scene->placed[i], &scene->rig, i, &picture,
                                              scene->params.logctx);

        if (ret < 0)
            return ret;
        if (scene->mode) {
            scene->lenses = *scene->mode;
            ff_remap_fit_lenses(&scene->lenses, &picture);
        }
    }
    return 0;
}

/** The output of an inverse job is the camera's picture, at the scale of the source. */
static av_cold void size_inverse(RemapScene *scene)
{
    const RemapLens *lens = &scene->rig.cameras->lens;

    for (int c = 0; c < 2; c++) {
        const double scale = lens->view_size[c] ? (double)lens->size[c] / lens->view_size[c] : 1;

        scene->plan.size[c] = av_clipd(round(scene->params.sources->size[c] * scale), 1, 1 << 24);
    }
}

/** Find the size that picks the mode. A source that has been turned may have had it before. */
static av_cold void find_mode_size(int size[2], const RemapScene *scene)
{
    const RemapJob *job = scene->job;
    const int *own      = remap_camera_size(scene, 0);
    int is_across       = remap_turn_is_quarter(&scene->params.sources->turn);

    for (const RemapCameras *mode = job->modes; mode < job->modes + job->nb_modes; mode++)
        is_across &= !!memcmp(mode->lenses[mode->index].size, own, 2 * sizeof(*own));
    for (int c = 0; c < 2; c++)
        size[c] = job->calibrated_size[0] ? job->calibrated_size[c] : own[c ^ is_across];
}

static av_cold int choose_mode(RemapScene *scene)
{
    const RemapJob *job = scene->job;
    int size[2], index;

    find_mode_size(size, scene);
    index = ff_remap_pick_mode(job->modes, job->nb_modes, size, scene->params.logctx);
    if (index < 0)
        return index;
    scene->mode              = &job->modes[index];
    scene->rig.cameras->lens = scene->mode->lenses[scene->mode->index];
    return 0;
}

static av_cold int init_cells(RemapScene *scene)
{
    const RemapJob *job = scene->job;
    const int is_plane  = scene->framing.is_flat && job->rig.plane[0];
    RemapPlan *plan     = &scene->plan;

    for (int c = 0; c < 2; c++) {
        const int unit = 1 << remap_out_log2(&scene->geometry, c);

        plan->cells[c] = job->grid[c];
        plan->size[c]  = job->cell_size[c] ? job->cell_size[c] : FFALIGN(plan->size[c], unit);
        if (plan->size[c] % unit && plan->cells[c] > 1)
            return REMAP_REFUSE(scene->params.logctx, "In a grid of %s, the %s of each view must "
                                "be a multiple of %d.\n", av_get_pix_fmt_name(plan->output.pix_fmt),
                                c ? "height" : "width", unit);
        /* The canvas follows the source's size, and boxes are for the first frame. */
        scene->box_scale[c] = is_plane ? 1 : (double)scene->params.sources->size[c] /
                                             scene->params.first->size[c];
    }
    if (av_image_check_size(plan->size[0], plan->size[1], 0, NULL) < 0 ||
        av_image_check_size(plan->size[0], remap_cell_pitch(plan) * remap_count_cells(plan),
                            0, NULL) < 0)
        return REMAP_REFUSE(scene->params.logctx, "%d views of %dx%d are too large together.\n",
                            remap_count_cells(plan), plan->size[0], plan->size[1]);
    return 0;
}

av_cold int ff_remap_init_cameras(RemapScene *scene)
{
    const RemapJob *job = scene->job;
    RemapPlan *plan     = &scene->plan;
    int ret = 0;

    plan->nb_layers           = job->rig.nb_cameras;
    plan->is_mixed            = job->is_mixed;
    plan->exposure.is_matched = job->match_exposure;
    plan->exposure.has_color  = job->match_color;
    for (int i = 0; i < plan->nb_layers; i++) {
        plan->layers[i].input = job->rig.cameras[i].input;
        plan->layers[i].gain  = job->rig.cameras[i].gain;
    }
    /* A command may move the view at any time. */
    if (job->type == REMAP_JOB_CAMERAS || job->grid[0])
        plan->deferrable = REMAP_DEFER_MESHES;

    ff_remap_mesh_dsp_init(&scene->mesh_dsp);
    scene->rig = job->rig;
    if (job->framing.is_inverse && !job->size[0])
        size_inverse(scene);
    if (job->nb_modes)
        ret = choose_mode(scene);
    if (ret >= 0)
        ret = place_cameras(scene);
    if (ret >= 0)
        ret = ff_remap_frame_view(scene);
    if (!job->framing.is_inverse)
        memcpy(plan->size, scene->canvas.size, sizeof(plan->size));
    return ret >= 0 && job->grid[0] ? init_cells(scene) : ret;
}

void ff_remap_set_view(RemapScene *scene, const RemapView *view, int is_steered)
{
    scene->is_turned   = scene->is_reframed || memcmp(view, &scene->view, sizeof(*view));
    scene->is_moving   = is_steered || (scene->is_turned && scene->is_current);
    scene->view        = *view;
    scene->is_reframed = 0;
}

/** What it takes to aim one camera at each cell in turn. */
typedef struct Aiming {
    RemapScene *scene;
    int index;                  ///< of the camera
    const RemapGeometry *g;     ///< of its layer
    RemapCanvas canvas;         ///< of the cell at hand
    RemapViewfinder *viewfinder;
} Aiming;

/**
 * Aim a camera of a rig. What alpha does depends on all of them, and is found with the first.
 *
 * @param widening where that is kept for the others
 */
static void aim_rig_camera(const Aiming *a, const RemapCanvas *canvas, const RemapView *view,
                           const RemapViewSizes *sizes, double *widening)
{
    RemapScene *scene      = a->scene;
    RemapViewfinder *v     = a->viewfinder;
    const RemapCameras own = { .lenses = { scene->placed[a->index].lens }, .nb_lenses = 1 };
    const RemapEdges shown = ff_remap_find_shown(canvas, &scene->rig_view);
    RemapView plain        = *view;

    plain.alpha = -1;
    plain.zoom  = 1;
    if (view->alpha < 0) {
        *widening = 1;
    } else if (!a->index) {
        ff_remap_viewfinder_init(v, &own, canvas, &plain, sizes);
        *widening = ff_remap_find_widening(scene->placed, scene->rig.nb_cameras, v, &shown,
                                           view->alpha);
    }
    scene->is_unframed = !*widening;
    plain.zoom         = *widening ? view->zoom / *widening : view->zoom;
    ff_remap_viewfinder_init(v, &own, canvas, &plain, sizes);

    for (int c = 0; c < 2; c++)
        if (shown.max[c] - shown.min[c] < canvas->size[c])
            ff_remap_limit_cutout(&v->box, c, shown.min[c], shown.max[c]);
}

/** @param cell its index, or -1 if the canvas is the scene's */
static void aim_camera(const Aiming *a, const RemapCanvas *canvas, const RemapView *view, int cell)
{
    RemapScene *scene      = a->scene;
    const RemapGeometry *g = a->g;
    const RemapCameras own = { .lenses = { scene->placed[a->index].lens }, .nb_lenses = 1 };
    const int is_inverse   = scene->job->framing.is_inverse;
    const int has_fill     = g->border == REMAP_BORDER_FILL;
    RemapViewfinder *viewfinder = a->viewfinder;
    RemapViewSizes sizes;

    for (int c = 0; c < 2; c++) {
        /* Subsampled chroma has wider taps, which its siting moves by up to one more. */
        const int log2  = g->log2_chroma[c];
        const int reach = g->margin && log2 ? (g->margin + 1) << log2 : g->margin;

        sizes.src[c] = is_inverse ? scene->plan.size[c] : g->src_size[c];
        sizes.dst[c] = canvas->size[c];
        sizes.rim[c] = has_fill ? reach : 0;
    }
    /* A calibration may have a stereo pair's other camera as well. */
    if (scene->job->has_rig_file)
        aim_rig_camera(a, canvas, view, &sizes, &scene->widenings[1 + cell]);
    else
        scene->is_unframed = !ff_remap_viewfinder_init(viewfinder,
                                                       scene->mode ? &scene->lenses : &own,
                                                       canvas, view, &sizes);
    viewfinder->rim = ff_remap_find_rim(scene, a->index);
    if (is_inverse)
        ff_remap_viewfinder_invert(viewfinder, sizes.dst,
                                   has_fill ? 1 + FFMAX(sizes.rim[0], sizes.rim[1]) : -1);
}

static int aim_at_cell(void *opaque, int cell)
{
    Aiming *a               = opaque;
    const RemapScene *scene = a->scene;
    const double *numbers   = scene->framing.cells.numbers[cell];
    RemapView view          = scene->view;
    int ret;

    if (scene->framing.cells.are_boxes) {
        a->viewfinder->box = ff_remap_place_box(scene, numbers);
        return 0;
    }

    view.yaw   += numbers[0];
    view.pitch += numbers[1];
    ret = ff_remap_frame_cell(&a->canvas, scene, numbers[2]);
    if (ret >= 0)
        aim_camera(a, &a->canvas, &view, cell);
    return ret;
}

/** Let a viewfinder for the transposed or flipped picture lead to the source as it is stored. */
static void turn_back(RemapViewfinder *v, RemapGeometry *g, const RemapJob *job)
{
    double *camera = v->lens.camera, turn[9] = { [8] = 1 };

    for (int c = 0; c < 2; c++)
        turn[3 * (c ^ job->is_transposed) + c] = job->is_flipped[c] ? -1 : 1;
    remap_matrix_apply(v->to_ray, turn);
    if (job->is_transposed) {
        FFSWAP(double, camera[REMAP_FX], camera[REMAP_FY]);
        FFSWAP(double, camera[REMAP_CX], camera[REMAP_CY]);
        FFSWAP(int, g->src_size[0], g->src_size[1]);
    }
}

/** Lay out a layer's map, and make its mesh. */
static int fit_layer(RemapScene *scene, int index)
{
    const RemapPlacedCamera *placed = &scene->placed[index];
    RemapPlan *plan    = &scene->plan;
    RemapLayer *layer  = &plan->layers[index];
    RemapGeometry g    = scene->geometry;
    const int *size    = plan->is_mixed ? placed->size : scene->params.sources->size;
    RemapViewfinder viewfinder = { 0 };
    Aiming aiming      = { .scene = scene, .index = index, .g = &g, .viewfinder = &viewfinder };
    const RemapMeshCells cells = {
        .count  = scene->framing.cells.count,
        .pitch  = remap_cell_pitch(plan),
        .opaque = &aiming,
        .aim    = aim_at_cell,
    };
    const int map_size[2] = { plan->size[0], cells.pitch * remap_count_cells(plan) };
    int ret;

    memcpy(g.src_size, size, sizeof(g.src_size));
    g.source_location = scene->sitings[layer->input];
    if (!scene->job->framing.is_inverse)
        g.border = placed->border;
    if (plan->is_mixed) {
        memcpy(layer->origin, placed->origin, sizeof(layer->origin));
        layer->outline = placed->outline;
        g.overhang     = REMAP_MIX_OVERHANG;
    }
    aim_camera(&aiming, &scene->canvas, &scene->view, -1);
    scene->viewfinders[index] = viewfinder;
    if (scene->job->type == REMAP_JOB_RESIZE)
        turn_back(&viewfinder, &g, scene->job);

    ret = ff_remap_map_lay_out(&layer->map, map_size, &g);
    if (ret < 0)
        return ret;
    if (plan->is_separable)
        return ff_remap_compile_resize(&plan->resize, &viewfinder, &layer->map);
    return ff_remap_mesh_fit(&layer->mesh, &viewfinder, scene->job->grid[0] ? &cells : NULL,
                             &layer->map, &scene->dsp);
}

typedef struct MeshTiler {
    const RemapMesh *mesh;
    const RemapMeshDSPContext *dsp;
} MeshTiler;

static int derive_tiles(const void *opaque, RemapMap *band, int y)
{
    const MeshTiler *tiler = opaque;

    return ff_remap_map_derive(band, tiler->mesh, y, tiler->dsp);
}

/** Make the meshes, and the maps unless those are left to the engine. */
static int make_layers(RemapScene *scene)
{
    RemapPlan *plan = &scene->plan;

    for (int i = 0; i < plan->nb_layers; i++) {
        const int ret = fit_layer(scene, i);

        if (ret < 0)
            return ret;
    }
    plan->is_deferred = scene->is_moving && plan->deferrable && remap_can_defer(scene);
    plan->may_shrink  = 0;
    if (plan->is_separable) {
        plan->layers->map.in_source = 1;
        return 0;
    }

    for (RemapLayer *layer = plan->layers; layer < plan->layers + plan->nb_layers; layer++) {
        const MeshTiler tiler = { .mesh = &layer->mesh, .dsp = &scene->mesh_dsp };
        int ret = 0;

        if (plan->is_deferred)
            layer->map.in_source = layer->mesh.in_source;
        else
            ret = ff_remap_compile(&scene->compiler, &layer->map, derive_tiles, &tiler);
        if (ret < 0)
            return ret;
        if (plan->antialias && !plan->may_shrink && ff_remap_mesh_may_shrink(&layer->mesh))
            plan->may_shrink = plan->is_deferred || ff_remap_map_shrinks(&layer->map);
    }
    return 0;
}

static int make_mix(RemapScene *scene)
{
    const RemapGeometry *g = &scene->geometry;
    RemapPlan *plan        = &scene->plan;
    float *feathers        = plan->mix.feathers;

    feathers[0] = feathers[1] = scene->job->feather;
    /* Fading from the last sample of one face to the first of the next interpolates the two. */
    if (ff_remap_camera_abuts(scene->rig.cameras)) {
        feathers[0] = !!g->bits;
        feathers[1] = !!g->bits << FFMAX(g->log2_chroma[0], g->log2_chroma[1]);
    }

    ff_remap_mix_lay_out(plan);
    if (!plan->is_deferred)
        return ff_remap_compile_mix(plan);
    for (int i = 0; i < plan->nb_layers; i++)
        plan->mix.in_source |= plan->present >> i & 1 && plan->layers[i].mesh.in_source;
    return 0;
}

/** @param is_placed the cameras have been placed anew */
static int update_meter(RemapScene *scene, double elapsed, int is_placed)
{
    const int64_t time      = scene->job->match_time;
    RemapExposure *exposure = &scene->plan.exposure;

    exposure->rate   = time ? av_clipf(-expm1(-elapsed * AV_TIME_BASE / time), 0, 1) : 1;
    exposure->is_new = is_placed;
    if (!is_placed)
        return 0;

    if (!exposure->meter)
        exposure->meter = av_mallocz(sizeof(*exposure->meter));
    if (!exposure->meter)
        return AVERROR(ENOMEM);
    for (int i = 0; i < scene->plan.nb_layers; i++)
        exposure->meter->bases[i] = scene->plan.layers[i].gain;

    exposure->nb_pairs = ff_remap_find_probes(exposure->meter, &scene->rig, scene->placed);
    if (!exposure->nb_pairs)
        av_log(scene->params.logctx, AV_LOG_WARNING,
               "No two cameras overlap, so there is nothing to match.\n");
    return exposure->nb_pairs;
}

/** Keep where the chroma of each source lies. @return whether that has changed for any */
static int note_sitings(RemapScene *scene, const RemapFrames *frames)
{
    int is_changed = 0;

    for (int i = 0; i < scene->job->nb_sources; i++) {
        enum AVChromaLocation siting;

        if (!frames->sources[i])
            continue;
        siting = ff_remap_find_siting(&scene->plan, frames->sources[i]);
        if (siting == AVCHROMA_LOC_UNSPECIFIED)
            siting = AVCHROMA_LOC_CENTER;
        is_changed       |= siting != scene->sitings[i];
        scene->sitings[i] = siting;
    }
    return is_changed;
}

int ff_remap_update_cameras(RemapScene *scene, const RemapFrames *frames, int changes)
{
    const RemapFraming *framing = &scene->framing;
    RemapPlan *plan      = &scene->plan;
    const int is_resized = !!(changes & REMAP_NEW_SIZE);
    int is_new = note_sitings(scene, frames) || changes || scene->is_turned;
    int present = 0, ret;

    ret = is_resized ? place_cameras(scene) : 0;
    note_first_pictures(scene);
    if (ret >= 0 && is_resized && (framing->is_inverse || framing->has_corners))
        ret = ff_remap_frame_view(scene);
    if (ret >= 0 && plan->exposure.is_matched)
        ret = update_meter(scene, frames->elapsed, is_resized);
    if (ret >= 0 && is_new)
        ret = make_layers(scene);

    for (int i = 0; i < plan->nb_layers; i++)
        present |= !!frames->sources[plan->layers[i].input] << i;
    is_new       |= present != plan->present;
    plan->present = present;
    if (ret >= 0 && is_new && plan->is_mixed)
        ret = make_mix(scene);
    return ret < 0 ? ret : is_new;
}
