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

// Weigh rows across and down, for a plain resize.

#include "libavutil/aarch64/asm.S"

// RemapAcross and RemapClose both start with a RemapRounding. These follow it.
#define COUNTS          16
#define TABLES          24
#define PLACES          40

// v0 and v2 shift right by bits and by shift. v1 is max, and v3 is mask.
.macro load_rounding address
        ld4r            {v0.4s, v1.4s, v2.4s, v3.4s}, [\address]
        neg             v0.4s,  v0.4s
        dup             v1.8h,  v1.h[0]
        dup             v2.8h,  v2.h[0]
        dup             v3.8h,  v3.h[0]
        neg             v2.8h,  v2.8h
.endm

// Round and clip two vectors of sums, into the words of the first.
.macro round_sums low, high
        srshl           \low\().4s,  \low\().4s,  v0.4s
        srshl           \high\().4s, \high\().4s, v0.4s
        sqxtun          \low\().4h,  \low\().4s
        sqxtun2         \low\().8h,  \high\().4s
        umin            \low\().8h,  \low\().8h,  v1.8h
.endm

.macro clear first, rest:vararg
        movi            \first\().16b, #0
.ifnb \rest
        clear           \rest
.endif
.endm

// Weigh the eight taps of one sample, which start at x7 + start.
.macro weigh_taps size, sum, start, taps, weights
        ld1             {\weights\().8h}, [x4], #16
.if \size == 1
        ldr             d\taps, [x7, \start, uxtw]
        uxtl            v\taps\().8h, v\taps\().8b
.else
        ldr             q\taps, [x7, \start, uxtw]
        ushl            v\taps\().8h,  v\taps\().8h,  v2.8h
        and             v\taps\().16b, v\taps\().16b, v3.16b
.endif
        smlal           \sum\().4s, v\taps\().4h, \weights\().4h
        smlal2          \sum\().4s, v\taps\().8h, \weights\().8h
.endm

