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

; Weigh rows across and down, for a plain resize.

%include "libavutil/x86/x86util.asm"

%if ARCH_X86_64 && HAVE_AVX2_EXTERNAL

struc Rounding
    .bits:      resd 1
    .max:       resd 1
    .shift:     resd 1
    .mask:      resd 1
endstruc

struc Across
    .rounding:  resb Rounding_size
    .count:     resd 1
    .nb_blocks: resd 1
    .starts:    resq 1
    .weights:   resq 1
endstruc

struc Close
    .rounding:  resb Rounding_size
    .count:     resd 1
    .nb_pairs:  resd 1
    .starts:    resq 1
    .weights:   resq 1
    .places:    resq 1
    .spacing:   resq 1
    .compact:   resd 1
endstruc

SECTION .text

INIT_YMM avx2

; Load a RemapRounding: xm8 bits, m9 a half, m10 max, xm11 shift and m12 mask.
%macro LOAD_ROUNDING 1
    movd          xm8, [%1 + Rounding.bits]
    pcmpeqd        m9, m9
    psrld          m9, 31
    pslld          m9, xm8
    psrld          m9, 1
    vpbroadcastw  m10, [%1 + Rounding.max]
    movd         xm11, [%1 + Rounding.shift]
    vpbroadcastw  m12, [%1 + Rounding.mask]
%endmacro

; Weigh the eight taps of two samples, one in each lane.
%macro WEIGH_PAIR 3 ; bytes in a sample, result, index of the pair
    mov            ad, [startsq + 8 * %3]
    mov            bd, [startsq + 8 * %3 + 4]
%if %1 == 1
    movq         xm%2, [tapsq + aq]
    movhps       xm%2, [tapsq + bq]
    pmovzxbw      m%2, xm%2
%else
    movu         xm%2, [tapsq + aq]
    vinserti128   m%2, [tapsq + bq], 1
    psrlw         m%2, xm11
    pand          m%2, m12
%endif
    pmaddwd       m%2, [weightsq + 32 * %3]
%endmacro

%macro WEIGH_BLOCK 5 ; bytes in a sample, four results
    WEIGH_PAIR %1, %2, 0
    WEIGH_PAIR %1, %3, 1
    WEIGH_PAIR %1, %4, 2
    WEIGH_PAIR %1, %5, 3
    sub      weightsq, -128
%endmacro

%macro ACROSS 2 ; name, bytes in a sample
cglobal remap_across_%1, 3, 10, 13, dst, src, across, starts, weights, count, left, taps, a, b
    LOAD_ROUNDING acrossq + Across.rounding
    mov       startsq, [acrossq + Across.starts]
    mov      weightsq, [acrossq + Across.weights]
    mov        countd, [acrossq + Across.count]
.samples:
    mov         tapsq, srcq
    mov         leftd, [acrossq + Across.nb_blocks]
    WEIGH_BLOCK %2, 0, 1, 2, 3
    dec         leftd
    jz .round
.block:
    add         tapsq, 8 * %2
    WEIGH_BLOCK %2, 4, 5, 6, 7
    paddd          m0, m4
    paddd          m1, m5
    paddd          m2, m6
    paddd          m3, m7
    dec         leftd
    jg .block
.round:
    ; Add up the four parts of each sum. The even samples are in the low lane.
    shufps         m4, m0, m1, q3131
    shufps         m0, m1, q2020
    shufps         m5, m2, m3, q3131
    shufps         m2, m3, q2020
    paddd          m0, m4
    paddd          m2, m5
    shufps         m4, m0, m2, q3131
    shufps         m0, m2, q2020
    paddd          m4, m9
    paddd          m0, m4
    psrad          m0, xm8
    packusdw       m0, m0
    vextracti128  xm1, m0, 1
    punpcklwd     xm0, xm1
    pminuw        xm0, xm10
    movu       [dstq], xm0
    add          dstq, 16
    add       startsq, 32
    sub        countd, 8
    jg .samples
    RET
%endmacro

ACROSS bytes, 1
ACROSS words, 2

; Weigh a pair of taps of eight samples, in both rows.
%macro WEIGH_CLOSE 6 ; sums of both rows, places, offsets of both lanes, offset of the weights
    movu          xm6, [firstq + %4q]
    movu          xm7, [secondq + %4q]
    vinserti128    m6, [firstq + %5q], 1
    vinserti128    m7, [secondq + %5q], 1
    movu          m11, [weightsq + %6]
    pshufb         m6, m%3
    pshufb         m7, m%3
    pmaddwd        m6, m11
    pmaddwd        m7, m11
    paddd         m%1, m6
    paddd         m%2, m7
%endmacro

%macro STORE_CLOSE 3 ; sums, place
    psrad         m%1, xm8
    psrad         m%2, xm8
    packusdw      m%1, m%2
    pminuw        m%1, m10
    movu         [%3], m%1
%endmacro

; The same from bytes that have been loaded, and go on to the next pair's places.
%macro WEIGH_COMPACT 6 ; sums of both rows, places, bytes of both rows, offset of the weights
    pshufb         m6, m%4, m%3
    pshufb         m7, m%5, m%3
    paddw         m%3, m11
    pmaddwd        m6, [weightsq + %6]
    pmaddwd        m7, [weightsq + %6]
    paddd         m%1, m6
    paddd         m%2, m7
