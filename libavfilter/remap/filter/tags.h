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
 * Read what a source's side data says of its pictures, and tell in side data and metadata which
 * rays the output's pixels show.
 */

#ifndef AVFILTER_REMAP_FILTER_TAGS_H
#define AVFILTER_REMAP_FILTER_TAGS_H

#include "libavutil/spherical.h"
#include "libavutil/stereo3d.h"

#include "libavfilter/remap/scene/scene.h"
#include "libavfilter/remap/scene/steering.h"

#include "options.h"

/** The spherical and stereo 3D tags that a source has last had. Starts zeroed. */
typedef struct RemapTags {
    int has_sphere, has_stereo;
    AVSphericalMapping sphere;
    AVStereo3D stereo;
} RemapTags;

/**
 * Take over those that a link or a frame has. Some codecs repeat them only on key frames.
 *
 * @return whether the job has to be resolved anew. It need not be for another pose.
 */
int ff_remap_read_tags(RemapTags *tags, AVFrameSideData *const *side_data, int count);

/** Whether a frame holds the pictures of both eyes. */
static inline int remap_has_two_eyes(const RemapTags *tags)
{
    const AVStereo3D *stereo = &tags->stereo;

    if (stereo->view == AV_STEREO3D_VIEW_LEFT || stereo->view == AV_STEREO3D_VIEW_RIGHT)
        return 0;
    return stereo->type != AV_STEREO3D_2D && stereo->type != AV_STEREO3D_FRAMESEQUENCE &&
           stereo->type != AV_STEREO3D_UNSPEC;
}

/**
 * Set what the options have left to the tags: the model, its bounds and the eyes.
 *
 * @param tags one for each source
 * @param size of the output's frames, or 0 if it follows from the inputs
 */
int ff_remap_resolve_tags(RemapJob *job, const RemapOptions *options, const RemapTags *tags,
                          const int size[2], void *logctx);

/** Set the job's pose, for a frame. Fail if the options need a tag that has not come by now. */
int ff_remap_resolve_frame_tags(RemapJob *job, const RemapOptions *options, const RemapTags *tags,
                                void *logctx);

/** Add a spherical mapping, if one describes the output. */
int ff_remap_tag_projection(AVFrameSideData ***side_data, int *count, const RemapScene *scene,
                            const RemapSteering *steering);

/** Make the stereo 3D tag true of the output. @param tags of the first source */
int ff_remap_tag_eyes(AVFrameSideData ***side_data, int *count, const RemapJob *job,
                      const RemapTags *tags);

/** Set the matrices of the view, and remove those that an earlier filter has set. */
int ff_remap_tag_camera(AVFrame *out, const RemapScene *scene);

#endif /* AVFILTER_REMAP_FILTER_TAGS_H */
