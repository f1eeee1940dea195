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
 * Match the color of a layer that is YUV, for both C and CUDA.
 *
 * What a curve for blue or for red does to chroma depends on luma, and the two are rendered
 * apart. So the layer's chroma is first tinted into a frame of its own, and rendered from there.
 */

#ifndef AVFILTER_REMAP_PLAN_TINT_H
#define AVFILTER_REMAP_PLAN_TINT_H

#include "bands.h"
#include "curve.h"

/** Find a layer's curve for luma, blue or red. It takes samples, less black, and not levels. */
REMAP_INLINE RemapCurve remap_find_tint_curve(const RemapMatch *match, const RemapMetering *m,
                                              int layer, int component)
{
    RemapCurve curve = remap_find_curve(match->shapes[component][layer]);

    curve.knee = remap_mulf(curve.knee, m->range);
    return curve;
}

/**
 * A sample of chroma goes with the rounded mean of the first and the last pixel that it covers.
 * Find the last one along an axis.
 */
REMAP_INLINE int remap_last_luma(int chroma, int log2_chroma, int size)
{
    return remap_min((chroma + 1) << log2_chroma, size) - 1;
}

/**
 * Find a tinted sample.
 *
 * @param component 1 for U or 2 for V
 * @param curve     of blue or of red
 */
REMAP_INLINE int remap_tint_sample(const RemapMetering *m, RemapCurve luma_curve, RemapCurve curve,
                                   int component, int luma, int chroma)
{
    const float weight = remap_chroma_weight(component), light = luma - m->black;
    const float color  = remap_apply_curve(curve, light + remap_mulf(chroma - m->gray, weight));
    const float tint   = remap_mulf(color - remap_apply_curve(luma_curve, light), 1 / weight);

    return remap_clip(m->gray + remap_roundf(tint), 0, 2 * m->gray - 1);
}

#endif /* AVFILTER_REMAP_PLAN_TINT_H */
