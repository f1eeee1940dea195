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
 * Interpolate one plane of a source at a position.
 */

#ifndef AVFILTER_REMAP_CUDA_SAMPLE_CUH
#define AVFILTER_REMAP_CUDA_SAMPLE_CUH

#include "formats.cuh"
#include "params.h"

/** One plane of one layer. */
struct alignas(16) Source {
    const unsigned char *map;
    Address address;
    int pitch, w, h, border;
    unsigned fill;
    int widening;
    int depth, shift;
    unsigned unblended;
};

/** @param plane of a pass, which has that index */
REMAP_INLINE Source find_source(const RemapCUDAFrame &frame, int layer, int index,
                                const RemapCUDAPlane &plane)
{
    const RemapCUDASource &own = frame.layers[layer].planes[index];

    return { frame.layers[layer].map, own.address,
             own.pitch, own.size[0], own.size[1], frame.layers[layer].border,
             plane.fill, frame.widening, frame.depth, frame.shift, plane.unblended };
}

/**
 * A tap is a pixel of the source that has weight, as it has been loaded.
 *
 * @tparam P    one of Pixels
 * @tparam Taps in each direction
 */
template <typename P, int Taps>
struct Sampler {
    typedef typename P::Value Value;
    static const int Bits   = Taps > 1 ? REMAP_FRAC_BITS : 0;
    static const int Margin = (Taps - 1) / 2;   ///< taps before the one that a position lies in
    /** Where it has only one tap, a pixel is all source or all fill. */
    static const bool MayBlend = Taps > 1;

    /** What only the border needs is read from here, where it may be in shared memory. */
    const Source &source;
    const unsigned char *map;
    int pitch, depth, shift, widening;
    bool may_fill;      ///< if not, the source's edge is repeated in place of the fill color
    unsigned room[2];   ///< how many places there are for the first tap, with all in the source

    /* Positions are relative to a pixel. These are of its first tap. */
    int left, top;
    Address origin;

    /** What follows from P becomes a constant. */
    REMAP_METHOD explicit Sampler(const Source &s)
        : source(s), map(s.map), pitch(s.pitch),
          depth(P::Size == 1 ? 8 : s.depth),
          shift(P::Size == 1 ? 0 : s.shift),
          widening(P::Size == 1 && P::Samples < 4 ? s.widening : 0),
          may_fill(true) {}

    /** Call this before sample(). */
    REMAP_METHOD void find_room()
    {
        room[0] = remap_max(fresh(source.w) - Taps + 1, 0);
        room[1] = remap_max(fresh(source.h) - Taps + 1, 0);
    }

    REMAP_METHOD void set_origin(const int pixel[2])
    {
        left   = pixel[0] - Margin;
        top    = pixel[1] - Margin;
        origin = find_address(source.address, (unsigned)top * pitch + left, P::Step);
    }

    REMAP_METHOD unsigned get_sample(unsigned tap, int i) const
    {
        if (P::Samples == 1)
            return tap;
        return P::Size == 1 ? pick_bytes(tap, 0, 0x4440 + i) : tap >> 16 * i & 0xffff;
    }

    REMAP_METHOD Value get_fill() const
    {
        return unpack(source.fill);
    }

    REMAP_METHOD Value unpack(unsigned tap) const
    {
        Value value;

#pragma unroll
        for (int i = 0; i < Value::Pairs; i++) {
            const unsigned selector = i ? 0x4342 : 0x4140;
            const bool are_bytes    = P::Size == 1 && P::Samples > 1;

            value.pairs[i] = (are_bytes ? pick_bytes(tap, 0, selector) : tap) << widening;
        }
        return value;
    }

    /**
     * remap_lerp() or remap_wide_lerp(), for two bytes in each multiplication. One goes in the
     * lowest byte of a factor and one in the highest. The weights add up to 1 << 16, so that
     * each sum has three whole bytes of the long result.
     */
    REMAP_METHOD Value lerp_bytes(const unsigned taps[4], unsigned fx, unsigned fy) const
    {
        const unsigned gx = REMAP_FRAC_ONE - fx, down = 4 * fy, up = 4 * REMAP_FRAC_ONE - down;
        const unsigned weights[4]     = { gx * up, fx * up, gx * down, fx * down };
        const unsigned long long half = widening ? 0x80000080 : 0x8000008000;
        Value value;

#pragma unroll
        for (int i = 0; i < Value::Pairs; i++) {
            const unsigned selector = i ? 0x3442 : 0x1440;
            unsigned long long sums = half;

#pragma unroll
            for (int j = 0; j < 4; j++)
                sums = multiply_add(pick_bytes(taps[j], 0, selector), weights[j], sums);
            value.pairs[i] = pick_bytes(sums, widening ? 0x5421 : 0x6562);
        }
        return value;
    }

