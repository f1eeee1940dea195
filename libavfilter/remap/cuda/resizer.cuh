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
 * Resize a part of one column. See resize.h.
 *
 * A thread weighs a chunk of the source's rows across into shared memory, and then weighs those
 * down. No other thread reads them.
 */

#ifndef AVFILTER_REMAP_CUDA_RESIZER_CUH
#define AVFILTER_REMAP_CUDA_RESIZER_CUH

#include "convert.cuh"

/** As find_address(), but the compiler still knows which memory it is in, and its alignment. */
template <typename T>
REMAP_INLINE const T *find_entry(const T *table, int index, int size)
{
    long long offset;

    asm("mul.wide.s32 %0, %1, %2;" : "=l"(offset) : "r"(index), "r"(size));
    return (const T *)((const char *)table + offset);
}

/** Some weights from a list, which is padded to whole vectors. */
template <int N>
struct Weights {
    static const int Width = N > 2 ? REMAP_RESIZE_ALIGN : N;
    short at[N + 1];

    REMAP_METHOD explicit Weights(const short *list)
    {
        const auto first = load_whole(*(const Packed<short, Width> *)list);

#pragma unroll
        for (int i = 0; i < Width; i++)
            at[i] = first.at[i];
#pragma unroll
        for (int i = Width; i < N; i++)
            at[i] = list[i];
        /* If it left out the padding, the compiler would load the others one by one. */
        if (N == 3)
            asm volatile("" : : "h"(at[N]));
    }
};

/**
 * Resizes one plane, in a thread's column.
 *
 * @tparam P one of Pixels
 */
template <typename F, typename P>
struct Resizer {
    typedef typename Staging<F>::Pixel Pixel;
    typedef int Sums[P::Samples];
    /** So many rows are weighed at once, so that their loads are all under way together. */
    static const int Batch = F::IsRGB ? 2 : 4;
    /** The same for any number of taps. More would not fit in the registers of Turing or Orin. */
    static const int AnyBatch = P::Size > 1 && F::Planes > 2 ? 1 : 2;

    const RemapCUDAResizeGrid &grid;
    const Sampler<P, 1> source;
    Pixel *chunk;               ///< its rows are REMAP_TILE_W apart
    Address first_tap;          ///< of the column, in the source's top row
    const short *across;        ///< its weights

    /* For the next pixel of the column. */
    const int *start;           ///< where its first tap is listed
    const short *down;          ///< its weights
    Pixel *output;
    int output_step;

    /**
     * A loop over a few taps would cost as much as they do. So the usual case, which is linear
     * and has planes of bytes, gets code for each small number of them. It needs no clipping.
     *
     * @return 0 in any other case
     */
    REMAP_METHOD int count_few(const RemapCUDAResizeAxis &axis) const
    {
        return F::First::Step == 1 ? fresh(axis.nb_linear) : 0;
    }

    REMAP_METHOD int row_bits() const
    {
        return remap_min(source.depth, REMAP_WEIGHT_BITS);
    }

    REMAP_METHOD Address find_row(int row) const
    {
        return find_address(first_tap, row, source.pitch * P::Step);
    }

    REMAP_INLINE void set_sums(Sums sums, int value)
    {
#pragma unroll
        for (int i = 0; i < P::Samples; i++)
            sums[i] = value;
    }

    /**
     * The bytes of a tap are shifted down, but not masked. So the sum for each has 256 times that
     * for the next in it, until part_sums() takes that out.
     */
    template <int N>
    REMAP_METHOD void add_across(Sums sums, Address row, const Weights<N> &weights) const
    {
        unsigned taps[N];

        Sampler<P, N>(source.source).load_row(taps, row);
#pragma unroll
        for (int k = 0; k < N; k++) {
#pragma unroll
            for (int i = 0; i < P::Samples; i++) {
                const unsigned word = source.get_sample(taps[k], i) >> source.shift &
                                      ((1 << source.depth) - 1);

                sums[i] = multiply_add(P::Size == 1 ? taps[k] >> 8 * i : word,
                                       (unsigned)weights.at[k], (unsigned)sums[i]);
            }
        }
    }

