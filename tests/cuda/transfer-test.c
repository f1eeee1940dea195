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
 * av_hwframe_transfer_data() to, from and between CUDA frames.
 */

#include <string.h>

#include "libavutil/common.h"
#include "libavutil/imgutils.h"
#include "libavutil/pixdesc.h"

#include "capture.h"

static void flip(AVFrame *frame)
{
    const AVBufferRef *ref          = frame->hw_frames_ctx;
    const enum AVPixelFormat format = ref ? ((AVHWFramesContext *)ref->data)->sw_format
                                          : frame->format;
    const int shift = av_pix_fmt_desc_get(format)->log2_chroma_h;

    for (int i = 0; frame->data[i]; i++) {
        frame->data[i] += (AV_CEIL_RSHIFT(frame->height, i == 1 || i == 2 ? shift : 0) - 1) *
                          frame->linesize[i];
        frame->linesize[i] *= -1;
    }
}

static void round_trip(int w, int h, int flip_src, int flip_dst)
{
    static const enum AVPixelFormat formats[] = {
        AV_PIX_FMT_NV12, AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUVA420P, AV_PIX_FMT_P010, AV_PIX_FMT_RGB32,
    };
    AVBufferRef *device = app_device(app.ctx, app.stream);

    for (int i = 0; i < FF_ARRAY_ELEMS(formats); i++) {
        AVBufferRef *frames = app_frames(device, formats[i], w, h);
        AVFrame *src = app_noise(formats[i], w, h, 1);
        AVFrame *dst = app_noise(formats[i], w, h, 2);
        AVFrame *frame;
        Capture capture = { 0 };

        if (flip_src)
            flip(src);
        if (flip_dst)
            flip(dst);
        frame = app_upload(frames, src);
        capture_add(&capture, frame);
        EXPECT_OK(av_hwframe_transfer_data(dst, frame, 0));
        EXPECT(capture_checksum(dst) == capture_checksum(src));
        capture_finish(&capture, app.stream);
        EXPECT(capture.frames[0].checksum == capture_checksum(src));

        av_frame_free(&src);
        av_frame_free(&dst);
        av_frame_free(&frame);
        av_buffer_unref(&frames);
    }
    EXPECT(!app.counters[APP_STRAYS]);
    av_buffer_unref(&device);
}

static void plain(void)
{
    round_trip(70, 34, 0, 0);
}

static void odd_height(void)
{
    round_trip(71, 35, 0, 0);
}

static void bottom_up(void)
{
    round_trip(70, 34, 1, 0);
    round_trip(70, 34, 0, 1);
}

/* From the host over two CUDA frames and back, with each of the four either way up. */
static void bottom_up_device(void)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVBufferRef *frames = app_frames(device, AV_PIX_FMT_NV12, 70, 35);

    for (int flips = 0; flips < 16; flips++) {
        AVFrame *chain[4];

        chain[0] = app_noise(AV_PIX_FMT_NV12, 70, 35, flips);
        chain[3] = app_noise(AV_PIX_FMT_NV12, 70, 35, 99);
        chain[1] = app_upload(frames, chain[3]);
        chain[2] = app_upload(frames, chain[3]);
        for (int i = 0; i < 4; i++)
            if (flips >> i & 1)
                flip(chain[i]);

        for (int i = 0; i < 3; i++) {
            app_reset_counters();
            EXPECT_OK(av_hwframe_transfer_data(chain[i + 1], chain[i], 0));
            EXPECT(i == 1 || app.counters[APP_COPIES] == 2);
        }
        EXPECT(capture_checksum(chain[3]) == capture_checksum(chain[0]));
        for (int i = 0; i < 4; i++)
            av_frame_free(&chain[i]);
    }
    av_buffer_unref(&frames);
    av_buffer_unref(&device);
}

/* The destination may be a part of a wider picture. */
static void padding(void)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVBufferRef *frames = app_frames(device, AV_PIX_FMT_NV12, 64, 32);
    AVFrame *src = app_noise(AV_PIX_FMT_NV12, 64, 32, 1), *frame = app_upload(frames, src);
    AVFrame *dst = app_noise(AV_PIX_FMT_NV12, 128, 32, 2);
    AVFrame *before = app_noise(AV_PIX_FMT_NV12, 128, 32, 2);

    dst->width = 64;
    EXPECT_OK(av_hwframe_transfer_data(dst, frame, 0));
    EXPECT(capture_checksum(dst) == capture_checksum(src));
    EXPECT(!memcmp(dst->data[0] + 64, before->data[0] + 64, 64));

    av_frame_free(&src);
    av_frame_free(&dst);
    av_frame_free(&before);
    av_frame_free(&frame);
    av_buffer_unref(&frames);
    av_buffer_unref(&device);
}

static CUresult CUDAAPI failing_copy(const CUDA_MEMCPY2D *copy, CUstream stream)
{
    return CUDA_ERROR_UNKNOWN;
}

