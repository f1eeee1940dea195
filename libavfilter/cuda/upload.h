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
 * Keep a block of device memory up to date from the host, without waiting for the GPU.
 *
 * A copy from pageable memory may block until the stream is idle, and so may freeing.
 * So the data goes through pinned buffers, and nothing is freed before the end.
 */

#ifndef AVFILTER_CUDA_UPLOAD_H
#define AVFILTER_CUDA_UPLOAD_H

#include "libavutil/hwcontext_cuda_internal.h"

/** The host waits only if the stream is behind by this many uploads. */
#define FF_CUDA_MAX_UPLOADS 8

/** Starts zeroed. */
typedef struct FFCUDAUpload {
    CUdeviceptr data;   ///< may change with each upload
    size_t size;        ///< that data has room for

    /** The least recently used first. */
    struct FFCUDAStaging {
        void *data;
        size_t size;
        CUevent copied;
    } staging[FF_CUDA_MAX_UPLOADS];
    int nb_staging;

    /** All that has been allocated, including what has been outgrown. */
    struct FFCUDABlock {
        CUdeviceptr device;
        void *host;
    } *blocks;
    int nb_blocks;
} FFCUDAUpload;

/**
 * Work that is queued on the device's stream afterwards finds the bytes at upload->data.
 * Work from before is not disturbed.
 */
int ff_cuda_upload(void *logctx, const AVCUDADeviceContext *hwctx, FFCUDAUpload *upload,
                   const void *data, size_t size);

/** Allocate all that uploads of up to this size need. Call it before the first. */
int ff_cuda_upload_reserve(void *logctx, const AVCUDADeviceContext *hwctx, FFCUDAUpload *upload,
                           size_t size);

/**
 * The context must be current.
 *
 * @return 1 if the stream is so far behind that an upload would wait, 0 if not, or an error
 */
int ff_cuda_upload_would_wait(void *logctx, const AVCUDADeviceContext *hwctx,
                              const FFCUDAUpload *upload);

/** This waits for the device's work. hwctx may be NULL if nothing has been uploaded. */
void ff_cuda_upload_uninit(void *logctx, const AVCUDADeviceContext *hwctx, FFCUDAUpload *upload);

#endif /* AVFILTER_CUDA_UPLOAD_H */
