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

#include "config.h"

#include "libavutil/hwcontext.h"

#include "libavfilter/filters.h"
#include "libavfilter/formats.h"
#include "libavfilter/remap/scene/color.h"

#include "formats.h"

/** Whether all samples are alike and have whole bytes to themselves, as do a plane's pixels. */
static int has_whole_samples(const AVPixFmtDescriptor *desc)
{
    const AVComponentDescriptor *first = &desc->comp[0];

    if (desc->flags & (AV_PIX_FMT_FLAG_HWACCEL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_PAL |
                       AV_PIX_FMT_FLAG_BAYER | AV_PIX_FMT_FLAG_XYZ) || first->depth < 8)
        return 0;
    for (int i = 0; i < desc->nb_components; i++)
        if (desc->comp[i].depth != first->depth || desc->comp[i].shift != first->shift)
            return 0;
    return desc->flags & AV_PIX_FMT_FLAG_PLANAR || !(desc->log2_chroma_w || desc->log2_chroma_h);
}

int ff_remap_is_sampled(const AVPixFmtDescriptor *desc)
{
    const int depth = desc->comp[0].depth;

    if (depth > 8 && !!(desc->flags & AV_PIX_FMT_FLAG_BE) != HAVE_BIGENDIAN)
        return 0;
    return has_whole_samples(desc) && (depth <= 16 || desc->flags & AV_PIX_FMT_FLAG_FLOAT);
}

static int list_map_formats(AVFilterFormats **list, const AVFilterLink *link,
                            const enum AVPixelFormat *usual, const RemapEngine *engine)
{
    int ret;

    /* Any other map is taken as it comes, and looked at once the format is settled. */
    if (!ff_link_count_offered(link, usual))
        return ff_formats_ref(ff_all_formats(AVMEDIA_TYPE_VIDEO), list);

    ret = ff_formats_ref(ff_make_pixel_format_list(usual), list);
    if (ret >= 0 && engine->can_compile)
        ret = ff_add_format(list, AV_PIX_FMT_CUDA);
    return ret;
}

int ff_remap_query_maps(const AVFilterContext *ctx, AVFilterFormatsConfig **cfg_in,
                        const RemapJob *job, const RemapEngine *engine)
{
    static const enum AVPixelFormat xy_formats[] = {
        AV_PIX_FMT_GRAY16, AV_PIX_FMT_GRAYF32, AV_PIX_FMT_GRAYF16, AV_PIX_FMT_NONE
    };
    static const enum AVPixelFormat st_formats[] = {
        AV_PIX_FMT_GBRPF32, AV_PIX_FMT_GBRAPF32, AV_PIX_FMT_GBRPF16, AV_PIX_FMT_GBRAPF16,
        AV_PIX_FMT_RGBF32, AV_PIX_FMT_RGBAF32, AV_PIX_FMT_RGB48, AV_PIX_FMT_RGBA64,
        AV_PIX_FMT_GBRP16, AV_PIX_FMT_GBRAP16, AV_PIX_FMT_NONE
    };
    const enum AVPixelFormat *usual = job->nb_maps == 1 ? st_formats : xy_formats;
    int ret = 0;

    /* The query is tried again until it is known what each map offers. */
    for (int i = 1; ret >= 0 && i <= job->nb_maps; i++)
        ret = ff_link_count_offered(ctx->inputs[i], usual);

    for (int i = 1; ret >= 0 && i <= job->nb_maps; i++) {
        AVFilterFormatsConfig *cfg = cfg_in[i];

        ret = list_map_formats(&cfg->formats, ctx->inputs[i], usual, engine);

        /* Left unset, these lists would make a map agree with the picture. */
        if (ret >= 0)
            ret = ff_formats_ref(ff_all_color_spaces(), &cfg->color_spaces);
        if (ret >= 0)
            ret = ff_formats_ref(ff_all_color_ranges(), &cfg->color_ranges);
        if (ret >= 0)
            ret = ff_formats_ref(ff_all_alpha_modes(), &cfg->alpha_modes);
    }
    return ret;
}

int ff_remap_query_pictures(AVFilterFormatsConfig **cfg_in, AVFilterFormatsConfig *cfg_out,
                            const RemapJob *job, AVFilterFormats *formats)
{
    static const int matrices[] = {
        AVCOL_SPC_BT709, AVCOL_SPC_SMPTE170M, AVCOL_SPC_BT470BG, AVCOL_SPC_BT2020_NCL, -1
    };
    int ret = 0, is_rgb;

    for (int i = 0; ret >= 0 && i < job->nb_sources; i++)
        ret = ff_formats_ref(formats, &cfg_in[i]->formats);
    /* The lists that are left unset become one that the sources and the output share. */
    if (ret < 0 || job->out_format == AV_PIX_FMT_NONE)
        return ret;

    is_rgb = remap_is_rgb(job->out_format);
    ret    = ff_formats_ref(is_rgb ? ff_all_color_spaces() : ff_make_format_list(matrices),
                            &cfg_out->color_spaces);
    if (ret < 0)
        return ret;
    return ff_formats_ref(is_rgb ? ff_all_color_ranges()
                                 : ff_make_formats_list_singleton(AVCOL_RANGE_MPEG),
                          &cfg_out->color_ranges);
}

/** @return how many gray formats a link offers, or else how many others; or an error */
static int count_offered(const AVFilterLink *link, int is_gray)
{
    enum AVPixelFormat formats[AV_PIX_FMT_NB + 1];
    int count = 0;

    for (int i = 0; i < AV_PIX_FMT_NB; i++) {
        const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(i);
        const int has_color = desc->nb_components > 2 || desc->flags & AV_PIX_FMT_FLAG_PAL;

        if (has_color != is_gray)
            formats[count++] = i;
    }
    formats[count] = AV_PIX_FMT_NONE;
    return ff_link_count_offered(link, formats);
}

