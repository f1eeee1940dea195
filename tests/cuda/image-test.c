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
 * The application's GL textures and EGL images as CUDA frames.
 */

#define _GNU_SOURCE
#include <string.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <GLES2/gl2ext.h>

#include "libavutil/hwcontext_cuda_image.h"
#include "libavutil/thread.h"

#include "buffer.h"

#define W 70
#define H 34
#define NB_FRAMES 10

typedef struct State {
    void *display, *context, *draw, *read;
    EGLenum api;
    GLint values[12];
} State;

static EGLDisplay display;
static EGLContext own, other;
static EGLSurface surface;

static void make_current(EGLContext context)
{
    const EGLSurface bound = context == other ? surface : EGL_NO_SURFACE;

    EXPECT(eglMakeCurrent(display, bound, bound, context));
}

static void open_gl(void)
{
    static const EGLint wanted[]  = { EGL_SURFACE_TYPE, EGL_PBUFFER_BIT,
                                      EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_NONE };
    static const EGLint version[] = { EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE };
    EGLConfig config;
    EGLint count;

    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    EXPECT(eglInitialize(display, NULL, NULL));
    EXPECT(eglChooseConfig(display, wanted, &config, 1, &count) && count);
    /* One context of each API. */
    EXPECT(eglBindAPI(EGL_OPENGL_API));
    EXPECT(own     = eglCreateContext(display, config, EGL_NO_CONTEXT, NULL));
    EXPECT(eglBindAPI(EGL_OPENGL_ES_API));
    EXPECT(other   = eglCreateContext(display, config, EGL_NO_CONTEXT, version));
    EXPECT(surface = eglCreatePbufferSurface(display, config,
                                             (EGLint[]){ EGL_WIDTH, 8, EGL_HEIGHT, 8, EGL_NONE }));
    make_current(own);
}

static void close_gl(void)
{
    make_current(EGL_NO_CONTEXT);
    eglDestroySurface(display, surface);
    eglDestroyContext(display, own);
    eglDestroyContext(display, other);
    eglTerminate(display);
    eglReleaseThread();
}

static void get_state(State *s)
{
    static const GLenum names[] = {
        GL_TEXTURE_BINDING_2D, GL_ACTIVE_TEXTURE, GL_CURRENT_PROGRAM, GL_DRAW_FRAMEBUFFER_BINDING,
        GL_READ_FRAMEBUFFER_BINDING, GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT, GL_DITHER, GL_VIEWPORT,
    };

    memset(s, 0, sizeof(*s));
    s->display = eglGetCurrentDisplay();
    s->context = eglGetCurrentContext();
    s->draw    = eglGetCurrentSurface(EGL_DRAW);
    s->read    = eglGetCurrentSurface(EGL_READ);
    s->api     = eglQueryAPI();
    for (int i = 0; s->context && i < FF_ARRAY_ELEMS(names); i++)
        glGetIntegerv(names[i], &s->values[i]);
    EXPECT(!s->context || !glGetError());
}

/** Run a statement with a context current, and see that it changes nothing there. */
#define UNSEEN(context, statement)                          \
    do {                                                    \
        State before, after;                                \
        make_current(context);                              \
        get_state(&before);                                 \
        statement;                                          \
        get_state(&after);                                  \
        EXPECT(!memcmp(&before, &after, sizeof(before)));   \
    } while (0)

static void *free_frame(void *frame)
{
    av_frame_unref(frame);
    return NULL;
}

static void free_elsewhere(AVFrame *frame)
{
    pthread_t thread;

    EXPECT(!pthread_create(&thread, NULL, free_frame, frame) && !pthread_join(thread, NULL));
}

enum Access { CREATE, UPLOAD, DOWNLOAD };

