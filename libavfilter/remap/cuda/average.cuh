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
 * Average one plane of a tile that shrinks, with all threads of a block.
 *
 * Band by band, each thread weighs the subsamples down a column of the lattice, and leaves the
 * sums in shared memory. Then each thread weighs those across, for the pixels of its own run.
 */

#ifndef AVFILTER_REMAP_CUDA_AVERAGE_CUH
#define AVFILTER_REMAP_CUDA_AVERAGE_CUH

#include "prepare.cuh"

/** The weighted sum of all of a pixel's subsamples, for each of its samples. */
template <typename P>
struct PixelSum {
    typedef typename ColumnSum<P>::Sample Weight;

    unsigned sums[P::Samples];
    int shift;

    REMAP_METHOD explicit PixelSum(const Source &source) : shift(P::Size == 1 ? 0 : source.shift)
    {
#pragma unroll
        for (int i = 0; i < P::Samples; i++)
            sums[i] = 1U << (2 * REMAP_SPAN_BITS - 1) << shift;
    }

    REMAP_METHOD void add(const typename ColumnSum<P>::Stored &stored, Weight weight)
    {
        const auto column = load_whole(stored);

#pragma unroll
        for (int i = 0; i < P::Samples; i++)
            sums[i] = multiply_add(column.at[i], weight, sums[i]);
    }

    /** As remap_round_average(). */
    REMAP_METHOD typename P::Value round() const
    {
        const unsigned mask = (0xffffU >> shift << shift) * 0x10001;
        typename P::Value value;

#pragma unroll
        for (int i = 0; i < P::Value::Pairs; i++) {
            const unsigned second = P::Samples > 1 ? sums[(2 * i + 1) % P::Samples] : 0;

            value.pairs[i] = pick_bytes(sums[2 * i], second, 0x7632) & mask;
        }
        return value;
    }
};

/** Where a pixel lies that may be at a seam or at the source's edge, and what follows from that. */
struct UnusualPixel {
    bool is_fill, is_lone;
    int lost[2];        ///< as from remap_find_coverage()
    RemapPiece lone;
};

/** The part of the work that depends on how pixels are stored. */
template <typename F, typename P, int Taps>
struct Averager {
    typedef typename P::Value Value;
    typedef typename ColumnSum<P>::Stored Sum;

    Averaging<F> &shared;

    /** Subsamples are not widened, and repeat the source's edge in place of the fill color. */
    REMAP_METHOD Sampler<P, Taps> find_sampler() const
    {
        Sampler<P, Taps> sampler(shared.source);

        sampler.widening = 0;
        sampler.may_fill = false;
        return sampler;
    }

    /** Store the column sums of count pixels, from column x and row y of a band on. */
    REMAP_METHOD void weigh_down(const FittedPiece &piece, int first, int x, int y, int count) const
    {
        const int density = shared.footprint.density[1], span = 2 * shared.footprint.radius[1] + 1;
        Sampler<P, Taps> source = find_sampler();
        Sum *sums               = (Sum *)shared.sums + (y * piece.width + x);

        source.set_origin(piece.origin);
        if (piece.is_inside) {
            LatticeColumn<P, Taps, true>(source, piece, x, (first + y) * density)
                .weigh(sums, piece.width, count, shared.down, density, span);
        } else {
            source.find_room();
            LatticeColumn<P, Taps, false>(source, piece, x, (first + y) * density)
                .weigh(sums, piece.width, count, shared.down, density, span);
        }
    }

    /**
     * @tparam Span how many sums a pixel has, or 0 if the footprint says
     * @param  sums from its first on
     */
    template <int Span>
    REMAP_METHOD Value weigh_across(const Sum *sums, const unsigned short *weights) const
    {
        const unsigned short *end = weights + 2 * shared.footprint.radius[0] + 1;
        PixelSum<P> total(shared.source);

#pragma unroll
        for (int i = 0; i < Span; i++)
            total.add(sums[i], weights[i]);
#pragma unroll 1
        while (!Span) {
            total.add(*sums++, *weights++);
            if (weights == end)
                break;
        }
        return total.round();
    }

