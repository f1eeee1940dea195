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
 * Which formats the output can be converted to, and the formulas that do it. See convert.h.
 */

#ifndef AVFILTER_REMAP_FILTER_COLOR_H
#define AVFILTER_REMAP_FILTER_COLOR_H

#include "filter.h"

/** Check the options out_format, mean and std, and read the last two. */
int ff_remap_init_color(AVFilterContext *ctx);

/** With out_format, keep the output's colors apart from the sources'. Its pixel format is left to the filter. */
int ff_remap_query_color(const AVFilterContext *ctx, AVFilterFormatsConfig **cfg_out);

/** Set the plan's formats, and the subsampling of the updater's geometry. @param format of the source */
int ff_remap_config_color(AVFilterContext *ctx, enum AVPixelFormat format);

/** The siting of whichever of the source and the output has subsampled chroma. */
enum AVChromaLocation ff_remap_find_siting(const RemapContext *s, const AVFrame *in);

/** Set the plan's fill color, levels and formulas for a frame, and tag the output. */
int ff_remap_update_color(AVFilterContext *ctx, AVFrame *out, const AVFrame *in);

#endif /* AVFILTER_REMAP_FILTER_COLOR_H */
