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
 * Spread one field of a plane over all its rows, as cpu/fields.c does. A thread has a sample.
 */

#include "params.h"

extern "C" __global__ void remap_fields(unsigned char *dst, int dst_linesize,
                                        const unsigned char *src, int src_linesize,
                                        int count, int rows, int field,
                                        int sample_size, int shift, int is_nearest)
{
    const int x     = blockIdx.x * blockDim.x + threadIdx.x;
    const int y     = blockIdx.y * blockDim.y + threadIdx.y;
    const int step  = (y & 1) != field && rows > 1;
    const int above = y ? y - step : step;
    const int below = y + step < rows && !is_nearest ? y + step : above;
    const unsigned char *first  = src + (long long)above * src_linesize;
    const unsigned char *second = src + (long long)below * src_linesize;

    if (x >= count || y >= rows)
        return;
    dst += (long long)y * dst_linesize;

    if (sample_size == 1) {
        dst[x] = (first[x] + second[x] + 1) >> 1;
    } else {
        const unsigned a = ((const unsigned short *)first)[x];
        const unsigned b = ((const unsigned short *)second)[x];
        const unsigned mean = ((a >> shift) + (b >> shift) + 1) >> 1 << shift;

        ((unsigned short *)dst)[x] = above == below ? a : mean;
    }
}
