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
 * Render or average one tile on the CPU.
 */

#ifndef AVFILTER_REMAP_CPU_TILE_H
#define AVFILTER_REMAP_CPU_TILE_H

#include "libavutil/common.h"

#include "libavfilter/remap/plan/piece.h"
#include "libavfilter/remap/plan/plan.h"

#include "pixel.h"

/** The most bytes that a pixel takes in one plane, and in all the planes of a grid. */
#define REMAP_MAX_STEP 16

/** A row of a lattice takes this many subsamples, since they are rendered in whole tiles. */
#define REMAP_LATTICE_STRIDE FFALIGN(REMAP_MAX_LATTICE_W, REMAP_TILE_W)
/** Up to this many columns that are left after a lattice's whole tiles are rendered as rows. */
#define REMAP_MAX_REST       7

/** What one thread averages in. Only the part that a format and a scale call for is touched. */
typedef struct RemapScratch {
    uint8_t lattices[REMAP_LATTICE_STRIDE * REMAP_MAX_LATTICE_H * REMAP_MAX_STEP];
    uint8_t rests[4][REMAP_MAX_REST * REMAP_TILE_W * REMAP_MAX_STEP];
    /** A row of the output after averaging down, and after averaging across as well. */
    uint32_t sums[2][4 * (REMAP_LATTICE_STRIDE + REMAP_WEIGH_STEP)];
    int16_t byte_sums[REMAP_TILE_H * 4 * (REMAP_LATTICE_STRIDE + 8)];
} RemapScratch;

typedef struct RemapCPUPlane RemapCPUPlane;

/** Render the pixels of a tile's row y that have their bit set, wherever their taps are. */
typedef void remap_edge_func(const RemapCPUPlane *plane, uint8_t *dst, const RemapTile *tile,
                             int y, uint32_t mask, int border);

/** One plane of a layer's source, and the functions that sample it. */
struct RemapCPUPlane {
    int index;                  ///< in the frame
    const uint8_t *src;
    ptrdiff_t linesize;
    int size[2];
    int padding;                ///< pixels on each side of that, which hold what the border shows
    int step, dst_step;         ///< the bytes in a pixel, as it is read and as it is written
    uint8_t fill[REMAP_TILE_W * REMAP_MAX_STEP];    ///< a tile's row, as the source stores it
    int unblended;              ///< as in RemapPlane
    RemapSampling sampling;

    RemapWindow window, level_window;
    remap_edge_func *edge;
    remap_sample_func *sample;  ///< NULL if the source has no window
    remap_level_func *level;    ///< likewise, or if there is none for the format
    remap_level_func *sloped;   ///< likewise
    remap_boxed_func *boxed;    ///< likewise
    int box_size[2];            ///< the most, in pixels
};

/** The full-size planes of a layer, or its subsampled ones. */
typedef struct RemapPlaneGroup {
    RemapCPUPlane planes[4];
    int nb_planes;
    const RemapFormat *format;
    const RemapMap *map;
    const RemapGrid *grid;      ///< by which they are rendered
    const RemapTile *tiles;     ///< of that grid
    const RemapDSPContext *dsp;
    RemapScratch *scratch;      ///< NULL if no tile is averaged
    const struct RemapMiniatures *miniatures;

    int layer;
    const uint8_t *mix;             ///< its data, or NULL if the plan is not mixed
    const RemapMixTile *mix_tiles;  ///< of the grid
} RemapPlaneGroup;

/** Where the planes of a group are rendered to. */
typedef struct RemapRectangle {
    uint8_t *data[4];
    ptrdiff_t linesize[4];
    int w, h;
    int streamed;               ///< a bit for each plane that is written past the cache
} RemapRectangle;

/** @param p the index of a plane of the frame, which becomes the group's next */
void ff_remap_add_plane(RemapPlaneGroup *g, const RemapPlan *plan, const RemapLayer *layer,
                        const AVFrame *in, int p);

/** Let a plane of a group read another picture of its format. Its padding has been set. */
void ff_remap_set_source(RemapCPUPlane *plane, const RemapPlaneGroup *g, const uint8_t *src,
                         ptrdiff_t linesize, int w, int h);

/** @param border an enum RemapBorder, in place of the map's */
void ff_remap_render_tile(const RemapPlaneGroup *g, const RemapRectangle *dst,
                          const RemapTile *tile, int border);

/**
 * Render up to REMAP_SLOPED_H whole rows of a smooth tile that is inside, all at once.
 *
 * @return 0 if that cannot be done, or would be slower than REMAP_TILE_H rows at a time
 */
int ff_remap_render_tall(const RemapPlaneGroup *g, const RemapRectangle *dst,
                         const RemapTile *tile);

