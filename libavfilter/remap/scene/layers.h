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
 * Keep a plan that is mixed up to date with the view and with the sources' frames.
 */

#ifndef AVFILTER_REMAP_SCENE_LAYERS_H
#define AVFILTER_REMAP_SCENE_LAYERS_H

#include "libavfilter/remap/filter/filter.h"

/**
 * Whether a plan whose maps are laid out is to be deferred.
 *
 * @param is_changing its maps will not last
 */
int ff_remap_defers(const RemapContext *s, int is_changing);

/**
 * @param inputs     a frame for each source, or NULL for one that has none now
 * @param is_resized the updater's parts have been placed anew
 * @param is_changed so has its view or its siting
 * @param is_moving  the view is likely to change again
 * @return 1 if the plan has been compiled anew, 0 if not, or an error
 */
int ff_remap_update_layers(AVFilterContext *ctx, AVFrame *const *inputs, int is_resized,
                           int is_changed, int is_moving);

#endif /* AVFILTER_REMAP_SCENE_LAYERS_H */
