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
#include "libavutil/mem.h"

#include "keys.h"

static int add_key(RemapKeys *keys, const RemapKey *key)
{
    if (keys->count == REMAP_MAX_KEYS)
        return REMAP_REFUSE(keys, "The calibration has more than %d keys around one camera.\n", REMAP_MAX_KEYS);
    keys->keys[keys->count++] = *key;
    return 0;
}

static int add_mapping(RemapKeys *keys, const RemapNode *mapping, int is_own, int depth)
{
    const RemapEntry *entry = keys->entry;
    const int is_distortion = depth && ff_remap_is_named(mapping->key, ff_remap_field_names(NULL, REMAP_FIELD_DISTORTION));
    int ret = 0;

    for (const RemapNode *node = mapping->child; ret >= 0 && node && node->key; node = node->next) {
        RemapKey key = { .node = node, .count = ff_remap_count_values(node), .is_shared = !is_own || *entry->affix };

        ff_remap_plain_key(key.plain, node->key);
        if (ff_remap_is_null(node))
            *key.plain = 0;
        if (is_distortion && ff_remap_match_names(key.plain, "parameters,params,coefficients,values"))
            strcpy(key.plain, "coeffs");
        if (is_distortion && ff_remap_match_names(key.plain, "type"))
            strcpy(key.plain, "distortiontype");
        ret = add_key(keys, &key);

        /* It is there twice, since the 1 of R1 need not be the camera's. */
        if (ret >= 0 && is_own && *entry->affix && ff_remap_strip_affix(key.plain, entry)) {
            keys->keys[keys->count - 1].is_used = 1;
            key.is_shared = 0;
            ret = add_key(keys, &key);
        }
    }

    for (const RemapNode *node = mapping->child; ret >= 0 && node && node->key; node = node->next)
        if (depth < REMAP_MAX_ENTRY_DEPTH && ff_remap_is_group(node->key) && ff_remap_count_values(node) < 0)
            ret = add_mapping(keys, node, is_own, depth + 1);
    return ret;
}

static int add_background(RemapKeys *keys, int depth)
{
    const RemapEntry *entry = keys->entry;
    const RemapNode *within = depth < entry->depth ? entry->path[depth + 1] : NULL;
    int ret = 0;

    for (const RemapNode *node = entry->path[depth]->child; ret >= 0 && node && node->key; node = node->next)
        if (node != within && ff_remap_is_background(node->key))
            ret = add_mapping(keys, node, 0, REMAP_MAX_ENTRY_DEPTH);
    return ret;
}

static int has_key(const RemapKeys *keys, const char *names)
{
    for (const RemapKey *key = keys->keys; key < keys->keys + keys->count; key++)
        if (ff_remap_match_names(key->plain, names))
            return 1;
    return 0;
}

static int has_signs(const RemapKeys *keys, const RemapKeyLayout *layout)
{
    for (int i = 0; i < 2 && layout->signs[i]; i++)
        if (!has_key(keys, layout->signs[i]))
            return 0;
    return !has_key(keys, layout->unless);
}

/** Whether a key is set to something else than what leaves the picture as it is. */
static int is_set(const RemapKey *key)
{
    const char *text = key->node->text;
    double value;

    if (!text)
        return !!key->node->child;
    if (key->count == 1 && av_sscanf(text, "%lf", &value) == 1)
        return value && !(value == 1 && ff_remap_match_names(key->plain, "*scale*,*stretch*,*zoom*,*binning*,*crop*"));
    return key->count && !ff_remap_is_named(text, "false,no,off,none");
}

int ff_remap_gather_keys(RemapKeys **out, const RemapEntry *entry, void *logctx)
{
    RemapKeys *keys = *out = av_mallocz(sizeof(*keys));
    int ret = 0;

    if (!keys)
        return AVERROR(ENOMEM);
    keys->entry  = entry;
    keys->logctx = logctx;
    for (int i = entry->depth; ret >= 0 && i >= 0 && entry->path[i]; i--)
        ret = add_mapping(keys, entry->path[i], i == entry->depth, 0);
    for (int i = entry->depth; ret >= 0 && i >= 0 && entry->path[i]; i--)
        ret = add_background(keys, i);
    if (ret < 0)
        return ret;

    keys->layout = ff_remap_key_layouts;
    while (!has_signs(keys, keys->layout))
        keys->layout++;
    if (keys->layout->is_foreign)
        return REMAP_REFUSE(keys, "The calibration is laid out as %s's, which has to be converted.\n", keys->layout->name);

    for (const RemapKey *key = keys->keys; key < keys->keys + keys->count; key++)
        if (ff_remap_match_names(key->plain, ff_remap_field_names(keys->layout, REMAP_FIELD_REFUSED)) && is_set(key))
            return REMAP_REFUSE(keys, "The calibration's %s changes the geometry, and is not supported.\n", key->node->key);
    return 0;
}

