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

#include <string.h>

#include "libavutil/avstring.h"

#include "affixes.h"
#include "keys.h"

#define REFUSE(...) REMAP_INVALID(keys->logctx, __VA_ARGS__)

/* Mappings that may say something of the cameras beside them, such as their size. */
#define BACKGROUND "meta,metadata,*info,image,camera,config*,settings,video,frame,capture,input"
/* Within a mapping for the distortion. */
#define LIST_NAMES "parameters,params,coefficients,values"
/* Keys whose neutral value is 1. */
#define FACTORS    "*scale*,*stretch*,*zoom*,*binning*,*crop*"

static int is_set(const RemapKey *key)
{
    double values[REMAP_MAX_NUMBERS];

    if (!key->node->text)
        return !!key->node->child;
    if (key->count == 1 && ff_remap_read_numbers(values, NULL, key->node, NULL) == 1)
        return values[0] && !(values[0] == 1 && ff_remap_match_names(key->plain, FACTORS));
    return key->count && !ff_remap_is_named(key->node->text, "false,no,off,none");
}

static RemapKey make_key(const RemapNode *node)
{
    RemapKey key = { .node = node, .count = ff_remap_count_values(node) };

    if (!ff_remap_is_null(node))
        ff_remap_plain_key(key.plain, node->key);
    key.flags = REMAP_KEY_UNUSED | (is_set(&key) ? REMAP_KEY_SET : 0);
    if (key.count == 1 || (key.count == 2 && node->text))
        key.flags |= REMAP_KEY_SINGLE;
    if (key.count < 0)
        key.flags |= REMAP_KEY_MAPPING;
    else if (key.count != 1 || !node->text)
        key.flags |= REMAP_KEY_LIST;
    return key;
}

static int add_key(RemapKeys *keys, const RemapKey *key)
{
    if (keys->count == REMAP_MAX_KEYS)
        return REFUSE("The calibration has more than %d keys around one camera.\n", REMAP_MAX_KEYS);
    keys->keys[keys->count++] = *key;
    return 0;
}

/** Have the last key be the camera's own if its affix means the same as the camera's. */
static int adopt_last_key(RemapKeys *keys)
{
    RemapKey *last = &keys->keys[keys->count - 1];
    RemapKey key   = *last;

    if (!ff_remap_adopt_key(&key, &keys->entry, keys->found)) {
        *last = key;
        return 0;
    }
    key.flags   = (key.flags & ~REMAP_KEY_SHARED) | REMAP_KEY_ADOPTED;
    last->flags = (last->flags & ~REMAP_KEY_UNUSED) | REMAP_KEY_SHARED;
    return add_key(keys, &key);
}

/** @param depth of the mapping within groups */
static int add_mapping(RemapKeys *keys, const RemapNode *mapping, int is_own, int depth)
{
    const char *distortion  = ff_remap_usual_names[REMAP_FIELD_DISTORTION];
    const int is_distortion = depth && ff_remap_is_named(mapping->key, distortion);
    const int has_affix     = *keys->entry.affix;
    const RemapNode *node;
    int ret = 0;

    for (node = mapping->child; ret >= 0 && node && node->key; node = node->next) {
        RemapKey key = make_key(node);

        if (is_distortion && ff_remap_match_names(key.plain, LIST_NAMES))
            strcpy(key.plain, "coeffs");
        if (is_distortion && !strcmp(key.plain, "type"))
            strcpy(key.plain, "distortiontype");
        if (!is_own || has_affix)
            key.flags |= REMAP_KEY_SHARED;
        ret = add_key(keys, &key);

        /* It is there twice, since the 1 of R1 need not be the camera's. */
        if (ret >= 0 && is_own && has_affix && ff_remap_strip_affix(key.plain, &keys->entry)) {
            keys->keys[keys->count - 1].flags &= ~REMAP_KEY_UNUSED;
            key.flags &= ~REMAP_KEY_SHARED;
            ret = add_key(keys, &key);
        }
        if (ret >= 0 && is_own)
            ret = adopt_last_key(keys);
    }

    if (depth == REMAP_MAX_ENTRY_DEPTH)
        return ret;
    for (node = mapping->child; ret >= 0 && node && node->key; node = node->next)
        if (ff_remap_is_group(node->key) && ff_remap_count_values(node) < 0)
            ret = add_mapping(keys, node, is_own, depth + 1);
    return ret;
}

static int add_background(RemapKeys *keys, int depth)
{
    const RemapNode *within = depth < keys->entry.depth ? keys->entry.path[depth + 1] : NULL;
    const RemapNode *node   = keys->entry.path[depth]->child;
    int ret = 0;

    for (; ret >= 0 && node && node->key; node = node->next)
        if (node != within && ff_remap_is_named(node->key, BACKGROUND))
            ret = add_mapping(keys, node, 0, REMAP_MAX_ENTRY_DEPTH);
    return ret;
}

static int has_signs(const RemapKeys *keys, const RemapKeyLayout *layout)
{
    for (int i = 0; i < 2 && layout->signs[i]; i++)
        if (!ff_remap_find_key(keys, layout->signs[i], REMAP_KEY_ALL))
            return 0;
    return !ff_remap_find_key(keys, layout->unless, REMAP_KEY_ALL);
}

