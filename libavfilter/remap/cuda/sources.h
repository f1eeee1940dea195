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
 * Bring the frames of a rig's sources to the stream of the first, with no copy and no wait.
 */

#ifndef AVFILTER_REMAP_CUDA_SOURCES_H
#define AVFILTER_REMAP_CUDA_SOURCES_H

#include "device.h"

/** Starts zeroed. Only a source on another stream has entries. */
typedef struct RemapCUDASources {
    AVBufferRef *pools[REMAP_MAX_LAYERS];
    AVFrame *mapped[REMAP_MAX_LAYERS];
} RemapCUDASources;

/** Fail, saying why, unless the pools of the plan's sources have one format and one context. */
int ff_remap_cuda_sources_init(RemapCUDASources *s, const RemapCUDADevice *device,
                               const RemapPlan *plan, AVBufferRef *const *pools);

/** Replace each frame on another stream by a mapping, until ff_remap_cuda_return_sources(). */
int ff_remap_cuda_borrow_sources(RemapCUDASources *s, AVFrame *frames[REMAP_MAX_LAYERS]);

/** The sources' streams will not write their frames before what has been queued since has run. */
void ff_remap_cuda_return_sources(RemapCUDASources *s);

void ff_remap_cuda_sources_uninit(RemapCUDASources *s);

#endif /* AVFILTER_REMAP_CUDA_SOURCES_H */
