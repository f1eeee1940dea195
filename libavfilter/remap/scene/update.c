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
#include "libavutil/pixdesc.h"

#include "libavfilter/filters.h"

#include "libavfilter/remap/filter/color.h"
#include "libavfilter/remap/compile/mesh.h"
#include "libavfilter/remap/filter/format.h"
#include "framing.h"
#include "layers.h"
#include "libavfilter/remap/filter/metadata.h"
#include "scene.h"
#include "update.h"
#include "libavfilter/remap/filter/warn.h"

static int same_buffers(const AVFrame *a, const AVFrame *b)
{
    return !memcmp(a->data, b->data, sizeof(a->data)) && !memcmp(a->linesize, b->linesize, sizeof(a->linesize));
}

static int same_content(const AVFrame *a, const AVFrame *b)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(a->format);

    /* An application may well wrap memory that it writes again as a new frame. */
    if (desc->flags & AV_PIX_FMT_FLAG_HWACCEL)
        return same_buffers(a, b) && a->pts == b->pts;
    /* Holding a reference keeps a buffer from being rewritten. */
    if (same_buffers(a, b))
        return 1;
    /* Of a YUV map, only the luma is read. */
    for (int p = 0; p < (desc->flags & AV_PIX_FMT_FLAG_RGB ? av_pix_fmt_count_planes(a->format) : 1); p++) {
        const int bytes = av_image_get_linesize(a->format, a->width, p);

        for (ptrdiff_t y = 0; y < a->height; y++)
            if (memcmp(a->data[p] + y * a->linesize[p], b->data[p] + y * b->linesize[p], bytes))
                return 0;
    }
    return 1;
}

int ff_remap_has_integer_maps(const AVFilterContext *ctx)
{
    const RemapContext *s = ctx->priv;

    for (int i = 1; i <= s->nb_maps; i++) {
        const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(ff_remap_map_format(ctx->inputs[i]));

        if (desc->flags & AV_PIX_FMT_FLAG_FLOAT || desc->comp[0].depth > 16)
            return 0;
    }
    return s->nb_maps == 2;
}

static int make_map(AVFilterContext *ctx, const RemapMapper *mapper, int is_moving)
{
    RemapContext *s = ctx->priv;
    RemapPlan *plan = &s->plan;
    RemapMesh *mesh = &plan->layers->mesh;
    int ret = ff_remap_map_lay_out(&plan->layers->map, mapper->size, &s->updater.geometry);

    if (ret >= 0 && mapper->opaque)
        ret = ff_remap_mesh_fit(mesh, mapper->opaque, &plan->layers->map, &s->updater.compiler.dsp.map);
    if (ret < 0)
        return ret;

    plan->may_shrink  = plan->antialias && (!mapper->opaque || ff_remap_mesh_may_shrink(mesh));
    plan->is_deferred = ff_remap_defers(s, is_moving || s->has_hw_maps);
    if (plan->is_deferred) {
        plan->layers->map.in_source = s->has_hw_maps || mesh->in_source;
        return s->make_tiles(ctx, mapper);
    }
    if (s->has_hw_maps)
        return AVERROR(ERANGE);
    ret = ff_remap_compile(&s->updater.compiler, ctx, &plan->layers->map, mapper, mesh);
    if (ret < 0)
        return ret;
    plan->may_shrink = plan->may_shrink && ff_remap_map_shrinks(&plan->layers->map);
    return s->map_changed ? s->map_changed(ctx) : 0;
}

/** @return as ff_remap_viewfinder_init(), or an error */
static int compile(AVFilterContext *ctx, AVFrame *const *frames, int is_moving)
{
    RemapContext *s  = ctx->priv;
    RemapGeometry *g = &s->updater.geometry;
    RemapViewfinder viewfinder;
    RemapMapper mapper = {
        .get_row  = s->nb_maps ? ff_remap_read_maps : ff_remap_project_row,
        .size     = { ctx->outputs[0]->w, ctx->outputs[0]->h },
        .src_size = { s->updater.sizes[0][0], s->updater.sizes[0][1] },
        .kind     = s->options.kind,
        .frames   = { frames[0], frames[s->nb_maps > 1] },
        .is_changing = !!s->updater.map_frames[0],
    };
    int ret, framed = 1;

    for (int i = 0; s->nb_maps == 2 && !s->has_hw_maps && i < 2; i++) {
        if (!ff_remap_mapper_is_gray(frames[i])) {
            av_log(ctx, AV_LOG_ERROR, "The %s input is %s, and its three channels differ. Put extractplanes "
                   "before it to pick one, or give an ST map as the only one, with map=st.\n",
                   ctx->input_pads[i + 1].name, av_get_pix_fmt_name(frames[i]->format));
            return AVERROR(EINVAL);
        }
    }

    memcpy(g->src_size, mapper.src_size, sizeof(g->src_size));
    if (!s->nb_maps) {
        g->border         = s->options.inverse ? s->options.border : s->updater.parts->border;
        framed            = ff_remap_aim_part(&viewfinder, s, 0, g);
        mapper.opaque     = &viewfinder;
        ff_remap_note_viewfinder(s, &viewfinder);
    }

    ret = make_map(ctx, &mapper, is_moving);
    return ret < 0 ? ret : framed;
}

