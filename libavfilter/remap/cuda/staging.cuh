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
 * Keep the sampled pixels of a tile in shared memory, until they are mixed and converted.
 *
 * Each thread reads only the pixels that it has written, so there is no barrier.
 */

#ifndef AVFILTER_REMAP_CUDA_STAGING_CUH
#define AVFILTER_REMAP_CUDA_STAGING_CUH

#include "render.cuh"

/** Count samples of 16 bits, which are written in pairs and also read one by one. */
template <int Count>
union alignas(Count > 2 ? 2 * Count : 4) Pairs {
    unsigned short samples[Count];
    unsigned pairs[(Count + 1) / 2];
};

/** Store that many at once, to a place that is aligned to all of them. */
template <int Count>
REMAP_INLINE void store_pairs(void *place, const unsigned *pairs)
{
    Pairs<Count> *aligned = (Pairs<Count> *)place;

    /* In a loop, the compiler would forget the alignment that lets it join the two. */
    if (Count == 1)
        *(unsigned short *)place = pairs[0];
    else
        aligned->pairs[0] = pairs[0];
    if (Count == 4)
        aligned->pairs[Count / 4] = pairs[Count / 4];
}

/** @tparam F one of Format */
template <typename F>
struct Staging {
    /** Bytes have room to be widened. */
    typedef Packed<unsigned short, F::Others::Samples> Pixel;

    static const int RowSamples = REMAP_TILE_W * F::Others::Samples;
    static const unsigned PlaneSamples = REMAP_TILE_H * RowSamples;

    /** After the source's planes comes one for a layer that is yet to be laid over the others. */
    Pixel planes[F::Planes + 1][REMAP_TILE_H][REMAP_TILE_W];

    REMAP_INLINE Pixel to_pixel(const unsigned short *samples)
    {
        Pixel pixel;

#pragma unroll
        for (int i = 0; i < F::Others::Samples; i++)
            pixel.at[i] = samples[i];
        return pixel;
    }

    /** Find the plane that a layer is rendered to. */
    REMAP_INLINE int find_place(const RemapCUDAFrame &frame, const RemapCUDAPlane &plane,
                                bool is_lowest)
    {
        return is_lowest ? plane.index : frame.nb_planes;
    }

    /** Goes down a run in one plane. */
    template <typename P>
    struct Cursor {
        Pixel *pixel;

        REMAP_METHOD void put(const typename P::Value &value)
        {
            store_pairs<P::Samples>(pixel, value.pairs);
            pixel += REMAP_TILE_W;
        }

        REMAP_METHOD typename P::Value get()
        {
            typename P::Value value;

#pragma unroll
            for (int i = 0; i < P::Value::Pairs; i++)
                value.pairs[i] = P::Samples == 1 ? pixel->at[0]
                                                 : ((Pairs<P::Samples> *)pixel)->pairs[i];
            pixel += REMAP_TILE_W;
            return value;
        }
    };

    template <typename P>
    REMAP_METHOD Cursor<P> start(int plane, const Run &run)
    {
        return { &planes[plane][run.y][run.x] };
    }

    /** Find one sample of a run's first pixel. */
    REMAP_METHOD unsigned short *find_sample(int plane, int index, const Run &run)
    {
        const unsigned first = run.y * RowSamples + run.x * F::Others::Samples + index;

        return (unsigned short *)planes + multiply_add((unsigned)plane, PlaneSamples, first);
    }
};

#endif /* AVFILTER_REMAP_CUDA_STAGING_CUH */
