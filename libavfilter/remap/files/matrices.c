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

#include "libavutil/macros.h"

#include "libavfilter/remap/geometry/matrix.h"

#include "matrices.h"
#include "picture.h"

#define REFUSE(...) (av_log(logctx, AV_LOG_ERROR, __VA_ARGS__), AVERROR_INVALIDDATA)

/** @return as ff_remap_read_matrix() */
static int make_matrix(double m[9], const char *name, const double *v, int count, void *logctx)
{
    int zeros = 0;

    if (count != 4 && count != 9 && count != 12)
        return REFUSE("%s has %d numbers, instead of 9, 12 or fx, fy, cx and cy.\n", name, count);

    /* That is how ROS writes a matrix that is not known. */
    for (int i = 0; i < count; i++)
        zeros += !v[i];
    if (zeros == count)
        return 0;

    if (count == 4)
        memcpy(m, (double[9]){ v[0], 0, v[2], 0, v[1], v[3], 0, 0, 1 }, 9 * sizeof(*m));
    for (int i = 0; count > 4 && i < 9; i++)
        m[i] = v[i / 3 * (count / 3) + i % 3];
    return isnormal(remap_matrix_determinant(m)) ? 1 : REFUSE("%s cannot be inverted.\n", name);
}

int ff_remap_read_matrix(double matrix[9], const char *name, const char *text, const RemapNode *node, void *logctx)
{
    double values[REMAP_MAX_NUMBERS];
    int count;

    if (!text && !node)
        return 0;
    name  = text ? name : node->key;
    count = ff_remap_read_numbers(values, name, text, node, logctx);
    return count < 0 ? count : make_matrix(matrix, name, values, count, logctx);
}

static int read_listed(double m[9], const RemapKeys *keys, const RemapNode *node, RemapGivenDistortion *given)
{
    double v[REMAP_MAX_NUMBERS];
    int count = ff_remap_read_numbers(v, node->key, NULL, node, keys->logctx), ret;

    if (count < 0)
        return count;
    if ((count == 5 || count == 6) && ff_remap_is_named(node->key, "intrinsics")) {
        given->nb_leading = count - 4;
        memcpy(given->leading, v, sizeof(given->leading));
    }
    /* Those for 3D graphics have a fourth row. */
    if (count == 16 && !v[12] && !v[13] && !v[14] && v[15] == 1)
        count = 12;
    if ((ret = make_matrix(m, node->key, v + given->nb_leading, count - given->nb_leading, keys->logctx)) <= 0)
        return ret;

    /* MATLAB and Open3D write a matrix of this name column by column. */
    if (!m[2] && !m[5] && ff_remap_is_named(node->key, "intrinsic_matrix")) {
        FFSWAP(double, m[1], m[3]);
        FFSWAP(double, m[2], m[6]);
        FFSWAP(double, m[5], m[7]);
    }
    return 1;
}

static int read_field(double *value, RemapKeys *keys, enum RemapField field)
{
    return ff_remap_read_single(value, keys, ff_remap_take_field(keys, field, REMAP_KEY_SINGLE));
}

/** Read a matrix whose values have keys of their own. @return as ff_remap_read_matrix() */
static int read_apart(double m[9], RemapKeys *keys)
{
    const RemapNode *focal_node = ff_remap_take_field(keys, REMAP_FIELD_FOCAL, REMAP_KEY_ANY);
    const RemapNode *center_node = ff_remap_take_field(keys, REMAP_FIELD_CENTER, REMAP_KEY_ANY);
    /* A polynomial in the angle may give pixels by itself. */
    const int has_scale = keys->layout->model != REMAP_MODEL_THETA_POLY;
    double focal[2] = { has_scale ? NAN : 1, NAN }, center[2] = { NAN, NAN }, aspect = 1, skew = 0;
    int ret;

    if (center_node)
        ff_remap_read_pair(center, center_node);
    if ((ret = read_field(&focal[0],  keys, REMAP_FIELD_FX))     < 0 ||
        (ret = read_field(&focal[1],  keys, REMAP_FIELD_FY))     < 0 ||
        (ret = read_field(&center[0], keys, REMAP_FIELD_CX))     < 0 ||
        (ret = read_field(&center[1], keys, REMAP_FIELD_CY))     < 0 ||
        (ret = read_field(&aspect,    keys, REMAP_FIELD_ASPECT)) < 0 ||
        (ret = read_field(&skew,      keys, REMAP_FIELD_SKEW))   < 0)
        return ret;
    if (isnan(center[0]) || isnan(center[1]))
        return 0;

    if (isnan(focal[0]) && focal_node) {
        /* A decimal comma must not make two of one. */
        if ((focal_node->text && !strchr(focal_node->text, ' ')) || !ff_remap_read_pair(focal, focal_node))
            if ((ret = ff_remap_read_single(&focal[0], keys, focal_node)) < 0)
                return ret;
        if (isnan(focal[1]))
            focal[1] = focal[0] * aspect;
    }
    if (!has_scale)
        focal[1] = aspect;
    if (isnan(focal[0]) || isnan(focal[1]))
        return 0;

    if (has_scale && (fabs(focal[0]) < center[0] / 8 || fmin(center[0], center[1]) < fabs(focal[0]) / 100 ||
                      fmax(center[0], center[1]) < fabs(focal[0]) / 20))
        return REMAP_REFUSE(keys, "The calibration has a focal length of %g and a principal point of %g, %g. Both must "
                            "be in pixels, from the top left. If they are, give them as the option camera_matrix.\n",
                            focal[0], center[0], center[1]);
    memcpy(m, (double[9]){ focal[0], skew, center[0], 0, focal[1], center[1], 0, 0, 1 }, 9 * sizeof(*m));
    return 1;
}

