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
 * Interlaced video is rendered once for each field.
 *
 * The field is first spread over a whole picture, with each missing row the mean of the two
 * beside it. So the same maps serve both fields, and as the rows of subsampled chroma also
 * alternate, all planes are treated alike. The output keeps that field's rows of the result.
 */

#ifndef AVFILTER_REMAP_PLAN_FIELDS_H
#define AVFILTER_REMAP_PLAN_FIELDS_H

#include "libavutil/common.h"
#include "libavutil/frame.h"
#include "libavutil/imgutils.h"
#include "libavutil/pixdesc.h"

static inline int remap_is_interlaced(const AVFrame *frame)
{
    return frame && frame->flags & AV_FRAME_FLAG_INTERLACED;
}

/** Find a source's field that is of the same moment as one of the output. 0 is the top one. */
static inline int remap_source_field(const AVFrame *source, const AVFrame *out, int field)
{
    return field ^ !!((source->flags ^ out->flags) & AV_FRAME_FLAG_TOP_FIELD_FIRST);
}

typedef struct RemapPlaneSize {
    int bytes, rows;
} RemapPlaneSize;

/** @param format of the frame's pixels, even if it is a hardware frame */
static inline RemapPlaneSize remap_plane_size(const AVFrame *frame, enum AVPixelFormat format,
                                              int plane)
{
    const int log2 = plane == 1 || plane == 2 ? av_pix_fmt_desc_get(format)->log2_chroma_h : 0;

    return (RemapPlaneSize){
        .bytes = av_image_get_linesize(format, frame->width, plane),
        .rows  = AV_CEIL_RSHIFT(frame->height, log2),
    };
}

#endif /* AVFILTER_REMAP_PLAN_FIELDS_H */
