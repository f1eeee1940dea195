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

; Locate the taps of a tile, and sample them.

%include "libavfilter/x86/vf_remap_common.asm"

%if ARCH_X86_64 && HAVE_AVX2_EXTERNAL

SECTION_RODATA 32

pd_0to7:  dd 0, 1, 2, 3, 4, 5, 6, 7
pd_m128:  times 8 dd -128
pd_8192:  times 8 dd 1 << 13
pd_2p19:  times 8 dd 1 << 19
pw_127:   times 16 dw 127
pw_128:   times 16 dw 128
pw_255:   times 16 dw 255
pw_m255:  times 16 dw -255
pw_256:   times 16 dw 256


; For level tiles of one sample a pixel, and of two
run_columns_1: dd 0, 8, 16, 24, 0, 8, 16, 24
run_columns_2: dd 0, 4, 8, 12, 16, 20, 24, 28
even_columns:  dd 0, 2, 4, 6, 8, 10, 12, 14
pair_scale_1:  times 16 dw 0x0101
pair_scale_2:  times 16 dw 0x0202
pair_start_1:  times 16 dw 0x0100
pair_start_2:  times 8  dw 0x0200, 0x0301
run_start_x:   times 8 db 0, 1
               times 8 db 4, 5
run_start_y:   times 8 db 2, 3
               times 8 db 6, 7
high_words:    times 2 db 2, 3, 2, 3, 6, 7, 6, 7, 10, 11, 10, 11, 14, 15, 14, 15

SAMPLE_TABLES 4

rgba_pairs:     db 0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15
rgba_weights:   times 4 db 0, 1
                times 4 db 4, 5
                times 4 db 8, 9
                times 4 db 12, 13
rgba_fractions: times 4 db -1, 3
                times 4 db -1, 7
                times 4 db -1, 11
                times 4 db -1, 15

drop_fourth_1: db 0, 1, 2, 4, 5, 6
               times 10 db -1
drop_fourth_2: db 0, 1, 2, 3, 4, 5, 8, 9, 10, 11, 12, 13
               times 4 db -1

SECTION .text

INIT_YMM avx2

%macro LOAD_COEFF 3 ; dst, polynomial, coefficient
    vpbroadcastd  %1, [%2 + %3]
%endmacro

; Finish linear interpolation of 8-bit samples in words. Takes the negated sums of
; two rows, and the fraction in the top bits. From 1/2 on that is negative, and so
; leads up from the lower row.
%macro BLEND_ROWS 4 ; upper and dst, lower, fraction, temporary
    psubw         %2, %1, %2
    psraw         %4, %3, 15
    pmulhw        %3, %2
    pand          %4, %2
    psubw         %1, %4, %1
    paddw         %1, %3
    pmulhrsw      %1, [pw_256]
%endmacro

;------------------------------------------------------------------------------
; locate
;------------------------------------------------------------------------------

; Takes the positions in m0 and m1, which it clobbers along with m2 and m3.
%macro STORE_TAPS 0
    cmp dword [windowq + Window.bits], 0
    je %%whole
    pslld         m2, m1, 16
    pblendw       m2, m0, 0x55
    pand          m2, [pw_127]
    pmullw        m2, [pw_255]
    paddw         m2, [pw_128]
    mova [rowq + Taps.fractions + xq * 4], m2
    vpsravd       m0, m0, m9
    vpsravd       m1, m1, m9
%%whole:
    paddd         m0, m10
    paddd         m1, m11
    pminud        m2, m0, m12
    pminud        m3, m1, m13
    pcmpeqd       m0, m2
    pcmpeqd       m1, m3
    pmulld        m2, m14
    pmulld        m3, m15
    pand          m0, m1
    paddd         m2, m3
    movmskps    tmpd, m0
    mova [rowq + Taps.offsets + xq * 4], m2
    not         tmpd
    mov [rowq + Taps.moved + groupq], tmpb
%endmacro

