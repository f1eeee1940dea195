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
 * Write the positions that the filter would sample, in place of the picture.
 */

#ifndef AVFILTER_REMAP_SCENE_EXPORT_H
#define AVFILTER_REMAP_SCENE_EXPORT_H

#include "libavfilter/remap/filter/filter.h"

/** Set the options that an export implies. It must come before ff_remap_init(). */
int ff_remap_init_export(AVFilterContext *ctx);

/** Check the options against the cameras that ff_remap_init() has read. */
int ff_remap_check_export(AVFilterContext *ctx);

/** As RemapContext.render. */
int ff_remap_export(AVFilterContext *ctx, AVFrame *out, AVFrame *const *inputs);

#endif /* AVFILTER_REMAP_SCENE_EXPORT_H */