static void failure(void)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVBufferRef *frames = app_frames(device, AV_PIX_FMT_NV12, 64, 32);
    AVFrame *host = app_noise(AV_PIX_FMT_NV12, 64, 32, 1), *frame = app_upload(frames, host);

    app_finish(app.ctx, app.stream);
    app_hwctx(device)->internal->cuda_dl->cuMemcpy2DAsync = failing_copy;
    EXPECT(av_hwframe_transfer_data(frame, host, 0) == AVERROR_EXTERNAL);
    EXPECT(av_hwframe_transfer_data(host, frame, 0) == AVERROR_EXTERNAL);

    av_frame_free(&host);
    av_frame_free(&frame);
    av_buffer_unref(&frames);
    av_buffer_unref(&device);
}

/* The caller may rewrite the source as soon as the transfer returns. */
static void pinned(void)
{
    CUresult (CUDAAPI *alloc_host)(void **, size_t) =
        (void *)FFNV_SYM_FUNC(app.cu->lib, "cuMemAllocHost_v2");
    CUresult (CUDAAPI *free_host)(void *) =
        (void *)FFNV_SYM_FUNC(app.cu->lib, "cuMemFreeHost");
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVBufferRef *frames = app_frames(device, AV_PIX_FMT_NV12, 64, 32);
    AVFrame *noise = app_noise(AV_PIX_FMT_NV12, 64, 32, 1), *src = av_frame_clone(noise), *frame;
    const int size = av_image_get_buffer_size(AV_PIX_FMT_NV12, 64, 32, 1);
    Capture capture = { 0 };
    void *memory;

    /* Pageable memory needs no wait. */
    frame = app_upload(frames, noise);
    EXPECT(src && !app.counters[APP_WAITS]);

    app_push(app.ctx);
    EXPECT(alloc_host(&memory, size) == CUDA_SUCCESS);
    EXPECT_OK(av_image_fill_arrays(src->data, src->linesize, memory, src->format, 64, 32, 1));
    EXPECT_OK(av_frame_copy(src, noise));
    app_stall(app.ctx, app.stream);
    EXPECT_OK(av_hwframe_transfer_data(frame, src, 0));
    memset(memory, 0, size);

    capture_add(&capture, frame);
    capture_finish(&capture, app.stream);
    EXPECT(capture.frames[0].checksum == capture_checksum(noise));
    EXPECT(free_host(memory) == CUDA_SUCCESS);
    app_pop();

    av_frame_free(&src);
    av_frame_free(&noise);
    av_frame_free(&frame);
    av_buffer_unref(&frames);
    av_buffer_unref(&device);
}

/* The destination is read on its own stream, before the copy and after it. */
static void copy_across(CUcontext dst_ctx, int slow_dst)
{
    const CUcontext ctx[2] = { app.ctx, dst_ctx };
    const CUstream stream[2] = { app.stream, app_create_stream(dst_ctx) };
    AVBufferRef *device[2], *frames[2];
    AVFrame *noise[2], *frame[2];
    Capture capture = { 0 };

    for (int i = 0; i < 2; i++) {
        device[i] = app_device(ctx[i], stream[i]);
        frames[i] = app_frames(device[i], AV_PIX_FMT_NV12, 64, 32);
        noise[i]  = app_noise(AV_PIX_FMT_NV12, 64, 32, i);
        frame[i]  = app_upload(frames[i], noise[i]);
        app_finish(ctx[i], stream[i]);
    }

    app_stall(ctx[slow_dst], stream[slow_dst]);
    capture_add(&capture, frame[1]);
    EXPECT_OK(av_hwframe_transfer_data(frame[1], frame[0], 0));
    capture_add(&capture, frame[1]);
    EXPECT(!app.counters[APP_WAITS]);

    app_finish(ctx[!slow_dst], stream[!slow_dst]);
    capture_finish(&capture, stream[1]);
    EXPECT(capture.frames[0].checksum == capture_checksum(noise[1]));
    EXPECT(capture.frames[1].checksum == capture_checksum(noise[0]));

    for (int i = 0; i < 2; i++) {
        av_frame_free(&noise[i]);
        av_frame_free(&frame[i]);
        av_buffer_unref(&frames[i]);
        av_buffer_unref(&device[i]);
    }
    app_destroy_stream(dst_ctx, stream[1]);
    app_reset_counters();
}

static void two_streams(void)
{
    for (int slow_dst = 0; slow_dst < 2; slow_dst++) {
        copy_across(app.ctx,   slow_dst);
        copy_across(app.other, slow_dst);
    }
}

int main(int argc, char **argv)
{
    static const AppCase cases[] = {
        { "plain",       plain       },
        { "failure",     failure     },
        { "odd-height",  odd_height  },
        { "bottom-up",   bottom_up   },
        { "padding",     padding     },
        { "bottom-up-device", bottom_up_device },
        { "pinned",      pinned      },
        { "two-streams", two_streams },
    };

    return app_run_case(cases, FF_ARRAY_ELEMS(cases), argc, argv);
}
