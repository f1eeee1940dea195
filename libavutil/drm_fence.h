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
 * Explicit fences for AV_PIX_FMT_DRM_PRIME frames.
 */

#ifndef AVUTIL_DRM_FENCE_H
#define AVUTIL_DRM_FENCE_H

#include "frame.h"

/**
 * Add a fence to a frame, as AV_FRAME_DATA_DRM_FENCE side data. Any fences that the
 * frame has already are kept.
 *
 * References to the frame and copies of its properties share the fence. Its file
 * descriptor is closed once the last of them is gone, which may be on any thread.
 *
 * @param frame the frame whose buffers the fence guards
 * @param fd    a file descriptor, such as a sync_file, that polls as readable once the
 *              buffers may be used, or -1 for a fence that has already signaled.
 *              On success it belongs to the side data, and the caller must not close
 *              it. On failure it is left open, and still belongs to the caller.
 * @return 0 on success, a negative AVERROR code on failure
 */
int av_drm_fence_add(AVFrame *frame, int fd);

#endif /* AVUTIL_DRM_FENCE_H */
