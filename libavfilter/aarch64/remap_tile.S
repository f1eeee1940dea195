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

// What remap's assembly knows of a tile. See libavfilter/remap/plan/tile.h.

#include "libavutil/aarch64/asm.S"

#define TILE_W          32
#define TILE_H          16
#define FRAC_BITS       7
#define POLY_BITS       20

// RemapTile
#define TILE_POLY_X     8
#define TILE_POLY_Y     32
#define TILE_OFFSET     56

const zero_to_seven, align=4
        .word           0, 1, 2, 3, 4, 5, 6, 7
endconst

.macro save_v8_v15
        stp             d8,  d9,  [sp, #-64]!
        stp             d10, d11, [sp, #16]
        stp             d12, d13, [sp, #32]
        stp             d14, d15, [sp, #48]
.endm

.macro restore_v8_v15
        ldp             d14, d15, [sp, #48]
        ldp             d12, d13, [sp, #32]
        ldp             d10, d11, [sp, #16]
        ldp             d8,  d9,  [sp], #64
.endm

// REMAP_OUTSIDE
.macro load_outside dst
        movi            \dst\().4s, #0xf0, lsl #24
.endm

// Take the coefficients in v0-v5. Find the value in the top row, and what the
// next row adds to it. That in turn grows by twice v5 with each row.
.macro poly_start value, step, columns
        mov             \step\().16b, v1.16b
        mov             \value\().16b, v0.16b
        mla             \step\().4s, v3.4s, \columns\().4s
        mla             \value\().4s, \step\().4s, \columns\().4s
        add             \step\().4s, v2.4s, v5.4s
        mla             \step\().4s, v4.4s, \columns\().4s
.endm

.macro strip_start_axis tile, poly, left, right, left_step, right_step, bend
        add             x16, \tile, #\poly
        ld4r            {v0.4s, v1.4s, v2.4s, v3.4s}, [x16], #16
        ld2r            {v4.4s, v5.4s}, [x16]
        poly_start      \left,  \left_step,  v6
        poly_start      \right, \right_step, v7
        add             \bend\().4s, v5.4s, v5.4s
.endm

// A strip is 8 columns of a tile. Start at the top of one, with the values of
// the polynomial for x in v16 and v17, and for y in v18 and v19.
// This keeps v20-v25 for strip_next_row, and clobbers v0-v7 and x16.
.macro strip_start tile, column
        movrel          x16, zero_to_seven
        dup             v0.4s, \column
        ld1             {v6.4s, v7.4s}, [x16]
        add             v6.4s, v6.4s, v0.4s
        add             v7.4s, v7.4s, v0.4s
        strip_start_axis \tile, TILE_POLY_X, v16, v17, v20, v21, v24
        strip_start_axis \tile, TILE_POLY_Y, v18, v19, v22, v23, v25
.endm

.macro strip_next_row
        add             v16.4s, v16.4s, v20.4s
        add             v17.4s, v17.4s, v21.4s
        add             v18.4s, v18.4s, v22.4s
        add             v19.4s, v19.4s, v23.4s
        add             v20.4s, v20.4s, v24.4s
        add             v21.4s, v21.4s, v24.4s
        add             v22.4s, v22.4s, v25.4s
        add             v23.4s, v23.4s, v25.4s
.endm
