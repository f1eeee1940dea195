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
 * Read the lines of a file in UTF-8, in Latin-1, or in UTF-16 with a byte order mark.
 */

#ifndef AVFILTER_REMAP_FILES_TEXT_H
#define AVFILTER_REMAP_FILES_TEXT_H

#include <stdint.h>
#include <stdio.h>

#include "libavutil/bprint.h"

typedef struct RemapTextFile {
    const char *path;
    void *logctx;
    FILE *stream;
    uint8_t buffer[4096];
    size_t size, position;  ///< in that
    int64_t nb_bytes;       ///< that have come from the stream
    unsigned mark;          ///< the first two of them, as a big-endian number
    int nb_lines;   ///< that have been read
    int is_after_cr;
} RemapTextFile;

int ff_remap_text_open(RemapTextFile *file, const char *path, const char *kind, void *logctx);

/**
 * Append the next line in UTF-8, without its end. Each kind of space but a tab is a plain one.
 *
 * @return 1, 0 at the end of the file, or an error
 */
int ff_remap_text_read_line(RemapTextFile *file, AVBPrint *line);

void ff_remap_text_close(RemapTextFile *file);

#endif /* AVFILTER_REMAP_FILES_TEXT_H */