int ff_remap_read_camera_matrix(double m[9], RemapKeys *keys, RemapGivenDistortion *given)
{
    const RemapNode *node = ff_remap_take_field(keys, REMAP_FIELD_MATRIX, REMAP_KEY_LIST);
    int ret = node ? read_listed(m, keys, node, given) : 0;

    if (!ret)
        ret = read_apart(m, keys);
    else if (m[1])
        ff_remap_take_field(keys, REMAP_FIELD_SKEW, REMAP_KEY_SINGLE);
    if (ret < 0)
        return ret;

    if (!ret && ff_remap_take_key(keys, "R", REMAP_KEY_LIST) && ff_remap_take_key(keys, "T", REMAP_KEY_LIST))
        return REMAP_REFUSE(keys, "The calibration has only the extrinsics of a stereo pair. Give it as the option "
                            "extrinsics, and the file with M1, D1, M2 and D2 as calibration.\n");
    if (!ret)
        return ff_remap_refuse_lack(keys, "camera matrix. Give another file, or the option camera_matrix",
                                    REMAP_FIELD_MATRIX, "the numbers fx, fy, cx and cy");
    if (keys->layout->origin != REMAP_ORIGIN_MIDDLE && fabs(m[REMAP_FX]) < 10 &&
        m[REMAP_CX] > 0 && m[REMAP_CX] < 1 && m[REMAP_CY] > 0 && m[REMAP_CY] < 1)
        return REMAP_REFUSE(keys, "The calibration's principal point is %g, %g, which seems to be a part of the "
                            "picture's size. It must be in pixels, as must the focal lengths.\n",
                            m[REMAP_CX], m[REMAP_CY]);
    return 0;
}

/** Whether a node has a projection matrix that neither turns nor mirrors. */
static int is_upright(const RemapNode *node)
{
    double v[REMAP_MAX_NUMBERS];
    const int count = node ? ff_remap_try_numbers(v, node) : 0, step = count / 3;

    return (count == 9 || count == 12) && v[0] > 0 && !v[step] && !v[2 * step] && !v[2 * step + 1] && v[2 * step + 2] == 1;
}

/** Find the R and the P of a camera of a pair, which need not be marked as its other keys are. */
static RemapViewKeys find_paired_keys(RemapKeys *keys)
{
    static const char *const namings[][2][2] = {
        { { "R0",     "P0"     }, { "R1",      "P1"      } },
        { { "R1",     "P1"     }, { "R2",      "P2"      } },
        { { "R_left", "P_left" }, { "R_right", "P_right" } },
    };
    const int kinds = REMAP_KEY_LIST | REMAP_KEY_SHARED, number = keys->entry->number;

    for (int i = 0; i < FF_ARRAY_ELEMS(namings); i++)
        if (is_upright(ff_remap_take_key(keys, namings[i][0][1], kinds)) &&
            is_upright(ff_remap_take_key(keys, namings[i][1][1], kinds)))
            return (RemapViewKeys){ .rectification = ff_remap_take_key(keys, namings[i][number][0], kinds),
                                    .projection    = ff_remap_take_key(keys, namings[i][number][1], kinds) };
    return (RemapViewKeys){ NULL };
}

RemapViewKeys ff_remap_find_view_keys(RemapKeys *keys)
{
    const RemapEntry *entry = keys->entry;
    const int has_position  = !!ff_remap_take_field(keys, REMAP_FIELD_POSITION, REMAP_KEY_LIST);
    double values[REMAP_MAX_NUMBERS];
    RemapViewKeys own = {
        .rectification = ff_remap_take_field(keys, REMAP_FIELD_RECTIFICATION, REMAP_KEY_LIST),
        .projection    = ff_remap_take_field(keys, REMAP_FIELD_PROJECTION,    REMAP_KEY_LIST),
    };
    RemapViewKeys letters = {
        .rectification = ff_remap_take_key(keys, "R", REMAP_KEY_LIST),
        .projection    = ff_remap_take_key(keys, "P", REMAP_KEY_LIST),
    };
    const int is_marked = *entry->affix || ff_remap_take_key(keys, "distortion_model", REMAP_KEY_SINGLE);

    /* That is a rectangle. */
    if (own.rectification && ff_remap_try_numbers(values, own.rectification) == 4)
        own.rectification = NULL;
    /* Beside a position, R and P lead from the world to the camera. So does an R on its own. */
    if (has_position && !is_upright(own.projection))
        own.projection = NULL;
    if (!is_upright(letters.projection) && (has_position || !is_marked))
        letters = (RemapViewKeys){ NULL };

    if ((*entry->affix || entry->depth) && (entry->number == 0 || entry->number == 1)) {
        const RemapViewKeys paired = find_paired_keys(keys);

        if (paired.projection)
            letters = paired;
    }

    if (!own.rectification)
        own.rectification = letters.rectification;
    if (!own.projection)
        own.projection = letters.projection;
    return own;
}
