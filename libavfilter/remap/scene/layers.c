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

#include <math.h>
#include <string.h>

#include "libavutil/mem.h"

#include "libavfilter/remap/compile/mesh.h"
#include "libavfilter/remap/compile/mix.h"
#include "probes.h"
#include "layers.h"
#include "libavfilter/remap/filter/metadata.h"
#include "scene.h"

int ff_remap_defers(const RemapContext *s, int is_changing)
{
    /* On the host it takes longer, but a map then needs far less memory. */
    return is_changing && s->make_tiles && ff_remap_map_max_size(&s->plan.layers->map) <= INT_MAX;
}

/** Lay out a layer's map, and make its mesh. */
static int fit_layer(RemapContext *s, int index)
{
    RemapLayer *layer      = &s->plan.layers[index];
    const RemapPlacedCamera *part  = &s->updater.parts[index];
    RemapGeometry geometry = s->updater.geometry;
    RemapViewfinder viewfinder;
    int ret;

    memcpy(geometry.src_size, part->size,   sizeof(part->size));
    memcpy(layer->origin,     part->origin, sizeof(part->origin));
    layer->outline    = part->outline;
    geometry.border   = part->border;
    geometry.overhang = REMAP_MIX_OVERHANG;
    ff_remap_aim_part(&viewfinder, s, index, &geometry);
    if (!index)
        ff_remap_note_viewfinder(s, &viewfinder);

    if ((ret = ff_remap_map_lay_out(&layer->map, s->canvas.size, &geometry)) < 0)
        return ret;
    return ff_remap_mesh_fit(&layer->mesh, &viewfinder, &layer->map, &s->updater.compiler.dsp.map);
}

/** Make the meshes, and the maps unless that is left to the engine. */
static int make_layers(AVFilterContext *ctx, int is_moving)
{
    RemapContext *s = ctx->priv;
    RemapPlan *plan = &s->plan;
    int shrinks     = 0, ret;

    plan->may_shrink = 0;
    for (int i = 0; i < plan->nb_layers; i++) {
        if ((ret = fit_layer(s, i)) < 0)
            return ret;
        if (plan->antialias && !plan->may_shrink)
            plan->may_shrink = ff_remap_mesh_may_shrink(&plan->layers[i].mesh);
    }
    plan->is_deferred = ff_remap_defers(s, is_moving);
    if (plan->is_deferred)
        return 0;

    for (RemapLayer *layer = plan->layers; layer < plan->layers + plan->nb_layers; layer++) {
        ret = ff_remap_compile(&s->updater.compiler, ctx, &layer->map, NULL, &layer->mesh);
        if (ret < 0)
            return ret;
        if (plan->may_shrink && !shrinks)
            shrinks = ff_remap_map_shrinks(&layer->map);
    }
    plan->may_shrink = shrinks;
    return 0;
}

static void find_feathers(float feathers[2], const RemapContext *s)
{
    const RemapGeometry *g = &s->updater.geometry;

    feathers[0] = feathers[1] = s->options.feather;
    /* Fading from the last sample of one face to the first of the next interpolates the two. */
    if (ff_remap_camera_abuts(s->rig.cameras)) {
        feathers[0] = !!g->bits;
        feathers[1] = !!g->bits << FFMAX(g->log2_chroma[0], g->log2_chroma[1]);
    }
}

/** Make the mix, and hand it to the engine with the layers. */
static int make_mix(AVFilterContext *ctx)
{
    RemapContext *s = ctx->priv;
    RemapPlan *plan = &s->plan;
    int ret;

    find_feathers(plan->mix.feathers, s);
    ff_remap_mix_lay_out(plan);
    if (plan->is_deferred) {
        for (int i = 0; i < plan->nb_layers; i++)
            plan->mix.in_source |= plan->present >> i & 1 && plan->layers[i].mesh.in_source;
        return s->make_tiles(ctx, NULL);
    }
    if ((ret = ff_remap_compile_mix(plan)) < 0)
        return ret;
    return s->map_changed ? s->map_changed(ctx) : 0;
}

static int make_meter(AVFilterContext *ctx)
{
    RemapContext *s         = ctx->priv;
    RemapExposure *exposure = &s->plan.exposure;
    int ret;

    if (!exposure->meter && !(exposure->meter = av_mallocz(sizeof(*exposure->meter))))
        return AVERROR(ENOMEM);
    if ((ret = ff_remap_find_probes(exposure->meter, &s->rig, s->updater.parts)) < 0)
        return ret;
    if (!ret)
        av_log(ctx, AV_LOG_WARNING, "No two cameras overlap, so match_exposure has no effect.\n");

    exposure->nb_pairs = ret;
    exposure->is_new   = 1;
    for (int i = 0; i < s->plan.nb_layers; i++)
        exposure->meter->bases[i] = exposure->meter->gains[i] = s->plan.layers[i].gain;
    return 0;
}

int ff_remap_update_layers(AVFilterContext *ctx, AVFrame *const *inputs, int is_resized,
                           int is_changed, int is_moving)
{
    RemapContext *s = ctx->priv;
    RemapPlan *plan = &s->plan;
    const double elapsed = s->last_pts == AV_NOPTS_VALUE ? 0 : ((double)s->fs.pts - s->last_pts) * av_q2d(s->fs.time_base);
    int present = 0, ret;

    plan->exposure.rate = s->options.match_time ? -expm1(-elapsed * AV_TIME_BASE / s->options.match_time) : 1;
    plan->exposure.rate = av_clipf(plan->exposure.rate, 0, 1);
    if (s->options.match_exposure && is_resized && (ret = make_meter(ctx)) < 0)
        return ret;

    for (int i = 0; i < plan->nb_layers; i++)
        present |= !!inputs[plan->layers[i].input] << i;
    if (!is_resized && !is_changed && present == plan->present)
        return 0;

    plan->present = present;
    if ((is_resized || is_changed) && (ret = make_layers(ctx, is_moving)) < 0)
        return ret;
    if ((ret = make_mix(ctx)) < 0)
        return ret;
    return 1;
}
