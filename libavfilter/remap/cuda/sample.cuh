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
 * A kernel's second step: interpolate the source at a position.
 */

#ifndef AVFILTER_REMAP_CUDA_SAMPLE_CUH
#define AVFILTER_REMAP_CUDA_SAMPLE_CUH

#include "image.cuh"

#if defined(__clang__) && defined(__CUDA__)
#define __byte_perm __nvvm_prmt
#endif

/**
 * How a plane's pixels are stored.
 *
 * @tparam PixelType  an unsigned type that holds one pixel
 * @tparam SampleType and one that holds one of its samples
 */
template <typename PixelType, typename SampleType>
struct Layout {
    typedef PixelType Pixel;
    static const int Size    = 8 * sizeof(SampleType);
    static const int Samples = sizeof(PixelType) / sizeof(SampleType);
    /** How many of a sample's lowest bits are unused, or -1 if the grid says. */
    static const int Shift = Size == 8 ? 0 : -1;
    /** Its bytes are widened when they are interpolated; see convert.h. */
    static const bool Widens = false;
    /** There may be other bytes between a source's pixels, as in packed 4:2:2. */
    static const bool Spaced = false;
};

typedef Layout<unsigned char,  unsigned char>  OneByte;
typedef Layout<unsigned short, unsigned char>  TwoBytes;
typedef Layout<unsigned,       unsigned char>  FourBytes;
typedef Layout<unsigned short, unsigned short> OneWord;
typedef Layout<unsigned,       unsigned short> TwoWords;

struct P010Luma        : OneWord  { static const int Shift = 6; };
struct P010Chroma      : TwoWords { static const int Shift = 6; };
struct OneSpacedByte   : OneByte  { static const bool Spaced = true; };
struct OneWidenedByte  : OneByte  { static const bool Widens = true, Spaced = true; };
struct TwoWidenedBytes : TwoBytes { static const bool Widens = true; };

/** Run F(Layout) for the pixels of a grid's first plane. */
#define FOR_LAYOUT(grid, F) do {                                        \
    if ((grid).planes[0].dst.step == 1)                                 \
        F(OneSpacedByte);                                               \
    else if ((grid).planes[0].dst.step == 2 && (grid).depth == 8)       \
        F(TwoBytes);                                                    \
    else if ((grid).planes[0].dst.step == 2)                            \
        F(OneWord);                                                     \
    else if ((grid).depth == 8)                                         \
        F(FourBytes);                                                   \
    else                                                                \
        F(TwoWords);                                                    \
} while (0)

/** How many source pixels a method weighs, in each direction. */
enum { NEAR_TAPS = 1, LINEAR_TAPS = 2, CUBIC_TAPS = 4, LANCZOS_TAPS = 8 };

/** @tparam Taps one of those */
template <typename Layout, int Taps>
struct Sampler {
    typedef typename Layout::Pixel Pixel;
    static const int Size = Layout::Size, Shift = Layout::Shift, Samples = Layout::Samples;

    /** remap_lerp() on the bytes of a and b, and on those of c and d below them. */
    REMAP_INLINE unsigned lerp_bytes(unsigned a, unsigned b, unsigned c, unsigned d, const int pos[2])
    {
        /* Doubled weights leave each result in a byte of its own. */
        const unsigned fx = 2 * pos[0] & 254, gx = 256 - fx;
        const unsigned fy = 2 * pos[1] & 254, gy = 256 - fy;
        unsigned pairs[2] = { 0 };

#pragma unroll
        for (int i = 0; i < Samples / 2; i++) {
            /*
             * Two samples share each horizontal multiplication. Each hex digit of a
             * selector picks a byte of the result: 0 to 3 from the first operand, 4 to 7
             * from the second. So this spreads two bytes out to 16 bits each.
             */
            const unsigned spread = i ? 0x4342 : 0x4140;
            const unsigned top    = __byte_perm(a, 0, spread) * gx + __byte_perm(b, 0, spread) * fx;
            const unsigned bottom = __byte_perm(c, 0, spread) * gx + __byte_perm(d, 0, spread) * fx;
            const unsigned first  = (top & 0xffff) * gy + 0x8000 + (bottom & 0xffff) * fy;
            const unsigned second = (top >> 16)    * gy + 0x8000 + (bottom >> 16)    * fy;

            pairs[i] = __byte_perm(first, second, 0x3362);
        }
        return Samples == 2 ? pairs[0] : __byte_perm(pairs[0], pairs[1], 0x5410);
    }

    REMAP_INLINE unsigned lerp_each(const RemapCUDAGrid &grid, unsigned a, unsigned b, unsigned c,
                                    unsigned d, const int pos[2])
    {
        const unsigned mask = (1 << Size) - 1;
        unsigned pixel = 0;

#pragma unroll
        for (int i = 0; i < Samples * Size; i += Size)
            pixel |= remap_lerp(a >> i & mask, b >> i & mask, c >> i & mask, d >> i & mask,
                                pos[0], pos[1], Shift < 0 ? grid.shift : Shift) << i;
        return pixel;
    }

    REMAP_INLINE unsigned lerp(const RemapCUDAGrid &grid, unsigned a, unsigned b, unsigned c,
                               unsigned d, const int pos[2])
    {
        if (Layout::Widens)
            return remap_wide_lerp(a & 255, b & 255, c & 255, d & 255, pos[0], pos[1]) |
                   (Samples > 1 ? remap_wide_lerp(a >> 8, b >> 8, c >> 8, d >> 8, pos[0], pos[1]) << 16 : 0);
        return Size == 8 && Samples > 1 ? lerp_bytes(a, b, c, d, pos) : lerp_each(grid, a, b, c, d, pos);
    }