static void access_textures(enum Access access, GLuint *textures, AVFrame *frame)
{
    const int wide = frame->format == AV_PIX_FMT_P010LE, rgb = !frame->data[1];
    GLuint framebuffer;

    make_current(own);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (int i = 0; frame->data[i]; i++) {
        const int pairs = i && !frame->data[2], w = W >> !!i, h = H >> !!i;
        const GLenum format = rgb ? GL_RGBA : pairs ? GL_RG : GL_RED;
        const GLenum type   = wide ? GL_UNSIGNED_SHORT : GL_UNSIGNED_BYTE;

        if (access == CREATE)
            glGenTextures(1, &textures[i]);
        glBindTexture(GL_TEXTURE_2D, textures[i]);
        if (access == CREATE)
            glTexStorage2D(GL_TEXTURE_2D, 1,
                           rgb ? GL_RGBA8 : wide ? (pairs ? GL_RG16_EXT : GL_R16_EXT)
                                                 : (pairs ? GL_RG8 : GL_R8), w, h);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, textures[i], 0);
        for (int y = 0; y < h; y++) {
            if (access == DOWNLOAD)
                glReadPixels(0, y, w, 1, format, type, frame->data[i] + y * frame->linesize[i]);
            else
                glTexSubImage2D(GL_TEXTURE_2D, 0, 0, y, w, 1, format, type,
                                frame->data[i] + y * frame->linesize[i]);
        }
    }
    glDeleteFramebuffers(1, &framebuffer);
    EXPECT(!glGetError());
}

static void round_trip_textures(enum AVPixelFormat format, EGLContext current)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVBufferRef *frames = app_frames(device, format, W, H);
    AVFrame *mapped = av_frame_alloc(), *host = app_noise(format, W, H, 0);
    Capture expected = { 0 }, actual = { 0 };
    AVCUDAImage *image;
    GLuint textures[3];

    EXPECT(mapped);
    access_textures(CREATE, textures, host);
    UNSEEN(current, EXPECT_OK(av_cuda_image_from_gl(&image, frames, display, own, textures,
                                                    AV_HWFRAME_MAP_WRITE)));
    app_reset_counters();
    for (int i = 0; i < NB_FRAMES; i++) {
        AVFrame *in = app_noise(format, W, H, 2 * i + 1), *out = app_noise(format, W, H, 2 * i + 2);

        access_textures(UPLOAD, textures, in);
        UNSEEN(current, EXPECT_OK(av_cuda_image_map(image, mapped, AV_HWFRAME_MAP_READ)));
        capture_add(&expected, in);
        capture_add(&actual, mapped);
        free_elsewhere(mapped);

        UNSEEN(current, EXPECT_OK(av_cuda_image_map(image, mapped, AV_HWFRAME_MAP_OVERWRITE)));
        EXPECT(av_frame_is_writable(mapped));
        EXPECT_OK(av_hwframe_transfer_data(mapped, out, 0));
        free_elsewhere(mapped);
        UNSEEN(current, EXPECT_OK(av_cuda_image_flush(image)));
        access_textures(DOWNLOAD, textures, host);
        EXPECT(capture_checksum(host) == capture_checksum(out));
        av_frame_free(&in);
        av_frame_free(&out);
    }
    EXPECT(!app.counters[APP_WAITS] && !app.counters[APP_STRAYS]);

    UNSEEN(current, av_cuda_image_free(&image));
    capture_finish(&actual, app.stream);
    capture_compare(&actual, &expected);
    av_frame_free(&mapped);
    av_frame_free(&host);
    av_buffer_unref(&frames);
    av_buffer_unref(&device);
}

static void textures(void)
{
    open_gl();
    round_trip_textures(AV_PIX_FMT_RGBA,    own);
    round_trip_textures(AV_PIX_FMT_NV12,    other);
    round_trip_textures(AV_PIX_FMT_P010LE,  own);
    round_trip_textures(AV_PIX_FMT_YUV420P, EGL_NO_CONTEXT);
    EXPECT(!app.nb_errors);
    close_gl();
}

