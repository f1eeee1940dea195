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
 * remap_cuda against remap, with projections and with several cameras.
 */

#include <stdio.h>

#include "libavfilter/cuda/upload.h"
#include "libavfilter/remap/geometry/projection.h"
#include "libavutil/pixdesc.h"

#include "remap_graph.h"

#define NB_FRAMES 3

static const enum AVPixelFormat formats[] = {
    AV_PIX_FMT_NV12, AV_PIX_FMT_YUVA420P, AV_PIX_FMT_P010, AV_PIX_FMT_RGB32, AV_PIX_FMT_YUV444P16,
    AV_PIX_FMT_NV16, AV_PIX_FMT_YUV420P,
};

/** Both filters, and the sources that feed them. */
typedef struct Pair {
    Graph cpu, cuda;
    Capture expected, actual;
    AVBufferRef *frames[2];
    AVFrame *sw[3], *hw[3];
    int nb_sources;
} Pair;

static void make_frames(Pair *p)
{
    for (int i = 0; i < p->nb_sources; i++) {
        const AVHWFramesContext *frames = (AVHWFramesContext *)p->frames[i]->data;

        av_frame_free(&p->sw[i]);
        av_frame_free(&p->hw[i]);
        p->sw[i] = app_noise(frames->sw_format, frames->width, frames->height, av_lfg_get(&lfg));
        /* Make the second camera darker, in any format. */
        for (int y = 0; i && y < frames->height; y++)
            for (int x = 0; x < p->sw[i]->linesize[0]; x++)
                p->sw[i]->data[0][y * p->sw[i]->linesize[0] + x] &= 0x7f;
        p->hw[i] = app_upload(p->frames[i], p->sw[i]);
    }
}

/** @param devices one for each source, and then NULL */
static void open_pair(Pair *p, AVBufferRef *const *devices, enum AVPixelFormat format,
                      const char *options)
{
    *p = (Pair){ 0 };
    for (; devices[p->nb_sources]; p->nb_sources++)
        p->frames[p->nb_sources] = app_frames(devices[p->nb_sources], format, 60 + below(90),
                                              60 + below(40));
    make_frames(p);
    fprintf(stderr, "%s %dx%d %s\n",
            av_get_pix_fmt_name(format), p->sw[0]->width, p->sw[0]->height, options);
    EXPECT_OK(open_graph(&p->cpu,  "remap",      options, p->sw));
    EXPECT_OK(open_graph(&p->cuda, "remap_cuda", options, p->hw));
}

/** @param sources a bit for each that has this frame */
static void feed_pair(Pair *p, int sources, int64_t pts)
{
    AVFrame *sw[3] = { NULL }, *hw[3] = { NULL };

    make_frames(p);
    for (int i = 0; i < p->nb_sources; i++) {
        sw[i] = sources >> i & 1 ? p->sw[i] : NULL;
        hw[i] = sources >> i & 1 ? p->hw[i] : NULL;
    }
    app_reset_counters();
    feed(&p->cpu,  sw, pts, &p->expected);
    feed(&p->cuda, hw, pts, &p->actual);
    EXPECT(!app.counters[APP_WAITS] && !app.counters[APP_STRAYS]);
}

static void close_pair(Pair *p, int nb_frames)
{
    feed(&p->cpu,  NULL, 0, &p->expected);
    feed(&p->cuda, NULL, 0, &p->actual);
    avfilter_graph_free(&p->cpu.graph);
    avfilter_graph_free(&p->cuda.graph);
    for (int i = 0; i < p->nb_sources; i++) {
        av_frame_free(&p->sw[i]);
        av_frame_free(&p->hw[i]);
        av_buffer_unref(&p->frames[i]);
    }
    capture_finish(&p->actual, app.stream);
    EXPECT(p->actual.nb_frames == nb_frames);
    capture_compare(&p->actual, &p->expected);
}

#define NAME(name, type, description) name,

