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
 * Render a plan with CUDA. Nothing here waits for the GPU, until the end.
 *
 * One kernel renders the tiles that are not averaged. If some may be, a second one follows,
 * over a list that a survey has made when the maps changed.
 */

#include <string.h>

#include "libavutil/common.h"
#include "libavutil/cuda_scope.h"
#include "libavutil/hwcontext.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/cuda/upload.h"
#include "libavfilter/remap/plan/engine.h"

#include "compiler.h"
#include "describe.h"
#include "fields.h"
#include "modules.h"
#include "sources.h"
#include "tint.h"

/** About as many warps as the largest GPUs run at once. */
#define ENOUGH_WARPS 4096

REMAP_DECLARE_MODULE(survey)
REMAP_DECLARE_MODULE(meter)
REMAP_DECLARE_MODULE(tint)
REMAP_FOR_FORMATS(REMAP_DECLARE_MODULE, resized, any)

typedef struct CUDAEngine {
    RemapCUDADevice device;
    RemapCUDASources sources;
    RemapCUDACompiler compiler;
    RemapCUDAFields fields;
    RemapCUDATinter tinter;

    /* Only those that the plan can need are loaded. */
    CUfunction plain, averaged, survey;
    CUfunction meter;

    FFCUDAUpload maps[REMAP_MAX_LAYERS], mix;
    FFCUDAUpload exposure;

    CUdeviceptr survey_data;    ///< a RemapCUDASurvey's, and the findings
    int is_surveyed;            ///< it is of the present maps
} CUDAEngine;

static int divide_up(int a, int b)
{
    return (a + b - 1) / b;
}

static void *to_pointer(CUdeviceptr address)
{
    return (void *)(uintptr_t)address;
}

/**
 * Lay out the survey's memory: the findings, the list, its count and the flags.
 *
 * @param frame is pointed to those
 * @return its size
 */
static size_t lay_out_survey(RemapCUDAFrame *frame, CUdeviceptr data, const RemapPlan *plan)
{
    const size_t nb_tiles = (size_t)divide_up(plan->size[0], REMAP_TILE_W) *
                            divide_up(remap_cell_pitch(plan), REMAP_TILE_H) *
                            remap_count_cells(plan);
    size_t size = 0;

    for (int i = 0; i < plan->nb_layers; i++) {
        frame->layers[i].findings = to_pointer(data + size);
        size += nb_tiles * FF_ARRAY_ELEMS(plan->layers->map.grids) * sizeof(RemapCUDAFindings);
    }
    frame->survey.margin = plan->layers->map.geometry.margin;
    frame->survey.list   = to_pointer(data + size);
    size += nb_tiles * plan->output.nb_planes * sizeof(*frame->survey.list);
    frame->survey.count  = to_pointer(data + size);
    size += sizeof(*frame->survey.count);
    for (int i = 0; i < plan->output.nb_planes; i++) {
        frame->passes[i].flags = data + size;
        size += nb_tiles;
    }
    return size;
}

static av_cold int load_kernel(CUDAEngine *e, CUfunction *kernel, const RemapCUDAModule *module)
{
    const int ret = ff_remap_cuda_load(&e->device, module);

    return ret < 0 ? ret : ff_remap_cuda_find(&e->device, kernel, module->name);
}

static av_cold int load_resizing(CUDAEngine *e, const RemapPlan *plan)
{
    static const RemapCUDAModule modules[] = { REMAP_FOR_FORMATS(REMAP_LIST_MODULE, resized, any) };

    return load_kernel(e, &e->plain, &modules[ff_remap_cuda_format_index(plan)]);
}

/** Loading a module in mid-stream would stall, so this loads all that the plan can come to need. */
static av_cold int load_kernels(CUDAEngine *e, const RemapPlan *plan)
{
    int ret = load_kernel(e, &e->plain, ff_remap_cuda_plain_module(plan));

    if (ret >= 0 && plan->antialias)
        ret = load_kernel(e, &e->averaged, ff_remap_cuda_averaged_module(plan));
    if (ret >= 0 && plan->antialias)
        ret = load_kernel(e, &e->survey, &(RemapCUDAModule)REMAP_MODULE(survey));
    if (ret >= 0 && plan->exposure.is_matched)
        ret = load_kernel(e, &e->meter, &(RemapCUDAModule)REMAP_MODULE(meter));
    if (ret >= 0 && ff_remap_is_tinted(plan))
        ret = load_kernel(e, &e->tinter.kernel, &(RemapCUDAModule)REMAP_MODULE(tint));

    e->compiler.device = &e->device;
    if (ret >= 0 && plan->deferrable == REMAP_DEFER_MESHES)
        ret = ff_remap_cuda_derive_init(&e->compiler, plan);
    if (ret >= 0 && plan->deferrable == REMAP_DEFER_MAPS)
        ret = ff_remap_cuda_fit_init(&e->compiler);
    return ret;
}

