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

#include "libavutil/avstring.h"
#include "libavutil/macros.h"

#include "fields.h"

#define REFUSE(...) REMAP_INVALID(keys->logctx, __VA_ARGS__)

/** @return as ff_remap_make_matrix() */
static int read_listed(RemapLens *lens, int *nb_leading, RemapKeys *keys, const RemapNode *node)
{
    double v[REMAP_MAX_NUMBERS], *m = lens->camera;
    int count = ff_remap_read_numbers(v, node->key, node, keys->logctx), ret;

    if (count < 0)
        return count;
    if ((count == 5 || count == 6) && ff_remap_is_named(node->key, "intrinsics")) {
        *nb_leading = count - 4;
        memcpy(lens->coeffs, v, *nb_leading * sizeof(*v));
    }
    /* Those for 3D graphics have a fourth row. */
    if (count == 16 && !v[12] && !v[13] && !v[14] && v[15] == 1)
        count = 12;
    ret = ff_remap_make_matrix(m, node->key, v + *nb_leading, count - *nb_leading, keys->logctx);
    if (ret <= 0)
        return ret;

    /* MATLAB and Open3D write a matrix of this name column by column. */
    if (!m[2] && !m[5] && ff_remap_is_named(node->key, "intrinsic_matrix")) {
        FFSWAP(double, m[1], m[3]);
        FFSWAP(double, m[2], m[6]);
        FFSWAP(double, m[5], m[7]);
    }
    if (m[REMAP_SKEW])
        ff_remap_take_field(keys, REMAP_FIELD_SKEW, REMAP_KEY_SINGLE);
    return 1;
}

static double read_field(RemapKeys *keys, enum RemapField field, double fallback)
{
    return ff_remap_read_single(keys, ff_remap_take_field(keys, field, REMAP_KEY_SINGLE), fallback);
}

/** Read a matrix whose values have keys of their own. @return as ff_remap_make_matrix() */
static int read_apart(double m[9], RemapKeys *keys)
{
    const RemapNode *focal = ff_remap_take_field(keys, REMAP_FIELD_FOCAL, REMAP_KEY_ANY);
    const RemapNode *shape = ff_remap_take_field(keys, REMAP_FIELD_ASPECT, REMAP_KEY_SINGLE);
    const double skew      = read_field(keys, REMAP_FIELD_SKEW, 0);
    /* A polynomial in the angle may give pixels by itself. */
    const int has_scale = keys->layout->model != REMAP_MODEL_THETA_POLY;
    double f[2], c[2] = { NAN, NAN };

    ff_remap_read_pair(c, ff_remap_take_field(keys, REMAP_FIELD_CENTER, REMAP_KEY_ANY));
    f[0] = read_field(keys, REMAP_FIELD_FX, has_scale ? NAN : 1);
    f[1] = read_field(keys, REMAP_FIELD_FY, NAN);
    c[0] = read_field(keys, REMAP_FIELD_CX, c[0]);
    c[1] = read_field(keys, REMAP_FIELD_CY, c[1]);
    if (keys->error || isnan(c[0]) || isnan(c[1]))
        return keys->error;

    if (isnan(f[0]) && focal) {
        /* A decimal comma must not make two of one. */
        if ((focal->text && !strchr(focal->text, ' ')) || !ff_remap_read_pair(f, focal))
            f[0] = ff_remap_read_single(keys, focal, NAN);
        if (isnan(f[1]))
            f[1] = f[0] * ff_remap_read_single(keys, shape, 1);
    }
    if (!has_scale)
        f[1] = ff_remap_read_single(keys, shape, 1);
    if (keys->error || isnan(f[0]) || isnan(f[1]))
        return keys->error;

    if (has_scale && (fabs(f[0]) < c[0] / 8 || fmin(c[0], c[1]) < fabs(f[0]) / 100 ||
                      fmax(c[0], c[1]) < fabs(f[0]) / 20))
        return REFUSE("The calibration has a focal length of %g and a principal point of %g, %g. "
                      "Both must be in pixels, from the top left. If they are, give them as the "
                      "option camera_matrix.\n", f[0], c[0], c[1]);
    memcpy(m, (double[9]){ f[0], skew, c[0], 0, f[1], c[1], 0, 0, 1 }, 9 * sizeof(*m));
    return 1;
}

