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

#include "distortion.h"

#define MODEL_NAMES "pinhole, fisheye, mei, double_sphere, eucm or theta_poly"

typedef struct Reader {
    RemapKeys *keys;
    const RemapGivenDistortion *given;
    enum RemapModel model;
    int may_lack_distortion;
    const RemapNode *only_if_zero;  ///< names a model that is supported only with no distortion
    const RemapNode *doubtful;      ///< may name a model, but has not been taken to

    const char *list_name;          ///< NULL unless the coefficients come as a list
    double list[REMAP_MAX_NUMBERS];
    int count;
    int is_radial;                  ///< the list has no places for p1 and p2
} Reader;

/** Whether there is such a number, and it is not 0. */
static int has_nonzero(const Reader *r, const char *names)
{
    for (const RemapKey *key = r->keys->keys; key < r->keys->keys + r->keys->count; key++) {
        double value;

        if (ff_remap_key_matches(key, names, REMAP_KEY_SINGLE) &&
            !(key->node->text && av_sscanf(key->node->text, "%lf", &value) == 1 && !value))
            return 1;
    }
    return 0;
}

static int has_single(const Reader *r, const char *names)
{
    for (const RemapKey *key = r->keys->keys; key < r->keys->keys + r->keys->count; key++)
        if (ff_remap_key_matches(key, names, REMAP_KEY_SINGLE))
            return 1;
    return 0;
}

/** Whether there are four coefficients, with nothing to show that they are a pinhole's. */
static int is_ambiguous(const Reader *r)
{
    if (r->list_name)
        return r->count == 4;
    if (has_single(r, "d3"))
        return !r->may_lack_distortion;
    return has_single(r, "p1,p2") ? has_nonzero(r, "k4") && !has_nonzero(r, "p1,p2,k5,k6") :
                                    has_single(r, "k4") && !has_single(r, "k5,k6");
}

static int add_model(Reader *r, const RemapNode *node, enum RemapModel model)
{
    /* A pinhole's distortion goes with Mei's model, and a fisheye often has its name by mistake. */
    if (r->model > REMAP_MODEL_PINHOLE && model > REMAP_MODEL_PINHOLE && model != r->model)
        return REMAP_REFUSE(r->keys, "The calibration's %s makes it a %s, and another key a %s. The two together "
                            "are not supported.\n", node->key, ff_remap_lens_models[model].name,
                            ff_remap_lens_models[r->model].name);
    r->model = FFMAX(r->model, model);
    return 0;
}

/** @param field that the key is for, which says how far its value can be trusted */
static int add_model_name(Reader *r, const RemapNode *node, enum RemapField field)
{
    const char *text           = node->text + strspn(node->text, " \t\r\n");
    const int is_number        = !!strchr("0123456789+-.[(", *text);
    const RemapModelName *name = field == REMAP_FIELD_MODEL || !is_number ? ff_remap_find_model_name(text) : NULL;
    /* As in "Logitech C920". The coefficients must then say for themselves that they are a pinhole's. */
    const int is_product = ff_remap_is_named(node->key, "camera_model") && strpbrk(text, "0123456789 ") && r->count >= 5;

    /* A lens that is sold as a fisheye may well have been calibrated as a pinhole. */
    if (field == REMAP_FIELD_DESCRIPTION && r->count >= 5 && name && name->model > REMAP_MODEL_PINHOLE) {
        r->doubtful = node;
        return 0;
    }
    if (!name && (field != REMAP_FIELD_MODEL || is_product)) {
        if (field != REMAP_FIELD_DESCRIPTION && ff_remap_count_values(node) <= (is_number ? 1 : 4))
            r->doubtful = node;
        return 0;
    }
    if (!name || name->support == REMAP_UNSUPPORTED)
        return REMAP_REFUSE(r->keys, "The %s '%.60s' is not known. If it is one of " MODEL_NAMES
                            " by another name, say which with the option model.\n", node->key, text);
    if (name->support == REMAP_SUPPORTED_IF_ZERO)
        r->only_if_zero = node;
    r->may_lack_distortion |= name->may_lack_distortion;
    return add_model(r, node, name->model);
}

