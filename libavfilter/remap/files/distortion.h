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
 * Read a camera's lens model and its coefficients.
 */

#ifndef AVFILTER_REMAP_FILES_DISTORTION_H
#define AVFILTER_REMAP_FILES_DISTORTION_H

#include "keys.h"

/** What is known of a lens's distortion from elsewhere than the keys for it. */
typedef struct RemapGivenDistortion {
    enum RemapModel model;  ///< the option
    const char *text;       ///< the option with the coefficients, or NULL
    /** The coefficients that Kalibr lists before fx, fy, cx and cy. */
    double leading[2];
    int nb_leading;
} RemapGivenDistortion;

/** Set the lens's model, its coefficients and its known angle. */
int ff_remap_read_distortion(RemapLens *lens, RemapKeys *keys, const RemapGivenDistortion *given);

#endif /* AVFILTER_REMAP_FILES_DISTORTION_H */
