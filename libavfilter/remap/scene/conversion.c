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
 * Which formats the output can be converted to, and the formulas for that. See plan/convert.h.
 */

#include <math.h>
#include <string.h>

#include "libavutil/avstring.h"
#include "libavutil/csp.h"

#include "libavfilter/remap/geometry/matrix.h"

#include "color.h"

static const enum AVPixelFormat out_formats[] = {
    AV_PIX_FMT_RGB24, AV_PIX_FMT_BGR24, AV_PIX_FMT_RGBA, AV_PIX_FMT_BGRA, AV_PIX_FMT_RGB0,
    AV_PIX_FMT_BGR0, AV_PIX_FMT_GBRP, AV_PIX_FMT_GBRPF16, AV_PIX_FMT_GBRPF32,
    AV_PIX_FMT_NV12, AV_PIX_FMT_P010, AV_PIX_FMT_YUV420P,
};

av_cold int ff_remap_check_conversion(enum AVPixelFormat from, enum AVPixelFormat to, void *logctx)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(from);
    const int is_444 = desc && remap_is_yuv(from) && !desc->log2_chroma_w && !desc->log2_chroma_h;
    char rgb[128] = "", yuv[128] = "";

    for (int i = 0; i < FF_ARRAY_ELEMS(out_formats); i++) {
        const int is_rgb = remap_is_rgb(out_formats[i]);
        char *list       = is_rgb ? rgb : yuv;

        if (to == out_formats[i] && (is_rgb || !is_444))
            return 0;
        av_strlcatf(list, sizeof(rgb), "%s%s", *list ? ", " : "",
                    av_get_pix_fmt_name(out_formats[i]));
    }
    return REMAP_REFUSE(logctx, "Cannot convert %s to %s. Any source can become %s. "
                        "Any but 4:4:4 YUV can also become %s.\n", desc ? desc->name : "anything",
                        av_get_pix_fmt_name(to), rgb, yuv);
}

static av_cold void find_components(RemapComponent components[4], const RemapFormat *f)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(f->pix_fmt);
    const int has_alpha = remap_has_alpha(f->pix_fmt);
    const int nb_colors = desc->nb_components - has_alpha;

    for (int c = 0; c < 4; c++) {
        const AVComponentDescriptor *comp = &desc->comp[c < 3 ? c : nb_colors];

        components[c] = (RemapComponent){ .plane = -1 };
        if (c < 3 ? c < nb_colors : has_alpha)
            components[c] = (RemapComponent){ comp->plane, comp->offset / f->sample_size };
    }
}

av_cold int ff_remap_init_conversion(RemapScene *scene)
{
    RemapPlan *plan = &scene->plan;

    plan->is_widened = remap_is_yuv(plan->format.pix_fmt) && plan->format.depth == 8;
    find_components(plan->conversion.sources, &plan->format);
    find_components(plan->conversion.targets, &plan->output);
    /* A byte that is only padding is written as opaque. */
    if (plan->output.planes[0].nb_samples == 4)
        plan->conversion.targets[3] = (RemapComponent){ .plane = 0, .index = 3 };
    return ff_remap_check_conversion(plan->format.pix_fmt, plan->output.pix_fmt,
                                     scene->params.logctx);
}

/**
 * A sample is offsets[c] + scales[c] * value.
 * The values of R, G, B and Y run from 0 to 1, and those of U and V from -0.5 to 0.5.
 */
typedef struct Levels {
    double scales[4], offsets[4];
    double max;
} Levels;

