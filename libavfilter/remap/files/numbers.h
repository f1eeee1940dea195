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
 * Read a number, a list or a matrix, as an option or a document has it.
 */

#ifndef AVFILTER_REMAP_FILES_NUMBERS_H
#define AVFILTER_REMAP_FILES_NUMBERS_H

#include "document.h"

#define REMAP_MAX_NUMBERS 16

/**
 * Read them from a text or else from a node.
 *
 * @param name for messages
 * @return how many numbers there are, or an error
 */
int ff_remap_read_numbers(double values[REMAP_MAX_NUMBERS], const char *name, const char *text,
                          const RemapNode *node, void *logctx);

/** The same from a node, with no message if it has something else. */
int ff_remap_try_numbers(double values[REMAP_MAX_NUMBERS], const RemapNode *node);

/**
 * Count a node's values, whether or not they are numbers.
 *
 * @return their number if it is small, REMAP_MAX_NUMBERS + 1 for a long list, or -1 if the node is
 *         or holds a mapping that is no matrix
 */
int ff_remap_count_values(const RemapNode *node);

#endif /* AVFILTER_REMAP_FILES_NUMBERS_H */
