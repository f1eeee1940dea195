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
 * Capture from a Video4Linux2 device into dma-bufs, and hand those out as DRM PRIME frames.
 */

#ifndef AVDEVICE_V4L2_DMABUF_H
#define AVDEVICE_V4L2_DMABUF_H

#include <stdint.h>

#include "libavformat/avformat.h"

#include "v4l2-layout.h"

typedef struct V4L2Exporter V4L2Exporter;

/**
 * Export the device's buffers, and start to capture.
 *
 * @param exporter set only on success
 * @param fd       must stay open until ff_v4l2_dmabuf_stop(); it is made non-blocking
 * @param max_hold for how many microseconds to wait for a frame while the caller holds
 *                 the buffers, or 0 for ever
 */
int ff_v4l2_dmabuf_start(V4L2Exporter **exporter, AVFormatContext *ctx, int fd,
                         enum v4l2_buf_type type, const V4L2Layout *layout,
                         int nb_buffers, int64_t max_hold);

/**
 * Get a wrapped AVFrame, with the driver's timestamp. Its buffer is queued again when
 * the last reference to the frame is freed, which may be on any thread.
 */
int ff_v4l2_dmabuf_read(V4L2Exporter *exporter, AVFormatContext *ctx, AVPacket *pkt);

/** Stop capturing. The frames that have been handed out stay valid. */
void ff_v4l2_dmabuf_stop(V4L2Exporter **exporter, AVFormatContext *ctx);

#endif /* AVDEVICE_V4L2_DMABUF_H */
