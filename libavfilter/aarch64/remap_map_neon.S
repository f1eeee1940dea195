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

#include "remap_tile.S"

#define POINT_BITS      12
// From one row of points to the next, in bytes
#define POINT_STRIDE    (520 * 8)

// RemapSiting
#define SITING_SITE     8

.macro quantize4 x, y, dst_x, dst_y
        fcmge           v4.4s, \x\().4s, v16.4s
        fcmge           v5.4s, \y\().4s, v17.4s
        fcmgt           v6.4s, v18.4s, \x\().4s
        fcmgt           v7.4s, v19.4s, \y\().4s
        and             v4.16b, v4.16b, v5.16b
        and             v6.16b, v6.16b, v7.16b
        fcvtzs          \dst_x\().4s, \x\().4s, #POINT_BITS
        fcvtzs          \dst_y\().4s, \y\().4s, #POINT_BITS
        and             v4.16b, v4.16b, v6.16b
        bif             \dst_x\().16b, v31.16b, v4.16b
        bif             \dst_y\().16b, v31.16b, v4.16b
        st2             {\dst_x\().4s, \dst_y\().4s}, [x0], #32
.endm

// void ff_remap_quantize_neon(RemapPoint *dst, const float *xs, const float *ys,
//                             const RemapLimits *limits, int n)
function ff_remap_quantize_neon, export=1
        ld4r            {v16.4s, v17.4s, v18.4s, v19.4s}, [x3]
        load_outside    v31
1:
        ld1             {v20.4s, v21.4s, v22.4s, v23.4s}, [x1], #64
        ld1             {v24.4s, v25.4s, v26.4s, v27.4s}, [x2], #64
        subs            w4,  w4,  #16
        quantize4       v20, v24, v0,  v1
        quantize4       v21, v25, v2,  v3
        quantize4       v22, v26, v0,  v1
        quantize4       v23, v27, v2,  v3
        b.gt            1b
        ret
endfunc

// void ff_remap_widen_neon(RemapPoint *dst, const uint16_t *xs, const uint16_t *ys,
//                          const int ends[2], int n)
function ff_remap_widen_neon, export=1
        ldr             d0,  [x3]
        movi            v1.4s, #1
        load_outside    v31
        sub             v0.4s, v0.4s, v1.4s
        sqxtun          v0.4h, v0.4s
        dup             v16.8h, v0.h[0]                 // the last x and y that are inside
        dup             v17.8h, v0.h[1]
1:
        ld1             {v4.8h}, [x1], #16
        ld1             {v5.8h}, [x2], #16
        cmhi            v6.8h, v4.8h, v16.8h
        cmhi            v7.8h, v5.8h, v17.8h
        ushll           v0.4s, v4.4h, #POINT_BITS
        ushll           v1.4s, v5.4h, #POINT_BITS
        orr             v7.16b, v6.16b, v7.16b
        ushll2          v2.4s, v4.8h, #POINT_BITS
        ushll2          v3.4s, v5.8h, #POINT_BITS
        sxtl            v6.4s, v7.4h
        sxtl2           v7.4s, v7.8h
        bit             v0.16b, v31.16b, v6.16b
        bit             v1.16b, v31.16b, v6.16b
        bit             v2.16b, v31.16b, v7.16b
        bit             v3.16b, v31.16b, v7.16b
        subs            w4,  w4,  #8
        st2             {v0.4s, v1.4s}, [x0], #32
        st2             {v2.4s, v3.4s}, [x0], #32
        b.gt            1b
        ret
endfunc

// Turn four neighbors of v0 and v1 into what remap_add_neighbor() adds.
.macro neighbor x, y, default_x, default_y
        sub             \x\().4s, \x\().4s, v0.4s
        sub             \y\().4s, \y\().4s, v1.4s
        abs             v8.4s, \x\().4s
        abs             v9.4s, \y\().4s
        umax            v8.4s, v8.4s, v9.4s
        cmhi            v8.4s, v30.4s, v8.4s
        bif             \x\().16b, \default_x\().16b, v8.16b
        bif             \y\().16b, \default_y\().16b, v8.16b
