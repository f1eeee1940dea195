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
 * Take interlaced frames apart and put them together on the CPU. See plan/fields.h.
 */

#ifndef AVFILTER_REMAP_CPU_FIELDS_H
#define AVFILTER_REMAP_CPU_FIELDS_H

#include "libavfilter/remap/plan/engine.h"
#include "libavfilter/remap/plan/fields.h"

/** Let *frame have the size and the format of another. It is kept if it has. */
int ff_remap_match_frame(AVFrame **frame, const AVFrame *other);

/** Spread one field of a source over a whole frame. */
void ff_remap_spread_field(AVFrame *dst, const AVFrame *src, int field, const RemapPlan *plan,
                           const RemapThreads *threads);

void ff_remap_copy_bottom_field(AVFrame *dst, const AVFrame *src);

#endif /* AVFILTER_REMAP_CPU_FIELDS_H */
