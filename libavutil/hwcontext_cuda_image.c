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

#include "config.h"

#include "error.h"
#include "hwcontext_cuda_image.h"

#if CONFIG_CUDA_EGL

#include "cuda_egl.h"
#include "cuda_gl.h"
#include "cuda_scope.h"
#include "mem.h"
#include "refstruct.h"

#define GL_TEXTURE_2D 0x0DE1

struct AVCUDAImage {
    AVBufferRef *frames_ref;
    FFCUDAImport *import;
    FFEGL *egl;

    /* For textures. */
    EGLContext context;
    CUgraphicsResource resources[FF_CUDA_MAX_PLANES];
    AVFrame *written;   ///< waits for the GL context; guarded by FFCUDAInterop.lock
};

typedef struct SavedGL {
    EGLDisplay display;
    EGLContext context;
    EGLSurface draw, read;
} SavedGL;

static int enter_gl(AVCUDAImage *image, SavedGL *saved)
{
    const FFEGL *egl = image->egl;

    *saved = (SavedGL){
        .display = egl->GetCurrentDisplay(),
        .context = egl->GetCurrentContext(),
        .draw    = egl->GetCurrentSurface(EGL_DRAW),
        .read    = egl->GetCurrentSurface(EGL_READ),
    };
    if (saved->context == image->context ||
        egl->MakeCurrent(egl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, image->context))
        return 0;

    av_log(image->frames_ref->data, AV_LOG_ERROR, "Cannot make the GL context current "
           "(EGL error 0x%x). Is it current on another thread, or a GLX context on this one?\n",
           egl->GetError());
    return AVERROR_EXTERNAL;
}

static int leave_gl(AVCUDAImage *image, const SavedGL *saved, int ret)
{
    const FFEGL *egl = image->egl;

    if (saved->context == image->context ||
        egl->MakeCurrent(saved->context ? saved->display : egl->display,
                         saved->draw, saved->read, saved->context))
        return ret;

    av_log(image->frames_ref->data, AV_LOG_ERROR, "Cannot restore the GL context.\n");
    return AVERROR_EXTERNAL;
}

static int copy_now(AVCUDAImage *image, AVFrame *frame, enum FFCUDACopyDirection direction)
{
    SavedGL saved;
    int ret = enter_gl(image, &saved);

    if (ret < 0)
        return ret;
    ret = ff_cuda_import_copy_textures(image->import, image->resources, frame, direction);
    return leave_gl(image, &saved, ret);
}

static int copy_textures(FFCUDAImport *import, AVFrame *frame, enum FFCUDACopyDirection direction)
{
    AVCUDAImage *image = import->priv;

    if (direction == FF_CUDA_COPY_TO_FRAME) {
        const int ret = av_cuda_image_flush(image);

        return ret < 0 ? ret : copy_now(image, frame, direction);
    }

    /* This is whichever thread freed the frame. Taking the GL context here could
     * make its owner's next eglMakeCurrent() fail. */
    pthread_mutex_lock(&import->interop->lock);
    av_frame_unref(image->written);
    av_frame_move_ref(image->written, frame);
    pthread_mutex_unlock(&import->interop->lock);
    return 0;
}

static void close_textures(FFCUDAImport *import, int context_lost)
{
    AVCUDAImage *image = import->priv;
    SavedGL saved;

    if (!context_lost && enter_gl(image, &saved) >= 0) {
        ff_cuda_import_unregister(import, image->resources);
        leave_gl(image, &saved, 0);
    }
}