    /** Average a pixel that is a piece by itself, with this thread alone. */
    REMAP_METHOD Value average_lone(const RemapPiece &piece) const
    {
        const RemapFootprint &f = shared.footprint;
        PixelSum<P> total(shared.source);

#pragma unroll 1
        for (int u = 0, v = 0; v <= 2 * f.radius[1]; ) {
            const int pos[2] = { remap_poly(piece.poly[0], fresh(u), fresh(v), REMAP_FRAC_BITS),
                                 remap_poly(piece.poly[1], fresh(u), fresh(v), REMAP_FRAC_BITS) };
            Sampler<P, Taps> source = find_sampler();

            source.set_origin(piece.origin);
            source.find_room();

            const Value value = source.sample(pos);

            remap_forget_loads();
#pragma unroll
            for (int i = 0; i < P::Samples; i++)
                total.sums[i] += value.get(i) * (shared.across[u] * shared.down[v].own);
            u  = u < 2 * f.radius[0] ? u + 1 : 0;
            v += !u;
        }
        return total.round();
    }

    /** The same in as many passes as its footprint calls for. */
    REMAP_METHOD Value average_passes(RemapPiece piece) const
    {
        unsigned sums[P::Samples] = { 0 };
        int pass = 0;
        bool is_last;
        Value value;

#pragma unroll 1
        do {
            is_last = true;
            if (remap_is_vast(&shared.footprint)) {
                int passes[2];

                remap_count_passes(passes, &piece, &shared.footprint);
                remap_start_pass(&piece, passes, pass);
                is_last = pass + 1 == passes[0] * passes[1];
            }
            value = average_lone(piece);
            remap_forget_loads();
#pragma unroll
            for (int i = 0; i < P::Samples; i++)
                sums[i] += value.get(i);
            pass++;
        } while (!is_last);

#pragma unroll
        for (int i = 0; i < P::Samples; i++)
            if (pass > 1)
                value.set(i, remap_round_passes(sums[i], pass, find_sampler().shift));
        return value;
    }

    REMAP_METHOD Value widen(Value value, int bits) const
    {
#pragma unroll
        for (int i = 0; i < Value::Pairs; i++)
            value.pairs[i] <<= bits;
        return value;
    }

    /** @param index of the pixel's first column sum */
    REMAP_METHOD void finish_unusual(Staging<F> &staging, int x, int y, int index,
                                     const UnusualPixel &odd) const
    {
        Value value = {};

        if (!odd.is_fill)
            value = odd.is_lone ? average_passes(odd.lone)
                                : weigh_across<0>((const Sum *)shared.sums + index, shared.across);
        if (odd.is_fill || odd.lost[0] || odd.lost[1]) {
            const Sampler<P, Taps> source = find_sampler();
            const Value fill = source.get_fill(), own = value;

#pragma unroll
            for (int i = 0; i < P::Samples; i++) {
                const bool is_kept   = source.get_sample(shared.source.unblended, i);
                const unsigned other = is_kept ? own.get(i) : fill.get(i);

                value.set(i, remap_lerp(own.get(i), other, other, other,
                                        odd.lost[0], odd.lost[1], source.shift));
            }
            value = odd.is_fill ? fill : value;
        }
        staging.template start<P>(shared.place, Run{ x, y, 1 })
            .put(widen(value, Sampler<P, Taps>(shared.source).widening));
    }

    /** Take the pixel (x, y) of the tile from a miniature. */
    REMAP_METHOD void finish_reduced(Staging<F> &staging, int x, int y) const
    {
        int pos[2];
        const Value value = remap_look_up(pos, &shared.view, x, y)
                          ? Reducer<P, Taps>{ shared.source, shared.reduction }.average(pos)
                          : find_sampler().get_fill();

        staging.template start<P>(shared.place, Run{ x, y, 1 })
            .put(widen(value, Sampler<P, Taps>(shared.source).widening));
    }

