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
 * Charts: ways to lay the directions around a camera out on a plane.
 *
 * A chart takes a ray, as lens.h defines it, to a point. The ray straight ahead goes to
 * (0, 0), except in the tetrahedron. The axes of a point run like those of a ray.
 */

#ifndef AVFILTER_REMAP_GEOMETRY_CHART_H
#define AVFILTER_REMAP_GEOMETRY_CHART_H

enum RemapChartType {
    REMAP_CHART_PLANE,
    REMAP_CHART_EQUIANGULAR,
    REMAP_CHART_EQUIDISTANT,
    REMAP_CHART_EQUISOLID,
    REMAP_CHART_STEREOGRAPHIC,
    REMAP_CHART_ORTHOGRAPHIC,
    REMAP_CHART_GLOBE,
    REMAP_CHART_EQUIRECT,
    REMAP_CHART_CYLINDER,
    REMAP_CHART_MERCATOR,
    REMAP_CHART_EQUAL_AREA,
    REMAP_CHART_PANNINI,
    REMAP_CHART_HAMMER,
    REMAP_CHART_SINUSOIDAL,
    REMAP_CHART_PYRAMID,
    REMAP_CHART_TETRAHEDRON,
    REMAP_CHART_OCTAHEDRON,
    REMAP_NB_CHARTS,
};

/** Rays have any length. half_fov is in radians, and only the globe depends on it. */
typedef struct RemapChart {
    /** @return a function that is positive in the convex area with rays, and smooth at its edge */
    double (*to_ray)(const double point[2], double ray[3], double half_fov);
    void (*to_point)(const double ray[3], double point[2], double half_fov);
    double max_angle;   ///< from straight ahead, up to which rays have a point
    double period;      ///< after which x repeats, or 0
} RemapChart;

extern const RemapChart ff_remap_charts[REMAP_NB_CHARTS];

#endif /* AVFILTER_REMAP_GEOMETRY_CHART_H */
