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
 * Fit a rig's own view, which frames what its cameras see, into the output.
 */

#ifndef AVFILTER_REMAP_SCENE_RIG_VIEW_H
#define AVFILTER_REMAP_SCENE_RIG_VIEW_H

#include "libavfilter/remap/geometry/view.h"

typedef struct RemapRigView {
    int is_used;
    RemapEdges edges;   ///< points of the view's chart
    enum RemapFit fit;
    int unit[2];        ///< a letterbox's edges lie at multiples of this many pixels
} RemapRigView;

static inline double remap_edges_length(const RemapEdges *edges, int axis)
{
    return edges->max[axis] - edges->min[axis];
}

/** Let a canvas that has one face show the view. */
void ff_remap_use_rig_view(RemapCanvas *canvas, const RemapRigView *view);

/** Find the pixels of a canvas that are not a bar of a letterbox. The view need not be used. */
RemapEdges ff_remap_find_shown(const RemapCanvas *canvas, const RemapRigView *view);

#endif /* AVFILTER_REMAP_SCENE_RIG_VIEW_H */
