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
 * Resolve the options that say what has taken the source, and what the output shows of that.
 */

#include <math.h>
#include <string.h>

#include "libavfilter/remap/files/calibration.h"
#include "libavfilter/remap/files/converter.h"
#include "libavfilter/remap/files/numbers.h"
#include "libavfilter/remap/files/rig.h"
#include "libavfilter/remap/geometry/matrix.h"

#include "options.h"

#define REFUSE(...) REMAP_REFUSE(logctx, __VA_ARGS__)

static av_cold int has_file(const RemapOptions *o)
{
    return o->calibration || o->extrinsics || o->other_camera ||
           (o->camera && strcmp(o->camera, "0"));
}

static av_cold int has_calibration(const RemapOptions *o)
{
    const RemapLensOptions *lens = &o->lens;

    if (has_file(o))
        return 1;
    return lens->camera_matrix || lens->distortion || lens->rectification || lens->projection;
}

/** Whether the options say anything of what has taken the source. */
static av_cold int has_camera(const RemapOptions *o)
{
    return has_calibration(o) || o->lens.model || o->fov || o->circle;
}

/** Whether they ask for another view than the source's own. */
static av_cold int has_view(const RemapOptions *o)
{
    return o->projection != REMAP_PROJECTION_FLAT || o->view_fov || o->mount != REMAP_MOUNT_WALL;
}

/** Whether they aim the view or level the source, which takes a model. */
static av_cold int has_aim(const RemapOptions *o)
{
    const RemapView *v = &o->view;

    for (int i = 0; i < REMAP_NB_EXPRS; i++)
        if (!ff_remap_expr_is_neutral(i, o->exprs[i]))
            return 1;
    return v->yaw || v->pitch || v->roll || v->zoom != 1 || o->motion || remap_is_leveled(v);
}

static av_cold int has_eyes(const RemapOptions *o)
{
    return o->stereo > REMAP_PACKING_MONO || o->eye != REMAP_EYE_AUTO;
}

static av_cold enum RemapJobType find_type(const RemapOptions *o)
{
    const int is_tensor = o->size[0] && o->out_format != AV_PIX_FMT_NONE && o->map_kind < 0;

    if (o->rig)
        return REMAP_JOB_CAMERAS;
    if (has_camera(o) || o->corners || o->lens.size[0])
        return REMAP_JOB_CAMERAS;
    if (o->views)
        return REMAP_JOB_CAMERAS;
    if (ff_remap_has_cells(o))
        return has_view(o) || has_aim(o) ? REMAP_JOB_CAMERAS : REMAP_JOB_RESIZE;
    if (o->fit)
        return REMAP_JOB_RESIZE;
    if (has_view(o))
        return REMAP_JOB_CAMERAS;
    if (o->map_kind < 0 && (has_aim(o) || (has_eyes(o) && !is_tensor)))
        return REMAP_JOB_CAMERAS;
    return is_tensor ? REMAP_JOB_RESIZE : REMAP_JOB_MAPS;
}

static av_cold RemapCamera *add_camera(RemapRig *rig)
{
    RemapCamera *camera = &rig->cameras[rig->nb_cameras++];

    *camera = (RemapCamera){ .name = "The source", .gain = 1 };
    remap_matrix_identity(camera->pose);
    return camera;
}

/** Make a camera of each face. @param type enum RemapProjectionType */
static av_cold int add_faces(RemapRig *rig, int type, double fov, const RemapOptions *o,
                             void *logctx)
{
    const RemapProjection *projection = &ff_remap_projections[type];
    double circles[REMAP_MAX_NUMBERS] = { 0 };
    int count = 0, each;

    if (o->circle)
        count = ff_remap_parse_numbers(circles, "circle", o->circle, logctx);
    if (count < 0)
        return count;
    each = count > 4 && count % projection->nb_faces == 0 ? count / projection->nb_faces : count;
    for (int i = 0; i < count; i++)
        if (fabs(circles[i]) > REMAP_MAX_SIZE)
            return REFUSE("circle has %g, which is too large.\n", circles[i]);
    if (o->nb_inputs == projection->nb_faces)
        rig->nb_inputs = o->nb_inputs;

    for (int i = 0; i < projection->nb_faces; i++) {
        RemapCamera *camera = add_camera(rig);

        camera->projection = projection;
        camera->face       = i;
        camera->fov        = fov;
        camera->is_apart   = rig->nb_inputs > 1;
        camera->input      = camera->is_apart ? i : 0;
        memcpy(camera->given_size, o->lens.size, sizeof(camera->given_size));
        if (o->circle &&
            !ff_remap_make_circle(&camera->circle, circles + (each < count) * each * i, each))
            return REFUSE("circle must be cx|cy|r in pixels, or cx|cy|rx|ry for an ellipse. A dual "
                          "fisheye may have one for each lens.\n");
    }
    return ff_remap_check_camera(rig->cameras, logctx);
}

