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
 * Find the probes with which exposure is matched. See meter.h.
 */

#ifndef AVFILTER_REMAP_SCENE_PROBES_H
#define AVFILTER_REMAP_SCENE_PROBES_H

#include "libavfilter/remap/plan/meter.h"

#include "placement.h"

/**
 * They do not depend on the view, so the gains do not change as that moves.
 *
 * @param cameras those of the rig
 * @return the number of the meter's pairs, or an error
 */
int ff_remap_find_probes(RemapMeter *meter, const RemapRig *rig, const RemapPlacedCamera *cameras);

#endif /* AVFILTER_REMAP_SCENE_PROBES_H */
