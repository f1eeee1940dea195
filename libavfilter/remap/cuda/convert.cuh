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
 * Render a plan that is converted, in one launch. See convert.h.
 *
 * A pixel needs all of the source's planes at once, and a network's input is small. So here a
 * thread is one pixel, and a block is some rows of one tile. Its threads take the same path.
 */

#ifndef AVFILTER_REMAP_CUDA_CONVERT_CUH
#define AVFILTER_REMAP_CUDA_CONVERT_CUH

#include "../half.h"

#include "blend.cuh"

/** Keep a pixel in place of storing it. See Store. */
struct Keep {
    unsigned &result;

    template <typename Layout>
    __inline__ __device__ void put(const RemapCUDAPlane &plane, unsigned index, unsigned y, unsigned pixel) const
    {
        result = pixel;
    }
};

/** A thread's pixel. */
struct Place {
    int column, row;    ///< of its tile
    int x, y;           ///< in that
    bool is_real;       ///< it lies in the output
};

/** @param pixel of one or two bytes */
REMAP_INLINE unsigned widen(unsigned pixel)
{
    return (pixel & 0xff) << 8 | (pixel & 0xff00) << 16;
}

template <int Taps>
REMAP_INLINE unsigned sample_pixel(const RemapCUDAGrid &grid, const RemapTileView &view, const Place &at, bool is_widened)
{
    const RemapCUDAPlane &plane = grid.planes[0];
    const RemapTile &tile       = *view.tile;
    const int origin[2]         = { tile.origin[0], tile.origin[1] };
    unsigned pixel = plane.fill;
    int pos[2];

    if (tile.type == REMAP_TILE_FILL)
        return is_widened ? widen(pixel) : pixel;
    remap_position(pos, &tile, tile.type, view.map, at.x, at.y, Taps > 1 ? REMAP_FRAC_BITS : 0);

#define SAMPLE(Layout) pixel = Sampler<Layout, Taps>::sample(grid, plane, view.map, origin, pos)
    if (Taps > 1 && is_widened)
        return plane.dst.step == 1 ? (SAMPLE(OneWidenedByte)) : (SAMPLE(TwoWidenedBytes));
    FOR_LAYOUT(grid, SAMPLE);
#undef SAMPLE
    return is_widened ? widen(pixel) : pixel;
}

/** All threads of the block must call this. @param weights in shared memory */
template <int Taps>
REMAP_INLINE unsigned render_pixel(const RemapCUDAGrid &grid, const unsigned char *map, const Place &at,
                                   bool may_shrink, bool is_widened, int (*weights)[REMAP_MAX_SPAN])
{
    const RemapTileView view = remap_view_tile(map, (const RemapTile *)map + grid.first_tile, grid.w, grid.h,
                                               at.column, at.row);
    Block b        = { grid, map, {}, weights };
    unsigned pixel = 0;

    if (Taps == 1 || !may_shrink || !remap_find_footprint(&b.footprint, &view))
        return at.is_real ? sample_pixel<Taps>(grid, view, at, is_widened) : 0;

    if (grid.border == REMAP_BORDER_FILL)
        b.grid.border = REMAP_BORDER_CLAMP;
    __syncthreads();
#pragma unroll
    for (int axis = 0; axis < 2; axis++)
        if ((int)threadIdx.x <= 2 * b.footprint.radius[axis])
            weights[axis][threadIdx.x] = remap_span_weight(&b.footprint, axis, threadIdx.x);
    __syncthreads();

    if (at.is_real)
        shrink_pixel<Taps>(b, view, grid.border, at.x, at.y, Keep{ pixel }, 0);
    return is_widened ? widen(pixel) : pixel;
}