static void refuse(void)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVBufferRef *frames = app_frames(device, AV_PIX_FMT_RGBA, W, H);
    AVBufferRef *larger = app_frames(device, AV_PIX_FMT_RGBA, W, H + 1);
    AVFrame *host = app_noise(AV_PIX_FMT_RGBA, W, H, 0), *mapped = av_frame_alloc();
    AVCUDAImage *image, *other_image;
    GLuint texture;

    open_gl();
    access_textures(CREATE, &texture, host);
    EXPECT(av_cuda_image_from_gl(&image, larger, display, own, &texture, 0) < 0 && !image);
    EXPECT(av_cuda_image_from_gl(&image, frames, display, own, (GLuint[]){ 1000 }, 0) < 0);
    EXPECT(av_cuda_image_from_gl(&image, frames, display, NULL, &texture, 0) == AVERROR(EINVAL));
    EXPECT(av_cuda_image_from_egl(&image, frames, display, NULL, 0) == AVERROR(EINVAL));

    EXPECT_OK(av_cuda_image_from_gl(&image, frames, display, own, &texture, 0));
    EXPECT(mapped && av_cuda_image_map(image, mapped, AV_HWFRAME_MAP_WRITE) == AVERROR(EINVAL));
    EXPECT(av_cuda_image_map(image, mapped, AV_HWFRAME_MAP_READ | AV_HWFRAME_MAP_DIRECT) < 0);
    /* Like the handles of GLX, these mean nothing to EGL. */
    EXPECT(av_cuda_image_from_gl(&other_image, frames, host, mapped, &texture, 0) ==
           AVERROR(ENOSYS));
    EXPECT(app.nb_errors == 7);
    EXPECT_OK(av_cuda_image_map(image, mapped, AV_HWFRAME_MAP_READ));

    av_frame_free(&mapped);
    av_frame_free(&host);
    av_cuda_image_free(&image);
    av_buffer_unref(&frames);
    av_buffer_unref(&larger);
    av_buffer_unref(&device);
    close_gl();
}

static EGLImageKHR create_image(EGLContext context, EGLenum target, uintptr_t name,
                                const EGLint *attributes)
{
    PFNEGLCREATEIMAGEKHRPROC create = (void *)eglGetProcAddress("eglCreateImageKHR");

    return create(display, context, target, (EGLClientBuffer)name, attributes);
}

static void destroy_image(EGLImageKHR handle)
{
    ((PFNEGLDESTROYIMAGEKHRPROC)eglGetProcAddress("eglDestroyImageKHR"))(display, handle);
}

static EGLImageKHR image_of_buffer(const Buffer *b)
{
    return create_image(EGL_NO_CONTEXT, EGL_LINUX_DMA_BUF_EXT, 0, (EGLint[]){
        EGL_WIDTH, b->view.width, EGL_HEIGHT, b->view.height,
        EGL_LINUX_DRM_FOURCC_EXT, b->desc.layers[0].format,
        EGL_DMA_BUF_PLANE0_FD_EXT, b->desc.objects[0].fd, EGL_DMA_BUF_PLANE0_OFFSET_EXT, 0,
        EGL_DMA_BUF_PLANE0_PITCH_EXT, b->view.linesize[0], EGL_NONE });
}

static void undersized(void)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVBufferRef *frames = app_frames(device, AV_PIX_FMT_RGBA, W, H);

    open_gl();
    for (int narrow = 0; narrow < 2; narrow++) {
        AVCUDAImage *image;
        EGLImageKHR handle;
        Buffer buffer;

        buffer_open(&buffer, AV_PIX_FMT_RGBA, W - narrow, H - !narrow, BUFFER_ALIGNED);
        EXPECT(handle = image_of_buffer(&buffer));
        EXPECT(av_cuda_image_from_egl(&image, frames, display, handle, 0) == AVERROR(ENOSYS));
        destroy_image(handle);
        buffer_close(&buffer);
    }
    av_buffer_unref(&frames);
    av_buffer_unref(&device);
    close_gl();
}

