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

#include "libavutil/intreadwrite.h"
#include "libavutil/pixdesc.h"

#include "libavfilter/filters.h"
#include "libavfilter/formats.h"
#include "libavfilter/remap/filter/format.h"

#include "packed.h"

static int offers_only_packed(const AVFilterLink *link)
{
    enum AVPixelFormat all[AV_PIX_FMT_NB + 1];
    const int count = ff_link_count_offered(link, ff_remap_packed_formats);

    for (int i = 0; i < AV_PIX_FMT_NB; i++)
        all[i] = i;
    all[AV_PIX_FMT_NB] = AV_PIX_FMT_NONE;
    return count > 0 && count == ff_link_count_offered(link, all);
}

static int has(const AVFilterFormats *list, int value)
{
    for (unsigned i = 0; list && i < list->nb_formats; i++)
        if (list->formats[i] == value)
            return 1;
    return 0;
}

static int has_all(const AVFilterFormats *list, const AVFilterFormats *values)
{
    for (unsigned i = 0; values && i < values->nb_formats; i++)
        if (!has(list, values->formats[i]))
            return 0;
    return !!values;
}

/**
 * Whether yuv422p in a source's colors is sure to be taken from a link, and from those
 * that it is passed on to.
 *
 * @param depth ends a walk round a cycle
 */
static int takes_planar(const AVFilterLink *link, const AVFilterFormatsConfig *source, unsigned depth)
{
    const AVFilterFormats *list = link->outcfg.formats;
    const AVFilterContext *next = link->dst;

    if (!depth || !has(list, AV_PIX_FMT_YUV422P) ||
        !has_all(link->outcfg.color_spaces, source->color_spaces) ||
        !has_all(link->outcfg.color_ranges, source->color_ranges))
        return 0;

    for (unsigned i = 0; i < next->nb_inputs; i++)
        if (next->inputs[i] != link && next->inputs[i]->outcfg.formats == list)
            return 0;
    for (unsigned i = 0; i < next->nb_outputs; i++)
        if (next->outputs[i]->incfg.formats == list && !takes_planar(next->outputs[i], source, depth - 1))
            return 0;
    return 1;
}

int ff_remap_takes_packed(const AVFilterContext *ctx)
{
    const RemapContext *s = ctx->priv;

    for (int i = 0; i < s->rig.nb_inputs; i++)
        if (!offers_only_packed(ctx->inputs[i]))
            return 0;
    /* If what follows wants another format, the picture has always been converted before this filter. */
    return s->options.out_format != AV_PIX_FMT_NONE ||
           takes_planar(ctx->outputs[0], &ctx->inputs[0]->incfg, ctx->graph->nb_filters);
}

/** Gather the even bytes in the lower half, and the odd ones in the upper. */
static av_always_inline uint64_t unzip(uint64_t bytes)
{
    uint64_t swap = (bytes ^ bytes >> 8) & 0x0000ff000000ff00;

    bytes ^= swap ^ swap << 8;
    swap   = (bytes ^ bytes >> 16) & 0x00000000ffff0000;
    return bytes ^ swap ^ swap << 16;
}

/** @param luma the offset of its first sample, 0 or 1 */
static av_always_inline void split_row(uint8_t *y, uint8_t *u, uint8_t *v, const uint8_t *src, int w, int luma)
{
    int x = 0;

    for (; x + 8 <= w; x += 8) {
        const uint64_t a = unzip(AV_RL64(src + 2 * x)), b = unzip(AV_RL64(src + 2 * x + 8));
        const uint64_t even = (uint32_t)a | b << 32, odd = a >> 32 | b >> 32 << 32;
        const uint64_t chroma = unzip(luma ? even : odd);

        AV_WL64(y + x, luma ? odd : even);
        AV_WL32(u + x / 2, chroma);
        AV_WL32(v + x / 2, chroma >> 32);
    }
    for (; x < w; x++) {
        y[x]     = src[2 * x + luma];
        u[x / 2] = src[x / 2 * 4 + !luma];
        v[x / 2] = src[x / 2 * 4 + !luma + 2];
    }
}

typedef struct ThreadData {
    AVFrame *out;
    const AVFrame *in;
} ThreadData;

static int split_slice(AVFilterContext *ctx, void *arg, int jobnr, int nb_jobs)
{
    const ThreadData *td = arg;
    const AVFrame *in = td->in, *out = td->out;
    const int end = ff_slice_pos(in->height, jobnr + 1, nb_jobs);

    for (ptrdiff_t row = ff_slice_pos(in->height, jobnr, nb_jobs); row < end; row++) {
        const uint8_t *src = in->data[0] + row * in->linesize[0];
        uint8_t *y = out->data[0] + row * out->linesize[0];
        uint8_t *u = out->data[1] + row * out->linesize[1];
        uint8_t *v = out->data[2] + row * out->linesize[2];

        if (in->format == AV_PIX_FMT_UYVY422)
            split_row(y, u, v, src, in->width, 1);
        else
            split_row(y, u, v, src, in->width, 0);
    }
    return 0;
}

int ff_remap_split(AVFilterContext *ctx, AVFrame *out, const AVFrame *in)
{
    ThreadData td = { out, in };

    return ff_filter_execute(ctx, split_slice, &td, NULL, FFMIN(in->height, ff_filter_get_nb_threads(ctx)));
}

int ff_remap_split_into(AVFilterContext *ctx, AVFrame **out, const AVFrame *in)
{
    int ret;

    if (!*out || (*out)->width != in->width || (*out)->height != in->height) {
        av_frame_free(out);
        if (!(*out = av_frame_alloc()))
            return AVERROR(ENOMEM);
        (*out)->format = AV_PIX_FMT_YUV422P;
        (*out)->width  = in->width;
        (*out)->height = in->height;
        if ((ret = av_frame_get_buffer(*out, 0)) < 0) {
            av_frame_free(out);
            return ret;
        }
    }
    return ff_remap_split(ctx, *out, in);
}