    REMAP_METHOD void start_sums(Sums sums) const
    {
        const int half = 1 << row_bits() >> 1;

#pragma unroll
        for (int i = 0; i < P::Samples; i++)
            sums[i] = P::Size == 1 ? half * (0x01010101U >> 8 * (4 - P::Samples + i)) : half;
    }

    REMAP_METHOD void part_sums(Sums sums) const
    {
#pragma unroll
        for (int i = 0; P::Size == 1 && i + 1 < P::Samples; i++)
            sums[i] = multiply_add((unsigned)sums[i + 1], -256U, (unsigned)sums[i]);
    }

    /** Shift sums that are in range, and store them. */
    REMAP_INLINE void store_sums(Pixel *pixel, const Sums sums, int bits)
    {
        typename P::Value value;

#pragma unroll
        for (int i = 0; i < P::Samples; i++)
            value.set(i, (unsigned)sums[i] >> bits);
        store_pairs<P::Samples>(pixel, value.pairs);
    }

    template <int N>
    REMAP_METHOD void weigh_few_across(int row, int count) const
    {
        const Weights<N> weights(across);
        const long long linesize = fresh(source.pitch) * P::Step;
        Address address          = find_row(row);
        Pixel *pixel             = chunk;

        repeat<Batch>(count, [&] {
            Sums sums;

            start_sums(sums);
            add_across<N>(sums, address, weights);
            part_sums(sums);
            /* Bytes 1 and 2 of each sum are what is left of it. */
            if (P::Samples == 2) {
                const unsigned pair = pick_bytes(sums[0], sums[P::Samples - 1], 0x6521);

                store_pairs<2>(pixel, &pair);
            } else {
                store_sums(pixel, sums, row_bits());
            }
            address += linesize;
            pixel   += REMAP_TILE_W;
        });
    }

    /** Add N taps of each row of a batch to its sums, and go on to the next taps. */
    template <int N>
    REMAP_METHOD void add_batch(Sums sums[AnyBatch], Address rows[AnyBatch],
                                const short *&listed) const
    {
        const Weights<N> weights(listed);

#pragma unroll
        for (int r = 0; r < AnyBatch; r++) {
            add_across<N>(sums[r], rows[r], weights);
            rows[r] += N * P::Step;
        }
        listed += N;
    }

    REMAP_METHOD void weigh_any_across(int row, int count) const
    {
        const int last = row + count - 1, nb_taps = fresh(grid.across.nb_taps);
        Pixel *pixel   = chunk;

#pragma unroll 1
        do {
            const short *weights = across;
            Address rows[AnyBatch];
            Sums sums[AnyBatch];

#pragma unroll
            for (int r = 0; r < AnyBatch; r++) {
                rows[r] = find_row(r ? remap_min(row + r, last) : row);
                start_sums(sums[r]);
            }
#pragma unroll 1
            for (int left = nb_taps; left >= 4; left -= 4)
                add_batch<4>(sums, rows, weights);
            if (nb_taps & 2)
                add_batch<2>(sums, rows, weights);
            if (nb_taps & 1)
                add_batch<1>(sums, rows, weights);

#pragma unroll
            for (int r = 0; r < AnyBatch; r++, pixel += REMAP_TILE_W) {
                part_sums(sums[r]);
#pragma unroll
                for (int i = 0; i < P::Samples; i++)
                    sums[r][i] = fresh(remap_clip(sums[r][i] >> row_bits(), 0,
                                                  remap_row_max(source.depth)));
                store_sums(pixel, sums[r], 0);
            }
        } while ((row += AnyBatch) <= last);
    }

    /** Fill the chunk with count rows of the source. */
    REMAP_METHOD void weigh_across(int row, int count) const
    {
        switch (count_few(grid.across)) {
        case 2:  weigh_few_across<2>(row, count); break;
        case 3:  weigh_few_across<3>(row, count); break;
        case 4:  weigh_few_across<4>(row, count); break;
        case 5:  weigh_few_across<5>(row, count); break;
        case 6:  weigh_few_across<6>(row, count); break;
        default: weigh_any_across(row, count);
        }
    }

