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
 * Keep the tones of the layers up to date on the CPU. See plan/meter.h.
 */

#ifndef AVFILTER_REMAP_CPU_GAINS_H
#define AVFILTER_REMAP_CPU_GAINS_H

#include "libavfilter/remap/plan/plan.h"

/** Starts zeroed. */
typedef struct RemapGains {
    RemapMatch now, next;
} RemapGains;

/** Get the tones for a frame, and meter it for the next. */
void ff_remap_update_gains(RemapGains *gains, const RemapPlan *plan, AVFrame *const *inputs);

#endif /* AVFILTER_REMAP_CPU_GAINS_H */
