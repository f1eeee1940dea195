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
 * What is kept to match the layers at their seams, for both C and CUDA.
 *
 * A probe is a point of the scene that two layers show. For each frame, an engine reads the probes
 * of each pair of layers, as bands.h says. From that it moves the layers' curves, as match.h says,
 * and renders the next frame with them. So nothing has to wait for the readings.
 *
 * A level is a brightness, from 0 for black to 1 for white. Exposure is matched by the level of
 * luma. For color, those of red, green and blue follow it, or for YUV those of blue and red.
 */

#ifndef AVFILTER_REMAP_PLAN_METER_H
#define AVFILTER_REMAP_PLAN_METER_H

#include "blend.h"
#include "channel.h"

#define REMAP_MAX_PROBES 256
#define REMAP_MAX_LEVELS 4
#define REMAP_MAX_PAIRS  (REMAP_MAX_LAYERS * (REMAP_MAX_LAYERS - 1) / 2)

/** What a curve of curve.h is made from. */
typedef struct RemapShape {
    float gain;
    /** The higher of the levels that the knee has before and after the curve, or 1 for none. */
    float shoulder;
} RemapShape;

typedef struct RemapPair {
    int layers[2];
    int nb_probes;
    int probes[REMAP_MAX_PROBES][2][2];     ///< the pixel in each layer
} RemapPair;

/** What changes from frame to frame. */
typedef struct RemapMatch {
    RemapShape shapes[REMAP_MAX_LEVELS][REMAP_MAX_LAYERS];
    float saturations[REMAP_MAX_LAYERS];    ///< the gains of chroma, unless color is matched
    RemapTone tones[REMAP_MAX_LAYERS][3];   ///< that render those, by layer and component
} RemapMatch;

/** There are no pointers in it. */
typedef struct RemapMeter {
    float bases[REMAP_MAX_LAYERS];      ///< the layers' own gains, which follow their curves
    RemapMatch match;                   ///< all 0, for an engine to move in its copy
    RemapPair pairs[REMAP_MAX_PAIRS];
} RemapMeter;

/** What a frame is metered with. */
typedef struct RemapMetering {
    RemapChannel pictures[REMAP_MAX_LAYERS][3];     ///< the components of each layer
    int nb_layers, nb_pairs;
    int present;        ///< a bit for each layer
    int nb_levels;      ///< 1, unless color is matched
    int is_rgb, is_yuv; ///< gray is neither
    int is_float;       ///< so that nothing is clipped
    int log2_chroma[2];
    int black, gray;    ///< the samples of luma and of chroma that have no light
    int range;          ///< from black to white
    int widening;       ///< how many more bits the samples have that tones are applied to
    float rate;         ///< the part of the way that the curves move
} RemapMetering;

/** A layer's U and V once they are tinted, stored as the source's are. See tint.h. */
typedef struct RemapTinted {
    unsigned char *data[2];
    long long linesizes[2];
} RemapTinted;

typedef struct RemapTinting {
    RemapTinted layers[REMAP_MAX_LAYERS];
} RemapTinting;

#endif /* AVFILTER_REMAP_PLAN_METER_H */
