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
 * Render the layers of a tile, and mix them where they are staged. See blend.h.
 */

#ifndef AVFILTER_REMAP_CUDA_MIX_CUH
#define AVFILTER_REMAP_CUDA_MIX_CUH

#include "staging.cuh"

/**
 * Amplify a layer, and lay it over what is there already.
 *
 * @param p         the index of a plane in the pass
 * @param opacities of the tile, or null if the layer is the first and opaque
 */
template <typename F>
REMAP_INLINE void lay_over(Staging<F> &staging, const RemapCUDAFrame &frame, const Tile &tile,
                           const Run &run, int p, int layer, const unsigned char *opacities)
{
    const RemapCUDAPlane &plane = frame.passes[tile.pass].planes[p];
    const int depth = frame.depth + frame.widening, shift = F::First::Size == 1 ? 0 : frame.shift;
    const int count = plane.index ? F::Others::Samples : F::First::Samples;
    const int place = staging.find_place(frame, plane, !opacities);

#pragma unroll 1
    for (int i = 0; i < count; i++) {
        unsigned short *over  = staging.find_sample(place, i, run);
        unsigned short *under = staging.find_sample(plane.index, i, run);
        const int black = plane.blacks[i], end = run.count * Staging<F>::RowSamples;
        const RemapTone tone = frame.meter ? frame.meter->match.tones[layer][plane.components[i]]
                                           : remap_plain_tone(frame.layers[layer].gain);

        if (!remap_is_neutral(tone) && black >= 0) {
#pragma unroll 1
            for (int j = 0; j < end; j += Staging<F>::RowSamples)
                over[j] = remap_amplify(over[j] >> shift, black, tone, depth) << shift;
        }
        if (opacities) {
            const unsigned char *opacity = opacities + (run.y * REMAP_TILE_W + run.x);

#pragma unroll 1
            for (int j = 0; j < end; j += Staging<F>::RowSamples, opacity += REMAP_TILE_W)
                under[j] = remap_lay_over(under[j] >> shift, over[j] >> shift, *opacity) << shift;
        }
    }
}

/** @param p the index of a plane in the pass */
template <typename F, typename T, typename Renderer>
REMAP_INLINE void mix_plane(Staging<F> &staging, const RemapCUDAFrame &frame, const T &tile,
                            int p, const Renderer &render)
{
    const RemapCUDAPlane &plane = frame.passes[tile.pass].planes[p];
    RemapMixTile mix = { 0, 1 << 0, 0 };

    if (frame.mix)
        mix = ((const RemapMixTile *)frame.mix)[plane.first_mix_tile + tile.index];
    if (mix.has_fill) {
        const Run run = tile.run();

#pragma unroll 1
        for (int y = run.y; y < run.y + run.count; y++)
            staging.planes[plane.index][y][run.x] = staging.to_pixel(plane.staged_fill);
    }

    bool is_empty = !mix.has_fill;

#pragma unroll 1
    for (unsigned layers = mix.layers; layers; layers &= layers - 1) {
        const int layer = find_lowest_bit(layers);

        render(frame, tile, layer, fresh(p), is_empty);
        if (!frame.mix)
            return;

        if (!is_empty || frame.meter || frame.layers[layer].gain != REMAP_GAIN_ONE)
            lay_over(staging, frame, tile, tile.run(), fresh(p), layer,
                     is_empty ? nullptr : frame.mix + mix.offset);
        mix.offset += is_empty ? 0 : REMAP_OPACITY_SIZE;
        is_empty     = false;
    }
}

/**
 * Stage a run in all the planes of its pass.
 *
 * @param tile   a WarpTile or a BlockTile
 * @param render is called with the frame, the tile, a layer, the index of a plane in the pass,
 *               and whether the layer is the lowest; see Staging::find_place()
 */
template <typename F, typename T, typename Renderer>
REMAP_INLINE void mix_run(Staging<F> &staging, const RemapCUDAFrame &frame, const T &tile,
                          const Renderer &render)
{
    int p = 0;

#pragma unroll 1
    do {
        mix_plane(staging, frame, tile, p, render);
    } while (F::Planes > 1 && ++p < frame.passes[tile.pass].nb_planes);
}

#endif /* AVFILTER_REMAP_CUDA_MIX_CUH */
