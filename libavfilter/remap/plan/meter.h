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
 * Match the exposure of layers from their overlaps, for both C and CUDA.
 *
 * A probe is a point of the scene that two layers show. For each frame, an engine adds up
 * how bright the probes of each pair of layers are in each of the two. It then moves the
 * gains towards those that make the sums agree, and renders the next frame with them. So
 * nothing has to wait for the sums.
 */

#ifndef AVFILTER_REMAP_PLAN_METER_H
#define AVFILTER_REMAP_PLAN_METER_H

#include "blend.h"
#include "channel.h"

#define REMAP_MAX_PROBES 256
#define REMAP_MAX_PAIRS  (REMAP_MAX_LAYERS * (REMAP_MAX_LAYERS - 1) / 2)

typedef struct RemapPair {
    int layers[2];
    int nb_probes;
    int probes[REMAP_MAX_PROBES][2][2];     ///< the pixel in each layer
} RemapPair;

/** There are no pointers in it. */
typedef struct RemapMeter {
    float bases[REMAP_MAX_LAYERS];      ///< the layers' own gains
    float gains[REMAP_MAX_LAYERS];      ///< the same, for an engine to move in its copy
    RemapPair pairs[REMAP_MAX_PAIRS];
} RemapMeter;

/** What a frame is metered with, besides its pixels. */
typedef struct RemapMetering {
    int nb_layers, nb_pairs;
    int present;        ///< a bit for each layer
    int offset;         ///< of luma or green in a pixel of the first plane, in bytes
    int black, white;   ///< of that sample
    float rate;         ///< the part of the way that the gains move
} RemapMetering;

/** Set all but data, linesize and step. */
REMAP_INLINE RemapChannel remap_meter_channel(int depth, int shift, int is_float)
{
    const RemapChannel channel = { 0, 0, { 0, 0 }, 0, depth, shift, is_float, 0, 1 };

    return channel;
}

/** @return 0 if the pixel is so dark or so bright that it tells nothing */
REMAP_INLINE unsigned remap_brightness(const RemapChannel *channel, const RemapMetering *m,
                                       const int pixel[2])
{
    const float value = remap_channel_value(channel, pixel[0], pixel[1]);
    const int least   = (m->white - m->black) / 64;

    if (channel->is_float)
        return value > 1.0f / 1024 && value < 256 ? (unsigned)(value * 16384) : 0;
    return value > m->black + least && value < m->white - least ? (unsigned)value - m->black : 0;
}

REMAP_INLINE void remap_add_probe(unsigned sums[2], const RemapChannel channels[2],
                                  const RemapMetering *m, const int probe[2][2])
{
    const unsigned a = remap_brightness(&channels[0], m, probe[0]);
    const unsigned b = remap_brightness(&channels[1], m, probe[1]);

    sums[0] += b ? a : 0;
    sums[1] += a ? b : 0;
}

/** A camera that is this many times darker than its neighbor is taken to be covered. */
#define REMAP_MAX_RATIO 4

/** @param sums as for remap_match_gains() */
REMAP_INLINE int remap_is_pair(const float sums[][REMAP_MAX_LAYERS], int a, int b)
{
    return sums[a][b] < sums[b][a] * REMAP_MAX_RATIO && sums[b][a] < sums[a][b] * REMAP_MAX_RATIO;
}

/**
 * Find the next frame's gains. Those that they move towards leave the seams as bright on the
 * whole as the bases do. A layer that has nothing to match goes back to its base.
 *
 * @param sums [a][b] is the brightness in layer a of the probes that it has with b
 */
REMAP_INLINE void remap_match_gains(float *next, const float *gains, const float *bases,
                                    const float sums[][REMAP_MAX_LAYERS], const RemapMetering *m)
{
    float before = 0, after = 0;
    int matched = 0;

    for (int a = 0; a < m->nb_layers; a++)
        next[a] = gains[a];

    /* In turn, make each layer as bright as its neighbors are. */
    for (int round = 0; round < 4 * m->nb_layers; round++) {
        for (int a = 0; a < m->nb_layers; a++) {
            float own = 0, others = 0;

            for (int b = 0; b < m->nb_layers; b++) {
                if (remap_is_pair(sums, a, b)) {
                    own    += sums[a][b];
                    others += remap_mulf(sums[b][a], next[b]);
                }
            }
            if (own > 0) {
                next[a]  = others / own;
                matched |= 1 << a;
            }
        }
    }

    for (int a = 0; a < m->nb_layers; a++) {
        for (int b = 0; b < m->nb_layers; b++) {
            if (remap_is_pair(sums, a, b)) {
                before += remap_mulf(sums[a][b], bases[a]);
                after  += remap_mulf(sums[a][b], next[a]);
            }
        }
    }
    for (int a = 0; a < m->nb_layers; a++) {
        const float aim  = matched >> a & 1 ? remap_mulf(next[a], before / after) : bases[a];
        const float gain = gains[a] + remap_mulf(aim - gains[a], m->rate);

        next[a] = gain < 0.125f ? 0.125f : gain > 8 ? 8 : gain;
    }
}

#endif /* AVFILTER_REMAP_PLAN_METER_H */
