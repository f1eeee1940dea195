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

; What the AVX2 files of the remap filter share, which is mostly how to sample.

%include "libavutil/x86/x86util.asm"
%include "libavfilter/x86/remap_tile.asm"

%define WEIGHT_BITS 14
%define SLOPED_H    56

struc Taps
    .offsets:   resd TILE_W
    .fractions: resd TILE_W
    .moved:     resd 8
endstruc

struc Window
    .last:   resd 2
    .step:   resd 2
    .margin: resd 1
    .bits:   resd 1
    .dip:    resd 2
    .rise:   resd 1
endstruc

struc Sampling
    .map:   resq 1
    .depth: resd 1
    .shift: resd 1
endstruc

; The samplers compute a sample in each dword. A pixel takes this many, so that
; one of three samples leaves one unused.
%define SLOTS(n) ((n) + ((n) == 3))

; Gives each dword two neighboring taps as words, from what GATHER has loaded.
%macro PAIR_SHUFFLE 3 ; bytes in a sample, samples in a pixel, first tap
pairs_%1x%2_%3:
%assign %%i 0
%rep 16
    %assign %%slot %%i / 2 % 4
    %assign %%pixel %%slot / SLOTS(%2) * SLOTS(%2) * 4
    %assign %%byte %%pixel + (%%slot % SLOTS(%2) + (%3 + %%i % 2) * %2) * %1
    %if %1 == 1
        db %%byte, -1
    %else
        db %%byte, %%byte + 1
    %endif
    %assign %%i %%i + 1
%endrep
%endmacro

; Gives each dword its pixel's two linear weights as words, from Taps.fractions.
%macro WEIGHT_SHUFFLE 2 ; slots, axis
weights_%1_%2:
%assign %%i 0
%rep 8
    %assign %%byte %%i / %1 % 4 * 4 + 2 * %2
    db %%byte, -1, %%byte + 1, -1
    %assign %%i %%i + 1
%endrep
%endmacro

; What SAMPLE reads, for pixels of up to that many samples.
%macro SAMPLE_TABLES 1
pd_128:   times 8 dd 1 << 7
pw_32768: times 16 dw 32768
%assign n 1
%rep %1
    PAIR_SHUFFLE 1, n, 0
    PAIR_SHUFFLE 1, n, 2
    PAIR_SHUFFLE 2, n, 0
    %if n != 3
        WEIGHT_SHUFFLE n, 0
        WEIGHT_SHUFFLE n, 1
    %endif
    %assign n n + 1
%endrep
%undef n
%endmacro

; Pack two coordinates into the words of dwords.
%macro PACK_XY 2 ; x and dst, y
    pslld         %2, 16
    pblendw       %1, %2, 0xaa
%endmacro

;------------------------------------------------------------------------------
; sample
;
; Broadcasts and blends stand in for vpgatherdd, which is slower on most CPUs.
; r7 to r14 hold an index or an offset for each pixel of a register.
;------------------------------------------------------------------------------

%macro LOAD_PART 4 ; dst, broadcast, address, the dwords that it goes to
%if (%4) & 1
    %2           m%1, [%3]
%else
    %2            m3, [%3]
    vpblendd     m%1, m3, %4
%endif
%endmacro

; Give the dwords of each pixel the bytes at its offset. Clobbers m3.
%macro GATHER 2 ; dst, address
%if slots == 4 && nb_taps * pixel > 8
    movu        xm%1, [%2 + r7]
    vinserti128  m%1, [%2 + r8], 1
%else
    %assign %%i 0
    %rep 8 / slots
        %assign %%r 7 + %%i
        %if slots == 1 || nb_taps * pixel <= 4
            LOAD_PART %1, vpbroadcastd, %2 + r %+ %%r, ((1 << slots) - 1) << %%i * slots
        %else
            LOAD_PART %1, vpbroadcastq, %2 + r %+ %%r, ((1 << slots) - 1) << %%i * slots
        %endif
        %assign %%i %%i + 1
    %endrep
%endif
%endmacro

%macro GATHER_QWORDS 6 ; dst, address, four offsets
    LOAD_PART     %1, vpbroadcastq, %2 + %3, 0x03
    LOAD_PART     %1, vpbroadcastq, %2 + %4, 0x0c
    LOAD_PART     %1, vpbroadcastq, %2 + %5, 0x30
    LOAD_PART     %1, vpbroadcastq, %2 + %6, 0xc0
%endmacro

; Four weights for each pixel from the table, as two pairs
%macro FOUR_WEIGHTS 3 ; first pair, second pair, address
%if slots == 1
    GATHER_QWORDS  0, %3, r7 * 8,  r8 * 8, r11 * 8, r12 * 8
    GATHER_QWORDS  1, %3, r9 * 8, r10 * 8, r13 * 8, r14 * 8
    shufps       m%1, m0, m1, q2020
    shufps       m%2, m0, m1, q3131
