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
#include "libavutil/common.h"
#include "libavutil/error.h"
#include "libavutil/log.h"
#include "libavutil/mathematics.h"
#include "libavutil/mem.h"

#include "libavfilter/remap/geometry/matrix.h"

#include "calibration.h"
#include "rig.h"

#define VERSION 1

#define MAX_COORDINATE (1 << 20)

enum { TOP_VERSION, TOP_NAME, TOP_SIZE, TOP_CAMERAS, NB_TOP_KEYS };
static const char *const top_keys[NB_TOP_KEYS + 1] = { "version", "name", "size", "cameras" };

enum {
    KEY_NAME, KEY_INPUT, KEY_REGION, KEY_CALIBRATION, KEY_CAMERA, KEY_MODEL, KEY_PROJECTION, KEY_FOV, KEY_CIRCLE,
    KEY_YAW, KEY_PITCH, KEY_ROLL, KEY_ROTATION, KEY_HOMOGRAPHY, KEY_GAIN, KEY_MASK, NB_KEYS
};
static const char *const camera_keys[NB_KEYS + 1] = {
    "name", "input", "region", "calibration", "camera", "model", "projection", "fov", "circle",
    "yaw", "pitch", "roll", "rotation", "homography", "gain", "mask",
};

/** A mapping of the file. */
typedef struct Entry {
    const char *name;       ///< for messages
    const char *const *keys;
    const RemapNode *nodes[NB_KEYS];    ///< for each of the keys, or NULL
    void *logctx;
} Entry;

#define REFUSE(e, format, ...) \
    (av_log((e)->logctx, AV_LOG_ERROR, "%s: " format "\n", (e)->name, __VA_ARGS__), AVERROR_INVALIDDATA)
#define REFUSE_KEY(e, key, text) REFUSE(e, "%s %s", (e)->keys[key], text)

static const RemapNode *find_child(const RemapNode *parent, const char *key)
{
    const RemapNode *node = parent ? parent->child : NULL;

    while (node && !(node->key && !av_strcasecmp(node->key, key)))
        node = node->next;
    return node;
}

/** A key that is misspelled or repeated would otherwise give a wrong picture and no message. */
static int sort_keys(Entry *e, const RemapNode *parent)
{
    if (!parent || !parent->child || !parent->child->key)
        return REFUSE(e, "%s", "it must be a mapping of keys to values.");

    for (const RemapNode *node = parent->child; node; node = node->next) {
        char known[256] = "";
        int i = 0;

        for (; e->keys[i] && av_strcasecmp(e->keys[i], node->key ? node->key : ""); i++)
            av_strlcatf(known, sizeof(known), "%s%s", i ? ", " : "", e->keys[i]);
        if (!e->keys[i])
            return REFUSE(e, "the key '%.40s' is not known. These are: %s.", node->key ? node->key : "", known);
        if (e->nodes[i])
            return REFUSE_KEY(e, i, "is given twice.");
        e->nodes[i] = node;
    }
    return 0;
}

/** @return how many there are, or an error */
static int read_list(double values[REMAP_MAX_NUMBERS], const Entry *e, int key, const RemapNode *node)
{
    char name[128];

    snprintf(name, sizeof(name), "%s: %s", e->name, e->keys[key]);
    return ff_remap_read_numbers(values, name, NULL, node, e->logctx);
}

/** Leave the values as they are if the key is not there. */
static int read_values(double *values, int count, double min, double max, const Entry *e, int key)
{
    double found[REMAP_MAX_NUMBERS];
    const int ret = e->nodes[key] ? read_list(found, e, key, e->nodes[key]) : 0;

    if (ret < 0 || !e->nodes[key])
        return ret;
    if (ret != count)
        return REFUSE(e, "%s must have %d number%s, and has %d.", e->keys[key], count, count > 1 ? "s" : "", ret);
    for (int i = 0; i < count; i++) {
        if (found[i] < min || found[i] > max)
            return REFUSE(e, "%s has %g, which is not between %g and %g.", e->keys[key], found[i], min, max);
        values[i] = found[i];
    }
    return 0;
}

