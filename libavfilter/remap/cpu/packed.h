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
 * Packed 4:2:2 on the CPU.
 *
 * The inner loops load neighboring samples together. So a packed picture is
 * first split into its planes.
 */

#ifndef AVFILTER_REMAP_CPU_PACKED_H
#define AVFILTER_REMAP_CPU_PACKED_H

#include "libavfilter/remap/plan/engine.h"

/** @param out yuv422p, of the size of in */
void ff_remap_split(AVFrame *out, const AVFrame *in, const RemapThreads *threads);

/** Split each source that has a frame. One of planar is made anew unless it has the right size. */
int ff_remap_split_sources(AVFrame *planar[REMAP_MAX_LAYERS], AVFrame *const *sources,
                           const RemapThreads *threads);

#endif /* AVFILTER_REMAP_CPU_PACKED_H */
