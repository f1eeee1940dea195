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
#include "libavfilter/remap/scene/scene.h"
#include "libavfilter/remap/scene/steering.h"

#include "inputs.h"
#include "options.h"
#include "tags.h"
#include "warn.h"

/** What they differ in. */
typedef struct RemapFilter {
    const RemapEngine *engine;
    const char *first_option;   ///< that a value without a name is for
    /** Supply the frame to render into. */
    int (*get_output)(AVFilterContext *ctx, AVFrame **out);
    /** Whether a hardware frame from elsewhere can stand in for those of a link. May be NULL. */
    int (*suits_link)(AVFilterLink *link, const AVFrame *frame);
} RemapFilter;

/** Must be the first member of a filter's private context. */
typedef struct RemapContext {
    const AVClass *class;
    RemapOptions options;
    const RemapFilter *filter;

    RemapJob job;
    RemapSteering steering;
    RemapInputs inputs;
    RemapScene scene;
    void *engine;       ///< its own data
    RemapWarnings warned;
    RemapTags tags[REMAP_MAX_LAYERS];   ///< of each source
    int has_new_tags;                   ///< the job, the scene and the engine are for others
    const struct RemapHistory *history; ///< until the output is set up; a RefStruct reference
} RemapContext;

#define REMAP_FILTER_FLAGS (AVFILTER_FLAG_DYNAMIC_INPUTS |              \
                            AVFILTER_FLAG_SUPPORT_TIMELINE_INTERNAL |   \
                            AVFILTER_FLAG_SLICE_THREADS)

/** Work out the job, and add its inputs after the first. */
int ff_remap_init(AVFilterContext *ctx, const RemapFilter *filter);

/** Set up the output link, all but its hardware frames, and the engine. */
int ff_remap_config_output(AVFilterLink *outlink);

int ff_remap_process_command(AVFilterContext *ctx, const char *cmd, const char *arg,
                             char *res, int res_len, int flags);

int  ff_remap_activate(AVFilterContext *ctx);
void ff_remap_uninit(AVFilterContext *ctx);

#endif /* AVFILTER_REMAP_FILTER_FILTER_H */
