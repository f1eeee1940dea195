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
 * Tint the chroma of the layers, as cpu/tint.c does. A thread has one U and one V of a layer.
 */

#include "../plan/tint.h"

extern "C" __global__ void remap_tint(RemapMetering m, RemapTinting tinting,
                                      const RemapMeter *meter)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int layer             = blockIdx.z;
    const RemapChannel *picture = m.pictures[layer];
    const RemapTinted *tinted   = &tinting.layers[layer];

    if (x >= picture[1].size[0] || y >= picture[1].size[1])
        return;

    const int last_x  = remap_last_luma(x, m.log2_chroma[0], picture->size[0]);
    const int last_y  = remap_last_luma(y, m.log2_chroma[1], picture->size[1]);
    const int first   = remap_channel_bits(picture, x << m.log2_chroma[0], y << m.log2_chroma[1]);
    const int last    = remap_channel_bits(picture, last_x, last_y);
    const int luma    = (first + last + 1) >> 1;
    const RemapCurve luma_curve = remap_find_tint_curve(&meter->match, &m, layer, 0);

#pragma unroll
    for (int i = 0; i < 2; i++) {
        const RemapCurve curve = remap_find_tint_curve(&meter->match, &m, layer, 1 + i);
        const int chroma       = remap_channel_bits(&picture[1 + i], x, y);
        const int value        = remap_tint_sample(&m, luma_curve, curve, 1 + i, luma, chroma);
        unsigned char *dst     = tinted->data[i] + y * tinted->linesizes[i] + x * picture[1].step;

        if (picture->depth > 8)
            *(unsigned short *)dst = value << picture->shift;
        else
            *dst = value;
    }
}
