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
 * Read a YAML, JSON or XML file into one kind of tree.
 */

#ifndef AVFILTER_REMAP_FILES_DOCUMENT_H
#define AVFILTER_REMAP_FILES_DOCUMENT_H

#include <stddef.h>
#include <stdint.h>

#define REMAP_DOCUMENT_MAX_SIZE    (4 << 20)
#define REMAP_DOCUMENT_MAX_DEPTH   32
#define REMAP_DOCUMENT_MAX_ALIASES 64
/** Keys, values, lists and anchors together. Numbers as OpenCV writes them fill the size first. */
#define REMAP_DOCUMENT_MAX_ITEMS   500000

/** Aliases share children, so a walk of the whole tree may take very long. */
typedef struct RemapNode {
    const char *key;                ///< NULL in a list
    const char *text;               ///< NULL unless it is a scalar
    struct RemapNode *child, *next;
} RemapNode;

/** Starts zeroed, and must be freed even after a failure. */
typedef struct RemapDocument {
    RemapNode *root;
    int nb_items;

    /* The memory that the nodes and their strings are cut from. */
    char **blocks;
    int nb_blocks;
    char *unused;
    size_t unused_size;
} RemapDocument;

int ff_remap_document_read(RemapDocument *doc, const char *path, void *logctx);
int ff_remap_document_parse(RemapDocument *doc, const uint8_t *data, size_t size, void *logctx);
void ff_remap_document_free(RemapDocument *doc);

#endif /* AVFILTER_REMAP_FILES_DOCUMENT_H */
