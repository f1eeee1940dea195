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

; Widen, amplify, mix and convert.

%include "libavfilter/x86/vf_remap_common.asm"

%if ARCH_X86_64 && HAVE_AVX2_EXTERNAL

%define GAIN_BITS 12

SECTION_RODATA 32

pd_32:    times 8 dd 1 << 5
pd_2048:  times 8 dd 1 << 11
pw_128:   times 16 dw 128
pw_256:   times 16 dw 256
pb_1:     times 32 db 1

SAMPLE_TABLES 2

SECTION .text

INIT_YMM avx2

; SAMPLE ends with this where it widens.
%macro STORE_WIDE_SAMPLES 0
%if nb_taps == 2
    paddd         m4, [pd_32]
    psrad         m4, 2 * FRAC_BITS - 8
%else
    paddd         m4, [pd_2048]
    psrad         m4, 2 * WEIGHT_BITS - 16
%endif
    vextracti128 xm0, m4, 1
    packusdw     xm4, xm0
    movu      [dstq], xm4
%endmacro

SAMPLE 2, 1, 1, 1
SAMPLE 2, 1, 2, 1
SAMPLE 4, 1, 1, 1
SAMPLE 4, 1, 2, 1
SAMPLE 8, 1, 1, 1
SAMPLE 8, 1, 2, 1

%macro AMPLIFY_WORDS 1
    psubw         %1, m2
    psllw         %1, 15 - GAIN_BITS
    pminsw        m7, %1, m5
    psubw         %1, m7
    pmulhrsw      m7, m3
    pmulhrsw      %1, m6
    paddw         %1, m7
    paddw         %1, m2
%endmacro

cglobal remap_amplify, 5, 6, 8, dst, linesize, factors, n, h, x
    vpbroadcastq  m2, [factorsq]
    vpbroadcastq  m3, [factorsq + 8]
    vpbroadcastq  m5, [factorsq + 16]
    vpbroadcastq  m6, [factorsq + 24]
    psllw         m5, 15 - GAIN_BITS
    pxor          m4, m4
.row:
    xor           xd, xd
.column:
    movu          m1, [dstq + xq]
    punpcklbw     m0, m1, m4
    punpckhbw     m1, m4
    AMPLIFY_WORDS m0
    AMPLIFY_WORDS m1
    packuswb      m0, m1
    movu [dstq + xq], m0
    add           xd, 32
    cmp           xd, nd
    jl .column
    add         dstq, linesizeq
    dec           hd
    jg .row
    RET

; An opacity does not fit into a signed byte, so it is the samples that are made signed.
%macro LAY_OVER 1 ; bytes in a pixel
cglobal remap_lay_over%1, 5, 5, 8, dst, linesize, src, opacities, h
    vpbroadcastb  m6, [pw_128]
    mova          m7, [pw_256]
.row:
%assign i 0
%rep %1
%if %1 == 1
    movu          m2, [opacitiesq]
%elif %1 == 2
    pmovzxbw      m2, [opacitiesq + 16 * i]
    pmullw        m2, [pb_1]
%else
    pmovzxbd      m2, [opacitiesq + 8 * i]
    pmulld        m2, [pb_1]
%endif
    psubb         m3, m6, m2
    pxor          m4, m6, [dstq + 32 * i]
    pxor          m5, m6, [srcq + 32 * i]
    punpcklbw     m0, m3, m2
    punpckhbw     m3, m2
    punpcklbw     m1, m4, m5
    punpckhbw     m4, m5
    pmaddubsw     m0, m1
    pmaddubsw     m3, m4
    pmulhrsw      m0, m7
    pmulhrsw      m3, m7
    packsswb      m0, m3
    pxor          m0, m6
    movu [dstq + 32 * i], m0
%assign i i + 1
%endrep
    add         dstq, linesizeq
    add         srcq, TILE_W * %1
    add   opacitiesq, TILE_W
    dec           hd
    jg .row
    RET
%endmacro

LAY_OVER 1
LAY_OVER 2
LAY_OVER 4

cglobal remap_widen_bytes, 3, 3, 1, dst, src, n
.loop:
    pmovzxbw      m0, [srcq]
    psllw         m0, 8
    movu      [dstq], m0
    add         srcq, mmsize / 2
    add         dstq, mmsize
    sub           nd, mmsize / 2
    jg .loop
    RET

%macro UNPACK 2 ; bits in a pixel, instruction that loads 8 as dwords
cglobal remap_unpack%1, 5, 5, 3, dst, src, shift, mask, n
    movd         xm1, shiftd
    movd         xm2, maskd
    vpbroadcastd  m1, xm1
    vpbroadcastd  m2, xm2
.loop:
    %2            m0, [srcq]
    vpsrlvd       m0, m0, m1
    pand          m0, m2
    cvtdq2ps      m0, m0
    movu      [dstq], m0
    add         srcq, %1
    add         dstq, mmsize
    sub           nd, 8
    jg .loop
    RET
%endmacro

UNPACK  8, pmovzxbd
UNPACK 16, pmovzxwd
UNPACK 32, movu

; m2 to m9 hold the fields of the formula. Nothing is fused, since the result
; must be that of C and of CUDA.
%macro LOAD_FORMULA 0
%assign k 0
%rep 8
    %assign register 2 + k
    vbroadcastss m %+ register, [formulaq + 4 * k]
    %assign k k + 1
%endrep
%endmacro

%macro APPLY_FORMULA 1 ; offset in bytes
    mulps         m0, m2, [src0q + %1]
    mulps         m1, m3, [src1q + %1]
    addps         m0, m1
    mulps         m1, m4, [src2q + %1]
    addps         m0, m1
    addps         m0, m5
    maxps         m0, m6
    minps         m0, m7
    mulps         m0, m8
    addps         m0, m9
%endmacro

cglobal remap_write_floats4, 7, 7, 10, dst, linesize, formula, src0, src1, src2, h
    LOAD_FORMULA
.row:
%assign x 0
%rep 4
    APPLY_FORMULA x
    movu  [dstq + x], m0
    %assign x x + mmsize
%endrep
    add        src0q, x
    add        src1q, x
    add        src2q, x
    add         dstq, linesizeq
    dec           hd
    jg .row
    RET
%undef x

%macro APPLY 1 ; floats or integers
cglobal remap_apply_%1, 6, 7, 10, dst, formula, src0, src1, src2, n, x
    LOAD_FORMULA
    xor           xd, xd
.loop:
    APPLY_FORMULA 4 * xq
%ifidn %1, integers
    cvtps2dq      m0, m0
%endif
    movu [dstq + 4 * xq], m0
    add           xd, 8
    cmp           xd, nd
    jl .loop
    RET
%endmacro

APPLY floats
APPLY integers

%endif ; ARCH_X86_64 && HAVE_AVX2_EXTERNAL
