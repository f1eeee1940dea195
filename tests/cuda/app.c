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

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config.h"

#include "libavutil/dict.h"
#include "libavutil/lfg.h"
#include "libavutil/thread.h"
#include "libavutil/time.h"

#include "app.h"

App app;

void app_expect(int holds, const char *text, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
    _Exit(1);
}

static void count_errors(void *avcl, int level, const char *format, va_list args)
{
    app.nb_errors += level <= AV_LOG_ERROR;
    av_log_default_callback(avcl, level, format, args);
}

void app_open(void)
{
    int nb_gpus;

    av_log_set_callback(count_errors);
    EXPECT_OK(cuda_load_functions(&app.cu, NULL));
    EXPECT_CU(cuInit(0));
    EXPECT_CU(cuDeviceGetCount(&nb_gpus));
    EXPECT_CU(cuDeviceGet(&app.gpu, nb_gpus - 1));
    EXPECT_CU(cuCtxCreate(&app.ctx, 0, app.gpu));
    app_pop();
    EXPECT_CU(cuCtxCreate(&app.other, 0, app.gpu));
    app_pop();
    app.stream = app_create_stream(app.ctx);
}

void app_close(void)
{
    EXPECT(!app_current());
    if (app.stream)
        app_destroy_stream(app.ctx, app.stream);
    EXPECT_CU(cuCtxDestroy(app.other));
    EXPECT_CU(cuCtxDestroy(app.ctx));
    cuda_free_functions(&app.cu);
}

int app_run_case(const AppCase *cases, int nb_cases, int argc, char **argv)
{
    for (int i = 0; argc == 2 && i < nb_cases; i++) {
        if (strcmp(argv[1], cases[i].name))
            continue;
        app_open();
        cases[i].run();
        app_close();
        return 0;
    }

    fprintf(stderr, "Usage: %s CASE, which is one of:\n", argv[0]);
    for (int i = 0; i < nb_cases; i++)
        fprintf(stderr, "  %s\n", cases[i].name);
    return 1;
}

CUcontext app_current(void)
{
    CUcontext ctx;

    EXPECT_CU(cuCtxGetCurrent(&ctx));
    return ctx;
}

void app_push(CUcontext ctx)
{
    EXPECT_CU(cuCtxPushCurrent(ctx));
}

void app_pop(void)
{
    CUcontext ctx;

    EXPECT_CU(cuCtxPopCurrent(&ctx));
}

