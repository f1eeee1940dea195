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
 * remap_cuda against remap, with random formats, sizes, options and maps.
 */

#include <math.h>
#include <stdio.h>

#include "libavfilter/cuda/upload.h"
#include "libavutil/avstring.h"
#include "libavutil/common.h"
#include "libavutil/pixdesc.h"

#include "remap_graph.h"

#define NB_ROUNDS 3
#define NB_FRAMES 4

/* A bent plane that partly misses the source, with more or less noise and holes. */
static AVFrame *random_map(enum AVPixelFormat format, int w, int h, int src_size, int vertical)
{
    static const float specials[] = { NAN, INFINITY, -INFINITY, 1e30f, -1, -0.5f, 0, 65535 };
    static const float noises[]   = { 0, 0, 0.3f, 40 };
    const float noise = noises[below(4)], start = between(-4, 8), bend = between(-3e-4f, 3e-4f);
    const float along = between(0.3f, 1.1f) * src_size / (vertical ? h : w);
    const float across = between(-0.1f, 0.1f);
    const int holes = !below(4);
    AVFrame *map = app_noise(format, w, h, 0);

    for (int y = 0; y < h; y++) {
        uint8_t *line = map->data[0] + y * map->linesize[0];

        for (int x = 0; x < w; x++) {
            float value = start + along * (vertical ? y : x) + across * (vertical ? x : y) +
                          bend * (x * x + y * y) + between(-noise, noise);

            if (holes && !below(200))
                value = specials[below(FF_ARRAY_ELEMS(specials))];
            if (format == AV_PIX_FMT_GRAYF32)
                ((float *)line)[x] = value;
            else
                ((uint16_t *)line)[x] = value >= 0 && value < 65535 ? value : 65535;
        }
    }
    return map;
}

static AVFrame *upload_map(AVBufferRef *device, const AVFrame *map)
{
    AVBufferRef *frames = app_frames(device, map->format, map->width, map->height);
    AVFrame *uploaded   = app_upload(frames, map);

    av_buffer_unref(&frames);
    return uploaded;
}

/**
 * @param on_gpu    the maps are CUDA frames, and may be stretched
 * @param antialias the output is smaller, and is averaged
 */
static void trial(AVBufferRef *device, enum AVPixelFormat format, int interp, int on_gpu,
                  int antialias)
{
    const int limit = !below(4) ? 6 : interp > 1 ? 90 : 200;
    const int src_size[2] = { 1 + below(limit), 1 + below(limit) };
    const int w = 1 + below(limit >> antialias), h = 1 + below(limit >> 2 * antialias);
    const int siting = below(AVCHROMA_LOC_NB);
    const enum AVPixelFormat map_formats[2] = {
        below(3) ? AV_PIX_FMT_GRAYF32 : AV_PIX_FMT_GRAY16,
        below(3) ? AV_PIX_FMT_GRAYF32 : AV_PIX_FMT_GRAY16,
    };
    AVBufferRef *frames = app_frames(device, format, src_size[0], src_size[1]);
    AVFrame *sw[3] = { NULL }, *hw[3] = { NULL };
    Capture expected = { 0 }, actual = { 0 };
    Graph cpu, cuda;
    char options[128];
    int waits;

    snprintf(options, sizeof(options), "interp=%d:border=%d:fill=0x%08x", interp, below(5),
             av_lfg_get(&lfg));
    av_strlcatf(options, sizeof(options), ":antialias=%d", antialias);
    if (on_gpu && !below(3))
        av_strlcatf(options, sizeof(options), ":size=%dx%d", 1 + below(limit), 1 + below(limit));
    if (on_gpu && !below(4))
        av_strlcat(options, ":map=relative", sizeof(options));
    fprintf(stderr, "%s %dx%d to %dx%d %s\n",
            av_get_pix_fmt_name(format), src_size[0], src_size[1], w, h, options);
    app_reset_counters();

    for (int n = 0; n < NB_FRAMES; n++) {
        /* The maps change once, while kernels that read the old ones are queued. */
        for (int i = 0; n % 2 == 0 && i < 2; i++) {
            av_frame_free(&sw[i + 1]);
            av_frame_free(&hw[i + 1]);
            sw[i + 1] = random_map(map_formats[i], w, h, src_size[i], i);
            hw[i + 1] = on_gpu ? upload_map(device, sw[i + 1]) : av_frame_clone(sw[i + 1]);
        }
        sw[0] = app_noise(format, src_size[0], src_size[1], av_lfg_get(&lfg));
        hw[0] = app_upload(frames, sw[0]);
        hw[0]->chroma_location = sw[0]->chroma_location = siting;

        if (!n) {
            EXPECT_OK(open_graph(&cpu,  "remap",      options, sw));
            EXPECT_OK(open_graph(&cuda, "remap_cuda", options, hw));
        }
        waits = app.counters[APP_WAITS];
        feed(&cpu,  sw, n, &expected);
        feed(&cuda, hw, n, &actual);
        EXPECT(app.counters[APP_WAITS] == waits);
        av_frame_free(&sw[0]);
        av_frame_free(&hw[0]);
    }
    feed(&cpu,  NULL, 0, &expected);
    feed(&cuda, NULL, 0, &actual);
    EXPECT(app.counters[APP_LAUNCHES] >= NB_FRAMES);
    /* Averaging takes a launch for each frame, and a survey of each of the two maps. */
    EXPECT(on_gpu || app.counters[APP_LAUNCHES] <= NB_FRAMES + antialias * (NB_FRAMES + 2));
    EXPECT(on_gpu || app.counters[APP_UPLOADS] <= 2);

    avfilter_graph_free(&cpu.graph);
    avfilter_graph_free(&cuda.graph);
    for (int i = 1; i < 3; i++) {
        av_frame_free(&sw[i]);
        av_frame_free(&hw[i]);
    }
    av_buffer_unref(&frames);

    capture_finish(&actual, app.stream);
    EXPECT(actual.nb_frames == NB_FRAMES && !app.counters[APP_STRAYS]);
    capture_compare(&actual, &expected);
}

