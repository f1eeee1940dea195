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
 * Render a separable plan on the CPU, in bands of rows. See plan/resize.h.
 */

#ifndef AVFILTER_REMAP_CPU_RESIZE_H
#define AVFILTER_REMAP_CPU_RESIZE_H

#include "render.h"

typedef struct RemapResizer RemapResizer;

/** Make all that the jobs need for the plan's present tables, in place of any earlier resizer. */
int ff_remap_resizer_init(RemapResizer **resizer, const RemapPlan *plan, int nb_jobs);

/** As ff_remap_slice(). */
void ff_remap_resize_slice(const RemapResizer *resizer, const RemapCPUFrame *frame,
                           int jobnr, int nb_jobs);

void ff_remap_resizer_free(RemapResizer **resizer);

#endif /* AVFILTER_REMAP_CPU_RESIZE_H */
