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
 * Decode and filter on the application's context and stream without ever
 * waiting, free everything with that work still queued, and check the pictures,
 * the context stack and the calls that were made.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config.h"

#if CONFIG_NVENC
#include "libavcodec/nvenc.h"
#endif
#include "libavutil/avstring.h"
#include "libavutil/dict.h"
#include "libavutil/mem.h"
#include "libavutil/time.h"

#include "capture.h"
#include "pipeline.h"

/* Pools have reached their size after this many frames. */
#define WARM_UP 4

static const char usage[] =
    "Usage: pipeline-test INPUT [OPTION=VALUE]...\n"
    "  decoder=NAME     see Pipeline.decoder_name\n"
    "  filters=GRAPH    compared with the same on the default stream, waiting for each frame\n"
    "  software=1       ...or with the same on the CPU, without the _cuda suffixes\n"
    "  second=stream|context  give hwupload and hwmap a device on another one\n"
    "  encoder=NAME     also encode the frames\n"
    "  threads=N        decode with frame threads\n"
    "  unsafe=1         set AV_HWACCEL_FLAG_UNSAFE_OUTPUT\n"
    "  current=own|other  the context that is current meanwhile; by default none\n"
    "  rewind=N         go back to the start after N frames\n"
    "  block=1          keep the default stream blocked once warmed up\n"
    "  COUNTER=N        calls to expect a frame once warmed up, where COUNTER is\n"
    "                   pushes, waits, allocations, uploads, copies, launches or textures\n";

static const char *const counter_names[APP_NB_COUNTERS] = {
    [APP_PUSHES]      = "pushes",
    [APP_WAITS]       = "waits",
    [APP_ALLOCATIONS] = "allocations",
    [APP_UPLOADS]     = "uploads",
    [APP_COPIES]      = "copies",
    [APP_LAUNCHES]    = "launches",
    [APP_TEXTURES]    = "textures",
};

static AVDictionary *options;
static atomic_int released, gave_up;

static const char *text(const char *name)
{
    const AVDictionaryEntry *entry = av_dict_get(options, name, NULL, 0);

    return entry ? entry->value : NULL;
}

static int number(const char *name)
{
    return text(name) ? atoi(text(name)) : 0;
}

static void CUDAAPI block(CUstream stream, CUresult status, void *opaque)
{
    for (int ms = 0; !atomic_load(&released); ms++) {
        if (ms == 10000) {
            atomic_store(&gave_up, 1);
            break;
        }
        av_usleep(1000);
    }
}

static int next_frame(Pipeline *p, Capture *capture)
{
    AVFrame *frame = av_frame_alloc();
    int ret;

    EXPECT(frame);
    if (capture->nb_frames && capture->nb_frames == number("rewind"))
        EXPECT_OK(pipeline_rewind(p));
    ret = pipeline_read(p, frame);
    EXPECT(ret >= 0 || ret == AVERROR_EOF);
    if (ret >= 0)
        capture_add(capture, frame);
    av_frame_free(&frame);
    return ret >= 0;
}

static void run_reference(Capture *capture, const char *input)
{
    const int software = !text("filters") || number("software");
    AVBufferRef *device = software ? NULL : app_device(app.ctx, NULL);
    char *filters = text("filters") && software ? av_strireplace(text("filters"), "_cuda", "")
                                                : NULL;
    Pipeline p = {
        .input        = input,
        .device       = device,
        .filters      = software ? filters : text("filters"),
        .decoder_name = text("decoder"),
    };

    EXPECT_OK(pipeline_open(&p));
    while (next_frame(&p, capture))
        capture_finish(capture, NULL);
    pipeline_close(&p);
    av_buffer_unref(&device);
    av_free(filters);
}

static void check_counters(int nb_frames)
{
    EXPECT(!app.counters[APP_STRAYS]);
    for (int i = 0; i < APP_NB_COUNTERS; i++) {
        const char *name = counter_names[i];

        if (!name || !text(name))
            continue;
        fprintf(stderr, "%d %s in %d frames\n", app.counters[i], name, nb_frames);
        EXPECT(nb_frames > 0 && app.counters[i] == number(name) * nb_frames);
    }
}

static void run(Capture *capture, const char *input)
{
    const CUcontext current = !text("current") ? NULL :
                              strcmp(text("current"), "own") ? app.other : app.ctx;
    const CUcontext second_ctx = !text("second") ? NULL :
                                 strcmp(text("second"), "stream") ? app.other : app.ctx;
    const CUstream second_stream = second_ctx ? app_create_stream(second_ctx) : NULL;
    Pipeline p = {
        .input         = input,
        .device        = app_device(app.ctx, app.stream),
        .filter_device = second_ctx ? app_device(second_ctx, second_stream) : NULL,
        .filters       = text("filters"),
        .decoder_name  = text("decoder"),
        .encoder_name  = text("encoder"),
        .threads       = number("threads"),
        .hwaccel_flags = number("unsafe") ? AV_HWACCEL_FLAG_UNSAFE_OUTPUT : 0,
    };

    if (current)
        app_push(current);

    app_reset_counters();
    app_stall(app.ctx, app.stream);
    EXPECT_OK(pipeline_open(&p));
    while (next_frame(&p, capture)) {
        EXPECT(app_current() == current);
        /* The driver may run all callbacks on one thread, which block() then holds. */
        if (second_ctx && capture->nb_frames % 8 == 0 &&
            !(number("block") && capture->nb_frames > WARM_UP))
            app_stall(second_ctx, second_stream);
        if (capture->nb_frames != WARM_UP)
            continue;
        EXPECT(!app.counters[APP_STRAYS]);
        app_reset_counters();
#if CONFIG_NVENC
        /* It loads the driver for itself. */
        if (p.encoder)
            app_watch_functions(((NvencContext *)p.encoder->priv_data)->nvenc_dload_funcs.cuda_dl);
#endif
        if (number("block")) {
            app_push(app.ctx);
            EXPECT_CU(cuStreamAddCallback(NULL, block, NULL, 0));
            app_pop();
        }
    }
    check_counters(capture->nb_frames - WARM_UP);

    if (number("block")) {
        app_finish(app.ctx, app.stream);
        EXPECT(!gave_up);
        released = 1;
    }

    EXPECT(!p.encoder_name || p.nb_packets == capture->nb_frames);
    av_buffer_unref(&p.device);
    av_buffer_unref(&p.filter_device);
    pipeline_close(&p);
    if (second_ctx) {
        app_finish(second_ctx, second_stream);
        app_destroy_stream(second_ctx, second_stream);
    }
    capture_finish(capture, app.stream);

    EXPECT(app_current() == current);
    if (current)
        app_pop();
}

int main(int argc, char **argv)
{
    static Capture expected, actual;

    if (argc < 2) {
        fputs(usage, stderr);
        return 1;
    }
    for (int i = 2; i < argc; i++) {
        char *value = strchr(argv[i], '=');

        EXPECT(value);
        *value++ = 0;
        EXPECT(strstr(usage, argv[i]));
        EXPECT_OK(av_dict_set(&options, argv[i], value, 0));
    }

    app_open();
    run_reference(&expected, argv[1]);
    run(&actual, argv[1]);
    capture_compare(&actual, &expected);
    EXPECT(!app.nb_errors);
    app_close();

    av_dict_free(&options);
    return 0;
}
