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
 * Write a staged run to the output, in the output's format. See convert.h.
 */

#ifndef AVFILTER_REMAP_CUDA_CONVERT_CUH
#define AVFILTER_REMAP_CUDA_CONVERT_CUH

#include "staging.cuh"
#include "store.cuh"

/** Reads Count inputs of a pass's formulas, down a run. */
template <typename F, int Count>
struct Inputs {
    const unsigned short *samples[Count];
    int shift;

    REMAP_METHOD Inputs(Staging<F> &staging, const RemapCUDAFrame &frame, const Tile &tile,
                        const Run &run, int first)
        : shift(F::First::Size == 1 ? 0 : frame.shift)
    {
#pragma unroll
        for (int i = 0; i < Count; i++) {
            const RemapCUDAStagedSample &input = frame.passes[tile.pass].inputs[first + i];

            samples[i] = staging.find_sample(F::Planes > 1 ? input.plane : 0, input.index, run);
        }
    }

    REMAP_METHOD void next(float values[Count])
    {
#pragma unroll
        for (int i = 0; i < Count; i++) {
            values[i]   = (unsigned)*samples[i] >> shift;
            samples[i] += Staging<F>::RowSamples;
        }
    }
};

/** Call a function count times, which is not 0, with this many calls in each turn of the loop. */
template <int Batch, typename Function>
REMAP_INLINE void repeat(int count, const Function &function)
{
#pragma unroll 1
    for (; Batch > 1 && count >= Batch; count -= Batch) {
#pragma unroll
        for (int i = 0; i < Batch; i++)
            function();
    }
#pragma unroll 1
    for (; count; count--)
        function();
}

/**
 * Turn bytes of R, G and B into YUV with whole numbers. See REMAP_FACTOR_BITS.
 *
 * @tparam Size of a sample of the output
 */
template <int NbTargets, int Size, typename F>
REMAP_INLINE void convert_rgb_to_yuv(Staging<F> &staging, const RemapCUDAFrame &frame,
                                     const Tile &tile, const Run &run)
{
    const typename Staging<F>::Pixel *pixel = &staging.planes[0][run.y][run.x];
    const int bits = REMAP_FACTOR_BITS - (Size == 1 ? 0 : 2);
    RemapCUDAFixedFormula formulas[NbTargets];
    Cursor cursors[NbTargets];

#pragma unroll
    for (int i = 0; i < NbTargets; i++) {
        const RemapCUDAFixedFormula &f = frame.passes[tile.pass].targets[i].fixed;

        formulas[i] = { f.offset, { f.factors[0], f.factors[1], f.factors[2], f.factors[3] } };
        cursors[i].start(frame, tile, run, i);
    }

    repeat<Size == 1 ? 8 / NbTargets : 1>(run.count, [&] {
        const auto own = load_whole(*pixel);

#pragma unroll
        for (int i = 0; i < NbTargets; i++) {
            int sum = formulas[i].offset;

#pragma unroll
            for (int j = 0; j < F::Others::Samples; j++)
                sum = multiply_add((short)own.at[j], formulas[i].factors[j], sum);
            cursors[i].template put<Size>(sum >> bits << (Size == 1 ? 0 : frame.out_shift));
        }
        pixel += REMAP_TILE_W;
    });
}

REMAP_INLINE RemapFormula load_formula(const RemapCUDAFrame &frame, const Tile &tile, int target)
{
    const RemapFormula &f = frame.passes[tile.pass].targets[target].formula;

    return { { f.factors[0], f.factors[1], f.factors[2] }, f.offset,
             f.low, f.high, f.scale, f.bias };
}

/**
 * Each target has one input, so they are written one after the other. Whole numbers are not
 * normalized, and their limits are those of their depth.
 *
 * @tparam Size of a sample of the output
 */
template <int Size, int Batch, typename F>
REMAP_INLINE void convert_yuv_to_yuv(Staging<F> &staging, const RemapCUDAFrame &frame,
                                     const Tile &tile, const Run &run)
{
#pragma unroll 1
    for (int i = 0; i < (tile.pass ? 2 : 1); i++) {
        const RemapFormula f = load_formula(frame, tile, i);
        Inputs<F, 1> input(staging, frame, tile, run, i);
        Cursor cursor;

        cursor.start(frame, tile, run, i);
        repeat<Batch>(run.count, [&] {
            float value;

            input.next(&value);
            value = remap_mulf(value, f.factors[0]) + f.offset;
            if (Size == 1)
                cursor.put<1>(round_to_unsigned<1>(value));
            else
                cursor.put<2>(round_to_unsigned<2>(value < f.high ? value : f.high)
                              << frame.out_shift);
        });
    }
}

