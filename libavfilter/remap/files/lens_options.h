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
 * Make a lens from options. The readers of files check and finish theirs with the same steps.
 */

#ifndef AVFILTER_REMAP_FILES_LENS_OPTIONS_H
#define AVFILTER_REMAP_FILES_LENS_OPTIONS_H

#include "libavfilter/remap/geometry/lens.h"

/** Follows the name of a list that may be a pinhole's as well as a fisheye's. */
#define REMAP_AMBIGUOUS_MODEL "has four coefficients and no model is named, which is ambiguous. " \
                              "Give the option model=pinhole or model=fisheye.\n"

/** Each is 0 or NULL if it is not given. */
typedef struct RemapLensOptions {
    int model;      ///< enum RemapModel
    int size[2];
    const char *camera_matrix, *distortion, *rectification, *projection;
} RemapLensOptions;

int ff_remap_lens_from_options(RemapLens *lens, const RemapLensOptions *options, void *logctx);

/**
 * Make a matrix of 3x3 numbers, of the left of 3x4, or of fx, fy, cx and cy.
 *
 * @param name for messages
 * @return 1, 0 if all are 0, which leaves the matrix as it is, or an error
 */
int ff_remap_make_matrix(double matrix[9], const char *name, const double *values, int count,
                         void *logctx);

/** The same from an option's text. It returns 0 if that is NULL. */
int ff_remap_parse_matrix(double matrix[9], const char *name, const char *text, void *logctx);

/** Set the coefficients, if the lens's model takes that many. */
int ff_remap_set_coefficients(RemapLens *lens, const char *name, const double *values, int count,
                              void *logctx);

/**
 * Check the coefficients and the camera matrix, and give that matrix the scale of the middle of
 * the picture. The view is then the camera's own.
 */
int ff_remap_normalize_lens(RemapLens *lens, void *logctx);

/** Apply the options rectification and projection, prepare the lens, and log it. */
int ff_remap_finish_lens(RemapLens *lens, const RemapLensOptions *options, void *logctx);

#endif /* AVFILTER_REMAP_FILES_LENS_OPTIONS_H */
