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
 * What filters do with one frame, apart from its pixels.
 */

#include "app.h"
#include "pipeline.h"

#define WIDTH  64
#define HEIGHT 32

static AVBufferRef *frames;
static int cropped;

static int produce(Pipeline *p, AVFrame *frame)
{
    if (p->nb_inputs)
        return AVERROR_EOF;
    EXPECT_OK(av_hwframe_get_buffer(frames, frame, 0));
    if (cropped) {
        frame->crop_left   = 2;
        frame->crop_right  = 4;
        frame->crop_top    = 6;
        frame->crop_bottom = 8;
    }
    return 0;
}

/** @return the cropping of the output as four digits: left, right, top and bottom */
static int filter(const char *graph)
{
    Pipeline p = { .produce = produce, .filters = graph,
                   .device = app_device(app.ctx, app.stream) };
    AVFrame *frame = av_frame_alloc();
    int digits;

    frames = app_frames(p.device, AV_PIX_FMT_NV12, WIDTH, HEIGHT);
    EXPECT(frame);
    EXPECT_OK(pipeline_open(&p));
    EXPECT_OK(pipeline_read(&p, frame));
    digits = frame->crop_left * 1000 + frame->crop_right * 100 +
             frame->crop_top  * 10   + frame->crop_bottom;

    av_frame_free(&frame);
    pipeline_close(&p);
    av_buffer_unref(&frames);
    av_buffer_unref(&p.device);
    return digits;
}

static void flipped_crop(void)
{
    cropped = 1;
    EXPECT(filter("vflip") == 2486);
}

static void scaled_crop(void)
{
    cropped = 1;
    EXPECT(filter("scale_cuda=48:16:nearest") == 0);
}

/* Loading a module and looking its kernels up count as other calls. */
static void passthrough(void)
{
    filter("scale_cuda=iw:ih");
    EXPECT(!app.counters[APP_OTHERS] && !app.counters[APP_LAUNCHES]);
}

int main(int argc, char **argv)
{
    static const AppCase cases[] = {
        { "flipped-crop", flipped_crop },
        { "scaled-crop",  scaled_crop  },
        { "passthrough",  passthrough  },
    };

    return app_run_case(cases, FF_ARRAY_ELEMS(cases), argc, argv);
}