%endmacro

%macro LOAD_LANES 4 ; result, row, offsets of both lanes
    movu         xm%1, [%2q + %3q]
    vinserti128   m%1, [%2q + %4q], 1
%endmacro

%macro CLOSE_SAMPLES 1 ; whether they are compact
%%samples:
    mov          at0d, [startsq]
    ; The next two rows are most likely as far apart as these.
    mov          at1q, secondq
    sub          at1q, firstq
    lea          at2q, [secondq + at0q]
    prefetcht0 [at2q + at1q]
    prefetcht0 [at2q + 2 * at1q]

    mov          at1d, [startsq + 4]
    mov          at2d, [startsq + 8]
    mov          at3d, [startsq + 12]
    movu           m4, [placesq]
    movu           m5, [placesq + 32]
%if %1
    LOAD_LANES 12, first,  at0, at1
    LOAD_LANES 13, second, at0, at1
    LOAD_LANES 14, first,  at2, at3
    LOAD_LANES 15, second, at2, at3
%endif
    REPX  {mova x, m9}, m0, m1, m2, m3
    mov         leftd, sized
%%pair:
%if %1
    WEIGH_COMPACT 0, 2, 4, 12, 13, 0
    WEIGH_COMPACT 1, 3, 5, 14, 15, 32
%else
    WEIGH_CLOSE 0, 2, 4, at0, at1, 0
    WEIGH_CLOSE 1, 3, 5, at2, at3, 32
    add        firstq, spacingq
    add       secondq, spacingq
%endif
    add      weightsq, 64
    sub         leftd, spacingd
    jg %%pair

    STORE_CLOSE 0, 1, dstq
    STORE_CLOSE 2, 3, dstq + strideq
%if %1 == 0
    sub        firstq, sizeq
    sub       secondq, sizeq
%endif
    add          dstq, 32
    add       startsq, 16
    add       placesq, 64
    sub        countd, 16
    jg %%samples
    RET
%endmacro

cglobal remap_across_close, 5, 15, 16, dst, stride, first, second, close, starts, weights, places, \
                                       count, left, at0, at1, at2, at3, size
    LOAD_ROUNDING closeq + Close.rounding
    vpbroadcastw  m11, [closeq + Close.spacing]
    mov       startsq, [closeq + Close.starts]
    mov      weightsq, [closeq + Close.weights]
    mov       placesq, [closeq + Close.places]
    mov        countd, [closeq + Close.count]
    mov         sized, [closeq + Close.nb_pairs]
    mov         leftd, [closeq + Close.compact]
    mov        closeq, [closeq + Close.spacing]
    imul        sized, closed
    DEFINE_ARGS dst, stride, first, second, spacing, starts, weights, places, count, left, \
                at0, at1, at2, at3, size
    test        leftd, leftd
    jnz .compact
    CLOSE_SAMPLES 0
.compact:
    CLOSE_SAMPLES 1

%macro WEIGH_DOWN 3 ; two sums, offset in the rows
    movu           m3, [rowq + %3]
    movu           m5, [rowq + strideq + %3]
    punpcklwd      m2, m3, m5
    punpckhwd      m3, m5
    pmaddwd        m2, m4
    pmaddwd        m3, m4
    paddd         m%1, m2
    paddd         m%2, m3
%endmacro

%macro STORE_DOWN 4 ; bytes in a sample, two sums, index of the vector
    psrad         m%2, xm8
    psrad         m%3, xm8
    packusdw      m%2, m%3
    pminuw        m%2, m10
%if %1 == 1
    vextracti128 xm%3, m%2, 1
    packuswb     xm%2, xm%3
    movu [dstq + 16 * %4], xm%2
%else
    psllw         m%2, xm11
    movu [dstq + 32 * %4], m%2
%endif
%endmacro

%macro DOWN_VECTORS 2 ; bytes in a sample, 1 or 2 vectors of them
    REPX  {mova x, m9}, m0, m1, m6, m7
    mov          rowq, srcq
    xor            kd, kd
%%pair:
    vpbroadcastd   m4, [weightsq + 2 * kq]
    WEIGH_DOWN 0, 1, 0
%if %2 == 2
    WEIGH_DOWN 6, 7, 32
%endif
    lea          rowq, [rowq + 2 * strideq]
    add            kd, 2
    cmp            kd, nb_tapsd
    jl %%pair

    STORE_DOWN %1, 0, 1, 0
%if %2 == 2
    STORE_DOWN %1, 6, 7, 1
%endif
    add          dstq, 16 * %1 * %2
    add          srcq, 32 * %2
    sub            nd, 16 * %2
%endmacro

%macro DOWN 2 ; name, bytes in a sample
cglobal remap_down_%1, 7, 9, 13, dst, src, stride, weights, nb_taps, n, rounding, row, k
    LOAD_ROUNDING roundingq
    test           nd, 16
    jz .samples
    DOWN_VECTORS %2, 1
    jz .end
.samples:
    DOWN_VECTORS %2, 2
    jg .samples
.end:
    RET
%endmacro

DOWN bytes, 1
DOWN words, 2

%endif
