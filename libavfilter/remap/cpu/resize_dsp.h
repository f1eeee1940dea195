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
 * The inner loops of a plain resize. See plan/resize.h.
 *
 * They know nothing of pixels. Where samples are interleaved, the others get a weight of 0.
 * A weighed row has 16 bits for each sample, or a float if the source has floats.
 */

#ifndef AVFILTER_REMAP_CPU_RESIZE_DSP_H
#define AVFILTER_REMAP_CPU_RESIZE_DSP_H

#include <stddef.h>
#include <stdint.h>

/** A block of weights is for this many samples of the output, and has as many for each. */
#define REMAP_RESIZE_BLOCK 8
/** Rows are weighed down in multiples of this many samples. */
#define REMAP_RESIZE_STEP  16

/** How samples that are whole numbers are read or written. Assembly knows the layout. */
typedef struct RemapRounding {
    int bits;           ///< that are rounded off a sum
    int max;            ///< what it is then clipped to
    int shift;          ///< unused low bits in a sample of the source, or of the output
    int mask;           ///< for a sample of the source, after that shift
} RemapRounding;

/** Assembly knows the layout. */
typedef struct RemapAcross {
    RemapRounding rounding;
    int count;          ///< of the output's samples, a multiple of REMAP_RESIZE_BLOCK
    int nb_blocks;      ///< for each REMAP_RESIZE_BLOCK of those, one after the other
    int32_t *starts;    ///< of each sample's taps in a row of the source, in bytes
    int16_t *weights;
} RemapAcross;

typedef void remap_across_func(void *dst, const uint8_t *src, const RemapAcross *across);

/** Four samples of the output, whose first two taps all lie within this many bytes, are close. */
#define REMAP_CLOSE_BYTES 16

/**
 * For bytes, if each four samples are close. Assembly knows the layout.
 *
 * The tables have the fours of each REMAP_RESIZE_STEP samples in the order 0, 2, 1, 3.
 */
typedef struct RemapClose {
    RemapRounding rounding;
    int count;          ///< of the output's samples, a multiple of REMAP_RESIZE_STEP
    int nb_pairs;       ///< of taps, for each of them
    int32_t *starts;    ///< for each four, where the bytes of their first pairs start in a row
    int16_t *weights;   ///< by REMAP_RESIZE_STEP samples, by pair, by sample, and then two
    uint16_t *places;   ///< of each sample's first two taps in those bytes, plus 0x8000
    ptrdiff_t spacing;  ///< from one pair to the next, in bytes
    int is_compact;     ///< those bytes have all the other pairs too
} RemapClose;

/** Weigh two rows, which then share the loads of the tables. @param stride of dst, in bytes */
typedef void remap_close_func(uint16_t *dst, ptrdiff_t stride, const uint8_t *first,
                              const uint8_t *second, const RemapClose *close);

/** Where in the tables of a RemapClose a sample is, and the other way round. */
static inline int remap_close_index(int i)
{
    return (i & ~12) | (i & 4) << 1 | (i & 8) >> 1;
}

/**
 * @param stride  of the rows at src, in bytes
 * @param weights one for each of those rows, and a 0 if they are odd in number. That row is read.
 * @param n       a positive multiple of REMAP_RESIZE_STEP
 */
typedef void remap_down_func(uint8_t *dst, const uint8_t *src, ptrdiff_t stride,
                             const int16_t *weights, int nb_taps, int n,
                             const RemapRounding *rounding);

/** How samples are stored. Words have up to 14 bits, and full words more. */
enum RemapSampleType {
    REMAP_BYTES,
    REMAP_WORDS,
    REMAP_FULL_WORDS,
    REMAP_HALVES,
    REMAP_FLOATS,
    REMAP_NB_SAMPLE_TYPES,
};

typedef struct RemapResizeDSPContext {
    remap_across_func *across[REMAP_NB_SAMPLE_TYPES];
    remap_close_func *across_close;
    /** That for REMAP_WORDS also widens bytes. */
    remap_down_func *down[REMAP_NB_SAMPLE_TYPES];
} RemapResizeDSPContext;

void ff_remap_resize_dsp_init(RemapResizeDSPContext *dsp);
void ff_remap_resize_dsp_init_aarch64(RemapResizeDSPContext *dsp);
void ff_remap_resize_dsp_init_x86(RemapResizeDSPContext *dsp);

#endif /* AVFILTER_REMAP_CPU_RESIZE_DSP_H */