    /** remap_lerp() or remap_wide_lerp(), for any sample. */
    REMAP_METHOD unsigned lerp_sample(const unsigned taps[4], int i, unsigned fx, unsigned fy) const
    {
        const unsigned gx = REMAP_FRAC_ONE - fx, gy = REMAP_FRAC_ONE - fy;
        const int bits    = 2 * REMAP_FRAC_BITS - widening;
        unsigned rows[2];

#pragma unroll
        for (int j = 0; j < 2; j++)
            rows[j] = multiply_add(get_sample(taps[2 * j], i) >> shift, gx,
                                   (get_sample(taps[2 * j + 1], i) >> shift) * fx);
        return multiply_add(rows[0], gy, multiply_add(rows[1], fy, 1U << bits >> 1))
               >> bits << shift;
    }

    /** For one or two taps in each direction, which are given row by row. */
    REMAP_METHOD Value interpolate(const unsigned taps[4], const int pos[2]) const
    {
        const unsigned fx = pos[0] & (REMAP_FRAC_ONE - 1), fy = pos[1] & (REMAP_FRAC_ONE - 1);
        Value value;

        if (Taps == 1) {
            value = unpack(taps[0]);
        } else if (P::Size == 1 && P::Samples > 1) {
            value = lerp_bytes(taps, fx, fy);
        } else {
#pragma unroll
            for (int i = 0; i < P::Samples; i++)
                value.set(i, lerp_sample(taps, i, fx, fy));
        }
        return value;
    }

    /** For more taps: add those of one row to the sums. */
    REMAP_METHOD void weigh_row(int sums[P::Samples], const unsigned taps[Taps],
                                const Packed<short, Taps> &across, int weight) const
    {
#pragma unroll
        for (int i = 0; i < P::Samples; i++) {
            int row = 0;

#pragma unroll
            for (int j = 0; j < Taps; j++) {
                const unsigned sample = get_sample(taps[j], i);

                row += across.at[j] * (int)(P::Size == 1 ? sample
                                                         : sample >> shift & ((1 << depth) - 1));
            }
            sums[i] += weight * remap_round_row(row, depth);
        }
    }

    REMAP_METHOD Value round_sums(const int sums[P::Samples]) const
    {
        Value value;

#pragma unroll
        for (int i = 0; i < P::Samples; i++)
            value.set(i, widening ? remap_round_wide(sums[i])
                                  : remap_round_sample(sums[i], depth) << shift);
        return value;
    }

    REMAP_METHOD Packed<short, Taps> load_weights(int position) const
    {
        return *(const Packed<short, Taps> *)remap_weights(map, position);
    }

    /** Load the taps of a row, from the I-th on. */
    template <int I = 0>
    REMAP_METHOD void load_row(unsigned *taps, Address row) const
    {
        taps[I] = P::template load_pixel<I * P::Step>(row);
        if (I + 1 < Taps)
            load_row<(I + 1) % Taps>(taps, row);
    }

    REMAP_METHOD Address find_taps(const int pos[2]) const
    {
        const unsigned x = pos[0] >> Bits, y = pos[1] >> Bits;

        return find_address(origin, y * pitch + x, P::Step);
    }

    /** For one or two taps in each direction, which all lie in the source. */
    REMAP_METHOD void load_inside(unsigned taps[4], const int pos[2]) const
    {
        const Address first = find_taps(pos);

        load_row(taps, first);
        if (Taps == 2)
            load_row(taps + 2, find_address(first, pitch, P::Step));
    }

    REMAP_METHOD unsigned load_tap(int x, int y) const
    {
        return P::template load_pixel<0>(find_address(source.address, y * pitch + x, P::Step));
    }

    /** Find the bits of a tap that are not filled. A pixel with no tap in the source has none. */
    REMAP_METHOD unsigned find_unblended(const int pos[2]) const
    {
        if (!MayBlend || !source.unblended)
            return 0;

        const unsigned right  = left + (pos[0] >> Bits) + Taps - 1;
        const unsigned bottom = top  + (pos[1] >> Bits) + Taps - 1;

        return right  < (unsigned)source.w + Taps - 1 &&
               bottom < (unsigned)source.h + Taps - 1 ? source.unblended : 0;
    }