int ff_remap_read_camera_matrix(RemapLens *lens, RemapKeys *keys)
{
    const RemapNode *node = ff_remap_take_field(keys, REMAP_FIELD_MATRIX, REMAP_KEY_LIST);
    const double *m = lens->camera;
    int nb_leading  = 0;
    int ret         = node ? read_listed(lens, &nb_leading, keys, node) : 0;

    if (!ret)
        ret = read_apart(lens->camera, keys);
    if (ret < 0)
        return ret;

    if (!ret && ff_remap_find_key(keys, "R", REMAP_KEY_LIST) &&
                ff_remap_find_key(keys, "T", REMAP_KEY_LIST))
        return REFUSE("The calibration has only the extrinsics of a stereo pair. Give it as the "
                      "option extrinsics, and the file with M1, D1, M2 and D2 as calibration.\n");
    if (!ret)
        return ff_remap_refuse_lack(keys, "camera matrix. Give another file, or the option "
                                    "camera_matrix", REMAP_FIELD_MATRIX, "fx, fy, cx and cy");
    if (keys->layout->origin != REMAP_ORIGIN_MIDDLE && fabs(m[REMAP_FX]) < 10 &&
        m[REMAP_CX] > 0 && m[REMAP_CX] < 1 && m[REMAP_CY] > 0 && m[REMAP_CY] < 1)
        return REFUSE("The calibration's principal point is %g, %g, which seems to be a part of "
                      "the picture's size. It must be in pixels, as must the focal lengths.\n",
                      m[REMAP_CX], m[REMAP_CY]);
    return nb_leading;
}

static int is_turned(const RemapKey *key)
{
    double values[REMAP_MAX_NUMBERS];
    const int count = ff_remap_read_numbers(values, NULL, key->node, NULL);

    if (count != 1)
        return !ff_remap_is_named(key->node->text, "landscape,portrait,horizontal,vertical,normal,"
                                                   "upright,up,auto,default,rotate_0");
    /* That is upright in Exif. */
    if (values[0] == 1 && strstr(key->plain, "orientation"))
        return 0;
    return fmod(values[0], 360) != 0;
}

/** Whether a key only repeats the shape that the focal lengths give the pixels. */
static int fits_aspect(const RemapKey *key, const double m[9])
{
    const double aspect = m[REMAP_FY] / m[REMAP_FX];
    double v[REMAP_MAX_NUMBERS], stated;
    int count = 2;

    if (!key->node->text || av_sscanf(key->node->text, "%lf%*[:/]%lf", &v[0], &v[1]) != 2)
        count = ff_remap_read_numbers(v, NULL, key->node, NULL);
    if (count != 1 && count != 2)
        return 0;
    stated = count == 2 ? v[0] / v[1] : v[0];
    return stated == 1 || fabs(stated / aspect - 1) < 0.02 || fabs(stated * aspect - 1) < 0.02;
}

