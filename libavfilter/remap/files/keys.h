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
 * Find where a document's cameras are, gather the keys that concern one, and look among those.
 */

#ifndef AVFILTER_REMAP_FILES_KEYS_H
#define AVFILTER_REMAP_FILES_KEYS_H

#include "conventions.h"
#include "document.h"

#define REMAP_MAX_ENTRIES     64
#define REMAP_MAX_ENTRY_DEPTH 8
#define REMAP_MAX_KEYS        4096

/**
 * Where one camera's keys are. It has a mapping of its own, or it shares one with others and
 * marks its keys with an affix: a prefix or a suffix, as in left_mtx or K1.
 */
typedef struct RemapEntry {
    const RemapNode *path[REMAP_MAX_ENTRY_DEPTH];   ///< from the root to that mapping
    int depth;                  ///< the mapping's index in the path
    char affix[REMAP_KEY_SIZE]; ///< as a plain key
    int is_prefix;

    char name[REMAP_KEY_SIZE];
    int number;                 ///< that the option camera picks it by, or -1
} RemapEntry;

typedef struct RemapEntries {
    RemapEntry entries[REMAP_MAX_ENTRIES];
    int count;
} RemapEntries;

/** Find the cameras. If there are none, the root is given as the only one. */
void ff_remap_search_entries(RemapEntries *found, const RemapNode *root);

/** Find the camera that only says what both of a pair are rectified to, or NULL. */
const RemapEntry *ff_remap_rectified_entry(const RemapEntries *found);

/** @return NULL if no camera has that number */
const RemapEntry *ff_remap_numbered_entry(const RemapEntries *found, int number);

/** Find a camera by its number or its name, or else say which there are and return NULL. */
const RemapEntry *ff_remap_pick_entry(const RemapEntries *found, const char *choice, void *logctx);

/** Take an entry's affix off a plain key. @return 0 if the key does not have it */
int ff_remap_strip_affix(char plain[REMAP_KEY_SIZE], const RemapEntry *entry);

/** What a key is. Those who look for one say with the same flags which will do. */
enum RemapKeyFlags {
    REMAP_KEY_SINGLE  = 1 << 0, ///< one value, even if a decimal comma makes it two
    REMAP_KEY_LIST    = 1 << 1,
    REMAP_KEY_MAPPING = 1 << 2,
    REMAP_KEY_ANY     = REMAP_KEY_SINGLE | REMAP_KEY_LIST | REMAP_KEY_MAPPING,
    /** It stands beside or above the camera's own. It is found only if that is allowed. */
    REMAP_KEY_SHARED  = 1 << 3,
    REMAP_KEY_ALL     = REMAP_KEY_ANY | REMAP_KEY_SHARED,
    /* If one of these is asked for, the key must have it. */
    REMAP_KEY_SET     = 1 << 4, ///< to something else than what leaves the picture as it is
    REMAP_KEY_UNUSED  = 1 << 5,
    /* These cannot be asked for. */
    REMAP_KEY_ADOPTED = 1 << 6, ///< its affix is another spelling of the camera's
    REMAP_KEY_STRAY   = 1 << 7, ///< it has a known name, and an affix that is no camera's
};

typedef struct RemapKey {
    char plain[REMAP_KEY_SIZE]; ///< with no affix, if it is the camera's own
    const RemapNode *node;
    int count;                  ///< as ff_remap_count_values() returns it
    int flags;
} RemapKey;

typedef struct RemapKeys {
    RemapKey keys[REMAP_MAX_KEYS];      ///< the nearest first
    int count;
    RemapEntry entry;
    const RemapEntries *found;          ///< all cameras of its file
    const RemapKeyLayout *layout;
    const char *names[REMAP_NB_FIELDS]; ///< the layout's, or else the usual ones
    void *logctx;
    int error;                          ///< set if ff_remap_read_single() fails
} RemapKeys;

int ff_remap_gather_keys(RemapKeys *keys, const RemapEntry *entry, const RemapEntries *found,
                         void *logctx);

/** @return the place of the first of the names that a key has, from 1, or 0 if it will not do */
int ff_remap_key_matches(const RemapKey *key, const char *names, int flags);

/** Find the nearest key that has one of the names, or NULL. */
const RemapNode *ff_remap_find_key(const RemapKeys *keys, const char *names, int flags);

/** The same among those that are not the camera's own. */
const RemapNode *ff_remap_find_shared_key(const RemapKeys *keys, const char *names);

/** Find the key that has the earliest of the names, or NULL, and mark all that have one as used. */
const RemapNode *ff_remap_take_key(RemapKeys *keys, const char *names, int flags);

/** The same with the names of a field. */
const RemapNode *ff_remap_take_field(RemapKeys *keys, enum RemapField field, int flags);

/** @return the node's one number, or the fallback if there is no node or it has something else */
double ff_remap_read_single(RemapKeys *keys, const RemapNode *node, double fallback);

int ff_remap_is_true(const RemapNode *node);

/** Say what is missing, what has been looked for, and which keys there are. @return an error */
int ff_remap_refuse_lack(const RemapKeys *keys, const char *what, enum RemapField field,
                         const char *others);

/** Warn of the keys that have not been used, and might change the geometry. */
void ff_remap_warn_of_unused_keys(const RemapKeys *keys);

#endif /* AVFILTER_REMAP_FILES_KEYS_H */
