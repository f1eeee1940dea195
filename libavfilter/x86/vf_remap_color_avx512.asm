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

; Apply a formula, and store the results.

%include "libavfilter/x86/vf_remap_avx512_common.asm"

%if ARCH_X86_64 && HAVE_AVX512ICL_EXTERNAL

SECTION_RODATA 64

; Puts the low byte of each dword at the start of a pixel of that many bytes.
TABLE spread_1, db, 64, i % 16 * 4
TABLE spread_2, db, 64, i / 2 % 16 * 4
TABLE spread_3, db, 64, i / 3 % 16 * 4

largest_half: dd 65504.0
quiet_nan:    dd 0x7fc00000

SECTION .text

INIT_ZMM avx512icl

; m2 to m9 hold the fields of the formula. Nothing is fused, since the result
; must be that of C and of CUDA.
%macro WRITE 2 ; bytes or floats, bytes in a pixel
cglobal remap_write_%1%2, 7, 8, 11, dst, linesize, formula, src0, src1, src2, h, x
%assign %%i 0
%rep 8
    %assign %%field 2 + %%i
    vbroadcastss m %+ %%field, [formulaq + 4 * %%i]
    %assign %%i %%i + 1
%endrep
%ifidn %1, bytes
    %assign %%mask 0
    %rep 16
        %assign %%mask %%mask << %2 | 1
    %endrep
    mov           xq, %%mask
    kmovq         k1, xq
    %if %2 < 4
        mova     m10, [spread_%2]
    %endif
%endif
    xor           xd, xd
.row:
%assign %%x 0
%rep TILE_W / 16
    mulps         m0, m2, [src0q + xq + 4 * %%x]
    mulps         m1, m3, [src1q + xq + 4 * %%x]
    addps         m0, m1
    mulps         m1, m4, [src2q + xq + 4 * %%x]
    addps         m0, m1
    addps         m0, m5
    maxps         m0, m6
    minps         m0, m7
    mulps         m0, m8
    addps         m0, m9
%ifidn %1, bytes
    cvtps2dq      m0, m0
    %if %2 < 4
        vpermb    m0, m10, m0
    %endif
    %if %2 == 1
        movu [dstq + %%x], xm0
    %else
        vmovdqu8 [dstq + %2 * %%x]{k1}, m0
    %endif
%elif %2 == 2
    ; A finite value stays finite, and there is only one NaN.
    vfpclassps    k1, m0, 0x18          ; infinite
    vcmpps        k2, m0, m0, 3         ; unordered
    knotw         k1, k1
    vrangeps  m0{k1}, m0, [largest_half]{1to16}, 2
    vbroadcastss m0{k2}, [quiet_nan]
    vcvtps2ph [dstq + 2 * %%x], m0, 0
%else
    movu [dstq + 4 * %%x], m0
%endif
    %assign %%x %%x + 16
%endrep
    add           xd, 4 * TILE_W
    add         dstq, linesizeq
    dec           hd
    jg .row
    RET
%endmacro

WRITE bytes,  1
WRITE bytes,  2
WRITE bytes,  3
WRITE bytes,  4
WRITE floats, 2
WRITE floats, 4

%endif ; ARCH_X86_64 && HAVE_AVX512ICL_EXTERNAL
