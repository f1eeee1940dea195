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
 * Fit a patch's polynomial to the values that a function has at Chebyshev nodes.
 */

#ifndef AVFILTER_REMAP_COMPILE_SURFACE_H
#define AVFILTER_REMAP_COMPILE_SURFACE_H

#include "libavfilter/remap/plan/patch.h"

/** In each direction. What they tell beyond the degree is the measure of the error. */
#define REMAP_SURFACE_NODES (REMAP_PATCH_DEGREE + 2)

typedef struct RemapNodes {
    double places[REMAP_SURFACE_NODES];     ///< from 1 to -1
    /** Of the values there, in each Chebyshev term. */
    double weights[REMAP_SURFACE_NODES][REMAP_SURFACE_NODES / 2];
} RemapNodes;

void ff_remap_nodes_init(RemapNodes *nodes);

/**
 * @param values at the nodes, by x and then y; overwritten
 * @param half   of the width and of the height that they span
 * @param range  set to how far the surface may be from its value at the center
 * @return its value at the center, which is left out of it
 */
double ff_remap_fit_surface(RemapSurface *surface, double *range, const RemapNodes *nodes,
                            double values[][REMAP_SURFACE_NODES], const int half[2]);

#endif /* AVFILTER_REMAP_COMPILE_SURFACE_H */
