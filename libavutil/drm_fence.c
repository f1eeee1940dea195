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

#include "config.h"

#if HAVE_UNISTD_H
#include <unistd.h>
#endif
#if HAVE_IO_H
#include <io.h>
#endif

#include "buffer.h"
#include "drm_fence.h"
#include "error.h"
#include "mem.h"

static void free_fence(void *opaque, uint8_t *data)
{
    int *fence = (int *)data;

    if (*fence >= 0)
        close(*fence);
    av_free(fence);
}

int av_drm_fence_add(AVFrame *frame, int fd)
{
    AVBufferRef *buf;
    int *fence;

    if (fd < -1)
        return AVERROR(EINVAL);

    fence = av_malloc(sizeof(*fence));
    if (!fence)
        return AVERROR(ENOMEM);
    *fence = -1;

    buf = av_buffer_create((uint8_t *)fence, sizeof(*fence), free_fence, NULL,
                           AV_BUFFER_FLAG_READONLY);
    if (!buf) {
        av_free(fence);
        return AVERROR(ENOMEM);
    }
    if (!av_frame_new_side_data_from_buf(frame, AV_FRAME_DATA_DRM_FENCE, buf)) {
        av_buffer_unref(&buf);
        return AVERROR(ENOMEM);
    }

    /* Take the descriptor over only when nothing can fail any more. */
    *fence = fd;
    return 0;
}
