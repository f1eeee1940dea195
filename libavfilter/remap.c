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

#include "libavutil/colorspace.h"
#include "libavutil/imgutils.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#include "filters.h"
#include "formats.h"
#include "remap.h"
#include "video.h"

int ff_remap_query_formats(AVFilterFormatsConfig **cfg_in, AVFilterFormatsConfig **cfg_out,
                           const enum AVPixelFormat *pix_fmts)
{
    static const enum AVPixelFormat map_fmts[] = {
        AV_PIX_FMT_GRAY16, AV_PIX_FMT_GRAYF32, AV_PIX_FMT_NONE
    };
    AVFilterFormats *formats = ff_make_pixel_format_list(pix_fmts);
    int ret;

    if ((ret = ff_formats_ref(formats, &cfg_in[0]->formats))  < 0 ||
        (ret = ff_formats_ref(formats, &cfg_out[0]->formats)) < 0)
        return ret;

    /* A list each: converting one map to the other's format would scale it. */
    for (int i = 1; ret >= 0 && i <= 2; i++)
        ret = ff_formats_ref(ff_make_pixel_format_list(map_fmts), &cfg_in[i]->formats);
    return ret;
}

static void describe_planes(RemapContext *s, enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);
    const int r = s->fill_rgba[0], g = s->fill_rgba[1], b = s->fill_rgba[2];
    const int is_rgb = desc->flags & AV_PIX_FMT_FLAG_RGB;
    const int color[4] = {
        is_rgb ? r : RGB_TO_Y_BT709(r, g, b),
        is_rgb ? g : RGB_TO_U_BT709(r, g, b, 0),
        is_rgb ? b : RGB_TO_V_BT709(r, g, b, 0),
        s->fill_rgba[3],
    };

    s->nb_planes   = av_pix_fmt_count_planes(format);
    s->sample_size = desc->comp[0].depth > 8 ? 2 : 1;
    s->shift       = desc->comp[0].shift;
    memset(s->planes, 0, sizeof(s->planes));

    for (int i = 0; i < desc->nb_components; i++) {
        const AVComponentDescriptor *comp = &desc->comp[i];
        RemapPlane *plane = &s->planes[comp->plane];

        plane->grid       = (i == 1 || i == 2) && (desc->log2_chroma_w || desc->log2_chroma_h);
        plane->nb_samples = comp->step / s->sample_size;
        plane->fill[comp->offset / s->sample_size] = color[i] << (comp->depth - 8 + comp->shift);
    }

    s->geometry.log2_chroma[0] = desc->log2_chroma_w;
    s->geometry.log2_chroma[1] = desc->log2_chroma_h;
}

static int same_content(const AVFrame *a, const AVFrame *b)
{
    const int bytes = av_image_get_linesize(a->format, a->width, 0);

    /* Holding a reference keeps a buffer from being rewritten. */
    if (a->data[0] == b->data[0] && a->linesize[0] == b->linesize[0])
        return 1;
    for (ptrdiff_t y = 0; y < a->height; y++)
        if (memcmp(a->data[0] + y * a->linesize[0], b->data[0] + y * b->linesize[0], bytes))
            return 0;
    return 1;
}

static int update_map(AVFilterContext *ctx, const AVFrame *in)
{
    RemapContext *s = ctx->priv;
    AVFrame *frames[2];
    int changed, ret = 0;

    s->geometry.src_size[0]     = in->width;
    s->geometry.src_size[1]     = in->height;
    s->geometry.chroma_location = in->chroma_location;
    changed = memcmp(&s->geometry, &s->map.geometry, sizeof(s->geometry));

    for (int i = 0; i < 2; i++) {
        const AVFilterLink *link = ctx->inputs[i + 1];

        ret = ff_framesync_get_frame(&s->fs, i + 1, &frames[i], 0);
        if (ret < 0)
            return ret;
        if (!frames[i]) {
            av_log(ctx, AV_LOG_ERROR, "The %s input ended without a frame.\n", link->dstpad->name);
            return AVERROR(EINVAL);
        }
        if (frames[i]->width != link->w || frames[i]->height != link->h ||
            frames[i]->format != link->format) {
            av_log(ctx, AV_LOG_ERROR, "The %s input must stay %dx%d %s.\n", link->dstpad->name,
                   link->w, link->h, av_get_pix_fmt_name(link->format));
            return AVERROR(EINVAL);
        }
        changed = changed || !s->map_frames[i] || !same_content(frames[i], s->map_frames[i]);
    }

    if (changed) {
        ret = ff_remap_map_compile(&s->map, frames[0], frames[1], &s->geometry);
        if (ret >= 0 && s->map_changed)
            ret = s->map_changed(ctx);
        if (ret >= 0)
            av_log(ctx, AV_LOG_VERBOSE, "Compiled the map to %zu bytes, %.3f a pixel.\n",
                   s->map.size, (double)s->map.size / frames[0]->width / frames[0]->height);
    }

    for (int i = 0; i < 2; i++) {
        if (ret >= 0 && s->map_frames[i] && s->map_frames[i]->data[0] == frames[i]->data[0] && !changed)
            continue;
        av_frame_free(&s->map_frames[i]);
        if (ret >= 0 && !(s->map_frames[i] = av_frame_clone(frames[i])))
            ret = AVERROR(ENOMEM);
    }
    return ret;
}

