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

; What the AVX-512 files of the remap filter share, which is mostly how to render from boxes.

%include "libavutil/x86/x86util.asm"
%include "libavfilter/x86/remap_tile.asm"

struc Boxes
    .last:     resd 2
    .dip:      resd 2
    .linesize: resd 1
    .rows:     resd 1
    .shift:    resd 1
    .ahead:    resd 1
    .map:      resq 1
endstruc

; A pixel takes this many lanes, so that one of three samples leaves one unused.
%define SLOTS(n) ((n) + ((n) == 3))

; Shifts a polynomial so that the high word of a dword has FRAC_BITS.
%define SCALE (16 + FRAC_BITS - POLY_BITS)

%macro TABLE 4 ; label, directive, count, an expression in i
%1:
%assign i 0
%rep %3
    %2 %4
    %assign i i + 1
%endrep
%undef i
%endmacro

; The column that each dword stands for in a run of that many pixels, and its square
%macro COLUMNS 2 ; name, an expression in i
    TABLE columns_%1, dd, 16, (%2) << SCALE
    TABLE squares_%1, dd, 16, (%2) * (%2) << SCALE
%endmacro

; What BOXED reads.
%macro BOXED_TABLES 0
COLUMNS 32,  2 * i
COLUMNS odd, 2 * i + 1
COLUMNS 16,  i
COLUMNS 8,   i / 2

TABLE rows,        dd, 16, i
TABLE row_squares, dd, 16, i * i

; Where each sample's two taps are, from the start of its left pixel
TABLE taps_1x1, db, 64, i % 2
TABLE taps_1x2, db, 64, i / 2 % 2 + i % 2 * 2
TABLE taps_1x3, db, 64, i / 2 % 4 + i % 2 * 3
TABLE taps_1x4, db, 64, i / 2 % 4 + i % 2 * 4
TABLE taps_2x1, db, 64, i % 4
TABLE taps_2x2, db, 64, i / 4 % 2 * 2 + i / 2 % 2 * 4 + i % 2

; For vpmultishiftqb: the whole part of each word, in both of its bytes
TABLE whole_parts, db, 64, i % 8 / 2 * 16 + FRAC_BITS
TABLE high_words,  db, 64, i % 16 / 4 * 4 + 2 + i % 2

TABLE low_bytes,        db, 32, 2 * i
TABLE low_bytes_of_3,   db, 32, (i / 3 * 4 + i % 3) * 2
TABLE low_words,        db, 32, i / 2 * 4 + i % 2

pb_1:     times 4 db 1
pb_128:   times 4 db 128
pw_1:     times 2 dw 1
pw_2:     times 2 dw 2
pw_3:     times 2 dw 3
pw_4:     times 2 dw 4
pw_127:   times 2 dw 127
pw_255:   times 2 dw 255
pw_256:   times 2 dw 256
pw_m255:  times 2 dw -255
pw_16384: times 2 dw 16384
pw_32768: times 2 dw 32768
pd_1:     dd 1
pd_128:   dd 128
pd_129:   dd 129
pd_2048:  dd 2048
pd_8192:  dd 8192
pd_65535: dd 65535
pd_2p19:  dd 1 << 19
pd_2p29:  dd 1 << 29
%endmacro

;------------------------------------------------------------------------------
; boxed
;
; A register renders one run, a sample in each word, or in each dword if samples
; have two bytes. One byte permutation takes the left and right taps of all its
; samples from a row of the box. Of a sample's two rows, one is even and one is
; odd, so each row is merged into one of two registers, for the samples that
; reach down to it.
;
; A position is A(x) + y * B(x) + C(y), where x counts from the start of the run.
; C also makes it relative to the box.
;
; The file that expands BOXED defines NEAR_OR_LINEAR_RUN or CUBIC_RUN.
;------------------------------------------------------------------------------

%define zero m22
%define x_terms     rsp
%define y_terms     rsp + 64
%define box_offsets rsp + 2 * 64
%define moved_tile  rsp + 3 * 64
%define y_weights   rsp + 4 * 64
%define byte_tables rsp + 8 * 64

