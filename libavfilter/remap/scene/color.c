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

#include "libavutil/avstring.h"
#include "libavutil/common.h"
#include "libavutil/csp.h"

#include "libavfilter/remap/plan/half.h"

#include "color.h"

static av_cold void describe_format(RemapFormat *f, enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);

    f->pix_fmt     = format;
    f->nb_planes   = av_pix_fmt_count_planes(format);
    f->depth       = desc->comp[0].depth;
    f->is_float    = !!(desc->flags & AV_PIX_FMT_FLAG_FLOAT);
    f->sample_size = (f->depth + 7) / 8;
    f->shift       = desc->comp[0].shift;

    for (int i = 0; i < desc->nb_components; i++) {
        RemapPlane *plane = &f->planes[desc->comp[i].plane];

        plane->grid       = (i == 1 || i == 2) && (desc->log2_chroma_w || desc->log2_chroma_h);
        plane->nb_samples = desc->comp[i].step / f->sample_size;
    }
}

av_cold void ff_remap_init_color(RemapScene *scene)
{
    const enum AVPixelFormat stored = scene->params.format;
    const enum AVPixelFormat format = remap_is_packed_422(stored) ? AV_PIX_FMT_YUV422P : stored;
    enum AVPixelFormat out = scene->job->out_format;
    RemapPlan *plan        = &scene->plan;
    RemapGeometry *g       = &scene->geometry;
    /* YUV that is asked for has limited range, even if the source has that very format. */
    const int is_squeezed  = out != AV_PIX_FMT_NONE && remap_is_yuv(out) &&
                             scene->params.is_full_range;

    if (out == AV_PIX_FMT_NONE)
        out = format;
    plan->stored       = stored;
    plan->is_converted = out != format || scene->job->is_normalized || is_squeezed;
    describe_format(&plan->format, format);
    describe_format(&plan->output, out);

    av_pix_fmt_get_chroma_sub_sample(format, &g->log2_chroma[0], &g->log2_chroma[1]);
    av_pix_fmt_get_chroma_sub_sample(out,    &g->log2_change[0], &g->log2_change[1]);
    for (int c = 0; c < 2; c++)
        g->log2_change[c] -= g->log2_chroma[c];
}

enum AVChromaLocation ff_remap_find_siting(const RemapPlan *plan, const AVFrame *source)
{
    /* That is where H.264 and its successors have it, unless they say otherwise. */
    if (plan->output.planes[1].grid && !plan->format.planes[1].grid)
        return AVCHROMA_LOC_LEFT;
    return source->chroma_location;
}

int ff_remap_is_full_range(const RemapFormat *f, const AVFrame *frame)
{
    /* Format negotiation tags gray as such, but not in hardware frames. */
    if (f->pix_fmt == AV_PIX_FMT_GRAY8 && frame->hw_frames_ctx)
        return frame->color_range != AVCOL_RANGE_MPEG;
    return frame->color_range == AVCOL_RANGE_JPEG || f->is_float ||
           av_strstart(av_get_pix_fmt_name(f->pix_fmt), "yuvj", NULL);
}

/**
 * A frame that does not say otherwise is taken as BT.601, as libswscale takes it.
 *
 * @param color from R, G and B up to 255, to Y, U and V
 * @param max   the largest sample
 */
static void to_yuv(double color[3], enum AVColorSpace space, int is_full, double max)
{
    const AVLumaCoefficients *luma = av_csp_luma_coeffs_from_avcsp(space);
    const int r = color[0], g = color[1], b = color[2];
    const double unit = (max + 1) / 256, swing = is_full ? max : 224 * unit;
    double kr, kb, y, u, v;

    if (!luma || space == AVCOL_SPC_RGB)
        luma = av_csp_luma_coeffs_from_avcsp(AVCOL_SPC_SMPTE170M);

    kr = av_q2d(luma->cr);
    kb = av_q2d(luma->cb);
    y  = (kr * r + (1 - kr - kb) * g + kb * b) / 255;
    u  = space == AVCOL_SPC_YCGCO ? g / 255.0 - y   : (b / 255.0 - y) / (2 - 2 * kb);
    v  = space == AVCOL_SPC_YCGCO ? (r - b) / 510.0 : (r / 255.0 - y) / (2 - 2 * kr);
    color[0] = is_full ? y * max : (16 + 219 * y) * unit;
    color[1] = av_clipd(128 * unit + swing * u, 0, max);
    color[2] = av_clipd(128 * unit + swing * v, 0, max);
}

