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
 * Find the header of a motion file, and what its columns hold.
 */

#ifndef AVFILTER_REMAP_FILES_COLUMNS_H
#define AVFILTER_REMAP_FILES_COLUMNS_H

#include "csv.h"

enum RemapField {
    REMAP_FIELD_TIME,
    REMAP_FIELD_ZOOM,
    REMAP_FIELD_ANGLES,                                 ///< yaw, pitch and roll
    REMAP_FIELD_QUATERNION = REMAP_FIELD_ANGLES + 3,    ///< w, x, y and z
    REMAP_NB_FIELDS        = REMAP_FIELD_QUATERNION + 4,
};

typedef struct RemapColumn {
    const char *name;   ///< NULL if the file does not have the field
    int index;
    double divisor;     ///< gives seconds, degrees or a factor
} RemapColumn;

typedef struct RemapColumns {
    RemapColumn fields[REMAP_NB_FIELDS];
    int count;          ///< up to the last that has a title
} RemapColumns;

/** Read up to and including the header, which also settles the separator. */
int ff_remap_columns_read(RemapColumns *columns, RemapCSV *csv);

#endif /* AVFILTER_REMAP_FILES_COLUMNS_H */
