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
 * What lets a header be compiled as both C and CUDA, to the same results.
 *
 * CUDA code is built without system headers or an include path. So such a header
 * uses no fixed-width types, and names others by their relative paths.
 */

#ifndef AVFILTER_REMAP_PLAN_PORTABLE_H
#define AVFILTER_REMAP_PLAN_PORTABLE_H

#if defined(__CUDACC__) || defined(__CUDA__)
#define REMAP_INLINE static __inline__ __device__
#define REMAP_UNROLL _Pragma("unroll")
#define REMAP_ROLLED _Pragma("unroll 1")
/* For a loop that would take the driver long to compile, if it were unrolled. */
#define REMAP_UNROLL_ON_CPU REMAP_ROLLED
#define REMAP_READ_16(p) (*(const unsigned short *)(p))
#define REMAP_READ_32(p) (*(const unsigned *)(p))
#else
#include <math.h>

#include "libavutil/attributes.h"
#include "libavutil/intreadwrite.h"

#define REMAP_INLINE static av_always_inline
#define REMAP_ROLLED
#define REMAP_UNROLL_ON_CPU REMAP_UNROLL
#define REMAP_READ_16(p) AV_RN16(p)
#define REMAP_READ_32(p) AV_RN32(p)

#if AV_GCC_VERSION_AT_LEAST(8, 0)
#define REMAP_UNROLL _Pragma("GCC unroll 8")
#else
#define REMAP_UNROLL
#endif
#endif

#define REMAP_INFINITY remap_float_from_bits(0x7f800000)

/** Keep a GPU's compiler from loading values ahead of a loop, until it has no registers left. */
REMAP_INLINE void remap_forget_loads(void)
{
#ifdef __CUDA_ARCH__
    asm volatile("" : : : "memory");
#endif
}

REMAP_INLINE int remap_min(int a, int b)
{
    return a < b ? a : b;
}

REMAP_INLINE int remap_max(int a, int b)
{
    return a > b ? a : b;
}

/** Neither may be NaN, and the sign of a zero is left open. */
REMAP_INLINE float remap_minf(float a, float b)
{
#ifdef __CUDA_ARCH__
    asm("min.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
    return a;
#else
    return a < b ? a : b;
#endif
}

REMAP_INLINE float remap_maxf(float a, float b)
{
#ifdef __CUDA_ARCH__
    asm("max.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
    return a;
#else
    return a > b ? a : b;
#endif
}

REMAP_INLINE int remap_clip(int a, int low, int high)
{
    return a < low ? low : a > high ? high : a;
}

REMAP_INLINE int remap_abs(int a)
{
    return a < 0 ? -a : a;
}

REMAP_INLINE float remap_float_from_bits(unsigned bits)
{
    union { unsigned bits; float value; } u = { bits };

    return u.value;
}

REMAP_INLINE int remap_is_finite(float a)
{
    return fabsf(a) <= 3.40282347e38f;
}

/** A product that is rounded by itself. Fused with an addition, it would round otherwise. */
REMAP_INLINE float remap_mulf(float a, float b)
{
#ifdef __CUDA_ARCH__
    float product;

    asm("mul.rn.f32 %0, %1, %2;" : "=f"(product) : "f"(a), "f"(b));
    return product;
#else
    return a * b;
#endif
}

/** NaN becomes the lower limit. */
REMAP_INLINE float remap_clipf(float a, float low, float high)
{
#ifdef __CUDA_ARCH__
    asm("max.f32 %0, %0, %1;" : "+f"(a) : "f"(low));
    asm("min.f32 %0, %0, %1;" : "+f"(a) : "f"(high));
    return a;
#else
    a = a > low ? a : low;
    return a < high ? a : high;
#endif
}

/** Round to the nearest whole number, and ties to the even one. */
REMAP_INLINE int remap_roundf(float a)
{
#ifdef __CUDA_ARCH__
    int result;

    asm("cvt.rni.s32.f32 %0, %1;" : "=r"(result) : "f"(a));
    return result;
#else
    return lrintf(a);
#endif
}

/** Unlike floorf(), this needs no call on any CPU. */
REMAP_INLINE int remap_floorf(float a)
{
    const int nearest = remap_roundf(a);

    return nearest - ((float)nearest > a);
}

#endif /* AVFILTER_REMAP_PLAN_PORTABLE_H */