static void set_fill(RemapScene *scene, const AVFrame *frame, enum AVColorSpace space)
{
    const uint8_t *rgba = scene->job->fill;
    RemapFormat *f      = &scene->plan.format;
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(f->pix_fmt);
    const int has_alpha     = remap_has_alpha(f->pix_fmt);
    const int premultiplied = has_alpha && frame->alpha_mode == AVALPHA_MODE_PREMULTIPLIED;
    const double max        = f->is_float ? 1 : (1 << f->depth) - 1, alpha = rgba[3] / 255.0;
    double color[4];

    for (int i = 0; i < 3; i++)
        color[i] = premultiplied ? rint(rgba[i] * alpha) : rgba[i];
    if (remap_is_rgb(f->pix_fmt)) {
        for (int i = 0; i < 3; i++)
            color[i] = color[i] * max / 255;
    } else {
        to_yuv(color, space, ff_remap_is_full_range(f, frame), max);
    }
    if (has_alpha)
        color[desc->nb_components - 1] = alpha * max;

    for (int i = 0; i < desc->nb_components; i++) {
        RemapPlane *plane = &f->planes[desc->comp[i].plane];
        const int index   = desc->comp[i].offset / f->sample_size;

        if (f->sample_size == 4)
            plane->fill.f32[index] = color[i];
        else if (f->is_float)
            plane->fill.u16[index] = remap_to_half(color[i]);
        else if (f->sample_size == 2)
            plane->fill.u16[index] = lrint(color[i]) << f->shift;
        else
            plane->fill.u8[index] = lrint(color[i]);
    }
}

/** A transparent fill has no color to give to the source's edge, unless alpha is premultiplied. */
static void set_unblended(RemapScene *scene, const AVFrame *frame)
{
    RemapFormat *f = &scene->plan.format;
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(f->pix_fmt);
    const int is_clear = remap_has_alpha(f->pix_fmt) &&
                         remap_has_alpha(scene->plan.output.pix_fmt) &&
                         !scene->job->fill[3] && frame->alpha_mode != AVALPHA_MODE_PREMULTIPLIED;

    for (int p = 0; p < f->nb_planes; p++)
        f->planes[p].unblended = 0;
    for (int i = 0; is_clear && i < desc->nb_components - 1; i++)
        f->planes[desc->comp[i].plane].unblended |= 1 << desc->comp[i].offset / f->sample_size;
}

static void set_levels(RemapFormat *f, const AVFrame *frame)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(f->pix_fmt);
    const int is_rgb  = remap_is_rgb(f->pix_fmt);
    const int is_full = is_rgb || ff_remap_is_full_range(f, frame);
    const int unit    = f->is_float ? 0 : 1 << (f->depth - 8);

    for (int p = 0; p < f->nb_planes; p++)
        for (int i = 0; i < 4; i++)
            f->planes[p].blacks[i] = -1;
    for (int i = 0; i < desc->nb_components - remap_has_alpha(f->pix_fmt); i++) {
        RemapPlane *plane = &f->planes[desc->comp[i].plane];
        const int index   = desc->comp[i].offset / f->sample_size;

        plane->blacks[index]     = (i && !is_rgb ? 128 : is_full ? 0 : 16) * unit;
        plane->components[index] = i;
    }
    f->white = is_full && unit ? 256 * unit - 1 : 235 * unit;
}

void ff_remap_update_color(RemapScene *scene, const AVFrame *source, enum AVColorSpace space)
{
    RemapPlan *plan = &scene->plan;

    set_fill(scene, source, space);
    set_unblended(scene, source);
    set_levels(&plan->format, source);
    plan->work = plan->format;
}
