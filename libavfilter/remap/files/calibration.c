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

#include "libavutil/mem.h"

#include "libavfilter/remap/geometry/matrix.h"
#include "libavfilter/remap/geometry/stereo.h"

#include "calibration.h"
#include "converter.h"
#include "fields.h"

#define REFUSE(...) REMAP_INVALID(logctx, __VA_ARGS__)

/** Of the files that remap-calibration writes. */
#define VERSION 1

/* They lead from one camera of a pair to the other. */
#define ROTATION    "R,stereo_R,R_stereo"
#define TRANSLATION "T,stereo_T,T_stereo"

typedef struct CameraKeys {
    RemapKeys keys, second_file;
    RemapKeys *extrinsics;  ///< whichever of those has the rectification
    RemapViewKeys view;
    const RemapLens *rectified; ///< if set, its camera matrix is the projection
} CameraKeys;

/** It is too large for the stack. */
typedef struct Reader {
    const RemapNode *const *roots;
    const RemapCalibration *options;
    RemapEntries found;
    CameraKeys own, other;
    RemapLens rectified;    ///< that a pair is rectified to, or all 0
} Reader;

/** Let a camera that has no projection matrix take one that is there for all. */
static void find_shared_view(CameraKeys *c, const Reader *r)
{
    const RemapKeys *keys = c->extrinsics;
    const RemapNode *node = ff_remap_find_shared_key(keys, keys->names[REMAP_FIELD_PROJECTION]);
    const RemapNode *turn = c->view.rectification;
    const int is_placed   = !!ff_remap_find_key(keys, keys->names[REMAP_FIELD_POSITION],
                                                REMAP_KEY_LIST);

    if (!turn && !is_placed)
        turn = ff_remap_find_key(keys, "R", REMAP_KEY_LIST);
    if (!node && turn)
        node = ff_remap_find_shared_key(keys, "P");
    /* It may belong to a camera that has no affix, or to one that is yet to be rectified. */
    if (ff_remap_find_shared_key(keys, "camera_matrix,K,mtx") ||
        (!turn && ff_remap_find_shared_key(keys, ROTATION)))
        node = NULL;

    if (ff_remap_is_upright(node))
        c->view = (RemapViewKeys){ .rectification = turn, .projection = node };
    if (!c->view.projection && turn && r->rectified.camera[REMAP_FX]) {
        c->view.rectification = turn;
        c->rectified          = &r->rectified;
    }
}

static int open_camera(CameraKeys *c, const Reader *r, RemapEntry entry,
                       const RemapNode *extrinsics, void *logctx)
{
    int ret = ff_remap_gather_keys(&c->keys, &entry, &r->found, logctx);

    c->extrinsics = extrinsics ? &c->second_file : &c->keys;
    if (ret >= 0 && extrinsics) {
        entry.path[0] = extrinsics;
        entry.depth   = 0;
        if (!*entry.affix)
            snprintf(entry.affix, sizeof(entry.affix), "%d", entry.number + 1);
        ret = ff_remap_gather_keys(c->extrinsics, &entry, &r->found, logctx);
    }
    if (ret < 0)
        return ret;
    c->view      = ff_remap_find_view_keys(c->extrinsics);
    c->rectified = NULL;
    if (!c->view.projection)
        find_shared_view(c, r);
    return 0;
}

/** @return as ff_remap_make_matrix() */
static int read_matrix(double matrix[9], const RemapNode *node, void *logctx)
{
    double values[REMAP_MAX_NUMBERS];
    int count;

    if (!node)
        return 0;
    count = ff_remap_read_numbers(values, node->key, node, logctx);
    return count < 0 ? count : ff_remap_make_matrix(matrix, node->key, values, count, logctx);
}

static int read_view(RemapLens *lens, const CameraKeys *c, const RemapLensOptions *o, void *logctx)
{
    int ret = 0;

    if (!o->rectification)
        ret = read_matrix(lens->rectification, c->view.rectification, logctx);
    if (ret < 0 || o->projection)
        return ret;
    if (c->rectified) {
        const int *size = c->rectified->size;

        memcpy(lens->projection, c->rectified->camera, sizeof(lens->projection));
        if (lens->size[0] && memcmp(size, lens->size, sizeof(lens->size)))
            memcpy(lens->view_size, size, sizeof(lens->view_size));
        return 0;
    }
    ret = read_matrix(lens->projection, c->view.projection, logctx);
    return ret > 0 ? ff_remap_read_view_size(lens, c->extrinsics) : ret;
}