static int import_textures(AVCUDAImage *image, const unsigned *textures)
{
    FFCUDAImport *import = image->import;
    SavedGL saved;
    EGLint api;
    int ret;

    if (!image->egl->QueryContext(image->egl->display, image->context, EGL_CONTEXT_CLIENT_TYPE,
                                  &api))
        return ff_cuda_import_refuse(import, "the context is not an EGLContext of that EGLDisplay, "
                                     "and GLX is not supported");
    if ((ret = enter_gl(image, &saved)) < 0)
        return ret;
    import->priv  = image;
    import->copy  = copy_textures;
    import->close = close_textures;

    for (int i = 0; ret >= 0 && i < import->nb_planes; i++)
        ret = ff_cuda_import_check(import, import->interop->cu->cuGraphicsGLRegisterImage(
                  &image->resources[i], textures[i], GL_TEXTURE_2D,
                  import->writable ? 0 : CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY),
                  "cuGraphicsGLRegisterImage");
    if (ret >= 0)
        ret = ff_cuda_import_copy_textures(import, image->resources, NULL, FF_CUDA_COPY_TO_FRAME);
    return leave_gl(image, &saved, ret);
}

static int import_image(AVCUDAImage *image, EGLImageKHR egl_image)
{
    AVHWFramesContext *frames = (AVHWFramesContext *)image->frames_ref->data;
    FFEGLImages images = { .images = { egl_image }, .nb_images = 1 };
    const int writable = image->import->writable;
    FFCUDAGL *gl = NULL;
    int ret = ff_cuda_import_egl(image->import, image->egl, &images);

    if (ret != AVERROR(ENOSYS) ||
        (frames->sw_format != AV_PIX_FMT_RGBA && frames->sw_format != AV_PIX_FMT_RGB0))
        return ret;

    av_log(frames, AV_LOG_VERBOSE, "Drawing the EGL image, since %s.\n", image->import->refusal);
    av_refstruct_unref(&image->import);
    ret = ff_cuda_import_alloc(&image->import, frames, frames->width, frames->height, writable);
    if (ret >= 0)
        ret = ff_cuda_import_gl(image->import, &gl, image->egl, &images);
    av_refstruct_unref(&gl);
    return ret;
}

/** Make the part of an image that is the same for an EGLImage and for textures. */
static int alloc_image(AVCUDAImage **out, AVBufferRef *frames_ref, EGLDisplay display,
                       int has_handles, int flags)
{
    AVHWFramesContext *frames = frames_ref ? (AVHWFramesContext *)frames_ref->data : NULL;
    AVCUDAImage *image;
    int ret;

    *out = NULL;
    if (!frames || frames->format != AV_PIX_FMT_CUDA || !display || !has_handles ||
        flags & ~(AV_HWFRAME_MAP_READ | AV_HWFRAME_MAP_WRITE)) {
        av_log(frames, AV_LOG_ERROR, "Wrapping needs a CUDA frames context, an EGL display, an "
               "image or a context with textures, and no flags but for reading and writing.\n");
        return AVERROR(EINVAL);
    }

    *out = image = av_mallocz(sizeof(*image));
    if (!image)
        return AVERROR(ENOMEM);
    image->frames_ref = av_buffer_ref(frames_ref);
    image->written    = av_frame_alloc();
    if (!image->frames_ref || !image->written)
        return AVERROR(ENOMEM);

    ret = ff_cuda_import_alloc(&image->import, frames, frames->width, frames->height,
                               !!(flags & AV_HWFRAME_MAP_WRITE));
    return ret < 0 ? ret : ff_egl_open(&image->egl, image->import, display);
}

/** If ret is an error, log any refusal and free the image. */
static int finish_image(AVCUDAImage **image, const char *what, int ret)
{
    if (ret == AVERROR(ENOSYS))
        av_log((*image)->frames_ref->data, AV_LOG_ERROR, "Cannot wrap the %s: %s.\n",
               what, (*image)->import->refusal);
    if (ret < 0)
        av_cuda_image_free(image);
    return ret;
}

int av_cuda_image_from_egl(AVCUDAImage **image, AVBufferRef *frames_ref,
                           void *display, void *egl_image, int flags)
{
    int ret = alloc_image(image, frames_ref, display, !!egl_image, flags);

    if (ret >= 0) {
        const FFCUDAInterop *interop = (*image)->import->interop;
        const int pushed = ff_cuda_enter(interop->frames, interop->hwctx);

        ret = pushed < 0 ? pushed : import_image(*image, egl_image);
        ret = ff_cuda_leave(interop->frames, interop->hwctx, pushed, ret);
    }
    return finish_image(image, "EGL image", ret);
}

