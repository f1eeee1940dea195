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
 * The kernel for a separable plan. See resize.h.
 *
 * A block is a tile, and a thread is some rows of one of its columns.
 */

#include "resizer.cuh"

/** The pixels that a thread makes. They are a part of a column, before any transposing. */
struct Share {
    int x, y;
    int count;          ///< as in Run
    int offset, step;   ///< of their places in a staged plane
};

template <typename P, typename F>
REMAP_INLINE void resize_plane(Staging<F> &staging, typename Staging<F>::Pixel *chunk,
                               const RemapCUDAFrame &frame, const RemapCUDAResize &resize,
                               const Share &share, int index, const RemapCUDAPlane &plane)
{
    const RemapCUDAResizeGrid &grid   = resize.grids[plane.grid];
    const RemapCUDAResizeAxis &across = grid.across, &down = grid.down;
    auto *output = &staging.planes[0][0][0] +
                   (index * REMAP_TILE_H * REMAP_TILE_W + share.offset);
    int first = share.y, count = share.count;

    if (grid.has_bars) {
        /* Find the thread's rows that show the picture. */
        first = remap_max(share.y, down.first);
        count = remap_min(share.y + share.count, down.end) - first;
        if (share.x < across.first || share.x >= across.end)
            count = 0;
#pragma unroll 1
        for (int i = 0; count < share.count && i < share.count; i++)
            output[i * share.step] = staging.to_pixel(plane.staged_fill);
        if (count <= 0)
            return;
        output += (first - share.y) * share.step;
    }

    const Source source = find_source(frame, 0, index, plane);
    const int first_tap = across.starts[share.x];
    Resizer<F, P> resizer = {
        grid, Sampler<P, 1>(source), chunk,
        find_address(source.address, first_tap, P::Step),
        find_entry(across.weights, share.x, across.stride),
        down.starts + first,
        find_entry(down.weights, first, down.stride),
        output, share.step,
    };

    if (!grid.chunk_pixels) {
#pragma unroll 1
        do {
            resizer.render_long();
        } while (--count);
        return;
    }
#pragma unroll 1
    do {
        resizer.render(remap_min(count, grid.chunk_pixels));
    } while ((count -= grid.chunk_pixels) > 0);
}

template <typename F>
REMAP_INLINE void resize_planes(Staging<F> &staging, typename Staging<F>::Pixel *chunk,
                                const RemapCUDAFrame &frame, const RemapCUDAResize &resize,
                                const Share &share, const RemapCUDAPass &pass)
{
    if (F::Planes > 2) {
#pragma unroll 1
        for (int p = 0; p < pass.nb_planes; p++)
            resize_plane<typename F::First>(staging, chunk, frame, resize, share,
                                            pass.planes[p].index, pass.planes[p]);
        return;
    }

    /* The pass has luma, chroma, or both in that order. */
    const int has_luma = F::IsRGB || !pass.planes[0].index;

    if (has_luma)
        resize_plane<typename F::First>(staging, chunk, frame, resize, share, 0, pass.planes[0]);
    if (!F::IsRGB && pass.nb_planes > has_luma)
        resize_plane<typename F::Others>(staging, chunk, frame, resize, share, 1,
                                         pass.planes[has_luma]);
}

/**
 * Each half of a tile is a square. If the picture is to be transposed, so is each square, as it is
 * staged. The threads of a warp then still write to neighboring pixels of the output.
 *
 * @param tile of the picture before any transposing
 */
REMAP_INLINE Share find_share(const RemapCUDAResize &resize, const RemapCUDAPass &pass,
                              const Tile &tile)
{
    const unsigned x = fresh(threadIdx.x), y = threadIdx.y * resize.rows;
    Share share;
    int w = pass.w, h = pass.h;

    share.x      = tile.x + x;
    share.y      = tile.y + y;
    share.offset = y * REMAP_TILE_W + x;
    share.step   = REMAP_TILE_W;
    if (resize.is_transposed) {
        w = fresh(pass.h);
        h = pass.w;
        share.offset = x % REMAP_TILE_H * REMAP_TILE_W + (x & REMAP_TILE_H) + y;
        share.step   = 1;
    }
    share.count = remap_min(h - share.y, share.x < w ? resize.rows : 0);
    return share;
}

/** Move a tile and a run to where the thread's square of that tile is in the output. */
REMAP_INLINE void transpose_run(Tile &tile, Run &run, const RemapCUDAPass &pass, int rows)
{
    const int half = run.x & REMAP_TILE_H, top = tile.x + half;

    tile.x    = tile.y - half;
    tile.y    = top;
    run.count = remap_min(pass.h - top - run.y, tile.x + run.x < pass.w ? rows : 0);
}

REMAP_KERNEL(remap_resized, REMAP_MAX_RESIZE_WARPS * REMAP_TILE_W)(RemapCUDAFrame frame,
                                                                   RemapCUDAResize resize)
{
    typedef Staging<FORMAT>::Pixel Pixel;
    __shared__ Pixel chunks[REMAP_MAX_RESIZE_WARPS * REMAP_CHUNK_ROWS * REMAP_TILE_W];
    __shared__ Staging<FORMAT> staging;
    Pixel *chunk = chunks + (threadIdx.y * REMAP_CHUNK_ROWS * REMAP_TILE_W + threadIdx.x);
    Tile tile    = { (int)blockIdx.z, 0, (int)blockIdx.x * REMAP_TILE_W,
                     (int)blockIdx.y * REMAP_TILE_H };
    const RemapCUDAPass &pass = frame.passes[tile.pass];
    const Share share         = find_share(resize, pass, tile);

    if (share.count > 0)
        resize_planes(staging, chunk, frame, resize, share, pass);

    Run run = { fresh(threadIdx.x), fresh(threadIdx.y) * resize.rows, share.count };

    if (resize.is_transposed) {
        transpose_run(tile, run, pass, resize.rows);
        __syncthreads();
    }
    if (run.count > 0)
        write_run<1, 4>(staging, frame, tile, run);
}