static int read_lens(RemapLens *lens, CameraKeys *c, const RemapLensOptions *o, void *logctx)
{
    RemapKeys *keys = &c->keys;
    int is_given, nb_leading, ret;

    *lens = (RemapLens){ .size = { o->size[0], o->size[1] } };
    /* That is the video's own matrix, which nothing in the file changes. */
    is_given = ff_remap_parse_matrix(lens->camera, "camera_matrix", o->camera_matrix, logctx);
    if (is_given < 0)
        return is_given;
    nb_leading = is_given ? 0 : ff_remap_read_camera_matrix(lens, keys);
    if (nb_leading < 0)
        return nb_leading;

    ret = is_given ? 0 : ff_remap_check_camera_matrix(lens, keys);
    if (ret >= 0)
        ret = ff_remap_refuse_strays(keys, o);
    if (ret >= 0)
        ret = ff_remap_read_distortion(lens, keys, o, nb_leading);
    if (ret >= 0)
        ret = ff_remap_normalize_lens(lens, logctx);
    if (ret >= 0 && !o->size[0])
        ret = ff_remap_read_size(lens, keys);
    if (ret >= 0 && !is_given)
        ret = ff_remap_move_origin(lens, keys);
    if (ret >= 0)
        ret = read_view(lens, c, o, logctx);
    if (ret >= 0 && !is_given)
        ret = ff_remap_read_changes(lens, keys);
    if (ret < 0)
        return ret;

    if (!is_given)
        ff_remap_warn_of_unused_keys(keys);
    av_log(logctx, AV_LOG_VERBOSE, "Camera %d '%s' is in the layout of %s.\n",
           keys->entry.number, keys->entry.name, keys->layout->name);
    return ff_remap_finish_lens(lens, o, logctx);
}

/** Read the second lens of a pair, for which only the options model and calibration_size hold. */
static int read_other_lens(RemapCameras *pair, Reader *r, void *logctx)
{
    const RemapLensOptions *o     = &r->options->lens;
    const RemapLensOptions shared = { .model = o->model, .size = { o->size[0], o->size[1] } };

    pair->nb_lenses = 2;
    return read_lens(&pair->lenses[!pair->index], &r->other, &shared, logctx);
}

static int read_pose(RemapCameras *pair, const RemapNode *r, const RemapNode *t, void *logctx)
{
    double translation[REMAP_MAX_NUMBERS];
    int ret = ff_remap_read_rotation(pair->rotation, "A stereo pair's R", r, logctx);

    if (ret >= 0)
        ret = ff_remap_read_numbers(translation, "A stereo pair's T", t, logctx);
    if (ret < 0)
        return ret;
    if (ret != 3 || !isnormal(remap_vector_length(translation)))
        return REFUSE("A stereo pair's T must be 3 numbers that are not all 0.\n");

    memcpy(pair->translation, translation, sizeof(pair->translation));
    pair->rectify = ff_remap_stereo_rectify;
    return 0;
}

static int has_distortion(const RemapKeys *keys)
{
    const RemapNode *list = ff_remap_find_key(keys, keys->names[REMAP_FIELD_DISTORTION],
                                              REMAP_KEY_LIST);
    double values[REMAP_MAX_NUMBERS];

    for (int i = ff_remap_read_numbers(values, NULL, list, NULL); i > 0; i--)
        if (values[i - 1])
            return 1;
    return !!ff_remap_find_key(keys, keys->names[REMAP_FIELD_COEFFICIENT],
                               REMAP_KEY_SINGLE | REMAP_KEY_SET);
}

/** Read the camera that both of a pair are rectified to, if the file has it as a third. */
static int read_rectified_camera(Reader *r, void *logctx)
{
    const RemapEntry *entry = ff_remap_rectified_entry(&r->found);
    RemapKeys *keys         = &r->other.keys;
    int ret;

    if (!entry)
        return 0;
    ret = ff_remap_gather_keys(keys, entry, &r->found, logctx);
    if (ret < 0 || has_distortion(keys))
        return ret;
    ret = ff_remap_read_camera_matrix(&r->rectified, keys);
    if (ret >= 0 && !r->options->lens.size[0])
        ret = ff_remap_read_size(&r->rectified, keys);
    return ret < 0 ? ret : ff_remap_move_origin(&r->rectified, keys);
}

