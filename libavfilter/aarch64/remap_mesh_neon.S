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

// These give the same floats as C and CUDA do. So each product is rounded by itself,
// with no fmla, and the sums keep their order.

#include "remap_tile.S"

#define DEGREE          6
// From one row of coefficients to the next, in bytes
#define TERMS_STRIDE    (4 * (DEGREE + 1))
// The same for the fields of RemapQuadratics
#define FIELD_STRIDE    (4 * 16)

// RemapEvaluation
#define AT_YS           (4 * TILE_W)
#define AT_BIAS         (4 * (TILE_W + TILE_H))

// One order of remap_taylor() at v31. The terms are listed from the highest down.
.macro taylor_pass high, low, rest:vararg
        fmul            v30.4s, \high\().4s, v31.4s
        fadd            \low\().4s, \low\().4s, v30.4s
.ifnb \rest
        taylor_pass     \low, \rest
.endif
.endm

.macro store_field src
        st1             {\src\().4s}, [x5], x6
.endm

.macro store_coefficient src, unit
        fmul            \src\().4s, \src\().4s, \unit
        fcvtns          \src\().4s, \src\().4s
        store_field     \src
.endm

// void ff_remap_quadratics_neon(RemapQuadratics *dst, const float *row,
//                               const RemapTileScale *scale, const float *xs, int count)
// The names in the comments are those of remap_find_quadratic().
function ff_remap_quadratics_neon, export=1
        mov             x6,  #FIELD_STRIDE
1:
        ld1             {v31.4s}, [x3], #16

        // t[0] in v16-v19
        mov             x5,  x1
        ld4r            {v16.4s, v17.4s, v18.4s, v19.4s}, [x5], #16
        ld3r            {v0.4s, v1.4s, v2.4s}, [x5], #12
        taylor_pass     v2,  v1,  v0,  v19, v18, v17, v16
        taylor_pass     v2,  v1,  v0,  v19, v18, v17
        taylor_pass     v2,  v1,  v0,  v19, v18
        taylor_pass     v2,  v1,  v0,  v19
        // t[1] in v20-v22
        ld3r            {v20.4s, v21.4s, v22.4s}, [x5], #12
        ld3r            {v3.4s, v4.4s, v5.4s}, [x5]
        taylor_pass     v5,  v4,  v3,  v22, v21, v20
        taylor_pass     v5,  v4,  v3,  v22, v21
        taylor_pass     v5,  v4,  v3,  v22
        // t[2] in v23 and v24
        add             x5,  x1,  #2 * TERMS_STRIDE
        ld2r            {v23.4s, v24.4s}, [x5], #8
        ld3r            {v0.4s, v1.4s, v2.4s}, [x5]
        taylor_pass     v2,  v1,  v0,  v24, v23
        taylor_pass     v2,  v1,  v0,  v24
        // t[3] in v25
        add             x5,  x1,  #3 * TERMS_STRIDE
        ld4r            {v25.4s, v26.4s, v27.4s, v28.4s}, [x5]
        taylor_pass     v28, v27, v26, v25

        // v0: a, b, bends[0-1]; v1: bends[2-3], units[0-1]; v2: units[2-5]; v3: error
        mov             x5,  x2
        ld1             {v0.4s, v1.4s, v2.4s}, [x5], #48
        ld1r            {v3.4s}, [x5]
        fmov            v6.4s, #3.0
        fmul            v19.4s, v19.4s, v0.s[2]         // xxx
        fmul            v22.4s, v22.4s, v0.s[3]         // xxy
        fmul            v24.4s, v24.4s, v1.s[0]         // xyy
        fmul            v25.4s, v25.4s, v1.s[1]         // yyy
        fmul            v4.4s, v19.4s, v6.4s
        fmul            v5.4s, v25.4s, v6.4s
        fadd            v17.4s, v17.4s, v4.4s
        fadd            v20.4s, v20.4s, v5.4s
        fadd            v17.4s, v17.4s, v24.4s          // slopes[0]
        fadd            v20.4s, v20.4s, v22.4s          // slopes[1]
        fabs            v19.4s, v19.4s
        fabs            v24.4s, v24.4s
        fabs            v25.4s, v25.4s
        fabs            v22.4s, v22.4s
        fadd            v4.4s, v19.4s, v24.4s
        fadd            v5.4s, v25.4s, v22.4s
        fmul            v4.4s, v4.4s, v0.s[0]
        fmul            v5.4s, v5.4s, v0.s[1]
        fadd            v4.4s, v4.4s, v5.4s
        fadd            v3.4s, v4.4s, v3.4s             // error

        fmul            v26.4s, v18.4s, v0.s[0]         // xx
        fmul            v27.4s, v21.4s, v0.s[1]         // xy
        fmul            v28.4s, v23.4s, v0.s[1]         // yy
        fabs            v4.4s, v17.4s
        fabs            v5.4s, v20.4s
        fabs            v6.4s, v26.4s
        fabs            v7.4s, v28.4s
        fabs            v19.4s, v27.4s
        fadd            v4.4s, v4.4s, v6.4s
        fadd            v5.4s, v5.4s, v7.4s
        fadd            v4.4s, v4.4s, v19.4s
        fmul            v5.4s, v5.4s, v0.s[1]
        fmul            v4.4s, v4.4s, v0.s[0]
        fadd            v4.4s, v4.4s, v5.4s
        fadd            v4.4s, v4.4s, v3.4s             // reach

        mov             x5,  x0
        store_field     v16
        store_field     v17
        store_field     v20
        store_field     v3
        store_field     v4

        fsub            v17.4s, v17.4s, v26.4s
        fsub            v20.4s, v20.4s, v28.4s          // down
        fsub            v17.4s, v17.4s, v27.4s          // across
        fmul            v6.4s, v21.4s, v0.s[0]
        fmul            v5.4s, v20.4s, v0.s[1]
        fmul            v4.4s, v17.4s, v0.s[0]
        fsub            v20.4s, v20.4s, v28.4s
        fsub            v17.4s, v17.4s, v26.4s
        fadd            v4.4s, v4.4s, v5.4s
        fsub            v20.4s, v20.4s, v6.4s
        fneg            v4.4s, v4.4s
        store_coefficient v4, v1.s[2]
        store_coefficient v17, v1.s[3]
        store_coefficient v20, v2.s[0]
        store_coefficient v18, v2.s[1]
        store_coefficient v21, v2.s[2]
        store_coefficient v23, v2.s[3]

        subs            w4,  w4,  #4
        add             x0,  x0,  #16
        b.gt            1b
        ret
