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
 * Read a camera or a stereo pair from calibration files.
 */

#ifndef AVFILTER_REMAP_FILES_CALIBRATION_H
#define AVFILTER_REMAP_FILES_CALIBRATION_H

#include "camera.h"
#include "document.h"
#include "lens_options.h"

enum RemapFile {
    REMAP_FILE_CALIBRATION,
    REMAP_FILE_EXTRINSICS,      ///< of a stereo pair whose intrinsics are in the first
    REMAP_FILE_OTHER_CAMERA,    ///< of a stereo pair that has a file for each
    REMAP_NB_FILES,
};

typedef struct RemapCalibration {
    const char *paths[REMAP_NB_FILES];  ///< NULL for each that is not given
    const char *camera;                 ///< a number or a name; NULL is as "0"
    RemapLensOptions lens;              ///< those that are given override the file
} RemapCalibration;

/** @return how many modes the files have, which is usually 1, or an error */
int ff_remap_read_cameras(RemapCameras modes[REMAP_MAX_MODES], const RemapCalibration *options,
                          void *logctx);

/** @param roots of the documents that take the place of the options' paths */
int ff_remap_find_cameras(RemapCameras *cameras, const RemapNode *const roots[REMAP_NB_FILES],
                          const RemapCalibration *options, void *logctx);

#endif /* AVFILTER_REMAP_FILES_CALIBRATION_H */
