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
 * Creating, adopting and freeing CUDA devices and pools.
 */

#include "libavutil/thread.h"

#include "capture.h"

/* This can fail only on a machine with several GPUs. */
static void adopt(void)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);

    EXPECT(app_hwctx(device)->internal->cuda_device == app.gpu);
    EXPECT(!app_current());
    av_buffer_unref(&device);

    app_push(app.ctx);
    EXPECT_OK(av_hwdevice_ctx_create(&device, AV_HWDEVICE_TYPE_CUDA, NULL, NULL,
                                     AV_CUDA_USE_CURRENT_CONTEXT));
    EXPECT(app_hwctx(device)->internal->cuda_device == app.gpu);
    av_buffer_unref(&device);
    app_pop();
}

static void no_context(void)
{
    AVBufferRef *device = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);

    EXPECT(device);
    EXPECT(av_hwdevice_ctx_init(device) == AVERROR(EINVAL));
    EXPECT(app.nb_errors == 1);
    av_buffer_unref(&device);

    EXPECT(app_create_device(&device, "current_ctx=1") == AVERROR(EINVAL));
    EXPECT(app.nb_errors == 2);
}

static void active_primary(void)
{
    unsigned before, after;
    AVBufferRef *device;
    CUcontext primary;
    int active;

    EXPECT_CU(cuDevicePrimaryCtxRetain(&primary, app.gpu));
    EXPECT_CU(cuDevicePrimaryCtxGetState(app.gpu, &before, &active));

    EXPECT_OK(app_create_device(&device, "primary_ctx=1"));
    EXPECT(app_hwctx(device)->cuda_ctx == primary);
    av_buffer_unref(&device);

    EXPECT_CU(cuDevicePrimaryCtxGetState(app.gpu, &after, &active));
    EXPECT(active && after == before);
    EXPECT_CU(cuDevicePrimaryCtxRelease(app.gpu));
}

/* Free everything with an upload and the application's own copy still queued. */
static void free_pending(int destroy_stream)
{
    CUstream stream = app_create_stream(app.ctx);
    AVBufferRef *device = app_device(app.ctx, stream);
    AVBufferRef *frames = app_frames(device, AV_PIX_FMT_NV12, 64, 32);
    AVFrame *src = app_noise(AV_PIX_FMT_NV12, 64, 32, 1), *frame;
    Capture capture = { 0 };
    CUevent copied;

    app_stall(app.ctx, stream);
    frame = app_upload(frames, src);
    capture_add(&capture, frame);

    app_push(app.ctx);
    EXPECT_CU(cuEventCreate(&copied, CU_EVENT_DISABLE_TIMING));
    EXPECT_CU(cuEventRecord(copied, stream));
    EXPECT_CU(cuStreamWaitEvent(app.stream, copied, 0));
    EXPECT_CU(cuEventDestroy(copied));
    app_pop();

    if (destroy_stream)
        app_destroy_stream(app.ctx, stream);
    av_frame_free(&frame);
    av_buffer_unref(&frames);
    av_buffer_unref(&device);
    if (!destroy_stream)
        app_destroy_stream(app.ctx, stream);

    capture_finish(&capture, app.stream);
    EXPECT(capture.frames[0].checksum == capture_checksum(src));
    EXPECT(!app.nb_errors);
    av_frame_free(&src);
}

static void pending(void)
{
    free_pending(0);
    free_pending(1);
}

#if HAVE_THREADS
#define STREAM_PER_THREAD ((CUstream)2)

static void *download(void *frame)
{
    AVFrame *dst = av_frame_alloc();

    EXPECT(dst);
    EXPECT_OK(av_hwframe_transfer_data(dst, frame, 0));
    return dst;
}

/* Upload on this thread and download on another. */
static void per_thread(void)
{
    for (int set_late = 0; set_late < 2; set_late++) {
        AVBufferRef *device = app_device(app.ctx, set_late ? NULL : STREAM_PER_THREAD), *frames;
        AVFrame *src = app_noise(AV_PIX_FMT_NV12, 64, 32, set_late), *frame, *dst;
        pthread_t thread;
        void *result;

        if (set_late)
            app_hwctx(device)->stream = STREAM_PER_THREAD;
        frames = app_frames(device, src->format, src->width, src->height);
        app_stall(app.ctx, STREAM_PER_THREAD);
        frame = app_upload(frames, src);
        EXPECT(!pthread_create(&thread, NULL, download, frame));
        EXPECT(!pthread_join(thread, &result));
        dst = result;
        EXPECT(capture_checksum(dst) == capture_checksum(src));

        av_frame_free(&src);
        av_frame_free(&dst);
        av_frame_free(&frame);
        av_buffer_unref(&frames);
        av_buffer_unref(&device);
    }
}
#endif

int main(int argc, char **argv)
{
    static const AppCase cases[] = {
        { "adopt",          adopt          },
        { "no-context",     no_context     },
        { "active-primary", active_primary },
        { "pending",        pending        },
#if HAVE_THREADS
        { "per-thread",     per_thread     },
#endif
    };

    return app_run_case(cases, FF_ARRAY_ELEMS(cases), argc, argv);
}