.endm

// remap_to_chroma() for one axis
.macro to_chroma dst, luma, sum, site, shift, chroma_min, chroma_max, luma_min, luma_max
        sub             \dst\().4s, \luma\().4s, \site\().4s
        smax            v8.4s, \luma\().4s, \luma_min\().4s
        ssra            \dst\().4s, \sum\().4s, #2
        smin            v8.4s, v8.4s, \luma_max\().4s
        sshl            \dst\().4s, \dst\().4s, \shift\().4s
        sub             v8.4s, \luma\().4s, v8.4s
        smax            \dst\().4s, \dst\().4s, \chroma_min\().4s
        smin            \dst\().4s, \dst\().4s, \chroma_max\().4s
        add             \dst\().4s, \dst\().4s, v8.4s
.endm

// int ff_remap_halve_neon(RemapPoint *dst, const RemapPoint *src, const RemapSiting *siting, int n)
function ff_remap_halve_neon, export=1
        save_v8_v15
        ldp             w4,  w5,  [x2]                  // between
        ld2r            {v12.4s, v13.4s}, [x2], #SITING_SITE
        ld4r            {v16.4s, v17.4s, v18.4s, v19.4s}, [x2], #16 // site, log2_chroma
        ld4r            {v20.4s, v21.4s, v22.4s, v23.4s}, [x2], #16 // chroma
        ld4r            {v24.4s, v25.4s, v26.4s, v27.4s}, [x2]      // luma
        mov             w6,  #POINT_STRIDE
        umaddl          x2,  w5,  w6,  x1               // the lower neighbors
        neg             v18.4s, v18.4s
        neg             v19.4s, v19.4s
        shl             v12.4s, v12.4s, #POINT_BITS
        shl             v13.4s, v13.4s, #POINT_BITS
        movi            v14.4s, #0
        movi            v15.4s, #0                      // any outside
        movi            v30.4s, #1, lsl #16             // REMAP_SEAM_DISTANCE
        load_outside    v31
1:
        ld4             {v0.4s, v1.4s, v2.4s, v3.4s}, [x1], #64
        ld4             {v4.4s, v5.4s, v6.4s, v7.4s}, [x2], #64
        neighbor        v4,  v5,  v14, v13
        cbz             w4,  2f
        neighbor        v2,  v3,  v12, v14
        neighbor        v6,  v7,  v12, v13
        add             v4.4s, v4.4s, v2.4s
        add             v5.4s, v5.4s, v3.4s
        add             v4.4s, v4.4s, v6.4s
        add             v5.4s, v5.4s, v7.4s
        b               3f
2:
        // The right neighbors are the left ones again.
        add             v4.4s, v4.4s, v4.4s
        add             v5.4s, v5.4s, v5.4s
3:
        cmeq            v6.4s, v0.4s, v31.4s
        to_chroma       v2,  v0,  v4,  v16, v18, v20, v22, v24, v26
        to_chroma       v3,  v1,  v5,  v17, v19, v21, v23, v25, v27
        orr             v15.16b, v15.16b, v6.16b
        bit             v2.16b, v31.16b, v6.16b
        bit             v3.16b, v31.16b, v6.16b
        subs            w3,  w3,  #4
        st2             {v2.4s, v3.4s}, [x0], #32
        b.gt            1b

        umaxv           s0,  v15.4s
        fmov            w0,  s0
        restore_v8_v15
        ret
endfunc

// REMAP_OUTSIDE is below every position, and has no fraction, so it affects only
// the minimum. That is taken of unsigned numbers, among which v30 makes it the highest.
.macro bound4 a, b
        sub             v4.4s, \a\().4s, v30.4s
        sub             v5.4s, \b\().4s, v30.4s
        uzp1            v6.4s, \a\().4s, \b\().4s
        smax            v7.4s, \a\().4s, \b\().4s
        orr             \a\().16b, \a\().16b, \b\().16b
        umin            v4.4s, v4.4s, v5.4s
        cmeq            v6.4s, v6.4s, v31.4s
        smax            v17.4s, v17.4s, v7.4s
        orr             v19.16b, v19.16b, \a\().16b
        umin            v16.4s, v16.4s, v4.4s
        add             v18.4s, v18.4s, v6.4s
