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
 * The kernel for the tiles that the survey has listed. A block takes one after the other.
 */

#include "average.cuh"
#include "convert.cuh"
#include "mix.cuh"

/** Not every plane and layer of a listed tile shrinks. */
struct AveragingRenderer {
    Averaging<FORMAT> &shared;
    Staging<FORMAT> &staging;

    template <typename P>
    REMAP_METHOD void render(const Run &run) const
    {
        if (run.count > 0)
            render_run<1, true>(staging.start<P>(shared.place, run),
                                Sampler<P, TAPS>(shared.source), shared.view.tile, run);
    }

    REMAP_METHOD void operator()(const RemapCUDAFrame &frame, const BlockTile &tile, int layer,
                                 int p, bool is_lowest) const
    {
        prepare_plane<TAPS>(shared, frame, tile, layer, p, is_lowest);
        if (shared.nb_pieces)
            average_plane<TAPS>(staging, shared, tile);
        else if (shared.is_reduced)
            reduce_run<TAPS>(staging, shared, tile.run());
        else if (FORMAT::IsUniform || shared.is_first)
            render<FORMAT::First>(tile.run());
        else
            render<FORMAT::Others>(tile.run());
    }
};

/** @param nb_blocks of the launch */
REMAP_KERNEL(remap_averaged, REMAP_MAX_AVERAGE_WARPS * REMAP_TILE_W)(RemapCUDAFrame frame,
                                                                     unsigned nb_blocks)
{
    __shared__ Averaging<FORMAT> shared;
    __shared__ Staging<FORMAT> staging;
    __shared__ BlockTile tile;

#pragma unroll 1
    for (unsigned i = blockIdx.x; i < *frame.survey.count; i += nb_blocks) {
        if (!find_thread())
            tile.set(frame, frame.survey.list[i]);
        __syncthreads();
        mix_run(staging, frame, tile, AveragingRenderer{ shared, staging });

        const Run run = tile.run();

        if (run.count > 0)
            write_run<1>(staging, frame, tile, run);
        __syncthreads();
    }
}
