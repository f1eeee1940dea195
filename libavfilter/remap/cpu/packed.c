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

#include "libavutil/common.h"
#include "libavutil/intreadwrite.h"

#include "packed.h"

/** Gather the even bytes in the lower half, and the odd ones in the upper. */
static av_always_inline uint64_t unzip(uint64_t bytes)
{
    uint64_t swap = (bytes ^ bytes >> 8) & 0x0000ff000000ff00;

    bytes ^= swap ^ swap << 8;
    swap   = (bytes ^ bytes >> 16) & 0x00000000ffff0000;
    return bytes ^ swap ^ swap << 16;
}

/** @param luma the offset of its first sample, 0 or 1 */
static av_always_inline void split_row(uint8_t *y, uint8_t *u, uint8_t *v, const uint8_t *src,
                                       int w, int luma)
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

static void split_slice(void *arg, int jobnr, int nb_jobs)
{
    const ThreadData *td = arg;
    const AVFrame *in = td->in, *out = td->out;
    const int end = remap_slice_start(in->height, jobnr + 1, nb_jobs);

    for (ptrdiff_t row = remap_slice_start(in->height, jobnr, nb_jobs); row < end; row++) {
        const uint8_t *src = in->data[0] + row * in->linesize[0];
        uint8_t *y = out->data[0] + row * out->linesize[0];
        uint8_t *u = out->data[1] + row * out->linesize[1];
        uint8_t *v = out->data[2] + row * out->linesize[2];

        if (in->format == AV_PIX_FMT_UYVY422)
            split_row(y, u, v, src, in->width, 1);
        else
            split_row(y, u, v, src, in->width, 0);
    }
}

void ff_remap_split(AVFrame *out, const AVFrame *in, const RemapThreads *threads)
{
    ThreadData td = { .out = out, .in = in };

    threads->run(threads->opaque, split_slice, &td, FFMIN(in->height, threads->count));
}

static int make_planar(AVFrame **frame, int w, int h)
{
    int ret;

    av_frame_free(frame);
    *frame = av_frame_alloc();
    if (!*frame)
        return AVERROR(ENOMEM);
    (*frame)->format = AV_PIX_FMT_YUV422P;
    (*frame)->width  = w;
    (*frame)->height = h;
    ret = av_frame_get_buffer(*frame, 0);
    if (ret < 0)
        av_frame_free(frame);
    return ret;
}

int ff_remap_split_sources(AVFrame *planar[REMAP_MAX_LAYERS], AVFrame *const *sources,
                           const RemapThreads *threads)
{
    for (int i = 0; i < REMAP_MAX_LAYERS; i++) {
        const AVFrame *in = sources[i];
        int ret = 0;

        if (!in) {
            av_frame_free(&planar[i]);
            continue;
        }
        if (!planar[i] || planar[i]->width != in->width || planar[i]->height != in->height)
            ret = make_planar(&planar[i], in->width, in->height);
        if (ret < 0)
            return ret;
        ff_remap_split(planar[i], in, threads);
    }
    return 0;
}