int av_cuda_image_from_gl(AVCUDAImage **image, AVBufferRef *frames_ref,
                          void *display, void *context, const unsigned *textures, int flags)
{
    int ret = alloc_image(image, frames_ref, display, context && textures, flags);

    if (ret >= 0) {
        const FFCUDAInterop *interop = (*image)->import->interop;
        const int pushed = ff_cuda_enter(interop->frames, interop->hwctx);

        (*image)->context = context;
        ret = pushed < 0 ? pushed : import_textures(*image, textures);
        ret = ff_cuda_leave(interop->frames, interop->hwctx, pushed, ret);
    }
    return finish_image(image, "textures", ret);
}

int av_cuda_image_map(AVCUDAImage *image, AVFrame *dst, int flags)
{
    int ret;

    if (flags & (AV_HWFRAME_MAP_WRITE | AV_HWFRAME_MAP_OVERWRITE) && !image->import->writable) {
        av_log(image->frames_ref->data, AV_LOG_ERROR,
               "The image was wrapped without AV_HWFRAME_MAP_WRITE.\n");
        return AVERROR(EINVAL);
    }

    dst->format        = AV_PIX_FMT_CUDA;
    dst->hw_frames_ctx = av_buffer_ref(image->frames_ref);
    if (dst->hw_frames_ctx)
        ret = ff_cuda_import_map(image->import, dst, NULL, flags);
    else
        ret = AVERROR(ENOMEM);
    if (ret < 0)
        av_frame_unref(dst);
    return ret;
}

int av_cuda_image_flush(AVCUDAImage *image)
{
    FFCUDAInterop *interop = image->import->interop;
    int ret = 0, pushed;

    if (image->context) {
        pthread_mutex_lock(&interop->lock);
        if (image->written->buf[0])
            ret = copy_now(image, image->written, FF_CUDA_COPY_FROM_FRAME);
        if (ret >= 0)
            av_frame_unref(image->written);
        pthread_mutex_unlock(&interop->lock);
        return ret;
    }

    ret = pushed = ff_cuda_enter(interop->frames, interop->hwctx);
    if (ret >= 0)
        ret = FF_CUDA_CHECK_DL(interop->frames, interop->cu,
                               interop->cu->cuStreamSynchronize(interop->hwctx->stream));
    return ff_cuda_leave(interop->frames, interop->hwctx, pushed, ret);
}

void av_cuda_image_free(AVCUDAImage **pimage)
{
    AVCUDAImage *image = *pimage;

    if (!image)
        return;
    if (image->context)
        av_cuda_image_flush(image);
    av_frame_free(&image->written);
    av_refstruct_unref(&image->import);
    av_refstruct_unref(&image->egl);
    av_buffer_unref(&image->frames_ref);
    av_freep(pimage);
}

#else /* CONFIG_CUDA_EGL */

int av_cuda_image_from_egl(AVCUDAImage **image, AVBufferRef *frames_ref,
                           void *display, void *egl_image, int flags)
{
    *image = NULL;
    return AVERROR(ENOSYS);
}

int av_cuda_image_from_gl(AVCUDAImage **image, AVBufferRef *frames_ref,
                          void *display, void *context, const unsigned *textures, int flags)
{
    *image = NULL;
    return AVERROR(ENOSYS);
}

int av_cuda_image_map(AVCUDAImage *image, AVFrame *dst, int flags)
{
    return AVERROR(ENOSYS);
}

int av_cuda_image_flush(AVCUDAImage *image)
{
    return AVERROR(ENOSYS);
}

void av_cuda_image_free(AVCUDAImage **image)
{
}

#endif /* CONFIG_CUDA_EGL */
