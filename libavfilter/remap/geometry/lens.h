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
 * A calibrated lens, and the models that describe one.
 *
 * A ray points from the camera into the scene: x to the right, y down and z ahead.
 * A model takes it to a point, which the camera matrix takes to a pixel.
 */

#ifndef AVFILTER_REMAP_GEOMETRY_LENS_H
#define AVFILTER_REMAP_GEOMETRY_LENS_H

#include "chart.h"

#define REMAP_MAX_COEFFS 14

/** Each is followed by its coefficients, in their order. */
enum RemapModel {
    REMAP_MODEL_AUTO,
    REMAP_MODEL_PINHOLE,        ///< k1, k2, p1, p2, k3 to k6, s1 to s4, tau_x, tau_y
    REMAP_MODEL_FISHEYE,        ///< k1 to k4
    REMAP_MODEL_MEI,            ///< xi, k1, k2, p1, p2, k3
    REMAP_MODEL_DOUBLE_SPHERE,  ///< xi, alpha
    REMAP_MODEL_EUCM,           ///< alpha, beta
    REMAP_MODEL_THETA_POLY,     ///< the factors of the angle, of its square and so on
    REMAP_NB_MODELS,
};

/** Where a camera matrix has its values. */
enum {
    REMAP_FX   = 0,
    REMAP_SKEW = 1,
    REMAP_CX   = 2,
    REMAP_FY   = 4,
    REMAP_CY   = 5,
};

/** Matrices are 3x3, row by row. */
typedef struct RemapLens {
    enum RemapModel model;
    int size[2];    ///< of the pictures that it was calibrated with, or 0
    /** If not 0, the size of the picture that the projection leads to. That has square pixels. */
    int view_size[2];
    double stretch; ///< if not 0, the video was widened by this factor before it was calibrated
    double camera[9], rectification[9], projection[9];
    double coeffs[REMAP_MAX_COEFFS];
    double known_angle; ///< if not 0, the calibration says that it holds only so far from the axis

    /* Set by ff_remap_lens_prepare(). */
    double tilt[9];
    double max_angle;   ///< from the axis, up to which the model is valid
    double min_cosine;  ///< of that angle
    double max_radius;  ///< no valid ray has a point that is farther out; 0 if that is not known

    /* For a picture with no calibration. The chart takes the place of the model. */
    const RemapChart *chart;
    double half_fov;    ///< what the chart is given
    /** If not 0, it is valid in a band around the horizon, up to this sine of the latitude. */
    double max_sine;
    double mid_sine;    ///< of the band's middle, which that counts from

    /** If not 0, rays beyond this angle from the axis are of no use, even where it is valid. */
    double useful_angle;
} RemapLens;

typedef struct RemapLensModel {
    const char *name;
    const char *coeff_names;    ///< in their order, separated by commas
    int nb_coeffs[REMAP_MAX_COEFFS + 1];    ///< the numbers that it may have, rising, and then 0
    double max_angle;   ///< from the axis; a lens whose distortion turns back has less
    int is_round;       ///< it does the same in all directions from the axis

    /** Optional. Return the rule that the coefficients break, or NULL. */
    const char *(*check)(const double *coeffs);
    /** Optional. Work out what the functions below need, and lower the lens's max_angle. */
    void (*prepare)(RemapLens *lens);
    /** How far out a ray lands that leans by an angle towards a direction of length 1. */
    double (*radius)(const RemapLens *lens, const double direction[2], double angle);
    /** Goes on smoothly beyond the valid angle, as far as it can, and then gives NaN. */
    void (*to_point)(const RemapLens *lens, const double ray[3], double point[2]);
    /** Need not be exact. */
    void (*to_ray)(const RemapLens *lens, const double point[2], double ray[3]);
} RemapLensModel;

/** By enum RemapModel. REMAP_MODEL_AUTO has no row. */
extern const RemapLensModel ff_remap_lens_models[REMAP_NB_MODELS];

/** The camera that took the video, and any other with which it forms a stereo pair. */
typedef struct RemapCameras {
    RemapLens lenses[2];
    int nb_lenses;
    int index;          ///< of the one that took the video

    /** If set, the pair is yet to be rectified by it, from what follows. See stereo.h. */
    void (*rectify)(struct RemapCameras *pair, const int size[2]);
    /** A point p of the first camera is rotation * p + translation to the second. */
    double rotation[9], translation[3];
} RemapCameras;

/** Work out what follows from the model and its coefficients. */
void ff_remap_lens_prepare(RemapLens *lens);

/** Find the pixel that sees a ray. It is NaN where the model is not valid. */
void ff_remap_lens_to_pixel(const RemapLens *lens, const double ray[3], double pixel[2]);

/**
 * The same, but go on beyond where the model is valid.
 *
 * @return a smooth function of the ray, which is positive where the model is valid
 */
double ff_remap_lens_extrapolate(const RemapLens *lens, const double ray[3], double pixel[2]);

/**
 * Find an angle from the axis beyond which no ray is seen.
 *
 * @param size of the picture
 * @param rim  how many pixels around the picture count as part of it
 */
double ff_remap_lens_seen_angle(const RemapLens *lens, const int size[2], int rim);

/**
 * Estimate the ray that a pixel sees, as OpenCV's undistortPoints() does by default.
 * For a strong pinhole distortion, that is some pixels off.
 */
void ff_remap_lens_estimate_ray(const RemapLens *lens, const double pixel[2], double ray[3]);

/**
 * Find that ray to within 1/100 pixel, wherever the model is valid.
 *
 * @return 0 if the pixel has none
 */
int ff_remap_lens_find_ray(const RemapLens *lens, const double pixel[2], double ray[3]);

#endif /* AVFILTER_REMAP_GEOMETRY_LENS_H */
