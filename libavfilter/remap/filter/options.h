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
 * The options that the remap and remap_cuda filters share.
 */

#ifndef AVFILTER_REMAP_FILTER_OPTIONS_H
#define AVFILTER_REMAP_FILTER_OPTIONS_H

#include <float.h>
#include <math.h>
#include <stdint.h>

#include "libavutil/opt.h"

#include "libavfilter/remap/files/lens_options.h"
#include "libavfilter/remap/scene/job.h"
#include "libavfilter/remap/scene/steering.h"
#include "libavfilter/transpose.h"

/** The option model is an enum RemapModel, or this plus an enum RemapProjectionType. */
#define REMAP_FIRST_PROJECTION 64

enum RemapEye {
    REMAP_EYE_AUTO,
    REMAP_EYE_LEFT,
    REMAP_EYE_RIGHT,
    REMAP_EYE_BOTH,
};

typedef struct RemapOptions {
    char *unnamed;
    uint8_t fill[4];
    int interp;
    int border;
    int map_kind;       ///< -1 if it is not given
    int size[2];
    int antialias;      ///< -1 for auto
    int target;

    enum AVPixelFormat out_format;
    char *mean, *std;

    RemapLensOptions lens;
    double fov;
    char *circle;

    char *calibration, *extrinsics, *other_camera, *camera;
    char *rig;

    RemapView view;
    char *exprs[REMAP_NB_EXPRS];
    char *motion;
    double motion_start;    ///< NaN if it is not given
    double motion_ease;

    int projection;     ///< enum RemapProjectionType
    double view_fov;
    int mount;
    char *corners;
    int fit;
    int inverse;
    char *views, *boxes;
    int grid[2];
    int transpose;      ///< enum TransposeDir, or -1

    int nb_inputs;      ///< 0 if it is not given
    double feather;
    int match_exposure;
    int match_color;
    int64_t match_time, max_delay;

    int stereo;         ///< enum RemapPacking, or -1 for auto
    int eye;            ///< enum RemapEye

    /* Only remap has these. */
    int export_kind;    ///< 1 plus an enum RemapMapKind, or 0
    int export_camera;  ///< or -1
} RemapOptions;

/** Read any files, and fail, saying why, unless the options go together. @param job is zeroed */
int ff_remap_resolve(RemapJob *job, const RemapOptions *options, void *logctx);

/** The part of that which sets the job's type, its cameras, its framing and its motion. */
int ff_remap_resolve_cameras(RemapJob *job, const RemapOptions *options, void *logctx);

/** Resolve the framing alone, for a command. Fail, saying why, if it would take another job. */
int ff_remap_resolve_framing(RemapFraming *framing, const RemapJob *job,
                             const RemapOptions *options, void *logctx);

static inline int ff_remap_has_cells(const RemapOptions *options)
{
    return options->grid[0] || options->views || options->boxes;
}

/** Set the job's grid, if the options ask for one, and the size of its cells. */
int ff_remap_resolve_grid(RemapJob *job, const RemapOptions *options, void *logctx);

/** Set what the cells show. The rest of the framing has been set. */
int ff_remap_resolve_cells(RemapFraming *framing, const RemapJob *job, const RemapOptions *options,
                           void *logctx);

#define REMAP_FLAGS (AV_OPT_FLAG_FILTERING_PARAM | AV_OPT_FLAG_VIDEO_PARAM)

