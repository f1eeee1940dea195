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
 * Point to remap-calibration, which converts the files that the filters do not read.
 */

#ifndef AVFILTER_REMAP_FILES_CONVERTER_H
#define AVFILTER_REMAP_FILES_CONVERTER_H

#include "document.h"

/**
 * Say how to convert a calibration or a rig that could not be used, if it may be one that needs it.
 *
 * @param root of its document, or NULL if it could not be read as one
 */
void ff_remap_suggest_converter(const char *path, const RemapNode *root, void *logctx);

/** The same for a motion file. */
void ff_remap_suggest_log_converter(const char *path, void *logctx);

#endif /* AVFILTER_REMAP_FILES_CONVERTER_H */
