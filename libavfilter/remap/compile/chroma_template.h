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
 * Find the point of a chroma sample. For both C and CUDA.
 *
 * The file that includes this defines the structure Luma, with the output's size in
 * int size[2], and load_luma(const Luma *, int x, int y), which gets a pixel's point.
 */

#ifndef AVFILTER_REMAP_COMPILE_CHROMA_TEMPLATE_H
#define AVFILTER_REMAP_COMPILE_CHROMA_TEMPLATE_H

#include "../plan/chroma.h"

/** Go on for count pixels beyond the last point of a row or column, as the map came. */
REMAP_INLINE RemapPoint extrapolate(RemapPoint last, RemapPoint before, int count, int down)
{
    int step[2];

    if (remap_is_outside(&last))
        return last;
    for (int c = 0; c < 2; c++)
        step[c] = last.pos[c] - before.pos[c];
    if (remap_abs(step[0]) >= REMAP_SEAM_DISTANCE || remap_abs(step[1]) >= REMAP_SEAM_DISTANCE) {
        step[0] = down ? 0 : REMAP_POINT_ONE;
        step[1] = down ? REMAP_POINT_ONE : 0;
    }
    for (int c = 0; c < 2; c++)
        last.pos[c] += count * step[c];
    return last;
}

/** @param x may be beyond the output */
REMAP_INLINE RemapPoint luma_in_row(const Luma *luma, int x, int y)
{
    const int last = luma->size[0] - 1;
    RemapPoint point;

    if (y < 0)
        return remap_outside_point();
    point = load_luma(luma, remap_min(x, last), y);
    if (x <= last)
        return point;
    return extrapolate(point, last ? load_luma(luma, last - 1, y) : remap_outside_point(),
                       x - last, 0);
}

/**
 * Where the output's size is not a multiple of the subsampling, its last chroma samples
 * lie beyond its last luma.
 */
REMAP_INLINE RemapPoint luma_at(const Luma *luma, int x, int y)
{
    const int last = luma->size[1] - 1;
    RemapPoint before = remap_outside_point(), point = before;

    /* Beyond the last row, this gets the one before it first. */
    REMAP_ROLLED
    for (int row = y <= last ? y : last - 1; row <= remap_min(y, last); row++) {
        before = point;
        point  = luma_in_row(luma, x, row);
    }
    return y <= last ? point : extrapolate(point, before, y - last, 1);
}

/** Get the point of any chroma sample of the output, from the up to 2x2 luma points around it. */
REMAP_INLINE RemapPoint site_chroma(const Luma *luma, int column, int row,
                                    const RemapSiting *siting)
{
    const int x = (column << siting->out_log2[0]) + siting->out_site[0] / REMAP_POINT_ONE;
    const int y = (row    << siting->out_log2[1]) + siting->out_site[1] / REMAP_POINT_ONE;
    /* Only a point of the output may decide how far chroma fades into the fill color. */
    const int real_x = remap_min(x, luma->size[0] - 1), real_y = remap_min(y, luma->size[1] - 1);
    const int across = siting->between[0], down = siting->between[1];
    RemapPoint first = remap_outside_point();
    int sum[2] = { 0, 0 }, index = 0;

    REMAP_ROLLED
    for (int i = 0; i < 4; i++) {
        const RemapPoint point = luma_at(luma, real_x + i % 2 * across, real_y + i / 2 * down);

        if (remap_is_outside(&first)) {
            first = point;
            index = i;
        } else {
            remap_add_neighbor(sum, &point, &first, (i % 2 - index % 2) * across,
                               (i / 2 - index / 2) * down);
        }
    }
    if (remap_is_outside(&first))
        return first;

    /* Those before the first are outside, and so move along with it. */
    REMAP_ROLLED
    for (int i = 0; i < index; i++) {
        sum[0] += (i % 2 - index % 2) * across * REMAP_POINT_ONE;
        sum[1] += (i / 2 - index / 2) * down   * REMAP_POINT_ONE;
    }

    if ((x != real_x || y != real_y) && !index) {
        const RemapPoint wanted = luma_at(luma, x, y);

        sum[0] += 4 * (wanted.pos[0] - first.pos[0]);
        sum[1] += 4 * (wanted.pos[1] - first.pos[1]);
    }
    return remap_to_chroma(&first, sum, siting);
}

#endif /* AVFILTER_REMAP_COMPILE_CHROMA_TEMPLATE_H */