.endm

// void ff_remap_bounds_neon(RemapBounds *bounds, const RemapPoint *points, int h)
function ff_remap_bounds_neon, export=1
        load_outside    v31
        load_outside    v30
        orr             v30.4s, #1
        mvni            v16.4s, #0                      // min
        load_outside    v17                             // max
        movi            v18.4s, #0                      // less one for each that is outside
        movi            v19.4s, #0                      // fractions
        mov             w3,  #POINT_STRIDE - 8 * TILE_W
        lsl             w4,  w2,  #5                    // h * TILE_W
1:
.rept TILE_W / 8
        ld1             {v0.4s, v1.4s, v2.4s, v3.4s}, [x1], #64
        bound4          v0,  v1
        bound4          v2,  v3
.endr
        subs            w2,  w2,  #1
        add             x1,  x1,  x3
        b.gt            1b

        dup             v0.2d, v16.d[1]
        dup             v1.2d, v17.d[1]
        dup             v2.2d, v19.d[1]
        addv            s18, v18.4s
        umin            v0.2s, v0.2s, v16.2s
        smax            v1.2s, v1.2s, v17.2s
        orr             v2.8b, v2.8b, v19.8b
        add             v0.2s, v0.2s, v30.2s
        fmov            w2,  s18
        fmov            x3,  d2
        add             w2,  w2,  w4
        orr             x3,  x3,  x3,  lsr #32
        and             w3,  w3,  #(1 << POINT_BITS) - 1
        stp             d0,  d1,  [x0]
        stp             w2,  w3,  [x0, #16]
        ret
endfunc

// Extend the range in v26-v29 by four points, unless they are outside.
.macro extend_errors x, y, poly_x, poly_y
        cmeq            v6.4s, \x\().4s, v31.4s
        sshr            v4.4s, \poly_x\().4s, #POLY_BITS - POINT_BITS
        sshr            v5.4s, \poly_y\().4s, #POLY_BITS - POINT_BITS
        sub             \x\().4s, \x\().4s, v4.4s
        sub             \y\().4s, \y\().4s, v5.4s
        smin            v4.4s, v26.4s, \x\().4s
        smin            v5.4s, v27.4s, \y\().4s
        smax            \x\().4s, v28.4s, \x\().4s
        smax            \y\().4s, v29.4s, \y\().4s
        bif             v26.16b, v4.16b, v6.16b
        bif             v27.16b, v5.16b, v6.16b
        bif             v28.16b, \x\().16b, v6.16b
        bif             v29.16b, \y\().16b, v6.16b
.endm

// void ff_remap_errors_neon(RemapRange *errors, const RemapPoint *points,
//                           const RemapTile *tile, int h)
function ff_remap_errors_neon, export=1
        load_outside    v31
        mvni            v26.4s, #0x80, lsl #24          // INT_MAX
        mvni            v27.4s, #0x80, lsl #24
        movi            v28.4s, #0x80, lsl #24          // INT_MIN
        movi            v29.4s, #0x80, lsl #24
        mov             x4,  #POINT_STRIDE - 32
        mov             x5,  #0                         // column
1:
        strip_start     x2,  w5
        add             x6,  x1,  x5,  lsl #3
        mov             w7,  w3
2:
        ld2             {v0.4s, v1.4s}, [x6], #32
        ld2             {v2.4s, v3.4s}, [x6], x4
        extend_errors   v0,  v1,  v16, v18
        extend_errors   v2,  v3,  v17, v19
        subs            w7,  w7,  #1
        strip_next_row
        b.gt            2b

        add             x5,  x5,  #8
        cmp             x5,  #TILE_W
        b.lt            1b

        // So far, the polynomial has lacked the origin.
        ld1r            {v2.2d}, [x2]
        sminp           v0.4s, v26.4s, v27.4s
        smaxp           v1.4s, v28.4s, v29.4s
        sminp           v0.4s, v0.4s, v0.4s
        smaxp           v1.4s, v1.4s, v1.4s
        shl             v2.4s, v2.4s, #POINT_BITS
        zip1            v0.2d, v0.2d, v1.2d
        sub             v0.4s, v0.4s, v2.4s
        st1             {v0.4s}, [x0]
        ret
endfunc

// Turn one coordinate of four points into its correction, or 0 if they are outside.
.macro delta pos, poly, origin, outside
        sshl            v6.4s, \poly\().4s, v29.4s
        srshl           \pos\().4s, \pos\().4s, v28.4s
        add             v6.4s, v6.4s, \origin\().4s
        sub             \pos\().4s, \pos\().4s, v6.4s
        bic             \pos\().16b, \pos\().16b, \outside\().16b
        abs             v6.4s, \pos\().4s
        orr             v30.16b, v30.16b, v6.16b
.endm

// int ff_remap_deltas_neon(int8_t *dst, const RemapPoint *points, const RemapTile *tile,
//                          int h, int bits)
function ff_remap_deltas_neon, export=1
        ld2r            {v26.4s, v27.4s}, [x2]          // origin
        dup             v0.4s, w4
        sub             w5,  w4,  #POINT_BITS
        sub             w6,  w4,  #POLY_BITS
        sshl            v26.4s, v26.4s, v0.4s
        sshl            v27.4s, v27.4s, v0.4s
        dup             v28.4s, w5
        dup             v29.4s, w6
        movi            v30.4s, #0                      // magnitudes
        load_outside    v31
        mov             x4,  #POINT_STRIDE - 32
        mov             x9,  #2 * TILE_W
        mov             x5,  #0                         // column
1:
        strip_start     x2,  w5
        add             x6,  x1,  x5,  lsl #3
        add             x8,  x0,  x5,  lsl #1
        mov             w7,  w3
2:
        ld2             {v0.4s, v1.4s}, [x6], #32
        ld2             {v2.4s, v3.4s}, [x6], x4
        cmeq            v4.4s, v0.4s, v31.4s
        cmeq            v5.4s, v2.4s, v31.4s
        delta           v0,  v16, v26, v4
        delta           v1,  v18, v27, v4
        delta           v2,  v17, v26, v5
        delta           v3,  v19, v27, v5
        uzp1            v4.8h, v4.8h, v5.8h
        sqxtn           v0.4h, v0.4s
        sqxtn           v1.4h, v1.4s
        sqxtn2          v0.8h, v2.4s
        sqxtn2          v1.8h, v3.4s
        shl             v4.8h, v4.8h, #7                // REMAP_DELTA_OUTSIDE
        orr             v0.16b, v0.16b, v4.16b
        sqxtn           v0.8b, v0.8h
        sqxtn           v1.8b, v1.8h
        subs            w7,  w7,  #1
        strip_next_row
        st2             {v0.8b, v1.8b}, [x8], x9
        b.gt            2b

        add             x5,  x5,  #8
        cmp             x5,  #TILE_W
        b.lt            1b

        dup             v0.2d, v30.d[1]
        orr             v0.8b, v0.8b, v30.8b
        fmov            x0,  d0
        lsr             x1,  x0,  #32
        orr             w0,  w0,  w1
        ret
endfunc

// void ff_remap_raw_neon(int *dst, const RemapPoint *points, int h, int bits)
function ff_remap_raw_neon, export=1
        sub             w3,  w3,  #POINT_BITS
        dup             v30.4s, w3
        load_outside    v31
        mov             w3,  #POINT_STRIDE - 8 * TILE_W
1:
.rept TILE_W / 8
        ld1             {v0.4s, v1.4s, v2.4s, v3.4s}, [x1], #64
        cmeq            v4.4s, v0.4s, v31.4s
        cmeq            v5.4s, v1.4s, v31.4s
        cmeq            v6.4s, v2.4s, v31.4s
        cmeq            v7.4s, v3.4s, v31.4s
        srshl           v0.4s, v0.4s, v30.4s
        srshl           v1.4s, v1.4s, v30.4s
        srshl           v2.4s, v2.4s, v30.4s
        srshl           v3.4s, v3.4s, v30.4s
        bit             v0.16b, v31.16b, v4.16b
        bit             v1.16b, v31.16b, v5.16b
        bit             v2.16b, v31.16b, v6.16b
        bit             v3.16b, v31.16b, v7.16b
        st1             {v0.4s, v1.4s, v2.4s, v3.4s}, [x0], #64
.endr
        subs            w2,  w2,  #1
        add             x1,  x1,  x3
        b.gt            1b
        ret
endfunc

// Read a RemapWholeAxis, and evaluate its plane along the top row. Takes the columns 0-7 in v4.
.macro start_plane data, linesize, a, b, c, d, down, last
        ldp             \data, \linesize, [x1], #16
        ld4r            {v0.8h, v1.8h, v2.8h, v3.8h}, [x1], #8
        mla             v0.8h, v1.8h, v4.8h
        shl             v1.8h, v1.8h, #3
        mov             \down\().16b, v2.16b
        mov             \last\().16b, v3.16b
        mov             \a\().16b, v0.16b
        add             \b\().8h, v0.8h, v1.8h
        add             \c\().8h, \b\().8h, v1.8h
        add             \d\().8h, \c\().8h, v1.8h
.endm

// Turn 8 samples into corrections, and note the highest sample and the largest correction.
.macro whole_delta samples, plane, down, highest
        umax            \highest\().8h, \highest\().8h, \samples\().8h
        sabd            v31.8h, \samples\().8h, \plane\().8h
        sub             \samples\().8h, \samples\().8h, \plane\().8h
        add             \plane\().8h, \plane\().8h, \down\().8h
        umax            v30.8h, v30.8h, v31.8h
.endm

// int ff_remap_whole_deltas_neon(int8_t *dst, const RemapWholeAxis axes[2])
function ff_remap_whole_deltas_neon, export=1
        movrel          x2,  zero_to_seven
        ld1             {v4.8h, v5.8h}, [x2]
        uzp1            v4.8h, v4.8h, v5.8h
        start_plane     x2,  x3,  v16, v17, v18, v19, v24, v26
        start_plane     x4,  x5,  v20, v21, v22, v23, v25, v27
        movi            v28.8h, #0
        movi            v29.8h, #0
        movi            v30.8h, #0
        mov             w6,  #TILE_H
1:
        ld1             {v0.8h, v1.8h, v2.8h, v3.8h}, [x2], x3
        ld1             {v4.8h, v5.8h, v6.8h, v7.8h}, [x4], x5
        whole_delta     v0,  v16, v24, v28
        whole_delta     v4,  v20, v25, v29
        whole_delta     v1,  v17, v24, v28
        whole_delta     v5,  v21, v25, v29
        whole_delta     v2,  v18, v24, v28
        whole_delta     v6,  v22, v25, v29
        whole_delta     v3,  v19, v24, v28
        whole_delta     v7,  v23, v25, v29
        trn1            v0.16b, v0.16b, v4.16b
        trn1            v1.16b, v1.16b, v5.16b
        trn1            v2.16b, v2.16b, v6.16b
        trn1            v3.16b, v3.16b, v7.16b
        subs            w6,  w6,  #1
        st1             {v0.16b, v1.16b, v2.16b, v3.16b}, [x0], #64
        b.gt            1b

        uqsub           v28.8h, v28.8h, v26.8h
        uqsub           v29.8h, v29.8h, v27.8h
        ushr            v30.8h, v30.8h, #7
        orr             v28.16b, v28.16b, v29.16b
        orr             v28.16b, v28.16b, v30.16b
        umaxv           h0,  v28.8h
        fmov            w0,  s0
        cmp             w0,  #0
        cset            w0,  ne
        ret
endfunc
