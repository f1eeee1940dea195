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
#include <stdio.h>
#include <string.h>

#include "libavfilter/remap/files/rig.h"
#include "libavfilter/remap/geometry/matrix.h"
#include "scene.h"

#define REFUSE(...) (av_log(ctx, AV_LOG_ERROR, __VA_ARGS__), AVERROR(EINVAL))

static int needs_file(const RemapCalibration *c)
{
    for (int i = 0; i < REMAP_NB_FILES; i++)
        if (c->paths[i])
            return 1;
    return c->camera && strcmp(c->camera, "0");
}

/** Whether there is a calibration, in a file or as options. */
static int has_calibration(const RemapCalibration *c)
{
    const RemapLensOptions *o = &c->lens;

    return needs_file(c) || o->camera_matrix || o->distortion || o->rectification || o->projection || o->size[0];
}

int ff_remap_has_projections(const RemapOptions *o)
{
    return o->calibration.lens.model >= REMAP_FIRST_PROJECTION || o->fov || o->circle || o->rig ||
           o->projection >= 0 || o->view_fov || o->mount || o->corners || o->fit;
}

static av_cold RemapCamera *add_camera(RemapRig *rig)
{
    RemapCamera *camera = &rig->cameras[rig->nb_cameras++];

    *camera = (RemapCamera){ .name = "The source", .gain = 1 };
    remap_matrix_identity(camera->pose);
    return camera;
}

/** Make a camera of each face. */
static av_cold int add_faces(AVFilterContext *ctx, const RemapProjection *projection, double fov)
{
    RemapContext *s       = ctx->priv;
    const RemapOptions *o = &s->options;
    double circles[REMAP_MAX_NUMBERS] = { 0 };
    const int count = o->circle ? ff_remap_parse_numbers(circles, "circle", o->circle, ctx) : 3;

    if (count < 0)
        return count;
    if (o->circle && ((count != 3 && count != 3 * projection->nb_faces) || circles[2] < 1 || circles[count - 1] < 1))
        return REFUSE("circle must be cx|cy|r in pixels. A dual fisheye may have one for each lens.\n");
    for (int i = 0; i < count; i++)
        if (fabs(circles[i]) > REMAP_MAX_SIZE)
            return REFUSE("circle has %g, which is too large.\n", circles[i]);
    if (o->nb_inputs == projection->nb_faces)
        s->rig.nb_inputs = o->nb_inputs;

    for (int i = 0; i < projection->nb_faces; i++) {
        RemapCamera *camera  = add_camera(&s->rig);
        const double *circle = circles + 3 * i % count;

        camera->projection   = projection;
        camera->face     = i;
        camera->fov      = fov;
        camera->is_apart = s->rig.nb_inputs > 1;
        camera->input    = camera->is_apart ? i : 0;
        camera->circle   = (RemapCircle){ .center = { circle[0], circle[1] }, .radius = circle[2] };
    }
    return ff_remap_check_camera(s->rig.cameras, ctx);
}

static av_cold void use_mode(RemapContext *s, int index)
{
    s->cameras           = s->modes[index];
    s->rig.cameras->lens = s->cameras.lenses[s->cameras.index];
}

static av_cold int read_source(AVFilterContext *ctx)
{
    RemapContext *s       = ctx->priv;
    const RemapOptions *o = &s->options;
    const int model = o->calibration.lens.model, is_calibrated = has_calibration(&o->calibration);
    int ret;

    if (o->rig) {
        if (is_calibrated || model || o->fov || o->circle || o->corners)
            return REFUSE("A rig says what its cameras are. It does not go with a calibration, model, fov, "
                          "circle or corners.\n");
        return ff_remap_read_rig(&s->rig, o->rig, ctx);
    }

    if (model >= REMAP_NB_MODELS && model < REMAP_FIRST_PROJECTION)
        return REFUSE("There is no model %d.\n", model);
    if (is_calibrated) {
        if (model >= REMAP_FIRST_PROJECTION || o->fov || o->circle)
            return REFUSE("fov, circle and a projection as the model are for a source "
                          "that has no calibration.\n");
        if (needs_file(&o->calibration)) {
            ret = s->nb_modes = ff_remap_read_cameras(s->modes, &o->calibration, ctx);
        } else {
            RemapCameras lone = { .nb_lenses = 1 };

            ret = ff_remap_lens_from_options(lone.lenses, &o->calibration.lens, ctx);
            s->modes[0] = lone;
            s->nb_modes = 1;
        }
        if (ret < 0)
            return ret;
        add_camera(&s->rig);
        use_mode(s, 0);
        return 0;
    }

    if (model >= REMAP_FIRST_PROJECTION)
        return add_faces(ctx, &ff_remap_projections[model - REMAP_FIRST_PROJECTION], o->fov);
    if (model > REMAP_MODEL_FISHEYE && model < REMAP_NB_MODELS)
        return REFUSE("The model %s needs a calibration, or the options camera_matrix and distortion.\n",
                      ff_remap_lens_models[model].name);
    if (model && !o->fov)
        return REFUSE("The source has no camera matrix. Give a calibration, or its field of view as fov.\n");
    if (model)
        return add_faces(ctx, &ff_remap_projections[model == REMAP_MODEL_FISHEYE ? REMAP_PROJECTION_FISHEYE : REMAP_PROJECTION_FLAT], o->fov);
    s->is_resizing = o->fit && !o->corners && !o->fov;
    if (s->is_resizing && (o->projection > REMAP_PROJECTION_FLAT || o->view_fov || o->mount))
        return REFUSE("view, view_fov and mount need a calibration, a rig or a model.\n");
    if ((o->corners || o->fit) && !o->fov)
        return add_faces(ctx, &ff_remap_projections[REMAP_PROJECTION_FLAT], REMAP_NOMINAL_FOV);
    return REFUSE("Nothing says what the source is. Give a calibration, a rig, or a model such as "
                  "equirect or fisheye.\n");
}

