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

#include "lens.h"
#include "projection.h"
#include "rim.h"

#define REMAP_MIN_ZOOM 0.01
#define REMAP_MAX_ZOOM 100.0

enum RemapCanvasType {
    REMAP_CANVAS_LENS,      ///< flat, as the calibration's projection matrix says
    REMAP_CANVAS_FLAT,      ///< flat, as its own matrix says
    REMAP_CANVAS_CORNERS,   ///< the same, but the rays are the lens's own, and not rectified
    REMAP_CANVAS_FACES,     ///< those of a projection
};

/** How a source's own view goes into an output of another shape. */
enum RemapFit {
    REMAP_FIT_NONE,         ///< all of it, and whatever lies beside it
    REMAP_FIT_STRETCH,
    REMAP_FIT_CROP,
    REMAP_FIT_LETTERBOX,
};

/** Which ray each pixel of the output shows, before the view is turned or zoomed. */
typedef struct RemapCanvas {
    enum RemapCanvasType type;
    int size[2];
    double matrix[9];       ///< takes a pixel to its ray
    RemapPlacedFace faces[REMAP_MAX_FACES];
    int nb_faces;
    /** The camera looks down by this many radians. The view still turns about the vertical. */
    double tilt;

    /* For REMAP_CANVAS_LENS. */
    enum RemapFit fit;
    double pixel_aspect;    ///< of the source
    int unit[2];            ///< a letterbox's edges lie at multiples of this many pixels
    int is_resized;         ///< a crop is of a picture that has been resized to whole pixels
} RemapCanvas;

typedef struct RemapView {
    double alpha;   ///< 0 for no unmapped pixel, 1 for no lost one, negative for neither
    double zoom;
    double yaw, pitch, roll;    ///< in degrees: to the right, up, and clockwise
    double rotation[4];         ///< a quaternion w, x, y, z that follows those, or all 0
    double source_pose[3];      ///< the source's own yaw, pitch and roll, which are undone
} RemapView;

typedef struct RemapViewSizes {
    int src[2], dst[2];
    /** Positions closer than this to the source's edge take some of the fill color. */
    int rim[2];
} RemapViewSizes;

/** A column or a row that is beyond any output. */
#define REMAP_ENDLESS (1 << 30)

/** A rectangle of the canvas, as an output of its own. */
typedef struct RemapCutout {
    double scale[2], offset[2];     ///< take a pixel of the output to one of the canvas
    int first[2], last[2];          ///< the output's columns and rows that show any of it
} RemapCutout;

/** Finds each pixel of a view in a lens's picture, for one size of source and output. */
typedef struct RemapViewfinder {
    RemapLens lens;     ///< with its camera matrix scaled to the source
    /** NULL unless the output is made of faces. They are zoomed. */
    const RemapCanvas *canvas;
    double zoom;
    /** Unless bar_axis is negative, a flat output ends half_window from window along that axis. */
    int bar_axis;
    double window, half_window;
    double to_ray[9];   ///< from an output pixel, or from a ray of the canvas or output_lens
    /** The output is what output_lens sees, and the source is flat. */
    int is_inverse;
    RemapLens output_lens;
    RemapCutout box;       ///< at first all of the canvas
    RemapRim rim;       ///< of the source; ff_remap_project() takes no notice of it
} RemapViewfinder;

/** @param fov as for ff_remap_place_face() */
void ff_remap_canvas_init(RemapCanvas *canvas, const RemapProjection *projection,
                          const int size[2], double fov);

/**
 * Make a flat canvas whose corner pixels show four rays, clockwise from the top left.
 *
 * @return 0 if they are not the corners of a convex quadrilateral
 */
int ff_remap_canvas_init_corners(RemapCanvas *canvas, const double rays[4][3], const int size[2]);

/**
 * Give the one face of a panorama square pixels, and move it up or down.
 *
 * @param latitude in radians below the horizon
 * @param y        the row that is to show it
 */
void ff_remap_canvas_shift(RemapCanvas *canvas, double latitude, double y);

/**
 * Find where a picture lies in a letterbox along one axis.
 *
 * @param size  that it would have unrounded; set to that which it has
 * @param total the letterbox's size
 * @param unit  its edges lie at multiples of this
 * @return where it starts
 */
double ff_remap_round_letterbox(double *size, int total, int unit);

/** Show only the pixels that lie between two places of the output, along one axis. */
void ff_remap_limit_cutout(RemapCutout *box, int axis, double start, double end);

/** Scale a lens's matrices to a picture of another size than was calibrated. */
void ff_remap_resize_lens(RemapLens *lens, const int size[2]);

/** Find the size that a lens's own view has for a source of some size. */
void ff_remap_find_view_size(int size[2], const RemapLens *lens, const int src[2]);

/**
 * @param canvas must outlive the viewfinder. A zeroed one is the lens's own view.
 * @return 0 if alpha had to be left out, because the view's middle is not in the source
 */
int ff_remap_viewfinder_init(RemapViewfinder *v, const RemapCameras *cameras,
                             const RemapCanvas *canvas, const RemapView *view,
                             const RemapViewSizes *sizes);

/**
 * Make a viewfinder with a flat output lead the other way, from its source to its output.
 *
 * @param size of the picture that was its output
 * @param rim  how many pixels around that are of use, or -1 for all
 */
void ff_remap_viewfinder_invert(RemapViewfinder *v, const int size[2], int rim);

/** Find an output pixel's face, or NULL if the output is flat. The outer faces go on for ever. */
const RemapPlacedFace *ff_remap_find_face(const RemapViewfinder *v, double x, double y);

/**
 * Find the ray of an output pixel, as the lens sees it, even if the cutout does not show it.
 *
 * @param face goes on beyond its edges
 * @return as RemapChart.to_ray, or NaN if an inverse viewfinder has no ray there
 */
double ff_remap_find_ray(const RemapViewfinder *v, const RemapPlacedFace *face, double x, double y,
                         double ray[3]);

/** Find an output pixel in the source. It is NaN where the lens does not see. */
void ff_remap_project(const RemapViewfinder *v, double x, double y, double pos[2]);

typedef struct RemapAngles {
    double min, max;
} RemapAngles;

/**
 * Bound the angles between the lens's axis and the rays of a rectangle of the output.
 *
 * @param face on which it lies
 * @param half of its width and of its height
 */
RemapAngles ff_remap_bound_angles(const RemapViewfinder *v, const RemapPlacedFace *face,
                                  const float center[2], const int half[2]);

#endif /* AVFILTER_REMAP_GEOMETRY_VIEW_H */
