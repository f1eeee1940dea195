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

#include "libavutil/colorspace.h"
#include "libavutil/common.h"
#include "libavutil/csp.h"
#include "libavutil/log.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/filters.h"
#include "libavfilter/formats.h"
#include "libavfilter/video.h"

#include "half.h"
#include "plan.h"

void ff_remap_describe_format(RemapFormat *f, enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(format);

    f->pix_fmt     = format;
    f->nb_planes   = av_pix_fmt_count_planes(format);
    f->depth       = desc->comp[0].depth;
    f->is_float    = !!(desc->flags & AV_PIX_FMT_FLAG_FLOAT);
    f->sample_size = (f->depth + 7) / 8;
    f->shift       = desc->comp[0].shift;
    memset(f->planes, 0, sizeof(f->planes));

    for (int i = 0; i < desc->nb_components; i++) {
        RemapPlane *plane = &f->planes[desc->comp[i].plane];

        plane->grid       = (i == 1 || i == 2) && (desc->log2_chroma_w || desc->log2_chroma_h);
        plane->nb_samples = desc->comp[i].step / f->sample_size;
    }
}

int ff_remap_is_full_range(const RemapFormat *f, const AVFrame *frame)
{
    /* Format negotiation tags gray as such, but not in hardware frames. */
    if (f->pix_fmt == AV_PIX_FMT_GRAY8 && frame->hw_frames_ctx)
        return frame->color_range != AVCOL_RANGE_MPEG;
    return frame->color_range == AVCOL_RANGE_JPEG || ff_fmt_is_forced_full_range(f->pix_fmt) || f->is_float;
}

/**
 * A frame that does not say otherwise is taken as BT.709 with limited range.
 *
 * @param color from R, G and B up to 255, to Y, U and V
 * @param max   the largest sample
 */
static void to_yuv(double color[3], const RemapFormat *f, const AVFrame *frame, enum AVColorSpace space, double max)
{
    const AVLumaCoefficients *bt709 = av_csp_luma_coeffs_from_avcsp(AVCOL_SPC_BT709);
    const AVLumaCoefficients *luma  = av_csp_luma_coeffs_from_avcsp(space);
    const int full = ff_remap_is_full_range(f, frame);
    const int r = color[0], g = color[1], b = color[2];
    const double unit = (max + 1) / 256, swing = full ? max : 224 * unit;
    double kr, kb, y;

    if (!luma || space == AVCOL_SPC_RGB)
        luma = bt709;
    if (!full && luma == bt709) {
        color[0] = RGB_TO_Y_BT709(r, g, b)    * unit;
        color[1] = RGB_TO_U_BT709(r, g, b, 0) * unit;
        color[2] = RGB_TO_V_BT709(r, g, b, 0) * unit;
        return;
    }

    kr = av_q2d(luma->cr);
    kb = av_q2d(luma->cb);
    y  = (kr * r + (1 - kr - kb) * g + kb * b) / 255;
    color[0] = full ? y * max : (16 + 219 * y) * unit;
    color[1] = av_clipd(128 * unit + swing * (b / 255.0 - y) / (2 - 2 * kb), 0, max);
    color[2] = av_clipd(128 * unit + swing * (r / 255.0 - y) / (2 - 2 * kr), 0, max);
}

void ff_remap_set_fill(RemapFormat *f, const uint8_t rgba[4], const AVFrame *frame, enum AVColorSpace space,
                       int legacy)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(f->pix_fmt);
    const int has_alpha = desc->flags & AV_PIX_FMT_FLAG_ALPHA;
    const double max    = f->is_float ? 1 : (1 << f->depth) - 1, alpha = rgba[3] / 255.0;
    const int premultiplied = has_alpha && frame->alpha_mode == AVALPHA_MODE_PREMULTIPLIED;
    double color[4];

    for (int i = 0; i < 3; i++)
        color[i] = premultiplied ? rint(rgba[i] * alpha) : rgba[i];
    if (desc->flags & AV_PIX_FMT_FLAG_RGB) {
        for (int i = 0; i < 3; i++)
            color[i] = legacy && !f->is_float ? color[i] * (max + 1) / 256 : color[i] * max / 255;
    } else {
        to_yuv(color, f, frame, space, max);
    }
    if (has_alpha)
        color[desc->nb_components - 1] = alpha * max;

    for (int i = 0; i < desc->nb_components; i++) {
        RemapPlane *plane = &f->planes[desc->comp[i].plane];
        const int index   = desc->comp[i].offset / f->sample_size;

        if (f->sample_size == 4)
            plane->fill.f32[index] = color[i];
        else if (f->sample_size == 2)
            plane->fill.u16[index] = f->is_float ? remap_to_half(color[i]) : lrint(color[i]) << f->shift;
        else
            plane->fill.u8[index] = lrint(color[i]);
    }
}

void ff_remap_set_levels(RemapFormat *f, const AVFrame *frame)
{
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(f->pix_fmt);
    const int is_rgb = desc->flags & AV_PIX_FMT_FLAG_RGB, is_full = is_rgb || ff_remap_is_full_range(f, frame);
    const int unit   = f->is_float ? 0 : 1 << (f->depth - 8);

    for (int p = 0; p < f->nb_planes; p++)
        for (int i = 0; i < 4; i++)
            f->planes[p].blacks[i] = -1;
    for (int i = 0; i < desc->nb_components - !!(desc->flags & AV_PIX_FMT_FLAG_ALPHA); i++)
        f->planes[desc->comp[i].plane].blacks[desc->comp[i].offset / f->sample_size] =
            (i && !is_rgb ? 128 : is_full ? 0 : 16) * unit;
    f->white = (is_full ? 255 : 235) * unit;
}

