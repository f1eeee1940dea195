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
 * Tint the chroma of each layer on the CPU. See plan/tint.h.
 */

#ifndef AVFILTER_REMAP_CPU_TINT_H
#define AVFILTER_REMAP_CPU_TINT_H

#include "libavfilter/remap/plan/engine.h"

/** What is kept from one frame to the next. It starts zeroed. */
typedef struct RemapTints {
    AVFrame *frames[REMAP_MAX_LAYERS];  ///< for each layer; only their chroma is written
    /** For bytes, the tinted U and V of each layer, by luma and chroma. */
    uint8_t (*tables)[2][256][256];
} RemapTints;

int ff_remap_tint(RemapTints *tints, const RemapPlan *plan, AVFrame *const *inputs,
                  const RemapMatch *match, const RemapThreads *threads);

void ff_remap_tints_uninit(RemapTints *tints);

#endif /* AVFILTER_REMAP_CPU_TINT_H */
