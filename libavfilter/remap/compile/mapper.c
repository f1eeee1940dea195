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

#include "config.h"

#include "libavutil/common.h"
#include "libavutil/hwcontext.h"
#include "libavutil/pixdesc.h"

#include "mapper.h"

static RemapChannel get_channel(const AVFrame *frame, int component)
{
    const AVBufferRef *frames         = frame->hw_frames_ctx;
    const enum AVPixelFormat format   = frames ? ((AVHWFramesContext *)frames->data)->sw_format
                                               : frame->format;
    const AVPixFmtDescriptor *desc    = av_pix_fmt_desc_get(format);
    const AVComponentDescriptor *comp = &desc->comp[component];

    return (RemapChannel){
        .data       = frame->data[comp->plane] + comp->offset,
        .linesize   = frame->linesize[comp->plane],
        .size       = { frame->width, frame->height },
        .step       = comp->step,
        .depth      = comp->depth,
        .shift      = comp->shift,
        .is_float   = desc->flags & AV_PIX_FMT_FLAG_FLOAT,
        .is_swapped = !!(desc->flags & AV_PIX_FMT_FLAG_BE) != HAVE_BIGENDIAN,
        .divisor    = 1,
    };
}

RemapChannel ff_remap_mapper_channel(const RemapMapper *s, int c)
{
    const int is_st  = s->kind >= REMAP_KIND_ST;
    RemapChannel map = get_channel(s->frames[c], is_st ? c : 0);

    if (is_st)
        map.divisor = (1LL << map.depth) - 1;
    return map;
}

int ff_remap_mapper_is_gray(const AVFrame *frame)
{
    const RemapChannel red = get_channel(frame, 0);

    if (!(av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_RGB))
        return 1;
    for (int c = 1; c < 3; c++) {
        const RemapChannel other = get_channel(frame, c);

        for (int y = 0; y < frame->height; y++)
            for (int x = 0; x < frame->width; x++)
                if (remap_channel_bits(&red, x, y) != remap_channel_bits(&other, x, y))
                    return 0;
    }
    return 1;
}

const uint16_t *ff_remap_mapper_whole_row(const RemapMapper *s, int c, int y)
{
    if (s->get_row != ff_remap_read_maps || s->kind != REMAP_KIND_PIXEL)
        return NULL;
    for (int i = 0; i < 2; i++)
        if (s->frames[i]->format != AV_PIX_FMT_GRAY16 ||
            s->frames[i]->width != s->size[0] || s->frames[i]->height != s->size[1])
            return NULL;
    return (const uint16_t *)(s->frames[c]->data[0] + (ptrdiff_t)y * s->frames[c]->linesize[0]);
}

static float read_column(const RemapChannel *map, int x, const RemapMapIndex *y)
{
    x = FFMIN(x, map->size[0] - 1);
    return remap_blend(remap_channel_value(map, x, y->index),
                       remap_channel_value(map, x, FFMIN(y->index + 1, map->size[1] - 1)), y);
}

static void read_stretched(const RemapMapper *s, const RemapChannel *map, float *out,
                           int x0, int y0, int count)
{
    const RemapMapIndex y = remap_find_index(s->kind, y0, map->size[1], s->size[1]);
    RemapMapIndex x       = remap_find_index(s->kind, x0, map->size[0], s->size[0]);
    float a = read_column(map, x.index, &y), b = read_column(map, x.index + 1, &y);

    for (int i = 0; i < count; ) {
        const int passed = FFMIN(FFMAX(x.rest, 0) / x.unit, FFMAX(map->size[0] - 2 - x.index, 0));

        if (passed) {
            x.index += passed;
            x.rest  -= passed * x.unit;
            a = passed == 1 ? b : read_column(map, x.index, &y);
            b = read_column(map, x.index + 1, &y);
        }
        out[i++] = remap_blend(a, b, &x);
        x.rest  += x.step;

        /* Up to the next point, these need none of remap_blend()'s tests. */
        if (remap_is_finite(b - a))
            for (; i < count && x.rest < x.unit; i++, x.rest += x.step)
                out[i] = a + remap_part_of_rise(b - a, &x);
    }
}

static void read_map(const RemapMapper *s, float *out, int c, int x0, int y, int count)
{
    const RemapChannel map = ff_remap_mapper_channel(s, c);

    if (map.size[0] != s->size[0] || map.size[1] != s->size[1]) {
        read_stretched(s, &map, out, x0, y, count);
    } else if (map.is_float && map.depth == 32 && map.step == sizeof(*out) && !map.is_swapped) {
        memcpy(out, map.data + y * map.linesize + x0 * sizeof(*out), count * sizeof(*out));
    } else if (s->frames[c]->format == AV_PIX_FMT_GRAY16) {
        const uint16_t *line = (const uint16_t *)(map.data + y * map.linesize);

        for (int i = 0; i < count; i++)
            out[i] = line[x0 + i];
    } else {
        for (int i = 0; i < count; i++)
            out[i] = remap_channel_value(&map, x0 + i, y);
    }

    if (s->kind == REMAP_KIND_RELATIVE) {
        for (int i = 0; i < count; i++)
            out[i] += c ? y : x0 + i;
    } else if (s->kind >= REMAP_KIND_ST) {
        const RemapValueScale scale = remap_find_value_scale(s->kind, c, s->src_size[c]);

        for (int i = 0; i < count; i++)
            out[i] = remap_scale_value(out[i], scale);
    }
}

void ff_remap_read_maps(const RemapMapper *s, float *xs, float *ys, int x0, int y, int count)
{
    read_map(s, xs, 0, x0, y, count);
    read_map(s, ys, 1, x0, y, count);
}
