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
 * Formats that CUDA frames can hold, but that the device's constraints leave out.
 */

#include <string.h>

#include "libavutil/imgutils.h"
#include "libavutil/pixdesc.h"

#include "app.h"

#define WIDTH  70
#define HEIGHT 9

static void check_format(enum AVPixelFormat format)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVBufferRef *frames = app_frames(device, format, WIDTH, HEIGHT);
    AVHWFramesConstraints *constraints = av_hwdevice_get_hwframe_constraints(device, NULL);
    AVFrame *src = app_noise(format, WIDTH, HEIGHT, 1), *frame = app_upload(frames, src);
    AVFrame *dst = app_noise(format, WIDTH, HEIGHT, 2);

    EXPECT(constraints);
    for (int i = 0; constraints->valid_sw_formats[i] != AV_PIX_FMT_NONE; i++)
        EXPECT(constraints->valid_sw_formats[i] != format);

    EXPECT_OK(av_hwframe_transfer_data(dst, frame, 0));
    for (int i = 0; i < av_pix_fmt_count_planes(format); i++)
        for (int y = 0; y < HEIGHT; y++)
            EXPECT(!memcmp(dst->data[i] + y * dst->linesize[i], src->data[i] + y * src->linesize[i],
                           av_image_get_linesize(format, WIDTH, i)));

    av_hwframe_constraints_free(&constraints);
    av_frame_free(&src);
    av_frame_free(&dst);
    av_frame_free(&frame);
    av_buffer_unref(&frames);
    av_buffer_unref(&device);
}

/* The arguments are the names of the formats. */
int main(int argc, char **argv)
{
    app_open();
    EXPECT(argc > 1);
    for (int i = 1; i < argc; i++)
        check_format(av_get_pix_fmt(argv[i]));
    app_close();
    return 0;
}
