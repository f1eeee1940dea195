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
 * Which pixel formats go into the remap filters.
 */

#ifndef AVFILTER_REMAP_FILTER_FORMAT_H
#define AVFILTER_REMAP_FILTER_FORMAT_H

#include "libavutil/pixdesc.h"

#include "filter.h"

/** Whether pictures in a format can be sampled as they are. */
int ff_remap_is_sampled(const AVPixFmtDescriptor *desc);

/** The formats that are sampled as yuv422p, up to AV_PIX_FMT_NONE. */
extern const enum AVPixelFormat ff_remap_packed_formats[];

/**
 * Set the formats of the map inputs, so that no conversion damages their values,
 * and RemapContext.is_legacy. The filter needs FF_FILTER_FLAG_QUERY_LAST.
 *
 * @param to_gray whether the picture is to be gray, whatever it comes in
 */
int ff_remap_query_maps(const AVFilterContext *ctx, AVFilterFormatsConfig **cfg_in, int to_gray);

/** Fail, saying why, unless the maps' values can be read exactly. */
int ff_remap_check_map_formats(AVFilterContext *ctx);

/** The format of a map input's samples, wherever they are. */
enum AVPixelFormat ff_remap_map_format(AVFilterLink *link);

/** The width (0) or height (1) of a link's frames, once their cropping is applied. */
int ff_remap_link_size(AVFilterLink *link, int axis);

/** @param format of its samples */
int ff_remap_apply_cropping(AVFilterContext *ctx, AVFrame *frame, enum AVPixelFormat format);

#endif /* AVFILTER_REMAP_FILTER_FORMAT_H */
