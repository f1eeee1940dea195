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

#include "blend.h"

static void add_up(float sums[][REMAP_MAX_LAYERS], const RemapPlan *plan, const RemapMetering *m,
                   const RemapPair *pair, AVFrame *const *inputs)
{
    const RemapFormat *f = &plan->format;
    RemapChannel channels[2];
    unsigned own[2] = { 0 };

    for (int i = 0; i < 2; i++) {
        const RemapLayer *layer = &plan->layers[pair->layers[i]];
        const AVFrame *in       = inputs[layer->input];

        if (!(m->present >> pair->layers[i] & 1))
            return;
        channels[i]          = remap_meter_channel(f->depth, f->shift, f->is_float);
        channels[i].data     = ff_remap_layer_data(plan, layer, in, 0) + m->offset;
        channels[i].linesize = in->linesize[0];
        channels[i].step     = f->planes[0].nb_samples * f->sample_size;
    }
    for (int i = 0; i < pair->nb_probes; i++)
        remap_add_probe(own, channels, m, pair->probes[i]);
    for (int i = 0; i < 2; i++)
        sums[pair->layers[i]][pair->layers[!i]] = own[i];
}

void ff_remap_update_gains(RemapGains *gains, const RemapPlan *plan, AVFrame *const *inputs)
{
    const RemapExposure *exposure = &plan->exposure;
    float sums[REMAP_MAX_LAYERS][REMAP_MAX_LAYERS] = { { 0 } };
    RemapMetering m;

    if (!exposure->meter) {
        for (int i = 0; i < plan->nb_layers; i++)
            gains->now[i] = plan->layers[i].gain;
        return;
    }

    m = ff_remap_describe_metering(plan);
    for (int i = 0; i < m.nb_pairs; i++)
        add_up(sums, plan, &m, &exposure->meter->pairs[i], inputs);
    if (exposure->is_new) {
        m.rate = 1;
        remap_match_gains(gains->next, exposure->meter->bases, exposure->meter->bases, sums, &m);
        m.rate = exposure->rate;
    }
    memcpy(gains->now, gains->next, sizeof(gains->now));
    remap_match_gains(gains->next, gains->now, exposure->meter->bases, sums, &m);
}
