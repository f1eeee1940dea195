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

#include "format.h"

const enum AVPixelFormat ff_remap_packed_formats[] = { AV_PIX_FMT_YUYV422, AV_PIX_FMT_UYVY422, AV_PIX_FMT_NONE };

static int sample_size(const AVPixFmtDescriptor *desc)
{
    return (desc->comp[0].depth + 7) / 8;
}

/** Whether all samples are alike and have one, two or four bytes to themselves, as do a plane's pixels. */
static int has_whole_samples(const AVPixFmtDescriptor *desc)
{
    if (desc->flags & (AV_PIX_FMT_FLAG_HWACCEL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_PAL |
                       AV_PIX_FMT_FLAG_BAYER | AV_PIX_FMT_FLAG_XYZ) || desc->comp[0].depth < 8)
        return 0;
    for (int i = 0; i < desc->nb_components; i++)
        if (desc->comp[i].depth != desc->comp[0].depth || desc->comp[i].shift != desc->comp[0].shift)
            return 0;
    return desc->flags & AV_PIX_FMT_FLAG_PLANAR || !(desc->log2_chroma_w || desc->log2_chroma_h);
}

int ff_remap_is_sampled(const AVPixFmtDescriptor *desc)
{
    if (!has_whole_samples(desc))
        return 0;
    if (sample_size(desc) > 1 && !!(desc->flags & AV_PIX_FMT_FLAG_BE) != HAVE_BIGENDIAN)
        return 0;
    return sample_size(desc) <= 2 || desc->flags & AV_PIX_FMT_FLAG_FLOAT;
}

int ff_remap_query_maps(const AVFilterContext *ctx, AVFilterFormatsConfig **cfg_in, int to_gray)
{
    /* A source that can make its maps in any format is asked for one of these. */
    static const enum AVPixelFormat xy_fmts[] = {
        AV_PIX_FMT_GRAY16, AV_PIX_FMT_GRAYF32, AV_PIX_FMT_NONE
    };
    static const enum AVPixelFormat st_fmts[] = {
        AV_PIX_FMT_GBRPF32, AV_PIX_FMT_GBRAPF32, AV_PIX_FMT_GBRPF16, AV_PIX_FMT_GBRAPF16,
        AV_PIX_FMT_RGBF32, AV_PIX_FMT_RGBAF32, AV_PIX_FMT_RGB48, AV_PIX_FMT_RGBA64,
        AV_PIX_FMT_GBRP16, AV_PIX_FMT_GBRAP16, AV_PIX_FMT_NONE
    };
    static const enum AVPixelFormat gray16_fmts[] = {
        AV_PIX_FMT_GRAY16LE, AV_PIX_FMT_GRAY16BE, AV_PIX_FMT_NONE
    };
    RemapContext *s = ctx->priv;
    const enum AVPixelFormat *preferred = s->nb_maps == 1 ? st_fmts : xy_fmts;
    int nb_preferred[2];

    s->is_legacy = s->nb_maps && s->options.kind == REMAP_KIND_PIXEL && !s->options.size[0] &&
                   s->options.interp == REMAP_INTERP_LINEAR && s->options.border == REMAP_BORDER_FILL &&
                   !s->plan.antialias && s->options.out_format == AV_PIX_FMT_NONE;
    for (int i = 0; i < s->nb_maps; i++) {
        if ((nb_preferred[i] = ff_link_count_offered(ctx->inputs[i + 1], preferred)) < 0)
            return nb_preferred[i];
        if (ff_link_count_offered(ctx->inputs[i + 1], gray16_fmts) <= 0)
            s->is_legacy = 0;
        else if (to_gray)   /* Then a color picture has always become gray16 as well. */
            ctx->input_pads[i + 1].flags &= ~AVFILTERPAD_FLAG_DATA;
    }

    /* Any other map is taken as it comes, and looked at once the format is settled. Left
     * unset, the other three lists would make a map agree with the picture. */
    for (int i = 0; i < s->nb_maps; i++) {
        AVFilterFormatsConfig *cfg = cfg_in[i + 1];
        AVFilterFormats *formats   = nb_preferred[i] ? ff_make_pixel_format_list(preferred)
                                                     : ff_all_formats(AVMEDIA_TYPE_VIDEO);
        int ret;

        if ((ret = ff_formats_ref(formats,               &cfg->formats))      < 0 ||
            (ret = ff_formats_ref(ff_all_color_spaces(), &cfg->color_spaces)) < 0 ||
            (ret = ff_formats_ref(ff_all_color_ranges(), &cfg->color_ranges)) < 0 ||
            (ret = ff_formats_ref(ff_all_alpha_modes(),  &cfg->alpha_modes))  < 0)
            return ret;
    }
    return 0;
}

