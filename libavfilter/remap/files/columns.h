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
 * Find the header of a motion file, and what its columns stand for.
 */

#ifndef AVFILTER_REMAP_FILES_COLUMNS_H
#define AVFILTER_REMAP_FILES_COLUMNS_H

#include "csv.h"

enum RemapColumnType {
    REMAP_COLUMN_TIME,
    REMAP_COLUMN_ZOOM,
    REMAP_COLUMN_FOV,
    REMAP_COLUMN_ANGLES,                                ///< yaw, pitch and roll
    REMAP_COLUMN_QUATERNION = REMAP_COLUMN_ANGLES + 3,  ///< w, x, y and z
    REMAP_NB_COLUMN_TYPES   = REMAP_COLUMN_QUATERNION + 4,
};

typedef struct RemapColumn {
    const char *name;   ///< NULL if the file does not have it
    int index;
    double divisor;     ///< gives seconds, degrees or a factor
    int has_unit;       ///< in its title
} RemapColumn;

typedef struct RemapHeader {
    RemapColumn fields[REMAP_NB_COLUMN_TYPES];
    int nb_columns;     ///< up to the last that has a title
} RemapHeader;

/** Read up to and including the header, which also settles the separator. */
int ff_remap_find_header(RemapHeader *header, RemapCSV *csv);

#endif /* AVFILTER_REMAP_FILES_COLUMNS_H */
