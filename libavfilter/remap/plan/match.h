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

/**
 * @file
 * Find the curves that make the seams of a frame vanish, for both C and CUDA.
 *
 * remap_set_band() makes means of the sums of bands.h. Starting from each of a few shoulders,
 * remap_fit_shapes() then fits the curves of luma, and after those the curves of any other level.
 * remap_move_match() moves the layers' curves towards the fits that leave the least steps.
 *
 * A seam has a dark and a bright part. A fit is weakened until it makes neither part of any seam
 * worse than it is with the first shapes: a gain of 1 for luma, and luma's for the other levels.
 */

#ifndef AVFILTER_REMAP_PLAN_MATCH_H
#define AVFILTER_REMAP_PLAN_MATCH_H

#include "bands.h"
#include "curve.h"

/* The shoulders run from 7/8 down to 3/8. */
#define REMAP_NB_SHOULDERS    5
#define REMAP_SHOULDER_STEP   0.125f
#define REMAP_LOWEST_SHOULDER (1 - REMAP_NB_SHOULDERS * REMAP_SHOULDER_STEP)

/** The bands from this one on are a seam's bright part. */
#define REMAP_BRIGHT_BAND 6

typedef struct RemapProbeBand {
    float count;
    float means[REMAP_MAX_LEVELS][2];   ///< of each level, in each of the two layers
} RemapProbeBand;

/** The shapes of one level, and what it takes to find them. */
typedef struct RemapFitting {
    RemapShape shapes[REMAP_MAX_LAYERS];
    float step;                         ///< the mean of those that they leave

    int too_steep;                      ///< a bit for each layer whose highlights have got worse
    float changes[REMAP_MAX_LAYERS];    ///< factors for the gains
    float weights[REMAP_MAX_PAIRS][2];  ///< of the dark and the bright part of each seam
    float sums[REMAP_MAX_PAIRS][2];     ///< of what is shown on each side of it, weighted
} RemapFitting;

typedef struct RemapMatcher {
    RemapProbeBand bands[REMAP_MAX_PAIRS][REMAP_NB_BANDS + 1];
    RemapFitting fits[REMAP_NB_SHOULDERS][REMAP_MAX_LEVELS];
} RemapMatcher;

/** Some shapes for one level, and the seams that they are tried on. */
typedef struct RemapTrial {
    const RemapMatcher *matcher;
    const RemapMeter *meter;
    int nb_layers, nb_pairs;
    int level;
    float shoulder;     ///< that luma starts with
    const RemapShape *shapes, *luma_shapes;
} RemapTrial;

/** The step across a part of a seam, summed over its probes. */
typedef struct RemapStep {
    float before, after;    ///< with the first shapes, and with a trial's
    float count;
    float sums[2];          ///< of what is shown on each side, weighted
} RemapStep;

REMAP_INLINE void remap_set_band(RemapProbeBand *band, const RemapSums *sums)
{
    const float divisor = remap_max(sums->count, 1) * REMAP_LEVEL_ONE;

    band->count = sums->count;
    REMAP_ROLLED
    for (int level = 0; level < REMAP_MAX_LEVELS; level++) {
        band->means[level][0] = sums->amounts[level][0] / divisor;
        band->means[level][1] = sums->amounts[level][1] / divisor;
    }
}

/** Floats have no white that they are clipped to, and so no shoulder. */
REMAP_INLINE float remap_shoulder(const RemapMetering *m, int index)
{
    return m->is_float ? 1 : 1 - remap_mulf(1 + index, REMAP_SHOULDER_STEP);
}

/** The shape that a fit starts from, and that a layer keeps if it has nothing to match. */
REMAP_INLINE RemapShape remap_first_shape(const RemapTrial *t, int layer)
{
    const RemapShape plain = { 1, t->shoulder };

    return t->level ? t->luma_shapes[layer] : plain;
}

REMAP_INLINE RemapCurve remap_trial_curve(const RemapTrial *t, int layer, RemapShape shape)
{
    return remap_scale_curve(remap_find_curve(shape), t->meter->bases[layer]);
}

