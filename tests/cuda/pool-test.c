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
 * Decoding into a frame pool that the application supplies.
 */

#include <string.h>

#include "libavutil/imgutils.h"

#include "capture.h"
#include "pipeline.h"

#define SLOT_SIZE (1 << 19)
#define NB_SLOTS  32

static const char *input;
static CUdeviceptr slab;
static int nb_slots_taken, explained;
static void (*spoil)(AVHWFramesContext *frames);
static const char *explanation;

static void keep_slot(void *opaque, uint8_t *data)
{
}

static AVBufferRef *take_slot(size_t size)
{
    EXPECT(nb_slots_taken < NB_SLOTS);
    return av_buffer_create((uint8_t *)slab + size * nb_slots_taken++, size, keep_slot, NULL, 0);
}

static void free_pool(AVHWFramesContext *frames)
{
    av_buffer_pool_uninit(&frames->pool);
}

static void prepare_frames(AVCodecContext *decoder)
{
    AVHWFramesContext *frames;

    EXPECT_OK(avcodec_get_hw_frames_parameters(decoder, decoder->hw_device_ctx, AV_PIX_FMT_CUDA,
                                               &decoder->hw_frames_ctx));
    frames = (AVHWFramesContext *)decoder->hw_frames_ctx->data;
    EXPECT(av_image_get_buffer_size(frames->sw_format, frames->width, frames->height, 512) <=
           SLOT_SIZE);
    frames->free = free_pool;
    frames->pool = av_buffer_pool_init(SLOT_SIZE, take_slot);
    EXPECT(frames->pool);
    if (spoil)
        spoil(frames);
    EXPECT_OK(av_hwframe_ctx_init(decoder->hw_frames_ctx));
}

/** @return what ended the decoding */
static int decode(Capture *capture, int use_pool)
{
    Pipeline p = {
        .input          = input,
        .device         = use_pool ? app_device(app.ctx, app.stream) : NULL,
        .prepare_frames = prepare_frames,
    };
    AVFrame *frame = av_frame_alloc();
    int ret;

    app_push(app.ctx);
    EXPECT_CU(cuMemAlloc(&slab, SLOT_SIZE * NB_SLOTS));
    nb_slots_taken = 0;

    EXPECT(frame);
    EXPECT_OK(pipeline_open(&p));
    while ((ret = pipeline_read(&p, frame)) >= 0) {
        EXPECT(!use_pool || (CUdeviceptr)frame->data[0] - slab < SLOT_SIZE * NB_SLOTS);
        capture_add(capture, frame);
        av_frame_unref(frame);
    }
    capture_finish(capture, app.stream);

    av_frame_free(&frame);
    pipeline_close(&p);
    av_buffer_unref(&p.device);
    EXPECT_CU(cuMemFree(slab));
    app_pop();
    return ret;
}

/* One copy a plane, straight into the application's memory. */
static void direct(void)
{
    static Capture expected, actual;

    EXPECT(decode(&expected, 0) == AVERROR_EOF);
    EXPECT(decode(&actual,   1) == AVERROR_EOF);
    capture_compare(&actual, &expected);
    EXPECT(app.counters[APP_COPIES] == 2 * actual.nb_frames);
    EXPECT(!app.counters[APP_ALLOCATIONS] && !app.counters[APP_STRAYS]);
}

static void look_for_explanation(void *avcl, int level, const char *format, va_list args)
{
    explained |= level == AV_LOG_ERROR && strstr(format, explanation);
}

static void crop(AVHWFramesContext *frames)
{
    frames->height -= 8;
}

static void unsize(AVHWFramesContext *frames)
{
    frames->initial_pool_size = 0;
}

static void expect_refusal(void (*how)(AVHWFramesContext *), const char *message)
{
    static Capture capture;

    spoil       = how;
    explanation = message;
    explained   = 0;
    EXPECT(decode(&capture, 1) != AVERROR_EOF && explained);
}

static void unusable(void)
{
    av_log_set_callback(look_for_explanation);
    expect_refusal(crop,   "too small");
    expect_refusal(unsize, "initial_pool_size");
}

int main(int argc, char **argv)
{
    static const AppCase cases[] = {
        { "direct",   direct   },
        { "unusable", unusable },
    };

    /* The input follows the case. */
    input = argv[argc - 1];
    return app_run_case(cases, FF_ARRAY_ELEMS(cases), argc - 1, argv);
}
