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

#include <string.h>

#include "libavutil/imgutils.h"
#include "libavutil/mem.h"

#include "color.h"
#include "scene.h"

static av_cold void choose_method(RemapScene *scene)
{
    const RemapSceneParams *params = &scene->params;
    RemapPlan *plan  = &scene->plan;
    RemapGeometry *g = &scene->geometry;

    plan->method    = scene->job->interp;
    plan->antialias = scene->job->antialias;
    /* At whole pixels all methods give the same, and nearest is the fastest. */
    if (params->has_integer_maps && !memcmp(plan->size, params->map_size, sizeof(plan->size)) &&
        !remap_has_chroma_grid(g) && !plan->antialias)
        plan->method = REMAP_INTERP_NEAR;

    g->bits   = plan->method == REMAP_INTERP_NEAR ? 0 : REMAP_FRAC_BITS;
    g->margin = plan->method == REMAP_INTERP_LANCZOS ? 3 : plan->method == REMAP_INTERP_CUBIC;
    g->border = scene->job->border;
}

/** A picture that keeps its size is left to a map, unless its chroma is enlarged. */
static av_cold void choose_separable(RemapScene *scene)
{
    const RemapJob *job  = scene->job;
    RemapPlan *plan      = &scene->plan;
    const int is_resized = memcmp(plan->size, scene->params.sources->size, sizeof(plan->size)) ||
                           plan->format.planes[1].grid > plan->output.planes[1].grid;

    plan->is_separable = job->type == REMAP_JOB_RESIZE && job->antialias && !job->grid[0] &&
                         job->border <= REMAP_BORDER_CLAMP && is_resized;
    if (plan->is_separable)
        plan->antialias = 0;
}

av_cold int ff_remap_scene_init(RemapScene *scene, const RemapJob *job,
                                const RemapSceneParams *params)
{
    RemapPlan *plan = &scene->plan;
    int ret = 0;

    scene->job              = job;
    scene->framing          = job->framing;
    scene->params           = *params;
    scene->compiler.threads = params->threads;
    ff_remap_map_dsp_init(&scene->dsp);
    if (job->is_transposed) {
        RemapSourceShape *shape = scene->params.sources;

        FFSWAP(int, shape->size[0], shape->size[1]);
        shape->pixel_aspect = 1 / shape->pixel_aspect;
    }

    for (int c = 0; c < 2; c++)
        plan->size[c] = job->size[c] ? job->size[c] : params->map_size[c];
    plan->cells[0]     = plan->cells[1] = 1;
    plan->nb_layers    = 1;
    plan->present      = 1;
    plan->layers->gain = 1;
    plan->deferrable   = params->has_hw_maps ? REMAP_DEFER_MAPS : REMAP_DEFER_NOTHING;

    ff_remap_init_color(scene);
    if (plan->is_converted)
        ret = ff_remap_init_conversion(scene);
    plan->log2_chroma_h = remap_out_log2(&scene->geometry, 1);
    if (ret >= 0 && job->type != REMAP_JOB_MAPS)
        ret = ff_remap_init_cameras(scene);
    if (ret < 0)
        return ret;

    choose_method(scene);
    choose_separable(scene);
    ff_remap_set_aspect(scene);
    return av_image_check_size(plan->size[0], plan->size[1], 0, params->logctx);
}

/** @return enum RemapChange, or an error */
static int find_changes(RemapScene *scene, const RemapFrames *frames)
{
    const RemapJob *job = scene->job;
    const int siting    = ff_remap_find_siting(&scene->plan, frames->clock);
    const int has_limit = job->map_kind != REMAP_KIND_PIXEL || !scene->params.has_integer_maps;
    const int across    = job->is_transposed;
    int changes         = scene->is_current ? 0 : REMAP_NEW_SIZE;

    for (int i = 0; i < job->nb_sources; i++) {
        const AVFrame *frame    = frames->sources[i];
        RemapSourceShape *shape = &scene->params.sources[i];
        int *size               = shape->size;

        if (frame && (frame->width != size[across] || frame->height != size[!across])) {
            const AVRational aspect = frame->sample_aspect_ratio;

            size[across]  = frame->width;
            size[!across] = frame->height;
            changes      |= REMAP_NEW_SIZE;
            if (aspect.num > 0 && aspect.den > 0)
                shape->pixel_aspect = av_q2d(across ? av_inv_q(aspect) : aspect);
        }
        shape->is_known |= !!frame;
        if (has_limit && FFMAX(size[0], size[1]) > REMAP_MAX_SIZE)
            return REMAP_REFUSE(scene->params.logctx, "A source of over %d pixels in one direction "
                                "only works with gray16 maps of coordinates.\n", REMAP_MAX_SIZE);
    }
    if (siting != scene->geometry.chroma_location)
        changes |= REMAP_NEW_SITING;
    scene->geometry.chroma_location = siting;
    return changes;
}

static int update_plan(RemapScene *scene, const RemapFrames *frames)
{
    const int changes = find_changes(scene, frames);

    if (changes < 0)
        return changes;
    if (scene->job->type != REMAP_JOB_MAPS)
        return ff_remap_update_cameras(scene, frames, changes);
    return ff_remap_update_maps(scene, frames, changes);
}

int ff_remap_scene_update(RemapScene *scene, const RemapFrames *frames)
{
    const int ret = update_plan(scene, frames);

    scene->is_current = ret >= 0;
    if (ret == AVERROR(ERANGE))
        av_log(scene->params.logctx, AV_LOG_ERROR,
               "The compiled map would take over 2 GiB. Make it smaller or smoother.\n");
    return ret;
}

av_cold void ff_remap_scene_uninit(RemapScene *scene)
{
    av_frame_free(&scene->maps[0]);
    av_frame_free(&scene->maps[1]);
    ff_remap_compiler_uninit(&scene->compiler);
    ff_remap_plan_uninit(&scene->plan);
}
