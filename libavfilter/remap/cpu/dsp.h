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
 * The inner loops that apply a compiled map on the CPU, a tile at a time.
 */

#ifndef AVFILTER_REMAP_CPU_DSP_H
#define AVFILTER_REMAP_CPU_DSP_H

#include <stddef.h>
#include <stdint.h>

#include "libavutil/mem_internal.h"

#include "libavfilter/remap/plan/tile.h"

/** With one byte or three samples a pixel, this many pixels after the last tap may be read. */
#define REMAP_OVERREAD 2

/** In a level tile, each run of 8 bytes reads this many from the source, in taps + 1 rows. */
#define REMAP_LEVEL_W 16

/** Where y ranges farther within a run, loading each pixel by itself is faster. */
#define REMAP_MAX_RISE 8
/** The most rows that a sloped function renders. Assembly knows it. */
#define REMAP_SLOPED_H 56

/** The bytes in a row of a box, and the most rows that one has. See RemapBoxes. */
#define REMAP_BOX_W 64
#define REMAP_BOX_H 26

#define REMAP_WEIGH_STEP 16

#define REMAP_TRANSPOSE_STEP 8

/** The highest density across that RemapDSPContext.average takes. */
#define REMAP_AVERAGE_DENSITY 3

/* Assembly knows the offsets in the structures below. */

/** Where the samples of one row of a tile come from. */
typedef struct RemapTaps {
    /** Of the top left tap, in bytes. */
    DECLARE_ALIGNED(32, int, offsets)[REMAP_TILE_W];
    /** For x and then y: REMAP_FRAC_ONE less the fraction, and the fraction. Not for nearest. */
    uint8_t fractions[REMAP_TILE_W][4];
    /** A bit for each sample whose taps had to be moved into the window. */
    uint32_t moved;
    uint32_t padding[7];
} RemapTaps;

/** Where in a plane reading may start. */
typedef struct RemapWindow {
    int last[2];    ///< the last such column and row; not negative
    int step[2];    ///< in bytes, to the next column and row
    int margin;     ///< see RemapGeometry
    int bits;
    int dip[2];     ///< for level tiles, as in RemapBoxes
    int rise;       ///< for sloped tiles, how far y may range within a run; positive
} RemapWindow;

/**
 * A row of a tile is cut into runs of remap_box_run() pixels. A box is a rectangle
 * of the source that has all the taps of one run, and that lies in the source. The
 * boxes of a tile are of one size.
 */
typedef struct RemapBoxes {
    int last[2];    ///< the last column and row where a box may start; not negative
    int dip[2];     ///< the least that each polynomial gains within a run; not positive
    int linesize;   ///< of the source
    int rows;       ///< more than a sample has taps in one direction
    int shift;      ///< unused low bits in samples of two bytes
    int ahead;      ///< what lies this many bytes from the last two rows of a box may be prefetched
    const uint8_t *map;     ///< the start of the compiled map
} RemapBoxes;

/** @param step the bytes in a pixel, up to 4 */
static inline int remap_box_run(int step)
{
    return step == 1 ? 32 : step == 2 ? 16 : 8;
}

typedef struct RemapSampling {
    const uint8_t *map;     ///< the start of the compiled map
    int depth, shift;       ///< of samples of two bytes or more
    int nb_samples;         ///< in a pixel
    int nb_taps;            ///< in each direction
} RemapSampling;

/** How a lattice of subsamples is averaged. See plan/footprint.h. */
typedef struct RemapAverageWeights {
    /** The weights along each axis add up to 256. Those across are followed by a 0. */
    const int16_t *across;
    const int *down;
    int density[2];     ///< subsamples from one pixel to the next
    int spans[2];       ///< the number of weights, which is odd and less than twice the density
} RemapAverageWeights;

/* The first four do h rows of REMAP_TILE_W pixels. Planes need no alignment. */

/** @param map the start of the compiled map */
typedef void remap_locate_func(RemapTaps *taps, const RemapTile *tile, const uint8_t *map,
                               const RemapWindow *window, int h);

typedef void remap_sample_func(uint8_t *dst, ptrdiff_t dst_linesize,
                               const uint8_t *src, ptrdiff_t src_linesize,
                               const RemapTaps *taps, const RemapSampling *sampling, int h);

/**
 * Locate and sample in one step, for a smooth tile that is inside and level: the taps of each run
 * fit into the bytes that REMAP_LEVEL_W describes. Linear sampling takes each byte as a sample.
 */
