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
 * Average a tile from a smaller copy of the source, for both C and CUDA.
 *
 * A lattice takes a subsample for about every pixel of the source that it passes over. That has
 * no bound where the border shows the source again and again. Near a pole, a footprint is a sliver
 * along a row of the source, which a lattice passes over many times.
 *
 * A miniature is a plane of the source, reduced by a power of two along each axis. Each of its
 * pixels is the mean of a block of the source; the last ones may be cut short. A pixel of the
 * output is the mean of up to four ordinary samples of it.
 *
 * A plain mean would fold stripes about as wide as a block into coarse ones, which no sampling
 * removes. So a block has a skirt of half its side on each end, which counts a third as much.
 */

#ifndef AVFILTER_REMAP_PLAN_MINIATURE_H
#define AVFILTER_REMAP_PLAN_MINIATURE_H

#include "footprint.h"

/** Of a block's side, and of its area. CUDA sums a block for each tap, so that bounds its work. */
#define REMAP_MAX_LOG2_BLOCK   8
#define REMAP_MAX_LOG2_AREA    10
/** Along a longer side a block has no skirt, so that the bound only doubles. */
#define REMAP_MAX_LOG2_SKIRTED 4
/** A tile has no lattice if an output that shrank like it would show more copies of the source. */
#define REMAP_MAX_COPIES       4

/** How a tile is taken from a miniature, along the source's x and y. */
typedef struct RemapReduction {
    int log2[2];    ///< of the side of a block
    /**
     * A sample is taken this far to each side of a pixel's position, or only one if it is 0.
     * In 1/REMAP_FRAC_ONE pixel of the miniature, and at most a whole one.
     */
    int spread[2];
    int border;     ///< of the miniature
} RemapReduction;

/** If not, the miniature is the source itself. */
REMAP_INLINE int remap_has_blocks(const RemapReduction *r)
{
    return r->log2[0] | r->log2[1];
}

REMAP_INLINE int remap_border_repeats(int border)
{
    return border >= REMAP_BORDER_REFLECT;
}

/** @param grid its w, h, src_w and src_h are used, here and below */
REMAP_INLINE int remap_shows_many_copies(const RemapFootprint *f, const RemapGrid *grid)
{
    /* In 1/8 pixel. */
    const long long across = remap_clip(f->scale[0] / (REMAP_FRAC_ONE / 8), 8, 1 << 14);
    const long long down   = remap_clip(f->scale[1] / (REMAP_FRAC_ONE / 8), 8, 1 << 14);

    return across * down * grid->w * grid->h > 64LL * REMAP_MAX_COPIES * grid->src_w * grid->src_h;
}

/** Whether a tile is within 45 degrees of a sphere's pole, and shrinks mostly along the rows. */
REMAP_INLINE int remap_is_polar(const RemapFootprint *f, const RemapTileView *v,
                                const RemapGrid *grid)
{
    int pos[2];

    if (f->extent[0] <= 2 * f->extent[1] || !remap_look_up(pos, v, v->size[0] / 2, v->size[1] / 2))
        return 0;
    return remap_abs((pos[1] >> REMAP_FRAC_BITS) - grid->src_h / 2) > grid->src_h / 4;
}

/**
 * Whether a tile is likely to lie across two copies of a flat source, and needs no blocks. Its
 * pixels could not share a lattice.
 */
REMAP_INLINE int remap_is_creased(const RemapFootprint *f, const RemapTileView *v, int border)
{
    return border < REMAP_BORDER_RING && v->tile->type == REMAP_TILE_RAW &&
           remap_max(f->extent[0], f->extent[1]) <= 2 * REMAP_SPACING;
}

/** A mirror stands in the middle of the source's last pixel, which is at the end of a block. */
REMAP_INLINE int remap_miniature_border(int border)
{
    return border == REMAP_BORDER_MIRROR ? REMAP_BORDER_REFLECT : border;
}

/**
 * @param f      of a tile that shrinks
 * @param border of its map
 * @return whether it is taken from a miniature; if not, r is left alone
 */
