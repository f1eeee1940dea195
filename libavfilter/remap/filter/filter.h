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

#ifndef AVFILTER_REMAP_FILTER_FILTER_H
#define AVFILTER_REMAP_FILTER_FILTER_H

#include "libavfilter/avfilter.h"
#include "libavfilter/framesync.h"

#include "libavfilter/remap/compile/compiler.h"
#include "libavfilter/remap/scene/placement.h"
#include "options.h"
#include "libavfilter/remap/plan/plan.h"
#include "libavfilter/remap/scene/steering.h"

/** What the plan's map has been made from, and what makes it anew. */
typedef struct RemapUpdater {
    /** All but the source's size and siting is final once the output is configured. */
    RemapGeometry geometry;
    RemapView view;
    int sizes[REMAP_MAX_LAYERS][2];     ///< of each source
    RemapPlacedCamera parts[REMAP_MAX_LAYERS];  ///< for each camera, at those sizes
    double camera_matrix[9], rotation[9], to_source[9];     ///< for the metadata
    int is_compiled;    ///< the plan follows from all this
    AVFrame *map_frames[2];
    RemapCompiler compiler;
} RemapUpdater;

/** Must be the first member of the filter's private context. */
typedef struct RemapContext {
    const AVClass *class;
    RemapOptions options;

    int nb_maps;        ///< inputs after the source; 0 with cameras
    int has_hw_maps;    ///< they are CUDA frames, which only make_tiles reads
    RemapRig rig;       ///< with maps, it has one input and no camera
    RemapCameras cameras;   ///< those of the option calibration, or none
    RemapCameras modes[REMAP_MAX_MODES];    ///< that those are one of
    int nb_modes;
    int is_resizing;    ///< nothing is known of the camera, and the picture is only resized
    RemapCanvas canvas; ///< the output, or with the option inverse the input
    int output_size[2];
    RemapSteering steering;
    double mean[3], std[3];
    /** The options and the maps are all of the kind that FFmpeg 9.0 took. */
    int is_legacy;
    /** An option is given that came after antialiasing. Then nothing needs to be done as it was before. */
    int has_new_options;
    unsigned warned;    ///< a bit for each warning that has been given
    FFFrameSync fs;
    int64_t last_pts;   ///< of the last output, in the time base of fs
    int drops_ended;    ///< a source that has ended is left out, and does not keep its last frame
    int behind;         ///< a bit for each source that has been overdue, and has not caught up

    RemapUpdater updater;
    RemapPlan plan;

    /** Optional. Called after the maps and any mix have been compiled anew. */
    int (*map_changed)(AVFilterContext *ctx);
    /**
     * Optional. Takes the place of compiling and map_changed, if the plan is deferred.
     * The mapper is of use only with maps, and may be NULL without them.
     */
    int (*make_tiles)(AVFilterContext *ctx, const RemapMapper *mapper);
    /** Optional. Supplies the frame to render into. */
    int (*get_output)(AVFilterContext *ctx, AVFrame **out);
    /** Optional. Takes the place of render while the filter is disabled. Without it, the source is passed on. */
    int (*copy)(AVFilterContext *ctx, AVFrame *out, const AVFrame *in);
    /** There is a frame for each source, with its cropping applied, or NULL if its layers are not present. */
    int (*render)(AVFilterContext *ctx, AVFrame *out, AVFrame *const *inputs);
} RemapContext;

/** The flags of both filters. */
#define REMAP_FILTER_FLAGS (AVFILTER_FLAG_DYNAMIC_INPUTS | AVFILTER_FLAG_HOLDS_EXTRA_INPUTS | \
                            AVFILTER_FLAG_SLICE_THREADS | AVFILTER_FLAG_SUPPORT_TIMELINE_INTERNAL)

/**
 * Read any calibration or rig, and add the inputs after the first.
 *
 * @param first_option what a value without a name is for
 */
int ff_remap_init(AVFilterContext *ctx, const char *first_option);

int ff_remap_process_command(AVFilterContext *ctx, const char *cmd, const char *arg,
                             char *res, int res_len, int flags);

/** @param format of the source, or for hardware frames their software format */
int ff_remap_config_output(AVFilterLink *outlink, enum AVPixelFormat format);

int  ff_remap_activate(AVFilterContext *ctx);
void ff_remap_uninit(AVFilterContext *ctx);

#endif /* AVFILTER_REMAP_FILTER_FILTER_H */
