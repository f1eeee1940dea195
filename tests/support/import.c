/*
 * Read a picture from foreign memory and write another to it. Each job prints
 * "direct", "copied" or "refused". A wrong picture ends the process.
 */

#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <GLES2/gl2ext.h>

#include "libavutil/hwcontext_cuda_image.h"
#include "tests/cuda/buffer.h"

#include "cells.h"

#define W 70
#define H 34

typedef struct Foreign {
    AVBufferRef *device, *frames;
    Buffer buffer;          ///< for textures, only its view is used, as their copy on the host
    AVFrame *drm;
    AVCUDAImage *image;
    GLuint textures[4];
} Foreign;

static EGLDisplay display;

static void begin(Foreign *f, enum AVPixelFormat format)
{
    *f = (Foreign){ .device = app_device(app.ctx, app.stream) };
    f->frames = app_frames(f->device, format, W, H);
}

static void move_textures(Foreign *f, int upload)
{
    const AVFrame *host = &f->buffer.view;
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(host->format);

    for (int i = 0; i < av_pix_fmt_count_planes(host->format); i++) {
        static const GLenum layouts[] = { GL_RED, GL_RG, GL_RGBA };
        static const GLenum storage[][3] = { { GL_R8, GL_RG8, GL_RGBA8 }, { GL_R16_EXT, GL_RG16_EXT } };
        const int chroma = i == 1 || i == 2, wide = desc->comp[0].depth > 8;
        const int w = W >> chroma * desc->log2_chroma_w, h = H >> chroma * desc->log2_chroma_h;
        const int kind = av_log2(av_image_get_linesize(host->format, W, i) / w >> wide);
        const GLenum type = wide ? GL_UNSIGNED_SHORT : GL_UNSIGNED_BYTE;

        if (!f->textures[i]) {
            glGenTextures(1, &f->textures[i]);
            glBindTexture(GL_TEXTURE_2D, f->textures[i]);
            glTexStorage2D(GL_TEXTURE_2D, 1, storage[wide][kind], w, h);
        }
        glBindTexture(GL_TEXTURE_2D, f->textures[i]);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, f->textures[i], 0);
        for (uint8_t y = 0, *row = host->data[i]; y < h; y++, row += host->linesize[i])
            if (upload)
                glTexSubImage2D(GL_TEXTURE_2D, 0, 0, y, w, 1, layouts[kind], type, row);
            else
                glReadPixels(0, y, w, 1, layouts[kind], type, row);
    }
    EXPECT(!glGetError());
}

static int map(Foreign *f, AVFrame *mapped, int flags)
{
    av_frame_unref(mapped);
    if (f->image)
        return av_cuda_image_map(f->image, mapped, flags);
    mapped->format = AV_PIX_FMT_CUDA;
    EXPECT(mapped->hw_frames_ctx = av_buffer_ref(f->frames));
    return av_hwframe_map(mapped, f->drm, flags);
}

static const char *read_and_write(Foreign *f)
{
    AVFrame *mapped = av_frame_alloc(), *seen = av_frame_alloc();
    AVFrame *written = app_noise(f->buffer.view.format, W, H, 2);
    const uint32_t checksum = buffer_fill(&f->buffer, 1);
    int direct;

    EXPECT(mapped && seen);
    if (f->textures[0])
        move_textures(f, 1);
    direct = map(f, mapped, AV_HWFRAME_MAP_READ | AV_HWFRAME_MAP_DIRECT) >= 0;
    if (!direct)
        EXPECT_OK(map(f, mapped, AV_HWFRAME_MAP_READ));
    EXPECT_OK(av_hwframe_transfer_data(seen, mapped, 0));
    EXPECT(capture_checksum(seen) == checksum);

    EXPECT_OK(map(f, mapped, AV_HWFRAME_MAP_OVERWRITE | direct * AV_HWFRAME_MAP_DIRECT));
    EXPECT_OK(av_hwframe_transfer_data(mapped, written, 0));
    av_frame_free(&mapped);
    if (f->image)
        EXPECT_OK(av_cuda_image_flush(f->image));
    if (f->textures[0])
        move_textures(f, 0);
    EXPECT(buffer_checksum(&f->buffer) == capture_checksum(written));

    av_frame_free(&written);
    av_frame_free(&seen);
    return direct ? "direct" : "copied";
}

