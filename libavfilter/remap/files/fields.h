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
 * Read the parts of a lens from a camera's keys.
 */

#ifndef AVFILTER_REMAP_FILES_FIELDS_H
#define AVFILTER_REMAP_FILES_FIELDS_H

#include "keys.h"
#include "lens_options.h"

/** The keys of the rectification and the projection, each of which may be NULL. */
typedef struct RemapViewKeys {
    const RemapNode *rectification, *projection;
} RemapViewKeys;

RemapViewKeys ff_remap_find_view_keys(RemapKeys *keys);

/** Whether a node has a projection matrix that neither turns nor mirrors. */
int ff_remap_is_upright(const RemapNode *node);

/** Refuse a key that turns or skews the picture, or shapes its pixels, as the matrix does not. */
int ff_remap_check_camera_matrix(const RemapLens *lens, RemapKeys *keys);

/**
 * Read the camera matrix as it stands there, and any coefficients that Kalibr lists before it.
 *
 * @return how many of those there are, or an error
 */
int ff_remap_read_camera_matrix(RemapLens *lens, RemapKeys *keys);

/**
 * Set the lens's model, its coefficients and its known angle.
 *
 * @param nb_leading how many coefficients it has from the list of its camera matrix
 */
int ff_remap_read_distortion(RemapLens *lens, RemapKeys *keys, const RemapLensOptions *options,
                             int nb_leading);

/** @return whether a node is two numbers: a list, a mapping, or a text such as 640x480 */
int ff_remap_read_pair(double pair[2], const RemapNode *node);

/** Set the lens's size, if the keys have one. Its camera matrix tells which of them is meant. */
int ff_remap_read_size(RemapLens *lens, RemapKeys *keys);

/** Set the size of the picture that the projection leads to, if the keys have one. */
int ff_remap_read_view_size(RemapLens *lens, RemapKeys *keys);

/** Move the principal point from the layout's origin to ours, in the projection too. */
int ff_remap_move_origin(RemapLens *lens, RemapKeys *keys);

/** Apply what is done to the calibrated picture before it becomes the video. */
int ff_remap_read_changes(RemapLens *lens, RemapKeys *keys);

/** Refuse a stray that has a part of the geometry which no other key and no option gives. */
int ff_remap_refuse_strays(const RemapKeys *keys, const RemapLensOptions *options);

#endif /* AVFILTER_REMAP_FILES_FIELDS_H */
