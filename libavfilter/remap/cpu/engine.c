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
 * Render a plan on the CPU. Each thread takes a slice of the rows of tiles.
 */

#include "libavutil/common.h"
#include "libavutil/mem.h"

#include "libavfilter/remap/plan/engine.h"

#include "blend.h"
#include "fields.h"
#include "gains.h"
#include "packed.h"
#include "render.h"
#include "resize.h"
#include "tint.h"

typedef struct CPUEngine {
    RemapThreads threads;
    int nb_jobs;
    RemapDSPContext dsp;
    RemapColorDSPContext color_dsp;
    RemapScratch *scratch;              ///< one for each job, if tiles may be averaged
    RemapConverter *converters;         ///< likewise, if the output is converted
    RemapResizer *resizer;              ///< if the plan is separable
    RemapMiniatures miniatures[REMAP_MAX_LAYERS][2];
    int has_miniatures;                 ///< the plan reads any
    RemapGains gains;
    RemapTints tints;
    AVFrame *planar[REMAP_MAX_LAYERS];  ///< each source in planes, if they are packed
    AVFrame *spread[REMAP_MAX_LAYERS];  ///< one field of each, if they are interlaced
    AVFrame *bottom;                    ///< the output for the bottom field

    RemapCPUFrame frame;                ///< that is being rendered
} CPUEngine;

static av_cold int init(void *priv, const RemapPlan *plan, const RemapEngineParams *params)
{
    CPUEngine *e = priv;

    e->threads = params->threads;
    e->nb_jobs = FFMIN((plan->size[1] - 1) / REMAP_TILE_H + 1, e->threads.count);
    ff_remap_dsp_init(&e->dsp);
    ff_remap_color_dsp_init(&e->color_dsp);

    if (plan->antialias) {
        e->scratch = av_malloc_array(e->nb_jobs, sizeof(*e->scratch));
        if (!e->scratch)
            return AVERROR(ENOMEM);
    }
    if (plan->is_converted) {
        e->converters = av_calloc(e->nb_jobs, sizeof(*e->converters));
        if (!e->converters)
            return AVERROR(ENOMEM);
    }
    return 0;
}

static int update(void *priv, const RemapPlan *plan)
{
    CPUEngine *e  = priv;
    const int ret = ff_remap_plan_miniatures(e->miniatures, plan);

    if (ret < 0)
        return ret;
    e->has_miniatures = ret;
    if (plan->is_separable)
        return ff_remap_resizer_init(&e->resizer, plan, e->nb_jobs);
    /* The maps are read where the plan has them. */
    return 0;
}

/** @param frame has one cell */
static void render_cell_slice(CPUEngine *e, RemapCPUFrame frame, int jobnr, int nb_jobs)
{
    frame.scratch = e->scratch ? &e->scratch[jobnr] : NULL;
    if (frame.plan->is_separable) {
        frame.converter = e->converters ? &e->converters[jobnr] : NULL;
        ff_remap_resize_slice(e->resizer, &frame, jobnr, nb_jobs);
        return;
    }
    if (frame.plan->is_converted) {
        frame.converter = &e->converters[jobnr];
        ff_remap_convert_slice(&frame, jobnr, nb_jobs);
        return;
    }
    if (frame.plan->is_mixed) {
        ff_remap_blend_slice(&frame, jobnr, nb_jobs);
        return;
    }
    ff_remap_slice(&frame, jobnr, nb_jobs);
}

/** Point a frame's planes at one cell of the output. */
static void find_cell(AVFrame *part, const AVFrame *out, const RemapPlan *plan, int cell)
{
    const RemapFormat *f = &plan->output;

    for (int p = 0; p < f->nb_planes; p++) {
        const RemapGrid grid = ff_remap_cell_grid(plan, f->planes[p].grid, cell);
        const ptrdiff_t x    = cell % plan->cells[0] * grid.w, y = cell / plan->cells[0] * grid.h;

        part->data[p]     = out->data[p] + y * out->linesize[p] +
                            x * f->planes[p].nb_samples * f->sample_size;
        part->linesize[p] = out->linesize[p];
    }
}

static void render_slice(void *priv, int jobnr, int nb_jobs)
{
    CPUEngine *e = priv;

    for (int cell = 0; cell < remap_count_cells(e->frame.plan); cell++) {
        RemapCPUFrame frame = e->frame;
        AVFrame out         = { 0 };
        RemapPlan plan;

        ff_remap_cell_plan(&plan, frame.plan, cell);
        find_cell(&out, frame.out, frame.plan, cell);
        frame.plan = &plan;
        frame.out  = &out;
        render_cell_slice(e, frame, jobnr, nb_jobs);
    }
}

