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
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/common.h"
#include "libavutil/mathematics.h"
#include "libavutil/mem.h"

#include "libavfilter/remap/geometry/matrix.h"

#include "calibration.h"
#include "converter.h"
#include "rig.h"

#define VERSION 1

#define MAX_COORDINATE (1 << 20)

#define RIG_KEYS    "version, name, size, cameras"
#define CAMERA_KEYS "name, input, region, calibration, camera, model, projection, fov, circle, " \
                    "yaw, pitch, roll, rotation, homography, gain, mask, calibration_size"

/** The rig's own mapping or a camera's. After the first error, nothing more is read from it. */
typedef struct Mapping {
    const RemapNode *node;
    const char *name;   ///< for messages
    char label[128];
    void *logctx;
    int error;
} Mapping;

static av_printf_format(2, 3) void refuse(Mapping *m, const char *format, ...)
{
    char message[512];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    if (!m->error)
        m->error = REMAP_INVALID(m->logctx, "%s: %s\n", m->name, message);
}

static const RemapNode *find(const Mapping *m, const char *key)
{
    return m->error ? NULL : ff_remap_find_child(m->node, key);
}

/** What a message calls a key. It is valid until the next call. */
static const char *label(Mapping *m, const char *key)
{
    snprintf(m->label, sizeof(m->label), "%s: %s", m->name, key);
    return m->label;
}

/** A key that is misspelled or repeated would otherwise give a wrong picture and no message. */
static void check_keys(Mapping *m, const char *known)
{
    unsigned seen = 0;

    if (!m->node->child || !m->node->child->key)
        refuse(m, "it must be a mapping of keys to values.");

    for (const RemapNode *node = m->node->child; node && !m->error; node = node->next) {
        const int place = ff_remap_is_named(node->key, known);

        if (!place)
            refuse(m, "the key '%.40s' is not known. These are: %s.", node->key, known);
        if (seen & 1 << place)
            refuse(m, "%.40s is given twice.", node->key);
        if (ff_remap_is_null(node) && !ff_remap_is_named(node->key, "name"))
            refuse(m, "%.40s has no value.", node->key);
        seen |= 1 << place;
    }
}

/** @return how many numbers the node has, or an error */
static int read_list(double values[REMAP_MAX_NUMBERS], Mapping *m, const char *key,
                     const RemapNode *node)
{
    const int count = ff_remap_read_numbers(values, label(m, key), node, m->logctx);

    if (count < 0)
        m->error = count;
    return count;
}

/** @return whether they have been read; if not, they stay as they are */
static int read_values(double *values, int count, double min, double max, Mapping *m,
                       const char *key)
{
    const RemapNode *node = find(m, key);
    double found[REMAP_MAX_NUMBERS];
    const int nb_found = read_list(found, m, key, node);

    if (node && nb_found != count)
        refuse(m, "%s must have %d number%s, and has %d.",
               key, count, count > 1 ? "s" : "", nb_found);
    for (int i = 0; i < nb_found; i++)
        if (found[i] < min || found[i] > max)
            refuse(m, "%s has %g, which is not between %g and %g.", key, found[i], min, max);
    if (!node || m->error)
        return 0;
    memcpy(values, found, count * sizeof(*values));
    return 1;
}

/** The same for up to four whole numbers. */
static int read_integers(int *values, int count, int min, int max, Mapping *m, const char *key)
{
    double found[4];

    if (!read_values(found, count, min, max, m, key))
        return 0;
    for (int i = 0; i < count; i++) {
        values[i] = found[i];
        if (values[i] != found[i])
            refuse(m, "%s has %g, which is not a whole number.", key, found[i]);
    }
    return 1;
}

static int is_absolute(const char *path)
{
    return path[0] == '/' || path[0] == '\\' || (path[0] && path[1] == ':');
}

/**
 * @param node   has the calibration, or its path
 * @param folder that the path is relative to
 */
