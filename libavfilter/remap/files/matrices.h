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
 * Read a camera's matrices.
 */

#ifndef AVFILTER_REMAP_FILES_MATRICES_H
#define AVFILTER_REMAP_FILES_MATRICES_H

#include "distortion.h"

/**
 * Read a camera matrix from the keys, as it stands there.
 *
 * @param given gets any coefficients that are listed with it
 */
int ff_remap_read_camera_matrix(double matrix[9], RemapKeys *keys, RemapGivenDistortion *given);

/**
 * Read 3x3, the left of 3x4, or fx, fy, cx and cy, from a text or else from a node.
 *
 * @param name of the option with the text
 * @return 1, 0 if there is neither or all are 0, or an error
 */
int ff_remap_read_matrix(double matrix[9], const char *name, const char *text, const RemapNode *node, void *logctx);

/** The keys of the rectification and the projection, each of which may be NULL. */
typedef struct RemapViewKeys {
    const RemapNode *rectification, *projection;
} RemapViewKeys;

RemapViewKeys ff_remap_find_view_keys(RemapKeys *keys);

#endif /* AVFILTER_REMAP_FILES_MATRICES_H */