/* Each layout as the source and as the output, with the view moving. */
static void layouts(void)
{
    static const char *const names[] = { REMAP_PROJECTION_NAMES(NAME) };
    AVBufferRef *devices[2] = { app_device(app.ctx, app.stream) };
    static Pair p;

    av_lfg_init(&lfg, 1);
    for (int i = 0; i < REMAP_NB_PROJECTIONS; i++) {
        const int interp = i % 3 ? 1 : below(4);
        const int has_fov = (i <= REMAP_PROJECTION_DFISHEYE && i != REMAP_PROJECTION_EQUIRECT) ||
                            i == REMAP_PROJECTION_PERSPECTIVE;
        char options[256];

        snprintf(options, sizeof(options),
                 "model=%s:fov=%d:view=%s:size=%dx%d:interp=%d:antialias=%d:"
                 "yaw_expr=170*n:pitch_expr=40+45*n:fill=0x%08x", names[i], has_fov ? 170 : 0,
                 names[(7 * i + 1) % REMAP_NB_PROJECTIONS], 30 + below(50), 20 + below(30), interp,
                 interp == 1 && i % 2, av_lfg_get(&lfg));
        open_pair(&p, devices, formats[i % FF_ARRAY_ELEMS(formats)], options);
        for (int n = 0; n < 2; n++)
            feed_pair(&p, 1, n);
        close_pair(&p, 2);
    }
    av_buffer_unref(devices);
}

/* A launch each renders, averages and meters, also when a source is on another stream. */
static void streams(void)
{
    CUstream second         = app_create_stream(app.ctx);
    AVBufferRef *devices[3] = { app_device(app.ctx, app.stream), app_device(app.ctx, second) };
    static Pair p;

    av_lfg_init(&lfg, 2);
    for (int i = 0; i < FF_ARRAY_ELEMS(formats); i++) {
        const int antialias = i % 4 && i < 6;
        char options[256];

        snprintf(options, sizeof(options),
                 "model=dfisheye:fov=%d:inputs=2:view=equirect:size=%dx%d:interp=%d:"
                 "antialias=%d:feather=20:match_exposure=1:match_time=0.1", i == 3 ? 170 : 220,
                 40 + below(40), 20 + below(10), i % 4, antialias);
        open_pair(&p, devices, formats[i], options);
        for (int n = 0; n < NB_FRAMES; n++) {
            app_stall(app.ctx, n % 2 ? second : app.stream);
            feed_pair(&p, 3, n);
            EXPECT(!n ||
                   (app.counters[APP_LAUNCHES] <= 2 + antialias && !app.counters[APP_UPLOADS]));
        }
        close_pair(&p, NB_FRAMES);
    }
    av_buffer_unref(&devices[0]);
    av_buffer_unref(&devices[1]);
    app_destroy_stream(app.ctx, second);
}

/* A view that moves, while the stream falls behind by more uploads than can be under way. */
static void moving(void)
{
    AVBufferRef *device = app_device(app.ctx, app.stream), *devices[3] = { device, device };
    const int nb_frames = 2 * FF_CUDA_MAX_UPLOADS;
    static Pair p;

    av_lfg_init(&lfg, 4);
    open_pair(&p, devices, AV_PIX_FMT_NV12,
              "model=dfisheye:fov=200:inputs=2:size=100x50:match_color=1");
    for (int n = 0; n < nb_frames; n++) {
        char yaw[16];

        /* The host compiles the first view, and the GPU all others. */
        snprintf(yaw, sizeof(yaw), "%d", 23 * n);
        EXPECT_OK(avfilter_graph_send_command(p.cpu.graph, "remap", "yaw", yaw, NULL, 0, 0));
        EXPECT_OK(avfilter_graph_send_command(p.cuda.graph, "remap_cuda", "yaw", yaw, NULL, 0, 0));
        app_stall(app.ctx, app.stream);
        feed_pair(&p, 3, n);
        EXPECT(n < 2 || (!app.counters[APP_ALLOCATIONS] && app.counters[APP_UPLOADS] <= 1));
    }
    close_pair(&p, nb_frames);
    av_buffer_unref(&device);
}

