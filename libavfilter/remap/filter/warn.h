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
 * Warn of input that is valid, but unlikely to give the picture that was meant.
 * Each warning is given once.
 */

#ifndef AVFILTER_REMAP_FILTER_WARN_H
#define AVFILTER_REMAP_FILTER_WARN_H

#include "filter.h"

void ff_remap_warn_of_sizes(AVFilterContext *ctx);

/** For maps that have been converted on their way here, though nobody asked for it. */
void ff_remap_warn_of_conversions(AVFilterContext *ctx);

void ff_remap_warn_of_frame(AVFilterContext *ctx, const AVFrame *in);

/** @param inputs as for RemapContext.render */
void ff_remap_warn_of_siting(AVFilterContext *ctx, AVFrame *const *inputs, const AVFrame *clock);

/** For a source whose frame has another size than the one before. */
void ff_remap_warn_of_new_size(AVFilterContext *ctx, int input, const AVFrame *frame);

/** @param time of a frame, in seconds */
void ff_remap_warn_of_time(AVFilterContext *ctx, double time);

/**
 * For a map that has just been compiled.
 *
 * @param framed what ff_remap_viewfinder_init() returned, or 1
 */
void ff_remap_warn_of_map(AVFilterContext *ctx, int framed);

/** For a map input that turns out to have more than one frame. */
void ff_remap_warn_of_sequence(AVFilterContext *ctx, AVFilterLink *map);

/** For a source that the others go on without. */
void ff_remap_warn_of_delay(AVFilterContext *ctx, int input);

#endif /* AVFILTER_REMAP_FILTER_WARN_H */
