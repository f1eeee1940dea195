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
 * @file CUDA and OpenGL interop API usage example
 * @example cuda_gl_remap.c
 *
 * Remap one GL texture into another with remap_cuda. The textures are registered
 * with CUDA once, and their pixels stay on the GPU.
 *
 * A real program would draw into the first and display the second. This one fills
 * the first from a file of raw RGBA frames, and saves the second in the same way.
 */

#include <stdio.h>
#include <stdlib.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>

#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda_image.h>
#include <libavutil/mem.h>
#include <libavutil/opt.h>
#include <libavutil/parseutils.h>

static int width, height;

static EGLDisplay display;
static EGLContext context;
static GLuint textures[2];

static AVBufferRef *cuda_frames;
static AVCUDAImage *input, *output;
static AVFilterGraph *graph;
static AVFilterContext *source, *target, *sink;
static AVFrame *frame;

static int open_gl(void)
{
    static const EGLint version[] = { EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE };
    GLuint framebuffer;

    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    if (!eglInitialize(display, NULL, NULL) ||
        !(context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version)) ||
        !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) {
        fprintf(stderr, "Cannot create an OpenGL ES 3 context\n");
        return AVERROR_EXTERNAL;
    }

    /* The input stays bound as a texture, and the output as the framebuffer. */
    glGenTextures(2, textures);
    for (int i = 1; i >= 0; i--) {
        glBindTexture(GL_TEXTURE_2D, textures[i]);
        glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, width, height);
    }
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, textures[1], 0);
    return 0;
}

/* A program with a CUDA context of its own would use av_hwdevice_ctx_set_cuda(). */
static int wrap_textures(void)
{
    AVDictionary *options = NULL;
    AVHWFramesContext *frames;
    AVBufferRef *device;
    int ret = av_dict_parse_string(&options, "stream=1,keep_current=1", "=", ",", 0);

    if (ret >= 0)
        ret = av_hwdevice_ctx_create(&device, AV_HWDEVICE_TYPE_CUDA, NULL, options, 0);
    av_dict_free(&options);
    if (ret < 0) {
        fprintf(stderr, "Cannot set up CUDA. This example needs an NVIDIA GPU and its driver.\n");
        return ret;
    }
    cuda_frames = av_hwframe_ctx_alloc(device);
    av_buffer_unref(&device);
    if (!cuda_frames)
        return AVERROR(ENOMEM);

    frames = (AVHWFramesContext *)cuda_frames->data;
    frames->format    = AV_PIX_FMT_CUDA;
    frames->sw_format = AV_PIX_FMT_RGBA;
    frames->width     = width;
    frames->height    = height;
    if ((ret = av_hwframe_ctx_init(cuda_frames)) < 0 ||
        (ret = av_cuda_image_from_gl(&input, cuda_frames, display, context, &textures[0], 0)) < 0)
        return ret;
    return av_cuda_image_from_gl(&output, cuda_frames, display, context, &textures[1],
                                 AV_HWFRAME_MAP_WRITE);
}

static int add_source(AVFilterContext **source, AVFilterContext *remap, int pad,
                      AVBufferRef *frames_ref)
{
    const AVHWFramesContext *frames = (AVHWFramesContext *)frames_ref->data;
    AVBufferSrcParameters *par = av_buffersrc_parameters_alloc();
    int ret = AVERROR(ENOMEM);

    *source = avfilter_graph_alloc_filter(graph, avfilter_get_by_name("buffer"), NULL);
    if (par && *source) {
        par->format        = AV_PIX_FMT_CUDA;
        par->width         = frames->width;
        par->height        = frames->height;
        par->time_base     = (AVRational){ 1, 25 };
        par->hw_frames_ctx = frames_ref;
        ret = av_buffersrc_parameters_set(*source, par);
    }
    av_free(par);
    if (ret < 0 || (ret = avfilter_init_dict(*source, NULL)) < 0)
        return ret;
    return avfilter_link(*source, 0, remap, pad);
}