/**
 * Sample h rows of a tile that is not raw, with a clamped border and from a plane with no padding.
 *
 * @param taps overwritten; those that are left as moved have no position
 * @return 0 if it reads too much of the source for this, in which case nothing has been done
 */
int ff_remap_sample_clamped(const RemapCPUPlane *plane, const RemapDSPContext *dsp,
                            uint8_t *dst, ptrdiff_t linesize, const RemapTile *tile,
                            RemapTaps *taps, int h);

/** Prefetch what h rows of a tile would read, if it were that many tiles to the right. */
void ff_remap_prefetch_source(const RemapPlaneGroup *g, const RemapTile *tile, int h, int ahead);

/** Add the samples of one pixel in each plane of a group to their sums. */
void ff_remap_add_pixels(double sums[4][4], uint8_t *const pixels[4], const RemapPlaneGroup *g);

/** Set those pixels to the mean of the count that have been added. */
void ff_remap_put_means(uint8_t *const pixels[4], double sums[4][4], int count,
                        const RemapPlaneGroup *g);

/** The opacities that tell where in a tile a layer has no effect. */
typedef struct RemapCover {
    const uint8_t *own;     ///< NULL if it is opaque
    const uint8_t *above;   ///< those of the layers that are laid over it
    int nb_above;
} RemapCover;

/** Average a tile that shrinks, but maybe not where it is covered. See plan/footprint.h. */
void ff_remap_shrink_tile(const RemapPlaneGroup *g, const RemapRectangle *dst,
                          const RemapTileView *view, const RemapFootprint *footprint,
                          const RemapCover *cover);

/** Find the tile of a rectangle that starts at its pixel (x, y). */
static av_always_inline void remap_crop_tile(RemapRectangle *tile, const RemapRectangle *whole,
                                             const RemapPlaneGroup *g, int x, int y)
{
    for (int p = 0; p < g->nb_planes; p++) {
        tile->data[p]     = whole->data[p] + y * whole->linesize[p] + x * g->planes[p].step;
        tile->linesize[p] = whole->linesize[p];
    }
    tile->w        = FFMIN(whole->w - x, REMAP_TILE_W);
    tile->h        = FFMIN(whole->h - y, REMAP_TILE_H);
    tile->streamed = whole->streamed;
}

/** Go over the taps that have been gathered, and give them the samples that are not blended. */
void ff_remap_unblend_taps(uint8_t *dst, const RemapCPUPlane *plane, const int first[2], int taps);

/**
 * Copy the taps x taps pixels that the pixel (x, y) of a tile is made of, with no gaps.
 *
 * @param pos  set to its position
 * @param step that of the plane, as a constant
 * @return 0 if it has the fill color, in which case nothing is copied
 */
static av_always_inline int remap_gather(uint8_t *dst, int pos[2], const RemapCPUPlane *plane,
                                         const RemapTile *tile, int x, int y, int border,
                                         int step, int taps)
{
    const int bits = taps > 1 ? REMAP_FRAC_BITS : 0;
    const int w = plane->size[0], h = plane->size[1];
    int first[2], columns[REMAP_MAX_TAPS], missed = 0;

    remap_position(pos, tile, tile->type, plane->sampling.map, x, y, bits);
    for (int c = 0; c < 2; c++) {
        first[c] = tile->origin[c] + (pos[c] >> bits) - (taps - 1) / 2;
        missed  |= first[c] <= -taps || first[c] >= plane->size[c];
    }
    if (pos[0] == REMAP_OUTSIDE || (missed && border == REMAP_BORDER_FILL))
        return 0;

    for (int i = 0; i < taps; i++)
        columns[i] = remap_fold(first[0] + i, w, remap_axis_border(border, 0));
    for (int j = 0; j < taps; j++) {
        const int row = remap_fold(first[1] + j, h, remap_axis_border(border, 1));

        for (int i = 0; i < taps; i++, dst += step) {
            const ptrdiff_t column = remap_cross_pole(columns[i], first[1] + j, w, h, border);
            const ptrdiff_t offset = row * plane->linesize + column * step;

            memcpy(dst, (row | column) < 0 ? plane->fill : plane->src + offset, step);
        }
    }
    if (plane->unblended && border == REMAP_BORDER_FILL)
        ff_remap_unblend_taps(dst - taps * taps * step, plane, first, taps);
    return 1;
}

static av_always_inline void remap_prefetch(const uint8_t *start, ptrdiff_t size)
{
#if AV_HAS_BUILTIN(__builtin_prefetch)
    const int cache_line = 64;
    const uintptr_t end  = (uintptr_t)start + size;

    for (uintptr_t line = (uintptr_t)start & -cache_line; line < end; line += cache_line)
        __builtin_prefetch((const void *)line, 0, 2);
#endif
}

#endif /* AVFILTER_REMAP_CPU_TILE_H */
