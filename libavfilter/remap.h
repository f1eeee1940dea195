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
#include "remap_calibration.h"
#include "remap_map.h"

enum RemapInterp {
    REMAP_INTERP_NEAR,
    REMAP_INTERP_LINEAR,
    REMAP_INTERP_CUBIC,
    REMAP_INTERP_LANCZOS,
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
    int border;
    int kind;
    int size[2];
    char *calibration_path;
    RemapCalibration calibration;
    RemapView view;

    int nb_maps;        ///< inputs after the source; 0 with a calibration
    RemapLens lens;
    RemapView compiled_view;

    enum AVPixelFormat format;
    int method;         ///< interp, or a faster one that gives the same
    int depth;
    int nb_planes;
    int sample_size;    ///< in bytes
    int shift;          ///< unused low bits in a sample
    RemapPlane planes[4];

    /** All but the source's size and siting is final once the output is configured. */
    RemapGeometry geometry;
    RemapMap map;
    RemapMapDSPContext map_dsp;
    AVFrame *map_frames[2];     ///< what map was compiled from
    FFFrameSync fs;

    /** Optional. Called after map has been compiled anew. */
    int (*map_changed)(AVFilterContext *ctx);
    /** Optional. Supplies the frame to render into. */
    int (*get_output)(AVFilterContext *ctx, AVFrame **out);
    int (*render)(AVFilterContext *ctx, AVFrame *out, const AVFrame *in);
} RemapContext;

#define REMAP_FLAGS (AV_OPT_FLAG_FILTERING_PARAM | AV_OPT_FLAG_VIDEO_PARAM)

#define REMAP_OPTION(name, help, field, type, ...) \
    { name, help, offsetof(RemapContext, field), AV_OPT_TYPE_##type, __VA_ARGS__ }
#define REMAP_CHOICE(name, help, field, first, last, value) \
    REMAP_OPTION(name, help, field, INT, { .i64 = value }, first, last, REMAP_FLAGS, .unit = name)
#define REMAP_CONST(group, name, help, value) \
    { name, help, 0, AV_OPT_TYPE_CONST, { .i64 = value }, .flags = REMAP_FLAGS, .unit = group }
#define REMAP_TEXT(name, help, field, type) \
    REMAP_OPTION(name, help, field, type, { .str = NULL }, .flags = REMAP_FLAGS)
#define REMAP_VIEW(field, help, value, min, max) \
    REMAP_OPTION(#field, help, view.field, DOUBLE, { .dbl = value }, min, max, \
                 REMAP_FLAGS | AV_OPT_FLAG_RUNTIME_PARAM)

#define REMAP_OPTIONS \
    REMAP_OPTION("fill", "set the color of the unmapped pixels", fill_rgba, COLOR, { .str = "black" }, .flags = REMAP_FLAGS), \
    REMAP_CHOICE("interp", "set the interpolation method", interp, REMAP_INTERP_NEAR, REMAP_INTERP_LANCZOS, REMAP_INTERP_LINEAR), \
        REMAP_CONST("interp", "near",    "nearest neighbor", REMAP_INTERP_NEAR), \
        REMAP_CONST("interp", "linear",  "bilinear",         REMAP_INTERP_LINEAR), \
        REMAP_CONST("interp", "cubic",   "Catmull-Rom",      REMAP_INTERP_CUBIC), \
        REMAP_CONST("interp", "lanczos", "Lanczos, 8x8",     REMAP_INTERP_LANCZOS), \
    REMAP_CHOICE("border", "set what lies outside the source", border, REMAP_BORDER_FILL, REMAP_BORDER_WRAP, REMAP_BORDER_FILL), \
        REMAP_CONST("border", "fill",    "the fill color",                     REMAP_BORDER_FILL), \
        REMAP_CONST("border", "clamp",   "the edge pixel",                     REMAP_BORDER_CLAMP), \
        REMAP_CONST("border", "reflect", "a reflection that repeats the edge", REMAP_BORDER_REFLECT), \
        REMAP_CONST("border", "mirror",  "a reflection that does not",         REMAP_BORDER_MIRROR), \
        REMAP_CONST("border", "wrap",    "the opposite side",                  REMAP_BORDER_WRAP), \
    REMAP_CHOICE("map", "set the kind of map", kind, REMAP_KIND_PIXEL, REMAP_KIND_ST_CENTERS, REMAP_KIND_PIXEL), \
        REMAP_CONST("map", "pixel",      "two of coordinates in pixels",      REMAP_KIND_PIXEL), \
        REMAP_CONST("map", "relative",   "two of displacements in pixels",    REMAP_KIND_RELATIVE), \
        REMAP_CONST("map", "st",         "one ST map, from edge to edge",     REMAP_KIND_ST), \
        REMAP_CONST("map", "st_centers", "one ST map, from center to center", REMAP_KIND_ST_CENTERS), \
    REMAP_TEXT("size",        "set the output size",                      size,             IMAGE_SIZE), \
    REMAP_TEXT("calibration", "make the map from a camera's calibration", calibration_path, STRING), \
    REMAP_OPTION("camera", "pick one of the file's cameras", calibration.camera, INT, { .i64 = 0 }, 0, 9999, REMAP_FLAGS), \
    REMAP_CHOICE("model", "force the lens model", calibration.model, REMAP_MODEL_AUTO, REMAP_MODEL_FISHEYE, REMAP_MODEL_AUTO), \
        REMAP_CONST("model", "auto",    "the file's",                         REMAP_MODEL_AUTO), \
        REMAP_CONST("model", "pinhole", "OpenCV's with 4 to 14 coefficients", REMAP_MODEL_PINHOLE), \
        REMAP_CONST("model", "fisheye", "OpenCV's fisheye",                   REMAP_MODEL_FISHEYE), \
    REMAP_TEXT("camera_matrix",    "set the camera matrix, or fx|fy|cx|cy", calibration.camera_matrix, STRING), \
    REMAP_TEXT("distortion",       "set the distortion coefficients",       calibration.distortion,    STRING), \
    REMAP_TEXT("rectification",    "set the rectification matrix",          calibration.rectification, STRING), \
    REMAP_TEXT("projection",       "set the projection matrix",             calibration.projection,    STRING), \
    REMAP_TEXT("calibration_size", "set the size that was calibrated",      calibration.size,          IMAGE_SIZE), \
    REMAP_VIEW(alpha, "trade cropping (0) against unmapped corners (1)", -1, -1, 1), \
    REMAP_VIEW(zoom,  "magnify the view",                    1, 0.01, 100), \
    REMAP_VIEW(yaw,   "turn the view right, in degrees",     0, -360, 360), \
    REMAP_VIEW(pitch, "turn the view up, in degrees",        0, -360, 360), \
    REMAP_VIEW(roll,  "turn the view clockwise, in degrees", 0, -360, 360)

/** Read any calibration, and add the map inputs after the source. */
int ff_remap_init(AVFilterContext *ctx);

int ff_remap_process_command(AVFilterContext *ctx, const char *cmd, const char *arg,
                             char *res, int res_len, int flags);

/** Set pix_fmts on the source and the output, and the map formats on the maps. */
int ff_remap_query_formats(const AVFilterContext *ctx, AVFilterFormatsConfig **cfg_in,
                           AVFilterFormatsConfig **cfg_out, const enum AVPixelFormat *pix_fmts);

/** @param format of the source, or for hardware frames their software format */
int ff_remap_config_output(AVFilterLink *outlink, enum AVPixelFormat format);

int  ff_remap_activate(AVFilterContext *ctx);
void ff_remap_uninit(AVFilterContext *ctx);

#endif /* AVFILTER_REMAP_H */
