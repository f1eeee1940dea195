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
 * Types that are loaded and stored as vectors.
 */

#ifndef AVFILTER_REMAP_CUDA_ALIGNED_CUH
#define AVFILTER_REMAP_CUDA_ALIGNED_CUH

#include "../plan/tile.h"

/** The alignment turns copying this into a vector load. */
template <typename T, int N>
struct alignas(N * sizeof(T)) Packed {
    T at[N];
};

/** Copy one with a vector load. A plain copy of small elements would be taken apart by shifts. */
template <typename T, int N>
REMAP_INLINE Packed<T, N> load_whole(const Packed<T, N> &packed)
{
    Packed<T, N> copy;

#pragma unroll
    for (int i = 0; i < N; i++)
        copy.at[i] = packed.at[i];
    return copy;
}

/** This too is loaded as vectors. */
struct alignas(16) AlignedTile : RemapTile {};

#endif /* AVFILTER_REMAP_CUDA_ALIGNED_CUH */