static void random_trials(void)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVHWFramesConstraints *all = av_hwdevice_get_hwframe_constraints(device, NULL);

    EXPECT(all);
    av_lfg_init(&lfg, 1);
    for (int round = 0; round < NB_ROUNDS; round++)
        for (const enum AVPixelFormat *f = all->valid_sw_formats; *f != AV_PIX_FMT_NONE; f++)
            for (int interp = 0; interp < 4 && *f != AV_PIX_FMT_VULKAN; interp++)
                trial(device, *f, interp, 0, 0);
    av_hwframe_constraints_free(&all);
    av_buffer_unref(&device);
}

static void gpu_maps(void)
{
    static const enum AVPixelFormat formats[] = {
        AV_PIX_FMT_NV12, AV_PIX_FMT_P210, AV_PIX_FMT_RGB32,
    };
    AVBufferRef *device = app_device(app.ctx, app.stream);

    av_lfg_init(&lfg, 2);
    for (int i = 0; i < 48; i++)
        trial(device, formats[i % 3], i % 4, 1, 0);
    av_buffer_unref(&device);
}

static void shrinking_trials(int on_gpu, int count)
{
    static const enum AVPixelFormat formats[] = {
        AV_PIX_FMT_NV12, AV_PIX_FMT_P010, AV_PIX_FMT_RGB32, AV_PIX_FMT_YUVA420P,
        AV_PIX_FMT_YUV444P16,
    };
    AVBufferRef *device = app_device(app.ctx, app.stream);

    av_lfg_init(&lfg, 5);
    for (int i = 0; i < count; i++)
        trial(device, formats[i % 5], i < count * 3 / 4 ? 1 : 2 + i % 2, on_gpu, 1);
    av_buffer_unref(&device);
}

static void shrinking(void)
{
    shrinking_trials(0, 30);
}

static void shrinking_gpu_maps(void)
{
    shrinking_trials(1, 10);
}

static void expect_refusal(enum AVPixelFormat format, int ymap_height, int error)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVBufferRef *frames = app_frames(device, format, 32, 32);
    AVFrame *inputs[3] = {
        av_frame_alloc(),
        app_noise(AV_PIX_FMT_GRAY16, 32, 32, 0),
        app_noise(AV_PIX_FMT_GRAY16, 32, ymap_height, 0),
    };
    Graph g;

    EXPECT(inputs[0]);
    EXPECT_OK(av_hwframe_get_buffer(frames, inputs[0], 0));
    EXPECT(open_graph(&g, "remap_cuda", NULL, inputs) == error);

    avfilter_graph_free(&g.graph);
    for (int i = 0; i < 3; i++)
        av_frame_free(&inputs[i]);
    av_buffer_unref(&frames);
    av_buffer_unref(&device);
}

static void refuse(void)
{
    expect_refusal(AV_PIX_FMT_NV12, 30, AVERROR(EINVAL));
    expect_refusal(AV_PIX_FMT_GRAYF32, 32, AVERROR(ENOSYS));
}