static void reduce_slice(void *priv, int jobnr, int nb_jobs)
{
    const CPUEngine *e    = priv;
    const RemapPlan *plan = e->frame.plan;
    RemapPlaneGroup g;

    for (const RemapLayer *layer = plan->layers; layer < plan->layers + plan->nb_layers; layer++) {
        if (!e->frame.inputs[layer->input])
            continue;
        for (int group = 0; group <= plan->format.planes[1].grid; group++) {
            ff_remap_init_group(&g, &e->frame, layer, group, group);
            ff_remap_make_miniatures(&g, jobnr, nb_jobs);
        }
    }
}

static int render_picture(CPUEngine *e, const RemapPlan *plan, AVFrame *out,
                          AVFrame *const *sources)
{
    ff_remap_update_gains(&e->gains, plan, sources);

    e->frame = (RemapCPUFrame){
        .plan       = plan,
        .dsp        = &e->dsp,
        .out        = out,
        .inputs     = sources,
        .miniatures = e->miniatures,
        .color_dsp  = &e->color_dsp,
        .match      = &e->gains.now,
    };
    if (ff_remap_is_tinted(plan)) {
        const int ret = ff_remap_tint(&e->tints, plan, sources, &e->gains.now, &e->threads);

        if (ret < 0)
            return ret;
        e->frame.tinted = e->tints.frames;
    }
    if (e->has_miniatures)
        e->threads.run(e->threads.opaque, reduce_slice, e, e->nb_jobs);
    e->threads.run(e->threads.opaque, render_slice, e, e->nb_jobs);
    return 0;
}

/** @param originals the sources as they came, which have the flags */
static int render_fields(CPUEngine *e, const RemapPlan *plan, AVFrame *out,
                         AVFrame *const *sources, AVFrame *const *originals)
{
    int ret = ff_remap_match_frame(&e->bottom, out);

    for (int i = 0; ret >= 0 && i < REMAP_MAX_LAYERS; i++)
        if (remap_is_interlaced(originals[i]))
            ret = ff_remap_match_frame(&e->spread[i], sources[i]);
    if (ret < 0)
        return ret;

    for (int field = 0; field < 2; field++) {
        AVFrame *pictures[REMAP_MAX_LAYERS];

        for (int i = 0; i < REMAP_MAX_LAYERS; i++) {
            pictures[i] = sources[i];
            if (!remap_is_interlaced(originals[i]))
                continue;
            pictures[i] = e->spread[i];
            ff_remap_spread_field(pictures[i], sources[i],
                                  remap_source_field(originals[i], out, field), plan, &e->threads);
        }
        ret = render_picture(e, plan, field ? e->bottom : out, pictures);
        if (ret < 0)
            return ret;
    }
    ff_remap_copy_bottom_field(out, e->bottom);
    return 0;
}

static int render(void *priv, const RemapPlan *plan, AVFrame *out, AVFrame *const *sources)
{
    AVFrame *const *originals = sources;
    CPUEngine *e = priv;

    if (remap_is_packed(plan)) {
        const int ret = ff_remap_split_sources(e->planar, sources, &e->threads);

        if (ret < 0)
            return ret;
        sources = e->planar;
    }
    if (remap_is_interlaced(out))
        return render_fields(e, plan, out, sources, originals);
    return render_picture(e, plan, out, sources);
}

static int bypass(void *priv, const RemapPlan *plan, AVFrame *out, const AVFrame *source)
{
    if (remap_is_packed(plan)) {
        ff_remap_split(out, source, &((CPUEngine *)priv)->threads);
        return 0;
    }
    return av_frame_replace(out, source);
}

static av_cold void uninit(void *priv)
{
    CPUEngine *e = priv;

    av_freep(&e->scratch);
    av_freep(&e->converters);
    ff_remap_resizer_free(&e->resizer);
    for (int i = 0; i < 2 * REMAP_MAX_LAYERS; i++)
        ff_remap_miniatures_uninit(&e->miniatures[i / 2][i % 2]);
    for (int i = 0; i < REMAP_MAX_LAYERS; i++)
        av_frame_free(&e->planar[i]);
    for (int i = 0; i < REMAP_MAX_LAYERS; i++)
        av_frame_free(&e->spread[i]);
    av_frame_free(&e->bottom);
    ff_remap_tints_uninit(&e->tints);
}

const RemapEngine ff_remap_cpu_engine = {
    .priv_size = sizeof(CPUEngine),
    .init      = init,
    .update    = update,
    .render    = render,
    .bypass    = bypass,
    .uninit    = uninit,
};