%macro COLUMN_TERMS 2 ; columns, first of four registers: A and B for x, and for y
    mova          m4, [columns_ %+ %1]
    mova          m5, [squares_ %+ %1]
%assign %%a %2
%assign %%poly Tile.poly_x
%rep 2
    %assign %%b %%a + 1
    vpmulld m %+ %%a, m4, [tileq + %%poly + C_X]{1to16}
    vpmulld       m6, m5, [tileq + %%poly + C_XX]{1to16}
    vpmulld m %+ %%b, m4, [tileq + %%poly + C_XY]{1to16}
    paddd   m %+ %%a, m6
    %assign %%a %%a + 2
    %assign %%poly Tile.poly_y
%endrep
%endmacro

; Place the boxes of a column of runs along one axis. There is one for each row of the tile.
%macro PLACE_BOXES 4 ; where they start, axis, polynomial, where C is stored
    vpbroadcastd  m2, [tileq + %3 + C_Y]
    vpbroadcastd  m3, [tileq + %3 + C_YY]
    pmulld        m2, [rows]
    pmulld        m3, [row_squares]
    vpaddd        m2, m2, [tileq + %3 + C_1]{1to16}
    paddd         m2, m3
    vpbroadcastd  m3, [tileq + Tile.origin + 4 * %2]
%if nb_taps == 4
    vpsubd        m3, m3, [pd_1]{1to16}
%endif
    vpaddd        %1, m2, [boxesq + Boxes.dip + 4 * %2]{1to16}
    psrad         %1, POLY_BITS
    paddd         %1, m3
    pmaxsd        %1, zero
    vpminsd       %1, %1, [boxesq + Boxes.last + 4 * %2]{1to16}
    psubd         m3, %1
    pslld         m3, POLY_BITS
    paddd         m2, m3
    pslld         m2, SCALE
    mova        [%4], m2
%endmacro

; Let a polynomial start at the next run.
%macro MOVE_ON 1
    imul       leftd, [tileq + %1 + C_XX], run
    mov         rowd, [tileq + %1 + C_X]
    add         rowd, leftd
    add        leftd, rowd
    imul        rowd, run
    add [moved_tile + %1 + C_1], rowd
    mov [moved_tile + %1 + C_X], leftd
    imul        rowd, [tileq + %1 + C_XY], run
    add [moved_tile + %1 + C_Y], rowd
%endmacro

; Give each word its position along one axis, and go on to the next row. Clobbers m2.
%macro POSITIONS 6 ; dst, C, A and B, and those of the odd columns
    vpaddd        m2, %3, [%2]{1to16}
    paddd         %3, %4
%if run == 32
    vpaddd        %1, %5, [%2]{1to16}
    paddd         %5, %6
    vpshufb   %1{k7}, m2, m16
%else
    pshufb        %1, m2, m16
%endif
%endmacro

; Put the positions of row y + %1 in m0 and m1, its taps' columns in m2, and their upper rows in m3.
%macro LOCATE_ROW 1
    POSITIONS     m0, x_terms + 4 * (yq + %1),  m8,  m9, m12, m13
    POSITIONS     m1, y_terms + 4 * (yq + %1), m10, m11, m14, m15
    vpmultishiftqb m2, m17, m0
    vpmultishiftqb m3, m17, m1
%if pixel > 1
    pmullw        m2, m20
%endif
    paddb         m2, m18
%if nb_taps < 4
    vpcmpb        k1, m3, zero, 6       ; >
%endif
%endmacro

%macro PREFETCH 0
    sub         rowq, linesizeq
    prefetcht0 [rowq + aheadq]
    sub         rowq, linesizeq
    prefetcht0 [rowq + aheadq]
    prefetcht0 [outq + 128]
%endmacro

%macro LOAD_CONSTANTS 3 ; as for BOXED
    pxor        zero, zero
    mova         m16, [high_words]
    mova         m17, [whole_parts]
    mova         m18, [taps_%2x%3]
%if %2 == 2
    mova        ym19, [low_words]
