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
 * The size of a source's picture, and which way up it is.
 */

#ifndef AVFILTER_REMAP_SCENE_SHAPE_H
#define AVFILTER_REMAP_SCENE_SHAPE_H

#include <math.h>

static inline int remap_is_about(double a, double b, double tolerance)
{
    return fabs(a / b - 1) <= tolerance;
}

/** Whether two pictures have one aspect ratio, but for the rounding of their sizes. */
static inline int remap_is_shaped(double aspect, double other)
{
    return remap_is_about(aspect, other, 0.005);
}

/** Takes x and y, from the middle of a picture, to those in that picture turned or flipped. */
typedef struct RemapTurn {
    int matrix[2][2];
} RemapTurn;

static inline int remap_turn_is_quarter(const RemapTurn *turn)
{
    return turn->matrix[0][1] != 0;
}

typedef struct RemapSourceShape {
    int size[2];
    double pixel_aspect;
    RemapTurn turn;     ///< from the other way up that a calibration may be for
    int is_autorotated; ///< the ffmpeg program has turned or flipped it, unasked
    int is_known;       ///< from a frame, and not only from a link
} RemapSourceShape;

#endif /* AVFILTER_REMAP_SCENE_SHAPE_H */
