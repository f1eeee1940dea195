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
 * Which pixel formats go into the remap filters, and what their inputs have turned out to be.
 */

#ifndef AVFILTER_REMAP_FILTER_FORMATS_H
#define AVFILTER_REMAP_FILTER_FORMATS_H

#include "libavutil/pixdesc.h"

#include "libavfilter/avfilter.h"
#include "libavfilter/remap/scene/scene.h"

/** Whether pictures in a format can be sampled as they are. */
int ff_remap_is_sampled(const AVPixFmtDescriptor *desc);

/** Set the lists of the map inputs, so that no conversion damages their values. */
int ff_remap_query_maps(const AVFilterContext *ctx, AVFilterFormatsConfig **cfg_in,
                        const RemapJob *job, const RemapEngine *engine);

/** Set the lists of the sources, and those of the output. @param formats of the sources */
int ff_remap_query_pictures(AVFilterFormatsConfig **cfg_in, AVFilterFormatsConfig *cfg_out,
                            const RemapJob *job, AVFilterFormats *formats);

/** @return whether some sources are gray and others not, or AVERROR(EAGAIN) until that is known */
int ff_remap_mixes_gray_and_color(const AVFilterContext *ctx, const RemapJob *job);

/** The format of a link's samples, wherever they are. */
enum AVPixelFormat ff_remap_link_format(AVFilterLink *link);

/** The width (0) or height (1) of a link's frames, once their cropping is applied. */
int ff_remap_link_size(AVFilterLink *link, int axis);

/** Set all that follows can_defer. Fail, saying why, unless any maps can be read exactly. */
int ff_remap_describe_inputs(RemapSceneParams *params, AVFilterContext *ctx, const RemapJob *job);

#endif /* AVFILTER_REMAP_FILTER_FORMATS_H */