/** Make the levels of a color on two sides what they would be if luma had no step. */
REMAP_INLINE void remap_discount_luma(float levels[2], const float lumas[2])
{
    const float mean = remap_mulf(lumas[0] + lumas[1], 0.5f);

    levels[0] = remap_mulf(levels[0], mean / lumas[0]);
    levels[1] = remap_mulf(levels[1], mean / lumas[1]);
}

/** @param weight of the part in the sums, from 1 up */
REMAP_INLINE RemapStep remap_sum_step(const RemapTrial *t, int pair, int is_bright, float weight)
{
    const int *layers = t->meter->pairs[pair].layers;
    const int end     = is_bright ? REMAP_NB_BANDS + 1 : REMAP_BRIGHT_BAND;
    RemapStep step    = { 0, 0, 0, { 0, 0 } };
    RemapCurve curves[2], first_curves[2];

    REMAP_UNROLL
    for (int i = 0; i < 2; i++) {
        curves[i]       = remap_trial_curve(t, layers[i], t->shapes[layers[i]]);
        first_curves[i] = remap_trial_curve(t, layers[i], remap_first_shape(t, layers[i]));
    }

    REMAP_ROLLED
    for (int b = is_bright ? REMAP_BRIGHT_BAND : 0; b < end; b++) {
        const RemapProbeBand *band = &t->matcher->bands[pair][b];
        float before[2], after[2], lumas[2], miss, share;

        if (!band->count)
            continue;
        REMAP_UNROLL
        for (int i = 0; i < 2; i++) {
            before[i] = remap_apply_curve(first_curves[i], band->means[t->level][i]);
            after[i]  = remap_apply_curve(curves[i],       band->means[t->level][i]);
            lumas[i]  = remap_apply_curve(first_curves[i], band->means[0][i]);
        }
        if (t->level) {
            remap_discount_luma(before, lumas);
            remap_discount_luma(after,  lumas);
        }

        miss         = fabsf(after[0] - after[1]);
        step.before += remap_mulf(band->count, fabsf(before[0] - before[1]));
        step.after  += remap_mulf(band->count, miss);
        step.count  += band->count;

        /* A band counts the less the further it is off. One that is clipped says nothing of the
         * gains, and counts only once its part has got worse. */
        share = remap_mulf(band->count, weight - (b == REMAP_CLIPPED_BAND)) / (miss + 1.0f / 32);
        step.sums[0] += remap_mulf(after[0], share);
        step.sums[1] += remap_mulf(after[1], share);
    }
    return step;
}

/** @param allowed what each probe may gain. One probe that is far off is allowed for as well. */
REMAP_INLINE int remap_has_grown(RemapStep step, float allowed)
{
    return step.after > step.before + remap_mulf(step.count, allowed) + 0.125f;
}

/**
 * Sum up the seams as a trial shows them. Seldom can all steps vanish, so a part that has paid
 * for the others is given more weight for the next time.
 *
 * @return whether any part is worse, by more than half of what a byte resolves
 */
REMAP_INLINE int remap_try(RemapFitting *fit, const RemapTrial *t)
{
    float total = 0, count = 0;
    int is_worse = 0;

    fit->too_steep = 0;
    REMAP_ROLLED
    for (int pair = 0; pair < t->nb_pairs; pair++) {
        const int *layers = t->meter->pairs[pair].layers;

        fit->sums[pair][0] = fit->sums[pair][1] = 0;
        REMAP_ROLLED
        for (int part = 0; part < 2; part++) {
            const RemapStep step = remap_sum_step(t, pair, part, fit->weights[pair][part]);

            fit->sums[pair][0] += step.sums[0];
            fit->sums[pair][1] += step.sums[1];
            total              += step.after;
            count              += step.count;
            if (remap_has_grown(step, 0))
                fit->weights[pair][part] = remap_mulf(fit->weights[pair][part], 1.5f);
            if (remap_has_grown(step, 0.5f / 255)) {
                is_worse        = 1;
                fit->too_steep |= part << layers[0] | part << layers[1];
            }
        }
    }
    fit->step = total / remap_maxf(count, 1);
    return is_worse;
}