/** With no projection matrix, the rows of a rectified pair match only if one matrix serves both. */
static void share_first_view(RemapCameras *pair, const Reader *r, void *logctx)
{
    const RemapLensOptions *o = &r->options->lens;
    RemapLens *lenses         = pair->lenses;

    if (o->rectification || o->projection || r->own.view.projection || r->other.view.projection)
        return;
    if (!r->other.view.rectification || r->own.rectified ||
        memcmp(lenses[0].size, lenses[1].size, sizeof(lenses->size)))
        return;
    av_log(logctx, AV_LOG_VERBOSE, "Both cameras have the projection of camera 0.\n");
    memcpy(lenses[1].projection, lenses[0].projection, sizeof(lenses->projection));
}

/** Add the other camera of the same file, if the two are to be rectified. */
static int read_partner(RemapCameras *pair, Reader *r, void *logctx)
{
    const RemapLensOptions *o    = &r->options->lens;
    const RemapEntry *entry      = &r->own.keys.entry;
    const RemapEntry *partner    = ff_remap_numbered_entry(&r->found, !entry->number);
    const RemapNode *extrinsics  = r->roots[REMAP_FILE_EXTRINSICS];
    const RemapNode *projection  = r->own.view.projection;
    const RemapNode *rotation    = ff_remap_find_shared_key(r->own.extrinsics, ROTATION);
    const RemapNode *translation = ff_remap_find_shared_key(r->own.extrinsics, TRANSLATION);
    const int is_rectified = o->rectification || r->own.view.rectification;
    const int has_pose     = *entry->affix || extrinsics ? rotation || translation :
                                                           rotation && translation;
    int ret;

    if (!is_rectified && !has_pose && extrinsics)
        return REFUSE("The extrinsics have neither R%d and P%d, nor R and T.\n",
                      entry->number + 1, entry->number + 1);
    if (!is_rectified && has_pose && !partner)
        return REFUSE("Rectifying from R and T needs the matrices and the distortion of both "
                      "cameras.\n");
    if (!partner || (!is_rectified && !has_pose))
        return 0;
    if ((ret = open_camera(&r->other, r, *partner, extrinsics, logctx)) < 0)
        return ret;
    if (is_rectified && !ff_remap_find_key(&r->other.keys, "k1", REMAP_KEY_SINGLE) &&
        !ff_remap_take_field(&r->other.keys, REMAP_FIELD_DISTORTION, REMAP_KEY_LIST))
        return 0;

    pair->index = entry->number;
    pair->lenses[pair->index] = pair->lenses[0];
    ret = read_other_lens(pair, r, logctx);
    if (ret >= 0 && is_rectified)
        share_first_view(pair, r, logctx);
    if (ret < 0 || is_rectified)
        return ret;
    if (o->projection || (projection && !ff_remap_is_named(projection->key, "*new*,*optimal*")))
        return REFUSE("The camera has a projection matrix but no R%d. Give both, or neither to "
                      "have them worked out from R and T.\n", entry->number + 1);
    return read_pose(pair, rotation, translation, logctx);
}

static int read_pair(RemapCameras *pair, Reader *r, void *logctx)
{
    const RemapNode *extrinsics = r->roots[REMAP_FILE_EXTRINSICS];
    const RemapNode *other_root = r->roots[REMAP_FILE_OTHER_CAMERA];
    const RemapEntry *entry;
    int has_sibling, is_of_pair, ret;

    ff_remap_search_entries(&r->found, r->roots[REMAP_FILE_CALIBRATION]);
    entry = ff_remap_pick_entry(&r->found, r->options->camera ? r->options->camera : "0", logctx);
    if (!entry)
        return AVERROR_INVALIDDATA;
    has_sibling = entry->depth && !other_root && ff_remap_numbered_entry(&r->found, !entry->number);
    is_of_pair  = (entry->number == 0 || entry->number == 1) && (*entry->affix || has_sibling);

    if (extrinsics && !is_of_pair)
        return REFUSE("The option extrinsics needs a calibration with M1, D1, M2 and D2, and "
                      "camera 0 or 1.\n");
    if (other_root && is_of_pair)
        return REFUSE("The option other_camera is for a pair with a file for each camera.\n");

    *pair = (RemapCameras){ .nb_lenses = 1 };
    if (is_of_pair && (ret = read_rectified_camera(r, logctx)) < 0)
        return ret;
    if ((ret = open_camera(&r->own, r, *entry, extrinsics, logctx)) < 0)
        return ret;
    if ((ret = read_lens(&pair->lenses[0], &r->own, &r->options->lens, logctx)) < 0)
        return ret;
    if (is_of_pair)
        return read_partner(pair, r, logctx);
    if (r->found.count > 1 && !r->own.view.rectification &&
        ff_remap_find_shared_key(&r->own.keys, ROTATION) &&
        ff_remap_find_shared_key(&r->own.keys, TRANSLATION))
        av_log(logctx, AV_LOG_WARNING,
               "The calibration's R and T are not applied, since they need cameras 0 and 1.\n");
    if (!other_root)
        return 0;

    ff_remap_search_entries(&r->found, other_root);
    ret = open_camera(&r->other, r, r->found.entries[0], NULL, logctx);
    return ret < 0 ? ret : read_other_lens(pair, r, logctx);
}