static av_cold int init(void *priv, const RemapPlan *plan, const RemapEngineParams *params)
{
    const AVHWFramesContext *frames = (void *)params->pools[0]->data;
    CUDAEngine *e      = priv;
    RemapCUDADevice *d = &e->device;
    int pushed, ret;

    d->logctx = params->logctx;
    d->hwctx  = frames->device_ctx->hwctx;
    d->cu     = d->hwctx->internal->cuda_dl;
    d->ref    = av_buffer_ref(frames->device_ref);
    if (!d->ref)
        return AVERROR(ENOMEM);

    ret = ff_remap_cuda_sources_init(&e->sources, d, plan, params->pools);
    if (ret < 0)
        return ret;

    pushed = ff_cuda_enter(d->logctx, d->hwctx);
    if (pushed < 0)
        return pushed;
    if (plan->is_separable)
        return ff_cuda_leave(d->logctx, d->hwctx, pushed, load_resizing(e, plan));
    ret = load_kernels(e, plan);
    if (ret >= 0 && plan->antialias)
        ret = ff_remap_cuda_allocate(d, &e->survey_data,
                                     lay_out_survey(&(RemapCUDAFrame){ 0 }, 0, plan));
    return ff_cuda_leave(d->logctx, d->hwctx, pushed, ret);
}

static int upload(CUDAEngine *e, FFCUDAUpload *dst, const void *data, size_t size)
{
    return ff_cuda_upload(e->device.logctx, e->device.hwctx, dst, data, size);
}

static int take_maps(CUDAEngine *e, const RemapPlan *plan)
{
    int ret = 0;

    if (plan->is_separable)
        return upload(e, e->maps, plan->resize.data, plan->resize.size);
    if (plan->is_deferred && plan->deferrable == REMAP_DEFER_MESHES)
        return ff_remap_cuda_derive(&e->compiler, plan);
    if (plan->is_deferred && plan->deferrable == REMAP_DEFER_MAPS)
        return ff_remap_cuda_fit(&e->compiler, plan);

    for (int i = 0; ret >= 0 && i < plan->nb_layers; i++)
        ret = upload(e, &e->maps[i], plan->layers[i].map.data, plan->layers[i].map.size);
    if (ret >= 0 && plan->is_mixed)
        ret = upload(e, &e->mix, plan->mix.data, plan->mix.size);
    return ret;
}

static int update(void *priv, const RemapPlan *plan)
{
    CUDAEngine *e    = priv;
    const int pushed = ff_cuda_enter(e->device.logctx, e->device.hwctx);

    if (pushed < 0)
        return pushed;
    e->is_surveyed = 0;
    return ff_cuda_leave(e->device.logctx, e->device.hwctx, pushed, take_maps(e, plan));
}

/** Move the curves this part of the way to those that would match the frame. */
static int meter(CUDAEngine *e, const RemapPlan *plan, AVFrame *const *sources, float rate)
{
    const RemapCUDAShape shape = { .blocks = { 1, 1, 1 }, .threads = { REMAP_METER_THREADS, 1 } };
    RemapMetering metering;
    void *args[] = { &metering, &e->exposure.data };

    ff_remap_describe_metering(&metering, plan, sources, plan->stored);
    metering.rate = rate;
    return ff_remap_cuda_launch(&e->device, e->meter, &shape, args);
}

static int start_meter(CUDAEngine *e, const RemapPlan *plan, RemapCUDAFrame *frame,
                       AVFrame *const *sources)
{
    const RemapExposure *exposure = &plan->exposure;
    const size_t size = offsetof(RemapMeter, pairs) + exposure->nb_pairs * sizeof(RemapPair);
    const int ret     = upload(e, &e->exposure, exposure->meter, size);

    frame->meter = to_pointer(e->exposure.data);
    return ret < 0 ? ret : meter(e, plan, sources, 1);
}

/** How many blocks a launch has along y, if each has a row of tiles. */
static int count_rows(const RemapPlan *plan)
{
    return ff_remap_cell_grid(plan, 0, 0).tiles_y * remap_count_cells(plan);
}

