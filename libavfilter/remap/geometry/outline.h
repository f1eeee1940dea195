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
 * The outline of what a camera's picture has to show. All coordinates are pixels of that picture.
 */

#ifndef AVFILTER_REMAP_GEOMETRY_OUTLINE_H
#define AVFILTER_REMAP_GEOMETRY_OUTLINE_H

#include <math.h>

#include "libavutil/macros.h"

#define REMAP_MAX_MASK_POINTS 256

/** Polygons that are left out. They may overlap. */
typedef struct RemapMask {
    float points[REMAP_MAX_MASK_POINTS][2];
    int ends[REMAP_MAX_MASK_POINTS / 3];    ///< for each polygon, the index after its last point
    int nb_polygons;
} RemapMask;

/** What lies within a rectangle and any ellipse, and outside of any mask. */
typedef struct RemapOutline {
    float min[2], max[2];       ///< of the rectangle
    float center[2], radius[2]; ///< the radius is 0 if there is no ellipse
    const RemapMask *mask;      ///< or NULL
    float shift[2];             ///< from the picture's coordinates to the mask's
    /** What a pixel counts for, when depths in different outlines are compared. */
    float scale;
} RemapOutline;

/** How far a point is from a mask. It is negative within. */
float ff_remap_mask_distance(const RemapMask *mask, float x, float y);

/**
 * Find a point's depth: how far it is within an outline, times the scale. It is negative
 * outside, and changes by at most the scale from one pixel to the next.
 */
static inline float remap_outline_depth(const RemapOutline *o, float x, float y)
{
    float depth = FFMIN(FFMIN(x - o->min[0], o->max[0] - x), FFMIN(y - o->min[1], o->max[1] - y));

    if (o->radius[0]) {
        const float u = (x - o->center[0]) / o->radius[0], v = (y - o->center[1]) / o->radius[1];
        const float within = (1 - sqrtf(u * u + v * v)) * FFMIN(o->radius[0], o->radius[1]);

        depth = FFMIN(depth, within);
    }
    if (o->mask)
        depth = fminf(depth, ff_remap_mask_distance(o->mask, x + o->shift[0], y + o->shift[1]));
    return depth * o->scale;
}

#endif /* AVFILTER_REMAP_GEOMETRY_OUTLINE_H */
