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
 * Tell what a key stands for and whose it is, however its prefix and its suffix are spelled.
 */

#ifndef AVFILTER_REMAP_FILES_AFFIXES_H
#define AVFILTER_REMAP_FILES_AFFIXES_H

#include <string.h>

#include "keys.h"

typedef struct RemapKeyParts {
    char name[REMAP_KEY_SIZE];  ///< a known one, as a plain key
    char owner[REMAP_KEY_SIZE]; ///< see ff_remap_find_owner()
    enum RemapField field;      ///< REMAP_NB_FIELDS for the letters R, P and T
} RemapKeyParts;

static inline int remap_is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

/** Keep what tells cameras apart: left of cam_l, 1 of Camera01, and nothing of camera. */
void ff_remap_find_owner(char owner[REMAP_KEY_SIZE], const char *affix);

/** @return whether some of the key's words are a name that is known for such a value */
int ff_remap_split_key(RemapKeyParts *parts, const RemapNode *node);

/** Whether the owner is that camera, by its affix or else by the name of its mapping. */
int ff_remap_is_owner(const RemapEntry *entry, const char *owner);

/**
 * Give a key of the camera's mapping its known name if it is the camera's, or mark it as a stray.
 *
 * @return whether it is the camera's by an affix that the entry does not have
 */
int ff_remap_adopt_key(RemapKey *key, const RemapEntry *entry, const RemapEntries *found);

#endif /* AVFILTER_REMAP_FILES_AFFIXES_H */