static void read_lens(RemapCamera *camera, Mapping *m, const RemapNode *node,
                      RemapCalibration options, const char *folder)
{
    const RemapNode *roots[REMAP_NB_FILES] = { node };
    const int *size = camera->region.size[0] ? camera->region.size : camera->given_size;
    RemapCameras modes[REMAP_MAX_MODES];
    int mode = 0, ret;

    if (node->text && folder) {
        char *path = av_append_path_component(is_absolute(node->text) ? NULL : folder, node->text);

        options.paths[REMAP_FILE_CALIBRATION] = path;
        ret = path ? ff_remap_read_cameras(modes, &options, m->logctx) : AVERROR(ENOMEM);
        av_free(path);
        if (ret >= 0)
            ret = mode = ff_remap_pick_mode(modes, ret, size, m->logctx);
    } else {
        ret = ff_remap_find_cameras(modes, roots, &options, m->logctx);
    }
    if (ret >= 0) {
        camera->lens = modes[mode].lenses[modes[mode].index];
    } else {
        refuse(m, "calibration cannot be used. In a rig, model and camera are keys of the camera, "
               "and not options.");
        m->error = ret;
    }
}

/** @param model its name, or NULL */
static void read_calibration(RemapCamera *camera, Mapping *m, const char *model, const char *folder)
{
    const RemapNode *choice  = find(m, "camera");
    RemapCalibration options = { .camera = choice ? choice->text : NULL };

    for (int i = REMAP_MODEL_AUTO + 1; model && i < REMAP_NB_MODELS; i++)
        if (!strcmp(model, ff_remap_lens_models[i].name))
            options.lens.model = i;
    if (model && !options.lens.model)
        refuse(m, "model is '%.40s', but with a calibration it is a lens model, such as pinhole "
               "or fisheye.", model);
    else if (choice && !choice->text)
        refuse(m, "camera must be a number or a name.");
    else
        read_lens(camera, m, find(m, "calibration"), options, folder);
}

/** Give a camera that has no calibration its projection. */
static void find_projection(RemapCamera *camera, Mapping *m, const char *model)
{
    if (find(m, "camera"))
        refuse(m, "camera picks one of a calibration's, but there is no calibration.");
    if (!model && !camera->fov && find(m, "homography"))
        camera->fov = REMAP_NOMINAL_FOV;
    else if (!model)
        refuse(m, "it needs a calibration, or else a model such as fisheye or flat, and its fov.");
    if (!model || !strcmp(model, "pinhole"))
        model = "flat";

    camera->projection = ff_remap_find_projection(model);
    if (!camera->projection || camera->projection->nb_faces > 1)
        refuse(m, "model is '%.40s', which is not a projection of one face, such as fisheye or "
               "flat.", model);
    if (!m->error)
        m->error = ff_remap_check_camera(camera, m->logctx);
}

static void read_circle(RemapCircle *circle, Mapping *m)
{
    double values[REMAP_MAX_NUMBERS];
    const int count = read_list(values, m, "circle", find(m, "circle")) == 4 ? 4 : 3;

    if (read_values(values, count, -MAX_COORDINATE, MAX_COORDINATE, m, "circle") &&
        !ff_remap_make_circle(circle, values, count))
        refuse(m, "circle must be x, y and a radius of at least 1, or two for an ellipse.");
}

static void read_optics(RemapCamera *camera, Mapping *m, const char *folder)
{
    const RemapNode *node = find(m, "model");
    const char *model     = !node ? NULL : node->text ? node->text : "";

    read_values(&camera->fov, 1, 1, 360, m, "fov");
    read_circle(&camera->circle, m);

    if (find(m, "calibration"))
        read_calibration(camera, m, model, folder);
    else
        find_projection(camera, m, model);
}

/** Read the matrix of the undistorted picture that a homography starts from. */
static void read_projection_matrix(double matrix[9], Mapping *m)
{
    const RemapNode *node = find(m, "projection");
    double values[REMAP_MAX_NUMBERS];
    const int count = read_list(values, m, "projection", node);

    if (!node || m->error)
        return;
    if (!find(m, "calibration") || !find(m, "homography"))
        refuse(m, "projection needs a calibration and a homography.");
    else if (ff_remap_make_matrix(matrix, label(m, "projection"), values, count, m->logctx) <= 0)
        refuse(m, "projection must be a 3x3 matrix that can be inverted, or fx, fy, cx and cy.");
}

