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
 * Render a plan that is converted on the CPU. See ../convert.h.
 */

#ifndef AVFILTER_REMAP_CPU_CONVERT_H
#define AVFILTER_REMAP_CPU_CONVERT_H

#include "blend.h"

/** What one thread needs. */
typedef struct RemapConverter {
    RemapBlender blenders[2];   ///< for the source's full-size planes, and for any subsampled ones
    /* One tile, as it is rendered, as components, and as one component of the output. */
    uint8_t rendered[4][REMAP_TILE_H * REMAP_TILE_W * REMAP_MAX_STEP];
    float components[5][REMAP_TILE_H * REMAP_TILE_W];   ///< the last stays 0
    union {
        float   f32[REMAP_TILE_H * REMAP_TILE_W];
        int32_t i32[REMAP_TILE_H * REMAP_TILE_W];
    } result;
} RemapConverter;

/** As ff_remap_blend_slice(). @param converter this job's own, which starts zeroed */
void ff_remap_convert_slice(RemapConverter *converter, const RemapCPUFrame *job, int jobnr, int nb_jobs);

#endif /* AVFILTER_REMAP_CPU_CONVERT_H */