/** @return 1 if the frames of the maps differ from those that have been compiled, 0 if not, or an error */
static int get_maps(AVFilterContext *ctx, AVFrame *frames[2])
{
    RemapContext *s = ctx->priv;
    int changed = 0, ret;

    for (int i = 0; i < s->nb_maps; i++) {
        AVFilterLink *link = ctx->inputs[i + 1];
        const int w = ff_remap_link_size(link, 0), h = ff_remap_link_size(link, 1);

        ret = ff_framesync_get_frame(&s->fs, i + 1, &frames[i], 0);
        if (ret < 0)
            return ret;
        if (!frames[i]) {
            av_log(ctx, AV_LOG_ERROR, "The %s input ended without a frame.\n", link->dstpad->name);
            return AVERROR(EINVAL);
        }
        if (s->has_hw_maps && (ret = ff_remap_apply_cropping(ctx, frames[i], ff_remap_map_format(link))) < 0)
            return ret;
        if (frames[i]->width != w || frames[i]->height != h || frames[i]->format != link->format) {
            av_log(ctx, AV_LOG_ERROR, "The %s input must stay %dx%d %s.\n", link->dstpad->name,
                   w, h, av_get_pix_fmt_name(link->format));
            return AVERROR(EINVAL);
        }
        if (!s->updater.map_frames[i]) {
            changed = 1;
        } else if (!same_content(frames[i], s->updater.map_frames[i])) {
            changed = 1;
            ff_remap_warn_of_sequence(ctx, link);
        }
    }
    return changed;
}

static int keep_maps(RemapContext *s, AVFrame *const frames[2])
{
    for (int i = 0; i < s->nb_maps; i++) {
        if (s->updater.map_frames[i] && same_buffers(frames[i], s->updater.map_frames[i])) {
            s->updater.map_frames[i]->pts = frames[i]->pts;
            continue;
        }
        av_frame_free(&s->updater.map_frames[i]);
        if (!(s->updater.map_frames[i] = av_frame_clone(frames[i])))
            return AVERROR(ENOMEM);
    }
    return 0;
}

/** @return 1 if the cameras have been placed anew, 0 if the sizes are as they were, or an error */
static int update_sizes(AVFilterContext *ctx, AVFrame *const *inputs)
{
    RemapContext *s = ctx->priv;
    int changed     = !s->updater.is_compiled, ret;

    for (int i = 0; i < s->rig.nb_inputs; i++) {
        int *size = s->updater.sizes[i];

        if (inputs[i] && (inputs[i]->width != size[0] || inputs[i]->height != size[1])) {
            ff_remap_warn_of_new_size(ctx, i, inputs[i]);
            size[0] = inputs[i]->width;
            size[1] = inputs[i]->height;
            changed = 1;
        }
        if (FFMAX(size[0], size[1]) > REMAP_MAX_SIZE &&
            !(s->options.kind == REMAP_KIND_PIXEL && ff_remap_has_integer_maps(ctx))) {
            av_log(ctx, AV_LOG_ERROR, "A source of over %d pixels in one direction only works with "
                   "gray16 maps of coordinates.\n", REMAP_MAX_SIZE);
            return AVERROR(EINVAL);
        }
    }
    if (changed && ((ret = ff_remap_place_cameras(ctx)) < 0 || (s->options.inverse && (ret = ff_remap_frame_output(ctx)) < 0)))
        return ret;
    return changed;
}

int ff_remap_update_plan(AVFilterContext *ctx, AVFrame *const *inputs, const AVFrame *clock)
{
    RemapContext *s    = ctx->priv;
    RemapUpdater *u    = &s->updater;
    const double time  = s->fs.pts * av_q2d(s->fs.time_base);
    const int is_first = !s->plan.layers->map.data, is_steered = ff_remap_is_steered(&s->options);
    AVFrame *frames[2] = { NULL };
    RemapView view;
    int is_turned, is_moving, is_resized, is_changed, framed = 1;
    int ret = ff_remap_steer(&view, &s->steering, &s->options, time, ff_filter_link(ctx->outputs[0])->frame_count_in, ctx);

    if (ret < 0 || (is_changed = ret = get_maps(ctx, frames)) < 0)
        return ret;
    ff_remap_warn_of_time(ctx, time);

    is_resized     = update_sizes(ctx, inputs);
    u->is_compiled = 0;
    if (is_resized < 0)
        return is_resized;
    is_turned  = memcmp(&view, &u->view, sizeof(view));
    is_moving  = is_steered || (is_turned && !is_first);
    is_changed = is_changed || is_turned || u->geometry.chroma_location != ff_remap_find_siting(s, clock);
    u->view                     = view;
    u->geometry.chroma_location = ff_remap_find_siting(s, clock);

    if (s->plan.is_mixed)
        is_changed = ret = ff_remap_update_layers(ctx, inputs, is_resized, is_changed, is_moving);
    else if ((is_changed |= is_resized))
        framed = ret = compile(ctx, frames, is_moving);
    if (ret == AVERROR(ERANGE))
        av_log(ctx, AV_LOG_ERROR, "The compiled map would take over 2 GiB. Make it smaller or smoother.\n");
    if (ret < 0)
        return ret;

    u->is_compiled = 1;
    if (is_changed) {
        ff_remap_log_plan(ctx, is_first || !is_steered ? AV_LOG_VERBOSE : AV_LOG_DEBUG, &s->plan);
        ff_remap_warn_of_map(ctx, framed);
    }
    return keep_maps(s, frames);
}