/* Each frame waits for its target, but the end needs none. */
static void target(void)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVBufferRef *frames = app_frames(device, AV_PIX_FMT_NV12, 32, 32);
    AVFrame *noise = app_noise(AV_PIX_FMT_NV12, 32, 32, 0);
    AVFrame *map = app_noise(AV_PIX_FMT_GRAY16, 32, 32, 0);
    AVFrame *inputs[4] = { app_upload(frames, noise), map, map, app_upload(frames, noise) };
    Capture capture = { 0 };
    Graph g;

    EXPECT_OK(open_graph(&g, "remap_cuda", "target=1", inputs));
    for (int n = 0; n < NB_FRAMES; n++) {
        feed(&g, inputs, n, &capture);
        EXPECT(capture.nb_frames == n);
        EXPECT_OK(av_buffersrc_add_frame(g.sources[3], inputs[3]));
        EXPECT_OK(av_buffersink_get_frame(g.sink, inputs[3]));
        capture_add(&capture, inputs[3]);
    }
    feed(&g, NULL, 0, &capture);
    capture_finish(&capture, app.stream);
    EXPECT(capture.nb_frames == NB_FRAMES);

    avfilter_graph_free(&g.graph);
    av_frame_free(&inputs[0]);
    av_frame_free(&inputs[3]);
    av_frame_free(&noise);
    av_frame_free(&map);
    av_buffer_unref(&frames);
    av_buffer_unref(&device);
}

static void note_release(void *opaque, uint8_t *data)
{
    *(int *)opaque = 1;
}

/* A source may be a camera's buffer, or a texture that its owner is about to free. */
static void release(void)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVBufferRef *frames = app_frames(device, AV_PIX_FMT_NV12, 32, 32);
    AVFrame *noise = app_noise(AV_PIX_FMT_NV12, 32, 32, 0), *source = app_upload(frames, noise);
    int released = 0;
    Graph g;

    EXPECT_OK(open_graph(&g, "remap_cuda", "camera_matrix=30|30|16|16", &source));
    EXPECT(source->buf[1] = av_buffer_create(NULL, 0, note_release, &released, 0));
    source->pts = 0;
    EXPECT_OK(av_buffersrc_add_frame(g.sources[0], source));
    EXPECT_OK(av_buffersink_get_frame(g.sink, source));
    EXPECT(released);

    avfilter_graph_free(&g.graph);
    av_frame_free(&source);
    av_frame_free(&noise);
    av_buffer_unref(&frames);
    av_buffer_unref(&device);
}

static CUresult CUDAAPI upload_from_pinned(CUdeviceptr dst, const void *src, size_t size,
                                           CUstream stream)
{
    CUresult (CUDAAPI *get_attributes)(unsigned, int *, void **, CUdeviceptr) =
        (void *)FFNV_SYM_FUNC(app.cu->lib, "cuPointerGetAttributes");
    int memory_type = 2;
    unsigned type   = 0;

    EXPECT(get_attributes(1, &memory_type, (void *[]){ &type }, (CUdeviceptr)src) == CUDA_SUCCESS);
    EXPECT(type == CU_MEMORYTYPE_HOST);
    return app.cu->cuMemcpyHtoDAsync(dst, src, size, stream);
}

/* New maps, some larger than the last, while the stream is far behind. */
static void changing(void)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVBufferRef *frames = app_frames(device, AV_PIX_FMT_NV12, 64, 48);
    AVFrame *sw[3] = { app_noise(AV_PIX_FMT_NV12, 64, 48, 0) };
    AVFrame *hw[3] = { app_upload(frames, sw[0]) };
    static Capture expected, actual;
    Graph cpu, cuda;

    app_hwctx(device)->internal->cuda_dl->cuMemcpyHtoDAsync = upload_from_pinned;
    av_lfg_init(&lfg, 3);
    app_reset_counters();
    for (int n = 0; n < 3 * FF_CUDA_MAX_UPLOADS; n++) {
        for (int i = 1; i < 3; i++)
            hw[i] = sw[i] = random_map(AV_PIX_FMT_GRAYF32, 96, 64, 48, i - 1);
        if (!n) {
            EXPECT_OK(open_graph(&cpu,  "remap",      NULL, sw));
            EXPECT_OK(open_graph(&cuda, "remap_cuda", NULL, hw));
        }
        app_stall(app.ctx, app.stream);
        feed(&cpu,  sw, n, &expected);
        feed(&cuda, hw, n, &actual);
        EXPECT(n >= FF_CUDA_MAX_UPLOADS || !app.counters[APP_WAITS]);
        av_frame_free(&sw[1]);
        av_frame_free(&sw[2]);
    }
    avfilter_graph_free(&cpu.graph);
    avfilter_graph_free(&cuda.graph);
    av_frame_free(&sw[0]);
    av_frame_free(&hw[0]);
    av_buffer_unref(&frames);
    av_buffer_unref(&device);
    capture_finish(&actual, app.stream);
    capture_compare(&actual, &expected);
}

