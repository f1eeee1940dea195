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
 * Work out the weights of a plain resize. See plan/resize.h.
 */

#ifndef AVFILTER_REMAP_COMPILE_RESIZE_H
#define AVFILTER_REMAP_COMPILE_RESIZE_H

#include "libavfilter/remap/geometry/view.h"
#include "libavfilter/remap/plan/plan.h"

/**
 * @param resize     zeroed or used before
 * @param viewfinder must only scale, shift, flip and transpose the picture
 * @param map        laid out for the output; only its grids and geometry are used
 */
int ff_remap_compile_resize(RemapResize *resize, const RemapViewfinder *viewfinder,
                            const RemapMap *map);

#endif /* AVFILTER_REMAP_COMPILE_RESIZE_H */