%else
%if slots == 2
    GATHER_QWORDS  0, %3, r7 * 8, r8 * 8, r9 * 8, r10 * 8
%else
    LOAD_PART      0, vpbroadcastq, %3 + r7 * 8, 0x0f
    LOAD_PART      0, vpbroadcastq, %3 + r8 * 8, 0xf0
%endif
    pshufd       m%1, m0, q2200
    pshufd       m%2, m0, q3311
%endif
%endmacro

%macro TABLE_WEIGHTS 5 ; axis, four registers for pairs
%assign %%i 0
%rep 8 / slots
    %assign %%r 7 + %%i
    movzx  r %+ %%r %+ d, byte [tapsq + Taps.fractions + iq * 4 + %%i * 4 + 2 * %1 + 1]
    add    r %+ %%r %+ d, r %+ %%r %+ d
    %assign %%i %%i + 1
%endrep
    FOUR_WEIGHTS  %2, %3, tableq
%if nb_taps == 8
    FOUR_WEIGHTS  %4, %5, tableq + 8
%endif
%endmacro

; Put the pairs of horizontal weights in m8 on, and the vertical ones in m12 on.
%macro LOAD_WEIGHTS 0
%if nb_taps > 2
    TABLE_WEIGHTS  0,  8,  9, 10, 11
    TABLE_WEIGHTS  1, 12, 13, 14, 15
%else
%if slots == 1
    mova         m12, [tapsq + Taps.fractions + iq * 4]
%elif slots == 2
    vbroadcasti128 m12, [tapsq + Taps.fractions + iq * 4]
%else
    vpbroadcastq m12, [tapsq + Taps.fractions + iq * 4]
%endif
    pshufb        m8, m12, m9
    pshufb       m12, m13
%endif
%endmacro

; Sum up a row of taps, and go on to the next. Clobbers m0, m1 and m3.
%macro SUM_ROW 1 ; dst
%assign %%tap 0
%rep nb_taps / 2
    %assign %%within %%tap % (4 / bytes)
    %assign %%weights 8 + %%tap / 2
    %if %%within == 0
        GATHER     0, rowq + %%tap * pixel
        %if bytes == 2
            pand  m0, sample_mask
            pxor  m0, [pw_32768]        ; as pmaddwd is signed
        %endif
    %endif
    %if pixel == 2 && bytes == 2
        %define %%pairs m0
    %else
        %define %%pairs m1
        pshufb    m1, m0, pairs_ %+ %%within
    %endif
    %if %%tap == 0
        pmaddwd   %1, %%pairs, m8
    %else
        pmaddwd   m1, %%pairs, m %+ %%weights
        paddd     %1, m1
    %endif
    %assign %%tap %%tap + 2
%endrep
    add         rowq, src_linesizeq
%endmacro

; The weighted sum of two rows. Clobbers m0 to m3.
%macro SUM_TWO_ROWS 2 ; dst, weights
    SUM_ROW       %1
    SUM_ROW       m2
%if bytes == 1
%if nb_taps == 2
    PACK_XY       %1, m2
%else
    paddd         %1, [pd_128]
    paddd         m2, [pd_128]
    psrad         %1, 8
    pslld         m2, 8
    pblendw       %1, m2, 0xaa
%endif
    pmaddwd       %1, %2
%else
%if nb_taps > 2
    paddd         %1, row_rounding
    paddd         m2, row_rounding
    vpsravd       %1, %1, row_shift
    vpsravd       m2, m2, row_shift
%endif
    pslld         m0, %2, 16
    psrad         m1, %2, 16
    psrad         m0, 16
    pmulld        m2, m1
    pmulld        %1, m0
    paddd         %1, m2
%endif
%endmacro

%macro STORE_CONSTANT 2 ; dst, 32-bit register
    movd         xm0, %2
    vpbroadcastd  m0, xm0
    mova          %1, m0
%endmacro

; Samples stay where they are in their words, and the roundings make up for that.
%macro SETUP_16_BITS 0
    mov          r7d, [tableq + Sampling.depth]
    mov          r8d, [tableq + Sampling.shift]
    mov          r9d, 1
    movd         xm0, r8d
    mova  unused_bits, xm0
%if nb_taps == 2
    mov          r7d, 16
    sub          r7d, r8d
    lea         r11d, [r8 + 2 * FRAC_BITS]
