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
 * Get the points of a block's tiles into shared memory: luma's from the maps, and chroma's from
 * those. They are the same as compile/fit.c finds on the CPU.
 */

#ifndef AVFILTER_REMAP_CUDA_FIT_POINTS_CUH
#define AVFILTER_REMAP_CUDA_FIT_POINTS_CUH

#include "fit_params.h"
#include "fit_passes.cuh"

/** Unlike a cast, this is defined for any value. It saturates, and NaN gives 0. */
REMAP_INLINE int to_int(float value)
{
    int result;

    asm("cvt.rzi.s32.f32 %0, %1;" : "=r"(result) : "f"(value));
    return result;
}

/**
 * Read a whole column of plain maps and find its bounds, in the hope that it lies in the source.
 * No point is tested by itself, so many loads are under way at once.
 *
 * @param x, top where the column starts in the output
 * @return whether it does lie there. If not, the points are wrong.
 */
REMAP_INLINE bool read_plain_column(TileState &t, const RemapCUDAMaps &m, int x, int top)
{
    const RemapCUDAPlain &plain = m.plain;
    RemapValueScale scales[2]   = { plain.scales[0], plain.scales[1] };
    AlignedRange range          = empty_range();
    const unsigned char *src[2];
    int fractions = 0;

    REMAP_UNROLL
    for (int c = 0; c < 2; c++) {
        src[c]            = remap_channel_address(&m.channels[c], x, top);
        scales[c].offset += remap_mulf(c ? top : x, plain.slope);
    }

#pragma unroll 8
    for (int y = 0; y < REMAP_TILE_H; y++) {
        RemapPoint point;

        REMAP_UNROLL
        for (int c = 0; c < 2; c++) {
            point.pos[c] = to_int(remap_scale_value(*(const float *)src[c], scales[c]));
            src[c]      += m.channels[c].linesize;
        }
        scales[1].offset += plain.slope;
        remap_extend_range(&range, point.pos[0], point.pos[1]);
        fractions |= point.pos[0] | point.pos[1];
        put_point(t.points[y][threadIdx.x], point);
    }
    t.ranges[threadIdx.x] = range;
    t.counts[threadIdx.x] = REMAP_TILE_H;
    t.flags[threadIdx.x]  = fractions;

    /* A coordinate of 0 may stand for NaN. */
    return range.min[0] > 0 && range.max[0] < plain.ends[0] &&
           range.min[1] > 0 && range.max[1] < plain.ends[1];
}

/** Blend the four values around a place. The loops keep the code to one read of any format. */
REMAP_INLINE float read_stretched(const RemapChannel &map, const RemapMapIndex &across,
                                  const RemapMapIndex &down)
{
    float left = 0, right = 0;

    REMAP_ROLLED
    for (int i = 0; i < 2; i++) {
        const int x = remap_min(across.index + i, map.size[0] - 1);
        float upper = 0, lower = 0;

        REMAP_ROLLED
        for (int j = 0; j < 2; j++) {
            upper = lower;
            lower = remap_channel_value(&map, x, remap_min(down.index + j, map.size[1] - 1));
        }
        left  = right;
        right = remap_blend(upper, lower, &down);
    }
    return remap_blend(left, right, &across);
}

/** Get the two maps' values for an output pixel. */
REMAP_INLINE void read_values(float &u, float &v, const RemapCUDAMaps &m, int x, int y,
                              const RemapMapIndex &across)
{
    RemapMapIndex down = {};

    if (m.is_plain) {
        u = *(const float *)remap_channel_address(&m.channels[0], x, y);
        v = *(const float *)remap_channel_address(&m.channels[1], x, y);
        return;
    }
    if (m.is_stretched)
        down = remap_find_index(m.kind, y, m.channels[0].size[1], m.luma.h);

    REMAP_ROLLED
    for (int c = 0; c < 2; c++) {
        u = v;
        v = m.is_stretched ? read_stretched(m.channels[c], across, down)
                           : remap_channel_value(&m.channels[c], x, y);
    }
}

/** Read a column of any maps. It may lie partly or wholly beyond the output. */
REMAP_INLINE void read_column(TileState &t, const RemapCUDAMaps &m, int x, int top)
{
    const int h = x < m.luma.w ? m.luma.h - top : 0;
    const bool is_relative = m.kind == REMAP_KIND_RELATIVE;
    RemapMapIndex across = {};

    if (m.is_stretched)
        across = remap_find_index(m.kind, x, m.channels[0].size[0], m.luma.w);

    REMAP_ROLLED
    for (int y = 0; y < REMAP_TILE_H; y++) {
        RemapPoint point = remap_outside_point();

        if (y < h) {
            float u = 0, v = 0;

            read_values(u, v, m, x, top + y, across);
            u     = is_relative ? u + (float)x         : remap_scale_value(u, m.scales[0]);
            v     = is_relative ? v + (float)(top + y) : remap_scale_value(v, m.scales[1]);
            point = remap_quantize(u, v, &m.limits);
            if (remap_is_outside(&point))
                point = remap_fold_point(u, v, &m.geometry);
        }
        put_point(t.points[y][threadIdx.x], point);
    }
}