/** A quaternion has w first. */
static int read_rotation(double pose[9], const char *name, const RemapNode *node, void *logctx)
{
    double q[REMAP_MAX_NUMBERS], sine;
    const int count = ff_remap_read_numbers(q, name, node, logctx);

    if (count != 4)
        return count < 0 ? count : ff_remap_read_rotation(pose, name, node, logctx);
    sine = remap_vector_length(q + 1);
    if (!(fabs(hypot(q[0], sine) - 1) < 0.02))
        return REMAP_INVALID(logctx, "%s is a quaternion, so its length must be 1.\n", name);
    remap_matrix_rotate_about(pose, q + 1, 2 * atan2(sine, q[0]));
    return 0;
}

static void read_pose(double pose[9], Mapping *m)
{
    static const struct {
        const char *key;
        int axis;
    } angles[] = { { "roll", 2 }, { "pitch", 0 }, { "yaw", 1 } };
    const RemapNode *rotation = find(m, "rotation");

    if (!!find(m, "yaw,pitch,roll") + !!rotation + !!find(m, "homography") > 1)
        refuse(m, "give only one of rotation, homography, and the angles yaw, pitch and roll.");

    remap_matrix_identity(pose);
    for (int i = 0; i < FF_ARRAY_ELEMS(angles); i++) {
        double degrees = 0;

        read_values(&degrees, 1, -360, 360, m, angles[i].key);
        remap_matrix_rotate(pose, angles[i].axis, degrees * M_PI / 180);
    }
    if (rotation && !m->error)
        m->error = read_rotation(pose, label(m, "rotation"), rotation, m->logctx);
    read_values(pose, 9, -1e12, 1e12, m, "homography");
    if (!isnormal(remap_matrix_determinant(pose)))
        refuse(m, "homography cannot be inverted.");
}

static void read_polygon(RemapMask *mask, Mapping *m, const RemapNode *polygon)
{
    const int start = mask->nb_polygons ? mask->polygons[mask->nb_polygons - 1].end : 0;
    int end = start;

    for (const RemapNode *point = polygon->child; point; point = point->next, end++) {
        double v[REMAP_MAX_NUMBERS];
        const int count = read_list(v, m, "mask", point);

        if (count != 2 || fmax(fabs(v[0]), fabs(v[1])) > MAX_COORDINATE)
            refuse(m, "mask has a point that is not the [x, y] of a pixel.");
        if (end == REMAP_MAX_MASK_POINTS)
            refuse(m, "mask has more than %d points.", REMAP_MAX_MASK_POINTS);
        if (m->error)
            return;
        mask->points[end][0] = v[0];
        mask->points[end][1] = v[1];
    }
    if (end - start < 3)
        refuse(m, "mask must be a polygon of 3 or more points [x, y], or a list of such polygons.");
    else
        ff_remap_mask_add_polygon(mask, start, end);
}

static void read_mask(RemapMask *mask, Mapping *m)
{
    const RemapNode *node = find(m, "mask");

    if (!node || (!node->text && !node->child))
        return;
    if (!node->child || !node->child->child || !node->child->child->child)
        read_polygon(mask, m, node);
    else
        for (node = node->child; node && !m->error; node = node->next)
            read_polygon(mask, m, node);
}