#define REMAP_OPTION(name, help, field, type, ...) \
    { name, help, offsetof(RemapContext, options.field), AV_OPT_TYPE_##type, __VA_ARGS__ }
#define REMAP_CHOICE(name, help, field, value, min, max) \
    REMAP_OPTION(name, help, field, INT, { .i64 = value }, min, max, REMAP_FLAGS, .unit = name)
#define REMAP_CONST(group, name, help, value) \
    { name, help, 0, AV_OPT_TYPE_CONST, { .i64 = value }, .flags = REMAP_FLAGS, .unit = group }
#define REMAP_NUMBER(name, help, field, type, value, min, max) \
    REMAP_OPTION(name, help, field, type, { .i64 = value }, min, max, REMAP_FLAGS)
#define REMAP_TEXT(name, help, field, type, value) \
    REMAP_OPTION(name, help, field, type, { .str = value }, .flags = REMAP_FLAGS)
#define REMAP_STRING(name, help, field) REMAP_TEXT(name, help, field, STRING, NULL)

#define REMAP_COMMAND_FLAGS (REMAP_FLAGS | AV_OPT_FLAG_RUNTIME_PARAM)

#define REMAP_VIEW(field, help, value, min, max) \
    REMAP_OPTION(#field, help, view.field, DOUBLE, { .dbl = value }, min, max, REMAP_COMMAND_FLAGS)
#define REMAP_EXPR(name, help, index) \
    REMAP_OPTION(name, help, exprs[index], STRING, { .str = NULL }, .flags = REMAP_COMMAND_FLAGS)
#define REMAP_FRAMING(name, help, field, max) \
    REMAP_OPTION(name, help, field, INT, { .i64 = 0 }, 0, max, REMAP_COMMAND_FLAGS, .unit = name)
#define REMAP_DEGREES(field, help, value) \
    REMAP_OPTION(#field, help, field, DOUBLE, { .dbl = value }, 0, 360, REMAP_FLAGS)
#define REMAP_POSE(name, help, index) \
    REMAP_OPTION(name, help, view.source_pose[index], DOUBLE, { .dbl = REMAP_POSE_AUTO }, \
                 -360, REMAP_POSE_AUTO, REMAP_COMMAND_FLAGS, .unit = name), \
    REMAP_CONST(name, "auto", "as its tag says", REMAP_POSE_AUTO)
#define REMAP_MODEL_CONST(name, type, help) \
    REMAP_CONST("model", name, help, REMAP_FIRST_PROJECTION + REMAP_PROJECTION_##type),
#define REMAP_VIEW_CONST(name, type, help) \
    REMAP_CONST("view", name, help, REMAP_PROJECTION_##type),

/**
 * Comes first, and so takes a value that is given without a name. ff_remap_init() passes
 * it on to the option that it is for, or explains why a file's name is not valid there.
 * Having no flags, it is not listed.
 */
#define REMAP_UNNAMED_OPTION REMAP_OPTION("unnamed", "", unnamed, STRING, { .str = NULL })

#define REMAP_FILL_OPTION \
    REMAP_TEXT("fill", "set the color of the unmapped pixels", fill, COLOR, "black")

#define REMAP_TARGET_OPTION \
    REMAP_NUMBER("target", "render into the frames of one more input", target, BOOL, 0, 0, 1)

/* Values without names go to these in order, so a new option comes last. */
#define REMAP_OPTIONS \
    REMAP_CHOICE("interp", "set the interpolation method", interp, \
                 REMAP_INTERP_LINEAR, 0, REMAP_INTERP_LANCZOS), \
        REMAP_CONST("interp", "near",    "nearest neighbor", REMAP_INTERP_NEAR), \
        REMAP_CONST("interp", "linear",  "bilinear",         REMAP_INTERP_LINEAR), \
        REMAP_CONST("interp", "cubic",   "Catmull-Rom",      REMAP_INTERP_CUBIC), \
        REMAP_CONST("interp", "lanczos", "Lanczos, 8x8",     REMAP_INTERP_LANCZOS), \
    REMAP_CHOICE("border", "set what lies outside the source", border, \
                 REMAP_BORDER_FILL, 0, REMAP_BORDER_WRAP), \
        REMAP_CONST("border", "fill",    "the fill color",            REMAP_BORDER_FILL), \
        REMAP_CONST("border", "clamp",   "the edge pixel",            REMAP_BORDER_CLAMP), \
        REMAP_CONST("border", "reflect", "a reflection of the edge",  REMAP_BORDER_REFLECT), \
        REMAP_CONST("border", "mirror",  "a reflection about it",     REMAP_BORDER_MIRROR), \
        REMAP_CONST("border", "wrap",    "the opposite side",         REMAP_BORDER_WRAP), \
    REMAP_CHOICE("map", "set the kind of map", map_kind, -1, -1, REMAP_KIND_ST_GYROFLOW), \
        REMAP_CONST("map", "pixel",       "two of coordinates",       REMAP_KIND_PIXEL), \
        REMAP_CONST("map", "relative",    "two of displacements",     REMAP_KIND_RELATIVE), \
        REMAP_CONST("map", "st",          "an ST map, edge to edge",  REMAP_KIND_ST), \
        REMAP_CONST("map", "st_centers",  "one from pixel centers",   REMAP_KIND_ST_CENTERS), \
        REMAP_CONST("map", "st_gyroflow", "one that Gyroflow writes", REMAP_KIND_ST_GYROFLOW), \
    REMAP_TEXT("size", "set the output size", size, IMAGE_SIZE, NULL), \
    REMAP_STRING("calibration", "make the map from a camera's calibration", calibration), \
    REMAP_TEXT("camera", "pick the file's camera by number or name", camera, STRING, "0"), \
    REMAP_CHOICE("model", "set the lens model, or the source's projection", lens.model, \
                 REMAP_MODEL_AUTO, 0, REMAP_FIRST_PROJECTION + REMAP_NB_PROJECTIONS - 1), \
        REMAP_CONST("model", "auto",    "the file's",                      REMAP_MODEL_AUTO), \
        REMAP_CONST("model", "pinhole", "OpenCV's usual one",              REMAP_MODEL_PINHOLE), \
        REMAP_CONST("model", "fisheye", "OpenCV's, or equidistant by fov", REMAP_MODEL_FISHEYE), \
        REMAP_CONST("model", "mei",     "Mei's, or OpenCV's omnidir",      REMAP_MODEL_MEI), \
        REMAP_CONST("model", "double_sphere", "the double sphere",   REMAP_MODEL_DOUBLE_SPHERE), \
        REMAP_CONST("model", "eucm",       "the enhanced unified model", REMAP_MODEL_EUCM), \
        REMAP_CONST("model", "theta_poly", "a polynomial in the angle",  REMAP_MODEL_THETA_POLY), \
        REMAP_PROJECTION_NAMES(REMAP_MODEL_CONST) \
        REMAP_PROJECTION_ALIASES(REMAP_MODEL_CONST) \
    REMAP_STRING("camera_matrix", "set the matrix, or fx|fy|cx|cy",  lens.camera_matrix), \
    REMAP_STRING("distortion",    "set the distortion coefficients", lens.distortion), \
    REMAP_STRING("rectification", "set the rectification matrix",    lens.rectification), \
    REMAP_STRING("projection",    "set the projection matrix",       lens.projection), \
    REMAP_TEXT("calibration_size", "set the calibrated size", lens.size, IMAGE_SIZE, NULL), \
    REMAP_VIEW(alpha, "trade cropping (0) against unmapped corners (1)", -1, -1, 1), \
    REMAP_VIEW(zoom,  "magnify the view",                    1, REMAP_MIN_ZOOM, REMAP_MAX_ZOOM), \
    REMAP_VIEW(yaw,   "turn the view right, in degrees",     0, -DBL_MAX, DBL_MAX), \
    REMAP_VIEW(pitch, "turn the view up, in degrees",        0, -DBL_MAX, DBL_MAX), \
    REMAP_VIEW(roll,  "turn the view clockwise, in degrees", 0, -DBL_MAX, DBL_MAX), \
    REMAP_STRING("extrinsics", "read a stereo pair's pose from this file", extrinsics), \
    REMAP_STRING("other_camera", "read the pair's other camera from this file", other_camera), \
    REMAP_EXPR("yaw_expr",   "add an expression in t and n to yaw",       REMAP_EXPR_YAW), \
    REMAP_EXPR("pitch_expr", "add an expression in t and n to pitch",     REMAP_EXPR_PITCH), \
    REMAP_EXPR("roll_expr",  "add an expression in t and n to roll",      REMAP_EXPR_ROLL), \
    REMAP_EXPR("zoom_expr",  "multiply zoom by an expression in t and n", REMAP_EXPR_ZOOM), \
    REMAP_STRING("motion", "move the view as a CSV file says", motion), \
    REMAP_NUMBER("antialias", "average the source where it shrinks", antialias, BOOL, -1, -1, 1), \
    REMAP_DEGREES(fov, "set the field of view of a source with no calibration", 0), \
    REMAP_STRING("circle", "set a fisheye's image circle, as cx|cy|r or cx|cy|rx|ry", circle), \
    REMAP_OPTION("view", "set the output's projection", projection, INT, \
                 { .i64 = REMAP_PROJECTION_FLAT }, 0, REMAP_NB_PROJECTIONS - 1, \
                 REMAP_COMMAND_FLAGS, .unit = "view"), \
        REMAP_PROJECTION_NAMES(REMAP_VIEW_CONST) \
        REMAP_PROJECTION_ALIASES(REMAP_VIEW_CONST) \
        REMAP_VIEW_CONST("fisheye", FISHEYE, "same as equidistant") \
    REMAP_OPTION("view_fov", "set the output's horizontal field of view", view_fov, DOUBLE, \
                 { .dbl = 0 }, 0, 360, REMAP_COMMAND_FLAGS), \
    REMAP_FRAMING("mount", "set which way the camera points", mount, REMAP_MOUNT_FLOOR), \
        REMAP_CONST("mount", "wall",    "at the horizon", REMAP_MOUNT_WALL), \
        REMAP_CONST("mount", "ceiling", "down",           REMAP_MOUNT_CEILING), \
        REMAP_CONST("mount", "floor",   "up",             REMAP_MOUNT_FLOOR), \
    REMAP_OPTION("corners", "straighten the quadrilateral x0|y0|...|x3|y3", corners, STRING, \
                 { .str = NULL }, .flags = REMAP_COMMAND_FLAGS), \
    REMAP_STRING("rig", "blend the cameras that a file lists", rig), \
    REMAP_NUMBER("inputs", "set the number of sources", nb_inputs, INT, 0, 0, REMAP_MAX_LAYERS), \
    REMAP_DEGREES(feather, "set the width of a seam, in degrees", 5), \
    REMAP_NUMBER("match_exposure", "match the cameras' gains", match_exposure, BOOL, 0, 0, 1), \
    REMAP_NUMBER("match_color", "match them for each channel", match_color, BOOL, 0, 0, 1), \
    REMAP_NUMBER("match_time", "set how slowly they are matched", match_time, \
                 DURATION, AV_TIME_BASE, 0, INT32_MAX), \
    REMAP_NUMBER("max_delay", "set how long to wait for a camera, or 0 for ever", max_delay, \
                 DURATION, 0, 0, INT32_MAX), \
    REMAP_FRAMING("fit", "resize the source's own view", fit, REMAP_FIT_LETTERBOX), \
        REMAP_CONST("fit", "stretch",   "change its shape",           REMAP_FIT_STRETCH), \
        REMAP_CONST("fit", "crop",      "cut off what does not fit",  REMAP_FIT_CROP), \
        REMAP_CONST("fit", "letterbox", "add bars of the fill color", REMAP_FIT_LETTERBOX), \
    REMAP_NUMBER("out_format", "convert to this format", out_format, PIXEL_FMT, -1, -1, INT_MAX), \
    REMAP_STRING("mean", "subtract this from floats, as r|g|b", mean), \
    REMAP_STRING("std",  "then divide them by this, as r|g|b",  std), \
    REMAP_NUMBER("inverse", "put the distortion back", inverse, BOOL, 0, 0, 1), \
    REMAP_OPTION("motion_start", "set the motion file's time at the video's 0", motion_start, \
                 DOUBLE, { .dbl = NAN }, -1e15, 1e15, REMAP_FLAGS), \
    REMAP_POSE("source_yaw",   "say how far right the source looks, in degrees", 0), \
    REMAP_POSE("source_pitch", "say how far up the source looks, in degrees",    1), \
    REMAP_POSE("source_roll",  "say how far clockwise it is rotated, in degrees", 2), \
    REMAP_CHOICE("stereo", "set how the source holds two eyes", stereo, -1, -1, REMAP_PACKING_TB), \
        REMAP_CONST("stereo", "auto", "as its tag says",            -1), \
        REMAP_CONST("stereo", "mono", "it has one picture",         REMAP_PACKING_MONO), \
        REMAP_CONST("stereo", "sbs",  "side by side",               REMAP_PACKING_SBS), \
        REMAP_CONST("stereo", "tb",   "one on top of the other",    REMAP_PACKING_TB), \
    REMAP_CHOICE("eye", "set which eye to show", eye, REMAP_EYE_AUTO, 0, REMAP_EYE_BOTH), \
        REMAP_CONST("eye", "auto",  "one in a flat view, else both", REMAP_EYE_AUTO), \
        REMAP_CONST("eye", "left",  "the left one",                  REMAP_EYE_LEFT), \
        REMAP_CONST("eye", "right", "the right one",                 REMAP_EYE_RIGHT), \
        REMAP_CONST("eye", "both",  "both, packed as in the source", REMAP_EYE_BOTH), \
    REMAP_OPTION("views", "show several views, each as yaw|pitch|fov", views, STRING, \
                 { .str = NULL }, .flags = REMAP_COMMAND_FLAGS), \
    REMAP_OPTION("boxes", "show several crops, each as x|y|w|h", boxes, STRING, \
                 { .str = NULL }, .flags = REMAP_COMMAND_FLAGS), \
    REMAP_TEXT("grid", "set their columns and rows", grid, IMAGE_SIZE, NULL), \
    REMAP_OPTION("motion_ease", "slow the view at each row of the motion file", motion_ease, \
                 DOUBLE, { .dbl = 0 }, 0, 1, REMAP_FLAGS), \
    REMAP_CHOICE("transpose", "rotate or flip the source as it is resized", transpose, \
                 -1, -1, TRANSPOSE_VFLIP), \
        REMAP_CONST("transpose", "none",        "leave it as it is",       -1), \
        REMAP_CONST("transpose", "cclock_flip", "cclock, and then vflip",  TRANSPOSE_CCLOCK_FLIP), \
        REMAP_CONST("transpose", "clock",       "rotate clockwise",        TRANSPOSE_CLOCK), \
        REMAP_CONST("transpose", "cclock",      "rotate counterclockwise", TRANSPOSE_CCLOCK), \
        REMAP_CONST("transpose", "clock_flip",  "clock, and then vflip",   TRANSPOSE_CLOCK_FLIP), \
        REMAP_CONST("transpose", "reversal",    "rotate by half a turn",   TRANSPOSE_REVERSAL), \
        REMAP_CONST("transpose", "hflip",       "flip horizontally",       TRANSPOSE_HFLIP), \
        REMAP_CONST("transpose", "vflip",       "flip vertically",         TRANSPOSE_VFLIP), \
    /* The filter's own options follow. */

#endif /* AVFILTER_REMAP_FILTER_OPTIONS_H */
