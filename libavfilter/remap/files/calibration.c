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

#include "libavutil/avstring.h"
#include "libavutil/mathematics.h"
#include "libavutil/mem.h"

#include "libavfilter/remap/geometry/matrix.h"
#include "libavfilter/remap/geometry/stereo.h"

#include "calibration.h"
#include "matrices.h"
#include "picture.h"

#define REFUSE(...) (av_log(logctx, AV_LOG_ERROR, __VA_ARGS__), AVERROR_INVALIDDATA)

/** Of the files that remap-calibration writes. */
#define VERSION 1

/** One camera's keys. */
typedef struct Camera {
    RemapKeys *keys;
    RemapEntry in_extrinsics;
    RemapKeys *extrinsics;  ///< have the rectification; the same, unless that is in another file
    RemapViewKeys view;
} Camera;

/** @param camera starts zeroed, and must be closed even after a failure */
static int open_camera(Camera *camera, const RemapEntry *entry, const RemapNode *extrinsics, void *logctx)
{
    int ret = ff_remap_gather_keys(&camera->keys, entry, logctx);

    camera->extrinsics = camera->keys;
    if (ret >= 0 && extrinsics) {
        camera->in_extrinsics         = *entry;
        camera->in_extrinsics.path[0] = extrinsics;
        camera->in_extrinsics.depth   = 0;
        if (!*entry->affix)
            snprintf(camera->in_extrinsics.affix, REMAP_KEY_SIZE, "%d", entry->number + 1);
        ret = ff_remap_gather_keys(&camera->extrinsics, &camera->in_extrinsics, logctx);
    }
    if (ret >= 0)
        camera->view = ff_remap_find_view_keys(camera->extrinsics);
    return ret;
}

static void close_camera(Camera *camera)
{
    if (camera->extrinsics != camera->keys)
        av_free(camera->extrinsics);
    av_free(camera->keys);
}

/** Bring the camera matrix into its usual form, in which it has the scale of the middle of the picture. */
static int normalize(RemapLens *lens, void *logctx)
{
    double *k = lens->camera, scale = 1;

    /* A round lens and its view are then both turned by 180 degrees, which is as if neither were. */
    if (k[REMAP_FX] < 0 && k[REMAP_FY] < 0 && ff_remap_lens_models[lens->model].is_round)
        scale = -1;
    if (lens->model == REMAP_MODEL_THETA_POLY) {
        scale *= lens->coeffs[0];
        for (int i = REMAP_MAX_COEFFS - 1; i >= 0; i--)
            lens->coeffs[i] /= lens->coeffs[0];
    }
    k[REMAP_FX]   *= scale;
    k[REMAP_SKEW] *= scale;
    k[REMAP_FY]   *= scale;

    if (!(k[REMAP_FX] > 0 && k[REMAP_FY] > 0 && isnormal(k[REMAP_FX] * k[REMAP_FY])) ||
        k[3] || k[6] || k[7] || k[8] != 1)
        return REFUSE("The camera matrix must be fx skew cx, 0 fy cy, 0 0 1, with positive fx and fy. "
                      "Is it transposed?\n");
    return 0;
}

static int read_view(RemapLens *lens, const Camera *c, const RemapCalibration *o, void *logctx)
{
    const RemapNode *size_node = ff_remap_take_field(c->extrinsics, REMAP_FIELD_VIEW_SIZE, REMAP_KEY_ANY | REMAP_KEY_SHARED);
    double size[2];
    int ret;

    remap_matrix_identity(lens->rectification);
    memcpy(lens->projection, lens->camera, sizeof(lens->camera));
    if (!o->rectification && (ret = ff_remap_read_matrix(lens->rectification, NULL, NULL, c->view.rectification, logctx)) < 0)
        return ret;
    ret = o->projection ? 0 : ff_remap_read_matrix(lens->projection, NULL, NULL, c->view.projection, logctx);
    if (ret <= 0 || !size_node)
        return ret;

    if (!lens->size[0] || !ff_remap_read_pair(size, size_node) || !ff_remap_is_size(size))
        return REFUSE("%s must be a positive width and height, and needs the calibration's size.\n", size_node->key);
    lens->view_size[0] = size[0];
    lens->view_size[1] = size[1];
    return 0;
}

static void print_values(const char *name, const double *values, int count, void *logctx)
{
    char text[512] = "";

    for (int i = 0; i < count; i++)
        av_strlcatf(text, sizeof(text), "%s%.10g", i ? "|" : "", values[i]);
    av_log(logctx, AV_LOG_VERBOSE, "  %s=%s\n", name, text);
}

