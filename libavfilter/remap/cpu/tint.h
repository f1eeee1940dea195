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

/** @param tinted a frame for each layer, which is made or kept. Only its chroma is written. */
int ff_remap_tint(AVFrame **tinted, const RemapPlan *plan, AVFrame *const *inputs,
                  const RemapMatch *match, const RemapThreads *threads);

#endif /* AVFILTER_REMAP_CPU_TINT_H */
