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
 * Average a pixel from a miniature of the source. See miniature.h.
 *
 * No miniature is stored, since the host does not know which ones a view needs. A thread sums the
 * block of each tap that it reads.
 */

#ifndef AVFILTER_REMAP_CUDA_REDUCE_CUH
#define AVFILTER_REMAP_CUDA_REDUCE_CUH

#include "../plan/miniature.h"

#include "sample.cuh"

template <typename P, int Taps>
struct Reducer {
    typedef typename P::Value Value;

    const Source &source;
    const RemapReduction &reduction;

    /** Samples are widened once they are averaged. */
    REMAP_METHOD Sampler<P, Taps> find_sampler() const
    {
        Sampler<P, Taps> sampler(source);

        sampler.widening = 0;
        return sampler;
    }

    /** Get the pixel (x, y), which lies in the miniature, as a tap. */
    REMAP_METHOD unsigned sum_block(int x, int y) const
    {
        const Sampler<P, Taps> sampler = find_sampler();
        const int log2_w = reduction.log2[0], log2_h = reduction.log2[1];
        const int left   = remap_block_start(x, log2_w);
        const int right  = remap_block_end(x, log2_w, source.w);
        const int bottom = remap_block_end(y, log2_h, source.h);
        unsigned sums[P::Samples] = { 0 };
        Value value;

        if (!remap_has_blocks(&reduction))
            return sampler.load_tap(x, y);

#pragma unroll 1
        for (int row = remap_block_start(y, log2_h); row < bottom; row++) {
            const Address start  = find_address(source.address, row * sampler.pitch, P::Step);
            const int row_weight = remap_line_weight(row, y, log2_h);

#pragma unroll 1
            for (int column = left; column < right; column++) {
                const Address pixel = find_address(start, column, P::Step);
                const unsigned tap  = P::template load_pixel<0>(pixel);
                const int weight    = row_weight * remap_line_weight(column, x, log2_w);

#pragma unroll
                for (int i = 0; i < P::Samples; i++)
                    sums[i] += weight * sampler.get_sample(tap, i);
            }
        }

        const int total = remap_block_weight(x, log2_w, source.w) *
                          remap_block_weight(y, log2_h, source.h);

#pragma unroll
        for (int i = 0; i < P::Samples; i++)
            value.set(i, remap_round_block(sums[i], total, sampler.shift));
        return value.pack();
    }

    /** Load Rows rows of the taps about a position, from the row first on. */
    template <int Rows>
    REMAP_METHOD void load_taps(unsigned *taps, const int pos[2], int first) const
    {
#pragma unroll 1
        for (int i = 0; i < Rows * Taps; i++) {
            remap_forget_loads();

            const int border = reduction.border, margin = Sampler<P, Taps>::Margin;
            const int w      = remap_reduce_size(source.w, reduction.log2[0]);
            const int h      = remap_reduce_size(source.h, reduction.log2[1]);
            const int x      = (pos[0] >> REMAP_FRAC_BITS) - margin + (unsigned)i % Taps;
            const int y      = (pos[1] >> REMAP_FRAC_BITS) - margin + (unsigned)i / Taps + first;
            const int column = remap_repeat(x, w, remap_axis_border(border, 0));
            const int row    = remap_repeat(y, h, remap_axis_border(border, 1));

#pragma unroll
            for (int j = 0; j < Rows * Taps - 1; j++)
                taps[j] = taps[j + 1];
            taps[Rows * Taps - 1] = sum_block(remap_cross_pole(column, y, w, h, border), row);
        }
    }

    /** @param pos in the miniature */
    REMAP_METHOD Value sample(const int pos[2]) const
    {
        unsigned taps[Taps > 4 ? Taps : 4] = { 0 };
        int sums[P::Samples]               = { 0 };

        if (Taps == 2) {
            load_taps<(Taps == 2 ? 2 : 1)>(taps, pos, 0);
            return find_sampler().interpolate(taps, pos);
        }
#pragma unroll 1
        for (int j = 0; j < Taps; j++) {
            load_taps<1>(taps, pos, j);

            const Sampler<P, Taps> sampler = find_sampler();

            sampler.weigh_row(sums, taps, sampler.load_weights(pos[0]),
                              remap_weights(sampler.map, pos[1])[j]);
        }
        return find_sampler().round_sums(sums);
    }

    /** @param pos in the source */
    REMAP_METHOD Value average(const int pos[2]) const
    {
        unsigned sums[P::Samples] = { 0 }, count = 0;
        Value value;

#pragma unroll 1
        for (int number = 0; number < 4; number++) {
            int place[2];

            if (remap_is_twin(&reduction, number))
                continue;
#pragma unroll
            for (int c = 0; c < 2; c++)
                place[c] = remap_reduce_position(pos[c], reduction.log2[c]) +
                           remap_spread_sample(&reduction, number, c);
            value = sample(place);
#pragma unroll
            for (int i = 0; i < P::Samples; i++)
                sums[i] += value.get(i);
            count++;
        }
#pragma unroll
        for (int i = 0; i < P::Samples; i++)
            value.set(i, remap_round_block(sums[i], count, find_sampler().shift));
        return value;
    }
};

#endif /* AVFILTER_REMAP_CUDA_REDUCE_CUH */
