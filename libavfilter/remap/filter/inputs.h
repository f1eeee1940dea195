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
 * Match the frames of the inputs by their timestamps.
 *
 * The first inputs are the sources, of which only a rig has more than one. Any maps follow.
 * One source is the clock: each of its frames makes one of the output. That is the first
 * that has started, has not ended and is not overdue.
 */

#ifndef AVFILTER_REMAP_FILTER_INPUTS_H
#define AVFILTER_REMAP_FILTER_INPUTS_H

#include "filter.h"

/** Add the pads that follow the first source's. */
int ff_remap_add_inputs(AVFilterContext *ctx);

int ff_remap_init_framesync(AVFilterContext *ctx, int (*on_event)(FFFrameSync *fs));

/** Tell framesync which sources not to wait for. Call it before that is activated. */
void ff_remap_excuse_sources(AVFilterContext *ctx);

/** Whether a source has a frame that is yet to be used. */
int ff_remap_has_queued_source(AVFilterContext *ctx);

/** During an event, the index of the source whose frame has caused it. */
int ff_remap_find_clock(const RemapContext *s);

/** During an event, whether its frame is one that the others have gone on without. */
int ff_remap_is_stale(RemapContext *s, int clock);

#endif /* AVFILTER_REMAP_FILTER_INPUTS_H */
