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
 * A kernel's first step: find where in the source an output pixel lies.
 */

#ifndef AVFILTER_REMAP_CUDA_POSITIONS_CUH
#define AVFILTER_REMAP_CUDA_POSITIONS_CUH

#include "image.cuh"

/** remap_position() for one row after the other, by forward differences. */
template <int Bits>
struct Column {
    unsigned value[2], slope[2], bend[2];
    const unsigned char *data;
    int type;

    __inline__ __device__ Column(const RemapTile &tile, int tile_type, const unsigned char *map,
                                 unsigned x, unsigned y)
        : data(map + tile.offset + (y * REMAP_TILE_W + x) * (tile_type == REMAP_TILE_RAW ? 8 : 2)),
          type(tile_type)
    {
#pragma unroll
        for (int c = 0; c < 2; c++) {
            const unsigned *p = tile.poly[c], linear = p[REMAP_XY] * x + p[REMAP_Y];

            value[c] = (p[REMAP_YY] * y + linear) * y + (p[REMAP_XX] * x + p[REMAP_X]) * x + p[REMAP_1];
            slope[c] = p[REMAP_YY] * (2 * y + 1) + linear;
            bend[c]  = 2 * p[REMAP_YY];
        }
    }

    __inline__ __device__ void next(int pos[2])
    {
        if (type == REMAP_TILE_RAW) {
            const Packed<int, 2> raw = *(const Packed<int, 2> *)data;

            pos[0] = raw.at[0];
            pos[1] = raw.at[1];
            data  += 8 * REMAP_TILE_W;
            return;
        }
#pragma unroll
        for (int c = 0; c < 2; c++) {
            pos[c]    = (int)value[c] >> (REMAP_POLY_BITS - Bits);
            value[c] += slope[c];
            slope[c] += bend[c];
        }
        if (type == REMAP_TILE_DELTA) {
            const signed char *delta = (const signed char *)data;

            pos[0]  = delta[0] == REMAP_DELTA_OUTSIDE ? REMAP_OUTSIDE : pos[0] + delta[0];
            pos[1] += delta[1];
            data   += 2 * REMAP_TILE_W;
        }
    }
};

#endif /* AVFILTER_REMAP_CUDA_POSITIONS_CUH */
