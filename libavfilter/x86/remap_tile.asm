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

; What remap/plan/tile.h defines, for the files that include this one.

%define TILE_W    32
%define TILE_H    16
%define FRAC_BITS 7
%define POLY_BITS 20
%define OUTSIDE   (-(1 << 28))

struc Tile
    .origin: resd 2
    .poly_x: resd 6
    .poly_y: resd 6
    .offset: resd 1
endstruc

; Offsets of the coefficients in a polynomial
%define C_1  0
%define C_X  4
%define C_Y  8
%define C_XX 12
%define C_XY 16
%define C_YY 20

; Start evaluating a polynomial down some columns by forward differences. For
; each next row, add the difference to the value, and then the second difference
; to the difference.
%macro POLY_START 6 ; value, difference, second difference, columns, loader, polynomial
    %5            %1, %6, C_XX
    %5            %2, %6, C_XY
    pmulld        %1, %4
    pmulld        %2, %4
    %5            %3, %6, C_X
    paddd         %1, %3
    pmulld        %1, %4
    %5            %3, %6, C_1
    paddd         %1, %3
    %5            %3, %6, C_Y
    paddd         %2, %3
    %5            %3, %6, C_YY
    paddd         %2, %3
    paddd         %3, %3
%endmacro
