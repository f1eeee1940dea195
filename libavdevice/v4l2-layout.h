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
 * How a Video4Linux2 format is described to DRM and to FFmpeg.
 */

#ifndef AVDEVICE_V4L2_LAYOUT_H
#define AVDEVICE_V4L2_LAYOUT_H

#include <stddef.h>

#include "libavformat/avformat.h"
#include "libavutil/hwcontext_drm.h"

#include "v4l2-common.h"

/** Where a picture lies in a buffer, which has one object, or one for each plane. */
typedef struct V4L2Layout {
    enum AVPixelFormat pix_fmt;
    int width, height;
    int nb_objects;
    size_t sizes[AV_DRM_MAX_PLANES];    ///< how much of each object the picture takes
    AVDRMLayerDescriptor layer;
} V4L2Layout;

/**
 * Set the device to a format that DRM has a name for. The one that it has is preferred.
 *
 * @param pix_fmt       AV_PIX_FMT_NONE for any
 * @param width, height to ask for; the driver may choose others
 * @param par           gets the size, the field order and the colors
 */
int ff_v4l2_negotiate_layout(V4L2Layout *layout, AVCodecParameters *par, void *logctx, int fd,
                             enum v4l2_buf_type type, enum AVPixelFormat pix_fmt,
                             int width, int height);

#endif /* AVDEVICE_V4L2_LAYOUT_H */
