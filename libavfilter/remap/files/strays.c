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
 * Refuse a stray: a key with a known name, whose affix does not say which camera it belongs to.
 */

#include <string.h>

#include "affixes.h"
#include "fields.h"

/* Owners that make a key say something else than its name does. */
#define QUALIFIERS "*std*,*err*,*sigma*,*var*,*init*,*guess*,*fix*,*flag*,*use*,*estimate*,num*," \
                   "*new*,*optimal*,*inv*,*undist*,*rectified*,*max*,*min*"

/** Whether a stray's value is one that its field would take, and that would have an effect. */
static int has_effect(const RemapKey *key, const RemapKeyParts *parts)
{
    double values[REMAP_MAX_NUMBERS];
    const int count = ff_remap_read_numbers(values, NULL, key->node, NULL);
    const RemapModelName *model = ff_remap_find_model_name(key->node->text);
    int is_set = 0;

    for (int i = 0; i < count; i++)
        is_set |= !!values[i];

    switch (parts->field) {
    case REMAP_FIELD_DISTORTION:
        return is_set && count >= 4 && count <= REMAP_MAX_COEFFS;
    case REMAP_FIELD_COEFFICIENT:
        return is_set && ff_remap_match_names(parts->name, "k1,k2,k3,k4,k5,k6,p1,p2,xi");
    case REMAP_FIELD_RADIAL:
    case REMAP_FIELD_TANGENTIAL:
    case REMAP_FIELD_SKEW:
        return is_set;
    case REMAP_FIELD_RECTIFICATION:
        return count == 9 && (values[1] || values[2] || values[5]);
    case REMAP_FIELD_PROJECTION:
        /* One with no owner is for all cameras. */
        return *parts->owner && ff_remap_is_upright(key->node);
    case REMAP_FIELD_MODEL:
        return count < 0 && model && model->model != REMAP_MODEL_AUTO;
    default:
        return 0;
    }
}

/** Whether the camera has a key of its own for what a stray would give. */
static int is_given(const RemapKeys *keys, const RemapKeyParts *stray)
{
    const enum RemapField field = stray->field;
    const int is_term  = field == REMAP_FIELD_COEFFICIENT;
    const int is_terms = field >= REMAP_FIELD_DISTORTION && field <= REMAP_FIELD_TANGENTIAL;
    const int is_listed = is_terms || (is_term && strcmp(stray->name, "xi"));
    const char *names   = is_term ? stray->name : keys->names[field];
    const char *other   = field == REMAP_FIELD_RECTIFICATION ? "R" :
                          field == REMAP_FIELD_PROJECTION    ? "P" : is_terms ? "k1" : NULL;

    for (const RemapKey *key = keys->keys; key < keys->keys + keys->count; key++) {
        /* With cam0, cam1, D1 and D2, the numbers do not mean the same. */
        if (key->flags & REMAP_KEY_ADOPTED && remap_is_number(stray->owner))
            continue;
        if (ff_remap_key_matches(key, names, REMAP_KEY_ANY) ||
            ff_remap_key_matches(key, other, is_terms ? REMAP_KEY_SINGLE : REMAP_KEY_LIST))
            return 1;
        if (is_listed &&
            ff_remap_key_matches(key, keys->names[REMAP_FIELD_DISTORTION], REMAP_KEY_LIST))
            return 1;
    }
    return 0;
}

/** @return the name of the option that takes a field's place, or NULL if that has been given */
static const char *find_option(enum RemapField field, const RemapLensOptions *o)
{
    switch (field) {
    case REMAP_FIELD_SKEW:          return o->camera_matrix ? NULL : "camera_matrix";
    case REMAP_FIELD_RECTIFICATION: return o->rectification ? NULL : "rectification";
    case REMAP_FIELD_PROJECTION:    return o->projection    ? NULL : "projection";
    case REMAP_FIELD_MODEL:         return o->model         ? NULL : "model";
    default:                        return o->distortion    ? NULL : "distortion";
    }
}

int ff_remap_refuse_strays(const RemapKeys *keys, const RemapLensOptions *options)
{
    for (const RemapKey *key = keys->keys; key < keys->keys + keys->count; key++) {
        const int flags = REMAP_KEY_STRAY | REMAP_KEY_UNUSED;
        RemapKeyParts parts;
        const char *option;

        if ((key->flags & flags) != flags || !ff_remap_split_key(&parts, key->node))
            continue;
        if (ff_remap_match_names(parts.owner, QUALIFIERS) || !has_effect(key, &parts))
            continue;
        /* That is how a model is given to several cameras. */
        if (parts.field == REMAP_FIELD_MODEL && !*parts.owner)
            continue;
        option = find_option(parts.field, options);
        if (option && !is_given(keys, &parts))
            return REMAP_INVALID(keys->logctx, "The calibration's %s changes the geometry, but its "
                                 "name does not say that it is this camera's. Name it like the "
                                 "camera's other keys, remove it, or give the option %s.\n",
                                 key->node->key, option);
    }
    return 0;
}
