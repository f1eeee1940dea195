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

%define POINT_BITS   12
%define POINT_STRIDE ((512 + 8) * 8)

struc Bounds
    .range:     resd 4
    .count:     resd 1
    .fractions: resd 1
endstruc

struc Siting
    .between:    resd 2
    .site:       resd 2
    .log2:       resd 2
    .chroma_min: resd 2
    .chroma_max: resd 2
    .luma_min:   resd 2
    .luma_max:   resd 2
endstruc

struc Axis
    .data:     resq 1
    .linesize: resq 1
    .first:    resw 1
    .across:   resw 1
    .down:     resw 1
    .last:     resw 1
endstruc

SECTION_RODATA 32

pw_0to15:      dw 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
pw_127:        times 16 dw 127
pw_255:        times 16 dw 255
all_ones:      times 8 dd -1

; A register holds four points, each an x and a y.
point_columns: dd 0, 0, 1, 1, 2, 2, 3, 3
unpack_order:  dd 0, 4, 1, 5, 2, 6, 3, 7
delta_outside: dd -128, 0
point_one:     dd 4096.0
outside:       dd OUTSIDE
seam_distance: dd 16 << POINT_BITS
sign_bit:      dd 1 << 31

SECTION .text

INIT_YMM avx2
cglobal remap_widen, 5, 5, 6, dst, xs, ys, ends, n
    vpbroadcastq  m4, [endsq]
    vpbroadcastd  m5, [outside]
.loop:
    prefetcht1 [xsq + 512 * 2]          ; the row's next batch
    prefetcht1 [ysq + 512 * 2]
    pmovzxwd      m2, [xsq]
    pmovzxwd      m3, [ysq]
    vpermq        m2, m2, q3120
    vpermq        m3, m3, q3120
    punpckldq     m0, m2, m3
    punpckhdq     m1, m2, m3
    pcmpgtd       m2, m4, m0
    pcmpgtd       m3, m4, m1
    pcmpeqq       m2, [all_ones]
    pcmpeqq       m3, [all_ones]
    pslld         m0, POINT_BITS
    pslld         m1, POINT_BITS
    blendvps      m0, m5, m0, m2
    blendvps      m1, m5, m1, m3
    movu      [dstq], m0
    movu [dstq + 32], m1
    add          xsq, 16
    add          ysq, 16
    add         dstq, 64
    sub           nd, 8
    jg .loop
    RET

cglobal remap_quantize, 5, 5, 11, dst, xs, ys, limits, n
    vbroadcastss  m5, [limitsq]
    vbroadcastss  m6, [limitsq + 4]
    vbroadcastss  m7, [limitsq + 8]
    vbroadcastss  m8, [limitsq + 12]
    vbroadcastss  m9, [point_one]
    vpbroadcastd m10, [outside]
.loop:
    movu          m0, [xsq]
    movu          m1, [ysq]
    cmpleps       m2, m5, m0
    cmpleps       m3, m6, m1
    andps         m2, m3
    cmpltps       m3, m0, m7
    cmpltps       m4, m1, m8
    andps         m3, m4
    andps         m2, m3
    mulps         m0, m9
    mulps         m1, m9
    cvttps2dq     m0, m0
    cvttps2dq     m1, m1
    blendvps      m0, m10, m0, m2
    blendvps      m1, m10, m1, m2
    SBUTTERFLY    dq, 0, 1, 2
    movu  [dstq],      xm0
    movu  [dstq + 16], xm1
    vextracti128 [dstq + 32], m0, 1
    vextracti128 [dstq + 48], m1, 1
    add          xsq, mmsize
    add          ysq, mmsize
    add         dstq, 2 * mmsize
    sub           nd, mmsize / 4
    jg .loop
    RET

; Every other point from an address, in the order 0, 2, 1, 3
%macro LOAD_EVEN 2 ; dst, address
    movu          %1, [%2]
    vpblendd      %1, [%2 + mmsize - 8], 0xcc
%endmacro

