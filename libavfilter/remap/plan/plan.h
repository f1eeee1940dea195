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
 * The plan: all that an engine is given, besides the frames.
 */

#ifndef AVFILTER_REMAP_PLAN_PLAN_H
#define AVFILTER_REMAP_PLAN_PLAN_H

#include <stddef.h>
#include <stdint.h>

#include "libavutil/error.h"
#include "libavutil/frame.h"
#include "libavutil/log.h"
#include "libavutil/pixfmt.h"

#include "blend.h"
#include "patch.h"
#include "convert.h"
#include "outline.h"
#include "meter.h"
#include "resize.h"
#include "tile.h"

/** Log an error, and give the code for it. */
#define REMAP_REFUSE(logctx, ...) (av_log(logctx, AV_LOG_ERROR, __VA_ARGS__), AVERROR(EINVAL))

enum RemapInterp {
    REMAP_INTERP_NEAR,
    REMAP_INTERP_LINEAR,
    REMAP_INTERP_CUBIC,
    REMAP_INTERP_LANCZOS,
};

typedef struct RemapPlane {
    int grid;           ///< index into RemapMap.grids
    int nb_samples;     ///< in a pixel, padding included
    /** One pixel, as it is stored. */
    union {
        uint8_t  u8[4];
        uint16_t u16[4];
        float    f32[4];
    } fill;
    /** A bit for each sample that does not blend into the fill, but repeats the source's edge. */
    int unblended;
    /** For each sample, as remap_amplify() takes it; -1 for alpha and padding. */
    int blacks[4];
    int components[4];  ///< which of the format's each of those samples is
} RemapPlane;

/** How pixels are stored. */
typedef struct RemapFormat {
    enum AVPixelFormat pix_fmt;
    int depth, is_float;
    int sample_size;    ///< in bytes
    int shift;          ///< unused low bits in a sample
    int white;          ///< the sample of its luma or green
    int nb_planes;
    RemapPlane planes[4];
} RemapFormat;

typedef struct RemapMap {
    /** Any weights, the tiles row by row, then their data. There are no pointers in it. */
    uint8_t *data;
    size_t   size;
    unsigned allocated;

    RemapGeometry geometry;
    /** For the full-size planes, and for the subsampled ones if there are any. */
    RemapGrid grids[2];
    int in_source;          ///< whether any position lies in the source
} RemapMap;

typedef struct RemapMesh {
    RemapPatch *patches;
    int nb_patches;
    unsigned patches_allocated;

    /** The maps of any listed patches. There are no pointers in it. */
    uint8_t *lists;
    size_t   lists_size;
    unsigned lists_allocated;

    RemapMeshGrid grids[2];
    int in_source;          ///< whether any position may lie in the source
} RemapMesh;

/** A rectangle of an input, and where in it the pixels of the output lie. */
typedef struct RemapLayer {
    int input;
    int origin[2];      ///< of the rectangle, at a whole sample of chroma
    RemapMesh mesh;     ///< what the map follows from, if there is a projection
    RemapMap map;
    RemapOutline outline;   ///< if the plan is mixed
    float gain;         ///< its own, which follows any curve that matches it
} RemapLayer;

/** See blend.h. */
typedef struct RemapMix {
    /** The tiles, then their opacities. There are no pointers in it. */
    uint8_t *data;
    size_t   size;
    unsigned allocated;

    float feathers[2];      ///< for each grid, the width of the fade as a depth
    int first_tiles[2];     ///< the index of each grid's
    int nb_blended;         ///< tiles that have opacities
    int in_source;          ///< whether any layer may show
} RemapMix;

/** See meter.h. */
typedef struct RemapExposure {
    int is_matched;
    int has_color;      ///< that is matched as well
    RemapMeter *meter;  ///< if it is matched, from the first frame on
    int nb_pairs;
    /** The meter has been made for this frame, whose own gains are to match it fully. */
    int is_new;
    float rate;         ///< for this frame, as in RemapMetering
} RemapExposure;

/** See resize.h. */
typedef struct RemapResize {
    uint8_t *data;      ///< the tables. There are no pointers in it.
    size_t   size;
    unsigned allocated;

    RemapResizeAxis axes[2][2];     ///< for each grid, across and down
    int is_upside_down; ///< the source's rows count from its bottom
    int is_transposed;  ///< the rows that are made are the output's columns
} RemapResize;

/** What an engine has to compile, if a plan is deferred. */
enum RemapDeferrable {
    REMAP_DEFER_NOTHING,    ///< the plan never is
    REMAP_DEFER_MAPS,       ///< the given maps
    REMAP_DEFER_MESHES,     ///< those of the layers, and any mix
};

