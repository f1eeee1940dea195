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
 * Make values in pixels follow a picture that is larger, smaller or turned.
 */

#ifndef AVFILTER_REMAP_SCENE_SIZES_H
#define AVFILTER_REMAP_SCENE_SIZES_H

#include "placement.h"

/**
 * Make a camera's values those of a picture. Fail, saying why, if they cannot be for it.
 *
 * @param picture gets the pixel aspect that follows from having been squeezed
 */
int ff_remap_fit_camera(RemapCamera *camera, RemapPicture *picture, const RemapRig *rig,
                        void *logctx);

/** The same for the lenses of a camera that has been fitted without an error. */
void ff_remap_fit_lenses(RemapCameras *lenses, const RemapPicture *picture);

/** Whether a lens's principal point is near enough to the middle of a picture. */
int ff_remap_lens_can_be_for(const RemapLens *lens, const int size[2]);

/** Whether a lens that has a size is for a picture of this one's aspect ratio. */
int ff_remap_lens_has_shape(const RemapLens *lens, const int size[2], double pixel_aspect);

/** Where a pixel's coordinate lies once the picture has been scaled. */
static inline double remap_scale_pixel(double coordinate, double scale)
{
    return scale == 1 ? coordinate : (coordinate + 0.5) * scale - 0.5;
}

#endif /* AVFILTER_REMAP_SCENE_SIZES_H */
