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
 * Render the layers of a plan and mix them, in one launch. See blend.h.
 *
 * As in render.cuh, a warp is a tile and a thread is one of its columns. The thread renders
 * each layer of the tile in turn, so what it lays a pixel over is what it has just stored.
 */

#ifndef AVFILTER_REMAP_CUDA_BLEND_CUH
#define AVFILTER_REMAP_CUDA_BLEND_CUH

#include "meter.cuh"
#include "shrink.cuh"

/** Store a layer's pixel with its gain and its opacity. See Store. */
struct Blend {
    const unsigned char *opacities;     ///< at the top of the thread's column, or null if it is opaque
    int gain, blacks[4];
    int depth, shift;

    /** It starts out opaque, and with no gain. */
    __inline__ __device__ Blend(const RemapCUDAMixPlane &plane, int sample_depth)
        : opacities(nullptr), gain(REMAP_GAIN_ONE),
          blacks{ plane.blacks[0], plane.blacks[1], plane.blacks[2], plane.blacks[3] },
          depth(sample_depth), shift(plane.grid.shift) {}

    template <typename Layout>
    __inline__ __device__ unsigned sample(unsigned pixel, int c) const
    {
        return (pixel >> c * Layout::Size & ((1 << Layout::Size) - 1)) >> (Layout::Size == 8 ? 0 : shift);
    }

    template <typename Layout>
    __inline__ __device__ unsigned amplify(unsigned pixel) const
    {
        const int bits = Layout::Size == 8 ? 8 : depth, low = Layout::Size == 8 ? 0 : shift;
        unsigned result = 0;

        if (gain == REMAP_GAIN_ONE)
            return pixel;
#pragma unroll
        for (int c = 0; c < Layout::Samples; c++) {
            const unsigned own = sample<Layout>(pixel, c);

            result |= (blacks[c] < 0 ? own : remap_amplify(own, blacks[c], gain, bits)) << low << c * Layout::Size;
        }
        return result;
    }

    template <typename Layout>
    __inline__ __device__ unsigned lay_over(unsigned under, unsigned pixel, unsigned opacity) const
    {
        unsigned result = 0;

#pragma unroll
        for (int c = 0; c < Layout::Samples; c++)
            result |= remap_lay_over(sample<Layout>(under, c), sample<Layout>(pixel, c), opacity)
                      << (Layout::Size == 8 ? 0 : shift) << c * Layout::Size;
        return result;
    }

    template <typename Layout>
    __inline__ __device__ void put(const RemapCUDAPlane &plane, unsigned index, unsigned y, unsigned pixel) const
    {
        typename Layout::Pixel *place = address<typename Layout::Pixel>(plane.dst, index);

        pixel  = amplify<Layout>(pixel);
        *place = opacities ? lay_over<Layout>(*place, pixel, opacities[y % REMAP_TILE_H * REMAP_TILE_W]) : pixel;
    }
};

/** Make the plane p of a layer the source of a grid. @return the layer's gain */
REMAP_INLINE int choose_layer(RemapCUDAGrid &grid, const RemapCUDAMix &mix, int index, int p)
{
    const RemapCUDALayer &layer = mix.layers[index];

    grid.planes[0].src = layer.images[p];
    grid.src_w         = layer.sizes[p][0];
    grid.src_h         = layer.sizes[p][1];
    grid.border        = layer.border;
    return mix.meter ? remap_round_gain(mix.meter->gains[mix.current][index]) : layer.gain;
}

/** @return whether the tile shrinks, and so has been rendered */
template <int Taps>
REMAP_INLINE bool shrink_column(const RemapCUDAGrid &grid, const unsigned char *map, const Blend &blend, int x, int top)
{
    const RemapTileView view = remap_view_tile(map, (const RemapTile *)map + grid.first_tile, grid.w, grid.h,
                                               x / REMAP_TILE_W, top / REMAP_TILE_H);
    int weights[2][REMAP_MAX_SPAN];
    Block b = { grid, map, {}, weights };

    if (!remap_find_footprint(&b.footprint, &view))
        return false;

#pragma unroll
    for (int axis = 0; axis < 2; axis++)
#pragma unroll 1
        for (int i = 0; i <= 2 * b.footprint.radius[axis]; i++)
            weights[axis][i] = remap_span_weight(&b.footprint, axis, i);

#pragma unroll 1
    for (int y = 0; y < view.size[1]; y++)
        shrink_pixel<Taps>(b, view, grid.border, x % REMAP_TILE_W, y, blend, index_of(grid.planes[0].dst, x, top + y));
    return true;
}

/** @param row of tiles, in the plane p */
template <typename Layout, int Taps, bool Shrinks>
REMAP_INLINE void blend_column(const RemapCUDAMix &mix, int p, int row)
{
    const RemapCUDAMixPlane &plane = mix.planes[p];
    const int x = blockIdx.x * REMAP_LAUNCH_W + threadIdx.x, y = row * REMAP_TILE_H;
    RemapCUDAGrid grid = plane.grid;

    if (x >= grid.w)
        return;
    /* They are so already. Knowing it, the compiler leaves the other layouts out. */
    grid.planes[0].dst.step = sizeof(typename Layout::Pixel);
    grid.depth              = Layout::Size == 8 ? 8 : remap_max(grid.depth, 9);

    const RemapMixTile tile = ((const RemapMixTile *)mix.data)[plane.first_tile + row * grid.tiles_x + x / REMAP_TILE_W];
    const unsigned char *opacities = mix.data + tile.offset + x % REMAP_TILE_W;
    Blend blend(plane, grid.depth);
    bool is_empty = !tile.has_fill;

    if (tile.has_fill)
        Renderer<Layout, ONE_PLANE, Taps>::render_fill(grid, Store(), x, y, remap_min(grid.h - y, REMAP_TILE_H));

#pragma unroll 1
    for (int i = 0; tile.layers >> i; i++) {
        const RemapCUDALayer &layer = mix.layers[i];

        if (!(tile.layers >> i & 1))
            continue;
        blend.gain      = choose_layer(grid, mix, i, p);
        blend.opacities = is_empty ? 0 : opacities;
        opacities      += is_empty ? 0 : REMAP_OPACITY_SIZE;
        is_empty        = false;

        if (!Shrinks || !shrink_column<Taps>(grid, layer.map, blend, x, y))
            Renderer<Layout, ONE_PLANE, Taps>::render(grid, layer.map, y, blend);
    }
}

/** The first row of blocks is for the meter. The planes follow, each with a row for each of its rows of tiles. */
template <int Taps, bool Shrinks>
REMAP_INLINE void blend_frame(const RemapCUDAMix &mix)
{
    const int row = blockIdx.y - 1;
    const int p   = (row >= mix.planes[1].first_row) + (row >= mix.planes[2].first_row) +
                    (row >= mix.planes[3].first_row);

#define BLEND(Layout) blend_column<Layout, Taps, Shrinks>(mix, p, row - mix.planes[p].first_row)
    if (row >= 0)
        FOR_LAYOUT(mix.planes[p].grid, BLEND);
    else if (!blockIdx.x && mix.meter)
        meter_frame(mix);
#undef BLEND
}

static const bool NEVER_SHRINKS = false, MAY_SHRINK = true;

#define BLEND_KERNEL(name, taps, shrinks)                   \
extern "C" __global__ void remap_##name(RemapCUDAMix mix)   \
{                                                           \
    blend_frame<taps, shrinks>(mix);                        \
}

#endif /* AVFILTER_REMAP_CUDA_BLEND_CUH */