/** The same for up to four whole numbers. */
static int read_integers(int *values, int count, int min, int max, const Entry *e, int key)
{
    double found[4];
    const int ret = read_values(found, count, min, max, e, key);

    for (int i = 0; ret >= 0 && e->nodes[key] && i < count; i++) {
        if (found[i] != floor(found[i]))
            return REFUSE(e, "%s has %g, which is not a whole number.", e->keys[key], found[i]);
        values[i] = found[i];
    }
    return ret;
}

static int is_absolute(const char *path)
{
    return path[0] == '/' || path[0] == '\\' || (path[0] && path[1] == ':');
}

static int read_calibration(RemapCamera *camera, const Entry *e, int model, const char *folder)
{
    const RemapNode *node    = e->nodes[KEY_CALIBRATION];
    const RemapNode *choice  = e->nodes[KEY_CAMERA];
    RemapCalibration options = { .model = model };
    RemapCameras modes[REMAP_MAX_MODES];
    char name[64];
    int ret;

    if (choice && !choice->text)
        return REFUSE_KEY(e, KEY_CAMERA, "must be a number or a name.");
    if (choice) {
        av_strlcpy(name, choice->text, sizeof(name));
        options.camera = name;
    }
    if (node->text) {
        char **path = &options.paths[REMAP_FILE_CALIBRATION];

        *path = av_append_path_component(is_absolute(node->text) ? NULL : folder, node->text);
        ret   = *path ? ff_remap_read_cameras(modes, &options, e->logctx) : AVERROR(ENOMEM);
        av_free(*path);
        if (ret >= 0)
            ret = ff_remap_pick_mode(modes, ret, camera->region.size, e->logctx);
    } else {
        ret = ff_remap_find_cameras(modes, (const RemapNode *[REMAP_NB_FILES]){ node }, &options, e->logctx);
        ret = FFMIN(ret, 0);
    }
    if (ret < 0) {
        av_log(e->logctx, AV_LOG_ERROR, "%s: calibration cannot be used. In a rig, model and camera "
               "are keys of the camera, and not options.\n", e->name);
        return ret;
    }
    camera->lens = modes[ret].lenses[modes[ret].index];
    return 0;
}

/** Read the matrix of the undistorted picture that a homography starts from. */
static int read_projection(RemapCamera *camera, const Entry *e)
{
    double v[REMAP_MAX_NUMBERS];
    const int count = read_list(v, e, KEY_PROJECTION, e->nodes[KEY_PROJECTION]);

    if (count < 0)
        return count;
    if (!e->nodes[KEY_CALIBRATION] || !e->nodes[KEY_HOMOGRAPHY])
        return REFUSE_KEY(e, KEY_PROJECTION, "needs a calibration and a homography.");
    if (count == 4)
        memcpy(v, (double[9]){ v[0], 0, v[2], 0, v[1], v[3], 0, 0, 1 }, 9 * sizeof(*v));
    if ((count != 4 && count != 9) || !isnormal(remap_matrix_determinant(v)))
        return REFUSE_KEY(e, KEY_PROJECTION, "must be a 3x3 matrix that can be inverted, or fx, fy, cx and cy.");
    memcpy(camera->lens.projection, v, sizeof(camera->lens.projection));
    return 0;
}

