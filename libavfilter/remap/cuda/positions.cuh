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
 * Find where in the source the pixels of a column lie, one row after the other.
 */

#ifndef AVFILTER_REMAP_CUDA_POSITIONS_CUH
#define AVFILTER_REMAP_CUDA_POSITIONS_CUH

#include "ptx.cuh"

/** remap_poly() by forward differences. */
template <int Bits>
struct Column {
    unsigned value[2], slope[2], bend[2];

    REMAP_METHOD Column(const unsigned poly[2][REMAP_NB_TERMS], unsigned x, unsigned y)
    {
#pragma unroll
        for (int c = 0; c < 2; c++) {
            const unsigned *p = poly[c], linear = p[REMAP_XY] * x + p[REMAP_Y];
            const unsigned top = (p[REMAP_XX] * x + p[REMAP_X]) * x + p[REMAP_1];

            value[c] = (p[REMAP_YY] * y + linear) * y + top;
            slope[c] = p[REMAP_YY] * (2 * y + 1) + linear;
            bend[c]  = 2 * p[REMAP_YY];
        }
    }

    REMAP_METHOD void next(int pos[2])
    {
#pragma unroll
        for (int c = 0; c < 2; c++) {
            pos[c]    = (int)value[c] >> (REMAP_POLY_BITS - Bits);
            value[c] += slope[c];
            slope[c]  = fresh(slope[c] + bend[c]);
        }
    }
};

/** What a tile stores for the pixels of a column, to go with its polynomial. */
struct Corrections {
    const unsigned char *data;
    int type;

    REMAP_METHOD Corrections(const RemapTile &tile, const unsigned char *map, int x, int y)
        : type(tile.type)
    {
        data = map + (tile.offset + (y * REMAP_TILE_W + x) * (type == REMAP_TILE_RAW ? 8 : 2));
    }

    /**
     * Add to the next positions of a tile that is not smooth. A raw tile's polynomial is 0.
     *
     * @tparam AreKnown none of them is REMAP_OUTSIDE
     */
    template <int Count, bool AreKnown>
    REMAP_METHOD void apply(int pos[Count][2])
    {
        if (type == REMAP_TILE_RAW) {
#pragma unroll
            for (int i = 0; i < Count; i++, data += 8 * REMAP_TILE_W) {
                const Packed<int, 2> raw = *(const Packed<int, 2> *)data;

                pos[i][0] += raw.at[0];
                pos[i][1] += raw.at[1];
            }
            return;
        }
#pragma unroll
        for (int i = 0; i < Count; i++, data += 2 * REMAP_TILE_W) {
            const signed char *delta = (const signed char *)data;
            const bool is_known      = AreKnown || delta[0] != REMAP_DELTA_OUTSIDE;

            pos[i][0]  = is_known ? pos[i][0] + delta[0] : REMAP_OUTSIDE;
            pos[i][1] += delta[1];
        }
    }
};

#endif /* AVFILTER_REMAP_CUDA_POSITIONS_CUH */