    /** Add N rows of the chunk to a pixel's sums, and go on to the next. */
    template <int N>
    REMAP_METHOD void add_down(Sums sums, const Pixel *&row, const short *&listed) const
    {
        const Weights<N> weights(listed);

#pragma unroll
        for (int k = 0; k < N; k++, row += REMAP_TILE_W) {
            const auto weighed = load_whole(*(const Packed<unsigned short, P::Samples> *)row);

#pragma unroll
            for (int i = 0; i < P::Samples; i++) {
                /* Weighed bytes have 14 bits, so they need not be extended first. */
                if (P::Size == 1)
                    sums[i] = multiply_add((short)weighed.at[i], weights.at[k], sums[i]);
                else
                    sums[i] += weighed.at[i] * weights.at[k];
            }
        }
        listed += N;
    }

    REMAP_METHOD void add_any_down(Sums sums, const Pixel *row, const short *weights,
                                   int count) const
    {
#pragma unroll 1
        for (int left = count; left >= 4; left -= 4)
            add_down<4>(sums, row, weights);
        if (count & 2)
            add_down<2>(sums, row, weights);
        if (count & 1)
            add_down<1>(sums, row, weights);
    }

    /** Find the next pixel's first tap. @param top where the source's top row would be */
    REMAP_METHOD const Pixel *find_first(const Pixel *top) const
    {
        return find_entry(top, *start, sizeof(Pixel[REMAP_TILE_W]));
    }

    REMAP_METHOD void put(const Sums sums)
    {
        const typename P::Value value = source.round_sums(sums);

        store_pairs<P::Samples>(output, value.pairs);
    }

    /** @param stride of the weights, in bytes */
    REMAP_METHOD void go_down(int stride)
    {
        start  += 1;
        down   += (unsigned)stride / sizeof(short);
        output  = (Pixel *)find_entry(output, output_step, sizeof(Pixel));
    }

    template <int N>
    REMAP_METHOD void weigh_few_down(const Pixel *top, int count)
    {
        const int bits = 2 * REMAP_WEIGHT_BITS - row_bits() - source.widening;

        repeat<Batch>(count, [&] {
            const Pixel *row     = find_first(top);
            const short *weights = down;
            Sums sums;

            set_sums(sums, 1 << bits >> 1);
            add_down<N>(sums, row, weights);
            store_sums(output, sums, bits);
            go_down(sizeof(short) * ((N + REMAP_RESIZE_ALIGN - 1) & -REMAP_RESIZE_ALIGN));
        });
    }

    REMAP_METHOD void weigh_any_down(const Pixel *top, int count)
    {
        const int nb_taps = fresh(grid.down.nb_taps);

#pragma unroll 1
        do {
            Sums sums = { 0 };

            add_any_down(sums, find_first(top), down, nb_taps);
            put(sums);
            go_down(grid.down.stride);
        } while (--count);
    }

    /** Make count pixels from the chunk. */
    REMAP_METHOD void weigh_down(const Pixel *top, int count)
    {
        switch (count_few(grid.down)) {
        case 2:  weigh_few_down<2>(top, count); break;
        case 3:  weigh_few_down<3>(top, count); break;
        case 4:  weigh_few_down<4>(top, count); break;
        case 5:  weigh_few_down<5>(top, count); break;
        case 6:  weigh_few_down<6>(top, count); break;
        default: weigh_any_down(top, count);
        }
    }

    /** Make a pixel that has more taps than a chunk has rows. */
    REMAP_METHOD void render_long()
    {
        const int first = *start, nb_taps = fresh(grid.down.nb_taps);
        Sums sums       = { 0 };

#pragma unroll 1
        for (int k = 0; k < nb_taps; k += REMAP_CHUNK_ROWS) {
            const int count = remap_min(nb_taps - k, REMAP_CHUNK_ROWS);

            weigh_any_across(first + k, count);
            add_any_down(sums, chunk, down + k, count);
        }
        put(sums);
        go_down(grid.down.stride);
    }

    /** Make pixels whose taps all fit in the chunk. */
    REMAP_METHOD void render(int count)
    {
        const int first = *start;
        const int last  = start[count - 1];

        weigh_across(first, last + grid.down.nb_taps - first);
        weigh_down(find_entry(chunk, first, -(int)sizeof(Pixel[REMAP_TILE_W])), count);
    }
};

#endif /* AVFILTER_REMAP_CUDA_RESIZER_CUH */