; m0 is the first point, and m1 the sum.
%macro ADD_NEIGHBOR 2 ; address, what it counts as if it is unusable
    LOAD_EVEN     m2, %1
    psubd         m2, m0
    pabsd         m3, m2
    pcmpgtd       m3, m7, m3
    pshufd        m4, m3, q2301
    pand          m3, m4
    blendvps      m2, %2, m2, m3
    paddd         m1, m2
%endmacro

cglobal remap_halve, 4, 7, 16, dst, src, siting, n, right, below, both
    mov       rightd, [sitingq + Siting.between]
    imul      belowd, [sitingq + Siting.between + 4], POINT_STRIDE
    shl       rightd, 3
    lea        bothd, [rightq + belowq]
    vpbroadcastq m10, [sitingq + Siting.between]
    pxor         m15, m15
    pslld        m10, POINT_BITS
    vpblendd      m8, m10, m15, 0xaa
    vpblendd      m9, m10, m15, 0x55
    vpbroadcastd  m6, [outside]
    vpbroadcastd  m7, [seam_distance]
    vpbroadcastq m11, [sitingq + Siting.site]
    vpbroadcastq m12, [sitingq + Siting.log2]
    vpbroadcastq m13, [sitingq + Siting.chroma_min]
    vpbroadcastq m14, [sitingq + Siting.chroma_max]
.loop:
    LOAD_EVEN     m0, srcq
    pxor          m1, m1
    ADD_NEIGHBOR  srcq + rightq, m8
    ADD_NEIGHBOR  srcq + belowq, m9
    ADD_NEIGHBOR  srcq + bothq,  m10
    vpbroadcastq  m2, [sitingq + Siting.luma_min]
    vpbroadcastq  m3, [sitingq + Siting.luma_max]
    psrad         m1, 2
    psubd         m4, m0, m11
    paddd         m1, m4
    vpsravd       m1, m1, m12
    pmaxsd        m1, m13
    pminsd        m1, m14
    pmaxsd        m2, m0
    pminsd        m2, m3
    psubd         m2, m0, m2
    paddd         m1, m2
    pcmpeqd       m0, m6
    por          m15, m0
    blendvps      m1, m1, m6, m0
    vpermq        m1, m1, q3120
    movu      [dstq], m1
    add         srcq, 2 * mmsize
    add         dstq, mmsize
    sub           nd, mmsize / 8
    jg .loop
    pmovmskb     eax, m15
    RET

; Combine the four points of a register into its first.
%macro REDUCE 3 ; operation, register, temporary
    vextracti128 xm%3, m%2, 1
    %1           xm%2, xm%3
    pshufd       xm%3, xm%2, q1032
    %1           xm%2, xm%3
%endmacro

cglobal remap_bounds, 3, 4, 8, bounds, points, h, count
    imul      countd, hd, TILE_W
    vpbroadcastd  m7, [outside]
    pcmpeqd       m0, m0                ; least unsigned distance above OUTSIDE + 1
    psubd         m6, m7, m0
    mova          m1, m7                ; maximum
    pxor          m2, m2                ; minus the number that are outside
    pxor          m3, m3                ; bits
.loop:
%assign i 0
%rep TILE_W / 4
    movu          m4, [pointsq + i * mmsize]
    pmaxsd        m1, m4
    por           m3, m4
    pcmpeqd       m5, m4, m7
    paddd         m2, m5
    psubd         m4, m6
    pminud        m0, m4
%assign i i + 1
%endrep
    add      pointsq, POINT_STRIDE
    dec           hd
    jg .loop

    REDUCE    pminud, 0, 4
    REDUCE    pmaxsd, 1, 4
    REDUCE     paddd, 2, 4
    REDUCE       por, 3, 4
    paddd        xm0, xm6
    punpcklqdq   xm0, xm1
    movu [boundsq + Bounds.range], xm0
    movd          hd, xm2
    add       countd, hd
    mov  [boundsq + Bounds.count], countd
    movd          hd, xm3
    pextrd    countd, xm3, 1
    or            hd, countd
    and           hd, (1 << POINT_BITS) - 1
    mov  [boundsq + Bounds.fractions], hd
    RET