template <int Size, int Batch, typename F>
REMAP_INLINE void convert_to_yuv(Staging<F> &staging, const RemapCUDAFrame &frame,
                                 const Tile &tile, const Run &run)
{
    if (!F::IsRGB)
        convert_yuv_to_yuv<Size, Batch>(staging, frame, tile, run);
    else if (!tile.pass)
        convert_rgb_to_yuv<1, Size>(staging, frame, tile, run);
    else
        convert_rgb_to_yuv<2, Size>(staging, frame, tile, run);
}

/**
 * @tparam Output one of the RemapCUDAOutput that are RGB
 * @tparam Batch  as for repeat(), if it has single floats
 */
template <int Output, int Batch = 1, typename F>
REMAP_INLINE void convert_to_rgb(Staging<F> &staging, const RemapCUDAFrame &frame,
                                 const Tile &tile, const Run &run)
{
    const int count = Output == REMAP_OUT_RGBA_BYTES ? 4 : 3;
    Inputs<F, count> inputs(staging, frame, tile, run, 0);
    RemapFormula formulas[count];
    Cursor cursors[count];

#pragma unroll
    for (int i = 0; i < count; i++) {
        formulas[i] = load_formula(frame, tile, i);
        cursors[i].start(frame, tile, run, i);
    }

    const auto convert = [&](int size) {
        float values[4];
        unsigned quad = 0;

        inputs.next(values);
#pragma unroll
        for (int i = 0; i < count; i++) {
            const RemapFormula *f = &formulas[i];
            const float sum = i == 3 ? remap_mulf(values[i], f->factors[0]) + f->offset
                                     : remap_weigh(f, values[0], values[1], values[2]);

            if (Output == REMAP_OUT_RGB_BYTES)
                cursors[i].template put<1>(round_to_unsigned<1>(sum));
            else if (Output == REMAP_OUT_RGBA_BYTES)
                quad = multiply_add(round_to_unsigned<1>(sum), 1U << 8 * i, quad);
            else if (size == 4)
                cursors[i].template put<4>(bits_of(remap_normalize(f, sum)));
            else
                cursors[i].template put<2>(round_to_half(remap_normalize(f, sum)));
        }
        if (Output == REMAP_OUT_RGBA_BYTES)
            cursors[0].put_four_bytes(quad);
    };

    if (Output != REMAP_OUT_RGB_FLOATS)
        repeat<1>(run.count, [&] { convert(1); });
    else if (frame.out_size == 4)
        repeat<Batch>(run.count, [&] { convert(4); });
    else
        repeat<1>(run.count, [&] { convert(2); });
}

template <typename P, int Batch, typename F>
REMAP_INLINE void copy_run(Staging<F> &staging, const RemapCUDAFrame &frame, const Tile &tile,
                           const Run &run)
{
    auto staged = staging.template start<P>(tile.pass, run);
    Store<P> output(frame, tile, run);

    repeat<Batch>(run.count, [&] { output.put(staged.get()); });
}

/**
 * @tparam Batch      as for repeat(), where a pixel takes few instructions
 * @tparam FloatBatch the same, where it becomes single floats
 * @param  run        has at least one pixel
 */
template <int Batch, int FloatBatch = 1, typename F>
REMAP_INLINE void write_run(Staging<F> &staging, const RemapCUDAFrame &frame, const Tile &tile,
                            const Run &run)
{
    switch (frame.passes[tile.pass].output) {
    case REMAP_OUT_YUV_BYTES:
        convert_to_yuv<1, Batch>(staging, frame, tile, run);
        break;
    case REMAP_OUT_YUV_WORDS:
        convert_to_yuv<2, 1>(staging, frame, tile, run);
        break;
    case REMAP_OUT_RGB_BYTES:
        convert_to_rgb<REMAP_OUT_RGB_BYTES>(staging, frame, tile, run);
        break;
    case REMAP_OUT_RGBA_BYTES:
        convert_to_rgb<REMAP_OUT_RGBA_BYTES>(staging, frame, tile, run);
        break;
    case REMAP_OUT_RGB_FLOATS:
        convert_to_rgb<REMAP_OUT_RGB_FLOATS, FloatBatch>(staging, frame, tile, run);
        break;
    default:
        if (F::IsUniform || !tile.pass)
            copy_run<typename F::First, Batch>(staging, frame, tile, run);
        else
            copy_run<typename F::Others, Batch>(staging, frame, tile, run);
    }
}

#endif /* AVFILTER_REMAP_CUDA_CONVERT_CUH */