void ff_remap_describe_work(RemapPlan *plan)
{
    RemapFormat *work = &plan->work;

    *work = plan->format;
    if (!plan->is_widened)
        return;
    work->depth       = 16;
    work->sample_size = 2;
    for (int p = 0; p < work->nb_planes; p++) {
        for (int i = 0; i < 4; i++) {
            work->planes[p].fill.u16[i] = plan->format.planes[p].fill.u8[i] << 8;
            work->planes[p].blacks[i]   = FFMAX(work->planes[p].blacks[i] * 256, -1);
        }
    }
}

uint8_t *ff_remap_layer_data(const RemapPlan *plan, const RemapLayer *layer, const AVFrame *frame, int p)
{
    const RemapPlane *plane = &plan->format.planes[p];
    const int *log2_chroma  = layer->map.geometry.log2_chroma;
    const ptrdiff_t x = layer->origin[0] >> (plane->grid ? log2_chroma[0] : 0);
    const ptrdiff_t y = layer->origin[1] >> (plane->grid ? log2_chroma[1] : 0);

    return frame->data[p] + y * frame->linesize[p] + x * plane->nb_samples * plan->format.sample_size;
}

RemapMetering ff_remap_describe_metering(const RemapPlan *plan)
{
    const RemapFormat *f           = &plan->format;
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(f->pix_fmt);
    const int offset               = desc->comp[!!(desc->flags & AV_PIX_FMT_FLAG_RGB)].offset;

    return (RemapMetering){
        .nb_layers = plan->nb_layers,
        .nb_pairs  = plan->exposure.nb_pairs,
        .present   = plan->present,
        .offset    = offset,
        .black     = f->planes[0].blacks[offset / f->sample_size],
        .white     = f->white,
        .rate      = plan->exposure.rate,
    };
}

static void log_mesh(void *logctx, int level, const RemapMesh *mesh)
{
    int counts[REMAP_PATCH_LISTED + 1] = { 0 };

    for (int i = 0; i < mesh->nb_patches; i++)
        counts[mesh->patches[i].type]++;
    av_log(logctx, level, "Mesh of %zu bytes. Patches: %d blind, %d whole, %d edged, %d listed.\n",
           mesh->nb_patches * sizeof(RemapPatch) + mesh->lists_size, counts[REMAP_PATCH_BLIND],
           counts[REMAP_PATCH_WHOLE], counts[REMAP_PATCH_EDGED], counts[REMAP_PATCH_LISTED]);
}

static void log_map(void *logctx, int level, const RemapMap *map)
{
    av_log(logctx, level, "Compiled the map to %zu bytes, %.3f a pixel.\n",
           map->size, (double)map->size / map->grids[0].w / map->grids[0].h);

    for (const RemapGrid *grid = map->grids; grid < map->grids + 2 && grid->w; grid++) {
        const RemapTile *tiles = (const RemapTile *)map->data + grid->first_tile;
        int counts[REMAP_TILE_RAW + 1] = { 0 };

        for (int i = 0; i < grid->tiles_x * grid->tiles_y; i++)
            counts[tiles[i].type]++;
        av_log(logctx, level, "%dx%d to %dx%d. Tiles: %d fill, %d smooth, %d corrected, %d raw.\n",
               grid->src_w, grid->src_h, grid->w, grid->h, counts[REMAP_TILE_FILL],
               counts[REMAP_TILE_SMOOTH], counts[REMAP_TILE_DELTA], counts[REMAP_TILE_RAW]);
    }
}

void ff_remap_log_plan(void *logctx, int level, const RemapPlan *plan)
{
    static const char *const methods[] = { "near", "linear", "cubic", "lanczos" };
    static const char *const borders[] = { "fill", "clamp", "reflect", "mirror", "wrap", "ring", "sphere" };
    const RemapMap *map = &plan->layers->map;

    if (level > av_log_get_level())
        return;
    av_log(logctx, level, "Plan: %s, interp %s, border %s%s.\n", av_get_pix_fmt_name(plan->stored),
           methods[plan->method], borders[map->geometry.border],
           plan->may_shrink ? ", averaged where it shrinks" : "");
    if (plan->is_converted)
        av_log(logctx, level, "It is converted to %s.\n", av_get_pix_fmt_name(plan->output.pix_fmt));
    for (int i = 0; i < plan->nb_layers && plan->layers[i].mesh.nb_patches; i++)
        log_mesh(logctx, level, &plan->layers[i].mesh);
    if (plan->is_deferred) {
        av_log(logctx, level, "The GPU compiles the map.\n");
        return;
    }
    for (int i = 0; i < plan->nb_layers; i++)
        log_map(logctx, level, &plan->layers[i].map);
    if (plan->is_mixed)
        av_log(logctx, level, "Mix of %d layers in %zu bytes. %d tiles are blended.\n",
               av_popcount(plan->present), plan->mix.size, plan->mix.nb_blended);
}