%elif %3 == 3
    mova        ym19, [low_bytes_of_3]
%else
    mova        ym19, [low_bytes]
%endif
    vpbroadcastd m20, [pw_ %+ pixel]
    vpbroadcastd m21, [pb_1]
%if %1 == 4
    mova         m31, [two_row_sums]
    mov         rowq, 0x5555555555555555
    kmovq         k5, rowq
%elif %1 == 2 && %2 == 1
    vpbroadcastd m23, [pw_127]
    vpbroadcastd m24, [pb_128]          ; as a word, times -255, this is 128
    vpbroadcastd m25, [pw_m255]
    vpbroadcastd m26, [pw_16384]
    vpbroadcastd m27, [pw_256]
%elif %1 == 2
    vpbroadcastd m23, [pw_127]
    vpbroadcastd m24, [pd_65535]
    vpbroadcastd m25, [pd_129]
    vpternlogd   m26, zero, zero, 0xff
    vpbroadcastd m27, [pw_32768]
    vpbroadcastd m28, [pd_8192]
    movd         xm0, [boxesq + Boxes.shift]
    psllw        m26, xm0
    pslld        m28, xm0
    vpaddd       m28, m28, [pd_2p29]{1to16}
%endif
%if run == 32
    mov         rowq, 0x3333333333333333
    kmovq         k7, rowq
%elif pixel == 3
    mov         rowq, (1 << 63) - 1     ; whole pixels
    kmovq         k7, rowq
    kshiftrq      k6, k7, 63 - 3 * run
%endif
%endmacro

%macro BOXED 3-4 0 ; taps, bytes in a sample, samples in a pixel, whether it widens
%if %4
    %xdefine %%name remap_boxed_wide%1_%3
%else
    %xdefine %%name remap_boxed%1_%2x%3
%endif
%assign %%room (4 + 20 * (%1 == 4)) * 64
cglobal %%name, 6, 13, 32, %%room, dst, dst_linesize, src, tile, boxes, h, \
                                   x, y, out, row, linesize, ahead, left
%assign pixel %2 * %3
%assign run   32 / (%2 * SLOTS(%3))
%assign nb_taps %1
%if nb_taps == 4
    SPLIT_WEIGHTS
%endif
    LOAD_CONSTANTS %1, %2, %3
    movsxd linesizeq, dword [boxesq + Boxes.linesize]
    movsxd    aheadq, dword [boxesq + Boxes.ahead]
%if run < TILE_W
    mov           xd, TILE_W / run
    movu          m0, [tileq]
    mova [moved_tile], m0
.column:
%endif
    PLACE_BOXES   m0, 0, Tile.poly_x, x_terms
    PLACE_BOXES   m1, 1, Tile.poly_y, y_terms
    vpmulld       m1, m1, [boxesq + Boxes.linesize]{1to16}
%rep pixel
    paddd         m1, m0
%endrep
    mova [box_offsets], m1
    COLUMN_TERMS run, 8
%if run < TILE_W
    MOVE_ON Tile.poly_x
    MOVE_ON Tile.poly_y
    lea        tileq, [moved_tile]
%else
    COLUMN_TERMS odd, 12
%endif
    mov         outq, dstq
    xor           yd, yd
%if nb_taps < 4
    LOCATE_ROW     0
%endif
.row:
    movsxd      rowq, dword [box_offsets + 4 * yq]
    mov        leftd, [boxesq + Boxes.rows]
    add         rowq, srcq
%if nb_taps == 4
    CUBIC_RUN     %4
%else
    NEAR_OR_LINEAR_RUN %1, %2, %4
%endif
%if %4
    movu      [outq], m4
%else
    vpermb        m4, m19, m4
%if pixel == 3
    vmovdqu8 [outq]{k6}, ym4
%else
    movu      [outq], ym4
%endif
%endif
    add         outq, dst_linesizeq
    inc           yd
    cmp           yd, hd
    jl .row
%if run < TILE_W
    add         dstq, run * pixel << %4
    dec           xd
    jg .column
%endif
    RET
%endmacro
