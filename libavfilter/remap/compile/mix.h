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
 * Compile the mix from the maps of a plan's layers. See blend.h and weigh.h.
 */

#ifndef AVFILTER_REMAP_COMPILE_MIX_H
#define AVFILTER_REMAP_COMPILE_MIX_H

#include "libavfilter/remap/plan/plan.h"

/**
 * What a layer's map needs as its overhang. An outline may reach up to half as far
 * beyond the layer's rectangle.
 */
#define REMAP_MIX_OVERHANG 12

/** Start a plan's mix anew, once its maps are laid out. Its size is then that of its tiles. */
void ff_remap_mix_lay_out(RemapPlan *plan);

/** Make a mix that has just been laid out, from the layers that are present. */
int ff_remap_compile_mix(RemapPlan *plan);

#endif /* AVFILTER_REMAP_COMPILE_MIX_H */