av_cold int ff_remap_read_scene(AVFilterContext *ctx)
{
    RemapContext *s       = ctx->priv;
    RemapOptions *o       = &s->options;
    RemapPlan *plan       = &s->plan;
    const int has_camera  = o->calibration.lens.model || has_calibration(&o->calibration);
    int ret;

    /* Maps may have a size too, but have never had it together with out_format. */
    if (!has_camera && !ff_remap_has_projections(o) && o->kind < 0 && o->size[0] && o->out_format != AV_PIX_FMT_NONE)
        o->fit = REMAP_FIT_STRETCH;
    o->kind = FFMAX(o->kind, REMAP_KIND_PIXEL);

    s->rig.nb_inputs = 1;
    if (!has_camera && !ff_remap_has_projections(o))
        s->nb_maps = o->kind >= REMAP_KIND_ST ? 1 : 2;
    else if (o->kind != REMAP_KIND_PIXEL)
        return REFUSE("The option map does not go with a calibration, a model, a rig or fit.\n");
    else if ((ret = read_source(ctx)) < 0)
        return ret;

    plan->nb_layers = FFMAX(s->rig.nb_cameras, 1);
    plan->is_mixed  = o->rig || plan->nb_layers > 1;
    plan->present   = !plan->is_mixed;
    plan->layers->gain = 1;
    plan->exposure.is_matched = o->match_exposure;
    for (int i = 0; i < s->rig.nb_cameras; i++) {
        plan->layers[i].input = s->rig.cameras[i].input;
        plan->layers[i].gain  = s->rig.cameras[i].gain;
    }

    if (o->nb_inputs && o->nb_inputs != s->rig.nb_inputs)
        return o->rig ? REFUSE("inputs is %d, but the rig has %d.\n", o->nb_inputs, s->rig.nb_inputs) :
                        REFUSE("inputs=%d needs a rig, or a model with that many faces.\n", o->nb_inputs);
    if (o->match_exposure && (plan->nb_layers < 2 || ff_remap_camera_abuts(s->rig.cameras)))
        return REFUSE("match_exposure needs cameras that overlap: a rig, or model=dfisheye.\n");
    if (plan->is_mixed && o->border != REMAP_BORDER_FILL)
        return REFUSE("border does not go with a rig or a model of several faces.\n");
    return 0;
}

av_cold int ff_remap_choose_mode(AVFilterContext *ctx, const int size[2])
{
    RemapContext *s  = ctx->priv;
    const int *given = s->options.calibration.lens.size;
    const int index  = s->nb_modes > 1 ? ff_remap_pick_mode(s->modes, s->nb_modes, given[0] ? given : size, ctx) : 0;

    if (index > 0)
        use_mode(s, index);
    return index;
}

int ff_remap_place_cameras(AVFilterContext *ctx)
{
    RemapContext *s = ctx->priv;
    RemapUpdater *u = &s->updater;

    for (int i = 0; i < s->rig.nb_cameras; i++) {
        const int input      = s->rig.cameras[i].input;
        const int *size      = ff_remap_camera_size(s, input);
        const AVRational sar = ctx->inputs[input]->sample_aspect_ratio;
        const RemapPicture picture = {
            .size         = { size[0], size[1] },
            .log2_chroma  = { u->geometry.log2_chroma[0], u->geometry.log2_chroma[1] },
            .pixel_aspect = sar.num > 0 && sar.den > 0 ? av_q2d(sar) : 1,
            .border       = s->is_resizing && s->options.border == REMAP_BORDER_FILL ? REMAP_BORDER_CLAMP : s->options.border,
            .is_mixed     = s->plan.is_mixed,
        };
        const int ret = ff_remap_place_camera(&u->parts[i], &s->rig, i, &picture, ctx);

        if (ret < 0)
            return ret;
    }
    return 0;
}

int ff_remap_aim_part(RemapViewfinder *viewfinder, const RemapContext *s, int index, const RemapGeometry *g)
{
    const RemapCameras own = { { s->updater.parts[index].lens }, 1 };
    RemapSizes sizes;
    int is_framed;

    for (int c = 0; c < 2; c++) {
        sizes.src[c] = s->options.inverse ? s->output_size[c] : g->src_size[c];
        sizes.dst[c] = s->canvas.size[c];
        /* Subsampled chroma has wider taps, which its siting moves by up to one more. */
        sizes.rim[c] = g->border != REMAP_BORDER_FILL ? 0 :
                       g->margin && g->log2_chroma[c] ? (g->margin + 1) << g->log2_chroma[c] : g->margin;
    }
    /* A calibration may have a stereo pair's other camera as well. */
    is_framed = ff_remap_viewfinder_init(viewfinder, s->cameras.nb_lenses ? &s->cameras : &own, &s->canvas,
                                         &s->updater.view, &sizes);
    if (s->options.inverse)
        ff_remap_viewfinder_invert(viewfinder, sizes.dst, g->border == REMAP_BORDER_FILL ? 1 + FFMAX(sizes.rim[0], sizes.rim[1]) : -1);
    return is_framed;
}