/** Maps of x and y in hardware frames. */
typedef struct RemapGivenMaps {
    enum RemapMapKind kind;
    RemapChannel channels[2];
    const AVBufferRef *pools[2];    ///< their frames contexts
    enum AVPixelFormat formats[2];  ///< that those are meant to have
} RemapGivenMaps;

typedef struct RemapPlan {
    int size[2];        ///< of each cell of the output
    /**
     * The output's columns and rows of cells, each with a view of its own. Most have one cell.
     * In the maps and the mix they lie one below the other, each from a new row of tiles.
     */
    int cells[2];
    /** Of the source's frames. Packed 4:2:2 is sampled as the three planes of yuv422p. */
    enum AVPixelFormat stored;
    RemapFormat format; ///< of the source, as it is sampled
    RemapFormat work;   ///< that layers are rendered and mixed in
    RemapFormat output;
    int log2_chroma_h;  ///< of the output
    int is_widened;     ///< the first two differ; see convert.h
    int is_converted;   ///< the last two do
    RemapConversion conversion;

    int method;         ///< enum RemapInterp
    int antialias;      ///< tiles that shrink are averaged
    int may_shrink;     ///< that is so, and there may be such a tile
    RemapLayer layers[REMAP_MAX_LAYERS];
    int nb_layers;
    int is_deferred;    ///< the maps and any mix are only laid out, for the engine to make
    enum RemapDeferrable deferrable;
    RemapGivenMaps given;
    int is_separable;   ///< the map is only laid out, and the picture is resized in its place
    RemapResize resize;

    int present;        ///< a bit for each layer whose input has a frame
    int is_mixed;       ///< if not, there is one layer, and it is all of input 0
    RemapMix mix;
    RemapExposure exposure;
} RemapPlan;

static inline int remap_is_packed_422(enum AVPixelFormat format)
{
    return format == AV_PIX_FMT_YUYV422 || format == AV_PIX_FMT_UYVY422;
}

static inline int remap_is_packed(const RemapPlan *plan)
{
    return remap_is_packed_422(plan->stored);
}

static inline int remap_count_cells(const RemapPlan *plan)
{
    return plan->cells[0] * plan->cells[1];
}

/** How many rows of pixels each cell takes up in the maps. */
static inline int remap_cell_pitch(const RemapPlan *plan)
{
    const int unit = REMAP_TILE_H << plan->log2_chroma_h;

    return remap_count_cells(plan) > 1 ? (plan->size[1] + unit - 1) / unit * unit : plan->size[1];
}

/** Where the share jobnr, of nb_jobs, of some rows starts. */
static inline int remap_slice_start(int nb_rows, int jobnr, int nb_jobs)
{
    return (int64_t)nb_rows * jobnr / nb_jobs;
}

/**
 * A converted output is made in a pass for each of its grids. Find the grid that the source's
 * planes of one grid are rendered by in a pass, or -1 if the pass does not need them.
 */
static inline int remap_pass_grid(const RemapPlan *plan, int pass, int grid)
{
    if (plan->format.planes[1].grid && plan->output.planes[1].grid)
        return grid == pass ? grid : -1;
    return grid + pass;
}

/** Find a layer's top left pixel in one plane of its input's frame. */
uint8_t *ff_remap_layer_data(const RemapPlan *plan, const RemapLayer *layer, const AVFrame *frame,
                             int plane);

/** Find the part of a grid of the maps that one cell has. */
RemapGrid ff_remap_cell_grid(const RemapPlan *plan, int grid, int cell);

/** Make a plan of one cell alone. It refers to the other's memory, and is not to be freed. */
void ff_remap_cell_plan(RemapPlan *part, const RemapPlan *plan, int cell);

/** Whether the layers' chroma is tinted before it is rendered. See tint.h. */
int ff_remap_is_tinted(const RemapPlan *plan);

/**
 * @param inputs a frame for each input whose layers are present
 * @param format of their samples
 */
void ff_remap_describe_metering(RemapMetering *m, const RemapPlan *plan, AVFrame *const *inputs,
                                enum AVPixelFormat format);

/** @param tinted a frame for each layer that is present, which is like that layer's input */
void ff_remap_describe_tinting(RemapTinting *tinting, const RemapPlan *plan,
                               AVFrame *const *tinted, enum AVPixelFormat format);

void ff_remap_log_plan(void *logctx, int level, const RemapPlan *plan);

void ff_remap_plan_uninit(RemapPlan *plan);

#endif /* AVFILTER_REMAP_PLAN_PLAN_H */
