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
 * Read a YAML, JSON or XML file into one kind of tree, and find names and numbers in that.
 */

#ifndef AVFILTER_REMAP_FILES_DOCUMENT_H
#define AVFILTER_REMAP_FILES_DOCUMENT_H

#include <stddef.h>

#include "names.h"
#include "numbers.h"

/** Aliases share children, so a walk of the whole tree may take very long. */
typedef struct RemapNode {
    const char *key;                ///< NULL in a list
    const char *text;               ///< NULL unless it is a scalar
    struct RemapNode *child, *next;
} RemapNode;

/** Starts zeroed, and must be freed even after a failure. */
typedef struct RemapDocument {
    RemapNode *root;
    const char *kind;   ///< what messages call the file
    void *logctx;
    int nb_items, error;

    /* The memory that the nodes and their strings are cut from. */
    char **blocks;
    int nb_blocks;
    char *unused;
    size_t unused_size;
} RemapDocument;

int ff_remap_document_read(RemapDocument *doc, const char *path, const char *kind, void *logctx);
void ff_remap_document_free(RemapDocument *doc);

/** Whether a node says that there is no value. */
int ff_remap_is_null(const RemapNode *node);

/** Find the first child of a mapping that has one of the names, and a value. */
const RemapNode *ff_remap_find_child(const RemapNode *parent, const char *names);

/**
 * Read a number, a list or a matrix. A node that is NULL has no numbers.
 *
 * @return as ff_remap_parse_numbers()
 */
int ff_remap_read_numbers(double values[REMAP_MAX_NUMBERS], const char *name,
                          const RemapNode *node, void *logctx);

/** Read a rotation that is a 3x3 matrix or a vector of 3. */
int ff_remap_read_rotation(double matrix[9], const char *name, const RemapNode *node, void *logctx);

/**
 * Count a node's values, whether or not they are numbers.
 *
 * @return their number if it is small, REMAP_MAX_NUMBERS + 1 for a long list, or -1 if the node
 *         is or holds a mapping that is no matrix
 */
int ff_remap_count_values(const RemapNode *node);

#endif /* AVFILTER_REMAP_FILES_DOCUMENT_H */