%macro LOCATE_START 0
    vpbroadcastd  m0, [windowq + Window.margin]
    vpbroadcastd  m9, [windowq + Window.bits]
    vpbroadcastd m10, [tileq + Tile.origin]
    vpbroadcastd m11, [tileq + Tile.origin + 4]
    vpbroadcastd m12, [windowq + Window.last]
    vpbroadcastd m13, [windowq + Window.last + 4]
    vpbroadcastd m14, [windowq + Window.step]
    vpbroadcastd m15, [windowq + Window.step + 4]
    psubd        m10, m0
    psubd        m11, m0
    mov         tmpd, [tileq + Tile.offset]
    add         mapq, tmpq
%endmacro

%macro LOCATE_POLY 1 ; smooth or delta
cglobal remap_locate_%1, 5, 10, 16, 2 * 32, taps, tile, map, window, h, x, group, tmp, row, i
    LOCATE_START
    mov         tmpd, POLY_BITS
    sub         tmpd, [windowq + Window.bits]
    movd         xm8, tmpd
    vpbroadcastd  m8, xm8
    imul          hd, 2 * TILE_W
    xor           xd, xd
.column:
    movd         xm0, xd
    vpbroadcastd  m0, xm0
    paddd         m0, [pd_0to7]
    POLY_START    m4, m5, m1, m0, LOAD_COEFF, tileq + Tile.poly_x
    POLY_START    m6, m7, m2, m0, LOAD_COEFF, tileq + Tile.poly_y
    mova       [rsp], m1
    mova [rsp + mmsize], m2
    mov       groupd, xd
    shr       groupd, 3
    mov         rowq, tapsq
    xor           id, id
.row:
    vpsravd       m0, m4, m8
    vpsravd       m1, m6, m8
    paddd         m4, m5
    paddd         m6, m7
    paddd         m5, [rsp]
    paddd         m7, [rsp + mmsize]
%ifidn %1, delta
    pmovsxwd      m2, [mapq + iq]
    psrad         m3, m2, 8
    pslld         m2, 24
    paddd         m1, m3
    psrad         m2, 24
    pcmpeqd       m3, m2, [pd_m128]
    paddd         m0, m2
    pandn         m0, m3, m0
    pslld         m3, 28                ; OUTSIDE
    por           m0, m3
%endif
    STORE_TAPS
    add         rowq, Taps_size
    add           id, 2 * TILE_W
    cmp           id, hd
    jl .row
    add         mapq, 2 * 8
    add           xd, 8
    cmp           xd, TILE_W
    jl .column
    RET
%endmacro

LOCATE_POLY smooth
LOCATE_POLY delta

cglobal remap_locate_raw, 5, 8, 16, row, tile, map, window, h, x, group, tmp
    LOCATE_START
.row:
    xor       groupd, groupd
.loop:
    lea           xd, [groupq * 8]
    movu         xm1, [mapq]
    movu         xm2, [mapq + 16]
    vinserti128   m1, [mapq + 32], 1
    vinserti128   m2, [mapq + 48], 1
    shufps        m0, m1, m2, q2020
    shufps        m1, m2, q3131
    STORE_TAPS
    add         mapq, 2 * mmsize
    inc       groupd
    cmp       groupd, TILE_W / 8
    jl .loop
    add         rowq, Taps_size
    dec           hd
    jg .row
    RET

;------------------------------------------------------------------------------
; sample
;------------------------------------------------------------------------------

%macro SAMPLE_SIZES 1 ; taps
    SAMPLE %1, 1, 1
    SAMPLE %1, 1, 2
    SAMPLE %1, 1, 3
%if %1 > 2
    SAMPLE %1, 1, 4
%endif
    SAMPLE %1, 2, 1
    SAMPLE %1, 2, 2
    SAMPLE %1, 2, 3
    SAMPLE %1, 2, 4
%endmacro

SAMPLE_SIZES 2
SAMPLE_SIZES 4
SAMPLE_SIZES 8

