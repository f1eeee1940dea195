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
 * Keep the plan up to date with the maps, the view and the source.
 */

#ifndef AVFILTER_REMAP_SCENE_UPDATE_H
#define AVFILTER_REMAP_SCENE_UPDATE_H

#include "libavfilter/remap/filter/filter.h"

/** Whether there are two maps, of whole numbers below 65536. */
int ff_remap_has_integer_maps(const AVFilterContext *ctx);

/**
 * Compile the plan anew, if anything that it depends on has changed for this frame.
 *
 * @param inputs as for RemapContext.render
 * @param clock  the one of them whose siting counts
 */
int ff_remap_update_plan(AVFilterContext *ctx, AVFrame *const *inputs, const AVFrame *clock);

#endif /* AVFILTER_REMAP_SCENE_UPDATE_H */
