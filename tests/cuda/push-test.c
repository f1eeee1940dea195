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
 * Freeing things when their context cannot be made current. The application has
 * another one current, and must keep it.
 */

#include <stdlib.h>

#include "app.h"
#include "pipeline.h"

static const char *input;
static int nb_refused;

static CUresult CUDAAPI refuse_push(CUcontext ctx)
{
    nb_refused++;
    return CUDA_ERROR_UNKNOWN;
}

static void begin_refusing(AVBufferRef *device)
{
    app_finish(app.ctx, app.stream);
    app_push(app.other);
    app_hwctx(device)->internal->cuda_dl->cuCtxPushCurrent = refuse_push;
}

/* What could not be freed is leaked, so there is no orderly way out. */
static void conclude(void)
{
    EXPECT(nb_refused && app_current() == app.other);
    _Exit(0);
}

static void buffer(void)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVBufferRef *frames = app_frames(device, AV_PIX_FMT_NV12, 64, 32);
    AVFrame *frame = av_frame_alloc();

    EXPECT(frame);
    EXPECT_OK(av_hwframe_get_buffer(frames, frame, 0));

    begin_refusing(device);
    av_frame_free(&frame);
    av_buffer_unref(&frames);
    conclude();
}

/* The pool is kept alive, so that only the decoder is freed meanwhile. */
static void close_decoder(const char *name)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    Pipeline p = { .input = input, .decoder_name = name, .device = device };
    AVFrame *frame = av_frame_alloc();

    EXPECT(frame);
    EXPECT_OK(pipeline_open(&p));
    EXPECT_OK(pipeline_read(&p, frame));
    EXPECT(av_buffer_ref(frame->hw_frames_ctx));
    av_frame_free(&frame);

    begin_refusing(device);
    pipeline_close(&p);
    conclude();
}

static void nvdec(void)
{
    close_decoder(NULL);
}

static void cuvid(void)
{
    close_decoder("h264_cuvid");
}

int main(int argc, char **argv)
{
    static const AppCase cases[] = {
        { "buffer", buffer },
        { "nvdec",  nvdec  },
        { "cuvid",  cuvid  },
    };

    /* A decoder's input follows the case. */
    input = argv[argc - 1];
    return app_run_case(cases, FF_ARRAY_ELEMS(cases), FFMIN(argc, 2), argv);
}
