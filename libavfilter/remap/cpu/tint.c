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
#include "libavutil/mem.h"

#include "libavfilter/remap/plan/tint.h"

#include "fields.h"
#include "pixel.h"
#include "tint.h"

typedef struct Tinter {
    RemapMetering metering;
    RemapTinting tinting;
    RemapCurve curves[REMAP_MAX_LAYERS][3];
    uint8_t (*tables)[2][256][256];     ///< as in RemapTints
} Tinter;

/** @param i 0 for U, or 1 for V */
static av_always_inline int tint_sample(const Tinter *t, int layer, int i, int luma, int chroma)
{
    return remap_tint_sample(&t->metering, t->curves[layer][0], t->curves[layer][1 + i], 1 + i,
                             luma, chroma);
}

static void fill_tables(void *opaque, int jobnr, int nb_jobs)
{
    const Tinter t  = *(const Tinter *)opaque;
    const int start = remap_slice_start(256, jobnr,     nb_jobs);
    const int end   = remap_slice_start(256, jobnr + 1, nb_jobs);

    for (int layer = 0; layer < t.metering.nb_layers; layer++)
        for (int i = 0; i < 2; i++)
            for (int luma = start; luma < end; luma++)
                for (int chroma = 0; chroma < 256; chroma++)
                    t.tables[layer][i][luma][chroma] = tint_sample(&t, layer, i, luma, chroma);
}

/** @param size of a sample, as a constant */
static av_always_inline void tint_row(const Tinter *t, int layer, int y, int size)
{
    const RemapMetering *m      = &t->metering;
    const RemapChannel *picture = m->pictures[layer];
    const RemapTinted *tinted   = &t->tinting.layers[layer];
    const int w = picture->size[0], count = picture[1].size[0], step = picture[1].step / size;
    const int log2 = m->log2_chroma[0], shift = size == 1 ? 0 : picture->shift;
    const int last_row    = remap_last_luma(y, m->log2_chroma[1], picture->size[1]);
    const uint8_t *top    = remap_channel_address(picture, 0, y << m->log2_chroma[1]);
    const uint8_t *bottom = remap_channel_address(picture, 0, last_row);
    const uint8_t *src[2];
    uint8_t *dst[2];
    uint8_t (*tables)[256][256] = size == 1 ? t->tables[layer] : NULL;

    for (int i = 0; i < 2; i++) {
        src[i] = remap_channel_address(&picture[1 + i], 0, y);
        dst[i] = tinted->data[i] + y * tinted->linesizes[i];
    }

    for (int x = 0; x < count; x++) {
        const int first = remap_get_sample(top, x << log2, size) >> shift;
        const int last  = remap_get_sample(bottom, remap_last_luma(x, log2, w), size) >> shift;
        const int luma  = (first + last + 1) >> 1;

        REMAP_UNROLL
        for (int i = 0; i < 2; i++) {
            const int chroma = remap_get_sample(src[i], x * step, size) >> shift;
            const int value  = size == 1 ? tables[i][luma][chroma]
                                         : tint_sample(t, layer, i, luma, chroma);

            remap_put_sample(dst[i], x * step, size, value << shift);
        }
    }
}

static void tint_slice(void *opaque, int jobnr, int nb_jobs)
{
    const Tinter *t = opaque;

    for (int layer = 0; layer < t->metering.nb_layers; layer++) {
        const RemapChannel *chroma = &t->metering.pictures[layer][1];
        const int start = remap_slice_start(chroma->size[1], jobnr,     nb_jobs);
        const int end   = remap_slice_start(chroma->size[1], jobnr + 1, nb_jobs);

        for (int y = start; y < end; y++) {
            if (chroma->depth > 8)
                tint_row(t, layer, y, 2);
            else
                tint_row(t, layer, y, 1);
        }
    }
}

int ff_remap_tint(RemapTints *tints, const RemapPlan *plan, AVFrame *const *inputs,
                  const RemapMatch *match, const RemapThreads *threads)
{
    Tinter t = { 0 };

    for (int i = 0; i < plan->nb_layers; i++) {
        const AVFrame *in = inputs[plan->layers[i].input];
        const int ret     = in ? ff_remap_match_frame(&tints->frames[i], in) : 0;

        if (ret < 0)
            return ret;
    }
    ff_remap_describe_metering(&t.metering, plan, inputs, plan->format.pix_fmt);
    ff_remap_describe_tinting(&t.tinting, plan, tints->frames, plan->format.pix_fmt);
    for (int i = 0; i < plan->nb_layers; i++)
        for (int c = 0; c < 3; c++)
            t.curves[i][c] = remap_find_tint_curve(match, &t.metering, i, c);

    if (plan->format.sample_size == 1) {
        if (!tints->tables)
            tints->tables = av_malloc_array(plan->nb_layers, sizeof(*tints->tables));
        if (!tints->tables)
            return AVERROR(ENOMEM);
        t.tables = tints->tables;
        threads->run(threads->opaque, fill_tables, &t, threads->count);
    }
    threads->run(threads->opaque, tint_slice, &t, threads->count);
    return 0;
}

av_cold void ff_remap_tints_uninit(RemapTints *tints)
{
    for (int i = 0; i < REMAP_MAX_LAYERS; i++)
        av_frame_free(&tints->frames[i]);
    av_freep(&tints->tables);
}
