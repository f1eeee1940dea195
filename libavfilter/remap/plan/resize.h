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
 * A plain resize, for both C and CUDA. It needs no map, since it is separable.
 *
 * Each row of the source is weighed across, rounded and clipped. Those rows are then weighed down.
 * The order, the clipping and the weights are those of PIL, which most networks were trained with.
 *
 * Across and down are the source's directions. So where the picture is turned by a quarter, it is
 * transposed as it is stored. From left to right, the taps may go either way. They never go up.
 */

#ifndef AVFILTER_REMAP_PLAN_RESIZE_H
#define AVFILTER_REMAP_PLAN_RESIZE_H

#include "tile.h"

/** The weights of each pixel start at a multiple of this many. */
#define REMAP_RESIZE_ALIGN 4

/** How a grid is resized across or down. Its tables have an entry for each pixel. */
typedef struct RemapResizeAxis {
    int size;           ///< of the output
    int first, end;     ///< the picture's pixels in the output; any others show the fill color
    int nb_taps;        ///< of each pixel. All lie in the source.
    int advance;        ///< the most that the first tap goes on by, from one pixel to the next
    int stride;         ///< from the weights of one pixel to those of the next
    unsigned starts;    ///< where each pixel's first tap is listed, as an int, in bytes
    unsigned weights;   ///< likewise for the weights, as shorts with REMAP_WEIGHT_BITS
} RemapResizeAxis;

/** @param i a pixel of the output, from axis->first on */
REMAP_INLINE int remap_first_tap(const unsigned char *data, const RemapResizeAxis *axis, int i)
{
    return ((const int *)(data + axis->starts))[i - axis->first];
}

REMAP_INLINE const short *remap_tap_weights(const unsigned char *data, const RemapResizeAxis *axis,
                                            int i)
{
    return (const short *)(data + axis->weights) + (i - axis->first) * axis->stride;
}

/** What the result of remap_round_row() is clipped to. */
REMAP_INLINE int remap_row_max(int depth)
{
    return ((1 << depth) - 1) << remap_max(REMAP_WEIGHT_BITS - depth, 0);
}

#endif /* AVFILTER_REMAP_PLAN_RESIZE_H */
