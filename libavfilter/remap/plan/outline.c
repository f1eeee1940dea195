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

#include <float.h>

#include "outline.h"

void ff_remap_mask_add_polygon(RemapMask *mask, int start, int end)
{
    RemapPolygon *polygon = &mask->polygons[mask->nb_polygons++];
    const float *from     = mask->points[end - 1];

    *polygon = (RemapPolygon){
        .start = start,
        .end   = end,
        .box   = { .min = { from[0], from[1] }, .max = { from[0], from[1] } },
    };
    for (int i = start; i < end; from = mask->points[i++]) {
        const float *point = mask->points[i];
        const float dx     = point[0] - from[0], dy = point[1] - from[1];
        const float square = dx * dx + dy * dy;

        mask->reciprocals[i] = square > FLT_MIN ? 1 / square : 0;
        for (int c = 0; c < 2; c++) {
            polygon->box.min[c] = remap_minf(polygon->box.min[c], point[c]);
            polygon->box.max[c] = remap_maxf(polygon->box.max[c], point[c]);
        }
    }
}