/** @return the number of modes, or an error */
static av_cold int read_modes(RemapCameras *modes, const RemapOptions *o, void *logctx)
{
    const RemapCalibration calibration = {
        .paths[REMAP_FILE_CALIBRATION]  = o->calibration,
        .paths[REMAP_FILE_EXTRINSICS]   = o->extrinsics,
        .paths[REMAP_FILE_OTHER_CAMERA] = o->other_camera,
        .camera = o->camera,
        .lens   = o->lens,
    };
    int ret;

    if (has_file(o))
        return ff_remap_read_cameras(modes, &calibration, logctx);

    modes->nb_lenses = 1;
    ret = ff_remap_lens_from_options(modes->lenses, &o->lens, logctx);
    return ret < 0 ? ret : 1;
}

static av_cold int add_lens(RemapJob *job, const RemapOptions *o, void *logctx)
{
    int ret;

    if (o->lens.model >= REMAP_FIRST_PROJECTION || o->fov || o->circle)
        return REFUSE("fov, circle and a projection as the model are for a source that has no "
                      "calibration.\n");
    ret = read_modes(job->modes, o, logctx);
    if (ret < 0)
        return ret;

    job->nb_modes = ret;
    memcpy(job->calibrated_size, o->lens.size, sizeof(job->calibrated_size));
    add_camera(&job->rig)->lens = job->modes->lenses[job->modes->index];
    return 0;
}

static av_cold int read_rig(RemapJob *job, const RemapOptions *o, void *logctx)
{
    RemapRig *rig = &job->rig;
    int ret;

    if (has_camera(o) || o->corners)
        return REFUSE("A rig says what its cameras are. It does not go with a calibration, model, "
                      "fov, circle or corners.\n");
    job->has_rig_file = 1;
    ret = ff_remap_read_rig(rig, o->rig, logctx);
    for (int i = 0; i < rig->nb_cameras; i++)
        if (!rig->cameras[i].given_size[0])
            memcpy(rig->cameras[i].given_size, o->lens.size, sizeof(o->lens.size));
    return ret;
}

static av_cold int add_cameras(RemapJob *job, const RemapOptions *o, void *logctx)
{
    const int model = o->lens.model;

    if (job->map_kind != REMAP_KIND_PIXEL)
        return REFUSE("The option map does not go with a calibration, a model, a rig or fit.\n");
    if (o->rig)
        return read_rig(job, o, logctx);
    if (model >= REMAP_NB_MODELS && model < REMAP_FIRST_PROJECTION)
        return REFUSE("There is no model %d.\n", model);
    if (has_calibration(o))
        return add_lens(job, o, logctx);

    if (model >= REMAP_FIRST_PROJECTION)
        return add_faces(&job->rig, model - REMAP_FIRST_PROJECTION, o->fov, o, logctx);
    if (model > REMAP_MODEL_FISHEYE)
        return REFUSE("The model %s needs a calibration, or the options camera_matrix and "
                      "distortion.\n", ff_remap_lens_models[model].name);
    if (model && !o->fov)
        return REFUSE("The source has no camera matrix. Give a calibration, or its field of view "
                      "as fov.\n");
    if (model)
        return add_faces(&job->rig, model == REMAP_MODEL_FISHEYE ? REMAP_PROJECTION_FISHEYE :
                         REMAP_PROJECTION_FLAT, o->fov, o, logctx);

    if (job->type == REMAP_JOB_RESIZE && has_view(o))
        return REFUSE("view, view_fov and mount need a calibration, a rig or a model.\n");
    if (has_camera(o) || (job->type != REMAP_JOB_RESIZE && !o->corners)) {
        /* Whoever has connected maps learns only from this why they have no inputs. */
        if (!has_camera(o) && !has_view(o))
            av_log(logctx, AV_LOG_INFO, "The view's options need a calibration or a model, not "
                   "maps. Taking the model from the source's spherical tag.\n");
        job->takes_model = 1;
        return add_faces(&job->rig, o->circle ? REMAP_PROJECTION_FISHEYE :
                         REMAP_PROJECTION_EQUIRECT, o->circle ? 180 : 0, o, logctx);
    }
    job->is_nominal = 1;
    return add_faces(&job->rig, REMAP_PROJECTION_FLAT, REMAP_NOMINAL_FOV, o, logctx);
}

