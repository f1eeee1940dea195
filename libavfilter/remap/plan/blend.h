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

/** @param black the value that a gain leaves as it is; for chroma, that of gray */
REMAP_INLINE unsigned remap_amplify(int value, int black, int gain, int depth)
{
    const int above = ((value - black) * gain + REMAP_GAIN_ONE / 2) >> REMAP_GAIN_BITS;

    return remap_clip(black + above, 0, (1 << depth) - 1);
}

REMAP_INLINE int remap_round_gain(float gain)
{
    return remap_min(remap_roundf(remap_mulf(gain, REMAP_GAIN_ONE)), 8 * REMAP_GAIN_ONE - 1);
}

#endif /* AVFILTER_REMAP_PLAN_BLEND_H */
