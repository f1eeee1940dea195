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
 * Find the positions of a view pixel by pixel, where no polynomial fits them.
 */

#include <math.h>

#include "libavutil/macros.h"

#include "mesh.h"

/** Of the steps to a pixel's two neighbors, find the shorter. The other may cross a seam. */
static void find_step(double step[2], const RemapViewfinder *v, int x, int y, int axis,
                      const double pos[2])
{
    double least = INFINITY;

    /* A step of up to a pixel is not averaged over, so that a shorter one would change nothing. */
    for (int side = -1; side <= 1 && least > 1; side += 2) {
        double other[2], dx, dy;

        ff_remap_project(v, x + side * !axis, y + side * axis, other);
        dx = other[0] - pos[0];
        dy = other[1] - pos[1];
        if (dx * dx + dy * dy < least) {
            least   = dx * dx + dy * dy;
            step[0] = dx;
            step[1] = dy;
        }
    }
}

void ff_remap_project_row(const RemapMapper *mapper, float *xs, float *ys, int x0, int y, int count)
{
    const RemapViewfinder *v = mapper->opaque;

    for (int i = 0; i < count; i++) {
        double pos[2], steps[2][2] = { { 0 } };

        ff_remap_project(v, x0 + i, y, pos);
        if (ff_remap_rim_is_near(&v->rim, pos)) {
            for (int axis = 0; axis < 2 && v->rim.spans[axis]; axis++)
                find_step(steps[axis], v, x0 + i, y, axis, pos);
            ff_remap_rim_confine(&v->rim, pos, steps);
        }
        xs[i] = pos[0];
        ys[i] = pos[1];
    }
}

/** @param c x (0) or y (1) in the source */
static void evaluate_row(float *dst, const RemapPatch *patch, int c, int x0, int y, int count)
{
    const RemapSurface *surface = &patch->surfaces[c];
    const double down           = y - patch->center[1];
    double terms[REMAP_PATCH_DEGREE + 1];

    for (int i = 0; i <= REMAP_PATCH_DEGREE; i++) {
        terms[i] = 0;
        for (int j = REMAP_PATCH_DEGREE - i; j >= 0; j--)
            terms[i] = terms[i] * down + surface->terms[i][j];
    }
    terms[0] += patch->origin[c];

    for (int x = 0; x < count; x++) {
        const double across = x0 + x - patch->center[0];
        double sum          = terms[REMAP_PATCH_DEGREE];

        for (int i = REMAP_PATCH_DEGREE - 1; i >= 0; i--)
            sum = sum * across + terms[i];
        dst[x] = sum;
    }
}

void ff_remap_scraps_row(const RemapMapper *mapper, float *xs, float *ys, int x0, int y, int count)
{
    const RemapScraps *s    = mapper->opaque;
    const RemapMapper exact = { .opaque = s->viewfinder };

    /* Chroma may ask for a pixel to the left of the patch, or above it. */
    if (x0 < s->start[0] || y < s->start[1]) {
        ff_remap_project_row(&exact, xs, ys, x0, y, count);
        return;
    }
    for (int i = 0, n; i < count; i += n) {
        const int x             = x0 + i - s->start[0];
        const RemapPatch *patch = &s->patches[(y - s->start[1]) / s->side][x / s->side];

        n = FFMIN(count - i, s->side - x % s->side);
        if (patch->type == REMAP_PATCH_WHOLE) {
            evaluate_row(xs + i, patch, 0, x0 + i, y, n);
            evaluate_row(ys + i, patch, 1, x0 + i, y, n);
        } else if (patch->type == REMAP_PATCH_BLIND) {
            for (int j = i; j < i + n; j++)
                xs[j] = ys[j] = NAN;
        } else {
            ff_remap_project_row(&exact, xs + i, ys + i, x0 + i, y, n);
        }
    }
}