    template <int Span>
    REMAP_METHOD void finish_span(Staging<F> &staging, const Run &run, int index, int width) const
    {
        const int widening = Sampler<P, Taps>(shared.source).widening;
        const Sum *sums    = (const Sum *)shared.sums + index;
        auto output        = staging.template start<P>(shared.place, run);
        unsigned short weights[Span ? Span : 1];

#pragma unroll
        for (int i = 0; i < Span; i++)
            weights[i] = shared.across[i];
#pragma unroll 1
        for (int left = run.count; left; left--, sums += width)
            output.put(widen(weigh_across<Span>(sums, Span ? weights : shared.across), widening));
    }

    /**
     * Finish a run that has no unusual pixels. The commonest spans have loops of their own.
     *
     * @param index of its first column sum
     * @param width of the lattice
     */
    REMAP_METHOD void finish_simple(Staging<F> &staging, const Run &run, int index, int width) const
    {
        if (shared.footprint.radius[0] == 1)
            finish_span<3>(staging, run, index, width);
        else if (!shared.footprint.radius[0])
            finish_span<1>(staging, run, index, width);
        else
            finish_span<0>(staging, run, index, width);
    }
};

/** Call a method of the Averager for the plane at hand. */
#define FOR_PLANE(call) do {                                        \
    if (F::IsUniform || shared.is_first)                            \
        Averager<F, typename F::First, Taps>{ shared }.call;        \
    else                                                            \
        Averager<F, typename F::Others, Taps>{ shared }.call;       \
} while (0)

/** The columns that are left over are cut into parts of this many rows, to fill one warp. */
#define LEFT_OVER_ROWS (MAX_LEFT_OVER * REMAP_TILE_H / REMAP_TILE_W)

/** How often a count can be doubled within a limit, which is a power of two. */
REMAP_INLINE int count_doublings(unsigned count, unsigned limit)
{
    return remap_max(find_highest_bit(limit) - find_highest_bit(2 * count - 1), 0);
}

/**
 * Weigh all columns of a band down. A task is one group of them, or all that are left over, and
 * a warp does one at a time. If there are warps to spare, a group is cut into parts by rows.
 *
 * @param i     the index of the piece
 * @param first the first row of the band, in the piece
 */
template <int Taps, typename F>
REMAP_INLINE void weigh_band(Averaging<F> &shared, int i, int first)
{
#pragma unroll 1
    for (unsigned task = threadIdx.y; ; task += blockDim.y) {
        remap_forget_loads();

        const FittedPiece &piece = shared.pieces[fresh(i)];
        const unsigned lane      = fresh(threadIdx.x), nb_groups = piece.nb_groups;
        const int log2_parts     = count_doublings(nb_groups, blockDim.y);
        const int height         = remap_min(piece.size[1] - first, piece.band);
        int x, y, rows;

        if (task < nb_groups << log2_parts) {
            rows = ((height - 1) >> log2_parts | 1) + 1;
            x    = (task >> log2_parts) * REMAP_TILE_W + lane;
            y    = (task & ((1 << log2_parts) - 1)) * rows;
        } else if (task == nb_groups << log2_parts && piece.nb_left_over) {
            rows = LEFT_OVER_ROWS;
            x    = nb_groups * REMAP_TILE_W + lane / (REMAP_TILE_H / LEFT_OVER_ROWS);
            y    = lane % (REMAP_TILE_H / LEFT_OVER_ROWS) * rows;
        } else {
            return;
        }
        if (x < piece.width && y < height)
            FOR_PLANE(weigh_down(piece, first, x, y, remap_min(height - y, rows)));
    }
}

/** @param x,y of a pixel of the piece, in the tile */
template <typename F>
REMAP_INLINE UnusualPixel find_unusual(const Averaging<F> &shared, const FittedPiece &piece,
                                       int x, int y)
{
    const Source &source = shared.source;
    UnusualPixel odd = {};
    int pos[2];

    odd.is_fill = !remap_look_up(pos, &shared.view, x, y) ||
                  !remap_find_coverage(odd.lost, pos, source.w, source.h, source.border);
    odd.is_lone = !odd.is_fill;
    if (!odd.is_fill && piece.is_fitted)
        odd.is_lone = !remap_piece_holds(&piece, &shared.view, &shared.footprint, x, y, pos);
    if (odd.is_lone)
        remap_lone_piece(&odd.lone, &shared.view, &shared.footprint, fresh(x), fresh(y), pos);
    return odd;
}

