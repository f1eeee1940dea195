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
#include <stdlib.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/error.h"
#include "libavutil/log.h"
#include "libavutil/macros.h"

#include "remap_calibration.h"

#define REFUSE(...) (av_log(logctx, AV_LOG_ERROR, __VA_ARGS__), AVERROR_INVALIDDATA)

#define SEPARATORS  " \t\r\n,|"
#define MAX_NUMBERS 16

#define MATRIX_KEYS     "camera_matrix,cameraMatrix,K,M,intrinsics"
#define DISTORTION_KEYS "distortion_coefficients,distortion_coeffs,dist_coeffs,distCoeffs,D"
#define PINHOLE_NAMES   "plumb_bob,rational_polynomial,radtan,radial-tangential,opencv_standard,none"
#define FISHEYE_NAMES   "equidistant,equi,fisheye,opencv_fisheye"

static const double identity[9] = { 1, 0, 0, 0, 1, 0, 0, 0, 1 };

/** Where one camera's keys are. */
typedef struct Camera {
    const RemapNode *node;
    char suffix[16];        ///< of each key, in a file like OpenCV's for stereo
    enum RemapModel model;  ///< if the layout implies one
} Camera;

typedef struct Numbers {
    const char *name;
    double values[MAX_NUMBERS];
    int count, visits;
} Numbers;

/** @param keys separated by commas, and matched in any case */
static const RemapNode *find(const RemapNode *parent, const char *keys, const char *suffix)
{
    for (; parent && *keys; keys += strspn(keys, ",")) {
        const size_t length = strcspn(keys, ",");

        for (const RemapNode *node = parent->child; node; node = node->next)
            if (node->key && !av_strncasecmp(node->key, keys, length) && !strcmp(node->key + length, suffix) &&
                !(node->text && (!strcmp(node->text, "null") || !strcmp(node->text, "~"))))
                return node;
        keys += length;
    }
    return NULL;
}

static int find_camera(Camera *camera, const RemapNode *root, int index)
{
    const RemapNode *gyroflow = find(root, "fisheye_params", "");

    *camera = (Camera){ 0 };
    snprintf(camera->suffix, sizeof(camera->suffix), "%d", index);
    if ((camera->node = find(root, "cam", camera->suffix))) {
        camera->suffix[0] = 0;
        return 1;
    }

    camera->node = root;
    snprintf(camera->suffix, sizeof(camera->suffix), "%d", index + 1);
    if (find(root, MATRIX_KEYS, camera->suffix))
        return 1;

    camera->suffix[0] = 0;
    if (gyroflow)
        *camera = (Camera){ gyroflow, .model = REMAP_MODEL_FISHEYE };
    return !index;
}

static int add_text(Numbers *n, const char *text, void *logctx)
{
    while (*(text += strspn(text, SEPARATORS))) {
        const int length = FFMIN(strcspn(text, SEPARATORS), 4096);
        char *end;
        const double value = strtod(text, &end);

        if (end != text + length || !isfinite(value))
            return REFUSE("%s has '%.*s', which is not a finite number.\n", n->name, FFMIN(length, 40), text);
        if (n->count == MAX_NUMBERS)
            return REFUSE("%s has too many numbers.\n", n->name);
        n->values[n->count++] = value;
        text = end;
    }
    return 0;
}

/* A matrix is a list, a list of rows, or a mapping with the list as its data. */
static int add_node(Numbers *n, const RemapNode *node, void *logctx)
{
    const RemapNode *data = find(node, "data", "");
    int ret = 0;

    if (++n->visits > 4 * MAX_NUMBERS)
        return REFUSE("%s has too many numbers.\n", n->name);
    if (data)
        return add_node(n, data, logctx);
    if (node->text)
        return add_text(n, node->text, logctx);

    for (const RemapNode *child = node->child; ret >= 0 && child; child = child->next) {
        if (child->key && strcmp(child->key, "_"))
            return REFUSE("%s has no key 'data'.\n", n->name);
        ret = add_node(n, child, logctx);
    }
    return ret;
}