typedef void remap_level_func(uint8_t *dst, ptrdiff_t dst_linesize, const uint8_t *src,
                              const RemapTile *tile, const RemapWindow *window, int h);

/**
 * The same for a smooth tile whose taps fit into boxes. Samples with a tap beyond the source are
 * undefined. Nearest sampling takes each byte as a sample.
 */
typedef void remap_boxed_func(uint8_t *dst, ptrdiff_t dst_linesize, const uint8_t *src,
                              const RemapTile *tile, const RemapBoxes *boxes, int h);

/** @param w,h of the source, in pixels; positive multiples of REMAP_TRANSPOSE_STEP */
typedef void remap_transpose_func(uint8_t *dst, ptrdiff_t dst_linesize,
                                  const uint8_t *src, ptrdiff_t src_linesize, int w, int h);

/**
 * Copy h rows past the cache. The addresses, linesizes and size are multiples of 32. Other
 * threads see the result after end_streaming().
 */
typedef void remap_stream_func(uint8_t *dst, ptrdiff_t dst_linesize,
                               const uint8_t *src, ptrdiff_t src_linesize, int size, int h);

/**
 * Add up count runs of n samples, each run with its weight, modulo 2^32.
 *
 * @param stride  from one run to the next, in bytes
 * @param weights from 0 to 256
 * @param n       a positive multiple of REMAP_WEIGH_STEP
 */
typedef void remap_weigh_func(uint32_t *dst, const uint8_t *src, ptrdiff_t stride,
                              const int *weights, int count, int n);

/** The same for bytes, with weights that add up to 256, less 32768. n is a multiple of 32. */
typedef void remap_weigh_bytes_func(int16_t *dst, const uint8_t *src, ptrdiff_t stride,
                                    const int *weights, int count, int n);

/**
 * Average a row from weigh_bytes across, to n bytes, where n is a positive multiple of 8.
 *
 * @param stride  from the first pixel with weight in one result to that in the next, in bytes
 * @param weights add up to 256; count of them, and then 0 up to a multiple of 8, for which
 *                src is read as well
 */
typedef void remap_decimate_func(uint8_t *dst, const int16_t *src, ptrdiff_t stride,
                                 const int16_t *weights, int count, int n);

/** Both in one step, for h rows of n bytes. It may read 64 bytes past the subsamples of a row. */
typedef void remap_average_func(uint8_t *dst, ptrdiff_t dst_linesize,
                                const uint8_t *src, ptrdiff_t src_linesize,
                                const RemapAverageWeights *weights, int n, int h);

typedef struct RemapDSPContext {
    remap_locate_func *locate[4];       ///< for each RemapTileType but REMAP_TILE_FILL
    /** For each RemapInterp, bytes in a sample less one, and samples in a pixel less one. */
    remap_sample_func *sample[4][2][4];
    remap_level_func *level[2][2];      ///< nearest and linear, for pixels of one and two bytes
    remap_transpose_func *transpose[2]; ///< likewise for one and two
    remap_weigh_func *weigh[3];         ///< for samples of one, two and four bytes
    remap_weigh_bytes_func *weigh_bytes;
    remap_decimate_func *decimate[3];   ///< for pixels of one, two and four samples

    /* Any of these may be NULL. */
    /** As level[1], but each run reads rise + 2 rows, and h may be up to REMAP_SLOPED_H. */
    remap_level_func *sloped[2];
    remap_boxed_func *boxed[4][2][4];   ///< indexed as sample is
    remap_average_func *average[4];     ///< for samples in a pixel less one
    remap_stream_func *stream;
    void (*end_streaming)(void);
} RemapDSPContext;

/** Expand F(taps, size, n) for each size of a sample in bytes and number of them in a pixel. */
#define REMAP_PIXEL_SIZES(F, taps) F(taps, 1, 1) F(taps, 1, 2) F(taps, 1, 3) F(taps, 1, 4) \
                                   F(taps, 2, 1) F(taps, 2, 2) F(taps, 2, 3) F(taps, 2, 4)
/** The same for each RemapInterp, which is av_log2(taps). */
#define REMAP_VARIANTS(F) REMAP_PIXEL_SIZES(F, 1) REMAP_PIXEL_SIZES(F, 2) \
                          REMAP_PIXEL_SIZES(F, 4) REMAP_PIXEL_SIZES(F, 8)

void ff_remap_dsp_init(RemapDSPContext *dsp);
void ff_remap_dsp_init_aarch64(RemapDSPContext *dsp);
void ff_remap_dsp_init_x86(RemapDSPContext *dsp);

#endif /* AVFILTER_REMAP_CPU_DSP_H */
