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
 * Many decoders on one borrowed context, on threads that have never seen CUDA.
 * Each thread's frames are consumed and freed by another thread, some of them
 * after their decoder, graph and device reference.
 */

#include <stdio.h>
#include <stdlib.h>

#include "libavutil/thread.h"
#include "libavutil/threadmessage.h"

#include "capture.h"
#include "pipeline.h"

#define NB_THREADS 8
#define NB_KEPT    3

typedef struct Worker {
    pthread_t decoder, consumer;
    AVThreadMessageQueue *queue;    ///< of frames; NULL ends a video
    CUstream stream;
    int nb_videos;
    Capture capture;
} Worker;

static const char *input, *filters;
static Capture expected;

static void send_frame(Worker *w, AVFrame *frame)
{
    EXPECT_OK(av_thread_message_queue_send(w->queue, &frame, 0));
}

static void decode_video(Worker *w, int threads)
{
    Pipeline p = { .input = input, .filters = filters, .threads = threads };
    AVFrame *kept[NB_KEPT] = { NULL };
    int n = 0, ret;

    EXPECT_OK(av_hwdevice_ctx_set_cuda(&p.device, app.ctx, w->stream, 0));
    EXPECT_OK(pipeline_open(&p));
    for (;; n++) {
        AVFrame *frame = av_frame_alloc();

        EXPECT(frame);
        if ((ret = pipeline_read(&p, frame)) < 0) {
            av_frame_free(&frame);
            break;
        }
        if (kept[n % NB_KEPT])
            send_frame(w, kept[n % NB_KEPT]);
        kept[n % NB_KEPT] = frame;
    }
    EXPECT(ret == AVERROR_EOF && n >= NB_KEPT);
    pipeline_close(&p);
    av_buffer_unref(&p.device);

    for (int i = 0; i < NB_KEPT; i++)
        send_frame(w, kept[(n + i) % NB_KEPT]);
    send_frame(w, NULL);
    EXPECT(!app_current());
}

static void *decode(void *opaque)
{
    Worker *w = opaque;

    for (int i = 0; i < w->nb_videos; i++)
        decode_video(w, 3);
    return NULL;
}

static void consume_video(Worker *w, Capture *capture)
{
    AVFrame *frame;

    capture->nb_frames = 0;
    while (av_thread_message_queue_recv(w->queue, &frame, 0) >= 0 && frame) {
        capture_add(capture, frame);
        av_frame_free(&frame);
    }
    capture_finish(capture, w->stream);
    EXPECT(!app_current());
}

static void *consume(void *opaque)
{
    Worker *w = opaque;

    for (int i = 0; i < w->nb_videos; i++) {
        consume_video(w, &w->capture);
        capture_compare(&w->capture, &expected);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    static Worker workers[NB_THREADS];
    Worker alone = { 0 };

    if (argc != 4) {
        fputs("Usage: threads-test INPUT GRAPH DECODERS\n", stderr);
        return 1;
    }
    input   = argv[1];
    filters = argv[2];
    app_open();

    alone.stream = app.stream;
    EXPECT_OK(av_thread_message_queue_alloc(&alone.queue, CAPTURE_MAX_FRAMES + 1,
                                            sizeof(AVFrame *)));
    decode_video(&alone, 1);
    consume_video(&alone, &expected);
    av_thread_message_queue_free(&alone.queue);

    for (int i = 0; i < NB_THREADS; i++) {
        Worker *w = &workers[i];

        /* Half of them share a stream. */
        w->stream    = i % 2 ? app_create_stream(app.ctx) : app.stream;
        w->nb_videos = (atoi(argv[3]) + i) / NB_THREADS;
        EXPECT_OK(av_thread_message_queue_alloc(&w->queue, 4, sizeof(AVFrame *)));
        EXPECT(!pthread_create(&w->decoder,  NULL, decode,  w));
        EXPECT(!pthread_create(&w->consumer, NULL, consume, w));
    }
    for (int i = 0; i < NB_THREADS; i++) {
        EXPECT(!pthread_join(workers[i].decoder,  NULL));
        EXPECT(!pthread_join(workers[i].consumer, NULL));
        av_thread_message_queue_free(&workers[i].queue);
        if (i % 2)
            app_destroy_stream(app.ctx, workers[i].stream);
    }

    EXPECT(!app.nb_errors);
    app_close();
    return 0;
}
