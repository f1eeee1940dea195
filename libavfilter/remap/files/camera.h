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
 * A rig: the cameras that the source's pictures come from. Each becomes a layer.
 *
 * A lone camera is a rig of one. A picture with several faces is a rig with a camera for each.
 */

#ifndef AVFILTER_REMAP_FILES_CAMERA_H
#define AVFILTER_REMAP_FILES_CAMERA_H

#include "libavfilter/remap/geometry/lens.h"
#include "libavfilter/remap/geometry/projection.h"
#include "libavfilter/remap/plan/blend.h"
#include "libavfilter/remap/plan/outline.h"

/** The field of view of a flat picture that is only resized or warped. Any other would do. */
#define REMAP_NOMINAL_FOV 60

/** A mode is a way to read out the sensor, with a size and a calibration of its own. */
#define REMAP_MAX_MODES 8

typedef struct RemapRegion {
    int origin[2], size[2];
} RemapRegion;

typedef struct RemapCircle {
    double center[2], radius;
    double radius_y;    ///< if not 0, it is an ellipse, and the other radius is along x
} RemapCircle;

typedef struct RemapCamera {
    char name[64];      ///< for messages
    int input;
    int given_size[2];  ///< of the input that its values in pixels are for; 0 for the first frame's
    RemapRegion region; ///< of its picture in the input; all 0 for the whole

    const RemapProjection *projection;  ///< NULL if it has a calibrated lens
    int face;
    int is_apart;       ///< its picture has that face alone
    int has_own_face;   ///< a tag says how it differs from the projection's
    RemapFace own_face;
    RemapLens lens;

    double fov;         ///< in degrees, or 0
    RemapCircle circle; ///< what its lens shows, from the top left of its face; or all 0
    RemapMask mask;

    /** Takes its rays to the rig's, or else the pixels of its undistorted picture to the plane. */
    double pose[9];
    int has_angles;     ///< that was given as angles, and not measured along with the lens
    double gain;
} RemapCamera;

typedef struct RemapRig {
    RemapCamera cameras[REMAP_MAX_LAYERS];
    int nb_cameras, nb_inputs;
    /**
     * If the poses are homographies, the size of the picture of the plane that they lead to. That
     * picture is then the rig's flat view of 90 degrees.
     */
    int plane[2];
} RemapRig;

/**
 * Make a circle of x, y and a radius, or an ellipse of x, y and two.
 *
 * @return 0 if the values are neither
 */
int ff_remap_make_circle(RemapCircle *circle, const double *values, int count);

/** Fail, saying why, unless the camera's fov and circle go with its projection. */
int ff_remap_check_camera(const RemapCamera *camera, void *logctx);

/** Whether a camera is a face that meets its neighbors edge to edge. */
int ff_remap_camera_abuts(const RemapCamera *camera);

/** @return the index of the only mode, or of the one that has the size, or an error */
int ff_remap_pick_mode(const RemapCameras *modes, int count, const int size[2], void *logctx);

#endif /* AVFILTER_REMAP_FILES_CAMERA_H */