int ff_remap_find_cameras(RemapCameras *pair, const RemapNode *const roots[REMAP_NB_FILES],
                          const RemapCalibration *options, void *logctx)
{
    Reader *r = av_malloc(sizeof(*r));
    int ret;

    if (!r)
        return AVERROR(ENOMEM);
    r->roots     = roots;
    r->options   = options;
    r->rectified = (RemapLens){ 0 };
    ret = read_pair(pair, r, logctx);
    av_free(r);
    return ret;
}

/** @return as ff_remap_read_cameras() */
static int find_modes(RemapCameras modes[REMAP_MAX_MODES], const RemapNode *roots[REMAP_NB_FILES],
                      RemapCalibration options, void *logctx)
{
    const RemapNode *root    = roots[REMAP_FILE_CALIBRATION];
    const RemapNode *version = ff_remap_find_child(root, "remap_calibration");
    const RemapNode *list    = ff_remap_find_child(root, "modes");
    double number[REMAP_MAX_NUMBERS];
    int count = 0, ret = 0;

    if (version && (ff_remap_read_numbers(number, NULL, version, NULL) != 1 || number[0] > VERSION))
        return REFUSE("The calibration's %s is not a version up to %d, which is what this build "
                      "reads.\n", version->key, VERSION);
    if (!version || !list || !list->child) {
        ret = ff_remap_find_cameras(modes, roots, &options, logctx);
        return ret < 0 ? ret : 1;
    }

    options.lens.size[0] = options.lens.size[1] = 0;
    for (const RemapNode *mode = list->child; ret >= 0 && mode; mode = mode->next) {
        if (count == REMAP_MAX_MODES)
            return REFUSE("The calibration has more than %d modes.\n", REMAP_MAX_MODES);
        roots[REMAP_FILE_CALIBRATION] = mode;
        ret = ff_remap_find_cameras(&modes[count++], roots, &options, logctx);
    }
    return ret < 0 ? ret : count;
}

int ff_remap_read_cameras(RemapCameras modes[REMAP_MAX_MODES], const RemapCalibration *o,
                          void *logctx)
{
    static const char *const kinds[REMAP_NB_FILES] = {
        "calibration", "file of extrinsics", "other camera's calibration",
    };
    static const RemapNode empty = { NULL };
    RemapDocument docs[REMAP_NB_FILES]     = { 0 };
    const RemapNode *roots[REMAP_NB_FILES] = { NULL };
    int culprit = REMAP_FILE_CALIBRATION, ret = 0;

    for (int i = 0; ret >= 0 && i < REMAP_NB_FILES; i++) {
        if (!o->paths[i])
            continue;
        ret = ff_remap_document_read(&docs[i], o->paths[i], kinds[i], logctx);
        if (ret < 0)
            culprit = i;
        roots[i] = docs[i].root ? docs[i].root : &empty;
    }
    if (ret >= 0)
        ret = find_modes(modes, roots, *o, logctx);
    if (ret == AVERROR_INVALIDDATA && o->paths[culprit])
        ff_remap_suggest_converter(o->paths[culprit], docs[culprit].root, logctx);

    for (int i = 0; i < REMAP_NB_FILES; i++)
        ff_remap_document_free(&docs[i]);
    return ret;
}
