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
 * Find from the options what the output is: its projection, its size, and what it shows.
 */

#ifndef AVFILTER_REMAP_SCENE_FRAMING_H
#define AVFILTER_REMAP_SCENE_FRAMING_H

#include "libavfilter/remap/filter/filter.h"

/** Fail, saying why, unless the options of the view go with each other and with the source. */
int ff_remap_check_view(AVFilterContext *ctx);

/** With the option inverse, set the output's size. It has to be known before the camera is placed. */
void ff_remap_size_inverse(RemapContext *s);

/** Set the context's canvas, whose size is the output's. The cameras must have been placed. */
int ff_remap_frame_output(AVFilterContext *ctx);

/** Whether the output has the source's pixel aspect ratio, and not square pixels. */
int ff_remap_keeps_aspect(const RemapContext *s);

/** Replace the side data that says where things are in the picture by what is true of the output. */
int ff_remap_describe_output(const RemapContext *s, AVFrameSideData ***side_data, int *count);

#endif /* AVFILTER_REMAP_SCENE_FRAMING_H */
