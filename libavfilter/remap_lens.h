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
 * OpenCV's two lens models.
 *
 * A ray points from the camera into the scene: x to the right, y down and z ahead.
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

    /* Set by ff_remap_lens_prepare(). */
    double tilt[9];
    double max_angle;   ///< from the axis, up to which the model is valid
    double max_tangent; ///< of that, for a pinhole
} RemapLens;

/** The camera that took the video, and any other with which it forms a stereo pair. */
typedef struct RemapCameras {
    RemapLens lenses[2];
    int nb_lenses;
    int index;          ///< of the one that took the video

    /** If set, the pair is yet to be rectified from what follows. */
    int has_pose;
    /** A point p of the first camera is rotation * p + translation to the second. */
    double rotation[9], translation[3];
} RemapCameras;

/** Work out what follows from the model and its coefficients. */
void ff_remap_lens_prepare(RemapLens *lens);

/** Find the pixel that sees a ray. It is NaN where the model is not valid. */
void ff_remap_lens_to_pixel(const RemapLens *lens, const double ray[3], double pixel[2]);

/**
 * Estimate the ray that a pixel sees, as OpenCV's undistortPoints() does by default.
 * For a strong pinhole distortion, that is some pixels off.
 */
void ff_remap_lens_estimate_ray(const RemapLens *lens, const double pixel[2], double ray[3]);

#endif /* AVFILTER_REMAP_LENS_H */
