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

#include "libavutil/common.h"
#include "libavutil/pixdesc.h"

#include "remap_source.h"

static float from_half(unsigned bits)
{
    const int exponent = bits >> 10 & 31, mantissa = bits & 1023;
    const float value  = exponent == 31 ? NAN : ldexpf(mantissa + 1024 * !!exponent, FFMAX(exponent, 1) - 25);

    return bits & 0x8000 ? -value : value;
}

static float sample_at(const RemapSource *s, int c, int x, int y)
{
    const AVFrame *frame = s->frames[c];
    const AVPixFmtDescriptor *desc    = av_pix_fmt_desc_get(frame->format);
    const int is_st = s->kind >= REMAP_KIND_ST;
    const AVComponentDescriptor *comp = &desc->comp[is_st * c];
    const void *p = frame->data[comp->plane] + (ptrdiff_t)y * frame->linesize[comp->plane] +
                    x * comp->step + comp->offset;

    if (comp->depth == 32)
        return *(const float *)p;
    if (desc->flags & AV_PIX_FMT_FLAG_FLOAT)
        return from_half(*(const uint16_t *)p);
    return *(const uint16_t *)p / (is_st ? 65535.0f : 1.0f);
}

/** Where output pixel i lies in the map: after *index by the fraction that is returned. */
static double locate(const RemapSource *s, int *index, int i, int map_size, int size)
{
    const double pos = s->kind == REMAP_KIND_ST ? (i + 0.5) * map_size / size - 0.5
                                                : (double)i * (map_size - 1) / FFMAX(size - 1, 1);

    *index = av_clip(pos, 0, FFMAX(map_size - 2, 0));
    return map_size > 1 ? pos - *index : 0;
}

static double stretched_at(const RemapSource *s, int c, int x, int y)
{
    const double fx = locate(s, &x, x, s->frames[c]->width,  s->size[0]);
    const double fy = locate(s, &y, y, s->frames[c]->height, s->size[1]);
    double sum = 0;

    /* A point without weight may be missing, or NaN. */
    for (int i = 0; i < 4; i++) {
        const double weight = (i & 1 ? fx : 1 - fx) * (i & 2 ? fy : 1 - fy);

        if (weight)
            sum += weight * sample_at(s, c, x + i % 2, y + i / 2);
    }
    return sum;
}

static void read_map(const RemapSource *s, float *out, int c, int x0, int y, int count)
{
    const AVFrame *frame = s->frames[c];
    const uint8_t *line  = frame->data[0];

    if (frame->width != s->size[0] || frame->height != s->size[1]) {
        for (int i = 0; i < count; i++)
            out[i] = stretched_at(s, c, x0 + i, y);
    } else if (frame->format == AV_PIX_FMT_GRAYF32) {
        memcpy(out, line + (ptrdiff_t)y * frame->linesize[0] + x0 * sizeof(*out), count * sizeof(*out));
    } else if (frame->format == AV_PIX_FMT_GRAY16) {
        line += (ptrdiff_t)y * frame->linesize[0];
        for (int i = 0; i < count; i++)
            out[i] = ((const uint16_t *)line)[x0 + i];
    } else {
        for (int i = 0; i < count; i++)
            out[i] = sample_at(s, c, x0 + i, y);
    }

    for (int i = 0; s->kind != REMAP_KIND_PIXEL && i < count; i++) {
        /* An ST map starts at the bottom. */
        const double unit = c ? 1.0 - out[i] : out[i];

        out[i] = s->kind == REMAP_KIND_RELATIVE ? out[i] + (c ? y : x0 + i)   :
                 s->kind == REMAP_KIND_ST       ? unit * s->src_size[c] - 0.5 :
                                                  unit * (s->src_size[c] - 1);
    }
}

void ff_remap_source_read(const RemapSource *s, float *xs, float *ys, int x0, int y, int count)
{
    if (!s->projection) {
        read_map(s, xs, 0, x0, y, count);
        read_map(s, ys, 1, x0, y, count);
        return;
    }

    for (int i = 0; i < count; i++) {
        double pos[2];

        ff_remap_project(s->projection, x0 + i, y, pos);
        xs[i] = pos[0];
        ys[i] = pos[1];
    }
}
