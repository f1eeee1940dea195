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

; Cubic sampling from boxes.

%include "libavfilter/x86/vf_remap_avx512_common.asm"

%if ARCH_X86_64 && HAVE_AVX512ICL_EXTERNAL

SECTION_RODATA 64

; For permutations of two registers
TABLE even_qwords,   dq,  8, 2 * i
TABLE even_bytes,    db, 64, 2 * i
TABLE odd_bytes,     db, 64, 2 * i + 1
TABLE two_row_sums,  db, 64, i / 4 * 4 + 1 + i % 2 + i / 2 % 2 * 64

BOXED_TABLES

SECTION .text

INIT_ZMM avx512icl

; Turn the cubic weights into 8 tables of 128 bytes: the low and the high bytes of each tap's.
%macro SPLIT_WEIGHTS 0
    mov         rowq, [boxesq + Boxes.map]
    mova         m17, [even_qwords]
%assign %%i 0
%rep 16
    movu    m %+ %%i, [rowq + 128 * %%i]
    vpermt2q m %+ %%i, m17, [rowq + 128 * %%i + 64]
    %assign %%i %%i + 1
%endrep
    mova         m17, [even_bytes]
    mova         m18, [odd_bytes]
    ; Each round sorts by one more bit of a byte's place among the eight.
%assign %%apart 1
%rep 3
    %assign %%i 0
    %rep 16
        %if (%%i & %%apart) == 0
            %assign %%j %%i + %%apart
            mova     m16, m %+ %%i
            vpermt2b m %+ %%i, m17, m %+ %%j
            vpermt2b m16, m18, m %+ %%j
            mova     m %+ %%j, m16
        %endif
        %assign %%i %%i + 1
    %endrep
    %assign %%apart %%apart * 2
%endrep
%assign %%i 0
%rep 16
    mova [byte_tables + %%i % 8 * 128 + %%i / 8 * 64], m %+ %%i
    %assign %%i %%i + 1
%endrep
%endmacro

; Look up the weights of one tap as words, for the fractions in m4.
%macro TAP_WEIGHTS 3 ; across, down, tap
    mova          %2, [byte_tables + 256 * %3]
    mova          m5, [byte_tables + 256 * %3 + 128]
    vpermt2b      %2, m4, [byte_tables + 256 * %3 + 64]
    vpermt2b      m5, m4, [byte_tables + 256 * %3 + 192]
    punpcklbw     %1, %2, m5
    punpckhbw     %2, m5
%endmacro

; Pair the weights of two taps. From here on a sample takes a dword, so the low four
; and the high four of each lane have registers of their own.
%macro PAIR_WEIGHTS 3 ; across for low and for high, first tap
    TAP_WEIGHTS   %2, m0, %3
    TAP_WEIGHTS   m6, m7, (%3 + 1)
    punpcklwd     %1, %2, m6
    punpckhwd     %2, m6
    punpcklwd     m1, m0, m7
    punpckhwd     m0, m7
    mova [y_weights + %3 * 64], m1
    mova [y_weights + %3 * 64 + 64], m0
%endmacro

%macro LOAD_ROW 0
%if pixel == 3
    vmovdqu8 m21{k7}{z}, [rowq]
%else
    movu         m21, [rowq]
%endif
    add         rowq, linesizeq
%endmacro

%macro SUM_TAPS 2 ; dst, low (0) or high (1)
    %assign %%columns 2 * %2
    %assign %%weights 23 + %2
    vpbroadcastd  %1, [pd_128]
%rep 2
    vpermb m6{k5}{z}, m %+ %%columns, m21
    vpdpwssd      %1, m6, m %+ %%weights
    %assign %%columns %%columns + 1
    %assign %%weights %%weights + 2
%endrep
%endmacro

%macro SUM_TWO_ROWS 2 ; low, high
    LOAD_ROW
    SUM_TAPS      %1, 0
    SUM_TAPS      %2, 1
    LOAD_ROW
    SUM_TAPS      m7, 0
    vpermt2b      %1, m31, m7
    SUM_TAPS      m7, 1
    vpermt2b      %2, m31, m7
%endmacro

; The sums of a sample's four rows are the words of two dwords. Each further row of
; the box is pushed in from below, for the samples that reach down to it.
%macro PUSH_ROW 4 ; upper sums, lower sums, rows still to push, low (0) or high (1)
    vpcmpd        k1, %3, zero, 6       ; >
    vpsubd        %3, %3, [pw_1]{1to16}
    SUM_TAPS      m7, %4
    psrad         m7, 8
    vpshrdd   %1{k1}, %1, %2, 16
    vpshrdd   %2{k1}, %2, m7, 16
%endmacro

%macro SUM_DOWN 5 ; dst, upper sums, lower sums, low (0) or high (1), whether it widens
%if %5
    vpbroadcastd  %1, [pd_2048]
%else
    vpbroadcastd  %1, [pd_2p19]
%endif
    vpdpwssd      %1, %2, [y_weights + %4 * 64]
    vpdpwssd      %1, %3, [y_weights + %4 * 64 + 128]
    psrad         %1, 20 - 8 * %5
%endmacro

; Render row y of a column of runs into m4.
%macro CUBIC_RUN 1 ; whether it widens
    LOCATE_ROW     0
    vpandd        m4, m0, [pw_127]{1to16}
    vpandd        m5, m1, [pw_127]{1to16}
    packuswb      m4, m5
    PAIR_WEIGHTS m23, m24, 0
    PAIR_WEIGHTS m25, m26, 2
    punpcklbw     m4, m3, zero
    punpckhbw     m5, m3, zero
    punpcklbw     m0, m2, zero
    punpckhbw     m2, zero
    paddw         m6, m20, m20
    paddw         m1, m0, m6
    paddw         m3, m2, m6
    SUM_TWO_ROWS m27, m28
    SUM_TWO_ROWS m29, m30
    sub        leftd, 4
.push:
    LOAD_ROW
    PUSH_ROW     m27, m29, m4, 0
    PUSH_ROW     m28, m30, m5, 1
    dec        leftd
    jg .push
    PREFETCH
    SUM_DOWN      m4, m27, m29, 0, %1
    SUM_DOWN      m5, m28, m30, 1, %1
    packusdw      m4, m5
%if %1 == 0
    vpbroadcastd  m5, [pw_255]
    pminuw        m4, m5
%endif
%endmacro

BOXED 4, 1, 1
BOXED 4, 1, 2
BOXED 4, 1, 3
BOXED 4, 1, 4
BOXED 4, 1, 1, 1
BOXED 4, 1, 2, 1

%endif ; ARCH_X86_64 && HAVE_AVX512ICL_EXTERNAL