/** @param opened what wrapping returned; a refusal must have been explained */
static void finish(Foreign *f, int opened, int nb_errors)
{
    EXPECT(opened >= 0 || app.nb_errors > nb_errors);
    puts(opened < 0 ? "refused" : read_and_write(f));
    av_cuda_image_free(&f->image);
    av_frame_free(&f->drm);
    av_buffer_unref(&f->frames);
    av_buffer_unref(&f->device);
}

/** Takes the words FORMAT LAYERS ORDER, where ORDER is "vu" if V comes before U. */
static void open_buffer(Foreign *f)
{
    const enum AVPixelFormat format = next_format();
    const char *layers = next_word();
    AVDRMFrameDescriptor *desc = &f->buffer.desc;

    begin(f, format);
    buffer_open(&f->buffer, format, W, H, layers[4] ? BUFFER_SEPARATE : BUFFER_ALIGNED);
    for (int i = 0; i < desc->nb_layers; i++, layers += 4)
        desc->layers[i].format = MKTAG(layers[0], layers[1], layers[2], layers[3]);
    if (!strcmp(next_word(), "vu"))
        FFSWAP(AVDRMPlaneDescriptor, desc->layers[0].planes[1], desc->layers[0].planes[2]);
}

/** Job: dmabuf FORMAT LAYERS ORDER ROUTE, counted from 0 */
void run_dmabuf(void)
{
    Foreign f;

    open_buffer(&f);
    app_hwctx(f.device)->dmabuf_route = AV_CUDA_DMABUF_ROUTE_AUTO + 1 + atoi(next_word());
    EXPECT(f.drm = av_frame_alloc());
    EXPECT(f.drm->buf[0] = av_buffer_alloc(1));
    f.drm->data[0] = (uint8_t *)&f.buffer.desc;
    f.drm->format  = AV_PIX_FMT_DRM_PRIME;
    f.drm->width   = W;
    f.drm->height  = H;
    finish(&f, 0, 0);
    buffer_close(&f.buffer);
}

static void open_display(void)
{
    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    EXPECT(eglInitialize(display, NULL, NULL));
}

/** Job: egl-image FORMAT LAYER ORDER */
void run_egl_image(void)
{
    const int nb_errors = app.nb_errors;
    EGLint attributes[32] = { EGL_WIDTH, W, EGL_HEIGHT, H, EGL_LINUX_DRM_FOURCC_EXT }, *a = attributes + 5;
    const AVDRMLayerDescriptor *layer;
    EGLImageKHR image;
    Foreign f;

    open_display();
    open_buffer(&f);
    layer = &f.buffer.desc.layers[0];
    *a++  = layer->format;
    for (int i = 0; i < layer->nb_planes; i++) {
        *a++ = EGL_DMA_BUF_PLANE0_FD_EXT     + 3 * i, *a++ = f.buffer.desc.objects[0].fd;
        *a++ = EGL_DMA_BUF_PLANE0_OFFSET_EXT + 3 * i, *a++ = layer->planes[i].offset;
        *a++ = EGL_DMA_BUF_PLANE0_PITCH_EXT  + 3 * i, *a++ = layer->planes[i].pitch;
    }
    *a = EGL_NONE;
    EXPECT(image = ((PFNEGLCREATEIMAGEKHRPROC)eglGetProcAddress("eglCreateImageKHR"))(
               display, EGL_NO_CONTEXT, EGL_LINUX_DMA_BUF_EXT, NULL, attributes));

    finish(&f, av_cuda_image_from_egl(&f.image, f.frames, display, image, AV_HWFRAME_MAP_WRITE), nb_errors);
    ((PFNEGLDESTROYIMAGEKHRPROC)eglGetProcAddress("eglDestroyImageKHR"))(display, image);
    buffer_close(&f.buffer);
}

/** Job: textures FORMAT */
void run_textures(void)
{
    const enum AVPixelFormat format = next_format();
    const int nb_errors = app.nb_errors;
    AVFrame *host = app_noise(format, W, H, 0);
    EGLContext context;
    GLuint framebuffer;
    Foreign f;

    open_display();
    /* GLES could not read back 16 bits. */
    EXPECT(eglBindAPI(EGL_OPENGL_API));
    EXPECT(context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL));
    EXPECT(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);

    begin(&f, format);
    f.buffer.view = *host;
    move_textures(&f, 1);
    finish(&f, av_cuda_image_from_gl(&f.image, f.frames, display, context, f.textures, AV_HWFRAME_MAP_WRITE),
           nb_errors);

    av_frame_free(&host);
    eglReleaseThread();
    eglDestroyContext(display, context);
}
