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
 * How the positions of chroma follow from those of luma. For both C and CUDA.
 */

#ifndef AVFILTER_REMAP_PLAN_CHROMA_H
#define AVFILTER_REMAP_PLAN_CHROMA_H

#include "point.h"

/** Where chroma samples lie among those of luma. Assembly knows the layout. */
typedef struct RemapSiting {
    int between[2];     ///< 1 if the output's chroma lies between two luma samples, otherwise 0
    int site[2];        ///< of the source's first chroma sample, as a luma position
    int log2_chroma[2];
    RemapRange chroma;  ///< what the result is clipped to...
    RemapRange luma;    ///< ...before it is moved as far out as luma is outside of this
    int out_site[2], out_log2[2];   ///< the output's site and subsampling
} RemapSiting;

/**
 * Add how far a point is from the first. One that is outside or across a seam is
 * taken to move along with the first, from which it is (x, y) away in the output.
 */
REMAP_INLINE void remap_add_neighbor(int sum[2], const RemapPoint *point, const RemapPoint *first,
                                     int x, int y)
{
    const int dx = point->pos[0] - first->pos[0], dy = point->pos[1] - first->pos[1];
    const int usable = remap_abs(dx) < REMAP_SEAM_DISTANCE && remap_abs(dy) < REMAP_SEAM_DISTANCE;

    sum[0] += usable ? dx : x * REMAP_POINT_ONE;
    sum[1] += usable ? dy : y * REMAP_POINT_ONE;
}

/** @param sum of the four luma points around the chroma sample, from remap_add_neighbor() */
REMAP_INLINE RemapPoint remap_to_chroma(const RemapPoint *first, const int sum[2],
                                        const RemapSiting *s)
{
    RemapPoint point;

    for (int c = 0; c < 2; c++) {
        const int luma = first->pos[c];
        const int pos  = (luma + (sum[c] >> 2) - s->site[c]) >> s->log2_chroma[c];

        point.pos[c] = remap_min(remap_max(pos, s->chroma.min[c]), s->chroma.max[c]) +
                       (luma - remap_min(remap_max(luma, s->luma.min[c]), s->luma.max[c]));
    }
    return point;
}

#endif /* AVFILTER_REMAP_PLAN_CHROMA_H */