/** Print the lens as the options that would give it. */
static void print_lens(const RemapLens *lens, const RemapKeys *keys)
{
    const RemapLensModel *model = &ff_remap_lens_models[lens->model];
    const int *count            = model->nb_coeffs;

    for (int i = 0; i < REMAP_MAX_COEFFS; i++)
        while (lens->coeffs[i] && *count <= i)
            count++;

    av_log(keys->logctx, AV_LOG_VERBOSE, "Camera %d '%s', in the layout of %s, is valid to %.1f degrees from its axis:\n",
           keys->entry->number, keys->entry->name, keys->layout->name, lens->max_angle * 180 / M_PI);
    av_log(keys->logctx, AV_LOG_VERBOSE, "  model=%s\n", model->name);
    if (lens->size[0])
        av_log(keys->logctx, AV_LOG_VERBOSE, "  calibration_size=%dx%d\n", lens->size[0], lens->size[1]);
    else
        av_log(keys->logctx, AV_LOG_VERBOSE, "  It has no size, and is taken to have the video's.\n");
    print_values("camera_matrix", lens->camera,        9,      keys->logctx);
    print_values("distortion",    lens->coeffs,        *count, keys->logctx);
    print_values("rectification", lens->rectification, 9,      keys->logctx);
    print_values("projection",    lens->projection,    9,      keys->logctx);
}

static int read_lens(RemapLens *lens, const Camera *c, const RemapCalibration *o, void *logctx)
{
    RemapGivenDistortion given = { .model = o->model, .text = o->distortion };
    int is_given, ret;

    *lens = (RemapLens){ .size = { o->size[0], o->size[1] } };
    if ((is_given = ret = ff_remap_read_matrix(lens->camera, "camera_matrix", o->camera_matrix, NULL, logctx)) < 0 ||
        (!is_given && (ret = ff_remap_read_camera_matrix(lens->camera, c->keys, &given)) < 0) ||
        (ret = ff_remap_read_distortion(lens, c->keys, &given)) < 0 ||
        (ret = normalize(lens, logctx)) < 0 ||
        (!o->size[0] && (ret = ff_remap_read_size(lens, c->keys)) < 0))
        return ret;

    /* What an option says is the video's own value, which the file does not change. */
    if ((!is_given && (ret = ff_remap_move_origin(lens->camera, lens, c->keys)) < 0) ||
        (ret = read_view(lens, c, o, logctx)) < 0 ||
        (!is_given && (ret = ff_remap_read_changes(lens, c->keys)) < 0) ||
        (ret = ff_remap_read_matrix(lens->rectification, "rectification", o->rectification, NULL, logctx)) < 0 ||
        (ret = ff_remap_read_matrix(lens->projection,    "projection",    o->projection,    NULL, logctx)) < 0)
        return ret;

    ff_remap_lens_prepare(lens);
    if (!is_given)
        ff_remap_warn_of_unused_keys(c->keys);
    print_lens(lens, c->keys);
    return 0;
}

static int read_pose(RemapCameras *pair, const RemapNode *r, const RemapNode *t, void *logctx)
{
    double rotation[REMAP_MAX_NUMBERS], translation[REMAP_MAX_NUMBERS];
    const int nb_rotation    = r ? ff_remap_read_numbers(rotation,    r->key, NULL, r, logctx) : 0;
    const int nb_translation = t ? ff_remap_read_numbers(translation, t->key, NULL, t, logctx) : 0;

    if (nb_rotation < 0 || nb_translation < 0)
        return AVERROR_INVALIDDATA;
    if (nb_rotation == 3) {
        remap_matrix_identity(pair->rotation);
        remap_matrix_rotate_about(pair->rotation, rotation, remap_vector_length(rotation));
    } else if (nb_rotation == 9) {
        memcpy(pair->rotation, rotation, sizeof(pair->rotation));
    }
    if (!remap_matrix_is_rotation(pair->rotation))
        return REFUSE("A stereo pair's R must be a rotation, as a 3x3 matrix or a vector of 3.\n");
    if (nb_translation != 3 || !isnormal(remap_vector_length(translation)))
        return REFUSE("A stereo pair's T must be 3 numbers that are not all 0.\n");

    memcpy(pair->translation, translation, sizeof(pair->translation));
    pair->rectify = ff_remap_stereo_rectify;
    return 0;
}

