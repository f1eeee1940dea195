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
 * Map DRM PRIME frames to CUDA.
 */

#ifndef AVUTIL_CUDA_DMABUF_H
#define AVUTIL_CUDA_DMABUF_H

#include "cuda_import.h"

/** Set AVCUDADeviceContext.dmabuf_route by name. */
int ff_cuda_dmabuf_set_route(AVHWDeviceContext *device_ctx, const char *name);

/** Find the GPU that a DRM device is. The driver must be initialized. */
int ff_cuda_dmabuf_find_gpu(AVHWDeviceContext *device_ctx, const AVHWDeviceContext *drm,
                            CUdevice *gpu);

int ff_cuda_dmabuf_map(AVHWFramesContext *frames, AVFrame *dst, const AVFrame *src, int flags);

void ff_cuda_dmabuf_uninit(FFCUDAInterop *interop);

#endif /* AVUTIL_CUDA_DMABUF_H */