REMAP_INLINE int remap_find_reduction(RemapReduction *r, const RemapFootprint *f,
                                      const RemapTileView *v, const RemapGrid *grid, int border)
{
    int wanted[2] = { 0, 0 };

    if (!remap_border_repeats(border))
        return 0;
    if (!remap_shows_many_copies(f, grid) && !remap_is_creased(f, v, border) &&
        !(border == REMAP_BORDER_SPHERE && remap_is_polar(f, v, grid)))
        return 0;

    REMAP_UNROLL
    for (int c = 0; c < 2; c++) {
        REMAP_ROLLED
        while (f->extent[c] >> wanted[c] > 2 * REMAP_SPACING && wanted[c] < REMAP_MAX_LOG2_BLOCK)
            wanted[c]++;
    }

    REMAP_UNROLL
    for (int c = 0; c < 2; c++) {
        const int room   = REMAP_MAX_LOG2_AREA - remap_min(wanted[!c], REMAP_MAX_LOG2_AREA / 2);
        const int log2   = remap_min(wanted[c], room);
        const int extent = f->extent[c] >> log2;

        r->log2[c] = log2;
        /* The samples part gradually, until each is in the middle of its half of the extent. */
        r->spread[c] = remap_clip(remap_min((extent - REMAP_ONSET) * 2 / 3, extent / 4),
                                  0, REMAP_FRAC_ONE);
    }
    r->border = remap_has_blocks(r) ? remap_miniature_border(border) : border;
    return 1;
}

/** Turn a width or a height of the source into that of a miniature. */
REMAP_INLINE int remap_reduce_size(int size, int log2)
{
    return ((size - 1) >> log2) + 1;
}

/** The pixels on each end of a block that count too. @param log2 of its side, here and below */
REMAP_INLINE int remap_skirt(int log2)
{
    return log2 <= REMAP_MAX_LOG2_SKIRTED ? 1 << log2 >> 1 : 0;
}

/** The first column or row of the source that counts for a block. */
REMAP_INLINE int remap_block_start(int block, int log2)
{
    return remap_max((block << log2) - remap_skirt(log2), 0);
}

/** The one after the last. @param size of the source */
REMAP_INLINE int remap_block_end(int block, int log2, int size)
{
    return remap_min(((block + 1) << log2) + remap_skirt(log2), size);
}

/** How much one of those counts. */
REMAP_INLINE int remap_line_weight(int line, int block, int log2)
{
    return remap_skirt(log2) && line >> log2 == block ? 3 : 1;
}

/** How much they count together. */
REMAP_INLINE int remap_block_weight(int block, int log2, int size)
{
    const int own = remap_min(size - (block << log2), 1 << log2);

    return remap_block_end(block, log2, size) - remap_block_start(block, log2) +
           (remap_skirt(log2) ? 2 * own : 0);
}

/** Turn a coordinate of a position in the source into one in a miniature. */
REMAP_INLINE int remap_reduce_position(int pos, int log2)
{
    return ((pos + REMAP_FRAC_ONE / 2) >> log2) - REMAP_FRAC_ONE / 2;
}

/**
 * Find where one of the four samples of a pixel is, from its position and along x (0) or y (1).
 * Where there is no spread, two of them are the same.
 */
REMAP_INLINE int remap_spread_sample(const RemapReduction *r, int sample, int c)
{
    return sample >> c & 1 ? r->spread[c] : -r->spread[c];
}

/** Whether a sample is the same as one with a lower number. */
REMAP_INLINE int remap_is_twin(const RemapReduction *r, int sample)
{
    return (sample & 1 && !r->spread[0]) || (sample & 2 && !r->spread[1]);
}

/** @param sum of samples whose weights add up to count, and which have that many unused low bits */
REMAP_INLINE unsigned remap_round_block(unsigned sum, unsigned count, int shift)
{
    /* Stray low bits could carry it beyond the highest value. */
    return remap_min(((sum >> shift) + count / 2) / count, 0xffff >> shift) << shift;
}

#endif /* AVFILTER_REMAP_PLAN_MINIATURE_H */
