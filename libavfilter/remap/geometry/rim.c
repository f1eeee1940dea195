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

#include <math.h>

#include "libavutil/common.h"
#include "libavutil/mathematics.h"

#include "rim.h"

/* A pixel that the outline runs through is partly black. */
#define SOFT_EDGE 0.5
/* Steps count up to this part of the radius. Longer ones occur only where a chart is singular. */
#define MAX_STEP  0.25
/* A position keeps at least this part of its distance from the middle. */
#define MIN_KEPT  0.5

/** @param x,y from the middle, and not negative */
static int is_within(const RemapRim *rim, double x, double y)
{
    const double u = x / rim->radius[0], v = y / rim->radius[1];

    if (rim->shape == REMAP_RIM_SINUSOID)
        return v <= 1 && u <= cos(v * M_PI_2);
    return u * u + v * v <= 1;
}

/** Both shapes are convex and symmetric, so the farthest tap tells. @param x,y from the middle */
static int clears(const RemapRim *rim, double x, double y, double spare)
{
    return is_within(rim, fabs(x) + rim->taps[0] + SOFT_EDGE + spare,
                          fabs(y) + rim->taps[1] + SOFT_EDGE + spare);
}

int ff_remap_rim_clears(const RemapRim *rim, const double pos[2], double spare)
{
    return clears(rim, pos[0] - rim->center[0], pos[1] - rim->center[1], spare);
}

static double longest_step(const RemapRim *rim)
{
    return MAX_STEP * FFMIN(rim->radius[0], rim->radius[1]);
}

int ff_remap_rim_is_near(const RemapRim *rim, const double pos[2])
{
    const double spare = rim->spans[0] ? 2 * longest_step(rim) : 0;

    return rim->shape && !isnan(pos[0]) && !ff_remap_rim_clears(rim, pos, spare);
}

/** Find how far to one side the samples lie that a pixel is the average of. */
static void find_arm(double arm[2], const RemapRim *rim, const double step[2], int span)
{
    const double length = sqrt(step[0] * step[0] + step[1] * step[1]);
    /* Averaging sets in at a scale of 1.25, and reaches up to 0.8 of a sample. */
    const double reach  = av_clipd(2 * (length - 1), 0, 0.8) * span;
    const double factor = reach ? FFMIN(reach, longest_step(rim) / length) : 0;

    arm[0] = step[0] * factor;
    arm[1] = step[1] * factor;
}

/** Whether the corners of the area that is averaged do. */
static int area_clears(const RemapRim *rim, double x, double y, const double arms[2][2])
{
    for (int i = 0; i < 4; i++) {
        const int across = i & 1 ? 1 : -1, down = i & 2 ? 1 : -1;

        if (!clears(rim, x + across * arms[0][0] + down * arms[1][0],
                         y + across * arms[0][1] + down * arms[1][1], 0))
            return 0;
    }
    return 1;
}

/** Only an ellipse can have positions beyond it. */
static int is_beyond(const RemapRim *rim, double x, double y)
{
    const double u = x / (rim->radius[0] + rim->overhang), v = y / (rim->radius[1] + rim->overhang);

    return u * u + v * v > 1;
}

void ff_remap_rim_confine(const RemapRim *rim, double pos[2], const double steps[2][2])
{
    const double x = pos[0] - rim->center[0], y = pos[1] - rim->center[1];
    double arms[2][2], kept = MIN_KEPT;

    if (is_beyond(rim, x, y)) {
        pos[0] = pos[1] = NAN;
        return;
    }
    for (int axis = 0; axis < 2; axis++)
        find_arm(arms[axis], rim, steps[axis], rim->spans[axis]);
    if (area_clears(rim, x, y, arms))
        return;

    for (double more = (1 - MIN_KEPT) / 2; more * (fabs(x) + fabs(y)) > 1.0 / 256; more /= 2)
        if (area_clears(rim, x * (kept + more), y * (kept + more), arms))
            kept += more;
    pos[0] = rim->center[0] + x * kept;
    pos[1] = rim->center[1] + y * kept;
}