    /**
     * Load Rows rows of taps from (x, y) on, where the border is the fill color or is clamped.
     *
     * @param kept from find_unblended()
     */
    template <int Rows>
    REMAP_METHOD void load_clamped(unsigned *taps, int x, int y, bool fills, unsigned kept) const
    {
        const int w = fresh(source.w), h = fresh(source.h);

#pragma unroll
        for (int i = 0; i < Rows * Taps; i++) {
            const int column = remap_min(remap_max(x + i % Taps, 0), w - 1);
            const int row    = remap_min(remap_max(y + i / Taps, 0), h - 1);

            taps[i] = load_tap(column, row);
            if (fills && (column != x + i % Taps || row != y + i / Taps))
                taps[i] = (taps[i] & kept) | (source.fill & ~kept);
        }
    }

    /** The same for any other border. A loop keeps this code small, as it is seldom run. */
    template <int Rows>
    REMAP_METHOD void load_folded(unsigned *taps, int x, int y) const
    {
#pragma unroll 1
        for (int i = Rows * Taps - 1; i >= 0; i--) {
            remap_forget_loads();

            const int kind = fresh(source.border), w = fresh(source.w), h = fresh(source.h);
            const int unfolded = y + (unsigned)i / Taps;
            const int row      = remap_repeat(unfolded, h, remap_axis_border(kind, 1));
            const int folded   = remap_repeat(x + (unsigned)i % Taps, w,
                                              remap_axis_border(kind, 0));
            const int column   = remap_cross_pole(folded, unfolded, w, h, kind);

#pragma unroll
            for (int j = Rows * Taps - 1; j > 0; j--)
                taps[j] = taps[j - 1];
            taps[0] = load_tap(column, row);
        }
    }

    template <int Rows>
    REMAP_METHOD void load_outside(unsigned *taps, int x, int y, const int pos[2]) const
    {
        remap_forget_loads();

        const bool fills = may_fill &&
                           (pos[0] == REMAP_OUTSIDE || source.border == REMAP_BORDER_FILL);

        if (fills || source.border <= REMAP_BORDER_CLAMP)
            load_clamped<Rows>(taps, x, y, fills, fills ? find_unblended(pos) : 0);
        else
            load_folded<Rows>(taps, x, y);
    }

    REMAP_METHOD Value sample_narrow(const int pos[2], int x, int y, bool is_inside) const
    {
        unsigned taps[Taps > 4 ? Taps : 4] = { 0 };

        if (is_inside)
            load_inside(taps, pos);
        else
            load_outside<(Taps == 2 ? 2 : 1)>(taps, x, y, pos);
        return interpolate(taps, pos);
    }

    /** @tparam Rows that are weighed in one turn of the loop */
    template <int Rows>
    REMAP_METHOD Value sample_wide(const int pos[2], int x, int y, bool is_inside) const
    {
        const short *down    = remap_weights(map, pos[1]);
        int sums[P::Samples] = { 0 };

#pragma unroll Rows
        for (int j = 0; j < Taps; j++) {
            unsigned taps[Taps] = { 0 };

            if (is_inside)
                load_row(taps, find_address(find_taps(pos), j * pitch, P::Step));
            else
                load_outside<1>(taps, fresh(x), y + j, pos);
            weigh_row(sums, taps, load_weights(pos[0]), down[j]);
        }
        return round_sums(sums);
    }

    /** All taps must lie in the source. */
    REMAP_METHOD Value sample_inside(const int pos[2]) const
    {
        /* All the taps of Lanczos would not fit in registers. */
        return Taps <= 2 ? sample_narrow(pos, 0, 0, true)
                         : sample_wide<(Taps > 4 ? 1 : Taps)>(pos, 0, 0, true);
    }

    REMAP_METHOD Value sample(const int pos[2]) const
    {
        const int x = left + (pos[0] >> Bits), y = top + (pos[1] >> Bits);
        const bool is_inside = (unsigned)x < room[0] && (unsigned)y < room[1];

        return Taps <= 2 ? sample_narrow(pos, x, y, is_inside)
                         : sample_wide<1>(pos, x, y, is_inside);
    }
};

#endif /* AVFILTER_REMAP_CUDA_SAMPLE_CUH */
