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
 * The compiled map and the arithmetic on it, for both C and CUDA.
 *
 * A plane's map is cut into tiles. A tile describes the source position of its
 * samples by a quadratic polynomial, which is all that a lens needs, and stores
 * something per sample only where that is not accurate enough.
 *
 * Everything is integer arithmetic, so that all implementations agree.
 */

#ifndef AVFILTER_REMAP_PLAN_TILE_H
#define AVFILTER_REMAP_PLAN_TILE_H

#include "portable.h"

#define REMAP_TILE_W 32
#define REMAP_TILE_H 16

/** Fractional bits of a position for linear interpolation. Nearest has none. */
#define REMAP_FRAC_BITS 7
#define REMAP_FRAC_ONE  (1 << REMAP_FRAC_BITS)

/** Fractional bits of the polynomial. */
#define REMAP_POLY_BITS 20

/** A position that is outside the source at either precision. */
#define REMAP_OUTSIDE       (-(1 << 28))
/** The horizontal correction that stands for REMAP_OUTSIDE. */
#define REMAP_DELTA_OUTSIDE (-128)

/**
 * Fractional bits of the weights for cubic and Lanczos interpolation. With samples
 * of 16 bits, the largest sum is 98.5% of INT_MAX.
 */
#define REMAP_WEIGHT_BITS 14
/** Those weights, a row of this many for each fraction, start the compiled map. */
#define REMAP_MAX_TAPS    8

enum RemapBorder {
    REMAP_BORDER_FILL,
    REMAP_BORDER_CLAMP,     ///< aaa|abc|ccc
    REMAP_BORDER_REFLECT,   ///< cba|abc|cba
    REMAP_BORDER_MIRROR,    ///< bcb|abc|bab
    REMAP_BORDER_WRAP,      ///< abc|abc|abc
    REMAP_BORDER_RING,      ///< x wraps, and y is clamped
    REMAP_BORDER_SPHERE,    ///< x wraps, and y goes over the pole and down the other side
};

enum RemapTileType {
    REMAP_TILE_FILL,    ///< no sample comes from the source
    REMAP_TILE_SMOOTH,  ///< the polynomial alone
    REMAP_TILE_DELTA,   ///< the polynomial, corrected by two signed bytes a sample
    REMAP_TILE_RAW,     ///< two ints a sample; origin and polynomial are zero
};

/** The terms of a tile's polynomial: 1, x, y, x*x, x*y and y*y. */
enum RemapTerm { REMAP_1, REMAP_X, REMAP_Y, REMAP_XX, REMAP_XY, REMAP_YY, REMAP_NB_TERMS };

typedef struct RemapTile {
    /** The source pixel that positions are relative to. */
    int origin[2];
    /** For x and y: the coefficient of each term, modulo 2^32. */
    unsigned poly[2][REMAP_NB_TERMS];
    /** Where the data of its REMAP_TILE_W * REMAP_TILE_H samples is, in bytes. */
    unsigned offset;
    unsigned short type;
    /** Every tap of every sample lies in the source. */
    unsigned short inside;
} RemapTile;

/** The most data that a tile can have. */
#define REMAP_TILE_MAX_DATA (REMAP_TILE_W * REMAP_TILE_H * 2 * sizeof(int))

/** The size of a tile's data. */
REMAP_INLINE int remap_data_size(int type)
{
    return type == REMAP_TILE_RAW   ? REMAP_TILE_MAX_DATA :
           type == REMAP_TILE_DELTA ? REMAP_TILE_W * REMAP_TILE_H * 2 : 0;
}

/** Only this much of a source can be addressed, in each direction. */
#define REMAP_MAX_SIZE (1 << 18)

#define REMAP_MAX_LOG2_CHROMA 2

/** All that a compiled map depends on, besides its source. */
typedef struct RemapGeometry {
    int src_size[2];
    int log2_chroma[2];     ///< of the source; up to REMAP_MAX_LOG2_CHROMA each
    int log2_change[2];     ///< what the output's exceeds that by
    int chroma_location;    ///< enum AVChromaLocation
    int source_location;    ///< the source's, if it has another; or else unspecified
    int bits;               ///< 0 for nearest sampling, or REMAP_FRAC_BITS
    int margin;             ///< taps on each side of bilinear's: 1 for cubic, 3 for Lanczos
    int border;             ///< enum RemapBorder
    int overhang;           ///< a clamped position may stay this many more pixels beyond the source
} RemapGeometry;

/** The output's subsampling along x (0) or y (1). */
REMAP_INLINE int remap_out_log2(const RemapGeometry *g, int c)
{
    return g->log2_chroma[c] + g->log2_change[c];
}

/** Whether chroma needs a grid of its own, because the source or the output subsamples it. */
REMAP_INLINE int remap_has_chroma_grid(const RemapGeometry *g)
{
    return g->log2_chroma[0] || g->log2_chroma[1] || g->log2_change[0] || g->log2_change[1];
}

/** The tiles of the planes of one size. */
typedef struct RemapGrid {
    int w, h;               ///< of the output
    int src_w, src_h;
    int tiles_x, tiles_y;
    int first_tile;         ///< its index in RemapMap.data
} RemapGrid;

/**
 * Evaluate a polynomial at (x, y) within the tile.
 *
 * @param bits fractional bits of the result
 */
REMAP_INLINE int remap_poly(const unsigned c[REMAP_NB_TERMS], unsigned x, unsigned y, int bits)
{
    const unsigned row   = (c[REMAP_YY] * y + c[REMAP_Y]) * y + c[REMAP_1];
    const unsigned slope =  c[REMAP_XY] * y + c[REMAP_X];

    return (int)((c[REMAP_XX] * x + slope) * x + row) >> (REMAP_POLY_BITS - bits);
}

