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

; Average the subsamples of a tile that shrinks.

%include "libavutil/x86/x86util.asm"

%if ARCH_X86_64 && HAVE_AVX2_EXTERNAL

SECTION_RODATA 32

pw_32768:      times 16 dw 32768
decimate_bias: times 8 dd 257 * 32768
same_bias:     times 8 dw 257 * 128

; Put the words of each sample of a pixel together.
by_sample_2:   db 0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15
by_sample_4:   db 0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15
; The same for two pixels of two samples, with two words each
by_pixel_2:    db 0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15

SECTION .text

INIT_YMM avx2

%macro WEIGH 2 ; bits in a sample, instruction that loads 8 as dwords
cglobal remap_weigh%1, 6, 8, 5, dst, src, stride, weights, count, n, run, j
    movsxdifnidn countq, countd
    lea     weightsq, [weightsq + 4 * countq]
    neg       countq
.column:
    pxor          m0, m0
    pxor          m1, m1
    mov         runq, srcq
    mov           jq, countq
.run:
    vpbroadcastd  m2, [weightsq + 4 * jq]
    %2            m3, [runq]
    %2            m4, [runq + %1]
%if %1 == 8
    pmaddwd       m3, m2
    pmaddwd       m4, m2
%else
    pmulld        m3, m2
    pmulld        m4, m2
%endif
    paddd         m0, m3
    paddd         m1, m4
    add         runq, strideq
    inc           jq
    jl .run
    movu      [dstq], m0
    movu [dstq + 32], m1
    add         dstq, 64
    add         srcq, 2 * %1
    sub           nd, 16
    jg .column
    RET
%endmacro

WEIGH  8, pmovzxbd
WEIGH 16, pmovzxwd
WEIGH 32, movu

cglobal remap_weigh_bytes, 6, 8, 5, dst, src, stride, weights, count, n, run, j
    movsxdifnidn countq, countd
    lea     weightsq, [weightsq + 4 * countq]
    neg       countq
.column:
    mova          m0, [pw_32768]
    mova          m1, m0
    mov         runq, srcq
    mov           jq, countq
.run:
    vpbroadcastw  m2, [weightsq + 4 * jq]
    pmovzxbw      m3, [runq]
    pmovzxbw      m4, [runq + 16]
    pmullw        m3, m2
    pmullw        m4, m2
    paddw         m0, m3
    paddw         m1, m4
    add         runq, strideq
    inc           jq
    jl .run
    movu      [dstq], m0
    movu [dstq + 32], m1
    add         dstq, 64
    add         srcq, 32
    sub           nd, 32
    jg .column
    RET

; Each lane takes 8 words of one pixel's span.
%macro ADD_TAPS 4 ; sums, samples in a pixel, the addresses for the two lanes
    movu         xm5, [%3]
    vinserti128   m5, [%4], 1
%if %2 > 1
    pshufb        m5, m7
%endif
    pmaddwd       m5, m4
    paddd         %1, m5
%endmacro

%macro STORE_AVERAGES 0
    paddd         m0, m6
    psrld         m0, 16
    vextracti128 xm1, m0, 1
    packssdw     xm0, xm1
    packuswb     xm0, xm0
    movq      [dstq], xm0
    add         dstq, 8
%endmacro

%macro DECIMATE 1 ; samples in a pixel
cglobal remap_decimate%1, 6, 10, 8, dst, src, stride, weights, count, n, low, high, j, stride3
    mova          m6, [decimate_bias]
%if %1 == 1
    lea     stride3q, [strideq * 3]
%else
    vbroadcasti128 m7, [by_sample_%1]
%endif
    cmp       countd, 3
    jg .pixels
    cmp      strideq, 4 * %1
    je .halved
    cmp      strideq, 2 * %1
    jne .pixels
    cmp       countd, 1
    je .same
.pixels:
    pxor          m0, m0
%if %1 <= 2
    pxor          m1, m1
%endif
%if %1 == 1
    pxor          m2, m2
    pxor          m3, m3
%endif
    mov         lowq, srcq
    lea        highq, [srcq + strideq * (4 / %1)]
    xor           jd, jd
.taps:
%if %1 == 1
    vbroadcasti128 m4, [weightsq + 2 * jq]
%elif %1 == 2
    vpbroadcastq  m4, [weightsq + 2 * jq]
%else
    vpbroadcastd  m4, [weightsq + 2 * jq]
%endif
    ADD_TAPS      m0, %1, lowq, highq
%if %1 <= 2
    ADD_TAPS      m1, %1, lowq + strideq, highq + strideq
%endif
%if %1 == 1
    ADD_TAPS      m2, %1, lowq + 2 * strideq, highq + 2 * strideq
    ADD_TAPS      m3, %1, lowq + stride3q, highq + stride3q
%endif
    add         lowq, 16
    add        highq, 16
    add           jd, 8 / %1
    cmp           jd, countd
    jl .taps

%if %1 <= 2
    phaddd        m0, m1
%endif
%if %1 == 1
    phaddd        m2, m3
    phaddd        m0, m2
%endif
    STORE_AVERAGES
    lea         srcq, [srcq + strideq * (8 / %1)]
    sub           nd, 8
    jg .pixels
    RET

    ; At the two commonest densities, the taps of neighboring pixels follow each other.
.same:
    movu         xm0, [srcq]
    paddw        xm0, [same_bias]
    psrlw        xm0, 8
    packuswb     xm0, xm0
    movq      [dstq], xm0
    add         dstq, 8
    add         srcq, 16
    sub           nd, 8
    jg .same
    RET

.halved:
    vpbroadcastd  m2, [weightsq]
    vpbroadcastd  m3, [weightsq + 4]
%if %1 == 2
    vbroadcasti128 m7, [by_pixel_2]
%endif
.pairs:
    movu          m0, [srcq]
    movu          m1, [srcq + 4 * %1]
%if %1 > 1
    pshufb        m0, m7
    pshufb        m1, m7
%endif
    pmaddwd       m0, m2
    pmaddwd       m1, m3
    paddd         m0, m1
    STORE_AVERAGES
    add         srcq, 32
    sub           nd, 8
    jg .pairs
    RET
%endmacro

DECIMATE 1
DECIMATE 2
DECIMATE 4

%endif ; ARCH_X86_64 && HAVE_AVX2_EXTERNAL
