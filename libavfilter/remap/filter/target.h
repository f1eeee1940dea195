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
 * Take the frames to render into from the last input. They are called targets.
 */

#ifndef AVFILTER_REMAP_FILTER_TARGET_H
#define AVFILTER_REMAP_FILTER_TARGET_H

#include "libavfilter/avfilter.h"
#include "libavfilter/remap/scene/job.h"

static inline AVFilterLink *remap_target_link(const AVFilterContext *ctx)
{
    return ctx->inputs[ctx->nb_inputs - 1];
}

/** Add that input, after all others. */
int ff_remap_add_target(AVFilterContext *ctx);

/** @param formats of the output */
int ff_remap_query_target(const AVFilterContext *ctx, AVFilterFormatsConfig **cfg_in,
                          AVFilterFormats *formats);

/** Whether activating has to go through ff_remap_await_target(), and go no further. */
int ff_remap_lacks_target(AVFilterContext *ctx);

int ff_remap_await_target(AVFilterContext *ctx);

/** Take the next one, which must be writable. The caller is to check its size and its format. */
int ff_remap_take_target(AVFilterContext *ctx, AVFrame **out);

#endif /* AVFILTER_REMAP_FILTER_TARGET_H */
