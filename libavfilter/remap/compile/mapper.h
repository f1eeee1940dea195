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
 * Turn each kind of map into source positions in pixels.
 */

#ifndef AVFILTER_REMAP_COMPILE_MAPPER_H
#define AVFILTER_REMAP_COMPILE_MAPPER_H

#include "libavutil/frame.h"

#include "libavfilter/remap/plan/channel.h"

/** Gives the source position of each output pixel. */
typedef struct RemapMapper {
    /** Get the positions of up to REMAP_BATCH_W output pixels, from (x0, y) on. */
    void (*get_row)(const struct RemapMapper *mapper, float *xs, float *ys, int x0, int y,
                    int count);
    const void *opaque;         ///< for get_row()
    int size[2];                ///< of the output

    /* For ff_remap_read_maps(). */
    int kind;                   ///< enum RemapMapKind
    /**
     * For x and y, which in an ST map are the same. Stretched if not of that size.
     * Their samples take up whole bytes, in either order.
     */
    const AVFrame *frames[2];
    int src_size[2];
    int is_changing;            ///< the map will not last, so speed matters more than size
} RemapMapper;

/** The get_row() of a mapper that has frames. */
void ff_remap_read_maps(const RemapMapper *mapper, float *xs, float *ys, int x0, int y, int count);

/** Describe the map of x (0) or y (1). */
RemapChannel ff_remap_mapper_channel(const RemapMapper *mapper, int c);

/** Whether the red, green and blue of a map are the same. True of a gray one. */
int ff_remap_mapper_is_gray(const AVFrame *frame);

/** Get a row of the map of x (0) or y (1) if both are gray16 coordinates, or else NULL. */
const uint16_t *ff_remap_mapper_whole_row(const RemapMapper *mapper, int c, int y);

#endif /* AVFILTER_REMAP_COMPILE_MAPPER_H */