; Linear RGBA is common enough for a version with a sample a word. Each lane does
; two of its four pixels at a time.
%macro TWO_PIXELS 4 ; dst, first pixel, shuffles for the weights and for the fraction
    movsxd        r7, dword [tapsq + Taps.offsets + iq + %2 * 4]
    movsxd        r8, dword [tapsq + Taps.offsets + iq + %2 * 4 + 4]
    movsxd        r9, dword [tapsq + Taps.offsets + iq + %2 * 4 + 16]
    movsxd       r10, dword [tapsq + Taps.offsets + iq + %2 * 4 + 20]
    GATHER_QWORDS %1, srcq,   r7, r8, r9, r10
    GATHER_QWORDS  2, belowq, r7, r8, r9, r10
    pshufb        m3, m5, %3
    pshufb        m4, m6, %4
    pshufb       m%1, m7
    pshufb        m2, m7
    pmaddubsw    m%1, m3
    pmaddubsw     m2, m3
    BLEND_ROWS   m%1, m2, m4, m3
%endmacro

cglobal remap_sample2_1x4, 7, 11, 13, dst, dst_linesize, src, below, taps, i, h
    add       belowq, srcq
    vbroadcasti128  m7, [rgba_pairs]
    vbroadcasti128  m8, [rgba_weights]
    vbroadcasti128  m9, [rgba_weights + 16]
    vbroadcasti128 m10, [rgba_fractions]
    vbroadcasti128 m11, [rgba_fractions + 16]
    pxor         m12, m12
.row:
    xor           id, id
.loop:
    mova          m6, [tapsq + Taps.fractions + iq]
    psubb         m5, m12, m6
    paddb         m6, m6
    TWO_PIXELS     0, 0, m8, m10
    TWO_PIXELS     1, 2, m9, m11
    packuswb      m0, m1
    movu [dstq + iq], m0
    add           id, mmsize
    cmp           id, 4 * TILE_W
    jl .loop
    add         dstq, dst_linesizeq
    add        tapsq, Taps_size
    dec           hd
    jg .row
    RET

;------------------------------------------------------------------------------
; level
;
; Each lane renders a run of 8 bytes, a sample a word, by shuffling the three rows
; of its window. Positions are kept modulo 512 pixels, which is enough relative to
; the window. A sloped tile has more rows in a window.
;------------------------------------------------------------------------------

%define run_offsets rsp                             ; of the windows in the source
%define run_starts  rsp + SLOPED_H * 32             ; their positions, as two words
%define second_x    rsp + 2 * SLOPED_H * 32         ; the polynomials' second differences
%define second_y    second_x + 32
%define linesize    [second_x + 64]

%macro RUNS_START 6 ; value, difference, second difference, axis, polynomial, samples in a pixel
    POLY_START    %1, %2, %3, m0, LOAD_COEFF, tileq + %5
    vpbroadcastd  m1, [windowq + Window.dip + 4 * %4]
    paddd         %1, m1
%if %6 == 1                             ; a register holds two rows
    paddd         m1, %1, %2
    vpblendd      %1, m1, 0xf0
    paddd         m1, %2, %3
    vpblendd      %2, m1, 0xf0
    paddd         %2, %2
    paddd         %2, %3
    pslld         %3, 2
%endif
%endmacro

%macro FIND_WINDOWS 1 ; samples in a pixel
    mova          m0, [run_columns_%1]
    RUNS_START    m4, m5, m6, 0, Tile.poly_x, %1
    RUNS_START    m7, m8, m9, 1, Tile.poly_y, %1
    vpbroadcastd m11, [tileq + Tile.origin]
    vpbroadcastd m12, [tileq + Tile.origin + 4]
    vpbroadcastd m13, [windowq + Window.last]
    vpbroadcastd m14, [windowq + Window.last + 4]
    vpbroadcastd m15, [windowq + Window.step + 4]
    mova         m10, m11
    mova          m0, m12
    PACK_XY      m10, m0
    pxor          m3, m3
    xor           id, id
    imul       rowsd, hd, 16 * %1
%%loop:
    psrad         m0, m4, POLY_BITS
    psrad         m1, m7, POLY_BITS
    paddd         m4, m5
    paddd         m7, m8
    paddd         m5, m6
    paddd         m8, m9
    paddd         m0, m11
    paddd         m1, m12
    CLIPD         m0, m3, m13
    CLIPD         m1, m3, m14
    pmulld        m2, m1, m15