int ff_remap_key_matches(const RemapKey *key, const char *names, int kinds)
{
    const int is_text = !!key->node->text;
    int kind = key->count < 0 ? REMAP_KEY_MAPPING : 0;

    if (key->count == 1 || (key->count == 2 && is_text))
        kind |= REMAP_KEY_SINGLE;
    if (key->count > 1 || (key->count >= 0 && !is_text) || (!key->count && is_text))
        kind |= REMAP_KEY_LIST;
    if (!(kind & kinds) || (key->is_shared && !(kinds & REMAP_KEY_SHARED)))
        return 0;
    return ff_remap_match_names(key->plain, names);
}

const RemapNode *ff_remap_take_key(RemapKeys *keys, const char *names, int kinds)
{
    const RemapKey *best = NULL;
    int best_place = 0;

    for (RemapKey *key = keys->keys; key < keys->keys + keys->count; key++) {
        const int place = ff_remap_key_matches(key, names, kinds);

        if (!place)
            continue;
        key->is_used = 1;
        if (!best || key->is_shared < best->is_shared || (key->is_shared == best->is_shared && place < best_place)) {
            best       = key;
            best_place = place;
        }
    }
    return best ? best->node : NULL;
}

const RemapNode *ff_remap_take_field(RemapKeys *keys, enum RemapField field, int kinds)
{
    return ff_remap_take_key(keys, ff_remap_field_names(keys->layout, field), kinds);
}

int ff_remap_read_single(double *value, const RemapKeys *keys, const RemapNode *node)
{
    double values[REMAP_MAX_NUMBERS];
    const int count = node ? ff_remap_read_numbers(values, node->key, NULL, node, keys->logctx) : 0;

    if (!node || count < 0)
        return count;
    if (count != 1)
        return REMAP_REFUSE(keys, "%s must be one number, with a point as its decimal mark.\n", node->key);
    *value = values[0];
    return 1;
}

int ff_remap_is_true(const RemapNode *node)
{
    return node && ff_remap_is_named(node->text, "1,true,yes,on");
}

int ff_remap_refuse_lack(const RemapKeys *keys, const char *what, enum RemapField field, const char *others)
{
    char found[512] = "";

    for (int i = 0; i < keys->count && strlen(found) < sizeof(found) - 64; i++)
        if (!i || keys->keys[i].node != keys->keys[i - 1].node)
            av_strlcatf(found, sizeof(found), "%s%.40s%s", i ? ", " : "", keys->keys[i].node->key,
                        ff_remap_is_null(keys->keys[i].node) ? " (null)" : "");

    av_log(keys->logctx, AV_LOG_ERROR, "The calibration has no %s.\n", what);
    av_log(keys->logctx, AV_LOG_ERROR, "Looked for a list under %s; or for %s. Case and underscores do not matter.\n",
           ff_remap_field_names(keys->layout, field), others);
    return REMAP_REFUSE(keys, "Found %s%s%s.\n", *found ? "the keys " : "no keys", found,
                        strlen(found) < sizeof(found) - 64 ? "" : " and more");
}

int ff_remap_has_unused_key(const RemapKeys *keys, enum RemapField field)
{
    for (const RemapKey *key = keys->keys; key < keys->keys + keys->count; key++)
        if (!key->is_used && ff_remap_key_matches(key, ff_remap_field_names(keys->layout, field), REMAP_KEY_SINGLE | REMAP_KEY_LIST) &&
            is_set(key))
            return 1;
    return 0;
}

void ff_remap_warn_of_unused_keys(const RemapKeys *keys)
{
    int nb_warnings = 0;

    for (const RemapKey *key = keys->keys; key < keys->keys + keys->count && nb_warnings < 8; key++) {
        /* What is shared and tells of distortion is another camera's. */
        const int is_elsewhere = key->is_shared && strstr(key->plain, "distort");

        if (key->is_used || is_elsewhere || (key->count < 0 && ff_remap_is_group(key->node->key)) || !is_set(key) ||
            !ff_remap_match_names(key->plain, ff_remap_field_names(keys->layout, REMAP_FIELD_SUSPECT)) ||
             ff_remap_match_names(key->plain, ff_remap_field_names(keys->layout, REMAP_FIELD_HARMLESS)))
            continue;
        av_log(keys->logctx, AV_LOG_WARNING, "The calibration's %s is not applied, since its meaning is not known. "
               "If it changes the geometry, give that with the filter's options.\n", key->node->key);
        nb_warnings++;
    }
}