static int survey(CUDAEngine *e, const RemapPlan *plan, RemapCUDAFrame *frame, int nb_passes)
{
    const RemapGrid *grid = &plan->layers->map.grids[0];
    RemapCUDADevice *d    = &e->device;
    const RemapCUDAShape shape = {
        .blocks  = { divide_up(grid->tiles_x, REMAP_SURVEY_THREADS), count_rows(plan), nb_passes },
        .threads = { REMAP_SURVEY_THREADS, 1 },
    };
    int ret = FF_CUDA_CHECK_DL(d->logctx, d->cu,
                               d->cu->cuMemsetD8Async((uintptr_t)frame->survey.count, 0,
                                                      sizeof(*frame->survey.count),
                                                      d->hwctx->stream));

    if (ret >= 0)
        ret = ff_remap_cuda_launch(d, e->survey, &shape, (void *[]){ frame });
    e->is_surveyed = ret >= 0;
    return ret;
}

static int average(CUDAEngine *e, const RemapPlan *plan, RemapCUDAFrame *frame, int nb_passes)
{
    RemapCUDAShape shape = { .blocks = { 1, 1, 1 }, .threads = { REMAP_TILE_W } };
    int nb_tiles = 0, nb_warps = REMAP_MIN_AVERAGE_WARPS;

    for (int i = 0; i < nb_passes; i++)
        nb_tiles += frame->passes[i].cell_tiles * remap_count_cells(plan);
    /* With few tiles, the slowest of them decides how long the kernel takes. */
    while (nb_warps < REMAP_MAX_AVERAGE_WARPS && nb_warps * nb_tiles < ENOUGH_WARPS)
        nb_warps *= 2;

    shape.blocks[0]  = FFMIN(nb_tiles, ENOUGH_WARPS);
    shape.threads[1] = nb_warps;
    return ff_remap_cuda_launch(&e->device, e->averaged, &shape, (void *[]){ frame, shape.blocks });
}

static int render_plain(CUDAEngine *e, const RemapPlan *plan, RemapCUDAFrame *frame, int nb_passes)
{
    const RemapGrid *grid = &plan->layers->map.grids[0];
    int staging_size      = ff_remap_cuda_staging_size(plan);
    const RemapCUDAShape shape = {
        .blocks      = { divide_up(grid->tiles_x, REMAP_PLAIN_WARPS), count_rows(plan), nb_passes },
        .threads     = { REMAP_TILE_W, REMAP_PLAIN_WARPS },
        .shared_size = REMAP_PLAIN_WARPS * staging_size,
    };

    /* The direct kernel has only the first parameter. */
    return ff_remap_cuda_launch(&e->device, e->plain, &shape, (void *[]){ frame, &staging_size });
}

static int resize(CUDAEngine *e, const RemapPlan *plan, RemapCUDAFrame *frame, int nb_passes)
{
    const RemapResizeAxis *axes = plan->resize.axes[0];
    const int columns = divide_up(axes[0].size, REMAP_TILE_W);
    const int rows    = divide_up(axes[1].size, REMAP_TILE_H);
    RemapCUDAShape shape = { .blocks = { columns, rows, nb_passes }, .threads = { REMAP_TILE_W } };
    RemapCUDAResize tables;
    int nb_warps = 1;

    /* Each further warp repeats the preparations, and the rows at its ends. */
    while (nb_warps < REMAP_MAX_RESIZE_WARPS && nb_warps * columns * rows < ENOUGH_WARPS / 8)
        nb_warps *= 2;
    shape.threads[1] = nb_warps;
    ff_remap_cuda_describe_resize(&tables, frame, plan, nb_warps);
    return ff_remap_cuda_launch(&e->device, e->plain, &shape, (void *[]){ frame, &tables });
}

/** Point the kernels to the engine's own memory. */
static void describe_memory(RemapCUDAFrame *frame, const CUDAEngine *e, const RemapPlan *plan)
{
    for (int i = 0; i < plan->nb_layers; i++)
        frame->layers[i].map = to_pointer(e->maps[i].data);
    frame->mix = to_pointer(e->mix.data);
    frame->meter = to_pointer(e->exposure.data);
    if (plan->is_deferred) {
        for (int i = 0; i < plan->nb_layers; i++)
            frame->layers[i].map = to_pointer(e->compiler.maps[i]);
        frame->mix = to_pointer(e->compiler.mix);
    }
    if (plan->may_shrink)
        lay_out_survey(frame, e->survey_data, plan);
}

static int queue_frame(CUDAEngine *e, const RemapPlan *plan, AVFrame *out, AVFrame *const *sources)
{
    RemapCUDAFrame frame = { 0 };
    const int nb_passes  = ff_remap_cuda_describe(&frame, plan, out, sources, e->device.logctx);
    int ret = nb_passes;

    describe_memory(&frame, e, plan);
    if (ret >= 0 && plan->is_separable)
        return resize(e, plan, &frame, nb_passes);
    if (ret >= 0 && plan->exposure.is_new)
        ret = start_meter(e, plan, &frame, sources);
    if (ret >= 0 && ff_remap_is_tinted(plan))
        ret = ff_remap_cuda_tint(&e->tinter, &e->device, &frame, plan, sources);
    if (ret >= 0 && plan->may_shrink && !e->is_surveyed)
        ret = survey(e, plan, &frame, nb_passes);
    if (ret >= 0)
        ret = render_plain(e, plan, &frame, nb_passes);
    if (ret >= 0 && plan->may_shrink)
        ret = average(e, plan, &frame, nb_passes);
    if (ret >= 0 && plan->exposure.is_matched)
        ret = meter(e, plan, sources, plan->exposure.rate);
    return ret;
}

