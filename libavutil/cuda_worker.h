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
 * A thread that runs jobs in order, with a CUDA context current.
 */

#ifndef AVUTIL_CUDA_WORKER_H
#define AVUTIL_CUDA_WORKER_H

#include "hwcontext_cuda_internal.h"

typedef struct FFCUDAWorker FFCUDAWorker;

int ff_cuda_worker_start(FFCUDAWorker **worker, const AVCUDADeviceContext *hwctx);

/** Queue a job, whose result is dropped. Blocks only while many are queued. */
void ff_cuda_worker_post(FFCUDAWorker *worker, int (*job)(void *opaque), void *opaque);

/** Run a job and return its result. */
int ff_cuda_worker_call(FFCUDAWorker *worker, int (*job)(void *opaque), void *opaque);

/** Finish the queued jobs and free the worker, which may be NULL. */
void ff_cuda_worker_stop(FFCUDAWorker **worker);

#endif /* AVUTIL_CUDA_WORKER_H */
