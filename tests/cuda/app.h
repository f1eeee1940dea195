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
 * Plays an application that owns a CUDA context, and watches what libav* does
 * with it.
 */

#ifndef TESTS_CUDA_APP_H
#define TESTS_CUDA_APP_H

#include <stdatomic.h>

#include "libavutil/frame.h"
#include "libavutil/hwcontext.h"
#include "libavutil/hwcontext_cuda_internal.h"

#define EXPECT(condition) app_expect(!!(condition), #condition, __FILE__, __LINE__)
#define EXPECT_OK(call)   app_expect((call) >= 0, #call, __FILE__, __LINE__)
#define EXPECT_CU(call)   app_expect(app.cu->call == CUDA_SUCCESS, #call, __FILE__, __LINE__)

enum AppCounter {
    APP_PUSHES,
    APP_POPS,
    APP_WAITS,
    APP_ALLOCATIONS,
    APP_UPLOADS,
    APP_COPIES,
    APP_LAUNCHES,
    APP_TEXTURES,
    APP_OTHERS,
    APP_STRAYS,     ///< calls on the default stream
    APP_NB_COUNTERS,
};

typedef struct App {
    CudaFunctions *cu;  ///< calls through this table are not counted
    CUdevice  gpu;      ///< the last one, so not 0 where there are several
    CUcontext ctx;
    CUcontext other;    ///< a second context on that GPU
    CUstream  stream;   ///< non-blocking, in ctx

    atomic_int counters[APP_NB_COUNTERS];
    atomic_int nb_errors;   ///< lines logged as errors
    /**
     * If positive, it counts down the watched calls that make or queue something, and fails
     * the last.
     */
    atomic_int fail_in;
} App;

typedef struct AppCase {
    const char *name;
    void (*run)(void);
} AppCase;

extern App app;

void app_expect(int holds, const char *text, const char *file, int line);

/** Set up app. No context is current afterwards. */
void app_open(void);
/** Tear it down. It is a failure if a context is current. */
void app_close(void);
/** A main() that runs the case named by its argument. */
int  app_run_case(const AppCase *cases, int nb_cases, int argc, char **argv);

CUcontext app_current(void);
void      app_push(CUcontext ctx);
void      app_pop(void);

CUstream app_create_stream(CUcontext ctx);
void     app_destroy_stream(CUcontext ctx, CUstream stream);
void     app_finish(CUcontext ctx, CUstream stream);
/** Hold a stream up for a moment, so that a missing wait shows on a real GPU. */
void     app_stall(CUcontext ctx, CUstream stream);

/** Have another thread capture a CUDA graph in the default mode. It must not be spoiled. */
void app_begin_graph(void);
void app_end_graph(void);

AVCUDADeviceContext *app_hwctx(const AVBufferRef *device);
/** Count the calls that libav* makes through a device. */
void         app_watch(AVBufferRef *device);
void         app_watch_functions(CudaFunctions *cu);
void         app_reset_counters(void);
/** Make a watched device with av_hwdevice_ctx_alloc() and av_hwdevice_ctx_init(). */
AVBufferRef *app_device(CUcontext ctx, CUstream stream);
/** Call av_hwdevice_ctx_create() for the GPU, with options such as "a=1,b=2". */
int          app_create_device(AVBufferRef **device, const char *option_list);
AVBufferRef *app_frames(AVBufferRef *device, enum AVPixelFormat format, int w, int h);

/** A software frame of noise. The same seed gives the same. */
AVFrame *app_noise(enum AVPixelFormat format, int w, int h, unsigned seed);
AVFrame *app_upload(AVBufferRef *frames, const AVFrame *src);

#endif /* TESTS_CUDA_APP_H */
