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
 * Meter a frame with one block, in which a thread has one probe of each pair. Then each thread
 * takes its share of each stage of match.h.
 */

#include "../plan/match.h"

#include "params.h"

/** All threads call this together. */
REMAP_INLINE void add_up(RemapSums *bands, unsigned totals[2], const RemapMetering &m,
                         const RemapPair &pair)
{
    unsigned amounts[2] = { 0, 0 };

    if ((int)threadIdx.x < pair.nb_probes && remap_is_present(&m, &pair))
        remap_read_probe(amounts, &m, &pair, threadIdx.x, 0);
    if (remap_is_lit(amounts, &m)) {
        atomicAdd(&totals[0], amounts[0]);
        atomicAdd(&totals[1], amounts[1]);
    }
    __syncthreads();

    const int band = remap_is_lit(amounts, &m) ? remap_find_band(amounts, totals, &m) : -1;

    if (band < 0)
        return;
    atomicAdd(&bands[band].count, 1);
#pragma unroll 1
    for (int level = 0; level < m.nb_levels; level++) {
        if (level)
            remap_read_probe(amounts, &m, &pair, threadIdx.x, level);
        atomicAdd(&bands[band].amounts[level][0], amounts[0]);
        atomicAdd(&bands[band].amounts[level][1], amounts[1]);
    }
}

extern "C" __global__ void remap_meter(RemapMetering m, RemapMeter *meter)
{
    __shared__ RemapMatcher matcher;
    __shared__ RemapSums sums[REMAP_MAX_PAIRS][REMAP_NB_BANDS + 1];
    __shared__ unsigned totals[REMAP_MAX_PAIRS][2];
    const int thread = threadIdx.x;
    const int pair   = thread / (REMAP_NB_BANDS + 1), band = thread % (REMAP_NB_BANDS + 1);

    static_assert(REMAP_MAX_PAIRS * (REMAP_NB_BANDS + 1) <= REMAP_METER_THREADS, "too few");

    if (pair < m.nb_pairs)
        sums[pair][band] = RemapSums();
    if (pair < m.nb_pairs && band < 2)
        totals[pair][band] = 0;
    __syncthreads();

#pragma unroll 1
    for (int i = 0; i < m.nb_pairs; i++)
        add_up(sums[i], totals[i], m, meter->pairs[i]);
    __syncthreads();

    if (pair < m.nb_pairs)
        remap_set_band(&matcher.bands[pair][band], &sums[pair][band]);

    /* Luma is fitted first, and then all the other levels at once. */
#pragma unroll 1
    for (int is_color = 0; is_color < 2; is_color++) {
        const int level = thread / REMAP_NB_SHOULDERS;

        __syncthreads();
        if (level < m.nb_levels && (level > 0) == is_color)
            remap_fit_shapes(&matcher, meter, &m, thread % REMAP_NB_SHOULDERS, level);
    }
    __syncthreads();

    if (!thread)
        remap_move_match(&meter->match, &matcher, meter, &m);
}