/** @param originals the sources as they came, which have the flags */
static int queue_fields(CUDAEngine *e, const RemapPlan *plan, AVFrame *out, AVFrame *const *sources,
                        AVFrame *const *originals)
{
    RemapCUDAFields *f = &e->fields;
    int ret = ff_remap_cuda_match_frame(&e->device, &f->bottom, out, plan->output.pix_fmt);

    for (int field = 0; ret >= 0 && field < 2; field++) {
        AVFrame *pictures[REMAP_MAX_LAYERS];

        for (int i = 0; ret >= 0 && i < REMAP_MAX_LAYERS; i++) {
            pictures[i] = sources[i];
            if (!remap_is_interlaced(originals[i]))
                continue;
            ret = ff_remap_cuda_spread_field(f, &e->device, plan, i, sources[i],
                                             remap_source_field(originals[i], out, field));
            pictures[i] = f->spread[i];
        }
        if (ret >= 0)
            ret = queue_frame(e, plan, field ? f->bottom : out, pictures);
    }
    if (ret < 0)
        return ret;
    return ff_remap_cuda_copy_bottom_field(&e->device, out, f->bottom, plan->output.pix_fmt);
}

static int render_frames(CUDAEngine *e, const RemapPlan *plan, AVFrame *out, AVFrame *const *frames,
                         AVFrame *const *originals)
{
    const RemapCUDADevice *d = &e->device;
    int pushed, ret;

    for (int i = 0; i < REMAP_MAX_LAYERS; i++)
        if (frames[i] && !ff_remap_cuda_has_pool(d->hwctx, frames[i]->hw_frames_ctx, plan->stored))
            return REMAP_REFUSE(d->logctx, "The source on input %d must stay %s, on the same CUDA "
                                "context and stream.\n", i, av_get_pix_fmt_name(plan->stored));

    pushed = ff_cuda_enter(d->logctx, d->hwctx);
    if (pushed < 0)
        return pushed;
    if (remap_is_interlaced(out))
        ret = queue_fields(e, plan, out, frames, originals);
    else
        ret = queue_frame(e, plan, out, frames);
    return ff_cuda_leave(d->logctx, d->hwctx, pushed, ret);
}

static int render(void *priv, const RemapPlan *plan, AVFrame *out, AVFrame *const *sources)
{
    CUDAEngine *e = priv;
    AVFrame *frames[REMAP_MAX_LAYERS];
    int ret = 0;

    memcpy(frames, sources, sizeof(frames));
    ret = ff_remap_cuda_borrow_sources(&e->sources, frames);
    if (ret >= 0)
        ret = render_frames(e, plan, out, frames, sources);
    ff_remap_cuda_return_sources(&e->sources);
    return ret;
}

/* A frame of the source's pool would not do for the filters that follow, so this copies. */
static int bypass(void *priv, const RemapPlan *plan, AVFrame *out, const AVFrame *source)
{
    return av_hwframe_transfer_data(out, source, 0);
}

static av_cold void uninit(void *priv)
{
    CUDAEngine *e      = priv;
    RemapCUDADevice *d = &e->device;

    for (int i = 0; i < REMAP_MAX_LAYERS; i++)
        ff_cuda_upload_uninit(d->logctx, d->hwctx, &e->maps[i]);
    ff_cuda_upload_uninit(d->logctx, d->hwctx, &e->mix);
    ff_cuda_upload_uninit(d->logctx, d->hwctx, &e->exposure);
    ff_cuda_upload_uninit(d->logctx, d->hwctx, &e->compiler.view);
    av_freep(&e->compiler.packed);
    ff_remap_cuda_sources_uninit(&e->sources);
    ff_remap_cuda_fields_uninit(&e->fields, d);
    for (int i = 0; i < REMAP_MAX_LAYERS; i++)
        av_frame_free(&e->tinter.frames[i]);
    ff_remap_cuda_close(d);
}

const RemapEngine ff_remap_cuda_engine = {
    .priv_size   = sizeof(CUDAEngine),
    .can_compile = 1,
    .init        = init,
    .update      = update,
    .render      = render,
    .bypass      = bypass,
    .uninit      = uninit,
};
