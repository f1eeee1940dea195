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

#include "libavfilter/filters.h"
#include "libavfilter/formats.h"

#include "filter.h"
#include "target.h"

av_cold int ff_remap_add_target(AVFilterContext *ctx)
{
    AVFilterPad pad = { .name = "target", .type = AVMEDIA_TYPE_VIDEO };

    return ff_append_inpad(ctx, &pad);
}

int ff_remap_query_target(const AVFilterContext *ctx, AVFilterFormatsConfig **cfg_in,
                          AVFilterFormats *formats)
{
    const RemapContext *s      = ctx->priv;
    AVFilterFormatsConfig *cfg = cfg_in[ctx->nb_inputs - 1];
    int ret = ff_formats_ref(formats, &cfg->formats);

    /* A target's colors are overwritten, and so need not be the source's. */
    if (ret >= 0 && s->job.out_format != AV_PIX_FMT_NONE)
        ret = ff_formats_ref(ff_all_color_spaces(), &cfg->color_spaces);
    if (ret >= 0 && s->job.out_format != AV_PIX_FMT_NONE)
        ret = ff_formats_ref(ff_all_color_ranges(), &cfg->color_ranges);
    return ret;
}

/** Whether a source has a frame that is yet to be used. */
static int has_queued_source(AVFilterContext *ctx)
{
    const RemapContext *s = ctx->priv;

    for (int i = 0; i < s->job.nb_sources; i++)
        if (ff_inlink_queued_frames(ctx->inputs[i]) || s->inputs.fs.in[i].frame_next)
            return 1;
    return 0;
}

/* Targets are taken in order, one for each output frame, whatever their timestamps. */
int ff_remap_lacks_target(AVFilterContext *ctx)
{
    AVFilterLink *link = remap_target_link(ctx);

    if (ff_outlink_get_status(ctx->outputs[0]))
        return 1;
    if (ff_inlink_queued_frames(link))
        return 0;
    /* Only a source frame has to wait for a target. The end does not. */
    return ff_outlink_get_status(link) || has_queued_source(ctx);
}

int ff_remap_await_target(AVFilterContext *ctx)
{
    AVFilterLink *link = remap_target_link(ctx), *outlink = ctx->outputs[0];

    FF_FILTER_FORWARD_STATUS_BACK_ALL(outlink, ctx);
    FF_FILTER_FORWARD_STATUS(link, outlink);
    FF_FILTER_FORWARD_WANTED(outlink, link);
    return FFERROR_NOT_READY;
}

int ff_remap_take_target(AVFilterContext *ctx, AVFrame **out)
{
    const int ret = ff_inlink_consume_frame(remap_target_link(ctx), out);

    if (ret <= 0)
        return ret < 0 ? ret : AVERROR_BUG;
    if (!av_frame_is_writable(*out))
        return REMAP_REFUSE(ctx, "The target is not writable. Keep no other reference to it, and "
                            "if it is mapped, map it for writing only.\n");
    return 0;
}