/** @return 1 if the option or the node is there, 0 if neither is, or an error */
static int read_numbers(Numbers *n, const char *option_name, const char *option,
                        const RemapNode *node, void *logctx)
{
    int ret;

    *n = (Numbers){ option ? option_name : node ? node->key : NULL };
    if (!n->name)
        return 0;
    ret = option ? add_text(n, option, logctx) : add_node(n, node, logctx);
    return ret < 0 ? ret : 1;
}

/** Take 3x3, the left of 3x4, or fx, fy, cx and cy. */
static int read_matrix(double m[9], const char *option_name, const char *option,
                       const RemapNode *node, void *logctx)
{
    Numbers n;
    const double *v = n.values;
    int ret = read_numbers(&n, option_name, option, node, logctx), zeros = 0;

    if (ret <= 0)
        return ret;
    if (n.count != 4 && n.count != 9 && n.count != 12)
        return REFUSE("%s has %d numbers, instead of 9, 12 or fx, fy, cx and cy.\n", n.name, n.count);

    /* That is how ROS writes a matrix that is not known. */
    for (int i = 0; i < n.count; i++)
        zeros += !v[i];
    if (zeros == n.count)
        return 0;

    if (n.count == 4)
        memcpy(m, (double[9]){ v[0], 0, v[2], 0, v[1], v[3], 0, 0, 1 }, sizeof(identity));
    for (int i = 0; n.count > 4 && i < 9; i++)
        m[i] = v[i / 3 * (n.count / 3) + i % 3];
    if (!isnormal(ff_remap_determinant(m)))
        return REFUSE("%s cannot be inverted.\n", n.name);
    return 1;
}

static int read_matrices(RemapLens *lens, const Camera *c, const RemapCalibration *o, void *logctx)
{
    /* On its own, OpenCV's R is the rotation from one camera to the other. */
    const int letters = *c->suffix || find(c->node, "distortion_model", "");
    const double *k = lens->camera;
    int ret = read_matrix(lens->camera, "camera_matrix", o->camera_matrix,
                          find(c->node, MATRIX_KEYS, c->suffix), logctx);

    if (ret <= 0)
        return ret ? ret : REFUSE("The calibration has no camera matrix. Its key is one of "
                                  MATRIX_KEYS ", or give the option camera_matrix.\n");
    if (k[0] <= 0 || k[4] <= 0 || k[3] || k[6] || k[7] || k[8] != 1)
        return REFUSE("The camera matrix must be fx skew cx, 0 fy cy, 0 0 1, with positive fx and fy. "
                      "Is it transposed?\n");

    memcpy(lens->rectification, identity,     sizeof(identity));
    memcpy(lens->projection,    lens->camera, sizeof(identity));
    ret = read_matrix(lens->rectification, "rectification", o->rectification,
                      find(c->node, letters ? "rectification_matrix,R" : "rectification_matrix", c->suffix), logctx);
    if (ret < 0)
        return ret;
    return read_matrix(lens->projection, "projection", o->projection,
                       find(c->node, letters ? "projection_matrix,P" : "projection_matrix", c->suffix), logctx);
}

static int read_size(RemapLens *lens, const RemapNode *root, const Camera *c, void *logctx)
{
    const RemapNode *gyroflow = find(root, "calib_dimension", "");
    const RemapNode *parts[2] = {
        gyroflow ? find(gyroflow, "w", "") : find(c->node, "image_width,width,resolution,image_size,imageSize", ""),
        gyroflow ? find(gyroflow, "h", "") : find(c->node, "image_height,height", ""),
    };
    Numbers n = { 0 };

    for (int i = 0; i < 2 && n.count < 2; i++) {
        int ret = parts[i] ? (n.name = parts[i]->key, add_node(&n, parts[i], logctx)) : 0;
        if (ret < 0)
            return ret;
    }
    for (int i = 0; n.name && i < 2; i++) {
        if (n.count != 2 || n.values[i] < 1 || n.values[i] > 1 << 20)
            return REFUSE("The calibration's size, at %s, must be a positive width and height.\n", n.name);
        lens->size[i] = n.values[i];
    }
    return 0;
}

