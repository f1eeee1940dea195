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
 * Find what a cell shows if it is a box of the picture.
 */

#include <math.h>

#include "scene.h"

/** Let a box's picture end, in its cell, where these two edges of the canvas lie. */
static void limit_box(RemapCutout *box, int axis, double start, double end, int size)
{
    start = (start - 0.5 - box->offset[axis]) / box->scale[axis];
    end   = (end   - 0.5 - box->offset[axis]) / box->scale[axis];
    /* Where it goes on beyond the cell, no tile has to be cut. */
    ff_remap_limit_cutout(box, axis, start < 0 ? -REMAP_ENDLESS : start,
                          end > size - 1 ? REMAP_ENDLESS : end);
}

RemapCutout ff_remap_place_box(const RemapScene *scene, const double numbers[4])
{
    const RemapJob *job     = scene->job;
    const enum RemapFit fit = scene->framing.cells.fit;
    const int *cell         = scene->plan.size;
    const double shown[2]   = { numbers[2] * scene->box_scale[0] * scene->picture_aspect,
                                numbers[3] * scene->box_scale[1] };
    const double sx = cell[0] / shown[0], sy = cell[1] / shown[1];
    RemapCutout box = { 0 };

    for (int c = 0; c < 2; c++) {
        const double length = numbers[2 + c] * scene->box_scale[c];
        double first = numbers[c] * scene->box_scale[c], last = first + length;
        double size  = cell[c], start = 0;

        if (fit == REMAP_FIT_CROP) {
            size  = shown[c] * fmax(sx, sy);
            start = (cell[c] - size) / 2;
        } else if (fit == REMAP_FIT_LETTERBOX) {
            size  = shown[c] * fmin(sx, sy);
            start = ff_remap_round_letterbox(&size, cell[c],
                                             1 << remap_out_log2(&scene->geometry, c));
        }
        box.scale[c]  = length / size;
        box.offset[c] = first + (0.5 - start) * box.scale[c] - 0.5;

        /* The edge of such a picture is clamped, so that it does not blend into the fill color. */
        if (job->type == REMAP_JOB_RESIZE && job->border == REMAP_BORDER_FILL) {
            first = fmax(first, 0);
            last  = fmin(last, scene->canvas.size[c]);
        }
        limit_box(&box, c, first, last, cell[c]);
    }
    return box;
}