static tcuMemcpyHtoDAsync_v2 *real_upload;
static size_t uploaded;

static CUresult CUDAAPI measure_upload(CUdeviceptr dst, const void *src, size_t size,
                                       CUstream stream)
{
    uploaded += size;
    return real_upload(dst, src, size, stream);
}

/* Only the meshes go up. The tiles alone would take 288000 bytes. */
static void meshes(void)
{
    AVBufferRef *devices[2]          = { app_device(app.ctx, app.stream) };
    const AVCUDADeviceContext *hwctx = ((AVHWDeviceContext *)devices[0]->data)->hwctx;
    CudaFunctions *cu                = hwctx->internal->cuda_dl;
    static Pair p;

    real_upload           = cu->cuMemcpyHtoDAsync;
    cu->cuMemcpyHtoDAsync = measure_upload;
    av_lfg_init(&lfg, 5);
    open_pair(&p, devices, AV_PIX_FMT_NV12,
              "model=dfisheye:fov=200:size=1280x720:interp=near:yaw_expr=80+n");
    feed_pair(&p, 1, 0);
    EXPECT(uploaded > 0 && uploaded < 50000);
    close_pair(&p, 1);
    av_buffer_unref(devices);
}

/* Either camera falls silent for a while, and then sends all that it has held back. */
static void late(void)
{
    AVBufferRef *device = app_device(app.ctx, app.stream), *devices[3] = { device, device };
    static Pair p;

    av_lfg_init(&lfg, 3);
    for (int i = 0; i < 4; i++) {
        const int silent = i % 2;
        char options[256];

        /* With an expression the GPU makes the mix, although the view stays as it is. */
        snprintf(options, sizeof(options), "model=dfisheye:fov=200:inputs=2:view=equirect:"
                 "size=32x16:antialias=0:max_delay=0.08:%s=9", i < 2 ? "yaw" : "yaw_expr");
        open_pair(&p, devices, AV_PIX_FMT_NV12, options);
        for (int n = 0; n < 10; n++) {
            feed_pair(&p, n < 2 ? 3 : 1 << !silent, n);
            EXPECT(p.expected.nb_frames >= n - 2);
        }
        for (int n = 2; n < 10; n++)
            feed_pair(&p, 1 << silent, n);
        feed_pair(&p, 3, 10);
        EXPECT(p.expected.nb_frames == 11);
        close_pair(&p, 11);
    }
    av_buffer_unref(&device);
}

static void refuse(void)
{
    AVBufferRef *devices[2] = { app_device(app.ctx, app.stream), app_device(app.other, NULL) };

    for (int other = 0; other < 2; other++) {
        AVBufferRef *frames[2] = {
            app_frames(devices[0], AV_PIX_FMT_NV12, 32, 32),
            app_frames(devices[other], other ? AV_PIX_FMT_NV12 : AV_PIX_FMT_P010, 32, 32),
        };
        AVFrame *inputs[2];
        Graph g;

        for (int i = 0; i < 2; i++) {
            EXPECT(inputs[i] = av_frame_alloc());
            EXPECT_OK(av_hwframe_get_buffer(frames[i], inputs[i], 0));
        }
        EXPECT(open_graph(&g, "remap_cuda", "model=dfisheye:fov=200:inputs=2", inputs) ==
               AVERROR(EINVAL));
        avfilter_graph_free(&g.graph);
        for (int i = 0; i < 2; i++) {
            av_frame_free(&inputs[i]);
            av_buffer_unref(&frames[i]);
        }
    }
    av_buffer_unref(&devices[0]);
    av_buffer_unref(&devices[1]);
}

int main(int argc, char **argv)
{
    static const AppCase cases[] = {
        { "layouts", layouts },
        { "streams", streams },
        { "moving",  moving  },
        { "meshes",  meshes  },
        { "late",    late    },
        { "refuse",  refuse  },
    };

    return app_run_case(cases, FF_ARRAY_ELEMS(cases), argc, argv);
}
