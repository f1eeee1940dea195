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
 * Opening a cuvid decoder at a size that it refuses.
 */

#include "libavcodec/avcodec.h"

#include "app.h"

int main(void)
{
    const AVCodec *codec = avcodec_find_decoder_by_name("h264_cuvid");
    AVCodecContext *decoder = avcodec_alloc_context3(codec);

    app_open();
    EXPECT(codec && decoder);
    decoder->hw_device_ctx = app_device(app.ctx, app.stream);
    decoder->width         = 30000;
    decoder->height        = 64;
    EXPECT(avcodec_open2(decoder, codec, NULL) == AVERROR(EINVAL));
    EXPECT(!app_current());
    avcodec_free_context(&decoder);
    app_close();
    return 0;
}