static int process_frame(FFFrameSync *fs)
{
    AVFilterContext *ctx  = fs->parent;
    RemapContext *s       = ctx->priv;
    AVFilterLink *outlink = ctx->outputs[0];
    AVFrame *in, *out;
    int ret;

    if ((ret = ff_framesync_get_frame(fs, 0, &in, 0)) < 0 ||
        (ret = update_map(ctx, in)) < 0)
        return ret;

    if (s->get_output)
        ret = s->get_output(ctx, &out);
    else if (!(out = ff_get_video_buffer(outlink, outlink->w, outlink->h)))
        ret = AVERROR(ENOMEM);
    if (ret < 0)
        return ret;

    if ((ret = av_frame_copy_props(out, in)) < 0 ||
        (ret = s->render(ctx, out, in)) < 0) {
        av_frame_free(&out);
        return ret;
    }
    out->pts = av_rescale_q(fs->pts, fs->time_base, outlink->time_base);

    return ff_filter_frame(outlink, out);
}

int ff_remap_config_output(AVFilterLink *outlink, enum AVPixelFormat format)
{
    AVFilterContext *ctx = outlink->src;
    RemapContext *s      = ctx->priv;
    AVFilterLink *source = ctx->inputs[0], *xlink = ctx->inputs[1], *ylink = ctx->inputs[2];
    int whole_pixels, ret;

    if (xlink->w != ylink->w || xlink->h != ylink->h) {
        av_log(ctx, AV_LOG_ERROR, "The xmap input is %dx%d but the ymap input is %dx%d. "
               "Both must have the size of the output.\n", xlink->w, xlink->h, ylink->w, ylink->h);
        return AVERROR(EINVAL);
    }

    describe_planes(s, format);

    /* Then the two methods give the same, and nearest is faster. */
    whole_pixels = xlink->format == AV_PIX_FMT_GRAY16 && ylink->format == AV_PIX_FMT_GRAY16 &&
                   !s->planes[1].grid;
    s->geometry.bits = s->interp == REMAP_INTERP_NEAR || whole_pixels ? 0 : REMAP_FRAC_BITS;

    outlink->w = xlink->w;
    outlink->h = xlink->h;
    outlink->sample_aspect_ratio        = source->sample_aspect_ratio;
    ff_filter_link(outlink)->frame_rate = ff_filter_link(source)->frame_rate;

    ret = ff_framesync_init(&s->fs, ctx, 3);
    if (ret < 0)
        return ret;

    for (int i = 0; i < 3; i++) {
        s->fs.in[i].time_base = ctx->inputs[i]->time_base;
        s->fs.in[i].sync      = i ? 1 : 2;
        s->fs.in[i].before    =
        s->fs.in[i].after     = i ? EXT_INFINITY : EXT_STOP;
    }
    s->fs.on_event = process_frame;

    ret = ff_framesync_configure(&s->fs);
    outlink->time_base = s->fs.time_base;
    return ret;
}

int ff_remap_activate(AVFilterContext *ctx)
{
    RemapContext *s = ctx->priv;

    return ff_framesync_activate(&s->fs);
}

av_cold void ff_remap_uninit(AVFilterContext *ctx)
{
    RemapContext *s = ctx->priv;

    ff_framesync_uninit(&s->fs);
    av_frame_free(&s->map_frames[0]);
    av_frame_free(&s->map_frames[1]);
    av_freep(&s->map.data);
}
