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
 * An engine renders the output from a plan. There is one for the CPU and one for CUDA.
 */

#ifndef AVFILTER_REMAP_PLAN_ENGINE_H
#define AVFILTER_REMAP_PLAN_ENGINE_H

#include "libavutil/buffer.h"

#include "plan.h"

/** Do the share jobnr, of nb_jobs, of some work. */
typedef void (*RemapTask)(void *arg, int jobnr, int nb_jobs);

typedef struct RemapThreads {
    int count;
    void *opaque;
    /** Run all the jobs of a task, and wait for them. */
    void (*run)(void *opaque, RemapTask task, void *arg, int nb_jobs);
} RemapThreads;

typedef struct RemapEngineParams {
    void *logctx;
    RemapThreads threads;
    AVBufferRef *pools[REMAP_MAX_LAYERS];   ///< the frames context of each source, if it has one
} RemapEngineParams;

/** Each function is given priv_size bytes of the engine's own, which start zeroed. */
typedef struct RemapEngine {
    size_t priv_size;
    int can_compile;    ///< it takes a plan that is deferred

    /** The plan has its formats, its method and its size, which stay. It has no maps yet. */
    int (*init)(void *priv, const RemapPlan *plan, const RemapEngineParams *params);

    /** Take over the plan's maps and its mix, which are new. */
    int (*update)(void *priv, const RemapPlan *plan);

    /** @param sources REMAP_MAX_LAYERS of them, with NULL for each that is not present */
    int (*render)(void *priv, const RemapPlan *plan, AVFrame *out, AVFrame *const *sources);

    /** Give the output the source's own pixels. The plan is not converted. */
    int (*bypass)(void *priv, const RemapPlan *plan, AVFrame *out, const AVFrame *source);

    /** This may follow a failed init, or none. */
    void (*uninit)(void *priv);
} RemapEngine;

extern const RemapEngine ff_remap_cpu_engine;
extern const RemapEngine ff_remap_cuda_engine;

#endif /* AVFILTER_REMAP_PLAN_ENGINE_H */
