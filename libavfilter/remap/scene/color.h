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
 * The plan's formats, its fill color, and the formulas that convert its output.
 */

#ifndef AVFILTER_REMAP_SCENE_COLOR_H
#define AVFILTER_REMAP_SCENE_COLOR_H

#include "libavutil/pixdesc.h"

#include "scene.h"

static inline int remap_is_rgb(enum AVPixelFormat format)
{
    return !!(av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_RGB);
}

static inline int remap_is_yuv(enum AVPixelFormat format)
{
    return !remap_is_rgb(format) && av_pix_fmt_desc_get(format)->nb_components > 2;
}

static inline int remap_has_alpha(enum AVPixelFormat format)
{
    return !!(av_pix_fmt_desc_get(format)->flags & AV_PIX_FMT_FLAG_ALPHA);
}

/** Set the plan's formats, and the subsampling of the scene's geometry. */
void ff_remap_init_color(RemapScene *scene);

/** The siting of whichever of the source and the output has subsampled chroma. */
enum AVChromaLocation ff_remap_find_siting(const RemapPlan *plan, const AVFrame *source);

int ff_remap_is_full_range(const RemapFormat *format, const AVFrame *frame);

/** Set the plan's fill color and levels, for a source whose YUV has that matrix. */
void ff_remap_update_color(RemapScene *scene, const AVFrame *source, enum AVColorSpace space);

/** Fail, saying why, unless a source can be converted to a format. AV_PIX_FMT_NONE is any. */
int ff_remap_check_conversion(enum AVPixelFormat from, enum AVPixelFormat to, void *logctx);

int ff_remap_init_conversion(RemapScene *scene);

/**
 * In place of ff_remap_update_color(), for a plan that is converted. Also sets its formulas.
 *
 * @param out has its color space and range, and gets its other tags
 */
int ff_remap_update_conversion(RemapScene *scene, AVFrame *out, const AVFrame *source);

#endif /* AVFILTER_REMAP_SCENE_COLOR_H */