static int read_optics(RemapCamera *camera, const Entry *e, const char *folder)
{
    const RemapNode *node = e->nodes[KEY_MODEL];
    const char *name      = !node ? NULL : node->text ? node->text : "";
    double circle[3] = { 0 };
    int model = REMAP_MODEL_AUTO, ret;

    for (int i = REMAP_MODEL_AUTO + 1; name && i < REMAP_NB_MODELS; i++)
        if (!strcmp(name, ff_remap_lens_models[i].name))
            model = i;
    if ((ret = read_values(&camera->fov, 1, 1, 360, e, KEY_FOV)) < 0 ||
        (ret = read_values(circle, 3, -MAX_COORDINATE, MAX_COORDINATE, e, KEY_CIRCLE)) < 0)
        return ret;
    camera->circle = (RemapCircle){ .center = { circle[0], circle[1] }, .radius = circle[2] };
    if (e->nodes[KEY_CIRCLE] && camera->circle.radius < 1)
        return REFUSE_KEY(e, KEY_CIRCLE, "must be x, y and a radius of at least 1.");

    if (e->nodes[KEY_CALIBRATION]) {
        if (name && !model)
            return REFUSE(e, "model is '%.40s', but with a calibration it is a lens model, such as pinhole or fisheye.", name);
        return read_calibration(camera, e, model, folder);
    }
    if (e->nodes[KEY_CAMERA])
        return REFUSE_KEY(e, KEY_CAMERA, "picks one of a calibration's, but there is no calibration.");

    if (!name && !camera->fov && e->nodes[KEY_HOMOGRAPHY]) {
        model       = REMAP_MODEL_PINHOLE;
        camera->fov = REMAP_NOMINAL_FOV;
    } else if (!name) {
        return REFUSE(e, "%s", "it needs a calibration, or else a model such as fisheye or flat, and its fov.");
    }
    camera->projection = ff_remap_find_projection(model == REMAP_MODEL_PINHOLE ? "flat" : name);
    if (!camera->projection || camera->projection->nb_faces > 1)
        return REFUSE(e, "model is '%.40s', which is not a projection of one face, such as fisheye or flat.", name);
    return ff_remap_check_camera(camera, e->logctx);
}

static int read_pose(RemapCamera *camera, const Entry *e)
{
    const int has_angles = e->nodes[KEY_YAW] || e->nodes[KEY_PITCH] || e->nodes[KEY_ROLL];
    double *pose = camera->pose, v[REMAP_MAX_NUMBERS];
    int ret;

    if (has_angles + !!e->nodes[KEY_ROTATION] + !!e->nodes[KEY_HOMOGRAPHY] > 1)
        return REFUSE(e, "%s", "give only one of rotation, homography, and the angles yaw, pitch and roll.");

    remap_matrix_identity(pose);
    for (int key = KEY_ROLL; key >= KEY_YAW; key--) {
        v[0] = 0;
        if ((ret = read_values(v, 1, -360, 360, e, key)) < 0)
            return ret;
        remap_matrix_rotate(pose, key == KEY_ROLL ? 2 : key == KEY_YAW, v[0] * M_PI / 180);
    }

    if (e->nodes[KEY_ROTATION]) {
        if ((ret = read_list(v, e, KEY_ROTATION, e->nodes[KEY_ROTATION])) < 0)
            return ret;
        if (ret == 3)
            remap_matrix_rotate_about(pose, v, remap_vector_length(v));
        if (ret == 9)
            memcpy(pose, v, sizeof(camera->pose));
        if ((ret != 3 && ret != 9) || !remap_matrix_is_rotation(pose))
            return REFUSE_KEY(e, KEY_ROTATION, "must be a rotation, as a 3x3 matrix or a vector of 3.");
    }

    if ((ret = read_values(pose, 9, -1e12, 1e12, e, KEY_HOMOGRAPHY)) < 0)
        return ret;
    return isnormal(remap_matrix_determinant(pose)) ? 0 : REFUSE_KEY(e, KEY_HOMOGRAPHY, "cannot be inverted.");
}

static int read_polygon(RemapMask *mask, const Entry *e, const RemapNode *polygon)
{
    const int start = mask->nb_polygons ? mask->polygons[mask->nb_polygons - 1].end : 0;
    int end = start;

    for (const RemapNode *point = polygon->child; point; point = point->next, end++) {
        double v[REMAP_MAX_NUMBERS];
        const int count = read_list(v, e, KEY_MASK, point);

        if (count < 0)
            return count;
        if (count != 2 || fmax(fabs(v[0]), fabs(v[1])) > MAX_COORDINATE)
            return REFUSE_KEY(e, KEY_MASK, "has a point that is not the [x, y] of a pixel.");
        if (end == REMAP_MAX_MASK_POINTS)
            return REFUSE(e, "mask has more than %d points.", REMAP_MAX_MASK_POINTS);
        mask->points[end][0] = v[0];
        mask->points[end][1] = v[1];
    }
    if (end - start < 3)
        return REFUSE_KEY(e, KEY_MASK, "must be a polygon of 3 or more points [x, y], or a list of such polygons.");
    ff_remap_mask_add_polygon(mask, start, end);
    return 0;
}

