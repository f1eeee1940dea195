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
 * What has happened to a source before it reaches the filter.
 */

#ifndef AVFILTER_REMAP_FILTER_HISTORY_H
#define AVFILTER_REMAP_FILTER_HISTORY_H

#include "libavfilter/avfilter.h"
#include "libavfilter/remap/scene/scene.h"

/** Find how each source has been turned, and what it was like in any earlier graph. */
void ff_remap_recall_sources(RemapSceneParams *params, AVFilterContext *ctx, const RemapJob *job);

/** Leave what the sources were first like in the option carry_over, for any later graph. */
int ff_remap_remember_sources(AVFilterContext *ctx, const RemapScene *scene);

#endif /* AVFILTER_REMAP_FILTER_HISTORY_H */
