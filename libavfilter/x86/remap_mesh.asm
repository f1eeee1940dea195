;******************************************************************************
;* This file is part of FFmpeg.
;*
;* FFmpeg is free software; you can redistribute it and/or
;* modify it under the terms of the GNU Lesser General Public
;* License as published by the Free Software Foundation; either
;* version 2.1 of the License, or (at your option) any later version.
;*
;* FFmpeg is distributed in the hope that it will be useful,
;* but WITHOUT ANY WARRANTY; without even the implied warranty of
;* MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the GNU
;* Lesser General Public License for more details.
;*
;* You should have received a copy of the GNU Lesser General Public
;* License along with FFmpeg; if not, write to the Free Software
;* Foundation, Inc., 51 Franklin Street, Fifth Floor, Boston, MA 02110-1301 USA
;******************************************************************************

%include "libavutil/x86/x86util.asm"
%include "libavfilter/x86/remap_tile.asm"

%if ARCH_X86_64 && HAVE_AVX2_EXTERNAL

struc Scale
    .half:  resd 2
    .bends: resd 4
    .units: resd 6
    .error: resd 1
endstruc

%define PATCH_DEGREE 6
%define PATCH_TILES  16

struc Quadratics
    .middle:  resd PATCH_TILES
    .slope_x: resd PATCH_TILES
    .slope_y: resd PATCH_TILES
    .error:   resd PATCH_TILES
    .reach:   resd PATCH_TILES
    .poly:    resd 6 * PATCH_TILES
endstruc

struc Evaluation
    .xs:      resd TILE_W
    .ys:      resd TILE_H
    .bias:    resd 1
    .offsets: resd 2
endstruc

SECTION_RODATA 32

ps_magnitude:  times 8 dd (1 << 31) - 1
ps_3:          times 8 dd 3.0

SECTION .text

INIT_YMM avx2
; remap_taylor() at m15, on one row. The series starts in the given register, and
; the registers after it are overwritten.
%macro TAYLOR 2 ; order in y, first register
%assign %%degree PATCH_DEGREE - %1
%assign %%i 0
%rep %%degree + 1
    %assign %%this %2 + %%i
    vbroadcastss m %+ %%this, [rowq + 4 * (%1 * (PATCH_DEGREE + 1) + %%i)]
    %assign %%i %%i + 1
%endrep
%assign %%order 0
%rep 4 - %1
    %assign %%this %2 + %%degree - 1
    %rep %%degree - %%order
        %assign %%next %%this + 1
        mulps        m14, m %+ %%next, m15
        addps        m %+ %%this, m14
        %assign %%this %%this - 1
    %endrep
    %assign %%order %%order + 1
%endrep
%endmacro

%macro SCALE_BY 2 ; value, offset in the scale
    vbroadcastss m14, [scaleq + %2]
    mulps         %1, m14
%endmacro

%macro STORE_TERM 2 ; value, index
    SCALE_BY      %1, Scale.units + 4 * %2
    cvtps2dq      %1, %1
    movu [dstq + Quadratics.poly + 4 * PATCH_TILES * %2], %1
%endmacro

; Nothing is fused or reordered, since the result must be that of C and of CUDA.
cglobal remap_quadratics, 5, 5, 16, dst, row, scale, xs, count
.loop:
    movu         m15, [xsq]
    TAYLOR         0, 0                 ; 1, x, xx, xxx
    TAYLOR         1, 4                 ; y, xy, xxy
    TAYLOR         2, 7                 ; yy, xyy
    TAYLOR         3, 9                 ; yyy
    vbroadcastss m12, [scaleq + Scale.half]
    vbroadcastss m13, [scaleq + Scale.half + 4]
    mova         m15, [ps_magnitude]
    movu [dstq + Quadratics.middle], m0

    SCALE_BY      m3, Scale.bends
    SCALE_BY      m6, Scale.bends + 4
    SCALE_BY      m8, Scale.bends + 8
    SCALE_BY      m9, Scale.bends + 12
    mulps        m10, m3, [ps_3]
    mulps        m11, m9, [ps_3]
    addps         m1, m10
    addps         m4, m11
    addps         m1, m8
    addps         m4, m6
    movu [dstq + Quadratics.slope_x], m1
    movu [dstq + Quadratics.slope_y], m4

    REPX {andps x, m15}, m3, m6, m8, m9
    addps         m3, m8
    addps         m9, m6
    mulps         m3, m12
    mulps         m9, m13
    vbroadcastss  m0, [scaleq + Scale.error]
    addps         m3, m9
    addps         m0, m3
    movu [dstq + Quadratics.error], m0

    mulps         m3, m2, m12           ; xx
    mulps         m6, m5, m13           ; xy
    mulps         m8, m7, m13           ; yy
    andps         m9, m1, m15
    andps        m10, m3, m15
    andps        m11, m6, m15
    addps         m9, m10
    addps         m9, m11
    andps        m10, m4, m15
    andps        m11, m8, m15
    addps        m10, m11
    mulps         m9, m12
    mulps        m10, m13
    addps         m9, m10
    addps         m9, m0
    movu [dstq + Quadratics.reach], m9

    subps         m1, m3
    subps         m1, m6                ; across
    subps         m4, m8                ; down
    mulps         m9, m1, m12
    mulps        m10, m4, m13
    addps         m9, m10
    xorps         m0, m0
    subps         m0, m9
    subps         m1, m3
    subps         m4, m8
    mulps        m12, m5
    subps         m4, m12
    STORE_TERM    m0, 0
    STORE_TERM    m1, 1
    STORE_TERM    m4, 2
    STORE_TERM    m2, 3
    STORE_TERM    m5, 4
    STORE_TERM    m7, 5

    add         dstq, mmsize
    add          xsq, mmsize
    sub       countd, 8
    jg .loop
    RET

%define TERM(i, j) [surfaceq + 4 * ((PATCH_DEGREE + 1) * (i) + (j))]

; m0 to m6 hold the polynomials in y of 8 columns.
cglobal remap_evaluate, 3, 5, 12, dst, surface, at, x, y
    vbroadcastss m10, [atq + Evaluation.offsets]
    vbroadcastss m11, [atq + Evaluation.offsets + 4]
    xor           xd, xd
.columns:
    movu          m7, [atq + Evaluation.xs + xq]
%assign j 0
%rep PATCH_DEGREE + 1
    vbroadcastss m %+ j, TERM(PATCH_DEGREE - j, j)
%assign i PATCH_DEGREE - j - 1
%rep PATCH_DEGREE - j
    vbroadcastss  m8, TERM(i, j)
    mulps     m %+ j, m7
    addps     m %+ j, m8
%assign i i - 1
%endrep
%assign j j + 1
%endrep
    vbroadcastss  m8, [atq + Evaluation.bias]
    addps         m0, m8

    xor           yd, yd
.row:
    vbroadcastss  m7, [atq + Evaluation.ys + yq]
    mulps         m8, m6, m7
%assign j PATCH_DEGREE - 1
%rep PATCH_DEGREE - 1
    addps         m8, m %+ j
    mulps         m8, m7
%assign j j - 1
%endrep
    addps         m8, m0
    addps         m8, m10
    addps         m8, m11
    movu      [dstq], m8
    add         dstq, 4 * TILE_W
    add           yd, 4
    cmp           yd, 4 * TILE_H
    jl .row

    sub         dstq, 4 * TILE_W * TILE_H - mmsize
    add           xd, mmsize
    cmp           xd, 4 * TILE_W
    jl .columns
    RET

%endif ; ARCH_X86_64 && HAVE_AVX2_EXTERNAL
