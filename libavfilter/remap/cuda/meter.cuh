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
 * Meter a frame with one block. See meter.h.
 */

#ifndef AVFILTER_REMAP_CUDA_METER_CUH
#define AVFILTER_REMAP_CUDA_METER_CUH

#include "image.cuh"

REMAP_INLINE RemapChannel meter_channel(const RemapCUDAMix &mix, int layer)
{
    const RemapCUDAImage &image = mix.layers[layer].images[0];
    RemapChannel channel        = remap_meter_channel(mix.planes[0].grid.depth, mix.planes[0].grid.shift, 0);

    channel.data     = address<unsigned char>(image, image.first) + mix.metering.offset;
    channel.linesize = (long long)image.pitch * image.step;
    channel.step     = image.step;
    return channel;
}

/** The block has REMAP_LAUNCH_W threads. */
REMAP_INLINE void meter_frame(const RemapCUDAMix &mix)
{
    __shared__ unsigned shares[2][REMAP_LAUNCH_W];
    __shared__ float sums[REMAP_MAX_LAYERS][REMAP_MAX_LAYERS], next[REMAP_MAX_LAYERS];
    const RemapMetering m = mix.metering;

    if (threadIdx.x < REMAP_MAX_LAYERS * REMAP_MAX_LAYERS)
        sums[threadIdx.x / REMAP_MAX_LAYERS][threadIdx.x % REMAP_MAX_LAYERS] = 0;
    __syncthreads();

    for (const RemapPair *pair = mix.meter->pairs; pair < mix.meter->pairs + m.nb_pairs; pair++) {
        const int a = pair->layers[0], b = pair->layers[1];

        if (!(m.present >> a & m.present >> b & 1))
            continue;

        const RemapChannel channels[2] = { meter_channel(mix, a), meter_channel(mix, b) };
        unsigned own[2] = { 0, 0 };

        for (int i = threadIdx.x; i < pair->nb_probes; i += REMAP_LAUNCH_W)
            remap_add_probe(own, channels, &m, pair->probes[i]);
        shares[0][threadIdx.x] = own[0];
        shares[1][threadIdx.x] = own[1];
        __syncthreads();

        if (threadIdx.x < 2) {
            unsigned sum = 0;

            for (int i = 0; i < REMAP_LAUNCH_W; i++)
                sum += shares[threadIdx.x][i];
            sums[threadIdx.x ? b : a][threadIdx.x ? a : b] = (float)sum;
        }
        __syncthreads();
    }

    if (!threadIdx.x) {
        remap_match_gains(next, mix.meter->gains[mix.current], mix.meter->bases, sums, &m);
        for (int i = 0; i < m.nb_layers; i++)
            mix.meter->gains[!mix.current][i] = next[i];
    }
}

#endif /* AVFILTER_REMAP_CUDA_METER_CUH */
