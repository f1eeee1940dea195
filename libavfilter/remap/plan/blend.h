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
 * The mix and the arithmetic on it, for both C and CUDA.
 *
 * The mix says for each tile of the output which layers show in it. They are rendered in
 * order, amplified by their gains, and each laid over what is there already. Most tiles
 * have one layer and need no more. The others have an opacity for each layer and sample.
 */

#ifndef AVFILTER_REMAP_PLAN_BLEND_H
#define AVFILTER_REMAP_PLAN_BLEND_H

#include "tile.h"

#define REMAP_MAX_LAYERS 8

#define REMAP_OPACITY_BITS 7
#define REMAP_OPAQUE       (1 << REMAP_OPACITY_BITS)
/** The bytes of one layer's opacities in a tile. */
#define REMAP_OPACITY_SIZE (REMAP_TILE_W * REMAP_TILE_H)

/** Fractional bits of a gain, which is below 8. */
#define REMAP_GAIN_BITS 12
#define REMAP_GAIN_ONE  (1 << REMAP_GAIN_BITS)
#define REMAP_MAX_GAIN  (8 * REMAP_GAIN_ONE - 1)

/** How a component is amplified: by one gain up to a knee, and by another from there on. */
typedef struct RemapTone {
    int gain;
    int knee;       ///< a sample, less black
    int slope;
} RemapTone;

/** The mix starts with these, row by row and grid by grid. */
typedef struct RemapMixTile {
    unsigned offset;            ///< of its opacities, layer by layer, in bytes
    unsigned short layers;      ///< a bit for each
    /** The fill color lies under the layers. If not, the first is opaque, with no opacities. */
    unsigned short has_fill;
} RemapMixTile;

REMAP_INLINE unsigned remap_lay_over(unsigned under, unsigned over, unsigned opacity)
{
    const unsigned sum = under * (REMAP_OPAQUE - opacity) + over * opacity;

    return (sum + REMAP_OPAQUE / 2) >> REMAP_OPACITY_BITS;
}

REMAP_INLINE int remap_scale_sample(int value, int gain)
{
    return (value * gain + REMAP_GAIN_ONE / 2) >> REMAP_GAIN_BITS;
}

/** @param black the value that a gain leaves as it is; for chroma, that of gray */
REMAP_INLINE unsigned remap_amplify(int value, int black, RemapTone tone, int depth)
{
    const int low   = remap_min(value - black, tone.knee);
    const int above = remap_scale_sample(low, tone.gain) +
                      remap_scale_sample(value - black - low, tone.slope);

    return remap_clip(black + above, 0, (1 << depth) - 1);
}

/** Make a tone whose knee no sample reaches. */
REMAP_INLINE RemapTone remap_plain_tone(int gain)
{
    const RemapTone tone = { gain, 1 << 16, gain };

    return tone;
}

REMAP_INLINE int remap_is_neutral(RemapTone tone)
{
    return tone.gain == REMAP_GAIN_ONE && tone.slope == REMAP_GAIN_ONE;
}

REMAP_INLINE int remap_round_gain(float gain)
{
    return remap_min(remap_roundf(remap_mulf(gain, REMAP_GAIN_ONE)), REMAP_MAX_GAIN);
}

#endif /* AVFILTER_REMAP_PLAN_BLEND_H */
