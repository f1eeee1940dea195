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
 * Keep taps off the black that lies around a picture which does not fill its rectangle.
 *
 * A position that is too near the outline is moved towards the middle, until all that is read
 * for it lies within. That repeats the picture's edge, as clamping does for a rectangle.
 */

#ifndef AVFILTER_REMAP_GEOMETRY_RIM_H
#define AVFILTER_REMAP_GEOMETRY_RIM_H

enum RemapRimShape {
    REMAP_RIM_NONE,
    REMAP_RIM_ELLIPSE,
    REMAP_RIM_SINUSOID,     ///< its width is the cosine of the height
};

/** In pixels of the source. */
typedef struct RemapRim {
    enum RemapRimShape shape;
    double center[2], radius[2];
    double overhang;        ///< what lies farther beyond it has no position
    double taps[2];         ///< how far they reach along x and y
    /** How many pixels of the output the widest sample that is averaged spans, or 0 for none. */
    int spans[2];
} RemapRim;

/** Whether a position's taps lie within the rim, with that many pixels to spare. */
int ff_remap_rim_clears(const RemapRim *rim, const double pos[2], double spare);

/** Whether ff_remap_rim_confine() may move a position, whatever its steps are. */
int ff_remap_rim_is_near(const RemapRim *rim, const double pos[2]);

/** @param steps from the position to that of the next pixel, along the output's x and its y */
void ff_remap_rim_confine(const RemapRim *rim, double pos[2], const double steps[2][2]);

#endif /* AVFILTER_REMAP_GEOMETRY_RIM_H */