static int read_camera(RemapRig *rig, const RemapNode *node, const char *folder, void *logctx)
{
    const int index       = rig->nb_cameras++;
    const RemapNode *name = ff_remap_find_child(node, "name");
    RemapCamera *camera   = &rig->cameras[index];
    Mapping m = { .node = node, .name = camera->name, .logctx = logctx };
    int r[4];

    snprintf(camera->name, sizeof(camera->name), "Camera %d", index);
    if (name && name->text)
        av_strlcatf(camera->name, sizeof(camera->name), " (%.40s)", name->text);
    check_keys(&m, CAMERA_KEYS);

    camera->input = index;
    camera->gain  = 1;
    if (read_integers(r, 4, 0, MAX_COORDINATE, &m, "region")) {
        camera->input  = 0;
        camera->region = (RemapRegion){ .origin = { r[0], r[1] }, .size = { r[2], r[3] } };
        if (!r[2] || !r[3])
            refuse(&m, "region must be x, y, and a positive width and height.");
    }
    read_integers(&camera->input, 1, 0, REMAP_MAX_LAYERS - 1, &m, "input");
    read_integers(camera->given_size, 2, 1, MAX_COORDINATE, &m, "calibration_size");
    read_values(&camera->gain, 1, 0.125, 8, &m, "gain");
    read_optics(camera, &m, folder);
    read_projection_matrix(camera->lens.projection, &m);
    read_pose(camera->pose, &m);
    camera->has_angles = !find(&m, "rotation,homography");
    read_mask(&camera->mask, &m);

    if (rig->plane[0] && !find(&m, "homography"))
        refuse(&m, "homography is missing. In a rig with a size, each camera has one.");
    if (!rig->plane[0] && find(&m, "homography"))
        refuse(&m, "homography needs the rig's size: that of the picture that it leads to.");
    return m.error;
}

/** Read the rotation of a 4x4 transform, or its inverse. @return whether there is one */
static int read_transform(double rotation[9], Mapping *m, const char *key, int is_inverted)
{
    double t[16];

    if (!read_values(t, 16, -1e12, 1e12, m, key))
        return 0;
    for (int i = 0; i < 9; i++)
        rotation[i] = is_inverted ? t[i % 3 * 4 + i / 3] : t[i / 3 * 4 + i % 3];
    if (!remap_matrix_is_rotation(rotation) || t[12] || t[13] || t[14])
        refuse(m, "%s must be a rotation and a translation, above a row of 0, 0, 0, 1.", key);
    return !m->error;
}

