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
 * Half-precision floats. Unlike float2half(), this rounds to the nearest, and does so
 * in the same way on every machine.
 */

#ifndef AVFILTER_REMAP_PLAN_HALF_H
#define AVFILTER_REMAP_PLAN_HALF_H

#include "portable.h"

#define REMAP_HALF_INFINITY 0x7C00
#define REMAP_HALF_NAN      0x7E00
/** What the bits of a normal float exceed those of the half by, once they are aligned. */
#define REMAP_HALF_BIAS     ((127 - 15) << 23)

REMAP_INLINE float remap_from_half(unsigned bits)
{
    const unsigned magnitude = bits & 0x7FFF;
    float value;

    if (magnitude >= REMAP_HALF_INFINITY)
        value = remap_float_from_bits(magnitude == REMAP_HALF_INFINITY ? 0x7F800000 : 0x7FC00000);
    else if (magnitude < 0x400)
        value = magnitude * (1.0f / (1 << 24));
    else
        value = remap_float_from_bits((magnitude << 13) + REMAP_HALF_BIAS);
    return bits & 0x8000 ? -value : value;
}

/** A finite value stays finite. */
REMAP_INLINE unsigned remap_to_half(float value)
{
    const union { float value; unsigned bits; } u = { value };
    const unsigned sign = u.bits >> 16 & 0x8000;
    unsigned bits       = u.bits & 0x7FFFFFFF;

    if (bits >= 0x7F800000)
        return bits > 0x7F800000 ? REMAP_HALF_NAN : sign | REMAP_HALF_INFINITY;
    if (fabsf(value) < 1.0f / (1 << 14))
        return sign | remap_roundf(fabsf(value) * (1 << 24));

    /* Ties go to the even one. */
    bits = (bits - REMAP_HALF_BIAS + 0xFFF + (bits >> 13 & 1)) >> 13;
    return sign | remap_min(bits, REMAP_HALF_INFINITY - 1);
}

#endif /* AVFILTER_REMAP_PLAN_HALF_H */
