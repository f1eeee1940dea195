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
 * Find where a document's cameras are, and pick one.
 */

#ifndef AVFILTER_REMAP_FILES_SEARCH_H
#define AVFILTER_REMAP_FILES_SEARCH_H

#include "names.h"

#define REMAP_MAX_ENTRIES     64
#define REMAP_MAX_ENTRY_DEPTH 8

/**
 * Where one camera's keys are. It has a mapping of its own, or it shares one with others and
 * marks its keys with an affix: a prefix or a suffix, as in left_mtx or K1.
 */
typedef struct RemapEntry {
    const RemapNode *path[REMAP_MAX_ENTRY_DEPTH];   ///< from the root to that mapping
    int depth;                  ///< the mapping's index in the path
    int item;                   ///< its place in the list that it is in, or 0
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

/** @return NULL if no camera has that number */
const RemapEntry *ff_remap_numbered_entry(const RemapEntries *found, int number);

/**
 * @param choice a number or a name; NULL is as "0"
 * @return NULL, after saying what there is to choose from, if there is no such camera
 */
const RemapEntry *ff_remap_pick_entry(const RemapEntries *found, const char *choice, void *logctx);

/**
 * Take an entry's affix off a plain key.
 *
 * @return 0 if the key does not have it
 */
int ff_remap_strip_affix(char plain[REMAP_KEY_SIZE], const RemapEntry *entry);

#endif /* AVFILTER_REMAP_FILES_SEARCH_H */
