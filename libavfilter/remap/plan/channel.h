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
 * Read the values of a map that is a picture. For both C and CUDA.
 */

#ifndef AVFILTER_REMAP_PLAN_CHANNEL_H
#define AVFILTER_REMAP_PLAN_CHANNEL_H

#include "half.h"

enum RemapMapKind {
    REMAP_KIND_PIXEL,
    REMAP_KIND_RELATIVE,
    REMAP_KIND_ST,          ///< 0 and 1 are the picture's outer edges
    REMAP_KIND_ST_CENTERS,  ///< 0 and 1 are the centers of its first and last pixels
    REMAP_KIND_ST_GYROFLOW, ///< a pixel's coordinates, divided by the picture's size
};

/** One coordinate of a map. */
typedef struct RemapChannel {
    const unsigned char *data;
    long long linesize;
    int size[2];
    int step, depth, shift;
    int is_float, is_swapped;
    float divisor;      ///< of integers
} RemapChannel;

REMAP_INLINE const unsigned char *remap_channel_address(const RemapChannel *map, int x, int y)
{
    return map->data + y * map->linesize + x * map->step;
}

REMAP_INLINE unsigned remap_channel_bits(const RemapChannel *map, int x, int y)
{
    const unsigned char *p = remap_channel_address(map, x, y);
    unsigned bits;

    if (map->depth <= 8)
        return *p;
    if (map->depth <= 16) {
        bits = REMAP_READ_16(p);
        return (map->is_swapped ? (bits & 0xFF) << 8 | bits >> 8 : bits) >> map->shift;
    }
    bits = REMAP_READ_32(p);
    return map->is_swapped ? bits << 24 | (bits & 0xFF00) << 8 | (bits >> 8 & 0xFF00) | bits >> 24
                           : bits;
}

REMAP_INLINE float remap_channel_value(const RemapChannel *map, int x, int y)
{
    const unsigned bits = remap_channel_bits(map, x, y);

    if (!map->is_float)
        return bits / map->divisor;
    return map->depth == 32 ? remap_float_from_bits(bits) : remap_from_half(bits);
}

/** Where an output pixel lies along one axis of a stretched map: at index + rest / unit. */
typedef struct RemapMapIndex {
    int index;
    int rest, unit;
    int step;           ///< what the next pixel adds to rest
} RemapMapIndex;

/** Find where pixel i, of a row or column of that size, lies in the map. */
REMAP_INLINE RemapMapIndex remap_find_index(int kind, int i, int map_size, int size)
{
    const int edges = kind == REMAP_KIND_ST, whole = edges || kind == REMAP_KIND_ST_GYROFLOW;
    RemapMapIndex p = { 0, 0, 1, 0 };
    long long distance;

    if (map_size == 1)
        return p;
    p.unit   = whole ? 2 * size : remap_max(size - 1, 1);
    p.step   = whole ? 2 * map_size : map_size - 1;
    distance = (long long)i * p.step + (edges ? map_size - size : 0);
    p.index  = remap_clip((int)(distance / p.unit), 0, map_size - 2);
    p.rest   = (int)(distance - (long long)p.index * p.unit);
    return p;
}

/** How far a value rises from p->index to p. Dividing last keeps whole numbers exact. */
REMAP_INLINE float remap_part_of_rise(float rise, const RemapMapIndex *p)
{
    return remap_mulf(rise, (float)p->rest) / (float)p->unit;
}

/** Interpolate from a at p->index to b at the next. A point without weight may be NaN. */
REMAP_INLINE float remap_blend(float a, float b, const RemapMapIndex *p)
{
    if (!p->rest || p->rest == p->unit)
        return p->rest ? b : a;
    return a + remap_part_of_rise(b - a, p);
}

/** A map's value stands for the coordinate value * factor + offset. */
typedef struct RemapValueScale {
    float factor, offset;
} RemapValueScale;

/**
 * Find the scale for x (0) or y (1), in a source of that size. A relative map also has the
 * output pixel's coordinate added.
 */
REMAP_INLINE RemapValueScale remap_find_value_scale(int kind, int c, int size)
{
    const int length = size - (kind == REMAP_KIND_ST_CENTERS);
    RemapValueScale scale = { 1, 0 };

    if (kind >= REMAP_KIND_ST) {
        /* An ST map starts at the bottom. */
        scale.factor = (float)(c ? -length : length);
        scale.offset = (float)(c * length) - (kind == REMAP_KIND_ST ? 0.5f : 0);
    }
    return scale;
}

REMAP_INLINE float remap_scale_value(float value, RemapValueScale scale)
{
    return remap_mulf(value, scale.factor) + scale.offset;
}

#endif /* AVFILTER_REMAP_PLAN_CHANNEL_H */