/** Render and mix the layers of the plane p. */
template <int Taps>
REMAP_INLINE unsigned mix_pixel(const RemapCUDAMix &mix, const RemapCUDAOutput &out, int p, const Place &at,
                                int (*weights)[REMAP_MAX_SPAN])
{
    const RemapCUDAMixPlane &plane = mix.planes[p];
    RemapCUDAGrid grid = plane.grid;
    RemapMixTile tile  = {};
    Blend blend(plane, out.is_widened ? 16 : grid.depth);
    unsigned pixel = out.is_widened ? widen(grid.planes[0].fill) : grid.planes[0].fill;

    if (mix.data)
        tile = ((const RemapMixTile *)mix.data)[plane.first_tile + at.row * grid.tiles_x + at.column];
    else
        tile.layers = 1 << 0;

    unsigned offset = tile.offset + at.y * REMAP_TILE_W + at.x;
    bool is_empty   = !tile.has_fill;

#pragma unroll 1
    for (int i = 0; tile.layers >> i; i++) {
        if (!(tile.layers >> i & 1))
            continue;
        blend.gain = choose_layer(grid, mix, i, p);

        const unsigned own     = render_pixel<Taps>(grid, mix.layers[i].map, at, out.may_shrink, out.is_widened, weights);
        const unsigned opacity = is_empty ? REMAP_OPAQUE : mix.data[offset];

        if (blend.depth == 8)
            pixel = blend.lay_over<FourBytes>(pixel, blend.amplify<FourBytes>(own), opacity);
        else
            pixel = blend.lay_over<TwoWords>(pixel, blend.amplify<TwoWords>(own), opacity);
        offset  += is_empty ? 0 : REMAP_OPACITY_SIZE;
        is_empty = false;
    }
    return pixel;
}

REMAP_INLINE void store_component(const RemapCUDAOutput &out, const RemapCUDAImage &image, int index,
                                  int x, int y, float value)
{
    unsigned char *place = image.base + (long long)y * image.pitch + x * image.step + index * out.sample_size;

    if (out.sample_size == 4)
        *(float *)place = value;
    else if (out.sample_size == 2)
        *(unsigned short *)place = out.is_float ? remap_to_half(value) : remap_roundf(value) << out.shift;
    else
        *place = remap_roundf(value);
}

/**
 * The first row of blocks is for the meter. Then come the output's full-size planes, and then any
 * subsampled ones, with REMAP_CONVERT_PARTS rows of blocks for each row of tiles.
 */
template <int Taps>
REMAP_INLINE void convert_frame(const RemapCUDAMix &mix, const RemapCUDAOutput &out)
{
    __shared__ int weights[2][REMAP_MAX_SPAN];

    if (!blockIdx.y) {
        if (!blockIdx.x && mix.meter)
            meter_frame(mix);
        return;
    }

    const int rows = (blockIdx.y - 1) / REMAP_CONVERT_PARTS, part = (blockIdx.y - 1) % REMAP_CONVERT_PARTS;
    const int pass = rows >= mix.planes[0].grid.tiles_y;
    Place at;

    at.column = blockIdx.x;
    at.row    = rows - pass * mix.planes[0].grid.tiles_y;
    at.x      = (int)threadIdx.x % REMAP_TILE_W;
    at.y      = (int)threadIdx.x / REMAP_TILE_W + part * (REMAP_TILE_H / REMAP_CONVERT_PARTS);

    const int x = at.column * REMAP_TILE_W + at.x, y = at.row * REMAP_TILE_H + at.y;
    const int bits = out.is_widened || mix.planes[0].grid.depth > 8 ? 16 : 8;
    float values[4] = { 0, 0, 0, 0 };

    if (at.column >= mix.planes[pass].grid.tiles_x)
        return;
    at.is_real = x < mix.planes[pass].grid.w && y < mix.planes[pass].grid.h;

#pragma unroll 1
    for (int p = 0, sources = pass ? out.sources[1] : out.sources[0]; sources >> p; p++) {
        if (!(sources >> p & 1))
            continue;

        const unsigned pixel = mix_pixel<Taps>(mix, out, p + pass * out.offset, at, weights);

#pragma unroll
        for (int c = 0; c < 4; c++)
            if (out.conversion.sources[c].plane == p)
                values[c] = (pixel >> bits * out.conversion.sources[c].index & ((1 << bits) - 1)) >> mix.planes[0].grid.shift;
    }

#pragma unroll
    for (int c = 0; c < 4; c++) {
        const RemapFormula formula = out.conversion.formulas[c];
        const RemapCUDAImage image = out.images[c];
        const bool is_plain        = out.conversion.is_plain || c == 3;

        if (at.is_real && out.passes[c] == pass)
            store_component(out, image, out.conversion.targets[c].index, x, y,
                            remap_apply_formula(&formula, is_plain ? values[c] : values[0],
                                                is_plain ? 0 : values[1], is_plain ? 0 : values[2]));
    }
}

#define CONVERT_KERNEL(name, taps)                                              \
extern "C" __global__ void remap_##name(RemapCUDAMix mix, RemapCUDAOutput out)  \
{                                                                               \
    convert_frame<taps>(mix, out);                                              \
}

#endif /* AVFILTER_REMAP_CUDA_CONVERT_CUH */
