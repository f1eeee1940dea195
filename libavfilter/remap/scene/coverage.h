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
 * Find what the cameras of a rig see together.
 */

#ifndef AVFILTER_REMAP_SCENE_COVERAGE_H
#define AVFILTER_REMAP_SCENE_COVERAGE_H

#include "libavfilter/remap/geometry/view.h"

#include "placement.h"

/**
 * Find a rig's own view: the rectangle of a chart that shows what its cameras see.
 *
 * @param alpha from 0 for the largest in which all is seen, to 1 for the smallest that holds all
 * @return 0 if it has none, because the chart is not suited to that much or to that little
 */
int ff_remap_find_rig_view(RemapEdges *edges, const RemapPlacedCamera *cameras, int nb_cameras,
                           enum RemapChartType chart, double alpha);

/**
 * Find by how much alpha widens a view of a rig.
 *
 * @param v     of the first camera, with no zoom
 * @param shown the part of its output that is not a bar
 * @return 0 if no camera sees the middle of the view
 */
double ff_remap_find_widening(const RemapPlacedCamera *cameras, int nb_cameras,
                              const RemapViewfinder *v, const RemapEdges *shown, double alpha);

#endif /* AVFILTER_REMAP_SCENE_COVERAGE_H */
