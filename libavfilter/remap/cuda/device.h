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
 * The modules and the memory that the CUDA engine has on its device, which last until the end.
 * All but ff_remap_cuda_close() need the context to be current.
 */

#ifndef AVFILTER_REMAP_CUDA_DEVICE_H
#define AVFILTER_REMAP_CUDA_DEVICE_H

#include "libavutil/buffer.h"
#include "libavutil/cuda_check.h"
#include "libavutil/hwcontext_cuda_internal.h"

#include "libavfilter/remap/plan/plan.h"

/** Starts zeroed. */
typedef struct RemapCUDADevice {
    void *logctx;
    AVBufferRef *ref;
    AVCUDADeviceContext *hwctx;
    CudaFunctions *cu;

    CUmodule modules[7];
    int nb_modules;
    CUdeviceptr blocks[2 * REMAP_MAX_LAYERS + 4];
    int nb_blocks;
} RemapCUDADevice;

typedef struct RemapCUDAModule {
    const char *name;
    const unsigned char *ptx;
    const unsigned *size;
} RemapCUDAModule;

/** Declare the PTX that the build makes under a name. */
#define REMAP_DECLARE_MODULE(name)                           \
    extern const unsigned char ff_remap_##name##_ptx_data[]; \
    extern const unsigned int  ff_remap_##name##_ptx_len;

#define REMAP_MODULE(name) \
    { "remap_" #name, ff_remap_##name##_ptx_data, &ff_remap_##name##_ptx_len }

typedef struct RemapCUDAShape {
    int blocks[3];
    int threads[2];
    int shared_size;    ///< of a block, besides what the kernel declares
} RemapCUDAShape;

/** Load a module, for ff_remap_cuda_find(). */
int ff_remap_cuda_load(RemapCUDADevice *d, const RemapCUDAModule *module);

/** Find a kernel in the module that was loaded last. */
int ff_remap_cuda_find(RemapCUDADevice *d, CUfunction *kernel, const char *name);

/** Allocate *data, unless that has been done. */
int ff_remap_cuda_allocate(RemapCUDADevice *d, CUdeviceptr *data, size_t size);

int ff_remap_cuda_launch(RemapCUDADevice *d, CUfunction kernel, const RemapCUDAShape *shape,
                         void **args);

/** Whether the frames of a frames context have a format, and the device's context and stream. */
int ff_remap_cuda_has_pool(const AVCUDADeviceContext *hwctx, const AVBufferRef *pool,
                           enum AVPixelFormat format);

/** This waits for the work that has been queued. */
void ff_remap_cuda_close(RemapCUDADevice *d);

#endif /* AVFILTER_REMAP_CUDA_DEVICE_H */
