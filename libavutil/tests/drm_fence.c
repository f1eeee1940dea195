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

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "libavutil/avassert.h"
#include "libavutil/drm_fence.h"
#include "libavutil/error.h"
#include "libavutil/macros.h"
#include "libavutil/mem.h"

static int is_open(int fd)
{
    return fcntl(fd, F_GETFD) >= 0;
}

static int open_fence(void)
{
    int fds[2];

    av_assert0(!pipe(fds));
    close(fds[1]);
    return fds[0];
}

static AVFrame *alloc_picture(void)
{
    AVFrame *frame = av_frame_alloc();

    av_assert0(frame);
    frame->format = AV_PIX_FMT_GRAY8;
    frame->width  = 16;
    frame->height = 16;
    av_assert0(av_frame_get_buffer(frame, 0) >= 0);
    return frame;
}

static int ref_and_make_writable(AVFrame *dst, const AVFrame *src)
{
    int ret = av_frame_ref(dst, src);

    return ret < 0 ? ret : av_frame_make_writable(dst);
}

static int clone_side_data(AVFrame *dst, const AVFrame *src)
{
    return av_frame_side_data_clone(&dst->side_data, &dst->nb_side_data, src->side_data[0], 0);
}

/* However a fence gets to a second frame, it is open for just as long as either has it. */
static void test_sharing(int (*share)(AVFrame *dst, const AVFrame *src))
{
    AVFrame *src = alloc_picture();
    AVFrame *dst = av_frame_alloc();
    const int fd = open_fence();
    const AVFrameSideData *fence;

    av_assert0(dst);
    av_assert0(av_drm_fence_add(src, fd) == 0);
    av_assert0(share(dst, src) >= 0);
    av_frame_free(&src);

    fence = av_frame_get_side_data(dst, AV_FRAME_DATA_DRM_FENCE);
    av_assert0(fence && *(const int *)fence->data == fd);
    av_assert0(is_open(fd));
    av_frame_free(&dst);
    av_assert0(!is_open(fd));
}

static void test_several(void)
{
    AVFrame *frame = alloc_picture();
    const int fds[] = { open_fence(), -1, open_fence() };

    for (int i = 0; i < FF_ARRAY_ELEMS(fds); i++)
        av_assert0(av_drm_fence_add(frame, fds[i]) == 0);
    av_assert0(is_open(fds[0]) && is_open(fds[2]));
    av_frame_remove_side_data(frame, AV_FRAME_DATA_DRM_FENCE);
    av_assert0(!is_open(fds[0]) && !is_open(fds[2]));
    av_frame_free(&frame);
}

/* Each limit on the size of an allocation lets the call get further. */
static void test_failure(void)
{
    AVFrame *frame = alloc_picture();
    const int fd   = open_fence();

    av_assert0(av_drm_fence_add(frame, -2) == AVERROR(EINVAL));
    for (size_t limit = 1;; limit++) {
        int ret;

        av_max_alloc(limit);
        ret = av_drm_fence_add(frame, fd);
        av_max_alloc(INT_MAX);
        av_assert0(is_open(fd));
        if (ret >= 0)
            break;
        av_assert0(ret == AVERROR(ENOMEM) && !frame->nb_side_data);
    }
    av_frame_free(&frame);
    av_assert0(!is_open(fd));
}

int main(void)
{
    test_sharing(av_frame_ref);
    test_sharing(av_frame_replace);
    test_sharing(av_frame_copy_props);
    test_sharing(ref_and_make_writable);
    test_sharing(clone_side_data);
    test_several();
    test_failure();
    return 0;
}
