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
 * Read which picture a calibration is for: its size, its origin, and the part that the video shows.
 */

#ifndef AVFILTER_REMAP_FILES_PICTURE_H
#define AVFILTER_REMAP_FILES_PICTURE_H

#include "keys.h"

/**
 * Read two numbers from a list, from a mapping with a width and a height or an x and a y, or
 * from a text such as 640x480.
 *
 * @return 0 if the node is something else
 */
int ff_remap_read_pair(double pair[2], const RemapNode *node);

/** Whether a picture can have that width and height. */
int ff_remap_is_size(const double size[2]);

/** Set the lens's size, if the keys have one. Its camera matrix tells which of them is meant. */
int ff_remap_read_size(RemapLens *lens, RemapKeys *keys);

/** Move a matrix's principal point from the layout's origin to ours. */
int ff_remap_move_origin(double matrix[9], const RemapLens *lens, RemapKeys *keys);

/** Apply what is done to the calibrated picture before it becomes the video. */
int ff_remap_read_changes(RemapLens *lens, RemapKeys *keys);

#endif /* AVFILTER_REMAP_FILES_PICTURE_H */