/** Find the R or the T that leads from one camera to the other. */
static const RemapNode *find_pose_key(const RemapKeys *keys, const char *name)
{
    for (const RemapKey *key = keys->keys; key < keys->keys + keys->count; key++)
        if (key->is_shared && ff_remap_key_matches(key, name, REMAP_KEY_ANY | REMAP_KEY_SHARED))
            return key->node;
    return NULL;
}

/** Add the other camera of the same file, if the two are to be rectified. */
static int read_partner(RemapCameras *pair, const Camera *own, Camera *other, const RemapEntries *found,
                        const RemapNode *extrinsics, const RemapCalibration *o, void *logctx)
{
    const RemapEntry *entry = own->keys->entry, *partner = ff_remap_numbered_entry(found, !entry->number);
    const RemapNode *r = find_pose_key(own->extrinsics, "R"), *t = find_pose_key(own->extrinsics, "T");
    const RemapCalibration shared = { .model = o->model, .size = { o->size[0], o->size[1] } };
    const int is_rectified = o->rectification || own->view.rectification;
    const int has_pose     = !is_rectified && (*entry->affix || extrinsics ? r || t : r && t && partner);
    int ret;

    if (!is_rectified && !has_pose)
        return extrinsics ? REFUSE("The extrinsics have neither R%d and P%d, nor R and T.\n", entry->number + 1, entry->number + 1) : 0;
    if (partner && (ret = open_camera(other, partner, extrinsics, logctx)) < 0)
        return ret;
    if (!partner || (is_rectified && !ff_remap_take_field(other->keys, REMAP_FIELD_DISTORTION, REMAP_KEY_LIST)))
        return is_rectified ? 0 : REFUSE("Rectifying from R and T needs the matrices and the distortion of both cameras.\n");

    pair->nb_lenses = 2;
    pair->index     = entry->number;
    pair->lenses[pair->index] = pair->lenses[0];
    ret = read_lens(&pair->lenses[!pair->index], other, &shared, logctx);
    if (ret < 0 || !has_pose)
        return ret;
    if (o->projection || (own->view.projection && !ff_remap_is_named(own->view.projection->key, "*new*,*optimal*")))
        return REFUSE("The camera has a projection matrix but no R%d. Give both, or neither to "
                      "have them worked out from R and T.\n", entry->number + 1);
    return read_pose(pair, r, t, logctx);
}

/** @param cameras the chosen one, and room for its partner */
static int read_cameras(RemapCameras *pair, Camera cameras[2], RemapEntries found[2],
                        const RemapNode *const roots[REMAP_NB_FILES], const RemapCalibration *o, void *logctx)
{
    const RemapNode *extrinsics = roots[REMAP_FILE_EXTRINSICS], *other_root = roots[REMAP_FILE_OTHER_CAMERA];
    const RemapCalibration shared = { .model = o->model, .size = { o->size[0], o->size[1] } };
    const RemapEntry *entry;
    int is_of_pair, ret;

    ff_remap_search_entries(&found[0], roots[REMAP_FILE_CALIBRATION]);
    if (!(entry = ff_remap_pick_entry(&found[0], o->camera, logctx)))
        return AVERROR_INVALIDDATA;
    is_of_pair = (entry->number == 0 || entry->number == 1) &&
                 (*entry->affix || (entry->depth && !other_root && ff_remap_numbered_entry(found, !entry->number)));

    if (extrinsics && !is_of_pair)
        return REFUSE("The option extrinsics needs a calibration with M1, D1, M2 and D2, and camera 0 or 1.\n");
    if (other_root && is_of_pair)
        return REFUSE("The option other_camera is for a pair with a file for each camera.\n");

    *pair = (RemapCameras){ .nb_lenses = 1 };
    if ((ret = open_camera(&cameras[0], entry, extrinsics, logctx)) < 0 ||
        (ret = read_lens(&pair->lenses[0], &cameras[0], o, logctx)) < 0)
        return ret;
    if (is_of_pair)
        return read_partner(pair, &cameras[0], &cameras[1], &found[0], extrinsics, o, logctx);
    if (found->count > 1 && !cameras->view.rectification && find_pose_key(cameras->keys, "R") && find_pose_key(cameras->keys, "T"))
        av_log(logctx, AV_LOG_WARNING, "The calibration's R and T are not applied, since they need cameras 0 and 1.\n");
    if (!other_root)
        return 0;

    pair->nb_lenses = 2;
    ff_remap_search_entries(&found[1], other_root);
    ret = open_camera(&cameras[1], found[1].entries, NULL, logctx);
    return ret < 0 ? ret : read_lens(&pair->lenses[1], &cameras[1], &shared, logctx);
}