int ff_remap_check_camera_matrix(const RemapLens *lens, RemapKeys *keys)
{
    const char *const *names = keys->names;
    const int single = REMAP_KEY_SINGLE | REMAP_KEY_SHARED | REMAP_KEY_SET;
    const int unused = REMAP_KEY_SINGLE | REMAP_KEY_UNUSED | REMAP_KEY_SET;
    const double *m  = lens->camera;

    for (const RemapKey *key = keys->keys; key < keys->keys + keys->count; key++) {
        const RemapNode *node = key->node;

        if (node->text && ff_remap_key_matches(key, names[REMAP_FIELD_TURN], single) &&
            is_turned(key))
            return REFUSE("The calibration's %s is %.20s, which does not say whether the picture "
                          "was turned before or after it was calibrated. Remove it or give the "
                          "option camera_matrix, and turn the view with the option roll.\n",
                          node->key, node->text);
        if (ff_remap_key_matches(key, names[REMAP_FIELD_PIXEL_ASPECT], single | REMAP_KEY_LIST) &&
            !fits_aspect(key, m))
            return REFUSE("The calibration's %s does not fit its focal lengths, %g and %g. Remove "
                          "it, or give the video's own matrix as the option camera_matrix.\n",
                          node->key, m[REMAP_FX], m[REMAP_FY]);
        if (ff_remap_key_matches(key, names[REMAP_FIELD_SKEW], unused))
            return REFUSE("The calibration has a %s, but its camera matrix has none. Remove it, or "
                          "give the option camera_matrix.\n", node->key);
    }
    return 0;
}

int ff_remap_is_upright(const RemapNode *node)
{
    double v[REMAP_MAX_NUMBERS];
    const int count = ff_remap_read_numbers(v, NULL, node, NULL), step = count / 3;

    return (count == 9 || count == 12) &&
           v[0] > 0 && !v[step] && !v[2 * step] && !v[2 * step + 1] && v[2 * step + 2] == 1;
}

/** Find the R and the P of a camera of a pair, which need not be marked as its other keys are. */
static void find_paired_keys(RemapViewKeys *view, RemapKeys *keys)
{
    static const char *const r[][2] = { { "R0", "R1" }, { "R1", "R2" }, { "R_left", "R_right" } };
    static const char *const p[][2] = { { "P0", "P1" }, { "P1", "P2" }, { "P_left", "P_right" } };
    const int flags = REMAP_KEY_LIST | REMAP_KEY_SHARED;

    for (int i = 0; i < FF_ARRAY_ELEMS(p); i++) {
        if (ff_remap_is_upright(ff_remap_take_key(keys, p[i][0], flags)) &&
            ff_remap_is_upright(ff_remap_take_key(keys, p[i][1], flags))) {
            view->rectification = ff_remap_take_key(keys, r[i][keys->entry.number], flags);
            view->projection    = ff_remap_take_key(keys, p[i][keys->entry.number], flags);
            return;
        }
    }
}

RemapViewKeys ff_remap_find_view_keys(RemapKeys *keys)
{
    const RemapEntry *entry   = &keys->entry;
    const RemapNode *position = ff_remap_take_field(keys, REMAP_FIELD_POSITION, REMAP_KEY_LIST);
    const RemapNode *model    = ff_remap_take_key(keys, "distortion_model", REMAP_KEY_SINGLE);
    const RemapNode *r = ff_remap_take_field(keys, REMAP_FIELD_RECTIFICATION, REMAP_KEY_LIST);
    const RemapNode *p = ff_remap_take_field(keys, REMAP_FIELD_PROJECTION,    REMAP_KEY_LIST);
    double values[REMAP_MAX_NUMBERS];
    RemapViewKeys view = {
        .rectification = ff_remap_take_key(keys, "R", REMAP_KEY_LIST),
        .projection    = ff_remap_take_key(keys, "P", REMAP_KEY_LIST),
    };

    /* Beside a position, R and P lead from the world to the camera. So does an R on its own. */
    if (!ff_remap_is_upright(view.projection) && (position || !(*entry->affix || model)))
        view = (RemapViewKeys){ NULL };
    if ((*entry->affix || entry->depth) && (entry->number == 0 || entry->number == 1))
        find_paired_keys(&view, keys);

    /* Names count before letters. Four numbers are a rectangle. */
    if (r && ff_remap_read_numbers(values, NULL, r, NULL) != 4)
        view.rectification = r;
    if (p && (!position || ff_remap_is_upright(p)))
        view.projection = p;
    return view;
}
