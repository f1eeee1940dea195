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
 * Keep the plan up to date with maps that the user supplies.
 */

#include <string.h>

#include "libavutil/imgutils.h"
#include "libavutil/pixdesc.h"

#include "scene.h"

static int same_buffers(const AVFrame *a, const AVFrame *b)
{
    return !memcmp(a->data,     b->data,     sizeof(a->data)) &&
           !memcmp(a->linesize, b->linesize, sizeof(a->linesize));
}

static int same_content(const AVFrame *a, const AVFrame *b)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(a->format);
    const int is_rgb = desc->flags & AV_PIX_FMT_FLAG_RGB;
    /* Of a YUV map, only the luma is read. */
    const int nb_planes = is_rgb ? av_pix_fmt_count_planes(a->format) : 1;

    /* An application may well wrap memory that it writes again as a new frame. */
    if (desc->flags & AV_PIX_FMT_FLAG_HWACCEL)
        return same_buffers(a, b) && a->pts == b->pts;
    /* Holding a reference keeps a buffer from being rewritten. */
    if (same_buffers(a, b))
        return 1;

    for (int p = 0; p < nb_planes; p++) {
        const int bytes = av_image_get_linesize(a->format, a->width, p);

        for (ptrdiff_t y = 0; y < a->height; y++)
            if (memcmp(a->data[p] + y * a->linesize[p], b->data[p] + y * b->linesize[p], bytes))
                return 0;
    }
    return 1;
}

/** @return 1 if the frame differs from the one that was kept, 0 if not, or an error */
static int keep_map(RemapScene *scene, int index, const AVFrame *frame)
{
    AVFrame **kept   = &scene->maps[index];
    const int is_new = !*kept || !same_content(frame, *kept);

    if (*kept && is_new)
        scene->changed_maps |= 1 << index;
    if (*kept && same_buffers(frame, *kept)) {
        (*kept)->pts = frame->pts;
        return is_new;
    }
    av_frame_free(kept);
    *kept = av_frame_clone(frame);
    return *kept ? is_new : AVERROR(ENOMEM);
}

RemapMapper ff_remap_describe_maps(const RemapScene *scene)
{
    const int *size = scene->plan.size, *src_size = scene->params.sources->size;

    return (RemapMapper){
        .get_row     = ff_remap_read_maps,
        .size        = { size[0], size[1] },
        .src_size    = { src_size[0], src_size[1] },
        .kind        = scene->job->map_kind,
        .frames      = { scene->maps[0], scene->maps[scene->job->nb_maps - 1] },
        .is_changing = !!scene->changed_maps,
    };
}

static int fit_tiles(const void *opaque, RemapMap *band, int y)
{
    const RemapScene *scene  = opaque;
    const RemapMapper mapper = ff_remap_describe_maps(scene);

    return ff_remap_map_fit(band, &mapper, 0, y, &scene->dsp);
}

static int compile(RemapScene *scene)
{
    RemapPlan *plan = &scene->plan;
    int ret;

    for (int i = 0; scene->job->nb_maps == 2 && i < 2; i++)
        if (!ff_remap_mapper_is_gray(scene->maps[i]))
            return REMAP_REFUSE(scene->params.logctx, "The %cmap input is %s, and its three "
                                "channels differ. Put extractplanes before it to pick one, or give "
                                "an ST map as the only one, with map=st.\n", "xy"[i],
                                av_get_pix_fmt_name(scene->maps[i]->format));

    ret = ff_remap_compile(&scene->compiler, &plan->layers->map, fit_tiles, scene);
    if (ret < 0)
        return ret;
    plan->may_shrink = plan->antialias && ff_remap_map_shrinks(&plan->layers->map);
    return 0;
}

static int defer(RemapScene *scene)
{
    const RemapMapper mapper = ff_remap_describe_maps(scene);
    RemapPlan *plan          = &scene->plan;

    plan->is_deferred           = 1;
    plan->may_shrink            = plan->antialias;
    plan->layers->map.in_source = 1;
    plan->given.kind            = mapper.kind;
    for (int c = 0; c < 2; c++) {
        plan->given.formats[c]  = scene->params.map_formats[c];
        plan->given.channels[c] = ff_remap_mapper_channel(&mapper, c);
        plan->given.pools[c]    = mapper.frames[c]->hw_frames_ctx;
    }
    return remap_can_defer(scene) ? 0 : AVERROR(ERANGE);
}

int ff_remap_update_maps(RemapScene *scene, const RemapFrames *frames, int changes)
{
    RemapGeometry *g = &scene->geometry;
    int is_new = 0, ret;

    for (int i = 0; i < scene->job->nb_maps; i++) {
        ret = keep_map(scene, i, frames->maps[i]);
        if (ret < 0)
            return ret;
        is_new |= ret;
    }
    if (!is_new && !changes)
        return 0;

    memcpy(g->src_size, scene->params.sources->size, sizeof(g->src_size));
    ret = ff_remap_map_lay_out(&scene->plan.layers->map, scene->plan.size, g);
    if (ret >= 0)
        ret = scene->params.has_hw_maps ? defer(scene) : compile(scene);
    return ret < 0 ? ret : 1;
}
