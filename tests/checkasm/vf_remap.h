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

#ifndef TESTS_CHECKASM_REMAP_H
#define TESTS_CHECKASM_REMAP_H

#include "checkasm.h"

#include "libavfilter/remap/cpu/dsp.h"

static inline int between(int min, int max)
{
    return min + rnd() % (max - min + 1);
}

/** Noise, or only the two extremes, which make filters overshoot the most. */
static inline void randomize(void *buffer, size_t size, int extremes)
{
    uint8_t *bytes = buffer;

    for (size_t i = 0; i < size; i++)
        bytes[i] = !extremes ? rnd() : i & 1 && extremes == 2 ? bytes[i - 1] : -(rnd() & 1);
}

/** What a function samples, and how. */
typedef struct SampleKind {
    int interp;
    int size;       ///< bytes in a sample
    int n;          ///< samples in a pixel
    int is_wide;    ///< it writes two bytes for each that it reads
} SampleKind;

void checkasm_remap_sample(remap_sample_func *sample, SampleKind kind);

/** There is no version in C, so the reference is the two steps that it stands for. */
void checkasm_remap_boxed(remap_boxed_func *boxed, remap_locate_func *locate,
                          remap_sample_func *sample, SampleKind kind);

#endif /* TESTS_CHECKASM_REMAP_H */