endfunc

// The coefficient of y^j for the 8 columns in v0 and v1, as remap_cut_surface() finds it
.macro cut_surface j, left, right
        add             x5,  x1,  #(DEGREE - \j) * TERMS_STRIDE + 4 * \j
        ld1r            {\left\().4s}, [x5], x6
        mov             \right\().16b, \left\().16b
.rept DEGREE - \j
        ld1r            {v2.4s}, [x5], x6
        fmul            \left\().4s, \left\().4s, v0.4s
        fmul            \right\().4s, \right\().4s, v1.4s
        fadd            \left\().4s, \left\().4s, v2.4s
        fadd            \right\().4s, \right\().4s, v2.4s
.endr
.endm

// One step of remap_evaluate() for 8 columns, in the two rows that v4 has
.macro evaluate_step left, right, sum0=v0, sum1=v1, sum2=v2, sum3=v3
        fmul            v0.4s, \sum0\().4s, v4.s[0]
        fmul            v1.4s, \sum1\().4s, v4.s[0]
        fmul            v2.4s, \sum2\().4s, v4.s[1]
        fmul            v3.4s, \sum3\().4s, v4.s[1]
        add_to_sums     \left, \right
.endm

.macro add_to_sums left, right
        fadd            v0.4s, v0.4s, \left\().4s
        fadd            v1.4s, v1.4s, \right\().4s
        fadd            v2.4s, v2.4s, \left\().4s
        fadd            v3.4s, v3.4s, \right\().4s
.endm

// void ff_remap_evaluate_neon(float *dst, const RemapSurface *surface, const RemapEvaluation *at)
function ff_remap_evaluate_neon, export=1
        add             x3,  x2,  #AT_YS
        add             x4,  x2,  #AT_BIAS
        ld3r            {v5.4s, v6.4s, v7.4s}, [x4]     // bias, offsets
        mov             x6,  #-TERMS_STRIDE
        mov             x7,  #4 * TILE_W
        mov             w8,  #TILE_W
1:
        ld1             {v0.4s, v1.4s}, [x2], #32
        cut_surface     0,   v16, v17
        cut_surface     1,   v18, v19
        cut_surface     2,   v20, v21
        cut_surface     3,   v22, v23
        cut_surface     4,   v24, v25
        cut_surface     5,   v26, v27
        cut_surface     6,   v28, v29
        fadd            v16.4s, v16.4s, v5.4s
        fadd            v17.4s, v17.4s, v5.4s
        mov             x9,  x3
        mov             x10, x0
2:
        ld1             {v4.2s}, [x9], #8
        evaluate_step   v26, v27, v28, v29, v28, v29
        evaluate_step   v24, v25
        evaluate_step   v22, v23
        evaluate_step   v20, v21
        evaluate_step   v18, v19
        evaluate_step   v16, v17
        add_to_sums     v6,  v6
        add_to_sums     v7,  v7
        cmp             x9,  x4
        st1             {v0.4s, v1.4s}, [x10], x7
        st1             {v2.4s, v3.4s}, [x10], x7
        b.lo            2b

        subs            w8,  w8,  #8
        add             x0,  x0,  #32
        b.gt            1b
        ret
endfunc
