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
 * Measure the seams of a frame, for both C and CUDA.
 *
 * An engine adds up how bright the probes of each pair of layers are in each of the two, band by
 * band of brightness. meter.h defines probes and levels.
 */

#ifndef AVFILTER_REMAP_PLAN_BANDS_H
#define AVFILTER_REMAP_PLAN_BANDS_H

#include "meter.h"

/** The bands divide luma evenly. One more has the probes that either layer has clipped. */
#define REMAP_NB_BANDS     8
#define REMAP_CLIPPED_BAND REMAP_NB_BANDS

/** What a level of 1 adds to a sum. Sums are whole numbers, so their order does not matter. */
#define REMAP_LEVEL_ONE 16384

/** A camera that is this many times darker than its neighbor is taken to be covered. */
#define REMAP_MAX_RATIO 4

/** A probe that is this many times brighter in one layer than expected shows something else. */
#define REMAP_MAX_SURPRISE 1.4f

/** The probes of one pair that lie in one band. */
typedef struct RemapSums {
    unsigned count;
    unsigned amounts[REMAP_MAX_LEVELS][2];  ///< of each level, in each of the two layers
} RemapSums;

/**
 * How far blue or red is from luma, for each unit of U or of V. It lies between the values of
 * BT.601 and BT.709. It need not be exact, since it is undone again.
 */
REMAP_INLINE float remap_chroma_weight(int component)
{
    return component == 1 ? 1.8f : 1.5f;
}

/** @param index of the level */
REMAP_INLINE float remap_read_level(const RemapMetering *m, int layer, int index,
                                    const int pixel[2])
{
    const RemapChannel *components = m->pictures[layer];
    const int x = pixel[0], y = pixel[1];
    float value = remap_channel_value(&components[m->is_rgb && index ? index - 1 : 0], x, y);

    if (m->is_rgb && !index) {
        value = remap_mulf(0.3f, value) +
                remap_mulf(0.6f, remap_channel_value(&components[1], x, y)) +
                remap_mulf(0.1f, remap_channel_value(&components[2], x, y));
    } else if (m->is_yuv && index) {
        const float chroma = remap_channel_value(&components[index], x >> m->log2_chroma[0],
                                                 y >> m->log2_chroma[1]);

        value += remap_mulf(chroma - m->gray, remap_chroma_weight(index));
    }
    return (value - m->black) / m->range;
}

/**
 * Read one level of one of a pair's probes, whose layers are present.
 *
 * @param amounts set to what it adds to the sums
 */
REMAP_INLINE void remap_read_probe(unsigned amounts[2], const RemapMetering *m,
                                   const RemapPair *pair, int probe, int index)
{
    REMAP_UNROLL
    for (int i = 0; i < 2; i++) {
        const float level = remap_read_level(m, pair->layers[i], index, pair->probes[probe][i]);

        /* A float that is out of all proportion counts as black, as does NaN. */
        amounts[i] = level > 0 && level < 256 ? remap_roundf(remap_mulf(level, REMAP_LEVEL_ONE))
                                              : 0;
    }
}

REMAP_INLINE int remap_is_present(const RemapMetering *m, const RemapPair *pair)
{
    return m->present >> pair->layers[0] & m->present >> pair->layers[1] & 1;
}

/** Whether a probe's luma is bright enough in both layers to tell anything. */
REMAP_INLINE int remap_is_lit(const unsigned amounts[2], const RemapMetering *m)
{
    const unsigned least = REMAP_LEVEL_ONE / (m->is_float ? 1024 : 64);

    return amounts[0] > least && amounts[1] > least;
}

/**
 * @param amounts of the luma of a probe that is lit
 * @param totals  of those of all such probes of the pair
 * @return a probe's band, or -1 if the layers do not seem to show the same there
 */
REMAP_INLINE int remap_find_band(const unsigned amounts[2], const unsigned totals[2],
                                 const RemapMetering *m)
{
    const unsigned clipped = REMAP_LEVEL_ONE - REMAP_LEVEL_ONE / 64;

    REMAP_UNROLL
    for (int i = 0; i < 2; i++) {
        /* Highlights differ by less than the rest of a seam does, down to nothing. */
        const float ratio    = remap_maxf((float)totals[i] / totals[!i], 1);
        const float expected = remap_mulf(amounts[!i], ratio);

        if (ratio > REMAP_MAX_RATIO ||
            amounts[i] > remap_mulf(expected, REMAP_MAX_SURPRISE) + REMAP_LEVEL_ONE / 64)
            return -1;
    }
    if (!m->is_float && (amounts[0] > clipped || amounts[1] > clipped))
        return REMAP_CLIPPED_BAND;
    return remap_min((amounts[0] + amounts[1]) * REMAP_NB_BANDS / (2 * REMAP_LEVEL_ONE),
                     REMAP_NB_BANDS - 1);
}

#endif /* AVFILTER_REMAP_PLAN_BANDS_H */
