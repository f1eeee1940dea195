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
 * The life of a CUDA filter off the happy path. The application has a context of
 * its own current throughout, and must keep it.
 */

#include "capture.h"
#include "pipeline.h"

#define NB_FRAMES 4

static const char *graph;
static AVBufferRef *frames;
static int width = 70, height = 34;

static int produce(Pipeline *p, AVFrame *frame)
{
    AVFrame *noise;
    int ret;

    if (p->nb_inputs == NB_FRAMES)
        return AVERROR_EOF;
    noise = app_noise(AV_PIX_FMT_YUV420P, width, height, p->nb_inputs);
    ret   = av_hwframe_get_buffer(frames, frame, 0);
    frame->width  = width;
    frame->height = height;
    if (ret >= 0)
        ret = av_hwframe_transfer_data(frame, noise, 0);
    av_frame_free(&noise);
    return ret;
}

/** @param margin by how much the pool is larger than the frames */
static void begin(Pipeline *p, int margin)
{
    *p = (Pipeline){ .produce = produce, .filters = graph,
                     .device = app_device(app.ctx, app.stream) };
    frames = app_frames(p->device, AV_PIX_FMT_YUV420P, width + margin, height + margin);
    app_push(app.other);
    EXPECT_OK(pipeline_open(p));
}

static int configure(Pipeline *p)
{
    return pipeline_configure(p, &(AVFrame){ .format = AV_PIX_FMT_CUDA, .hw_frames_ctx = frames,
                                             .width  = width, .height = height });
}

static int run(Pipeline *p, Capture *capture)
{
    AVFrame *frame = av_frame_alloc();
    int ret;

    EXPECT(frame);
    while ((ret = pipeline_read(p, frame)) >= 0) {
        if (capture)
            capture_add(capture, frame);
        av_frame_unref(frame);
    }
    av_frame_free(&frame);
    return ret == AVERROR_EOF ? 0 : ret;
}

static void end(Pipeline *p)
{
    EXPECT(app_current() == app.other);
    av_buffer_unref(&frames);
    av_buffer_unref(&p->device);
    pipeline_close(p);
    EXPECT(app_current() == app.other);
    app_pop();
    EXPECT(!app_current());
}

static void unused(void)
{
    Pipeline p;

    begin(&p, 0);
    EXPECT_OK(configure(&p));
    end(&p);
    EXPECT(!app.nb_errors);
}

/* Nothing but the filter is left to keep the device alive. */
static void last(void)
{
    Pipeline p;

    begin(&p, 0);
    EXPECT_OK(configure(&p));
    avfilter_free(p.source);
    avfilter_free(p.sink);
    end(&p);
    EXPECT(!app.nb_errors);
}

static void too_small(void)
{
    Pipeline p;

    width = height = 4;
    begin(&p, 0);
    EXPECT(configure(&p) == AVERROR(EINVAL));
    end(&p);
}

static void fail_each_call(int while_running)
{
    for (int n = 1, failed = 1; failed; n++) {
        Pipeline p;
        int ret;

        begin(&p, 0);
        if (while_running)
            EXPECT_OK(configure(&p));
        app.fail_in = n;
        ret    = while_running ? run(&p, NULL) : configure(&p);
        failed = !app.fail_in;
        app.fail_in = 0;
        EXPECT(failed == (ret < 0) && (failed || n > 1));
        end(&p);
    }
}

static void failing_config(void)
{
    fail_each_call(0);
}

static void failing_run(void)
{
    fail_each_call(1);
}

/* Neither the pitch nor what lies between the planes may matter. */
static void layout(void)
{
    static Capture captures[2];

    for (int i = 0; i < 2; i++) {
        Pipeline p;

        begin(&p, i * 1100);
        EXPECT_OK(run(&p, &captures[i]));
        capture_finish(&captures[i], app.stream);
        EXPECT(!app.counters[APP_STRAYS]);
        end(&p);
    }
    capture_compare(&captures[0], &captures[1]);
}

/* The last row of each plane must be where the pool puts the first. */
static void flipped(void)
{
    AVFrame *frame = av_frame_alloc(), *upright = av_frame_alloc();
    Pipeline p;

    EXPECT(frame && upright);
    begin(&p, 0);
    EXPECT_OK(pipeline_read(&p, frame));
    EXPECT_OK(av_hwframe_get_buffer(frames, upright, 0));
    for (int i = 0; i < 3; i++) {
        const uint8_t *last = frame->data[i] + ((height >> !!i) - 1) * frame->linesize[i];

        EXPECT(last - frame->buf[0]->data == upright->data[i] - upright->buf[0]->data);
    }
    av_frame_free(&frame);
    av_frame_free(&upright);
    end(&p);
}

int main(int argc, char **argv)
{
    static const AppCase cases[] = {
        { "unused",         unused         },
        { "last",           last           },
        { "too-small",      too_small      },
        { "failing-config", failing_config },
        { "failing-run",    failing_run    },
        { "layout",         layout         },
        { "flipped",        flipped        },
    };

    /* The graph follows the case. */
    graph = argv[argc - 1];
    return app_run_case(cases, FF_ARRAY_ELEMS(cases), argc - 1, argv);
}
