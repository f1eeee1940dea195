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
 * When a device switches contexts, and which stream it works on.
 */

#include "capture.h"

/** Allocate, upload, download and free; return the number of pushes. */
static int round_trip(AVBufferRef *device)
{
    AVBufferRef *frames = app_frames(device, AV_PIX_FMT_NV12, 64, 32);
    AVFrame *src = app_noise(AV_PIX_FMT_NV12, 64, 32, 1), *dst = av_frame_alloc(), *frame;

    app_watch(device);
    app_reset_counters();
    frame = app_upload(frames, src);
    EXPECT(dst);
    EXPECT_OK(av_hwframe_transfer_data(dst, frame, 0));
    EXPECT(capture_checksum(dst) == capture_checksum(src));
    av_frame_free(&src);
    av_frame_free(&dst);
    av_frame_free(&frame);
    av_buffer_unref(&frames);
    return app.counters[APP_PUSHES];
}

static void current(void)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);

    EXPECT(round_trip(device) > 0 && !app_current());
    app_push(app.other);
    EXPECT(round_trip(device) > 0 && app_current() == app.other);
    app_push(app.ctx);
    EXPECT(round_trip(device) == 0 && app_current() == app.ctx);
    app_pop();
    app_pop();
    av_buffer_unref(&device);
}

static void keep_current(void)
{
    AVBufferRef *device;

    EXPECT(app_create_device(&device, "keep_current=yes") == AVERROR(EINVAL));
    EXPECT_OK(app_create_device(&device, "keep_current=1"));

    /* A thread that has a context of its own gets it back. */
    app_push(app.other);
    EXPECT(round_trip(device) > 0 && app_current() == app.other);
    app_pop();

    EXPECT(round_trip(device) <= 1 && app_current() == app_hwctx(device)->cuda_ctx);
    EXPECT(round_trip(device) == 0 && !app.counters[APP_POPS]);
    av_buffer_unref(&device);
}

static void own_stream(void)
{
    AVBufferRef *device;
    CUcontext primary;
    CUstream stream;

    EXPECT(app_create_device(&device, "stream=2") == AVERROR(EINVAL));
    EXPECT_OK(app_create_device(&device, "stream=1"));
    round_trip(device);
    EXPECT(!app.counters[APP_STRAYS]);
    av_buffer_unref(&device);

    /* A stream that replaces the device's own remains the application's. */
    EXPECT_CU(cuDevicePrimaryCtxRetain(&primary, app.gpu));
    EXPECT_OK(app_create_device(&device, "stream=1,primary_ctx=1"));
    app_hwctx(device)->stream = stream = app_create_stream(primary);
    round_trip(device);
    av_buffer_unref(&device);
    app_finish(primary, stream);
    app_destroy_stream(primary, stream);
    EXPECT_CU(cuDevicePrimaryCtxRelease(app.gpu));
}

int main(int argc, char **argv)
{
    static const AppCase cases[] = {
        { "current",      current      },
        { "keep-current", keep_current },
        { "own-stream",   own_stream   },
    };

    return app_run_case(cases, FF_ARRAY_ELEMS(cases), argc, argv);
}
