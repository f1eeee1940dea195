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
 * What the programs that write calibrations call things, and what they mean by them.
 */

#ifndef AVFILTER_REMAP_FILES_CONVENTIONS_H
#define AVFILTER_REMAP_FILES_CONVENTIONS_H

#include "libavfilter/remap/geometry/lens.h"

/** What a key can stand for. */
enum RemapField {
    REMAP_FIELD_MATRIX,
    REMAP_FIELD_FX,
    REMAP_FIELD_FY,
    REMAP_FIELD_FOCAL,              ///< one for both axes, or one for each
    REMAP_FIELD_ASPECT,             ///< fy / fx, where there is no fy
    REMAP_FIELD_PIXEL_ASPECT,       ///< those of its names that cannot be the picture's
    REMAP_FIELD_CX,
    REMAP_FIELD_CY,
    REMAP_FIELD_CENTER,
    REMAP_FIELD_SKEW,

    REMAP_FIELD_MODEL,              ///< its value must be known
    REMAP_FIELD_MAYBE_MODEL,        ///< its value may as well be a product's name
    REMAP_FIELD_DESCRIPTION,        ///< the same, or it may say what the lens is sold as
    REMAP_FIELD_IS_FISHEYE,
    REMAP_FIELD_DISTORTION,
    REMAP_FIELD_RADIAL,
    REMAP_FIELD_TANGENTIAL,
    REMAP_FIELD_COEFFICIENT,        ///< any that has a key of its own
    REMAP_FIELD_OTHER_DISTORTION,   ///< suggests distortion in a form that is not read
    REMAP_FIELD_MAX_TANGENT,        ///< of the angle from the axis up to which the model holds

    REMAP_FIELD_RECTIFICATION,
    REMAP_FIELD_PROJECTION,
    REMAP_FIELD_POSITION,           ///< of the camera in the world
    REMAP_FIELD_VIEW_SIZE,          ///< of the picture that the projection matrix leads to

    REMAP_FIELD_WIDTH,
    REMAP_FIELD_HEIGHT,
    REMAP_FIELD_SIZE,
    REMAP_FIELD_LIKELY_WIDTH,       ///< these three count if the principal point fits them
    REMAP_FIELD_LIKELY_HEIGHT,
    REMAP_FIELD_LIKELY_SIZE,
    REMAP_FIELD_ANY_WIDTH,          ///< these three if it is at their very middle
    REMAP_FIELD_ANY_HEIGHT,
    REMAP_FIELD_ANY_SIZE,
    REMAP_FIELD_OTHER_SIZE,         ///< of something else than the picture

    REMAP_FIELD_REGION,             ///< the part of the calibrated picture that the video shows
    REMAP_FIELD_BINNING_X,
    REMAP_FIELD_BINNING_Y,
    REMAP_FIELD_CENTERS,            ///< if it is there, the principal point is put in the middle...
    REMAP_FIELD_KEEPS_CENTER,       ///< ...unless this is true
    REMAP_FIELD_CROP_FACTOR,        ///< divides the focal lengths
    REMAP_FIELD_STRETCH_X,          ///< the video was stretched so before it was calibrated
    REMAP_FIELD_STRETCH_Y,

    REMAP_FIELD_TURN,               ///< of the picture or of the camera, by one number
    REMAP_FIELD_REFUSED,            ///< changes the geometry in a way that is not supported
    REMAP_FIELD_SUSPECT,            ///< might change it
    REMAP_FIELD_HARMLESS,           ///< only looks like one of those
    REMAP_NB_FIELDS,
};

/** What a file's principal point counts from. */
enum RemapOrigin {
    REMAP_ORIGIN_FIRST_PIXEL,   ///< its center is at 0, as it is here
    REMAP_ORIGIN_CORNER,        ///< that center is at 0.5
    REMAP_ORIGIN_ONE,           ///< it is at 1
    REMAP_ORIGIN_MIDDLE,        ///< of the picture
};

/** How a program arranges its keys. A camera is read by the first layout whose signs it has. */
typedef struct RemapKeyLayout {
    const char *name;
    /** Lists of names, as in document.h. The camera has a key from each. */
    const char *signs[2];
    const char *unless;     ///< and none from this, if it is set
    int is_foreign;         ///< it only happens to be valid YAML, and has to be converted

    /** Lists that take the place of the usual ones. "-" matches nothing. */
    const char *names[REMAP_NB_FIELDS];
    const char *coeff_names;    ///< likewise for the model's
    enum RemapModel model;      ///< unless a key names one
    enum RemapOrigin origin;
    int has_height_first;
    int may_lack_distortion;
} RemapKeyLayout;

/** The last has no signs, and so fits any camera. */
extern const RemapKeyLayout ff_remap_key_layouts[];

extern const char *const ff_remap_usual_names[REMAP_NB_FIELDS];

/** Whether a mapping with this key only groups some keys of the camera that it is in. */
int ff_remap_is_group(const char *key);

/** What the name of a model says. */
typedef struct RemapModelName {
    const char *names;
    enum RemapModel model;  ///< REMAP_MODEL_AUTO if it leaves the kind of distortion open
    int may_lack_distortion;
    int must_lack_distortion;   ///< since its kind of distortion is not supported
    int is_unsupported;
} RemapModelName;

/** @return NULL if the name is not known */
const RemapModelName *ff_remap_find_model_name(const char *name);

#endif /* AVFILTER_REMAP_FILES_CONVENTIONS_H */
