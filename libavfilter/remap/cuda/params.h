/*
 * This file is part of FFmpeg.
 *
 * FFmpeg is free software; you can redistribute it and/or
 * modify it under the terms of the GNU Lesser General Public
 * License as published by the Free Software Foundation; either
 * version 2.1 of the License, or (at your option) any later version.
 *
 * FFmpeg is distributed in the hope that it will be useful,
 * but WITHOUT ANY WARRANTY; without even the implied warranty of
 * MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the GNU
 * Lesser General Public License for more details.
 *
 * You should have received a copy of the GNU Lesser General Public
 * License along with FFmpeg; if not, write to the Free Software
 * Foundation, Inc., 51 Franklin Street, Fifth Floor, Boston, MA 02110-1301 USA
 */

/**
 * @file
 * The launch shapes and the parameters of the kernels that render.
 *
 * A frame is made in passes. A pass writes planes of the output that have one size, tile by
 * tile, from the planes of the source that they depend on. Without conversion there is a pass
 * for each plane. With it, there is one for the full-size planes and one for any others.
 */

#ifndef AVFILTER_REMAP_CUDA_PARAMS_H
#define AVFILTER_REMAP_CUDA_PARAMS_H

#include "../plan/convert.h"
#include "../plan/footprint.h"
#include "../plan/meter.h"
#include "../plan/resize.h"
#include "../plan/tile.h"

/** A block of the direct and the staged kernel has a warp for each of this many tiles in a row. */
#define REMAP_PLAIN_WARPS 4

/** A block of the kernel that averages has one tile, and a power of two of warps. */
#define REMAP_MIN_AVERAGE_WARPS 2
#define REMAP_MAX_AVERAGE_WARPS 8

/** So has one of the kernel that resizes. */
#define REMAP_MAX_RESIZE_WARPS 4
/** Each of those weighs a chunk of up to this many rows of the source across, and then down. */
#define REMAP_CHUNK_ROWS       32

/** The threads of a block that surveys, each with one tile of a row. */
#define REMAP_SURVEY_THREADS 64

/** The threads of the one block that meters. */
#define REMAP_METER_THREADS REMAP_MAX_PROBES

/** A layer's rectangle in one plane of its input. */
typedef struct RemapCUDASource {
    unsigned long long address;     ///< of its top left pixel
    int pitch;                      ///< in pixels
    int size[2];
} RemapCUDASource;

/** Room for what the survey finds out about a tile. See findings.cuh. */
typedef struct RemapCUDAFindings {
    int words[56];
} RemapCUDAFindings;

typedef struct RemapCUDALayer {
    const unsigned char *map;
    RemapCUDAFindings *findings;    ///< for each tile that shows
    RemapCUDASource planes[4];
    int border;     ///< enum RemapBorder
    int gain;       ///< from remap_round_gain(), for when there is no meter
} RemapCUDALayer;

/** A plane of the source, as one pass renders it. U and V of packed 4:2:2 are one plane. */
typedef struct RemapCUDAPlane {
    int index;
    int grid;               ///< of the maps
    int first_tile;         ///< in each layer's map
    int first_mix_tile;
    int first_findings;
    unsigned fill;          ///< one pixel, as the source stores it
    unsigned unblended;     ///< the bits in that of the samples that RemapPlane calls so
    unsigned short staged_fill[4];  ///< its samples, as they are staged
    int blacks[4];          ///< as in RemapPlane
    unsigned char components[4];    ///< likewise
} RemapCUDAPlane;

/** Where one sample of a pixel waits to be converted. */
typedef struct RemapCUDAStagedSample {
    int plane, index;
} RemapCUDAStagedSample;

/** A formula from RGB to YUV in whole numbers, by the bytes of a pixel. See REMAP_FACTOR_BITS. */
typedef struct RemapCUDAFixedFormula {
    int offset;         ///< with a half added, to round by
    short factors[4];   ///< 0 for alpha or padding
} RemapCUDAFixedFormula;

/** A component of the output. Without conversion, it stands for all of a plane. */
typedef struct RemapCUDATarget {
    unsigned long long address;     ///< in the top left pixel
    int linesize, step;             ///< in bytes
    RemapFormula formula;
    RemapCUDAFixedFormula fixed;
} RemapCUDATarget;

/** What a pass writes for each pixel. */
enum RemapCUDAOutput {
    REMAP_OUT_SOURCE,       ///< the source's own pixel
    REMAP_OUT_YUV_BYTES,    ///< Y in the first pass, and U and V in the second
    REMAP_OUT_YUV_WORDS,
    REMAP_OUT_RGB_BYTES,
    REMAP_OUT_RGBA_BYTES,   ///< at once, with the targets in the order of the bytes
    REMAP_OUT_RGB_FLOATS,   ///< of either size
};

typedef struct RemapCUDAPass {
    /** From the survey: a byte for each tile, which says if it is averaged. 0 if none is. */
    unsigned long long flags;
    int w, h;               ///< of a cell
    int tiles_x;
    int cell_tiles;         ///< from the first tile of one cell to that of the next
    int nb_planes;
    RemapCUDAPlane planes[4];
    int output;             ///< enum RemapCUDAOutput
    /** What the formulas take. Between two kinds of YUV, each target has only its own. */
    RemapCUDAStagedSample inputs[4];
    RemapCUDATarget targets[4];
} RemapCUDAPass;

typedef struct RemapCUDAListedTile {
    unsigned short column, row, pass, cell;
} RemapCUDAListedTile;

/** Which tiles of the passes are averaged, in any plane or layer. */
typedef struct RemapCUDASurvey {
    RemapCUDAListedTile *list;
    unsigned *count;        ///< of the list
    int margin;             ///< as in RemapGeometry
} RemapCUDASurvey;

/** A RemapResizeAxis. Its tables are indexed by the pixels of the output. */
typedef struct RemapCUDAResizeAxis {
    const int *starts;
    const short *weights;
    int first, end;
    int nb_taps;
    int stride;         ///< in bytes
    int nb_linear;      ///< as nb_taps if no weight is negative, and else 0
} RemapCUDAResizeAxis;

typedef struct RemapCUDAResizeGrid {
    RemapCUDAResizeAxis across, down;
    int chunk_pixels;   ///< how many of a column one chunk is sure to do for; may be 0
    int has_bars;       ///< some pixels show the fill color
} RemapCUDAResizeGrid;

/** A RemapResize. */
typedef struct RemapCUDAResize {
    RemapCUDAResizeGrid grids[2];
    int rows;           ///< of a tile, for each warp
    int is_transposed;
} RemapCUDAResize;

/**
 * The first parameter of each kernel. A kernel may index it, but must not choose between
 * pointers into it: the compiler would copy all of it to the stack of each thread.
 */
typedef struct RemapCUDAFrame {
    RemapCUDALayer layers[REMAP_MAX_LAYERS];
    RemapCUDAPass passes[4];
    RemapCUDASurvey survey;
    const unsigned char *mix;   ///< NULL if the first layer is all there is
    RemapMeter *meter;          ///< or NULL
    int cell_rows;              ///< the blocks along y that each cell has, or 0 if there is one
    int columns;                ///< of cells
    int nb_planes;              ///< of the source
    int depth, shift;           ///< of the source, as in RemapFormat
    int widening;               ///< 8 if bytes are widened, or else 0; see convert.h
    int out_size, out_shift;    ///< of a sample of the output
} RemapCUDAFrame;

#endif /* AVFILTER_REMAP_CUDA_PARAMS_H */
