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

#include "libavutil/avstring.h"
#include "libavutil/csp.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/filters.h"
#include "libavfilter/formats.h"

#include "color.h"
#include "libavfilter/remap/geometry/matrix.h"

#define REFUSE(...) (av_log(ctx, AV_LOG_ERROR, __VA_ARGS__), AVERROR(EINVAL))

static const enum AVPixelFormat rgb_formats[] = {
    AV_PIX_FMT_RGB24, AV_PIX_FMT_BGR24, AV_PIX_FMT_RGBA, AV_PIX_FMT_BGRA, AV_PIX_FMT_RGB0, AV_PIX_FMT_BGR0,
    AV_PIX_FMT_GBRP, AV_PIX_FMT_GBRPF16, AV_PIX_FMT_GBRPF32, AV_PIX_FMT_NONE
};
static const enum AVPixelFormat yuv_formats[] = {
    AV_PIX_FMT_NV12, AV_PIX_FMT_P010, AV_PIX_FMT_YUV420P, AV_PIX_FMT_NONE
};

static int is_rgb(enum AVPixelFormat format)
{
    return !!(av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_RGB);
}

static int is_yuv(enum AVPixelFormat format)
{
    return !is_rgb(format) && av_pix_fmt_desc_get(format)->nb_components > 2;
}

/** @param source its name */
static av_cold int refuse_pair(AVFilterContext *ctx, const char *source)
{
    const RemapContext *s = ctx->priv;
    char lists[2][128]    = { "", "" };

    for (int i = 0; i < 2; i++)
        for (const enum AVPixelFormat *f = i ? yuv_formats : rgb_formats; *f != AV_PIX_FMT_NONE; f++)
            av_strlcatf(lists[i], sizeof(*lists), "%s%s", *lists[i] ? ", " : "", av_get_pix_fmt_name(*f));
    return REFUSE("Cannot convert %s to %s. Any source can become %s. Any but 4:4:4 YUV can also become %s.\n",
                  source, av_get_pix_fmt_name(s->options.out_format), lists[0], lists[1]);
}

/** @param values left as they are if there is no text */
static av_cold int read_triple(double values[3], const char *name, const char *text, AVFilterContext *ctx)
{
    double found[REMAP_MAX_NUMBERS];
    const int count = text ? ff_remap_parse_numbers(found, name, text, ctx) : 0;

    if (count < 0 || !text)
        return count;
    if (count != 1 && count != 3)
        return REFUSE("%s has %d numbers. Give one, or three as r|g|b.\n", name, count);
    for (int i = 0; i < 3; i++)
        values[i] = found[i % count];
    return 0;
}

av_cold int ff_remap_init_color(AVFilterContext *ctx)
{
    RemapContext *s       = ctx->priv;
    const RemapOptions *o = &s->options;
    int ret;

    if (o->out_format != AV_PIX_FMT_NONE &&
        !ff_pixfmt_is_in(o->out_format, rgb_formats) && !ff_pixfmt_is_in(o->out_format, yuv_formats))
        return refuse_pair(ctx, "anything");
    if ((o->mean || o->std) && o->out_format != AV_PIX_FMT_GBRPF16 && o->out_format != AV_PIX_FMT_GBRPF32)
        return REFUSE("mean and std need floats: out_format=gbrpf32 or gbrpf16.\n");

    for (int i = 0; i < 3; i++)
        s->std[i] = 1;
    if ((ret = read_triple(s->mean, "mean", o->mean, ctx)) < 0 || (ret = read_triple(s->std, "std", o->std, ctx)) < 0)
        return ret;
    for (int i = 0; i < 3; i++) {
        if (!(s->std[i] > 1e-6 && s->std[i] < 1e6))
            return REFUSE("std has %g. It must be between 1e-6 and 1e6.\n", s->std[i]);
        /* Many networks publish theirs for values up to 255. */
        if (fabs(s->mean[i]) > 1)
            return REFUSE("mean has %g, but R, G and B run from 0 to 1. If it is for values up to 255, divide "
                          "mean and std by 255.\n", s->mean[i]);
    }
    return 0;
}

av_cold int ff_remap_query_color(const AVFilterContext *ctx, AVFilterFormatsConfig **cfg_out)
{
    static const int matrices[] = {
        AVCOL_SPC_BT709, AVCOL_SPC_SMPTE170M, AVCOL_SPC_BT470BG, AVCOL_SPC_BT2020_NCL, -1
    };
    const RemapContext *s = ctx->priv;
    int ret;

    if (s->options.out_format == AV_PIX_FMT_NONE)
        return 0;
    /* The lists that are left unset become one that all the sources share. */
    if (is_rgb(s->options.out_format))
        ret = ff_formats_ref(ff_all_color_spaces(), &cfg_out[0]->color_spaces);
    else
        ret = ff_formats_ref(ff_make_format_list(matrices), &cfg_out[0]->color_spaces);
    if (ret < 0)
        return ret;
    return ff_formats_ref(is_rgb(s->options.out_format) ? ff_all_color_ranges() : ff_make_formats_list_singleton(AVCOL_RANGE_MPEG),
                          &cfg_out[0]->color_ranges);
}

