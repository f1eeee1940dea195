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
 * Make valid YAML of what OpenCV and editors take for it.
 */

#ifndef AVFILTER_REMAP_FILES_TIDY_H
#define AVFILTER_REMAP_FILES_TIDY_H

#include "libavutil/bprint.h"

/** Add the space after a key's colon, which OpenCV does not need. @param start of the last line */
void ff_remap_tidy_line(AVBPrint *text, unsigned start);

/** Blank what OpenCV and editors write but YAML does not allow. */
void ff_remap_tidy(char *text);

#endif /* AVFILTER_REMAP_FILES_TIDY_H */