; A coefficient of both polynomials. Clobbers m0.
%macro LOAD_PAIR 3 ; dst, tile, coefficient
    vpbroadcastd  %1, [%2 + Tile.poly_x + %3]
    vpbroadcastd  m0, [%2 + Tile.poly_y + %3]
    vpblendd      %1, m0, 0xaa
%endmacro

; Evaluate both polynomials four points at a time, row by row.
;  m8: value                 m9: its step along the row    m10: that step's own
; m11: m8 in column 0       m12: its step down             m13: that step's own
; m14: m9 in column 0       m15: its step down
%macro WALK_START 0
    mova          m1, [point_columns]
    POLY_START   m11, m12, m13, m1, LOAD_PAIR, tileq
    LOAD_PAIR    m10, tileq, C_XX
    LOAD_PAIR    m14, tileq, C_X
    LOAD_PAIR    m15, tileq, C_XY
    pmulld        m1, m10
    paddd         m1, m1
    paddd        m14, m1
    pslld         m1, m10, 2
    paddd        m14, m1
    pslld        m14, 2
    pslld        m15, 2
    pslld        m10, 5
%endmacro

%macro WALK_ROW 0
    mova          m8, m11
    mova          m9, m14
    paddd        m11, m12
    paddd        m12, m13
    paddd        m14, m15
%endmacro

%macro WALK_ON 0
    paddd         m8, m9
    paddd         m9, m10
%endmacro

cglobal remap_errors, 4, 4, 16, errors, points, tile, h
    WALK_START
    ; With the sign flipped, a mask of all or no bits makes an error harmless.
    vpbroadcastq  m6, [tileq + Tile.origin]
    vpbroadcastd  m5, [sign_bit]
    vpbroadcastd  m7, [outside]
    pslld         m6, POINT_BITS
    pxor          m6, m5
    pcmpeqd       m0, m0
    pxor          m1, m1
.loop:
    WALK_ROW
%assign i 0
%rep TILE_W / 4
    movu          m2, [pointsq + i * mmsize]
    pcmpeqd       m3, m2, m7
    psrad         m4, m8, POLY_BITS - POINT_BITS
    WALK_ON
    psubd         m2, m6
    psubd         m2, m4
    por           m4, m3, m2
    pandn         m3, m2
    pminud        m0, m4
    pmaxud        m1, m3
%assign i i + 1
%endrep
    add      pointsq, POINT_STRIDE
    dec           hd
    jg .loop

    REDUCE    pminud, 0, 4
    REDUCE    pmaxud, 1, 4
    punpcklqdq   xm0, xm1
    pxor         xm0, xm5
    movu   [errorsq], xm0
    RET

; Get the shift that leaves a point with that many bits, and what rounds it.
%macro ROUNDING 2 ; shift, addend
    neg        bitsd
    add        bitsd, POINT_BITS
    movd        xm%1, bitsd
    vpbroadcastd m%1, xm%1
    pcmpeqd      m%2, m%2
    psrld        m%2, 31
    vpsllvd      m%2, m%2, m%1
    psrld        m%2, 1
%endmacro

%macro DELTAS 2 ; dst, index in the row
    movu          %1, [pointsq + %2 * mmsize]
    pcmpeqd       m3, %1, [rsp]
    psrad         m4, m8, POLY_BITS - POINT_BITS
    WALK_ON
    paddd         %1, m6
    vpsravd       m4, m4, m7
    vpsravd       %1, %1, m7
    psubd         %1, m4
    pandn         %1, m3, %1
    pabsd         m4, %1
    pand          m3, [rsp + mmsize]
    por           m5, m4
    por           %1, m3
%endmacro

cglobal remap_deltas, 5, 5, 16, 2 * 32, dst, points, tile, h, bits
    WALK_START
    ROUNDING       7, 6
    vpbroadcastq  m0, [tileq + Tile.origin]
    vpbroadcastd  m1, [outside]
    vpbroadcastq  m2, [delta_outside]
    pslld         m0, POINT_BITS
    psubd         m6, m0
    mova       [rsp], m1
    mova [rsp + mmsize], m2
    pxor          m5, m5
