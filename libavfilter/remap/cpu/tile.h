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
 * Render one tile on the CPU: pick the fastest way for it, and redo the samples
 * that are too close to the source's edge for that.
 */

#ifndef AVFILTER_REMAP_CPU_TILE_H
#define AVFILTER_REMAP_CPU_TILE_H

#include "libavfilter/remap/plan/plan.h"

#include "dsp.h"

/** The most bytes that a pixel takes in one plane, and in all the planes of a grid. */
#define REMAP_MAX_STEP 16

typedef struct RemapCPUPlane RemapCPUPlane;

/** Render the pixels of a tile's row y that have their bit set, wherever their taps are. */
typedef void (*remap_edge_func)(const RemapCPUPlane *plane, uint8_t *dst, const RemapTile *tile, int y, uint32_t mask);

struct RemapCPUPlane {
    uint8_t *dst;
    const uint8_t *src;
    ptrdiff_t dst_linesize, src_linesize;
    int src_size[2];
    int step;
    int border;
    uint8_t fill[REMAP_TILE_W * REMAP_MAX_STEP];  ///< a tile's row, as it is stored
    RemapSampling sampling;
    size_t map_size;

    RemapWindow window, level_window;
    remap_edge_func edge;
    remap_sample_func sample;   ///< NULL if the source has no window
    remap_level_func level;     ///< likewise, or if there is none for the format
    remap_boxed_func boxed;     ///< likewise
    int box_size[2];            ///< the most, in pixels
    int streamed;               ///< it is written past the cache
};

/**
 * Set up the planes of one grid, for rendering a layer from its input's frame.
 *
 * @return how many there are
 */
int ff_remap_init_planes(RemapCPUPlane planes[4], const RemapPlan *plan, const RemapLayer *layer,
                         const RemapDSPContext *dsp, AVFrame *out, const AVFrame *in, int grid);

/**
 * @param planes  of one grid
 * @param x,y,w,h of the tile, in pixels
 */
void ff_remap_render_tile(RemapCPUPlane *planes, int nb_planes, const RemapDSPContext *dsp,
                          const RemapTile *tile, int x, int y, int w, int h);

/**
 * Render a tile of bytes that are interpolated, and widen them.
 *
 * @param dsts one for each plane, with rows of REMAP_TILE_W pixels
 */
void ff_remap_render_wide_tile(const RemapCPUPlane *planes, int nb_planes, const RemapDSPContext *dsp,
                               const RemapTile *tile, uint8_t *const *dsts, int w, int h);

/** Whether the plane's boxed function is likely to render a tile, and to prefetch all that the next ones read. */
static inline int remap_prefetches_itself(const RemapCPUPlane *plane, const RemapTile *tile)
{
    const unsigned one = 1 << REMAP_POLY_BITS;

    /* Along a row, x changes by less than 7/4 a pixel, and y by less than 1/4. */
    return plane->boxed && tile->type == REMAP_TILE_SMOOTH &&
           tile->poly[0][REMAP_X] + one * 7 / 4 < one * 7 / 2 &&
           tile->poly[1][REMAP_X] + one / 4 < one / 2;
}

static av_always_inline void remap_prefetch(const uint8_t *start, ptrdiff_t size)
{
#if AV_HAS_BUILTIN(__builtin_prefetch)
    const int cache_line = 64;

    for (uintptr_t line = (uintptr_t)start & -cache_line; line < (uintptr_t)start + size; line += cache_line)
        __builtin_prefetch((const void *)line, 0, 2);
#endif
}

#endif /* AVFILTER_REMAP_CPU_TILE_H */
