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
 * Treat the halves of stereo frames as frames of their own. Both eyes have the same plan.
 */

#ifndef AVFILTER_REMAP_FILTER_EYES_H
#define AVFILTER_REMAP_FILTER_EYES_H

#include "libavfilter/remap/scene/scene.h"

/** Turn the sizes of the sources' frames into those of one eye. */
int ff_remap_describe_eyes(RemapSceneParams *params, const RemapJob *job);

/** Fail, saying why, unless the output can hold the eyes that it is to show. */
int ff_remap_check_eyes(const RemapScene *scene);

/** What one eye is made from, and into. The frames are references of its own. */
typedef struct RemapEyeFrames {
    RemapFrames in;
    AVFrame *out;
} RemapEyeFrames;

/**
 * @param eye   is zeroed, and has to be freed even on failure
 * @param index of the eye in the output
 */
int ff_remap_get_eye(RemapEyeFrames *eye, const RemapScene *scene, const RemapFrames *frames,
                     const AVFrame *out, int index);

void ff_remap_free_eye(RemapEyeFrames *eye);

#endif /* AVFILTER_REMAP_FILTER_EYES_H */