/** Find the change that makes a layer as bright as its neighbors are with theirs, or else 0. */
REMAP_INLINE float remap_follow_neighbors(const RemapFitting *fit, const RemapTrial *t, int layer)
{
    float own = 0, others = 0;

    REMAP_ROLLED
    for (int pair = 0; pair < t->nb_pairs; pair++) {
        const int *layers = t->meter->pairs[pair].layers;
        const int side    = layers[1] == layer;

        if (layers[side] != layer || !(fit->sums[pair][0] > 0 && fit->sums[pair][1] > 0))
            continue;
        own    += fit->sums[pair][side];
        others += remap_mulf(fit->sums[pair][!side], fit->changes[layers[!side]]);
    }
    return own > 0 ? others / own : 0;
}

/** Find how many times brighter a trial makes the seams of some layers, which have a bit each. */
REMAP_INLINE float remap_brightening(const RemapTrial *t, int layers)
{
    float before = 0, after = 0;

    REMAP_ROLLED
    for (int i = 0; i < 2 * t->nb_pairs; i++) {
        const int pair = i / 2, side = i % 2, layer = t->meter->pairs[pair].layers[side];
        RemapCurve curve;

        if (!(layers >> layer & 1))
            continue;
        curve = remap_trial_curve(t, layer, t->shapes[layer]);

        REMAP_ROLLED
        for (int b = 0; b < REMAP_NB_BANDS; b++) {
            const RemapProbeBand *band = &t->matcher->bands[pair][b];
            const float mean           = band->means[t->level][side];

            before += remap_mulf(band->count, remap_mulf(mean, t->meter->bases[layer]));
            after  += remap_mulf(band->count, remap_apply_curve(curve, mean));
        }
    }
    return before > 0 ? after / before : 1;
}

/**
 * Move the gains to where the sums would agree if the curves were straight. The seams stay as
 * bright on the whole as they are with no curves. A curve that is too steep bends earlier, and so
 * does less to the highlights.
 *
 * @return whether any gain has moved noticeably
 */
REMAP_INLINE int remap_improve(RemapFitting *fit, const RemapTrial *t)
{
    int has_moved = 0;
    float brightening;

    REMAP_ROLLED
    for (int i = 0; i < t->nb_layers; i++)
        fit->changes[i] = 1;
    REMAP_ROLLED
    for (int sweep = 0; sweep < t->nb_layers; sweep++) {
        REMAP_ROLLED
        for (int i = 0; i < t->nb_layers; i++)
            fit->changes[i] = remap_follow_neighbors(fit, t, i);
    }

    REMAP_ROLLED
    for (int i = 0; i < t->nb_layers; i++) {
        RemapShape *shape = &fit->shapes[i];

        shape->gain = remap_clipf(remap_mulf(shape->gain, fit->changes[i]), 0.125f, 8);
        if (fit->too_steep >> i & 1 && shape->shoulder < 1)
            shape->shoulder = remap_maxf(shape->shoulder - REMAP_SHOULDER_STEP,
                                         REMAP_LOWEST_SHOULDER);
    }
    brightening = remap_brightening(t, ~0);
    REMAP_ROLLED
    for (int i = 0; i < t->nb_layers; i++) {
        fit->shapes[i].gain = remap_clipf(fit->shapes[i].gain / brightening, 0.125f, 8);
        if (!fit->changes[i])
            fit->shapes[i] = remap_first_shape(t, i);
        else
            has_moved |= fabsf(fit->changes[i] - brightening) > 1.0f / 2048;
    }
    return has_moved;
}

REMAP_INLINE float remap_approach(float value, float aim, float rate)
{
    return value + remap_mulf(aim - value, rate);
}

REMAP_INLINE void remap_move_shape(RemapShape *shape, RemapShape aim, float rate)
{
    shape->gain     = remap_approach(shape->gain,     aim.gain,     rate);
    shape->shoulder = remap_approach(shape->shoulder, aim.shoulder, rate);
}

