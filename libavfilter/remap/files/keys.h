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
 * Gather the keys that concern one camera, and look fields up among them.
 */

#ifndef AVFILTER_REMAP_FILES_KEYS_H
#define AVFILTER_REMAP_FILES_KEYS_H

#include "libavutil/error.h"
#include "libavutil/log.h"

#include "conventions.h"
#include "numbers.h"
#include "search.h"

#define REMAP_MAX_KEYS 4096

typedef struct RemapKey {
    char plain[REMAP_KEY_SIZE];     ///< with no affix, if it is the camera's own
    const RemapNode *node;
    int count;      ///< as ff_remap_count_values() returns it
    int is_shared;  ///< it stands beside or above the camera's own, and may hold for others too
    int is_used;
} RemapKey;

typedef struct RemapKeys {
    RemapKey keys[REMAP_MAX_KEYS];  ///< the nearest first
    int count;
    const RemapEntry *entry;
    const RemapKeyLayout *layout;
    void *logctx;
} RemapKeys;

/** Flags that say which keys to look at. */
enum RemapKeyKind {
    REMAP_KEY_SINGLE  = 1 << 0,     ///< one value, even if a decimal comma makes it two
    REMAP_KEY_LIST    = 1 << 1,
    REMAP_KEY_MAPPING = 1 << 2,
    REMAP_KEY_ANY     = REMAP_KEY_SINGLE | REMAP_KEY_LIST | REMAP_KEY_MAPPING,
    REMAP_KEY_SHARED  = 1 << 3,     ///< as well as the camera's own
};

#define REMAP_REFUSE(keys, ...) (av_log((keys)->logctx, AV_LOG_ERROR, __VA_ARGS__), AVERROR_INVALIDDATA)

/** @param keys set to what av_free() frees, even on failure */
int ff_remap_gather_keys(RemapKeys **keys, const RemapEntry *entry, void *logctx);

/** @return the place of the first of the names that a key has, from 1, or 0 if it has none or is of another kind */
int ff_remap_key_matches(const RemapKey *key, const char *names, int kinds);

/** Find the key that has the earliest of the names, or NULL, and mark all that have one as used. */
const RemapNode *ff_remap_take_key(RemapKeys *keys, const char *names, int kinds);

/** The same with the names that the layout has for a field. */
const RemapNode *ff_remap_take_field(RemapKeys *keys, enum RemapField field, int kinds);

/**
 * Read one number, and leave the value as it is if there is no node.
 *
 * @return 1, 0 if there is no node, or an error
 */
int ff_remap_read_single(double *value, const RemapKeys *keys, const RemapNode *node);

int ff_remap_is_true(const RemapNode *node);

/** Say that something is missing, what has been looked for, and which keys there are. @return an error */
int ff_remap_refuse_lack(const RemapKeys *keys, const char *what, enum RemapField field, const char *others);

/** Whether one of the camera's own keys for a field has a value, and has not been used. */
int ff_remap_has_unused_key(const RemapKeys *keys, enum RemapField field);

/** Warn of the keys that have not been used, and might change the geometry. */
void ff_remap_warn_of_unused_keys(const RemapKeys *keys);

#endif /* AVFILTER_REMAP_FILES_KEYS_H */
