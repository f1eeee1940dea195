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
 * Tell in side data and metadata which rays the output's pixels show.
 */

#ifndef AVFILTER_REMAP_FILTER_TAGS_H
#define AVFILTER_REMAP_FILTER_TAGS_H

#include "libavfilter/remap/scene/scene.h"
#include "libavfilter/remap/scene/steering.h"

/** Add a spherical mapping, if one describes the output. */
int ff_remap_tag_projection(AVFrameSideData ***side_data, int *count, const RemapScene *scene,
                            const RemapSteering *steering);

/** Set the matrices of the view, and remove those that an earlier filter has set. */
int ff_remap_tag_camera(AVFrame *out, const RemapScene *scene);

#endif /* AVFILTER_REMAP_FILTER_TAGS_H */
