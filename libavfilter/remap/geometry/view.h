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
 * A virtual camera that looks at what a calibrated one has seen.
 */

#ifndef AVFILTER_REMAP_GEOMETRY_VIEW_H
#define AVFILTER_REMAP_GEOMETRY_VIEW_H

#include "canvas.h"
#include "lens.h"

#define REMAP_MIN_ZOOM 0.01
#define REMAP_MAX_ZOOM 100.0

typedef struct RemapView {
    double alpha;   ///< 0 for no unmapped pixel, 1 for no lost one, negative for neither
    double zoom;
    double yaw, pitch, roll;    ///< in degrees: to the right, up, and clockwise
    double rotation[4];         ///< a quaternion w, x, y, z that follows those, or all 0
} RemapView;

typedef struct RemapSizes {
    int src[2], dst[2];
    /** Positions closer than this to the source's edge take some of the fill color. */
    int rim[2];
} RemapSizes;

/** Finds where each pixel of a view lies in a lens's picture, for one size of source and output. */
typedef struct RemapViewfinder {
    RemapLens lens;     ///< with its camera matrix scaled to the source
    /** NULL unless the output is made of sheets. They are zoomed. */
    const RemapCanvas *canvas;
    double zoom;
    /** If bar_axis is not negative, a flat output shows only what is within half_window of window along it. */
    int bar_axis;
    double window, half_window;
    double to_ray[9];   ///< from an output pixel, or else from a ray of the canvas or of output_lens
    /** The output is what output_lens sees, and the source is flat. */
    int is_inverse;
    RemapLens output_lens;
} RemapViewfinder;

/** Scale a lens's matrices to a picture of another size than was calibrated. */
void ff_remap_resize_lens(RemapLens *lens, const int size[2]);

/** Find the size that a lens's own view has for a source of some size. */
void ff_remap_find_view_size(int size[2], const RemapLens *lens, const int src[2]);

/**
 * @param canvas must outlive the viewfinder; NULL is as REMAP_CANVAS_LENS with no tilt
 * @return 0 if alpha had to be left out, because the view's middle is not in the source
 */
int ff_remap_viewfinder_init(RemapViewfinder *p, const RemapCameras *cameras, const RemapCanvas *canvas,
                             const RemapView *view, const RemapSizes *sizes);

/**
 * Make a viewfinder with a flat output lead the other way, from its source's pixels to its output's.
 *
 * @param size of the picture that was its output
 * @param rim  how many pixels around that are of use, or -1 for all
 */
void ff_remap_viewfinder_invert(RemapViewfinder *p, const int size[2], int rim);

/** Find the sheet of an output pixel, or NULL if the output is flat. */
const RemapPlacedFace *ff_remap_find_sheet(const RemapViewfinder *p, double x, double y);

/**
 * Find the ray of an output pixel, as the lens sees it.
 *
 * @param sheet goes on beyond its edges
 * @return as RemapChart.to_ray, or NaN if an inverse viewfinder has no ray there
 */
double ff_remap_find_ray(const RemapViewfinder *p, const RemapPlacedFace *sheet, double x, double y, double ray[3]);

/** Find an output pixel in the source. It is NaN where the lens does not see. */
void ff_remap_project(const RemapViewfinder *p, double x, double y, double pos[2]);

typedef struct RemapAngles {
    double min, max;
} RemapAngles;

/**
 * Bound the angles between the lens's axis and the rays of a square of the output.
 *
 * @param sheet that the square lies on
 * @param half  of the square's side
 */
RemapAngles ff_remap_bound_angles(const RemapViewfinder *p, const RemapPlacedFace *sheet, const float center[2], int half);

#endif /* AVFILTER_REMAP_GEOMETRY_VIEW_H */
