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
 * Match the keys of a document with names, regardless of case and punctuation.
 *
 * A list of names is one string, with commas between them. In a name, * stands for any text.
 */

#ifndef AVFILTER_REMAP_FILES_NAMES_H
#define AVFILTER_REMAP_FILES_NAMES_H

#include "document.h"

#define REMAP_KEY_SIZE 48

/** Make a plain key: keep only the letters, in lower case, and the digits. It is empty if it does not fit. */
void ff_remap_plain_key(char plain[REMAP_KEY_SIZE], const char *key);

/** @return the place of the first name that matches a plain key, from 1, or 0 */
int ff_remap_match_names(const char *plain, const char *names);

/** The same for a key or a value as it is written, or NULL. */
int ff_remap_is_named(const char *text, const char *names);

/** Whether a node says that there is no value. */
int ff_remap_is_null(const RemapNode *node);

/** Find the first child of a mapping that has one of the names, and a value. */
const RemapNode *ff_remap_find_child(const RemapNode *parent, const char *names);

#endif /* AVFILTER_REMAP_FILES_NAMES_H */