int ff_remap_gather_keys(RemapKeys *keys, const RemapEntry *entry, const RemapEntries *found,
                         void *logctx)
{
    const RemapKeyLayout *layout = ff_remap_key_layouts;
    const RemapNode *refused;
    int ret = 0;

    keys->count  = keys->error = 0;
    keys->entry  = *entry;
    keys->found  = found;
    keys->logctx = logctx;
    for (int i = entry->depth; ret >= 0 && i >= 0 && entry->path[i]; i--)
        ret = add_mapping(keys, entry->path[i], i == entry->depth, 0);
    for (int i = entry->depth; ret >= 0 && i >= 0 && entry->path[i]; i--)
        ret = add_background(keys, i);
    if (ret < 0)
        return ret;

    while (!has_signs(keys, layout))
        layout++;
    if (layout->is_foreign)
        return REFUSE("The calibration has %s's layout, and has to be converted.\n", layout->name);
    keys->layout = layout;
    for (int i = 0; i < REMAP_NB_FIELDS; i++)
        keys->names[i] = layout->names[i] ? layout->names[i] : ff_remap_usual_names[i];

    refused = ff_remap_take_field(keys, REMAP_FIELD_REFUSED, REMAP_KEY_ALL | REMAP_KEY_SET);
    if (refused)
        return REFUSE("The calibration's %s changes the geometry, and is not supported.\n",
                      refused->key);
    return 0;
}

int ff_remap_key_matches(const RemapKey *key, const char *names, int flags)
{
    const int is_of_kind = key->flags & flags & REMAP_KEY_ANY;
    const int is_barred  = key->flags & ~flags & REMAP_KEY_SHARED;
    const int is_lacking = ~key->flags & flags & (REMAP_KEY_SET | REMAP_KEY_UNUSED);

    return is_of_kind && !is_barred && !is_lacking ? ff_remap_match_names(key->plain, names) : 0;
}

const RemapNode *ff_remap_find_key(const RemapKeys *keys, const char *names, int flags)
{
    for (int i = 0; i < keys->count; i++)
        if (ff_remap_key_matches(&keys->keys[i], names, flags))
            return keys->keys[i].node;
    return NULL;
}

const RemapNode *ff_remap_find_shared_key(const RemapKeys *keys, const char *names)
{
    for (const RemapKey *key = keys->keys; key < keys->keys + keys->count; key++)
        if (key->flags & REMAP_KEY_SHARED && ff_remap_match_names(key->plain, names))
            return key->node;
    return NULL;
}

const RemapNode *ff_remap_take_key(RemapKeys *keys, const char *names, int flags)
{
    const RemapNode *best = NULL;
    int best_place = 0;

    for (RemapKey *key = keys->keys; key < keys->keys + keys->count; key++) {
        int place = ff_remap_key_matches(key, names, flags);

        if (!place)
            continue;
        key->flags &= ~REMAP_KEY_UNUSED;
        /* It counts only if the camera has none of its own. */
        if (key->flags & REMAP_KEY_SHARED)
            place += strlen(names);
        if (!best || place < best_place) {
            best       = key->node;
            best_place = place;
        }
    }
    return best;
}

const RemapNode *ff_remap_take_field(RemapKeys *keys, enum RemapField field, int flags)
{
    return ff_remap_take_key(keys, keys->names[field], flags);
}

double ff_remap_read_single(RemapKeys *keys, const RemapNode *node, double fallback)
{
    double values[REMAP_MAX_NUMBERS];
    int count;

    if (!node)
        return fallback;
    count = ff_remap_read_numbers(values, node->key, node, keys->logctx);
    if (count == 1)
        return values[0];
    keys->error = count < 0 ? count :
                  REFUSE("%s must be one number, with a point as its decimal mark.\n", node->key);
    return fallback;
}

int ff_remap_is_true(const RemapNode *node)
{
    return node && ff_remap_is_named(node->text, "1,true,yes,on");
}

int ff_remap_refuse_lack(const RemapKeys *keys, const char *what, enum RemapField field,
                         const char *others)
{
    char found[512] = "";
    int i;

    for (i = 0; i < keys->count && strlen(found) < sizeof(found) - 64; i++) {
        const RemapNode *node = keys->keys[i].node;

        if (!i || node != keys->keys[i - 1].node)
            av_strlcatf(found, sizeof(found), "%s%.40s%s",
                        i ? ", " : "", node->key, ff_remap_is_null(node) ? " (null)" : "");
    }
    av_log(keys->logctx, AV_LOG_ERROR, "The calibration has no %s.\n", what);
    av_log(keys->logctx, AV_LOG_ERROR, "Looked for a list under %s; or for %s. "
           "Case and underscores do not matter.\n", keys->names[field], others);
    return REFUSE("Found %s%s%s.\n", i ? "the keys " : "no keys", found,
                  i < keys->count ? " and more" : "");
}

void ff_remap_warn_of_unused_keys(const RemapKeys *keys)
{
    const int flags = REMAP_KEY_ALL | REMAP_KEY_SET | REMAP_KEY_UNUSED;
    int nb_warnings = 0;

    for (const RemapKey *key = keys->keys; key < keys->keys + keys->count; key++) {
        /* What is shared and tells of distortion is another camera's. */
        const int is_foreign  = key->flags & REMAP_KEY_SHARED && strstr(key->plain, "distort");
        const int is_group    = key->count < 0 && ff_remap_is_group(key->node->key);
        const int is_suspect  = ff_remap_key_matches(key, keys->names[REMAP_FIELD_SUSPECT], flags);
        const int is_harmless = ff_remap_match_names(key->plain, keys->names[REMAP_FIELD_HARMLESS]);

        if (is_suspect && !is_harmless && !is_group && !is_foreign && nb_warnings++ < 8)
            av_log(keys->logctx, AV_LOG_WARNING, "The calibration's %s is not applied, since its "
                   "meaning is not known. If it changes the geometry, give that with the "
                   "filter's options.\n", key->node->key);
    }
}
