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
 * av_hwframe_map() between two devices.
 */

#include "capture.h"

#define W 64
#define H 34
#define NB_FRAMES 6

static int map(AVFrame **mapped, AVBufferRef *frames, const AVFrame *src, int flags)
{
    EXPECT(*mapped = av_frame_alloc());
    (*mapped)->format = AV_PIX_FMT_CUDA;
    EXPECT((*mapped)->hw_frames_ctx = av_buffer_ref(frames));
    return av_hwframe_map(*mapped, src, flags);
}

/* One buffer is written again and again, while one of the streams lags. */
static void recycle(int derived, int slow_consumer)
{
    const CUstream stream[2] = { app.stream, app_create_stream(app.ctx) };
    AVBufferRef *device[2] = { app_device(app.ctx, stream[0]), app_device(app.ctx, stream[1]) };
    AVBufferRef *pool = app_frames(device[0], AV_PIX_FMT_NV12, W, H), *target;
    Capture expected = { 0 }, actual = { 0 };

    if (derived)
        EXPECT_OK(av_hwframe_ctx_create_derived(&target, AV_PIX_FMT_CUDA, device[1], pool, 0));
    else
        target = app_frames(device[1], AV_PIX_FMT_NV12, W, H);

    app_reset_counters();
    for (int i = 0; i < NB_FRAMES; i++) {
        AVFrame *noise = app_noise(AV_PIX_FMT_NV12, W, H, i), *frame, *mapped;

        app_stall(app.ctx, stream[slow_consumer]);
        frame = app_upload(pool, noise);
        EXPECT_OK(map(&mapped, target, frame, AV_HWFRAME_MAP_READ | AV_HWFRAME_MAP_DIRECT));
        EXPECT(mapped->data[0] == frame->data[0] && mapped->data[1] == frame->data[1]);
        av_frame_free(&frame);
        capture_add(&expected, noise);
        capture_add(&actual, mapped);
        av_frame_free(&mapped);
        av_frame_free(&noise);
    }
    EXPECT(app.counters[APP_ALLOCATIONS] == 1 && app.counters[APP_COPIES] == 2 * NB_FRAMES);
    EXPECT(!app.counters[APP_WAITS] && !app.counters[APP_STRAYS]);

    app_finish(app.ctx, stream[!slow_consumer]);
    capture_finish(&actual, stream[1]);
    capture_compare(&actual, &expected);

    av_buffer_unref(&pool);
    av_buffer_unref(&target);
    av_buffer_unref(&device[0]);
    av_buffer_unref(&device[1]);
    app_destroy_stream(app.ctx, stream[1]);
}

static void order(void)
{
    for (int i = 0; i < 4; i++)
        recycle(i & 1, i >> 1);
}

static void writable(void)
{
    AVBufferRef *producer = app_device(app.ctx, app.stream), *consumer = app_device(app.ctx, NULL);
    AVBufferRef *pool = app_frames(producer, AV_PIX_FMT_NV12, W, H), *target;
    AVFrame *noise = app_noise(AV_PIX_FMT_NV12, W, H, 1), *frame = app_upload(pool, noise);
    AVFrame *first, *second, *host = av_frame_alloc();

    EXPECT_OK(av_hwframe_ctx_create_derived(&target, AV_PIX_FMT_CUDA, consumer, pool, 0));
    EXPECT_OK(map(&first, target, frame, AV_HWFRAME_MAP_READ));
    EXPECT(!av_frame_is_writable(first));
    av_frame_free(&first);

    EXPECT_OK(map(&first,  target, frame, AV_HWFRAME_MAP_READ | AV_HWFRAME_MAP_WRITE));
    EXPECT_OK(map(&second, target, frame, AV_HWFRAME_MAP_READ | AV_HWFRAME_MAP_WRITE));
    EXPECT(av_frame_is_writable(first) && !av_frame_is_writable(second));

    /* The derived context can allocate, copy and download. */
    EXPECT_OK(av_frame_make_writable(second));
    EXPECT(host && second->data[0] != frame->data[0]);
    EXPECT_OK(av_hwframe_transfer_data(host, second, 0));
    EXPECT(capture_checksum(host) == capture_checksum(noise));

    av_frame_free(&first);
    av_frame_free(&second);
    av_frame_free(&frame);
    av_frame_free(&noise);
    av_frame_free(&host);
    av_buffer_unref(&pool);
    av_buffer_unref(&target);
    av_buffer_unref(&producer);
    av_buffer_unref(&consumer);
}

static void expect_refusal(CUcontext ctx, enum AVPixelFormat format, int h, int error)
{
    AVBufferRef *producer = app_device(app.ctx, app.stream), *consumer = app_device(ctx, NULL);
    AVBufferRef *pool   = app_frames(producer, AV_PIX_FMT_NV12, W, H);
    AVBufferRef *target = app_frames(consumer, format, W, h);
    AVFrame *frame = av_frame_alloc(), *mapped;

    EXPECT(frame);
    EXPECT_OK(av_hwframe_get_buffer(pool, frame, 0));
    app.nb_errors = 0;
    EXPECT(map(&mapped, target, frame, AV_HWFRAME_MAP_READ) == error && app.nb_errors == 1);

    av_frame_free(&mapped);
    av_frame_free(&frame);
    av_buffer_unref(&pool);
    av_buffer_unref(&target);
    av_buffer_unref(&producer);
    av_buffer_unref(&consumer);
}

static void refuse(void)
{
    expect_refusal(app.other, AV_PIX_FMT_NV12, H,     AVERROR(ENOSYS));
    expect_refusal(app.ctx,   AV_PIX_FMT_P010, H,     AVERROR(EINVAL));
    expect_refusal(app.ctx,   AV_PIX_FMT_NV12, H - 2, AVERROR(EINVAL));
}

int main(int argc, char **argv)
{
    static const AppCase cases[] = {
        { "order",    order    },
        { "writable", writable },
        { "refuse",   refuse   },
    };

    return app_run_case(cases, FF_ARRAY_ELEMS(cases), argc, argv);
}