/* With target=1, the filter renders into the frames of its fourth input. */
static int open_graph(char **map_paths)
{
    AVFilterContext *remap;
    int ret;

    if (!(graph = avfilter_graph_alloc()))
        return AVERROR(ENOMEM);
    if ((ret = avfilter_graph_create_filter(&remap, avfilter_get_by_name("remap_cuda"),
                                            "remap_cuda", "target=1", NULL, graph)) < 0 ||
        (ret = avfilter_graph_create_filter(&sink, avfilter_get_by_name("buffersink"),
                                            NULL, NULL, NULL, graph)) < 0 ||
        (ret = avfilter_link(remap, 0, sink, 0)) < 0 ||
        (ret = add_source(&source, remap, 0, cuda_frames)) < 0 ||
        (ret = add_source(&target, remap, 3, cuda_frames)) < 0)
        return ret;

    for (int i = 0; i < 2; i++) {
        const AVFilter *movie = avfilter_get_by_name("movie");
        AVFilterContext *map  = avfilter_graph_alloc_filter(graph, movie, NULL);

        if (!map)
            return AVERROR(ENOMEM);
        if ((ret = av_opt_set(map, "filename", map_paths[i], AV_OPT_SEARCH_CHILDREN)) < 0 ||
            (ret = avfilter_init_dict(map, NULL)) < 0 ||
            (ret = avfilter_link(map, 0, remap, i + 1)) < 0)
            return ret;
    }
    return avfilter_graph_config(graph, NULL);
}

static int remap_texture(int64_t pts)
{
    int ret;

    if ((ret = av_cuda_image_map(input, frame, AV_HWFRAME_MAP_READ)) < 0)
        return ret;
    frame->pts = pts;
    if ((ret = av_buffersrc_add_frame(source, frame)) < 0 ||
        (ret = av_cuda_image_map(output, frame, AV_HWFRAME_MAP_OVERWRITE)) < 0 ||
        (ret = av_buffersrc_add_frame(target, frame)) < 0 ||
        (ret = av_buffersink_get_frame(sink, frame)) < 0)
        return ret;

    /* GL commands after this see the new picture. The host does not wait. */
    av_frame_unref(frame);
    return av_cuda_image_flush(output);
}

static int run(FILE *in, FILE *out, char **map_paths)
{
    const size_t size = (size_t)width * height * 4;
    uint8_t *pixels   = av_malloc(size);
    int nb_frames = 0, ret = AVERROR(ENOMEM);

    frame = av_frame_alloc();
    if (pixels && frame)
        ret = open_gl();
    if (ret >= 0)
        ret = wrap_textures();
    if (ret >= 0)
        ret = open_graph(map_paths);

    while (ret >= 0 && fread(pixels, size, 1, in) == 1) {
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        if ((ret = remap_texture(nb_frames++)) < 0)
            break;
        glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        if (fwrite(pixels, size, 1, out) != 1 || fflush(out))
            ret = AVERROR(errno);
    }
    if (ret >= 0)
        printf("Remapped %d frames\n", nb_frames);

    /* Frames go before their images, and those before their textures. */
    av_frame_free(&frame);
    avfilter_graph_free(&graph);
    av_cuda_image_free(&input);
    av_cuda_image_free(&output);
    av_buffer_unref(&cuda_frames);
    eglReleaseThread();
    eglTerminate(display);
    av_free(pixels);
    return ret;
}

int main(int argc, char **argv)
{
    FILE *in, *out;
    int ret;

    if (argc != 6 || av_parse_video_size(&width, &height, argv[1]) < 0) {
        fprintf(stderr, "Usage: %s <WxH> <raw RGBA input> <xmap> <ymap> <raw output>\n"
                "The maps must have that size too.\n", argv[0]);
        return 1;
    }
    if (!(in = fopen(argv[2], "rb")) || !(out = fopen(argv[5], "wb"))) {
        perror(in ? argv[5] : argv[2]);
        exit(1);
    }

    if ((ret = run(in, out, argv + 3)) < 0)
        fprintf(stderr, "Error: %s\n", av_err2str(ret));
    fclose(in);
    fclose(out);
    return ret < 0;
}
