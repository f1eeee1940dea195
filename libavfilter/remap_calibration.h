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
 * Find a camera in the files of OpenCV, ROS, Kalibr, EuRoC and Gyroflow.
 */

#ifndef AVFILTER_REMAP_CALIBRATION_H
#define AVFILTER_REMAP_CALIBRATION_H

#include "remap_document.h"
#include "remap_lens.h"

/** The user's options. Those that are set override the file. */
typedef struct RemapCalibration {
    int camera;
    int model;      ///< enum RemapModel
    int size[2];
    char *camera_matrix, *distortion, *rectification, *projection;
} RemapCalibration;

/** @param root of the file, or NULL if there is none */
int ff_remap_calibrate(RemapLens *lens, const RemapNode *root, const RemapCalibration *options,
                       void *logctx);

#endif /* AVFILTER_REMAP_CALIBRATION_H */