static av_cold int resolve_mixing(RemapJob *job, const RemapOptions *o, void *logctx)
{
    const RemapRig *rig = &job->rig;

    job->nb_sources     = rig->nb_inputs;
    job->is_mixed       = job->has_rig_file || rig->nb_cameras > 1;
    job->feather        = o->feather;
    job->match_exposure = o->match_exposure || o->match_color;
    job->match_color    = o->match_color;
    job->match_time     = o->match_time;
    job->max_delay      = o->max_delay;

    if (o->nb_inputs && o->nb_inputs != rig->nb_inputs)
        return job->has_rig_file ?
               REFUSE("inputs is %d, but the rig has %d.\n", o->nb_inputs, rig->nb_inputs) :
               REFUSE("inputs=%d needs a rig, or a model with that many faces.\n", o->nb_inputs);
    if (job->match_exposure && (rig->nb_cameras < 2 || ff_remap_camera_abuts(rig->cameras)))
        return REFUSE("%s needs cameras that overlap: a rig, or model=dfisheye.\n",
                      o->match_color ? "match_color" : "match_exposure");
    if (job->is_mixed && o->border != REMAP_BORDER_FILL)
        return REFUSE("border does not go with a rig or a model of several faces.\n");
    return 0;
}

static av_cold int read_corners(RemapFraming *framing, const RemapJob *job, const RemapOptions *o,
                                void *logctx)
{
    double numbers[REMAP_MAX_NUMBERS];
    int count;

    if (job->is_mixed)
        return REFUSE("corners needs a source that has one face.\n");
    if (has_view(o))
        return REFUSE("corners makes a flat view. It does not go with view, view_fov or mount.\n");

    count = ff_remap_parse_numbers(numbers, "corners", o->corners, logctx);
    if (count < 0)
        return count;
    if (count != 8)
        return REFUSE("corners has %d numbers. It needs x and y of the top left, top right, "
                      "bottom right and bottom left.\n", count);
    framing->has_corners = 1;
    memcpy(framing->corners, numbers, sizeof(framing->corners));
    return 0;
}

/** Let the motion file's fov, if it has one, take the place of view_fov. */
static av_cold int take_motion_fov(RemapFraming *framing, const RemapJob *job, void *logctx)
{
    const RemapProjection *projection = framing->projection;
    const RemapMotion *motion         = &job->motion;

    if (!motion->max_fov)
        return 0;
    if (framing->fit || framing->has_corners || !projection->max_fov)
        return REFUSE("The motion file's column fov does not go with fit, corners or a view of all "
                      "directions.\n");
    if (!ff_remap_projection_takes(projection, motion->max_fov))
        return REFUSE("The motion file's fov goes up to %g, but view=%s takes 1 to %g degrees.\n",
                      motion->max_fov, ff_remap_projection_name(projection), projection->max_fov);
    if (!framing->fov)
        framing->fov = ff_remap_motion_at(motion, motion->start).fov;
    return 0;
}

