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

#ifndef AVUTIL_HWCONTEXT_CUDA_SHARE_H
#define AVUTIL_HWCONTEXT_CUDA_SHARE_H

#include "hwcontext.h"
#include "hwcontext_cuda_internal.h"

/**
 * Make what is queued on consumer from now on wait for what is already queued
 * on producer. The host does not wait.
 */
int ff_cuda_order_streams(AVHWDeviceContext *device_ctx,
                          const AVCUDADeviceContext *producer,
                          const AVCUDADeviceContext *consumer);

/**
 * A frame in memory that is only borrowed has a second buffer, its pin. That keeps
 * the addresses from being given to other memory, without holding up the picture.
 */
static inline const AVBufferRef *ff_cuda_frame_pin(const AVFrame *frame)
{
    return frame->buf[1] && frame->buf[1]->data == frame->data[0] ? frame->buf[1] : NULL;
}

/** Map a CUDA frame to another device on the same context. */
int ff_cuda_share_frame(AVHWFramesContext *ctx, AVFrame *dst, const AVFrame *src, int flags);

#endif /* AVUTIL_HWCONTEXT_CUDA_SHARE_H */
