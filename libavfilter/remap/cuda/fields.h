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
 * Take interlaced frames apart and put them together with CUDA. See plan/fields.h.
 *
 * The context must be current, except to uninitialize.
 */

#ifndef AVFILTER_REMAP_CUDA_FIELDS_H
#define AVFILTER_REMAP_CUDA_FIELDS_H

#include "libavfilter/remap/plan/fields.h"

#include "device.h"

/** Starts zeroed. Nothing is loaded or allocated until a frame is interlaced. */
typedef struct RemapCUDAFields {
    CUmodule module;
    CUfunction kernel;
    AVFrame *spread[REMAP_MAX_LAYERS];  ///< one field of each source
    AVFrame *bottom;                    ///< the output for the bottom field
} RemapCUDAFields;

/** Let *frame have a size and a format. It is kept if it has that size. */
int ff_remap_cuda_match_frame(RemapCUDADevice *d, AVFrame **frame, const AVFrame *size,
                              enum AVPixelFormat format);

/** Spread one field of a source over the whole of f->spread[input]. */
int ff_remap_cuda_spread_field(RemapCUDAFields *f, RemapCUDADevice *d, const RemapPlan *plan,
                               int input, const AVFrame *src, int field);

int ff_remap_cuda_copy_bottom_field(RemapCUDADevice *d, AVFrame *dst, const AVFrame *src,
                                    enum AVPixelFormat format);

void ff_remap_cuda_fields_uninit(RemapCUDAFields *f, RemapCUDADevice *d);

#endif /* AVFILTER_REMAP_CUDA_FIELDS_H */