%rep %1
    paddd         m2, m0
%endrep
    PACK_XY       m0, m1
    psubw         m0, m10
    psllw         m0, FRAC_BITS
    mova [run_offsets + iq], m2
    mova [run_starts + iq], m0
    add           id, mmsize
    cmp           id, rowsd
    jl %%loop
%endmacro

; Scaled so that the high word is the position.
%macro LOAD_SCALED 3 ; dst, polynomial, coefficient
    LOAD_COEFF    %1, %2, %3
    pslld         %1, 16 + FRAC_BITS - POLY_BITS
%endmacro

%macro POSITIONS 8 ; dst, even and its difference, odd and its difference, second, start, samples
%if %8 == 1
    psrld         %1, %2, 16
    pblendw       %1, %4, 0xaa
    paddd         %4, %5
    paddd         %5, [%6]
%else
    pshufb        %1, %2, [high_words]
%endif
    paddd         %2, %3
    paddd         %3, [%6]
    pshufb        m3, m2, [%7]
    psubw         %1, m3
%endmacro

%macro WINDOW_ROW 2 ; dst, address
    movu        xm%1, [%2 + leftq]
    vinserti128  m%1, [%2 + rightq], 1
    pshufb       m%1, m2
%endmacro

; Go down a window, and move each sample's two rows in m3 and m4 along until it has its own.
%macro DESCEND 0
    WINDOW_ROW     3, srcq
    WINDOW_ROW     4, middleq
    mov      bottomq, middleq
    mov       stepsd, [windowq + Window.rise]
%%row:
    add      bottomq, linesize
    WINDOW_ROW     5, bottomq
    pcmpgtw       m6, m1, m7
    psubw         m1, [pw_128]
    vpblendvb     m3, m3, m4, m6
    vpblendvb     m4, m4, m5, m6
    dec       stepsd
    jg %%row
%endmacro

%macro RENDER_RUNS 3 ; taps, samples in a pixel, level or sloped
    mova          m7, [pw_127]
    xor           xd, xd                ; in runs
%%column:
    imul       leftd, xd, 8 / %2
    movd         xm0, leftd
    vpbroadcastd  m0, xm0
%if %2 == 1
    paddd         m0, [even_columns]
    pcmpeqd       m1, m1
    psubd         m1, m0, m1
    POLY_START   m10, m11, m2, m1, LOAD_SCALED, tileq + Tile.poly_x
    POLY_START   m14, m15, m3, m1, LOAD_SCALED, tileq + Tile.poly_y
%else
    paddd         m0, [pd_0to7]
%endif
    POLY_START    m8,  m9, m2, m0, LOAD_SCALED, tileq + Tile.poly_x
    POLY_START   m12, m13, m3, m0, LOAD_SCALED, tileq + Tile.poly_y
    mova  [second_x], m2
    mova  [second_y], m3
    lea         outq, [dstq + xq * 8]
    lea           id, [xq * 4]
    mov        rowsd, hd
%%row:
    vpbroadcastq  m2, [run_starts + iq]
    movsxd     leftq, dword [run_offsets + iq]
    movsxd    rightq, dword [run_offsets + iq + 4]
    POSITIONS     m0,  m8,  m9, m10, m11, second_x, run_start_x, %2
    POSITIONS     m1, m12, m13, m14, m15, second_y, run_start_y, %2
    psrlw         m2, m0, FRAC_BITS
    pmullw        m2, [pair_scale_%2]
    paddw         m2, [pair_start_%2]
%ifidn %3, sloped
    DESCEND
%else
    pcmpgtw       m6, m1, m7            ; it is the lower two rows
    WINDOW_ROW     3, srcq
    WINDOW_ROW     4, middleq
    vpblendvb     m3, m3, m4, m6
%if %1 == 2
    WINDOW_ROW     5, bottomq
    vpblendvb     m4, m4, m5, m6
%endif
%endif
%if %1 == 1
    pand          m3, [pw_255]