/** @param steering options, or NULL to send a command before each frame but the first */
static void move_view(AVBufferRef *device, enum AVPixelFormat format, const char *steering,
                      int nb_frames)
{
    const int w = 2 + below(400), h = 2 + below(300);
    const float focal = between(0.3f, 1.2f) * w;
    AVBufferRef *frames = app_frames(device, format, w, h);
    AVFrame *sw[3] = { app_noise(format, w, h, 0) }, *hw[3] = { app_upload(frames, sw[0]) };
    static Capture expected, actual;
    char options[512];
    Graph cpu, cuda;

    snprintf(options, sizeof(options),
             "model=%s:camera_matrix=%f|%f|%d|%d:distortion=%f|0.01|0|0:zoom=%f:"
             "size=%dx%d:interp=%d:border=%d:%s",
             below(2) ? "pinhole" : "fisheye", focal, focal, w / 2, h / 2,
             between(-0.3f, 0.1f), between(0.4f, 2), 1 + below(600), 1 + below(100),
             below(3) ? below(2) : below(4), below(2) * below(5), steering ? steering : "yaw=0");
    fprintf(stderr, "%s %dx%d %s\n", av_get_pix_fmt_name(format), w, h, options);
    hw[0]->chroma_location = sw[0]->chroma_location = below(AVCHROMA_LOC_NB);
    expected = actual = (Capture){ 0 };
    EXPECT_OK(open_graph(&cpu,  "remap",      options, sw));
    EXPECT_OK(open_graph(&cuda, "remap_cuda", options, hw));

    for (int n = 0; n < nb_frames; n++) {
        snprintf(options, sizeof(options), "%d", 3 * n);
        if (n && !steering) {
            EXPECT_OK(avfilter_graph_send_command(cpu.graph, "remap", "yaw", options,
                                                  NULL, 0, 0));
            EXPECT_OK(avfilter_graph_send_command(cuda.graph, "remap_cuda", "yaw", options,
                                                  NULL, 0, 0));
        }
        app_stall(app.ctx, app.stream);
        app_reset_counters();
        feed(&cpu,  sw, n, &expected);
        feed(&cuda, hw, n, &actual);
        EXPECT(!app.counters[APP_WAITS] && !app.counters[APP_STRAYS]);
        EXPECT(n < 2 || !app.counters[APP_ALLOCATIONS]);
    }
    avfilter_graph_free(&cpu.graph);
    avfilter_graph_free(&cuda.graph);
    av_frame_free(&sw[0]);
    av_frame_free(&hw[0]);
    av_buffer_unref(&frames);
    capture_finish(&actual, app.stream);
    EXPECT(actual.nb_frames == nb_frames);
    capture_compare(&actual, &expected);
}

/* Views that move, while the stream falls behind by more than the uploads that can be under way. */
static void moving(void)
{
    static const enum AVPixelFormat formats[] = {
        AV_PIX_FMT_NV12, AV_PIX_FMT_YUV420P, AV_PIX_FMT_P010, AV_PIX_FMT_NV16, AV_PIX_FMT_YUV444P,
        AV_PIX_FMT_RGB32,
    };
    AVBufferRef *device = app_device(app.ctx, app.stream);

    av_lfg_init(&lfg, 4);
    move_view(device, AV_PIX_FMT_NV12, NULL, 2 * FF_CUDA_MAX_UPLOADS);
    for (int i = 0; i < 3 * FF_ARRAY_ELEMS(formats); i++)
        move_view(device, formats[i % FF_ARRAY_ELEMS(formats)],
                  "yaw_expr=25*n:pitch_expr=-7*n:roll_expr=n*n*9", 3);
    av_buffer_unref(&device);
}

int main(int argc, char **argv)
{
    static const AppCase cases[] = {
        { "random",   random_trials },
        { "refuse",   refuse        },
        { "target",   target        },
        { "release",  release       },
        { "changing", changing      },
        { "moving",   moving        },
        { "gpu-maps", gpu_maps      },
        { "shrink",   shrinking     },
        { "gpu-shrink", shrinking_gpu_maps },
    };

    return app_run_case(cases, FF_ARRAY_ELEMS(cases), argc, argv);
}