.loop:
    WALK_ROW
%assign i 0
%rep TILE_W / 16
    DELTAS        m0, (4 * i)
    DELTAS        m1, (4 * i + 1)
    packssdw      m0, m1
    DELTAS        m1, (4 * i + 2)
    DELTAS        m2, (4 * i + 3)
    packssdw      m1, m2
    mova          m2, [unpack_order]
    packsswb      m0, m1
    vpermd        m0, m2, m0
    movu [dstq + i * mmsize], m0
%assign i i + 1
%endrep
    add      pointsq, POINT_STRIDE
    add         dstq, 2 * TILE_W
    dec           hd
    jg .loop

    REDUCE       por, 5, 4
    pshufd       xm4, xm5, q2301
    por          xm5, xm4
    movd         eax, xm5
    RET

cglobal remap_raw, 4, 4, 5, dst, points, h, bits
    ROUNDING       2, 3
    vpbroadcastd  m4, [outside]
.loop:
%assign i 0
%rep TILE_W / 4
    movu          m0, [pointsq + i * mmsize]
    pcmpeqd       m1, m0, m4
    paddd         m0, m3
    vpsravd       m0, m0, m2
    blendvps      m0, m0, m4, m1
    movu [dstq + i * mmsize], m0
%assign i i + 1
%endrep
    add      pointsq, POINT_STRIDE
    add         dstq, 8 * TILE_W
    dec           hd
    jg .loop
    RET

%macro START_AXIS 6 ; axis, row, the plane in the two halves of a row, its slope down, last
    mov           %2, [axesq + %1 * Axis_size + Axis.data]
    vpbroadcastw  %3, [axesq + %1 * Axis_size + Axis.first]
    vpbroadcastw  m0, [axesq + %1 * Axis_size + Axis.across]
    vpbroadcastw  %5, [axesq + %1 * Axis_size + Axis.down]
    vpbroadcastw  %6, [axesq + %1 * Axis_size + Axis.last]
    psllw         %4, m0, 4
    pmullw        m0, [pw_0to15]
    paddw         %3, m0
    paddw         %4, %3
%endmacro

%macro WHOLE_DELTA 5 ; dst, address, plane, its slope down, last
    movu          %1, [%2]
    psubusw       m2, %1, %5
    psubw         %1, %3
    paddw         %3, %4
    por          m12, m2
    pabsw         m2, %1
    pmaxuw       m13, m2
%endmacro

cglobal remap_whole_deltas, 2, 5, 14, dst, axes, xs, ys, h
    START_AXIS     0, xsq, m4, m5, m6, m7
    START_AXIS     1, ysq, m8, m9, m10, m11
    pxor         m12, m12
    pxor         m13, m13
    mov           hd, 16
.row:
    prefetcht0 [xsq + 4 * 64]
    prefetcht0 [ysq + 4 * 64]
    WHOLE_DELTA   m0, xsq, m4, m6, m7
    WHOLE_DELTA   m1, ysq, m8, m10, m11
    pand          m0, [pw_255]
    psllw         m1, 8
    por           m0, m1
    movu      [dstq], m0
    WHOLE_DELTA   m0, xsq + 32, m5, m6, m7
    WHOLE_DELTA   m1, ysq + 32, m9, m10, m11
    pand          m0, [pw_255]
    psllw         m1, 8
    por           m0, m1
    movu [dstq + 32], m0
    add          xsq, [axesq + Axis.linesize]
    add          ysq, [axesq + Axis_size + Axis.linesize]
    add         dstq, 64
    dec           hd
    jg .row
    psubusw      m13, [pw_127]
    por          m12, m13
    xor          eax, eax
    ptest        m12, m12
    setnz         al
    RET

%endif ; ARCH_X86_64 && HAVE_AVX2_EXTERNAL