// void ff_remap_across_*_neon(void *dst, const uint8_t *src, const RemapAcross *across)
.macro across name, size
function ff_remap_across_\name\()_neon, export=1
        load_rounding   x2
        ldp             w5,  w6,  [x2, #COUNTS]
        ldp             x3,  x4,  [x2, #TABLES]
1:
        ldp             w8,  w9,  [x3], #8
        ldp             w10, w11, [x3], #8
        ldp             w12, w13, [x3], #8
        ldp             w14, w15, [x3], #8
        clear           v16, v17, v18, v19, v20, v21, v22, v23
        mov             x7,  x1
        mov             w2,  w6
2:
        weigh_taps      \size, v16, w8,  24, v4
        weigh_taps      \size, v17, w9,  25, v5
        weigh_taps      \size, v18, w10, 26, v6
        weigh_taps      \size, v19, w11, 27, v7
        weigh_taps      \size, v20, w12, 28, v4
        weigh_taps      \size, v21, w13, 29, v5
        weigh_taps      \size, v22, w14, 30, v6
        weigh_taps      \size, v23, w15, 31, v7
        add             x7,  x7,  #8 * \size
        subs            w2,  w2,  #1
        b.gt            2b

        addp            v16.4s, v16.4s, v17.4s
        addp            v18.4s, v18.4s, v19.4s
        addp            v20.4s, v20.4s, v21.4s
        addp            v22.4s, v22.4s, v23.4s
        addp            v16.4s, v16.4s, v18.4s
        addp            v20.4s, v20.4s, v22.4s
        round_sums      v16, v20
        st1             {v16.8h}, [x0], #16
        subs            w5,  w5,  #8
        b.gt            1b
        ret
endfunc
.endm

across bytes, 1
across words, 2

// Weigh a pair of taps of four samples, in both rows. A place of 0x80 gives a 0.
.macro weigh_close start, places, a, b, c, d
        ldr             q2,  [x14, \start, uxtw]
        ldr             q3,  [x15, \start, uxtw]
        ld1             {v8.8h}, [x8], #16
        tbl             v2.16b, {v2.16b}, \places\().16b
        tbl             v3.16b, {v3.16b}, \places\().16b
        smlal           \a\().4s, v2.4h, v8.4h
        smlal2          \b\().4s, v2.8h, v8.8h
        smlal           \c\().4s, v3.4h, v8.4h
        smlal2          \d\().4s, v3.8h, v8.8h
.endm

// Store eight samples, whose taps have a sum each.
.macro store_close address, a, b, c, d
        addp            \a\().4s, \a\().4s, \b\().4s
        addp            \c\().4s, \c\().4s, \d\().4s
        round_sums      \a, \c
        st1             {\a\().8h}, [\address], #16
.endm

// void ff_remap_across_close_neon(uint16_t *dst, ptrdiff_t stride, const uint8_t *first,
//                                 const uint8_t *second, const RemapClose *close)
function ff_remap_across_close_neon, export=1
        str             d8,  [sp, #-16]!
        load_rounding   x4
        ldp             w5,  w6,  [x4, #COUNTS]
        ldp             x7,  x8,  [x4, #TABLES]
        ldp             x9,  x4,  [x4, #PLACES]
        add             x1,  x0,  x1
1:
        ldp             w10, w11, [x7], #8
        ldp             w12, w13, [x7], #8
        ld1             {v4.8h, v5.8h, v6.8h, v7.8h}, [x9], #64
        clear           v16, v17, v18, v19, v20, v21, v22, v23
        clear           v24, v25, v26, v27, v28, v29, v30, v31
        mov             x14, x2
        mov             x15, x3
        mov             w16, w6
2:
        // The tables have the fours in the order 0, 2, 1, 3.
        weigh_close     w10, v4, v16, v17, v24, v25
        weigh_close     w11, v5, v20, v21, v28, v29
        weigh_close     w12, v6, v18, v19, v26, v27
        weigh_close     w13, v7, v22, v23, v30, v31
        add             x14, x14, x4
        add             x15, x15, x4
        subs            w16, w16, #1
        b.gt            2b

        store_close     x0,  v16, v17, v18, v19
        store_close     x0,  v20, v21, v22, v23
        store_close     x1,  v24, v25, v26, v27
        store_close     x1,  v28, v29, v30, v31
        subs            w5,  w5,  #16
        b.gt            1b
        ldr             d8,  [sp], #16
        ret
endfunc

// void ff_remap_down_*_neon(uint8_t *dst, const uint8_t *src, ptrdiff_t stride,
//                           const int16_t *weights, int nb_taps, int n,
//                           const RemapRounding *rounding)
.macro down name, size
function ff_remap_down_\name\()_neon, export=1
        load_rounding   x6
        neg             v2.8h,  v2.8h
1:
        clear           v16, v17, v18, v19
        mov             x7,  x1
        mov             x8,  x3
        mov             w9,  w4
2:
        ld1             {v4.8h, v5.8h}, [x7], x2
        ld1r            {v6.8h}, [x8], #2
        smlal           v16.4s, v4.4h,  v6.4h
        smlal2          v17.4s, v4.8h,  v6.8h
        smlal           v18.4s, v5.4h,  v6.4h
        smlal2          v19.4s, v5.8h,  v6.8h
        subs            w9,  w9,  #1
        b.gt            2b

        round_sums      v16, v17
        round_sums      v18, v19
.if \size == 1
        uzp1            v16.16b, v16.16b, v18.16b
        st1             {v16.16b}, [x0], #16
.else
        ushl            v16.8h, v16.8h, v2.8h
        ushl            v17.8h, v18.8h, v2.8h
        st1             {v16.8h, v17.8h}, [x0], #32
.endif
        add             x1,  x1,  #32
        subs            w5,  w5,  #16
        b.gt            1b
        ret
endfunc
.endm

down bytes, 1
down words, 2
