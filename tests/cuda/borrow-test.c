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
 * av_hwdevice_ctx_set_cuda()
 */

#include "capture.h"

static void borrow(void)
{
    AVFrame *src = app_noise(AV_PIX_FMT_NV12, 64, 32, 1), *frame;
    AVBufferRef *device, *frames;

    for (int keep = 0; keep < 2; keep++) {
        Capture capture = { 0 };

        EXPECT_OK(av_hwdevice_ctx_set_cuda(&device, app.ctx, app.stream,
                                           keep * AV_CUDA_KEEP_CURRENT));
        EXPECT(app_hwctx(device)->cuda_ctx == app.ctx && app_hwctx(device)->stream == app.stream);
        EXPECT(app_hwctx(device)->internal->cuda_device == app.gpu);
        EXPECT(!app_current());
        app_watch(device);
        app_reset_counters();

        frames = app_frames(device, src->format, src->width, src->height);
        av_buffer_unref(&device);
        app_stall(app.ctx, app.stream);
        frame = app_upload(frames, src);
        capture_add(&capture, frame);
        av_frame_free(&frame);
        av_buffer_unref(&frames);

        /* Freeing the pool waited for the stream, not for the whole context. */
        EXPECT(app.counters[APP_WAITS] == 1 && !app.counters[APP_STRAYS]);
        EXPECT(app_current() == (keep ? app.ctx : NULL));
        if (keep)
            app_pop();

        /* Both handles are still good. */
        capture_finish(&capture, app.stream);
        EXPECT(capture.frames[0].checksum == capture_checksum(src));
    }
    av_frame_free(&src);
}

static void expect_refusal(CUcontext ctx, CUstream stream, int flags)
{
    AVBufferRef unused, *device = &unused;

    app.nb_errors = 0;
    EXPECT(av_hwdevice_ctx_set_cuda(&device, ctx, stream, flags) == AVERROR(EINVAL));
    EXPECT(!device && app.nb_errors == 1);
}

static void refuse(void)
{
    expect_refusal(NULL,    app.stream, 0);
    expect_refusal(app.ctx, app.stream, AV_CUDA_USE_PRIMARY_CONTEXT);
    expect_refusal(app.ctx, app.stream, 1 << 20);
    expect_refusal(app.ctx, FF_CUDA_STREAM_PER_THREAD, 0);
}

int main(int argc, char **argv)
{
    static const AppCase cases[] = {
        { "borrow", borrow },
        { "refuse", refuse },
    };

    return app_run_case(cases, FF_ARRAY_ELEMS(cases), argc, argv);
}