/** A quick test that remap_piece_holds() for all of a run, in an inside tile with data. */
template <typename F>
REMAP_INLINE bool holds_for_run(const Averaging<F> &shared, const FittedPiece &piece,
                                const Run &run)
{
    const RemapTile &tile = *shared.view.tile;
    const int tolerance   = remap_piece_tolerance(&shared.footprint);
    const int apart[2]    = { (tile.origin[0] - piece.origin[0]) * REMAP_FRAC_ONE + tolerance,
                              (tile.origin[1] - piece.origin[1]) * REMAP_FRAC_ONE + tolerance };
    Column<REMAP_FRAC_BITS> excess(piece.excess, run.x, run.y);
    Corrections corrections(tile, shared.view.map, run.x, run.y);
    unsigned worst = 0;

#pragma unroll 1
    for (int left = run.count; left; left--) {
        int miss[1][2];

        excess.next(miss[0]);
        corrections.apply<1, true>(miss);
#pragma unroll
        for (int c = 0; c < 2; c++)
            worst = worst > (unsigned)(miss[0][c] + apart[c]) ? worst : miss[0][c] + apart[c];
    }
    /* Rounding the two positions one by one may add 1. */
    return worst < 2U * tolerance;
}

/** Finish those pixels of a run that lie in a band. @param first as for weigh_band() */
template <int Taps, typename F>
REMAP_INLINE void finish_band(Staging<F> &staging, Averaging<F> &shared, int i, int first, Run run)
{
    const FittedPiece &piece = shared.pieces[fresh(i)];
    const int x      = run.x - piece.start[0], top = piece.start[1] + first;
    const int bottom = top + remap_min(piece.size[1] - first, piece.band);
    const int end    = remap_min(run.y + run.count, bottom);

    run.y     = remap_max(run.y, top);
    run.count = end - run.y;
    if ((unsigned)x >= (unsigned)piece.size[0] || run.count <= 0)
        return;

    int index = (run.y - top) * piece.width + x * shared.footprint.density[0];

    if (piece.is_fitted && shared.is_inside &&
        (shared.type == REMAP_TILE_SMOOTH || holds_for_run(shared, piece, run))) {
        FOR_PLANE(finish_simple(staging, run, index, piece.width));
        return;
    }

#pragma unroll 1
    for (int y = run.y; y < end; y++, index += shared.pieces[fresh(i)].width) {
        remap_forget_loads();

        const UnusualPixel odd = find_unusual(shared, shared.pieces[fresh(i)],
                                              fresh(run.x), fresh(y));

        FOR_PLANE(finish_unusual(staging, fresh(run.x), fresh(y), fresh(index), odd));
    }
}

/** All threads of the block call this, after prepare_plane(). */
template <int Taps, typename F>
REMAP_INLINE void average_plane(Staging<F> &staging, Averaging<F> &shared, const BlockTile &tile)
{
    int i = 0, first = 0;

#pragma unroll 1
    do {
        weigh_band<Taps>(shared, i, first);
        __syncthreads();
        finish_band<Taps>(staging, shared, i, first, tile.run());
        __syncthreads();

        const FittedPiece &piece = shared.pieces[fresh(i)];

        first += piece.band;
        if (first >= piece.size[1]) {
            first = 0;
            i++;
        }
    } while (i < shared.nb_pieces);
}

/** The same for a plane that is reduced. A thread needs no other. */
template <int Taps, typename F>
REMAP_INLINE void reduce_run(Staging<F> &staging, Averaging<F> &shared, const Run &run)
{
#pragma unroll 1
    for (int y = run.y; y < run.y + run.count; y++) {
        remap_forget_loads();
        FOR_PLANE(finish_reduced(staging, fresh(run.x), fresh(y)));
    }
}

#undef FOR_PLANE

#endif /* AVFILTER_REMAP_CUDA_AVERAGE_CUH */