CUstream app_create_stream(CUcontext ctx)
{
    CUstream stream;

    app_push(ctx);
    EXPECT_CU(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    app_pop();
    return stream;
}

void app_destroy_stream(CUcontext ctx, CUstream stream)
{
    app_push(ctx);
    EXPECT_CU(cuStreamDestroy(stream));
    app_pop();
}

void app_finish(CUcontext ctx, CUstream stream)
{
    app_push(ctx);
    EXPECT_CU(cuStreamSynchronize(stream));
    app_pop();
}

static void CUDAAPI doze(CUstream stream, CUresult status, void *opaque)
{
    av_usleep(20000);
}

void app_stall(CUcontext ctx, CUstream stream)
{
    app_push(ctx);
    EXPECT_CU(cuStreamAddCallback(stream, doze, NULL, 0));
    app_pop();
}

#if HAVE_THREADS
static pthread_t capturer;
static atomic_int capturing;

static void *capture_graph(void *unused)
{
    CUresult (CUDAAPI *begin)(CUstream, int) =
        (void *)FFNV_SYM_FUNC(app.cu->lib, "cuStreamBeginCapture_v2");
    CUresult (CUDAAPI *end)(CUstream, void **) =
        (void *)FFNV_SYM_FUNC(app.cu->lib, "cuStreamEndCapture");
    CUresult (CUDAAPI *destroy)(void *) = (void *)FFNV_SYM_FUNC(app.cu->lib, "cuGraphDestroy");
    const CUstream stream = app_create_stream(app.ctx);
    void *graph;

    app_push(app.ctx);
    EXPECT(begin && end && destroy && begin(stream, 0) == CUDA_SUCCESS);
    for (capturing = 1; capturing; )
        av_usleep(1000);
    EXPECT(end(stream, &graph) == CUDA_SUCCESS && destroy(graph) == CUDA_SUCCESS);
    app_pop();
    app_destroy_stream(app.ctx, stream);
    return NULL;
}

void app_begin_graph(void)
{
    EXPECT(!pthread_create(&capturer, NULL, capture_graph, NULL));
    while (!capturing)
        av_usleep(1000);
}

void app_end_graph(void)
{
    capturing = 0;
    EXPECT(!pthread_join(capturer, NULL));
}
#endif

#define WATCHED_CALLS(X)                                                                       \
    X(cuCtxPushCurrent,    APP_PUSHES,      0,       (CUcontext c), (c))                       \
    X(cuCtxPopCurrent,     APP_POPS,        0,       (CUcontext *c), (c))                      \
    X(cuStreamSynchronize, APP_WAITS,       !stream, (CUstream stream), (stream))              \
    X(cuEventSynchronize,  APP_WAITS,       0,       (CUevent e), (e))                         \
    X(cuMemAlloc,          APP_ALLOCATIONS, 0,       (CUdeviceptr *p, size_t n), (p, n))       \
    X(cuMemcpyHtoD,        APP_UPLOADS,     1,       (CUdeviceptr d, const void *s, size_t n), \
      (d, s, n))                                                                               \
    X(cuMemcpyHtoDAsync,   APP_UPLOADS,     !stream,                                           \
      (CUdeviceptr d, const void *s, size_t n, CUstream stream), (d, s, n, stream))            \
    X(cuMemcpy2D,          APP_COPIES,      1,       (const CUDA_MEMCPY2D *c), (c))            \
    X(cuMemcpy2DAsync,     APP_COPIES,      !stream,                                           \
      (const CUDA_MEMCPY2D *c, CUstream stream), (c, stream))                                  \
    X(cuTexObjectCreate,   APP_TEXTURES,    0,                                                 \
      (CUtexObject *o, const CUDA_RESOURCE_DESC *r, const CUDA_TEXTURE_DESC *t,                \
       const CUDA_RESOURCE_VIEW_DESC *v), (o, r, t, v))                                        \
    X(cuLaunchKernel,      APP_LAUNCHES,    !stream,                                           \
      (CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,          \
       unsigned bz, unsigned shared, CUstream stream, void **p, void **e),                     \
      (f, gx, gy, gz, bx, by, bz, shared, stream, p, e))                                       \
    X(cuMemsetD8Async,     APP_OTHERS,      !stream,                                           \
      (CUdeviceptr d, unsigned char v, size_t n, CUstream stream), (d, v, n, stream))          \
    X(cuModuleLoadData,    APP_OTHERS,      0,       (CUmodule *m, const void *i), (m, i))     \
    X(cuModuleGetFunction, APP_OTHERS,      0,                                                 \
      (CUfunction *f, CUmodule m, const char *name), (f, m, name))

#define DEFINE_WATCHER(name, counter, stray, params, args)          \
static CUresult CUDAAPI watch_##name params                         \
{                                                                   \
    app.counters[counter]++;                                        \
    app.counters[APP_STRAYS] += stray;                              \
    if (counter > APP_WAITS && app.fail_in > 0 && !--app.fail_in)   \
        return CUDA_ERROR_UNKNOWN;                                  \
    return app.cu->name args;                                       \
}
WATCHED_CALLS(DEFINE_WATCHER)

AVCUDADeviceContext *app_hwctx(const AVBufferRef *device)
{
    return ((AVHWDeviceContext *)device->data)->hwctx;
}

void app_watch_functions(CudaFunctions *cu)
{
#define INSTALL_WATCHER(name, ...) cu->name = watch_##name;
    WATCHED_CALLS(INSTALL_WATCHER)
}

void app_watch(AVBufferRef *device)
{
    app_watch_functions(app_hwctx(device)->internal->cuda_dl);
}

void app_reset_counters(void)
{
    for (int i = 0; i < APP_NB_COUNTERS; i++)
        app.counters[i] = 0;
}

AVBufferRef *app_device(CUcontext ctx, CUstream stream)
{
    AVBufferRef *device = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);

    EXPECT(device);
    app_hwctx(device)->cuda_ctx = ctx;
    app_hwctx(device)->stream   = stream;
    EXPECT_OK(av_hwdevice_ctx_init(device));
    app_watch(device);
    return device;
}

int app_create_device(AVBufferRef **device, const char *option_list)
{
    AVDictionary *options = NULL;
    char index[16];
    int ret;

    snprintf(index, sizeof(index), "%d", app.gpu);
    EXPECT_OK(av_dict_parse_string(&options, option_list, "=", ",", 0));
    ret = av_hwdevice_ctx_create(device, AV_HWDEVICE_TYPE_CUDA, index, options, 0);
    av_dict_free(&options);
    return ret;
}

AVBufferRef *app_frames(AVBufferRef *device, enum AVPixelFormat format, int w, int h)
{
    AVBufferRef *ref = av_hwframe_ctx_alloc(device);
    AVHWFramesContext *frames;

    EXPECT(ref);
    frames = (AVHWFramesContext *)ref->data;
    frames->format    = AV_PIX_FMT_CUDA;
    frames->sw_format = format;
    frames->width     = w;
    frames->height    = h;
    EXPECT_OK(av_hwframe_ctx_init(ref));
    return ref;
}

AVFrame *app_noise(enum AVPixelFormat format, int w, int h, unsigned seed)
{
    AVFrame *frame = av_frame_alloc();
    AVLFG lfg;

    EXPECT(frame);
    frame->format = format;
    frame->width  = w;
    frame->height = h;
    EXPECT_OK(av_frame_get_buffer(frame, 0));

    /* The gap between two planes may depend on the buffer's address, so each has its own seed. */
    for (int i = 0; frame->data[i]; i++) {
        const uint8_t *end = frame->data[i + 1] ? frame->data[i + 1]
                                                : frame->buf[0]->data + frame->buf[0]->size;

        av_lfg_init(&lfg, seed + (i << 24));
        for (uint8_t *p = frame->data[i]; p < end; p++)
            *p = av_lfg_get(&lfg);
    }
    return frame;
}

AVFrame *app_upload(AVBufferRef *frames, const AVFrame *src)
{
    AVFrame *frame = av_frame_alloc();

    EXPECT(frame);
    EXPECT_OK(av_hwframe_get_buffer(frames, frame, 0));
    EXPECT_OK(av_hwframe_transfer_data(frame, src, 0));
    return frame;
}
