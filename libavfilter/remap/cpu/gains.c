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

#include "libavfilter/remap/plan/match.h"

#include "gains.h"

static void add_up(RemapSums *bands, const RemapMetering *m, const RemapPair *pair)
{
    const int count = remap_is_present(m, pair) ? pair->nb_probes : 0;
    unsigned lumas[REMAP_MAX_PROBES][2], totals[2] = { 0 };

    for (int i = 0; i < count; i++) {
        remap_read_probe(lumas[i], m, pair, i, 0);
        if (!remap_is_lit(lumas[i], m))
            continue;
        totals[0] += lumas[i][0];
        totals[1] += lumas[i][1];
    }

    memset(bands, 0, (REMAP_NB_BANDS + 1) * sizeof(*bands));
    for (int i = 0; i < count; i++) {
        const int band = remap_is_lit(lumas[i], m) ? remap_find_band(lumas[i], totals, m) : -1;
        unsigned amounts[2] = { lumas[i][0], lumas[i][1] };

        if (band < 0)
            continue;
        bands[band].count++;
        for (int level = 0; level < m->nb_levels; level++) {
            if (level)
                remap_read_probe(amounts, m, pair, i, level);
            bands[band].amounts[level][0] += amounts[0];
            bands[band].amounts[level][1] += amounts[1];
        }
    }
}

static void fit_curves(RemapMatcher *matcher, const RemapMeter *meter, const RemapMetering *m)
{
    for (int pair = 0; pair < m->nb_pairs; pair++) {
        RemapSums sums[REMAP_NB_BANDS + 1];

        add_up(sums, m, &meter->pairs[pair]);
        for (int band = 0; band <= REMAP_NB_BANDS; band++)
            remap_set_band(&matcher->bands[pair][band], &sums[band]);
    }
    for (int i = 0; i < REMAP_NB_SHOULDERS; i++)
        for (int level = 0; level < m->nb_levels; level++)
            remap_fit_shapes(matcher, meter, m, i, level);
}

void ff_remap_update_gains(RemapGains *gains, const RemapPlan *plan, AVFrame *const *inputs)
{
    const RemapMeter *meter = plan->exposure.meter;
    RemapMatcher matcher;
    RemapMetering m;

    if (!meter) {
        for (int i = 0; i < plan->nb_layers; i++)
            for (int c = 0; c < 3; c++)
                gains->now.tones[i][c] = remap_plain_tone(remap_round_gain(plan->layers[i].gain));
        return;
    }

    ff_remap_describe_metering(&m, plan, inputs, plan->format.pix_fmt);
    fit_curves(&matcher, meter, &m);
    if (plan->exposure.is_new) {
        gains->next = meter->match;
        m.rate      = 1;
        remap_move_match(&gains->next, &matcher, meter, &m);
        m.rate      = plan->exposure.rate;
    }
    gains->now = gains->next;
    remap_move_match(&gains->next, &matcher, meter, &m);
}
