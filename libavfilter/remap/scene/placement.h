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
 * Place a camera in a frame of a certain size.
 */

#ifndef AVFILTER_REMAP_SCENE_PLACEMENT_H
#define AVFILTER_REMAP_SCENE_PLACEMENT_H

#include "libavfilter/remap/files/camera.h"

#include "shape.h"

/** A camera in a frame of a certain size. Coordinates count from the top left of its rectangle. */
typedef struct RemapPlacedCamera {
    int origin[2], size[2];     ///< of the rectangle
    RemapLens lens;             ///< its rectification takes its rays to those of the rig
    int border;                 ///< enum RemapBorder
    RemapOutline outline;       ///< whose depths are degrees, or pixels if the camera abuts
    double overhang;            ///< by which that reaches beyond the picture
    RemapMask mask;             ///< that the outline points to
} RemapPlacedCamera;

/** What a camera has to know of its input's frames. */
typedef struct RemapPicture {
    int size[2];
    int log2_chroma[2];
    double pixel_aspect;
    int border;     ///< for where the picture does not go on by itself
    int is_mixed;   ///< the outline takes the place of that
    RemapTurn turn;
    RemapSourceShape first;     ///< what values in pixels are for, unless they say
} RemapPicture;

int ff_remap_place_camera(RemapPlacedCamera *placed, const RemapRig *rig, int index,
                          const RemapPicture *picture, void *logctx);

/**
 * Find a ray of the rig in a camera.
 *
 * @return its depth in the outline, which is not positive if the camera does not show it
 */
float ff_remap_find_depth(double pixel[2], const RemapPlacedCamera *camera,
                          const double rig_ray[3]);

/** How many pixels of a camera's middle make a radian. */
double ff_remap_camera_resolution(const RemapPlacedCamera *camera);

#endif /* AVFILTER_REMAP_SCENE_PLACEMENT_H */