static void compare_poses(Mapping *m, const double a[9], const char *key_a,
                          const double b[9], const char *key_b)
{
    double sum = 0, degrees;

    for (int i = 0; i < 9; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    degrees = 2 * asin(fmin(sqrt(sum / 8), 1)) * 180 / M_PI;
    if (degrees > 1)
        refuse(m, "%s and %s contradict each other by %.1f degrees, as when cameras have been "
               "reordered. Remove the one that is wrong.", key_a, key_b, degrees);
}

/** Read what takes a camera's rays to the IMU's. @return the key that has it, or NULL */
static const char *read_imu_pose(double pose[9], Mapping *m)
{
    double other[9];

    if (!read_transform(pose, m, "T_cam_imu", 1))
        return read_transform(pose, m, "T_imu_cam", 0) ? "T_imu_cam" : NULL;
    if (read_transform(other, m, "T_imu_cam", 0))
        compare_poses(m, pose, "T_cam_imu", other, "T_imu_cam");
    return "T_cam_imu";
}

/**
 * A camera of Kalibr's says how to get to it from the one before, from the IMU, or both.
 *
 * @param imu takes the IMU's rays to the rig's; all 0 until a camera has told that
 */
static int read_chained_camera(RemapRig *rig, double imu[9], const RemapNode *node, void *logctx)
{
    const int index     = rig->nb_cameras++;
    RemapCamera *camera = &rig->cameras[index];
    Mapping m = { .node = node, .name = camera->name, .logctx = logctx };
    const char *imu_key;
    double by_imu[9];
    int is_placed = !index;

    snprintf(camera->name, sizeof(camera->name), "Camera %d (cam%d)", index, index);
    read_lens(camera, &m, node, (RemapCalibration){ 0 }, NULL);
    camera->input = index;
    camera->gain  = 1;
    remap_matrix_identity(camera->pose);
    if (index && read_transform(camera->pose, &m, "T_cn_cnm1", 1)) {
        remap_matrix_apply(camera->pose, camera[-1].pose);
        is_placed = 1;
    }

    imu_key = read_imu_pose(by_imu, &m);
    if (imu_key && remap_matrix_determinant(imu)) {
        remap_matrix_apply(by_imu, imu);
        if (is_placed)
            compare_poses(&m, camera->pose, "T_cn_cnm1", by_imu, imu_key);
        else
            memcpy(camera->pose, by_imu, sizeof(by_imu));
    } else if (!is_placed) {
        refuse(&m, "T_cn_cnm1 is missing, and so is T_cam_imu here or in the cameras before. "
               "Nothing says where it points.");
    } else if (imu_key) {
        remap_matrix_invert(imu, by_imu);
        remap_matrix_apply(imu, camera->pose);
    }
    return m.error;
}

static void read_camchain(RemapRig *rig, Mapping *m)
{
    double imu[9] = { 0 };

    for (;;) {
        const RemapNode *node;
        char key[16];

        snprintf(key, sizeof(key), "cam%d", rig->nb_cameras);
        node = find(m, key);
        if (!node)
            return;
        if (rig->nb_cameras == REMAP_MAX_LAYERS)
            refuse(m, "it has %s, but a rig may have %d cameras.", key, REMAP_MAX_LAYERS);
        else
            m->error = read_chained_camera(rig, imu, node, m->logctx);
    }
}

static void read_own_format(RemapRig *rig, Mapping *m, const char *folder)
{
    const RemapNode *list = find(m, "cameras");
    const RemapNode *node = list ? list->child : NULL;
    int version = 0;

    /* A later version may well have other keys. */
    if (!read_integers(&version, 1, 1, INT_MAX, m, "version"))
        refuse(m, "it has neither the keys version and cameras, nor Kalibr's cam0.");
    if (version > VERSION)
        refuse(m, "version is %d, and this build reads up to %d.", version, VERSION);
    if (m->error)
        return;

    check_keys(m, RIG_KEYS);
    read_integers(rig->plane, 2, 1, MAX_COORDINATE, m, "size");
    if (!node || node->key)
        refuse(m, "cameras must be a list of one or more.");
    for (; node && !m->error; node = node->next) {
        if (rig->nb_cameras == REMAP_MAX_LAYERS)
            refuse(m, "cameras has more than %d.", REMAP_MAX_LAYERS);
        else
            m->error = read_camera(rig, node, folder, m->logctx);
    }
}

static void count_inputs(RemapRig *rig, Mapping *m)
{
    unsigned used = 0;

    for (int i = 0; i < rig->nb_cameras; i++)
        used |= 1 << rig->cameras[i].input;
    rig->nb_inputs = av_log2(used) + 1;
    for (int i = 0; i < rig->nb_inputs; i++)
        if (!(used >> i & 1))
            refuse(m, "no camera has input %d. Inputs are counted from 0, with no gaps.", i);
}

int ff_remap_read_rig(RemapRig *rig, const char *path, void *logctx)
{
    const int is_in_root = path[0] == '/' && !strchr(path + 1, '/');
    Mapping m         = { .name = "The rig", .logctx = logctx };
    RemapDocument doc = { 0 };
    char *copy        = av_strdup(path);

    memset(rig, 0, sizeof(*rig));
    m.error = copy ? ff_remap_document_read(&doc, path, "rig", logctx) : AVERROR(ENOMEM);
    m.node  = doc.root;
    if (m.error == AVERROR_INVALIDDATA)
        av_log(logctx, AV_LOG_ERROR, "Cannot read the rig '%s'.\n", path);
    else if (find(&m, "cam0"))
        read_camchain(rig, &m);
    else if (!m.error)
        read_own_format(rig, &m, is_in_root ? "/" : av_dirname(copy));
    count_inputs(rig, &m);

    if (m.error == AVERROR_INVALIDDATA)
        ff_remap_suggest_converter(path, doc.root, logctx);
    ff_remap_document_free(&doc);
    av_free(copy);
    return m.error;
}