int ff_remap_find_cameras(RemapCameras *pair, const RemapNode *const roots[REMAP_NB_FILES],
                          const RemapCalibration *o, void *logctx)
{
    RemapEntries *found = av_calloc(2, sizeof(*found));
    Camera cameras[2]   = { { .keys = NULL } };
    const int ret       = found ? read_cameras(pair, cameras, found, roots, o, logctx) : AVERROR(ENOMEM);

    close_camera(&cameras[0]);
    close_camera(&cameras[1]);
    av_free(found);
    return ret;
}

/** @return as ff_remap_read_cameras() */
static int find_modes(RemapCameras modes[REMAP_MAX_MODES], const RemapNode *roots[REMAP_NB_FILES],
                      const RemapCalibration *o, void *logctx)
{
    const RemapNode *version = ff_remap_find_child(roots[REMAP_FILE_CALIBRATION], "remap_calibration");
    const RemapNode *list    = ff_remap_find_child(roots[REMAP_FILE_CALIBRATION], "modes");
    RemapCalibration options = *o;
    double number[REMAP_MAX_NUMBERS];
    int count = 0, ret;

    if (version && (ff_remap_try_numbers(number, version) != 1 || number[0] > VERSION))
        return REFUSE("The calibration's %s is not a version up to %d, which is what this build reads.\n", version->key, VERSION);
    if (!version || !list || !list->child)
        return (ret = ff_remap_find_cameras(modes, roots, o, logctx)) < 0 ? ret : 1;

    options.size[0] = options.size[1] = 0;
    for (const RemapNode *mode = list->child; mode; mode = mode->next) {
        if (count == REMAP_MAX_MODES)
            return REFUSE("The calibration has more than %d modes.\n", REMAP_MAX_MODES);
        roots[REMAP_FILE_CALIBRATION] = mode;
        if ((ret = ff_remap_find_cameras(&modes[count++], roots, &options, logctx)) < 0)
            return ret;
    }
    return count;
}

void ff_remap_suggest_converter(const char *path, void *logctx)
{
    const char *suffix = strrchr(path, '.');

    if (!suffix || !av_match_name(suffix + 1, "json,xml,yaml,yml"))
        av_log(logctx, AV_LOG_ERROR, "If it is a file of NumPy, COLMAP, KITTI or Hugin, or an INI file, convert it first:\n"
               "    remap-calibration '%s' -o converted.json\n", path);
}

int ff_remap_read_cameras(RemapCameras modes[REMAP_MAX_MODES], const RemapCalibration *o, void *logctx)
{
    static const RemapNode empty;
    RemapDocument docs[REMAP_NB_FILES] = { 0 };
    const RemapNode *roots[REMAP_NB_FILES] = { NULL };
    const char *path = o->paths[REMAP_FILE_CALIBRATION];
    int ret = 0;

    for (int i = 0; ret >= 0 && i < REMAP_NB_FILES; i++) {
        if (!o->paths[i])
            continue;
        if ((ret = ff_remap_document_read(&docs[i], o->paths[i], logctx)) < 0)
            path = o->paths[i];
        roots[i] = docs[i].root ? docs[i].root : &empty;
    }
    if (ret >= 0)
        ret = find_modes(modes, roots, o, logctx);
    if (ret == AVERROR_INVALIDDATA && path)
        ff_remap_suggest_converter(path, logctx);

    for (int i = 0; i < REMAP_NB_FILES; i++)
        ff_remap_document_free(&docs[i]);
    return ret;
}

int ff_remap_pick_mode(const RemapCameras *modes, int count, const int size[2], void *logctx)
{
    char sizes[REMAP_MAX_MODES * 24] = "";

    for (int i = 0; i < count; i++) {
        const int *own = modes[i].lenses[modes[i].index].size;

        if (count == 1 || (own[0] == size[0] && own[1] == size[1]))
            return i;
        av_strlcatf(sizes, sizeof(sizes), "%s%dx%d", i ? ", " : "", own[0], own[1]);
    }
    return REFUSE("The calibration has a mode for each of %s, and nothing picks one. Crop the video to one camera's "
                  "picture. If it has been scaled, give the option calibration_size. For a rig, convert only one mode.\n", sizes);
}
