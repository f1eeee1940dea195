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

; Nearest and linear sampling from boxes, and averaging.

%include "libavfilter/x86/vf_remap_avx512_common.asm"

%if ARCH_X86_64 && HAVE_AVX512ICL_EXTERNAL

struc Weights
    .across:  resq 1
    .down:    resq 1
    .density: resd 2
    .spans:   resd 2
endstruc

SECTION_RODATA 64

; For each of 16 samples, as two words: where its pixel starts, and where two of
; its taps are from there
%macro AVERAGE_TABLES 1 ; samples in a pixel
    TABLE pixels_%1,   dw, 32, i / 2 / %1 * %1
    TABLE two_taps_%1, dw, 32, i / 2 % %1 + i % 2 * %1
%endmacro

AVERAGE_TABLES 1
AVERAGE_TABLES 2
AVERAGE_TABLES 3
AVERAGE_TABLES 4

BOXED_TABLES

TABLE third_bytes, db, 16, 4 * i + 2

pd_m32768:    dd -32768
average_bias: dd 257 * 32768

SECTION .text

INIT_ZMM avx512icl

; Take the taps from the next row of the box.
%macro TAKE_ROW 1 ; dst, with any mask
%if pixel == 3
    vmovdqu8 m6{k7}{z}, [rowq]
    vpermb        %1, m2, m6
%else
    vpermb        %1, m2, [rowq]
%endif
    add         rowq, linesizeq
%endmacro

; Turn the positions into the weights of each pair of taps in m6, and that of the
; odd row in m7, which rises and falls with y.
%macro FIND_WEIGHTS 1 ; bytes in a sample
    psllw         m7, m1, 15 - FRAC_BITS
    pabsw         m7, m7
%if %1 == 1
    ; These are negated, since 128 is not a signed byte.
    vpternlogd    m0, m23, m24, 0xea    ; a & b | c
    pmullw        m6, m0, m25
    ; From 1/2 on this overflows to a negative weight, which leads back from the odd row.
    vpcmpuw       k2, m7, m26, 5        ; >=
    paddw         m7, m7
%else
    vpternlogd    m0, m23, m24, 0x6a    ; a & b ^ c
    paddw         m6, m0, m25
    psrld         m7, 31 - FRAC_BITS
%endif
%endmacro

; These take the taps of the even row in m4 and of the odd one in m5, and leave the samples in m4.

%macro BLEND_BYTES 1 ; whether it widens
    pmaddubsw     m4, m6
    pmaddubsw     m5, m6
    psubw         m6, m4, m5
    vmovdqu16 m4{k2}, m5
%if %1
    pmulhrsw      m6, m7
    paddw         m4, m4
    psubw         m4, m6, m4
%else
    pmulhw        m6, m7
    psubw         m4, m6, m4
    pmulhrsw      m4, m27
%endif
%endmacro

; Samples stay where they are in their words, and the rounding makes up for that.
%macro BLEND_WORDS 0
    vpternlogd    m4, m26, m27, 0x6a    ; as pmaddwd is signed
    vpternlogd    m5, m26, m27, 0x6a
    pmaddwd       m4, m6
    pmaddwd       m5, m6
    psubd         m5, m4
    pslld         m4, FRAC_BITS
    pmulld        m5, m7
    paddd         m4, m28
    paddd         m4, m5
    psrld         m4, 2 * FRAC_BITS
    pand          m4, m26
%endmacro

; Render row y of a column of runs into m4. That row has been located already.
%macro NEAR_OR_LINEAR_RUN 3 ; taps, bytes in a sample, whether it widens
    TAKE_ROW      m4
%if %1 == 2
    TAKE_ROW      m5
    %define odd_taps m5
%else
    %define odd_taps m4
%endif
    TAKE_ROW  m4{k1}
    sub        leftd, %1 + 1
    jz .taken
.take:
    vpcmpb        k1, m3, m21, 6
    TAKE_ROW odd_taps{k1}
    dec        leftd
    jz .taken
    psubb         m3, m21
    vpcmpb        k1, m3, m21, 6
    TAKE_ROW  m4{k1}
    psubb         m3, m21
    dec        leftd
    jnz .take
