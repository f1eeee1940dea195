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

#ifndef AVUTIL_HWCONTEXT_CUDA_IMAGE_H
#define AVUTIL_HWCONTEXT_CUDA_IMAGE_H

#include "buffer.h"
#include "frame.h"

/**
 * @file
 * Use the caller's EGL images and GL textures as CUDA frames.
 *
 * Wrap each image or texture once, which registers it with CUDA, and then map it
 * for every frame. Pixels never pass through the CPU. Each function leaves the
 * thread's EGL and GL state as it found it.
 *
 * Calls for one AVCUDAImage must not overlap. The frames that it gives may be
 * used and freed on any thread, at any time before av_cuda_image_free().
 *
 * All functions that return an int return AVERROR(ENOSYS) in a build without CUDA
 * or EGL, and 0 on success.
 */

typedef struct AVCUDAImage AVCUDAImage;

/**
 * Wrap an EGLImage.
 *
 * EGL orders nothing against CUDA. Finish what else uses the image before mapping
 * it, and call av_cuda_image_flush() before using it elsewhere again.
 *
 * @param image      set to the result, or to NULL on failure
 * @param frames_ref an initialized CUDA frames context with the image's size and
 *                   format. Where CUDA cannot register EGL images, as on many
 *                   desktop GPUs, only AV_PIX_FMT_RGBA and AV_PIX_FMT_RGB0 work,
 *                   and an sRGB image is refused.
 * @param display    the EGLDisplay of egl_image
 * @param egl_image  an EGLImage that outlives the result
 * @param flags      AV_HWFRAME_MAP_WRITE if it will be mapped for writing, or 0
 */
int av_cuda_image_from_egl(AVCUDAImage **image, AVBufferRef *frames_ref,
                           void *display, void *egl_image, int flags);

/**
 * Wrap GL textures.
 *
 * This and the other functions must be called on the thread where context is
 * current, or while it is current on none. GL commands issued in context before
 * av_cuda_image_map() or after av_cuda_image_flush() are ordered against the
 * device's stream, and the host waits for neither.
 *
 * @param frames_ref an initialized CUDA frames context with the picture's size and
 *                   format
 * @param display    an EGLDisplay
 * @param context    the EGLContext that the textures belong to; one of GLX is refused
 * @param textures   a GL_TEXTURE_2D for each plane, which outlives the result and
 *                   is not redefined. Each has the plane's size and 1, 2 or 4
 *                   unsigned channels of 8 or 16 bits: GL_RGBA8 for AV_PIX_FMT_RGBA,
 *                   or GL_R8 and GL_RG8 for AV_PIX_FMT_NV12. Row 0 is the top one.
 * @see av_cuda_image_from_egl() for the rest
 */
int av_cuda_image_from_gl(AVCUDAImage **image, AVBufferRef *frames_ref,
                          void *display, void *context, const unsigned *textures, int flags);

/**
 * Get a CUDA frame that shows the image, or that will be written to it.
 *
 * Textures, and images that CUDA cannot address, are copied on the GPU. With
 * AV_HWFRAME_MAP_DIRECT that is an error instead.
 *
 * @param dst   a blank frame
 * @param flags a combination of AV_HWFRAME_MAP_*. What is written reaches the image
 *              once the frame's last reference is gone and av_cuda_image_flush()
 *              has been called.
 */
int av_cuda_image_map(AVCUDAImage *image, AVFrame *dst, int flags);

/**
 * Hand the image back to its owner, after the frames mapped from it have been
 * freed. For an EGLImage, this waits for the device's stream.
 */
int av_cuda_image_flush(AVCUDAImage *image);

/**
 * Flush and unregister the image, and set the pointer to NULL. Its frames, and any
 * encoder that was given them, must have been freed.
 */
void av_cuda_image_free(AVCUDAImage **image);

#endif /* AVUTIL_HWCONTEXT_CUDA_IMAGE_H */
