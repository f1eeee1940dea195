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
 * The curves with which layers are matched, for both C and CUDA.
 *
 * A curve takes a layer's levels, as meter.h defines them, to those that are shown. It has a gain
 * for the shadows and the middle tones, and then bends towards white, as a camera's own does. So
 * it clips nothing, and what has been clipped stays white.
 */

#ifndef AVFILTER_REMAP_PLAN_CURVE_H
#define AVFILTER_REMAP_PLAN_CURVE_H

#include "meter.h"

/** Two straight lines, from black to the knee and from there to white. */
typedef struct RemapCurve {
    float gain, knee, slope;
} RemapCurve;

REMAP_INLINE RemapCurve remap_find_curve(RemapShape shape)
{
    RemapCurve curve = { shape.gain, 1, shape.gain };

    if (shape.shoulder < 1) {
        curve.knee  = shape.shoulder / remap_maxf(shape.gain, 1);
        curve.slope = (1 - remap_mulf(shape.gain, curve.knee)) / (1 - curve.knee);
    }
    return curve;
}

/** Follow a curve by a plain gain. */
REMAP_INLINE RemapCurve remap_scale_curve(RemapCurve curve, float gain)
{
    curve.gain  = remap_mulf(curve.gain,  gain);
    curve.slope = remap_mulf(curve.slope, gain);
    return curve;
}

REMAP_INLINE float remap_apply_curve(RemapCurve curve, float level)
{
    const float low = remap_minf(level, curve.knee);

    return remap_mulf(low, curve.gain) + remap_mulf(level - low, curve.slope);
}

/** @param range from black to white, in the samples that the tone is for */
REMAP_INLINE RemapTone remap_round_curve(RemapCurve curve, int range)
{
    RemapTone tone = remap_plain_tone(remap_round_gain(curve.gain));

    if (curve.knee < 1) {
        const int white = remap_roundf(remap_mulf(range, remap_apply_curve(curve, 1)));
        int rise, run;

        /* The slope makes up for the rounding of the others, so that white is reached. */
        tone.knee  = remap_roundf(remap_mulf(range, curve.knee));
        rise       = white - remap_scale_sample(tone.knee, tone.gain);
        run        = range - tone.knee;
        tone.slope = remap_round_gain((float)rise / run);
        tone.slope = remap_clip(tone.slope + (remap_scale_sample(run, tone.slope) < rise),
                                0, REMAP_MAX_GAIN);
    }
    return tone;
}

#endif /* AVFILTER_REMAP_PLAN_CURVE_H */