static int read_mask(RemapMask *mask, const Entry *e)
{
    const RemapNode *node = e->nodes[KEY_MASK];
    int ret = 0;

    if (!node || (!node->text && !node->child))
        return 0;
    if (!node->child || !node->child->child || !node->child->child->child)
        return read_polygon(mask, e, node);
    for (const RemapNode *polygon = node->child; ret >= 0 && polygon; polygon = polygon->next)
        ret = read_polygon(mask, e, polygon);
    return ret;
}

static int read_region(RemapRegion *region, const Entry *e)
{
    int values[4] = { 0 };
    const int ret = read_integers(values, 4, 0, MAX_COORDINATE, e, KEY_REGION);

    if (ret < 0)
        return ret;
    *region = (RemapRegion){ .origin = { values[0], values[1] }, .size = { values[2], values[3] } };
    if (e->nodes[KEY_REGION] && !(region->size[0] && region->size[1]))
        return REFUSE_KEY(e, KEY_REGION, "must be x, y, and a positive width and height.");
    return 0;
}

static int read_camera(RemapRig *rig, const RemapNode *node, const char *folder, void *logctx)
{
    const int index       = rig->nb_cameras++;
    const RemapNode *name = find_child(node, "name");
    RemapCamera *camera   = &rig->cameras[index];
    Entry e = { camera->name, camera_keys, .logctx = logctx };
    int ret;

    snprintf(camera->name, sizeof(camera->name), "Camera %d", index);
    if (name && name->text)
        av_strlcatf(camera->name, sizeof(camera->name), " (%.40s)", name->text);
    if ((ret = sort_keys(&e, node)) < 0)
        return ret;

    camera->input = e.nodes[KEY_REGION] ? 0 : index;
    camera->gain  = 1;
    if ((ret = read_integers(&camera->input, 1, 0, REMAP_MAX_LAYERS - 1, &e, KEY_INPUT)) < 0 ||
        (ret = read_region(&camera->region, &e)) < 0 ||
        (ret = read_values(&camera->gain, 1, 0.125, 8, &e, KEY_GAIN)) < 0 ||
        (ret = read_optics(camera, &e, folder)) < 0 ||
        (e.nodes[KEY_PROJECTION] && (ret = read_projection(camera, &e)) < 0) ||
        (ret = read_pose(camera, &e)) < 0 ||
        (ret = read_mask(&camera->mask, &e)) < 0)
        return ret;

    if (!e.nodes[KEY_HOMOGRAPHY] != !rig->plane[0])
        return REFUSE_KEY(&e, KEY_HOMOGRAPHY, rig->plane[0] ? "is missing. In a rig with a size, each camera has one." :
                                              "needs the rig's size: that of the picture that it leads to.");
    return 0;
}