/** Go through the camera's own keys that name a model, or through the shared ones. */
static int read_model_names(Reader *r, int is_shared)
{
    const int kinds = REMAP_KEY_SINGLE | REMAP_KEY_LIST | REMAP_KEY_SHARED;
    int ret = 0;

    for (RemapKey *key = r->keys->keys; ret >= 0 && key < r->keys->keys + r->keys->count; key++) {
        enum RemapField field = REMAP_FIELD_MODEL;

        if (key->is_shared != is_shared || !key->node->text || !key->count || key->count > REMAP_MAX_NUMBERS)
            continue;
        while (field <= REMAP_FIELD_IS_FISHEYE && !ff_remap_key_matches(key, ff_remap_field_names(r->keys->layout, field), kinds))
            field++;
        if (field > REMAP_FIELD_IS_FISHEYE)
            continue;

        key->is_used = 1;
        /* Above a camera, camera_model is more often the product's. */
        if (field == REMAP_FIELD_MODEL && is_shared && !*r->keys->entry->affix && !strstr(key->plain, "dist"))
            field = REMAP_FIELD_MAYBE_MODEL;
        if (r->given->model)
            continue;
        if (field == REMAP_FIELD_IS_FISHEYE)
            ret = add_model(r, key->node, ff_remap_is_true(key->node) ? REMAP_MODEL_FISHEYE : REMAP_MODEL_PINHOLE);
        else
            ret = add_model_name(r, key->node, field);
    }
    return ret;
}

/** Read the coefficients that come as one list, or as MATLAB's two. */
static int read_list(Reader *r)
{
    const RemapNode *list       = ff_remap_take_field(r->keys, REMAP_FIELD_DISTORTION, REMAP_KEY_LIST);
    const RemapNode *radial     = list ? NULL : ff_remap_take_field(r->keys, REMAP_FIELD_RADIAL, REMAP_KEY_LIST);
    const RemapNode *tangential = radial ? ff_remap_take_field(r->keys, REMAP_FIELD_TANGENTIAL, REMAP_KEY_LIST) : NULL;
    double k[REMAP_MAX_NUMBERS], p[REMAP_MAX_NUMBERS] = { 0 };
    int nb_radial, nb_tangential = 2;

    if (r->given->text || list) {
        r->list_name = r->given->text ? "distortion" : list->key;
        return r->count = ff_remap_read_numbers(r->list, r->list_name, r->given->text, list, r->keys->logctx);
    }
    if (!radial)
        return 0;

    if ((nb_radial = ff_remap_read_numbers(k, radial->key, NULL, radial, r->keys->logctx)) < 0 ||
        (tangential && (nb_tangential = ff_remap_read_numbers(p, tangential->key, NULL, tangential, r->keys->logctx)) < 0))
        return AVERROR_INVALIDDATA;
    r->list_name = radial->key;
    if (nb_radial == 4 && !p[0] && !p[1]) {
        r->count     = 4;
        r->is_radial = 1;
        memcpy(r->list, k, sizeof(k));
        return 0;
    }
    if ((nb_radial > 3 && nb_radial != 6) || nb_tangential != 2)
        return REMAP_REFUSE(r->keys, "The calibration has %d radial and %d tangential coefficients. A pinhole has "
                            "up to 3 or else 6, and 2.\n", nb_radial, nb_tangential);
    r->count = 8;
    memcpy(r->list, (double[8]){ k[0], k[1], p[0], p[1], k[2], k[3], k[4], k[5] }, 8 * sizeof(*k));
    return 0;
}

/** Tell the model from the keys that there are, where its name leaves that open. */
static int infer_model(Reader *r)
{
    const int has_terms = r->count || has_nonzero(r, ff_remap_field_names(NULL, REMAP_FIELD_COEFFICIENT));
    const int has_alpha = !has_terms && has_nonzero(r, "alpha");

    if (r->model <= REMAP_MODEL_PINHOLE && has_nonzero(r, "xi"))
        r->model = has_alpha ? REMAP_MODEL_DOUBLE_SPHERE : REMAP_MODEL_MEI;
    else if (r->model <= REMAP_MODEL_PINHOLE && has_alpha && has_nonzero(r, "beta"))
        r->model = REMAP_MODEL_EUCM;
    else if (!r->model)
        r->model = r->keys->layout->model;
    if (r->model)
        return 0;

    if (is_ambiguous(r))
        return REMAP_REFUSE(r->keys, "%s has four coefficients and no model is named, which is ambiguous. "
                            "Give the option model=pinhole or model=fisheye.\n",
                            r->list_name ? r->list_name : "The calibration");
    if (r->doubtful && has_terms)
        av_log(r->keys->logctx, AV_LOG_WARNING, "The %s '%.60s' is not taken as the lens model. The coefficients are read "
               "as a pinhole's, unless the option model says otherwise.\n", r->doubtful->key, r->doubtful->text);
    r->model = REMAP_MODEL_PINHOLE;
    return 0;
}