    /** The sums for cubic and Lanczos interpolation. */
    struct Filter {
        int depth, shift, row[Samples], sum[Samples];

        __inline__ __device__ explicit Filter(const RemapCUDAGrid &grid)
            : depth(Size == 8 ? 8 : grid.depth), shift(Size == 8 ? 0 : grid.shift), row(), sum() {}

        __inline__ __device__ void add_tap(unsigned pixel, int weight)
        {
#pragma unroll
            for (int c = 0; c < Samples; c++)
                row[c] += weight * (int)(Size == 8 && Samples > 1 ? __byte_perm(pixel, 0, 0x4440 + c) :
                                         pixel >> (c * Size + shift) & ((1 << depth) - 1));
        }

        __inline__ __device__ void end_row(int weight)
        {
#pragma unroll
            for (int c = 0; c < Samples; c++) {
                sum[c] += weight * remap_round_row(row[c], depth);
                row[c]  = 0;
            }
        }

        __inline__ __device__ unsigned result() const
        {
            unsigned pixel = 0;

#pragma unroll
            for (int c = 0; c < Samples; c++)
                pixel |= Layout::Widens ? remap_round_wide(sum[c]) << 16 * (c & 1) :
                                          remap_round_sample(sum[c], depth) << (c * Size + shift);
            return pixel;
        }
    };

    /** Get the pixel that lies i to the right of another. */
    REMAP_INLINE unsigned beside(const RemapCUDAPlane &plane, const Pixel *pixel, int i)
    {
        return Layout::Spaced ? pixel[i * plane.src.step] : pixel[i];
    }

    /** @param index of the top left tap */
    REMAP_INLINE unsigned sample_inside(const RemapCUDAGrid &grid, const RemapCUDAPlane &plane,
                                        const unsigned char *map, unsigned index, const int pos[2])
    {
        const Pixel *top = address<Pixel>(plane.src, index);

        if (Taps == 1)
            return top[0];
        if (Taps == 2) {
            const Pixel *bottom = address<Pixel>(plane.src, index + plane.src.pitch);

            return lerp(grid, top[0], beside(plane, top, 1), bottom[0], beside(plane, bottom, 1), pos);
        }

        const Packed<short, Taps> across = *(const Packed<short, Taps> *)remap_weights(map, pos[0]);
        const Packed<short, Taps> down   = *(const Packed<short, Taps> *)remap_weights(map, pos[1]);
        Filter filter(grid);

#pragma unroll
        for (int j = 0; j < Taps; j++) {
            const Pixel *row = address<Pixel>(plane.src, index + j * plane.src.pitch);

#pragma unroll
            for (int i = 0; i < Taps; i++)
                filter.add_tap(beside(plane, row, i), across.at[i]);
            filter.end_row(down.at[j]);
        }
        return filter.result();
    }

    /** @param x,y negative for the fill color */
    REMAP_INLINE unsigned tap(const RemapCUDAPlane &plane, int x, int y)
    {
        /* Loading regardless, from a safe place, takes no branch. */
        const bool inside    = (x | y) >= 0;
        const unsigned pixel = *address<Pixel>(plane.src, inside ? index_of(plane.src, x, y) : 0);
        const unsigned fill  = plane.fill;

        return inside ? pixel : fill;
    }

    REMAP_INLINE unsigned sample_anywhere(const RemapCUDAGrid &grid, const RemapCUDAPlane &plane,
                                          const unsigned char *map, int left, int top, const int pos[2])
    {
        const int border = pos[0] == REMAP_OUTSIDE ? REMAP_BORDER_FILL : grid.border;
        const int across = remap_axis_border(border, 0), down = remap_axis_border(border, 1);
        const auto column = [&](int x, int j) { return remap_cross_pole(x, top + j, grid.src_w, grid.src_h, border); };
        int xs[Taps];

#pragma unroll
        for (int i = 0; i < Taps; i++)
            xs[i] = remap_fold(left + i, grid.src_w, across);

        if (Taps <= 2) {
            const int y0 = remap_fold(top, grid.src_h, down), x1 = xs[Taps - 1];
            const int y1 = remap_fold(top + Taps - 1, grid.src_h, down);

            return Taps == 1 ? tap(plane, column(xs[0], 0), y0) :
                   lerp(grid, tap(plane, column(xs[0], 0), y0), tap(plane, column(x1, 0), y0),
                              tap(plane, column(xs[0], 1), y1), tap(plane, column(x1, 1), y1), pos);
        }

        Filter filter(grid);

#pragma unroll 1
        for (int j = 0; j < Taps; j++) {
            const int y = remap_fold(top + j, grid.src_h, down);

#pragma unroll
            for (int i = 0; i < Taps; i++)
                filter.add_tap(tap(plane, column(xs[i], j), y), remap_weights(map, pos[0])[i]);
            filter.end_row(remap_weights(map, pos[1])[j]);
        }
        return filter.result();
    }

    /** @param pos relative to the source pixel at origin */
    REMAP_INLINE unsigned sample(const RemapCUDAGrid &grid, const RemapCUDAPlane &plane,
                                 const unsigned char *map, const int origin[2], const int pos[2])
    {
        const int bits = Taps > 1 ? REMAP_FRAC_BITS : 0;
        const int left = origin[0] + (pos[0] >> bits) - (Taps - 1) / 2;
        const int top  = origin[1] + (pos[1] >> bits) - (Taps - 1) / 2;
        const bool inside = (left | top) >= 0 && left + Taps <= grid.src_w && top + Taps <= grid.src_h;

        return inside ? sample_inside(grid, plane, map, index_of(plane.src, left, top), pos)
                      : sample_anywhere(grid, plane, map, left, top, pos);
    }
};

#endif /* AVFILTER_REMAP_CUDA_SAMPLE_CUH */
