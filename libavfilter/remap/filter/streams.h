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

#ifndef AVFILTER_REMAP_FILTER_STREAMS_H
#define AVFILTER_REMAP_FILTER_STREAMS_H

#include "libavfilter/avfilter.h"
#include "libavfilter/remap/plan/blend.h"

/** Starts zeroed. Only a source on another stream has entries. */
typedef struct RemapCUDASources {
    AVBufferRef *frames_refs[REMAP_MAX_LAYERS];
    AVFrame *mapped[REMAP_MAX_LAYERS];
} RemapCUDASources;

/** Fail, saying why, unless the filter's first count inputs have one format and one CUDA context. */
int ff_remap_cuda_sources_init(RemapCUDASources *s, AVFilterContext *ctx, int count);

/** @param out set to the frame, or to a mapping of it that lasts until ff_remap_cuda_return_sources() */
int ff_remap_cuda_borrow_source(RemapCUDASources *s, AVFrame **out, AVFrame *frame, int input);

/** The sources' streams will not write their frames again before what has been queued since has run. */
void ff_remap_cuda_return_sources(RemapCUDASources *s);

void ff_remap_cuda_sources_uninit(RemapCUDASources *s);

#endif /* AVFILTER_REMAP_FILTER_STREAMS_H */