/* Its bytes come through as they are, or not at all. */
static void srgb(void)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVBufferRef *frames = app_frames(device, AV_PIX_FMT_RGBA, W, H);
    AVFrame *host = app_noise(AV_PIX_FMT_RGBA, W, H, 0), *mapped = av_frame_alloc();

    open_gl();
    for (int encoded = 0; encoded < 2; encoded++) {
        Capture capture = { 0 };
        AVCUDAImage *image;
        EGLImageKHR handle;
        GLuint texture;

        glGenTextures(1, &texture);
        glBindTexture(GL_TEXTURE_2D, texture);
        glTexStorage2D(GL_TEXTURE_2D, 1, encoded ? GL_SRGB8_ALPHA8 : GL_RGBA8, W, H);
        access_textures(UPLOAD, &texture, host);
        glFinish();
        EXPECT(mapped && (handle = create_image(own, EGL_GL_TEXTURE_2D_KHR, texture, NULL)));

        if (av_cuda_image_from_egl(&image, frames, display, handle, 0) < 0) {
            EXPECT(encoded);
        } else {
            EXPECT_OK(av_cuda_image_map(image, mapped, AV_HWFRAME_MAP_READ));
            capture_add(&capture, mapped);
            av_frame_unref(mapped);
            capture_finish(&capture, app.stream);
            EXPECT(capture.frames[0].checksum == capture_checksum(host));
        }
        av_cuda_image_free(&image);
        destroy_image(handle);
    }
    av_frame_free(&mapped);
    av_frame_free(&host);
    av_buffer_unref(&frames);
    av_buffer_unref(&device);
    close_gl();
}

static void egl_image(void)
{
    AVBufferRef *device = app_device(app.ctx, app.stream);
    AVBufferRef *frames = app_frames(device, AV_PIX_FMT_RGBA, W, H);
    AVFrame *mapped = av_frame_alloc();
    AVCUDAImage *image;
    EGLImageKHR handle;
    Buffer buffer;

    open_gl();
    buffer_open(&buffer, AV_PIX_FMT_RGBA, W, H, BUFFER_ALIGNED);
    handle = image_of_buffer(&buffer);
    EXPECT(handle && mapped);
    UNSEEN(other, EXPECT_OK(av_cuda_image_from_egl(&image, frames, display, handle,
                                                   AV_HWFRAME_MAP_WRITE)));

    for (int i = 0; i < NB_FRAMES; i++) {
        const uint32_t checksum = buffer_fill(&buffer, 2 * i);
        AVFrame *out = app_noise(AV_PIX_FMT_RGBA, W, H, 2 * i + 1);
        Capture capture = { 0 };

        UNSEEN(other, EXPECT_OK(av_cuda_image_map(image, mapped,
                                                  AV_HWFRAME_MAP_READ | AV_HWFRAME_MAP_WRITE)));
        capture_add(&capture, mapped);
        EXPECT_OK(av_hwframe_transfer_data(mapped, out, 0));
        free_elsewhere(mapped);
        UNSEEN(own, EXPECT_OK(av_cuda_image_flush(image)));
        EXPECT(buffer_checksum(&buffer) == capture_checksum(out));
        capture_finish(&capture, app.stream);
        EXPECT(capture.frames[0].checksum == checksum);
        av_frame_free(&out);
    }

    UNSEEN(own, av_cuda_image_free(&image));
    destroy_image(handle);
    buffer_close(&buffer);
    av_frame_free(&mapped);
    av_buffer_unref(&frames);
    av_buffer_unref(&device);
    EXPECT(!app.nb_errors);
    close_gl();
}

int main(int argc, char **argv)
{
    static const AppCase cases[] = {
        { "textures",  textures  },
        { "refuse",    refuse    },
        { "egl-image", egl_image },
        { "undersized", undersized },
        { "srgb",      srgb      },
    };

    return app_run_case(cases, FF_ARRAY_ELEMS(cases), argc, argv);
}