/** Its slope at (x, y), along x (0) or y (1), with REMAP_POLY_BITS. */
REMAP_INLINE int remap_poly_slope(const unsigned c[REMAP_NB_TERMS], int axis,
                                  unsigned x, unsigned y)
{
    return axis ? c[REMAP_Y] + c[REMAP_XY] * x + 2 * c[REMAP_YY] * y
                : c[REMAP_X] + c[REMAP_XY] * y + 2 * c[REMAP_XX] * x;
}

/**
 * Get the position of the sample (x, y) of a tile, relative to its origin.
 *
 * @param map start of the compiled map
 */
REMAP_INLINE void remap_position(int pos[2], const RemapTile *tile, int type,
                                 const unsigned char *map, int x, int y, int bits)
{
    const int index = 2 * (y * REMAP_TILE_W + x);

    if (type == REMAP_TILE_RAW) {
        const int *raw = (const int *)(map + tile->offset) + index;

        pos[0] = raw[0];
        pos[1] = raw[1];
        return;
    }

    pos[0] = remap_poly(tile->poly[0], x, y, bits);
    pos[1] = remap_poly(tile->poly[1], x, y, bits);
    if (type == REMAP_TILE_DELTA) {
        const signed char *delta = (const signed char *)(map + tile->offset) + index;

        pos[0]  = delta[0] == REMAP_DELTA_OUTSIDE ? REMAP_OUTSIDE : pos[0] + delta[0];
        pos[1] += delta[1];
    }
}

/**
 * Interpolate between four samples of up to 16 bits.
 *
 * @param x,y   the position; only its fraction is used
 * @param shift number of unused low bits in a sample, which come out as zero
 */
REMAP_INLINE unsigned remap_lerp(unsigned top_left, unsigned top_right,
                                 unsigned bottom_left, unsigned bottom_right,
                                 int x, int y, int shift)
{
    const unsigned fx = x & (REMAP_FRAC_ONE - 1), gx = REMAP_FRAC_ONE - fx;
    const unsigned fy = y & (REMAP_FRAC_ONE - 1), gy = REMAP_FRAC_ONE - fy;
    const unsigned top    = (top_left    >> shift) * gx + (top_right    >> shift) * fx;
    const unsigned bottom = (bottom_left >> shift) * gx + (bottom_right >> shift) * fx;

    return (top * gy + bottom * fy + REMAP_FRAC_ONE * REMAP_FRAC_ONE / 2)
           >> 2 * REMAP_FRAC_BITS << shift;
}

/** What a border does along x (0) or y (1), apart from remap_cross_pole(). */
REMAP_INLINE int remap_axis_border(int border, int c)
{
    if (border < REMAP_BORDER_RING)
        return border;
    if (!c)
        return REMAP_BORDER_WRAP;
    return border == REMAP_BORDER_RING ? REMAP_BORDER_CLAMP : REMAP_BORDER_REFLECT;
}

/**
 * Move a column to the other side of a sphere, if its row lies beyond a pole.
 *
 * @param column after remap_fold()
 * @param row    before it
 */
REMAP_INLINE int remap_cross_pole(int column, int row, int w, int h, int border)
{
    if (border != REMAP_BORDER_SPHERE || (unsigned)row < (unsigned)h)
        return column;
    return column < w / 2 ? column + (w + 1) / 2 : column - w / 2;
}

/** remap_fold() for a border that is not the fill color. */
REMAP_INLINE int remap_repeat(int i, int size, int border)
{
    while ((unsigned)i >= (unsigned)size) {
        const int mirror = border == REMAP_BORDER_MIRROR, end = i < 0 ? 0 : size - 1;
        const int inward = i < 0 ? 1 : -1;
        const int other  = border == REMAP_BORDER_WRAP ? i + inward * size
                                                       : 2 * end - i - (mirror ? 0 : inward);

        i = border == REMAP_BORDER_CLAMP || size == 1 ? end : other;
    }
    return i;
}

/**
 * Find the row or column that a tap reads, or return -1 for the fill color. The
 * compiler keeps positions close to the source, so this seldom loops.
 *
 * @param border from remap_axis_border()
 */
REMAP_INLINE int remap_fold(int i, int size, int border)
{
    if ((unsigned)i < (unsigned)size)
        return i;
    return border == REMAP_BORDER_FILL ? -1 : remap_repeat(i, size, border);
}

REMAP_INLINE const short *remap_weights(const unsigned char *map, int position)
{
    return (const short *)map + (position & (REMAP_FRAC_ONE - 1)) * REMAP_MAX_TAPS;
}

/** Round a row's weighted sum, to 14 bits unless the samples have more. */
REMAP_INLINE int remap_round_row(int sum, int depth)
{
    const int shift = remap_min(depth, REMAP_WEIGHT_BITS);

    return (sum + (1 << shift >> 1)) >> shift;
}

/** Turn the weighted sum of such rows into a sample. */
REMAP_INLINE unsigned remap_round_sample(int sum, int depth)
{
    const int shift = 2 * REMAP_WEIGHT_BITS - remap_min(depth, REMAP_WEIGHT_BITS);
    const int value = (sum + (1 << shift >> 1)) >> shift, max = (1 << depth) - 1;

    return value < 0 ? 0 : value > max ? max : value;
}

#endif /* AVFILTER_REMAP_PLAN_TILE_H */
