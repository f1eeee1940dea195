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
 * OpenCV's two lens models, and a virtual camera that looks through one.
 */

#ifndef AVFILTER_REMAP_LENS_H
#define AVFILTER_REMAP_LENS_H

#define REMAP_MAX_COEFFS 14

enum RemapModel {
    REMAP_MODEL_AUTO,
    REMAP_MODEL_PINHOLE,
    REMAP_MODEL_FISHEYE,
};

/** Matrices are 3x3, row by row. */
typedef struct RemapLens {
    enum RemapModel model;
    int size[2];    ///< of the pictures that it was calibrated with, or 0
    double camera[9], rectification[9], projection[9];
    double coeffs[REMAP_MAX_COEFFS];
} RemapLens;

typedef struct RemapView {
    double alpha;   ///< 0 for no unmapped pixel, 1 for no lost one, negative for neither
    double zoom;
    double yaw, pitch, roll;    ///< in degrees: to the right, up, and clockwise
} RemapView;

/** A lens and a view, for one size of source and output. */
typedef struct RemapProjection {
    const RemapLens *lens;
    double to_ray[9];   ///< from an output pixel
    double tilt[9];
    double camera[9];
    double max_angle;   ///< from the axis, for a fisheye
} RemapProjection;

double ff_remap_determinant(const double m[9]);

void ff_remap_projection_init(RemapProjection *p, const RemapLens *lens, const RemapView *view,
                              const int src_size[2], const int dst_size[2]);

/** Find an output pixel in the source. It is NaN where the lens does not see. */
void ff_remap_project(const RemapProjection *p, double x, double y, double pos[2]);

#endif /* AVFILTER_REMAP_LENS_H */
