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
 * The canvas: which ray each pixel of the output shows, before the view is turned or zoomed.
 */

#ifndef AVFILTER_REMAP_GEOMETRY_CANVAS_H
#define AVFILTER_REMAP_GEOMETRY_CANVAS_H

#include "projection.h"

enum RemapCanvasType {
    REMAP_CANVAS_LENS,      ///< flat, as the calibration's projection matrix says
    REMAP_CANVAS_FLAT,      ///< flat, as its own matrix says
    REMAP_CANVAS_CORNERS,   ///< the same, but the rays are the lens's own, and not rectified
    REMAP_CANVAS_SHEETS,
};

/** How a source's own view goes into an output of another shape. */
enum RemapFit {
    REMAP_FIT_NONE,         ///< all of it, and whatever lies beside it
    REMAP_FIT_STRETCH,
    REMAP_FIT_CROP,
    REMAP_FIT_LETTERBOX,
};

typedef struct RemapCanvas {
    enum RemapCanvasType type;
    int size[2];
    double matrix[9];       ///< takes a pixel to its ray
    RemapPlacedFace sheets[REMAP_MAX_FACES];
    int nb_sheets;
    /** The camera looks down by this many radians. The view turns about the vertical, not about its y. */
    double tilt;

    /* For REMAP_CANVAS_LENS. */
    enum RemapFit fit;
    double pixel_aspect;    ///< of the source
    int unit[2];            ///< a letterbox's edges lie at multiples of this many pixels
} RemapCanvas;

/** @param fov as for ff_remap_place_face() */
void ff_remap_canvas_init(RemapCanvas *canvas, const RemapProjection *projection, const int size[2], double fov);

/**
 * Make a flat canvas whose corner pixels show four rays, clockwise from the top left.
 *
 * @return 0 if they are not the corners of a convex quadrilateral
 */
int ff_remap_canvas_init_corners(RemapCanvas *canvas, const double rays[4][3], const int size[2]);

/**
 * Give the one sheet of a panorama square pixels, and move it up or down.
 *
 * @param latitude in radians below the horizon
 * @param y        the row that is to show it
 */
void ff_remap_canvas_shift(RemapCanvas *canvas, double latitude, double y);

/** Find the sheet that a pixel lies on. Those at the edge of the canvas go on for ever. */
const RemapPlacedFace *ff_remap_canvas_find_sheet(const RemapCanvas *canvas, double x, double y);

#endif /* AVFILTER_REMAP_GEOMETRY_CANVAS_H */