.taken:
    PREFETCH
%if %1 == 2
    FIND_WEIGHTS  %2
%endif
    LOCATE_ROW     1                    ; while the taps are on their way
%if %1 == 2 && %2 == 1
    BLEND_BYTES   %3
%elif %1 == 2
    BLEND_WORDS
%endif
%endmacro

BOXED 1, 1, 1
BOXED 1, 1, 2
BOXED 1, 1, 3
BOXED 1, 1, 4
BOXED 2, 1, 1
BOXED 2, 1, 2
BOXED 2, 1, 3
BOXED 2, 1, 4
BOXED 2, 2, 1
BOXED 2, 2, 2
BOXED 2, 1, 1, 1
BOXED 2, 1, 2, 1

;------------------------------------------------------------------------------
; average
;
; A register makes up to 16 samples, each in a dword. It goes across first, two taps
; at a time. Less 32768, that sum is a signed word, which is then weighted down.
;------------------------------------------------------------------------------

%macro AVERAGE_COLUMN 1 ; pairs of taps across
    mov         outq, dstq
    mov         topq, srcq
    mov           yd, hd
%%row:
    mova          m0, m13
    mov         rowq, topq
    mov         tapq, spanq
%%tap:
    movu          m1, [rowq]
    mova          m2, m12
%assign %%i 0
%rep %1
    %assign %%taps    6 + %%i
    %assign %%weights 9 + %%i
    vpermb m3{k2}{z}, m %+ %%taps, m1
    vpdpwssd      m2, m3, m %+ %%weights
    %assign %%i %%i + 1
%endrep
    vpdpwssd      m0, m2, [downq + 4 * tapq]{1to16}
    add         rowq, src_linesizeq
    inc         tapq
    jl %%tap
    vpermb        m0, m14, m0
    vmovdqu8 [outq]{k1}, xm0
    add         outq, dst_linesizeq
    add         topq, pitchq
    dec           yd
    jg %%row
%endmacro

%macro AVERAGE 1 ; samples in a pixel
cglobal remap_average%1, 7, 15, 15, dst, dst_linesize, src, src_linesize, weights, n, h, \
                                    out, top, y, row, tap, span, down, pitch
%assign width 16 / %1 * %1
    vpbroadcastw  m6, [weightsq + Weights.density]
    vpbroadcastd  m0, [pw_ %+ %1]
    pmullw        m6, [pixels_%1]
    paddw         m0, m0
    paddw         m6, [two_taps_%1]
    paddw         m7, m6, m0
    paddw         m8, m7, m0
    vpbroadcastd m12, [pd_m32768]
    vpbroadcastd m13, [average_bias]
    mova        xm14, [third_bytes]
    mov         rowq, 0x5555555555555555
    kmovq         k2, rowq
    movsxd    pitchq, dword [weightsq + Weights.density + 4]
    imul      pitchq, src_linesizeq
    movsxd     spanq, dword [weightsq + Weights.spans + 4]
    mov        downq, [weightsq + Weights.down]
    lea        downq, [downq + 4 * spanq]
    neg        spanq
.column:
    mov         rowd, width
    cmp           nd, rowd
    cmovl       rowd, nd
    mov         tapd, -1
    bzhi        tapd, tapd, rowd
    kmovw         k1, tapd
    mov         rowq, [weightsq + Weights.across]
    vpbroadcastd  m9, [rowq]
    cmp dword [weightsq + Weights.spans], 3
    jl .one_pair
    vpbroadcastd m10, [rowq + 4]
    je .two_pairs
    vpbroadcastd m11, [rowq + 8]
    AVERAGE_COLUMN 3
    jmp .next
.one_pair:
    AVERAGE_COLUMN 1
    jmp .next
.two_pairs:
    AVERAGE_COLUMN 2
.next:
    imul        rowd, [weightsq + Weights.density], width
    add         dstq, width
    add         srcq, rowq
    sub           nd, width
    jg .column
    RET
%endmacro

AVERAGE 1
AVERAGE 2
AVERAGE 3
AVERAGE 4

%endif ; ARCH_X86_64 && HAVE_AVX512ICL_EXTERNAL