/**
 * Read coefficients that have keys of their own.
 *
 * @return how many there are, or an error
 */
static int read_named(double *coeffs, Reader *r, const char *names, int max_count)
{
    int found = 0;

    for (int i = 0; i < max_count && *names; i++) {
        const int length = strcspn(names, ",");
        char name[16];
        int ret;

        av_strlcpy(name, names, FFMIN(length + 1, sizeof(name)));
        if ((ret = ff_remap_read_single(&coeffs[i], r->keys, ff_remap_take_key(r->keys, name, REMAP_KEY_SINGLE))) < 0)
            return ret;
        found += ret;
        names += length + !!names[length];
    }
    return found;
}

/** Refuse the first such key that has not been used, and is not 0. */
static int refuse_leftovers(Reader *r, const char *names)
{
    for (const RemapKey *key = r->keys->keys; key < r->keys->keys + r->keys->count; key++)
        if (!key->is_used && ff_remap_key_matches(key, names, REMAP_KEY_SINGLE) && has_nonzero(r, key->plain))
            return REMAP_REFUSE(r->keys, "The calibration has %s, which is no coefficient of the model %s.\n",
                                key->node->key, ff_remap_lens_models[r->model].name);
    return 0;
}

/** Refuse a coefficient with a key of its own that is not one of the list's. */
static int refuse_additions(Reader *r)
{
    for (const RemapKey *key = r->keys->keys; key < r->keys->keys + r->keys->count; key++) {
        double values[REMAP_MAX_NUMBERS];
        int is_listed = 0;

        if (!ff_remap_key_matches(key, "k1,k2,k3,k4,k5,k6,p1,p2", REMAP_KEY_SINGLE) ||
            ff_remap_try_numbers(values, key->node) != 1 || !values[0])
            continue;
        /* It may have been rounded for people to read. */
        for (int i = 0; i < r->count; i++)
            is_listed |= fabs(values[0] - r->list[i]) < 1e-3;
        if (!is_listed)
            return REMAP_REFUSE(r->keys, "The calibration's %s is not among the numbers of %s, which is ambiguous. "
                                "Give the option distortion.\n", key->node->key, r->list_name);
    }
    return 0;
}

static int takes_count(const RemapLensModel *model, int count)
{
    for (const int *n = model->nb_coeffs; *n; n++)
        if (*n == count)
            return 1;
    return 0;
}

/** Append the list to the coefficients that there are. */
static int append_list(double *coeffs, int count, Reader *r)
{
    const RemapLensModel *model = &ff_remap_lens_models[r->model];
    char counts[64] = "";

    /* ROS pads a fisheye's to five, and DepthAI to 14. */
    while (r->model != REMAP_MODEL_PINHOLE && r->count && !r->list[r->count - 1] && !takes_count(model, count + r->count))
        r->count--;
    if (takes_count(model, count + r->count) || (!count && !r->count && !model->check)) {
        memcpy(coeffs + count, r->list, r->count * sizeof(*coeffs));
        return 0;
    }

    for (const int *n = model->nb_coeffs; *n; n++)
        av_strlcatf(counts, sizeof(counts), "%s%d", n == model->nb_coeffs ? "" : n[1] ? ", " : " or ", *n);
    return REMAP_REFUSE(r->keys, "%s has %d coefficients. A %s has %s, of %s.\n",
                        count || !r->list_name ? "The calibration" : r->list_name, count + r->count,
                        model->name, counts, model->coeff_names);
}