/** Each camera after the first says how to get to it from the one before. */
static int read_camchain(RemapRig *rig, const RemapNode *root, void *logctx)
{
    static const char *const keys[] = { "T_cn_cnm1" };

    for (int i = 0; ; i++) {
        RemapCamera *camera = &rig->cameras[FFMIN(i, REMAP_MAX_LAYERS - 1)];
        Entry e = { camera->name, keys, .logctx = logctx };
        RemapCameras found;
        const RemapNode *node;
        char key[16];
        double t[16];
        int ret;

        snprintf(key, sizeof(key), "cam%d", i);
        if (!(node = find_child(root, key)))
            return 0;
        snprintf(camera->name, sizeof(camera->name), "Camera %d (%s)", i, key);
        if (i == REMAP_MAX_LAYERS)
            return REFUSE(&e, "a rig may have %d cameras.", REMAP_MAX_LAYERS);

        ret = ff_remap_find_cameras(&found, (const RemapNode *[REMAP_NB_FILES]){ node }, &(RemapCalibration){ 0 }, logctx);
        if (ret < 0)
            return REFUSE(&e, "%s", "its calibration cannot be used.");
        camera->input = rig->nb_cameras++;
        camera->lens  = found.lenses[0];
        camera->gain  = 1;
        remap_matrix_identity(camera->pose);
        if (!i)
            continue;

        if (!(e.nodes[0] = find_child(node, keys[0])))
            return REFUSE_KEY(&e, 0, "is missing, so nothing says where it points.");
        if ((ret = read_values(t, 16, -1e12, 1e12, &e, 0)) < 0)
            return ret;
        for (int j = 0; j < 9; j++)
            camera->pose[j] = t[j % 3 * 4 + j / 3];
        if (!remap_matrix_is_rotation(camera->pose) || t[12] || t[13] || t[14])
            return REFUSE_KEY(&e, 0, "must be a rotation and a translation, above a row of 0, 0, 0, 1.");
        remap_matrix_apply(camera->pose, camera[-1].pose);
    }
}

static int read_own_format(RemapRig *rig, Entry *top, const RemapNode *root, const char *folder)
{
    const RemapNode *cameras;
    int version = 0, ret;

    /* A later version may well have other keys. */
    top->nodes[TOP_VERSION] = find_child(root, "version");
    if ((ret = read_integers(&version, 1, 1, INT_MAX, top, TOP_VERSION)) < 0)
        return ret;
    if (!version)
        return REFUSE(top, "%s", "it has neither the keys version and cameras, nor Kalibr's cam0.");
    if (version > VERSION)
        return REFUSE(top, "version is %d, and this build reads up to %d.", version, VERSION);

    top->nodes[TOP_VERSION] = NULL;
    if ((ret = sort_keys(top, root)) < 0 || (ret = read_integers(rig->plane, 2, 1, MAX_COORDINATE, top, TOP_SIZE)) < 0)
        return ret;
    cameras = top->nodes[TOP_CAMERAS];
    if (!cameras || !cameras->child || cameras->child->key)
        return REFUSE_KEY(top, TOP_CAMERAS, "must be a list of one or more.");

    for (const RemapNode *node = cameras->child; ret >= 0 && node; node = node->next) {
        if (rig->nb_cameras == REMAP_MAX_LAYERS)
            return REFUSE(top, "cameras has more than %d.", REMAP_MAX_LAYERS);
        ret = read_camera(rig, node, folder, top->logctx);
    }
    return ret;
}

int ff_remap_find_rig(RemapRig *rig, const RemapNode *root, const char *folder, void *logctx)
{
    Entry top = { "The rig", top_keys, .logctx = logctx };
    unsigned used = 0;
    int ret;

    memset(rig, 0, sizeof(*rig));
    ret = find_child(root, "cam0") ? read_camchain(rig, root, logctx) : read_own_format(rig, &top, root, folder);
    if (ret < 0)
        return ret;

    for (int i = 0; i < rig->nb_cameras; i++)
        used |= 1 << rig->cameras[i].input;
    rig->nb_inputs = av_log2(used) + 1;
    for (int i = 0; i < rig->nb_inputs; i++)
        if (!(used >> i & 1))
            return REFUSE(&top, "no camera has input %d. Inputs are counted from 0, with no gaps.", i);
    return 0;
}

int ff_remap_read_rig(RemapRig *rig, const char *path, void *logctx)
{
    RemapDocument doc = { 0 };
    char *copy = av_strdup(path);
    int ret    = copy ? ff_remap_document_read(&doc, path, logctx) : AVERROR(ENOMEM);

    if (ret < 0)
        av_log(logctx, AV_LOG_ERROR, "Cannot read the rig '%s'.\n", path);
    else
        ret = ff_remap_find_rig(rig, doc.root, path[0] == '/' && !strchr(path + 1, '/') ? "/" : av_dirname(copy), logctx);
    if (ret == AVERROR_INVALIDDATA)
        ff_remap_suggest_converter(path, logctx);
    ff_remap_document_free(&doc);
    av_free(copy);
    return ret;
}
