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
 * What the remap and remap_cuda filters have in common.
 */

#ifndef AVFILTER_REMAP_H
#define AVFILTER_REMAP_H

#include "libavutil/opt.h"
#include "libavutil/pixfmt.h"

#include "avfilter.h"
#include "framesync.h"
#include "remap_map.h"

enum RemapInterp {
    REMAP_INTERP_NEAR,
    REMAP_INTERP_LINEAR,
};

typedef struct RemapPlane {
    int grid;           ///< index into RemapMap.grids
    int nb_samples;     ///< in a pixel, padding included
    uint16_t fill[4];
} RemapPlane;

/** Must be the first member of the filter's private context. */
typedef struct RemapContext {
    const AVClass *class;
    uint8_t fill_rgba[4];
    int interp;

    int nb_planes;
    int sample_size;    ///< in bytes
    int shift;          ///< unused low bits in a sample
    RemapPlane planes[4];

    /** All but the source's size and siting is final once the output is configured. */
    RemapGeometry geometry;
    RemapMap map;
    AVFrame *map_frames[2];     ///< what map was compiled from
    FFFrameSync fs;

    /** Optional. Called after map has been compiled anew. */
    int (*map_changed)(AVFilterContext *ctx);
    /** Optional. Supplies the frame to render into. */
    int (*get_output)(AVFilterContext *ctx, AVFrame **out);
    int (*render)(AVFilterContext *ctx, AVFrame *out, const AVFrame *in);
} RemapContext;

#define REMAP_FLAGS (AV_OPT_FLAG_FILTERING_PARAM | AV_OPT_FLAG_VIDEO_PARAM)

#define REMAP_OPTIONS \
    { "fill", "set the color of the unmapped pixels", offsetof(RemapContext, fill_rgba), AV_OPT_TYPE_COLOR, { .str = "black" }, .flags = REMAP_FLAGS }, \
    { "interp", "set the interpolation method", offsetof(RemapContext, interp), AV_OPT_TYPE_INT, { .i64 = REMAP_INTERP_LINEAR }, REMAP_INTERP_NEAR, REMAP_INTERP_LINEAR, REMAP_FLAGS, .unit = "interp" }, \
        { "near",   "nearest neighbor", 0, AV_OPT_TYPE_CONST, { .i64 = REMAP_INTERP_NEAR   }, .flags = REMAP_FLAGS, .unit = "interp" }, \
        { "linear", "bilinear",         0, AV_OPT_TYPE_CONST, { .i64 = REMAP_INTERP_LINEAR }, .flags = REMAP_FLAGS, .unit = "interp" }

/** Set pix_fmts on the source and the output, and the map formats on the maps. */
int ff_remap_query_formats(AVFilterFormatsConfig **cfg_in, AVFilterFormatsConfig **cfg_out,
                           const enum AVPixelFormat *pix_fmts);

/** @param format of the source, or for hardware frames their software format */
int ff_remap_config_output(AVFilterLink *outlink, enum AVPixelFormat format);

int  ff_remap_activate(AVFilterContext *ctx);
void ff_remap_uninit(AVFilterContext *ctx);

#endif /* AVFILTER_REMAP_H */
