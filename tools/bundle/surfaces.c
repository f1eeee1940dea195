/*
 * surfaces map|unmap|unmap-other VIDEO
 *
 * Finds out how NVDEC's output surfaces are ordered with streams. With unsafe output, a frame
 * is the mapped surface itself, and freeing the frame unmaps it.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/cuda/capture.h"
#include "tests/cuda/pipeline.h"

#define NB_FRAMES 12

static void hold(CUstream stream)
{
    for (int i = 0; i < 3; i++)
        app_stall(app.ctx, stream);
}

/** Queue the copy on any stream. */
static void copy_on(CUstream stream, Capture *capture, const AVFrame *frame, AVBufferRef *device)
{
    app_hwctx(device)->stream = stream;
    capture_add(capture, frame);
    app_hwctx(device)->stream = app.stream;
}

static int count_wrong(const Capture *actual, const char *video, AVFrame *frame)
{
    Pipeline software = { .input = video };
    int wrong = 0;

    EXPECT_OK(pipeline_open(&software));
    for (int i = 0; i < NB_FRAMES; i++) {
        EXPECT_OK(pipeline_read(&software, frame));
        wrong += capture_checksum(frame) != actual->frames[i].checksum;
        av_frame_unref(frame);
    }
    pipeline_close(&software);
    return wrong;
}

int main(int argc, char **argv)
{
    static Capture capture;
    Pipeline p = { .hwaccel_flags = AV_HWACCEL_FLAG_UNSAFE_OUTPUT };
    AVFrame *frame = av_frame_alloc();
    int mapping, waits = 0;
    CUstream stream;

    if (argc != 3) {
        fprintf(stderr, "usage: surfaces map|unmap|unmap-other VIDEO\n");
        return 2;
    }
    EXPECT(frame);
    app_open();
    app_push(app.ctx);
    mapping  = !strcmp(argv[1], "map");
    stream   = strcmp(argv[1], "unmap") ? app_create_stream(app.ctx) : app.stream;
    p.input  = argv[2];
    p.device = app_device(app.ctx, app.stream);
    EXPECT_OK(pipeline_open(&p));

    for (int i = 0; i < NB_FRAMES; i++) {
        if (mapping)
            hold(app.stream);
        EXPECT_OK(pipeline_read(&p, frame));
        if (mapping) {
            /* If mapping has queued work behind the hold, this copy comes too early. */
            waits += app.cu->cuStreamQuery(app.stream) == CUDA_SUCCESS;
            copy_on(stream, &capture, frame, p.device);
            app_finish(app.ctx, stream);
            app_finish(app.ctx, app.stream);
            av_frame_unref(frame);
        } else {
            app_finish(app.ctx, app.stream);
            hold(stream);
            copy_on(stream, &capture, frame, p.device);
            av_frame_unref(frame);
            waits += app.cu->cuStreamQuery(stream) == CUDA_SUCCESS;
        }
    }
    capture_finish(&capture, stream);

    printf(mapping ? "of %d maps, %d waited for the stream, and %d left work on it\n"
                   : "of %d unmaps, %d waited for the copy, and %d pictures were wrong\n",
           NB_FRAMES, waits, count_wrong(&capture, argv[2], frame));
    fflush(stdout);
    _Exit(0);
}