static av_cold void find_components(RemapComponent components[4], const RemapFormat *f)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(f->pix_fmt);
    const int has_alpha = !!(desc->flags & AV_PIX_FMT_FLAG_ALPHA), nb_colors = desc->nb_components - has_alpha;

    for (int c = 0; c < 4; c++) {
        const AVComponentDescriptor *comp = &desc->comp[c < 3 ? c : nb_colors];

        components[c] = (c < 3 ? c < nb_colors : has_alpha) ? (RemapComponent){ comp->plane, comp->offset / f->sample_size }
                                                            : (RemapComponent){ -1 };
    }
}

av_cold int ff_remap_config_color(AVFilterContext *ctx, enum AVPixelFormat format)
{
    RemapContext *s       = ctx->priv;
    RemapPlan *plan       = &s->plan;
    RemapGeometry *g      = &s->updater.geometry;
    AVFilterLink *outlink = ctx->outputs[0];
    const enum AVPixelFormat out = s->options.out_format == AV_PIX_FMT_NONE ? format : s->options.out_format;

    ff_remap_describe_format(&plan->format, format);
    ff_remap_describe_format(&plan->output, out);
    av_pix_fmt_get_chroma_sub_sample(format, &g->log2_chroma[0], &g->log2_chroma[1]);
    av_pix_fmt_get_chroma_sub_sample(out,    &g->log2_change[0], &g->log2_change[1]);
    for (int c = 0; c < 2; c++)
        g->log2_change[c] -= g->log2_chroma[c];

    plan->is_converted = out != format || s->options.mean || s->options.std;
    if (!plan->is_converted) {
        outlink->colorspace  = ctx->inputs[0]->colorspace;
        outlink->color_range = ctx->inputs[0]->color_range;
        return 0;
    }
    if (!is_rgb(out) && is_yuv(format) && !plan->format.planes[1].grid)
        return refuse_pair(ctx, av_get_pix_fmt_name(format));

    plan->is_widened = is_yuv(format) && plan->format.depth == 8;
    find_components(plan->conversion.sources, &plan->format);
    find_components(plan->conversion.targets, &plan->output);
    /* A byte that is only padding is written as opaque. */
    if (plan->output.planes[0].nb_samples == 4)
        plan->conversion.targets[3] = (RemapComponent){ 0, 3 };

    if (is_rgb(out)) {
        outlink->colorspace  = AVCOL_SPC_RGB;
        outlink->color_range = AVCOL_RANGE_JPEG;
    } else if (is_yuv(format)) {
        /* Another matrix would need chroma at each sample of luma. */
        outlink->colorspace = ctx->inputs[0]->colorspace;
    }
    return 0;
}

enum AVChromaLocation ff_remap_find_siting(const RemapContext *s, const AVFrame *in)
{
    /* That is where H.264 and its successors have it, unless they say otherwise. */
    if (s->plan.output.planes[1].grid && !s->plan.format.planes[1].grid)
        return AVCHROMA_LOC_LEFT;
    return in->chroma_location;
}

/** A sample is offsets[c] + scales[c] * value, where R, G, B and Y run from 0 to 1, and U and V from -0.5 to 0.5. */
typedef struct Levels {
    double scales[4], offsets[4];
    double max;
} Levels;

static Levels find_levels(const RemapFormat *f, int is_full, int extra_bits)
{
    const double unit = f->is_float ? 0 : 1 << (f->depth - 8 + extra_bits);
    Levels levels = { .max = f->is_float ? 1 : ((1 << f->depth) - 1) << extra_bits };

    for (int c = 0; c < 4; c++) {
        const int is_chroma = (c == 1 || c == 2) && !is_rgb(f->pix_fmt), is_whole = is_full || c == 3 || is_rgb(f->pix_fmt);

        levels.scales[c]  = is_whole ? levels.max : (is_chroma ? 224 : 219) * unit;
        levels.offsets[c] = (is_chroma ? 128 : is_whole ? 0 : 16) * unit;
    }
    return levels;
}

/** @return 0 if no matrix takes R, G and B to that space's Y, U and V */
static int find_matrix(double m[9], enum AVColorSpace space)
{
    const AVLumaCoefficients *luma = av_csp_luma_coeffs_from_avcsp(space);
    double r, g, b;

    if (!luma || space == AVCOL_SPC_RGB || space == AVCOL_SPC_YCGCO || space == AVCOL_SPC_BT2020_CL)
        return 0;
    r = av_q2d(luma->cr);
    b = av_q2d(luma->cb);
    g = 1 - r - b;
    memcpy(m, (double[9]){ r, g, b, -r / (2 - 2 * b), -g / (2 - 2 * b), 0.5, 0.5, -g / (2 - 2 * r), -b / (2 - 2 * r) },
           9 * sizeof(*m));
    return 1;
}