static av_cold int resolve_framing(RemapFraming *framing, const RemapJob *job,
                                   const RemapOptions *o, void *logctx)
{
    const RemapProjection *projection = &ff_remap_projections[o->projection];
    const char *name    = ff_remap_projection_name(projection);
    const int is_flat   = o->projection == REMAP_PROJECTION_FLAT;
    const int is_resize = job->type == REMAP_JOB_RESIZE;
    const int has_own   = job->has_rig_file || (job->nb_modes && is_flat);
    /* With cells, the option is for those. */
    const int fit       = ff_remap_has_cells(o) ? REMAP_FIT_NONE : o->fit;

    *framing = (RemapFraming){
        .projection = projection,
        .is_flat    = is_flat,
        .fov        = o->view_fov,
        .mount      = o->mount,
        .fit        = is_resize && !fit ? REMAP_FIT_STRETCH : fit,
        .alpha      = job->has_rig_file && o->view.alpha >= 0 ? o->view.alpha : 1,
        .is_inverse = o->inverse,
    };

    if (fit && !is_resize && (!has_own || o->view_fov || o->corners))
        return REFUSE("fit is for the source's own view, a calibration's or a rig's. Any other "
                      "fills the size that it is given.\n");
    if (o->inverse && job->type != REMAP_JOB_CAMERAS)
        return REFUSE("inverse needs a calibration, a model or corners. A map cannot be "
                      "inverted.\n");
    if (o->inverse && (!is_flat || job->is_mixed))
        return REFUSE("inverse needs a flat view of one camera. Between projections, swap model "
                      "and view instead.\n");
    if (o->view_fov && !projection->max_fov)
        return REFUSE("view=%s shows all directions, and takes no view_fov.\n", name);
    if (o->view_fov && !ff_remap_projection_takes(projection, o->view_fov))
        return REFUSE("view_fov is %g, but view=%s takes 1 to %g degrees.\n",
                      o->view_fov, name, projection->max_fov);
    return o->corners ? read_corners(framing, job, o, logctx) : 0;
}

av_cold int ff_remap_resolve_framing(RemapFraming *framing, const RemapJob *job,
                                     const RemapOptions *o, void *logctx)
{
    const int has_rays = job->type == REMAP_JOB_CAMERAS && !job->is_nominal;
    int ret;

    if (has_view(o) && !has_rays && !o->corners)
        return REFUSE("view, view_fov and mount need a calibration, a rig or a model.\n");
    if (o->corners && job->type != REMAP_JOB_CAMERAS)
        return REFUSE("corners can be a command only if the filter has started with corners, a "
                      "calibration or a model.\n");
    ret = resolve_framing(framing, job, o, logctx);
    if (ret >= 0)
        ret = ff_remap_resolve_cells(framing, job, o, logctx);
    return ret < 0 ? ret : take_motion_fov(framing, job, logctx);
}

static av_cold int read_motion(RemapJob *job, const RemapOptions *o, void *logctx)
{
    job->motion.ease = o->motion_ease;
    if (o->motion) {
        const int ret = ff_remap_motion_read(&job->motion, o->motion, o->motion_start, logctx);

        if (ret == AVERROR_INVALIDDATA)
            ff_remap_suggest_log_converter(o->motion, logctx);
        return ret;
    }
    if (!isnan(o->motion_start) && o->motion_start)
        return REFUSE("motion_start needs the option motion.\n");
    if (o->motion_ease)
        return REFUSE("motion_ease needs the option motion.\n");
    return 0;
}

av_cold int ff_remap_resolve_cameras(RemapJob *job, const RemapOptions *o, void *logctx)
{
    int ret = 0;

    job->type          = find_type(o);
    job->rig.nb_inputs = 1;
    if (job->type == REMAP_JOB_MAPS && has_eyes(o))
        return REFUSE("stereo and eye do not go with maps, which address the whole frame.\n");
    if (job->type != REMAP_JOB_MAPS) {
        job->nb_maps = 0;
        ret = add_cameras(job, o, logctx);
    }
    if (ret >= 0)
        ret = resolve_mixing(job, o, logctx);
    if (ret >= 0)
        ret = read_motion(job, o, logctx);
    if (ret >= 0)
        ret = ff_remap_resolve_grid(job, o, logctx);
    if (ret >= 0)
        ret = ff_remap_resolve_framing(&job->framing, job, o, logctx);
    return ret;
}