%else
    ; The weights are negated, since 128 is not a signed byte.
    pand          m0, m7
    pmullw        m0, [pw_m255]
    paddw         m0, [pw_128]
    pmaddubsw     m3, m0
    pmaddubsw     m4, m0
    psllw         m1, 16 - FRAC_BITS
    BLEND_ROWS    m3, m4, m1, m0
%endif
    vextracti128 xm4, m3, 1
    packuswb     xm3, xm4
    movu      [outq], xm3
    add         outq, dst_linesizeq
    add           id, 16 * %2
    dec        rowsd
    jg %%row
    add           xd, 2
    cmp           xd, 4 * %2
    jl %%column
    RET
%endmacro

%macro LEVEL 3 ; taps, samples in a pixel, level or sloped
cglobal remap_%3%1_%2, 6, 15, 16, 0 - (2 * SLOPED_H + 3) * 32, \
        dst, dst_linesize, src, tile, window, h, i, x, out, rows, middle, bottom, left, right, steps
    FIND_WINDOWS  %2
    movsxd   bottomq, dword [windowq + Window.step + 4]
    mov     linesize, bottomq
    lea      middleq, [srcq + bottomq]
    add      bottomq, middleq
%ifidn %3, sloped
    cmp dword [windowq + Window.rise], 1
    je .level
    RENDER_RUNS   %1, %2, sloped
.level:
%endif
    RENDER_RUNS   %1, %2, level
%endmacro

LEVEL 1, 1, level
LEVEL 1, 2, level
LEVEL 2, 1, level
LEVEL 2, 2, level
LEVEL 2, 1, sloped
LEVEL 2, 2, sloped

;------------------------------------------------------------------------------
; transpose
;------------------------------------------------------------------------------

%macro TRANSPOSE 2 ; bytes in a pixel, instruction that loads 8 pixels
cglobal remap_transpose%1, 6, 11, 9, dst, dst_stride, src, src_stride, width, height, \
                                     dst_stride3, src_stride3, x, out, in
    lea dst_stride3q, [dst_strideq * 3]
    lea src_stride3q, [src_strideq * 3]
.rows:
    mov         outq, dstq
    xor           xd, xd
.square:
    lea          inq, [srcq + xq * %1]
    %2            m0, [inq]
    %2            m1, [inq + src_strideq]
    %2            m2, [inq + src_strideq * 2]
    %2            m3, [inq + src_stride3q]
    lea          inq, [inq + src_strideq * 4]
    %2            m4, [inq]
    %2            m5, [inq + src_strideq]
    %2            m6, [inq + src_strideq * 2]
    %2            m7, [inq + src_stride3q]
%if %1 == 1
    TRANSPOSE_8X8B 0, 1, 2, 3, 4, 5, 6, 7
%else
    TRANSPOSE8x8W  0, 1, 2, 3, 4, 5, 6, 7, 8
%endif
%rep 2
    %2 [outq], m0
    %2 [outq + dst_strideq], m1
    %2 [outq + dst_strideq * 2], m2
    %2 [outq + dst_stride3q], m3
    lea         outq, [outq + dst_strideq * 4]
    PERMUTE        0, 4, 1, 5, 2, 6, 3, 7
%endrep
    add           xd, 8
    cmp           xd, widthd
    jl .square
    lea         srcq, [srcq + src_strideq * 8]
    add         dstq, 8 * %1
    sub      heightd, 8
    jg .rows
    RET
%endmacro

INIT_XMM avx2
TRANSPOSE 1, movq
TRANSPOSE 2, movu
INIT_YMM avx2

;------------------------------------------------------------------------------
; stream
;------------------------------------------------------------------------------

cglobal remap_stream, 6, 7, 1, dst, dst_linesize, src, src_linesize, w, h, x
.row:
    xor           xd, xd
.loop:
    mova          m0, [srcq + xq]
    movnta [dstq + xq], m0
    add           xd, mmsize
    cmp           xd, wd
    jl .loop
    add         dstq, dst_linesizeq
    add         srcq, src_linesizeq
    dec           hd
    jg .row
    RET

cglobal remap_end_streaming, 0, 0, 0
    sfence
    RET

%endif ; ARCH_X86_64 && HAVE_AVX2_EXTERNAL
