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

#include "libavutil/mem.h"

#include "libavfilter/remap/geometry/matrix.h"

#include "map.h"
#include "resize.h"

/** Where the pixels of a grid lie in the source, along one axis. */
typedef struct Line {
    double step, origin;    ///< pixel i is at origin + i * step
    int size;               ///< of the source
    int margin;             ///< as in RemapGeometry
} Line;

/** The kernel is as much wider as the picture shrinks. */
static double find_width(const Line *line)
{
    return fmax(fabs(line->step), 1);
}

/** Find the taps of a pixel that have any weight. @return the first */
static int find_taps(int *count, const Line *line, int pixel)
{
    const double position = line->origin + pixel * line->step;
    const double reach    = (line->margin + 1) * find_width(line) - 1e-6;
    const int first       = av_clipd(ceil(position - reach), 0, line->size - 1);

    *count = av_clipd(floor(position + reach), first, line->size - 1) - first + 1;
    return first;
}

/** The kernel ends at the source's edge, and what is left of it adds up to 1. */
static void write_weights(int16_t *weights, const Line *line, int pixel, int first, int count)
{
    const double position = av_clipd(line->origin + pixel * line->step, -0.5, line->size - 0.5);
    const double width    = find_width(line);
    double total = 0, sum = 0;
    int given = 0;

    for (int i = 0; i < count; i++)
        total += ff_remap_weight_at((first + i - position) / width, line->margin);
    /* Rounding the running sum keeps small weights from adding up their errors. */
    for (int i = 0; i < count; i++) {
        sum       += ff_remap_weight_at((first + i - position) / width, line->margin);
        weights[i] = lrint(sum / total * (1 << REMAP_WEIGHT_BITS)) - given;
        given     += weights[i];
    }
}

/** @param axis has its first and its end */
static int add_axis(RemapResize *resize, RemapResizeAxis *axis, const Line *line)
{
    const int64_t length = axis->end - axis->first;
    int64_t size;
    uint8_t *data;
    int *starts, count;

    axis->nb_taps = axis->advance = 1;
    for (int i = axis->first; i < axis->end; i++) {
        find_taps(&count, line, i);
        axis->nb_taps = FFMAX(axis->nb_taps, count);
    }
    axis->stride  = FFALIGN(axis->nb_taps, REMAP_RESIZE_ALIGN);
    axis->weights = resize->size;
    size          = axis->weights + length * axis->stride * sizeof(int16_t);
    axis->starts  = size;
    size         += FFALIGN(length, REMAP_RESIZE_ALIGN) * sizeof(int);

    if (size > INT_MAX / 2)
        return AVERROR(ERANGE);
    data = av_fast_realloc(resize->data, &resize->allocated, size);
    if (!data)
        return AVERROR(ENOMEM);
    memset(data + resize->size, 0, size - resize->size);
    resize->data = data;
    resize->size = size;
    starts       = (int *)(data + axis->starts);

    for (int i = 0; i < length; i++) {
        const int first  = find_taps(&count, line, axis->first + i);
        const int start  = FFMIN(first, line->size - axis->nb_taps);
        int16_t *weights = (int16_t *)(data + axis->weights) + i * axis->stride;

        starts[i] = start;
        if (i)
            axis->advance = FFMAX(axis->advance, start - starts[i - 1]);
        write_weights(weights + first - start, line, axis->first + i, first, count);
    }
    return 0;
}

/**
 * Turn the line of the full-size grid into that of the other.
 *
 * @param s,c its axis in the source, and in the output
 */
static void subsample(Line *line, const RemapSiting *siting, int s, int c)
{
    const double own = (double)siting->site[s]     / REMAP_POINT_ONE;
    const double out = (double)siting->out_site[c] / REMAP_POINT_ONE;

    line->origin = ldexp(line->origin + out * line->step - own, -siting->log2_chroma[s]);
    line->step   = ldexp(line->step, siting->out_log2[c] - siting->log2_chroma[s]);
}

/** Count the source's pixels from its other end. */
static void reverse(Line *line)
{
    line->origin = line->size - 1 - line->origin;
    line->step   = -line->step;
}

int ff_remap_compile_resize(RemapResize *resize, const RemapViewfinder *v, const RemapMap *map)
{
    double m[9];
    RemapSiting siting;
    int ret = 0;

    memcpy(m, v->to_ray, sizeof(m));
    remap_matrix_apply(m, v->lens.camera);
    ff_remap_siting_init(&siting, &map->geometry);
    resize->size           = 0;
    resize->is_transposed  = fabs(m[1]) > fabs(m[0]);
    resize->is_upside_down = m[resize->is_transposed ? 3 : 4] / m[8] < 0;

    for (int g = 0; g <= remap_has_chroma_grid(&map->geometry); g++) {
        for (int s = 0; ret >= 0 && s < 2; s++) {
            const RemapGrid *grid = &map->grids[g];
            const int c           = s ^ resize->is_transposed;
            const int log2        = g * siting.out_log2[c];
            const int size        = c ? grid->h : grid->w;
            RemapResizeAxis *axis = &resize->axes[g][s];
            Line line = {
                .step   = m[3 * s + c] / m[8],
                .origin = m[3 * s + 2] / m[8],
                .size   = s ? grid->src_h : grid->src_w,
                .margin = map->geometry.margin,
            };

            *axis = (RemapResizeAxis){ .size = size, .end = size };
            if (v->bar_axis == c) {
                axis->first = lrint(v->window + 0.5 - v->half_window) >> log2;
                axis->end   = AV_CEIL_RSHIFT((int)lrint(v->window + 0.5 + v->half_window), log2);
            }
            if (g)
                subsample(&line, &siting, s, c);
            if (s && resize->is_upside_down)
                reverse(&line);
            ret = add_axis(resize, axis, &line);
        }
    }
    return ret;
}
