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
 * Compare a key with names, whatever its case and punctuation.
 *
 * A list of names is one string, with commas between them. In a name, * stands for any text.
 */

#ifndef AVFILTER_REMAP_FILES_NAMES_H
#define AVFILTER_REMAP_FILES_NAMES_H

#define REMAP_KEY_SIZE 48

/** Keep only a key's letters, in lower case, and its digits. It is empty if they do not fit. */
void ff_remap_plain_key(char plain[REMAP_KEY_SIZE], const char *key);

/** @return the place of the first name that matches a plain key, from 1, or 0 */
int ff_remap_match_names(const char *plain, const char *names);

/** The same for a key or a value as it is written, or NULL. */
int ff_remap_is_named(const char *text, const char *names);

#endif /* AVFILTER_REMAP_FILES_NAMES_H */
