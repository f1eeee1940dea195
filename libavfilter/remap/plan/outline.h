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
 * The outline of what a camera's picture has to show, for both C and CUDA. All coordinates
 * are pixels of that picture.
 */

#ifndef AVFILTER_REMAP_PLAN_OUTLINE_H
#define AVFILTER_REMAP_PLAN_OUTLINE_H

#include "portable.h"

#define REMAP_MAX_MASK_POINTS 256

typedef struct RemapBox {
    float min[2], max[2];
} RemapBox;

typedef struct RemapPolygon {
    int start, end;     ///< the index of its first point, and that after its last
    RemapBox box;       ///< that holds it
} RemapPolygon;

/** Polygons that are left out. They may overlap. There are no pointers in it. */
typedef struct RemapMask {
    float points[REMAP_MAX_MASK_POINTS][2];
    /** For the side that ends at each point, 1 over the square of its length, or 0. */
    float reciprocals[REMAP_MAX_MASK_POINTS];
    RemapPolygon polygons[REMAP_MAX_MASK_POINTS / 3];
    int nb_polygons;
} RemapMask;

/** What lies within a rectangle and any ellipse, and outside of any mask. */
typedef struct RemapOutline {
    RemapBox box;
    float center[2], radius[2]; ///< the radius is 0 if there is no ellipse
    float reciprocals[2];       ///< 1 over each radius
    const RemapMask *mask;      ///< or NULL
    float shift[2];             ///< from the picture's coordinates to the mask's
    /** What a pixel counts for, when depths in different outlines are compared. */
    float scale;
} RemapOutline;

/** Make a polygon of a mask's points from start up to end. */
void ff_remap_mask_add_polygon(RemapMask *mask, int start, int end);

/** How far a point is within a box. It is negative outside. */
REMAP_INLINE float remap_box_depth(const RemapBox *box, float x, float y)
{
    return remap_minf(remap_minf(x - box->min[0], box->max[0] - x),
                      remap_minf(y - box->min[1], box->max[1] - y));
}

/**
 * Find how far along a side, from 0 to 1, it comes the nearest to a point.
 *
 * @param reciprocal as in RemapMask
 * @param ends       0 and 1
 */
REMAP_INLINE float remap_nearest_part(const float from[2], const float end[2], float reciprocal,
                                      const float ends[2], float x, float y)
{
    const float ahead = remap_mulf(x - from[0], end[0] - from[0]) +
                        remap_mulf(y - from[1], end[1] - from[1]);

    return remap_minf(remap_maxf(remap_mulf(ahead, reciprocal), ends[0]), ends[1]);
}

/** The square of the distance from there to the point. */
REMAP_INLINE float remap_side_square(const float from[2], const float end[2], float part,
                                     float x, float y)
{
    const float dx = x - from[0] - remap_mulf(part, end[0] - from[0]);
    const float dy = y - from[1] - remap_mulf(part, end[1] - from[1]);

    return remap_mulf(dx, dx) + remap_mulf(dy, dy);
}

/** Whether a side lies to the right of a point. Within a polygon, an odd number of them do. */
REMAP_INLINE int remap_is_right_of(const float from[2], const float end[2], float x, float y)
{
    const float side_x = end[0] - from[0], side_y = end[1] - from[1];
    const int crosses  = (from[1] > y) != (end[1] > y);
    const int is_left  = remap_mulf(x - from[0], side_y) < remap_mulf(y - from[1], side_x);

    return crosses & (is_left == (side_y > 0));
}

/** How far a point is from one of a mask's polygons. It is negative within. */
REMAP_INLINE float remap_polygon_distance(const RemapMask *mask, const RemapPolygon *polygon,
                                          float x, float y)
{
    const float ends[2] = { 0, 1 };
    float from[2] = { mask->points[polygon->end - 1][0], mask->points[polygon->end - 1][1] };
    float nearest = REMAP_INFINITY;
    int is_within = 0;

    REMAP_ROLLED
    for (int i = polygon->start; i < polygon->end; i++) {
        const float end[2] = { mask->points[i][0], mask->points[i][1] };
        const float part   = remap_nearest_part(from, end, mask->reciprocals[i], ends, x, y);

        nearest    = remap_minf(nearest, remap_side_square(from, end, part, x, y));
        is_within ^= remap_is_right_of(from, end, x, y);
        from[0]    = end[0];
        from[1]    = end[1];
    }
    return is_within ? -sqrtf(nearest) : sqrtf(nearest);
}

/** Lower a depth to a point's distance from a mask, if that is less. */
REMAP_INLINE float remap_apply_mask(float depth, const RemapMask *mask, float x, float y)
{
    REMAP_ROLLED
    for (int i = 0; i < mask->nb_polygons; i++)
        if (-remap_box_depth(&mask->polygons[i].box, x, y) < depth)
            depth = remap_minf(depth, remap_polygon_distance(mask, &mask->polygons[i], x, y));
    return depth;
}

/** How far a point is within an outline's rectangle and any ellipse. It is negative outside. */
REMAP_INLINE float remap_unmasked_depth(const RemapOutline *o, float x, float y)
{
    float depth = remap_box_depth(&o->box, x, y);

    if (o->radius[0]) {
        const float u    = remap_mulf(x - o->center[0], o->reciprocals[0]);
        const float v    = remap_mulf(y - o->center[1], o->reciprocals[1]);
        const float part = 1 - sqrtf(remap_mulf(u, u) + remap_mulf(v, v));

        depth = remap_minf(depth, remap_mulf(part, remap_minf(o->radius[0], o->radius[1])));
    }
    return depth;
}

/**
 * Find a point's depth: how far it is within an outline, times the scale. It is negative
 * outside, and changes by at most the scale from one pixel to the next.
 */
REMAP_INLINE float remap_outline_depth(const RemapOutline *o, float x, float y)
{
    float depth = remap_unmasked_depth(o, x, y);

    if (o->mask)
        depth = remap_apply_mask(depth, o->mask, x + o->shift[0], y + o->shift[1]);
    return remap_mulf(depth, o->scale);
}

#endif /* AVFILTER_REMAP_PLAN_OUTLINE_H */
