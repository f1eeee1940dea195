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
 * Find from the options what the source is: pictures for maps, or the cameras of a rig.
 */

#ifndef AVFILTER_REMAP_SCENE_SCENE_H
#define AVFILTER_REMAP_SCENE_SCENE_H

#include "libavfilter/remap/filter/filter.h"

/** Whether the options name a projection, a rig, or a way to frame the output other than a calibration's own. */
int ff_remap_has_projections(const RemapOptions *options);

/** Read any files, and set the context's numbers of inputs, its cameras, its rig and the plan's layers. */
int ff_remap_read_scene(AVFilterContext *ctx);

/** The size of the pictures that the cameras of an input take. With the option inverse, those are the output. */
static inline const int *ff_remap_camera_size(const RemapContext *s, int input)
{
    return s->options.inverse ? s->output_size : s->updater.sizes[input];
}

/** If the calibration has several modes, go on with the one for the camera's pictures of this size. */
int ff_remap_choose_mode(AVFilterContext *ctx, const int size[2]);

/** Set the updater's parts, for the sizes that it has. */
int ff_remap_place_cameras(AVFilterContext *ctx);

/** Start the viewfinder of one part, for the updater's view. @return as ff_remap_viewfinder_init() */
int ff_remap_aim_part(RemapViewfinder *viewfinder, const RemapContext *s, int index, const RemapGeometry *geometry);

#endif /* AVFILTER_REMAP_SCENE_SCENE_H */