%endif
    shlx        r10d, r9d, r7d
    dec         r10d
    imul        r10d, 0x10001
    STORE_CONSTANT maximum, r10d
    shlx        r10d, r10d, r8d
    STORE_CONSTANT sample_mask, r10d
%if nb_taps > 2
    mov         r10d, WEIGHT_BITS
    cmp          r7d, r10d
    cmovg        r7d, r10d
    lea         r11d, [r7 + r8]
    STORE_CONSTANT row_shift, r11d
%endif
    shlx        r10d, r9d, r11d
    shr         r10d, 1
    add         r10d, 32768 << WEIGHT_BITS
%if nb_taps > 2
    STORE_CONSTANT row_rounding, r10d
    mov         r11d, 2 * WEIGHT_BITS
    sub         r11d, r7d
    shlx        r10d, r9d, r11d
    shr         r10d, 1
%endif
    STORE_CONSTANT final_rounding, r10d
    STORE_CONSTANT final_shift, r11d
%endmacro

%macro STORE_SAMPLES 0
%if bytes == 2
    paddd         m4, final_rounding
    vpsravd       m4, m4, final_shift
%elif nb_taps == 2
    paddd         m4, [pd_8192]
    psrad         m4, 2 * FRAC_BITS
%else
    paddd         m4, [pd_2p19]
    psrad         m4, 2 * WEIGHT_BITS - 8
%endif
    vextracti128 xm0, m4, 1
%if bytes == 2
    packusdw     xm4, xm0
%if nb_taps > 2
    pminuw       xm4, maximum
%endif
    psllw        xm4, unused_bits
%else
    packssdw     xm4, xm0
    packuswb     xm4, xm4
%endif
%if pixel == 3
    pshufb       xm4, [drop_fourth_1]
    movd      [dstq], xm4
    pextrw [dstq + 4], xm4, 2
%elif pixel == 6
    pshufb       xm4, [drop_fourth_2]
    movq      [dstq], xm4
    pextrd [dstq + 8], xm4, 2
%elif bytes == 1
    movq      [dstq], xm4
%else
    movu      [dstq], xm4
%endif
%endmacro

%define sample_mask    [rsp]
%define row_rounding   [rsp + 32]
%define row_shift      [rsp + 2 * 32]
%define final_rounding [rsp + 3 * 32]
%define final_shift    [rsp + 4 * 32]
%define maximum        [rsp + 5 * 32]
%define unused_bits    [rsp + 6 * 32]
%define dst_gap        [rsp + 6 * 32 + 16]
%define nb_rows        dword [rsp + 6 * 32 + 24]

%macro SAMPLE 3-4 0 ; taps, bytes in a sample, samples in a pixel, whether it widens
; The negative size leaves the last register free.
%if %4
cglobal remap_sample_wide%1_%3, 7, 15, 16, 0 - 7 * 32, dst, row, src, src_linesize, taps, table, i
%else
cglobal remap_sample%1_%2x%3, 7, 15, 16, 0 - 7 * 32, dst, row, src, src_linesize, taps, table, i
%endif
%assign nb_taps  %1
%assign bytes  %2
%assign pixel %2 * %3
%assign slots SLOTS(%3)
    sub         rowq, TILE_W * pixel << %4
    mov      dst_gap, rowq
    mov      nb_rows, id
%if bytes == 2
    SETUP_16_BITS
%endif
%if nb_taps == 2
    mova          m9, [weights_ %+ slots %+ _0]
    mova         m13, [weights_ %+ slots %+ _1]
%else
    mov       tableq, [tableq + Sampling.map]
%endif
    %define pairs_0 m6
    %define pairs_2 m7
    mova          m6, [pairs_%2x%3_0]
%if bytes == 1 && nb_taps > 2
    mova          m7, [pairs_1x%3_2]
%endif
.row:
    xor           id, id
.loop:
    LOAD_WEIGHTS
%assign %%i 0
%rep 8 / slots
    %assign %%r 7 + %%i
    movsxd  r %+ %%r, dword [tapsq + Taps.offsets + iq * 4 + %%i * 4]
    %assign %%i %%i + 1
%endrep
    mov         rowq, srcq
    SUM_TWO_ROWS  m4, m12
%assign %%i 13
%rep nb_taps / 2 - 1
    SUM_TWO_ROWS  m5, m %+ %%i
    paddd         m4, m5
    %assign %%i %%i + 1
%endrep
%if %4
    STORE_WIDE_SAMPLES
%else
    STORE_SAMPLES
%endif
    add         dstq, 8 / slots * pixel << %4
    add           id, 8 / slots
    cmp           id, TILE_W
    jl .loop
    add         dstq, dst_gap
    add        tapsq, Taps_size
    dec      nb_rows
    jg .row
    RET
%endmacro
