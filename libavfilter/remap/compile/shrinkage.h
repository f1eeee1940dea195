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
 * Tell whether a picture shrinks anywhere. See footprint.h.
 */

#ifndef AVFILTER_REMAP_COMPILE_SHRINKAGE_H
#define AVFILTER_REMAP_COMPILE_SHRINKAGE_H

#include "libavfilter/remap/plan/plan.h"

/** Whether any tile that follows from a mesh may have to be averaged. It errs towards yes. */
int ff_remap_mesh_may_shrink(const RemapMesh *mesh);

/** Whether any tile of a map has to be averaged. */
int ff_remap_map_shrinks(const RemapMap *map);

/** Whether at least a tenth of what a map takes from the source shrinks over 2 times. */
int ff_remap_map_aliases(const RemapMap *map);

#endif /* AVFILTER_REMAP_COMPILE_SHRINKAGE_H */