/** @return whether a link's pictures are gray, or an error */
static int is_gray_link(const AVFilterLink *link)
{
    /* A filter that offers both kinds, such as scale, has the one that it is given. */
    for (unsigned left = link->dst->graph->nb_filters; left; left--) {
        const int grays  = count_offered(link, 1);
        const int colors = count_offered(link, 0);

        if (grays < 0)
            return grays;
        if (!grays || !colors || !link->src->nb_inputs)
            return !colors;
        link = link->src->inputs[0];
    }
    return 0;
}

int ff_remap_mixes_gray_and_color(const AVFilterContext *ctx, const RemapJob *job)
{
    int nb_gray = 0;

    if (job->nb_sources < 2)
        return 0;
    for (int i = 0; i < job->nb_sources; i++) {
        const int ret = is_gray_link(ctx->inputs[i]);

        if (ret < 0)
            return ret;
        nb_gray += ret;
    }
    return nb_gray && nb_gray < job->nb_sources;
}

enum AVPixelFormat ff_remap_link_format(AVFilterLink *link)
{
    const AVBufferRef *pool = ff_filter_link(link)->hw_frames_ctx;

    return pool ? ((const AVHWFramesContext *)pool->data)->sw_format : link->format;
}

int ff_remap_link_size(AVFilterLink *link, int axis)
{
    const FilterLink *l = ff_filter_link(link);

    if (l->cropped_w)
        return axis ? l->cropped_h : l->cropped_w;
    return axis ? link->h : link->w;
}

static int check_map(AVFilterLink *link, const AVPixFmtDescriptor *desc, int is_st, int is_hw)
{
    /* Luma is a coordinate only if no range has squeezed it. */
    const int is_gray  = desc->nb_components < 3 || link->color_range == AVCOL_RANGE_JPEG;
    const char *advice = "Use gray16 or grayf32. Put extractplanes before the input to take the "
                         "values of one plane, or format=gray16 to rescale them as those of a "
                         "picture.";

    /* Whether three channels agree could only be told by downloading them. */
    if (is_hw && !is_st && desc->nb_components > 1)
        return REMAP_REFUSE(link->dst, "The %s input is %s. As CUDA frames it must be gray16, "
                            "grayf16 or grayf32. To upload it unconverted, put hwupload right "
                            "before the input.\n", link->dstpad->name, desc->name);
    if (has_whole_samples(desc) && (desc->flags & AV_PIX_FMT_FLAG_RGB || (is_gray && !is_st)))
        return 0;

    if (desc->flags & AV_PIX_FMT_FLAG_HWACCEL)
        advice = "Put hwdownload before it.";
    else if (is_st)
        advice = "An ST map is RGB with 8 bits or more. To convert it as if it were a picture, "
                 "put format=gbrp16 before the input.";
    return REMAP_REFUSE(link->dst, "The %s input is %s, which cannot be read as a map. %s\n",
                        link->dstpad->name, desc->name, advice);
}

static av_cold int describe_maps(RemapSceneParams *params, AVFilterContext *ctx, int nb_maps)
{
    AVFilterLink *x = ctx->inputs[1], *y = ctx->inputs[nb_maps];
    const int *size = params->map_size;

    params->map_size[0]      = ff_remap_link_size(x, 0);
    params->map_size[1]      = ff_remap_link_size(x, 1);
    params->has_integer_maps = nb_maps == 2;
    params->has_hw_maps      = params->can_defer && x->format == AV_PIX_FMT_CUDA;
    if (params->can_defer && params->has_hw_maps != (y->format == AV_PIX_FMT_CUDA))
        return REMAP_REFUSE(ctx, "The xmap and ymap inputs must both be CUDA frames, or "
                            "neither.\n");

    for (int c = 0; c < 2; c++) {
        AVFilterLink *link = c ? y : x;
        const int format   = params->has_hw_maps ? ff_remap_link_format(link) : link->format;
        const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);
        const int ret = check_map(link, desc, nb_maps == 1, params->has_hw_maps);

        if (ret < 0)
            return ret;
        params->map_formats[c] = format;
        if (desc->flags & AV_PIX_FMT_FLAG_FLOAT || desc->comp[0].depth > 16)
            params->has_integer_maps = 0;
    }

    if (size[0] != ff_remap_link_size(y, 0) || size[1] != ff_remap_link_size(y, 1))
        return REMAP_REFUSE(ctx, "The xmap input is %dx%d but the ymap input is %dx%d. Both must "
                            "have the same size.\n", size[0], size[1],
                            ff_remap_link_size(y, 0), ff_remap_link_size(y, 1));
    return 0;
}

av_cold int ff_remap_describe_inputs(RemapSceneParams *params, AVFilterContext *ctx,
                                     const RemapJob *job)
{
    params->format = ff_remap_link_format(ctx->inputs[0]);
    params->is_full_range = ctx->inputs[0]->color_range == AVCOL_RANGE_JPEG;
    for (int i = 0; i < job->nb_sources; i++) {
        AVFilterLink *link   = ctx->inputs[i];
        const AVRational sar = link->sample_aspect_ratio;

        params->sources[i] = (RemapSourceShape){
            .size         = { ff_remap_link_size(link, 0), ff_remap_link_size(link, 1) },
            .pixel_aspect = sar.num > 0 && sar.den > 0 ? av_q2d(sar) : 1,
        };
    }
    return job->type == REMAP_JOB_MAPS ? describe_maps(params, ctx, job->nb_maps) : 0;
}