/**
 * Read the thread's column of luma.
 *
 * Where the output ends after a block's first column or row, chroma needs the one before that,
 * too. The block's second tiles have no pixels then, so they read the tiles before the block.
 *
 * @param left, top of the tile in the output
 * @return whether that has also found the column's bounds
 */
REMAP_INLINE bool read_luma(TileState &t, const RemapCUDAMaps &m, int left, int top)
{
    if (left == m.luma.w - 1 + REMAP_TILE_W && blockIdx.x)
        left -= 2 * REMAP_TILE_W;
    if (top == m.luma.h - 1 + REMAP_TILE_H && blockIdx.y)
        top -= 2 * REMAP_TILE_H;

    const int x = left + threadIdx.x;

    if (m.is_plain && x < m.luma.w && top + REMAP_TILE_H <= m.luma.h &&
        read_plain_column(t, m, x, top))
        return true;
    read_column(t, m, x, top);
    return false;
}

/** What chroma_template.h needs. */
struct Luma {
    int size[2];
    const TileState *tiles;
    unsigned last_row;  ///< of the block's tiles: 0 or 1
};

/** The pixel is in the block, or in the column or row before it that read_luma() provides. */
REMAP_INLINE const AlignedPoint *find_luma(const Luma *luma, unsigned x, unsigned y)
{
    const unsigned column = x / REMAP_TILE_W % REMAP_FIT_ACROSS;
    const unsigned row    = y / REMAP_TILE_H & luma->last_row;

    return &luma->tiles[row * REMAP_FIT_ACROSS + column].points[y % REMAP_TILE_H][x % REMAP_TILE_W];
}

REMAP_INLINE RemapPoint load_luma(const Luma *luma, int x, int y)
{
    return get_point(*find_luma(luma, x, y));
}

#include "../compile/chroma_template.h"

/**
 * Do what site_chroma() does for nearly every sample: one whose luma is all in the output.
 *
 * @param luma the first of its points, which are in one tile
 * @return whether that has worked. It has not if only some are outside, or there may be a seam.
 */
REMAP_INLINE bool site_usual_chroma(AlignedPoint &dst, const AlignedPoint *luma,
                                    const RemapSiting &s)
{
    const int across = s.between[0], down = s.between[1] * REMAP_TILE_W;
    const RemapPoint first     = get_point(luma[0]);
    const RemapPoint others[3] = {
        get_point(luma[across]), get_point(luma[down]), get_point(luma[down + across]),
    };
    /* This makes small steps of either sign positive, so that one test does for all. */
    const int bias = REMAP_SEAM_DISTANCE / 2;
    int sum[2]     = { -3 * bias, -3 * bias };
    unsigned steps = 0;

    REMAP_UNROLL
    for (int i = 0; i < 3; i++) {
        REMAP_UNROLL
        for (int c = 0; c < 2; c++) {
            const unsigned step = others[i].pos[c] - (first.pos[c] - bias);

            steps |= step;
            sum[c] = sum[c] + step;
        }
    }
    put_point(dst, remap_is_outside(&first) ? first : remap_to_chroma(&first, sum, &s));
    return steps < REMAP_SEAM_DISTANCE;
}

/** Each thread that has read luma does a part of a column of chroma. */
REMAP_INLINE void derive_chroma(TileState *tiles, const RemapCUDAMaps &m)
{
    const RemapSiting &s = m.siting;
    const Luma luma = { { m.luma.w, m.luma.h }, tiles, m.luma_tiles > REMAP_FIT_ACROSS };
    /* There is one tile of chroma, or one for each of the two of luma. */
    const int tile   = m.chroma_tiles > 1 ? threadIdx.y : 0;
    const int start  = m.chroma_tiles > 1 ? 0 : threadIdx.y * m.chroma_rows;
    const int column = (blockIdx.x * m.chroma_tiles + tile) * REMAP_TILE_W + threadIdx.x;
    const int top    = blockIdx.y * REMAP_TILE_H + start;
    const int x      = (column << s.out_log2[0]) + (s.out_site[0] >> REMAP_POINT_BITS);
    const int y      = (top    << s.out_log2[1]) + (s.out_site[1] >> REMAP_POINT_BITS);
    const int bottom = y + ((m.chroma_rows - 1) << s.out_log2[1]) + s.between[1];
    const AlignedPoint *src = find_luma(&luma, x, y);
    AlignedPoint *const dst = &tiles[m.luma_tiles + tile].points[start][threadIdx.x];
    bool is_done = x + s.between[0] < m.luma.w && bottom < m.luma.h;

    REMAP_ROLLED
    for (int i = 0; i < m.chroma_rows; i++, src += REMAP_TILE_W << s.out_log2[1])
        is_done &= site_usual_chroma(dst[i * REMAP_TILE_W], src, s);

    REMAP_ROLLED
    for (int i = 0; !is_done && i < m.chroma_rows; i++) {
        const bool exists = column < m.chroma.w && top + i < m.chroma.h;

        put_point(dst[i * REMAP_TILE_W],
                  exists ? site_chroma(&luma, column, top + i, &s) : remap_outside_point());
    }
}

#endif /* AVFILTER_REMAP_CUDA_FIT_POINTS_CUH */