static Levels find_levels(const RemapFormat *f, int is_full, int extra_bits)
{
    const double unit = f->is_float ? 0 : 1 << (f->depth - 8 + extra_bits);
    const int is_rgb  = remap_is_rgb(f->pix_fmt);
    Levels levels     = { .max = f->is_float ? 1 : ((1 << f->depth) - 1) << extra_bits };

    for (int c = 0; c < 4; c++) {
        const int is_chroma = (c == 1 || c == 2) && !is_rgb;
        const int is_whole  = is_full || c == 3 || is_rgb;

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
    memcpy(m, (double[9]){ r,                g,                b,
                           -r / (2 - 2 * b), -g / (2 - 2 * b), 0.5,
                           0.5,              -g / (2 - 2 * r), -b / (2 - 2 * r) }, 9 * sizeof(*m));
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
static void write_formulas(RemapPlan *plan, const RemapJob *job, const double m[9], int is_full)
{
    RemapConversion *c = &plan->conversion;
    const Levels from  = find_levels(&plan->format, is_full, 8 * plan->is_widened);
    const Levels to    = find_levels(&plan->output, 0, 0);
    const int from_rgb_bytes = remap_is_rgb(plan->format.pix_fmt) && plan->format.depth == 8;
    const int keeps_range    = plan->format.is_float && plan->output.is_float;

    for (int i = 0; i < 3; i++) {
        RemapFormula *f = &c->formulas[i];
        double offset   = to.offsets[i];

        *f = (RemapFormula){
            .low   = keeps_range ? -INFINITY : 0,
            .high  = keeps_range ?  INFINITY : to.max,
            .scale = 1 / job->std[i],
            .bias  = -job->mean[i] / job->std[i],
        };
        for (int j = 0; j < 3; j++) {
            const double factor = to.scales[i] * m[3 * i + j] / from.scales[j];

            if (c->sources[j].plane < 0 || (c->is_plain && i != j))
                continue;
            f->factors[c->is_plain ? 0 : j] = factor;
            offset -= factor * from.offsets[j];
        }
        f->offset = offset;
        if (from_rgb_bytes && !remap_is_rgb(plan->output.pix_fmt))
            round_formula(f, REMAP_FACTOR_BITS - (plan->output.depth - 8));
    }

    c->formulas[3] = (RemapFormula){ .high = to.max, .scale = 1 };
    if (c->sources[3].plane >= 0 && remap_has_alpha(plan->output.pix_fmt))
        c->formulas[3].factors[0] = to.max / from.max;
    else
        c->formulas[3].offset = to.max;
}

static void widen(RemapFormat *work, const RemapFormat *format)
{
    work->depth       = 16;
    work->sample_size = 2;
    for (int p = 0; p < work->nb_planes; p++) {
        for (int i = 0; i < 4; i++) {
            work->planes[p].fill.u16[i] = format->planes[p].fill.u8[i] << 8;
            work->planes[p].blacks[i]   = FFMAX(format->planes[p].blacks[i] * 256, -1);
        }
    }
}

int ff_remap_update_conversion(RemapScene *scene, AVFrame *out, const AVFrame *source)
{
    RemapPlan *plan    = &scene->plan;
    const int from_rgb = remap_is_rgb(plan->format.pix_fmt);
    const int to_rgb   = remap_is_rgb(plan->output.pix_fmt);
    enum AVColorSpace space = source->colorspace;
    double m[9], to_yuv[9];

    /* As libswscale takes it. Gray is the same in any. */
    if (space == AVCOL_SPC_UNSPECIFIED || !remap_is_yuv(plan->format.pix_fmt))
        space = to_rgb ? AVCOL_SPC_SMPTE170M : out->colorspace;
    ff_remap_update_color(scene, source, space);
    if (plan->is_widened)
        widen(&plan->work, &plan->format);

    plan->conversion.is_plain = from_rgb == to_rgb;
    if (plan->conversion.is_plain)
        remap_matrix_identity(m);
    else if (!find_matrix(to_rgb ? to_yuv : m, space))
        return REMAP_REFUSE(scene->params.logctx, "Cannot convert between RGB and the color space "
                            "%s.\n", av_color_space_name(space));
    else if (to_rgb)
        remap_matrix_invert(m, to_yuv);
    write_formulas(plan, scene->job, m, ff_remap_is_full_range(&plan->format, source));

    out->chroma_location = to_rgb ? AVCHROMA_LOC_UNSPECIFIED : ff_remap_find_siting(plan, source);
    if (!remap_has_alpha(plan->output.pix_fmt))
        out->alpha_mode = AVALPHA_MODE_UNSPECIFIED;
    return 0;
}