/** @param index of the shoulder. For any other level, luma must have been fitted with that. */
REMAP_INLINE void remap_fit_shapes(RemapMatcher *matcher, const RemapMeter *meter,
                                   const RemapMetering *m, int index, int level)
{
    const int nb_rounds = 10, nb_retreats = 8;
    RemapFitting *fit   = &matcher->fits[index][level];
    const RemapTrial t  = { matcher, meter, m->nb_layers, m->nb_pairs, level,
                            remap_shoulder(m, index), fit->shapes, matcher->fits[index]->shapes };

    REMAP_ROLLED
    for (int i = 0; i < m->nb_layers; i++)
        fit->shapes[i] = remap_first_shape(&t, i);
    REMAP_ROLLED
    for (int i = 0; i < m->nb_pairs; i++)
        fit->weights[i][0] = fit->weights[i][1] = 1;

    REMAP_ROLLED
    for (int round = 0; round < nb_rounds; round++) {
        const int is_worse = remap_try(fit, &t);

        if (!remap_improve(fit, &t) && !is_worse)
            break;
    }

    /* Go back towards the first shapes, in even steps. */
    REMAP_ROLLED
    for (int left = nb_retreats; remap_try(fit, &t) && left; left--) {
        REMAP_ROLLED
        for (int i = 0; i < m->nb_layers; i++)
            remap_move_shape(&fit->shapes[i], remap_first_shape(&t, i), 1.0f / left);
    }
}

/** @return the index of the shoulder whose fits leave the least steps */
REMAP_INLINE int remap_choose_shoulder(const RemapMatcher *matcher, const RemapMetering *m)
{
    float least = REMAP_INFINITY;
    int best    = 0;

    REMAP_ROLLED
    for (int i = 0; i < REMAP_NB_SHOULDERS; i++) {
        /* Seams that have no highlights do not tell the shoulders apart. Then 3/4 is to win. */
        float cost = remap_mulf(fabsf(remap_shoulder(m, i) - 0.75f), 1.0f / 255);

        REMAP_ROLLED
        for (int level = 0; level < m->nb_levels; level++)
            cost += matcher->fits[i][level].step;
        if (cost < least) {
            least = cost;
            best  = i;
        }
    }
    return best;
}

/** Find the curve that one component of a layer is rendered with. */
REMAP_INLINE RemapCurve remap_component_curve(const RemapMatch *match, const RemapMetering *m,
                                              int layer, int component)
{
    const int has_color     = m->nb_levels > 1;
    const RemapShape chroma = { has_color ? 1 : match->saturations[layer], 1 };

    /* Chroma is rendered apart from luma, and so has no knee. For color, see tint.h. */
    if (m->is_yuv && component)
        return remap_find_curve(chroma);
    return remap_find_curve(match->shapes[m->is_rgb && has_color ? 1 + component : 0][layer]);
}

REMAP_INLINE void remap_move_match(RemapMatch *match, const RemapMatcher *matcher,
                                   const RemapMeter *meter, const RemapMetering *m)
{
    const int best           = remap_choose_shoulder(matcher, m);
    const RemapFitting *fits = matcher->fits[best];
    const RemapTrial luma    = { matcher, meter, m->nb_layers, m->nb_pairs, 0,
                                 remap_shoulder(m, best), fits->shapes, fits->shapes };

    REMAP_ROLLED
    for (int i = 0; i < m->nb_layers; i++) {
        match->saturations[i] = remap_approach(match->saturations[i],
                                               remap_brightening(&luma, 1 << i), m->rate);
        REMAP_ROLLED
        for (int level = 0; level < m->nb_levels; level++)
            remap_move_shape(&match->shapes[level][i], fits[level].shapes[i], m->rate);
        REMAP_ROLLED
        for (int c = 0; c < 3; c++) {
            const RemapCurve curve = remap_component_curve(match, m, i, c);

            match->tones[i][c] = remap_round_curve(remap_scale_curve(curve, meter->bases[i]),
                                                   m->range << m->widening);
        }
    }
}

#endif /* AVFILTER_REMAP_PLAN_MATCH_H */
