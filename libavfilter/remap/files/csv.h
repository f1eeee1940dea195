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
 * The text is UTF-8, Latin-1, or UTF-16 with a byte order mark.
 */

#ifndef AVFILTER_REMAP_FILES_CSV_H
#define AVFILTER_REMAP_FILES_CSV_H

#include <stdint.h>
#include <stdio.h>

#include "libavutil/attributes.h"
#include "libavutil/error.h"
#include "libavutil/log.h"

#define REMAP_CSV_MAX_LINES  40000000
#define REMAP_CSV_MAX_LENGTH 65536      ///< of a row, in characters

#define REMAP_CSV_REFUSE(csv, ...) (ff_remap_csv_log(csv, AV_LOG_ERROR, __VA_ARGS__), AVERROR_INVALIDDATA)

typedef struct RemapCSV {
    void *logctx;
    int line;                               ///< on which the row starts, from 1
    char *cells[REMAP_CSV_MAX_LENGTH + 1];  ///< in UTF-8, without quotes and the space around them
    int nb_cells;
    /** Any of these ends a cell. There are several until the caller or a line "sep=" picks one. */
    char separators[4];

    /* The rest is private. */
    FILE *file;
    uint8_t input[4096];
    int input_pos, input_size;
    int utf16, big_endian, after_cr;

    char text[4 * REMAP_CSV_MAX_LENGTH + 1];///< the row as it is written
    char cell_text[4 * REMAP_CSV_MAX_LENGTH + 1];
    int size, length;                       ///< of text, in bytes and in characters
    int nb_lines;

    char mark;                              ///< the decimal mark, once a number has had one
    char marked[32];                        ///< that number
    int mark_line;
    int mark_is_certain;                    ///< some number cannot be read as thousands
} RemapCSV;

/** @return a reader to be freed with av_free(), which leaves the file open, or NULL */
RemapCSV *ff_remap_csv_alloc(FILE *file, void *logctx);

/** Log a sentence that goes on from "Line 3 of the motion file". */
void ff_remap_csv_log(const RemapCSV *csv, int level, const char *format, ...) av_printf_format(3, 4);

/**
 * Read the next row that is neither blank nor a comment.
 * @return 1, 0 at the end of the file, or an error, which has been logged
 */
int ff_remap_csv_next(RemapCSV *csv);

/** Make this the only separator, and cut the current row into cells again. */
void ff_remap_csv_set_separator(RemapCSV *csv, char separator);

/** Whether a cell is a decimal number, with either mark. */
int ff_remap_csv_is_number(const char *cell);

/**
 * Read a cell of the current row as a number, whatever the locale is.
 * One that is too large for a double is infinite. The name is for messages.
 */
int ff_remap_csv_number(RemapCSV *csv, int column, const char *name, double *value);

/** Fail if the mark in every number so far might as well set off thousands, as in 1,500. */
int ff_remap_csv_check_mark(const RemapCSV *csv);

#endif /* AVFILTER_REMAP_FILES_CSV_H */