static int is_one_of(const RemapNode *node, const char *names)
{
    char word[64];

    /* XML keeps the space around a word, and OpenCV may put quotes there. */
    return node->text && sscanf(node->text + strspn(node->text, " \t\r\n\""), "%63[^ \t\r\n\"]", word) == 1 &&
           !strchr(word, ',') && av_match_name(word, names);
}

/** @return an enum RemapModel, or an error */
static int read_model(const RemapNode *root, const Camera *c, void *logctx)
{
    const RemapNode *projection = find(c->node, "camera_model", "");
    const RemapNode *distortion = find(c->model ? root : c->node, "distortion_model", "");
    const RemapNode *flag       = find(c->node, "fisheye_model", "");
    const RemapNode *unknown    =
        projection && !is_one_of(projection, "pinhole," FISHEYE_NAMES) ? projection :
        distortion && !is_one_of(distortion, PINHOLE_NAMES "," FISHEYE_NAMES) ? distortion : NULL;

    if (unknown)
        return REFUSE("The %s '%.60s' is not known. These are: " PINHOLE_NAMES "," FISHEYE_NAMES ".\n",
                      unknown->key, unknown->text ? unknown->text : "");
    if ((projection && is_one_of(projection, FISHEYE_NAMES)) ||
        (distortion && is_one_of(distortion, FISHEYE_NAMES)) || (flag && is_one_of(flag, "1,true")))
        return REMAP_MODEL_FISHEYE;
    return distortion || flag ? REMAP_MODEL_PINHOLE : c->model;
}

static int read_distortion(RemapLens *lens, const Camera *c, const RemapCalibration *o, void *logctx)
{
    Numbers n;
    int ret = read_numbers(&n, "distortion", o->distortion, find(c->node, DISTORTION_KEYS, c->suffix), logctx);

    if (ret < 0)
        return ret;
    if (!ret && c->node)
        return REFUSE("The calibration has no distortion coefficients. Their key is one of "
                      DISTORTION_KEYS ", or give the option distortion.\n");

    if (!lens->model && n.count == 4)
        return REFUSE("%s has four coefficients and no model is named, which is ambiguous. "
                      "Give the option model=pinhole or model=fisheye.\n", n.name);
    if (!lens->model)
        lens->model = REMAP_MODEL_PINHOLE;

    /* ROS pads a fisheye's to five. */
    while (lens->model == REMAP_MODEL_FISHEYE && n.count > 4 && !n.values[n.count - 1])
        n.count--;
    if (n.count && n.count != 4 && (lens->model == REMAP_MODEL_FISHEYE ||
                                    (n.count != 5 && n.count != 8 && n.count != 12 && n.count != 14)))
        return REFUSE("%s has %d coefficients. A fisheye has 4, and a pinhole 4, 5, 8, 12 or 14.\n",
                      n.name, n.count);
    memcpy(lens->coeffs, n.values, n.count * sizeof(*n.values));
    return 0;
}

int ff_remap_calibrate(RemapLens *lens, const RemapNode *root, const RemapCalibration *o, void *logctx)
{
    Camera camera;
    int ret;

    *lens = (RemapLens){ .size = { o->size[0], o->size[1] } };
    if (!find_camera(&camera, root, o->camera))
        return REFUSE("The calibration has no camera %d. They are counted from 0.\n", o->camera);

    if ((ret = o->model ? o->model : read_model(root, &camera, logctx)) < 0)
        return ret;
    lens->model = ret;

    if ((ret = read_matrices(lens, &camera, o, logctx)) < 0 ||
        (ret = read_distortion(lens, &camera, o, logctx)) < 0)
        return ret;
    return o->size[0] ? 0 : read_size(lens, root, &camera, logctx);
}
