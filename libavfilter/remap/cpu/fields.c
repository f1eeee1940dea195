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

#include "libavfilter/remap/plan/half.h"

#include "fields.h"

int ff_remap_match_frame(AVFrame **frame, const AVFrame *other)
{
    int ret;

    if (*frame && (*frame)->width == other->width && (*frame)->height == other->height)
        return 0;
    av_frame_free(frame);
    *frame = av_frame_alloc();
    if (!*frame)
        return AVERROR(ENOMEM);
    (*frame)->format = other->format;
    (*frame)->width  = other->width;
    (*frame)->height = other->height;
    ret = av_frame_get_buffer(*frame, 0);
    if (ret < 0)
        av_frame_free(frame);
    return ret;
}

static void average_bytes(uint8_t *dst, const uint8_t *a, const uint8_t *b, int count)
{
    for (int x = 0; x < count; x++)
        dst[x] = (a[x] + b[x] + 1) >> 1;
}

static void average_words(uint16_t *dst, const uint16_t *a, const uint16_t *b, int count, int shift)
{
    for (int x = 0; x < count; x++)
        dst[x] = ((a[x] >> shift) + (b[x] >> shift) + 1) >> 1 << shift;
}

static void average_halves(uint16_t *dst, const uint16_t *a, const uint16_t *b, int count)
{
    for (int x = 0; x < count; x++)
        dst[x] = remap_to_half((remap_from_half(a[x]) + remap_from_half(b[x])) / 2);
}

static void average_floats(float *dst, const float *a, const float *b, int count)
{
    for (int x = 0; x < count; x++)
        dst[x] = a[x] / 2 + b[x] / 2;
}

static void average_rows(void *dst, const void *a, const void *b, int bytes, const RemapFormat *f)
{
    if (f->sample_size == 1)
        average_bytes(dst, a, b, bytes);
    else if (!f->is_float)
        average_words(dst, a, b, bytes / 2, f->shift);
    else if (f->sample_size == 2)
        average_halves(dst, a, b, bytes / 2);
    else
        average_floats(dst, a, b, bytes / 4);
}

typedef struct ThreadData {
    AVFrame *dst;
    const AVFrame *src;
    const RemapPlan *plan;
    int field;
} ThreadData;

static void spread_slice(void *arg, int jobnr, int nb_jobs)
{
    const ThreadData *td = arg;
    const AVFrame *src   = td->src;

    for (int p = 0; p < td->plan->format.nb_planes; p++) {
        const RemapPlaneSize size = remap_plane_size(src, src->format, p);
        const int end             = remap_slice_start(size.rows, jobnr + 1, nb_jobs);

        for (ptrdiff_t y = remap_slice_start(size.rows, jobnr, nb_jobs); y < end; y++) {
            const int step        = (y & 1) != td->field && size.rows > 1;
            const ptrdiff_t above = y ? y - step : step;
            const ptrdiff_t below = y + step < size.rows ? y + step : above;
            const uint8_t *first  = src->data[p] + above * src->linesize[p];
            uint8_t *dst          = td->dst->data[p] + y * td->dst->linesize[p];

            /* Nearest sampling makes no new values. */
            if (above == below || td->plan->method == REMAP_INTERP_NEAR)
                memcpy(dst, first, size.bytes);
            else
                average_rows(dst, first, src->data[p] + below * src->linesize[p], size.bytes,
                             &td->plan->format);
        }
    }
}

void ff_remap_spread_field(AVFrame *dst, const AVFrame *src, int field, const RemapPlan *plan,
                           const RemapThreads *threads)
{
    ThreadData td = { .dst = dst, .src = src, .plan = plan, .field = field };

    threads->run(threads->opaque, spread_slice, &td, FFMIN(src->height, threads->count));
}

void ff_remap_copy_bottom_field(AVFrame *dst, const AVFrame *src)
{
    for (int p = 0; p < av_pix_fmt_count_planes(src->format); p++) {
        const RemapPlaneSize size = remap_plane_size(src, src->format, p);

        for (ptrdiff_t y = 1; y < size.rows; y += 2)
            memcpy(dst->data[p] + y * dst->linesize[p], src->data[p] + y * src->linesize[p],
                   size.bytes);
    }
}
