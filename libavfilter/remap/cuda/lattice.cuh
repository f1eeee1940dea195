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
 * Take the subsamples of a piece, and weigh them down each column of its lattice. See piece.h.
 */

#ifndef AVFILTER_REMAP_CUDA_LATTICE_CUH
#define AVFILTER_REMAP_CUDA_LATTICE_CUH

#include "../plan/piece.h"

#include "staging.cuh"

template <bool Condition, typename A, typename B> struct Choose              { typedef A Type; };
template <typename A, typename B>                 struct Choose<false, A, B> { typedef B Type; };

/** The weights of a subsample in a pixel and in the pixel below. It has none in any other. */
struct alignas(8) DownWeights {
    unsigned own, below;
};

/** The weighted sum of the subsamples in one column of a pixel's footprint. */
template <typename P>
struct ColumnSum {
    /** A sum of bytes fits in 16 bits, so two are weighed at once. */
    typedef typename Choose<P::Size == 1, unsigned short, unsigned>::Type Sample;
    typedef Packed<Sample, P::Samples> Stored;
    static const int Words = P::Size == 1 ? P::Value::Pairs : P::Samples;

    unsigned words[Words];

    REMAP_METHOD void add(const typename P::Value &value, unsigned weight)
    {
#pragma unroll
        for (int i = 0; i < Words; i++)
            words[i] += (P::Size == 1 ? value.pairs[i] : value.get(i)) * weight;
    }

    REMAP_METHOD void store(Stored *place) const
    {
        store_pairs<sizeof(Stored) / 2>(place, words);
    }
};

/** Goes down one column of a lattice, pixel by pixel. Each subsample is taken once. */
template <typename P, int Taps, bool IsInside>
struct LatticeColumn {
    const Sampler<P, Taps> &source;
    Column<REMAP_FRAC_BITS> column;
    ColumnSum<P> begun;     ///< what the subsamples so far give to the next pixel
    int taken;              ///< and how many of its subsamples they are

    /** @param x,y of the first subsample */
    REMAP_METHOD LatticeColumn(const Sampler<P, Taps> &sampler, const RemapPiece &piece,
                               int x, int y)
        : source(sampler), column(piece.poly, x, y), begun(), taken(0) {}

    REMAP_METHOD typename P::Value take()
    {
        int pos[2];

        column.next(pos);
        return IsInside ? source.sample_inside(pos) : source.sample(pos);
    }

    REMAP_METHOD ColumnSum<P> next(const DownWeights *weights, int density, int span)
    {
        const DownWeights *weight = weights + taken;
        ColumnSum<P> sum = begun;

        begun = {};
#pragma unroll 1
        do {
            const typename P::Value value = take();
            const DownWeights both        = *weight;

            sum.add(value, both.own);
            begun.add(value, both.below);
        } while (++weight != weights + span);
        taken = span - density;
        return sum;
    }

    /** Store the sums of count pixels, each a stride after the last. */
    REMAP_METHOD void weigh(typename ColumnSum<P>::Stored *sums, int stride, int count,
                            const DownWeights *weights, int density, int span)
    {
        /* Pairs of words, or of bytes that are loaded apart, would not fit in registers. */
        const int batch = P::Samples == 2 && P::Step > 2 ? 1 : 2;

        if (IsInside && Taps == 2 && density == 2 && !(count & (batch - 1))) {
            weigh_steadily<2, batch>(sums, stride, count, weights);
            return;
        }
        if (IsInside && Taps == 2 && density == 3) {
            weigh_steadily<3, 1>(sums, stride, count, weights);
            return;
        }
#pragma unroll 1
        do {
            next(weights, density, span).store(sums);
            sums += stride;
        } while (--count);
    }

    /**
     * The same for the commonest densities, whose span is 2 * Density - 1. Most of the time goes
     * in waiting for the source, so all taps of a batch of pixels are loaded at once.
     *
     * @param count a multiple of Batch
     */
    template <int Density, int Batch>
    REMAP_METHOD void weigh_steadily(typename ColumnSum<P>::Stored *sums, int stride, int count,
                                     const DownWeights *weights)
    {
        unsigned rising[Density];

#pragma unroll
        for (int i = 0; i < Density; i++)
            rising[i] = weights[i].own;
#pragma unroll
        for (int i = 0; i < Density - 1; i++)
            begun.add(take(), rising[i]);
#pragma unroll 1
        do {
#pragma unroll
            for (int pixel = 0; pixel < Batch; pixel++, sums += stride) {
                ColumnSum<P> sum = begun;

                begun = {};
#pragma unroll
                for (int i = 0; i < Density; i++) {
                    const typename P::Value value = take();

                    sum.add(value, rising[Density - 1 - i]);
                    if (i)
                        begun.add(value, rising[i - 1]);
                }
                sum.store(sums);
            }
        } while (fresh(count -= Batch));
    }
};

#endif /* AVFILTER_REMAP_CUDA_LATTICE_CUH */