static int read_coefficients(double coeffs[REMAP_MAX_COEFFS], Reader *r)
{
    const RemapKeyLayout *layout = r->keys->layout;
    const char *names = layout->coeff_names ? layout->coeff_names : ff_remap_lens_models[r->model].coeff_names;
    /* These come before those of OpenCV's list. */
    const int nb_own = r->model == REMAP_MODEL_MEI ? 1 :
                       r->model == REMAP_MODEL_DOUBLE_SPHERE || r->model == REMAP_MODEL_EUCM ? 2 : 0;
    int count, ret;

    if (r->is_radial && (r->model == REMAP_MODEL_PINHOLE || r->model == REMAP_MODEL_MEI))
        return REMAP_REFUSE(r->keys, "%s has 4 coefficients, as only a fisheye does.\n", r->list_name);

    /* Basalt's unified model is the enhanced one with no beta. */
    coeffs[1] = r->model == REMAP_MODEL_EUCM;
    if ((count = read_named(coeffs, r, names, r->list_name ? nb_own : REMAP_MAX_COEFFS)) < 0)
        return count;
    if (r->given->nb_leading && r->given->nb_leading != nb_own)
        return REMAP_REFUSE(r->keys, "The camera matrix has %d numbers, which does not fit the model %s.\n",
                            4 + r->given->nb_leading, ff_remap_lens_models[r->model].name);
    if (r->given->nb_leading) {
        memcpy(coeffs, r->given->leading, nb_own * sizeof(*coeffs));
        count = nb_own;
    }

    if (r->given->text)
        return append_list(coeffs, 0, r);
    if ((ret = refuse_leftovers(r, "xi")) < 0)
        return ret;
    if (nb_own && !r->given->nb_leading && !has_single(r, r->model == REMAP_MODEL_EUCM ? "alpha" : "xi") &&
        !(r->list_name && r->model != REMAP_MODEL_MEI))
        return REMAP_REFUSE(r->keys, "The calibration has no %s, which the model %s needs.\n",
                            r->model == REMAP_MODEL_EUCM ? "alpha" : "xi", ff_remap_lens_models[r->model].name);
    if (r->list_name)
        return (ret = refuse_additions(r)) < 0 ? ret : append_list(coeffs, count, r);

    if (r->model == REMAP_MODEL_DOUBLE_SPHERE && !r->given->nb_leading && !has_single(r, "alpha"))
        return REMAP_REFUSE(r->keys, "The calibration has no alpha, which the model double_sphere needs.\n");
    if (!count && r->keys->entry->path[0] &&
        (!(r->may_lack_distortion || layout->may_lack_distortion) || ff_remap_has_unused_key(r->keys, REMAP_FIELD_OTHER_DISTORTION)))
        return ff_remap_refuse_lack(r->keys, "distortion coefficients. For a lens that has none, give the option distortion=0|0|0|0|0",
                                    REMAP_FIELD_DISTORTION, "the numbers k1, k2, p1 and so on");
    /* To those who leave k5 and k6 out, k4 is the factor of r^8 and not of a denominator. */
    if (r->model == REMAP_MODEL_PINHOLE && coeffs[5] && !has_single(r, "k5,k6"))
        return REMAP_REFUSE(r->keys, "The calibration has k4 but neither k5 nor k6, which is ambiguous. If it is "
                            "OpenCV's rational model, add them as 0.\n");
    return refuse_leftovers(r, ff_remap_field_names(layout, REMAP_FIELD_COEFFICIENT));
}

int ff_remap_read_distortion(RemapLens *lens, RemapKeys *keys, const RemapGivenDistortion *given)
{
    Reader r = { .keys = keys, .given = given, .model = given->model };
    const RemapLensModel *model;
    double max_tangent = 0;
    const char *rule;
    int ret;

    if ((ret = read_list(&r)) < 0 || (ret = read_model_names(&r, 0)) < 0 ||
        ((!r.model || given->model) && (ret = read_model_names(&r, 1)) < 0) ||
        (!given->model && (ret = infer_model(&r)) < 0) ||
        (ret = read_coefficients(lens->coeffs, &r)) < 0)
        return ret;
    lens->model = r.model;
    model       = &ff_remap_lens_models[r.model];

    if (model->check && (rule = model->check(lens->coeffs)))
        return REMAP_REFUSE(keys, "In the model %s, %s.\n", model->name, rule);
    for (int i = 0; r.only_if_zero && !given->text && i < REMAP_MAX_COEFFS; i++)
        if (lens->coeffs[i])
            return REMAP_REFUSE(keys, "The %s '%.60s' is supported only while its coefficients are all 0.\n",
                                r.only_if_zero->key, r.only_if_zero->text);

    ret = ff_remap_read_single(&max_tangent, keys, ff_remap_take_field(keys, REMAP_FIELD_MAX_TANGENT, REMAP_KEY_SINGLE));
    if (max_tangent > 0 && !given->text)
        lens->known_angle = atan(max_tangent);
    return ret;
}