/** See REMAP_FACTOR_BITS. Green makes up for the others' rounding, so gray stays gray. */
static void round_formula(RemapFormula *f, int bits)
{
    const double unit = 1 << bits;
    const double sum  = rint(((double)f->factors[0] + f->factors[1] + f->factors[2]) * unit) / unit;

    f->factors[0] = rint(f->factors[0] * unit) / unit;
    f->factors[2] = rint(f->factors[2] * unit) / unit;
    f->factors[1] = sum - f->factors[0] - f->factors[2];
    f->offset    += 0.5 / unit;
}

/** @param m takes the source's values to the output's */
static void write_formulas(RemapContext *s, const double m[9], const AVFrame *in)
{
    RemapPlan *plan    = &s->plan;
    RemapConversion *c = &plan->conversion;
    const Levels from  = find_levels(&plan->format, ff_remap_is_full_range(&plan->format, in), 8 * plan->is_widened);
    const Levels to    = find_levels(&plan->output, 0, 0);
    const int from_rgb_bytes = is_rgb(plan->format.pix_fmt) && plan->format.depth == 8;
    const int keeps_range    = plan->format.is_float && plan->output.is_float;

    for (int i = 0; i < 3; i++) {
        RemapFormula *f = &c->formulas[i];
        double offset   = to.offsets[i];

        *f = (RemapFormula){ .low   = keeps_range ? -INFINITY : 0, .high = keeps_range ? INFINITY : to.max,
                             .scale = 1 / s->std[i], .bias = -s->mean[i] / s->std[i] };
        for (int j = 0; j < 3; j++) {
            const double factor = c->sources[j].plane < 0 ? 0 : to.scales[i] * m[3 * i + j] / from.scales[j];

            if (!c->is_plain || i == j)
                f->factors[c->is_plain ? 0 : j] = factor;
            offset -= factor * from.offsets[j];
        }
        f->offset = offset;
        if (from_rgb_bytes && !is_rgb(plan->output.pix_fmt))
            round_formula(f, REMAP_FACTOR_BITS - (plan->output.depth - 8));
    }

    c->formulas[3] = (RemapFormula){ .offset = to.max, .high = to.max, .scale = 1 };
    if (c->sources[3].plane >= 0 && av_pix_fmt_desc_get(plan->output.pix_fmt)->flags & AV_PIX_FMT_FLAG_ALPHA)
        c->formulas[3] = (RemapFormula){ { to.max / from.max }, .high = to.max, .scale = 1 };
}

int ff_remap_update_color(AVFilterContext *ctx, AVFrame *out, const AVFrame *in)
{
    RemapContext *s             = ctx->priv;
    RemapPlan *plan             = &s->plan;
    const AVFilterLink *outlink = ctx->outputs[0];
    const int from_rgb = is_rgb(plan->format.pix_fmt), to_rgb = is_rgb(plan->output.pix_fmt);
    const int stays_yuv = !from_rgb && !to_rgb;
    enum AVColorSpace space = in->colorspace;
    double m[9], to_yuv[9];

    /* As libswscale takes it. Gray is the same in any. */
    if (plan->is_converted && (space == AVCOL_SPC_UNSPECIFIED || !is_yuv(plan->format.pix_fmt)))
        space = to_rgb ? AVCOL_SPC_SMPTE170M : outlink->colorspace;
    ff_remap_set_fill(&plan->format, s->options.fill_rgba, in, space, s->is_legacy);
    ff_remap_set_levels(&plan->format, in);
    ff_remap_describe_work(plan);
    if (!plan->is_converted)
        return 0;

    if (!stays_yuv && !find_matrix(to_yuv, space))
        return REFUSE("Cannot convert between RGB and the color space %s.\n", av_color_space_name(space));
    plan->conversion.is_plain = from_rgb == to_rgb;
    if (plan->conversion.is_plain)
        remap_matrix_identity(m);
    else if (to_rgb)
        remap_matrix_invert(m, to_yuv);
    else
        memcpy(m, to_yuv, sizeof(m));
    write_formulas(s, m, in);

    out->colorspace      = outlink->colorspace;
    out->color_range     = outlink->color_range;
    out->chroma_location = to_rgb ? AVCHROMA_LOC_UNSPECIFIED : ff_remap_find_siting(s, in);
    if (!(av_pix_fmt_desc_get(plan->output.pix_fmt)->flags & AV_PIX_FMT_FLAG_ALPHA))
        out->alpha_mode = AVALPHA_MODE_UNSPECIFIED;
    return 0;
}
