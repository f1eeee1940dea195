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
#include "libavutil/mathematics.h"

#include "libavfilter/remap/geometry/matrix.h"

#include "lens_options.h"
#include "numbers.h"

#define REFUSE(...) REMAP_INVALID(logctx, __VA_ARGS__)

int ff_remap_make_matrix(double m[9], const char *name, const double *v, int count, void *logctx)
{
    int nb_zeros = 0;

    if (count != 4 && count != 9 && count != 12)
        return REFUSE("%s has %d numbers, instead of 9, 12 or fx, fy, cx and cy.\n", name, count);

    /* That is how ROS writes a matrix that is not known. */
    for (int i = 0; i < count; i++)
        nb_zeros += !v[i];
    if (nb_zeros == count)
        return 0;

    if (count == 4)
        memcpy(m, (double[9]){ v[0], 0, v[2], 0, v[1], v[3], 0, 0, 1 }, 9 * sizeof(*m));
    else
        for (int i = 0; i < 9; i++)
            m[i] = v[i / 3 * (count / 3) + i % 3];
    return isnormal(remap_matrix_determinant(m)) ? 1 : REFUSE("%s cannot be inverted.\n", name);
}

int ff_remap_parse_matrix(double matrix[9], const char *name, const char *text, void *logctx)
{
    double values[REMAP_MAX_NUMBERS];
    int count;

    if (!text)
        return 0;
    count = ff_remap_parse_numbers(values, name, text, logctx);
    return count < 0 ? count : ff_remap_make_matrix(matrix, name, values, count, logctx);
}

static int takes_count(const RemapLensModel *model, int count)
{
    for (const int *n = model->nb_coeffs; *n; n++)
        if (*n == count)
            return 1;
    /* With none, they are all 0, which may break a model's rule. */
    return !count && !model->check;
}

int ff_remap_set_coefficients(RemapLens *lens, const char *name, const double *values, int count,
                              void *logctx)
{
    const RemapLensModel *model = &ff_remap_lens_models[lens->model];
    const int may_be_padded     = lens->model != REMAP_MODEL_PINHOLE;
    char counts[64] = "";

    /* ROS pads a fisheye's to five, and DepthAI to 14. */
    while (may_be_padded && count && !values[count - 1] && !takes_count(model, count))
        count--;
    if (takes_count(model, count)) {
        memcpy(lens->coeffs, values, count * sizeof(*values));
        return 0;
    }

    for (const int *n = model->nb_coeffs; *n; n++)
        av_strlcatf(counts, sizeof(counts), "%s%d", !*counts ? "" : n[1] ? ", " : " or ", *n);
    return REFUSE("%s has %d coefficients. A %s has %s, of %s.\n",
                  name, count, model->name, counts, model->coeff_names);
}

int ff_remap_normalize_lens(RemapLens *lens, void *logctx)
{
    const RemapLensModel *model = &ff_remap_lens_models[lens->model];
    const char *broken_rule     = model->check ? model->check(lens->coeffs) : NULL;
    double *k = lens->camera, scale = 1;

    if (broken_rule)
        return REFUSE("In the model %s, %s.\n", model->name, broken_rule);

    /* A round lens and its view are then both turned by 180 degrees, which changes nothing. */
    if (k[REMAP_FX] < 0 && k[REMAP_FY] < 0 && model->is_round)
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
        return REFUSE("The camera matrix must be fx skew cx, 0 fy cy, 0 0 1, with positive "
                      "fx and fy. Is it transposed?\n");

    remap_matrix_identity(lens->rectification);
    memcpy(lens->projection, lens->camera, sizeof(lens->camera));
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
static void print_lens(const RemapLens *lens, void *logctx)
{
    const RemapLensModel *model = &ff_remap_lens_models[lens->model];
    const int *count            = model->nb_coeffs;

    for (int i = 0; i < REMAP_MAX_COEFFS; i++)
        while (lens->coeffs[i] && *count <= i)
            count++;

    av_log(logctx, AV_LOG_VERBOSE, "The lens is valid to %.1f degrees from its axis:\n",
           lens->max_angle * 180 / M_PI);
    av_log(logctx, AV_LOG_VERBOSE, "  model=%s\n", model->name);
    if (lens->size[0])
        av_log(logctx, AV_LOG_VERBOSE, "  calibration_size=%dx%d\n", lens->size[0], lens->size[1]);
    else
        av_log(logctx, AV_LOG_VERBOSE, "  It has no size, and is taken to have the video's.\n");
    print_values("camera_matrix", lens->camera,        9,      logctx);
    print_values("distortion",    lens->coeffs,        *count, logctx);
    print_values("rectification", lens->rectification, 9,      logctx);
    print_values("projection",    lens->projection,    9,      logctx);
}

int ff_remap_finish_lens(RemapLens *lens, const RemapLensOptions *o, void *logctx)
{
    int ret = ff_remap_parse_matrix(lens->rectification, "rectification", o->rectification, logctx);

    if (ret >= 0)
        ret = ff_remap_parse_matrix(lens->projection, "projection", o->projection, logctx);
    if (ret < 0)
        return ret;
    ff_remap_lens_prepare(lens);
    print_lens(lens, logctx);
    return 0;
}

int ff_remap_lens_from_options(RemapLens *lens, const RemapLensOptions *o, void *logctx)
{
    double coeffs[REMAP_MAX_NUMBERS];
    int count, ret;

    *lens = (RemapLens){
        .model = o->model ? o->model : REMAP_MODEL_PINHOLE,
        .size  = { o->size[0], o->size[1] },
    };
    ret = ff_remap_parse_matrix(lens->camera, "camera_matrix", o->camera_matrix, logctx);
    if (ret < 0)
        return ret;
    if (!ret)
        return REFUSE("The lens has no camera matrix. Give the option camera_matrix.\n");

    count = o->distortion ? ff_remap_parse_numbers(coeffs, "distortion", o->distortion, logctx) : 0;
    if (count < 0)
        return count;
    if (count == 4 && !o->model)
        return REFUSE("distortion " REMAP_AMBIGUOUS_MODEL);

    ret = ff_remap_set_coefficients(lens, "distortion", coeffs, count, logctx);
    if (ret >= 0)
        ret = ff_remap_normalize_lens(lens, logctx);
    return ret < 0 ? ret : ff_remap_finish_lens(lens, o, logctx);
}
