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
 * Instructions that C++ does not give. Without CUDA's headers there are no intrinsics for them.
 * Also types that are loaded and stored as vectors.
 */

#ifndef AVFILTER_REMAP_CUDA_PTX_CUH
#define AVFILTER_REMAP_CUDA_PTX_CUH

#include "../plan/tile.h"

#define REMAP_METHOD __inline__ __device__

/** Limit a kernel's registers, so that this many blocks of that many threads fit in 65536. */
#ifdef __NVCC__
#define REMAP_LAUNCH_BOUNDS(threads, blocks) __launch_bounds__(threads, blocks)
#else
#define REMAP_LAUNCH_BOUNDS(threads, blocks) __attribute__((launch_bounds(threads, blocks)))
#endif

/**
 * Hide from the compiler that a value stays the same. It would work out all that follows from it
 * ahead of the loops, even for paths that are seldom taken, and run out of registers to keep it.
 */
REMAP_INLINE int fresh(int value)
{
    asm volatile("" : "+r"(value));
    return value;
}

/** Number the threads of a block that is as wide as a tile. */
REMAP_INLINE int find_thread()
{
    return fresh(threadIdx.y) * REMAP_TILE_W + threadIdx.x;
}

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

/** In global memory. */
typedef unsigned long long Address;

/** @return base + index * step */
REMAP_INLINE Address find_address(Address base, int index, int step)
{
    Address result;

    asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(result) : "r"(index), "r"(step), "l"(base));
    return result;
}

/** @tparam Size in bytes */
template <int Size, int Offset = 0>
REMAP_INLINE unsigned load(Address address)
{
    unsigned value;

    /* If it were not volatile, nvcc could take it out of the condition that guards it. */
    asm volatile("ld.global.u%3 %0, [%1+%2];"
                 : "=r"(value) : "l"(address), "n"(Offset), "n"(8 * Size));
    return value;
}

/** Store the low Size bytes of a value. */
template <int Size>
REMAP_INLINE void store(Address address, unsigned value)
{
    asm volatile("st.global.u%2 [%0], %1;" : : "l"(address), "r"(value), "n"(8 * Size));
}

/** Each hex digit of the selector picks a byte of the result: 0 to 3 from a, and 4 to 7 from b. */
REMAP_INLINE unsigned pick_bytes(unsigned a, unsigned b, unsigned selector)
{
    unsigned result;

    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(selector));
    return result;
}

/** The same from the bytes of one long value. */
REMAP_INLINE unsigned pick_bytes(unsigned long long value, unsigned selector)
{
    unsigned low, high;

    asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "l"(value));
    return pick_bytes(low, high, selector);
}

/** @param bits not 0 */
REMAP_INLINE int find_highest_bit(unsigned bits)
{
    int index;

    asm("bfind.u32 %0, %1;" : "=r"(index) : "r"(bits));
    return index;
}

/** @param bits not 0 */
REMAP_INLINE int find_lowest_bit(unsigned bits)
{
    return find_highest_bit(bits & -bits);
}

/** @return a * b + c, which the compiler would otherwise rearrange into more instructions */
REMAP_INLINE unsigned multiply_add(unsigned a, unsigned b, unsigned c)
{
    unsigned result;

    asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
    return result;
}

REMAP_INLINE unsigned multiply_add(unsigned short a, unsigned short b, unsigned c)
{
    unsigned result;

    asm("mad.wide.u16 %0, %1, %2, %3;" : "=r"(result) : "h"(a), "h"(b), "r"(c));
    return result;
}

REMAP_INLINE int multiply_add(short a, short b, int c)
{
    int result;

    asm("mad.wide.s16 %0, %1, %2, %3;" : "=r"(result) : "h"(a), "h"(b), "r"(c));
    return result;
}

REMAP_INLINE unsigned long long multiply_add(unsigned a, unsigned b, unsigned long long c)
{
    unsigned long long result;

    asm("mad.wide.u32 %0, %1, %2, %3;" : "=l"(result) : "r"(a), "r"(b), "l"(c));
    return result;
}

/** Round to the nearest whole number that fits in Size bytes, and ties to the even one. */
template <int Size>
REMAP_INLINE unsigned round_to_unsigned(float value)
{
    unsigned result;

    asm("cvt.rni.sat.u%2.f32 %0, %1;" : "=r"(result) : "f"(value), "n"(8 * Size));
    return result;
}

/** As remap_to_half(), for a finite value. */
REMAP_INLINE unsigned round_to_half(float value)
{
    unsigned short result;

    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(remap_clipf(value, -65504, 65504)));
    return result;
}

REMAP_INLINE unsigned bits_of(float value)
{
    const union { float value; unsigned bits; } u = { value };

    return u.bits;
}

#endif /* AVFILTER_REMAP_CUDA_PTX_CUH */