enum AVPixelFormat ff_remap_map_format(AVFilterLink *link)
{
    const RemapContext *s         = link->dst->priv;
    const AVBufferRef *frames_ref = ff_filter_link(link)->hw_frames_ctx;

    return s->has_hw_maps && frames_ref ? ((const AVHWFramesContext *)frames_ref->data)->sw_format : link->format;
}

int ff_remap_link_size(AVFilterLink *link, int axis)
{
    const FilterLink *l = ff_filter_link(link);
    const int cropped   = axis ? l->cropped_h : l->cropped_w;

    return cropped ? cropped : axis ? link->h : link->w;
}

/* The planes of a CUDA frame are addressed like any others, so it can be cropped on all sides. */
int ff_remap_apply_cropping(AVFilterContext *ctx, AVFrame *frame, enum AVPixelFormat format)
{
    const int own_format = frame->format;
    int ret;

    /* That would take U for V. */
    if (frame->crop_left & 1 && ff_pixfmt_is_in(format, ff_remap_packed_formats)) {
        av_log(ctx, AV_LOG_ERROR, "A frame in %s cannot be cropped by an odd number of pixels on the left.\n",
               av_get_pix_fmt_name(format));
        return AVERROR(EINVAL);
    }

    frame->format = format;
    ret = av_frame_apply_cropping(frame, AV_FRAME_CROP_UNALIGNED);
    frame->format = own_format;
    if (ret < 0)
        av_log(ctx, AV_LOG_ERROR, "A frame's cropping leaves nothing of it.\n");
    return ret;
}

int ff_remap_check_map_formats(AVFilterContext *ctx)
{
    const RemapContext *s = ctx->priv;

    for (int i = 1; i <= s->nb_maps; i++) {
        AVFilterLink *link             = ctx->inputs[i];
        const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(ff_remap_map_format(link));
        const int is_rgb = desc->flags & AV_PIX_FMT_FLAG_RGB;
        /* Luma is a coordinate only if no range has squeezed it. */
        const int is_gray = desc->nb_components < 3 || link->color_range == AVCOL_RANGE_JPEG;

        /* Whether three channels agree could only be told by downloading them. */
        if (s->has_hw_maps && s->nb_maps == 2 && desc->nb_components > 1) {
            av_log(ctx, AV_LOG_ERROR, "The %s input is %s. As CUDA frames it must be gray16, grayf16 or grayf32. "
                   "To upload it unconverted, put hwupload right before the input.\n", link->dstpad->name, desc->name);
            return AVERROR(EINVAL);
        }
        if (has_whole_samples(desc) && (is_rgb || (is_gray && s->nb_maps == 2)))
            continue;

        av_log(ctx, AV_LOG_ERROR, "The %s input is %s, which cannot be read as a map. %s\n",
               link->dstpad->name, desc->name,
               desc->flags & AV_PIX_FMT_FLAG_HWACCEL ? "Put hwdownload before it." :
               s->nb_maps == 1 ? "An ST map is RGB with 8 bits or more. To convert it as if it "
                                 "were a picture, put format=gbrp16 before the input." :
                                 "Use gray16 or grayf32. Put extractplanes before the input to take the values "
                                 "of one plane, or format=gray16 to rescale them as those of a picture.");
        return AVERROR(EINVAL);
    }
    return 0;
}
