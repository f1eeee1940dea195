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
 * Read the rows and numbers of a CSV file, as spreadsheets and people write it.
 */

#ifndef AVFILTER_REMAP_FILES_CSV_H
#define AVFILTER_REMAP_FILES_CSV_H

#include "libavutil/attributes.h"

#include "text.h"

/** Of a row, in bytes. That is room for 65536 characters of any kind. */
#define REMAP_CSV_MAX_SIZE (4 * 65536)

/** Starts zeroed, but for an open file. */
typedef struct RemapCSV {
    RemapTextFile file;
    int line;                               ///< on which the row starts, from 1
    char *cells[REMAP_CSV_MAX_SIZE + 1];    ///< without quotes and the space around them
    int nb_cells;
    char separator;                         ///< 0 while it may be any of the usual ones

    /* The rest is private. */
    AVBPrint row;                           ///< as it is written
    char row_text[REMAP_CSV_MAX_SIZE + 1], cell_text[REMAP_CSV_MAX_SIZE + 1];

    char mark;                              ///< the decimal mark, once a number has had one
    char marked[32];                        ///< that number
    int mark_line;
    int mark_is_certain;                    ///< some number cannot be read as thousands
} RemapCSV;

#define REMAP_CSV_SEPARATORS ",;\t"

/**
 * Log a sentence that goes on from "Line 3 of the motion file".
 *
 * @return AVERROR_INVALIDDATA
 */
int ff_remap_csv_log(const RemapCSV *csv, int level, const char *format, ...)
    av_printf_format(3, 4);

/**
 * Read the next row that is neither blank nor a comment.
 *
 * @return 1, 0 at the end of the file, or an error
 */
int ff_remap_csv_next(RemapCSV *csv);

/** Set the separator, and cut the current row into cells again. */
void ff_remap_csv_set_separator(RemapCSV *csv, char separator);

/** Whether the row has two or more numbers, and nothing else. */
int ff_remap_csv_has_only_numbers(RemapCSV *csv);

/** Read a cell of the current row as a number, with either mark. The name is for messages. */
int ff_remap_csv_number(RemapCSV *csv, int column, const char *name, double *value);

/** Fail if the mark in every number so far might as well set off thousands, as in 1,500. */
int ff_remap_csv_check_mark(const RemapCSV *csv);

#endif /* AVFILTER_REMAP_FILES_CSV_H */
